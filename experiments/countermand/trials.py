"""The games that Countermand's questions and its kit share, at one table or at many."""

import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import add
from typing import NamedTuple, TypeVar

import numpy as np

from experiments.advice.passing import share_passing
from experiments.advice.results import ShareOfTables
from experiments.core.findings import Figure, TableMap
from experiments.core.measures import first_turn_wins, share_won, unfinished
from experiments.core.play_result import PlayResult, p1_share
from experiments.core.session import Study
from experiments.core.variants import between_equals, by_lot, difference
from sim.config.settings import Settings
from sim.countermand.geometry import Geometry, access, is_standing, lay_table
from sim.countermand.kernels.body import NEVER, seat_both
from sim.countermand.kernels.state import HAND, PLAYER
from sim.countermand.match import describe_body
from sim.countermand.solvers.exact import Chain, best_quotas, is_solvable, play_exactly, solve
from sim.countermand.solvers.search import StoppingSearch, without_opening
from sim.engine.estimates import amount
from sim.engine.tally import FIRST_MOVER_WON, TIME, Tally
from strategies.countermand import Greedy

GAMES, MANY_GAMES = 5_000, 24_000
SEARCH_GAMES = 300  # for each rule in the first round of the search for when to stop
SPINS = (4, 6, 8, 11, 15)  # seconds
MOST_TURNS = 160  # at a buyer's table; after about half an hour a game counts as unfinished
FEWEST_GAMES = 40  # at one table; with fewer, noise cannot be told from unevenness

Name = TypeVar("Name")


def table_map(settings: Settings, title: str) -> TableMap:
    """The table as a picture, from the kernel's own arrays. A `population` is left out."""
    settings = settings.changed({}, forget=["population"])
    geometry, cards = Geometry.of(settings), settings["cards"]
    players, hands = np.zeros(2, PLAYER), np.zeros((2, 2), HAND)
    for seat in (0, 1):
        describe_body(players[seat], settings, seat)
    seat_both(lay_table(geometry), players, hands)
    effort = players["effort"][:, :cards]
    return TableMap(
        title,
        geometry.width,
        geometry.depth,
        geometry.card_size,
        [(x, y) for x, y in geometry.cards.round(2).tolist()],
        [(x, y) for x, y in geometry.seats.tolist()],
        [[round(time, 3) if time < NEVER else None for time in row] for row in effort.tolist()],
        [access(settings, seat) for seat in (0, 1)],
        geometry.furniture,
        [(x, y) for x, y in geometry.stands.round(2).tolist()],
        [is_standing(settings, seat) for seat in (0, 1)],
    )


def baseline(study: Study) -> PlayResult:
    """The study's own rules, coin and table, between equals. Every question quotes these games."""
    if "baseline" not in study.known:
        [study.known["baseline"]] = study.play([between_equals(study.settings)], MANY_GAMES)
    result: PlayResult = study.known["baseline"]
    return result


def try_each(
    study: Study, base: Settings, options: Mapping[Name, Mapping[str, object]], games: int = GAMES
) -> dict[Name, PlayResult]:
    """Play `base` with each option's changes, but for those that the settings rule out."""
    cells = {
        name: cell for name, change in options.items() for _, cell in study.possible([change], base)
    }
    usual = between_equals(study.settings).flat()
    others = {name: cell for name, cell in cells.items() if cell.flat() != usual}
    results = study.play(list(others.values()), games, ranges=False)
    played = dict(zip(others, results, strict=True))
    return {name: played.get(name) or baseline(study) for name in cells}


def by_spin(study: Study, spins: Sequence[int] = SPINS) -> dict[int, PlayResult]:
    """Between equals, with coins that typically spin for so many seconds."""
    equals = between_equals(study.settings)
    if equals["spin.times"]:  # recorded times have no median to vary, so a curve stands in
        equals = equals.changed({}, forget=["spin.distribution", "spin.times"])
    return try_each(study, equals, {spin: {"spin.median": spin} for spin in spins})


class Solved(NamedTuple):
    """Best play on the even table."""

    gain: Figure
    quota: int  # flips to try in the first turn
    catches: Figure
    first_player: Figure


class Adapted(NamedTuple):
    """Equal players who both keep to the best stopping rule found."""

    played: PlayResult
    strategy: str
    gain: Figure  # over half the decided games, by stopping well against a player who never stops
    even: Solved | None  # None for rules that have no exact answer


def adapt(study: Study, settings: Settings) -> Adapted:
    even = _solved(settings.changed({"table.model": "even"}))
    if even and settings["table.model"] == "even":
        [played] = study.play([settings.for_all({"strategy": "optimal"})], GAMES, ranges=False)
        return Adapted(played, "optimal", even.gain, even)
    games, seed = study.effort(GAMES).most_games, study.session.fresh("stopping").seed
    games = max(games * SEARCH_GAMES // GAMES, 1)
    search = StoppingSearch(study.session.runner, [without_opening(settings)], seed, games)
    strategy = search.equilibrium().rules[0].name
    adapted = settings.for_all({"strategy": strategy})
    cells = [adapted, by_lot(adapted).changed({"p2.strategy": "greedy"})]
    played, duel = study.play(cells, 2 * GAMES, ranges=False)
    return Adapted(played, strategy, difference(p1_share(duel), Figure(0.5, style="share")), even)


def _solved(settings: Settings) -> Solved | None:
    if not is_solvable(settings):
        return None
    chain, tossed = Chain.of(settings), Chain.of(by_lot(settings))
    quotas, greedy = solve(chain).quotas, Greedy().plan(settings, 1).tries(settings, 1)
    countered = play_exactly(tossed, best_quotas(tossed, (None, greedy)))
    best, opening = play_exactly(chain, quotas), int(quotas[0][0][settings["start"]])
    gain = Figure((countered.p1 - countered.p2) / 2, style="share", in_points=True)
    return Solved(gain, opening, Figure(best.catches), Figure(best.first_player, style="share"))


@dataclass(frozen=True)
class AcrossTables:
    """One rule set at many tables. Shares are of decided games; `seat` None is the first mover."""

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
