"""Lists of times that may not be what they seem: running totals, pauses, an average."""

from itertools import pairwise
from statistics import fmean, median

import numpy as np

from experiments.fitting.readers.sheet import Sheet
from experiments.fitting.records import Skipped, Spin

ROUNDING = 0.11  # seconds by which a stopwatch's totals may miss the sum of its laps
ALTERNATION_CHANCE = 0.002  # that honest spins alternate so clearly
ALTERNATION_RATIO = 1.3


def are_totals_of(totals: list[float], laps: list[float]) -> bool:
    """Each total is the last one plus its lap, or its lap alone where the watch was restarted."""
    slack = 1 if all(total.is_integer() for total in totals) else ROUNDING
    agree = sum(
        abs(total - before - lap) <= slack or total == lap
        for (before, total), lap in zip(pairwise([0.0, *totals]), laps, strict=True)
    )
    return agree > 0.6 * len(totals)


def without_running_totals(sheet: Sheet, spins: list[Spin], are_totals: bool) -> list[Spin]:
    """`are_totals` is what the heading says; --times overrules it."""
    told = sheet.options.times or ("totals" if are_totals else None)
    if told == "each" or len(spins) < (2 if told else 3):
        return spins
    ordered = spins if spins[0].seconds < spins[-1].seconds else spins[::-1]
    steps = [round(b - a, 6) for a, b in pairwise([0.0, *(spin.seconds for spin in ordered)])]
    if told == "totals":
        if min(steps) <= 0:
            line = ordered[steps.index(min(steps))].line
            raise sheet.refusal(
                f"these cannot be running totals, because line {line} does not rise. Correct it, "
                "or add --times each."
            )
        sheet.note("the times are running totals, so each spin is the step from the one before.")
        return [spin._replace(seconds=step) for spin, step in zip(ordered, steps, strict=True)]
    if min(steps) > 0 and median(steps[1:]) >= max(1, min(steps[0] / 3, 4)):
        raise sheet.refusal(
            f"the times only ever {'rise' if ordered is spins else 'fall'}, so they may be a "
            "stopwatch's running totals. Add --times totals if they are, or --times each if "
            "each is one spin."
        )
    if min(steps) > 0 and len(spins) > 4:
        sheet.note(
            "the times are in order, in steps too small to be spins, so each is read as one "
            "spin. If they are running totals, add --times totals."
        )
    return spins


def without_pauses(sheet: Sheet, spins: list[Spin]) -> list[Spin]:
    laps = sheet.options.laps
    odd, even = spins[::2], spins[1::2]
    if laps in ("odd", "even"):
        for pause in even if laps == "odd" else odd:
            text = f"{pause.seconds:g}"
            sheet.playtest.skipped.append(Skipped(sheet.name, pause.line, text, "a pause (--laps)"))
        return odd if laps == "odd" else even
    first, second = ([spin.seconds for spin in half] for half in (odd, even))
    if laps is None and len(second) >= 3 and _alternate(first, second):
        raise sheet.refusal(
            f"the odd laps last about {median(first):.3g} s and the even laps {median(second):.3g}"
            " s, so every other lap may be the pause between spins. Add --laps odd or --laps even "
            "to name the spins, or --laps all if every lap is one."
        )
    return spins


def _alternate(odd: list[float], even: list[float]) -> bool:
    short, long = sorted((median(odd), median(even)))
    if long < ALTERNATION_RATIO * short:
        return False
    if len(set(odd)) == len(set(even)) == 1:
        return True
    from scipy import stats

    first, second = np.log(odd), np.log(even)
    by_means = stats.ttest_ind_from_stats(
        *(first.mean(), first.std(ddof=1), len(odd)),
        *(second.mean(), second.std(ddof=1), len(even)),
    )
    by_ranks = stats.mannwhitneyu(odd, even)  # which a dud or two cannot upset
    return bool(min(by_means.pvalue, by_ranks.pvalue) < ALTERNATION_CHANCE)


def summary_at_the_end(cells: list[str], times: list[float], set_apart: bool) -> str | None:
    """'average' or 'total' if the last time is that of the others, though it has no label.

    A spin can equal the average by chance, so an average must also look different: it is
    `set_apart` from the list, or has more decimals.
    """
    if len(times) < 4:
        return None
    *others, last = times
    *usual, decimals = [len(cell.replace(",", ".").partition(".")[2]) for cell in cells]
    slack = max(0.51 * 10.0**-decimals, 1e-5)
    if abs(last - sum(others)) <= slack and others != sorted(others):
        return "total"
    if abs(last - fmean(others)) <= slack and (set_apart or decimals > max(usual)):
        return "average"
    return None
