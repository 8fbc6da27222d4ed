"""A whole report, as plain values that read back from its JSON."""

from dataclasses import dataclass
from typing import Any, ClassVar

from experiments.advice.results import Call, CriterionStanding, RuleChange
from experiments.core.findings import Finding, Input


@dataclass(frozen=True)
class Section:
    key: str  # `balancelab report GAME --question KEY` runs it alone
    question: str
    command: str
    finding: Finding  # for the user's own rules
    advised: Finding | None = None  # for the advised rules, if those differ


@dataclass(frozen=True)
class ShortAnswer:
    question: str
    answer: str  # for the advised rules, or for the user's own if no change is advised
    evidence: str  # the key of the section behind it
    as_given: str = ""  # for the user's own rules, where `answer` is for others


@dataclass(frozen=True)
class Summary:
    answers: list[ShortAnswer]  # to the designer's questions
    remarks: list[ShortAnswer]  # to what playtesters and the designers said of the game


@dataclass(frozen=True)
class Proposal:
    """A complete rule set that was played as a whole, beside the user's own."""

    set: dict[str, Any]  # as --set takes them
    rules: list[RuleChange]
    gains: list[str]
    costs: list[str]
    call: Call
    criteria: dict[str, CriterionStanding]
    mark: str  # names the rule set, as on the kit's sheets
    size: str  # of the change: "Numbers alone", "Two sentences"
    draft: bool  # it had only a light check
    enough: bool  # it fails no check, goal or bound on character
    outcome: str  # the same in a sentence, which names what it fails


@dataclass(frozen=True)
class Verdict:
    """What `check` says of the user's rules, and what `advise` offers instead."""

    call: Call
    headline: str
    reasons: list[str]  # at most three
    wording: list[str]  # sentences to change on the rule sheet
    changes: dict[str, Any]  # the same, as settings
    thresholds: dict[str, str]  # each one's value and meaning, by key
    tables: int  # buyers' tables
    criteria: dict[str, CriterionStanding]  # of the user's rules
    proposals: list[Proposal]  # best first, then alternatives
    by_size: list[Proposal]  # the best at each size of change, the smallest first
    settle: list[str]  # the sentence for each unclear rule, as it was simulated
    measure: list[str]  # what the designer must still find out
    confirm: list[str]  # our guesses at that, as sentences
    notes: list[str]  # a tie, a moved threshold, and whether numbers alone will do

    @property
    def advice(self) -> Proposal | None:
        """None if no change does better than the user's rules."""
        return self.proposals[0] if self.proposals and self.proposals[0].rules else None


@dataclass(frozen=True)
class GameReport:
    game: str
    title: str
    mark: str  # of the user's rules
    verdict: Verdict | None  # None when only some questions were asked
    sections: list[Section]
    inputs: list[Input]
    settings: dict[str, Any]
    replay: dict[str, Any] | None  # one game under the rules to print, as `replay --json` gives it
    summary: Summary | None = None  # comes with a verdict
    warning: str | None = None  # what to say before anything else: a player cannot win


@dataclass(frozen=True)
class Report:
    command: ClassVar[str] = "report"

    seed: int
    effort: str
    remake: str  # the command that gives this report again, in the folder of any file it names
    reports: list[GameReport]
    interrupted: bool = False
