"""A sheet with named columns, read one record at a time."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise
from statistics import median, median_high

from experiments.fitting import cells as durations
from experiments.fitting import sheet as headers
from experiments.fitting.cells import (
    LONGEST_USUAL_SPIN,
    UnreadableError,
    is_blank,
    is_date,
    is_ditto,
)
from experiments.fitting.options import DoubtChoice, DoubtError
from experiments.fitting.records import ABOVE_HEADER, TimedSpin
from experiments.fitting.sheet import Sheet, SheetRow, asked_column, surest, which_column
from sim.errors import quoted

# In seconds. A reading is refused only outside wide limits, and offered only inside narrow ones.
LONGEST_SPIN = 600
SHORTEST_USUAL_SPIN = 0.5
LONGEST_DUD = 2
LONGEST_USUAL_COIN_SPIN, LONGEST_COIN_SPIN = 40, 60
SLIP_RATIO = 4  # between a slip of the pen and the longest spin below it
MOST_LOST = 0.25  # of the lines that were meant as records

OTHER_UNITS = [
    DoubtChoice("The numbers are milliseconds", {"unit": "ms"}),
    DoubtChoice("The numbers are seconds", {"unit": "s"}),
    DoubtChoice("The numbers are minutes", {"unit": "min"}),
]


def check_spins(sheet: Sheet, spins: list[TimedSpin]) -> None:
    if not spins:
        return
    usual = median_high(spin.seconds for spin in spins)
    is_meant = sheet.options.unit == "s" or sheet.options.colon == "minutes"
    if usual < SHORTEST_USUAL_SPIN or usual > (LONGEST_SPIN if is_meant else LONGEST_USUAL_SPIN):
        raise sheet.doubt(f"the usual spin reads as {usual:g} s, which no coin does.", OTHER_UNITS)
    by_coin = defaultdict(list)
    for spin in spins:
        by_coin[spin.coin].append(spin)
    for own in by_coin.values():
        _check_for_slips(sheet, sorted(own))


def _check_for_slips(sheet: Sheet, ascending: list[TimedSpin]) -> None:
    remedy = "Correct that line or take it out."
    longest = ascending[-1]
    if longest.seconds > LONGEST_SPIN:
        problem = f"a spin of {longest.seconds:g} s is past the limit of {LONGEST_SPIN}."
        raise sheet.refusal(f"{problem} {remedy}", longest.line)
    if sheet.options.times == "each":
        return
    for below, spin in pairwise(ascending[len(ascending) // 2 :]):
        if below.seconds > LONGEST_DUD and spin.seconds > SLIP_RATIO * below.seconds:
            kept = [DoubtChoice("It is a real spin", {"times": "each"})]
            raise sheet.doubt(
                f"{spin.seconds:g} s is far longer than the next longest spin, {below.seconds:g} s"
                ", so it may be a slip or a total, to correct or take out.",
                kept if longest.seconds <= LONGEST_COIN_SPIN else [],
                spin.line,
                remedy="",
            )


def check_losses(sheet: Sheet, records: int) -> None:
    """The lines that are left are no fair sample once many others could not be read."""
    lost = len(sheet.lost)
    if lost <= MOST_LOST * (lost + records):
        return
    dates = [(row.line, cell) for row in sheet.lost for cell in row.cells if is_date(cell)]
    if len(dates) > max(1, lost / 2):
        line, date = dates[-1]
        raise sheet.refusal(
            f"{quoted(date)} is a date, where a time should be. A spreadsheet makes dates of "
            "times such as 9.4, and the digits are then lost. Format the column as text, and "
            "type the times again.",
            line,
        )
    if records and lost > 2:
        raise sheet.refusal(
            f"only {records} of {lost + records} records could be read, which would not be a "
            "fair sample. Correct the other lines or take them out."
        )


def could_be_a_coin(spins: list[TimedSpin]) -> bool:
    """Whether each file's spins are worth offering as a reading of it."""
    by_file = defaultdict(list)
    for spin in spins:
        by_file[spin.file].append(spin.seconds)
    return all(
        LONGEST_DUD <= median(times) <= LONGEST_USUAL_COIN_SPIN
        and (len(times) < 4 or max(times) > 1.1 * min(times))  # times of day hardly vary
        for times in by_file.values()
    )


# In seconds.
SHORTEST_GAME, LONGEST_GAME = 10, 2 * 3600
SHORTEST_TURN = 1.5


@dataclass(frozen=True)
class Record:
    """One line of a log. A column that the log lacks is blank."""

    row: SheetRow
    cells: dict[str, str]  # by role

    def __getitem__(self, role: str) -> str:
        return self.cells.get(role, "")


class LogSheet:
    """`columns` says where each role stands, and a reader may give a column another role."""

    def __init__(self, sheet: Sheet, header_at: int) -> None:
        self.sheet = sheet
        self.header = sheet.rows[header_at]
        self.columns = headers.roles(self.header)
        self.body = sheet.rows[header_at + 1 :]
        for row in sheet.rows[:header_at]:
            sheet.skip(row, ABOVE_HEADER)

    def find_times(self, role: str) -> None:
        """Give `role` to the column of stopwatch readings, if there is one."""
        roles = [headers.role(heading) for heading in self.header.cells]
        asked = asked_column(self.sheet, self.header, self.body)
        if asked is not None and headers.role(self.header.cell(asked)) in (None, "spin", "seconds"):
            self.columns[role] = asked
            return
        columns = [column for column, found in enumerate(roles) if found in ("spin", "seconds")]
        uncounted = [c for c in columns if [r.cell(c) for r in self.body[:3]] != ["1", "2", "3"]]
        columns = surest(self.header, uncounted or columns)
        if len(columns) > 1:
            raise which_column(self.sheet, self.header, self.body, columns, or_all=False)
        if columns:
            self.columns[role] = columns[0]

    def seconds(self, record: Record, role: str) -> float:
        unit = headers.unit(self.header.cell(self.columns[role]))
        return self.sheet.seconds(record.row, record[role], unit or 1)

    def require(self, kind: str, template: Collection[str], *needed: str) -> None:
        missing = [role for role in needed if role not in self.columns]
        if missing:
            raise self.sheet.refusal(
                f"this looks like {kind}, but has no column for {missing[0]}. Head the columns "
                f"{', '.join(template)}.",
                self.header.line,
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
                self.sheet.check_width(self.header, row)
                cells = {role: row.cell(column) for role, column in self.columns.items()}
                for role in set(carried) & set(cells):
                    if is_ditto(cells[role]):
                        cells[role] = above.get(role, "")
                    above[role] = cells[role]
                yield Record(row, cells)

    def minutes(self, record: Record, turns: int | None = None) -> float | None:
        """The length of a game. --unit is for this column only in a log without spins."""
        cell = record["minutes"]
        if is_blank(cell):
            return None
        unit = headers.unit(self.header.cell(self.columns["minutes"])) or 60
        if "spin" not in self.columns:
            unit = durations.SECONDS_IN.get(self.sheet.options.unit or "", unit)
        seconds = durations.seconds(cell, unit, "minutes") or 0
        if not max(SHORTEST_GAME, SHORTEST_TURN * (turns or 0)) <= seconds <= LONGEST_GAME:
            reading = f" It reads as {seconds / 60:.3g} minutes." if seconds else ""
            raise self.sheet.doubt(
                f"{quoted(cell)} is not the length of a game.{reading}",
                OTHER_UNITS if seconds and "spin" not in self.columns else [],
                record.row.line,
                remedy="Write minutes, as 4.5 or 4:30.",
            )
        return round(seconds / 60, 4)

    def unreadable(self, record: Record, cell: str, reason: UnreadableError | str) -> None:
        """Skip a line. It is a loss unless `cell`, which it is there for, was never filled in."""
        if is_blank(cell):
            self.sheet.skip(record.row, str(reason))
        else:
            self.sheet.lose(record.row, str(reason))

    def stranger(self, name: str, players: Collection[str], why: str, line: int) -> DoubtError:
        """A name that is either a nickname of one of the `players`, or one person more."""
        earlier = f"{self.sheet.options.same}," if self.sheet.options.same else ""
        likeliest = sorted(players, key=lambda player: -likeness(name, player))[:3]
        choices = [
            DoubtChoice(
                f"{quoted(name)} is {quoted(player)}", {"same": f"{earlier}{name}={player}"}
            )
            for player in likeliest
            if "," not in name + player  # which would part one pair from the next
        ]
        choices.append(DoubtChoice("Each name is a different person", {"same": f"{earlier}none"}))
        return self.sheet.doubt(why, choices, line, remedy="Give each player one name.")

    def _second_header(self, row: SheetRow) -> None:
        if headers.roles(row) != self.columns:
            raise self.sheet.second_table(row)
        self.sheet.skip(row, "the header again")


def likeness(name: str, other: str) -> float:
    """From 0 to 1, which is for a name that holds the other."""
    short, long = sorted((name.casefold(), other.casefold()), key=len)
    return 1 if short in long else SequenceMatcher(None, short, long).ratio()
