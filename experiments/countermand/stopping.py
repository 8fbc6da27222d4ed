"""Countermand at one penalty, with players who have adapted to it."""

from typing import NamedTuple

from experiments.core.findings import Figure
from experiments.core.play_result import PlayResult
from experiments.core.study import Study
from experiments.core.variants import by_lot
from sim.config.settings import Settings
from sim.countermand.solvers.chain import Chain, is_solvable, play_exactly
from sim.countermand.solvers.equilibrium import best_quotas, solve
from sim.countermand.solvers.search import DEAF, Search, without_opening
from strategies.countermand.stoppers import Greedy

GAMES = 20_000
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
    gain: Figure  # over half the games, from stopping well against a player who never stops
    stops_at: Figure | None  # None for ignoring the rattle
    even: Solved | None  # None under a rule that the exact solver does not model

    @property
    def catches(self) -> Figure:
        return self.played.figure(self.played.catches)


def adapt(study: Study, settings: Settings) -> Adapted:
    even = _solved(settings.changed({"table.model": "even"}))
    ranges = settings["penalty"] == study.settings["penalty"]
    if even and settings["table.model"] == "even":
        played = study.play([settings.for_all({"strategy": "optimal"})], GAMES, ranges)[0]
        return Adapted(
            played, "optimal", Figure(even.gain, style="share"), Figure(even.quota), even
        )
    heat = study.effort(GAMES).most_games // GAMES_FOR_EACH_SEARCHED
    seed = study.session.fresh("stopping").seed
    rule = (
        Search(study.session.runner, without_opening(settings), seed, heat).equilibrium().rules[0]
    )
    adapted = settings.for_all({"strategy": rule.name})
    cells = [adapted, by_lot(adapted).changed({"p2.strategy": "greedy"})]
    played, duel = study.play(cells, GAMES, ranges)
    wins, shift = duel.wins[0], (duel.draws.value + duel.unfinished.value - 1) / 2
    gain = duel.figure(wins.shifted(shift))
    stops_at = Figure(rule.nerve, style="share") if rule.nerve < DEAF else None
    if settings["table.model"] == "even":  # in flips, as for exact play
        stops_at = Figure(int(rule.plan.quotas(settings, 0)[0, 0]))
    return Adapted(played, rule.name, gain, stops_at, even)


def _solved(settings: Settings) -> Solved | None:
    if not is_solvable(settings):
        return None
    chain, tossed = Chain.of(settings), Chain.of(by_lot(settings))
    quotas, greedy = solve(chain).quotas, Greedy().plan(settings, 1).tries(settings, 1)
    countered = play_exactly(tossed, best_quotas(tossed, (None, greedy)))
    best, opening = play_exactly(chain, quotas), int(quotas[0][0][settings["start"]])
    return Solved((countered.p1 - countered.p2) / 2, opening, best.catches, best.first_player)
