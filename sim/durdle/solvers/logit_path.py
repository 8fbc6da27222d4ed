"""The logit equilibria of one round, followed from random play towards perfect play.

A logit player picks each action with odds exp(precision x its expected payoff). At precision 0
all are equally likely. From there the equilibria form a path that ends in a Nash equilibrium
(McKelvey and Palfrey), and this follows it by predictor and corrector, as Turocy does for Gambit.

The round may be quiet. It is then played again, except that one time in `patience` the game is
abandoned with a payoff of 0. So the round's value is an unknown beside the mixes.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.durdle.solvers.matrix import Floats
from sim.jit.compiling import kernel, rare_step

PLAYERS = 3  # a game for two gets an onlooker with one action
MAX_PRECISION = 1e12
MAX_STEPS = 2_000
LONGEST_STEPS = (4.0, 0.7, 0.15)  # a stride can land on another path; then try shorter ones
SHORTEST_STEP = 1e-7
FIRST_STEP = 0.3
GROWTH, EASY = 1.8, 3  # steps grow by this factor after one that took so few corrections
LEAST_COSINE = 0.85  # of the turn in one step
MAX_CORRECTIONS = 8
LONGEST_CORRECTION = 3.0
ON_THE_PATH = 5e-3  # a smaller correction leaves an error of about its square
ARRIVED = 1e-9
RARE = 1e-3  # an action with less than this chance hardly counts in the length of a step
NEVER = -30.0  # a log chance that is as good as no chance


class LogitEquilibrium(NamedTuple):
    mixes: list[Floats]
    values: Floats
    gain: float  # the most that anyone gains by changing this round's mix, repeats included
    reached: bool  # False if the path was lost; then this is the best point seen on it


class _Round(NamedTuple):
    """Each player's arrays are indexed [own action, next player's, the other's].

    A point on the path is everyone's log chances, then a normaliser for each player, then a value
    for each, and last log(1 + precision).
    """

    payoffs: tuple[Floats, ...]  # 0 where quiet
    quiet: tuple[Floats, ...]
    first: NDArray[np.int64]  # where each player's log chances start, and where the last end
    log_weight: Floats  # the log chances at precision 0
    twin: NDArray[np.int64]  # for each log chance, the one that it must equal; else itself
    patience: float


def logit_equilibrium(
    payoffs: Floats,
    precision: float = MAX_PRECISION,
    *,
    quiet: NDArray[np.bool_] | None = None,
    patience: float = 1.0,
    weights: Sequence[float] = (),
    twins: Sequence[int] = (),
    enough: float = 0.0,
) -> LogitEquilibrium:
    """Follow the path to `precision`, or until nobody can gain `enough`.

    `payoffs` is [player, each player's action], for two or three players. `weights` and `twins`
    list the actions of all players in turn. A weight multiplies an action's odds. In a symmetric
    game, an action's twin is the first that mirrors it.
    """
    players = len(payoffs)
    quiet = np.zeros(payoffs.shape[1:], bool) if quiet is None else quiet
    if players < PLAYERS:
        payoffs, quiet = np.stack([*payoffs, 0 * payoffs[0]])[..., None], quiet[..., None]
    turned = [((p, (p + 1) % PLAYERS, (p + 2) % PLAYERS), payoffs[p]) for p in range(PLAYERS)]
    first = np.cumsum([0, *quiet.shape])
    odds, twin = np.ones(first[-1]), np.arange(first[-1])
    odds[: len(weights)], twin[: len(twins)] = weights, twins
    log_weight = np.concatenate([np.log(own / own.sum()) for own in np.split(odds, first[1:-1])])
    game = _Round(
        tuple(np.array((own * ~quiet).transpose(axes), float, order="C") for axes, own in turned),
        tuple(np.array(quiet.transpose(axes), float, order="C") for axes, _ in turned),
        first,
        log_weight,
        twin,
        float(patience),
    )
    attempts = []
    for longest in LONGEST_STEPS:
        point = np.zeros(first[-1] + 2 * PLAYERS + 1)
        gain, reached = _follow(game, float(np.log1p(precision)), enough, longest, point)
        chances = np.split(np.exp(point[: first[-1]]), first[1:-1])
        mixes = [mix / mix.sum() for mix in chances[:players]]
        attempts.append(LogitEquilibrium(mixes, point[-1 - PLAYERS : -1][:players], gain, reached))
        if reached:
            return attempts[-1]
    return min(attempts, key=lambda attempt: attempt.gain)


@kernel(allocates=True)
def _follow(
    game: _Round, end: float, enough: float, longest: float, best: Floats
) -> tuple[float, bool]:
    """Fills in `best`, since numba garbles a Ctrl-C that comes while it returns an array."""
    size = len(best)
    point, trial = np.zeros(size), np.zeros(size)
    heading, tangent, upwards = np.zeros(size), np.zeros(size), np.zeros(size)
    for a, log_weight in enumerate(game.log_weight):
        point[a] = log_weight
    heading[-1] = upwards[-1] = 1.0
    least_gain, stride = np.inf, 0.0
    for _ in range(MAX_STEPS):
        arriving = point[-1] + stride * heading[-1] >= end
        length = (end - point[-1]) / heading[-1] if arriving else stride
        _move(point, length, heading, trial)
        across, tolerance = (upwards, ARRIVED) if arriving else (heading, ON_THE_PATH)
        corrections, gain = _correct(game, trial, across, tolerance, tangent)
        if corrections <= MAX_CORRECTIONS and (arriving or gain < enough):
            _move(trial, 0.0, heading, best)
            return gain, True
        straight = stride == 0 or _inner(game, trial, heading, tangent) > LEAST_COSINE
        if corrections > MAX_CORRECTIONS or not straight or trial[-1] < 0:
            stride = length / 2
            if stride < SHORTEST_STEP:
                break
            continue
        point, trial, heading, tangent = trial, point, tangent, heading
        if gain < least_gain:
            least_gain = gain
            _move(point, 0.0, heading, best)
        stride = min((stride or FIRST_STEP) * (GROWTH if corrections <= EASY else 1), longest)
    return least_gain, False


@kernel(allocates=True)
def _correct(
    game: _Round, point: Floats, heading: Floats, tolerance: float, tangent: Floats
) -> tuple[int, float]:
    """Newton's method, at right angles to `heading`. Also finds the path's unit `tangent` there.

    Returns how many corrections it took, or more than the cap if it failed, and the gain.
    """
    size, actions = len(point), game.first[-1]
    system = np.empty((size, size + 2))  # the Jacobian, the residuals, and the tangent's side
    chances, correction = np.empty(actions), np.empty(size)
    slopes = np.empty(actions)
    previous = np.inf
    for corrections in range(1, MAX_CORRECTIONS + 1):
        system[:] = 0.0
        for a in range(actions):
            chances[a] = np.exp(point[a]) if point[a] > NEVER else 0.0
            system[-1, a] = _weight(point[a]) * heading[a]
        system[-1, size - 1], system[-1, size + 1] = heading[-1], 1.0
        gain = 0.0
        for player in range(PLAYERS):
            gain = max(gain, _linearise(game, player, point, chances, slopes, system))
        _eliminate(system, correction, tangent)
        before = _inner(game, point, correction, correction)
        _move(point, -1.0, correction, point)
        change = np.sqrt(max(before, _inner(game, point, correction, correction)))
        for player in range(PLAYERS):
            change += abs(correction[actions + PLAYERS + player])
        if change < tolerance:
            length = np.sqrt(_inner(game, point, tangent, tangent))
            _move(tangent, 1 / length - 1, tangent, tangent)
            return corrections, gain
        if not change < min(previous, LONGEST_CORRECTION):
            break
        previous = change
    return MAX_CORRECTIONS + 1, np.inf


@rare_step
def _linearise(
    game: _Round, player: int, point: Floats, chances: Floats, slopes: Floats, system: Floats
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
    game: _Round, player: int, action: int, value: float, chances: Floats, slopes: Floats
) -> tuple[float, float]:
    """An action's edge, and the chance that the round is not played again.

    Fills in `slopes`, the edge's derivative by each log chance.
    """
    payoffs, quiet = game.payoffs[player][action], game.quiet[player][action]
    second, third = game.first[(player + 1) % PLAYERS], game.first[(player + 2) % PLAYERS]
    stays = 1 - 1 / game.patience
    third_slopes = slopes[third:]
    slopes[:] = edge = leaves = 0.0
    for j, next_chance in enumerate(chances[second : second + len(payoffs)]):
        if next_chance > 0:
            part = 0.0
            for k, chance in enumerate(chances[third : third + payoffs.shape[1]]):
                leaving = next_chance * chance * (1 - stays * quiet[j, k])
                term = next_chance * chance * payoffs[j, k] - leaving * value
                third_slopes[k] += term
                part += term
                leaves += leaving
            slopes[second + j] = part
            edge += part
    return edge, leaves


@rare_step
def _eliminate(system: Floats, first: Floats, second: Floats) -> None:
    """Gaussian elimination for two right-hand sides. Unplayed actions' columns cost nothing."""
    size = len(system)
    for column in range(size):
        pivot = column
        for row in range(column + 1, size):
            if abs(system[row, column]) > abs(system[pivot, column]):
                pivot = row
        top, other = system[column, column:], system[pivot, column:]
        for k in range(len(top)):
            top[k], other[k] = other[k], top[k]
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


@rare_step
def _weight(log_chance: float) -> float:
    return 1 / (1 + RARE * np.exp(-log_chance)) if log_chance > NEVER else 0.0


@rare_step
def _inner(game: _Round, point: Floats, one: Floats, other: Floats) -> float:
    """The inner product of two directions. A hopeless action's falling log chance is left out."""
    total = one[-1] * other[-1]
    for a in range(game.first[-1]):
        total += _weight(point[a]) * one[a] * other[a]
    return total


@rare_step
def _move(start: Floats, length: float, direction: Floats, end: Floats) -> None:
    for k in range(len(start)):
        end[k] = start[k] + length * direction[k]
