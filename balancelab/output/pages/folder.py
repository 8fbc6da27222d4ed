"""Every file of a report's folder, but for the JSON that they are drawn from."""

from collections.abc import Iterator

from balancelab.output.files import csv_text
from balancelab.output.pages.html import report_page
from balancelab.output.pages.markdown import report_markdown
from balancelab.output.pages.outline import outline
from balancelab.output.pages.saved import checked_report
from balancelab.output.serialise import Json
from experiments.core.findings import Cell, Figure, ResultTable

CSV_COLUMNS = (
    *("table", "row", "column", "value", "low", "high"),
    *("plausible_low", "plausible_high", "games", "unfinished", "unit"),
)


def report_files(data: Json) -> dict[str, str | bytes]:
    """Each file's content, by its path within the folder."""
    report = checked_report(data)
    chapters = outline(report, data["version"])
    files: dict[str, str | bytes] = {
        "report.html": report_page(report, chapters, data["version"]),
        "report.md": report_markdown(report, chapters, data["version"]),
    }
    files |= {chapter.pdf_file: chapter.pdf for chapter in chapters if chapter.pdf}
    for answer in (answer for chapter in chapters for answer in chapter.answers):
        files |= {drawn.file: drawn.png for drawn in answer.pictures}
        if answer.data_file:
            tables = [drawn.numbers for drawn in answer.pictures] + answer.tables
            rows = (row for table in tables for row in _one_figure_a_row(table))
            files[answer.data_file] = csv_text([CSV_COLUMNS, *rows])
    return files


def _one_figure_a_row(table: ResultTable) -> Iterator[list[Cell]]:
    """A row is named by the cells that come before its first figure."""
    for row in table.rows:
        firsts = (n for n, item in enumerate(row) if item is None or isinstance(item, Figure))
        named_by = next(firsts, 1)
        name = " / ".join(map(str, row[:named_by]))
        for column, item in zip(table.columns[named_by:], row[named_by:], strict=True):
            if item is not None:
                cells: list[Cell] = [table.title, name, column, *_cells(item)]
                yield cells + [None] * (len(CSV_COLUMNS) - len(cells))


def _cells(item: Figure | str | float) -> list[Cell]:
    if not isinstance(item, Figure):
        return [item]
    ends = (item.value, item.low, item.high, *(item.plausible or (None, None)))
    value, *ranges, unfinished = (
        None if number is None else float(f"{number:.6g}") for number in (*ends, item.unfinished)
    )
    played: list[Cell] = [item.games, unfinished] if item.games else [None, None]
    return ["past the cap" if value is None else value, *ranges, *played, item.style]
