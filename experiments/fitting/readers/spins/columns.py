"""Which columns of a sheet hold spins, and which hold lap numbers, totals and names."""

import re
from itertools import pairwise
from statistics import median_high
from typing import NamedTuple

from experiments.fitting.readers import headers
from experiments.fitting.readers.cells import is_blank, is_whole
from experiments.fitting.readers.durations import is_duration, rough_seconds
from experiments.fitting.readers.sheet import Sheet, SheetRow
from experiments.fitting.readers.spins.doubts import are_totals_of
from experiments.fitting.readers.spins.rows import COIN_WORDS
from experiments.fitting.readers.time_columns import asked_column, surest, which_column
from sim.errors import quoted

ALIKE_RATIO = 2.5  # the most by which the usual spins of two players' columns differ

_COUNTER = re.compile(r"(?:(?!player|coin|p ?\d)([^\W\d_]{1,12})\.? ?)?#? ?(\d{1,6})[.):]?", re.I)
_NUMBERED = re.compile(r"(?:(?:spin|trial|try|attempt|run|time|lap|column|#) ?#? ?)?\d+", re.I)
_TALLY = re.compile(r"counts?|tally|freq(?:uency)?|how (?:many|often).*|(?:number of )?spins", re.I)
_TIME_OF_DAY = re.compile(r"(?!00?:)[0-2]?\d:[0-5]\d(?::[0-5]\d)?")
_TIME_ROLES = (None, "spin", "seconds", "total", "count", "minutes", "number")

Cells = dict[int, list[str]]  # of each column, without the blanks


class SpinColumns(NamedTuple):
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
    counts = _counters(header, cells, numeric, asked)
    counter = next(iter(counts), None)
    if counter is not None:
        steps = [after - before for before, after in pairwise(counts[counter])]
        if steps.count(-1) > steps.count(1):
            rows = _oldest_first(rows, counter)

    named = {role[column]: column for column in reversed(cells)}
    numbers = [column for column in numeric if column not in counts]
    player = named.get("player")
    if player is None:
        unnamed = [c for c in cells if role[c] is None and c not in (*numeric, *counts)]
        player = next((c for c in unnamed if _holds_names(cells[c], c, numbers, rows)), None)

    laps = _without_totals(rows, numbers, role, sheet.options.colon)
    times = _choose(sheet, header, rows, cells, laps, player) if asked is None else [asked]
    tally = _tally(sheet, header, rows, times, [c for c in cells if c not in counts], player)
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


def _counters(
    header: SheetRow, cells: Cells, numeric: list[int], asked: int | None
) -> dict[int, list[int]]:
    """The columns that count the lines, with their numbers."""
    counts = {}
    for column in cells:
        heading = header.cell(column)
        numbers = _counts(cells[column], headers.role(heading))
        if not numbers or headers.unit(heading) or column == asked or [column] == numeric:
            continue
        # Beside nothing but whole numbers, 6, 7, 8 may as well be the seconds of a tally.
        may_be_seconds = min(numbers) > 1 and headers.role(heading) in (None, "spin")
        if (
            not may_be_seconds
            or column not in numeric
            or not all(
                all(map(is_whole, cells[other])) and headers.sureness(header.cell(other)) <= 0
                for other in numeric
                if other != column
            )
        ):
            counts[column] = numbers
    if numeric and set(numeric) <= set(counts):  # the last of them must be the times after all
        del counts[numeric[-1]]
    return counts


def _choose(
    sheet: Sheet,
    header: SheetRow,
    rows: list[SheetRow],
    cells: Cells,
    columns: list[int],
    player: int | None,
) -> list[int]:
    """The column that the header names or, if they are alike, a column for each player."""
    columns = [column for column in columns if not _tells_the_time(cells[column])] or columns
    columns = surest(header, columns)
    headings = [header.cell(column) for column in columns]
    if len(columns) < 2 or sheet.options.column == "all":
        return columns
    picked = (sheet.options.coin or "").casefold()
    if any(COIN_WORDS.search(name) or name.casefold() == picked != "" for name in headings):
        return columns
    if headers.sureness(headings[0]) > 0:
        is_settled = len(set(headings)) == 1
    elif player is not None:
        is_settled = not any(map(spinner_of, headings))
    else:
        is_settled = any(headings) or len(columns) > 2 or len(rows) < 3
    if not is_settled or not _are_alike(headings, [cells[column] for column in columns]):
        raise which_column(sheet, header, rows, columns, or_all=True)
    return columns


def _tells_the_time(cells: list[str]) -> bool:
    times = [rough_seconds(cell) or 0 for cell in cells]
    return all(map(_TIME_OF_DAY.fullmatch, cells)) and _is_sorted(times)


def _are_alike(headings: list[str], columns: list[list[str]]) -> bool:
    """Whether the columns could all be spins of one coin, timed with one watch."""
    looks, usual = set(), []
    for heading, cells in zip(headings, columns, strict=True):
        times = [time for time in map(rough_seconds, cells) if time]
        if len(times) > 2:
            is_regular = _steps_evenly(times) or (len(times) > 5 and _is_sorted(times))
            is_rounded = len(times) > 3 and all(map(is_whole, cells))
            looks.add((headers.unit(heading), is_regular, is_rounded))
            usual.append(median_high(times))
    return len(looks) < 2 and max(usual, default=0) <= ALIKE_RATIO * min(usual, default=0)


def _is_sorted(times: list[float]) -> bool:
    return times in (sorted(times), sorted(times, reverse=True))


def _steps_evenly(times: list[float]) -> bool:
    return len(times) > 3 and len({round(b - a, 6) for a, b in pairwise(times)}) == 1


def _tally(
    sheet: Sheet,
    header: SheetRow,
    rows: list[SheetRow],
    times: list[int],
    columns: list[int],
    player: int | None,
) -> int | None:
    """The column of counts, if the sheet lists each time once and says how often it came up."""
    if len(times) != 1 or len(rows) < 3 or sheet.options.times:
        return None
    listed = [rough_seconds(row.cell(times[0])) or 0 for row in rows]
    is_listed_once = len({(row.cell(player), row.cell(times[0])) for row in rows}) == len(rows)
    is_binned = _is_sorted(listed) or all(time % 0.5 == 0 for time in listed)
    for column in columns if is_listed_once else ():
        heading = header.cell(column)
        if column != times[0] and all(is_whole(row.cell(column) or "0") for row in rows):
            if _TALLY.fullmatch(heading) and is_binned:
                return column
            if not headers.role(heading) and _steps_evenly(listed):
                return column
    return None


def _oldest_first(rows: list[SheetRow], counter: int) -> list[SheetRow]:
    """Laps that count down are turned round, one run of the stopwatch at a time."""
    runs: list[list[SheetRow]] = []
    last = 0
    for row in rows:
        parts = _COUNTER.fullmatch(row.cell(counter))
        number = int(parts[2]) if parts else last - 1
        if not runs or number >= last:
            runs.append([])
        runs[-1].append(row)
        last = number
    return [row for run in runs for row in reversed(run)]


def _counts(cells: list[str], role: str | None) -> list[int]:
    """The column's numbers, if they count the lines; else nothing."""
    found = [parts for cell in cells if (parts := _COUNTER.fullmatch(re.sub(r"[.,]0+$", "", cell)))]
    if len(found) < 0.8 * len(cells) or role in ("player", "coin", "seconds"):
        return []
    numbers = [int(parts[2]) for parts in found]
    steps = [after - before for before, after in pairwise(numbers)]
    restarts = numbers[1:].count(1)
    up, down = steps.count(1), steps.count(-1)
    from_one = min(numbers) <= 1 and max(up + restarts, down) >= 0.6 * len(steps)
    in_order = len(steps) >= 3 and (min(steps) >= 0 or max(steps) < 0)
    unbroken = len(steps) >= 3 and len(steps) in (up, down)
    labelled = all(parts[1] for parts in found) and len(steps) in (up, down)
    numbering = from_one or unbroken or labelled or (in_order and (role or min(numbers) <= 1))
    return numbers if numbering else []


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
    wordy = all(any(map(str.isalpha, cell)) for cell in cells)
    repeated = len(cells) == len(rows) and 2 * len(set(cells)) <= len(cells)
    return bool(times) and wordy and (column < times[0] or repeated)
