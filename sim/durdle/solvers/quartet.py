"""The best play found for four, over all four lives and with targets, and the exact response to it.

At each position all four climb their own payoffs at once, until nobody can gain `ROUND_GAIN` there.
Plain gradient steps go round in circles unless they are tiny, so each step is implicit: it follows
the slopes as they will be at its end (pseudo-transient continuation). That need not settle in every
game, so the best point seen is kept, and `best_response` says how good the whole is.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.arrays import Flags, Floats, Ints
from sim.config.settings import Settings
from sim.durdle.kernels import lookup
from sim.durdle.policy import Policy
from sim.durdle.solvers.cache import Arrays, cached_solution
from sim.durdle.solvers.duel import DuelRules
from sim.durdle.solvers.logit_path import eliminate
from sim.durdle.solvers.small_table import (
    Outlook,
    TableGame,
    outlook,
    positions,
    refuse_if_too_large,
    solve_positions,
    table_coverage,
    table_game,
)
from sim.engine.runner import with_progress
from sim.jit.compiling import allocating_step, kernel, rare_step

PLAYERS = 4
MAX_POSITIONS, MAX_RESPONSE_POSITIONS = 3_100, 9_000  # 15 lives, and 20
ROUND_GAIN = 0.001  # a position is done once nobody can gain this much there
MOST_STEPS, MOST_SWEEPS = 30, 2  # at one position; and over all of them, with healing
# A stride is the share of a mix moved by an edge as large as the stakes.
SHORTEST_STRIDE, FIRST_STRIDE, LONGEST_STRIDE = 2.0, 4.0, 12.0
LONGER, SHORTER = 1.3, 0.6  # after a step that lowers the gain, and after any other
LARGEST_CHANGE = 0.3  # to any action's chance, in one step

Singles = NDArray[np.float32]


class Quartet(NamedTuple):
    mixes: Floats  # as `Policy.quartet`
    values: Floats  # at a table that gets bored


class QuartetResponse(NamedTuple):
    outlook: Outlook
    mixes: Floats  # the best response, as `Policy.quartet`


def game_for(settings: Settings, name: str, most_positions: int) -> TableGame:
    """Refuses, in the `name` of its user, rules that it does not model and too many positions."""
    table_coverage(name, settings, PLAYERS, set()).require(settings)
    rules = DuelRules.of(settings)
    refuse_if_too_large(name, rules, PLAYERS, most_positions)
    return table_game(rules.round, PLAYERS)


def solve_quartet(settings: Settings, trio_values: Floats) -> Quartet:
    """`trio_values` are those of `solve_trio` under the same settings. Raises BeyondSolverError."""
    game = game_for(settings, "The four-player solver", MAX_POSITIONS)
    patience = settings["patience"]
    key = ("quartet", DuelRules.of(settings), patience)
    return Quartet(**cached_solution(key, lambda: _solve(game, trio_values, patience)))


def best_response(
    settings: Settings, policy: Policy, trio: Outlook, patience: float
) -> QuartetResponse:
    """It reads the policy as a player would. `trio` is the outlook at the same `patience`."""
    game = game_for(settings, "The exact best response among four", MAX_RESPONSE_POSITIONS)
    life, quicks = len(trio.values) - 1, len(settings["quick"])
    every = positions(life, PLAYERS).tolist()
    odds = np.zeros((len(every), PLAYERS, len(game.move)))
    for number, lives in enumerate(with_progress(every, "Finding the best response among 4")):
        for seat, others in enumerate(game.others.tolist()):
            for choice, target, chance in policy.actions(lives, seat, quicks):
                aim = 2 if target is None else others.index(target)  # Durdles follow the Quicks
                odds[number, seat, aim * quicks + choice] = chance
    found = outlook(game, odds, (trio.values, trio.best), patience)
    return QuartetResponse(found, _as_policy(game, life, np.eye(len(game.move))[found.replies]))


def _as_policy(game: TableGame, life: int, odds: Floats) -> Floats:
    by_aim, spare = game.by_aim(odds), positions(life, PLAYERS).T - 1
    mixes = np.zeros((life, lookup.trios(life), *by_aim.shape[2:]))
    for seat, others in enumerate(game.others):
        mixes[spare[seat], lookup.trio_number(*spare[others])] = by_aim[:, seat]
    return mixes


class _Payoffs(NamedTuple):
    """One position's payoffs, by seat. Few actions are ever played, so rows are filled on demand.

    A row is for a pair of actions by a seat's first two opponents. For each action that the third
    has played so far, it holds `by_outcome` of each of the seat's own actions.
    """

    by_outcome: Singles  # [chance to win or to leave the position, outcome]
    rows: Singles
    filled: Ints  # [row]: for how many of the third's actions
    thirds: Ints  # those actions, in the order that they came; then how many they are
    listed: Flags  # [action]: whether it is among them
    # The rest is for one seat at a time.
    # [first or second opponent, their action]: the rows, summed over the other one's mix.
    sums: Singles
    # [any opponent's action]: the two chances of each own action, if that one is played. At the
    # seat's own first action are those against the whole table.
    against: Singles


class _Climb(NamedTuple):
    """Each is by the actions of all seats in turn."""

    mix: Floats
    best: Floats
    edges: Floats  # an action's worth, less that of its player's mix
    slopes: Floats  # [action, action]: how the first one's chance changes the second one's edge
    in_play: Flags  # it has a chance, or may get one in the next step
    twins: Ints  # a policy cannot tell twins apart, so they share their odds
    shares: Floats  # of that action among its twins
    values: Floats  # [now or at the best point, seat]


def _solve(game: TableGame, trio_values: Floats, patience: float) -> Arrays:
    life, actions = len(trio_values) - 1, len(game.move)
    every, width = PLAYERS * actions, 2 * actions**2
    leaves = np.where(game.quiet, 1 / patience, 1.0)

    def solve(lives: Ints, after: Floats, start: Floats) -> tuple[Floats, Floats]:
        by_outcome = np.empty((PLAYERS, 2, len(leaves)), np.float32)
        by_outcome[:, 0], by_outcome[:, 1] = after, leaves
        payoffs = _Payoffs(
            by_outcome,
            rows=np.empty((PLAYERS, actions**2, width), np.float32),
            filled=np.zeros((PLAYERS, actions**2), np.int64),
            thirds=np.zeros((PLAYERS, actions + 1), np.int64),
            listed=np.zeros((PLAYERS, actions), bool),
            sums=np.empty((2, actions, width), np.float32),
            against=np.empty((every, 2 * actions), np.float32),
        )
        twins = game.twins(lives)
        climb = _Climb(
            mix=start.flatten(),
            best=start.flatten(),
            edges=np.zeros(every),
            slopes=np.zeros((every, every)),
            in_play=np.zeros(every, bool),
            twins=twins,
            shares=1 / np.bincount(twins)[twins],
            values=np.zeros((2, PLAYERS)),
        )
        stakes = max(float(by_outcome[:, 0].max()), 1e-12)
        _ascend(game.outcome, payoffs, climb, stakes)
        return climb.best.reshape(start.shape), climb.values[1]

    odds, values = solve_positions(
        game, trio_values, solve, MOST_SWEEPS, "Solving for four players"
    )
    return {"mixes": _as_policy(game, life, odds), "values": values}


@kernel(allocates=True)
def _ascend(outcome: NDArray[np.uint32], payoffs: _Payoffs, climb: _Climb, stakes: float) -> None:
    """From `climb.mix`. Leaves the best point seen in `climb.best`."""
    least_gain, last_gain, stride = np.inf, np.inf, FIRST_STRIDE
    for _ in range(MOST_STEPS):
        _share_among_twins(climb)
        gain = 0.0
        for seat in range(PLAYERS):
            _weigh_actions(outcome, payoffs, climb, seat)
            gain = max(gain, _find_edges(payoffs.against, climb, seat))
        if gain < least_gain:
            least_gain = gain
            for action in range(len(climb.mix)):
                climb.best[action] = climb.mix[action]
            for seat in range(PLAYERS):
                climb.values[1, seat] = climb.values[0, seat]
        if gain < ROUND_GAIN:
            break
        stride *= LONGER if gain < last_gain else SHORTER
        stride, last_gain = min(max(stride, SHORTEST_STRIDE), LONGEST_STRIDE), gain
        _step(climb, stride / stakes)


@rare_step
def _share_among_twins(climb: _Climb) -> None:
    """The first of each group gathers its total, and is the last to be given its share."""
    mix, twins = climb.mix, climb.twins
    for action in range(len(twins)):
        if twins[action] != action:
            mix[twins[action]] += mix[action]
    for action in range(len(twins) - 1, -1, -1):
        mix[action] = mix[twins[action]] * climb.shares[action]
        climb.in_play[action] = climb.in_play[twins[action]] or mix[action] > 0


@rare_step
def _weigh_actions(
    outcome: NDArray[np.uint32], payoffs: _Payoffs, climb: _Climb, seat: int
) -> None:
    """Overwrites `payoffs.against`, for the opponents' actions that are in play."""
    actions, mix, in_play, thirds = outcome.shape[2], climb.mix, climb.in_play, payoffs.thirds[seat]
    first = (seat < 1) * actions
    second = (1 + (seat < 2)) * actions
    third = (2 + (seat < 3)) * actions
    for action in range(actions):
        if in_play[third + action] and not payoffs.listed[seat, action]:
            payoffs.listed[seat, action], thirds[thirds[-1]] = True, action
            thirds[-1] += 1
    sums, against, width = payoffs.sums, payoffs.against, 2 * actions * thirds[-1]
    for action in range(len(against)):
        _clear(against[action])
    for action in range(actions):
        _clear(sums[0, action, : width * in_play[first + action]])
        _clear(sums[1, action, : width * in_play[second + action]])
    for one in range(actions):
        for two in range(actions * in_play[first + one]):
            if in_play[second + two]:
                pair = one * actions + two
                if payoffs.filled[seat, pair] < thirds[-1]:
                    _fill_row(outcome, payoffs, seat, pair)
                row, by_one, by_two = payoffs.rows[seat, pair], sums[0, one], sums[1, two]
                one_odds, two_odds = np.float32(mix[first + one]), np.float32(mix[second + two])
                for cell in range(np.uint64(width if one_odds + two_odds > 0 else 0)):
                    by_one[cell] += two_odds * row[cell]
                    by_two[cell] += one_odds * row[cell]
    for place in range(thirds[-1]):
        three, at = third + thirds[place], 2 * actions * place
        for action in range(actions * in_play[three]):
            if in_play[first + action]:
                _add(against[first + action], mix[three], sums[0, action, at:])
                _add(against[three], mix[first + action], sums[0, action, at:])
            if in_play[second + action]:
                _add(against[second + action], mix[three], sums[1, action, at:])
    for action in range(third, third + actions):
        _add(against[seat * actions], mix[action], against[action])


@rare_step
def _fill_row(outcome: NDArray[np.uint32], payoffs: _Payoffs, seat: int, pair: int) -> None:
    actions, thirds, row = outcome.shape[2], payoffs.thirds[seat], payoffs.rows[seat, pair]
    for place in range(payoffs.filled[seat, pair], thirds[-1]):
        outcomes = outcome[seat, pair * actions + thirds[place]]
        wins, leaves = row[2 * place * actions :], row[(2 * place + 1) * actions :]
        for own in range(actions):
            wins[own] = payoffs.by_outcome[seat, 0, outcomes[own]]
            leaves[own] = payoffs.by_outcome[seat, 1, outcomes[own]]
    payoffs.filled[seat, pair] = thirds[-1]


@rare_step
def _clear(sums: Singles) -> None:
    for cell in range(len(sums)):
        sums[cell] = 0


@rare_step
def _add(sums: Singles, weight: float, row: Singles) -> None:
    for cell in range(len(sums) if weight > 0 else 0):
        sums[cell] += np.float32(weight) * row[cell]


@rare_step
def _find_edges(against: Singles, climb: _Climb, seat: int) -> float:
    """Fills in a seat's value, edges and slopes. Returns the most that it gains by one action."""
    actions = len(climb.mix) // PLAYERS
    start, gain = seat * actions, 0.0
    mix, edges = climb.mix[start : start + actions], climb.edges[start:]
    won, leaves = against[start], against[start, actions:]
    left = _dot(mix, leaves)
    value = climb.values[0, seat] = _dot(mix, won) / left
    for own in range(actions):
        edges[own] = won[own] - value * leaves[own]
        gain = max(gain, edges[own] / leaves[own])
    for other in range(len(climb.mix)):
        if climb.in_play[other] and other // actions != seat:
            wins, ends = against[other], against[other, actions:]
            slopes = climb.slopes[other, start:]
            worth = (_dot(mix, wins) - value * _dot(mix, ends)) / left  # the value's own slope
            for own in range(actions):
                slopes[own] = wins[own] - value * ends[own] - worth * leaves[own]
    return gain


@rare_step
def _dot(mix: Floats, chances: Singles) -> float:
    total = 0.0
    for own in range(len(mix)):
        total += mix[own] * chances[own]
    return total


@allocating_step
def _step(climb: _Climb, stride: float) -> None:
    """Actions that the step would take below 0 are dropped, and it is worked out again."""
    mix, edges, in_play = climb.mix, climb.edges, climb.in_play
    moving, change = np.empty(len(mix), np.int64), np.empty(len(mix))
    for action in range(len(mix)):
        in_play[action] &= mix[action] > 0 or edges[action] > 0
    dropped = True
    while dropped:
        count, dropped = 0, False
        for action in range(len(mix)):
            moving[count], change[action] = action, -mix[action]
            count += in_play[action]
        solution = _solve_step(climb, moving[:count], stride)
        for place in range(count):
            change[moving[place]] = solution[place]
            if mix[moving[place]] + solution[place] < 0:
                in_play[moving[place]], dropped = False, True
    largest = LARGEST_CHANGE
    for action in range(len(mix)):
        if not abs(change[action]) <= largest:
            largest = abs(change[action])
    for action in range(len(mix) if largest < np.inf else 0):
        mix[action] += change[action] * (LARGEST_CHANGE / largest)
        in_play[action] = edges[action] > 0


@allocating_step
def _solve_step(climb: _Climb, moving: Ints, stride: float) -> Floats:
    """change = stride x (edge after the change - a level for each seat), and mixes add up to 1."""
    count, actions = len(moving), len(climb.mix) // PLAYERS
    size = count + PLAYERS
    system, solutions = np.empty((size, size + 2)), np.empty((2, size))
    system[:] = 0.0
    for row, action in enumerate(moving):
        for column, other in enumerate(moving):
            system[row, column] = -climb.slopes[other, action]
        level = count + action // actions
        system[row, row], system[row, size] = 1 / stride, climb.edges[action]
        system[row, level] = system[level, row] = 1.0
    for other, chance in enumerate(climb.mix):
        if chance > 0 and not climb.in_play[other]:
            system[count + other // actions, size] += chance
            for row, action in enumerate(moving):
                system[row, size] -= chance * climb.slopes[other, action]
    eliminate(system, solutions[0], solutions[1])
    return solutions[0]
