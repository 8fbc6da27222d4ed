"""Try: balancelab play durdle --set p1.strategy=examples/my_bots.py:Sneaky"""

from balancelab import DurdleStrategy, Table, durdle, quick


class Sneaky(DurdleStrategy):
    """Attacks with 3, 4 or 5. Hurt twice running, it guards against its attacker's last number."""

    hurt = 0  # memory: every game starts from this

    def choose(self, table: Table) -> int:
        self.hurt = self.hurt + 1 if table.damage_taken(table.me) else 0
        if self.hurt >= 2 and table.attackers(table.me):
            return durdle(table.last_move(table.last_attacker(table.me)))
        return quick(2 + table.roll(3))
