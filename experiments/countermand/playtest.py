"""A Countermand playtest: what to tally, what it is judged by, and what its timings measure."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean, median
from typing import TypeVar

import numpy as np
from scipy import stats

from experiments.core.measurement import Entry, LoggedGame, estimates, seat_name
from experiments.core.session import Session
from experiments.countermand.flip_fit import FlipSample
from experiments.countermand.pace_fit import Catches, Pace, SuddenStops, fit_counts
from experiments.countermand.spin_fit import SpinSample, TooFewSpinsError
from experiments.fitting.options import NEAR_MOVE, DoubtChoice, DoubtError, Options
from experiments.fitting.prediction import Count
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
from sim.config.values import Number
from sim.countermand.settings import CARD_SIZES
from sim.engine.estimates import rate
from sim.errors import InputError, quoted

DIFFERENT_BY_CHANCE = 0.01  # spinners differ if equal ones would look so unlike this seldom
SPINS_TO_COMPARE = 3  # from each
ODDLY_LONG, ODDLY_SHORT = 4, 3  # times longer, and shorter, than the median
MOST_COINS_LISTED = 8
POOL_COINS = DoubtChoice("They are to count as one coin", {"coin": "all"})

T = TypeVar("T")

MEASUREMENTS = {"spins": SpinSample, "flips": FlipSample}
MEASUREMENTS |= {"pace": Pace, "sudden": SuddenStops, "catches": Catches}
FROM_COUNTS = ("pace", "sudden", "catches")
TALLIES = ("flips_a_turn", "caught_share", "unwarned_share")
COUNTS = (
    Count("flips_a_turn", "flips a turn", 0.18, is_needed=True),
    Count("caught_share", "turns caught", 0.15, is_needed=True),
    Count("unwarned_share", "turns caught by a sudden stop", 0.15),
    Count("turns.median", "turns in a typical game", 0.5, is_a_game=True),
    Count("minutes.median", "minutes for a typical game", 0.5, is_a_game=True),
    Count("first_player", "the first player's wins", 0.1, is_a_game=True),
)
PACE_GAP = 1.3  # between two people, which few pairs exceed
ALLOWED_FOR = "The limits allow for a longer or shorter pause, and for one player being quicker."
BEYOND_AN_EVENING = "No evening can show that the game is fair: that takes hundreds of games."


def cases(settings: Settings) -> list[Settings]:
    """The settings, then the quickest and the slowest evening that they leave open."""
    short, long = {}, {}
    if not settings.is_given("pause"):
        ends = settings.game.declared["pause"].plausible or ()
        short, long = ({"pause": end} for end in ends)
    if settings.of(0, "flip_time") == settings.of(1, "flip_time"):
        usual, kind = settings.of(0, "flip_time"), settings.game.declared["flip_time"].kind
        assert isinstance(kind, Number)
        short["p1.flip_time"] = max(usual / PACE_GAP**0.5, kind.low)
        short["p2.flip_time"] = min(usual * PACE_GAP**0.5, kind.high)
    return [settings, settings.changed(short), settings.changed(long)]


def as_planned(settings: Settings) -> Settings:
    return settings.changed({"first": "random"})


def as_played(settings: Settings, games: Sequence[LoggedGame], seats: Sequence[str]) -> Settings:
    """With the first move as the log has it."""
    starters = {game.first for game in games if game.first}
    if len(starters) > 1:
        return as_planned(settings)
    if starters & set(seats[:2]):
        return settings.changed({"first": seat_name(seats.index(starters.pop()))})
    return settings


def sheet(
    settings: Settings, names: tuple[str, str]
) -> tuple[list[str], list[str], list[dict[str, str]]]:
    """The plan's steps, its columns, and what each line in turn has filled in."""
    a, b = (
        f"{letter} ({name})" if name else letter for letter, name in zip("AB", names, strict=True)
    )
    steps = [
        f"Two people, {a} and {b}, play by the rule sheet, and a third keeps this page. After a "
        "practice game, they start as listed below. They swap seats after every fourth game.",
        "Make a stroke for each turn, and for each turn that ends Caught. If the coin stopped "
        "without a rattle and caught the player, make one under Sudden too.",
        "Under Flips, jot down the cards flipped in each turn, before any penalty. Add them up.",
    ]
    if settings.origin("p1.spin.median") == "assumed" and not settings.of(0, "spin.times"):
        steps.append(
            f"The limits are for a coin that spins {settings['spin.median']:g} seconds, which is a "
            "guess. Time 30 spins of yours and give that file with the log; the limits then move."
        )
    columns = [
        "Game",
        "Rule set",
        "First",
        "Turns",
        "Flips",
        "Caught",
        "Sudden",
        "Winner",
        "Minutes",
    ]
    return steps, columns, [{"First": "A"}, {"First": "B"}]


def logged_games(playtest: Playtest, base: Settings) -> list[LoggedGame]:
    return playtest.games


def is_outdated(old: Entry, new: Entry) -> bool:
    """Flips are timed one player at a time. Every other kind is fitted for the whole table."""
    if old.kind == "flips":
        return new.kind == "flips" and new.seat in (None, old.seat)
    return old.kind == new.kind or (old.kind, new.kind) == ("pace", "flips")


def correct(
    session: Session | None,
    playtest: Playtest,
    games: list[LoggedGame],
    seats: list[str],
    result: FitResult,
) -> list[Entry]:
    """Fit the pace and the catches to the games that `result` has judged."""
    if not session or not result.judgement:
        if playtest.spins and "pace" in result.settings.evidence:
            result.notes.append(
                "The pace was fitted with the earlier coin. Give its log again too."
            )
        return []
    return fit_counts(session, as_played(result.settings, games, seats), games, result)


def measure(
    playtest: Playtest, base: Settings, options: Options, seats: list[str], result: FitResult
) -> list[Entry]:
    """Fit what was timed. Fills in `result`, and returns the measurements that become settings."""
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
        raise InputError(
            f"No coin called {quoted(wanted)} was spun. There is: {listed or 'no spin'}."
        )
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
