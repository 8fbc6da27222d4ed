"""A player between random and perfect."""

from sim.config.settings import Settings
from sim.config.values import Number
from strategies.durdle.by_the_book import ByTheBook


class Human(ByTheBook):
    """Picks better moves more often, by a skill from 0 (random) to 1 (perfect), as in human:0.7."""

    parameters = {"skill": Number(0, 1, "share")}
    skill: float | None = None  # None leaves it to the player's `skill` setting

    def skill_of(self, settings: Settings, seat: int) -> float:
        return settings.of(seat, "skill") if self.skill is None else self.skill
