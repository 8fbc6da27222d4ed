"""A sheet of spin times: one list, a stopwatch's laps, or a column for each player or coin.

Such sheets often have no header, so a column that no heading explains is told by its cells.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations, pairwise
from statistics import fmean, median, median_high

import numpy as np

from experiments.fitting import cells, roles
from experiments.fitting.cells import UnreadableError, is_duration, is_sorted, rough_seconds
from experiments.fitting.log import OTHER_UNITS, SUMMARY, TIMES, Log
from experiments.fitting.options import DoubtChoice
from experiments.fitting.records import Skipped, TimedSpin
from experiments.fitting.sheet import MAX_ROWS, WRITE_SECONDS, Sheet, SheetRow
from experiments.fitting.text_files import TITLE_ROWS
from sim.errors import quoted

# In seconds.
SHORTEST_USUAL_SPIN, LONGEST_DUD, LONGEST_COIN_SPIN, LONGEST_SPIN = 0.5, 2, 60, 600
ROUNDING = 0.11  # by which a stopwatch's totals may miss the sum of its laps

SLIP_RATIO = 4  # between a slip of the pen and the longest spin below it
PLAYERS_RATIO, COINS_RATIO = 2.5, 4  # the most by which two columns' longest spins can differ
ALTERNATION_RATIO, ALTERNATION_CHANCE = 1.3, 0.002  # from which odd and even laps clearly differ

EACH_IS_A_SPIN = DoubtChoice("Each time is one spin", {"times": "each"})
_COIN_WORDS = re.compile(
    r"\$\d|\d ?\$|[\N{EURO SIGN}\N{POUND SIGN}\N{CENT SIGN}]|\b\d+ ?[pc]\b|coin|"
    r"\b(?:chip|token|quarter|dime|nickel|penny|pence|cent|euro|pound|dollar|loonie|toonie|yen|"
    r"franc|krone|krona|peso|rupee|washer)s?\b",
    re.IGNORECASE,
)
_COUNTER = re.compile(
    r"(?:(?!player|coin|p ?\d)[^\W\d_]{1,12}\.? ?)?#? ?(\d{1,6})(?:[.):]|[.,]0+)?", re.I
)
_NUMBERED = re.compile(r"(?:(?:spin|trial|try|attempt|run|time|lap|column|#) ?#? ?)?\d+", re.I)
_PARTS_OF_A_SECOND = ("ms", "milliseconds", "hundredths", "centiseconds", "tenths", "1/100")
_MAY_HEAD_TIMES = (None, *TIMES, "total", "lap", "minutes", "number", "first", "second")


def under_header(sheet: Sheet) -> Log:
    """The header is the line of words above the first record that best stands over its times."""
    rows = sheet.rows[:TITLE_ROWS]
    records = [at for at, row in enumerate(rows) if _has_time(row) and not _counts_columns(row)]
    while len(records) > 1 and _is_title(rows, records[0], records[1]):
        del records[0]
    first = records[0] if records else len(rows)
    timed = {c for at in records[:3] for c, cell in enumerate(rows[at].cells) if is_duration(cell)}
    scores = [
        (covered, _names_columns(row), at)
        for at, row in enumerate(rows[:first])
        if 2 * (covered := sum(bool(row.cell(column)) for column in timed)) >= len(timed)
        and (len(row.cells) > 1 or _names_columns(row))
    ]
    return Log(sheet, max(scores)[-1] if scores else None)


def _has_time(row: SheetRow) -> bool:
    is_dud = "dud" in map(str.lower, row.filled) and not _names_columns(row)
    return is_dud or any(map(is_duration, row.filled))


def _names_columns(row: SheetRow) -> bool:
    return bool(roles.roles(row.cells).keys() & {*TIMES, "player", "coin"})


def _counts_columns(row: SheetRow) -> bool:
    """A header such as Player, 1, 2, 3."""
    name, *numbers = row.filled
    counted = numbers == [str(number) for number in range(1, len(numbers) + 1)]
    return counted and len(numbers) > 1 and roles.role(name) is not None


def _is_title(rows: list[SheetRow], at: int, next_record: int) -> bool:
    """A line such as 'Session, 3' at the very top, with a header still to come."""
    if at > 2 or is_duration(rows[at].filled[0]) or any(map(_names_columns, rows[:at])):
        return False
    between = rows[at + 1 : next_record]
    unlike = is_duration(rows[next_record].filled[0])
    return any(_names_columns(row) or (unlike and len(row.filled) > 1) for row in between)


def read_spins(log: Log) -> int:
    rows = list(filter(_has_time, log.rows))
    log.assign("player", "coin")
    columns = _SpinColumns(log, rows)
    lists = _lists(log, columns)
    place = {row.line: at for at, row in enumerate(columns.oldest_first())}
    spins = []
    for column, listed in lists.items():
        listed.sort(key=lambda spin: place[spin.line])
        if "count" in log.columns:
            spins += _tallied(log, listed)
            continue
        if not columns.totals:
            are_totals = roles.role(log.header.cell(column)) == "total"
            listed = _without_running_totals(log.sheet, listed, are_totals)
        if len({spin.player for spin in listed}) == 1:  # else they may differ by taking turns
            listed = _without_pauses(log.sheet, listed)
            is_numbered = bool(columns.counters or columns.totals)
            if is_numbered or ":" in rows[-1].cell(column):
                _note_lap_left_running(log.sheet, listed, is_numbered)
        spins += listed
    # Struck out last, since the steps between totals and the order of laps need every line.
    struck = {row.line for row in log.rows if log.sheet.strikes(row)}
    spins = [spin for spin in spins if spin.line not in struck]
    if len(lists) > 1:
        spins.sort(key=lambda spin: place[spin.line])
    log.playtest.spins += spins
    return len(spins)


class _SpinColumns:
    """Tells the columns that no heading explains, and asks where their cells leave a doubt."""

    def __init__(self, log: Log, rows: list[SheetRow]) -> None:
        self.log, self.rows, self.heading = log, rows, log.header.cell
        self.cells = {
            column: own
            for column in range(log.sheet.width)
            if column not in log.taken
            if (own := [row.cell(column) for row in rows if not cells.is_blank(row.cell(column))])
        }
        asked = log.asked.get("spin", log.column_called(log.options.column))
        numbers = [c for c in self.cells if c == asked or self._could_hold_times(c)]
        first = [c for c in self.cells if c <= min(numbers, default=0) or self._role(c) == "lap"]
        self.counters = [c for c in first if c != asked and self._counts_lines(c, numbers)]
        numbers = [column for column in numbers if column not in self.counters]
        laps = self._without_totals(numbers)
        self._find_names(numbers, is_settled=asked is not None)
        self.times = self._choose_times(laps) if asked is None else [asked]
        self.totals = len(laps) < len(numbers) and set(self.times) <= set(laps)
        for column in self.times:
            log.take("spin", column)
        if len(self.times) == 1 and not log.options.times:
            self._find_tally(self.times[0])

    def _role(self, column: int) -> str | None:
        return roles.role(self.heading(column))

    def _could_hold_times(self, column: int) -> bool:
        own = self.cells[column]
        if self._role(column) in TIMES:  # even if they cannot be read, no other column stands in
            return any(letter.isdigit() for cell in own for letter in cell)
        return self._role(column) in _MAY_HEAD_TIMES and 2 * sum(map(is_duration, own)) > len(own)

    def _counts_lines(self, column: int, numeric: list[int]) -> bool:
        numbers = [
            int(parts[1]) for cell in self.cells[column] if (parts := _COUNTER.fullmatch(cell))
        ]
        if len(numbers) < 0.8 * len(self.cells[column]) or roles.unit(self.heading(column)):
            return False
        if numeric == [column]:  # the only numbers are the times, unless they are just 1, 2, 3
            return len(numbers) > 2 and numbers == list(range(1, len(numbers) + 1))
        if self._role(column) == "lap" or (column == 0 and self.rows[0].is_free_text):
            return True
        steps = [after - before for before, after in pairwise(numbers)]
        counted = max(steps.count(1) + numbers[1:].count(1), steps.count(-1)) >= 0.6 * len(steps)
        return counted and (min(numbers) <= 1 or column not in numeric)  # 1, 2, 1, 2; or Lap 7

    def oldest_first(self) -> list[SheetRow]:
        """Laps that count down are turned round, one run of the stopwatch at a time."""
        runs: list[list[SheetRow]] = []
        last = 0
        for row in self.rows:
            parts = _COUNTER.fullmatch(row.cell(min(self.counters, default=None)))
            number = int(parts[1]) if parts else last - 1
            if not runs or number >= last:
                runs.append([])
            runs[-1].append(row)
            last = number
        if not self.counters or 2 * len(runs) > len(self.rows) + 1:
            return self.rows
        return [row for run in runs for row in reversed(run)]

    def _without_totals(self, columns: list[int]) -> list[int]:
        columns = [column for column in columns if self._role(column) != "total"] or columns
        totals, colon = set(), self.log.options.colon
        for left, right in pairwise(columns):
            read = [[rough_seconds(row.cell(c), colon) for c in (left, right)] for row in self.rows]
            pairs = [(a, b) for a, b in read if a is not None and b is not None]
            for ordered in (pairs, pairs[::-1]):
                lefts, rights = [a for a, _ in ordered], [b for _, b in ordered]
                if _are_totals_of(rights, lefts):
                    totals.add(right)
                elif _are_totals_of(lefts, rights):
                    totals.add(left)
        return [column for column in columns if column not in totals]

    def _find_names(self, numbers: list[int], is_settled: bool) -> None:
        """Names stand before the times, or on every line; remarks come after them, now and then."""
        names = {}
        for column in self.cells.keys() - {*numbers, *self.counters}:
            own = self.cells[column]
            wordy = all(cell[0] == "=" or any(map(str.isalpha, cell)) for cell in own)
            dated = any(cells.is_date(cell) or re.search(r"\d:\d\d", cell) for cell in own)
            repeated = len(own) == len(self.rows) and 2 * len(set(own)) <= len(own)
            is_placed = bool(numbers) and (column < numbers[0] or repeated)
            if is_placed and wordy and not dated and not self._role(column):
                names[column] = set(own)
        is_settled |= any(self._role(column) == "spin" for column in numbers)
        # The same people in two columns are players and winners, under headings that we lack.
        people = [*names.values(), set(self.log.filled(self.log.columns.get("player")))]
        if not is_settled and any(one & other for one, other in combinations(people, 2)):
            problem = "two columns hold the same names, so this may be a log of games."
            raise self.log.which_roles(problem, *(self.log.choice("spin", c) for c in numbers[:2]))
        if names and "player" not in self.log.columns and "player" not in self.log.options.roles:
            self.log.take("player", min(names))

    def _choose_times(self, columns: list[int]) -> list[int]:
        """The column that the header names or, if they are alike, a column for each player."""
        log = self.log
        self._refuse_split_times(columns)
        columns = [c for c in columns if not cells.is_time_of_day(self.cells[c])] or columns
        named = roles.surest(log.header.cells, columns, TIMES)
        columns = named or columns
        headings = list(map(self.heading, columns))
        if len(columns) < 2 or log.options.column == "all" or _names_a_coin(log.sheet, headings):
            return columns
        if named:  # Spin, Spin, Spin
            is_grid = len(set(headings)) == 1
        elif "player" in log.columns:  # Player, Spin 1, Spin 2
            is_grid = not any(map(_spinner_of, headings))
        else:  # Sam, Kim; or many times on each line
            is_grid = any(headings) or len(columns) > 2 or len(self.rows) < 3
        times = [list(filter(None, map(rough_seconds, self.cells[c]))) for c in columns]
        usual = [max(own) for own in times if len(own) > 2] or [1]
        if max(usual) > COINS_RATIO * min(usual) or any(map(_steps_evenly, times)):
            raise log.which_column("spin", columns)
        is_whole = {all(time % 1 == 0 for time in own) for own in times if len(own) > 3}
        if is_grid and len(is_whole) < 2 and max(usual) <= PLAYERS_RATIO * min(usual):
            return columns
        every = DoubtChoice("Each of them holds spins", {"column": "all"})
        raise log.which_column("spin", columns, every)

    def _refuse_split_times(self, columns: list[int]) -> None:
        for left, right in pairwise(columns):
            wholes, parts = self.cells[left], self.cells[right]
            is_part = self.heading(right).lower() in _PARTS_OF_A_SECOND
            if not self.log.header.cells:
                is_part = all(len(cell) == 2 for cell in parts) and max(parts) > "60"
            if is_part and all(map(str.isdigit, wholes + parts)):
                raise self.log.sheet.refusal(
                    f"{wholes[0]} and {parts[0]} look like the seconds and the fraction of one "
                    f"time, in two columns. {WRITE_SECONDS}"
                )

    def _find_tally(self, times: int) -> None:
        """A tally lists each time once, in order, beside how often it came up."""
        listed = [rough_seconds(cell) or 0 for cell in self.cells[times]]
        is_binned = is_sorted(listed) or all(time % 0.5 == 0 for time in listed)
        if is_binned or "count" in self.log.options.roles:
            self.log.assign("count")
        others = self.cells.keys() - {*self.log.taken, *self.counters}
        counts = [c for c in others if all(map(cells.is_whole, self.cells[c]))]
        if counts and _steps_evenly(listed) and "count" not in self.log.columns:
            raise self.log.which_column("count", counts, EACH_IS_A_SPIN)


def _steps_evenly(times: Sequence[float]) -> bool:
    return len(times) > 3 and len({round(b - a, 6) for a, b in pairwise(times)}) == 1


def _are_totals_of(totals: list[float], laps: list[float]) -> bool:
    """Each total is the last one plus its lap, or its lap alone where the watch was restarted."""
    steps = [total - before for before, total in pairwise([0.0, *totals])]
    lines = list(zip(steps, totals, laps, strict=True))
    if all(total % 1 == 0 for total in totals):  # which often add up by chance
        return sum(step > 0 and abs(step - lap) <= 1 for step, _, lap in lines) > 0.8 * len(lines)
    agree = sum(abs(step - lap) <= ROUNDING or total == lap for step, total, lap in lines)
    return agree > 0.6 * len(lines)


def _spinner_of(heading: str) -> str:
    """The player or coin that heads a column of spins; empty for a heading such as Spin 2."""
    name = roles.label(heading)
    return "" if roles.role(name) or _NUMBERED.fullmatch(name) else name


def _names_a_coin(sheet: Sheet, names: Iterable[str]) -> bool:
    """Whether one of the names sounds like a coin, or is the one that --coin picks."""
    picked = (sheet.options.coin or "").casefold()
    return any(_COIN_WORDS.search(name) or name.casefold() == picked for name in names if name)


def _could_be_a_name(text: str) -> bool:
    plain = len(text.split()) <= 3 and not cells.is_blank(text) and not roles.role(text)
    return plain and (text[0].isalpha() or bool(_COIN_WORDS.search(text)))


def _lists(log: Log, columns: _SpinColumns) -> dict[int, list[TimedSpin]]:
    """The spins of each named column, or all as one list if the columns have no names."""
    sheet, times = log.sheet, columns.times
    summary = _unlabelled_summary(log, columns)
    blocks = _blocks(log)
    headed = {c: _spinner_of(log.header.cell(c)) if len(times) > 1 else "" for c in times}
    player_at = log.columns.get("player")
    unexplained = {*headed.values(), *blocks.values()} - {""}
    if player_at not in (None, log.headed.get("player")):
        unexplained |= set(columns.cells[player_at])
    are_coins = "coin" not in log.columns and _names_a_coin(sheet, unexplained)
    if len(unexplained) > 1 and "coin" not in log.columns and not are_coins:
        listed = ", ".join(map(quoted, sorted(unexplained)[:6]))
        sheet.note(f"{listed} are read as players. If they are coins, pick one with --coin NAME.")

    lists = defaultdict(list)
    above = dict.fromkeys(("player", "coin"), "")
    for row in log.rows:
        for role in above:
            cell = row.cell(log.columns.get(role))
            if not cells.is_ditto(cell) and (len(row.filled) > 1 or _could_be_a_name(cell)):
                above[role] = cell
        if not _has_time(row) or row is summary:
            continue
        filled = [column for column in times if row.cell(column) not in ("", "-")]
        if not filled:
            (sheet.skip if times else sheet.lose)(row, "no time on this line")
        for column in filled:
            try:
                time = log.seconds(row, column)
            except UnreadableError as reason:
                was_meant = any(map(str.isdigit, row.cell(column)))
                (sheet.lose if was_meant else sheet.skip)(row, str(reason))
                continue
            names = [above["player"], headed[column], blocks.get(row.line, "")]
            coins = [name for name in names if are_coins and name in unexplained]
            player = next((name for name in names if name and name not in coins), "")
            player, coin = map(log.playtest.name, (player, coins[-1] if coins else above["coin"]))
            spin = TimedSpin(time, player, coin, sheet.name, row.line)
            lists[column if headed[column] else times[0]].append(spin)
    return lists


def _blocks(log: Log) -> dict[int, str]:
    """For each line, the name above its block, if there are blocks. Skips the lines of words."""
    blocks: dict[int, str] = {}
    name, timed = "", []
    for row in log.rows:
        if _has_time(row):
            blocks[row.line], timed = name, [c for c, x in enumerate(row.cells) if is_duration(x)]
        elif (
            log.header.cells
            and len(timed) > 1
            and all(_could_be_a_name(row.cell(c)) for c in timed)
        ):
            raise log.second_table(row)
        elif _was_meant_as_a_time(log, row):
            log.sheet.lose(row, "not a time")
        else:
            is_record = any(row.cell(log.headed.get(role)) for role in ("player", "coin", *TIMES))
            log.sheet.skip(row, "no time on this line" if is_record else "a heading or a remark")
            if (
                len(row.filled) == 1
                and _could_be_a_name(row.filled[0])
                and not (is_record and len(log.header.filled) > 1)
            ):
                name = roles.label(row.filled[0])
    names = set(blocks.values())
    # With the first block unnamed, words further down are remarks, unless they name a coin.
    has_coin = any(_COIN_WORDS.search(name) and len(name.split()) < 3 for name in names)
    if len(names) > 1 and ("" not in names or has_coin):
        return {line: name or "the first" for line, name in blocks.items()}
    return {}


def _was_meant_as_a_time(log: Log, row: SheetRow) -> bool:
    first = row.filled[0]
    if SUMMARY.fullmatch("".join(roles.words(first)[:1])):
        return False
    if len(row.filled) == 1 and _COIN_WORDS.search(first):
        return False
    return any(
        cells.is_date(cell) or re.search(r"^\W?\d|\d[.,:]\d", cell)
        for column, cell in enumerate(row.cells)
        if roles.role(log.header.cell(column)) not in ("player", "coin", "aside")
    )


def _unlabelled_summary(log: Log, columns: _SpinColumns) -> SheetRow | None:
    """Find and skip a total that stands first or last, or an average last, with no word for it."""
    for *others, end in (columns.rows, columns.rows[::-1]) if len(columns.rows) > 3 else ():
        timed = [column for column in columns.times if is_duration(end.cell(column))]
        # A spin can equal the average by chance, so an average must also look different.
        set_apart = end.line - others[-1].line > others[1].line - others[0].line
        set_apart |= sum(not end.cell(column).isdigit() for column in timed) > 1
        set_apart |= all(len(end.filled) < len(row.filled) for row in others)
        kinds = {
            _kind_of_summary([row.cell(c) for row in (end, *others)], set_apart, log) for c in timed
        }
        is_summary = kinds == {"total"} or (kinds == {"average"} and end is columns.rows[-1])
        if is_summary and "count" not in log.columns:
            log.sheet.skip(end, f"the {kinds.pop()} of the other lines")
            return end
    return None


def _kind_of_summary(column: list[str], set_apart: bool, log: Log) -> str | None:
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


def _tallied(log: Log, spins: list[TimedSpin]) -> list[TimedSpin]:
    written = {row.line: row.cell(log.columns["count"]) for row in log.rows}
    counts = {
        line: cells.whole(n, "count") if cells.is_whole(n) else 0 for line, n in written.items()
    }
    if sum(counts.values()) > MAX_ROWS:
        raise log.sheet.refusal(f"the counts add up to over {MAX_ROWS:,} spins. Correct them.")
    log.sheet.note(
        "this is read as a tally, where each line says how many spins lasted so long. If each "
        "line is one spin, add --times each."
    )
    return [spin for spin in spins for _ in range(counts[spin.line])]


def _without_running_totals(
    sheet: Sheet, spins: list[TimedSpin], are_totals: bool
) -> list[TimedSpin]:
    """Turn running totals into spins. --times overrules the heading's `are_totals`."""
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
    return spins


def _without_pauses(sheet: Sheet, spins: list[TimedSpin]) -> list[TimedSpin]:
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


def _note_lap_left_running(sheet: Sheet, laps: list[TimedSpin], is_numbered: bool) -> None:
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


def check_spins(sheet: Sheet, spins: list[TimedSpin]) -> None:
    """Ask about spins that no coin makes, and about one that is far longer than the rest."""
    if not spins:
        return
    usual = median_high(spin.seconds for spin in spins)
    is_meant = sheet.options.unit == "s" or sheet.options.colon == "minutes"
    if usual < SHORTEST_USUAL_SPIN or usual > (
        LONGEST_SPIN if is_meant else cells.LONGEST_USUAL_SPIN
    ):
        raise sheet.doubt(f"the usual spin reads as {usual:g} s, which no coin does.", OTHER_UNITS)
    by_coin = defaultdict(list)
    for spin in spins:
        by_coin[spin.coin].append(spin)
    for own in by_coin.values():
        _check_for_slips(sheet, sorted(own))


def _check_for_slips(sheet: Sheet, ascending: list[TimedSpin]) -> None:
    longest = ascending[-1]
    if longest.seconds > LONGEST_SPIN:
        problem = f"a spin of {longest.seconds:g} s is past the limit of {LONGEST_SPIN}."
        raise sheet.slip(problem, longest.line, remedy="Correct that line.")
    if sheet.options.times == "each":
        return
    for below, spin in pairwise(ascending[len(ascending) // 2 :]):
        if below.seconds > LONGEST_DUD and spin.seconds > SLIP_RATIO * below.seconds:
            is_possible = longest.seconds <= LONGEST_COIN_SPIN
            raise sheet.slip(
                f"{spin.seconds:g} s is far longer than the next longest spin, {below.seconds:g} s"
                ", so it may be a slip or a total.",
                spin.line,
                [DoubtChoice("It is a real spin", {"times": "each"})] if is_possible else [],
                "Correct that line.",
            )
