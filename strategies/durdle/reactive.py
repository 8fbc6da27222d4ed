"""Players who answer what the table does."""

from dataclasses import replace

from numpy.typing import ArrayLike

from sim.config.settings import Settings, seat_key
from sim.config.values import Number
from sim.durdle.match import duel_edges
from sim.durdle.policy import Plan
from sim.durdle.rules import Rules
from sim.durdle.settings import MAX_NUMBERS_A_SIDE
from sim.durdle.view import Table
from sim.jit.compiling import step
from strategies.durdle.base import DurdleStrategy

WATCHED = 4  # opponents whose moves a learner can keep count of in one round


@step
def any_move(table: Table) -> int:
    while True:
        move = table.printed(table.roll(table.moves) - 1)
        if table.allowed(move):
            return move


@step
def high_quick(table: Table) -> int:
    """One of the two highest Quicks."""
    move = table.printed(max(table.quicks - table.roll(2), 0))
    return move if table.allowed(move) else any_move(table)


class Wary(DurdleStrategy):
    """Plays high Quicks until the table guns for it, then Durdles on its attacker's number."""

    parameters = {"threshold": Number(0, 1000)}
    threshold = 1.6
    heat = 0.0  # attacks suffered, each counting half as much as one a round later

    def choose(self, table: Table) -> int:
        self.heat = self.heat / 2 + table.attackers(table.me)
        if self.heat < self.threshold or table.attackers(table.me) == 0:
            return high_quick(table)
        guard = -table.last_move(table.last_attacker(table.me))
        return guard if table.allowed(guard) else any_move(table)


class Avenger(DurdleStrategy):
    """Plays at random until attacked, then strikes back with a high Quick."""

    def choose(self, table: Table) -> int:
        return high_quick(table) if table.attackers(table.me) else any_move(table)

    def plan(self, settings: Settings, seat: int) -> Plan:
        told = settings.is_given(seat_key(seat, "target"))
        return replace(super().plan(settings, seat), target=None if told else "last_attacker")


class Learner(DurdleStrategy):
    """Counts its opponents' moves and plays what would have done best, with the odd experiment."""

    parameters = {"curiosity": Number(0, 1, "share")}
    curiosity = 0.1
    scores = [0.0] * (2 * MAX_NUMBERS_A_SIDE)

    def book(self, settings: Settings, seat: int) -> ArrayLike:
        return duel_edges(Rules.of(settings)).T  # [their move, mine]

    def choose(self, table: Table) -> int:
        for watched in range(min(table.alive - 1, WATCHED) if table.round > 1 else 0):
            row = table.last_index(table.opponent(watched)) * table.moves
            for mine in range(table.moves):
                self.scores[mine] += table.book(row + mine)
        if table.random() < self.curiosity:
            return any_move(table)
        best, most = 0, -1e18
        for mine in range(table.moves):
            score = self.scores[mine] + table.random() / 2  # scores are whole, so only ties move
            if score > most and table.allowed(table.printed(mine)):
                best, most = mine, score
        return table.printed(best)
