"""The search itself: drop the hopeless early, then measure the finalists on fresh games."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from experiments.lab import Lab
from experiments.results import summarise
from experiments.tuning.trial import Trial
from sim.effort import Effort
from sim.tally import Tally

FIRST_HEAT = 300  # games; each later heat doubles the total
LAST_HEAT_SHARE = 0.25  # of the games that a finalist gets
FINALISTS = 6
MOST_FINALS = 5  # further groups of finalists, while none has met the goals
# A candidate is dropped when it misses by this many 95% half-widths: about 2.9 standard errors,
# so one on the very edge of a goal is lost in about 1 search in 100.
SURENESS = 1.5


@dataclass
class Race:
    lab: Lab
    effort: Effort
    games: int = 0  # played in all

    def run(self, trials: Sequence[Trial]) -> list[Trial]:
        """The finalists, each with results from games that did not choose it."""
        hopeful = self._heats(trials)
        hopeful.sort(key=lambda t: (len(t.changed), sum(t.misses), t.off_centre, t.distance))
        if not hopeful:
            return self._final(trade_offs(trials))
        finalists: list[Trial] = []
        for start in range(0, min(len(hopeful), FINALISTS * MOST_FINALS), FINALISTS):
            finalists += self._final(hopeful[start : start + FINALISTS])
            if any(not any(trial.misses) for trial in finalists):
                break
        met = any(not any(trial.misses) for trial in finalists)
        rest = sorted(trials, key=lambda t: sum(t.misses)) if met else trade_offs(trials)
        others = [trial for trial in rest if trial not in finalists]
        return finalists + self._final(others[: max(FINALISTS - len(finalists), 0 if met else 3)])

    def _heats(self, trials: Sequence[Trial]) -> list[Trial]:
        hopeful = [trial for trial in trials if not trial.is_hopeless(SURENESS)]
        totals: dict[tuple[Trial, str], Tally] = {}
        played, last = 0, max(self.effort.most_games * LAST_HEAT_SHARE, FIRST_HEAT)
        while (more := played or FIRST_HEAT) + played <= last:
            tables = [(t, name) for t in hopeful if not t.is_exact for name in t.tables]
            if not tables or (played and len(hopeful) <= FINALISTS):
                break
            cells = [trial.tables[name] for trial, name in tables]
            for key, tally in zip(
                tables, self.lab.tallies(cells, Effort(more), played), strict=True
            ):
                trial, name = key
                totals[key] = totals[key] + tally if played else tally
                trial.results[name] = summarise(trial.tables[name], self.lab.seed, totals[key])
            played, self.games = played + more, self.games + more * len(tables)
            hopeful = [trial for trial in hopeful if not trial.is_hopeless(SURENESS)]
        return hopeful

    def _final(self, trials: Sequence[Trial]) -> list[Trial]:
        fresh = self.lab.fresh("finalists")
        for main, lab in ((True, fresh), (False, replace(fresh, draws=0))):
            tables = [(t, name) for t in trials for name in t.tables if (name == "main") == main]
            results = lab.play_all([trial.tables[name] for trial, name in tables], self.effort)
            for (trial, name), result in zip(tables, results, strict=True):
                trial.results[name] = result
                self.games += result.games
        return list(trials)


def trade_offs(trials: Sequence[Trial]) -> list[Trial]:
    """The nearest miss, the best for each goal, then others that none beats on every goal."""
    most = max(len(trial.misses) for trial in trials)
    misses = {trial: trial.misses for trial in trials if len(trial.misses) == most}
    nearest = sorted(misses, key=lambda trial: (sum(misses[trial]), trial.off_centre))
    best_at = [min(nearest, key=lambda trial: misses[trial][goal]) for goal in range(most)]
    front: list[Trial] = []
    for trial in nearest:
        if len(front) < FINALISTS and not any(
            all(a <= b for a, b in zip(misses[other], misses[trial], strict=True))
            for other in front
        ):
            front.append(trial)
    return list(dict.fromkeys([nearest[0], *best_at, *front, *nearest]))[:FINALISTS]
