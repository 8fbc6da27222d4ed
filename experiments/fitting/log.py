"""A sheet under its header: the one step that gives each column a role, and then its records."""

import re
from collections.abc import Collection, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

from experiments.fitting import cells, roles
from experiments.fitting.cells import UnreadableError, is_blank, is_ditto, is_duration
from experiments.fitting.options import DoubtChoice, DoubtError
from experiments.fitting.records import ABOVE_HEADER, Column
from experiments.fitting.sheet import Sheet, SheetRow
from sim.errors import quoted
from sim.games import GAMES

MOST_OFFERED = 6  # columns in one question
SHORTEST_GAME, LONGEST_GAME, SHORTEST_TURN = 10, 2 * 3600, 1.5  # seconds
TIMES = ("spin", "seconds")  # the headings of stopwatch readings, the surest first
# The headings that can fill a role, the surest first, where they are more than its own.
FILLED_BY = {
    "title": ("title", "game"),
    "player": ("player", "first"),
    "spin": TIMES,
    "seconds": TIMES,
    "minutes": ("minutes", "seconds"),
    "cards": ("cards", "flips"),
    "round": ("round", "turns"),
}
EVERY_LOG = ("title", "game", "rules", "winner", "minutes")

OTHER_UNITS = [
    DoubtChoice("The numbers are milliseconds", {"unit": "ms"}),
    DoubtChoice("The numbers are seconds", {"unit": "s"}),
    DoubtChoice("The numbers are minutes", {"unit": "min"}),
]
SUMMARY = re.compile(
    r"(?:(?:overall|grand) )?(average|avg|mean|median|total|sum|subtotal|count|sd|stdev|std dev|"
    r"standard deviation|mittelwert|durchschnitt|summe|gesamt|moyenne|promedio|min|max|minimum|"
    r"maximum|shortest|longest|fastest|slowest|best|worst)s?(?: (?:spin|time|lap|spin time)s?)?"
)


class Record(NamedTuple):
    """One line of a log."""

    row: SheetRow
    cells: dict[str, str]  # by role

    def cell(self, role: str) -> str:
        """Blank if the log has no such column."""
        return self.cells.get(role, "")


class Log:
    """`header_at` is the header's place among the sheet's rows, or None if it has none."""

    def __init__(self, sheet: Sheet, header_at: int | None) -> None:
        self.sheet, self.options, self.playtest = sheet, sheet.options, sheet.playtest
        self.header = SheetRow(0, []) if header_at is None else sheet.rows[header_at]
        self.above = sheet.rows[: header_at or 0]
        self.body = sheet.rows[0 if header_at is None else header_at + 1 :]
        self.columns: dict[str, int] = {}  # where each role stands, once they are assigned
        self.taken: dict[int, str] = {}  # the role of each column that is used
        self.seats = roles.of_each_player(self.header.cells)

    @cached_property
    def asked(self) -> dict[str, int]:
        """The columns of this sheet that --role names."""
        found = {role: self.column_called(name) for role, name in self.options.roles.items()}
        return {role: column for role, column in found.items() if column is not None}

    @cached_property
    def headed(self) -> dict[str, int]:
        """A first column for each role, which is enough to tell what kind of log this is."""
        found = roles.roles(self.header.cells).items()
        free = {r: c for r, c in found if c not in self.asked.values() and not self._refused(r)}
        return free | self.asked

    def _refused(self, role: str) -> bool:
        return self.options.roles.get(role, "").lower() == "none"

    @property
    def has_results(self) -> bool:
        """Whether it has winners or players' places, and so cannot be a list of spins."""
        found = self.headed.keys()
        if any(len(seat) > 1 for seat in self.seats):
            return True
        beside_players = found & {"player", "first"} and found & {"place", "order", "second"}
        return bool(beside_players) or ("winner" in found and len(self.header.filled) > 1)

    @property
    def title(self) -> str | None:
        """The game that the log's lines name, if they name one of ours; else the user's."""
        columns = [self.headed.get(role) for role in ("title", "game")]
        named = {_game_named(row.cell(column)) for row in self.body for column in columns} - {None}
        if self.options.game in named or not named:
            return self.options.game
        return min(map(str, named))

    def assign(self, *wanted: str) -> None:
        """Give each role to the column that --role names, or else to the one headed most surely."""
        for role, column in self.asked.items():
            if role in wanted:
                self.take(role, column)
        times = self.column_called(self.options.column)
        for role in wanted:
            headings = FILLED_BY.get(role, (role,))
            if role == "minutes" and "spin" in wanted:  # a Time beside a Spin is no game's length
                headings = (role,)
            if role in self.columns or self._refused(role):
                continue
            is_times = "seconds" in headings and roles.role(self.header.cell(times))
            if times is not None and is_times in (None, *TIMES):
                self.take(role, times)
                continue
            free = [c for c in range(len(self.header.cells)) if c not in self.taken]
            free = [c for c in free if c not in self.asked.values() and self._could_hold(role, c)]
            best = roles.surest(self.header.cells, free, headings)
            best = [column for column in best if self.filled(column)] or best[:1]
            if len(best) > 1:
                raise self.which_column(role, best)
            if best:
                self.take(role, best[0])

    def take(self, role: str, column: int) -> None:
        self.columns[role], self.taken[column] = column, role
        if column == self.asked.get(role):
            self.playtest.answers_used.add(role)
        if column == self.column_called(self.options.column):
            self.playtest.answers_used.add("--column")

    def _could_hold(self, role: str, column: int) -> bool:
        filled, heading = self.filled(column), roles.role(self.header.cell(column))
        if role == "title":
            return heading == "title" or any(map(_game_named, filled))
        if role in (*TIMES, "minutes") and heading in TIMES:
            # "Spin" may number the spins, and "Time" may be the time of day.
            is_clock = roles.words(self.header.cell(column)) == ["time"] and role == "minutes"
            return filled[:3] != ["1", "2", "3"] and not (is_clock and cells.is_time_of_day(filled))
        return True

    def filled(self, column: int | None) -> list[str]:
        """A column's cells, without the blanks."""
        return self._filled.get(-1 if column is None else column, [])

    @cached_property
    def _filled(self) -> dict[int, list[str]]:
        rows = [row for row in self.body if len(row.cells) > 1 or not row.is_free_text]
        return {
            column: [row.cell(column) for row in rows if not is_blank(row.cell(column))]
            for column in range(self.sheet.width)
        }

    @cached_property
    def _numbers(self) -> dict[int, int]:
        """Each column's number as the user counts. Free text has no empty columns."""
        is_free_text = any(row.is_free_text for row in self.sheet.rows)
        seen = [c for c in range(self.sheet.width) if not is_free_text or self.filled(c)]
        return {column: number for number, column in enumerate(seen, 1)}

    def column_called(self, name: str | None) -> int | None:
        """By its number from 1, or by its heading."""
        if not name:
            return None
        found = [c for c, number in self._numbers.items() if str(number) == name.strip()]
        found += [
            c for c, heading in enumerate(self.header.cells) if roles.is_called(heading, name)
        ]
        return found[0] if found else None

    def shown(self, column: int) -> Column:
        return Column(self._numbers[column], self.header.cell(column), self.taken.get(column))

    def all_shown(self) -> list[Column]:
        return [self.shown(c) for c in self._numbers if c in self.taken or self.filled(c)]

    def choice(self, role: str, column: int) -> DoubtChoice:
        """The answer that gives a role to a column. That for the times is --column."""
        heading, shown = self.header.cell(column), self.shown(column)
        is_unique = sum(roles.is_called(other, heading) for other in self.header.cells) == 1
        if not (is_unique and heading[:1].isalpha() and heading.lower() not in ("all", "none")):
            shown = shown._replace(heading="")
        answer = shown.heading or str(shown.number)
        if role in TIMES:
            return DoubtChoice(f"The times are in {shown.name}", {"column": answer})
        options = self.options.adding("role", f"{role}={answer}")
        return DoubtChoice(f"The column for {role} is {shown.name}", options)

    def with_samples(self, columns: Sequence[int], joiner: str) -> str:
        samples = {c: ", ".join(cell[:20] for cell in self.filled(c)[:3]) for c in columns}
        return joiner.join(f"{self.shown(c).name} ({sample})" for c, sample in samples.items())

    def which_column(self, role: str, columns: Sequence[int], *more: DoubtChoice) -> DoubtError:
        columns = columns[:MOST_OFFERED]
        choices = [*(self.choice(role, column) for column in columns), *more]
        options = self.with_samples(columns, " or ")
        if role in TIMES:
            return self.sheet.doubt(f"the times could be in {options}.", choices)
        return self.sheet.doubt(f"the column for {role} could be {options}.", choices, remedy="")

    def which_roles(self, problem: str, *more: DoubtChoice) -> DoubtError:
        """Show every column and ask. Words are offered as the winners, and numbers as minutes."""
        columns = [column for column in self._numbers if self.filled(column)][: 4 * MOST_OFFERED]
        choices = []
        for column in columns:
            role = "minutes" if all(map(is_duration, self.filled(column))) else "winner"
            if role not in self.columns and not roles.role(self.header.cell(column)):
                choices.append(self.choice(role, column))
        return self.sheet.doubt(
            f"{problem} The columns are {self.with_samples(columns, '; ')}.",
            [*choices[:MOST_OFFERED], *more],
            remedy="To say what a column holds, such as first, winner, turns or minutes, add "
            "--role ROLE=COLUMN.",
        )

    def require(self, kind: str, *needed: str) -> None:
        for role in needed:
            if role not in self.columns:
                raise self.sheet.refusal(
                    f"this looks like {kind}, but has no column for {role}. Head a column "
                    f"{role.capitalize()}, or add --role {role}=COLUMN.",
                    self.header.line,
                )

    @cached_property
    def rows(self) -> list[SheetRow]:
        """The rows that may hold records. The others are listed as skipped."""
        for row in self.above:
            self.sheet.skip(row, ABOVE_HEADER)
        summaries, kept = _summary_lines(self.body), []
        for row in self.body:
            alone = row.cell(0) if len(row.filled) == 1 else ""
            if row.line in summaries:
                self.sheet.skip(row, "a summary of the other lines")
            elif [c.casefold() for c in row.cells] == [c.casefold() for c in self.header.cells]:
                self.sheet.skip(row, "the header again")
            elif len(roles.roles(row.cells)) > 2:
                raise self.second_table(row)
            elif (alone.startswith("#") and not is_blank(alone)) or len(alone) > 24:
                self.sheet.skip(row, "a remark")
            else:
                self._check_width(row)
                kept.append(row)
        return kept

    def second_table(self, row: SheetRow) -> Exception:
        problem = "a second table starts here. Give each its own file or sheet."
        return self.sheet.refusal(problem, row.line)

    def _check_width(self, row: SheetRow) -> None:
        """An unquoted 9,41 in a file of commas spills into a cell that has no heading."""
        last = len(self.header.cells) - 1
        if (
            len(self.header.filled) > 1
            and row.cell(last).isdigit()
            and row.cell(last + 1).isdigit()
        ):
            raise self.sheet.refusal(
                "there are more cells than headings. If a number has a decimal comma, write it "
                "with a point, or part the columns with semicolons; else give the last column a "
                "heading.",
                row.line,
            )

    def records(self, game: str, carried: Collection[str] = ()) -> Iterator[Record]:
        """The lines that are about `game`. In the `carried` columns a blank means 'as above'."""
        titles = set(self.filled(self.columns.get("title")))
        is_named = game in map(_game_named, titles)
        if len(titles) > 1 and not is_named:
            raise self.sheet.refusal(
                f"this holds plays of several games, and none is called {GAMES[game].title}. Keep "
                "only the lines of your game."
            )
        marks = (re.search(r"(?i)rule set:? (\w{5})\b", " ".join(row.cells)) for row in self.above)
        above = {"rules": next((found[1] for found in marks if found), "")}
        for row in self.rows:
            found = {"rules": ""} | {role: row.cell(at) for role, at in self.columns.items()}
            for role in {*carried, "title", "rules"} & set(found):
                if is_ditto(found[role]):
                    found[role] = above.get(role, "")
                above[role] = found[role]
            if is_named and _game_named(found["title"]) != game:
                self.sheet.skip(row, "another game")
            elif not self.sheet.strikes(row):
                yield Record(row, found)

    def seconds(self, row: SheetRow, column: int) -> float:
        """The stopwatch reading in a cell, in the unit of --unit or else of its heading."""
        cell = row.cell(column)
        if cell.lower() in ("dud", "fail", "failed"):
            raise self.sheet.refusal(
                "a dud has no time. Duds are real turns, so write roughly how long it lasted, "
                "such as 1.0.",
                row.line,
            )
        unit = roles.SECONDS_IN.get(self.options.unit or "") or roles.unit(self.header.cell(column))
        try:
            seconds = cells.seconds(cell, unit or 1, self.options.colon)
        except DoubtError as doubt:
            raise self.sheet.doubt(doubt.question, doubt.choices, row.line) from None
        if seconds is None:
            raise UnreadableError(f"{quoted(cell)} is not a time" if cell else "no time")
        if seconds < 0.01:
            raise UnreadableError("a time of zero")
        if cells.is_day_fraction(cell):
            self.sheet.note("the times are fractions of a day, as a spreadsheet stores them.")
        return seconds

    def minutes(self, record: Record, turns: int | None = None) -> float | None:
        """The length of a game. --unit is for this column only in a log without spins."""
        cell = record.cell("minutes")
        if is_blank(cell):
            return None
        unit = roles.unit(self.header.cell(self.columns["minutes"])) or 60
        if "spin" not in self.columns:
            unit = roles.SECONDS_IN.get(self.options.unit or "", unit)
        seconds = cells.seconds(cell, unit, "minutes")
        if seconds == 0:  # as apps write for a game that nobody timed
            self.sheet.skip(record.row, "a length of 0; the game counts without it")
            return None
        shortest = max(SHORTEST_GAME, SHORTEST_TURN * (turns or 0))
        if seconds is None or not shortest <= seconds <= LONGEST_GAME:
            reading = f" It reads as {seconds / 60:.3g} minutes." if seconds else ""
            raise self.sheet.slip(
                f"{quoted(cell)} is not the length of a game.{reading}",
                record.row.line,
                OTHER_UNITS if seconds and "spin" not in self.columns else [],
                "Write minutes, as 4.5 or 4:30.",
            )
        return round(seconds / 60, 4)

    def count(self, record: Record, role: str, blank: int | None = None) -> int | None:
        """A whole number, or a sum such as 12+9. An empty cell of a used column is `blank`."""
        cell = record.cell(role)
        if is_blank(cell):
            return blank if self.filled(self.columns.get(role)) else None
        try:
            return sum(cells.whole(part.strip(), "count") for part in cell.lstrip("=+").split("+"))
        except UnreadableError:
            self.sheet.skip(record.row, f"{quoted(cell)} is not a count of {role}; the rest counts")
            return None

    def unreadable(self, record: Record, cell: str, reason: UnreadableError | str) -> None:
        """Skip a line. It counts as lost unless its main `cell` was left blank."""
        if is_blank(cell):
            self.sheet.skip(record.row, str(reason))
        else:
            self.sheet.lose(record.row, str(reason))

    def stranger(self, name: str, players: Collection[str], why: str, line: int) -> DoubtError:
        """Ask whether a name is a nickname of one of the `players`, or one person more."""
        likeliest = sorted(players, key=lambda player: -likeness(name, player))[:3]
        choices = [
            DoubtChoice(f"{quoted(name)} is {quoted(who)}", self.options.adding("same", pair))
            for who in likeliest
            if "," not in (pair := f"{name}={who}")  # a comma parts one pair from the next
        ]
        others = DoubtChoice("Each name is a different person", self.options.adding("same", "none"))
        return self.sheet.doubt(why, [*choices, others], line, remedy="Give each player one name.")


def likeness(name: str, other: str) -> float:
    """From 0 to 1. It is 1 if one name holds the other."""
    short, long = sorted((name.casefold(), other.casefold()), key=len)
    return 1 if short in long else SequenceMatcher(None, short, long).ratio()


def _game_named(title: str) -> str | None:
    return next((name for name in GAMES if name in title.casefold()), None)


def _summary_lines(rows: list[SheetRow]) -> set[int]:
    """The lines that hold an average or the like, and no record."""
    found = {}
    for row in rows:
        for cell in row.filled[:3]:
            said = " ".join(roles.words(roles.label(cell))) if len(cell) < 40 else ""
            if word := SUMMARY.fullmatch(said):
                found[row.line] = word[1]
                break
            if not cell[0].isdigit() and len(row.filled) > 2:
                break  # a record, perhaps with a remark such as "best" beside it
    words = list(found.values())
    # Max is a player, unless he turns up once and in the company of other summaries.
    players = {w for w in ("min", "max", "best") if words.count(w) > 1 or len(set(words)) == 1}
    return {line for line, word in found.items() if word not in players}
