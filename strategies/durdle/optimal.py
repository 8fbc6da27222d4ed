"""The solvers' player."""

from sim.settings import Settings
from strategies.durdle.by_the_book import ByTheBook


class Optimal(ByTheBook):
    """Plays the solved duel, the equilibrium among three, and the best-found mix among more."""

    def skill_of(self, settings: Settings, seat: int) -> float:
        return 1.0
