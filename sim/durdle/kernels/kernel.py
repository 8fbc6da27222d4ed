"""Games of Quick & Durdle, round by round.

A round is a few passes over the living players. Most are skipped whole unless a rule or a
strategy needs them, so a plain table pays for none of the options.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.durdle.kernels import decisions, lookup, targets
from sim.durdle.kernels.decisions import choose_by_policy, choose_moves, choose_targets
from sim.durdle.kernels.round import hit_at, play_round
from sim.durdle.kernels.state import HIGH, LOW, MATCH_MARK, NOBODY, Policies, Setup
from sim.engine.counting import Batch, Counts, Log, count_game, next_entry, ticks, watched
from sim.engine.tally import DRAW, UNFINISHED
from sim.jit.compiling import kernel, rare_step, step
from sim.jit.script import Memories, forget_everything
from sim.jit.streams import PLAYERS, SCRIPTS, Stream, draw, open_stream, stream_key, unit

QUIET_BEFORE_CHECK = 16  # rounds without damage before asking whether any is still possible


class Clock(NamedTuple):
    rounds: int
    quiet: int  # rounds in a row without damage
    longest_quiet: int
    moves: int  # by all players
    marks: int  # see `state.HIT`


@kernel
def play_games(
    setup: Setup,
    policies: Policies | None,
    states: NDArray[Any],
    memories: Memories,
    batch: Batch,
    counts: Counts,
    log: Log,
) -> None:
    """It is compiled apart for no `policies`, and then without all that tests for them."""
    state, plain = states[0], setup.plain and not watched(log)
    players, heals = state.players, setup.rules.healing.address != 0
    for game in range(batch.first, batch.first + batch.games):
        dice = open_stream(stream_key(batch.seed, game, PLAYERS))
        if not plain:
            state.luck[0] = stream_key(batch.seed, game, SCRIPTS)
            forget_everything(memories)
        # One game's code, inlined with constants, so that LLVM can trim and unroll each copy.
        # Healing has copies of its own: a call to a formula, even if never made, costs registers.
        if plain and not heals and players == 2:
            _play_game(setup, policies, state, 2, True, False, dice, counts, log)
        elif plain and not heals:
            _play_game(setup, policies, state, players, True, False, dice, counts, log)
        elif policies is None and plain and players == 2:
            _play_game(setup, policies, state, 2, True, True, dice, counts, log)
        elif policies is None and plain:
            _play_game(setup, policies, state, players, True, True, dice, counts, log)
        elif policies is None and not heals and players == 2:
            _play_game(setup, policies, state, 2, False, False, dice, counts, log)
        elif policies is None and not heals:
            _play_game(setup, policies, state, players, False, False, dice, counts, log)
        else:
            _play_game(setup, policies, state, players, False, heals, dice, counts, log)


@step
def _play_game(
    setup: Setup,
    policies: Policies | None,
    state: Any,
    players: int,
    plain: bool,
    heals: bool,
    dice: Stream,
    counts: Counts,
    log: Log,
) -> None:
    sit_down(state, players, plain, heals)
    alive, clock, seconds, first_out = players, Clock(0, 0, 0, 0, 0), 0.0, -1.0
    path = plain, heals
    if policies is not None and not plain:
        for seat in range(players):
            state.shown[seat] = 0
    while alive > 1 and clock.rounds < setup.max_rounds:
        before = clock.rounds
        alive = alive if players > 2 else 2  # true anyway, but now LLVM knows it
        part = lookup.CROWD
        if policies is not None and plain:
            part = lookup.part_for(policies.first, alive)
        if alive == 2:  # as in `play_games`, each call is a copy that is trimmed to its constants
            clock = _play_rounds(setup, policies, state, 2, lookup.DUEL, path, clock, dice, log)
        elif policies is not None and part == lookup.TRIO:
            clock = _play_rounds(setup, policies, state, 3, lookup.TRIO, path, clock, dice, log)
        elif policies is not None and part == lookup.QUARTET:
            clock = _play_rounds(setup, policies, state, 4, lookup.QUARTET, path, clock, dice, log)
        else:
            clock = _play_rounds(
                setup, policies, state, alive, lookup.CROWD, path, clock, dice, log
            )
        seconds += (clock.rounds - before) * (setup.round_seconds + alive * setup.player_seconds)
        alive = remove_the_dead(state, alive, plain)
        first_out = seconds if first_out < 0 else first_out
    ending = state.seat[0] if alive == 1 else UNFINISHED
    if alive == 0:
        ending = DRAW
    wait = seconds - first_out
    matches, durdles = clock.marks // MATCH_MARK, clock.marks % MATCH_MARK
    times = clock.rounds, ticks(seconds), ticks(wait), clock.longest_quiet
    count_game(counts, ending, (*times, matches, durdles, clock.moves - durdles, clock.moves))


@step
def _play_rounds(
    setup: Setup,
    policies: Policies | None,
    state: Any,
    alive: int,
    part: int,
    path: tuple[bool, bool],
    clock: Clock,
    dice: Stream,
    log: Log,
) -> Clock:
    """Until somebody is out. `part` is that of the policy, where a plain table reads one."""
    plain, heals = path
    rounds, quiet, longest_quiet, moves, marks = clock
    skipped = 0  # rounds up to the cap, in a game that will not end
    while True:
        rounds += 1
        if not plain:
            state.round, state.alive, state.quiet_rounds = rounds, alive, quiet
        if policies is not None and plain:
            choose_by_policy(setup, policies.first, part, state, alive, dice)
        else:
            choose_moves(setup, policies, state, alive, plain, dice)
        if not plain and setup.aimed:
            choose_targets(setup, policies, state, alive, dice)
        anyone_out, spell, stalled, quiet, marked = play_round(
            setup.rules, state, alive, plain, heals, rounds, quiet
        )
        longest_quiet, marks = max(longest_quiet, spell), marks + marked
        if not plain:
            if watched(log):
                _write_down(setup, state, stalled, log)
            if setup.remembered:
                remember(state, alive, heals)
        if policies is not None and not plain:
            if policies.adapting:
                decisions.recall(state, alive)
            if policies.boredom and gives_up(policies.boredom, alive, quiet, dice):
                skipped = setup.max_rounds - rounds
                break
        if anyone_out or rounds == setup.max_rounds:
            break
        if policies is None and quiet == QUIET_BEFORE_CHECK and _cannot_end(setup, state, alive):
            skipped = setup.max_rounds - rounds
            longest_quiet = max(longest_quiet, quiet + skipped)
            break
    moves += (rounds - clock.rounds) * alive
    return Clock(rounds + skipped, quiet, longest_quiet, moves, marks)


@step
def gives_up(boredom: float, alive: int, quiet: int, dice: Stream) -> bool:
    # No branch on `quiet`, which is a coin toss to the predictor.
    return (unit(draw(dice)[0]) < boredom) & (quiet > 0) & (alive > 2)


@step
def sit_down(state: Any, players: int, plain: bool, heals: bool) -> None:
    for seat in range(players):
        state.seat[seat], state.spare[seat] = seat, state.start_life[seat] - 1
        if not plain:
            state.place[seat], state.seat_life[seat] = seat, state.start_life[seat]
            state.last_choice[seat] = state.last_target[seat] = NOBODY
            state.attackers[seat] = state.damage_taken[seat] = state.last_attack[seat] = 0
        if heals and not plain:
            state.healed[seat] = 0
    if not plain:
        state.ranked_in[LOW] = state.ranked_in[HIGH] = 0


@step
def remove_the_dead(state: Any, alive: int, plain: bool) -> int:
    kept = 0
    for place in range(alive):
        seat, spare = state.seat[place], state.spare[place]
        state.seat[np.uint64(kept)], state.spare[np.uint64(kept)] = seat, spare
        if not plain:
            state.place[seat] = kept
        kept += spare >= 0
    return kept


@step
def remember(state: Any, alive: int, heals: bool) -> None:
    for place in range(alive):
        state.attackers[state.seat[place]] = 0
    for place in range(alive):
        seat, target = state.seat[place], state.seat[state.target[place]]
        attacked = state.choice[place] < state.quicks
        state.last_choice[seat] = state.choice[place]
        state.last_target[seat] = target | (attacked - 1)  # NOBODY for a Durdle
        life = state.spare[place] + 1
        regained = max(state.healed[seat], 0) if heals else 0
        state.damage_taken[seat] = state.seat_life[seat] - life + regained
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
            state.possible[choice] |= setup.fixed.odds[state.first_cell[seat] + choice] > 0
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
        hit = setup.rules.hits[hit_at(state, setup.choices, place, target, setup.rules.aims_matter)]
        entry.healed = state.healed[state.seat[place]]
        entry.round, entry.seat, entry.life = state.round, state.seat[place], state.spare[place] + 1
        entry.move, entry.target = state.moves[state.choice[place]], state.seat[target]
        entry.dealt, entry.suffered, entry.stall = hit.to_target, hit.to_attacker, stalled
