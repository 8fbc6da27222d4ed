"""A beam search over sets of house rules, one more sentence at each level.

Every set is played whole. A level screens many sets at a few tables, plays the best of those again
at more, and extends only the best of these, and only by rules that help where they are weak.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from experiments.advice.check import CheckResult, Use, examine
from experiments.advice.judging.criteria import Sample, TableEvidence
from experiments.advice.judging.standing import by_criterion, passes_of
from experiments.advice.searching.house_rule import HouseRule, RuleSet, joined, kind_of
from experiments.core.study import Study
from sim.errors import InputError, StrategyError

BEAMS = {"quick": 1, "normal": 3, "thorough": 6}
# From a screening to its heat, for each place in the beam: at least so many sets, and at most.
FEWEST_PROMOTED, MOST_PROMOTED = 2, 4
SPARE = 0.1  # beyond the share of tables needed; a criterion that passes with less is still weak
ROUGH_ERROR = 0.5  # steps by which a figure from a rough playbook is given the benefit of the doubt


@dataclass(frozen=True)
class Score:
    """How a rule set did in a screening or a heat. Each set of criteria holds the one before."""

    ruled_out: frozenset[str]  # failed beyond doubt
    failed: frozenset[str]
    weak: frozenset[str]
    shortfall: float  # falls as a rule set comes nearer to passing everything


@dataclass
class RuleSearch:
    """What has been tried so far, and how it did. `begin`, then `grow` once for each level."""

    catalogue: Sequence[HouseRule]
    screened: dict[RuleSet, Score] = field(default_factory=dict)
    heats: dict[RuleSet, Score] = field(default_factory=dict)
    # What a full check failed beyond doubt though the heat passed it, as when only fully solved
    # players stall.
    blind_spots: dict[RuleSet, frozenset[str]] = field(default_factory=dict)
    beam: list[RuleSet] = field(default_factory=lambda: [()])
    games: int = 0

    @property
    def tried(self) -> int:
        """How many rule sets were played, the rules as they stand among them."""
        return len(self.screened.keys() | self.heats.keys())

    def begin(self, study: Study, ideas: Sequence[HouseRule]) -> None:
        """A heat for the rules as they stand, and for each of the user's own ideas alone."""
        self.heats |= self._scores([(), *((idea,) for idea in ideas)], "heat", study)

    def grow(self, study: Study) -> None:
        """Screen every way to extend the beam. The best of those in a heat are the next beam."""
        width = BEAMS[study.depth]
        extended = (each for rules in self.beam for each in self._extended(rules))
        sets = [rules for rules in dict.fromkeys(extended) if rules not in self.screened]
        self.screened |= self._scores(sets, "screen", study.stage(0, 0.4, ""))

        scores = {rules: self.screened[rules] for rules in sets if rules in self.screened}
        ranked = self._best_first(scores, each_kind=2)[: MOST_PROMOTED * width]
        hopeful = sum(not self._sure_to_fail(rules, scores[rules]) for rules in ranked)
        promoted = ranked[: max(hopeful, FEWEST_PROMOTED * width)]
        unheard = [rules for rules in promoted if rules not in self.heats]
        self.heats |= self._scores(unheard, "heat", study.stage(0.4, 1, ""))

        scores = {rules: self.heats[rules] for rules in promoted if rules in self.heats}
        self.beam = self._best_first(scores, each_kind=1)[:width]

    def learn(self, rules: RuleSet, result: CheckResult) -> None:
        """Take note of a full check."""
        surely_failed = {name for name in result.failed if not result.criteria[name].close}
        self.blind_spots[rules] = frozenset(surely_failed - self.heats[rules].failed)

    def hopeful(self) -> list[RuleSet]:
        """The sets from the heats that could pass everything, the shortest first."""
        sets = [r for r, score in self.heats.items() if r and not self._sure_to_fail(r, score)]
        return sorted(sets, key=self.brevity)

    def likely_failures(self, rules: RuleSet) -> int:
        """How many criteria a set from the heats will probably fail in a full check."""
        return len(self.heats[rules].failed | self._inherited_faults(rules))

    def brevity(self, rules: RuleSet) -> tuple[int, ...]:
        """Sorts the fewest sentences first, then the shortest, then in the catalogue's order."""
        letters = sum(len(rule.sentence) for rule in rules)
        return len(rules), letters, *map(self.catalogue.index, rules)

    def _sure_to_fail(self, rules: RuleSet, score: Score) -> bool:
        return bool(score.ruled_out or self._inherited_faults(rules))

    def _inherited_faults(self, rules: RuleSet) -> set[str]:
        """The blind spots of any part of this set, less those that the rest of it may help."""
        faults: set[str] = set()
        for part, names in self.blind_spots.items():
            if set(part) <= set(rules):
                added = [rule for rule in rules if rule not in part]
                faults |= {name for name in names if not any(r.may_help([name]) for r in added)}
        return faults

    def _best_first(self, scores: Mapping[RuleSet, Score], each_kind: int) -> list[RuleSet]:
        """With no more than so many of each kind, so that the search stays broad."""

        def merit(rules: RuleSet) -> tuple[float, ...]:
            score = scores[rules]
            return self._sure_to_fail(rules, score), score.shortfall, *self.brevity(rules)

        kept: list[RuleSet] = []
        for rules in sorted(scores, key=merit):
            if sum(kind_of(other) == kind_of(rules) for other in kept) < each_kind:
                kept.append(rules)
        return kept

    def _extended(self, rules: RuleSet) -> list[RuleSet]:
        weak = self.heats[rules].weak | self._inherited_faults(rules)
        sets = []
        for rule in self.catalogue:
            # A rule of a kind that the set has takes its twin's place, since the best number
            # depends on the other rules.
            kept = [other for other in rules if other.name != rule.name]
            clashes = joined(kept).keys() & rule.changes.keys()
            if rule.may_help(weak) and rule not in rules and not clashes:
                sets.append(tuple(sorted((*kept, rule), key=self.catalogue.index)))
        return sets

    def _scores(self, sets: Collection[RuleSet], use: Use, study: Study) -> dict[RuleSet, Score]:
        scores = {}
        for rules, stage in zip(sets, study.parts(len(sets)), strict=True):
            try:
                evidence = examine(stage, study.settings.changed(joined(rules)), use)
            except StrategyError:
                raise
            except InputError:  # two rules that cannot stand together
                if not rules:
                    raise
                continue
            self.games += evidence.games
            scores[rules] = _score(evidence, study.thresholds.tables)
        return scores


def _score(evidence: TableEvidence, needed: float) -> Score:
    ruled_out, failed, weak, shortfall = set(), set(), set(), 0.0
    aim = min(needed + SPARE, 1)
    for name, samples in by_criterion(evidence).items():
        shares = np.array([passes_of(sample).value for sample in samples])
        misses = [max(s.criterion.miss(figure), 0) for s in samples for figure in s.figures]
        shortfall += np.maximum(aim - shares, 0).mean() + np.mean(misses) / 2
        if shares.min() < aim:
            weak.add(name)
        if shares.min() < needed:
            failed.add(name)
            if min(map(_best_case, samples)) < needed:
                ruled_out.add(name)
    return Score(frozenset(ruled_out), frozenset(failed), frozenset(weak), float(shortfall))


def _best_case(sample: Sample) -> float:
    """The largest share of tables that a full check could well pass."""
    if sample.approximate:
        (low, high), error = sample.criterion.band, ROUGH_ERROR * sample.criterion.step
        lenient = replace(sample.criterion, band=(low - error, high + error))
        sample = replace(sample, criterion=lenient)
    return passes_of(sample).high
