"""The whole duel, solved backwards from the last life, for the chance to win.

Each position is a matrix game whose payoffs are the values of later positions, except that a
quiet round leads back to the position itself: a recursive game, in Everett's sense. Healing
can lead to any position, so then all are solved again until no value moves.

Only the player who is behind is solved for. Their small chances keep every digit, where the
leader's would round to 1.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from sim.config.settings import Settings
from sim.durdle.solvers.cache import Arrays, cached_solution
from sim.durdle.solvers.duel_game import (
    EVEN,
    MAX_SWEEPS,
    NO_MOVE,
    DuelGame,
    DuelRules,
    all_positions,
    duel_game,
    final_values,
    in_batches,
    is_quiet,
    value_after,
)
from sim.durdle.solvers.duel_response import best_response
from sim.durdle.solvers.matrix import Floats, find_saddle
from sim.durdle.solvers.outcomes import Ints
from sim.engine.runner import with_progress
from sim.errors import BeyondSolverError
from sim.jit.compiling import allocating_step, kernel, rare_step

PROOF = 1e-6  # the most exploitability that still counts as solved
SETTLED = 1e-13  # as a share of the value
MAX_GUESSES = 100
DOING = "Solving the duel"
# A leader who can win now or later may put it off for ever, and endless play is only even.
# So a second attempt takes this share off their lead with each quiet round.
HASTE = 1e-10
TRACE = 1e-6  # of a mix
SLACK = 1e-9  # a lead that is only rounding


@dataclass(frozen=True, eq=False)
class Duel:
    """Best play at all lives up to `rules.life`. Shared between callers, so read-only."""

    rules: DuelRules
    game: DuelGame
    values: Floats  # [my life, their life, memory]; a draw or endless play counts half
    mixes: Floats  # [my life, their life, memory, move]: one optimal mix of many
    exploitability: float  # the most that any counter-strategy gains, from any position


class UnprovedError(BeyondSolverError):
    """The solver's answer missed its proof. It may still be close."""

    def __init__(self, found: Duel) -> None:
        super().__init__(
            "The duel solver could not prove its answer under these rules: a counter-strategy "
            f"gains {100 * found.exploitability:.4f} points, and the limit is {100 * PROOF:.4f}. "
            "Set stall_rounds to end the long standoffs that cause this."
        )
        self.found = found


def solve_duel(settings: Settings) -> Duel:
    """Solve the duel under these rules. At a larger table, it is the duel of the last two."""
    return solve_rules(DuelRules.of(settings))


@lru_cache(maxsize=8)
def solve_rules(rules: DuelRules) -> Duel:
    game = duel_game(rules)
    found = cached_solution(("duel", rules), lambda: solve_and_prove(game, rules))
    return Duel(rules, game, found["values"], found["mixes"], float(found["exploitability"]))


def solve_and_prove(game: DuelGame, rules: DuelRules) -> Arrays:
    """The work behind `solve_rules`, with nothing kept."""
    for values, mixes in _attempts(game, rules):
        exploitability = float((best_response(game, mixes).values - values).max())
        if exploitability <= PROOF:
            return {"values": values, "mixes": mixes, "exploitability": np.array(exploitability)}
    raise UnprovedError(Duel(rules, game, values, mixes, exploitability))


def _attempts(game: DuelGame, rules: DuelRules) -> Iterator[tuple[Floats, Floats]]:
    """Values and mixes. Standoffs that go round in a circle may take a second attempt."""
    yield _work_backwards(game, rules, 0.0)
    if rules.quiet_rounds_circle:
        values, mixes = _work_backwards(game, rules, HASTE)
        # Haste is only for the leader. It leaves a trace of risky moves in the other's mixes,
        # which a leader with no haste could wait for.
        mixes[(values <= EVEN + SLACK)[..., None] & (mixes < TRACE)] = 0.0
        mixes[1:, 1:] /= mixes[1:, 1:].sum(axis=-1, keepdims=True)
        yield values, mixes


def _work_backwards(game: DuelGame, rules: DuelRules, haste: float) -> tuple[Floats, Floats]:
    values = final_values(game, rules.life)
    mixes = np.zeros((*values.shape, len(rules.damage.moves)))
    positions = all_positions(rules.life)
    positions = positions[positions[:, 0] <= positions[:, 1]]
    # A quiet round adds to the count, so one sweep down from the highest count is usually exact.
    order = np.argsort(-game.quiet_rounds, kind="stable")
    # Each group is swept until it settles, if it can lead back into itself, and else once.
    groups, sweeps = [positions], MAX_SWEEPS if game.heals or rules.quiet_rounds_circle else 1
    if rules.quiet_rounds_circle and not game.heals:
        groups = list(positions[:, None])
    for group in with_progress(groups, DOING):
        for _ in with_progress(range(sweeps), DOING):
            batches = in_batches(game, group, DOING)
            settled = [_sweep(game, batch, order, haste, values, mixes) for batch in batches]
            if all(settled):
                break
    return values, mixes


@kernel(allocates=True)
def _sweep(
    game: DuelGame, positions: Ints, order: Ints, haste: float, values: Floats, mixes: Floats
) -> bool:
    """Solve each memory of each position once. True if no value moved."""
    moves = mixes.shape[-1]
    payoffs, spare = np.empty((moves, moves)), np.empty(moves)
    settled = True
    for behind, ahead in positions:
        for memory in order:
            mirror = game.mirror[memory]
            row = mixes[behind, ahead, memory]
            column = mixes[ahead, behind, mirror] if behind < ahead else spare
            fill_payoffs(game, values, behind, ahead, memory, payoffs)
            if len(order) == 1:
                guess = min(values[behind, ahead - 1, 0], EVEN)
                value = _solve_repeating(game, payoffs, guess, row, column)
            else:
                _hasten(game, memory, haste, payoffs)
                find_saddle(payoffs, row, column)
                value = _expected(payoffs, row, column)
            settled &= abs(value - values[behind, ahead, memory]) <= SETTLED * value
            values[ahead, behind, mirror] = 1 - value
            values[behind, ahead, memory] = value
    return settled


@rare_step
def fill_payoffs(
    game: DuelGame, values: Floats, mine: int, theirs: int, memory: int, payoffs: Floats
) -> None:
    """One round as a matrix game. A barred move is made worse than any other."""
    moves = len(payoffs)
    least, most = 1.0, 0.0
    for i in range(moves):
        for j in range(moves):
            payoffs[i, j] = value_after(game, values, mine, theirs, memory, i, j)
            least, most = min(least, payoffs[i, j]), max(most, payoffs[i, j])
    my_bar, their_bar = game.barred[memory], game.barred[game.mirror[memory]]
    if my_bar != NO_MOVE:
        forfeit = most if most > 0 else 1.0
        payoffs[my_bar, :] = least - forfeit
        payoffs[:, their_bar] = most + forfeit
        payoffs[my_bar, their_bar] = least


@rare_step
def _hasten(game: DuelGame, memory: int, haste: float, payoffs: Floats) -> None:
    for i in range(len(payoffs)):
        for j in range(len(payoffs)):
            if is_quiet(game, memory, i, j):
                payoffs[i, j] += haste * (EVEN - payoffs[i, j])


@allocating_step
def _solve_repeating(
    game: DuelGame, payoffs: Floats, guess: float, row: Floats, column: Floats
) -> float:
    """The value of a position that quiet rounds repeat, for the player who is behind.

    Guess the value, and solve the matrix with that guess in its quiet cells. What the two mixes
    really guarantee, repeats and all, brackets the true value. So the search stops when the
    bracket closes, and never merely because the guess has stopped moving.
    """
    moves = len(payoffs)
    mine, theirs = np.empty(moves), np.empty(moves)
    floor, ceiling = -1.0, 2.0
    for _ in range(MAX_GUESSES):
        for i in range(moves):
            for j in range(moves):
                if is_quiet(game, 0, i, j):
                    payoffs[i, j] = guess
        find_saddle(payoffs, mine, theirs)
        width = ceiling - floor
        assured, conceded, newton = _outcomes(game, payoffs, mine, theirs)
        if assured > floor:
            floor = assured
            _copy(mine, row)
        if conceded < ceiling:
            ceiling = conceded
            _copy(theirs, column)
        if ceiling - floor <= SETTLED * ceiling:
            break
        middle = (floor + min(ceiling, EVEN)) / 2
        promising = floor < newton < min(ceiling, EVEN) and ceiling - floor < width / 2
        if not promising and guess == middle:
            break
        guess = newton if promising else middle
    return EVEN if floor >= EVEN - SETTLED else floor


@rare_step
def _outcomes(
    game: DuelGame, payoffs: Floats, row: Floats, column: Floats
) -> tuple[float, float, float]:
    """With repeats played out: the worst for `row`, the best against `column`, and the two met."""
    worst, best = 1.0, 0.0
    met = met_ends = 0.0
    for k in range(len(payoffs)):
        down = down_ends = across = across_ends = 0.0
        for other in range(len(payoffs)):
            if not is_quiet(game, 0, k, other):
                down += row[other] * payoffs[other, k]
                down_ends += row[other]
                across += column[other] * payoffs[k, other]
                across_ends += column[other]
        worst = min(worst, down / down_ends if down_ends else EVEN)
        best = max(best, across / across_ends if across_ends else EVEN)
        met += row[k] * across
        met_ends += row[k] * across_ends
    return worst, best, met / met_ends if met_ends else EVEN


@rare_step
def _expected(payoffs: Floats, row: Floats, column: Floats) -> float:
    total = 0.0
    for i in range(len(row)):
        for j in range(len(column)):
            total += row[i] * column[j] * payoffs[i, j]
    return total


@rare_step
def _copy(source: Floats, copy: Floats) -> None:
    """numba takes seconds to compile `copy[:] = source`."""
    for i in range(len(source)):
        copy[i] = source[i]
