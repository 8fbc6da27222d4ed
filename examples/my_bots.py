"""Try: balancelab play durdle --set p1.strategy=examples/my_bots.py:Sneaky"""

from balancelab import DurdleStrategy, Table, durdle, quick


class Sneaky(DurdleStrategy):
    """Attacks with 3, 4 or 5. For every 2 life lost, it guards once against its attacker."""

    hurt = 0  # memory: every game starts from this

    def choose(self, table: Table) -> int:
        self.hurt += table.damage_taken(table.me)
        if self.hurt >= 2 and table.attackers(table.me):
            self.hurt = 0
            return durdle(table.last_move(table.last_attacker(table.me)))
        return quick(2 + table.roll(3))
