"""What rounds do, for the solvers' tables. They ask the kernel's own `play_round`."""

import itertools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sim.arrays import Ints
from sim.config.formula import Formula, value_of
from sim.config.settings import Settings
from sim.durdle.kernels.round import counts_exchanges, play_round, round_rules
from sim.durdle.kernels.state import STATE, RoundRules
from sim.durdle.rules import Rules, damage_table, matches_table
from sim.durdle.settings import Rule, starting_lives
from sim.jit.compiling import kernel, step
from sim.jit.formulas import raise_any_fault

AMPLE_LIFE = 1 << 30  # more than any round can take


class Outcomes(NamedTuple):
    lives: Ints  # [case, seat]; 0 or less is out
    quiet: Ints  # [case]: the count of rounds without damage that the next round starts from


class Effects(NamedTuple):
    """What rounds do at any lives. See `lives_after`."""

    losses: Ints  # [case, seat]
    gains: Ints  # [case, seat]: what a player who outlives that loss then gets back
    quiet: Ints  # as in `Outcomes`


class OneRound(NamedTuple):
    """The rules of one round."""

    damage: Rules
    heal: Rule = 0
    stall_rounds: int | None = None

    def play(
        self,
        choices: Ints,
        targets: ArrayLike,
        lives: ArrayLike,
        starting_life: int,
        quiet: int = 0,
        number: int = 1,
    ) -> Outcomes:
        """`choices` is [case, seat], and `targets` (seats) and `lives` are broadcast to that."""
        cases, players = choices.shape
        states = np.zeros(1, STATE)
        state, moves = states[0], self.damage.moves
        state["quicks"], state["moves"][: len(moves)] = len(self.damage.quick), moves
        state["choices"] = len(moves)
        state["seat"][:players], state["start_life"][:players] = range(players), starting_life
        choices, aims, after = (
            np.array(np.broadcast_to(each, choices.shape), np.int64, order="C")
            for each in (choices, targets, lives)
        )
        outcomes = Outcomes(after, np.full(cases, quiet, np.int64))
        rules = round_rules(*self, players, starting_life)
        _play_cases(rules, states, choices, aims, number, outcomes)
        raise_any_fault()
        return outcomes

    def effects(self, choices: Ints, targets: ArrayLike, quiet: int = 0) -> Effects:
        """For rules of which `heal_follows_moves` holds."""
        lives, counts = self.play(choices, targets, AMPLE_LIFE, 2 * AMPLE_LIFE - 1, quiet)
        lowest = lives
        if self.heal != 0:
            attacked = OneRound(self.damage).play(choices, targets, AMPLE_LIFE, AMPLE_LIFE).lives
            lowest = np.minimum(lives, attacked)
        return Effects(AMPLE_LIFE - lowest, lives - lowest, counts)


@step
def lives_after(lives: Any, losses: Any, gains: Any, starting_life: int) -> Any:
    """0 is out. For numbers, or for arrays of them."""
    return (lives > losses) * np.minimum(lives - losses + gains, starting_life)


def heal_follows_moves(settings: Settings, players: int) -> bool:
    """Whether `heal` depends on the moves alone, and gives life only in a round with damage.

    A round without damage then repeats the position, as the solvers take it to.
    """
    heal, rules = settings["heal"], Rules.of(settings)
    if isinstance(heal, Formula) and heal.names & {"life", "round"}:
        return False
    if counts_exchanges(heal) and len(set(starting_lives(settings))) > 1:
        return False  # each heals up to their own
    harmless_match = not damage_table(rules)[:, :, matches_table(rules)].any(axis=-1).all()
    for move, attackers in itertools.product(rules.moves, range(players)):
        case = {"durdled": int(move < 0), "number": abs(move), "attackers": attackers}
        for matched in range(attackers + 1 if harmless_match and move < 0 else 1):
            if value_of(heal, **case, matched=matched, dealt=0, taken=0) > 0:
                return False
    return True


@kernel
def _play_cases(
    rules: RoundRules,
    states: NDArray[Any],
    choices: Ints,
    targets: Ints,
    number: int,
    outcomes: Outcomes,
) -> None:
    """Overwrites `outcomes`, which comes with the lives and counts before the round."""
    state, (cases, players) = states[0], choices.shape
    heals = rules.healing.address != 0
    for case in range(cases):
        for seat in range(players):
            state.choice[seat], state.target[seat] = choices[case, seat], targets[case, seat]
            state.spare[seat] = outcomes.lives[case, seat] - 1
        played = play_round(rules, state, players, False, heals, number, outcomes.quiet[case])
        outcomes.quiet[case] = played.quiet
        for seat in range(players):
            outcomes.lives[case, seat] = state.spare[seat] + 1
