"""The class that Countermand strategies extend."""

from sim.config.settings import Settings
from sim.countermand.plan import Plan
from sim.errors import StrategyError
from strategies.base import Strategy


class CountermandStrategy(Strategy):
    """Define `keep_going(self, turn)`. It is asked each time that a hand is about to touch a
    card, and False ends the player's flipping for that turn.
    """

    game = "countermand"
    decisions = ("keep_going",)

    def plan(self, settings: Settings, seat: int) -> Plan:
        script = self._script()
        if script is None:
            raise StrategyError(f"Strategy {self} needs a method keep_going(self, turn).")
        return Plan(str(self), script=script, stops_when_winning=False)
