"""Columns of whole numbers that are not times: lap numbers, and the counts of a tally."""

import re
from itertools import pairwise

from experiments.fitting.readers import headers
from experiments.fitting.readers.cells import is_whole
from experiments.fitting.readers.durations import rough_seconds
from experiments.fitting.readers.sheet import SheetRow
from experiments.fitting.readers.spins.doubts import is_sorted, steps_evenly

_COUNTER = re.compile(r"(?:(?!player|coin|p ?\d)([^\W\d_]{1,12})\.? ?)?#? ?(\d{1,6})[.):]?", re.I)
_TALLY = re.compile(r"counts?|tally|freq(?:uency)?|how (?:many|often).*|times|(?:number of )?spins")

Columns = dict[int, list[str]]  # the cells of each, without the blanks


def find_counters(header: SheetRow, cells: Columns, numeric: list[int]) -> dict[int, list[int]]:
    """The columns that count the lines, with their numbers."""
    counters = {}
    for column in cells:
        heading = header.cell(column)
        numbers = _counts(cells[column], headers.role(heading))
        if not numbers or headers.unit(heading):
            continue
        is_among_times = column in numeric[1:] and not headers.role(heading)
        if is_among_times and not steps_evenly(numbers):
            continue  # a few whole seconds can count by chance
        # Beside nothing but whole numbers, 6, 7, 8 may as well be the seconds of a tally.
        may_be_seconds = min(numbers) > 1 and headers.role(heading) in (None, "spin")
        has_no_rival = all(
            all(map(is_whole, cells[other])) and not headers.unit(header.cell(other))
            for other in numeric
            if other != column
        )
        if not (column in numeric and may_be_seconds and has_no_rival):
            counters[column] = numbers
    if numeric and set(numeric) <= set(counters):
        last = counters[numeric[-1]]
        if len(last) < 3 or sorted(last) != list(range(1, len(last) + 1)):
            del counters[numeric[-1]]  # it must be the times after all
    return counters


def _counts(cells: list[str], role: str | None) -> list[int]:
    """The column's numbers, if they count the lines; else nothing."""
    found = [parts for cell in cells if (parts := _COUNTER.fullmatch(re.sub(r"[.,]0+$", "", cell)))]
    if len(found) < 0.8 * len(cells) or role in ("player", "coin", "seconds"):
        return []
    numbers = [int(parts[2]) for parts in found]
    steps = [after - before for before, after in pairwise(numbers)]
    restarts = numbers[1:].count(1)
    up, down = steps.count(1), steps.count(-1)
    from_one = min(numbers[0], numbers[-1]) <= 1 and max(up + restarts, down) >= 0.6 * len(steps)
    in_order = len(steps) >= 3 and (min(steps) >= 0 or max(steps) < 0)
    unbroken = len(steps) >= 3 and len(steps) in (up, down)
    labelled = all(parts[1] for parts in found) and len(steps) in (up, down)
    numbering = from_one or unbroken or labelled or (in_order and (role or min(numbers) <= 1))
    return numbers if numbering else []


def oldest_first(rows: list[SheetRow], counter: int) -> list[SheetRow]:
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


def find_tally(
    header: SheetRow, rows: list[SheetRow], times: int, others: list[int], player: int | None
) -> int | None:
    """The column of counts, if the sheet lists each time once and says how often it came up."""
    if len(rows) < 3 or len({(row.cell(player), row.cell(times)) for row in rows}) < len(rows):
        return None
    listed = [rough_seconds(row.cell(times)) or 0 for row in rows]
    is_binned = is_sorted(listed) or all(time % 0.5 == 0 for time in listed)
    for column in others:
        heading = header.cell(column)
        if all(is_whole(row.cell(column) or "0") for row in rows):
            if _TALLY.fullmatch(heading.lower()) and is_binned:
                return column
            if not headers.role(heading) and steps_evenly(listed) and listed[0] < listed[-1]:
                return column
    return None
