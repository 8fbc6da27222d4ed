"""The best duel strategy that one ordinary die can play: a move on each face, at all lives."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import combinations_with_replacement

import numpy as np

from sim.config.settings import Settings
from sim.durdle.rules import move_name
from sim.durdle.solvers.duel.best_play import solve_duel
from sim.durdle.solvers.duel.best_response import best_response
from sim.durdle.solvers.duel.game import starting_lives, without_barred_moves
from sim.errors import BeyondSolverError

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
    mine, theirs = starting_lives(settings)
    work = duel.rules.life**2 * game.following.size
    if work > MOST_WORK_FOR_ONE:
        most = math.isqrt(MOST_WORK_FOR_ONE // game.following.size)
        raise BeyondSolverError(
            f"With these rules the search for a die goes up to {most} lives, not "
            f"{duel.rules.life:,}. Lower life, or print fewer numbers."
        )

    @cache
    def wins(faces: Faces) -> float:
        mix = without_barred_moves(game, np.bincount(faces, minlength=len(moves)) / FACES)
        counter = best_response(game, np.broadcast_to(mix, duel.mixes.shape))
        return 1 - float(counter.values[theirs, mine, 0])

    proven = work * math.comb(len(moves) + FACES - 1, FACES) <= MOST_WORK_FOR_ALL
    if proven:
        best = max(combinations_with_replacement(range(len(moves)), FACES), key=wins)
    else:
        middles = (np.arange(FACES) + 0.5) / FACES
        best = tuple(np.searchsorted(duel.mixes[mine, theirs, 0].cumsum(), middles).tolist())
        while wins(nearby := max(_one_face_changed(best, len(moves)), key=wins)) > wins(best):
            best = nearby
    gives_up = max(float(duel.values[mine, theirs, 0]) - wins(best), 0.0)
    return Die(tuple(move_name(moves[face]) for face in best), wins(best), gives_up, proven)


def _one_face_changed(faces: Faces, moves: int) -> Iterator[Faces]:
    for face in range(FACES):
        for move in range(moves):
            yield tuple(sorted((*faces[:face], move, *faces[face + 1 :])))
