"""A game's summary in the words that the page, the Markdown and the PDF all show."""

from dataclasses import dataclass

from experiments.advice.shapes import Call, Proposal, RuleChange, Standing, Verdict
from experiments.core.findings import Cell, Figure, Table
from experiments.report.shapes import GameReport, ShortAnswer
from experiments.text.wording import capitalised, listed, plural

CALLS: dict[Call, str] = {
    "print": "Ready to print",
    "fix first": "Change the rules before you print",
    "measure first": "Not yet: we need some facts from you",
}
REMARKS = {"countermand": "What your playtesters said", "durdle": "What your announcement says"}


@dataclass(frozen=True)
class OnePage:
    title: str
    call: Call
    line: str  # what to do
    warning: str | None
    reasons: list[str]
    measure: list[str]
    advice: Proposal | None
    outcome: str  # what the advice comes to
    alternatives: list[Proposal]
    settle: list[str]
    answers: list[ShortAnswer]
    remarks_title: str
    remarks: list[ShortAnswer]
    notes: list[str]  # all else that was found
    basis: str

    @property
    def plain_call(self) -> str:
        return CALLS[self.call]


def one_page(game: GameReport) -> OnePage | None:
    """None if only some questions were asked."""
    verdict = game.verdict
    if verdict is None:
        return None
    advice, *alternatives = verdict.proposals or [_saved_advice(verdict)]
    if advice and not advice.rules:
        advice = None
    line = verdict.headline or " ".join(verdict.reasons[:1])
    return OnePage(
        title=game.title,
        call=verdict.call,
        line=line,
        warning=game.warning,
        reasons=[reason for reason in verdict.reasons if reason not in (line, game.warning)],
        measure=[capitalised(each) for each in verdict.measure],
        advice=advice,
        outcome=outcome(advice) if advice else "",
        alternatives=[each for each in alternatives if each and each.rules],
        settle=verdict.settle,
        answers=game.summary.answers if game.summary else [],
        remarks_title=REMARKS.get(game.game, "Remarks"),
        remarks=game.summary.remarks if game.summary else [],
        notes=[note for note in verdict.notes if note not in (line, *verdict.reasons)],
        basis=_basis(game, verdict),
    )


def outcome(proposal: Proposal) -> str:
    """Whether the changes are enough."""
    if not proposal.criteria:
        return ""
    failed = [f'"{each.title}"' for each in proposal.criteria.values() if not each.passed]
    if failed:
        return f"Played as a whole, these rules still fail {listed(failed)}."
    return "Played as a whole, these rules pass every check."


def checks_table(verdict: Verdict) -> Table | None:
    """Each criterion for the rules as they stand, and for each rule set proposed."""
    if not verdict.criteria:
        return None
    rule_sets = {"as written": verdict.criteria}
    for place, proposal in enumerate(verdict.proposals):
        if proposal.rules:
            rule_sets[f"alternative {place}" if place else "as advised"] = proposal.criteria
    titles = {name: each.title for found in rule_sets.values() for name, each in found.items()}
    rows: list[list[Cell]] = [
        [title, *(_passes(found.get(name)) for found in rule_sets.values())]
        for name, title in titles.items()
    ]
    title = f"The share of {verdict.tables:,} buyers' tables that pass each check"
    return Table(title, ["check", *rule_sets], rows)


def _passes(standing: Standing | None) -> Cell:
    if standing is None:
        return None
    passes = standing.passes
    if passes.low == passes.high:
        return Figure(passes.value, style="share")
    return Figure(passes.value, passes.low, passes.high, standing.games or None, "share")


def _saved_advice(verdict: Verdict) -> Proposal | None:
    """A report saved by version 0.1 has new sentences, and nothing else about them."""
    rules = [RuleChange("", sentence, "") for sentence in verdict.wording]
    return Proposal(verdict.changes, rules, [], [], verdict.call, {}) if rules else None


def _basis(game: GameReport, verdict: Verdict) -> str:
    basis = "These are simulated games, not playtests"
    if verdict.tables:
        basis += f", at {verdict.tables:,} tables such as buyers might have"
    if guessed := sum(each.origin == "assumed" for each in game.inputs):
        return f"{basis}. They rest on {plural(guessed, 'guess')}, which the report lists."
    return f"{basis}."
