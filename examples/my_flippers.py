"""Try: balancelab play countermand --set p1.strategy=examples/my_flippers.py:OnceBitten"""

from balancelab import CountermandStrategy, Turn


class OnceBitten(CountermandStrategy):
    """Flips into the rattle, and leaves a wider margin after each time that it is caught."""

    margin = 0.8  # seconds; memory, so every game starts from this

    def keep_going(self, turn: Turn) -> bool:
        if turn.flips == 0 and turn.was_caught:
            self.margin += 0.1
        return turn.needed > 0 and turn.time_left > self.margin
