"""A report's verdict: that of `check` and `advise`, with whatever else its questions found."""

from collections.abc import Sequence

from experiments.advice.advise import TIE, AdviseResult, advise
from experiments.advice.finals import JudgedRuleSet
from experiments.advice.results import Proposal, Verdict
from experiments.core.session import Study
from experiments.report.shapes import Section

MOST_REASONS = 3
# Readings whose usual sentence would contradict a change to this formula.
RESTATED_BY = {"match": "damage.match", "lower_quick": "damage.quick"}


def advice_for(study: Study) -> AdviseResult:
    """Worked out once for a study."""
    if "advise" not in study.known:
        study.known["advise"] = advise(study)
    advice: AdviseResult = study.known["advise"]
    return advice


def verdict(study: Study, sections: Sequence[Section]) -> Verdict:
    """`sections` are the answers to the report's questions, whose problems can worsen the call."""
    advice = advice_for(study)
    written, best = advice.as_written, advice.candidates[0]
    problems = [problem for section in sections for problem in section.finding.problems]
    # A question sees only the designer's table, so where a criterion covers the point, it decides.
    beyond = [p.reason for p in problems if p.about not in written.criteria]
    call, headline = written.call, advice.headline
    if beyond and call == "print":
        call = "measure first" if written.measure else "fix first"
        headline = f"{call.capitalize()}: every check passes, but one thing is wrong. {beyond[0]}"
    elif beyond:
        headline += f" No check covers one more fault. {beyond[0]}"
    failed = sorted(written.failed, key=lambda name: written.criteria[name].passes.value)
    reasons = [written.criteria[name].sentence for name in failed] + beyond
    reasons = reasons or [standing.sentence for standing in written.criteria.values()]
    notes = [_note(p.reason, best) for p in problems if p.reason not in reasons[:MOST_REASONS]]
    return Verdict(
        call=call,
        reasons=reasons[:MOST_REASONS],
        wording=best.sentences,
        changes=best.set,
        thresholds=study.thresholds.described(),
        headline=headline,
        tables=written.tables,
        criteria=written.criteria,
        proposals=_proposals(advice),
        settle=_to_settle(best, sections),
        measure=written.measure,
        notes=[TIE, *notes] if advice.tie else notes,
    )


def _note(reason: str, best: JudgedRuleSet) -> str:
    """Beside advice, a question's figure must say which rules it is about."""
    return f"With the rules as written: {reason}" if best.rules else reason


def _to_settle(best: JudgedRuleSet, sections: Sequence[Section]) -> list[str]:
    """The sentence for each unclear rule that matters, unless the advised rules speak of it."""
    settings = best.result.settings
    readings = [section.finding for section in sections if section.key == "readings"]
    sentences = []
    for key in (key for finding in readings for key in finding.data.get("matter", ())):
        formula = RESTATED_BY.get(key)
        restated = formula and settings[formula] != settings.game.declared[formula].default
        if key not in best.set and not restated and (sentence := settings.sentence(key)):
            sentences.append(sentence)
    return sentences


def _proposals(advice: AdviseResult) -> list[Proposal]:
    """The first has no rules if those as they stand did best. None if no change was judged."""
    if not any(each.rules for each in advice.candidates):
        return []
    return [
        Proposal(each.set, each.rules, each.gains, each.costs, each.call, each.criteria)
        for each in advice.candidates
    ]
