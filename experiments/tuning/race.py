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
    session: Session
    effort: Effort
    games: int = 0  # played in all
    _totals: dict[tuple[Contender, str], Tally] = field(default_factory=dict)

    def run(self, trials: Sequence[Contender]) -> list[Contender]:
        """The finalists, each with results from games that did not choose it."""
        hopeful = self._heats(trials)
        hopeful.sort(key=lambda t: (len(t.changed), sum(t.misses), t.off_centre, t.distance))
        finalists: list[Contender] = []
        for start in range(0, min(len(hopeful), FINALISTS * MOST_FINALS), FINALISTS):
            finalists += self._final(hopeful[start : start + FINALISTS])
            if any(not any(trial.misses) for trial in finalists):
                rest = (trial for trial in trials if trial not in finalists)
                near = sorted(rest, key=lambda trial: sum(trial.misses))
                return finalists + self._final(near[: max(FINALISTS - len(finalists), 0)])
        # A trade-off needs every goal measured, also for those that an exact answer ruled out.
        self._heat([trial for trial in trials if not trial.results], FIRST_HEAT, 0)
        return finalists + self._final([t for t in trade_offs(trials) if t not in finalists])

    def _heats(self, trials: Sequence[Contender]) -> list[Contender]:
        hopeful = [trial for trial in trials if not trial.is_hopeless(SURENESS)]
        played, last = 0, self.effort.most_games * LAST_HEAT_SHARE
        while not played or (2 * played <= last and len(hopeful) > FINALISTS):
            self._heat(hopeful, played or FIRST_HEAT, played)
            played += played or FIRST_HEAT
            hopeful = [trial for trial in hopeful if not trial.is_hopeless(SURENESS)]
        return hopeful

    def _heat(self, trials: Sequence[Contender], games: int, played: int) -> None:
        tables = [(trial, name) for trial in trials if not trial.is_exact for name in trial.tables]
        tallies = self.session.tallies(
            [t.tables[name] for t, name in tables], Effort(games), played
        )
        for (trial, name), tally in zip(tables, tallies, strict=True):
            total = self._totals[trial, name] + tally if played else tally
            self._totals[trial, name] = total
            trial.results[name] = summarise(trial.tables[name], self.session.seed, total)
        self.games += games * len(tables)
        self._check([trial for trial in trials if not trial.criteria], self.session, "heat")

    def _final(self, trials: Sequence[Contender]) -> list[Contender]:
        fresh = self.session.fresh("finalists")
        for main, session in ((True, fresh), (False, replace(fresh, draws=0))):
            tables = [(t, name) for t in trials for name in t.tables if (name == "main") == main]
            results = session.play_all([trial.tables[name] for trial, name in tables], self.effort)
            for (trial, name), result in zip(tables, results, strict=True):
                trial.results[name] = result
                self.games += result.games
        self._check(trials, fresh, "final")
        return list(trials)

    def _check(self, trials: Sequence[Contender], session: Session, use: Use) -> None:
        for trial in trials:
            if any(goal.is_at_buyers for goal in trial.goals):
                checked = check(Study(session, trial.settings), trial.settings, use)
                trial.criteria = checked.criteria
                self.games += checked.games


def trade_offs(trials: Sequence[Contender]) -> list[Contender]:
    """The nearest miss, the best for each goal, then others that none beats on every goal."""
    misses = {trial: trial.misses for trial in trials}
    nearest = sorted(trials, key=lambda trial: (sum(misses[trial]), trial.off_centre))
    goals = range(len(nearest[0].goals))
    best_at = [min(nearest, key=lambda trial: misses[trial][goal]) for goal in goals]
    front: list[Contender] = []
    for trial in nearest:
        beaten = (all(misses[other][g] <= misses[trial][g] for g in goals) for other in front)
        if len(front) < FINALISTS and not any(beaten):
            front.append(trial)
    return list(dict.fromkeys([nearest[0], *best_at, *front, *nearest]))[:FINALISTS]
