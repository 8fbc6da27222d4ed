"""The report and the replay as HTML and Markdown. A page is one file that fetches nothing."""

import base64
import hashlib
import re
from collections.abc import Iterator
from functools import partial
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from balancelab.output.figures import caption, cell, value_and_range
from balancelab.output.files import csv_text
from balancelab.output.narration import USUAL, Telling
from balancelab.output.pages.outline import outline
from balancelab.output.pages.saved import checked_report
from balancelab.output.pages.scenes import film
from balancelab.output.pages.summary import checks_table, set_flags
from balancelab.output.serialise import Json
from experiments.core.findings import Cell, Figure, ResultTable
from experiments.core.wording import inert
from experiments.report.shapes import GameReport
from sim.games import GAMES

MOST_LINES_IN_A_REPORT = 4_000  # of a replay's narration
MOST_LINES_ON_A_PAGE = 200_000
# The inputs that a page lists. The CSV also has the rules, published figures and the lab's limits.
ORIGINS = {"assumed": "Guessed", "measured": "Fitted from your data", "set": "Chosen by you"}


def _environment(**options: Any) -> Environment:
    templates = Environment(
        loader=PackageLoader("balancelab.output.pages"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **options,
    )
    templates.filters |= {"cell": cell, "caption": caption, "flags": set_flags}
    templates.globals |= {"origins": ORIGINS}
    return templates


def replay_page(data: Json, telling: Telling = USUAL) -> str:
    """A page that steps through one game, from the JSON of `balancelab replay --json`."""
    told = film(data, MOST_LINES_ON_A_PAGE, telling)
    title = GAMES[data["game"]].title
    return _render("replay.html", told=told, replay=data, title=title, version=data["version"])


def _render(template: str, **values: object) -> str:
    templates = _environment(autoescape=True)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.filters |= {
        "base64": _base64,
        "film": partial(film, most_lines=MOST_LINES_IN_A_REPORT),
        "parts": value_and_range,
    }
    templates.tests["figure"] = lambda item: isinstance(item, Figure)
    script = _asset("player.js")
    return templates.get_template(template).render(
        style=_asset("page.css") + _asset("player.css"),
        script=script,
        script_hash=_base64(hashlib.sha256(script.encode()).digest()),
        **values,
    )


def _asset(name: str) -> Markup:
    return Markup(files("balancelab.output.pages").joinpath("templates", name).read_text("utf-8"))


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


# What could start emphasis, a link, a tag, an entity, a formula, a cell or a block.
_SPECIAL = re.compile(
    r"[\\`*\[\]<>|$~#]|&(?=\S)|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|@|^[-+=]"
)
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")


class _Marked(str):
    """Already Markdown."""


def _markdown(**values: object) -> str:
    # Whatever a template prints passes through `escaped`, as autoescape does for HTML.
    templates = _environment(finalize=escaped)
    templates.filters |= {"code": code, "marked": _Marked}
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


def report_files(data: Json) -> dict[str, str | bytes]:
    """Each file's content, by its path within the folder."""
    report = checked_report(data)
    chapters = outline(report, data["version"])
    values = {"report": report, "chapters": chapters, "version": data["version"]}
    files: dict[str, str | bytes] = {
        "report.html": _render("report.html", **values),
        "report.md": _markdown(**values),
    }
    for chapter in chapters:
        if chapter.pdf:
            files[chapter.pdf_file] = chapter.pdf
        if chapter.checks_table and (verdict := chapter.game.verdict):
            files[chapter.data_file("checks")] = _csv(
                [checks_table(chapter.game, verdict, in_full=True)]
            )
        files[chapter.data_file("inputs")] = _inputs_csv(chapter.game)
        for each in chapter.evidence.values():
            files |= {drawn.file: drawn.png for drawn in each.pictures}
            if each.data_file:
                files[each.data_file] = _csv([d.numbers for d in each.pictures] + each.tables)
    return files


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
