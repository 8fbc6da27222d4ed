"""A best-first search over sets of house rules.

Each step takes the most promising set that it has not yet extended, and screens every set that is
one rule away from it, by successive halving. The survivors get a draft check.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from statistics import fmean
from typing import NamedTuple

import numpy as np

from experiments.advice.character import Middles, bounds
from experiments.advice.check import CheckResult, judged
from experiments.advice.evidence import Evidence, Sample, examine, within
from experiments.advice.house_rules import HouseRule, RuleSet, applied, kinds_of
from experiments.advice.passing import standard_error
from experiments.core.goals import LARGEST_MARGIN, Goal, wanted
from experiments.core.measures import Budget
from experiments.core.session import Study
from experiments.core.thresholds import Thresholds
from sim.config.settings import Settings
from sim.engine.budget import successive_halving
from sim.errors import InputError, StrategyError

MOST_SENTENCES = 5
SPARE = 0.1  # of the tables; a check that passes with less to spare may fail at another seed
# A set's burden is counted in steps of character lost. A sentence weighs as much as one step.
NARROWEST_PASS = 1.5  # the steps that a check weighs if it has nothing to spare
GAIN_WEIGHT = 0.1  # of a step of character gained; too little to earn a sentence by itself
BURDEN_WEIGHT = 0.05  # where it weighs 1 that every table misses a check by one step
HARSH = 5  # steps of character lost, from which a set that passes is worth a wider search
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
    lacking: Mapping[str, float]  # for each weak check, the tables that it needs to be safe
    shortfalls: Mapping[str, float]  # by check: the steps by which tables miss it, on average
    margins: Mapping[str, float]  # the same, but tables that pass count as negative
    missed: Mapping[str, float]  # steps beyond each bound on character, or goal, that it misses
    loss: float  # steps of character


def missed_goals(baseline: CheckResult, middles: Middles, thresholds: Thresholds) -> list[Goal]:
    """The bounds on character, and the designer's goals, that these figures lie outside."""
    return [goal for goal in bounds(baseline, thresholds) if goal.miss(middles.get(goal.name))]


class Baseline(NamedTuple):
    """The rules as given, at one stage."""

    evidence: Evidence
    result: CheckResult


def _score(evidence: Evidence, baseline: Baseline, thresholds: Thresholds) -> Score:
    checks, needed, middles = evidence.checks(), thresholds.tables, evidence.middles

    def worst_group(figure: Callable[[Sample], float]) -> dict[str, float]:
        return {name: max(map(figure, samples)) for name, samples in checks.items()}

    lacking = worst_group(lambda sample: _tables_lacking(sample, needed))
    missed = missed_goals(baseline.result, middles, thresholds)
    return Score(
        failed=frozenset(
            name for name, each in checks.items() if any(s.passes.value < needed for s in each)
        ),
        lacking={name: tables for name, tables in lacking.items() if tables},
        shortfalls=worst_group(_shortfall),
        margins=worst_group(lambda sample: sample.mean_margin),
        missed={goal.name: goal.margin(middles.get(goal.name)) for goal in missed},
        loss=_character_lost(baseline.evidence, evidence),
    )


def _character_lost(before: Evidence, after: Evidence) -> float:
    """In steps: half by all the tables, and half by the fifth of them that lose the most.

    Tables are paired by rank, so that their noise is not taken for an uneven loss.
    """
    lost, now = 0.0, after.by_measure()
    for name, (sample, *_) in before.by_measure().items():
        if (character := sample.measure.character) and name in now:
            old, new = (
                sorted(figure.value for figure in each.figures if figure.value is not None)
                for each in (sample, now[name][0])
            )
            losses = sorted(map(character.loss, old, new)) or [0.0]
            worst_fifth = losses[len(losses) * 4 // 5 :]
            steps = (fmean(losses) + fmean(worst_fifth)) / 2
            steps = min(max(steps, -LARGEST_MARGIN), LARGEST_MARGIN)
            lost += steps if steps > 0 else GAIN_WEIGHT * steps
    return lost


def _shortfall(sample: Sample) -> float:
    """Less half a standard error, so that noise adds little. An estimate needs a step to spare."""
    errors = np.array(list(map(standard_error, sample.figures))) / sample.goal.step
    doubt = -1 if sample.approximate else np.minimum(errors, LARGEST_MARGIN) / 2
    return float(np.maximum(np.subtract(sample.margins, doubt), 0).mean())


def _tables_lacking(sample: Sample, needed: float) -> float:
    if sample.passes.value < needed or len(sample.figures) > 1:
        return max(min(needed + SPARE, 1) - sample.passes.value, 0)
    # A figure that is the same at every table is unsafe only by its own noise.
    return SPARE if sample.passes.low < needed else 0


def _burden(rules: RuleSet, score: Score) -> float:
    return score.loss + len(rules)


@dataclass
class Screening:
    """Plays each rule set once at each stage. The last stage is a draft check."""

    study: Study
    stages: Sequence[Stage]
    scores: dict[Stage, dict[RuleSet, Score]] = field(default_factory=dict)
    baselines: dict[Stage, Baseline] = field(default_factory=dict)
    drafts: dict[RuleSet, Evidence] = field(default_factory=dict)
    unsolved: set[RuleSet] = field(default_factory=set)  # no solver handles these
    tried: set[RuleSet] = field(default_factory=set)
    games: int = 0

    @property
    def last(self) -> Stage:
        return self.stages[-1]

    def stage_for(self, sets: int, draft: bool = True) -> Stage:
        """The closest look that so many sets can be given, which may be a `draft` check."""
        stages = self.stages if draft else self.stages[:-1]
        return [stage for stage in stages if sets <= stage.most_sets][-1]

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
                result = judged(self.study, self.study.settings, evidence)
                self.baselines[stage] = Baseline(evidence, result)
            scores[rules] = _score(evidence, self.baselines[stage], self.study.thresholds)
            if self.is_unproved(rules):
                self._keep_failures_of_the_baseline(rules, stage)
        return scores

    def is_unproved(self, rules: RuleSet) -> bool:
        """Players who have lost their solver may pass a check only because they play badly."""
        return rules in self.unsolved and () not in self.unsolved

    def _keep_failures_of_the_baseline(self, rules: RuleSet, stage: Stage) -> None:
        own, given = self.scores[stage][rules], self.scores[stage][()]
        shortfalls = {name: given.shortfalls[name] for name in given.failed}
        self.scores[stage][rules] = replace(own, shortfalls=dict(own.shortfalls) | shortfalls)
        self.add_faults(rules, stage, given.failed)

    def add_faults(
        self, rules: RuleSet, stage: Stage, failed: Iterable[str], missed: Iterable[str] = ()
    ) -> None:
        """Checks and goals that the set is known to fail, whatever this stage showed."""
        score = self.scores[stage][rules]
        unforeseen = frozenset(failed) - score.failed
        self.scores[stage][rules] = replace(
            score,
            failed=score.failed | unforeseen,
            lacking=dict(score.lacking) | dict.fromkeys(unforeseen, 2 * SPARE),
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
        """Best first: by faults, then by burden and narrow passes, by character, and by letters."""
        scores = self.scores
        return sorted(scores, key=lambda rules: self._rank(rules, scores[rules]))

    def run(self, most_steps: int) -> None:
        """Until a step finds no better set. Two such steps, if it has found none that passes."""
        idle_steps, first_leader = 0, self.ranked[0]
        for _ in range(most_steps):
            leader, nearest, is_first = self.ranked[0], self._nearest(), not self.extended
            self._step()
            has_gained = self.ranked[0] != leader or self._nearest() < nearest - PROGRESS
            idle_steps = 0 if has_gained or is_first else idle_steps + 1
            has_found = leader != first_leader and not any(self.faults(self.scores[leader]))
            if idle_steps >= (1 if has_found else 2):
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
        narrowness = sum((tables / SPARE) ** 2 for tables in score.lacking.values())
        burden = _burden(rules, score) + NARROWEST_PASS * narrowness
        return (
            *faults,
            round(2 * burden),
            round(2 * score.loss),
            letters,
            *map(self.catalogue.index, rules),
        )

    def _distance(self, rules: RuleSet, score: Score, by_tables: bool = True) -> float:
        """From a set that passes everything, changes nothing and loses nothing.

        The first stage has too few tables to be judged `by_tables`.
        """
        distance = sum(score.shortfalls.values()) + BURDEN_WEIGHT * _burden(rules, score)
        if self.bounded:
            distance += sum(score.missed.values()) / 2
        if by_tables:
            distance += sum(score.lacking.values()) + self.bounded * len(score.missed) / 2
        return distance

    def _nearest(self) -> float:
        return min(self._distance(rules, score) for rules, score in self.scores.items())

    def _step(self) -> None:
        scores = self.scores
        waiting = [rules for rules in scores if self.extended.get(rules) != scores[rules]]
        if not waiting:
            return
        parent = min(waiting, key=lambda rules: self._distance(rules, scores[rules]))
        if () not in self.extended:
            parent = ()
        elif (leader := self.ranked[0]) in waiting and not any(self.faults(scores[leader])):
            parent = leader
        self.extended[parent] = scores[parent]
        sets = [rules for rules in self._neighbours(parent, scores[parent]) if rules not in scores]
        survivors = successive_halving(sets, partial(self._merits, parent), keep=self.survivors)
        if not any(self.faults(scores[parent])):
            # Draft checks are dear, and a set that passes is only replaced by a better one.
            *merits, own = self._merits(parent, [*survivors, parent], 0)
            survivors = [
                rules for rules, merit in zip(survivors, merits, strict=True) if merit > own
            ]
        self.screening.play(survivors, self.screening.last)

    def _neighbours(self, rules: RuleSet, score: Score) -> list[RuleSet]:
        """With one rule fewer, one in place of its like, or one more that may help."""
        sets = [tuple(rule for rule in rules if rule is not dropped) for dropped in rules]
        # No rule says whether it helps a goal, or a check that is new to the catalogue.
        known = {name for rule in self.catalogue for name in rule.helps}
        try_any = (self.bounded and score.missed) or score.failed - known
        for new in self.catalogue:
            kept = [old for old in rules if old.changes.keys().isdisjoint(new.changes)]
            may_add = len(rules) < MOST_SENTENCES and (try_any or new.may_help(score.lacking))
            if len(kept) < len(rules) or may_add:
                sets.append(tuple(sorted((*kept, new), key=self.catalogue.index)))
        if score.loss >= HARSH and not any(self.faults(score)):
            sets += self._exchanges(rules)
        return list(dict.fromkeys(sets))

    def _exchanges(self, rules: RuleSet) -> Iterator[RuleSet]:
        """With one rule exchanged for any on other keys that helps with nothing more."""
        for old, new in product(rules, self.catalogue):
            kept = [rule for rule in rules if rule is not old]
            is_free = all(rule.changes.keys().isdisjoint(new.changes) for rule in rules)
            if is_free and set(new.helps) <= set(old.helps):
                yield tuple(sorted((*kept, new), key=self.catalogue.index))

    def _merits(self, parent: RuleSet, sets: list[RuleSet], _: int) -> list[tuple[bool, float]]:
        """Higher is better. At first only two of a kind count, so that the search stays broad."""
        stage = self.screening.stage_for(len(sets), draft=False)
        scores = self.screening.play([parent, *sets], stage)
        distances = dict.fromkeys(sets, math.inf)
        for rules in filter(scores.__contains__, sets):
            seen = self._distance(rules, scores[rules], stage != self.screening.stages[0])
            distances[rules] = seen + self._inherited_shortfall(rules, parent, scores)
        alike: Counter[frozenset[str]] = Counter()
        merits = {}
        for rules in sorted(sets, key=distances.__getitem__):
            alike[kinds_of(rules)] += 1
            merits[rules] = rules in scores and alike[kinds_of(rules)] <= 2, -distances[rules]
        return [merits[rules] for rules in sets]

    def _inherited_shortfall(
        self, rules: RuleSet, parent: RuleSet, screened: Mapping[RuleSet, Score]
    ) -> float:
        """A guess at what is left of the faults that only the parent's draft check could see.

        A fault is halved by a new kind of rule that may help, and by each step of margin gained.
        """
        drafted, before, after = self.extended[parent], screened[parent], screened[rules]
        added = [rule for rule in rules if rule.name not in kinds_of(parent)]
        left = 0.0
        for name, tables in drafted.lacking.items():
            unseen = tables + drafted.shortfalls.get(name, 0) - before.shortfalls.get(name, 0)
            halvings = before.margins.get(name, 0) - after.margins.get(name, 0)
            halvings += any(rule.may_help([name]) for rule in added)
            left += max(unseen, 0) / 2 ** max(halvings, -1)
        return left
