"""The even table as a Markov chain over the cards that the mover holds.

Array shapes: [held] and [tries] run from 0 to `cards`. A turn's *outcome* is as in `stages`.
A *quota* is [turn][held], its last row holding ever after.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.config.settings import Settings
from sim.countermand.coin import Coin
from sim.countermand.rules import (
    MOVER_LOSES,
    MOVER_WINS,
    PLAY_ON,
    TIE,
    Rules,
    by_majority,
    even_flips,
    first_movers,
    last_turn,
)
from sim.countermand.solvers.stages import Stages, why_not_staged

Floats = NDArray[np.float64]
Quota = NDArray[np.int64]

LATE = 10**9  # the number of a turn by which nothing changes any more
NEGLIGIBLE = 1e-15  # share of games still going, at which following them stops


class Exact(NamedTuple):
    """What a simulation of endlessly many games would give."""

    p1: float
    p2: float
    first_player: float
    draws: float
    unfinished: float
    turns: float
    catches: float


@dataclass(frozen=True)
class Chain:
    """The chances of a turn's outcomes, and where each outcome leads."""

    rules: Rules
    firsts: tuple[int, ...]  # the equally likely first movers
    odds: Floats  # [seat, is the first turn, tries, outcome]
    stages: Stages

    @classmethod
    def of(cls, settings: Settings) -> "Chain":
        """Raises BeyondSolverError, naming the rule, unless the settings are `is_solvable`."""
        rules, stages = Rules.of(settings), Stages.of(settings)
        odds = [
            [
                _turn_odds(Coin.of(settings, s), share / settings.of(s, "flip_time"), rules.cards)
                for share in (1.0, rules.first_turn)
            ]
            for s in (0, 1)
        ]
        return cls(rules, first_movers(settings), np.array(odds), stages)

    @property
    def at_the_limit(self) -> NDArray[np.int64]:
        """[held] -> the ending for a player who holds so many when the turns run out."""
        return np.array([by_majority(self.rules, n) for n in range(self.rules.cards + 1)])

    @property
    def is_limited(self) -> bool:
        return self.rules.turn_limit == last_turn(self.rules)

    @property
    def changing_turns(self) -> int:
        """After so many, every turn is played by the same rules."""
        return len(self.stages.ending)

    def most_flips(self, turn: int) -> Quota:
        """[held] -> the most that a player can try."""
        return row_for(self.stages.most_flips[0], turn)

    def worth(self, seat: int, next_mover: Floats, turn: int) -> Floats:
        """[held, tries] -> the mover's wins less losses, given the next mover's by cards held."""
        passed, ending = row_for(self.stages.passed, turn), row_for(self.stages.ending, turn)
        after = np.where(ending == PLAY_ON, -next_mover[passed], score(ending))
        return after @ self.odds[seat, int(turn == 1)].T

    def transition(self, seat: int, tries: Quota, turn: int) -> "Transition":
        passed, ending = row_for(self.stages.passed, turn), row_for(self.stages.ending, turn)
        odds = self.odds[seat, int(turn == 1)][np.minimum(tries, self.most_flips(turn))]
        onward = np.zeros((len(tries), len(tries)))
        rows = np.arange(len(tries))[:, None]
        np.add.at(onward, (rows, passed), odds * (ending == PLAY_ON))
        wins, loses = ((odds * (ending == end)).sum(1) for end in (MOVER_WINS, MOVER_LOSES))
        return Transition(onward, wins, loses, odds[:, 1::2].sum(1))


class Transition(NamedTuple):
    """One turn under one row of a quota, by cards held."""

    onward: Floats  # [held, what the next mover holds]
    wins: Floats
    loses: Floats
    caught: Floats


def is_solvable(settings: Settings) -> bool:
    """Whether these rules have an exact answer."""
    return settings["table.model"] == "even" and why_not_staged(settings) is None


def score(ending: NDArray[Any]) -> Floats:
    return (ending == MOVER_WINS).astype(float) - (ending == MOVER_LOSES)


def row_for(by_turn: NDArray[Any], turn: int) -> NDArray[Any]:
    return by_turn[min(turn, len(by_turn)) - 1]


@lru_cache(maxsize=16)
def _turn_odds(coin: Coin, flips_per_second: float, cards: int) -> Floats:
    """[tries, outcome]. Spins are grouped by what they allow, and each group put to the rule."""
    if coin.atoms or not flips_per_second:
        spins = np.multiply(coin.atoms or 0.0, flips_per_second).reshape(-1).tolist()
        groups = {even_flips(cards + 1, spin): spin for spin in spins}
        counted = [even_flips(cards + 1, spin) for spin in spins]
        lengths = list(groups.values())
        shares = [counted.count(group) / len(spins) for group in groups]
    else:
        whole = np.arange(cards + 1)
        lengths = (whole + 0.5).tolist()
        shares = np.diff(coin.chance_below(whole / flips_per_second), append=1).tolist()
    odds = np.zeros((cards + 1, cards + 1, 2))
    for tries in range(cards + 1):
        for length, share in zip(lengths, shares, strict=True):
            odds[tries][even_flips(tries, length)] += share
    return odds.reshape(cards + 1, -1)


def play_exactly(chain: Chain, quotas: tuple[Quota, Quota]) -> Exact:
    """The result of any pair of quota rules, with the same cap on turns as the simulation."""
    return Exact(*np.mean([_follow(chain, quotas, first) for first in chain.firsts], 0).tolist())


def _follow(chain: Chain, quotas: tuple[Quota, Quota], first: int) -> Exact:
    rules, seat = chain.rules, first
    going = np.eye(rules.cards + 1)[rules.start]
    wins, draws, turns, catches = np.zeros(2), 0.0, 0.0, 0.0
    steady = [chain.transition(s, quotas[s][-1], LATE) for s in (0, 1)]
    for number in range(1, last_turn(rules) + 1):
        turn = steady[seat]
        if number <= max(chain.changing_turns, len(quotas[seat])):
            turn = chain.transition(seat, row_for(quotas[seat], number), number)
        turns, catches = turns + going.sum(), catches + going @ turn.caught
        wins[[seat, 1 - seat]] += going @ turn.wins, going @ turn.loses
        going, seat = going @ turn.onward, 1 - seat
        if going.sum() < NEGLIGIBLE:
            going[:] = 0
            break
    if chain.is_limited:
        ahead, behind, draws = (
            going[chain.at_the_limit == end].sum() for end in (MOVER_WINS, MOVER_LOSES, TIE)
        )
        wins[[seat, 1 - seat]] += ahead, behind
        going[:] = 0
    return Exact(wins[0], wins[1], wins[first], draws, going.sum(), turns, catches)
