"""Practice games for a crowd, in which each action is credited with its advantage.

An action's *advantage* is the win chance after it, less the win chance before. Waiting for the end
of each game would be noisy, so a running estimate of everyone's chances, the *baseline*, stands in
for part of it (temporal-difference learning). A game stops once those left have a solved game.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.durdle.kernels import decisions, lookup, targets
from sim.durdle.kernels.alias import AIM_SHIFT, CHOICE_MASK
from sim.durdle.kernels.kernel import gives_up, remember, remove_the_dead, sit_down
from sim.durdle.kernels.round import play_round
from sim.durdle.kernels.state import Policies, Setup
from sim.jit.compiling import kernel, rare_step, step
from sim.jit.streams import PLAYERS, SCRIPTS, Stream, draw, open_stream, stream_key

LARGEST_TABLE = 12  # a larger one plays as this one does
MOST_ROUNDS = 400
TRUST = 0.8  # in the baseline, against what really followed
EVEN = 0.5  # what a duel that does not end is worth
ONE = 1 << 24  # chances are summed as whole numbers, so the threads' shares add up exactly

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

DECISION = np.dtype([("position", "u4"), ("action", "u2"), ("seat", "u1"), ("alive", "u1")])


class Endings(NamedTuple):
    """What is known without playing it out."""

    players: int  # with so many left, or fewer
    values: Floats  # [my life, three others'] -> my chance; 0 is out, and more is the last

    @classmethod
    def of(cls, values: Floats) -> "Endings":
        """From values with an axis for each player."""
        shape = values.shape + (1,) * (4 - values.ndim)
        return cls(values.ndim, np.array(values, order="C").reshape(shape))


class Lesson(NamedTuple):
    """What is learnt, and by whom. Positions count from the first that is not solved."""

    learners: int  # the first so many seats
    first_position: int
    endings: Endings
    # The baseline: a player's chance is their share of the `strength` of all who are in.
    strength: Floats  # [position]
    decided: Floats  # [players in]: the chance that anybody wins


class Sums(NamedTuple):
    """Chances are in units of 1 / ONE."""

    by_action: Ints  # [position, action, advantage or times played]
    by_position: Ints  # [position, baseline or return]
    by_players: Ints  # [players in, rounds or return]
    decisions: Ints  # [players at the start]


class Scratch(NamedTuple):
    states: NDArray[Any]
    trace: NDArray[Any]  # of DECISION: one game's
    returns: Floats  # [seat]: the chance after the round that is being credited


@kernel
def practise(
    setup: Setup,
    policies: Policies,
    lesson: Lesson,
    tables: Ints,
    seed: int,
    scratch: Scratch,
    sums: Sums,
) -> None:
    """Adds to `sums`. Each row of `tables` is the players, the first game and how many games."""
    state, heals = scratch.states[0], setup.rules.healing.address != 0
    for table in range(len(tables)):
        players, first, games = tables[table, 0], tables[table, 1], tables[table, 2]
        for game in range(first, first + games):
            dice = open_stream(stream_key(seed, game, PLAYERS))
            state.luck[0] = stream_key(seed, game, SCRIPTS)
            sit_down(state, players, not setup.aimed and not setup.remembered, heals)
            alive, used, quiet = players, 0, 0
            for number in range(1, MOST_ROUNDS + 1):
                state.round, state.alive, state.quiet_rounds = number, alive, quiet
                _choose(setup, policies, lesson, state, alive, scratch.trace[used:], dice)
                if setup.aimed:
                    decisions.choose_targets(setup, policies, state, alive, dice)
                played = play_round(setup.rules, state, alive, False, heals, number, quiet)
                used, quiet = used + alive, played.quiet
                if setup.remembered:
                    remember(state, alive, heals)
                alive = remove_the_dead(state, alive, False)
                if alive <= lesson.endings.players or gives_up(
                    policies.boredom, alive, quiet, dice
                ):
                    break
            _score_the_ending(lesson.endings, state, alive, scratch.trace[:used], scratch.returns)
            _credit(lesson, scratch.trace[:used], scratch.returns, sums)
            sums.decisions[players] += used


@step
def _choose(
    setup: Setup,
    policies: Policies,
    lesson: Lesson,
    state: Any,
    alive: int,
    trace: Any,
    dice: Stream,
) -> None:
    """Everyone reads a crowd mix, except an opponent who has a solved duel."""
    targets.rank_both_ends(state, alive)
    width = lookup.CROWD_AIMS * setup.choices
    for place in range(alive):
        seat, (bits, state.tiebreak[place]) = state.seat[place], draw(dice)
        layout = policies.layouts[np.uint64(state.policy[seat])]
        position = lookup.crowd_position_at(policies.first, state, alive, place)
        first, aims = layout.crowd_at + position * width, lookup.CROWD_AIMS
        if alive == 2 and layout.duel_lives:
            in_duel = lookup.duel_position(layout, state.spare[place], state.spare[1 - place])
            memory = lookup.duel_memory(layout, policies.memory_of, state, place)
            first, aims = layout.duel_at + (in_duel * layout.memories + memory) * setup.choices, 1
        action = decisions.from_mix(
            setup.cells, setup.choices, state, seat, first, aims, not state.no_repeat, bits, dice
        )
        state.action[place] = action
        decision = trace[place]
        decision.position, decision.seat, decision.alive = (
            position - lesson.first_position,
            seat,
            alive,
        )
    for place in range(alive):
        aim, choice = state.action[place] >> AIM_SHIFT, state.action[place] & CHOICE_MASK
        state.choice[place], trace[place].action = choice, aim * setup.choices + choice
        state.target[place] = targets.at_the_end(state, aim, place, state.tiebreak[place])


@rare_step
def _score_the_ending(
    endings: Endings, state: Any, alive: int, trace: Any, returns: Floats
) -> None:
    """Those who go out last share the win. An unfinished game is lost by all, unless a duel."""
    for seat in range(len(returns)):
        returns[seat] = 0.0
    if alive == 0:
        for back in range(1, trace[-1].alive + 1):
            returns[trace[-back].seat] = 1 / trace[-1].alive
    elif alive <= endings.players:
        top = len(endings.values) - 1
        for place in range(alive):
            second = third = fourth = 0
            for other in range(alive):
                if other != place:
                    second, third, fourth = min(state.spare[other] + 1, top), second, third
            mine = min(state.spare[place] + 1, top)
            returns[state.seat[place]] = endings.values[mine, second, third, fourth]
    elif alive == 2:
        returns[state.seat[0]] = returns[state.seat[1]] = EVEN


@step
def _credit(lesson: Lesson, trace: Any, returns: Floats, sums: Sums) -> None:
    """Goes backwards through one game."""
    end: Any = len(trace)
    while end:
        alive = np.int64(trace[end - 1].alive)
        played, end = trace[end - alive : end], end - alive
        strength = 0.0
        for place in range(alive):
            strength += lesson.strength[played[place].position]
        share, all_got = lesson.decided[alive] / strength, 0
        for place in range(alive):
            position, action, seat = (
                played[place].position,
                played[place].action,
                played[place].seat,
            )
            baseline = share * lesson.strength[position]
            expected, got = int(baseline * ONE), int(returns[seat] * ONE)
            if seat < lesson.learners:
                sums.by_action[position, action, 0] += got - expected
                sums.by_action[position, action, 1] += 1
            sums.by_position[position, 0] += expected
            sums.by_position[position, 1] += got
            all_got += got
            returns[seat] = TRUST * baseline + (1 - TRUST) * returns[seat]
        sums.by_players[alive, 0] += 1
        sums.by_players[alive, 1] += all_got
