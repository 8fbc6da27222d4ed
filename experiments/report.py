"""Put the designer's questions to a game, and draw the verdict."""

from importlib import import_module

from experiments.findings import Finding, Section
from experiments.study import Study
from sim.errors import BeyondSolverError

# Each question's file, in the order of the report, and roughly the seconds that it takes.
QUESTIONS = {
    "countermand": {
        "countermand.going_first": 6,
        "countermand.pace": 5,
        "countermand.penalty": 12,
        "countermand.length": 3,
        "countermand.table": 6,
        "countermand.layouts": 3,
        "countermand.access": 7,
        "countermand.luck": 3,
        "both.readings": 4,
        "both.guesses": 8,
        "both.playtests": 1,
    },
    "durdle": {
        "durdle.best_play": 2,
        "durdle.by_players": 15,
        "durdle.standoff": 8,
        "durdle.opponents": 6,
        "durdle.card": 8,
        "durdle.brainless": 5,
        "durdle.big_tables": 4,
        "both.readings": 2,
        "both.guesses": 2,
        "both.playtests": 1,
    },
}


def question_keys(game: str) -> dict[str, str]:
    return {path.partition(".")[2]: path for path in QUESTIONS[game]}


def ask(study: Study, key: str, command: str) -> Section | None:
    """None if the question does not arise with these settings."""
    question = import_module(
        f"experiments.questions.{question_keys(study.settings.game.name)[key]}"
    )
    try:
        finding = question.answer(study)
    except BeyondSolverError as limit:
        finding = Finding(f"No answer for these settings. {limit}")
    return finding and Section(key, question.QUESTION, command, finding)
