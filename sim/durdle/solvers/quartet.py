"""Best play found for four, from the lowest lives up, and the exact best response to it."""

import math
from functools import lru_cache
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.config.coverage import Coverage
from sim.config.settings import Settings
from sim.durdle.kernels import pages
from sim.durdle.policy import Floats, Policy
from sim.durdle.rules import IN_DAMAGE_TABLE, Rules
from sim.durdle.settings import NOT_RULES
from sim.durdle.solvers.kept import Arrays, kept
from sim.durdle.solvers.outcomes import Ints, OneRound, heal_is_a_cost
from sim.durdle.solvers.trio import Outlook
from sim.errors import BeyondSolverError
from sim.jit.compiling import kernel, rare_step

# A round among four as arrays.
#
# Nobody minds who sits where, so a *position* is the four lives in rising order, and those are the
# seats. An *action* is a move with its target: the Quicks at the first of the other three, at the
# second and at the third, and then the Durdles. Standoffs are scored as for three players: a round
# without damage ends the game with no winner one time in `patience`.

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
    costs = {"heal": lambda _: heal_is_a_cost(settings, PLAYERS), "stall_rounds": lambda n: n == 1}
    Coverage(name, models, NOT_RULES, costs).require(settings)
    life = max(settings.of(seat, "life") for seat in range(settings.players))
    most = most_life(settings, positions)
    if life > most:
        reach = f"goes up to {most} lives with this card" if most else "needs a shorter card"
        raise BeyondSolverError(f"{name} {reach}.")
    return _game(OneRound(Rules.of(settings), settings["heal"], settings["stall_rounds"]))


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


# Best play found for four, position by position from the lowest lives up, with targets.
#
# At each position all four climb their own payoffs at once (optimistic projected gradient ascent),
# until nobody can gain `ROUND_GAIN` there. That need not settle in every game, so the best point
# seen is kept, and `best_response` says how good the whole is.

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


# The exact best response to a policy at a table of four, over all four lives.
#
# It reads the policy as a player would, and shares nothing with the search that it judges but the
# rules of a round.

MAX_RESPONSE_POSITIONS = 9_000  # 20 lives


class QuartetResponse(NamedTuple):
    """The chances are by [my life, the others' in any order]."""

    values: Floats  # my chance to win if all keep to the policy
    best: Floats  # my chance with the best counter-strategy
    pages: Floats  # that strategy, as `Policy.quartet`

    def gain(self, lives: list[int]) -> float:
        """The most that any one of the four gains from these lives."""
        seen = [tuple(lives[seat:] + lives[:seat]) for seat in range(PLAYERS)]
        return max(0.0, *(float(self.best[each] - self.values[each]) for each in seen))


def best_response(
    settings: Settings, policy: Policy, trio: Outlook, patience: float
) -> QuartetResponse:
    """`trio` is the outlook of the last three, at the same `patience`, which may be infinite."""
    game = game_for(settings, "The exact best response among four", MAX_RESPONSE_POSITIONS)
    life = len(trio.values) - 1
    response = QuartetResponse(
        final_values(trio.values), final_values(trio.best), blank_pages(game, life)
    )
    after, expected = np.empty((2, len(game.losses))), np.empty((3, len(game.move)))
    replies = np.zeros(PLAYERS, np.int64)
    for lives in positions(life):
        odds = _odds(game, policy, lives.tolist())
        _respond(game, lives, odds, 1 / patience, after, expected, response, replies)
        write_pages(game, response.pages, lives, np.eye(len(game.move))[replies])
    return response


def _odds(game: QuartetGame, policy: Policy, lives: list[int]) -> Floats:
    """[seat, action]."""
    quicks = game.quicks // 3
    odds = np.zeros((PLAYERS, len(game.move)))
    for seat, others in enumerate(OTHERS.tolist()):
        for choice, target, chance in policy.actions(lives, seat, quicks):
            aim = 2 if target is None else others.index(target)  # Durdles follow the last Quicks
            odds[seat, aim * quicks + choice] = chance
    return odds


@kernel
def _respond(
    game: QuartetGame,
    lives: Ints,
    odds: Floats,
    boredom: float,
    after: Floats,
    expected: Floats,
    response: QuartetResponse,
    replies: Ints,
) -> None:
    """Fills in the chances at this position and each seat's best action among `replies`.

    `after` and `expected` are room to work in.
    """
    for seat in range(PLAYERS):
        look_ahead(game.losses, response.values, lives, seat, after[0])
        look_ahead(game.losses, response.best, lives, seat, after[1])
        _expect(game, seat, odds, after, expected)
        won, left, best, replies[seat] = 0.0, 0.0, 0.0, 0
        for own in range(len(game.move)):
            kept, countered, hurts = expected[0, own], expected[1, own], expected[2, own]
            leaves = hurts + (1 - hurts) * boredom
            won, left = won + odds[seat, own] * kept, left + odds[seat, own] * leaves
            if leaves > 0 and countered / leaves > best:
                best, replies[seat] = countered / leaves, own
        # A position that is never left is won by nobody.
        note_value(response.values, lives, seat, won / left if left > 0 else 0.0)
        note_value(response.best, lives, seat, best)


@rare_step
def _expect(game: QuartetGame, seat: int, odds: Floats, after: Floats, expected: Floats) -> None:
    """Overwrites `expected` [each of `after`, and the chance of any damage; own action]."""
    actions, others = len(game.move), OTHERS[seat]
    expected[:] = 0.0
    for pair in range(actions**2):
        both = odds[others[0], pair // actions] * odds[others[1], pair % actions]
        for third in range(actions):
            chance = both * odds[others[2], third]
            if chance == 0:
                continue
            for own in range(actions):
                cell = third * actions + own
                outcome = game.outcome[seat, pair, cell]
                expected[0, own] += chance * after[0, outcome]
                expected[1, own] += chance * after[1, outcome]
                expected[2, own] += chance * (1 - game.quiet[seat, pair, cell])
