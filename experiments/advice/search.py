"""A beam search over sets of house rules, one more sentence at each level.

Every set is played whole. A level screens many sets at a few tables, plays the best of those again
at more, and extends only the best of these, and only by rules that help where they are weak.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from experiments.advice.check import CheckResult
from experiments.advice.evidence import Evidence, examine, within
from experiments.advice.house_rules import HouseRule, RuleSet, joined, kind_of
from experiments.core.measures import Budget
from experiments.core.session import Study
from sim.errors import InputError, StrategyError

BEAMS = {"quick": 1, "normal": 3, "thorough": 6}
# From a screening to its heat, for each place in the beam: at least so many sets, and at most.
FEWEST_PROMOTED, MOST_PROMOTED = 2, 6
SPARE = 0.1  # beyond the share of tables needed; a criterion that passes with less is still weak
MOST_NEAR_MISSES = 2  # criteria that a set may fail by chance, and still deserve a full check
BUDGETS = {
    "screen": Budget(8, 300, adapts=False, sizes=(), own=False),
    "heat": Budget(16, 800, sizes=(3,), own=False),
    "solved_heat": Budget(16, 800, own=False),
}


@dataclass(frozen=True)
class Score:
    """How a rule set did in a screening or a heat."""

    approximate: bool  # some players had only a rough playbook, or fell back from a solver
    beyond_solver: bool  # they would fall back in a full check too
    hopeless: bool  # no luck in a full check would let it pass everything
    ruled_out: frozenset[str]  # the criteria that it fails beyond doubt
    failed: frozenset[str]
    weak: frozenset[str]  # failed, or passed with nothing to spare
    shortfall: float  # falls as a rule set comes nearer to passing everything


class BlindSpot(NamedTuple):
    """A criterion that a heat did not rule out and a closer look did, as when only fully solved
    players stall. It is taken to fail in any set that does just the same to help it.
    """

    criterion: str
    helped_by: RuleSet

    @classmethod
    def of(cls, criterion: str, rules: RuleSet) -> "BlindSpot":
        return cls(criterion, tuple(rule for rule in rules if rule.may_help([criterion])))


@dataclass
class RuleSearch:
    """What has been tried so far, and how it did. `begin`, then `grow` once for each level."""

    catalogue: Sequence[HouseRule]
    screened: dict[RuleSet, Score] = field(default_factory=dict)
    heats: dict[RuleSet, Score] = field(default_factory=dict)
    blind_spots: set[BlindSpot] = field(default_factory=set)
    passed: list[RuleSet] = field(default_factory=list)  # beyond doubt, so that more adds nothing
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
        sets = [
            rules
            for rules in dict.fromkeys(extended)
            if rules not in self.screened and not any(set(p) < set(rules) for p in self.passed)
        ]
        self.screened |= self._scores(sets, "screen", study.stage(0, 0.4, ""))

        scores = {rules: self.screened[rules] for rules in sets if rules in self.screened}
        ranked = self._best_first(scores, each_kind=2)[: MOST_PROMOTED * width]
        hopeful = sum(not self._sure_to_fail(rules, scores[rules]) for rules in ranked)
        promoted = ranked[: max(hopeful, FEWEST_PROMOTED * width)]
        unheard = [rules for rules in promoted if rules not in self.heats]
        self.heats |= self._scores(unheard, "heat", study.stage(0.4, 1, ""))

        scores = {rules: self.heats[rules] for rules in promoted if rules in self.heats}
        self.beam = self._best_first(scores, each_kind=1)[:width]

    def replay_solved(self, study: Study, rules: RuleSet) -> None:
        """Play its heat again with fully solved players, if it had rough ones."""
        rough = self.heats[rules]
        if rough.approximate:
            self.heats |= self._scores([rules], "solved_heat", study)
            unforeseen = self.heats[rules].ruled_out - rough.ruled_out
            self.blind_spots |= {BlindSpot.of(name, rules) for name in unforeseen}

    def learn(self, rules: RuleSet, result: CheckResult) -> None:
        """Take note of a full check."""
        if all(each.passed and not each.close for each in result.criteria.values()):
            self.passed.append(rules)
        for name in result.failed:
            if not result.criteria[name].close and name not in self.heats[rules].ruled_out:
                self.blind_spots.add(BlindSpot.of(name, rules))

    def is_hopeful(self, rules: RuleSet) -> bool:
        """Whether a set from the heats could pass everything in a full check."""
        return not self._sure_to_fail(rules, self.heats[rules])

    def likely_failures(self, rules: RuleSet) -> int:
        """How many criteria a set from the heats will probably fail in a full check.

        One near miss is put down to the heat's few tables. Otherwise a set would be passed over
        for itself with a needless sentence added.
        """
        score = self.heats[rules]
        if self.is_hopeful(rules) and len(score.failed) == 1 and not score.approximate:
            return 0
        return len(score.failed | self._inherited_faults(rules))

    def promise(self, rules: RuleSet) -> tuple[float, ...]:
        """Sorts the sets from the heats, the likeliest to pass with few sentences first."""
        return self.likely_failures(rules), len(rules), self.heats[rules].shortfall

    def brevity(self, rules: RuleSet) -> tuple[int, ...]:
        """Sorts the fewest sentences first, then the shortest, then in the catalogue's order."""
        letters = sum(len(rule.sentence) for rule in rules)
        return len(rules), letters, *map(self.catalogue.index, rules)

    def _sure_to_fail(self, rules: RuleSet, score: Score) -> bool:
        return score.hopeless or bool(self._inherited_faults(rules))

    def _inherited_faults(self, rules: RuleSet) -> set[str]:
        """The criteria that a closer look has shown it to fail, or sets that are like it."""
        names = {spot.criterion for spot in self.blind_spots}
        return {name for name in names if BlindSpot.of(name, rules) in self.blind_spots}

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

    def _scores(self, sets: Collection[RuleSet], use: str, study: Study) -> dict[RuleSet, Score]:
        scores = {}
        for rules, stage in zip(sets, study.parts(len(sets)), strict=True):
            try:
                evidence = examine(
                    stage, study.settings.changed(joined(rules)), within(study, BUDGETS[use])
                )
            except StrategyError:
                raise
            except InputError:  # two rules that cannot stand together
                if not rules:
                    raise
                continue
            self.games += evidence.games
            scores[rules] = self._vouched(_score(evidence, study.thresholds.tables))
        return scores

    def _vouched(self, score: Score) -> Score:
        """Players who fall back from a solver cure nothing that solved ones failed."""
        written = self.heats.get(())
        if written and written.failed and score.beyond_solver and not written.beyond_solver:
            return replace(score, hopeless=True, failed=score.failed | written.failed)
        return score


def _score(evidence: Evidence, needed: float) -> Score:
    ruled_out, failed, weak = set(), set(), set()
    near_misses, shortfall = 0, 0.0
    aim = min(needed + SPARE, 1)
    for name, samples in evidence.checks().items():
        shares = np.array([sample.passes.value for sample in samples])
        misses = [max(margin, 0) for s in samples for margin in s.margins]
        shortfall += np.maximum(aim - shares, 0).mean() + np.mean(misses) / 2
        if shares.min() < aim:
            weak.add(name)
        if shares.min() < needed:
            failed.add(name)
            hoped = [sample.passes for sample in samples]
            if any(share.high < needed for share in hoped):
                ruled_out.add(name)
            elif any(share.value < needed for share in hoped):
                near_misses += 1
    hopeless = bool(ruled_out) or near_misses > MOST_NEAR_MISSES
    approximate = any(sample.approximate for sample in evidence.samples)
    return Score(
        approximate,
        evidence.beyond_solver,
        hopeless,
        frozenset(ruled_out),
        frozenset(failed),
        frozenset(weak),
        float(shortfall),
    )
