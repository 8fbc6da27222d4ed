"""A beam search over sets of house rules, one more sentence at each level.

Every set is played whole. A level screens many sets at a few tables, plays the best of those again
at more, and extends only the best of these, and only by rules that help where they are weak.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from experiments.advice.check import Use, examine
from experiments.advice.judging.criteria import TableEvidence
from experiments.advice.judging.standing import by_criterion, passes_of
from experiments.advice.searching.house_rule import HouseRule, joined
from experiments.core.study import Study
from sim.errors import InputError, StrategyError

RuleSet = tuple[HouseRule, ...]  # in the catalogue's order

MOST_SENTENCES = 5
BEAMS = {"quick": 1, "normal": 3, "thorough": 6}  # twice as many go from a screening to its heat
SEARCH_ON_TO = 2  # sentences, even if fewer will do, so that there are alternatives
SPARE = 0.1  # beyond the share of tables needed, so that what passes here still does on fresh ones


@dataclass(frozen=True)
class Score:
    failed: tuple[str, ...]
    weak: tuple[str, ...]  # failed, or passed with nothing to spare
    shortfall: float  # falls as a rule set comes nearer to passing everything


def kind_of(rules: RuleSet) -> frozenset[str]:
    """Rule sets of one kind differ only in a number, such as the share of cards turned back."""
    return frozenset(rule.name for rule in rules)


def size_of(rules: RuleSet) -> tuple[int, int]:
    return len(rules), sum(len(rule.sentence) for rule in rules)


@dataclass
class RuleSearch:
    study: Study
    catalogue: Sequence[HouseRule]
    ideas: Sequence[HouseRule]  # the user's own, which are in the catalogue too
    screened: dict[RuleSet, Score] = field(default_factory=dict)
    heats: dict[RuleSet, Score] = field(default_factory=dict)
    games: int = 0

    def run(self) -> list[RuleSet]:
        """The best of each kind of rule set that reached a heat, the most promising first."""
        # The user's own ideas are never screened out unheard.
        alone: list[RuleSet] = [(), *((idea,) for idea in self.ideas)]
        self.heats = self._scores(alone, "heat", self.study.stage(0, 0, "Searching"))
        beam: list[RuleSet] = [()]
        width = BEAMS[self.study.depth]
        for size, stage in enumerate(self.study.parts(MOST_SENTENCES), start=1):
            sets = [
                each for rules in beam for each in self._extended(rules, self.heats[rules].weak)
            ]
            beam = self._best_of(sets, 2 * width, stage)[:width]
            if size >= SEARCH_ON_TO and any(not self.heats[r].weak for r in self.heats if r):
                break
        finalists = [rules for rules in _best_of_kinds(self.heats, each=1) if rules]
        return sorted(finalists, key=self.promise)

    def mend(self, rules: RuleSet, failed: Sequence[str]) -> list[RuleSet]:
        """The best two next steps for a set whose full check failed where its heat did not."""
        unforeseen = [name for name in failed if name not in self.heats[rules].failed]
        sets = self._extended(rules, unforeseen)
        return self._best_of(sets, 2 * BEAMS[self.study.depth], self.study.stage(1, 1, ""))[:2]

    def _best_of(self, sets: Sequence[RuleSet], promoted: int, study: Study) -> list[RuleSet]:
        new = [rules for rules in dict.fromkeys(sets) if len(rules) <= MOST_SENTENCES]
        screened = self._scores(
            [r for r in new if r not in self.screened], "screen", study.stage(0, 0.5, "")
        )
        self.screened |= screened
        best = _best_of_kinds({r: self.screened[r] for r in new if r in self.screened}, each=2)[
            :promoted
        ]
        self.heats |= self._scores(
            [r for r in best if r not in self.heats], "heat", study.stage(0.5, 1, "")
        )
        return _best_of_kinds({r: self.heats[r] for r in best if r in self.heats}, each=1)

    def promise(self, rules: RuleSet) -> tuple[float, ...]:
        """The order in which sets that reached a heat deserve a full check."""
        score = self.heats[rules]
        # A heat can fail a check by chance, so the user's own idea gets the benefit of the doubt.
        is_near_idea = len(rules) == len(score.failed) == 1 and rules[0] in self.ideas
        if score.failed and not is_near_idea:
            return len(score.failed), round(score.shortfall, 1), *size_of(rules)
        return 0, *size_of(rules)

    def _extended(self, rules: RuleSet, weak: Sequence[str]) -> list[RuleSet]:
        sets = []
        for rule in self.catalogue:
            helps = set(weak).intersection(rule.helps) if rule.helps else weak
            # A rule of a kind that the set has takes its twin's place, since the best number
            # depends on the other rules.
            kept = [other for other in rules if other.name != rule.name]
            if helps and rule not in rules and not joined(kept).keys() & rule.changes.keys():
                sets.append(tuple(sorted((*kept, rule), key=self.catalogue.index)))
        return sets

    def _scores(self, sets: Sequence[RuleSet], use: Use, study: Study) -> dict[RuleSet, Score]:
        scores = {}
        for rules, stage in zip(sets, study.parts(len(sets)), strict=True):
            try:
                evidence = examine(stage, study.settings.changed(joined(rules)), use)
            except StrategyError:
                raise
            except InputError:  # two rules that cannot stand together
                continue
            self.games += evidence.games
            scores[rules] = _score(evidence, study.thresholds.tables)
        return scores


def _score(evidence: TableEvidence, needed: float) -> Score:
    failed, weak, shortfall = [], [], 0.0
    aim = min(needed + SPARE, 1)
    for name, samples in by_criterion(evidence).items():
        shares = np.array([passes_of(sample).value for sample in samples])
        misses = [max(s.criterion.miss(figure), 0) for s in samples for figure in s.figures]
        shortfall += np.maximum(aim - shares, 0).mean() + np.mean(misses) / 2
        if shares.min() < needed:
            failed.append(name)
        if shares.min() < aim:
            weak.append(name)
    return Score(tuple(failed), tuple(weak), float(shortfall))


def _best_of_kinds(scores: dict[RuleSet, Score], each: int) -> list[RuleSet]:
    """By shortfall, with no more than `each` of one kind, so that the search stays broad."""
    kept: list[RuleSet] = []
    for rules in sorted(scores, key=lambda rules: (scores[rules].shortfall, size_of(rules))):
        if sum(kind_of(other) == kind_of(rules) for other in kept) < each:
            kept.append(rules)
    return kept
