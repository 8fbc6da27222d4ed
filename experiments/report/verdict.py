"""A game's report: the verdict of `check` and `advise`, and each question for both rule sets."""

import re
from collections.abc import Sequence
from dataclasses import replace

from experiments.advice.advise import TIE, AdviseResult, outcome
from experiments.advice.check import CheckResult, still_guessed
from experiments.advice.finals import JudgedRuleSet
from experiments.core.findings import FailedCheck, Finding
from experiments.core.session import Study
from experiments.report.questions import SHARED, ask, questions_of
from experiments.report.shapes import Proposal, Section, ShortAnswer, Summary, Verdict
from experiments.report.shared import unclear_rules
from sim.config.settings import Settings

MOST_REASONS = 3


def studies(study: Study, advice: AdviseResult) -> tuple[Study, Study | None]:
    """Of the user's rules, and of the advised ones if those differ. Each knows its check."""
    best = advice.candidates[0]
    advised = replace(study, settings=best.result.settings, known={"check": best.result})
    if not best.rules:
        return advised, None
    return replace(study, known={"check": advice.as_written}), advised


def section(
    key: str, command: str, given: Study, advised: Study | None, in_depth: bool
) -> Section | None:
    """None if the question does not arise with these settings."""
    question = questions_of(given.settings.game.name)[key]
    if not (finding := ask(given, question, in_depth)):
        return None
    other = ask(advised, question, in_depth) if advised and question.advised else None
    return Section(key, question.text, command, finding, other)


def with_problems(sections: Sequence[Section], game: str, verdict: Verdict) -> list[Section]:
    """Each finding for the user's rules names the checks on its subject that they fail."""
    questions, wording, marked = questions_of(game), " ".join(verdict.wording), []
    for each in sections:
        problems = [
            FailedCheck(standing.sentence, name, wording, verdict.changes)
            for name, standing in verdict.criteria.items()
            if name in questions[each.key].checks and not standing.passed
        ]
        marked.append(replace(each, finding=replace(each.finding, problems=problems)))
    return marked


def verdict_of(study: Study, advice: AdviseResult) -> Verdict:
    best = advice.candidates[0]
    given = advice.as_written if best.rules else best.result
    notes = []
    if best.rules:  # else the summary opens with the headline, which names moved thresholds too
        moved = study.thresholds.moved_in_words(study.settings.game.name)
        notes.append(advice.headline if best.fails or best.price else moved)
    if advice.numbers:
        notes.append(f"Without a new rule, {advice.numbers[0].lower()}{advice.numbers[1:]}")
    if advice.tie:
        notes.append(TIE)
    changed = any(each.rules for each in advice.candidates)
    return Verdict(
        call=given.call,
        headline=advice.headline,
        reasons=_reasons(given),
        wording=best.sentences,
        changes=best.set,
        thresholds=study.thresholds.described(),
        tables=given.tables,
        criteria=given.criteria,
        proposals=list(map(_proposal, advice.candidates)) if changed else [],
        by_size=list(map(_proposal, advice.by_size)),
        settle=_to_settle(best),
        measure=given.measure,
        confirm=_to_confirm(study.settings),
        notes=list(filter(None, notes)),
    )


def _reasons(checked: CheckResult) -> list[str]:
    """The checks that fail, or else those nearest to failing."""
    standings = [checked.criteria[name] for name in checked.failed or checked.criteria]
    standings.sort(key=lambda standing: standing.passes.value)
    return [standing.sentence for standing in standings[:MOST_REASONS]]


def _proposal(judged: JudgedRuleSet) -> Proposal:
    return Proposal(
        set=judged.set,
        rules=judged.rules,
        gains=judged.gains,
        costs=judged.costs,
        call=judged.call,
        criteria=judged.criteria,
        mark=judged.result.settings.mark,
        size=judged.size,
        draft=judged.result.draft,
        enough=not judged.fails and not judged.price,
        outcome=outcome(judged),
    )


def _to_settle(best: JudgedRuleSet) -> list[str]:
    """The sentence for each unclear rule, but for those that the advice says already."""
    settings, advised = best.result.settings, " ".join(best.sentences)
    sentences = dict.fromkeys(settings.sentence(each.key) for each in unclear_rules(settings))
    return [sentence for sentence in sentences if sentence not in advised]


def _to_confirm(settings: Settings) -> list[str]:
    sentences = []
    for key in still_guessed(settings):
        setting = settings.game.declared[key]
        guess = f"{setting.label}: {setting.shown(settings[key])}."
        sentences.append(settings.sentence(key) or guess)
    return list(dict.fromkeys(sentences))


def summary_of(game: str, sections: Sequence[Section]) -> Summary:
    """The answers to the game's usual questions and to each remark, word for word."""
    summary, questions = Summary([], []), questions_of(game)
    for each in sections:
        if each.key in SHARED or not questions[each.key].usual:
            continue
        given, to_print = _briefs(each, each.finding), _briefs(each, each.advised or each.finding)
        for question, answer in to_print.items():
            beside = _differences(given.get(question, ""), answer) if each.advised else ""
            short = ShortAnswer(question, answer, each.key, beside)
            (summary.remarks if each.finding.briefs else summary.answers).append(short)
    return summary


def _differences(text: str, other: str) -> str:
    """The sentences of `text` that `other` lacks."""
    own, shared = (re.split(r"(?<=\.) ", each) for each in (text, other))
    return " ".join(sentence for sentence in own if sentence not in shared) or "the same."


def _briefs(section: Section, finding: Finding) -> dict[str, str]:
    return finding.briefs or {section.question: finding.answer}
