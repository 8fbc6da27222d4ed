"""A report's files: its page, Markdown, charts and CSV, with the two rule sets side by side."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

from balancelab.output.charts.pictures import png
from balancelab.output.figures import caption, cell, numbers, value_and_range
from balancelab.output.files import csv_text
from balancelab.output.narration import film
from balancelab.output.pages import environment, html, summary
from balancelab.output.pages.saved import checked_report
from balancelab.output.pages.summary import ADVISED, GIVEN, Item, named
from balancelab.output.serialise import Json
from experiments.core.findings import Cell, Chart, Figure, Picture, ResultTable
from experiments.core.wording import inert
from experiments.report.shapes import GameReport, Section

Exhibit = TypeVar("Exhibit", bound=Picture | ResultTable)

MOST_LINES_IN_A_REPORT = 4_000  # of a replay's narration
# The inputs that a page lists. The CSV also has the rules, published figures and the lab's limits.
ORIGINS = {"assumed": "Guessed", "measured": "Fitted from your data", "set": "Chosen by you"}
FILTERS = {
    "cell": cell,
    "caption": caption,
    "parts": value_and_range,
    "flags": summary.set_flags,
    "film": partial(film, most_lines=MOST_LINES_IN_A_REPORT),
}


def report_files(data: Json) -> dict[str, str | bytes]:
    """Each file's content, by its path within the folder."""
    report, version = checked_report(data), data["version"]
    footer = f"The evidence is in report.html (balancelab {version}, seed {report.seed})."
    chapters, seen = [], Counter[str]()
    for game in report.reports:
        seen[game.game] += 1  # an edited report may have one game twice
        name = game.game if seen[game.game] == 1 else f"{game.game}-{seen[game.game]}"
        chapters.append(Chapter(name, game, footer))
    values = {"report": report, "chapters": chapters, "version": version, "origins": ORIGINS}
    files: dict[str, str | bytes] = {
        "report.html": html("report.html", FILTERS, **values),
        "report.md": _markdown(**values),
    }
    for chapter in chapters:
        if chapter.pdf:
            files[chapter.pdf_file] = chapter.pdf
        if chapter.checks_table and (verdict := chapter.game.verdict):
            in_full = summary.checks_table(chapter.game, verdict, in_full=True)
            files[chapter.data_file("checks")] = _csv([in_full])
        files[chapter.data_file("inputs")] = _inputs_csv(chapter.game)
        for each in chapter.evidence.values():
            files |= {drawn.file: drawn.png for drawn in each.pictures}
            if each.data_file:
                files[each.data_file] = _csv([d.numbers for d in each.pictures] + each.tables)
    return files


class DrawnPicture(NamedTuple):
    file: str
    png: bytes
    numbers: ResultTable


class Evidence:
    """One question's section. Every answer, picture and table names its rule set."""

    def __init__(self, name: str, game: GameReport, section: Section) -> None:
        """`name` is for its anchor and its files."""
        self.name, self.section = name, section
        found = {named(GIVEN, game.mark): section.finding}
        if section.advised and game.verdict and game.verdict.advice:
            found = {named(ADVISED, game.verdict.advice.mark): section.advised} | found
        answers = {rules: [each.answer] for rules, each in found.items()}
        self.answers = _labelled(answers, "Both rule sets:")
        self.notes = _labelled({rules: each.notes for rules, each in found.items()}, "")
        self.tables = _side_by_side({rules: each.tables for rules, each in found.items()})
        pictures = _side_by_side({rules: each.pictures for rules, each in found.items()})
        self.pictures = [
            DrawnPicture(f"charts/{name}-{number}.png", png([picture]), numbers(picture))
            for number, picture in enumerate(pictures, 1)
        ]
        self.data_file = f"data/{name}.csv" if self.pictures or self.tables else None


class Chapter:
    """One game's part of the report, with its pictures drawn, ready for either template."""

    def __init__(self, name: str, game: GameReport, footer: str) -> None:
        self.name, self.game = name, game
        self.evidence = {s.key: Evidence(f"{name}-{s.key}", game, s) for s in game.sections}
        self.summary = summary.game_summary(game)
        self.pdf = summary.summary_pdf(self.summary, footer) if self.summary else None
        self.pdf_file = f"{name}-summary.pdf"
        self.checks, self.checks_table, self.choices = [], None, []
        if game.verdict and game.verdict.criteria:
            self.checks = summary.checks(game, game.verdict)
            self.checks_table = summary.checks_table(game, game.verdict)
            self.choices = summary.other_choices(game.verdict)

    @property
    def replayed(self) -> str:
        """The rules of the recorded game. A report without marks recorded the user's own."""
        advice = self.game.verdict and self.game.verdict.advice
        if advice and advice.mark:
            return named(f"the {ADVISED.lower()}", advice.mark)
        return named(GIVEN.lower(), self.game.mark)

    def data_file(self, subject: str) -> str:
        return f"data/{self.name}-{subject}.csv"


def _labelled(by_rules: Mapping[str, list[str]], both: str) -> list[Item]:
    """What is said of both rule sets is said once, under the label `both`."""
    items = []
    for rules, texts in by_rules.items():
        for text in texts:
            of_both = sum(text in others for others in by_rules.values()) > 1
            items.append(Item(text, both if of_both else f"{rules}:"))
    return list(dict.fromkeys(items))


def _side_by_side(by_rules: Mapping[str, Sequence[Exhibit]]) -> list[Exhibit]:
    """Exhibits of one title become one, if each holds a single line or column of figures."""
    by_title: dict[str, list[tuple[str, Exhibit]]] = {}
    for rules, exhibits in by_rules.items():
        for exhibit in exhibits:
            by_title.setdefault(exhibit.title, []).append((rules, exhibit))
    shown = []
    for title, versions in by_title.items():
        columns = {rules: _only_column(exhibit) for rules, exhibit in versions}
        if len(columns) == len(versions) > 1 and all(columns.values()):
            shown.append(_with_columns(versions[0][1], columns))
        else:
            shown += [replace(exhibit, title=f"{rules}: {title}") for rules, exhibit in versions]
    return shown


def _only_column(exhibit: Picture | ResultTable) -> dict[Any, Any]:
    """Each figure by the name of its row. Empty if there is more than one column of them."""
    if isinstance(exhibit, Chart) and len(exhibit.series) == 1 and exhibit.kind != "grid":
        return dict(zip(exhibit.x, exhibit.series[0].figures, strict=True))
    if isinstance(exhibit, ResultTable) and len(exhibit.columns) == 2:
        return {row[0]: row[1] for row in exhibit.rows}
    return {}


def _with_columns(exhibit: Any, columns: Mapping[str, Mapping[Any, Any]]) -> Any:
    if isinstance(exhibit, Chart):
        both = Chart.of("", "", "", columns)
        return replace(exhibit, x=both.x, series=both.series)
    names = dict.fromkeys(name for column in columns.values() for name in column)
    rows = [[name, *(column.get(name) for column in columns.values())] for name in names]
    return ResultTable(exhibit.title, [exhibit.columns[0], *columns], rows)


# What could start emphasis, a link, a tag, an entity, a formula, a cell or a block.
_SPECIAL = re.compile(
    r"[\\`*\[\]<>|$~#]|&(?=\S)|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|@|^[-+=]"
)
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")


class _Marked(str):
    """Already Markdown."""


def _markdown(**values: object) -> str:
    # Whatever a template prints passes through `escaped`, as autoescape does for HTML.
    templates = environment(FILTERS | {"code": code, "marked": _Marked}, finalize=escaped)
    text = templates.get_template("report.md").render(**values)
    return re.sub(r"\n{3,}", "\n\n", text)


def escaped(text: object) -> str:
    if isinstance(text, _Marked):
        return text
    return _LIST_NUMBER.sub(r"\1\\\2", _SPECIAL.sub(r"\\\g<0>", _one_line(text)))


def code(text: object) -> str:
    """A code span, fenced by more backticks than it holds."""
    line = _one_line(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    padding = " " if "`" in line or not line else ""
    return _Marked(f"{fence}{padding}{line}{padding}{fence}")


def _one_line(text: object) -> str:
    return inert(" ".join(str(text).split()))


CSV_COLUMNS = (
    *("table", "row", "column", "value", "low", "high"),
    *("plausible_low", "plausible_high", "games", "unfinished", "unit"),
)


def _inputs_csv(game: GameReport) -> str:
    rows = [[each.key, each.value, each.origin, each.plausible, each.help] for each in game.inputs]
    for key, described in game.verdict.thresholds.items() if game.verdict else ():
        value, _, meaning = described.partition(": ")
        rows.append([key, value, "threshold", None, meaning])
    return csv_text([["key", "value", "origin", "plausible", "meaning"], *rows])


def _csv(tables: list[ResultTable]) -> str:
    return csv_text([CSV_COLUMNS, *(row for table in tables for row in _one_figure_a_row(table))])


def _one_figure_a_row(table: ResultTable) -> Iterator[list[Cell]]:
    """A row is named by the cells that come before its first figure."""
    for row in table.rows:
        firsts = (n for n, item in enumerate(row) if item is None or isinstance(item, Figure))
        named_by = next(firsts) if any(isinstance(item, Figure) for item in row) else 1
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
