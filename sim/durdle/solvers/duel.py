"""The whole duel, solved backwards from the last life, for the chance to win, and then proved.

A *position* is both lives. A *memory* is what else the rules carry from round to round: the last
moves under `no_repeat`, and the rounds without damage under `stall_rounds`. Memory 0 opens the
game, and without those rules it is the only one. A round without damage is *quiet*.

Mixes are indexed [my life, their life, memory, move], and values [my life, their life, memory].

Each position is a matrix game whose payoffs are the values of later positions, except that a
quiet round leads back to the position itself: a recursive game, in Everett's sense. Healing
can lead to any position, so then all are solved again until no value moves.

Only the player who is behind is solved for. Their small chances keep every digit, where the
leader's would round to 1.

The proof is a best response to the mixes found. Once the opponent's mixes are fixed, the duel is a
Markov decision process, so the proof shares none of the solver's algorithm.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from sim.arrays import Flags, Floats, Ints
from sim.config.coverage import Coverage
from sim.config.settings import Settings
from sim.durdle.kernels.round import barred_choice
from sim.durdle.kernels.state import NOBODY
from sim.durdle.rules import IN_DAMAGE_TABLE, Rules
from sim.durdle.settings import NOT_RULES, Rule, starting_lives
from sim.durdle.solvers.cache import Arrays, cached_solution
from sim.durdle.solvers.matrix import find_saddle
from sim.durdle.solvers.outcomes import OneRound, heal_follows_moves, lives_after
from sim.engine.runner import with_progress
from sim.errors import BeyondSolverError
from sim.jit.compiling import allocating_step, kernel, rare_step, step

EVEN = 0.5  # what a draw is worth, and so is endless play
NO_MOVE = NOBODY
MAX_MEMORIES = 500
MAX_WORK = 150_000_000  # positions x memories x pairs of moves
WORK_AT_A_TIME = 200_000  # compiled code returns this often, so that it can be stopped
MAX_SWEEPS = 1_000  # over positions that can lead to each other
HEALING_WORK = 40  # times as much, for the sweeps that healing usually needs

PROOF = 1e-6  # the most exploitability that still counts as solved
SETTLED = 1e-13  # as a share of the value
MAX_GUESSES = 100
DOING = "Solving the duel"
# A leader who can win now or later may put it off for ever, and endless play is only even.
# So a second attempt takes this share off their lead with each quiet round.
HASTE = 1e-10
TRACE = 1e-6  # of a mix
SLACK = 1e-9  # a lead that is only rounding

BOUNDS_MEET = 1e-9
BETTER = 1e-14  # the least gain for which a best response changes a move
MAX_IMPROVEMENTS = 200
_WAIT = -1  # in place of a move: keep every round quiet, for ever


class Memory(NamedTuple):
    my_last: int = NO_MOVE
    their_last: int = NO_MOVE
    quiet_rounds: int = 0


class DuelGame(NamedTuple):
    my_loss: Ints  # [memory, my move, their move]
    their_loss: Ints
    my_gain: Ints  # see `outcomes.Effects`
    their_gain: Ints
    quiet: Flags  # nobody is hurt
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

    def in_batches(self, positions: Ints, doing: str) -> Iterator[Ints]:
        size = max(1, WORK_AT_A_TIME // self.following.size)
        for start in with_progress(range(0, len(positions), size), doing):
            yield np.ascontiguousarray(positions[start : start + size])

    def without_barred_moves(self, mixes: Floats) -> Floats:
        """Mixes [..., move] as played under each memory, [..., memory, move].

        A player whose move is barred picks again, and at random if they know no other.
        """
        allowed = np.arange(mixes.shape[-1]) != self.barred[:, None]
        weights = mixes[..., None, :] * allowed
        weights = np.where(weights.any(axis=-1, keepdims=True), weights, allowed)
        return weights / weights.sum(axis=-1, keepdims=True)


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
        Coverage(
            "The duel solver",
            IN_DAMAGE_TABLE | {"life", "no_repeat", "stall_rounds"},
            NOT_RULES | {"players", "targeting"},  # two players have no target to choose
            {"heal": lambda _: heal_follows_moves(settings, players=2)},
        ).require(settings)
        return cls.nearest(settings)

    @classmethod
    def nearest(cls, settings: Settings) -> "DuelRules":
        """Ignores any rule that the solver does not model, so the caller must tell the user."""
        memory = settings["no_repeat"], settings["stall_rounds"]
        return cls(Rules.of(settings), *memory, max(starting_lives(settings)), settings["heal"])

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
        quiet=my_loss + their_loss == 0,
        following=following,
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


def final_values(life: int, memories: int) -> Floats:
    """Values with the ends of the game filled in. The rest start as even."""
    values = np.full((life + 1, life + 1, memories), EVEN)
    values[0, 1:], values[1:, 0] = 0.0, 1.0
    return values


@step
def value_after(
    game: DuelGame, values: Floats, mine: int, theirs: int, memory: int, i: int, j: int
) -> float:
    """What it is worth to me that I play move `i` and they play `j`."""
    at, life = (memory, i, j), len(values) - 1
    mine = lives_after(mine, game.my_loss[at], game.my_gain[at], life)
    theirs = lives_after(theirs, game.their_loss[at], game.their_gain[at], life)
    return values[mine, theirs, game.following[at]]


@dataclass(frozen=True, eq=False)
class Duel:
    """How two equals play at all lives up to `rules.life`. Callers share it, so it is read-only."""

    rules: DuelRules
    values: Floats  # [my life, their life, memory]; a draw or endless play counts half
    mixes: Floats  # [my life, their life, memory, move]; of best play, one optimal mix of many
    exploitability: float = math.inf  # the most that a counter-strategy can gain, at any position
    refusal: str | None = None  # why the solver could not take the true rules, and what stands in

    @cached_property
    def game(self) -> DuelGame:
        return duel_game(self.rules)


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
    found = cached_solution(("duel", rules), lambda: solve_and_prove(rules))
    return Duel(rules, found["values"], found["mixes"], float(found["exploitability"]))


def solve_and_prove(rules: DuelRules) -> Arrays:
    """The work behind `solve_rules`. Standoffs that go round in a circle may take two attempts."""
    game = duel_game(rules)
    for haste in (0.0, HASTE) if rules.quiet_rounds_circle else (0.0,):
        values, mixes = _work_backwards(game, rules, haste)
        if haste:
            # Haste is only for the leader. It leaves a trace of risky moves in the other's mixes,
            # which a leader with no haste could wait for.
            mixes[(values <= EVEN + SLACK)[..., None] & (mixes < TRACE)] = 0.0
            mixes[1:, 1:] /= mixes[1:, 1:].sum(axis=-1, keepdims=True)
        exploitability = float((best_response(game, mixes).values - values).max())
        if exploitability <= PROOF:
            return {"values": values, "mixes": mixes, "exploitability": np.array(exploitability)}
    raise UnprovedError(Duel(rules, values, mixes, exploitability))


def _work_backwards(game: DuelGame, rules: DuelRules, haste: float) -> tuple[Floats, Floats]:
    values = final_values(rules.life, len(game.barred))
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
            batches = game.in_batches(group, DOING)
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
            if game.quiet[memory, i, j]:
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
                if game.quiet[0, i, j]:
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
            if not game.quiet[0, k, other]:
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
    """The best counter to a known strategy, by policy iteration.

    `their_mixes` is indexed from the opponent's seat: [their life, my life, memory, move].
    """
    life, doing = len(their_mixes) - 1, "Finding the best response in a duel"
    mixes, positions = np.array(their_mixes, order="C"), all_positions(life)
    moves = np.zeros(mixes.shape[:-1], np.int64)
    # Healing can lead to positions that are not yet done. The values then start at 0 and at 1, and
    # each sweep brings these bounds closer.
    bounds = [final_values(life, len(game.barred)) for _ in range(2 if game.heals else 1)]
    bounds[0][1:, 1:], bounds[-1][1:, 1:] = 0.0, 1.0
    for _ in with_progress(range(MAX_SWEEPS), doing):
        for values in bounds:
            for batch in game.in_batches(positions, doing):
                _respond(game, mixes, batch, values, moves)
        if not (bounds[-1] - bounds[0]).max() > BOUNDS_MEET:
            return DuelResponse(bounds[-1], moves)
    raise BeyondSolverError("The duel solver does not model a heal that undoes damage for ever.")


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
                if game.quiet[memory, i, j]:
                    leads_to[memory, i, game.following[memory, i, j]] += chance
                else:
                    after = value_after(game, values, mine, theirs, memory, i, j)
                    ends[memory, i] += chance
                    worth[memory, i] += chance * after
                    dealt, taken = game.their_loss[memory, i, j], game.my_loss[memory, i, j]
                    trade[memory, i] += chance * (dealt - taken)


@rare_step
def _find_waits(game: DuelGame, choices: _Choices, can_wait: Flags, waiting: Ints) -> None:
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
