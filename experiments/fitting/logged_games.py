"""Moved to `experiments.fitting.judge`."""

from experiments.core.findings import Finding
from experiments.core.session import Session
from experiments.fitting import judge
from sim.config.settings import Settings


def logged_games(session: Session, settings: Settings, _: object = None) -> Finding | None:
    return judge.logged_games(session, settings)
