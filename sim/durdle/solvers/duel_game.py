"""A duel as arrays, for the solvers.

A *position* is both lives. A *memory* is what else the rules carry from round to round: the last
moves under `no_repeat`, and the rounds without damage under `stall_rounds`. Memory 0 opens the
game, and without those rules it is the only one. A round without damage is *quiet*.

Mixes are indexed [my life, their life, memory, move], and values [my life, their life, memory].
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from sim.config.coverage import Coverage
from sim.config.settings import Settings
from sim.durdle.kernels.round import barred_choice
from sim.durdle.kernels.state import NOBODY
from sim.durdle.rules import IN_DAMAGE_TABLE, Rules
from sim.durdle.settings import NOT_RULES, Rule
from sim.durdle.solvers.matrix import Floats
from sim.durdle.solvers.outcomes import Ints, OneRound, heal_follows_moves, lives_after
from sim.engine.runner import with_progress
from sim.errors import BeyondSolverError
from sim.jit.compiling import step

EVEN = 0.5  # what a draw is worth, and so is endless play
NO_MOVE = NOBODY
MAX_MEMORIES = 500
MAX_WORK = 150_000_000  # positions x memories x pairs of moves
WORK_AT_A_TIME = 200_000  # compiled code returns this often, so that it can be stopped
MAX_SWEEPS = 1_000  # over positions that can lead to each other
HEALING_WORK = 40  # times as much, for the sweeps that healing usually needs


class Memory(NamedTuple):
    my_last: int = NO_MOVE
    their_last: int = NO_MOVE
    quiet_rounds: int = 0


class DuelGame(NamedTuple):
    my_loss: Ints  # [memory, my move, their move]
    their_loss: Ints
    my_gain: Ints  # see `outcomes.Effects`
    their_gain: Ints
    following: Ints  # the next memory
    barred: Ints  # [memory]: the move that I may not play
    mirror: Ints  # [memory]: the same memory from the other seat
    quiet_rounds: Ints  # [memory]
    heals: bool  # lives can rise

    @property
    def work(self) -> int:
        """For each position."""
        return self.following.size * (HEALING_WORK if self.heals else 1)

    def lives_after(self, mine: Any, theirs: Any, played: Any, life: int) -> tuple[Any, Any]:
        """`played` indexes [memory, my move, their move]. Both heal up to `life`."""
        return (
            lives_after(mine, self.my_loss[played], self.my_gain[played], life),
            lives_after(theirs, self.their_loss[played], self.their_gain[played], life),
        )


def duel_coverage(settings: Settings) -> Coverage:
    """Two players have no target to choose, so `targeting` does not matter."""
    return Coverage(
        "The duel solver",
        IN_DAMAGE_TABLE | {"life", "no_repeat", "stall_rounds"},
        NOT_RULES | {"players", "targeting"},
        {"heal": lambda _: heal_follows_moves(settings, players=2)},
    )


class DuelRules(NamedTuple):
    """Everything that a duel's solution depends on."""

    damage: Rules
    no_repeat: bool
    stall_rounds: int | None
    life: int  # the most that any player starts with
    heal: Rule = 0

    @classmethod
    def of(cls, settings: Settings) -> "DuelRules":
        """Raises BeyondSolverError, which names any rule that the duel solver does not model."""
        duel_coverage(settings).require(settings)
        return cls.nearest(settings)

    @classmethod
    def nearest(cls, settings: Settings) -> "DuelRules":
        """Ignores any rule that the solver does not model, so the caller must tell the user."""
        life = max(settings.of(seat, "life") for seat in range(settings.players))
        memory = settings["no_repeat"], settings["stall_rounds"]
        return cls(Rules.of(settings), *memory, life, settings["heal"])

    @property
    def round(self) -> OneRound:
        return OneRound(self.damage, self.heal, self.stall_rounds)

    @property
    def quiet_rounds_circle(self) -> bool:
        """They can lead from memory to memory and back: last moves matter, and nothing counts."""
        return self.no_repeat and not self.stall_rounds

    def without_memory(self) -> "DuelRules":
        """`stall_rounds=1` stays, since it has nothing to count."""
        return self._replace(no_repeat=False, stall_rounds=1 if self.stall_rounds == 1 else None)


def starting_lives(settings: Settings) -> tuple[int, int]:
    return settings.of(0, "life"), settings.of(1, "life")


@lru_cache(maxsize=8)
def duel_game(rules: DuelRules) -> DuelGame:
    """Lay the rules out as arrays, or refuse a duel that is too large to solve."""
    moves = len(rules.damage.moves)
    pairs = pairs_of_moves(moves)
    memories = [Memory()]
    place = {Memory(): 0}
    tables = []
    for memory in memories:  # grows as new ones are reached
        losses, gains, counts = rules.round.effects(pairs, (1, 0), memory.quiet_rounds)
        next_places = []
        for (i, j), quiet in zip(pairs.tolist(), counts.tolist(), strict=True):
            barred = barred_choice(rules.no_repeat, i), barred_choice(rules.no_repeat, j)
            after = Memory(*barred, quiet if rules.stall_rounds else 0)
            if after not in place:
                place[after] = len(memories)
                memories.append(after)
            next_places.append(place[after])
        tables.append(np.vstack([losses.T, gains.T, next_places]).reshape(-1, moves, moves))
        work = moves**2 * (HEALING_WORK if gains.any() else 1)
        _refuse_if_too_large(rules.life, max(len(memories), rules.stall_rounds or 0), work)
    my_loss, their_loss, my_gain, their_gain, following = np.ascontiguousarray(
        np.stack(tables, axis=1)
    )
    return DuelGame(
        my_loss,
        their_loss,
        my_gain,
        their_gain,
        following,
        barred=np.array([memory.my_last for memory in memories]),
        mirror=np.array([place[Memory(theirs, mine, quiet)] for mine, theirs, quiet in memories]),
        quiet_rounds=np.array([memory.quiet_rounds for memory in memories]),
        heals=bool(my_gain.any()),
    )


def pairs_of_moves(moves: int) -> Ints:
    """[pair] -> (my move, their move), by their places in `Rules.moves`."""
    return np.argwhere(np.ones((moves, moves), bool))


def refuse_if_too_large(settings: Settings) -> None:
    """For lives and a card that are past the solver even under the plainest rules."""
    rules = DuelRules.nearest(settings)
    _refuse_if_too_large(rules.life, 1, len(rules.damage.moves) ** 2)


def _refuse_if_too_large(life: int, memories: int, work: int) -> None:
    if memories > MAX_MEMORIES:
        raise BeyondSolverError(
            f"The duel solver can tell apart {MAX_MEMORIES} combinations of last moves and rounds "
            "without damage, and these rules have more. Lower stall_rounds, print fewer numbers "
            "or set no_repeat=false."
        )
    most = int((MAX_WORK / (memories * work)) ** 0.5)
    if life > most:
        raise BeyondSolverError(
            f"With this card and these rules the duel solver goes up to {most:,} lives at most, "
            f"not {life:,}. Lower life, or print fewer numbers."
        )


def all_positions(life: int) -> Ints:
    """[position] -> (my life, their life). Without healing, each leads only to earlier ones."""
    return np.argwhere(np.ones((life, life), bool)) + 1


def in_batches(game: DuelGame, positions: Ints, doing: str) -> Iterator[Ints]:
    size = max(1, WORK_AT_A_TIME // game.following.size)
    for start in with_progress(range(0, len(positions), size), doing):
        yield np.ascontiguousarray(positions[start : start + size])


def final_values(life: int, memories: int) -> Floats:
    """Values with the ends of the game filled in. The rest start as even."""
    values = np.full((life + 1, life + 1, memories), EVEN)
    values[0, 1:], values[1:, 0] = 0.0, 1.0
    return values


def without_barred_moves(game: DuelGame, mixes: Floats) -> Floats:
    """Mixes [..., move] as played under each memory, [..., memory, move].

    A player whose move is barred picks again, and at random if they know no other.
    """
    allowed = np.arange(mixes.shape[-1]) != game.barred[:, None]
    weights = mixes[..., None, :] * allowed
    weights = np.where(weights.any(axis=-1, keepdims=True), weights, allowed)
    return weights / weights.sum(axis=-1, keepdims=True)


@step
def is_quiet(game: DuelGame, memory: int, i: int, j: int) -> bool:
    return game.my_loss[memory, i, j] + game.their_loss[memory, i, j] == 0


@step
def value_after(
    game: DuelGame, values: Floats, mine: int, theirs: int, memory: int, i: int, j: int
) -> float:
    """What it is worth to me that I play move `i` and they play `j`."""
    at, life = (memory, i, j), len(values) - 1
    mine = lives_after(mine, game.my_loss[at], game.my_gain[at], life)
    theirs = lives_after(theirs, game.their_loss[at], game.their_gain[at], life)
    return values[mine, theirs, game.following[at]]
