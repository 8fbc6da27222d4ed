"""A player of table politics."""

from sim.config.values import Whole
from sim.durdle.kernels.state import NOBODY, USUAL_TARGET
from sim.durdle.settings import MAX_PLAYERS
from sim.durdle.view import Table
from strategies.durdle.base import DurdleStrategy
from strategies.durdle.reactive import any_move, high_quick


class Schemer(DurdleStrategy):
    """Plays high Quicks, but hides behind high Durdles while more than `attack_at` players live.
    With a `pact`, it spares the first so many seats and attacks the strongest of the rest.
    """

    parameters = {"attack_at": Whole(2, MAX_PLAYERS), "pact": Whole(0, MAX_PLAYERS)}
    attack_at = 2
    pact = 0

    def choose(self, table: Table) -> int:
        if table.alive <= self.attack_at:
            return high_quick(table)
        move = table.printed(max(table.moves - table.roll(2), table.quicks))
        return move if table.allowed(move) else any_move(table)

    def target(self, table: Table) -> int:
        victim, most, ties = NOBODY, 0, 0
        for index in range(table.alive - 1 if self.pact else 0):
            seat = table.opponent(index)
            if seat >= self.pact and table.life(seat) >= most:
                ties = ties + 1 if table.life(seat) == most else 1
                most = table.life(seat)
                victim = seat if table.roll(ties) == 1 else victim
        return USUAL_TARGET if victim == NOBODY else victim
