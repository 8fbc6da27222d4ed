"""What the even and the real kernel do alike."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.countermand.kernels.state import TURN_OVER
from sim.countermand.rules import (
    MOVER_WINS,
    PLAY_ON,
    TIE,
    Moment,
    Rules,
    by_majority,
    flips_to_win,
    give_back_for,
    last_turn,
    most_flips,
    penalty_for,
)
from sim.engine.counting import Counts, Log, count_game, next_entry, ticks
from sim.engine.tally import DRAW, FIRST_MOVER_WON, UNFINISHED
from sim.jit.compiling import step
from sim.jit.script_calls import call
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
def is_daring(rules: Rules, player: Any, now: Moment) -> bool:
    """Whether the penalty is so small, at the spin, that the player will not stop at all."""
    if player.dares < 0 or now.held == rules.cards:
        return False
    return penalty_for(rules, now, 0) <= player.dares


@step
def planned_tries(
    rules: Rules, quotas: NDArray[Any], player: Any, now: Moment, goal: int, daring: bool
) -> int:
    most = most_flips(rules, now, goal, player.stops_when_winning)
    if daring:
        return most
    row = min(player.first_row + now.turn - 1, player.last_row)
    return min(quotas[np.uint64(row), np.uint64(now.held)], most)


@step
def never_tries(quotas: NDArray[Any], player: Any, turn: int, held: int) -> bool:
    """Whether the player's quota stays at none, in every turn after this one."""
    settled = player.first_row + turn > player.last_row and player.dares < 0
    return settled and quotas[player.last_row, held] == 0


@step
def show_turn(
    sight: Any, rules: Rules, seat: int, player: Any, now: Moment, goal: int, was_caught: bool
) -> None:
    sight.me, sight.cards, sight.win_at = seat, rules.cards, goal
    sight.number, sight.held, sight.caught_before = now
    sight.flips_to_win = flips_to_win(rules, now, goal)
    sight.flip_time, sight.was_caught = player.flip_time * player.slowness, was_caught


@step
def keeps_going(
    rules: Rules, player: Any, sight: Any, flips: int, seconds: float, time_left: float
) -> bool:
    """Ask the player's script, which `show_turn` has told of the turn."""
    now = Moment(sight.number, sight.held, sight.caught_before)
    sight.penalty = penalty_for(rules, now, flips)
    sight.give_back = give_back_for(rules, now, flips)
    sight.flips, sight.seconds, sight.time_left = flips, seconds, time_left
    return call(player.keep_going_at, player.memory_at, sight) != 0


@step
def may_check_endless(rules: Rules, turn: int, every: int) -> bool:
    return turn & (every - 1) == 0 and rules.turn_limit != last_turn(rules)


@step
def note_flip(log: Log, kind: int, card: int, arm: int, start: float, end: float) -> Any:
    entry = next_entry(log)
    entry.kind, entry.card, entry.arm, entry.start, entry.end = kind, card, arm, start, end
    return entry


@step
def note_turn(log: Log, seat: int, held: int, goal: int, rattle: float, stop: float) -> Any:
    entry = next_entry(log)
    entry.kind, entry.seat, entry.held, entry.goal = TURN_OVER, seat, held, goal
    entry.start, entry.end = rattle, stop
    return entry


@step
def penalty_shown(rules: Rules, now: Moment, landed: int, caught: int, ending: int) -> int:
    """For a replay: the penalty that was charged, or else the one that stood at the spin."""
    if caught and ending != MOVER_WINS:
        return penalty_for(rules, now, landed + caught * rules.caught_card_counts)
    return penalty_for(rules, now, 0) if now.held < rules.cards else 0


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
    mover = (first + turns - 1) & 1
    if ending == ENDLESS:  # counted as if it had gone on at the same pace up to the cap
        more = rules.max_turns / turns
        spinning, flips, catches = spinning * more, int(flips * more), int(catches * more)
        turns = rules.max_turns
    elif ending == PLAY_ON and turns == rules.turn_limit:
        ending = by_majority(rules, held)
    if ending == TIE:
        result = DRAW
    elif ending in (PLAY_ON, ENDLESS):
        result = UNFINISHED
    else:
        result = mover if ending == MOVER_WINS else 1 - mover
    counts.outcomes[FIRST_MOVER_WON] += result == first
    seconds = spinning + (turns - 1) * rules.pause
    count_game(counts, result, (turns, ticks(seconds), flips, catches))
