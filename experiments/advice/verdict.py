"""Print, fix first or measure first."""

from collections.abc import Sequence
from typing import Any

from experiments.advice.criteria import Judgement, judge
from experiments.advice.shapes import Verdict
from experiments.core.findings import ADVICE, Problem
from experiments.core.study import Study
from experiments.report.shapes import Section
from experiments.text.wording import listed

MOST_REASONS = 3
MOST_NAMED = 2  # guesses in one reason


def verdict(study: Study, sections: Sequence[Section]) -> Verdict:
    problems = [problem for section in sections for problem in section.finding.problems]
    return weigh(judge(study), problems, study.thresholds.described())


def weigh(
    judgements: Sequence[Judgement], problems: Sequence[Problem], lines: dict[str, str]
) -> Verdict:
    """First a failure that no guess can undo, then doubt, then the questions' own problems."""
    unsure = [each for each in judgements if each.flips_with or each.doubt]
    failed = [each for each in judgements if not each.passes and each not in unsure]
    unsure.sort(key=lambda each: (not each.doubt, each.passes))
    judged = {each.name for each in judgements}
    others = [problem.reason for problem in problems if problem.about not in {*judged, ADVICE}]
    call: Any = (
        "fix first" if failed else "measure first" if unsure else "fix first" if others else "print"
    )
    told = {problem.about: problem.reason for problem in reversed(problems)}
    reasons = [told.get(each.name, f"{each.fact}.") for each in failed]
    # A failure in doubt matters more than a problem elsewhere; a pass in doubt matters less.
    doubts = [(each.passes, _in_doubt(each)) for each in unsure]
    reasons += [text for passes, text in doubts if not passes or call == "measure first"]
    reasons += others + [text for _, text in doubts if text not in reasons]
    if call == "print":
        reasons = [f"{each.fact}." for each in judgements]
    fixes: list[Problem] = []
    for problem in problems:
        taken = {key for fix in fixes for key in fix.changes}
        fixes += [problem] * bool(problem.wording and not taken & problem.changes.keys())
    changes = {key: value for fix in fixes for key, value in fix.changes.items()}
    return Verdict(
        call, reasons[:MOST_REASONS], [fix.wording or "" for fix in fixes], changes, lines
    )


def _in_doubt(judgement: Judgement) -> str:
    if judgement.doubt:
        return f"{judgement.fact}. {judgement.doubt}"
    guesses = judgement.flips_with
    named = listed(guesses[:MOST_NAMED] + ["other guesses"] * (len(guesses) > MOST_NAMED), "or")
    other_way = "fail" if judgement.passes else "pass"
    return f"{judgement.fact}. But that could {other_way}, depending on {named}."
