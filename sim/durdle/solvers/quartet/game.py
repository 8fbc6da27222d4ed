"""A round among four as arrays.

Nobody minds who sits where, so a *position* is the four lives in rising order, and those are the
seats. An *action* is a move with its target: the Quicks at the first of the other three, at the
second and at the third, and then the Durdles. Standoffs are scored as for three players: a round
without damage ends the game with no winner one time in `patience`.
"""

import math
from functools import lru_cache
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.config.coverage import Coverage
from sim.config.settings import Settings
from sim.durdle.kernels import pages
from sim.durdle.policy import Floats
from sim.durdle.rules import IN_DAMAGE_TABLE, Rules
from sim.durdle.settings import NOT_RULES
from sim.durdle.solvers.outcomes import Ints, OneRound, heal_is_a_cost
from sim.errors import BeyondSolverError
from sim.jit.compiling import rare_step

PLAYERS = 4
OTHERS = np.array([[1, 2, 3], [0, 2, 3], [0, 1, 3], [0, 1, 2]])  # [seat]
MAX_ACTIONS = 26


class QuartetGame(NamedTuple):
    move: Ints  # [action]: its place in `Rules.moves`
    aim: Ints  # [action]: which of the other three it attacks; 0 for a Durdle too
    quicks: int  # of the actions
    losses: Ints  # [outcome, seat]: the different things that a round can do
    outcome: NDArray[np.uint32]  # [seat, two others' actions, the third's and that seat's own]
    quiet: NDArray[np.float32]  # the same shape: 1 if nobody is hurt


def most_life(settings: Settings, positions: int) -> int:
    """Within the work of so many positions on the default card; 0 if the card is too long."""
    actions = (PLAYERS - 1) * len(settings["quick"]) + len(settings["durdle"])
    if actions > MAX_ACTIONS:
        return 0
    affordable = positions * min(20 / actions, 1) ** PLAYERS  # a smaller card is hardly quicker
    return max(life for life in range(100) if math.comb(life + 3, PLAYERS) <= affordable)


def game_for(settings: Settings, name: str, positions: int) -> QuartetGame:
    """Refuses, in the `name` of its user, rules that it does not model and too many positions."""
    models = IN_DAMAGE_TABLE | {"players", "life", "patience"}
    costs = {"heal": lambda _: heal_is_a_cost(settings, PLAYERS)}
    Coverage(name, models, NOT_RULES, costs).require(settings)
    life = max(settings.of(seat, "life") for seat in range(settings.players))
    most = most_life(settings, positions)
    if life > most:
        reach = f"goes up to {most} lives with this card" if most else "needs a shorter card"
        raise BeyondSolverError(f"{name} {reach}.")
    return _game(OneRound(Rules.of(settings), settings["heal"]))


@lru_cache(maxsize=4)
def _game(rules: OneRound) -> QuartetGame:
    quicks, durdles = np.split(np.arange(len(rules.damage.moves)), [len(rules.damage.quick)])
    move = np.concatenate([quicks, quicks, quicks, durdles])
    aim = np.repeat([0, 1, 2, 0], [len(quicks)] * 3 + [len(durdles)])
    every = (len(move),) * PLAYERS
    actions = np.indices(every).reshape(PLAYERS, -1).T
    lost, _ = rules.losses(move[actions], OTHERS[range(PLAYERS), aim[actions]])
    # Sorting single numbers is much quicker than sorting rows.
    amounts, ranks = np.unique(lost, return_inverse=True)
    codes = np.ravel_multi_index(tuple(ranks.reshape(lost.shape).T), (len(amounts),) * PLAYERS)
    _, first, outcome = np.unique(codes, return_index=True, return_inverse=True)
    by_seat = np.stack([np.moveaxis(outcome.reshape(every), seat, -1) for seat in range(PLAYERS)])
    rows = by_seat.reshape(PLAYERS, len(move) ** 2, -1).astype(np.uint32)
    quiet = (lost[first].sum(axis=1) == 0)[rows].astype(np.float32)
    return QuartetGame(move, aim, 3 * len(quicks), lost[first], rows, quiet)


def positions(life: int) -> Ints:
    """[position, seat] -> life. Each comes after all that it can lead to."""
    return np.array(list(combinations_with_replacement(range(1, life + 1), PLAYERS)), np.int64)


def blank_pages(game: QuartetGame, life: int) -> Floats:
    """As `Policy.quartet`."""
    return np.zeros((life, pages.trios(life), pages.QUARTET_AIMS, game.move.max() + 1))


def write_pages(game: QuartetGame, table: Floats, lives: Ints, odds: Floats) -> None:
    """Puts one position's `odds` [seat, action] into `blank_pages`."""
    for seat, others in enumerate(OTHERS):
        theirs = pages.trio_number(*(lives[others] - 1))
        table[lives[seat] - 1, theirs, game.aim, game.move] = odds[seat]


def final_values(trio_values: Floats) -> Floats:
    """[my life, the others' in any order], filled in where somebody is out.

    Those who go out last share the win.
    """
    values = np.zeros((len(trio_values),) * PLAYERS)
    values[:, 0], values[:, :, 0], values[:, :, :, 0] = trio_values, trio_values, trio_values
    values[0, 0, 0, 0] = 1 / PLAYERS
    return values


@rare_step
def note_value(values: Floats, lives: Ints, seat: int, value: float) -> None:
    mine = lives[seat]
    a, b, c = lives[OTHERS[seat, 0]], lives[OTHERS[seat, 1]], lives[OTHERS[seat, 2]]
    for _ in range(3):
        values[mine, a, b, c] = values[mine, a, c, b] = value
        a, b, c = b, c, a


@rare_step
def look_ahead(losses: Ints, values: Floats, lives: Ints, seat: int, after: Any) -> None:
    """Overwrites `after` [outcome] with `values` for this seat, or 0 where nobody is hurt."""
    first, second, third = OTHERS[seat, 0], OTHERS[seat, 1], OTHERS[seat, 2]
    for outcome in range(len(losses)):
        lost = losses[outcome]
        after[outcome] = 0.0
        if lost[0] or lost[1] or lost[2] or lost[3]:
            after[outcome] = values[
                max(lives[seat] - lost[seat], 0),
                max(lives[first] - lost[first], 0),
                max(lives[second] - lost[second], 0),
                max(lives[third] - lost[third], 0),
            ]
