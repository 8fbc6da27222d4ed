"""Which columns of a sheet hold spins, and which hold lap numbers, totals and names."""

import re
from itertools import pairwise
from typing import NamedTuple

from experiments.fitting.readers import headers
from experiments.fitting.readers.cells import is_blank, is_date
from experiments.fitting.readers.durations import is_duration, rough_seconds
from experiments.fitting.readers.plausible import LONGEST_DUD
from experiments.fitting.readers.sheet import WRITE_SECONDS, Sheet, SheetRow
from experiments.fitting.readers.spins.counters import (
    Columns,
    find_counters,
    find_tally,
    oldest_first,
)
from experiments.fitting.readers.spins.doubts import are_totals_of, is_sorted, steps_evenly
from experiments.fitting.readers.spins.rows import names_a_coin
from experiments.fitting.readers.time_columns import asked_column, surest, which_column
from sim.errors import quoted

# The widest `_gap` that is believed between two players' columns, and between two coins'.
PLAYERS_RATIO, COINS_RATIO = 2.5, 4

_NUMBERED = re.compile(r"(?:(?:spin|trial|try|attempt|run|time|lap|column|#) ?#? ?)?\d+", re.I)
_TIME_OF_DAY = re.compile(r"(?!00?:)[0-2]?\d:[0-5]\d(?::[0-5]\d)?")
_PARTS_OF_A_SECOND = ("ms", "milliseconds", "hundredths", "centiseconds", "tenths", "1/100")
_TIME_ROLES = (None, "spin", "seconds", "total", "count", "minutes", "number")


class SpinColumns(NamedTuple):
    """What each column of a sheet of spins turned out to hold."""

    times: list[int]
    beside_totals: bool  # so that these are surely not totals themselves
    counter: int | None
    in_order: list[SheetRow]  # the rows as they happened
    player: int | None
    coin: int | None
    tally: int | None  # how many spins each line stands for


def find_columns(sheet: Sheet, header: SheetRow, rows: list[SheetRow]) -> SpinColumns:
    cells = {
        column: filled
        for column in range(sheet.width)
        if (filled := [row.cell(column) for row in rows if not is_blank(row.cell(column))])
    }
    role = {column: headers.role(header.cell(column)) for column in cells}
    asked = asked_column(sheet, header, rows)
    numeric = [c for c in cells if c == asked or _could_hold_times(header.cell(c), cells[c])]
    counts = find_counters(header, cells, numeric)
    if asked in counts:
        del counts[asked]
    counter = next(iter(counts), None)
    if counter is not None:
        steps = [after - before for before, after in pairwise(counts[counter])]
        if steps.count(-1) > steps.count(1):
            rows = oldest_first(rows, counter)

    named = {role[column]: column for column in reversed(cells)}
    numbers = [column for column in numeric if column not in counts]
    player = named.get("player")
    if player is None:
        unnamed = [c for c in cells if role[c] is None and c not in (*numeric, *counts)]
        player = next((c for c in unnamed if _holds_names(cells[c], c, numbers, rows)), None)

    laps = _without_totals(rows, numbers, role, sheet.options.colon)
    times = _choose(sheet, header, rows, cells, laps, player) if asked is None else [asked]
    tally = None
    if len(times) == 1 and not sheet.options.times:
        others = [column for column in cells if column not in (*counts, *times)]
        tally = find_tally(header, rows, times[0], others, player)
    beside_totals = len(laps) < len(numbers) and set(times) <= set(laps)
    if beside_totals:
        sheet.note("one column is the running total of another, and is left out.")
    for column in laps:
        if column not in (*times, tally):
            heading = quoted(header.cell(column)) if header.cell(column) else "with no heading"
            sheet.note(f"the column {heading} is left out.")
    return SpinColumns(times, beside_totals, counter, rows, player, named.get("coin"), tally)


def spinner_of(heading: str) -> str:
    """The player or coin that heads a column of spins; empty for a heading such as Spin 2."""
    name = headers.label(heading)
    return "" if headers.role(name) or _NUMBERED.fullmatch(name) else name


def _could_hold_times(heading: str, cells: list[str]) -> bool:
    if headers.sureness(heading) > 1:  # even if they cannot be read, nothing else takes their place
        return any(letter.isdigit() for cell in cells for letter in cell)
    return headers.role(heading) in _TIME_ROLES and 2 * sum(map(is_duration, cells)) > len(cells)


def _choose(
    sheet: Sheet,
    header: SheetRow,
    rows: list[SheetRow],
    cells: Columns,
    columns: list[int],
    player: int | None,
) -> list[int]:
    """The column that the header names or, if they are alike, a column for each player."""
    _refuse_split_times(sheet, header, cells, columns)
    columns = [column for column in columns if not _tells_the_time(cells[column])] or columns
    columns = surest(header, columns)
    headings = [header.cell(column) for column in columns]
    if len(columns) < 2 or sheet.options.column == "all":
        return columns
    if names_a_coin(sheet, headings):
        return columns
    if headers.sureness(headings[0]) > 0:
        is_settled = len(set(headings)) == 1
    elif player is not None:
        is_settled = not any(map(spinner_of, headings))
    else:
        is_settled = any(headings) or len(columns) > 2 or len(rows) < 3
    times = {c: [time for time in map(rough_seconds, cells[c]) if time] for c in columns}
    looks = {_look(header.cell(c), own) for c, own in times.items() if len(own) > 3}
    ratio = _gap([own for own in times.values() if len(own) > 2])
    if is_settled and len(looks) < 2 and ratio <= PLAYERS_RATIO:
        return columns
    could_be_all = ratio <= COINS_RATIO and not any(map(steps_evenly, times.values()))
    raise which_column(sheet, header, rows, columns, or_all=could_be_all)


def _gap(columns: list[list[float]]) -> float:
    """The most times by which every spin of one column, duds aside, outlasts all of another."""
    shortest = [min((time for time in own if time > LONGEST_DUD), default=0) for own in columns]
    longest = [max(*own, 2 * LONGEST_DUD) for own in columns]
    return max(shortest, default=0) / min(longest, default=1)


def _look(heading: str, times: list[float]) -> tuple[float | None, bool, bool]:
    """What the columns of one watch have in common: their unit, their disorder, their decimals."""
    is_regular = steps_evenly(times) or (len(times) > 5 and is_sorted(times))
    is_rounded = all(time % 1 == 0 for time in times)
    return headers.unit(heading), is_regular, is_rounded


def _refuse_split_times(sheet: Sheet, header: SheetRow, cells: Columns, columns: list[int]) -> None:
    for left, right in pairwise(columns):
        heading = header.cell(right)
        is_part = heading.lower() in _PARTS_OF_A_SECOND or (
            not header.cells
            and all(len(cell) == 2 for cell in cells[right])
            and max(cells[right]) > "60"
        )
        if is_part and all(map(str.isdigit, cells[left] + cells[right])):
            raise sheet.refusal(
                f"{cells[left][0]} and {cells[right][0]} look like the seconds and the fraction "
                f"of one time, in two columns. {WRITE_SECONDS}"
            )


def _tells_the_time(cells: list[str]) -> bool:
    times = [rough_seconds(cell) or 0 for cell in cells]
    return all(map(_TIME_OF_DAY.fullmatch, cells)) and is_sorted(times)


def _without_totals(
    rows: list[SheetRow], columns: list[int], role: dict[int, str | None], colon: str | None
) -> list[int]:
    columns = [column for column in columns if role[column] != "total"] or columns
    totals = set()
    for left, right in pairwise(columns):
        read = [[rough_seconds(row.cell(c), colon) for c in (left, right)] for row in rows]
        pairs = [(float(a), float(b)) for a, b in read if a is not None and b is not None]
        for ordered in (pairs, pairs[::-1]):
            lefts, rights = [a for a, _ in ordered], [b for _, b in ordered]
            if are_totals_of(rights, lefts):
                totals.add(right)
            elif are_totals_of(lefts, rights):
                totals.add(left)
    return [column for column in columns if column not in totals]


def _holds_names(cells: list[str], column: int, times: list[int], rows: list[SheetRow]) -> bool:
    """Names stand before the times, or on every line; remarks come after them, now and then."""
    wordy = all(cell[0] == "=" or any(map(str.isalpha, cell)) for cell in cells)
    if any(is_date(cell) or re.search(r"\d:\d\d", cell) for cell in cells):  # as 6:01 PM
        return False
    repeated = len(cells) == len(rows) and 2 * len(set(cells)) <= len(cells)
    return bool(times) and wordy and (column < times[0] or repeated)
