"""Which columns of a sheet hold spins, and which hold lap numbers, totals and names."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import fmean, median
from typing import NamedTuple

import numpy as np

from experiments.fitting import sheet
from experiments.fitting import sheet as headers
from experiments.fitting.cells import (
    is_blank,
    is_date,
    is_ditto,
    is_duration,
    is_whole,
    rough_seconds,
)
from experiments.fitting.log import LONGEST_COIN_SPIN, LONGEST_DUD
from experiments.fitting.options import DoubtChoice
from experiments.fitting.records import ABOVE_HEADER, Skipped, TimedSpin
from experiments.fitting.sheet import (
    WRITE_SECONDS,
    Sheet,
    SheetRow,
    asked_column,
    surest,
    tidy_row,
    which_column,
)
from experiments.fitting.text_files import TITLE_ROWS
from sim.errors import quoted

ROUNDING = 0.11  # seconds by which a stopwatch's totals may miss the sum of its laps
ALTERNATION_CHANCE = 0.002  # that honest spins alternate so clearly
ALTERNATION_RATIO = 1.3
EACH_IS_A_SPIN = DoubtChoice("Each time is one spin", {"times": "each"})


def is_sorted(times: list[float]) -> bool:
    return times in (sorted(times), sorted(times, reverse=True))


def steps_evenly(times: Sequence[float]) -> bool:
    return len(times) > 3 and len({round(b - a, 6) for a, b in pairwise(times)}) == 1


def are_totals_of(totals: list[float], laps: list[float]) -> bool:
    """Each total is the last one plus its lap, or its lap alone where the watch was restarted."""
    steps = [total - before for before, total in pairwise([0.0, *totals])]
    if all(total.is_integer() for total in totals):  # which often add up by chance
        close = [step > 0 and abs(step - lap) <= 1 for step, lap in zip(steps, laps, strict=True)]
        return sum(close) > 0.8 * len(totals)
    agree = sum(
        abs(step - lap) <= ROUNDING or total == lap
        for step, total, lap in zip(steps, totals, laps, strict=True)
    )
    return agree > 0.6 * len(totals)


def without_running_totals(
    sheet: Sheet, spins: list[TimedSpin], are_totals: bool
) -> list[TimedSpin]:
    """`are_totals` is what the heading says; --times overrules it."""
    told = sheet.options.times or ("totals" if are_totals else None)
    if told == "each" or len(spins) < (2 if told else 3):
        return spins
    ordered = spins if spins[0].seconds < spins[-1].seconds else spins[::-1]
    steps = [round(b - a, 6) for a, b in pairwise([0.0, *(spin.seconds for spin in ordered)])]
    if told == "totals":
        if min(steps) <= 0:
            line = ordered[steps.index(min(steps))].line
            raise sheet.doubt(
                f"these cannot be running totals, because line {line} does not rise.",
                [EACH_IS_A_SPIN],
                remedy="Correct that line.",
            )
        sheet.note("the times are running totals, so each spin is the step from the one before.")
        return [spin._replace(seconds=step) for spin, step in zip(ordered, steps, strict=True)]
    if min(steps) > 0 and median(steps[1:]) >= max(1, min(steps[0] / 3, 4)):
        choices = [DoubtChoice("They are running totals", {"times": "totals"})]
        if ordered[-1].seconds <= LONGEST_COIN_SPIN:
            choices.append(EACH_IS_A_SPIN)
        raise sheet.doubt(
            f"the times only ever {'rise' if ordered is spins else 'fall'}, so they may be a "
            "stopwatch's running totals.",
            choices,
        )
    if min(steps) > 0 and len(spins) > 4:
        sheet.note(
            "the times are in order, in steps too small to be spins, so each is read as one spin."
        )
    return spins


def without_pauses(sheet: Sheet, spins: list[TimedSpin]) -> list[TimedSpin]:
    laps = sheet.options.laps
    odd, even = spins[::2], spins[1::2]
    if laps in ("odd", "even"):
        kept, pauses = (odd, even) if laps == "odd" else (even, odd)
        for pause in pauses:
            text = f"{pause.seconds:g}"
            sheet.playtest.skipped.append(Skipped(sheet.name, pause.line, text, "a pause (--laps)"))
        return kept
    first, second = ([spin.seconds for spin in half] for half in (odd, even))
    if laps is None and len(second) >= 3 and _alternate(first, second):
        raise sheet.doubt(
            f"the odd laps last about {median(first):.3g} s and the even laps {median(second):.3g}"
            " s, so every other lap may be the pause between spins.",
            [
                DoubtChoice("The odd laps are the spins", {"laps": "odd"}),
                DoubtChoice("The even laps are the spins", {"laps": "even"}),
                DoubtChoice("Every lap is a spin", {"laps": "all"}),
            ],
        )
    return spins


def _alternate(odd: list[float], even: list[float]) -> bool:
    short, long = sorted((median(odd), median(even)))
    if long < ALTERNATION_RATIO * short:
        return False
    if len(set(odd)) == len(set(even)) == 1:
        return True
    from scipy import stats  # slow to import, and few files come this far

    first, second = np.log(odd), np.log(even)
    by_means = stats.ttest_ind_from_stats(
        *(first.mean(), first.std(ddof=1), len(odd)),
        *(second.mean(), second.std(ddof=1), len(even)),
    )
    by_ranks = stats.mannwhitneyu(odd, even)  # which a dud or two cannot upset
    return bool(min(by_means.pvalue, by_ranks.pvalue) < ALTERNATION_CHANCE)


def note_lap_left_running(sheet: Sheet, laps: list[TimedSpin], is_numbered: bool) -> None:
    """Stopping the watch just after the last lap adds one more. Only numbers say which is last."""
    if len(laps) < 4:
        return
    usual = median(lap.seconds for lap in laps)
    may_be_last = laps[-1:] if is_numbered else [laps[0], laps[-1]]
    for lap in may_be_last:
        if lap.seconds <= max(LONGEST_DUD, usual / 3) and lap.seconds < usual / 2:
            sheet.note(
                f"the last lap, {lap.seconds:g} s on line {lap.line}, may only be the moment "
                "before the watch was stopped. It is kept: delete that line if it was no spin."
            )


def unlabelled_summary(
    cell: str, others: list[str], set_apart: bool, colon: str | None
) -> str | None:
    """'average' or 'total' if the time in `cell` is that of the others.

    A spin can equal the average by chance, so an average must also look different: it is
    `set_apart` from the list, or has more decimals.
    """
    if len(others) < 3:
        return None
    time, *times = (rough_seconds(each, colon) or 0 for each in (cell, *others))
    decimals, *usual = (len(c.replace(",", ".").partition(".")[2]) for c in (cell, *others))
    slack = max(0.51 * 10.0**-decimals, 1e-5)
    lap_rounding = 0.01 * len(times) if max(usual) == 2 else 0  # a stopwatch cuts each lap short
    if (
        abs(time - sum(times)) <= max(slack, lap_rounding)
        and time > max(times)
        and not is_sorted(times)
    ):
        return "total"
    if abs(time - fmean(times)) <= slack and (set_apart or decimals > max(usual)):
        return "average"
    return None


COIN_WORDS = re.compile(
    r"\$\d|\d ?\$|[\N{EURO SIGN}\N{POUND SIGN}\N{CENT SIGN}]|\b\d+ ?[pc]\b|coin|"
    r"\b(?:chip|token|quarter|dime|nickel|penny|pence|cent|euro|pound|dollar|loonie|toonie|yen|"
    r"franc|krone|krona|peso|rupee|washer)s?\b",
    re.IGNORECASE,
)


def names_a_coin(sheet: Sheet, names: Iterable[str]) -> bool:
    """Whether one of the names sounds like a coin, or is the one that --coin picks."""
    picked = (sheet.options.coin or "").casefold()
    return any(COIN_WORDS.search(name) or name.casefold() == picked for name in names if name)


def _has_time(row: SheetRow) -> bool:
    is_dud = "dud" in map(str.lower, row.filled) and not _names_columns(row)
    return is_dud or any(map(is_duration, row.filled))


def header_and_body(sheet: Sheet) -> tuple[SheetRow, list[SheetRow]]:
    rows = sheet.rows
    at = _header_at(rows[:TITLE_ROWS])
    if at is None:
        return SheetRow(0, []), rows
    for row in rows[:at]:
        sheet.skip(row, ABOVE_HEADER)
    return rows[at], _filled_down(rows[at], rows[at + 1 :])


def _filled_down(header: SheetRow, body: list[SheetRow]) -> list[SheetRow]:
    """A name holds for the lines below it, even if its own line has no time."""
    named = headers.roles(header)
    above = {named[role]: "" for role in ("player", "coin") if role in named}
    summaries = headers.summary_lines(body)
    filled = []
    for row in body:
        cells = row.cells + [""] * (len(header.cells) - len(row.cells))
        is_remark = len(row.filled) == 1 and not _could_be_a_name(row.filled[0])
        carried = [] if row.line in summaries else list(above)
        for column in carried:
            if is_ditto(cells[column]) and _has_time(row):
                cells[column] = above[column]
            elif cells[column] and not is_remark and not headers.role(cells[column]):
                above[column] = cells[column]
        filled.append(tidy_row(row.line, cells))
    return filled


def _header_at(rows: list[SheetRow]) -> int | None:
    """Of the lines of words above the first record, the one that best stands over its times."""
    records = [at for at, row in enumerate(rows) if _has_time(row) and not _counts_columns(row)]
    while len(records) > 1 and _is_title(rows, records[0], records[1]):
        del records[0]
    first = records[0] if records else len(rows)
    below = [rows[at] for at in records[:3]]
    timed = {column for row in below for column, cell in enumerate(row.cells) if is_duration(cell)}
    covered = [sum(bool(row.cell(column)) for column in timed) for row in rows[:first]]
    over = [
        at
        for at, row in enumerate(rows[:first])
        if 2 * covered[at] >= len(timed) and (len(row.cells) > 1 or _names_columns(row))
    ]
    return max(over, key=lambda at: (covered[at], _names_columns(rows[at]), at), default=None)


def _names_columns(row: SheetRow) -> bool:
    return bool(headers.roles(row).keys() & {"spin", "seconds", "player", "coin"})


def _counts_columns(row: SheetRow) -> bool:
    """A header such as Player, 1, 2, 3."""
    name, *numbers = row.filled
    counted = numbers == [str(number) for number in range(1, len(numbers) + 1)]
    return counted and len(numbers) > 1 and headers.role(name) is not None


def _is_title(rows: list[SheetRow], at: int, next_record: int) -> bool:
    """A line such as 'Session, 3' at the very top, with a header still to come."""
    if at > 2 or is_duration(rows[at].filled[0]) or any(map(_names_columns, rows[:at])):
        return False
    between = rows[at + 1 : next_record]
    unlike = is_duration(rows[next_record].filled[0])
    return any(_names_columns(row) or (unlike and len(row.filled) > 1) for row in between)


def rows_with_times(
    sheet: Sheet, header: SheetRow, body: list[SheetRow]
) -> tuple[list[SheetRow], dict[int, str]]:
    """The rows that hold times, and for each line the heading of its block, if there are blocks."""
    summaries = headers.summary_lines(body)
    rows: list[SheetRow] = []
    blocks: dict[int, str] = {}
    heading = ""
    for row in body:
        if row.line in summaries:
            sheet.skip(row, "a summary of the other lines")
        elif _has_time(row):
            rows.append(row)
            blocks[row.line] = heading
        elif [c.casefold() for c in row.cells] == [c.casefold() for c in header.cells]:
            sheet.skip(row, "the header again")
        elif rows and len(row.filled) > 1 and _heads_columns(row, header, rows[-1]):
            raise sheet.second_table(row)
        elif _was_meant_as_a_time(row, header):
            sheet.lose(row, "not a time")
        else:
            sheet.skip(row, "a heading, a total or a remark")
            if len(row.filled) == 1 and _could_be_a_name(row.filled[0]):
                heading = headers.label(row.filled[0])
    names = set(blocks.values())
    # With the first block unnamed, words further down are remarks, unless they name a coin.
    has_coin = any(COIN_WORDS.search(name) and len(name.split()) < 3 for name in names)
    headed = len(names) > 1 and ("" not in names or has_coin)
    return rows, {line: name or "the first" for line, name in blocks.items()} if headed else {}


def _was_meant_as_a_time(row: SheetRow, header: SheetRow) -> bool:
    cells = [cell for at, cell in enumerate(row.cells) if not _is_label(header.cell(at))]
    first = row.filled[0]
    if headers.opens_as_a_summary(first) or (len(row.filled) == 1 and COIN_WORDS.search(first)):
        return False
    return any(is_date(cell) or re.search(r"^\W?\d|\d[.,:]\d", cell) for cell in cells)


def _is_label(heading: str) -> bool:
    return headers.role(heading) in ("player", "coin", "aside")


def _heads_columns(row: SheetRow, header: SheetRow, above: SheetRow) -> bool:
    under = [row.cell(column) for column, cell in enumerate(above.cells) if is_duration(cell)]
    return bool(header.cells) and len(under) > 1 and all(map(_could_be_a_name, under))


def _could_be_a_name(text: str) -> bool:
    plain = len(text.split()) <= 3 and not is_blank(text) and not headers.role(text)
    return plain and (text[0].isalpha() or bool(COIN_WORDS.search(text)))


_COUNTER = re.compile(r"(?:(?!player|coin|p ?\d)([^\W\d_]{1,12})\.? ?)?#? ?(\d{1,6})[.):]?", re.I)
_TALLY = re.compile(r"counts?|tally|freq(?:uency)?|how (?:many|often).*|times|(?:number of )?spins")

Columns = dict[int, list[str]]  # the cells of each, without the blanks


def find_counters(header: SheetRow, cells: Columns, numeric: list[int]) -> dict[int, list[int]]:
    """The columns that count the lines, with their numbers."""
    counters = {}
    for column in cells:
        heading = header.cell(column)
        numbers = _counts(cells[column], sheet.role(heading))
        if not numbers or sheet.unit(heading):
            continue
        is_among_times = column in numeric[1:] and not sheet.role(heading)
        if is_among_times and not steps_evenly(numbers):
            continue  # a few whole seconds can count by chance
        # Beside nothing but whole numbers, 6, 7, 8 may as well be the seconds of a tally.
        may_be_seconds = min(numbers) > 1 and sheet.role(heading) in (None, "spin")
        has_no_rival = all(
            all(map(is_whole, cells[other])) and not sheet.unit(header.cell(other))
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
            if not sheet.role(heading) and steps_evenly(listed) and listed[0] < listed[-1]:
                return column
    return None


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
