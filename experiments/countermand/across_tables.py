"""One rule set played at many tables, for what the kit prints and every buyer must live with."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import add

from experiments.advice.passing import share_passing
from experiments.advice.results import ShareOfTables
from experiments.core.findings import Figure
from experiments.core.measures import first_turn_wins, share_won, unfinished
from experiments.core.session import Study
from sim.config.settings import Settings
from sim.engine.estimates import amount
from sim.engine.tally import FIRST_MOVER_WON, TIME, Tally

MOST_TURNS = 160  # about half an hour; a game that goes on longer counts as unfinished
FEWEST_GAMES = 40  # at one table; with fewer, noise cannot be told from unevenness


@dataclass(frozen=True)
class AcrossTables:
    """The games at each table. Shares are of decided games, and `seat` None is the first mover."""

    tallies: list[Tally]

    @cached_property
    def total(self) -> Tally:
        return reduce(add, self.tallies)

    def wins(self, seat: int | None) -> Figure:
        """All the tables together."""
        return share_won(self.total, seat)

    def off_even(self, seat: int | None) -> float:
        """How far a table is from even, as a root mean square without the noise of its games."""
        squares = []
        for tally in self.tallies:
            wins = int(tally.outcomes[FIRST_MOVER_WON] if seat is None else tally.wins[seat])
            decided = int(tally.wins.sum())
            # The chance that two of its games went to different sides is 2p(1 - p), without bias.
            split = wins * (decided - wins) / (decided * (decided - 1)) if decided > 1 else 0
            squares.append(0.25 - split)
        return math.sqrt(max(statistics.fmean(squares), 0))

    def holds(self, seat: int | None, within: float) -> ShareOfTables:
        """The share of tables at which the game is that near to even."""
        shares = [share_won(tally, seat) for tally in self.tallies]
        return share_passing(shares, (0.5 - within, 0.5 + within))

    @cached_property
    def first_turn_wins(self) -> Figure:
        return first_turn_wins(self.total)

    @property
    def unfinished(self) -> float:
        return unfinished(self.total)

    @property
    def length(self) -> float:
        """The geometric mean over the tables, to compare with another rule set's."""
        return statistics.geometric_mean(1 + amount(tally, TIME).mean for tally in self.tallies)


def play_across(
    study: Study, rule_sets: Sequence[Sequence[Settings]], games: int
) -> list[AcrossTables]:
    """Each rule set is one Settings for each table, and they share `games` between them."""
    games, jobs = study.effort(games).most_games, []
    for tables in rule_sets:
        each = max(math.ceil(games / len(tables)), FEWEST_GAMES)
        jobs += study.session.jobs_at(list(map(_with_listeners, tables)), each)
    tallies = iter(study.session.tallies_of(jobs))
    return [AcrossTables([next(tallies) for _ in tables]) for tables in rule_sets]


def _with_listeners(table: Settings) -> Settings:
    """A search for the best way to stop at every table would take hours, so people listen."""
    searching = [key for key, value in table.given.items() if value == "optimal"]
    most_turns = min(table["max_turns"], max(MOST_TURNS, table["turn_limit"] or 0))
    return table.changed({"max_turns": most_turns}, forget=searching)
