"""The logit equilibria of one round, followed from random play towards perfect play.

A logit player picks each action with odds exp(precision x its expected payoff). At precision 0
all are equally likely. From there the equilibria form a path that ends in a Nash equilibrium
(McKelvey and Palfrey), and this follows it by predictor and corrector, as Turocy does for Gambit.

The round may be quiet. It is then played again, except that one time in `patience` the game is
abandoned with a payoff of 0. So the round's value is an unknown beside the mixes.

Other branches of equilibria can pass close to the path, and end somewhere else. So a step is as
long as the path's curvature allows, and a jump is caught by the sign of a determinant, which is
constant along one branch (Allgower and Georg, Numerical Continuation Methods, chapters 6 and 8).
"""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from sim.arrays import Flags, Floats, Ints
from sim.jit.compiling import allocating_step, kernel, rare_step

PLAYERS = 3  # a game for two gets an onlooker with one action
MAX_PRECISION = 1e12
MAX_STEPS = 5_000
FIRST_STEP, LONGEST_STEP, SHORTEST_STEP = 0.3, 2.0, 1e-8
# A step aims at these. One that proves twice too long for any of them is taken again.
TURN = 0.25  # radians between the tangents at its two ends
DRIFT = 0.05  # from the predicted point to the path
CONTRACTION = 0.15  # of the second correction, as a share of the first
FORK = 1e-4  # a change of sign within so short a step is a true fork, and is passed straight on
MAX_CORRECTIONS = 8
ON_THE_PATH = 2e-3  # a smaller correction leaves an error of about its square
ARRIVED = 1e-6
# The gain is looked at only where the precision is this, or a power of ten times more, so that the
# answer does not depend on where the steps happen to fall.
FIRST_STOP = 1e3
RARE = 1e-3  # an action with less than this chance hardly counts in the length of a step
NEVER = -30.0  # a log chance that is as good as no chance


class LogitEquilibrium(NamedTuple):
    mixes: list[Floats]
    values: Floats
    reached: bool  # False if the path was lost; then this is the best point seen on it


class _Game(NamedTuple):
    """A *cell* is everyone's actions as one number.

    A point on the path is everyone's log chances, then a normaliser for each player, then a value
    for each, and last log(1 + precision).
    """

    payoffs: Floats  # [player, cell]; 0 where quiet
    leaves: Floats  # [cell]: the chance that the round is not played again
    strides: tuple[int, ...]  # how far each player's action moves the cell
    first: Ints  # where each player's log chances start, and where the last end
    log_weight: Floats  # the log chances at precision 0
    twin: Ints  # for each log chance, the one that it must equal; else itself


class _Corrected(NamedTuple):
    converged: bool
    gain: float  # the most that anyone gains by changing this round's mix, repeats included
    sign: float  # of the determinant of the Jacobian with the tangent
    drift: float  # the length of the first correction
    contraction: float


def logit_equilibrium(
    payoffs: Floats,
    precision: float = MAX_PRECISION,
    *,
    quiet: Flags | None = None,
    patience: float = 1.0,
    weights: Floats | None = None,
    twins: Ints | None = None,
    enough: float = 0.0,
    pace: float = 1.0,
) -> LogitEquilibrium:
    """Follow the path to `precision`, or until nobody can gain `enough`.

    `payoffs` is [player, each player's action], for two or three players. `weights` and `twins`
    list the actions of all players in turn. A weight multiplies an action's odds. In a symmetric
    game, an action's twin is the first that mirrors it. `pace` scales every step.
    """
    players = len(payoffs)
    quiet = np.zeros(payoffs.shape[1:], bool) if quiet is None else quiet
    counts = (*quiet.shape, 1)[:PLAYERS]
    first = np.array([0, *accumulate(counts)])
    odds, twin = np.ones(first[-1]), np.arange(first[-1])
    if weights is not None:
        odds[: len(weights)] = weights
    if twins is not None:
        twin[: len(twins)] = twins
    by_cell = np.zeros((PLAYERS, quiet.size))
    by_cell[:players] = (payoffs * ~quiet).reshape(players, -1)
    game = _Game(
        payoffs=by_cell,
        leaves=np.where(quiet.ravel(), 1 / patience, 1.0),
        strides=(counts[1] * counts[2], counts[2], 1),
        first=first,
        log_weight=np.log(odds / np.add.reduceat(odds, first[:-1]).repeat(counts)),
        twin=twin,
    )
    point = np.zeros(first[-1] + 2 * PLAYERS + 1)
    reached = _follow(game, float(precision), enough, pace, point)
    chances = [np.exp(point[first[player] : first[player + 1]]) for player in range(players)]
    mixes = [mix / mix.sum() for mix in chances]
    return LogitEquilibrium(mixes, point[-1 - PLAYERS : -1][:players], reached)


@kernel(allocates=True)
def _follow(game: _Game, precision: float, enough: float, pace: float, best: Floats) -> bool:
    """Whether it arrived. Fills in `best`, as numba garbles a Ctrl-C while it returns an array."""
    size = len(best)
    room = np.empty((5, size))
    room[:] = 0.0
    point, trial, heading, tangent, upwards = room[0], room[1], room[2], room[3], room[4]
    for a, log_weight in enumerate(game.log_weight):
        point[a] = log_weight
    upwards[-1] = 1.0
    start = _correct(game, point, upwards, ARRIVED, np.inf, heading)
    _move(point, 0.0, heading, best)
    least_gain, sign, stride = start.gain, start.sign, FIRST_STEP * pace
    stop = min(FIRST_STOP, precision)
    for _ in range(MAX_STEPS):
        rise = np.log1p(stop) - point[-1]
        arriving = stride * heading[-1] >= rise
        length = rise / heading[-1] if arriving else stride
        _move(point, length, heading, trial)
        across, tolerance = (upwards, ARRIVED) if arriving else (heading, ON_THE_PATH)
        found = _correct(game, trial, across, tolerance, 4 * DRIFT * pace**2, tangent)
        cosine = _inner(game, trial, heading, tangent) / _length(game, trial, heading)
        strain = _strain(found, cosine, pace)
        jumped = found.sign != sign and length > FORK * pace
        overshot = not arriving and trial[-1] > np.log1p(stop)
        if not strain <= 2 or jumped or overshot:
            stride = length / 2
            if stride < SHORTEST_STEP:
                break
            continue
        point, trial, heading, tangent, sign = trial, point, tangent, heading, found.sign
        done = arriving and (stop == precision or found.gain < enough)
        if done or found.gain < least_gain:
            least_gain = found.gain
            _move(point, 0.0, heading, best)
        if done:
            return True
        if arriving:
            stop = min(10 * stop, precision)
        else:
            stride = min(stride / max(strain, 0.5), LONGEST_STEP * pace)
    return least_gain < enough


@rare_step
def _strain(found: _Corrected, cosine: float, pace: float) -> float:
    """How many times too long the step was. Drift and contraction grow with its square."""
    if not found.converged:
        return np.inf
    turn = np.arccos(max(min(cosine, 1.0), -1.0)) / TURN
    return max(turn, np.sqrt(found.drift / DRIFT), np.sqrt(found.contraction / CONTRACTION)) / pace


@allocating_step
def _correct(
    game: _Game, point: Floats, heading: Floats, tolerance: float, longest: float, tangent: Floats
) -> _Corrected:
    """Newton's method, at right angles to `heading`, in corrections shorter than `longest`.

    Overwrites `point`, and `tangent` with the path's unit tangent there.
    """
    size, actions = len(point), game.first[-1]
    system = np.empty((size, size + 2))  # the Jacobian, the residuals, and the tangent's side
    chances, correction = np.empty(actions), np.empty(size)
    slopes = np.empty(actions)
    drift = contraction = 0.0
    for corrections in range(MAX_CORRECTIONS):
        system[:] = 0.0
        for a in range(actions):
            chances[a] = np.exp(point[a]) if point[a] > NEVER else 0.0
            system[-1, a] = _weight(point[a]) * heading[a]
        system[-1, size - 1], system[-1, size + 1] = heading[-1], 1.0
        gain = 0.0
        for player in range(PLAYERS):
            gain = max(gain, _linearise(game, player, point, chances, slopes, system))
        sign = eliminate(system, correction, tangent)
        before = _length(game, point, correction)
        _move(point, -1.0, correction, point)
        change = max(before, _length(game, point, correction))
        for player in range(PLAYERS):
            change += abs(correction[actions + PLAYERS + player])
        if not change < longest:
            break
        if corrections == 0:
            drift = change
        elif corrections == 1 and change > ON_THE_PATH**2:
            contraction = change / drift
        if change < tolerance:
            _move(tangent, 1 / _length(game, point, tangent) - 1, tangent, tangent)
            return _Corrected(True, gain, sign, drift, contraction)
        longest = change
    return _Corrected(False, np.inf, 0.0, drift, contraction)


@rare_step
def _linearise(
    game: _Game, player: int, point: Floats, chances: Floats, slopes: Floats, system: Floats
) -> float:
    """Write one player's equations into `system`, and return what they could gain.

    With an action's *edge* as its expected payoff less the round's value:
    log chance + normaliser = log weight + precision x edge, the chances add up to 1, and the
    mean edge is 0.
    """
    first, residual = game.first, len(point)
    normaliser, value = first[-1] + player, first[-1] + PLAYERS + player
    precision = np.expm1(point[-1])
    gain = 0.0
    for a in range(first[player], first[player + 1]):
        edge, leaves = _edge(game, player, a - first[player], point[value], chances, slopes)
        gain = max(gain, edge / leaves)
        system[normaliser, a] = chances[a]
        system[normaliser, residual] += chances[a]
        for other in range(len(slopes)):
            system[value, other] += chances[a] * slopes[other]
        system[value, a] += chances[a] * edge
        system[value, value] -= chances[a] * leaves
        system[value, residual] += chances[a] * edge
        if game.twin[a] == a:
            log_odds = game.log_weight[a] + precision * edge
            for other in range(len(slopes)):
                system[a, other] = -precision * slopes[other]
            system[a, normaliser] = 1.0
            system[a, value] = precision * leaves
            system[a, residual - 1] = -(1 + precision) * edge
            system[a, residual] = point[a] + point[normaliser] - log_odds
        else:  # this keeps to the symmetric path, where lopsided ones branch off
            system[a, game.twin[a]] = -1.0
            system[a, residual] = point[a] - point[game.twin[a]]
        system[a, a] = 1.0
    system[normaliser, residual] -= 1.0
    if game.twin[first[player]] != first[player]:
        system[normaliser] = 0.0
        system[normaliser, normaliser] = 1.0  # it is in no other equation
    return gain


@rare_step
def _edge(
    game: _Game, player: int, action: int, value: float, chances: Floats, slopes: Floats
) -> tuple[float, float]:
    """An action's edge, and the chance that the round is not played again.

    Fills in `slopes`, the edge's derivative by each log chance.
    """
    second, third = (player + 1) % PLAYERS, (player + 2) % PLAYERS
    payoffs, first, strides = game.payoffs[player], game.first, game.strides
    third_chances, third_slopes = chances[first[third] : first[third + 1]], slopes[first[third] :]
    slopes[:] = edge = leaves = 0.0
    for j in range(first[second + 1] - first[second]):
        next_chance = chances[first[second] + j]
        if next_chance > 0:
            row, part = action * strides[player] + j * strides[second], 0.0
            for k in range(len(third_chances)):
                cell, chance = np.uint64(row + k * strides[third]), next_chance * third_chances[k]
                leaving = chance * game.leaves[cell]
                term = chance * payoffs[cell] - leaving * value
                third_slopes[k] += term
                part += term
                leaves += leaving
            slopes[first[second] + j] = part
            edge += part
    return edge, leaves


@rare_step
def eliminate(system: Floats, first: Floats, second: Floats) -> float:
    """Gaussian elimination for two right-hand sides. Returns the sign of the determinant.

    Unplayed actions' columns cost nothing.
    """
    size, sign = len(system), 1.0
    for column in range(size):
        pivot = column
        for row in range(column + 1, size):
            if abs(system[row, column]) > abs(system[pivot, column]):
                pivot = row
        top, other = system[column, column:], system[pivot, column:]
        for k in range(len(top)):
            top[k], other[k] = other[k], top[k]
        if (pivot != column) != (top[0] < 0):
            sign = -sign
        for row in range(column + 1, size):
            below = system[row, column:]
            if below[0] != 0:
                factor = below[0] / top[0]
                for k in range(len(top)):
                    below[k] -= factor * top[k]
    for row in range(size - 1, -1, -1):
        one, two = system[row, size], system[row, size + 1]
        for k in range(row + 1, size):
            one -= system[row, k] * first[k]
            two -= system[row, k] * second[k]
        first[row], second[row] = one / system[row, row], two / system[row, row]
    return sign


@rare_step
def _weight(log_chance: float) -> float:
    return 1 / (1 + RARE * np.exp(-log_chance)) if log_chance > NEVER else 0.0


@rare_step
def _inner(game: _Game, point: Floats, one: Floats, other: Floats) -> float:
    """The inner product of two directions. A hopeless action's falling log chance is left out."""
    total = one[-1] * other[-1]
    for a in range(game.first[-1]):
        total += _weight(point[a]) * one[a] * other[a]
    return total


@rare_step
def _length(game: _Game, point: Floats, direction: Floats) -> float:
    return np.sqrt(_inner(game, point, direction, direction))


@rare_step
def _move(start: Floats, length: float, direction: Floats, end: Floats) -> None:
    for k in range(len(start)):
        end[k] = start[k] + length * direction[k]
