"""A duel as arrays, and the best counter to a known strategy in it, by policy iteration."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.config.coverage import Coverage
from sim.config.settings import Settings
from sim.durdle.kernels.round import barred_choice
from sim.durdle.kernels.state import NOBODY
from sim.durdle.rules import IN_DAMAGE_TABLE, Rules
from sim.durdle.settings import NOT_RULES, Rule
from sim.durdle.solvers.matrix import Floats
from sim.durdle.solvers.outcomes import Ints, OneRound, heal_is_a_cost
from sim.errors import BeyondSolverError
from sim.jit.compiling import kernel, rare_step, step

# A duel as arrays, for the solvers.
#
# A *position* is both lives. A *memory* is what else the rules carry from round to round: the last
# moves under `no_repeat`, and the rounds without damage under `stall_rounds`. Memory 0 opens the
# game, and without those rules it is the only one. A round without damage is *quiet*.
#
# Mixes are indexed [my life, their life, memory, move], and values [my life, their life, memory].

EVEN = 0.5  # what a draw is worth, and so is endless play
NO_MOVE = NOBODY
MAX_MEMORIES = 500
MAX_WORK = 150_000_000  # positions x memories x pairs of moves
WORK_AT_A_TIME = 200_000  # compiled code returns this often, so that Ctrl-C is heard


class Memory(NamedTuple):
    my_last: int = NO_MOVE
    their_last: int = NO_MOVE
    quiet_rounds: int = 0


class DuelGame(NamedTuple):
    my_loss: Ints  # [memory, my move, their move]
    their_loss: Ints
    following: Ints  # the next memory
    barred: Ints  # [memory]: the move that I may not play
    mirror: Ints  # [memory]: the same memory from the other seat
    quiet_rounds: Ints  # [memory]


def duel_coverage(settings: Settings) -> Coverage:
    """Two players have no target to choose, so `targeting` is nothing to them."""
    return Coverage(
        "The duel solver",
        IN_DAMAGE_TABLE | {"life", "no_repeat", "stall_rounds"},
        NOT_RULES | {"players", "targeting"},
        {"heal": lambda _: heal_is_a_cost(settings, players=2)},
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
        """Unchecked, and so only for a stand-in that says what it is."""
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
        losses, counts = rules.round.losses(pairs, (1, 0), memory.quiet_rounds)
        next_places = []
        for (i, j), quiet in zip(pairs.tolist(), counts.tolist(), strict=True):
            barred = barred_choice(rules.no_repeat, i), barred_choice(rules.no_repeat, j)
            after = Memory(*barred, quiet if rules.stall_rounds else 0)
            if after not in place:
                place[after] = len(memories)
                memories.append(after)
            next_places.append(place[after])
        tables.append(np.vstack([losses.T, next_places]).reshape(3, moves, moves))
        _refuse_if_too_large(rules.life, max(len(memories), rules.stall_rounds or 0), moves)
    my_loss, their_loss, following = np.ascontiguousarray(np.stack(tables, axis=1))
    return DuelGame(
        my_loss,
        their_loss,
        following,
        barred=np.array([memory.my_last for memory in memories]),
        mirror=np.array([place[Memory(theirs, mine, quiet)] for mine, theirs, quiet in memories]),
        quiet_rounds=np.array([memory.quiet_rounds for memory in memories]),
    )


def pairs_of_moves(moves: int) -> Ints:
    """[pair] -> (my move, their move), by their places in `Rules.moves`."""
    return np.argwhere(np.ones((moves, moves), bool))


def refuse_if_too_large(settings: Settings) -> None:
    """For lives and a card that are past the solver even under the plainest rules."""
    rules = DuelRules.nearest(settings)
    _refuse_if_too_large(rules.life, 1, len(rules.damage.moves))


def _refuse_if_too_large(life: int, memories: int, moves: int) -> None:
    if memories > MAX_MEMORIES:
        raise BeyondSolverError(
            f"The duel solver can tell apart {MAX_MEMORIES} combinations of last moves and rounds "
            "without damage, and these rules have more. Lower stall_rounds, print fewer numbers "
            "or set no_repeat=false."
        )
    most = int((MAX_WORK / (memories * moves**2)) ** 0.5)
    if life > most:
        raise BeyondSolverError(
            f"With this card and these rules the duel solver goes up to {most:,} lives at most, "
            f"not {life:,}. Lower life, or print fewer numbers."
        )


def all_positions(life: int) -> Ints:
    """[position] -> (my life, their life). Each comes after all that it can lead to."""
    return np.argwhere(np.ones((life, life), bool)) + 1


def in_batches(game: DuelGame, positions: Ints) -> Iterator[Ints]:
    size = max(1, WORK_AT_A_TIME // game.following.size)
    for start in range(0, len(positions), size):
        yield np.ascontiguousarray(positions[start : start + size])


def final_values(game: DuelGame, life: int) -> Floats:
    """Values with the ends of the game filled in. The rest start as even."""
    values = np.full((life + 1, life + 1, len(game.barred)), EVEN)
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
    mine = max(mine - game.my_loss[memory, i, j], 0)
    theirs = max(theirs - game.their_loss[memory, i, j], 0)
    return values[mine, theirs, game.following[memory, i, j]]


# The best counter to a known duel strategy, by policy iteration.
#
# This is the proof behind the duel solver, so it shares none of its algorithm: once the opponent's
# mixes are fixed, the duel is a Markov decision process.

BETTER = 1e-14  # the least gain for which a move is changed
MAX_IMPROVEMENTS = 200
_WAIT = -1  # in place of a move: keep every round quiet, for ever


class DuelResponse(NamedTuple):
    values: Floats  # [my life, their life, memory]; a draw or endless play counts half
    moves: Ints  # the move that gets it


class _Choices(NamedTuple):
    """What each of my moves does at one position, by [memory, move]."""

    ends: Floats  # the chance of damage
    worth: Floats  # that chance, times my value after it
    trade: Floats  # the damage that I expect to deal, less what I expect to take
    leads_to: Floats  # [memory, move, next memory]: the chance of a quiet round


def best_response(game: DuelGame, their_mixes: Floats) -> DuelResponse:
    """`their_mixes` is indexed from the opponent's seat: [their life, my life, memory, move]."""
    life = len(their_mixes) - 1
    values = final_values(game, life)
    moves = np.zeros(values.shape, np.int64)
    mixes = np.array(their_mixes, order="C")
    for batch in in_batches(game, all_positions(life)):
        _respond(game, mixes, batch, values, moves)
    return DuelResponse(values, moves)


@kernel(allocates=True)
def _respond(game: DuelGame, mixes: Floats, positions: Ints, values: Floats, moves: Ints) -> None:
    memories, count = game.following.shape[:2]
    by_move = np.empty((3, memories, count))
    choices = _Choices(by_move[0], by_move[1], by_move[2], np.empty((memories, count, memories)))
    waiting = np.empty(memories, np.int64)
    can_wait = np.empty(memories, np.bool_)
    chain, ends = np.empty((memories, memories)), np.empty(memories)
    for mine, theirs in positions:
        value, policy = values[mine, theirs], moves[mine, theirs]
        _list_choices(game, mixes[theirs, mine], values, mine, theirs, choices)
        _find_waits(game, choices, can_wait, waiting)
        # This first policy ends every game or waits on purpose, and improving it keeps that so.
        for memory in range(memories):
            first_allowed = 1 if game.barred[memory] == 0 else 0
            policy[memory] = _WAIT if can_wait[memory] else first_allowed
        for _ in range(MAX_IMPROVEMENTS):
            _evaluate(choices, policy, chain, ends, value)
            if not _improve(game, choices, value, policy):
                break
        else:
            value[:] = np.nan  # fails every proof
        for memory in range(memories):
            if policy[memory] == _WAIT:
                policy[memory] = waiting[memory]
        _break_ties(game, choices, value, policy)


@rare_step
def _list_choices(
    game: DuelGame, mixes: Floats, values: Floats, mine: int, theirs: int, choices: _Choices
) -> None:
    ends, worth, trade, leads_to = choices
    ends[:] = worth[:] = trade[:] = leads_to[:] = 0.0
    for memory in range(len(ends)):
        for j, chance in enumerate(mixes[game.mirror[memory]]):
            for i in range(ends.shape[1] if chance else 0):
                if is_quiet(game, memory, i, j):
                    leads_to[memory, i, game.following[memory, i, j]] += chance
                else:
                    after = value_after(game, values, mine, theirs, memory, i, j)
                    ends[memory, i] += chance
                    worth[memory, i] += chance * after
                    dealt, taken = game.their_loss[memory, i, j], game.my_loss[memory, i, j]
                    trade[memory, i] += chance * (dealt - taken)


@rare_step
def _find_waits(
    game: DuelGame, choices: _Choices, can_wait: NDArray[np.bool_], waiting: Ints
) -> None:
    """The memories from which I can avoid all damage for ever, and a move that does it."""
    can_wait[:] = shrinking = True
    while shrinking:
        shrinking = False
        for memory in range(len(can_wait)):
            found = False
            for move in range(choices.ends.shape[1]):
                if move != game.barred[memory] and choices.ends[memory, move] == 0:
                    stays = True
                    for after, chance in enumerate(choices.leads_to[memory, move]):
                        stays &= chance == 0 or can_wait[after]
                    if stays:
                        found, waiting[memory] = True, move
            shrinking |= can_wait[memory] and not found
            can_wait[memory] = found


@rare_step
def _evaluate(choices: _Choices, policy: Ints, chain: Floats, ends: Floats, value: Floats) -> None:
    """Solve a policy's Markov chain by taking out one memory at a time.

    Nothing is subtracted, so even a standoff that breaks once in 1e15 rounds is valued rightly.
    """
    memories = len(policy)
    for memory, move in enumerate(policy):
        ends[memory] = 1.0 if move == _WAIT else choices.ends[memory, move]
        value[memory] = EVEN if move == _WAIT else choices.worth[memory, move]
        for after in range(memories):
            chain[memory, after] = 0.0 if move == _WAIT else choices.leads_to[memory, move, after]
    for gone in range(memories):
        leaves = ends[gone]
        for after in range(gone + 1, memories):
            leaves += chain[gone, after]
        ends[gone] /= leaves
        value[gone] /= leaves
        for after in range(gone + 1, memories):
            chain[gone, after] /= leaves
        for memory in range(gone + 1, memories):
            via = chain[memory, gone]
            if via > 0:
                ends[memory] += via * ends[gone]
                value[memory] += via * value[gone]
                for after in range(gone + 1, memories):
                    chain[memory, after] += via * chain[gone, after]
    for memory in range(memories - 1, -1, -1):
        for after in range(memory + 1, memories):
            value[memory] += chain[memory, after] * value[after]


@rare_step
def _improve(game: DuelGame, choices: _Choices, value: Floats, policy: Ints) -> bool:
    improved = False
    for memory in range(len(policy)):
        best = value[memory]
        for move in range(choices.ends.shape[1]):
            worth = _kept_up(game, choices, value, memory, move)
            if worth > best + BETTER:
                best, policy[memory], improved = worth, move, True
    return improved


@rare_step
def _break_ties(game: DuelGame, choices: _Choices, value: Floats, policy: Ints) -> None:
    """A player who is sure to win could throw lives away. Better advice is to get on with it."""
    for memory, trades in enumerate(choices.trade):
        for move, trade in enumerate(trades):
            quicker = choices.ends[memory, move] > 0 and trade > trades[policy[memory]]
            if quicker and _kept_up(game, choices, value, memory, move) >= value[memory]:
                policy[memory] = move


@step
def _kept_up(game: DuelGame, choices: _Choices, value: Floats, memory: int, move: int) -> float:
    """A move's worth if it is played until the memory or a life changes; -1 if that cannot be."""
    leaves, worth = choices.ends[memory, move], choices.worth[memory, move]
    for after, chance in enumerate(choices.leads_to[memory, move]):
        if after != memory:
            leaves += chance
            worth += chance * value[after]
    return worth / leaves if leaves > 0 and move != game.barred[memory] else -1.0
