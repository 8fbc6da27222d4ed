"""The starting life that makes a Quick & Durdle card last a few minutes at several tables."""

import contextlib
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from experiments.core.play_result import PlayResult
from experiments.core.study import Study
from sim.config.effort import Effort
from sim.config.settings import Settings
from sim.durdle.settings import MAX_LIFE
from sim.engine.tally import UNFINISHED
from sim.errors import InputError
from strategies.durdle.by_the_book import ByTheBook

LIVES = (1, 2, 3, 5, 8, 10, 12, 15, 20, 25, 30, 40, 50)  # round numbers, for Quicks up to about 5
AIM = 0.5  # "a few minutes", as a share of the longest that a typical game may take
DECISIONS = 4_000  # games x players, for each life at each table
TABLE_DECISIONS = 24_000  # the same, for a figure that is quoted
TRIAL_GAMES = 50  # a script shows only in play whether it keeps to the card


@dataclass(frozen=True)
class Ladder:
    """How long games take at each of a range of starting lives."""

    results: dict[int, dict[int, PlayResult]]  # [life][players]
    longest: float  # minutes

    def fits(self, life: int) -> bool:
        """Whether a typical game is short enough at every table."""
        medians = [result.minutes.median for result in self.results[life].values()]
        return all(median is not None and median <= self.longest for median in medians)

    def best_life(self, tables: Sequence[int]) -> int:
        """Not too long at any of these tables, and then the least far from the aim at any."""

        def miss(life: int) -> tuple[bool, float]:
            medians = [self.results[life][players].minutes.median for players in tables]
            if None in medians:
                return True, math.inf
            ratios = [max(median or 0, 1e-9) / max(self.longest, 1e-9) for median in medians]
            return max(ratios) > 1, max(abs(math.log(ratio / AIM)) for ratio in ratios)

        return min(self.results, key=miss)


def tables_of(settings: Settings, sizes: Iterable[int]) -> dict[int, Settings]:
    """The rules at each size, but for those at which a formula leaves the players no life."""
    tables = {}
    for players in sorted(sizes):
        with contextlib.suppress(InputError):
            tables[players] = settings.seating(players)
    return tables


def whole_table(study: Study, table: Settings) -> PlayResult:
    """Every question times a table on these games, so that its length has one value."""
    return study.play([table], max(TABLE_DECISIONS // table.players, 1))[0]


def ladder(study: Study, settings: Settings, tables: Sequence[int]) -> Ladder:
    scale = max(round(settings["quick"][-1] / 5), 1)
    lives = sorted({min(life * scale, MAX_LIFE) for life in LIVES})
    results: dict[int, dict[int, PlayResult]] = {life: {} for life in lives}
    for players in tables:
        cells = [settings.seating(players).for_all({"life": life}) for life in lives]
        played = study.play(cells, DECISIONS // players, ranges=False)
        for life, result in zip(lives, played, strict=True):
            results[life][players] = result
        table = settings.seating(players)
        life = table["life"]
        if life in results and all(table.of(seat, "life") == life for seat in range(players)):
            results[life][players] = whole_table(study, table)
    return Ladder(results, study.thresholds.durdle_minutes)


def with_timing_players(study: Study, settings: Settings) -> Settings:
    """The user's own players, or else `random` ones. Theirs may not know the card, may never end
    a game, or may need a solve for every life at every table.
    """
    given = {settings.of(seat, "strategy") for seat in range(settings.players)}
    strategies = [study.session.cast.strategy("durdle", strategy) for strategy in given]
    if not any(isinstance(strategy, ByTheBook) for strategy in strategies):
        with contextlib.suppress(InputError):
            trial = study.session.tallies([settings], Effort(TRIAL_GAMES))[0]
            if trial.outcomes[UNFINISHED] < TRIAL_GAMES / 2:
                return settings
    return settings.for_all({"strategy": "random"})
