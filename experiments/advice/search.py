"""A best-first search over sets of house rules.

Each step takes the few most promising sets so far, and screens every set that is one rule away
from them, by successive halving. The survivors get a draft check, and join those that can lead.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from experiments.advice.character import Middles, bounds, changes
from experiments.advice.check import CheckResult, judged
from experiments.advice.evidence import Evidence, Sample, examine, within
from experiments.advice.house_rules import HouseRule, RuleSet, applied, differ_in_kind, kinds_of
from experiments.core.goals import Goal, wanted
from experiments.core.measures import Budget
from experiments.core.session import Study
from experiments.core.thresholds import Thresholds
from sim.config.settings import Settings
from sim.engine.budget import successive_halving
from sim.errors import InputError, StrategyError

MOST_SENTENCES = 5
SPARE = 0.05  # of the tables; a check that passes with less to spare may fail at another seed
WORTH_A_SENTENCE = 1  # steps of character that one more sentence must save
BURDEN_WEIGHT = 0.02  # of a step of character, where a check that fails at every table weighs 1
PROGRESS = 0.02  # the least fall in distance for which the search takes another step


class Stage(NamedTuple):
    """How closely rule sets are played, once no more than `most_sets` are left."""

    budget: Budget
    most_sets: float = math.inf
    # Adds rough samples to the evidence, for what this stage cannot afford to play properly.
    add_estimates: Callable[[Study, Settings, Evidence], None] | None = None


@dataclass(frozen=True)
class Score:
    """How a rule set did, against the rules as given at the same tables."""

    failed: frozenset[str]  # checks
    weak: frozenset[str]  # failed, or passed with nothing to spare
    shortfall: float  # 0 if every check passes with room to spare
    missed: Mapping[str, float]  # steps beyond each bound on character, or goal, that it misses
    loss: float  # steps of character


def missed_goals(baseline: CheckResult, middles: Middles, thresholds: Thresholds) -> list[Goal]:
    """The bounds on character, and the designer's goals, that these figures lie outside."""
    return [goal for goal in bounds(baseline, thresholds) if goal.miss(middles.get(goal.name))]


def _score(evidence: Evidence, baseline: CheckResult, thresholds: Thresholds) -> Score:
    failed, weak, shortfall = set(), set(), 0.0
    for name, samples in evidence.checks().items():
        shortfall += float(np.mean([_shortfall(sample, thresholds.tables) for sample in samples]))
        if any(sample.passes.value < thresholds.tables for sample in samples):
            failed.add(name)
        if any(_is_weak(sample, thresholds.tables) for sample in samples):
            weak.add(name)
    middles = evidence.middles
    missed = missed_goals(baseline, middles, thresholds)
    return Score(
        failed=frozenset(failed),
        weak=frozenset(weak | failed),
        shortfall=shortfall,
        missed={goal.name: goal.margin(middles.get(goal.name)) for goal in missed},
        loss=changes(baseline.settings.game.name, baseline.middles, middles).loss,
    )


def _shortfall(sample: Sample, needed: float) -> float:
    """The tables that are lacking, and how far out they lie, which guides where none pass yet."""
    lacking = max(min(needed + 2 * SPARE, 1) - sample.passes.value, 0)
    spare_steps = 1 if sample.approximate else 0
    return lacking + float(np.maximum(np.add(sample.margins, spare_steps), 0).mean()) / 2


def _is_weak(sample: Sample, needed: float) -> bool:
    if len(sample.figures) == 1:  # the same at every table, so that only its own noise matters
        return sample.passes.low < needed
    return sample.passes.value < min(needed + SPARE, 1)


@dataclass
class Screening:
    """Plays each rule set once at each stage. The last stage is a draft check."""

    study: Study
    stages: Sequence[Stage]
    scores: dict[Stage, dict[RuleSet, Score]] = field(default_factory=dict)
    baselines: dict[Stage, CheckResult] = field(default_factory=dict)
    drafts: dict[RuleSet, Evidence] = field(default_factory=dict)
    unsolved: set[RuleSet] = field(default_factory=set)  # no solver handles these
    tried: set[RuleSet] = field(default_factory=set)
    games: int = 0

    @property
    def last(self) -> Stage:
        return self.stages[-1]

    def stage_for(self, sets: int) -> Stage:
        """The closest look that so many sets can be given."""
        return [stage for stage in self.stages if sets <= stage.most_sets][-1]

    def play(self, sets: Iterable[RuleSet], stage: Stage) -> dict[RuleSet, Score]:
        """All the scores so far at this stage. Rules that cannot stand together get none."""
        scores = self.scores.setdefault(stage, {})
        for rules in ((), *sets):
            if rules in scores:
                continue
            try:
                evidence = self._examine(rules, stage)
            except InputError as error:
                if isinstance(error, StrategyError) or not rules:
                    raise
                continue
            if not rules:
                self.baselines[stage] = judged(self.study, self.study.settings, evidence)
            scores[rules] = _score(evidence, self.baselines[stage], self.study.thresholds)
            if self.is_unproved(rules):
                self.add_faults(rules, stage, self.baselines[stage].failed)
        return scores

    def is_unproved(self, rules: RuleSet) -> bool:
        """Players who have lost their solver may pass a check only because they play badly."""
        return rules in self.unsolved and () not in self.unsolved

    def add_faults(
        self, rules: RuleSet, stage: Stage, failed: Iterable[str], missed: Iterable[str] = ()
    ) -> None:
        """Checks and goals that the set is known to fail, whatever this stage showed."""
        score = self.scores[stage][rules]
        unforeseen = frozenset(failed) - score.failed
        self.scores[stage][rules] = replace(
            score,
            failed=score.failed | unforeseen,
            weak=score.weak | unforeseen,
            shortfall=score.shortfall + 2 * SPARE * len(unforeseen),
            missed=dict.fromkeys(missed, 0.0) | dict(score.missed),
        )

    def _examine(self, rules: RuleSet, stage: Stage) -> Evidence:
        settings = applied(self.study.settings, rules)
        self.tried.add(rules)
        study = self.study.stage(0, 0, f"Trying rule set {len(self.tried):,}")
        evidence = examine(study, settings, within(study, stage.budget))
        if stage.add_estimates:
            stage.add_estimates(study, settings, evidence)
        self.games += evidence.games
        if evidence.beyond_solver:
            self.unsolved.add(rules)
        if stage == self.last:
            self.drafts[rules] = evidence
        return evidence


@dataclass
class Search:
    """Over the sets that `catalogue` can make. Searches that share a screening share its work."""

    screening: Screening
    catalogue: Sequence[HouseRule]
    width: int  # sets extended in a step
    survivors: int  # sets given a draft check in a step
    bounded: bool = True  # False to ignore the bounds on character, and the designer's goals
    extended: dict[RuleSet, Score] = field(default_factory=dict)  # with its score at the time

    @property
    def scores(self) -> dict[RuleSet, Score]:
        """Of the sets that have had a draft check."""
        drafted, allowed = self.screening.play([], self.screening.last), set(self.catalogue)
        return {rules: score for rules, score in drafted.items() if allowed.issuperset(rules)}

    @property
    def ranked(self) -> list[RuleSet]:
        """Best first: by faults, sure passes, character and sentences, and lastly letters."""
        scores = self.scores
        return sorted(scores, key=lambda rules: self._rank(rules, scores[rules]))

    def run(self, most_steps: int) -> None:
        """Until a step finds neither a new leader nor a set that is nearer to passing."""
        for _ in range(most_steps):
            before = self.ranked[0], self._nearest()
            is_first_step = not self.extended
            self._step()
            is_nearer = self._nearest() < before[1] - PROGRESS
            if not (is_first_step or is_nearer or self.ranked[0] != before[0]):
                return

    def faults(self, score: Score) -> tuple[int, int, int]:
        """Bounds broken, goals missed and checks failed, in the order that they matter."""
        missed = set(score.missed if self.bounded else ())
        goals = missed & {goal.name for goal in wanted(self.screening.study.settings)}
        return len(missed - goals), len(goals), len(score.failed)

    def _rank(self, rules: RuleSet, score: Score) -> tuple[float, ...]:
        if any(faults := self.faults(score)):
            return *faults, self._distance(rules, score)
        after = applied(self.screening.study.settings, rules)
        letters = sum(len(rule.sentence(after)) for rule in rules)
        burden = round(score.loss + WORTH_A_SENTENCE * len(rules))
        return *faults, bool(score.weak), burden, round(score.loss), letters

    def _distance(self, rules: RuleSet, score: Score) -> float:
        """From a set that passes everything, changes nothing and loses nothing."""
        beyond = sum(1 + steps for steps in score.missed.values()) / 2 if self.bounded else 0
        burden = score.loss + WORTH_A_SENTENCE * len(rules)
        return score.shortfall + beyond + BURDEN_WEIGHT * burden

    def _nearest(self) -> float:
        return min(self._distance(rules, score) for rules, score in self.scores.items())

    def _step(self) -> None:
        scores, parents = self.scores, self._parents()
        self.extended |= {rules: scores[rules] for rules in parents}
        nearby = (each for rules in parents for each in self._neighbours(rules, scores[rules]))
        sets = [rules for rules in dict.fromkeys(nearby) if rules not in scores]
        survivors = successive_halving(sets, self._merits, keep=self.survivors)
        self.screening.play(survivors, self.screening.last)

    def _parents(self) -> list[RuleSet]:
        """The rules as given at first. Then the best sets not yet extended, of different kinds."""
        if not self.extended:
            return [()]
        scores, leader = self.scores, self.ranked[0]
        waiting = [rules for rules in scores if self.extended.get(rules) != scores[rules]]
        waiting.sort(key=lambda rules: self._distance(rules, scores[rules]))
        if leader in waiting and not any(self.faults(scores[leader])):
            waiting.insert(0, leader)
        parents: list[RuleSet] = []
        for rules in waiting:
            if all(differ_in_kind(rules, other) for other in parents):
                parents.append(rules)
        return parents[: self.width]

    def _neighbours(self, rules: RuleSet, score: Score) -> list[RuleSet]:
        """With one rule fewer, one in place of its like, or one more that may help."""
        sets = [tuple(rule for rule in rules if rule is not dropped) for dropped in rules]
        misses_a_goal = self.bounded and bool(score.missed)
        for new in self.catalogue:
            kept = [old for old in rules if old.changes.keys().isdisjoint(new.changes)]
            may_add = len(rules) < MOST_SENTENCES and (misses_a_goal or new.may_help(score.weak))
            if len(kept) < len(rules) or may_add:
                sets.append(tuple(sorted((*kept, new), key=self.catalogue.index)))
        return sets

    def _merits(self, sets: list[RuleSet], _: int) -> list[tuple[bool, float]]:
        """Higher is better. Only two of a kind count, and at last one, so that it stays broad."""
        scores = self.screening.play(sets, self.screening.stage_for(len(sets)))
        distances = dict.fromkeys(sets, math.inf)
        distances |= {
            rules: self._distance(rules, scores[rules]) for rules in sets if rules in scores
        }
        most_alike = 1 if len(sets) <= 3 * self.survivors else 2
        seen: Counter[frozenset[str]] = Counter()
        merits = {}
        for rules in sorted(sets, key=distances.__getitem__):
            seen[kinds_of(rules)] += 1
            merits[rules] = (
                rules in scores and seen[kinds_of(rules)] <= most_alike,
                -distances[rules],
            )
        return [merits[rules] for rules in sets]
