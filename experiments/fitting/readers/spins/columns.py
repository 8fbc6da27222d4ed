"""Which columns of a sheet hold spins, and which hold lap numbers, totals and names."""

import re
from itertools import pairwise
from typing import NamedTuple

from experiments.fitting.readers import durations, headers
from experiments.fitting.readers.logs.log import is_blank
from experiments.fitting.readers.sheet import Sheet, SheetRow
from experiments.fitting.readers.spins.doubts import are_totals_of
from sim.errors import quoted

_COUNTER = re.compile(r"(?:(?!player|coin|p ?\d)([^\W\d_]{1,12})\.? ?)?#? ?(\d{1,6})[.):]?", re.I)
_TIME_ROLES = ("spin", "seconds", "count", "minutes", "number")  # the surest first


class SpinColumns(NamedTuple):
    times: list[int]
    beside_totals: bool  # so that these are surely not totals themselves
    counter: int | None
    in_order: list[SheetRow]  # the rows as they happened
    player: int | None
    coin: int | None


def find_columns(sheet: Sheet, header: SheetRow, rows: list[SheetRow]) -> SpinColumns:
    cells = {
        column: filled
        for column in range(sheet.width)
        if (filled := [row.cell(column) for row in rows if not is_blank(row.cell(column))])
    }
    role = {column: headers.role(header.cell(column)) for column in cells}
    numeric = [
        column
        for column in cells
        if role[column] in (None, "total", *_TIME_ROLES)
        and 2 * sum(map(durations.is_duration, cells[column])) > len(cells[column])
    ]
    counts = {column: _counts(cells[column], role[column]) for column in cells}
    counters = [column for column in cells if counts[column] and [column] != numeric]
    if set(numeric) <= set(counters):  # the last of them must be the times after all
        counters = [column for column in counters if column not in numeric[-1:]]
    counter = counters[0] if counters else None
    steps = [b - a for a, b in pairwise(counts[counter])] if counter is not None else []
    if counter is not None and steps.count(-1) > steps.count(1):
        rows = _oldest_first(rows, counter)

    times = [column for column in numeric if column not in counters]
    laps = _without_totals(sheet, rows, times, role)
    beside_totals = len(laps) < len(times)
    times = _named_as_times(sheet, header, laps, role)
    named = {role[column]: column for column in reversed(cells)}
    player = named.get("player")
    if player is None:
        unnamed = [c for c in cells if role[c] is None and c not in (*numeric, *counters)]
        player = next((c for c in unnamed if _holds_names(cells[c], c, times, rows)), None)
    return SpinColumns(times, beside_totals, counter, rows, player, named.get("coin"))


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
    sheet: Sheet, rows: list[SheetRow], columns: list[int], role: dict[int, str | None]
) -> list[int]:
    columns = [column for column in columns if role[column] != "total"] or columns
    colon = sheet.options.colon or "minutes"
    totals = set()
    for left, right in pairwise(columns):
        read = [[durations.seconds(row.cell(c), 1, colon) for c in (left, right)] for row in rows]
        pairs = [(float(a), float(b)) for a, b in read if a is not None and b is not None]
        for ordered in (pairs, pairs[::-1]):
            lefts, rights = [a for a, _ in ordered], [b for _, b in ordered]
            if are_totals_of(rights, lefts):
                totals.add(right)
            elif are_totals_of(lefts, rights):
                totals.add(left)
    if totals:
        sheet.note("one column is the running total of another, and is left out.")
    return [column for column in columns if column not in totals]


def _named_as_times(
    sheet: Sheet, header: SheetRow, columns: list[int], role: dict[int, str | None]
) -> list[int]:
    """Beside a column headed as the spin time, other numbers are something else."""
    surest = next((name for name in _TIME_ROLES[:2] if name in map(role.get, columns)), None)
    chosen = [column for column in columns if role[column] == surest] if surest else columns
    for column in columns:
        if column not in chosen:
            heading = quoted(header.cell(column)) if header.cell(column) else "with no heading"
            sheet.note(f"the column {heading} is left out.")
    return chosen


def _holds_names(cells: list[str], column: int, times: list[int], rows: list[SheetRow]) -> bool:
    """Names stand before the times, or on every line; remarks come after them, now and then."""
    wordy = all(any(map(str.isalpha, cell)) for cell in cells)
    repeated = len(cells) == len(rows) and 2 * len(set(cells)) <= len(cells)
    return bool(times) and wordy and (column < times[0] or repeated)
