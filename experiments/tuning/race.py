"""The search itself: drop the hopeless early, then measure the finalists on fresh games."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from experiments.advice.check import Use, check
from experiments.core.play_result import summarise
from experiments.core.session import Session
from experiments.core.study import Study
from experiments.tuning.contender import Contender
from sim.config.effort import Effort
from sim.engine.tally import Tally

FIRST_HEAT = 300  # games; each later heat doubles the total
LAST_HEAT_SHARE = 0.25  # of the games that a finalist gets
FINALISTS = 6
MOST_FINALS = 5  # groups of finalists, while none has met the goals
SURENESS = 1.5  # 95% half-widths, so about 2.9 standard errors, by which the hopeless miss


@dataclass
class Race:
    """Heats of more and more games, in which contenders drop out, and then finals."""

    session: Session
    effort: Effort
    games: int = 0  # played in all
    _totals: dict[tuple[Contender, str], Tally] = field(default_factory=dict)

    def run(self, contenders: Sequence[Contender]) -> list[Contender]:
        """The finalists, each with results from games that did not choose it."""
        hopeful = self._heats(contenders)
        hopeful.sort(
            key=lambda each: (len(each.changed), sum(each.misses), each.off_centre, each.distance)
        )
        finalists: list[Contender] = []
        for start in range(0, min(len(hopeful), FINALISTS * MOST_FINALS), FINALISTS):
            finalists += self._final(hopeful[start : start + FINALISTS])
            if any(not any(each.misses) for each in finalists):
                rest = (each for each in contenders if each not in finalists)
                near = sorted(rest, key=lambda each: sum(each.misses))
                return finalists + self._final(near[: max(FINALISTS - len(finalists), 0)])
        # A trade-off needs every goal measured, also for those that an exact answer ruled out.
        self._heat([each for each in contenders if not each.results], FIRST_HEAT, 0)
        return finalists + self._final(
            [each for each in trade_offs(contenders) if each not in finalists]
        )

    def _heats(self, contenders: Sequence[Contender]) -> list[Contender]:
        hopeful = [each for each in contenders if not each.is_hopeless(SURENESS)]
        played, last = 0, self.effort.most_games * LAST_HEAT_SHARE
        while not played or (2 * played <= last and len(hopeful) > FINALISTS):
            games = played or FIRST_HEAT
            self._heat(hopeful, games, played)
            played += games
            hopeful = [each for each in hopeful if not each.is_hopeless(SURENESS)]
        return hopeful

    def _heat(self, contenders: Sequence[Contender], games: int, played: int) -> None:
        """So many more `games` for each, after the `played` that they have had."""
        tables = [(each, name) for each in contenders if not each.is_exact for name in each.tables]
        tallies = self.session.tallies(
            [each.tables[name] for each, name in tables], Effort(games), played
        )
        for (contender, name), tally in zip(tables, tallies, strict=True):
            total = self._totals[contender, name] + tally if played else tally
            self._totals[contender, name] = total
            contender.results[name] = summarise(contender.tables[name], self.session.seed, total)
        self.games += games * len(tables)
        self._check([each for each in contenders if not each.criteria], self.session, "heat")

    def _final(self, contenders: Sequence[Contender]) -> list[Contender]:
        fresh = self.session.fresh("finalists")
        main = [(each, "main") for each in contenders]
        others = [(each, name) for each in contenders for name in each.tables if name != "main"]
        # Only the main table's figures are quoted with plausible ranges.
        for tables, session in ((main, fresh), (others, replace(fresh, draws=0))):
            results = session.play_all([each.tables[name] for each, name in tables], self.effort)
            for (contender, name), result in zip(tables, results, strict=True):
                contender.results[name] = result
                self.games += result.games
        self._check(contenders, fresh, "final")
        return list(contenders)

    def _check(self, contenders: Sequence[Contender], session: Session, use: Use) -> None:
        for contender in contenders:
            if any(goal.is_at_buyers for goal in contender.goals):
                checked = check(Study(session, contender.settings), contender.settings, use)
                contender.criteria = checked.criteria
                self.games += checked.games


def trade_offs(contenders: Sequence[Contender]) -> list[Contender]:
    """The nearest miss, the best for each goal, then others that none beats on every goal."""
    misses = {each: each.misses for each in contenders}
    nearest = sorted(contenders, key=lambda each: (sum(misses[each]), each.off_centre))
    goals = range(len(nearest[0].goals))
    best_at = [min(nearest, key=lambda each: misses[each][goal]) for goal in goals]
    front: list[Contender] = []
    for contender in nearest:
        beaten = (all(misses[other][g] <= misses[contender][g] for g in goals) for other in front)
        if len(front) < FINALISTS and not any(beaten):
            front.append(contender)
    return list(dict.fromkeys([nearest[0], *best_at, *front, *nearest]))[:FINALISTS]
