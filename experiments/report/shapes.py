"""A whole report, as plain values that read back from its JSON."""

from dataclasses import dataclass
from typing import Any, ClassVar

from experiments.advice.results import Verdict
from experiments.core.findings import Finding, Input


@dataclass(frozen=True)
class Section:
    key: str  # `balancelab report GAME --question KEY` runs it alone
    question: str
    command: str
    finding: Finding


@dataclass(frozen=True)
class ShortAnswer:
    question: str
    answer: str
    evidence: str  # the key of the section behind it


@dataclass(frozen=True)
class Summary:
    """What a game's one page says beside the verdict."""

    answers: list[ShortAnswer]  # for the rules that are advised
    remarks: list[ShortAnswer]  # to what was said of the game, for the rules as they stand


@dataclass(frozen=True)
class GameReport:
    game: str
    title: str
    verdict: Verdict | None  # None when only some questions were asked
    sections: list[Section]
    inputs: list[Input]
    settings: dict[str, Any]
    replay: dict[str, Any] | None  # one recorded game, as `replay --json` gives it
    summary: Summary | None = None  # comes with a verdict, but for a report saved by version 0.1
    warning: str | None = None  # what to say before anything else: a player cannot win


@dataclass(frozen=True)
class Report:
    command: ClassVar[str] = "report"

    seed: int
    effort: str
    remake: str  # the command that gives this report again
    reports: list[GameReport]
    interrupted: bool = False

    @property
    def thresholds(self) -> dict[str, str]:
        """Each one's value and meaning, by key. They are the same for every game."""
        return next((game.verdict.thresholds for game in self.reports if game.verdict), {})
