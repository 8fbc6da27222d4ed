"""What follows from a solved duel: dead numbers, stalemate, length, and play with one die."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.arrays import Flags, Floats, Ints
from sim.config.settings import Settings
from sim.durdle.rules import Rules, matches_table, move_name
from sim.durdle.settings import starting_lives
from sim.durdle.solvers.duel import (
    EVEN,
    MAX_SWEEPS,
    PROOF,
    Duel,
    DuelGame,
    DuelRules,
    all_positions,
    best_response,
    duel_game,
    fill_payoffs,
    solve_duel,
)
from sim.durdle.solvers.matrix import column_ranges
from sim.engine.runner import with_progress
from sim.errors import BeyondSolverError
from sim.jit.compiling import kernel

DURDLE_SIDE = -1  # the last group, after one for each move
MOST_EXTREMES = 1_000_000  # numbers held by `extreme_mixes`

State = tuple[int, int, int]  # my life, their life, memory


@dataclass(frozen=True, eq=False)
class Ranges:
    """The least and most that any optimal mix plays each move, and last the whole Durdle side."""

    low: Floats  # [my life, their life, memory, move or DURDLE_SIDE]
    high: Floats
    most_use: dict[str, float]  # by move, at any lives from which the player can still win

    @property
    def dead(self) -> list[str]:
        """The moves that no optimal mix uses, at any lives up to the starting ones."""
        return [move for move, use in self.most_use.items() if use == 0]

    def durdle_share(self, mine: int, theirs: int) -> tuple[float, float]:
        """In a first round at these lives."""
        at = (mine, theirs, 0, DURDLE_SIDE)
        return float(self.low[at]), float(self.high[at])


def move_groups(rules: Rules) -> Flags:
    """[group, move]: each move alone, and then the Durdle side."""
    moves = np.array(rules.moves)
    return np.vstack([np.eye(len(moves), dtype=bool), moves < 0])


@lru_cache(maxsize=2)
def optimal_ranges(duel: Duel) -> Ranges:
    moves, groups = duel.rules.damage.moves, move_groups(duel.rules.damage)
    low, high = np.zeros((2, *duel.values.shape, len(groups)))
    scratch = np.empty((1, 1, 1, len(groups), 2, len(moves)))
    for batch in duel.game.in_batches(all_positions(duel.rules.life), "Finding every best mix"):
        _find_ranges(duel.game, duel.values, batch, groups, low, high, scratch)
    if np.isnan(low).any() or np.isnan(high).any():
        raise BeyondSolverError("The simplex method could not range over the optimal mixes.")
    # Where all is lost every move is as good as any other, so those positions do not count.
    most = high[duel.values > PROOF].max(axis=0)[:DURDLE_SIDE]
    return Ranges(low, high, dict(zip(map(move_name, moves), most.tolist(), strict=True)))


def extreme_mixes(duel: Duel) -> Floats | None:
    """[way, ...]: whole sets of optimal mixes, each making the least or the most of one group.

    Where the game is already decided they keep the duel's own. None for too large a duel.
    """
    groups = move_groups(duel.rules.damage)
    if 2 * len(groups) * duel.mixes.size > MOST_EXTREMES:
        return None
    low, high = np.zeros((2, *duel.values.shape, len(groups)))
    mixes = np.zeros((*low.shape, 2, groups.shape[1]))
    _find_ranges(duel.game, duel.values, all_positions(duel.rules.life), groups, low, high, mixes)
    ways = np.moveaxis(mixes.reshape(*duel.values.shape, -1, groups.shape[1]), -2, 0)
    undecided = np.minimum(duel.values, 1 - duel.values) > PROOF
    return np.where(undecided[..., None], ways, duel.mixes)


@kernel(allocates=True)
def _find_ranges(
    game: DuelGame,
    values: Floats,
    positions: Ints,
    groups: Flags,
    low: Floats,
    high: Floats,
    mixes: Floats,
) -> None:
    """Overwrites `low` and `high`, and `mixes` too, which may have room for one state only."""
    moves = groups.shape[1]
    theirs_first, mine_first = np.empty((moves, moves)), np.empty((moves, moves))
    for mine, theirs in positions:
        for memory, mirror in enumerate(game.mirror):
            # I am to be the column player, but the digits are in the values of whoever is behind.
            if theirs <= mine:
                fill_payoffs(game, values, theirs, mine, mirror, theirs_first)
            else:
                fill_payoffs(game, values, mine, theirs, memory, mine_first)
                for i in range(moves):
                    for j in range(moves):
                        theirs_first[j, i] = -mine_first[i, j]
            at = (mine, theirs, memory)
            own = mixes[at] if len(mixes) > 1 else mixes[0, 0, 0]
            column_ranges(theirs_first, groups, low[at], high[at], own)


def can_stall(duel: Duel, mine: int, theirs: int) -> bool:
    """Whether best play from these lives can lead to a stalemate."""
    ranges = optimal_ranges(duel)
    used = ranges.high[..., :DURDLE_SIDE] > 0
    return _reaches(duel.game, used, used, (mine, theirs, 0), _stalemates(duel, ranges))


def can_get_stuck(game: DuelGame, my_moves: Flags, their_moves: Flags, start: State) -> bool:
    """Whether two given strategies can come to where no damage is ever done again.

    Each is shaped like a duel's mixes, and marks the moves that it may play.
    """
    theirs = _from_my_seat(game, their_moves)
    stuck = ~np.einsum("abmi,mij,abmj->abm", my_moves, ~game.quiet, theirs)
    stuck[0] = stuck[:, 0] = False

    def lasts(mine: int, other: int, memory: int) -> bool:
        played = np.outer(my_moves[mine, other, memory], theirs[mine, other, memory])
        return bool(stuck[mine, other][game.following[memory][played]].all())

    return _reaches(game, my_moves, their_moves, start, _prune(stuck, lasts))


def _stalemates(duel: Duel, ranges: Ranges) -> Flags:
    """[my life, their life, memory]: both can keep to moves that do no damage, at no cost.

    Endless play is even, so a player who is ahead never agrees to it.
    """
    game = duel.game
    my_most = ranges.high
    their_most = _from_my_seat(game, my_most)
    both_keep_to = np.minimum(my_most, their_most) >= 1 - PROOF
    stalemates = (abs(duel.values - EVEN) <= PROOF) & both_keep_to.any(axis=-1)
    groups = move_groups(duel.rules.damage)

    def lasts(mine: int, theirs: int, memory: int) -> bool:
        state = (mine, theirs, memory)
        used = np.outer(my_most[state][:DURDLE_SIDE], their_most[state][:DURDLE_SIDE]) > 0
        onward = game.quiet[memory] & used & stalemates[mine, theirs][game.following[memory]]
        return any(onward[np.ix_(group, group)].any() for group in groups[both_keep_to[state]])

    return _prune(stalemates, lasts)


def _from_my_seat(game: DuelGame, theirs: NDArray[Any]) -> NDArray[Any]:
    return theirs.swapaxes(0, 1)[:, :, game.mirror]


def _prune(states: Flags, lasts: Callable[[int, int, int], bool]) -> Flags:
    """Strike out the states that do not last, until all that are left do."""
    while ending := [state for state in np.argwhere(states) if not lasts(*state)]:
        states[tuple(np.transpose(ending))] = False
    return states


def _reaches(
    game: DuelGame, my_moves: Flags, their_moves: Flags, start: State, goals: Flags
) -> bool:
    waiting, seen = [start] if goals.any() else [], {start}
    while waiting:
        mine, theirs, memory = state = waiting.pop()
        if goals[state]:
            return True
        played = np.outer(my_moves[state], their_moves[theirs, mine, game.mirror[memory]])
        lives = game.lives_after(mine, theirs, (memory, played), len(goals) - 1)
        reached = zip(*lives, game.following[memory, played], strict=True)
        fresh = {after for after in reached if min(after[:2]) > 0} - seen
        seen |= fresh
        waiting += fresh
    return False


LEAK = 1e-13  # lost in each quiet round, so that an endless standoff is no singular system
TRICKLE = 1e-12  # of games: so few that healing has led back up the lives are left out


class Usage(NamedTuple):
    plays: Floats  # [move]: how often the players together make it, in a game
    endless: float  # the share of games that never end; each counts for `max_rounds` rounds
    matches: float  # Quicks matched by a Durdle, in a game

    @property
    def shares(self) -> Floats:
        return self.plays / self.plays.sum()

    @property
    def variety(self) -> float:
        return variety_of(self.shares)


def variety_of(shares: Iterable[float]) -> float:
    """exp(entropy): so many moves, played equally often, would be as hard to guess."""
    return math.exp(-sum(share * math.log(share) for share in shares if share > 0))


def duel_usage(settings: Settings, mixes: Floats | None = None) -> Usage:
    """Between the first two seats, who play `mixes`, or else as `optimal` does.

    Raises BeyondSolverError for rules that have no solved duel.
    """
    duel = solve_duel(settings)
    start = np.zeros(duel.values.shape)
    start[*starting_lives(settings)[:2], 0] = 1
    return usage(duel.rules, duel.mixes if mixes is None else mixes, start, settings["max_rounds"])


def variety_span(settings: Settings) -> tuple[float, float] | None:
    """The least and most variety found among optimal ways to play; None for too large a duel.

    Those tried are the duel's own mixes, the mixes that make the most and the least of each move
    at all lives, and the mean of them all. Others may reach further.
    """
    extremes = extreme_mixes(solve_duel(settings))
    if extremes is None:
        return None
    own, ways = duel_usage(settings), [*extremes, extremes.mean(0)]
    others = [duel_usage(settings, way) for way in with_progress(ways, "Following best play")]
    # A leader who puts the win off for ever is best in every round, but not in the game.
    found = [each.variety for each in (own, *others) if each.endless <= own.endless + PROOF]
    return min(found), max(found)


def usage(rules: DuelRules, mixes: Floats, arrivals: Floats, max_rounds: int) -> Usage:
    """Follows the chances down the lives. `arrivals` is where games begin, shaped like values."""
    game = duel_game(rules)
    life, (memories, moves, _) = len(mixes) - 1, game.following.shape
    arrivals, met, endless = np.array(arrivals), np.zeros((moves, moves)), 0.0
    for mine, theirs in _downwards(arrivals):
        my_mix, their_mix = mixes[mine, theirs], mixes[theirs, mine][:, game.mirror]
        pairs = my_mix[..., :, None] * their_mix[..., None, :]
        # Quiet rounds come back to these lives, so the rounds spent here solve a linear system.
        position, memory, i, j = np.nonzero(pairs * game.quiet)
        leaves = np.tile(np.eye(memories) * (1 + LEAK), (len(mine), 1, 1))
        returns = (position, game.following[memory, i, j], memory)
        np.subtract.at(leaves, returns, pairs[position, memory, i, j])
        arrived, arrivals[mine, theirs] = arrivals[mine, theirs], 0.0
        rounds = np.linalg.solve(leaves, arrived[..., None])[..., 0]

        position, memory, i, j = np.nonzero(pairs * ~game.quiet)
        onward = rounds[position, memory] * pairs[position, memory, i, j]
        left = game.lives_after(mine[position], theirs[position], (memory, i, j), life)
        np.add.at(arrivals, (*left, game.following[memory, i, j]), onward)
        endless += arrived.sum() - onward.sum()
        counted = np.minimum(max_rounds * arrived.sum(axis=1) / rounds.sum(axis=1), 1)
        met += np.einsum("pm,pmij->ij", counted[:, None] * rounds, pairs)
    met += met.T  # [a player's move, the other's], for both players
    endless = float(np.clip(endless + arrivals[1:, 1:].sum(), 0, 1))
    return Usage(met.sum(axis=1), endless, matches=float(met[matches_table(rules.damage)].sum()))


def _downwards(arrivals: Floats) -> Iterator[tuple[Ints, Ints]]:
    """The positions with any `arrivals`, by falling total life, for as long as there are some."""
    life = len(arrivals) - 1
    for _ in range(MAX_SWEEPS):
        for total in with_progress(range(2 * life, 1, -1), "Following best play"):
            mine = np.arange(max(1, total - life), min(life, total - 1) + 1)
            mine = mine[arrivals[mine, total - mine].any(axis=1)]
            if len(mine):
                yield mine, total - mine
        if arrivals[1:, 1:].sum() < TRICKLE:
            break


FACES = 6
# Work is positions x memories x pairs of moves, for each die tried.
MOST_WORK_FOR_ALL = 250_000_000
MOST_WORK_FOR_ONE = 10_000_000

Faces = tuple[int, ...]  # places in `Rules.moves`, in order


@dataclass(frozen=True)
class Die:
    faces: tuple[str, ...]  # the move for a roll of 1, 2, ... Under `no_repeat`, roll again.
    wins: float  # p1's chance against an opponent who knows the die and counters it perfectly
    gives_up: float  # how far that is below best play
    proven: bool  # every die was tried; otherwise this is the best found


def best_die(settings: Settings) -> Die:
    """For p1, in a duel from the first two seats' starting lives."""
    duel = solve_duel(settings)
    game, moves = duel.game, duel.rules.damage.moves
    mine, theirs = starting_lives(settings)[:2]
    work = duel.rules.life**2 * game.work
    if work > MOST_WORK_FOR_ONE:
        most = math.isqrt(MOST_WORK_FOR_ONE // game.work)
        raise BeyondSolverError(
            f"With these rules the search for a die goes up to {most} lives, not "
            f"{duel.rules.life:,}. Lower life, or print fewer numbers."
        )

    @cache
    def wins(faces: Faces) -> float:
        mix = game.without_barred_moves(np.bincount(faces, minlength=len(moves)) / FACES)
        counter = best_response(game, np.broadcast_to(mix, duel.mixes.shape))
        return 1 - float(counter.values[theirs, mine, 0])

    def best_of(dice: Iterable[Faces]) -> Faces:
        return max(with_progress(list(dice), "Finding the best die"), key=wins)

    proven = work * math.comb(len(moves) + FACES - 1, FACES) <= MOST_WORK_FOR_ALL
    if proven:
        best = best_of(combinations_with_replacement(range(len(moves)), FACES))
    else:
        middles = (np.arange(FACES) + 0.5) / FACES
        best = tuple(np.searchsorted(duel.mixes[mine, theirs, 0].cumsum(), middles).tolist())
        while wins(nearby := best_of(_one_face_changed(best, len(moves)))) > wins(best):
            best = nearby
    gives_up = max(float(duel.values[mine, theirs, 0]) - wins(best), 0.0)
    return Die(tuple(move_name(moves[face]) for face in best), wins(best), gives_up, proven)


def _one_face_changed(faces: Faces, moves: int) -> Iterator[Faces]:
    for face in range(FACES):
        for move in range(moves):
            yield tuple(sorted((*faces[:face], move, *faces[face + 1 :])))
