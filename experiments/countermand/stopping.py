"""Countermand at one penalty, with players who have adapted to it."""

from dataclasses import replace
from typing import NamedTuple

from experiments.core.findings import Figure
from experiments.core.play_result import PlayResult
from experiments.core.study import Study
from experiments.core.variants import by_lot
from experiments.text.charting import of_decided
from sim.config.settings import Settings
from sim.countermand.solvers.chain import Chain, is_solvable, play_exactly
from sim.countermand.solvers.equilibrium import best_quotas, solve
from sim.countermand.solvers.search import DEAF, StoppingSearch, without_opening
from strategies.countermand.stoppers import Greedy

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
    search = StoppingSearch(study.session.runner, without_opening(settings), seed, heat)
    rule = search.equilibrium().rules[0]
    adapted = settings.for_all({"strategy": rule.name})
    cells = [adapted, by_lot(adapted).changed({"p2.strategy": "greedy"})]
    played, duel = study.play(cells, GAMES, ranges)
    stops_at = Figure(rule.nerve, style="share") if rule.nerve < DEAF else None
    if settings["table.model"] == "even":  # in flips, as for exact play
        stops_at = Figure(int(rule.plan.quotas(settings, 0)[0, 0]))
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
