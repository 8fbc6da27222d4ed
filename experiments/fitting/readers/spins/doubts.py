"""Lists of times that may not be what they seem: running totals, pauses, an average."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean, median

import numpy as np

from experiments.fitting.doubts import DoubtChoice
from experiments.fitting.readers.durations import rough_seconds
from experiments.fitting.readers.plausible import LONGEST_COIN_SPIN, LONGEST_DUD
from experiments.fitting.readers.sheet import Sheet
from experiments.fitting.records import Skipped, TimedSpin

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
