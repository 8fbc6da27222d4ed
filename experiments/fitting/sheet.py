"""A grid of text cells, which every file is read into: its header, and messages about its lines."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import PurePath
from typing import NamedTuple

from experiments.fitting import roles
from experiments.fitting.cells import is_blank, is_duration, tidy_cell
from experiments.fitting.options import DoubtChoice, DoubtError, Note, Options
from experiments.fitting.records import ABOVE_HEADER, Playtest, Skipped
from sim.errors import InputError, Remedy

MAX_ROWS = 50_000
MAX_COLUMNS = 200
MAX_CELLS = 1_000_000
TITLE_ROWS = 30  # how far down a header may stand

WRITE_SECONDS = "Write each time in seconds, such as 9.4, under the heading Spin (s)."
SECOND_TABLE = "a second table starts here. Give each its own file or sheet."

_UNITS = {"", *roles.SECONDS_IN, "-", "#", "%", "cm", "n", "y/n", "name", "text", "count", "cards"}
_SUMMARY = re.compile(
    r"(?:(?:overall|grand) )?(average|avg|mean|median|total|sum|subtotal|count|sd|stdev|std dev|"
    r"standard deviation|mittelwert|durchschnitt|summe|gesamt|moyenne|promedio|min|max|minimum|"
    r"maximum|shortest|longest|fastest|slowest|best|worst)s?(?: (?:spin|time|lap)s?)*(?: \d.*)?"
)


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, at: int) -> str:
        return self.cells[at] if at < len(self.cells) else ""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def has_time(self) -> bool:
        return any(is_duration(cell) or cell.lower() == "dud" for cell in self.cells)


def tidy_row(line: int, cells: list[str]) -> Row:
    tidy = list(map(tidy_cell, cells))
    while tidy and not tidy[-1]:
        tidy.pop()
    return Row(line, tidy)


def check_size(name: str, rows: int, columns: int, cells: int = 0) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or max(cells, rows * columns) > MAX_CELLS:
        raise InputError(
            f"{name} is past the limit of {MAX_ROWS:,} rows, {MAX_COLUMNS} columns or "
            f"{MAX_CELLS:,} cells. Copy the playtest alone into a new file, one record a line."
        )


class Sheet:
    """`rows` are those that may hold records. The others are listed in `playtest` as skipped."""

    def __init__(self, name: str, rows: list[Row], options: Options, playtest: Playtest) -> None:
        self.name, self.options, self.playtest = name, options, playtest
        self.lost: list[Row] = []  # skipped, though meant as records
        rows = [row for row in rows if row.cells]
        self.width = max((len(row.cells) for row in rows), default=0)
        check_size(name, len(rows), self.width)
        self._join_units_to_header(rows)
        self.header = _find_header(rows[:TITLE_ROWS])
        self.above = [row for row in rows if row.line <= self.header.line and row != self.header]
        for row in self.above:
            self.skip(row, ABOVE_HEADER)
        self.rows = list(self._body([row for row in rows if row.line > self.header.line]))

    def _join_units_to_header(self, rows: list[Row]) -> None:
        for at, (header, row) in enumerate(pairwise(rows[:TITLE_ROWS])):
            units = [cell.lower().strip("()[]") for cell in row.cells]
            if len(header.filled) > 1 and set(units) <= _UNITS:
                for column, (heading, unit) in enumerate(zip(header.cells, units, strict=False)):
                    if unit in roles.SECONDS_IN:
                        header.cells[column] = f"{roles.label(heading)} ({unit})"
                self.skip(rows.pop(at + 1), "the units of the header")
                return

    def _body(self, rows: list[Row]) -> Iterator[Row]:
        summaries, last = _summary_lines(rows), len(self.header.cells) - 1
        for row in rows:
            alone = row.cell(0) if len(row.filled) == 1 else ""
            if row.line in summaries:
                self.skip(row, "a summary of the other lines")
            elif [c.casefold() for c in row.cells] == [c.casefold() for c in self.header.cells]:
                self.skip(row, "the header again")
            elif len(roles.named(row.cells)) > 2:
                raise self.refusal(SECOND_TABLE, row.line)
            elif (alone.startswith("#") and not is_blank(alone)) or len(alone) > 24:
                self.skip(row, "a remark")
            elif last > 0 and row.cell(last).isdigit() and row.cell(last + 1).isdigit():
                raise self.refusal(  # an unquoted 9,41 in a file of commas
                    "there are more cells than headings. If a number has a decimal comma, write it "
                    "with a point, or part the columns with semicolons; else give the last column "
                    "a heading.",
                    row.line,
                )
            else:
                yield row

    def skip(self, row: Row, reason: str, is_lost: bool = False) -> None:
        text = " | ".join(row.filled)[:80]
        self.playtest.skipped.append(Skipped(self.name, row.line, text, reason))
        if is_lost:
            self.lost.append(row)

    def strikes(self, row: Row) -> bool:
        """Whether the user struck this row out. If so, it is listed as skipped."""
        for answer, (file, line) in self.options.struck.items():
            if line == row.line and (not file or PurePath(self.name).parts[-len(file) :] == file):
                self.playtest.answers_used.add(answer)
                self.skip(row, "struck out")
                return True
        return False

    def note(self, text: str, remedy: Remedy | str = "") -> None:
        self.playtest.note(Note(f"{self.name}: {text}", remedy))

    def refusal(self, problem: str, line: int = 0) -> InputError:
        return InputError(f"{self.name}{f', line {line}' if line else ''}: {problem}")

    def doubt(
        self,
        question: str,
        choices: Sequence[DoubtChoice],
        line: int = 0,
        remedy: Remedy | str = "",
    ) -> DoubtError:
        return DoubtError(self.refusal(question, line).cause, choices, remedy or WRITE_SECONDS)

    def slip(
        self, problem: str, line: int, choices: Sequence[DoubtChoice] = (), remedy: str = ""
    ) -> DoubtError:
        """A doubt about one line, whose last choice is to strike that line out."""
        answer = self.options.adding("strike", f"{self.name}:{line}")
        strike = DoubtChoice(f"Line {line} is to be left out", answer)
        return self.doubt(problem, [*choices, strike], line, remedy or "Correct that line.")


def _find_header(rows: list[Row]) -> Row:
    """The line that names most roles, or else best stands over the times. Empty if none does."""
    timed = {at for row in rows for at, cell in enumerate(row.cells) if is_duration(cell)}
    title = rows.pop(0).line if rows and _is_title(rows[0], timed) else 0
    ranked: list[tuple[tuple[int, ...], Row]] = []
    records = 0
    for row in rows:
        named, numbers = roles.named(row.cells), list(filter(is_duration, row.cells))
        counts_columns = numbers == [str(n) for n in range(1, len(numbers) + 1)]  # Player, 1, 2
        is_heading = len(row.cells) > 1 or (timed <= {0} and not named.isdisjoint(roles.TIMES))
        covered = sum(not is_blank(row.cell(at)) for at in timed)
        if len(named) > 1:
            ranked.append(((len(named), -row.line), row))
        elif row.has_time and not (named and counts_columns and len(numbers) != 1):
            records += 1
            if ranked and max(ranked)[0][0]:
                break
        # A heading that names a role may have one line with a number above it.
        elif is_heading and records <= len(named) and 2 * covered >= len(timed):
            ranked.append(((0, covered, len(named), row.line if timed else -row.line), row))
    return max(ranked)[1] if ranked else Row(title, [])


def _is_title(row: Row, timed: set[int]) -> bool:
    """Such as 'Coin:, Quarter, By:, Sam', or 'Session, 3' over two columns of times."""
    if len(row.filled) > 1 and all(cell.endswith(":") for cell in row.filled[::2]):
        return not row.filled[1].endswith(":")
    is_word = row.cell(0).isalpha() and not roles.named(row.cells)
    return 0 in timed and is_word and any(map(is_duration, row.cells))


def _summary_lines(rows: list[Row]) -> set[int]:
    """The lines that hold an average or the like, and no record."""
    found = {}
    for row in rows:
        for cell in row.filled[:3]:
            said = " ".join(roles.words(roles.label(cell))) if len(cell) < 40 else ""
            if word := _SUMMARY.fullmatch(said):
                found[row.line] = word[1]
                break
            if not cell[0].isdigit() and len(row.filled) > 2:
                break  # a record, perhaps with a remark such as "best" beside it
    words = list(found.values())
    # Max is a player, unless he turns up once and in the company of other summaries.
    players = {w for w in ("min", "max", "best") if words.count(w) > 1 or len(set(words)) == 1}
    return {line for line, word in found.items() if word not in players}
