"""A grid of text cells, which every file is read into, and the messages that point into it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import NamedTuple

from experiments.fitting.cells import tidy_cell
from experiments.fitting.options import DoubtChoice, DoubtError, Options
from experiments.fitting.records import Playtest, Skipped
from sim.errors import InputError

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

    def slip(
        self, problem: str, line: int, choices: Sequence[DoubtChoice] = (), remedy: str = ""
    ) -> DoubtError:
        """A doubt about one line, whose last choice is to strike that line out."""
        answer = self.options.adding("strike", f"{self.name}:{line}")
        strike = DoubtChoice(f"Line {line} is to be left out", answer)
        return self.doubt(problem, [*choices, strike], line, remedy)

    def strikes(self, row: SheetRow) -> bool:
        """Whether the user struck this row out. If so, it is listed as skipped."""
        for answer, (file, line) in self.options.struck.items():
            if line == row.line and (not file or PurePath(self.name).parts[-len(file) :] == file):
                self.playtest.answers_used.add(answer)
                self.skip(row, "struck out")
                return True
        return False

    def _placed(self, problem: str, line: int) -> str:
        return f"{self.name}, line {line}: {problem}" if line else f"{self.name}: {problem}"


def check_size(name: str, rows: int, columns: int, cells: int = 0) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or max(cells, rows * columns) > MAX_CELLS:
        raise InputError(
            f"{name} is past the limit of {MAX_ROWS:,} rows, {MAX_COLUMNS} columns or "
            f"{MAX_CELLS:,} cells. Copy the playtest alone into a new file, one record a line."
        )
