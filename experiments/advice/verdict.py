"""A report's verdict: that of `check` and `advise`, with whatever else its questions found."""

from collections.abc import Sequence

from experiments.advice.advise import AdviseResult, advise
from experiments.advice.searching.summary import TIE
from experiments.advice.shapes import Proposal, Verdict
from experiments.core.study import Study
from experiments.report.shapes import Section

MOST_REASONS = 3


def advice_for(study: Study) -> AdviseResult:
    """Worked out once for a study."""
    if "advise" not in study.known:
        study.known["advise"] = advise(study)
    advice: AdviseResult = study.known["advise"]
    return advice


def verdict(study: Study, sections: Sequence[Section]) -> Verdict:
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
    notes = [p.reason for p in problems if p.reason not in reasons[:MOST_REASONS]]
    readings = [section.finding for section in sections if section.key == "readings"]
    unclear = [key for finding in readings for key in finding.data.get("matter", ())]
    return Verdict(
        call=call,
        reasons=reasons[:MOST_REASONS],
        wording=best.sentences,
        changes=best.set,
        thresholds=study.thresholds.described(),
        headline=headline,
        tables=written.tables,
        criteria=written.criteria,
        proposals=[
            Proposal(each.set, each.rules, each.gains, each.costs, each.call, each.criteria)
            for each in advice.candidates
            if best.sentences
        ],
        settle=[
            text
            for key in unclear
            if key not in best.set and (text := study.settings.sentence(key))
        ],
        measure=written.measure,
        notes=[TIE, *notes] if advice.tie else notes,
    )
