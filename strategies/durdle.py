"""The class that Quick & Durdle strategies extend, and the built-in ones.

`Random` to `Habit` are only odds, which the kernel draws from without a call. `Wary` to `Schemer`
are scripts that answer what the table does. `Human` and `Optimal` look each round up in a solution.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from sim.config.settings import Settings, seat_key
from sim.config.values import Choice, Number, Whole, typed
from sim.durdle.kernels.state import NOBODY, USUAL_TARGET
from sim.durdle.match import duel_edges
from sim.durdle.policy import Plan
from sim.durdle.rules import Rules, move_name
from sim.durdle.settings import MAX_NUMBERS_A_SIDE, MAX_PLAYERS
from sim.durdle.view import Table
from sim.errors import StrategyError, quoted
from sim.jit.compiling import step
from strategies.base import Strategy

ADDS_UP_WITHIN = 0.0101  # so that 0.33, 0.33 and 0.33 will do
WATCHED = 4  # opponents whose moves a learner can keep count of in one round


class DurdleStrategy(Strategy):
    """Define `choose(self, table)`, which returns `quick(n)` or `durdle(n)`.

    `target(self, table)` may return the seat that a Quick attacks. Without it, the player's
    `target` setting decides.
    """

    game = "durdle"
    decisions = ("choose", "target")

    def odds(self, settings: Settings) -> Sequence[float] | None:
        """In place of `choose`: a weight for each move, Quicks first, in rising order."""
        return None

    def book(self, settings: Settings, seat: int) -> ArrayLike | None:
        """Numbers worked out once in plain Python, for `table.book(index)` to look up."""
        return None

    def plan(self, settings: Settings, seat: int) -> Plan:
        script, odds, book = self._script(), self.odds(settings), self.book(settings, seat)
        if odds is None and not (script and "choose" in script.methods):
            raise StrategyError(f"Strategy {self} needs a method choose(self, table).")
        return Plan(
            str(self),
            odds=None if odds is None else self._shares(odds, settings),
            script=script,
            book=None if book is None else np.ascontiguousarray(book, float).ravel(),
        )

    def _shares(self, odds: Sequence[float], settings: Settings) -> tuple[float, ...]:
        moves, total = len(settings["quick"]) + len(settings["durdle"]), sum(odds)
        if len(odds) != moves or min(odds) < 0 or not 0 < total < np.inf:
            raise StrategyError(
                f"Strategy {self}: odds must give {moves} weights, none negative and not all 0."
            )
        return tuple(float(weight / total) for weight in odds)


class Random(DurdleStrategy):
    """Plays every printed side and number equally often."""

    def odds(self, settings: Settings) -> list[float]:
        return [1.0] * len(Rules.of(settings).moves)


class Mix(DurdleStrategy):
    """Plays each move with the chance given, as in mix:Q4=0.5,Q5=0.4,D5=0.1."""

    example = "mix:Q4=0.5,Q5=0.4,D5=0.1"

    def __init__(self, **shares: float | str) -> None:
        self._shares_by_move: dict[str, float] = {}
        for move, share in shares.items():
            self._add(move, share)

    @classmethod
    def from_text(cls, text: str) -> Self:
        mix = cls()
        for part in filter(str.strip, re.split(r"[,;](?!\d)", text)):
            move, _, share = part.partition("=")
            mix._add(move, share or 1)
        return mix

    def _add(self, move: str, share: float | str) -> None:
        parts = re.fullmatch(r"(q|d)(?:uick|urdle)? *(\d{1,9})", move.strip().lower())
        name = f"{parts[1].upper()}{int(parts[2])}" if parts else ""
        try:
            if not name or name in self._shares_by_move:
                raise ValueError
            self._shares_by_move[name] = Number(0, 1, "share").read(share)
        except ValueError:
            raise StrategyError(
                f"Cannot read {quoted(f'{move}={share}')}. Name each move once, with a share "
                f"from 0 to 1, as in {self.example}."
            ) from None

    def odds(self, settings: Settings) -> list[float]:
        names = [move_name(move) for move in Rules.of(settings).moves]
        total = sum(self._shares_by_move.values())
        if missing := self._shares_by_move.keys() - names:
            raise StrategyError(
                f"Strategy {self} plays {min(missing)}, which is not on the card. It has Quick "
                f"{typed(settings['quick'])} and Durdle {typed(settings['durdle'])}."
            )
        if abs(total - 1) > ADDS_UP_WITHIN:
            raise StrategyError(
                f"The shares in {self} add up to {total:g}. Make them add up to 1, as in "
                f"{self.example}."
            )
        return [self._shares_by_move.get(name, 0.0) for name in names]


class Fixed(Mix):
    """Always plays the one move given, as in fixed:Q5."""

    example = "fixed:Q5"


class Habit(DurdleStrategy):
    """Durdles for a share of the rounds, and favours any, high, low or only the top numbers."""

    parameters = {"share": Number(0, 1, "share"), "numbers": Choice(("any", "high", "low", "top"))}
    share = 0.3
    numbers = "high"

    def odds(self, settings: Settings) -> list[float]:
        quicks, durdles = (self._liking(len(settings[side])) for side in ("quick", "durdle"))
        return [(1 - self.share) * q for q in quicks] + [self.share * d for d in durdles]

    def _liking(self, count: int) -> list[float]:
        doubling = [2.0**rank for rank in range(count)]
        weights = {
            "any": [1.0] * count,
            "high": doubling,
            "low": doubling[::-1],
            "top": [0.0] * (count - 1) + [1.0],
        }[self.numbers]
        return [weight / sum(weights) for weight in weights]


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


def _solved_plan(name: str, settings: Settings, seat: int, skill: float) -> Plan:
    """It picks its own targets. Among four or more, a `target` other than `random` overrules it."""
    from sim.durdle.solvers.solved_play import own_target_rule, solved_play  # slow to import

    told = settings.is_given(seat_key(seat, "target"))
    target = None if told else own_target_rule(settings, skill)
    return Plan(name, target=target, policy=solved_play(settings, skill).policy)


class Optimal(DurdleStrategy):
    """Plays the solved duel, the equilibrium among three, and the best play found among more."""

    def plan(self, settings: Settings, seat: int) -> Plan:
        return _solved_plan(str(self), settings, seat, skill=1.0)


class Human(DurdleStrategy):
    """Picks better moves more often, by a skill from 0 (random) to 1 (perfect), as in human:0.7.
    With `adapt`, it also answers an opponent who keeps to one or two moves.
    """

    parameters = {"skill": Number(0, 1, "share"), "adapt": Number(0, 1, "share")}
    # None leaves it to the player's setting of the same name.
    skill: float | None = None
    adapt: float | None = None

    def plan(self, settings: Settings, seat: int) -> Plan:
        skill = settings.of(seat, "skill") if self.skill is None else self.skill
        adapt = settings.of(seat, "adapt") if self.adapt is None else self.adapt
        return replace(_solved_plan(str(self), settings, seat, skill), adapt=adapt)
