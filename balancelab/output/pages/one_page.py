"""A game's summary in the words that the page, the Markdown and the PDF all show."""

from dataclasses import dataclass

from experiments.advice.results import (
    Call,
    CriterionStanding,
    Proposal,
    RuleChange,
    ShareOfTables,
    Verdict,
)
from experiments.core.findings import Cell, Figure, ResultTable
from experiments.core.wording import capitalised, listed, plural
from experiments.report.shapes import GameReport, ShortAnswer

CALLS: dict[Call, str] = {
    "print": "Ready to print",
    "fix first": "Change the rules before you print",
    "measure first": "Not yet: we need some facts from you",
}
REMARKS = {
    "countermand": "What your playtesters said, under the rules as written",
    "durdle": "What your announcement says, under the rules as written",
}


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
    proposals = verdict.proposals or [_saved_advice(verdict)]
    advice = proposals[0] if proposals[0].rules else None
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
        alternatives=[each for each in proposals[1:] if each.rules],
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
    text = "Played as a whole, these rules pass every check."
    if close := sum(each.close for each in proposal.criteria.values()):
        text += f" {capitalised(plural(close, 'check'))} passed too narrowly to be sure."
    return text


def checks_table(verdict: Verdict) -> ResultTable | None:
    """Each criterion for the rules as they stand, and for each rule set proposed."""
    if not verdict.criteria:
        return None
    columns = {
        name: {each.title: _passes(each.passes, each) for each in criteria.values()}
        for name, criteria in _rule_sets(verdict).items()
    }
    games = max(each.games for each in verdict.criteria.values())
    title = (
        f"The share of {verdict.tables:,} buyers' tables that pass, with 95% intervals, from up "
        f"to {plural(games, 'game')} a check"
    )
    return _side_by_side(title, columns)


def groups_table(verdict: Verdict) -> ResultTable | None:
    """The same for each size of table and kind of player, where a game has those."""
    columns = {
        name: {
            f"{each.title}: {who}": _passes(group.passes, each)
            for each in criteria.values()
            for who, group in each.groups.items()
        }
        for name, criteria in _rule_sets(verdict).items()
    }
    table = _side_by_side("Each check, by the number of players and their skill", columns)
    return table if table.rows else None


def _rule_sets(verdict: Verdict) -> dict[str, dict[str, CriterionStanding]]:
    rule_sets = {"as written": verdict.criteria}
    for place, proposal in enumerate(verdict.proposals):
        if proposal.rules:
            rule_sets[f"alternative {place}" if place else "as advised"] = proposal.criteria
    return rule_sets


def _side_by_side(title: str, columns: dict[str, dict[str, Cell]]) -> ResultTable:
    checks = dict.fromkeys(check for column in columns.values() for check in column)
    rows: list[list[Cell]] = [
        [check, *(column.get(check) for column in columns.values())] for check in checks
    ]
    return ResultTable(title, ["check", *columns], rows)


def _passes(share: ShareOfTables, standing: CriterionStanding) -> Cell:
    if standing.unit == "faults":
        return "yes" if share.value else "no"
    if share.low == share.high:
        return Figure(share.value, style="share")
    return Figure(share.value, share.low, share.high, style="share")


def _saved_advice(verdict: Verdict) -> Proposal:
    """A report saved by version 0.1 has new sentences, and nothing else about them."""
    rules = [RuleChange("", sentence, "") for sentence in verdict.wording]
    return Proposal(verdict.changes, rules, [], [], verdict.call, {})


def _basis(game: GameReport, verdict: Verdict) -> str:
    basis = "A point is one more win in 100 games. These are simulated games, not playtests"
    if verdict.tables:
        basis += f", at {verdict.tables:,} tables such as buyers might have"
    if guessed := sum(each.origin == "assumed" for each in game.inputs):
        return f"{basis}. They rest on {plural(guessed, 'guess')}, which the report lists."
    return f"{basis}."
