"""The rule sets that are judged in full, their order, and whether chance decided it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from experiments.advice.check import CheckResult, check
from experiments.advice.house_rules import RuleSet, joined, kind_of
from experiments.advice.results import Call, CriterionStanding, RuleChange, ShareOfTables
from experiments.advice.search import RuleSearch
from experiments.core.charting import of_decided
from experiments.core.findings import Figure
from experiments.core.measures import amount
from experiments.core.session import Study
from experiments.core.variants import by_lot, difference, is_clear
from experiments.core.wording import in_100, minutes, plural
from sim.config.settings import Settings

NOTICEABLY = 1.25  # times longer or shorter
BRIEF_MINUTES = 1  # a game is the worse for being shorter only below this
DUEL = "2 casual players"
EDGE = 0.1  # of the quicker player's speed
EDGE_GAMES = 8_000
LESS_OFTEN = 0.05  # the least fall in that player's share that is worth telling


def side_effects(study: Study, written: CheckResult, changed: CheckResult) -> list[str]:
    """A sentence for each that is worth telling."""
    found = [_pace(written, changed)]
    if written.settings.game.name == "countermand":
        found.append(_luck(study, written.settings, changed.settings))
    else:
        found.append(_hardest_hit(written, changed))
    return [sentence for sentence in found if sentence]


def _pace(written: CheckResult, changed: CheckResult) -> str | None:
    before, now = written.criteria["length"], changed.criteria["length"]
    game, was, becomes = "a game", before.middle, now.middle
    if DUEL in before.groups:
        game, was, becomes = "a duel", before.groups[DUEL].middle, now.groups[DUEL].middle
    if not was or not becomes:
        return None
    if becomes >= NOTICEABLY * was or becomes <= min(was / NOTICEABLY, BRIEF_MINUTES):
        return f"At a middling table {game} takes {minutes(becomes)}, not {minutes(was)}."
    return None


def _hardest_hit(written: CheckResult, changed: CheckResult) -> str | None:
    was, becomes = (each.criteria["knockout"].middle or 0 for each in (written, changed))
    if becomes > was and changed.criteria["knockout"].passed:
        return f"One attack can cost {amount(becomes, 'life')}, not {amount(was, 'life')}."
    return None


def _luck(study: Study, written: Settings, changed: Settings) -> str | None:
    """A rule can make a game fair and short by leaving it to chance."""
    change = difference(*(_quicker_players_share(study, each) for each in (changed, written)))
    if change.value is None or change.value > -LESS_OFTEN or not is_clear(change):
        return None
    return (
        f"Luck counts for more: at your table, a player who flips {EDGE:.0%} faster wins about "
        f"{plural(-100 * change.value, 'game')} in 100 fewer."
    )


def _quicker_players_share(study: Study, settings: Settings) -> Figure:
    equals = by_lot(settings)
    unequal = equals.changed({"p1.flip_time": equals["flip_time"] / (1 + EDGE)})
    (result,) = study.play([unequal], EDGE_GAMES, ranges=False)
    return of_decided(result, result.wins[0])


@dataclass(frozen=True)
class JudgedRuleSet:
    """One of `advise`'s candidates."""

    set: dict[str, Any]  # as --set takes them
    sentences: list[str]
    rules: list[RuleChange]
    gains: list[str]
    costs: list[str]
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


def failures(result: CheckResult, written: CheckResult) -> list[str]:
    """A pass by players who fell back from a solver is no improvement on a solved failure."""
    unproved = [
        name
        for name in written.failed
        if name in result.criteria
        and result.criteria[name].approximate
        and not written.criteria[name].approximate
    ]
    return list(dict.fromkeys([*result.failed, *unproved]))


def candidate_of(
    study: Study, rules: RuleSet, result: CheckResult, written: CheckResult
) -> JudgedRuleSet:
    """With what it gains and costs, against the rules as `written`."""
    gains, costs = [], []
    failed = failures(result, written)
    for name, now in result.criteria.items():
        before = written.criteria.get(name, now)
        if name in failed and now.passed:
            costs.append(f"{now.title} only for players whom no solver vouches for.")
        elif name in failed:
            costs.append(f"{'Now' if before.passed else 'Still'} failing: {_shortfall(now)}")
        elif not before.passed:
            gains.append(_change(before, now))
        elif now.passes.high < before.passes.low:
            costs.append(_change(before, now))
        if name not in failed and now.close:
            costs.append(f'"{now.title}" passes only narrowly.')
    if rules:
        costs += side_effects(study, written, result)
        costs.append(f"{plural(len(rules), 'sentence')} to learn.")
    return JudgedRuleSet(
        set=joined(rules),
        sentences=[rule.sentence for rule in rules],
        rules=[RuleChange(r.written(written.settings), r.sentence, r.example) for r in rules],
        gains=gains,
        costs=costs,
        result=result,
    )


def _shortfall(standing: CriterionStanding) -> str:
    """Of a criterion that fails."""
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
