"""The full check of a search's leader, the sets worth showing beside it, and what each costs."""

from dataclasses import dataclass
from typing import Any

from experiments.advice.character import changes, nearer_to_failing
from experiments.advice.check import CheckResult, check, judged
from experiments.advice.house_rules import (
    HouseRule,
    RuleSet,
    applied,
    differ_in_kind,
    joined,
    kinds_of,
)
from experiments.advice.results import Call, CriterionStanding, RuleChange, ShareOfTables, Trait
from experiments.advice.search import Screening, Search, missed_goals
from experiments.core.measures import amount
from experiments.core.session import Study
from experiments.core.wording import in_100, listed, plural

STEPS_AFTER_A_FAILURE = 2
MOST_FULL_CHECKS = 5  # in one search
SHOWN = 3  # the best, and two alternatives
SIZES = (
    *("Numbers alone", "One sentence", "Two sentences"),
    *("Three sentences", "Four sentences", "Five sentences"),
)
UNPROVED = "no solver handles these rules, so their passes prove nothing"


@dataclass(frozen=True)
class JudgedRuleSet:
    """One of `advise`'s candidates."""

    set: dict[str, Any]  # as --set takes them
    sentences: list[str]
    rules: list[RuleChange]
    gains: list[str]
    costs: list[str]
    size: str  # one of SIZES, or "No change"
    fails: list[str]  # each check that it still fails, in a few words
    price: list[str]  # a sentence for each bound on character, or goal, that it misses
    result: CheckResult  # in the JSON, its fields stand in its place

    @property
    def call(self) -> Call:
        return self.result.call

    @property
    def tables(self) -> int:
        return self.result.tables

    @property
    def criteria(self) -> dict[str, CriterionStanding]:
        return self.result.criteria

    @property
    def character(self) -> dict[str, Trait]:
        return self.result.character


@dataclass
class Finals:
    """Full checks, at tables that played no part in the search."""

    study: Study
    screening: Screening
    results: dict[RuleSet, CheckResult]  # the rules as given are the empty set
    numbers: frozenset[HouseRule] = frozenset()  # those that change only numbers

    def winner(self, search: Search) -> RuleSet:
        """Check the leader in full, and search on for as long as that finds a new fault."""
        for _ in range(MOST_FULL_CHECKS):
            leader = search.ranked[0]
            expected = search.scores[leader]
            self.check_in_full(leader)
            if search.scores[leader] == expected:
                return leader
            if any(search.faults(search.scores[search.ranked[0]])):
                search.run(STEPS_AFTER_A_FAILURE)
        return next(rules for rules in search.ranked if rules in self.results)

    def check_in_full(self, rules: RuleSet) -> None:
        """The search hears only of faults. So while full checks pass, their seed has no say."""
        if rules not in self.results:
            study = self.study.stage(0, 0, "Checking the best so far in full")
            self.results[rules] = check(study, applied(study.settings, rules))
        result = self.results[rules]
        missed = missed_goals(self.results[()], result.middles, self.study.thresholds)
        names = [goal.name for goal in missed]
        self.screening.add_faults(rules, self.screening.last, result.failed, names)

    def is_a_tie(self, winner: RuleSet) -> bool:
        """Whether another seed could well fail the winner, or pass a set that it replaced."""
        for rules, result in self.results.items():
            near = {
                name
                for name, standing in result.criteria.items()
                if is_toss_up(standing, self.study.thresholds.tables)
            }
            if near and near >= set(result.failed) and (rules == winner or result.failed):
                return True
        return False

    def size(self, rules: RuleSet) -> int:
        """A place in SIZES."""
        return 0 if self.numbers.issuperset(rules) else len(rules)

    def best_of_each_size(self, search: Search, winner: RuleSet) -> list[RuleSet]:
        """Smallest first, up to the winner. All sizes if the rules as given won."""
        best = {self.size(winner): winner} if winner else {}
        for rules in search.ranked:
            if rules and (not winner or self.size(rules) < self.size(winner)):
                best.setdefault(self.size(rules), rules)
        return [best[size] for size in sorted(best)]

    def candidate(self, rules: RuleSet) -> JudgedRuleSet:
        """Set beside the rules as given, at the tables where it was itself judged."""
        settings, thresholds = self.study.settings, self.study.thresholds
        if rules in self.results:
            result, given = self.results[rules], self.results[()]
        else:
            result = judged(self.study, applied(settings, rules), self.screening.drafts[rules])
            given = self.screening.baselines[self.screening.last].result
        gains, costs = _changes_in_checks(given, result)
        # A draft's intervals are all wide, so its narrow passes are those that the search found.
        narrow = [name for name, standing in result.criteria.items() if standing.close]
        if rules not in self.results:
            narrow = list(self.screening.scores[self.screening.last][rules].lacking)
        narrow = [
            f'"{result.criteria[name].title}"' for name in narrow if name not in result.failed
        ]
        if narrow:
            costs.append(f"Passing only narrowly: {listed(narrow)}.")
        character = changes(settings.game.name, given.middles, result.middles)
        costs += nearer_to_failing(given, result, thresholds)
        costs += character.costs + _costs_at_the_extremes(given, result)
        if rules:
            costs.append(f"{plural(len(rules), 'sentence')} to learn.")
        worded = [rule.change(settings, rules) for rule in rules]
        missed = missed_goals(given, result.middles, thresholds)
        return JudgedRuleSet(
            set=joined(rules),
            sentences=[change.replacement for change in worded],
            rules=worded,
            gains=gains + character.gains,
            costs=costs,
            size=SIZES[self.size(rules)] if rules else "No change",
            fails=result.faults or [UNPROVED] * self.screening.is_unproved(rules),
            price=[goal.shortfall(result.middles.get(goal.name)) for goal in missed],
            result=result,
        )


def with_alternatives(search: Search, chosen: list[RuleSet]) -> list[RuleSet]:
    """`chosen`, and then the best sets of other kinds. No kind of rule is in all three."""
    scores, shown = search.scores, list(chosen)
    for rules in search.ranked:
        is_no_worse = search.faults(scores[rules]) <= search.faults(scores[()])
        others = [each for each in shown if each]
        if not (rules and is_no_worse and all(differ_in_kind(rules, each) for each in others)):
            continue
        in_all = kinds_of(rules).intersection(*map(kinds_of, shown))
        if len(shown) < SHOWN - 1 or (len(shown) < SHOWN and not in_all):
            shown.append(rules)
    return shown


def _changes_in_checks(given: CheckResult, result: CheckResult) -> tuple[list[str], list[str]]:
    """The gains and the costs."""
    gains, costs = [], []
    for name, now in result.criteria.items():
        before = given.criteria.get(name, now)
        if not now.passed:
            costs.append(f"{'Now' if before.passed else 'Still'} failing: {_shortfall(now)}")
        elif not before.passed:
            gains.append(_change(before, now))
        elif now.passes.high < before.passes.low:
            costs.append(_change(before, now))
    return gains, costs


def _costs_at_the_extremes(given: CheckResult, result: CheckResult) -> list[str]:
    """Losses of character that the middle table hides, at the lowest or highest table in 20."""
    game, costs = given.settings.game.name, []
    for name, now in result.character.items():
        before = given.character.get(name, now)
        ends = (before.middle, now.middle), (before.low, now.low), (before.high, now.high)
        middle, low, high = (changes(game, {name: old}, {name: new}).costs for old, new in ends)
        if now.unit == "minutes":  # that the very quickest games grow longer is no loss
            low = []
        if (low or high) and not middle:
            sentence = (high or low)[0]
            costs.append(f"At some tables, {sentence[0].lower()}{sentence[1:]}")
    return costs


def _shortfall(standing: CriterionStanding) -> str:
    """Of a check that fails."""
    title = f'"{standing.title}"'
    if standing.unit in ("faults", "moves", "life"):
        return f"{title}. {standing.sentence}"
    where = f", and not with {standing.fails_with}" if standing.fails_with else ""
    return f"{title} holds at {in_100(standing.passes.value, 'table')}{where}."


def _change(before: CriterionStanding, now: CriterionStanding) -> str:
    if now.unit == "faults":
        return f"{now.title}."
    if now.unit in ("moves", "life"):
        return (
            f"{now.title}: {amount(now.middle, now.unit)}, not {amount(before.middle, now.unit)}."
        )
    share = in_100(now.passes.value, "table")
    return f"{now.title} at {share}, where it was {100 * before.passes.value:.0f}."


# An interval this wide means that all tables share one figure, so they pass or fail together.
WIDE_OPEN = 0.5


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
