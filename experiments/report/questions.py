"""The list of the designer's questions, and how one is put to a rule set."""

import pkgutil
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from experiments.core.findings import Finding
from experiments.core.games import game_module
from sim.errors import InputError, StrategyError

if TYPE_CHECKING:
    from experiments.core.session import Study

NO_ANSWER = "This question cannot be put with these settings. The notes say why."
MEASURED = "A figure without a plausible range takes the measured inputs at their best estimates."


class Question(NamedTuple):
    """Its answer has up to two parts, each a function from a `Study` to a `Finding`.

    They are named as "module:function", since `--help` lists the questions and must not wait for
    numba. The module is in the game's `questions` folder, or is this folder's `shared`.
    """

    text: str
    usual: str  # the part in every report; empty for a specialist's question
    in_depth: str = ""  # the part that `--thorough` and `--question` add
    checks: tuple[str, ...] = ()  # the criteria of `check` that it is about
    advised: bool = True  # it is put to the advised rules too


SHARED = {
    "character": Question("What is the game like?", "shared:character"),
    "readings": Question("Which unclear rules matter?", "", "shared:readings"),
    "guesses": Question("Which guesses matter most?", "shared:guesses"),
    "playtests": Question("Do your logged games agree?", "shared:playtests", advised=False),
}


def questions_of(game: str) -> dict[str, Question]:
    """By key, in the order of the report."""
    own: dict[str, Question] = game_module(game, "questions").QUESTIONS
    return own | SHARED


def ask(study: "Study", question: Question, in_depth: bool) -> Finding | None:
    """None if the question does not arise with these settings."""
    parts = [question.usual, question.in_depth] if in_depth else [question.usual]
    findings = list(filter(None, (_answer(study, part) for part in parts if part)))
    if not findings:
        return None
    finding = sum(findings[1:], findings[0])
    notes = [MEASURED] if study.settings.measured else []
    if in_depth:  # there may be no summary to show these
        notes += [f"{remark} {answer}" for remark, answer in finding.briefs.items()]
    return replace(finding, notes=[*finding.notes, *notes])


def _answer(study: "Study", part: str) -> Finding | None:
    folder = "report" if part.startswith("shared:") else f"{study.settings.game.name}.questions"
    try:
        return pkgutil.resolve_name(f"experiments.{folder}.{part}")(study)
    except StrategyError:
        raise
    except InputError as obstacle:  # one question that cannot be put must not cost the others
        return Finding(NO_ANSWER, notes=[obstacle.cause])
