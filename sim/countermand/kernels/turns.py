"""What the even and the real kernel do alike."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.countermand.kernels.state import TURN_OVER
from sim.countermand.rules import MOVER_WINS, PLAY_ON, TIE, Rules, by_majority, last_turn
from sim.engine.counting import Counts, Log, count_game, next_entry, ticks
from sim.engine.tally import DRAW, FIRST_MOVER_WON, UNFINISHED
from sim.jit.compiling import step
from sim.jit.scripting.calling import call
from sim.jit.streams import Bits, split

ENDLESS = -1  # an ending, beside those of `rules`: nobody can ever win


class Spins(NamedTuple):
    """Both players' spin tables, end to end."""

    cells: NDArray[Any]
    first: NDArray[np.int64]  # by seat
    sizes: NDArray[np.int64]


@step
def spin(spins: Spins, seat: int, bits: Bits) -> tuple[Any, float]:
    """The cell drawn, and the seconds."""
    offset, within = split(bits, spins.sizes[np.uint64(seat)])
    index = np.uint64(spins.first[np.uint64(seat)] + offset)
    return index, spins.cells[index].start + spins.cells[index].rise * within


@step
def planned_tries(tries: NDArray[Any], player: Any, turn: int, held: int) -> int:
    row = min(player.first_row + turn - 1, player.last_row)
    return tries[np.uint64(row), np.uint64(held)]


@step
def never_tries(tries: NDArray[Any], player: Any, turn: int, held: int) -> bool:
    return player.first_row + turn > player.last_row and tries[player.last_row, held] == 0


@step
def show_turn(
    sight: Any, rules: Rules, seat: int, player: Any, turn: int, held: int, was_caught: bool
) -> None:
    sight.cards, sight.win_at, sight.penalty = rules.cards, rules.win_at, rules.penalty
    sight.me, sight.number, sight.held = seat, turn, held
    sight.flip_time, sight.was_caught = player.flip_time, was_caught


@step
def keeps_going(player: Any, sight: Any, flips: int, seconds: float, time_left: float) -> bool:
    sight.flips, sight.seconds, sight.time_left = flips, seconds, time_left
    return call(player.keep_going_at, player.memory_at, sight) != 0


@step
def may_check_endless(rules: Rules, turn: int, every: int) -> bool:
    return turn & (every - 1) == 0 and rules.turn_limit != last_turn(rules)


@step
def note_flip(log: Log, kind: int, card: int, arm: int, start: float, end: float) -> None:
    entry = next_entry(log)
    entry.kind, entry.card, entry.arm, entry.start, entry.end = kind, card, arm, start, end


@step
def note_turn(log: Log, seat: int, held: int, rattle: float, stop: float) -> Any:
    entry = next_entry(log)
    entry.kind, entry.seat, entry.held, entry.start, entry.end = TURN_OVER, seat, held, rattle, stop
    return entry


@step
def count_result(
    counts: Counts,
    rules: Rules,
    ending: int,
    first: int,
    held: int,
    totals: tuple[int, float, int, int],
) -> None:
    """`ending` and `held` are as the last mover sees them."""
    turns, spinning, flips, catches = totals
    mover = first ^ (turns - 1) & 1
    if ending == ENDLESS:  # counted as if it had gone on at the same pace up to the cap
        more = rules.max_turns / turns
        spinning, flips, catches = spinning * more, int(flips * more), int(catches * more)
        turns = rules.max_turns
    elif ending == PLAY_ON and turns == rules.turn_limit:
        ending = by_majority(rules, held)
    result = mover ^ (ending != MOVER_WINS)
    if ending <= PLAY_ON or ending == TIE:
        result = DRAW if ending == TIE else UNFINISHED
    counts.outcomes[FIRST_MOVER_WON] += result == first
    seconds = spinning + (turns - 1) * rules.pause
    count_game(counts, result, (turns, ticks(seconds), flips, catches))
