"""A sheet of spin times: one list, a stopwatch's laps, or a column or block for each spinner."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable
from itertools import combinations, pairwise
from statistics import fmean, median, median_high

import numpy as np

from experiments.fitting import cells, roles
from experiments.fitting.cells import UnreadableError, is_duration, is_sorted, rough_seconds
from experiments.fitting.log import OTHER_UNITS, SECOND_TABLE, Log, LogColumn, surest
from experiments.fitting.options import DoubtChoice
from experiments.fitting.records import TimedSpin, grouped
from experiments.fitting.roles import TIMES
from experiments.fitting.rows import MAX_ROWS, WRITE_SECONDS, Row
from sim.errors import Remedy, quoted

# In seconds.
SHORTEST_USUAL_SPIN, LONGEST_DUD, LONGEST_COIN_SPIN, LONGEST_SPIN = 0.5, 2, 60, 600

SLIP_RATIO = 4  # between a slip of the pen and the longest spin below it
PLAYERS_RATIO, COINS_RATIO = 2.5, 4  # the most by which two columns' longest spins can differ
ALTERNATION_RATIO, ALTERNATION_CHANCE = 1.3, 0.002  # from which odd and even laps clearly differ

EACH_IS_A_SPIN = DoubtChoice("Each time is one spin", {"times": "each"})
_MAY_BE_SPINS = (*TIMES, None, "minutes", "number", "total", "clock")  # the surest first
_COIN_WORDS = re.compile(
    r"(?i)\$\d|\d ?\$|[\N{EURO SIGN}\N{POUND SIGN}\N{CENT SIGN}]|\b\d+ ?[pc]\b|coin|"
    r"\b(?:chip|token|quarter|dime|nickel|penny|pence|cent|euro|pound|dollar|loonie|toonie|yen|"
    r"franc|krone|krona|peso|rupee|washer)s?\b"
)
_NUMBERED = re.compile(r"(?i)(?:(?:spin|trial|try|attempt|run|time|lap|column|#) ?#? ?)?\d+")
_PARTS_OF_A_SECOND = ("ms", "milliseconds", "hundredths", "centiseconds", "tenths", "1/100")


def read_spins(log: Log) -> int:
    """Add the sheet's spins to its playtest, in the order in which they were spun."""
    log.assign("player", "coin")
    _find_names(log)
    columns = _time_columns(log)
    for column in columns:
        log.take("spin", column)
    if len(columns) == 1 and not log.options.times:
        _find_tally(log, columns[0])
    rows = _oldest_first(log, _without_summary(log, columns))
    place = {row.line: at for at, row in enumerate(rows)}
    has_totals = any(c.says == "total" and c.cells and not c.role for c in log.columns)
    spins, lists = [], _lists(log, columns, place)
    for column, listed in lists.items():
        listed.sort(key=lambda spin: place[spin.line])
        if "count" in log.taken:
            spins += _tallied(log, listed)
            continue
        if not has_totals or roles.role(column.heading) == "total":
            listed = _without_running_totals(log, listed, roles.role(column.heading) == "total")
        if len({spin.player for spin in listed}) == 1:  # else they may differ by taking turns
            listed = _without_pauses(log, listed)
            if has_totals or "lap" in log.headed:
                _note_lap_left_running(log, listed, listed[-1:])
            elif ":" in column.cells[-1]:  # without numbers, either end may be the last
                _note_lap_left_running(log, listed, listed[:1] + listed[-1:])
        spins += listed
    # Struck out last, since the steps between totals and the order of laps need every line.
    struck = {row.line for row in log.rows if log.strikes(row)}
    spins = [spin for spin in spins if spin.line not in struck]
    log.playtest.spins += sorted(spins, key=lambda s: place[s.line]) if len(lists) > 1 else spins
    return len(spins)


def _find_names(log: Log) -> None:
    """Names stand before the times, or on every line; remarks come after them, now and then."""
    numbers = [c for c in log.columns if c.holds_times and c.says in _MAY_BE_SPINS]
    names, lines = [], sum(row.has_time for row in log.rows)
    for column in (c for c in log.columns if c.cells and not c.says and not c.holds_times):
        is_wordy = all(cell[0] == "=" or any(map(str.isalpha, cell)) for cell in column.cells)
        is_dated = any(cells.is_date(cell) or re.search(r"\d:\d\d", cell) for cell in column.cells)
        is_repeated = len(column.cells) >= max(lines, 2 * len(set(column.cells)))
        if numbers and is_wordy and not is_dated and (column.at < numbers[0].at or is_repeated):
            names.append(column)
    # The same people in two columns are players and winners, under headings that we lack.
    people = [set(column.cells) for column in log.columns if column.role or column in names]
    is_settled = "spin" in log.headed or log.called(log.options.column)
    if not is_settled and any(one & other for one, other in combinations(people, 2)):
        problem = "two columns hold the same names, so this may be a log of games."
        raise log.which_roles(problem, *(log.choice("spin", column) for column in numbers[:2]))
    if names and "player" not in log.taken and "player" not in log.options.roles:
        log.take("player", names[0])


def _time_columns(log: Log) -> list[LogColumn]:
    """The column that is named or, if they are alike, a column for each player."""
    if asked := log.called(log.options.column):
        asked.answer = "the times"
        return [asked]
    # A column headed as times is taken even if they cannot be read, so that no other stands in.
    headed = [c for c in log.columns if c.says in TIMES and re.search(r"\d", "".join(c.cells))]
    numbers = [c for c in log.columns if not c.role and (c.holds_times or c in headed)]
    _refuse_split_times(log, [column for column in numbers if column.says in (None, *TIMES)])
    columns = surest(numbers, _MAY_BE_SPINS)
    headings = [column.heading for column in columns]
    if len(columns) < 2 or log.options.column == "all" or _names_a_coin(log, headings):
        return columns
    if columns[0].says:  # Spin, Spin, Spin
        is_grid = len(set(headings)) == 1
    elif "player" in log.taken:  # Player, Spin 1, Spin 2
        is_grid = not any(map(_spinner_of, columns))
    else:  # Sam, Kim; or many times on each line
        is_grid = any(headings) or len(columns) > 2 or len(columns[0].cells) < 3
    times = list(map(_rough_times, columns))
    longest = [max(own) for own in times if len(own) > 2] or [1]
    if max(longest) > COINS_RATIO * min(longest) or any(map(_steps_evenly, times)):
        raise log.which_column("spin", columns)
    are_whole = {all(time % 1 == 0 for time in own) for own in times if len(own) > 3}
    if is_grid and len(are_whole) < 2 and max(longest) <= PLAYERS_RATIO * min(longest):
        return columns
    every = DoubtChoice("Each of them holds spins", {"column": "all"})
    raise log.which_column("spin", columns, every)


def _refuse_split_times(log: Log, columns: list[LogColumn]) -> None:
    for wholes, parts in pairwise(columns):
        is_part = parts.heading.lower() in _PARTS_OF_A_SECOND
        if not log.header.cells:
            is_part = all(len(cell) == 2 for cell in parts.cells) and max(parts.cells) > "60"
        if is_part and all(map(str.isdigit, wholes.cells + parts.cells)):
            raise log.refusal(
                f"{wholes.cells[0]} and {parts.cells[0]} look like the seconds and the fraction of "
                f"one time, in two columns. {WRITE_SECONDS}"
            )


def _find_tally(log: Log, column: LogColumn) -> None:
    """A tally lists each time once, in order, beside how often it came up."""
    times = _rough_times(column)
    if is_sorted(times) or all(time % 0.5 == 0 for time in times) or "count" in log.options.roles:
        log.assign("count")
    others = [c for c in log.columns if c.cells and not c.role and c.says != "lap"]
    counts = [other for other in others if all(map(cells.WHOLE.fullmatch, other.cells))]
    if counts and _steps_evenly(times) and "count" not in log.taken:
        raise log.which_column("count", counts, EACH_IS_A_SPIN)


def _rough_times(column: LogColumn) -> list[float]:
    return list(filter(None, map(rough_seconds, column.cells)))


def _steps_evenly(times: list[float]) -> bool:
    return len(times) > 3 and len({round(b - a, 6) for a, b in pairwise(times)}) == 1


def _without_summary(log: Log, columns: list[LogColumn]) -> list[Row]:
    """The rows with times, less a total at either end or an average last, with no word for it."""
    rows = [row for row in log.rows if row.has_time]
    if len(rows) < 4 or "count" in log.taken:
        return rows
    for end, others in ((rows[-1], rows[:-1]), (rows[0], rows[1:])):
        timed = [column.at for column in columns if is_duration(end.cell(column.at))]
        # A spin can equal the average by chance, so an average must also look different.
        set_apart = end.line - others[-1].line > others[1].line - others[0].line
        set_apart |= sum(not end.cell(at).isdigit() for at in timed) > 1
        set_apart |= all(len(end.filled) < len(row.filled) for row in others)
        kinds = {_summary([row.cell(at) for row in (end, *others)], set_apart, log) for at in timed}
        if kinds == {"total"} or (kinds == {"average"} and end is rows[-1]):
            log.skip(end, f"the {kinds.pop()} of the other lines")
            return others
    return rows


def _summary(column: list[str], set_apart: bool, log: Log) -> str | None:
    """'average' or 'total' if the column's first time is that of the others."""
    column = list(filter(is_duration, column))
    if len(column) < 4:
        return None
    time, *times = (rough_seconds(cell, log.options.colon) or 0 for cell in column)
    decimals, *usual = (len(cell.replace(",", ".").partition(".")[2]) for cell in column)
    slack = max(0.51 * 10.0**-decimals, 1e-5)
    lap_rounding = 0.01 * len(times) if max(usual) == 2 else 0  # a stopwatch cuts each lap short
    if abs(time - sum(times)) <= max(slack, lap_rounding) and not is_sorted(times):
        return "total"
    if abs(time - fmean(times)) <= slack and (set_apart or decimals > max(usual)):
        return "average"
    return None


def _oldest_first(log: Log, rows: list[Row]) -> list[Row]:
    """Laps that count down are turned round, one run of the stopwatch at a time."""
    if "lap" not in log.headed:
        return rows
    runs: list[list[Row]] = []
    last = 0
    for row in rows:
        number = cells.lap_number(row.cell(log.headed["lap"].at)) or last - 1
        if not runs or number >= last:
            runs.append([])
        runs[-1].append(row)
        last = number
    return rows if 2 * len(runs) > len(rows) + 1 else [row for run in runs for row in run[::-1]]


def _lists(
    log: Log, columns: list[LogColumn], lines: Container[int]
) -> dict[LogColumn, list[TimedSpin]]:
    """The spins on these lines: those of each named column, or else all as one list."""
    blocks = _blocks(log)
    headings = {column: _spinner_of(column) if len(columns) > 1 else "" for column in columns}
    loose = {*headings.values(), *blocks.values()} - {""}  # names of players, or of coins
    if "player" in log.taken and not log.taken["player"].says:
        loose |= set(log.taken["player"].cells)
    are_coins = "coin" not in log.taken and _names_a_coin(log, loose)
    if len(loose) > 1 and "coin" not in log.taken and not are_coins:
        listed = ", ".join(map(quoted, sorted(loose)[:6]))
        pick = Remedy("option", "If they are coins, to pick one", "coin", "NAME")
        log.note(f"{listed} are read as players.", pick)
    lists = defaultdict(list)
    for row, above in (r for r in log.filled_down(("player", "coin")) if r.row.line in lines):
        filled = [column for column in columns if row.cell(column.at) not in ("", "-")]
        if not filled:
            log.skip(row, "no time on this line", is_lost=not columns)
        for column in filled:
            names = [above.get("player", ""), headings[column], blocks.get(row.line, "")]
            coins = [above.get("coin", ""), *(n for n in names if are_coins and n in loose)]
            player = next((name for name in names if name and name not in coins[1:]), "")
            player, coin = map(log.playtest.name, (player, coins[-1]))
            try:
                spin = TimedSpin(log.seconds(row, column), player, coin, log.name, row.line)
                lists[column if headings[column] else columns[0]].append(spin)
            except UnreadableError as reason:
                log.skip(row, str(reason), is_lost=any(map(str.isdigit, row.cell(column.at))))
    return lists


def _blocks(log: Log) -> dict[int, str]:
    """For each line, the name above its block, if there are blocks. Skips the lines of words."""
    blocks: dict[int, str] = {}
    name, timed = "", []
    wordy = {c.at for c in log.columns if c.says in ("player", "coin", "aside")}
    for row in log.rows:
        others = [cell for at, cell in enumerate(row.cells) if cell and at not in wordy]
        if row.has_time:
            blocks[row.line], timed = name, [at for at, x in enumerate(row.cells) if is_duration(x)]
        elif len(timed) > 1 and log.header.cells and all(_is_name(row.cell(at)) for at in timed):
            raise log.refusal(SECOND_TABLE, row.line)
        elif len(row.filled) == 1 and others and _is_name(others[0]):
            name = roles.label(others[0])
            log.skip(row, "a heading or a remark")
        elif any(cells.is_date(cell) or re.search(r"^\W?\d|\d[.,:]\d", cell) for cell in others):
            log.skip(row, "not a time", is_lost=True)
        else:
            log.skip(row, "no time on this line")
    names = set(blocks.values())
    # With the first block unnamed, words further down are remarks, unless they name a coin.
    has_coin = any(_COIN_WORDS.search(name) and len(name.split()) < 3 for name in names)
    if len(names) > 1 and ("" not in names or has_coin):
        return {line: name or "the first" for line, name in blocks.items()}
    return {}


def _is_name(text: str) -> bool:
    if len(text.split()) > 3 or cells.is_blank(text) or roles.role(text) or cells.is_date(text):
        return False
    return bool(_COIN_WORDS.search(text) or re.fullmatch(r"[^\W\d_]\D*\d*:?", text))


def _spinner_of(column: LogColumn) -> str:
    """The player or coin that heads a column of spins; empty for a heading such as Spin 2."""
    name = roles.label(column.heading)
    return "" if roles.role(name) or _NUMBERED.fullmatch(name) else name


def _names_a_coin(log: Log, names: Iterable[str]) -> bool:
    """Whether one of the names sounds like a coin, or is the one that --coin picks."""
    picked = (log.options.coin or "").casefold()
    return any(_COIN_WORDS.search(name) or name.casefold() == picked for name in names if name)


def _tallied(log: Log, spins: list[TimedSpin]) -> list[TimedSpin]:
    counts = {each.row.line: log.count(each, "count") or 0 for each in log.filled_down(())}
    if sum(counts.values()) > MAX_ROWS:
        raise log.refusal(f"the counts add up to over {MAX_ROWS:,} spins. Correct them.")
    log.note(
        "this is read as a tally, where each line says how many spins lasted so long.",
        Remedy("option", "If each line is one spin", "times", "each"),
    )
    return [spin for spin in spins for _ in range(counts[spin.line])]


def _without_running_totals(log: Log, spins: list[TimedSpin], are_totals: bool) -> list[TimedSpin]:
    """Turn running totals into spins. --times overrules the heading's `are_totals`."""
    told = log.options.times or ("totals" if are_totals else None)
    if told == "each" or len(spins) < (2 if told else 3):
        return spins
    ordered = spins if spins[0].seconds < spins[-1].seconds else spins[::-1]
    steps = [round(b - a, 6) for a, b in pairwise([0.0, *(spin.seconds for spin in ordered)])]
    if told and min(steps) <= 0:
        line = ordered[steps.index(min(steps))].line
        problem = f"these cannot be running totals, because line {line} does not rise."
        raise log.doubt(problem, [EACH_IS_A_SPIN], remedy="Correct that line.")
    if told:
        log.note("the times are running totals, so each spin is the step from the one before.")
        return [spin._replace(seconds=step) for spin, step in zip(ordered, steps, strict=True)]
    if min(steps) > 0 and median(steps[1:]) >= max(1, min(steps[0] / 3, 4)):
        choices = [DoubtChoice("They are running totals", {"times": "totals"})]
        if ordered[-1].seconds <= LONGEST_COIN_SPIN:
            choices.append(EACH_IS_A_SPIN)
        way = "rise" if ordered is spins else "fall"
        raise log.doubt(f"the times only {way}, so they may be a stopwatch's totals.", choices)
    return spins


def _without_pauses(log: Log, spins: list[TimedSpin]) -> list[TimedSpin]:
    halves = {"odd": spins[::2], "even": spins[1::2]}
    if kept := halves.pop(log.options.laps or "", None):
        for pause in halves.popitem()[1]:
            log.skip(Row(pause.line, [f"{pause.seconds:g}"]), "a pause")
        return kept
    odd, even = ([spin.seconds for spin in spins[start::2]] for start in (0, 1))
    if log.options.laps is None and len(even) >= 3 and _alternate(odd, even):
        choices = [DoubtChoice(f"The {half} laps are the spins", {"laps": half}) for half in halves]
        raise log.doubt(
            f"the odd laps last about {median(odd):.3g} s and the even laps {median(even):.3g} s, "
            "so every other lap may be the pause between spins.",
            [*choices, DoubtChoice("Every lap is a spin", {"laps": "all"})],
        )
    return spins


def _alternate(odd: list[float], even: list[float]) -> bool:
    short, long = sorted((median(odd), median(even)))
    if long < ALTERNATION_RATIO * short:
        return False
    if len(set(odd)) == len(set(even)) == 1:
        return True
    from scipy import stats  # slow to import, and few files come this far

    moments = [(logs.mean(), logs.std(ddof=1), len(logs)) for logs in map(np.log, (odd, even))]
    by_means = stats.ttest_ind_from_stats(*moments[0], *moments[1])
    by_ranks = stats.mannwhitneyu(odd, even)  # which a dud or two cannot upset
    return bool(min(by_means.pvalue, by_ranks.pvalue) < ALTERNATION_CHANCE)


def _note_lap_left_running(log: Log, laps: list[TimedSpin], may_be_last: list[TimedSpin]) -> None:
    """Stopping the watch just after the last lap adds one more."""
    usual = median(lap.seconds for lap in laps)
    for lap in may_be_last:
        if len(laps) > 3 and lap.seconds <= max(LONGEST_DUD, usual / 3) and lap.seconds < usual / 2:
            log.note(
                f"the last lap, {lap.seconds:g} s on line {lap.line}, may only be the moment "
                "before the watch was stopped. It is kept: delete that line if it was no spin."
            )


def check_spins(log: Log, spins: list[TimedSpin]) -> None:
    """Ask about spins that no coin makes, and about one that is far longer than the rest."""
    if not spins:
        return
    usual, longest = median_high(spin.seconds for spin in spins), max(spins)
    is_meant = log.options.unit == "s" or log.options.colon == "minutes"
    if not SHORTEST_USUAL_SPIN <= usual <= (LONGEST_SPIN if is_meant else cells.LONGEST_USUAL_SPIN):
        raise log.doubt(f"the usual spin reads as {usual:g} s, which no coin does.", OTHER_UNITS)
    if longest.seconds > LONGEST_SPIN:
        problem = f"a spin of {longest.seconds:g} s is past the limit of {LONGEST_SPIN}."
        raise log.slip(problem, longest.line)
    if log.options.times == "each":
        return
    for own in grouped(sorted(spins), "coin").values():
        for below, spin in pairwise(own[len(own) // 2 :]):
            if below.seconds > LONGEST_DUD and spin.seconds > SLIP_RATIO * below.seconds:
                is_real = DoubtChoice("It is a real spin", {"times": "each"})
                raise log.slip(
                    f"{spin.seconds:g} s is far longer than the next longest spin, "
                    f"{below.seconds:g} s, so it may be a slip or a total.",
                    spin.line,
                    [is_real] if own[-1].seconds <= LONGEST_COIN_SPIN else [],
                )
