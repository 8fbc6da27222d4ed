"""The games that Countermand's questions share, so that one figure has one value in a report."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from experiments.core.charting import of_decided
from experiments.core.findings import Figure, TableMap
from experiments.core.play_result import PlayResult
from experiments.core.session import Study
from experiments.core.variants import between_equals, by_lot
from sim.config.settings import Settings
from sim.countermand.geometry import Geometry, lay_table
from sim.countermand.kernels.body import NEVER, seat_both
from sim.countermand.kernels.state import HAND, PLAYER
from sim.countermand.match import describe_body
from sim.countermand.reach import access, is_standing
from sim.countermand.rules import flips_begun_by, opening_stake
from sim.countermand.solvers.exact import Chain, best_quotas, is_solvable, play_exactly, solve
from sim.countermand.solvers.search import DEAF, StoppingSearch, without_opening
from strategies.countermand.stoppers import Greedy


def table_map(settings: Settings, title: str) -> TableMap:
    """From the kernel's own tables. Drawn people are shown as their fixed selves."""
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
        furniture=geometry.furniture,
        stands=[(x, y) for x, y in geometry.stands.round(2).tolist()],
        standing=[is_standing(settings, seat) for seat in (0, 1)],
    )


GAMES_AS_WRITTEN = 60_000

Name = TypeVar("Name")


def as_written(study: Study) -> PlayResult:
    """The user's own rules, coin and table, between equals."""
    if "as written" not in study.known:
        [study.known["as written"]] = study.play([between_equals(study.settings)], GAMES_AS_WRITTEN)
    result: PlayResult = study.known["as written"]
    return result


def try_each(
    study: Study, base: Settings, options: Mapping[Name, Mapping[str, object]], games: int
) -> dict[Name, PlayResult]:
    """Play `base` with each option's changes, but for those that the settings rule out."""
    cells = {
        name: cell for name, change in options.items() for _, cell in study.possible([change], base)
    }
    usual = between_equals(study.settings).flat()
    others = {name: cell for name, cell in cells.items() if cell.flat() != usual}
    results = study.play(list(others.values()), games, ranges=False)
    played = dict(zip(others, results, strict=True))
    return {name: played.get(name) or as_written(study) for name in cells}


def with_curved_spins(settings: Settings) -> Settings:
    """Recorded spin times have no median to vary, so a curve stands in for them."""
    if settings["spin.times"]:
        return settings.changed({}, forget=["spin.distribution", "spin.times"])
    return settings


GAMES = 10_000
GAMES_FOR_EACH_SEARCHED = 32  # for each game in the first heat of the search


class Solved(NamedTuple):
    """On the even table."""

    gain: float
    quota: int  # in the first turn
    catches: float
    first_player: float


class Adapted(NamedTuple):
    """Equal players who both keep to the best stopping rule found."""

    played: PlayResult
    strategy: str
    gain: Figure  # over half the decided games, by stopping well against a player who never stops
    stops_at: Figure | None  # None for ignoring the rattle
    even: Solved | None  # None for rules that have no exact answer

    @property
    def catches(self) -> Figure:
        return self.played.figure(self.played.catches)


def adapt(study: Study, settings: Settings) -> Adapted:
    even = _solved(settings.changed({"table.model": "even"}))
    ranges = settings["penalty"] == study.settings["penalty"]
    if even and settings["table.model"] == "even":
        [played] = study.play([settings.for_all({"strategy": "optimal"})], GAMES, ranges)
        return Adapted(
            played, "optimal", Figure(even.gain, style="share"), Figure(even.quota), even
        )
    heat = max(study.effort(GAMES).most_games // GAMES_FOR_EACH_SEARCHED, 1)
    seed = study.session.fresh("stopping").seed
    search = StoppingSearch(study.session.runner, [without_opening(settings)], seed, heat)
    rule = search.equilibrium().rules[0]
    adapted = settings.for_all({"strategy": rule.name})
    cells = [adapted, by_lot(adapted).changed({"p2.strategy": "greedy"})]
    played, duel = study.play(cells, GAMES, ranges)
    stops_at = Figure(rule.nerve, style="share") if rule.nerve < DEAF else None
    if settings["table.model"] == "even":  # in flips, as for exact play
        stake = opening_stake(settings)
        deadline, flip_time = rule.plan.deadline_at(settings, 0, stake), settings.of(0, "flip_time")
        stops_at = Figure(flips_begun_by(deadline, flip_time, settings["cards"]))
    return Adapted(played, rule.name, _over_half(of_decided(duel, duel.wins[0])), stops_at, even)


def _over_half(share: Figure) -> Figure:
    if share.value is None or share.low is None or share.high is None:
        return share
    plausible = share.plausible and (share.plausible[0] - 0.5, share.plausible[1] - 0.5)
    low, high = share.low - 0.5, share.high - 0.5
    return replace(share, value=share.value - 0.5, low=low, high=high, plausible=plausible)


def _solved(settings: Settings) -> Solved | None:
    if not is_solvable(settings):
        return None
    chain, tossed = Chain.of(settings), Chain.of(by_lot(settings))
    quotas, greedy = solve(chain).quotas, Greedy().plan(settings, 1).tries(settings, 1)
    countered = play_exactly(tossed, best_quotas(tossed, (None, greedy)))
    best, opening = play_exactly(chain, quotas), int(quotas[0][0][settings["start"]])
    return Solved((countered.p1 - countered.p2) / 2, opening, best.catches, best.first_player)
