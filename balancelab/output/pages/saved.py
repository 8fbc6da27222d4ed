"""Reading a saved report, which may be from an earlier release, or edited or damaged."""

import contextlib
import json
import re
from collections.abc import Sequence
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from balancelab.output.narration import film
from balancelab.output.serialise import Json
from experiments.core.findings import Chart, Finding, Picture, TableMap
from experiments.core.wording import capitalised, listed
from experiments.report.shapes import Report
from sim import FORMAT
from sim.errors import InputError, quoted
from sim.files import read_text

MOST_BYTES = 50_000_000
MOST_PICTURES = 300
LARGEST = 1e100  # leaves room for a chart's arithmetic
MOST_ROWS, MOST_SERIES = 2_000, 200  # of one picture
REMEDY = "Give a report.json that `balancelab report` wrote, or run the report again."
MISSHAPEN = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError)

_FILE_NAME_PART = re.compile(r"[a-z0-9_]{1,60}")


class ShapeError(ValueError):
    def __init__(self, where: str, wanted: str) -> None:
        super().__init__(f"{where.lstrip('.')[-120:] or 'the whole'} should be {wanted}")


def read_report(path: Path) -> Json:
    """The JSON of a report.json, checked so that it can be drawn."""
    text = read_text(path, MOST_BYTES)
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged, or is not JSON: {error}. {REMEDY}") from None
    if not isinstance(data, dict) or data.get("command") != "report":
        raise InputError(f"{path} is not a saved report. {REMEDY}")
    if data.get("format") != FORMAT:
        raise InputError(
            f"{path} has format {quoted(data.get('format'))}, and this balancelab reads format "
            f"{FORMAT}. Use the version that wrote it, or run the report again."
        )
    with contextlib.suppress(*MISSHAPEN):  # the check below says what is wrong, and where
        for game in data["reports"]:
            if "mark" not in game:
                _migrate(game)
    checked_report(data, str(path))
    return data


def _migrate(game: Json) -> None:
    """Fill in, in place, what one game's report lacks if version 0.1 saved it."""
    game["mark"] = ""
    for section in game["sections"]:
        for picture in section["finding"]["pictures"]:
            if picture["kind"] == "table_map":
                _fill(picture, furniture=_bare_table(picture), stands=[], standing=[False, False])
    if replay := game["replay"]:
        _fill(replay["settings"], turn_hands=2)
        if layout := replay.get("layout"):
            _fill(layout, furniture=_bare_table(layout), gap=None)
        for turn in replay.get("turns", ()):
            _fill(turn, given_back=[], hands=2, stand=None)
        for played in replay.get("rounds", ()):
            for move in played["moves"]:
                _fill(move, healed=0)
    if not (verdict := game["verdict"]):
        return
    if headline := verdict.get("headline"):  # a summary now opens with the sentences themselves
        verdict["notes"].insert(0, headline)
    _fill(game, summary={"answers": [], "remarks": []})
    _fill(verdict, headline=" ".join(verdict["reasons"][:1]), tables=0, criteria={}, by_size=[])
    _fill(verdict, settle=[], measure=[], notes=[])
    _fill(verdict, confirm=[capitalised(f"{each}.") for each in verdict["measure"]])
    if "proposals" not in verdict:  # its advice was sentences, which nothing had checked
        rules = [{"written": "", "replacement": each, "example": ""} for each in verdict["wording"]]
        advice = {"set": verdict["changes"], "rules": rules, "gains": [], "costs": []}
        verdict["proposals"] = [
            advice | {"call": "draft", "criteria": {}, "outcome": "Not checked."}
        ]
    for proposal in verdict["proposals"]:
        failed = [f'"{c["title"]}"' for c in proposal["criteria"].values() if not c["passed"]]
        outcome = f"Fails {listed(failed)}." if failed else "Passes every check."
        _fill(proposal, mark="", size="", draft=False, enough=not failed, outcome=outcome)
    if verdict["wording"]:  # the remarks were answered for the user's own rules only
        for remark in game["summary"]["remarks"]:
            remark["answer"], remark["as_given"] = "", remark["answer"]


def _fill(part: Json, **defaults: object) -> None:
    part |= defaults | part


def _bare_table(play_area: Json) -> Json:
    return {"shape": "rectangle", "width": play_area["width"], "depth": play_area["depth"]}


def checked_report(data: Json, name: str = "The report") -> Report:
    """The JSON as the dataclasses that it was made from. Unknown fields are passed over."""
    try:
        report = _rebuilt(data)
        _check_numbers(data)
        if not isinstance(data.get("version"), str):
            raise ShapeError("version", "text")
        _check(report)
    except ShapeError as error:
        raise InputError(f"{name} is damaged: {error}. {REMEDY}") from None
    return report


def _rebuilt(data: Json) -> Report:
    try:
        return TypeAdapter(Report).validate_python(data)
    except ValidationError as error:
        # Each kind in a union has its complaint. The one that was read furthest is the one meant.
        fault = max(error.errors(), key=lambda fault: len(fault["loc"]))
        where = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in fault["loc"])
        wanted = "present" if fault["type"] == "missing" else fault["msg"].split("should be ")[-1]
        raise ShapeError(where, wanted) from None


def _check_numbers(data: Json) -> None:
    """Python's JSON reads NaN, and numbers too large to draw."""
    unread: list[tuple[str, object]] = [("", data)]
    while unread:
        where, item = unread.pop()
        if isinstance(item, dict):
            unread += [(f"{where[-120:]}.{key}", part) for key, part in item.items()]
        elif isinstance(item, list):
            unread += [(f"{where[-120:]}[{index}]", part) for index, part in enumerate(item)]
        elif isinstance(item, int | float) and not abs(item) < LARGEST:
            raise ShapeError(where, "a finite number")


def _check(report: Report) -> None:
    """What the annotations cannot say."""
    pictures = 0
    for index, game in enumerate(report.reports):
        where = f"reports[{index}]"
        keys = [section.key for section in game.sections]
        # These become the names of files.
        if not all(map(_FILE_NAME_PART.fullmatch, (game.game, *keys))):
            raise ShapeError(f"the game and keys of {where}", "of a-z, 0-9 and _ only")
        for section in game.sections:
            for finding in filter(None, (section.finding, section.advised)):
                _check_finding(finding, f"{where}, section {section.key}:")
                pictures += len(finding.pictures)
        if game.replay is not None:
            try:
                film(game.replay)
            except MISSHAPEN:
                raise ShapeError(f"{where}.replay", "as `replay --json` gives it") from None
    if pictures > MOST_PICTURES:
        raise ShapeError("the pictures", f"at most {MOST_PICTURES}")


def _check_finding(finding: Finding, where: str) -> None:
    for table in finding.tables:
        if any(len(row) != len(table.columns) for row in table.rows):
            raise ShapeError(f"{where} each row of a table", "as long as its columns")
    for picture in finding.pictures:
        if flaw := _flaw(picture):
            raise ShapeError(f"{where} a picture", flaw)


def _flaw(picture: Picture) -> str | None:
    if isinstance(picture, Chart):
        if any(len(series.figures) != len(picture.x) for series in picture.series):
            return "given a figure for each x in every series"
        rows, series = len(picture.x), len(picture.series)
    elif isinstance(picture, TableMap):
        rows, series = len(picture.cards), len(picture.seats)
        each: list[Sequence[object]] = [*picture.seconds, *picture.access]
        if len(picture.seconds) != len(picture.access) or any(len(x) != rows for x in each):
            return "given a time and an access for each player and card"
        if min(picture.width, picture.depth, *picture.card_size) < 0.01 or len(each) > 4:
            return "of a table with a size and two players"
        if not min(picture.furniture.width, picture.furniture.depth) > 0.01:
            return "of furniture with a size"
    else:
        rows, series = len(picture.use), 1
    too_large = rows > MOST_ROWS or series > MOST_SERIES
    return f"within {MOST_ROWS:,} values and {MOST_SERIES} series" if too_large else None
