"""How much each move helps, at a table where everyone plays one mix at random targets.

Every seat of every game is a sample for every move at once: a move's edge is how its count goes
with winning (the score-function estimator). That needs counts that the main simulator does not
keep. Games also stop here as soon as the players left are few enough to have a solved value.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.compiling import kernel, step
from sim.durdle.solvers.duel_game import NO_MOVE, Ints
from sim.durdle.solvers.matrix import Floats
from sim.streams import PLAYERS, Stream, below, draw, open_stream, stream_key

URN = 16_384  # a mix is drawn as one of this many lots


class Crowd(NamedTuple):
    hits: NDArray[np.int32]  # rules.damage_table
    outdraws: NDArray[np.bool_]
    lives: Ints
    no_repeat: bool
    stall_rounds: int  # 0 for none
    max_rounds: int
    solved_for: int  # 2 or 3: with so many left, `endings` takes over
    endings: Floats  # [my life, another's, a third's] -> my chance; higher lives count as the last


class Edges(NamedTuple):
    by_move: Floats  # the win chance gained by playing it in one round, in place of the mix
    wins: float  # one player's chance; an unfinished game is lost by all


class _Table(NamedTuple):
    """By seat, except that `living` lists the seats still in."""

    living: Ints
    life: Ints
    move: Ints
    target: Ints
    outdrawn: Ints
    drawn: Ints  # [seat, move]: how often it came out of the urn


def estimate_edges(crowd: Crowd, mix: Floats, decisions: int, seed: int) -> Edges:
    """From whole games that add up to at least `decisions`. A move never played has no edge."""
    lots = np.diff(np.round(np.cumsum([0, *mix]) * URN)).astype(int)
    urn = np.repeat(np.arange(len(mix)), lots)
    drawn, drawn_by_winners, games, won = _play(crowd, urn, decisions, seed)
    wins = won / (games * len(crowd.lives))
    surplus = drawn_by_winners - wins * drawn
    scores = np.divide(surplus * URN, lots, out=np.zeros(len(mix)), where=lots > 0)
    return Edges((scores - surplus.sum()) * (lots > 0) / drawn.sum(), wins)


@kernel(allocates=True)
def _play(crowd: Crowd, urn: Ints, decisions: int, seed: int) -> tuple[Floats, Floats, int, float]:
    players, moves = len(crowd.lives), len(crowd.outdraws)
    seats = np.zeros((5, players), np.int64)
    counts = np.zeros((players, moves), np.int64)
    table = _Table(seats[0], seats[1], seats[2], seats[3], seats[4], counts)
    drawn, drawn_by_winners = np.zeros(moves), np.zeros(moves)
    games, won = 0, 0.0
    while decisions > 0:
        alive, spent = _play_game(crowd, table, urn, stream_key(seed, games, PLAYERS))
        games, decisions = games + 1, decisions - spent
        for place in range(alive if alive <= crowd.solved_for else 0):
            chance = _chance(crowd, table, alive, place)
            won += chance
            for move in range(moves):
                drawn_by_winners[move] += chance * counts[table.living[place], move]
        for seat in range(players):
            for move in range(moves):
                drawn[move] += counts[seat, move]
    return drawn, drawn_by_winners, games, won


@kernel
def _play_game(crowd: Crowd, table: _Table, urn: Ints, key: np.uint64) -> tuple[int, int]:
    """Returns how many are left, and how many decisions were made."""
    dice = open_stream(key)
    alive = len(crowd.lives)
    for seat in range(alive):
        table.living[seat], table.life[seat], table.move[seat] = seat, crowd.lives[seat], NO_MOVE
    table.drawn[:] = decisions = quiet = 0
    for _ in range(crowd.max_rounds):
        decisions += alive
        _choose(crowd, table, urn, alive, dice)
        quiet = 0 if _attack(crowd, table, alive) else quiet + 1
        stalled = 0 < crowd.stall_rounds == quiet
        quiet *= not stalled
        kept = 0
        for place in range(alive):
            seat = table.living[place]
            table.life[seat] -= stalled
            table.living[kept] = seat
            kept += table.life[seat] > 0
        alive = kept
        if alive <= crowd.solved_for:
            break
    return alive, decisions


@step
def _choose(crowd: Crowd, table: _Table, urn: Ints, alive: int, dice: Stream) -> None:
    for place in range(alive):
        seat = table.living[place]
        barred = table.move[seat] if crowd.no_repeat else NO_MOVE
        while True:  # a barred draw is counted too, which keeps the estimator exact
            for_move, for_target = draw(dice)
            move = urn[below(for_move, URN)]
            table.drawn[seat, move] += 1
            if move != barred:
                break
        other = below(for_target, alive - 1)
        table.move[seat], table.target[seat] = move, table.living[other + (other >= place)]
        table.outdrawn[seat] = 0


@step
def _attack(crowd: Crowd, table: _Table, alive: int) -> bool:
    """Deal the round's damage, and say whether there was any."""
    living, life, move, target, outdrawn, _ = table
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
def _chance(crowd: Crowd, table: _Table, alive: int, place: int) -> float:
    top = len(crowd.endings) - 1
    mine = min(table.life[table.living[place]], top)
    second = min(table.life[table.living[(place + 1) % alive]], top) if alive > 1 else 0
    third = min(table.life[table.living[(place + 2) % alive]], top) if alive > 2 else 0
    return crowd.endings[mine, second, third]
