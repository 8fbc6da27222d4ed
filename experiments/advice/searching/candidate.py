"""A rule set that was judged in full, beside the rules as they stand."""

from dataclasses import dataclass
from typing import Any

from experiments.advice.check import CheckResult
from experiments.advice.judging.phrases import amount
from experiments.advice.searching.house_rule import RuleSet, joined
from experiments.advice.searching.side_effects import side_effects
from experiments.advice.shapes import Call, CriterionStanding, RuleChange
from experiments.core.study import Study
from experiments.text.wording import in_100, plural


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
