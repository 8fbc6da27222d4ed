"""Put the designer's questions to a game."""

from dataclasses import replace
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from experiments.core.findings import Finding
from experiments.report.shapes import Section
from sim.errors import InputError, StrategyError

if TYPE_CHECKING:
    from experiments.core.session import Study

# Each question's file, in the order of the report, and roughly the seconds that it takes.
QUESTIONS: dict[str, dict[str, float]] = {
    "countermand": {
        "countermand.going_first": 1.5,
        "countermand.pace": 1,
        "countermand.bodies": 1.5,
        "countermand.penalty": 5,
        "countermand.length": 0.5,
        "countermand.table": 1,
        "countermand.layouts": 2,
        "countermand.access": 9,
        "countermand.luck": 1,
        "report.readings": 12,
        "report.guesses": 1,
        "report.playtests": 0,
    },
    "durdle": {
        "durdle.best_play": 2,
        "durdle.by_players": 10,
        "durdle.standoff": 4,
        "durdle.opponents": 4,
        "durdle.card": 1.5,
        "durdle.brainless": 1.5,
        "durdle.big_tables": 2,
        "report.readings": 12,
        "report.guesses": 1,
        "report.playtests": 0,
    },
}

NO_ANSWER = "This question cannot be put with these settings. The notes say why."
MEASURED = "A figure without a plausible range takes the measured inputs at their best estimates."


def question_files(game: str) -> dict[str, str]:
    """Each question's entry in QUESTIONS, by its key."""
    return {path.partition(".")[2]: path for path in QUESTIONS[game]}


def question_module(game: str, key: str) -> ModuleType:
    """Imported only now, since `--help` lists the questions and must not wait for numba."""
    folder = question_files(game)[key].partition(".")[0]
    if folder == "report":
        return import_module(f"experiments.report.{key}")
    return import_module(f"experiments.{folder}.questions.{key}")


def ask(study: "Study", key: str, command: str) -> Section | None:
    """None if the question does not arise with these settings."""
    question = question_module(study.settings.game.name, key)
    try:
        finding = question.answer(study)
    except StrategyError:
        raise
    except InputError as obstacle:  # one question that cannot be put must not cost the others
        finding = Finding(NO_ANSWER, notes=[str(obstacle)])
    if finding is None:
        return None
    if study.settings.measured:
        finding = replace(finding, notes=[*finding.notes, MEASURED])
    return Section(key, question.QUESTION, command, finding)
