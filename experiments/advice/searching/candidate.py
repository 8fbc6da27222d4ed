"""A rule set that was judged in full, beside the rules as they stand."""

from dataclasses import dataclass
from typing import Any

from experiments.advice.check import CheckResult
from experiments.advice.judging.phrases import amount
from experiments.advice.searching.house_rule import joined
from experiments.advice.searching.search import RuleSet
from experiments.advice.shapes import Call, RuleChange, Standing
from experiments.text.wording import in_100, minutes, plural

NOTICED = 1.25  # times as long, or as short


@dataclass(frozen=True)
class Candidate:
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
    def criteria(self) -> dict[str, Standing]:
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


def candidate_of(rules: RuleSet, result: CheckResult, written: CheckResult) -> Candidate:
    gains, costs = [], []
    failed = failures(result, written)
    for name, now in result.criteria.items():
        before = written.criteria.get(name, now)
        if name in failed and now.passed:
            costs.append(f"{now.title} only for players whom no solver vouches for.")
        elif name in failed:
            costs.append(f"{'Still fails' if not before.passed else 'Now fails'}. {now.sentence}")
        elif not before.passed:
            gains.append(_change(before, now))
        elif now.passes.high < before.passes.low:
            costs.append(_change(before, now))
    was, becomes = (each.criteria["length"].middle for each in (written, result))
    if was and becomes and max(was / becomes, becomes / was) > NOTICED:
        change = f"A typical game takes {minutes(becomes)}, not {minutes(was)}."
        (costs if becomes > was else gains).append(change)
    if rules:
        costs.append(f"{plural(len(rules), 'sentence')} to learn.")
    return Candidate(
        set=joined(rules),
        sentences=[rule.sentence for rule in rules],
        rules=[RuleChange(r.written(written.settings), r.sentence, r.example) for r in rules],
        gains=gains,
        costs=costs,
        result=result,
    )


def _change(before: Standing, now: Standing) -> str:
    if now.unit == "faults":
        return f"{now.title}."
    if now.unit in ("moves", "life"):
        return (
            f"{now.title}: {amount(now.middle, now.unit)}, not {amount(before.middle, now.unit)}."
        )
    share = in_100(now.passes.value, "table")
    return f"{now.title} at {share}, where it was {100 * before.passes.value:.0f}."
