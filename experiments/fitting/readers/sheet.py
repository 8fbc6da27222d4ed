"""A grid of text cells: the one shape that text, CSV and workbooks are all brought to."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from experiments.fitting.doubts import DoubtChoice, DoubtError
from experiments.fitting.options import Options
from experiments.fitting.readers import durations
from experiments.fitting.readers.cells import UnreadableError, tidy_cell
from experiments.fitting.records import Playtest, Skipped
from sim.errors import InputError, quoted

MAX_BYTES = 5_000_000
MAX_ROWS = 50_000
MAX_COLUMNS = 200
MAX_CELLS = 1_000_000

WRITE_SECONDS = "Write each time in seconds, such as 9.4, under the heading Spin (s)."


class SheetRow(NamedTuple):
    line: int
    cells: list[str]
    is_free_text: bool = False  # then its cells do not stand where they do in the file

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


def tidy_row(line: int, cells: list[str]) -> SheetRow:
    tidy = list(map(tidy_cell, cells))
    while tidy and not tidy[-1]:
        tidy.pop()
    return SheetRow(line, tidy)


@dataclass
class Sheet:
    """The rows that are not empty, and the playtest that reading them adds to."""

    name: str
    rows: list[SheetRow]
    options: Options
    playtest: Playtest
    lost: list[SheetRow] = field(default_factory=list)  # skipped, though meant as records

    def __post_init__(self) -> None:
        self.rows = [row for row in self.rows if row.cells]
        check_size(self.name, len(self.rows), self.width)

    @property
    def width(self) -> int:
        return max((len(row.cells) for row in self.rows), default=0)

    def skip(self, row: SheetRow, reason: str) -> None:
        text = " | ".join(row.filled)[:80]
        self.playtest.skipped.append(Skipped(self.name, row.line, text, reason))

    def lose(self, row: SheetRow, reason: str) -> None:
        self.skip(row, reason)
        self.lost.append(row)

    def note(self, text: str) -> None:
        self.playtest.note(f"{self.name}: {text}")

    def refusal(self, problem: str, line: int = 0) -> InputError:
        return InputError(self._placed(problem, line))

    def doubt(
        self,
        question: str,
        choices: Sequence[DoubtChoice],
        line: int = 0,
        remedy: str = WRITE_SECONDS,
    ) -> DoubtError:
        return DoubtError(self._placed(question, line), choices, remedy)

    def _placed(self, problem: str, line: int) -> str:
        return f"{self.name}, line {line}: {problem}" if line else f"{self.name}: {problem}"

    def seconds(self, row: SheetRow, cell: str, unit: float) -> float:
        """The stopwatch reading in a cell. A bare number counts `unit` seconds, or --unit."""
        if cell.lower() in ("dud", "fail", "failed"):
            raise self.refusal(
                "a dud has no time. Duds are real turns, so write roughly how long it lasted, "
                "such as 1.0.",
                row.line,
            )
        unit = durations.SECONDS_IN.get(self.options.unit or "", unit)
        try:
            seconds = durations.seconds(cell, unit, self.options.colon)
        except DoubtError as doubt:
            raise self.doubt(doubt.question, doubt.choices, row.line) from None
        if seconds is None:
            raise UnreadableError(f"{quoted(cell)} is not a time" if cell else "no time")
        if seconds < 0.01:
            raise UnreadableError("a time of zero")
        if durations.is_day_fraction(cell):
            self.note("the times are fractions of a day, as a spreadsheet stores them.")
        return seconds

    def second_table(self, row: SheetRow) -> InputError:
        return self.refusal(
            "a second table starts here. Give each its own file or sheet.", row.line
        )

    def check_width(self, header: SheetRow, row: SheetRow) -> None:
        """An unquoted 9,41 in a file of commas spills into a cell that has no heading."""
        spilt = row.cell(len(header.cells))
        if spilt.isdigit() and row.cell(len(header.cells) - 1).isdigit():
            raise self.refusal(
                "there are more cells than headings. If a number has a decimal comma, write it "
                "with a point, or part the columns with semicolons; else give the last column a "
                "heading.",
                row.line,
            )


def check_size(name: str, rows: int, columns: int, cells: int = 0) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or max(cells, rows * columns) > MAX_CELLS:
        raise InputError(
            f"{name} is past the limit of {MAX_ROWS:,} rows, {MAX_COLUMNS} columns or "
            f"{MAX_CELLS:,} cells. Copy the playtest alone into a new file, one record a line."
        )
