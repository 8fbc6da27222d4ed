"""Three or four players as arrays: a round, every set of lives, and what given mixes are worth.

Nobody minds who sits where, so a *position* is the lives in rising order, and those are the seats.
An *action* is a move with its target: the Quicks at each opponent in turn, then the Durdles.
*Odds* are indexed [position, seat, action], and *values* [my life, the others' in any order].

Two players locked on their best Quick may both prefer never to move, so the answer depends on what
endless play is worth. Here the table gets bored: a round without damage ends the game with no
winner one time in `patience`. Those who go out last share the win.
"""

import math
from collections.abc import Callable, Iterator
from functools import lru_cache, reduce
from itertools import combinations_with_replacement, permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.arrays import Flags, Floats, Ints
from sim.config.coverage import Coverage
from sim.config.settings import Settings
from sim.durdle.rules import IN_DAMAGE_TABLE
from sim.durdle.settings import NOT_RULES
from sim.durdle.solvers.duel import DuelRules
from sim.durdle.solvers.outcomes import OneRound, heal_follows_moves, lives_after
from sim.engine.runner import solver_threads, with_progress
from sim.errors import BeyondSolverError

MAX_ACTIONS = {3: 36, 4: 26}  # by the number of players
# Healing can lead to positions that are not yet solved, so then all are gone through again.
SOLVED_WITHIN = 0.001
MOST_VALUING_SWEEPS, VALUED_WITHIN = 200, 1e-9
# Of replies this close the first is taken, or the last bit would pick, and processors differ there.
TIE = 1e-11

# Takes the lives, the values after each outcome, and odds [seat, action] that it may start from.
# Returns the position's odds, and each seat's value.
PositionSolver = Callable[[Ints, Floats, Floats], tuple[Floats, Floats]]


class TableGame(NamedTuple):
    """An *outcome* is one of the different things that a round can do."""

    move: Ints  # [action]: its place in `Rules.moves`
    aim: Ints  # [action]: which opponent it attacks; 0 for a Durdle
    attacks: int  # how many of the actions are Quicks
    others: Ints  # [seat, aim]: the seat attacked
    losses: Ints  # [outcome, seat]; see `outcomes.Effects`
    gains: Ints
    quiet: Flags  # [outcome]: nobody is hurt
    outcome: NDArray[np.uint32]  # [seat, the others' actions as one number, that seat's action]

    @property
    def players(self) -> int:
        return len(self.others)

    @property
    def by_actions(self) -> NDArray[np.uint32]:
        """[each seat's action] -> outcome."""
        return self.outcome[-1].reshape((len(self.move),) * self.players)

    def by_aim(self, odds: Floats) -> Floats:
        """[..., action] -> [..., aim, move], as a `Policy` holds a mix."""
        mixes = np.zeros((*odds.shape[:-1], self.players - 1, self.move.max() + 1))
        mixes[..., self.aim, self.move] = odds
        return mixes

    def twins(self, lives: Ints) -> Ints:
        """For each seat's actions in turn, the first with the same move, life and target's life."""
        targets = lives[self.others[:, self.aim]]
        targets[:, self.attacks :] = 0
        span = lives[-1] + 1
        keys = ((self.move * span + targets) * span + lives[:, None]).ravel()
        return (keys[:, None] == keys).argmax(axis=1)

    def look_ahead(self, values: Floats, lives: Ints) -> Floats:
        """[seat, outcome]: `values` once the round is over, or 0 where it was quiet."""
        left = lives_after(lives, self.losses, self.gains, len(values) - 1).T
        after = [values[left[seat], *left[others]] for seat, others in enumerate(self.others)]
        return np.where(self.quiet, 0.0, after)


class Outlook(NamedTuple):
    values: Floats  # my chance to win if all keep to the odds
    best: Floats  # my chance with the best response
    replies: Ints  # [position, seat]: that response's action

    def gain(self, lives: tuple[int, ...]) -> float:
        """The most that any one player gains from these lives."""
        return max(
            0.0, *(float(self.best[own] - self.values[own]) for own in from_each_seat(lives))
        )


def from_each_seat(lives: tuple[int, ...]) -> list[tuple[int, ...]]:
    return [lives[seat:] + lives[:seat] for seat in range(len(lives))]


def table_coverage(name: str, settings: Settings, players: int, ignores: set[str]) -> Coverage:
    partly = {
        "heal": lambda _: heal_follows_moves(settings, players),
        "stall_rounds": lambda rounds: rounds == 1,  # there is then nothing to count
    }
    return Coverage(name, IN_DAMAGE_TABLE | {"players", "life"}, NOT_RULES | ignores, partly)


def refuse_if_too_large(name: str, rules: DuelRules, players: int, most_positions: int) -> None:
    """`most_positions` is for the default card. Work grows with each player's actions."""
    actions = len(rules.damage.moves) + (players - 2) * len(rules.damage.quick)
    if actions > MAX_ACTIONS[players]:
        raise BeyondSolverError(
            f"{name} takes {MAX_ACTIONS[players]} choices of move and target, and this card has "
            f"{actions}. Print fewer numbers."
        )
    affordable = most_positions * min(5 * players / actions, 1) ** players
    most = max(life for life in range(100) if math.comb(life + players - 1, players) <= affordable)
    if rules.life > most:
        raise BeyondSolverError(
            f"{name} goes up to {most} lives with this card, not {rules.life:,}. Lower life, or "
            "print fewer numbers."
        )


@lru_cache(maxsize=8)
def table_game(rules: OneRound, players: int) -> TableGame:
    seats = np.arange(players)
    others = np.array([np.delete(seats, seat) for seat in seats])
    quicks, durdles = np.split(np.arange(len(rules.damage.moves)), [len(rules.damage.quick)])
    move = np.concatenate([np.tile(quicks, players - 1), durdles])
    aim = np.concatenate([np.repeat(seats[:-1], len(quicks)), 0 * durdles])
    every = (len(move),) * players
    actions = np.indices(every).reshape(players, -1).T
    losses, gains, _ = rules.effects(move[actions], others[seats, aim[actions]])

    # Sorting single numbers is much quicker than sorting rows.
    amounts, ranks = np.unique(losses << 32 | gains, return_inverse=True)
    codes = np.ravel_multi_index(tuple(ranks.reshape(losses.shape).T), (len(amounts),) * players)
    _, first, outcome = np.unique(codes, return_index=True, return_inverse=True)
    by_seat = np.stack([np.moveaxis(outcome.reshape(every), seat, -1) for seat in seats])
    return TableGame(
        move=move,
        aim=aim,
        attacks=len(move) - len(durdles),
        others=others,
        losses=losses[first],
        gains=gains[first],
        quiet=losses[first].sum(axis=1) == 0,
        outcome=by_seat.reshape(players, -1, len(move)).astype(np.uint32),
    )


def positions(life: int, players: int) -> Ints:
    """[position, seat] -> life, by rising total. Without healing, each leads to earlier ones."""
    return np.array(sorted(combinations_with_replacement(range(1, life + 1), players), key=sum))


def _by_total(lives: Ints, doing: str) -> Iterator[range]:
    """The positions of each total life. Those of one total can be worked out side by side."""
    ends = np.unique(lives.sum(axis=1), return_counts=True)[1].cumsum().tolist()
    return with_progress(list(map(range, [0, *ends], ends)), doing)


def _final_values(below: Floats) -> Floats:
    """From the values for one player fewer. They are filled in only where somebody is out."""
    players = below.ndim + 1
    values = np.zeros((len(below),) * players)
    for axis in range(1, players):
        np.moveaxis(values, axis, 0)[0] = below
    values[(0,) * players] = 1 / players
    return values


def _note_values(values: Floats, lives: Ints, by_seat: Floats) -> None:
    """Both `lives` and `by_seat` are [position, seat]."""
    for order in permutations(range(lives.shape[1])):
        values[*lives.T[list(order)]] = by_seat[:, order[0]]


def solve_positions(
    game: TableGame, below: Floats, solve: PositionSolver, most_sweeps: int, doing: str
) -> tuple[Floats, Floats]:
    """Odds and values, from the lowest lives up. `below` are the values for one player fewer."""
    values, lives = _final_values(below), positions(len(below) - 1, game.players)
    _note_values(values, lives, lives / lives.sum(axis=1, keepdims=True))  # a guess, for healing
    number_of = {tuple(own): number for number, own in enumerate(lives.tolist())}
    odds = np.full((*lives.shape, len(game.move)), 1 / len(game.move))

    def solved(number: int, sweep: int) -> tuple[Floats, Floats]:
        near = lives[number].tolist()
        if not sweep:
            near[near.index(near[-1])] -= 1
        start = odds[number_of.get(tuple(near), number)]
        return solve(lives[number], game.look_ahead(values, lives[number]), start)

    with solver_threads() as threads:
        for sweep in range(most_sweeps if game.gains.any() else 1):
            before = values.copy()
            for numbers in _by_total(lives, doing):
                found = threads.map(solved, numbers, [sweep] * len(numbers))
                odds[numbers], by_seat = zip(*found, strict=True)
                _note_values(values, lives[numbers], np.array(by_seat))
            if abs(values - before).max() < SOLVED_WITHIN:
                break
    return odds, values


def outlook(
    game: TableGame, odds: Floats, below: tuple[Floats, Floats], patience: float
) -> Outlook:
    """Evaluates `odds`, and finds the exact best response to them, apart from how they were found.

    `below` are the values and the best values for one player fewer. `patience` may be infinite.
    """
    values, best = map(_final_values, below)
    lives = positions(len(values) - 1, game.players)
    leaves = np.where(game.quiet, 1 / patience, 1.0)  # the chance that the position is left
    replies = np.zeros(lives.shape, np.int64)

    def respond(number: int) -> Floats:
        """[keeping to the odds or not, seat]. A position that is never left is won by nobody."""
        kept, countered = (game.look_ahead(each, lives[number]) for each in (values, best))
        chances = np.zeros((2, game.players))
        for seat, others in enumerate(game.others):
            mix, joint = odds[number, seat], reduce(np.outer, odds[number, others]).ravel()
            met = np.flatnonzero(joint)
            tables = np.stack([kept[seat], countered[seat], leaves])
            won, could_win, left = joint[met] @ tables.take(game.outcome[seat, met], axis=1)
            could_win /= np.where(left > 0, left, 1.0)
            chances[:, seat] = mix @ won / (mix @ left or 1.0), could_win.max()
            replies[number, seat] = np.argmax(could_win >= could_win.max() - TIE)
        return chances

    for _ in range(MOST_VALUING_SWEEPS if game.gains.any() else 1):
        before = values + best
        for numbers in _by_total(lives, f"Finding the best response among {game.players}"):
            found = np.array([respond(number) for number in numbers])
            _note_values(values, lives[numbers], found[:, 0])
            _note_values(best, lives[numbers], found[:, 1])
        if abs(values + best - before).max() < VALUED_WITHIN:
            break
    return Outlook(values, best, replies)
