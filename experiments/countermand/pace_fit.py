"""The pace, the sudden stops and the players' nerve, fitted to the counts of logged games.

No formula gives a count from its input, so each is simulated over a grid of that input and the
curve is read backwards. The inputs bear on each other's counts, so they are fitted in turn, twice.
"""

import math
from dataclasses import dataclass
from statistics import fmean
from typing import Annotated, Any, ClassVar

import numpy as np
from scipy import special

from experiments.core.measurement import Draws, Entry, Estimate, Floats, Measurement, rounded
from experiments.core.measures import Games, measures_of
from experiments.fitting.records import Correction, Fitting, LoggedTurn, TurnCounts, grouped
from sim.config.annotations import BUYERS
from sim.config.effort import Effort
from sim.config.settings import Settings, seat_key
from sim.config.values import Number, Several
from sim.engine.estimates import Z95, rate
from sim.errors import InputError
from strategies.countermand import Listener

FEWEST_TURNS = 20
GAMES, MOST_TURNS = 300, 100  # at each point of a grid; longer games would add time and little else
USUAL_NERVES = (0.5, 1.1)  # those that buyers' players settle on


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

    def estimates(self) -> dict[str, Estimate]:
        low, value, high = sorted(rounded(self.value_at(z)) for z in (-Z95, 0, Z95))
        return {self.KEY: Estimate(value, low, high)}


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


def fit_counts(fitting: Fitting) -> None:
    """Count each player's turns, and correct the model by the games that have been judged."""
    result, settings = fitting.result, fitting.as_played
    result.turns = [_counted(*each) for each in grouped(fitting.playtest.turns, "player").items()]
    if not fitting.session or not settings:
        if fitting.playtest.spins and "pace" in result.settings.evidence:
            fitting.note("The pace was fitted with the earlier coin. Give its log again too.")
        return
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


def _counted(who: str, turns: list[LoggedTurn]) -> TurnCounts:
    flips = [turn.flips for turn in turns if turn.flips is not None]
    caught = [turn.caught for turn in turns if turn.caught is not None]
    share = rate(sum(caught), len(caught)) if caught else None
    return TurnCounts(who or "everyone", len(turns), fmean(flips) if flips else None, share)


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
