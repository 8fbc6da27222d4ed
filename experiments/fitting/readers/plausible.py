"""Whether what was read could have happened at a table. If not, it was misread or mistyped."""

from collections import defaultdict
from itertools import pairwise
from statistics import median, median_high

from experiments.fitting.doubts import DoubtChoice
from experiments.fitting.readers.cells import is_date
from experiments.fitting.readers.durations import LONGEST_USUAL_SPIN
from experiments.fitting.readers.sheet import Sheet
from experiments.fitting.records import TimedSpin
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
