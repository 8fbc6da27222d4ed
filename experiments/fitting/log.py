"""A sheet's header, the one step that gives each column its role, and the records then read."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import PurePath
from statistics import median
from typing import NamedTuple

from experiments.fitting import cells, roles
from experiments.fitting.cells import UnreadableError, is_blank, is_duration, rough_seconds
from experiments.fitting.options import DoubtChoice, DoubtError, Note
from experiments.fitting.records import ABOVE_HEADER, Column, Playtest, Skipped
from experiments.fitting.roles import TIMES
from experiments.fitting.rows import TITLE_ROWS, WRITE_SECONDS, Row, check_size
from sim.errors import InputError, Remedy, quoted
from sim.games import GAMES

MOST_OFFERED = 6  # columns in one question
SHORTEST_GAME, LONGEST_GAME, SHORTEST_TURN = 10, 2 * 3600, 1.5  # seconds
ROUNDING = 0.11  # seconds by which a stopwatch's totals may miss the sum of its laps
# What a column may say to fill a role, the surest first, where that is more than the role itself.
FILLED_BY = {
    "player": ("player", "first"),
    "spin": TIMES,
    "seconds": TIMES,
    "minutes": ("minutes", "seconds"),
    "cards": ("cards", "flips"),
    "round": ("round", "turns"),
}
EVERY_LOG = ("title", "game", "rules", "winner")

OTHER_UNITS = [
    DoubtChoice("The numbers are milliseconds", {"unit": "ms"}),
    DoubtChoice("The numbers are seconds", {"unit": "s"}),
    DoubtChoice("The numbers are minutes", {"unit": "min"}),
]
GIVE_A_ROLE = Remedy(
    "option", "To say what a column holds, such as winner or minutes", "role", "ROLE=COLUMN"
)
SECOND_TABLE = "a second table starts here. Give each its own file or sheet."

_UNITS = {"", *roles.SECONDS_IN, "-", "#", "%", "cm", "n", "y/n", "name", "text", "count", "cards"}
_SUMMARY = re.compile(
    r"(?:(?:overall|grand) )?(average|avg|mean|median|total|sum|subtotal|count|sd|stdev|std dev|"
    r"standard deviation|mittelwert|durchschnitt|summe|gesamt|moyenne|promedio|min|max|minimum|"
    r"maximum|shortest|longest|fastest|slowest|best|worst)s?(?: (?:spin|time|lap)s?)*(?: \d.*)?"
)


@dataclass(eq=False)
class LogColumn:
    at: int
    heading: str
    cells: list[str]  # without the blanks
    says: str | None = None  # the role that the user, or else its heading and its cells, claim
    answer: str | None = None  # which of the user's answers names it
    role: str | None = None  # what a reader took it for

    @property
    def shown(self) -> Column:
        return Column(self.at + 1, self.heading, self.role)

    @property
    def holds_times(self) -> bool:
        return 2 * sum(map(is_duration, self.cells)) > len(self.cells)

    def other_units(self, cell: str) -> list[DoubtChoice]:
        """Offered for an absurd time only if it is a bare number, and the column's are like it."""
        number = rough_seconds(cell) if re.fullmatch(r"[\d.,]+", cell) else None
        usual = median(rough_seconds(each) or 0 for each in self.cells)
        return OTHER_UNITS if number and usual / 4 <= number <= usual * 4 else []


class Record(NamedTuple):
    """One line of a log."""

    row: Row
    cells: dict[str, str]  # by role

    def cell(self, role: str) -> str:
        """Blank if the log has no such column."""
        return self.cells.get(role, "")


class Log:
    """One sheet. A reader tells its kind from `headed`, `assign`s its roles, and reads `records`.

    `rows` are those that may hold records. The others are listed in `playtest` as skipped.
    """

    def __init__(self, name: str, rows: list[Row], playtest: Playtest) -> None:
        self.name, self.playtest, self.options = name, playtest, playtest.options
        self.lost: list[Row] = []  # skipped, though meant as records
        rows = [row for row in rows if row.cells]
        width = max((len(row.cells) for row in rows), default=0)
        check_size(name, len(rows), width)
        self._join_units_to_header(rows)
        self.header = _find_header(rows[:TITLE_ROWS])
        self.above = [row for row in rows if row.line <= self.header.line and row != self.header]
        for row in self.above:
            self.skip(row, ABOVE_HEADER)
        self.rows = list(self._body([row for row in rows if row.line > self.header.line]))
        lines = [row for row in self.rows if len(row.cells) > 1 or row.has_time]
        self.columns: list[LogColumn] = []
        self.taken: dict[str, LogColumn] = {}  # by role
        self.seats: dict[int, dict[str, LogColumn]] = {}  # columns such as 'Player 2 win'
        for at in range(width):
            filled = [row.cell(at) for row in lines if not is_blank(row.cell(at))]
            heading = self.header.cell(at)
            self.columns.append(LogColumn(at, heading, filled, _claim(heading, filled)))
            if seat := roles.seat_role(heading):
                self.seats.setdefault(seat[0], {})[seat[1]] = self.columns[-1]
        self.seats = {n: seat for n, seat in sorted(self.seats.items()) if "player" in seat}
        self._find_totals(lines)
        self._apply_answers()
        claims = {column.says for column in self.columns}
        self.headed = {says: surest(self.columns, [says])[0] for says in claims if says}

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

    def _find_totals(self, lines: list[Row]) -> None:
        """Mark each column that adds up its neighbour, downwards or upwards."""
        timed = [c for c in self.columns if c.says in (None, *TIMES) and c.holds_times]
        for pair in pairwise(timed):
            read = [[rough_seconds(r.cell(c.at), self.options.colon) for c in pair] for r in lines]
            both = [(left, right) for left, right in read if left and right]
            for column, times in ((pair[1], both), (pair[0], [each[::-1] for each in both])):
                if _add_up(times) or _add_up(times[::-1]):
                    column.says = "total"
                    break

    def _apply_answers(self) -> None:
        times = self.called(self.options.column)
        if times and times.says in (None, *TIMES, "total", "lap", "clock"):
            times.says, times.answer = "seconds", "the times"
        for role, name in self.options.roles.items():
            if name.lower() == "none":
                for column in self.columns:
                    if column.says == role and not column.answer:
                        column.says = "aside"
            elif named := self.called(name):
                named.says = named.answer = role

    def called(self, name: str | None) -> LogColumn | None:
        """The column with this number from 1, or with this heading."""
        found = [c for c in self.columns if name and str(c.at + 1) == name.strip()]
        found += [c for c in self.columns if name and roles.is_called(c.heading, name)]
        return found[0] if found else None

    @property
    def has_results(self) -> bool:
        """Whether it has winners or players' places, and so cannot be a list of spins."""
        found = self.headed.keys()
        if "winner" in found or any(len(seat) > 1 for seat in self.seats.values()):
            return True
        return bool(found & {"player", "first"} and found & {"place", "order", "second"})

    @property
    def title(self) -> str | None:
        """The game that the log's lines name, if they name one of ours; else the user's."""
        titles = self.headed["title"].cells if "title" in self.headed else []
        named = {game for game in map(_game_named, titles) if game}
        return self.options.game if self.options.game in named or not named else min(named)

    def assign(self, *wanted: str) -> None:
        """Give each role to the column that claims it most surely. Ask if several do alike."""
        for role in wanted:
            claims = (role,) if role in self.options.roles else FILLED_BY.get(role, (role,))
            if role == "minutes" and "spin" in wanted:  # a Time beside a Spin is no game's length
                claims = (role,)
            free = [c for c in self.columns if not c.role and c.answer not in {*wanted} - {role}]
            best = surest(free, claims)
            best = [column for column in best if column.cells] or best[:1]
            if len(best) > 1:
                raise self.which_column(role, best)
            if best:
                self.take(role, best[0])

    def take(self, role: str, column: LogColumn) -> None:
        self.taken[role], column.role = column, role
        if column.answer:
            self.playtest.answers_used.add(column.answer)

    def require(self, kind: str, *needed: str) -> None:
        for role in needed:
            if role not in self.taken:
                problem = f"this looks like {kind}, but has no column for {role}."
                remedy = Remedy("option", "To say which it is", "role", f"{role}=COLUMN")
                raise self.refusal(problem, self.header.line, remedy)

    def filled_down(self, carried: Collection[str]) -> Iterator[Record]:
        """Every row by role. In the `carried` columns a blank means 'as above'."""
        marks = (re.search(r"(?i)rule set:? (\w{5})\b", " ".join(row.cells)) for row in self.above)
        above = {"rules": next((found[1] for found in marks if found), "")}
        for row in self.rows:
            found = {"rules": ""} | {role: row.cell(c.at) for role, c in self.taken.items()}
            for role in found.keys() & carried:
                if found[role].lower() in cells.DITTO:
                    found[role] = above.get(role, "")
                above[role] = found[role]
            yield Record(row, found)

    def records(self, game: str, carried: Collection[str]) -> Iterator[Record]:
        """The lines that are about `game`, and are not struck out."""
        titles = set(self.taken["title"].cells if "title" in self.taken else ())
        is_named = game in map(_game_named, titles)
        if len(titles) > 1 and not is_named:
            raise self.refusal(
                f"this holds plays of several games, and none is called {GAMES[game].title}. Keep "
                "only the lines of your game."
            )
        for record in self.filled_down({*carried, "title", "rules"}):
            if is_named and _game_named(record.cell("title")) != game:
                self.skip(record.row, "another game")
            elif not self.strikes(record.row):
                yield record

    def seated(self, row: Row) -> list[dict[str, str]]:
        """Each player's cells in the row, by role."""
        for number, seat in self.seats.items():
            for role, column in seat.items():
                column.role = f"{role} {number}" if column.cells else None
        return [{role: row.cell(c.at) for role, c in seat.items()} for seat in self.seats.values()]

    def seconds(self, row: Row, column: LogColumn) -> float:
        """The stopwatch reading in a cell, in the unit of --unit or else of its heading."""
        cell = row.cell(column.at)
        if cell.lower() in ("dud", "fail", "failed"):
            remedy = "Duds are real turns, so write roughly how long it lasted, such as 1.0."
            raise self.refusal(f"a dud has no time. {remedy}", row.line)
        unit = roles.SECONDS_IN.get(self.options.unit or "") or roles.unit(column.heading)
        try:
            seconds = cells.seconds(cell, unit or 1, self.options.colon)
        except DoubtError as doubt:
            raise self.doubt(doubt.question, doubt.choices, row.line) from None
        if seconds is None:
            raise UnreadableError("no time" if is_blank(cell) else f"{quoted(cell)} is not a time")
        if seconds < 0.01:
            raise UnreadableError("a time of zero")
        if cells.is_day_fraction(cell):
            self.note("the times are fractions of a day, as a spreadsheet stores them.")
        return seconds

    def minutes(self, record: Record, turns: int | None = None) -> float | None:
        """The length of a game. --unit is for this column only in a log without spins."""
        cell = record.cell("minutes")
        if is_blank(cell):
            return None
        unit = roles.unit(self.taken["minutes"].heading) or 60
        if "spin" not in self.taken:
            unit = roles.SECONDS_IN.get(self.options.unit or "", unit)
        seconds = cells.seconds(cell, unit, "minutes")
        if seconds == 0:  # as apps write for a game that nobody timed
            self.skip(record.row, "a length of 0; the game counts without it")
            return None
        shortest = SHORTEST_TURN if turns == 1 else max(SHORTEST_GAME, SHORTEST_TURN * (turns or 0))
        if seconds is None or not shortest <= seconds <= LONGEST_GAME:
            reading = f" It reads as {seconds / 60:.3g} minutes." if seconds else ""
            problem = f"{quoted(cell)} is not the length of a game.{reading}"
            choices = [] if "spin" in self.taken else self.taken["minutes"].other_units(cell)
            raise self.slip(problem, record.row.line, choices, "Write minutes, as 4.5 or 4:30.")
        return round(seconds / 60, 4)

    def count(self, record: Record, role: str, blank: int | None = None) -> int | None:
        """A number, a sum such as 12+9, or strokes. An empty cell of a used column is `blank`."""
        cell = record.cell(role)
        if is_blank(cell):
            return blank if role in self.taken and self.taken[role].cells else None
        if re.fullmatch(r"[|Il ]+", cell):
            return len(cell.replace(" ", ""))
        try:
            return sum(cells.whole(part.strip(), "count") for part in cell.lstrip("=+").split("+"))
        except UnreadableError:
            self.skip(record.row, f"{quoted(cell)} is not a count of {role}; the rest counts")
            return None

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

    def refusal(self, problem: str, line: int = 0, remedy: Remedy | str = "") -> InputError:
        place = f"{self.name}, line {line}" if line else self.name
        return InputError(f"{place}: {problem}", remedy=remedy)

    def doubt(
        self, question: str, choices: list[DoubtChoice], line: int = 0, remedy: Remedy | str = ""
    ) -> DoubtError:
        return DoubtError(self.refusal(question, line).cause, choices, remedy or WRITE_SECONDS)

    def slip(
        self, problem: str, line: int, choices: Sequence[DoubtChoice] = (), remedy: str = ""
    ) -> DoubtError:
        """A doubt about one line, whose last choice is to strike that line out."""
        answer = self.options.adding("strike", f"{self.name}:{line}")
        strike = DoubtChoice(f"Line {line} is to be left out", answer)
        return self.doubt(problem, [*choices, strike], line, remedy or "Correct that line.")

    def choice(self, role: str, column: LogColumn) -> DoubtChoice:
        """The answer that gives a role to a column. That for the times is --column."""
        heading, shown = column.heading, column.shown
        is_word = heading[:1].isalpha() and heading.lower() not in ("all", "none")
        if not is_word or sum(roles.is_called(c.heading, heading) for c in self.columns) > 1:
            shown = shown._replace(heading="")
        answer = shown.heading or str(shown.number)
        if role in TIMES:
            return DoubtChoice(f"The times are in {shown.name}", {"column": answer})
        options = self.options.adding("role", f"{role}={answer}")
        return DoubtChoice(f"The column for {role} is {shown.name}", options)

    def which_column(self, role: str, columns: list[LogColumn], *more: DoubtChoice) -> DoubtError:
        choices = [*(self.choice(role, column) for column in columns[:MOST_OFFERED]), *more]
        options = " or ".join(map(_with_samples, columns[:MOST_OFFERED]))
        if role in TIMES:
            return self.doubt(f"the times could be in {options}.", choices)
        return self.doubt(f"the column for {role} could be {options}.", choices, remedy=GIVE_A_ROLE)

    def which_roles(self, problem: str, *more: DoubtChoice) -> DoubtError:
        """Show every column and ask. Words are offered as the winners, and numbers as minutes."""
        columns = [column for column in self.columns if column.cells][: 4 * MOST_OFFERED]
        offers = [("minutes" if c.holds_times else "winner", c) for c in columns if not c.says]
        choices = [self.choice(role, column) for role, column in offers if role not in self.taken]
        question = f"{problem} The columns are {'; '.join(map(_with_samples, columns))}."
        return self.doubt(question, [*choices[:MOST_OFFERED], *more], remedy=GIVE_A_ROLE)

    def stranger(self, name: str, players: Collection[str], why: str, line: int) -> DoubtError:
        """Ask whether a name is a nickname of one of the `players`, or one person more."""
        likeliest = sorted(players, key=lambda player: -likeness(name, player))[:3]
        choices = [
            DoubtChoice(f"{quoted(name)} is {quoted(who)}", self.options.adding("same", pair))
            for who in likeliest
            if "," not in (pair := f"{name}={who}")  # a comma parts one pair from the next
        ]
        others = DoubtChoice("Each name is a different person", self.options.adding("same", "none"))
        return self.doubt(why, [*choices, others], line, remedy="Give each player one name.")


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


def _claim(heading: str, filled: list[str]) -> str | None:
    """The heading's role, unless the cells belie it: a Spin may be 1, 2, 3, and a Time 20:15."""
    says = roles.role(heading)
    if says in (None, *TIMES) and not roles.unit(heading) and cells.counts_lines(filled):
        return "lap"
    if says == "lap" and any(cells.lap_number(cell) is None for cell in filled):
        return None
    if says in (None, "seconds") and roles.is_loose(heading) and cells.is_time_of_day(filled):
        return "clock"
    if says == "game" and any(map(_game_named, filled)):
        return "title"
    return says


def _add_up(lines: list[tuple[float, float]]) -> bool:
    """For lines of a lap and a total: each total is the last plus its lap, or begins afresh."""
    befores = [0.0, *(total for _, total in lines)]
    steps = [(total - before, lap) for before, (lap, total) in zip(befores, lines, strict=False)]
    if all(total % 1 == 0 for total in befores):  # which often add up by chance
        return sum(step > 0 and abs(step - lap) <= 1 for step, lap in steps) > 0.8 * len(lines)
    restarts = sum(lap == total for lap, total in lines[1:])
    return sum(abs(step - lap) <= ROUNDING for step, lap in steps) + restarts > 0.6 * len(lines)


def surest(columns: Iterable[LogColumn], claims: Sequence[str | None]) -> list[LogColumn]:
    """Those that the user named; else those with the earliest claim, loose headings last."""
    ranks = {
        column: (not column.answer, claims.index(column.says), roles.is_loose(column.heading))
        for column in columns
        if column.says in claims
    }
    return [column for column, rank in ranks.items() if rank == min(ranks.values())]


def likeness(name: str, other: str) -> float:
    """From 0 to 1. It is 1 if one name holds the other."""
    short, long = sorted((name.casefold(), other.casefold()), key=len)
    return 1 if short in long else SequenceMatcher(None, short, long).ratio()


def _with_samples(column: LogColumn) -> str:
    return f"{column.shown.name} ({', '.join(cell[:20] for cell in column.cells[:3])})"


def _game_named(title: str) -> str | None:
    return next((name for name in GAMES if name in title.casefold()), None)
