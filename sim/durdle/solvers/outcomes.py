"""What rounds do, for the solvers' tables. They ask the kernel's own `play_round`."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sim.config.formula import Formula
from sim.config.settings import Settings
from sim.durdle.kernels.round import play_round, round_rules
from sim.durdle.kernels.state import STATE, RoundRules
from sim.durdle.rules import Rules
from sim.durdle.settings import Rule, heal_range
from sim.jit.compiling import kernel
from sim.jit.formulas import raise_any_fault

Ints = NDArray[np.int64]

AMPLE_LIFE = 1 << 30  # more than any round can take


class Outcomes(NamedTuple):
    lives: Ints  # [case, seat]; 0 or less is out
    quiet: Ints  # [case]: the count of rounds without damage that the next round starts from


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

    def losses(self, choices: Ints, targets: ArrayLike, quiet: int = 0) -> Outcomes:
        """Like `play`, with the life lost in place of the life left. `heal` must be a cost."""
        lives, counts = self.play(choices, targets, AMPLE_LIFE, AMPLE_LIFE, quiet)
        return Outcomes(AMPLE_LIFE - lives, counts)


def heal_is_a_cost(settings: Settings, players: int) -> bool:
    """Whether it never gives life, and takes the same for the same moves, as an attack does."""
    heal = settings["heal"]
    if isinstance(heal, Formula) and heal.names & {"life", "round"}:
        return False
    card = settings["quick"], settings["durdle"]
    return not heal_range(heal, *card, players, 1, 1).helps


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
