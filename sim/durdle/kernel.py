"""Games of Quick & Durdle, round by round.

A round is a few passes over the living players. Most are skipped whole unless a rule or a
strategy needs them, so a plain table pays for none of the options.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.compiling import kernel, rare_step, step
from sim.counting import Batch, Counts, Log, count_game, next_entry, ticks, watched
from sim.durdle import targets
from sim.durdle.state import (
    EXPOSED,
    LAST_ATTACKER,
    NEIGHBOUR,
    NOBODY,
    NOTHING,
    STRONGEST,
    USUAL_TARGET,
    WEAKEST,
)
from sim.scripting.calling import Memories, call, forget_everything
from sim.streams import (
    PLAYERS,
    SCRIPTS,
    Bits,
    Stream,
    below,
    draw,
    open_stream,
    split,
    stream_key,
    unit,
)
from sim.tally import DRAW, UNFINISHED

HIT = np.dtype([("to_target", "i4"), ("to_attacker", "i4")])
# Walker's alias method: a choice keeps its own cell with these odds, else gives it to `other`.
CELL = np.dtype([("keeps", "i8"), ("other", "u4"), ("odds", "f8")], align=True)
QUIET_BEFORE_CHECK = 16  # rounds without damage before asking whether any is still possible


class IllegalMove(Exception):
    """`state.me` chose the move `state.decision`."""


class IllegalTarget(Exception):
    """`state.me` attacked the seat `state.decision`."""


class Setup(NamedTuple):
    hits: NDArray[Any]  # rules.damage_table, flat
    outdraws: NDArray[np.bool_]
    gains: NDArray[np.float64]  # [numbers seen, choice, defence], for the `exposed` rule
    cells: NDArray[Any]  # [odds row, choice], flat
    choice_of: NDArray[np.int16]  # [move + highest number]
    choices: int
    targeting: int
    stall_rounds: int  # 0 for none
    max_rounds: int
    round_seconds: float
    player_seconds: float
    # Which passes are needed.
    scripted: bool
    aimed: bool
    remembered: bool
    aims_matter: bool
    plain: bool  # none of them


@kernel
def play_games(
    setup: Setup, states: NDArray[Any], memories: Memories, batch: Batch, counts: Counts, log: Log
) -> None:
    state = states[0]
    for game in range(batch.first, batch.first + batch.games):
        dice = open_stream(stream_key(batch.seed, game, PLAYERS))
        plain = setup.plain and not watched(log)
        _sit_down(state)
        if not plain:
            state.luck[0] = stream_key(batch.seed, game, SCRIPTS)
            forget_everything(memories)
            _clear_history(state)
        alive = state.players
        rounds = decisions = quiet = longest_quiet = 0
        first_out = -1.0
        while alive > 1 and rounds < setup.max_rounds:
            rounds += 1
            decisions += alive
            _choose_by_odds(setup, state, alive, dice)
            if not plain:
                state.round, state.alive, state.quiet_rounds = rounds, alive, quiet
                _decide_the_rest(setup, state, dice)
            damage, deaths = _resolve(setup, state, alive)
            quiet = (quiet + 1) * (damage == 0)
            longest_quiet = max(longest_quiet, quiet)
            if not plain:
                stalled = setup.stall_rounds > 0 and quiet == setup.stall_rounds
                if stalled:
                    _drain_everyone(state)
                    quiet, deaths = 0, True
                if watched(log):
                    _write_down(setup, state, stalled, log)
                if setup.remembered:
                    _remember(state, dice)
            if deaths:
                alive = _remove_the_dead(state, alive)
                if first_out < 0 and alive < state.players:
                    first_out = _seconds(setup, rounds, decisions)
            elif quiet == QUIET_BEFORE_CHECK and _cannot_end(setup, state, alive):
                skipped = setup.max_rounds - rounds
                rounds, decisions = rounds + skipped, decisions + skipped * alive
                longest_quiet = max(longest_quiet, quiet + skipped)
        seconds = _seconds(setup, rounds, decisions)
        wait = seconds - first_out if first_out >= 0 else 0.0
        ending = np.int64(state.living[0]) if alive == 1 else DRAW if alive == 0 else UNFINISHED
        count_game(counts, ending, (rounds, ticks(seconds), ticks(wait), longest_quiet))


@step
def _seconds(setup: Setup, rounds: int, decisions: int) -> float:
    return rounds * setup.round_seconds + decisions * setup.player_seconds


@step
def _sit_down(state: Any) -> None:
    for seat in range(state.players):
        state.living[seat] = seat
        state.life[seat] = state.start_life[seat]


@step
def _clear_history(state: Any) -> None:
    state.ranked_in[targets.LOW] = state.ranked_in[targets.HIGH] = 0
    for seat in range(state.players):
        state.last_choice[seat] = state.last_target[seat] = state.last_attacker[seat] = NOBODY
        state.attackers[seat] = state.damage_taken[seat] = 0
        state.earlier_life[seat] = state.life[seat]


@step
def _choose_by_odds(setup: Setup, state: Any, alive: int, dice: Stream) -> None:
    """Everyone draws a move and a target. A Durdle's target is harmless, and saves a branch."""
    for place in range(alive):
        seat = state.living[place]
        for_move, for_target = draw(dice)
        choice, rest = split(for_move, setup.choices)
        cell = _cell(setup, state, seat, choice)
        other = np.int64(cell.other)
        state.choice[seat] = choice if rest < cell.keeps else other
        state.target[seat] = targets.anyone(state, alive, place, for_target)


@step
def _cell(setup: Setup, state: Any, seat: int, choice: int) -> Any:
    return setup.cells[np.uint64(state.odds_row[seat] * setup.choices + choice)]


@step
def _decide_the_rest(setup: Setup, state: Any, dice: Stream) -> None:
    state.revealed = NOTHING
    if setup.scripted or state.no_repeat:
        for place in range(state.alive):
            seat = state.living[place]
            if state.choose_at[seat]:
                state.choice[seat] = _ask_for_move(setup, state, place)
            elif state.no_repeat and state.choice[seat] == state.last_choice[seat]:
                state.choice[seat] = _choose_another(setup, state, seat, draw(dice)[0])
    if setup.aimed:
        state.revealed = setup.targeting
        for place in range(state.alive):
            seat = state.living[place]
            if state.choice[seat] < state.quicks:
                state.target[seat] = _aim(setup, state, place, dice)
    if setup.aims_matter:
        _mark_the_outdrawn(setup, state)


@step
def _ask(state: Any, address: int, place: int) -> int:
    state.me, state.my_place = state.living[place], place
    state.decision = call(address, state.memory_at[state.living[place]], state)
    return state.decision


@step
def _ask_for_move(setup: Setup, state: Any, place: int) -> int:
    seat = state.living[place]
    at = np.uint64(_ask(state, state.choose_at[seat], place) + len(setup.choice_of) // 2)
    choice = setup.choice_of[at] if at < np.uint64(len(setup.choice_of)) else NOBODY
    if choice == NOBODY or (state.no_repeat and choice == state.last_choice[seat]):
        raise IllegalMove
    return choice


@step
def _choose_another(setup: Setup, state: Any, seat: int, bits: Bits) -> int:
    """By the same odds, with the move just played taken out."""
    barred = picked = np.int64(state.choice[seat])
    left = unit(bits) * (1 - _cell(setup, state, seat, barred).odds)
    for choice in range(setup.choices):
        odds = _cell(setup, state, seat, choice).odds
        if choice != barred and odds > 0 and left >= 0:
            picked, left = choice, left - odds
    return picked


@step
def _aim(setup: Setup, state: Any, place: int, dice: Stream) -> int:
    seat = state.living[place]
    target = _ask(state, state.target_at[seat], place) if state.target_at[seat] else USUAL_TARGET
    if target != USUAL_TARGET:
        if not 0 <= target < state.players or target == seat or state.life[target] <= 0:
            raise IllegalTarget
        return target
    rule = state.target_rule[seat]
    if rule == WEAKEST or rule == STRONGEST:
        return targets.extreme(state, rule - WEAKEST, place, draw(dice)[0])
    if rule == LAST_ATTACKER:
        return targets.last_attacker(state, place, draw(dice)[0])
    if rule == NEIGHBOUR:
        return targets.neighbour(state, place, draw(dice)[0])
    if rule == EXPOSED:
        return targets.most_exposed(state, setup.gains, place, state.luck)
    return state.target[seat]


@step
def _mark_the_outdrawn(setup: Setup, state: Any) -> None:
    for place in range(state.alive):
        state.outdrawn[state.living[place]] = False
    for place in range(state.alive):
        seat = state.living[place]
        target = state.target[seat]
        state.outdrawn[target] |= setup.outdraws[state.choice[seat], state.choice[target]]


@step
def _hit(setup: Setup, state: Any, seat: int) -> Any:
    target = state.target[seat]
    row = np.int64(state.choice[seat])
    if setup.aims_matter:
        row += (2 * state.outdrawn[seat] + (state.target[target] == seat)) * setup.choices
    return setup.hits[np.uint64(row * setup.choices + state.choice[target])]


@step
def _resolve(setup: Setup, state: Any, alive: int) -> tuple[int, bool]:
    """All attacks at once. Returns something above 0 if any hurt, and whether anyone is out."""
    damage = below_one = 0
    for place in range(alive):
        seat = state.living[place]
        target, hit = state.target[seat], _hit(setup, state, seat)
        theirs, mine = state.life[target] - hit.to_target, state.life[seat] - hit.to_attacker
        damage |= hit.to_target | hit.to_attacker
        below_one |= (theirs - 1) | (mine - 1)  # negative if either is
        state.life[target], state.life[seat] = theirs, mine
    return damage, below_one < 0


@step
def _drain_everyone(state: Any) -> None:
    for place in range(state.alive):
        state.life[state.living[place]] -= 1


@step
def _remove_the_dead(state: Any, alive: int) -> int:
    kept = 0
    for place in range(alive):
        seat = state.living[place]
        state.living[np.uint64(kept)] = seat
        kept += state.life[seat] > 0
    return kept


@step
def _remember(state: Any, dice: Stream) -> None:
    for place in range(state.alive):
        state.attackers[state.living[place]] = 0
    for place in range(state.alive):
        seat = state.living[place]
        target, attacked = state.target[seat], state.choice[seat] < state.quicks
        state.last_choice[seat] = state.choice[seat]
        state.last_target[seat] = target | (attacked - 1)  # NOBODY for a Durdle
        state.damage_taken[seat] = state.earlier_life[seat] - state.life[seat]
        state.earlier_life[seat] = state.life[seat]
        state.attackers[target] += attacked
        # The k-th attacker replaces the one on record one time in k, so each is as likely.
        replaces = attacked & (below(draw(dice)[0], state.attackers[target]) == 0)
        state.last_attacker[target] += replaces * (seat - state.last_attacker[target])


@step
def _cannot_end(setup: Setup, state: Any, alive: int) -> bool:
    """Whether no two moves that the living can ever make would hurt anybody."""
    if setup.stall_rounds:
        return False
    for choice in range(setup.choices):
        state.possible[choice] = False
    for place in range(alive):
        seat = state.living[place]
        if state.choose_at[seat]:
            return False
        for choice in range(setup.choices):
            state.possible[choice] |= _cell(setup, state, seat, choice).odds > 0
    return _all_harmless(setup.hits, state, alive)


@rare_step
def _all_harmless(hits: NDArray[Any], state: Any, alive: int) -> bool:
    for index in range(len(hits)):
        row, defence = divmod(index, state.choices)
        context, choice = divmod(row, state.choices)
        arises = state.possible[choice] and state.possible[defence] and (alive > 2 or context & 1)
        if arises and hits[index].to_target | hits[index].to_attacker:
            return False
    return True


@step
def _write_down(setup: Setup, state: Any, stalled: bool, log: Log) -> None:
    for place in range(state.alive):
        seat = state.living[place]
        entry, hit = next_entry(log), _hit(setup, state, seat)
        entry.round, entry.seat, entry.life = state.round, seat, state.life[seat]
        entry.move, entry.target = state.moves[state.choice[seat]], state.target[seat]
        entry.dealt, entry.suffered, entry.stall = hit.to_target, hit.to_attacker, stalled
