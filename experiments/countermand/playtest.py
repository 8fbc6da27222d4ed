"""A Countermand playtest: what to tally, what it is judged by, and what is fitted to it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Annotated, Any, ClassVar, cast

import numpy as np
from scipy import optimize, special

from experiments.core import measurement
from experiments.core.measurement import Draws, Entry, LoggedGame, Measurement, rounded
from experiments.core.measures import Games, measures_of
from experiments.countermand.spin_fit import SpinSample, fit_spins
from experiments.fitting.judge import Count, Scoresheet
from experiments.fitting.options import NEAR_MOVE
from experiments.fitting.records import Correction, Fitting, FlipFit, Playtest, TurnCounts, grouped
from sim.arrays import Floats
from sim.config.annotations import BUYERS
from sim.config.effort import Effort
from sim.config.settings import Settings, seat_key
from sim.config.values import Number, Several
from sim.countermand.settings import CARD_SIZES, COUNTERMAND
from sim.engine.estimates import Z95, rate
from sim.errors import InputError, Remedy
from strategies.countermand import Listener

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

FEWEST_TURNS = 20
GAMES, MOST_TURNS = 300, 100  # at each point of a grid; longer games would add time and little else
USUAL_NERVES = (0.5, 1.1)  # those that buyers' players settle on

MAX_TIMED_ROWS = 5_000
FLIP_KEYS = ("flip_time", "two_hands", "distance_cost")
# Four rows and three unknowns say next to nothing about the scatter between rows. So it is
# taken to be 8% until the rows show otherwise, a guess that counts for as much as two of them.
GUESSED_SCATTER, WEIGHT_OF_GUESS = 0.08, 2

_KINDS = {key: cast(Number, COUNTERMAND.declared[key].kind) for key in FLIP_KEYS}


def cases(settings: Settings) -> list[Settings]:
    """The settings, then the quickest and the slowest evening that they leave open."""
    short, long = {}, {}
    if not settings.is_given("pause"):
        ends = settings.game.declared["pause"].plausible or ()
        short, long = ({"pause": end} for end in ends)
    if settings.of(0, "flip_time") == settings.of(1, "flip_time"):
        usual = settings.of(0, "flip_time")
        kind = cast(Number, settings.game.declared["flip_time"].kind)
        short["p1.flip_time"] = max(usual / PACE_GAP**0.5, kind.low)
        short["p2.flip_time"] = min(usual * PACE_GAP**0.5, kind.high)
    return [settings, settings.changed(short), settings.changed(long)]


def as_played(
    settings: Settings, games: Sequence[LoggedGame] = (), seats: Sequence[str] = ()
) -> Settings:
    """With the first move as the log has it. In the plan, with no games yet, it alternates."""
    starters = {game.first for game in games if game.first}
    if len(starters) > 1 or not games:
        return settings.changed({"first": "random"})
    if starters & set(seats[:2]):
        return settings.changed({"first": measurement.seat_name(seats.index(starters.pop()))})
    return settings


def scoresheet(settings: Settings, names: tuple[str, str]) -> Scoresheet:
    a, b = (
        f"{letter} ({name})" if name else letter for letter, name in zip("AB", names, strict=True)
    )
    steps = [
        f"Two people, {a} and {b}, play by the rule sheet, and a third keeps this page. After a "
        "practice game, they start as listed below. They swap seats after every fourth game.",
        "Make a stroke under Turns for each turn, and under Caught for each that ends in a catch. "
        "If the coin stopped without a rattle and caught the player, make one under Sudden too.",
        "Under Flips, jot down the cards flipped in each turn, before any penalty, as 12+9+14. At "
        "the end, write who won (A or B) and the minutes, as 4.5.",
    ]
    if spin := guessed_spin(settings):
        steps.append(
            f"The limits are for a coin that spins {spin:g} seconds, which is a guess. Time 30 "
            "spins of yours and give that file with the log; the limits then move."
        )
    return Scoresheet(steps, ["First", "Turns", "Flips", "Caught", "Sudden"], ["A", "B"])


def logged_games(playtest: Playtest, base: Settings) -> list[LoggedGame]:
    return playtest.games


def is_outdated(old: Entry, new: Entry) -> bool:
    """Flips are timed one player at a time. Every other kind is fitted for the whole table."""
    if old.kind == "flips":
        return new.kind == "flips" and new.seat in (None, old.seat)
    return old.kind == new.kind or (old.kind, new.kind) == ("pace", "flips")


@dataclass(frozen=True)
class FlipSample(Measurement):
    """One player's timed rows. The first three fields have one number for each.

    A card takes flip_time, plus distance_cost for each doubling of the move beyond 10 cm, all over
    two_hands if both are used. This is fitted to the logarithm of each row's time a card.
    """

    moves: Annotated[tuple[float, ...], Several(Number(1, 300, "cm"), MAX_TIMED_ROWS)]
    hands: Annotated[tuple[float, ...], Several(Number(1, 2), MAX_TIMED_ROWS)]
    seconds_a_card: Annotated[tuple[float, ...], Several(Number(0.01, 60, "s"), MAX_TIMED_ROWS)]
    card_width: Annotated[float, Number(1, 100, "cm")]
    # These stand in where the rows cannot tell them apart from the flip time.
    usual_two_hands: Annotated[float, _KINDS["two_hands"]]
    usual_distance_cost: Annotated[float, _KINDS["distance_cost"]]

    dimensions = 4  # the three keys, and the scatter

    def __post_init__(self) -> None:
        if not len(self.moves) == len(self.hands) == len(self.seconds_a_card) > 0:
            raise InputError("moves, hands and seconds_a_card need one number for each row.")
        if len(self.moves) > MAX_TIMED_ROWS:
            raise InputError(f"One player's timed rows are past the limit of {MAX_TIMED_ROWS:,}.")

    def best(self) -> dict[str, Any]:
        values = self._values(self._fit.x[np.newaxis])
        return {key: rounded(column[0]) for key, column in values.items()}

    def draw(self, points: Floats) -> Draws:
        """Student's t around the least-squares fit."""
        fit, free = self._fit, len(self._free)
        freedom = len(self.moves) - free + WEIGHT_OF_GUESS
        squares = fit.fun @ fit.fun + WEIGHT_OF_GUESS * GUESSED_SCATTER**2
        scatter = np.sqrt(squares / special.chdtri(freedom, points[:, -1:]))
        root = np.linalg.cholesky(np.linalg.inv(fit.jac.T @ fit.jac + 1e-6 * np.eye(free)))
        return self._values(fit.x + scatter * special.ndtri(points[:, :free]) @ root.T)

    def _values(self, fitted: Floats) -> dict[str, Floats]:
        values = {}
        for at, column in zip(self._free, fitted.T, strict=True):
            key = FLIP_KEYS[at]
            value = column if key == "distance_cost" else np.exp(column.clip(-50, 50))
            values[key] = value.clip(_KINDS[key].low, _KINDS[key].high)
        return values

    @cached_property
    def _design(self) -> Floats:
        """[row, key]: whether, or how much, each key bears on each row."""
        doublings = np.log2(1 + 2 * np.array([NEAR_MOVE, *self.moves]) / self.card_width)
        both = np.array(self.hands) - 1
        return np.column_stack([np.ones_like(both), both, doublings[1:] - doublings[0]])

    @cached_property
    def _free(self) -> list[int]:
        free = [0]
        for at in (1, 2):
            if np.linalg.matrix_rank(self._design[:, [*free, at]], tol=0.1) > len(free):
                free.append(at)
        return free

    @cached_property
    def _fit(self) -> optimize.OptimizeResult:
        logs = np.log(self.seconds_a_card)
        _, both, doublings = self._design.T
        usual = np.array([logs.mean(), math.log(self.usual_two_hands), self.usual_distance_cost])

        def errors(fitted: Floats) -> Floats:
            values = usual.copy()
            values[self._free] = fitted
            log_flip_time, log_two_hands, distance_cost = values
            one_hand = np.maximum(math.exp(log_flip_time) + distance_cost * doublings, 1e-3)
            return np.log(one_hand) - log_two_hands * both - logs

        return optimize.least_squares(errors, usual[self._free], bounds=(-30, 30))


def fit_flips(fitting: Fitting) -> None:
    """Fit each player's timed rows. A lone player's set both seats."""
    base, rows = fitting.result.settings, fitting.playtest.timed_rows
    people = grouped(rows, "player")
    assumed = {key: value for key, value in base.given.items() if base.origin(key) != "measured"}
    usual = Settings(base.game, assumed)
    for who, own in people.items():
        seat = fitting.seats.index(who) if who in fitting.seats else None
        sample = FlipSample(
            tuple(row.move for row in own),
            tuple(row.hands for row in own),
            tuple(round(row.seconds / row.cards, 4) for row in own),
            CARD_SIZES[base["table.card"]][0],
            usual.of(seat or 0, "two_hands"),
            usual.of(seat or 0, "distance_cost"),
        )
        for_all = len(people) == 1 and (seat is None or len(fitting.seats) == 1)
        used = fitting.use("flips", sample, None if for_all else who)
        fitting.result.flips.append(
            FlipFit(who or "everyone", used, len(own), **sample.estimates())
        )
    if far := sorted({row.move for row in rows} - {NEAR_MOVE}):
        fitting.note(
            f"In a far row the hand is taken to move {', '.join(f'{cm:g}' for cm in far[:5])} cm "
            f"to each card, and in a near row {NEAR_MOVE:g} cm.",
            Remedy("option", "To change the first", "far", "CM"),
        )
    if any(entry.seat is not None for entry in fitting.new) and not base.is_given("first"):
        fitting.note(
            "The players now differ, so the first player's wins also show who is quicker.",
            Remedy("set", "To part the two", "first", "random"),
        )


@dataclass(frozen=True)
class _Calibration(Measurement):
    """The count that the model gives at each value of one input, and the count that was logged."""

    values: Annotated[tuple[float, ...], Several(Number(0, 60), 100)]
    predicted: Annotated[tuple[float, ...], Several(Number(0, 1000), 100)]
    logged: Annotated[float, Number(0, 1e12)]
    error: Annotated[float, Number(0, 1e12)]  # the standard error of `logged`

    KIND: ClassVar[str]
    KEY: ClassVar[str]
    WHAT: ClassVar[str]
    COUNT: ClassVar[str]
    GRID: ClassVar[tuple[float, ...]]  # in the order in which the count rises

    def __post_init__(self) -> None:
        if not len(self.values) == len(self.predicted) > 1:
            raise InputError("values and predicted need the same number of entries, two or more.")

    @staticmethod
    def as_setting(value: float) -> Any:
        return rounded(value)

    def value_at(self, errors: Floats | float) -> Any:
        """The input that gives the logged count, once that is moved by so many standard errors."""
        counts = self.logged + self.error * errors
        return np.interp(counts, np.maximum.accumulate(self.predicted), self.values).tolist()

    def best(self) -> dict[str, Any]:
        return {self.KEY: self.as_setting(self.value_at(0))}

    def draw(self, points: Floats) -> Draws:
        return {self.KEY: list(map(self.as_setting, self.value_at(special.ndtri(points[:, 0]))))}

    def estimates(self) -> dict[str, measurement.Estimate]:
        low, value, high = sorted(rounded(self.value_at(z)) for z in (-Z95, 0, Z95))
        return {self.KEY: measurement.Estimate(value, low, high)}


class Pace(_Calibration):
    KIND, KEY, COUNT, WHAT = "pace", "flip_time", "flips_a_turn", "seconds to flip a near card"
    GRID = tuple(np.geomspace(5, 0.2, 17).tolist())  # times the flip time before


class SuddenStops(_Calibration):
    KIND, KEY, COUNT = "sudden", "spin.abrupt", "unwarned_share"
    WHAT, GRID = "share of stops without a rattle", (0, 0.15, 0.3, 0.6, 1)


class Catches(_Calibration):
    KIND, KEY, COUNT = "catches", "strategy", "caught_share"
    WHAT = "nerve: the share of the rattle that players use"
    GRID = (0, 0.5, 0.7, 0.85, 1, 1.2, 1.5, 2, 3)

    @staticmethod
    def as_setting(value: float) -> Any:
        return f"listener:{round(value, 2):g}"


def guessed_spin(settings: Settings) -> float | None:
    """The seconds of a typical spin, if nobody has timed or set them."""
    is_guessed = settings.origin("p1.spin.median") == "assumed" and not settings.of(0, "spin.times")
    return settings["spin.median"] if is_guessed else None


def count_turns(fitting: Fitting) -> None:
    """Each player's flips and catches, which are shown and set nothing."""
    for who, turns in grouped(fitting.playtest.turns, "player").items():
        flips = [turn.flips for turn in turns if turn.flips is not None]
        caught = [turn.caught for turn in turns if turn.caught is not None]
        mean = fmean(flips) if flips else None
        share = rate(sum(caught), len(caught)) if caught else None
        fitting.result.turns.append(TurnCounts(who or "everyone", len(turns), mean, share))


def fit_counts(fitting: Fitting) -> None:
    """Fit the pace, the sudden stops and the players' nerve to the games that have been judged.

    No formula gives a count from its input, so each is simulated over a grid of that input and the
    curve is read backwards. The inputs bear on each other's counts: they are fitted in turn, twice.
    """
    result = fitting.result
    if not fitting.session or not result.judgement:
        if fitting.playtest.spins and "pace" in result.settings.evidence:
            fitting.note("The pace was fitted with the earlier coin. Give its log again too.")
        return
    settings = as_played(result.settings, fitting.games, fitting.seats)
    kinds: list[type[_Calibration]] = [Pace]
    strategies = {str(settings.of(seat, "strategy")) for seat in (0, 1)}
    is_own = any(settings.origin(f"p{seat}.strategy") == "set" for seat in (1, 2))
    if settings["table.model"] == "real":
        kinds += [SuddenStops] if is_own and strategies != {"listener"} else [SuddenStops, Catches]
    logged = {kind: tally for kind in kinds if (tally := _logged(kind, fitting))}
    fits: dict[tuple[str, int | None], _Calibration] = {}
    trial = settings.changed({"max_turns": min(settings["max_turns"], MOST_TURNS)})
    for kind in [*logged, *logged, *logged.keys() & {Pace}]:
        grids = _grids(kind, settings)
        cells = [
            trial.changed({seat_key(s, kind.KEY): kind.as_setting(grids[s][at]) for s in grids})
            for at in range(len(kind.GRID))
        ]
        read = measures_of("countermand")[kind.COUNT].read
        assert read
        played = map(Games, cells, fitting.session.tallies(cells, Effort(GAMES)))
        curve = tuple(rounded(read(each).value or 0) for each in played)
        for seat, grid in grids.items():
            fits[kind.KIND, seat] = fit = kind(grid, curve, *logged[kind])
            trial = trial.changed(Entry(kind.KIND, seat, fit).best())
    for (name, seat), fit in fits.items():
        fitting.new.append(Entry(name, seat, fit))
        _describe(fitting, fit, seat_key(seat, fit.KEY), settings)
    if Pace in logged and (spin := guessed_spin(settings)):
        fitting.note(
            f"The pace rests on a guess that the coin spins {spin:g} s: a longer spin gives as "
            "many flips as a quicker hand. Time 30 spins, and give them with the log."
        )


def _logged(kind: type[_Calibration], fitting: Fitting) -> tuple[float, float] | None:
    """The count and its standard error. None if too few turns were counted."""
    tallies = [game.tallies for game in fitting.games]
    total, turns = (sum(t[kind.COUNT][at] for t in tallies if kind.COUNT in t) for at in (0, 1))
    if turns < FEWEST_TURNS or not fitting.result.judgement:
        return None
    if kind is Pace:  # the model's own scatter, which includes what a timed coin leaves open
        count = next(each for each in fitting.result.judgement.counts if each.name == kind.COUNT)
        error = total / turns * count.error / (count.predicted.value or 1)
    else:
        # Where sudden stops are fitted apart, nerve answers only for the other catches.
        sudden = sum(t.get(SuddenStops.COUNT, (0,))[0] for t in tallies) if kind is Catches else 0
        # Agresti and Coull's share, which allows for a count of 0.
        share = (min(max(total - sudden, 0), turns) + 2) / (turns + 4)
        error = math.sqrt(share * (1 - share) / (turns + 4))
    return rounded(total / turns), rounded(error)


def _grids(kind: type[_Calibration], settings: Settings) -> dict[int | None, tuple[float, ...]]:
    """The values to try, by seat. Players who have their own flip times keep their ratio."""
    if kind is not Pace:
        return {None: kind.GRID}
    seats = (0, 1) if {"p1.flip_time", "p2.flip_time"} & settings.given.keys() else (None,)
    times = {seat: settings.of(seat or 0, "flip_time") * np.array(kind.GRID) for seat in seats}
    return {seat: tuple(map(rounded, own.clip(0.01, 60))) for seat, own in times.items()}


def _describe(fitting: Fitting, fit: _Calibration, key: str, before: Settings) -> None:
    result, was, after = fitting.result, before[key], fit.estimates()[fit.KEY]
    if isinstance(fit, Catches):
        was = float(str(was).partition(":")[2] or Listener.nerve)
        # Buyers adapt their nerve to the rules. If these players clearly do not, half of them copy.
        if after.low > USUAL_NERVES[1] or after.high < USUAL_NERVES[0]:
            habits = f"listener;{fit.as_setting(after.value)}"
            result.settings = result.settings.changed({BUYERS + "strategy": habits})
            result.widened.append(
                f"Your players stop far {'later' if after.low > USUAL_NERVES[1] else 'sooner'} "
                "than buyers were taken to. Half of the buyers' tables now stop as they do."
            )
    result.corrections.append(Correction(key, fit.WHAT, was, after))
    if max(min(fit.predicted) - fit.logged, fit.logged - max(fit.predicted)) > 2 * fit.error:
        fitting.note(f"No {key} gives the logged count. It is set as near as can be.")


# Each kind of measurement by its name in a settings file, and the steps that make them.
MEASUREMENTS = {"spins": SpinSample, "flips": FlipSample}
MEASUREMENTS |= {"pace": Pace, "sudden": SuddenStops, "catches": Catches}
FROM_COUNTS = ("pace", "sudden", "catches")
BEFORE_JUDGING, AFTER_JUDGING = (fit_spins, fit_flips), (count_turns, fit_counts)
