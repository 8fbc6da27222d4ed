from experiments.core.findings import Finding
from experiments.core.study import Study

QUESTION = "Do the games that you logged agree with the model?"
GAMES = 40_000


def answer(study: Study) -> Finding | None:
    if not study.settings.evidence:
        return None
    from experiments.fitting.logged_games import logged_games

    return logged_games(study.session, study.settings, study.effort(GAMES))
