"""A grid of text cells, which every file is read into, and what its headings say."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from experiments.fitting import cells as durations
from experiments.fitting.cells import SECONDS_IN, UnreadableError, tidy_cell
from experiments.fitting.options import DoubtChoice, DoubtError, Options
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


# fmt: off
_HEADINGS = {
    "player": "player, name, player name, who, spinner, person, tester, mover, first, "
              "first player, went first, starter",
    "opponent": "opponent, second, second player, went second, other player, versus, vs",
    "coin": "coin, coin type, chip, object, token",
    "spin": "spin, spin time, spin length, spin duration",
    "seconds": "time, duration, length, interval, lap time, lap duration, time taken, value, "
               "result",
    "count": "#, no, nr, n, id, index, lap, trial, try, attempt, run, spin no, spin #, "
             "spin number, lap no, lap #, lap number",
    "total": "total, total time, overall, overall time, cumulative, cumulative time, elapsed, "
             "running total",
    "aside": "note, comment, remark, date, day, timestamp, time of day, clock, height, age, "
             "surface, table, average, mean, avg, median, dud, abrupt, life, damage, "
             "start, end, stop",
    "row": "row, reach, distance, position, where, near far, near or far, move cm",
    "hands": "hand, hands used, number of hand",
    "cards": "card, cards in row, number of card",
    "flips": "flip, cards flipped, flipped",
    "caught": "caught, catch, penalty, penalised, penalized",
    "winner": "winner, won, win, who won",
    "minutes": "minute, game length, game time, game duration, game minute",
    "turns": "turn, turn no, turn #, turn number",
    "game": "game, match, game no, game #, game number, game id",
    "round": "round, round no, round #, round number",
    "side": "side, move, play, choice, action, q d, quick durdle, quick or durdle",
    "number": "number, num, value played",
    "target": "target, aim, aimed at, attack, victim",
}
_ROLES = {name: role for role, names in _HEADINGS.items() for name in names.split(", ")}
_SUMMARY = re.compile(
    r"(?:(?:overall|grand) )?(average|avg|mean|median|total|sum|subtotal|count|sd|stdev|std dev|"
    r"standard deviation|mittelwert|durchschnitt|summe|gesamt|moyenne|promedio|min|max|minimum|"
    r"maximum|shortest|longest|fastest|slowest|best|worst)s?(?: (?:spin|time|lap|spin time)s?)?"
)
# fmt: on
_OTHER_UNITS = ("-", "#", "%", "cm", "n", "y/n", "name", "text", "count", "cards")
_VAGUE = ("time", "times", "value", "values", "result", "results")
_NOT_A_TIME = re.compile(r"(?:%|\b(?:cm|mm|inch|inches|g|grams|kg|rpm|hz))[)\]]?$", re.IGNORECASE)
_ALSO_NAMES = ("min", "max", "best")
_BRACKETS = re.compile(r"[(\[][^()\[\]]*[)\]]")


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text[:100]).casefold())


@lru_cache(maxsize=4096)
def role(heading: str) -> str | None:
    """'Spin time (s)' is a spin. A heading that the lab does not know has no role."""
    words = _words(_BRACKETS.sub(" ", heading[:100]).strip() or heading)
    if len(words) == 1 and words[0] in SECONDS_IN and words[0] not in ("m", "second"):
        return "minutes" if SECONDS_IN[words[0]] == 60 else "seconds"
    spelt = " ".join(words)
    bare = " ".join(word for word in words if word not in (*SECONDS_IN, "in", "cm"))
    for name in (spelt, spelt.removesuffix("s"), bare, bare.removesuffix("s")):
        if name in _ROLES:
            return _ROLES[name]
    return None


def roles(row: SheetRow) -> dict[str, int]:
    """The first column of each role."""
    found = [(role(cell), column) for column, cell in enumerate(row.cells)]
    return {name: column for name, column in reversed(found) if name}


def unit(heading: str) -> float | None:
    """The seconds that a bare number stands for, if the heading says."""
    words = _words(heading)
    named = role(heading) or len(words) > 1  # a player may be called Min
    return SECONDS_IN.get(words[-1]) if words and named else None


def sureness(heading: str) -> int:
    """How surely a heading names the times: a Spin over a Duration, and that over a Time."""
    if _NOT_A_TIME.search(heading):
        return -1
    if role(heading) == "spin":
        return 3
    if role(heading) == "seconds":
        return 1 if _words(heading)[0] in _VAGUE else 2
    return 2 if role(heading) == "count" and unit(heading) else 0  # Lap (s)


def is_called(heading: str, name: str) -> bool:
    """Whether `name` is this heading, in any letter case and with or without its unit."""
    spellings = (heading, _BRACKETS.sub("", heading))
    return any(name.casefold().split() == spelt.casefold().split() for spelt in spellings)


def is_row_of_units(row: SheetRow) -> bool:
    words = [cell.lower().strip("()[]") for cell in row.filled]
    return all(word in SECONDS_IN or word in _OTHER_UNITS for word in words)


def label(heading: str) -> str:
    """The player or coin that heads a column: 'Player A (s)' without its unit."""
    return re.sub(r" ?[(\[](?:s|secs?|seconds|ms)[)\]]$|:$", "", heading, flags=re.IGNORECASE)


def opens_as_a_summary(text: str) -> bool:
    return bool(_SUMMARY.fullmatch("".join(_words(text)[:1])))


def summary_lines(rows: list[SheetRow]) -> set[int]:
    """The lines that hold an average or the like, and no record."""
    found = {}
    for row in rows:
        for cell in row.filled[:3]:
            if len(cell) < 40 and (word := _SUMMARY.fullmatch(" ".join(_words(label(cell))))):
                found[row.line] = word[1]
                break
            if not cell[0].isdigit() and len(row.filled) > 2:
                break  # a record, perhaps with a remark such as "best" beside it
    words = list(found.values())
    # Max is a player, unless he turns up once and in the company of other summaries.
    players = {word for word in _ALSO_NAMES if words.count(word) > 1 or len(set(words)) == 1}
    return {line for line, word in found.items() if word not in players}


MOST_OFFERED = 6


def asked_column(sheet: Sheet, header: SheetRow, rows: Sequence[SheetRow]) -> int | None:
    """The column that --column names, if this sheet has it."""
    asked = sheet.options.column
    sheet.playtest.headings += header.filled
    if asked is None:
        return None
    found = [at for at, heading in enumerate(header.cells) if is_called(heading, asked)]
    numbered = {str(number): at for number, at in enumerate(_as_counted(sheet, rows), 1)}
    column = numbered.get(asked, found[0] if found else None)
    sheet.playtest.found_asked_column |= column is not None
    return column


def surest(header: SheetRow, columns: Sequence[int]) -> list[int]:
    """The columns whose headings most surely name the times."""
    scores = {column: sureness(header.cell(column)) for column in columns}
    return [column for column in columns if scores[column] == max(scores.values())]


def which_column(
    sheet: Sheet, header: SheetRow, rows: Sequence[SheetRow], columns: Sequence[int], or_all: bool
) -> DoubtError:
    """The doubt to raise. With `or_all`, one choice is that every column holds spins."""
    counted = _as_counted(sheet, rows)
    shown, choices = [], []
    for column in columns[:MOST_OFFERED]:
        heading, number = header.cell(column), str(counted.index(column) + 1)
        is_unique = sum(is_called(other, heading) for other in header.cells) == 1
        is_named = is_unique and heading[:1].isalpha() and heading.lower() != "all"
        name = quoted(heading) if is_named else f"column {number}"
        values = [row.cell(column) for row in rows if row.cell(column)][:3]
        shown.append(f"{name} ({', '.join(value[:20] for value in values)})")
        answer = heading if is_named else number
        choices.append(DoubtChoice(f"The times are in {name}", {"column": answer}))
    if or_all:
        choices.append(DoubtChoice("Each of them holds spins", {"column": "all"}))
    return sheet.doubt(f"the times could be in {' or '.join(shown)}.", choices)


def _as_counted(sheet: Sheet, rows: Sequence[SheetRow]) -> list[int]:
    """The columns as the user sees them: free text has none for a name that it does not hold."""
    columns = range(sheet.width)
    if any(row.is_free_text for row in sheet.rows):
        return [column for column in columns if any(row.cell(column) for row in rows)]
    return list(columns)
