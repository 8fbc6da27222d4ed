"""What one attack does in Quick & Durdle. The kernel and the solvers both read `damage_table`.

A *move* is a signed number: Quick 4 is 4 and Durdle 4 is -4. Tables are indexed by a move's
place in `Rules.moves`: the Quicks in rising order, then the Durdles.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.config.settings import Settings


class Hit(NamedTuple):
    to_target: int = 0
    to_attacker: int = 0


class Rules(NamedTuple):
    """The settings that decide damage, under their own keys."""

    quick: tuple[int, ...]
    durdle: tuple[int, ...]
    quick_compare: str
    lower_quick: str
    match: str
    high_cost: int | None
    low_match_bonus: int | None
    upset: int | None
    better_quick: str

    @classmethod
    def of(cls, settings: Settings) -> "Rules":
        return cls(*(settings[key] for key in cls._fields))

    @property
    def moves(self) -> tuple[int, ...]:
        return (*self.quick, *(-number for number in self.durdle))


def move_name(move: int) -> str:
    return f"Q{move}" if move > 0 else f"D{-move}"


def lead(rules: Rules, mine: int, theirs: int) -> int:
    """By how much my Quick beats theirs; negative if it loses."""
    ahead = mine - theirs if rules.better_quick == "higher" else theirs - mine
    if rules.upset and ahead and abs(ahead) == rules.quick[-1] - rules.quick[0]:
        return -rules.upset if ahead > 0 else rules.upset
    return ahead


def attack(rules: Rules, move: int, defence: int, aims_back: bool, outdrawn: bool) -> Hit:
    """The damage from one player's `move` against a target who played `defence`.

    `aims_back`: the target points at the attacker. `outdrawn`: the attacker fails to beat some
    Quick that points at them.
    """
    if move < 0:
        return Hit()
    if defence < 0:
        hit = _against_durdle(rules, move, -defence)
    else:
        hit = _against_quick(rules, move, defence, aims_back)
    stopped = outdrawn and rules.quick_compare == "all_attackers"
    cost = rules.high_cost is not None and move >= rules.high_cost
    return Hit(0 if stopped else hit.to_target, hit.to_attacker + cost)


def _against_durdle(rules: Rules, number: int, guard: int) -> Hit:
    if number != guard:
        return Hit(to_target=number)
    bonus = (rules.low_match_bonus or 0) * sum(other > guard for other in rules.durdle)
    return Hit(number if rules.match == "trades" else 0, number + bonus)


def _against_quick(rules: Rules, number: int, other: int, aims_back: bool) -> Hit:
    if rules.quick_compare == "mutual" and not aims_back:
        return Hit(to_target=number)
    ahead = lead(rules, number, other)
    if rules.lower_quick == "nothing":
        return Hit(to_target=max(ahead, 0))
    # A mutual pair's difference is paid once, and is booked as the loser's backfire.
    return Hit(0 if aims_back else max(ahead, 0), max(-ahead, 0))


@lru_cache(maxsize=64)
def damage_table(rules: Rules) -> NDArray[np.int32]:
    """`attack` for every case: [outdrawn, aims_back, move, defence] -> (to_target, to_attacker)."""
    moves, either = rules.moves, (False, True)
    table = [
        [[[attack(rules, a, b, back, out) for b in moves] for a in moves] for back in either]
        for out in either
    ]
    return np.array(table, np.int32)


@lru_cache(maxsize=64)
def outdraws_table(rules: Rules) -> NDArray[np.bool_]:
    """[move, defence]: whether pointing `move` at a player leaves their `defence` outdrawn."""
    moves = rules.moves
    return np.array([[a > 0 and b > 0 and lead(rules, b, a) <= 0 for b in moves] for a in moves])


def duel_losses(rules: Rules) -> NDArray[np.int64]:
    """[my move, their move] -> the life that I lose in a duel. Theirs is the transpose."""
    mine, theirs = np.indices((len(rules.moves),) * 2)
    outdrawn = outdraws_table(rules).T.astype(int)
    hits = damage_table(rules)[outdrawn, 1, mine, theirs].astype(np.int64)
    return hits[..., 1] + hits[..., 0].T
