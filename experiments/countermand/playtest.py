"""A Countermand playtest as a whole: which spins belong together, and whose seat is whose."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from statistics import fmean, median
from typing import TypeVar

import numpy as np
from scipy import stats

from experiments.core.measurement import estimates
from experiments.countermand.flip_fit import FlipSample
from experiments.countermand.spin_fit import SpinSample, TooFewSpinsError
from experiments.fitting.evidence import Entry, seat_name
from experiments.fitting.options import NEAR_MOVE, DoubtChoice, DoubtError, Options
from experiments.fitting.records import (
    FitResult,
    FlipFit,
    LoggedTurn,
    Playtest,
    SpinFit,
    TimedRow,
    TimedSpin,
    TurnCounts,
)
from sim.config.settings import Settings
from sim.countermand.settings import CARD_SIZES
from sim.engine.estimates import rate
from sim.errors import InputError, quoted

DIFFERENT_BY_CHANCE = 0.01  # spinners differ if equal ones would look so unlike this seldom
SPINS_TO_COMPARE = 3  # from each
ODDLY_LONG, ODDLY_SHORT = 4, 3  # times longer, and shorter, than the median
MOST_COINS_LISTED = 8
POOL_COINS = DoubtChoice("They are to count as one coin", {"coin": "all"})

T = TypeVar("T")


def fit_countermand(
    playtest: Playtest, base: Settings, options: Options, seats: list[str], result: FitResult
) -> list[Entry]:
    """Fills in `result`, and returns the measurements that become settings."""
    result.turns = [_counted(who, turns) for who, turns in _by(playtest.turns, _player).items()]
    entries = _fit_flips(playtest.timed_rows, base, seats, result)
    spins = _one_coin(playtest.spins, options.coin, result.notes)
    if spins:
        try:
            entries = _fit_spins(spins, base, options, seats, result) + entries
        except TooFewSpinsError as error:
            if not (entries or playtest.games):
                raise
            result.notes.append(f"The spins are not fitted. {error}")
    if any(entry.seat is not None for entry in entries) and not base.is_given("first"):
        result.notes.append(
            "The players now differ, so the first player's wins also show who is quicker. "
            "--set first=random parts the two."
        )
    return entries


def _by(records: Iterable[T], key: Callable[[T], str]) -> dict[str, list[T]]:
    groups = defaultdict(list)
    for record in records:
        groups[key(record)].append(record)
    return groups


def _player(record: TimedSpin | TimedRow | LoggedTurn) -> str:
    return record.player


def _one_coin(spins: list[TimedSpin], wanted: str | None, notes: list[str]) -> list[TimedSpin]:
    coins = _by(spins, lambda spin: spin.coin or "unnamed")
    listed = ", ".join(
        f"{quoted(coin)} ({len(own)} spins, about {median(s.seconds for s in own):.3g} s)"
        for coin, own in list(coins.items())[:MOST_COINS_LISTED]
    )
    for coin, own in coins.items():
        if wanted and coin.casefold() == wanted.casefold():
            if len(own) < len(spins):
                notes.append(f"{len(spins) - len(own)} spins of other coins are left out.")
            return own
    if wanted and wanted.lower() != "all":
        raise InputError(f"--coin {quoted(wanted)} was not spun. There is: {listed or 'no spin'}.")
    if len(coins) > 1 and not wanted:
        choices = [
            DoubtChoice(f"You will play with {quoted(coin)}", {"coin": coin})
            for coin, own in list(coins.items())[:MOST_COINS_LISTED]
            if len({spin.seconds for spin in own}) > 1
        ]
        raise DoubtError(f"The spins are of {len(coins)} coins: {listed}.", [*choices, POOL_COINS])
    if len(coins) > 1:
        notes.append(f"These coins are pooled, as asked: {listed}.")
    return spins


def _fit_spins(
    spins: list[TimedSpin], base: Settings, options: Options, seats: list[str], result: FitResult
) -> list[Entry]:
    def sample(own: list[TimedSpin]) -> SpinSample:
        times = tuple(spin.seconds for spin in own)
        return SpinSample(times, base["spin.dud_time"], options.distribution or "auto")

    pooled = sample(spins)
    proper = [spin for spin, dud in zip(spins, pooled.is_dud, strict=True) if not dud]
    spinners = _comparable(_by(proper, _player))
    own_samples = {}
    if _differ(spinners):
        own_spins = _by(spins, _player)
        own_samples = {who: sample(own_spins[who]) for who in spinners}
        result.notes.append("The spinners differ by more than chance, so each has their own fit.")
    elif len({spin.player for spin in spins}) > 1:
        result.notes.append("The spins do not show that the spinners differ, so they are pooled.")
    result.notes += _cautions(proper, pooled, bool(own_samples), options)

    entries = []
    for who, own in own_samples.items():
        seat = seats.index(who) if who in seats else None
        result.spinners.append(_described(own, who, None if seat is None else seat_name(seat)))
        if seat is not None:
            entries.append(Entry("spins", seat, own))
    is_used = len(entries) < 2
    result.spins = _described(pooled, "everyone", "all" if is_used else None)
    return [Entry("spins", None, pooled), *entries] if is_used else entries


def _comparable(groups: dict[str, list[TimedSpin]]) -> dict[str, list[TimedSpin]]:
    return {
        name: own
        for name, own in groups.items()
        if name and len(own) >= SPINS_TO_COMPARE and len({spin.seconds for spin in own}) > 1
    }


def _differ(groups: dict[str, list[TimedSpin]]) -> bool:
    logs = [np.log([spin.seconds for spin in own]) for own in groups.values()]
    return len(logs) > 1 and bool(stats.f_oneway(*logs).pvalue < DIFFERENT_BY_CHANCE)


def _cautions(
    proper: list[TimedSpin], pooled: SpinSample, spinners_differ: bool, options: Options
) -> list[str]:
    files = _by(proper, lambda spin: spin.file)
    cautions = []
    if len(files) > 1 and not all(spin.coin for spin in proper):
        if _differ(_comparable(files)) and not spinners_differ and options.coin != "all":
            medians = ", ".join(
                f"{file} about {median(s.seconds for s in own):.3g} s"
                for file, own in files.items()
            )
            raise DoubtError(
                f"The files' spins differ by more than chance ({medians}), so they may be of "
                "different coins. If so, fit one of the files alone.",
                [POOL_COINS],
            )
        cautions.append(f"The spins of {len(files)} files or sheets are taken to be of one coin.")
    typical = float(np.median(pooled.proper))
    cautions += [
        f"{spin.file}, line {spin.line}: {spin.seconds:g} s is over {ODDLY_LONG} times the usual "
        "spin. It is kept; correct it if it is a slip."
        for spin in proper
        if spin.seconds > ODDLY_LONG * typical
    ][:5]
    cautions += [
        f"{spin.file}, line {spin.line}: {spin.seconds:g} s is very short, but longer than a dud "
        f"({pooled.dud_time:g} s), so it widens the spread. If it was a dud, add --set "
        f"spin.dud_time={math.ceil(spin.seconds)}."
        for spin in proper
        if pooled.dud_time < spin.seconds < typical / ODDLY_SHORT
    ][:5]
    if pooled.chosen == "empirical" and not options.distribution and not spinners_differ:
        cautions.append("No curve fits these spins, so games draw from the times themselves.")
    return cautions


def _described(sample: SpinSample, who: str, seat: str | None) -> SpinFit:
    numbers = {key.removeprefix("spin."): value for key, value in sample.summary().items()}
    duds = np.array(sample.times)[sample.is_dud].tolist()
    return SpinFit(who, seat, list(sample.times), duds, sample.chosen, **numbers)


def _fit_flips(
    rows: list[TimedRow], base: Settings, seats: list[str], result: FitResult
) -> list[Entry]:
    people = _by(rows, _player)
    earlier = [key for key in base.given if base.origin(key) == "measured"]
    usual = Settings(base.game, {k: v for k, v in base.given.items() if k not in earlier})
    entries = []
    for who, own in people.items():
        seat = seats.index(who) if who in seats else None
        for_all = len(people) == 1 and (seat is None or len(seats) == 1)
        sample = FlipSample(
            tuple(row.move for row in own),
            tuple(row.hands for row in own),
            tuple(round(row.seconds / row.cards, 4) for row in own),
            CARD_SIZES[base["table.card"]][0],
            usual.of(seat or 0, "two_hands"),
            usual.of(seat or 0, "distance_cost"),
        )
        used = None
        if for_all or seat is not None:
            entries.append(Entry("flips", None if for_all else seat, sample))
            used = seat_name(entries[-1].seat)
        result.flips.append(FlipFit(who or "everyone", used, len(own), **estimates(sample)))
    if far := sorted({row.move for row in rows} - {NEAR_MOVE}):
        result.notes.append(
            f"In a far row the hand is taken to move {', '.join(f'{cm:g}' for cm in far[:5])} cm "
            f"to each card, and in a near row {NEAR_MOVE:g} cm. --far CM changes the first."
        )
    return entries


def _counted(who: str, turns: list[LoggedTurn]) -> TurnCounts:
    flips = [turn.flips for turn in turns if turn.flips is not None]
    caught = [turn.caught for turn in turns if turn.caught is not None]
    return TurnCounts(
        who or "everyone",
        len(turns),
        fmean(flips) if flips else None,
        rate(sum(caught), len(caught)) if caught else None,
    )
