"""The pace, the sudden stops and the players' nerve, fitted to the counts of logged games.

No formula gives a count from its input, so each is simulated over a grid of that input and the
curve is read backwards. The inputs bear on each other's counts, so they are fitted in turn, twice.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy import special

from experiments.core.measurement import (
    DRAWS_FOR_A_RANGE,
    Draws,
    Entry,
    Estimate,
    Floats,
    LoggedGame,
    even_points,
    rounded,
)
from experiments.core.measures import Games, measures_of
from experiments.core.session import Session
from experiments.fitting.records import Correction, FitResult
from sim.config.annotations import BUYERS
from sim.config.effort import Effort
from sim.config.settings import Settings, seat_key
from sim.config.values import Kind, Number, Several
from sim.errors import InputError
from strategies.countermand.stoppers import Listener

FEWEST_TURNS = 20
GAMES, MOST_TURNS = 300, 100  # at each point of a grid; longer games would add time and little else
USUAL_NERVES = (0.5, 1.1)  # those that buyers' players settle on


@dataclass(frozen=True)
class _Calibration:
    """The count that the model gives at each value of one input, and the count that was logged."""

    values: tuple[float, ...]
    predicted: tuple[float, ...]
    logged: float
    error: float  # the standard error of `logged`

    STORED: ClassVar[Mapping[str, Kind]] = {
        "values": Several(Number(0, 60), 100),
        "predicted": Several(Number(0, 1000), 100),
        "logged": Number(0, 1e12),
        "error": Number(0, 1e12),
    }
    dimensions: ClassVar[int] = 1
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

    def value_for(self, counts: Floats | float) -> Floats:
        return np.asarray(np.interp(counts, np.maximum.accumulate(self.predicted), self.values))

    def best(self) -> dict[str, Any]:
        return {self.KEY: self.as_setting(float(self.value_for(self.logged)))}

    def _drawn(self, points: Floats) -> Floats:
        return self.value_for(self.logged + self.error * special.ndtri(points[:, 0]))

    def draw(
        self, points: Floats, settings: Settings | None = None, seat: int | None = None
    ) -> Draws:
        return {self.KEY: list(map(self.as_setting, self._drawn(points).tolist()))}

    def estimate(self) -> Estimate:
        draws = self._drawn(even_points(DRAWS_FOR_A_RANGE, 1))
        return Estimate.around(rounded(float(self.value_for(self.logged))), draws)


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


def fit_counts(
    session: Session, settings: Settings, games: list[LoggedGame], result: FitResult
) -> list[Entry]:
    """Add the corrections to `result`, and return the measurements that become settings."""
    kinds: list[type[_Calibration]] = [Pace]
    strategies = {str(settings.of(seat, "strategy")) for seat in (0, 1)}
    is_own = any(settings.origin(f"p{seat}.strategy") == "set" for seat in (1, 2))
    if settings["table.model"] == "real":
        kinds += [SuddenStops] if is_own and strategies != {"listener"} else [SuddenStops, Catches]
    logged = {kind: tally for kind in kinds if (tally := _logged(kind, games, result))}
    entries: dict[type[_Calibration], list[Entry]] = {}
    trial = settings.changed({"max_turns": min(settings["max_turns"], MOST_TURNS)})
    for kind in [*logged, *logged, *logged.keys() & {Pace}]:
        grids = _grids(kind, settings)
        cells = [
            trial.changed({seat_key(s, kind.KEY): kind.as_setting(grids[s][at]) for s in grids})
            for at in range(len(kind.GRID))
        ]
        read = measures_of("countermand")[kind.COUNT].read
        assert read
        played = map(Games, cells, session.tallies(cells, Effort(GAMES)))
        curve = tuple(rounded(read(each).value or 0) for each in played)
        entries[kind] = [Entry(kind.KIND, s, kind(grids[s], curve, *logged[kind])) for s in grids]
        trial = trial.changed({k: v for entry in entries[kind] for k, v in entry.best().items()})
    for own in entries.values():
        _describe(own, settings, result)
    return [entry for own in entries.values() for entry in own]


def _logged(
    kind: type[_Calibration], games: list[LoggedGame], result: FitResult
) -> tuple[float, float] | None:
    """The count and its standard error. None if too few turns were counted."""
    tallies = [game.tallies[kind.COUNT] for game in games if kind.COUNT in game.tallies]
    total, turns = sum(tally[0] for tally in tallies), sum(tally[1] for tally in tallies)
    if turns < FEWEST_TURNS:
        return None
    if kind is Pace:  # the model's own scatter, which includes what a timed coin leaves open
        assert result.judgement
        count = next(each for each in result.judgement.counts if each.name == kind.COUNT)
        return rounded(total / turns), rounded(
            total / turns * count.error / (count.predicted.value or 1)
        )
    # Where sudden stops are fitted apart, nerve answers only for the other catches.
    own = total
    if kind is Catches:
        own -= min(sum(game.tallies.get(SuddenStops.COUNT, (0,))[0] for game in games), total)
    share = (min(own, turns) + 2) / (
        turns + 4
    )  # Agresti and Coull's, which allows for a count of 0
    return rounded(total / turns), rounded(math.sqrt(share * (1 - share) / (turns + 4)))


def _grids(kind: type[_Calibration], settings: Settings) -> dict[int | None, tuple[float, ...]]:
    """The values to try, by seat. Players who have their own flip times keep their ratio."""
    if kind is not Pace:
        return {None: kind.GRID}
    seats = (0, 1) if {"p1.flip_time", "p2.flip_time"} & settings.given.keys() else (None,)
    times = {seat: settings.of(seat or 0, "flip_time") * np.array(kind.GRID) for seat in seats}
    return {seat: tuple(map(rounded, own.clip(0.01, 60))) for seat, own in times.items()}


def _describe(entries: list[Entry], before: Settings, result: FitResult) -> None:
    for _, seat, fit in entries:
        assert isinstance(fit, _Calibration)
        key, after = seat_key(seat, fit.KEY), fit.estimate()
        was = before[key]
        if isinstance(fit, Catches):
            was = float(str(was).partition(":")[2] or Listener.nerve)
            _widen_nerves(after, result)
        result.corrections.append(Correction(key, fit.WHAT, was, after))
        if (
            not min(fit.predicted) - 2 * fit.error
            <= fit.logged
            <= max(fit.predicted) + 2 * fit.error
        ):
            result.notes.append(f"No {key} gives the logged count. It is set as near as can be.")
    if (
        isinstance(fit, Pace)
        and before.origin("p1.spin.median") == "assumed"
        and not before.of(0, "spin.times")
    ):
        result.notes.append(
            f"The pace rests on a guess that the coin spins {before['spin.median']:g} s: a longer "
            "spin gives as many flips as a quicker hand. Time 30 spins, and give them with the log."
        )


def _widen_nerves(nerve: Estimate, result: FitResult) -> None:
    """Buyers adapt their nerve to the rules. If these players clearly do not, half of them copy."""
    if nerve.low > USUAL_NERVES[1] or nerve.high < USUAL_NERVES[0]:
        habits = f"listener;{Catches.as_setting(nerve.value)}"
        result.settings = result.settings.changed({BUYERS + "strategy": habits})
        manner = "later" if nerve.low > USUAL_NERVES[1] else "sooner"
        result.widened.append(
            f"Your players stop far {manner} than buyers were taken to. Half of the buyers' "
            "tables now stop as they do."
        )
