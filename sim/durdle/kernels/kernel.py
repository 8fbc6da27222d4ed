"""Games of Quick & Durdle, round by round.

A round is a few passes over the living players. Most are skipped whole unless a rule or a
strategy needs them, so a plain table pays for none of the options.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.durdle.kernels import habits, targets
from sim.durdle.kernels.decisions import choose_moves, choose_targets, odds_of
from sim.durdle.kernels.round import hit_of, play_round
from sim.durdle.kernels.state import NOBODY, Setup
from sim.engine.counting import Batch, Counts, Log, count_game, next_entry, ticks, watched
from sim.engine.tally import DRAW, UNFINISHED
from sim.jit.compiling import kernel, rare_step, step
from sim.jit.scripting.calling import Memories, forget_everything
from sim.jit.streams import PLAYERS, SCRIPTS, Stream, draw, open_stream, stream_key, unit

QUIET_BEFORE_CHECK = 16  # rounds without damage before asking whether any is still possible


class Clock(NamedTuple):
    rounds: int
    quiet: int  # rounds in a row without damage
    longest_quiet: int


class Path(NamedTuple):
    """One game's code is inlined with these as constants, so that LLVM can trim each copy."""

    plain: bool  # no rule or strategy needs more than the lives
    policies: bool  # somebody reads a policy; at a plain table, all read the same one


@kernel
def play_games(
    setup: Setup, states: NDArray[Any], memories: Memories, batch: Batch, counts: Counts, log: Log
) -> None:
    _play_games(setup, states[0], False, memories, batch, counts, log)


@kernel
def play_policy_games(
    setup: Setup, states: NDArray[Any], memories: Memories, batch: Batch, counts: Counts, log: Log
) -> None:
    """A kernel of its own, so that other tables neither compile nor test for policies."""
    _play_games(setup, states[0], True, memories, batch, counts, log)


@step
def _play_games(
    setup: Setup,
    state: Any,
    policies: bool,
    memories: Memories,
    batch: Batch,
    counts: Counts,
    log: Log,
) -> None:
    plain = setup.plain and not watched(log)
    for game in range(batch.first, batch.first + batch.games):
        dice = open_stream(stream_key(batch.seed, game, PLAYERS))
        if not plain:
            state.luck[0] = stream_key(batch.seed, game, SCRIPTS)
            forget_everything(memories)
        if state.players == 2 and plain:
            _play_game(setup, state, 2, Path(True, policies), dice, counts, log)
        elif state.players == 2:
            _play_game(setup, state, 2, Path(False, policies), dice, counts, log)
        elif plain:
            _play_game(setup, state, state.players, Path(True, policies), dice, counts, log)
        else:
            _play_game(setup, state, state.players, Path(False, policies), dice, counts, log)


@step
def _play_game(
    setup: Setup, state: Any, players: int, path: Path, dice: Stream, counts: Counts, log: Log
) -> None:
    _sit_down(state, players, path)
    alive, clock, seconds, first_out = players, Clock(0, 0, 0), 0.0, -1.0
    stop_at = setup.stop_at if path.policies and not path.plain else 1
    while alive > stop_at and clock.rounds < setup.max_rounds:
        before = clock.rounds
        alive = alive if players > 2 else 2  # true anyway, but now LLVM knows it
        if alive == 2:
            clock = _play_until_one_is_out(setup, state, 2, path, clock, dice, log)
        elif alive == 3 and path.policies and path.plain:
            clock = _play_until_one_is_out(setup, state, 3, path, clock, dice, log)
        else:
            clock = _play_until_one_is_out(setup, state, alive, path, clock, dice, log)
        seconds += (clock.rounds - before) * (setup.round_seconds + alive * setup.player_seconds)
        alive = _remove_the_dead(state, alive, path.plain)
        first_out = seconds if first_out < 0 else first_out
    ending = state.seat[0] if alive == 1 else UNFINISHED
    if alive == 0:
        ending = DRAW
    wait = seconds - first_out
    count_game(counts, ending, (clock.rounds, ticks(seconds), ticks(wait), clock.longest_quiet))


@step
def _play_until_one_is_out(
    setup: Setup, state: Any, alive: int, path: Path, clock: Clock, dice: Stream, log: Log
) -> Clock:
    rounds, quiet, longest_quiet = clock
    plain, policies = path.plain, path.policies
    while True:
        rounds += 1
        if not plain:
            state.round, state.alive, state.quiet_rounds = rounds, alive, quiet
        choose_moves(setup, state, alive, plain, policies, dice)
        if not plain and setup.aimed:
            choose_targets(setup, state, alive, policies, dice)
        anyone_out, spell, stalled, quiet = play_round(
            setup.rules, state, alive, plain, rounds, quiet
        )
        longest_quiet = max(longest_quiet, spell)
        if not plain:
            if watched(log):
                _write_down(setup, state, stalled, log)
            if setup.remembered:
                _remember(state, alive)
            if policies and setup.adapting:
                _recall(state, alive)
            if policies and setup.boredom and _gives_up(setup, alive, quiet, dice):
                return Clock(setup.max_rounds, quiet, longest_quiet)
        if anyone_out or rounds == setup.max_rounds:
            return Clock(rounds, quiet, longest_quiet)
        if not policies and quiet == QUIET_BEFORE_CHECK and _cannot_end(setup, state, alive):
            quiet += setup.max_rounds - rounds
            return Clock(setup.max_rounds, quiet, max(longest_quiet, quiet))


@step
def _gives_up(setup: Setup, alive: int, quiet: int, dice: Stream) -> bool:
    return (unit(draw(dice)[0]) < setup.boredom) & (quiet > 0) & (alive > 2)


@step
def _recall(state: Any, alive: int) -> None:
    for place in range(alive):
        seat = state.seat[place]
        state.shown[seat] = habits.recalled(state.shown[seat], state.choice[place])


@step
def _sit_down(state: Any, players: int, path: Path) -> None:
    plain = path.plain
    for seat in range(players):
        state.seat[seat], state.spare[seat] = seat, state.start_life[seat] - 1
        if not plain:
            state.place[seat], state.seat_life[seat] = seat, state.start_life[seat]
            state.last_choice[seat] = state.last_target[seat] = NOBODY
            state.attackers[seat] = state.damage_taken[seat] = state.last_attack[seat] = 0
            state.healed[seat] = 0
            if path.policies:
                state.shown[seat] = 0
    if not plain:
        state.ranked_in[targets.LOW] = state.ranked_in[targets.HIGH] = 0


@step
def _remove_the_dead(state: Any, alive: int, plain: bool) -> int:
    kept = 0
    for place in range(alive):
        seat, spare = state.seat[place], state.spare[place]
        state.seat[np.uint64(kept)], state.spare[np.uint64(kept)] = seat, spare
        if not plain:
            state.place[seat] = kept
        kept += spare >= 0
    return kept


@step
def _remember(state: Any, alive: int) -> None:
    for place in range(alive):
        state.attackers[state.seat[place]] = 0
    for place in range(alive):
        seat, target = state.seat[place], state.seat[state.target[place]]
        attacked = state.choice[place] < state.quicks
        state.last_choice[seat] = state.choice[place]
        state.last_target[seat] = target | (attacked - 1)  # NOBODY for a Durdle
        life = state.spare[place] + 1
        state.damage_taken[seat] = state.seat_life[seat] - life + max(state.healed[seat], 0)
        state.seat_life[seat] = life
        state.attackers[target] += attacked
        stamp = targets.attack_stamp(state.round, state.tiebreak[place], seat)
        state.last_attack[target] = max(state.last_attack[target], stamp * attacked)


@step
def _cannot_end(setup: Setup, state: Any, alive: int) -> bool:
    """Whether no two moves that the living can ever make would hurt anybody."""
    if setup.waiting_may_hurt:
        return False
    for choice in range(setup.choices):
        state.possible[choice] = False
    for place in range(alive):
        seat = state.seat[place]
        if state.choose_at[seat]:
            return False
        for choice in range(setup.choices):
            state.possible[choice] |= odds_of(setup, state, seat, choice) > 0
    return _all_harmless(setup.rules.hits, state, alive)


@rare_step
def _all_harmless(hits: NDArray[Any], state: Any, alive: int) -> bool:
    for index in range(len(hits)):
        row, defence = divmod(index, state.choices)
        context, choice = divmod(row, state.choices)
        aims_back = context & 1
        arises = state.possible[choice] and state.possible[defence] and (alive > 2 or aims_back)
        if arises and hits[index].to_target | hits[index].to_attacker:
            return False
    return True


@step
def _write_down(setup: Setup, state: Any, stalled: bool, log: Log) -> None:
    for place in range(state.alive):
        target = state.target[place]
        entry = next_entry(log)
        hit = hit_of(setup.rules, state, place, target, setup.rules.aims_matter)
        entry.healed = state.healed[state.seat[place]]
        entry.round, entry.seat, entry.life = state.round, state.seat[place], state.spare[place] + 1
        entry.move, entry.target = state.moves[state.choice[place]], state.seat[target]
        entry.dealt, entry.suffered, entry.stall = hit.to_target, hit.to_attacker, stalled
        entry.page, entry.action = state.page[place], state.action[place]
