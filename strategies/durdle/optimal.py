"""The solvers' player."""

from dataclasses import replace

from sim.config.settings import Settings, seat_key
from sim.durdle.plan import Plan
from strategies.durdle.by_the_book import ByTheBook


class Optimal(ByTheBook):
    """Plays the solved duel, the equilibrium among three, and the best-found mix among more."""

    def skill_of(self, settings: Settings, seat: int) -> float:
        return 1.0

    def plan(self, settings: Settings, seat: int) -> Plan:
        """With every number in view, it attacks where that hurts most, unless told otherwise."""
        picky = settings["targeting"] == "open" and not settings.is_given(seat_key(seat, "target"))
        return replace(super().plan(settings, seat), target="exposed" if picky else None)
