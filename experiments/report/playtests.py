"""The games that the designer logged, beside what the model expects."""

from experiments.core.findings import Finding
from experiments.core.session import Study
from experiments.fitting.logged_games import logged_games

QUESTION = "Do the games that you logged agree with the model?"
GAMES = 40_000


def answer(study: Study) -> Finding | None:
    if not study.settings.evidence:
        return None
    return logged_games(study.session, study.settings, study.effort(GAMES))
