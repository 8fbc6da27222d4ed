"""The steps that both kernels share: spinning, following a plan, the log and the tally."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.countermand.kernels.state import TURN_OVER
from sim.countermand.rules import (
    ABRUPT,
    MOVER_LOSES,
    MOVER_WINS,
    PLAY_ON,
    TIE,
    WARNED,
    Moment,
    Outcome,
    Played,
    Rules,
    by_majority,
    flips_counted,
    flips_to_win,
    give_back_for,
    last_turn,
    most_flips,
    penalty_at_spin,
    penalty_for,
    stake_at,
)
from sim.engine.counting import Counts, Log, count_game, next_entry, ticks
from sim.engine.tally import DRAW, FIRST_MOVER_WON, UNFINISHED
from sim.jit.compiling import step
from sim.jit.script import call
from sim.jit.streams import Bits, split


class Spins(NamedTuple):
    """Both players' spin tables, end to end."""

    cells: NDArray[Any]
    first: NDArray[np.int64]  # by seat
    sizes: NDArray[np.int64]


class Totals(NamedTuple):
    """What a game's turns have added up to. A GAME record has the same fields."""

    spinning: float  # seconds
    flips: int
    catches: int
    unwarned_cards: int
    unwarned_catches: int
    worst_unwarned: int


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
    return penalty_at_spin(rules, now) <= player.dares


@step
def planned_deadline(rules: Rules, player: Any, now: Moment, daring: bool) -> float:
    """The seconds from the spin after which the player touches no new card."""
    if daring:
        return math.inf
    return player.deadlines[np.uint64(stake_at(rules, now) if player.cautious else 0)]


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
def show_turn(sight: Any, rules: Rules, seat: int, player: Any, now: Moment, goal: int) -> None:
    """Tell a script about the turn that is beginning."""
    sight.me, sight.cards, sight.win_at = seat, rules.cards, goal
    sight.number, sight.held = now.turn, now.held
    sight.was_caught = now.mover.caught_before > sight.catches_shown[seat]
    sight.caught_before = sight.catches_shown[seat] = now.mover.caught_before
    sight.flips_to_win = flips_to_win(rules, now, goal)
    sight.flip_time = player.flip_time * player.slowness


@step
def keeps_going(
    rules: Rules, player: Any, sight: Any, now: Moment, flips: int, seconds: float, time_left: float
) -> bool:
    """Ask the player's script whether to touch the next card."""
    stop = WARNED if time_left < math.inf else ABRUPT  # if the coin stopped now
    sight.penalty = penalty_for(rules, now, flips, stop)
    sight.give_back = give_back_for(rules, now, flips, stop)
    sight.flips, sight.seconds, sight.time_left = flips, seconds, time_left
    sight.asking = True
    answer = call(player.keep_going_at, player.memory_at, sight)
    sight.asking = False
    return answer != 0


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
def penalty_shown(rules: Rules, now: Moment, played: Played, ending: int) -> int:
    """For a replay: the penalty that was charged, or else the one that stood at the spin."""
    if played.caught and ending != MOVER_WINS:
        return penalty_for(rules, now, flips_counted(rules, played), played.stop)
    return penalty_at_spin(rules, now)


@step
def count_result(
    counts: Counts,
    rules: Rules,
    first: int,
    now: Moment,
    last: Outcome,
    endless: bool,
    totals: Totals,
) -> None:
    """Add a game to the tally. `now` and `last` are its last turn, which the sums include.

    An `endless` game is counted as if it had gone on at the same pace up to the cap.
    """
    turns, ending = now.turn, last.ending
    spinning, flips, catches = totals.spinning, totals.flips, totals.catches
    unwarned_cards, unwarned_catches = totals.unwarned_cards, totals.unwarned_catches
    mover = (first + turns - 1) & 1
    by_penalty = ending == MOVER_LOSES and last.paid_penalty
    if endless:
        more, turns = rules.max_turns / turns, rules.max_turns
        spinning, flips, catches = spinning * more, int(flips * more), int(catches * more)
        unwarned_cards, unwarned_catches = int(unwarned_cards * more), int(unwarned_catches * more)
    elif ending == PLAY_ON and turns == rules.turn_limit:
        ending = by_majority(rules, rules.cards - last.passed)
    if ending == TIE:
        result = DRAW
    elif ending == PLAY_ON:
        result = UNFINISHED
    else:
        result = mover if ending == MOVER_WINS else 1 - mover
    counts.outcomes[FIRST_MOVER_WON] += result == first
    time = ticks(spinning + (turns - 1) * rules.pause)
    character = unwarned_cards, unwarned_catches, totals.worst_unwarned, int(by_penalty)
    count_game(counts, result, (turns, time, flips, catches, *character))
