"""What one attack does in Quick & Durdle. The kernel and the solvers both read `damage_table`.

A *move* is a signed number: Quick 4 is 4 and Durdle 4 is -4. Tables are indexed by a move's
place in `Rules.moves`: the Quicks in rising order, then the Durdles.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.arrays import Flags, Ints
from sim.config.settings import Settings
from sim.durdle.settings import (
    ByPair,
    Rule,
    against_durdles,
    against_quicks,
    match_formula,
    quick_formula,
)

# The settings that `damage_table` takes in. Whatever reads that table models all of them.
IN_DAMAGE_TABLE = frozenset(
    {"quick", "durdle", "quick_compare", "lower_quick", "match", "high_cost"}
    | {"damage.quick", "better_quick", "upset", "damage.miss", "damage.match", "low_match_bonus"}
    | {"damage.back"}
)


class Hit(NamedTuple):
    to_target: int = 0
    to_attacker: int = 0


class Rules(NamedTuple):
    """What decides an attack. House rules that are shorthands have become their formulas."""

    quick: tuple[int, ...]
    durdle: tuple[int, ...]
    quick_compare: str
    lower_quick: str
    match: str
    high_cost: int | None
    quick_damage: Rule
    miss_damage: Rule
    match_damage: Rule
    back_damage: Rule

    @classmethod
    def of(cls, settings: Settings) -> "Rules":
        return cls(
            settings["quick"],
            settings["durdle"],
            settings["quick_compare"],
            settings["lower_quick"],
            settings["match"],
            settings["high_cost"],
            quick_formula(settings),
            settings["damage.miss"],
            match_formula(settings),
            settings["damage.back"],
        )

    @property
    def moves(self) -> tuple[int, ...]:
        return (*self.quick, *(-number for number in self.durdle))


def move_name(move: int) -> str:
    return f"Q{move}" if move > 0 else f"D{-move}"


class _Attacks:
    """The formulas, worked out once for every pair of numbers, and the readings around them."""

    def __init__(self, rules: Rules) -> None:
        card = rules.quick, rules.durdle
        self.rules = rules
        self.on_quick: ByPair = against_quicks(rules.quick_damage, *card)
        self.on_durdle: ByPair = against_durdles(rules.miss_damage, rules.match_damage, *card)
        self.sent_back: ByPair = against_durdles(rules.back_damage, 0, *card)

    def hit(self, move: int, defence: int, aims_back: bool, outdrawn: bool) -> Hit:
        """The damage from one player's `move` against a target who played `defence`.

        `aims_back`: the target points at the attacker. `outdrawn`: the attacker fails to beat some
        Quick that points at them.
        """
        if move < 0:
            return Hit()
        if defence < 0:
            to_target, to_attacker = self._against_durdle(move, -defence)
        else:
            to_target, to_attacker = self._against_quick(move, defence, aims_back)
        if outdrawn and self.rules.quick_compare == "all_attackers":
            to_target = 0
        if self.rules.high_cost is not None and move >= self.rules.high_cost:
            to_attacker += 1
        return Hit(to_target, to_attacker)

    def _against_durdle(self, number: int, guard: int) -> Hit:
        damage = self.on_durdle[number, guard]
        if number != guard:
            return Hit(damage, self.sent_back[number, guard])
        return Hit(number if self.rules.match == "trades" else 0, damage)

    def _against_quick(self, number: int, other: int, aims_back: bool) -> Hit:
        if self.rules.quick_compare == "mutual" and not aims_back:
            return Hit(to_target=number)
        damage = self.on_quick[number, other]
        if self.rules.lower_quick == "nothing":
            return Hit(to_target=damage)
        # A mutual pair's difference is paid once, and is booked as the loser's backfire.
        return Hit(0 if aims_back else damage, self.on_quick[other, number])


@lru_cache(maxsize=64)
def damage_table(rules: Rules) -> NDArray[np.int32]:
    """Every attack: [outdrawn, aims_back, move, defence] -> (to_target, to_attacker)."""
    moves, either, hit = rules.moves, (False, True), _Attacks(rules).hit
    table = [
        [[[hit(a, b, back, out) for b in moves] for a in moves] for back in either]
        for out in either
    ]
    return np.array(table, np.int32)


@lru_cache(maxsize=64)
def outdraws_table(rules: Rules) -> Flags:
    """[move, defence]: whether pointing `move` at a player leaves their `defence` outdrawn."""
    moves, beats = rules.moves, _Attacks(rules).on_quick
    return np.array([[a > 0 and b > 0 and not beats[b, a] for b in moves] for a in moves])


@lru_cache(maxsize=64)
def aims_matter(rules: Rules) -> bool:
    """Whether an attack depends on where the other players point."""
    table = damage_table(rules)
    return bool((table != table[0, 0]).any())


def matches_table(rules: Rules) -> Flags:
    """[move, defence]: whether the move is a Quick that the defence matches."""
    moves = np.array(rules.moves)
    return (moves[:, None] > 0) & (moves[:, None] == -moves)


def hardest_quick(rules: Rules) -> float:
    """The most that a Quick's attack deals, as a multiple of the highest Quick."""
    return float(damage_table(rules)[..., 0].max() / max(rules.quick))


def duel_losses(rules: Rules) -> Ints:
    """[my move, their move] -> the life that attacks cost me in a duel. Theirs is the transpose."""
    mine, theirs = np.indices((len(rules.moves),) * 2)
    outdrawn = outdraws_table(rules).T.astype(int)
    hits = damage_table(rules)[outdrawn, 1, mine, theirs].astype(np.int64)
    return hits[..., 1] + hits[..., 0].T
