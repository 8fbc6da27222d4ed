"""Games at a table that shares one mix, kept in the detail that the searches for a mix need.

They learn how a move matters from how its count goes with winning (the score-function estimator),
and the main simulator keeps no such counts. Games also stop here as soon as the players left are
few enough to have a solved value.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.durdle.solvers.duel.game import NO_MOVE, Ints
from sim.durdle.solvers.matrix import Floats
from sim.jit.compiling import kernel, step
from sim.jit.streams import PLAYERS, Stream, below, draw, open_stream, stream_key

URN = 16_384  # a mix is drawn as one of this many lots
STUCK = 200  # quiet rounds in a row after which a game is given up as unfinished
MOST_COUNTS = 2_000_000  # in one sample


class Crowd(NamedTuple):
    hits: NDArray[np.int32]  # rules.damage_table
    outdraws: NDArray[np.bool_]
    lives: Ints
    no_repeat: bool
    stall_rounds: int  # 0 for none
    max_rounds: int
    picky: bool  # targets are picked by `appeal`, and otherwise at random
    appeal: Floats  # [my move, theirs]
    solved_for: int  # with so many left, `endings` takes over
    endings: Floats  # [my life, another's, a third's] -> my chance; higher lives count as the last


class Sample(NamedTuple):
    wins: Floats  # [game, seat]: the chance of winning; an unfinished game is lost by all
    drawn: Floats  # [game, seat, move]: how often it came out of the urn


class _Table(NamedTuple):
    """By seat, except that `living` lists the seats still in."""

    living: Ints
    life: Ints
    move: Ints
    target: Ints
    outdrawn: Ints


def play_crowd(
    crowd: Crowd, mix: Floats, decisions: int, seed: int, first: Floats | None = None
) -> Sample:
    """Whole games, of about so many decisions in all. Seat 0 plays `first`, if that is given."""
    urns = np.stack([_urn(mix if first is None else first), _urn(mix)])
    players, moves = len(crowd.lives), len(mix)
    room = max(min(decisions, MOST_COUNTS // moves) // players, 1)
    sample = Sample(np.empty((room, players)), np.empty((room, players, moves)))
    games = _play(crowd, urns, decisions, seed, sample)
    return Sample(sample.wins[:games], sample.drawn[:games])


def slopes(outcomes: Floats, drawn: Floats, mix: Floats) -> Floats:
    """How fast the mean outcome grows as `mix` leans to each move; 0 for a move never played.

    `drawn` is [outcome, move], and counts the draws from that mix on the way to each outcome.
    """
    surplus = (outcomes - outcomes.mean()) @ drawn / len(outcomes)
    return (mix > 0) * (surplus / np.where(mix > 0, mix, 1) - surplus.sum())


def _urn(mix: Floats) -> NDArray[np.uint8]:
    lots = np.diff(np.round(np.cumsum([0, *mix]) * URN)).astype(int)
    return np.repeat(np.arange(len(mix), dtype=np.uint8), lots)


@kernel(allocates=True)
def _play(crowd: Crowd, urns: NDArray[np.uint8], decisions: int, seed: int, sample: Sample) -> int:
    seats = np.zeros((5, len(crowd.lives)), np.int64)
    table = _Table(seats[0], seats[1], seats[2], seats[3], seats[4])
    games = 0
    while decisions > 0 and games < len(sample.wins):
        key = stream_key(seed, games, PLAYERS)
        decisions -= _play_game(crowd, table, urns, key, sample.wins[games], sample.drawn[games])
        games += 1
    return games


@kernel
def _play_game(
    crowd: Crowd, table: _Table, urns: NDArray[np.uint8], key: Any, wins: Floats, drawn: Floats
) -> int:
    """Fills in `wins` and `drawn`, and returns how many decisions were made."""
    dice = open_stream(key)
    alive = len(crowd.lives)
    for seat in range(alive):
        table.living[seat], table.life[seat], table.move[seat] = seat, crowd.lives[seat], NO_MOVE
    wins[:] = drawn[:] = decisions = quiet = 0
    for _ in range(crowd.max_rounds):
        decisions += alive
        _choose(crowd, table, urns, alive, dice, drawn)
        if crowd.picky:
            _pick_targets(crowd, table, alive, dice)
        quiet = 0 if _attack(crowd, table, alive) else quiet + 1
        stalled = 0 < crowd.stall_rounds == quiet
        quiet *= not stalled
        alive = _survivors(table, alive, drain=stalled)
        if alive <= crowd.solved_for:
            for place in range(alive):
                wins[table.living[place]] = _chance(crowd, table, alive, place)
            break
        if quiet == STUCK and not crowd.stall_rounds:
            break
    return decisions


@step
def _choose(
    crowd: Crowd, table: _Table, urns: NDArray[np.uint8], alive: int, dice: Stream, drawn: Floats
) -> None:
    for place in range(alive):
        seat = table.living[place]
        barred = table.move[seat] if crowd.no_repeat else NO_MOVE
        while True:  # a barred draw is counted too, which keeps the estimator exact
            for_move, for_target = draw(dice)
            move = urns[min(seat, 1), below(for_move, URN)]
            drawn[seat, move] += 1
            if move != barred:
                break
        other = below(for_target, alive - 1)
        table.move[seat], table.target[seat] = move, table.living[other + (other >= place)]
        table.outdrawn[seat] = 0


@step
def _pick_targets(crowd: Crowd, table: _Table, alive: int, dice: Stream) -> None:
    for seat in table.living[:alive]:
        most, ties = -np.inf, 0
        for other in table.living[:alive]:
            appeal = crowd.appeal[table.move[seat], table.move[other]]
            if other != seat and appeal >= most:
                most, ties = appeal, 1 if appeal > most else ties + 1
                if below(draw(dice)[0], ties) == 0:
                    table.target[seat] = other


@step
def _attack(crowd: Crowd, table: _Table, alive: int) -> bool:
    """Deal the round's damage, and say whether there was any."""
    living, life, move, target, outdrawn = table
    for seat in living[:alive]:
        outdrawn[target[seat]] |= crowd.outdraws[move[seat], move[target[seat]]]
    damage = 0
    for seat in living[:alive]:
        other = target[seat]
        hit = crowd.hits[outdrawn[seat], int(target[other] == seat), move[seat], move[other]]
        life[other] -= hit[0]
        life[seat] -= hit[1]
        damage += hit[0] + hit[1]
    return damage > 0


@step
def _survivors(table: _Table, alive: int, drain: int) -> int:
    kept = 0
    for seat in table.living[:alive]:
        table.life[seat] -= drain
        table.living[kept] = seat
        kept += table.life[seat] > 0
    return kept


@step
def _chance(crowd: Crowd, table: _Table, alive: int, place: int) -> float:
    top = len(crowd.endings) - 1
    mine = min(table.life[table.living[place]], top)
    second = min(table.life[table.living[(place + 1) % alive]], top) if alive > 1 else 0
    third = min(table.life[table.living[(place + 2) % alive]], top) if alive > 2 else 0
    return crowd.endings[mine, second, third]
