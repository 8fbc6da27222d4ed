"""A grid of text cells: the one shape that text, CSV and workbooks are all brought to."""

import unicodedata
from dataclasses import dataclass
from typing import NamedTuple

from experiments.fitting.options import Options
from experiments.fitting.records import Playtest, Skipped
from sim.errors import InputError

MAX_BYTES = 5_000_000
MAX_ROWS = 50_000
MAX_COLUMNS = 200
MAX_CELLS = 1_000_000

ABOVE_HEADER = "above the header"


class SheetRow(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


def tidy_row(line: int, cells: list[str]) -> SheetRow:
    tidy = list(map(_tidy_cell, cells))
    while tidy and not tidy[-1]:
        tidy.pop()
    return SheetRow(line, tidy)


def _tidy_cell(cell: str) -> str:
    text = " ".join(unicodedata.normalize("NFKC", cell).split())
    # A spreadsheet marks a number that it is to treat as text with an apostrophe or as ="9.4".
    text = text.removeprefix("=").strip("'\"\ufeff ")
    return text[:-1] if text.endswith(".") and text[-2:-1].isalpha() else text


@dataclass
class Sheet:
    """The rows that are not empty, and the playtest that reading them adds to."""

    name: str
    rows: list[SheetRow]
    options: Options
    playtest: Playtest

    def __post_init__(self) -> None:
        self.rows = [row for row in self.rows if row.cells]
        check_size(self.name, len(self.rows), self.width)

    @property
    def width(self) -> int:
        return max((len(row.cells) for row in self.rows), default=0)

    def skip(self, row: SheetRow, reason: str) -> None:
        text = " | ".join(row.filled)[:80]
        self.playtest.skipped.append(Skipped(self.name, row.line, text, reason))

    def note(self, text: str) -> None:
        self.playtest.note(f"{self.name}: {text}")

    def refusal(self, problem: str, row: SheetRow | None = None) -> InputError:
        return InputError(f"{self.name}{f', line {row.line}' if row else ''}: {problem}")


def check_size(name: str, rows: int, columns: int, cells: int = 0) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or max(cells, rows * columns) > MAX_CELLS:
        raise InputError(
            f"{name} is past the limit of {MAX_ROWS:,} rows, {MAX_COLUMNS} columns or "
            f"{MAX_CELLS:,} cells. Copy the playtest alone into a new file, one record a line."
        )
