"""Best play found for four, position by position from the lowest lives up, with targets.

At each position all four climb their own payoffs at once (optimistic projected gradient ascent),
until nobody can gain `ROUND_GAIN` there. That need not settle in every game, so the best point
seen is kept, and `best_response` says how good the whole is.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.config.settings import Settings
from sim.durdle.policy import Floats
from sim.durdle.solvers.kept import Arrays, kept
from sim.durdle.solvers.outcomes import Ints
from sim.durdle.solvers.quartet.game import (
    OTHERS,
    PLAYERS,
    QuartetGame,
    blank_pages,
    final_values,
    game_for,
    look_ahead,
    note_value,
    positions,
    write_pages,
)
from sim.jit.compiling import kernel, rare_step

MAX_POSITIONS = 3_100  # 15 lives
ROUND_GAIN = 0.001  # a position is done once nobody can gain this much there
MOST_STEPS, FEWEST_STEPS = 1_800, 40  # the highest lives get the most, since every game meets them
FIRST_STRIDE = 1.0  # the share of a mix moved by an edge as large as the stakes; the last is half
PULL = 0.1  # towards the recent average, which damps circling
FORGETTING = 0.3  # the weight of the latest mix in that average

Singles = NDArray[np.float32]


class Quartet(NamedTuple):
    pages: Floats  # as `Policy.quartet`
    values: Floats  # [my life, the others' in any order] -> my chance, at a table that gets bored


class _Workspace(NamedTuple):
    """Room to work on one position. The first axis is the seat."""

    after: Singles  # [outcome]
    payoffs: Singles  # shaped as `game.outcome`; a row is filled in when it is first needed
    filled: NDArray[np.bool_]
    can_be_quiet: NDArray[np.bool_]  # [row]
    sums: Singles  # [payoffs or quiet, cell of a row], for one seat at a time
    won: Floats  # [own action]: the chance to win through this round's damage
    leaves: Floats  # [own action]: the chance that this round is the position's last


class _Trail(NamedTuple):
    """The state of a climb, each by [seat, action]."""

    mix: Floats  # a step ahead of the anchor: there the slopes are measured
    anchor: Floats
    recent: Floats
    slopes: Floats


class _Twins(NamedTuple):
    """Actions with the same move, own life and target's life, which a policy cannot tell apart."""

    group: Ints  # [seat, action]
    sizes: Ints  # [group]
    totals: Floats  # [group], to work in


def solve_quartet(settings: Settings, trio_values: Floats, key: object) -> Quartet:
    """`key` names the settings. Raises BeyondSolverError."""
    game = game_for(settings, "The four-player solver", MAX_POSITIONS)
    solved = kept(("quartet", key), lambda: _solve(game, trio_values, settings["patience"]))
    return Quartet(**solved)


def _solve(game: QuartetGame, trio_values: Floats, patience: float) -> Arrays:
    life, actions = len(trio_values) - 1, len(game.move)
    lives, values = positions(life), final_values(trio_values)
    work = _Workspace(
        after=np.zeros((PLAYERS, len(game.losses)), np.float32),
        payoffs=np.zeros(game.outcome.shape, np.float32),
        filled=np.zeros(game.outcome.shape[:2], bool),
        can_be_quiet=game.quiet.max(axis=2) > 0,
        sums=np.zeros((2, actions**2), np.float32),
        won=np.zeros((PLAYERS, actions)),
        leaves=np.zeros((PLAYERS, actions)),
    )
    table = blank_pages(game, life)
    mix = np.full((PLAYERS, actions), 1 / actions)  # each climb sets out from the last one's end
    for position in lives:
        steps = FEWEST_STEPS + int(MOST_STEPS * (position.mean() / life) ** 2)
        trail = _Trail(*np.zeros((4, PLAYERS, actions)))
        twins = _twins(game, position)
        _solve_position(game, work, trail, twins, position, steps, 1 / patience, values, mix)
        write_pages(game, table, position, mix)
    return {"pages": table, "values": values}


def _twins(game: QuartetGame, lives: Ints) -> _Twins:
    attacks = np.arange(len(game.move)) < game.quicks
    targets = np.where(attacks, lives[OTHERS[:, game.aim]], 0)
    keys = (game.move * (lives[-1] + 1) + targets) * (lives[-1] + 1) + lives[:, None]
    _, group, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    return _Twins(group.reshape(keys.shape), sizes, np.zeros(len(sizes)))


@kernel
def _solve_position(
    game: QuartetGame,
    work: _Workspace,
    trail: _Trail,
    twins: _Twins,
    lives: Ints,
    steps: int,
    boredom: float,
    values: Floats,
    best: Floats,
) -> None:
    """Notes the position's `values`, and overwrites `best`, the mixes where the climb starts."""
    work.filled[:] = False
    stakes = 1e-12
    for seat in range(PLAYERS):
        look_ahead(game.losses, values, lives, seat, work.after[seat])
        for after in work.after[seat]:
            stakes = max(stakes, after)
    _share_among_twins(best, twins)
    for each in (trail.mix, trail.anchor, trail.recent):
        _copy(best, each)
    least_gain = np.inf
    for done in range(steps):
        _weigh_actions(game, work, trail.mix, boredom)
        gain = _find_slopes(work, trail, FIRST_STRIDE / stakes / (1 + done / steps))
        if gain < least_gain:
            least_gain = gain
            _copy(trail.mix, best)
        if gain < ROUND_GAIN:
            break
        _share_among_twins(trail.slopes, twins)
        for seat in range(PLAYERS):
            _step(trail.anchor[seat], trail.slopes[seat], trail.anchor[seat])
            _step(trail.anchor[seat], trail.slopes[seat], trail.mix[seat])
    _weigh_actions(game, work, best, boredom)
    for seat in range(PLAYERS):
        note_value(values, lives, seat, _value(work, best, seat))


@rare_step
def _find_slopes(work: _Workspace, trail: _Trail, stride: float) -> float:
    """Returns the most that anyone gains by keeping to one action until the position is left."""
    gain = 0.0
    for seat in range(PLAYERS):
        value = _value(work, trail.mix, seat)
        for own in range(trail.mix.shape[1]):
            edge = work.won[seat, own] - value * work.leaves[seat, own]
            gain = max(gain, edge / work.leaves[seat, own])
            trail.recent[seat, own] += FORGETTING * (trail.mix[seat, own] - trail.recent[seat, own])
            pull = PULL * (trail.recent[seat, own] - trail.mix[seat, own])
            trail.slopes[seat, own] = stride * edge + pull
    return gain


@rare_step
def _copy(source: Floats, copy: Floats) -> None:
    """numba's own assignment to a slice allocates, and takes seconds to compile."""
    for seat, own in np.ndindex(source.shape):
        copy[seat, own] = source[seat, own]


@rare_step
def _value(work: _Workspace, mix: Floats, seat: int) -> float:
    won = leaves = 0.0
    for own in range(mix.shape[1]):
        won += mix[seat, own] * work.won[seat, own]
        leaves += mix[seat, own] * work.leaves[seat, own]
    return won / leaves


@rare_step
def _weigh_actions(game: QuartetGame, work: _Workspace, mix: Floats, boredom: float) -> None:
    """Overwrites `work.won` and `work.leaves`. Most actions have no chance, and are skipped."""
    actions = len(game.move)
    for seat in range(PLAYERS):
        first, second, third = mix[OTHERS[seat, 0]], mix[OTHERS[seat, 1]], mix[OTHERS[seat, 2]]
        work.sums[:] = 0
        for one in range(actions):
            for two in range(actions):
                if first[one] * second[two] > 0:
                    _add_row(game, work, seat, one * actions + two, first[one] * second[two])
        won, leaves = work.won[seat], work.leaves[seat]
        for own in range(actions):
            won[own], leaves[own] = 0.0, 1.0
        for three in range(actions):
            if third[three] > 0:
                for own in range(actions):
                    won[own] += third[three] * work.sums[0, three * actions + own]
                    quiet = third[three] * work.sums[1, three * actions + own]
                    leaves[own] -= quiet * (1 - boredom)


@rare_step
def _add_row(game: QuartetGame, work: _Workspace, seat: int, row: int, chance: float) -> None:
    payoffs, weight = work.payoffs[seat, row], np.float32(chance)
    if not work.filled[seat, row]:
        work.filled[seat, row] = True
        after, outcome = work.after[seat], game.outcome[seat, row]
        for cell in range(len(payoffs)):
            payoffs[cell] = after[outcome[cell]]
    _add(work.sums[0], weight, payoffs)
    if work.can_be_quiet[seat, row]:
        _add(work.sums[1], weight, game.quiet[seat, row])


@rare_step
def _add(sums: Singles, weight: np.float32, row: Singles) -> None:
    for cell in range(len(sums)):
        sums[cell] += weight * row[cell]


@rare_step
def _step(start: Floats, slope: Floats, mix: Floats) -> None:
    """Overwrites `mix` with the nearest mix to `start + slope` (Michelot's projection)."""
    cut, kept = -np.inf, len(mix) + 1
    while True:
        total, count = 0.0, 0
        for own in range(len(mix)):
            if start[own] + slope[own] > cut:
                total, count = total + start[own] + slope[own], count + 1
        if count >= kept:
            break
        cut, kept = (total - 1) / count, count
    for own in range(len(mix)):
        mix[own] = max(start[own] + slope[own] - cut, 0.0)


@rare_step
def _share_among_twins(table: Floats, twins: _Twins) -> None:
    twins.totals[:] = 0.0
    for seat, own in np.ndindex(table.shape):
        twins.totals[twins.group[seat, own]] += table[seat, own]
    for seat, own in np.ndindex(table.shape):
        group = twins.group[seat, own]
        table[seat, own] = twins.totals[group] / twins.sizes[group]
