"""A sheet with named columns, read one record at a time."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from experiments.fitting.readers import durations, headers
from experiments.fitting.readers.sheet import ABOVE_HEADER, Sheet, SheetRow
from sim.errors import quoted

LONGEST = 600.0  # seconds; no spin and no row of cards takes longer

_DITTO = ("", "ditto", "same", "^", "\N{DITTO MARK}", "\N{RIGHT DOUBLE QUOTATION MARK}")
_NOTHING = ("", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "n/a", "na", "#n/a", "none", "null", "?")
_YES = ("y", "yes", "x", "true", "t", "1", "caught", "\N{CHECK MARK}", "\N{HEAVY CHECK MARK}")
_NO = ("n", "no", "false", "f", "0", "safe")


class UnreadableError(ValueError):
    """A cell cannot be read; the message is the reason for skipping its line."""


def is_blank(cell: str) -> bool:
    return cell.lower() in _NOTHING


def is_ditto(cell: str) -> bool:
    return cell.lower() in _DITTO


def mark(cell: str) -> bool | None:
    """Whether a cell says yes; None if it says neither yes nor no."""
    word = re.sub(r"[.,]0+$", "", cell.lower())
    return True if word in _YES else False if word in _NO or is_blank(word) else None


def whole(cell: str, what: str, least: int = 0) -> int:
    parts = re.fullmatch(r"\+?(\d{1,6})(?:[.,]0{0,9})?(?: ?[^\W\d_]+)?", cell)
    if not parts or int(parts[1]) < least:
        raise UnreadableError(f"{quoted(cell)} is not a {what}" if cell else f"no {what}")
    return int(parts[1])


def timed(sheet: Sheet, row: SheetRow, cell: str, unit: float, longest: float = LONGEST) -> float:
    """The seconds in a cell that should hold a stopwatch reading."""
    if cell.lower() in ("dud", "fail", "failed"):
        raise sheet.refusal(
            "a dud has no time. Duds are real turns, so write roughly how long it lasted, "
            "such as 1.0.",
            row,
        )
    try:
        seconds = durations.seconds(cell, unit, sheet.options.colon)
    except durations.TwoReadingsError as doubt:
        raise sheet.refusal(str(doubt), row) from None
    if seconds is None:
        raise UnreadableError(f"{quoted(cell)} is not a time" if cell else "no time")
    if seconds < 0.01:
        raise UnreadableError("a time of zero")
    if seconds > longest:
        raise sheet.refusal(
            f"{quoted(cell)} reads as {seconds:g} seconds, past the limit of {longest:g}. Correct "
            "it or, if the times are milliseconds, head their column 'Time (ms)'.",
            row,
        )
    if durations.is_day_fraction(cell):
        sheet.note("the times are fractions of a day, as a spreadsheet stores them.")
    return seconds


@dataclass(frozen=True)
class Record:
    row: SheetRow
    cells: dict[str, str]  # by role

    def __getitem__(self, role: str) -> str:
        return self.cells.get(role, "")


class Log:
    def __init__(self, sheet: Sheet, header_at: int) -> None:
        self.sheet = sheet
        self.header = sheet.rows[header_at]
        self.columns = headers.roles(self.header)
        self.body = sheet.rows[header_at + 1 :]
        for row in sheet.rows[:header_at]:
            sheet.skip(row, ABOVE_HEADER)

    def unit(self, role: str, usual: float = 1.0) -> float:
        return headers.unit(self.header.cell(self.columns.get(role)), usual)

    def require(self, kind: str, template: Collection[str], *needed: str) -> None:
        missing = [role for role in needed if role not in self.columns]
        if missing:
            raise self.sheet.refusal(
                f"this looks like {kind}, but has no column for {missing[0]}. Head the columns "
                f"{', '.join(template)}.",
                self.header,
            )

    def records(self, carried: Collection[str]) -> Iterator[Record]:
        """The rows below the header. In the `carried` columns a blank means 'as above'."""
        summaries = headers.summary_lines(self.body)
        above: dict[str, str] = {}
        for row in self.body:
            if row.line in summaries:
                self.sheet.skip(row, "a summary of the other lines")
            elif len(headers.roles(row)) > 2:
                self._second_header(row)
            elif len(row.filled) == 1 and (row.cell(0).startswith("#") or len(row.cell(0)) > 24):
                self.sheet.skip(row, "a remark")
            else:
                check_width(self.sheet, self.header, row)
                cells = {role: row.cell(column) for role, column in self.columns.items()}
                for role in set(carried) & set(cells):
                    if is_ditto(cells[role]):
                        cells[role] = above.get(role, "")
                    above[role] = cells[role]
                yield Record(row, cells)

    def minutes(self, record: Record) -> float | None:
        cell = record["minutes"]
        if is_blank(cell):
            return None
        seconds = durations.seconds(cell, self.unit("minutes", 60), "minutes")
        if not seconds or seconds > durations.DAY:
            raise self.sheet.refusal(
                f"{quoted(cell)} is not the length of a game. Write minutes, as 4.5 or 4:30.",
                record.row,
            )
        return round(seconds / 60, 4)

    def _second_header(self, row: SheetRow) -> None:
        if headers.roles(row) != self.columns:
            raise second_table(self.sheet, row)
        self.sheet.skip(row, "the header again")


def second_table(sheet: Sheet, row: SheetRow) -> Exception:
    return sheet.refusal("a second table starts here. Give each its own file or sheet.", row)


def check_width(sheet: Sheet, header: SheetRow, row: SheetRow) -> None:
    """An unquoted 9,41 in a file of commas spills into a cell that has no heading."""
    spilt = row.cell(len(header.cells))
    if spilt.isdigit() and row.cell(len(header.cells) - 1).isdigit():
        raise sheet.refusal(
            "there are more cells than headings. If a number has a decimal comma, write it with "
            "a point, or part the columns with semicolons; else give the last column a heading.",
            row,
        )
