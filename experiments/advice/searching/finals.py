"""The rule sets that are judged in full, their order, and whether chance decided it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from experiments.advice.check import CheckResult, check
from experiments.advice.searching.candidate import failures
from experiments.advice.searching.house_rule import RuleSet, joined, kind_of
from experiments.advice.searching.search import RuleSearch
from experiments.advice.shapes import CriterionStanding, ShareOfTables
from experiments.core.study import Study

SHOWN = 3  # the best, and two alternatives
MOST_AT_A_LEVEL, MOST_AT_THE_END = 4, 3  # full checks
WIDE_OPEN = 0.5  # an interval of tables as wide as this comes of a figure that is alike at all

Rank = tuple[int, ...]  # the lowest leads


class Failures(NamedTuple):
    """The criteria that a rule set fails: in this run, and if each toss-up went either way."""

    found: frozenset[str]
    at_best: frozenset[str]
    at_worst: frozenset[str]


@dataclass
class Finals:
    """Begins with the rules as they stand, which are the empty set of house rules."""

    search: RuleSearch
    written: CheckResult
    needed: float  # the share of tables at which a criterion must hold
    results: dict[RuleSet, CheckResult] = field(default_factory=dict)
    failures: dict[RuleSet, Failures] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._enter((), self.written)

    @property
    def leader(self) -> RuleSet:
        return min(self.results, key=self._rank)

    def is_settled(self, sentences: int) -> bool:
        """Whether sets of more than so many sentences are of no use.

        A leader that passes is worth one more level if it only just does, or if there is no
        alternative in sight that passes too.
        """
        leader = self.failures[self.leader]
        if leader.found:
            return False
        if sentences > len(self.leader):
            return True
        passing = [rules for rules in self.shown() if not self.failures[rules].found]
        passing += [
            rules
            for rules in self.search.heats
            if not self.search.likely_failures(rules) and self._is_new(rules)
        ]
        return not leader.at_worst and len(passing) > 1

    def challenge(self, study: Study) -> None:
        """Judge the shortest sets that could pass, as long as a pass would put one in the lead."""
        stages = study.parts(MOST_AT_A_LEVEL)
        for rules in sorted(self.search.heats.keys() - self.results, key=self.search.brevity):
            if stages and self.search.is_hopeful(rules) and self._would_lead(rules, failing=0):
                stage = stages.pop(0)
                self.search.replay_solved(stage.fresh("search").stage(0, 0.5, ""), rules)
                if self.search.is_hopeful(rules):
                    self._judge(stage.stage(0.5, 1, ""), rules)

    def complete(self, study: Study) -> None:
        """Judge the likeliest of the rest, if they may lead or be a better alternative."""
        search, stages = self.search, study.parts(MOST_AT_THE_END)
        for rules in sorted((r for r in search.heats if r not in self.results), key=search.promise):
            failing = search.likely_failures(rules)
            if stages and (self._would_lead(rules, failing) or self._would_show(rules, failing)):
                self._judge(stages.pop(0), rules)

    def rivals(self) -> list[RuleSet]:
        """Those that would lead if the toss-ups went their way. With any, it is a tie."""
        leader = self.leader
        bar = self._rank_if(leader, len(self.failures[leader].at_worst))
        return [
            rules
            for rules in sorted(self.results, key=self._rank)
            if rules != leader and self._rank_if(rules, len(self.failures[rules].at_best)) < bar
        ]

    def shown(self) -> list[RuleSet]:
        """The leader, its nearest rival in a tie, and the best that differ from these, in order."""
        shown = [self.leader, *[rules for rules in self.rivals() if rules][:1]]
        for rules in sorted(self.results, key=self._rank):
            if rules and not any(self._adds_nothing(rules, other) for other in shown):
                shown.append(rules)
        return sorted(shown[:SHOWN], key=self._rank)

    def _judge(self, study: Study, rules: RuleSet) -> None:
        self._enter(rules, check(study, study.settings.changed(joined(rules))))

    def _enter(self, rules: RuleSet, result: CheckResult) -> None:
        found = frozenset(failures(result, self.written))
        near = {name for name, each in result.criteria.items() if is_toss_up(each, self.needed)}
        self.results[rules] = result
        self.failures[rules] = Failures(found, found - (near & set(result.failed)), found | near)
        if rules in self.search.heats:
            self.search.learn(rules, result)

    def _rank(self, rules: RuleSet) -> Rank:
        return self._rank_if(rules, len(self.failures[rules].found))

    def _rank_if(self, rules: RuleSet, failing: int) -> Rank:
        """Of two sets that are equally short, the one without a toss-up leads."""
        sentences, letters, *places = self.search.brevity(rules)
        judged = self.failures.get(rules)
        has_toss_up = judged is not None and judged.at_best != judged.at_worst
        return failing, sentences, letters, has_toss_up, *places

    def _would_lead(self, rules: RuleSet, failing: int) -> bool:
        """Whether, failing so many criteria, it would beat each finalist at that one's worst."""
        return all(
            self._rank_if(rules, failing) < self._rank_if(other, len(each.at_worst))
            for other, each in self.failures.items()
        )

    def _would_show(self, rules: RuleSet, failing: int) -> bool:
        """Whether it would fill a gap among the alternatives, or be much better than the last."""
        shown = self.shown()
        has_room = len(shown) < SHOWN or failing + 1 < len(self.failures[shown[-1]].found)
        return has_room and self._is_new(rules)

    def _is_new(self, rules: RuleSet) -> bool:
        """Neither a finalist with another number, nor one that passes with more added."""
        return not any(
            kind_of(other) == kind_of(rules) or (set(other) < set(rules) and not each.at_worst)
            for other, each in self.failures.items()
        )

    def _adds_nothing(self, rules: RuleSet, other: RuleSet) -> bool:
        """Whether `rules` are `other` with another number, or with more that cures nothing."""
        cures = self.failures[other].at_worst - self.failures[rules].at_worst
        return kind_of(other) == kind_of(rules) or (set(other) < set(rules) and not cures)


def is_toss_up(standing: CriterionStanding, needed: float) -> bool:
    """Whether another run could well turn it over: the line is within one standard error.

    That is half of the way to the end of the 95% interval, which treats the tables as independent.
    Being evenly spread, they vary less than that from run to run.
    """
    shares = [group.passes for group in standing.groups.values()] or [standing.passes]
    lows, highs = zip(*map(_likely_range, shares), strict=True)
    return bool(min(lows) < needed <= min(highs))


def _likely_range(share: ShareOfTables) -> tuple[float, float]:
    if share.high - share.low > WIDE_OPEN:
        return share.low, share.high
    return (share.low + share.value) / 2, (share.value + share.high) / 2
