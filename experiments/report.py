"""Put the designer's questions to a game."""

from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING

from experiments.findings import Finding, Section
from sim.errors import InputError, StrategyError

if TYPE_CHECKING:
    from experiments.study import Study

# Each question's file, in the order of the report, and roughly the seconds that it takes.
QUESTIONS = {
    "countermand": {
        "countermand.going_first": 4,
        "countermand.pace": 3,
        "countermand.bodies": 2,
        "countermand.penalty": 12,
        "countermand.length": 2,
        "countermand.table": 4,
        "countermand.layouts": 3,
        "countermand.access": 5,
        "countermand.luck": 2,
        "both.readings": 5,
        "both.guesses": 6,
        "both.playtests": 0,
    },
    "durdle": {
        "durdle.best_play": 2,
        "durdle.by_players": 15,
        "durdle.standoff": 8,
        "durdle.opponents": 6,
        "durdle.card": 8,
        "durdle.brainless": 5,
        "durdle.big_tables": 4,
        "both.readings": 1,
        "both.guesses": 1,
        "both.playtests": 0,
    },
}


def question_files(game: str) -> dict[str, str]:
    return {path.partition(".")[2]: path for path in QUESTIONS[game]}


def ask(study: "Study", key: str, command: str) -> Section | None:
    """None if the question does not arise with these settings."""
    question = import_module(
        f"experiments.questions.{question_files(study.settings.game.name)[key]}"
    )
    try:
        finding = question.answer(study)
    except StrategyError:
        raise
    except InputError as obstacle:  # one question that cannot be put must not cost the others
        finding = Finding(f"No answer for these settings. {obstacle}")
    if finding and study.settings.measured:
        note = (
            "A figure without a plausible range takes the measured inputs at their best estimates."
        )
        finding = replace(finding, notes=[*finding.notes, note])
    return finding and Section(key, question.QUESTION, command, finding)
