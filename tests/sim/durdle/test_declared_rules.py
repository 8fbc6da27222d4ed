"""The kernel, its plain path and the solvers, held to the plain reference under every rule.

The cases come from the declarations, so a new setting is tried here without being listed.
"""

import itertools
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import balancelab
from sim.config.declaration import Setting
from sim.config.formula import OrFormula
from sim.config.settings import Settings
from sim.config.values import Flag, OrNone, PrintedNumbers, Whole
from sim.durdle.kernels.round import waiting_may_hurt
from sim.durdle.match import PLAIN
from sim.durdle.settings import DURDLE, NOT_RULES
from sim.durdle.solvers.duel import solve_duel
from sim.durdle.solvers.duel_players import duel_play
from sim.durdle.solvers.outcomes import lives_after
from sim.durdle.solvers.quartet import game_for
from sim.durdle.solvers.trio import solve_trio
from sim.errors import BeyondSolverError, InputError
from tests.reference.durdle import Position, Rules
from tests.sim.durdle.solvers.matrices import solve_matrix

SMALL = {"quick": (1, 2, 3), "durdle": (2, 3), "life": 4}
SMALLER = {"quick": (1, 2), "durdle": (1, 2), "life": 3}
GAMES = 4


def samples(kind):
    """A few small values of a kind. Formulas use each name, and go both above 0 and below."""
    if isinstance(kind, OrFormula):
        signed = [f"-({name} > 1/2)" for name in kind.names] if kind.lowest < 0 else []
        return [*samples(kind.kind), *(f"(1 + 3 * {name}) / 2" for name in kind.names), *signed]
    if isinstance(kind, OrNone):
        return samples(kind.kind)
    if isinstance(kind, Whole):
        return [number for number in (-1, 1, 2) if kind.low <= number <= kind.high]
    if isinstance(kind, PrintedNumbers):
        return [(1, 3)]
    return kind.options


VALUES = {
    key: [value for value in samples(setting.kind) if value != setting.default]
    for key, setting in DURDLE.declared.items()
    if key not in NOT_RULES and key != "players"
}
each_rule = pytest.mark.parametrize(
    "rule", [{key: value} for key in VALUES for value in VALUES[key]], ids=str
)


def test_every_rule_has_a_value_to_try():
    assert all(VALUES.values())


def assert_the_kernel_agrees(rules, strategy="random"):
    """Replays, which take the general path, round by round. Then the same games, counted."""
    reference, keys = Rules.of(rules), rules | {"max_rounds": 30, "strategy": strategy}
    games = [balancelab.replay("durdle", n + 1, set=keys, seed=5).told for n in range(GAMES)]
    for game in games:
        position = reference.start()
        for played in game.rounds:
            plays = {seat_of(move.player): play_of(move) for move in played.moves}
            assert list(plays) == [seat for seat, life in enumerate(position.lives) if life]
            assert all(plays[seat][:2] in reference.moves(position, seat) for seat in plays)
            position = reference.after(position, plays)
            assert [move.life for move in played.moves] == [position.lives[seat] for seat in plays]
    counted = balancelab.play("durdle", set=keys, games=GAMES, seed=5, threads=1)
    assert counted.turns.mean == pytest.approx(np.mean([game.ending.turns for game in games]))
    winners = [game.ending.winner for game in games]
    assert [GAMES * seat.value for seat in counted.wins] == pytest.approx(
        [winners.count(f"p{seat + 1}") for seat in range(rules["players"])]
    )


def seat_of(player):
    return int(player[1:]) - 1


def play_of(move):
    return move.move[0], int(move.move[1:]), move.target and seat_of(move.target)


@each_rule
@pytest.mark.parametrize(("players", "strategy"), [(2, "random"), (2, "optimal"), (4, "random")])
def test_the_kernel_plays_each_rule_as_the_reference_does(rule, players, strategy):
    assert_the_kernel_agrees(SMALL | {"players": players, "life": 8} | rule, strategy)


@settings(max_examples=40)
@given(
    st.integers(2, 5), st.lists(st.sampled_from(list(VALUES)), min_size=2, max_size=5), st.data()
)
def test_the_kernel_plays_rules_together_as_the_reference_does(players, keys, data):
    rules = SMALL | {"players": players, "life": 8}
    rules |= {key: data.draw(st.sampled_from(VALUES[key])) for key in keys}
    try:
        Settings(DURDLE, rules)
    except InputError as refusal:
        assume("both change" not in str(refusal))
    assert_the_kernel_agrees(rules)


def solved_or_refused(solve, rules, rule):
    try:
        return solve(Settings(DURDLE, rules))
    except BeyondSolverError as refusal:
        reason = str(refusal)
    # Healing that outweighs the damage leads round in circles, and an answer may miss its proof.
    circles = "heal" in rule and re.search("undoes damage|found no equilibrium", reason)
    assert circles or f"does not model {next(iter(rule))}=" in reason
    return None


def explored(reference, starts, actions):
    """Every position that can be reached with everyone still in, and where each round leads."""
    leads_to, waiting = {}, list(starts)
    while waiting:
        position = waiting.pop()
        if position not in leads_to and all(position.lives):
            every = itertools.product(*(actions(position, s) for s in range(len(position.lives))))
            leads_to[position] = [reference.after(position, dict(enumerate(p))) for p in every]
            waiting += leads_to[position]
            assert len(leads_to) < 2_000
    return leads_to


def assert_the_duel_agrees(solved, reference, tolerance):
    """With the values if a game that is still going after 32 rounds is a draw."""
    every_lives = list(itertools.product(range(1, reference.full_life + 1), repeat=2))
    leads_to = explored(
        reference,
        map(Position, every_lives),
        lambda position, seat: [(*move, 1 - seat) for move in reference.moves(position, seat)],
    )
    ends = {after for afters in leads_to.values() for after in afters} | leads_to.keys()
    values = {end: (1 + (end.lives[0] > 0) - (end.lives[1] > 0)) / 2 for end in ends}

    def one_round_more(position):
        payoffs = [values[after] for after in leads_to[position]]
        return solve_matrix(np.reshape(payoffs, (len(reference.moves(position, 0)), -1))).value

    for rounds in range(32):
        if rounds == 16:
            halfway = values
        values = values | {position: one_round_more(position) for position in leads_to}
    for lives in every_lives:
        # A leader who must wait for a slip nears the true value only as 1 / rounds.
        still_moving = abs(values[Position(lives)] - halfway[Position(lives)])
        error = abs(solved[(*lives, 0)] - values[Position(lives)])
        assert error <= tolerance + 1.5 * still_moving, lives


@each_rule
def test_the_duel_solver_models_each_rule_or_refuses_it_by_name(rule):
    rules = SMALL | rule
    if duel := solved_or_refused(solve_duel, rules, rule):
        assert_the_duel_agrees(duel.values, Rules.of(rules), 1e-6)


@pytest.mark.parametrize(
    "rule",
    [
        {"heal": "durdled"},
        {"heal": "durdled", "stall_rounds": 2},
        {"heal": "(life < 2) * number - durdled * (attackers == 0)"},
    ],
    ids=str,
)
def test_a_duel_with_healing_comes_close_to_the_reference(rule):
    play = duel_play(Settings(DURDLE, SMALL | rule))
    assert "does not model heal=" in play.refusal
    assert_the_duel_agrees(play.values, Rules.of(SMALL | rule), 2e-3)


@each_rule
def test_the_trio_solver_models_each_rule_or_refuses_it_by_name(rule):
    rules = SMALLER | {"players": 3} | rule
    if trio := solved_or_refused(solve_trio, rules | {"patience": 3}, rule):
        assert_the_trio_agrees(trio, Rules.of(rules))


@pytest.mark.parametrize("heal", ["matched", "2 * matched"])
def test_a_match_that_heals_is_solved_for_two_and_three(heal):
    rules = {"quick": (2, 3), "durdle": (3,), "life": 4, "heal": heal}
    assert_the_duel_agrees(solve_duel(Settings(DURDLE, rules)).values, Rules.of(rules), 1e-6)
    trio = solve_trio(Settings(DURDLE, rules | {"players": 3, "patience": 3}))
    assert_the_trio_agrees(trio, Rules.of(rules | {"players": 3}))


def assert_the_trio_agrees(trio, reference):
    """The best response to its mixes, worked out from the reference, gains nothing."""
    start, card = reference.start(), reference.moves(reference.start(), 0)
    aimed = list(itertools.product(range(2), range(len(card))))  # as a mix is laid out
    leads_to = explored(
        reference, [start], lambda _, seat: [(*card[m], (seat + 1 + aim) % 3) for aim, m in aimed]
    )

    every = itertools.product(
        *([(*card[m], (s + 1 + aim) % 3) for aim, m in aimed] for s in range(3))
    )
    unhurt = dict.fromkeys(range(3), 99)  # healing may undo damage, and the table is not bored
    quiet_rounds = np.array(
        [reference.attacks(unhurt, dict(enumerate(p))) == unhurt for p in every]
    )

    def at_the_end(lives):
        if not any(lives):
            return 1 / 3
        return trio.duel_values[lives[0], max(lives[1:])] if lives[0] else 0.0

    best = {after: at_the_end(after.lives) for afters in leads_to.values() for after in afters}
    best |= dict.fromkeys(leads_to, 0.0)
    sweeps = 20 if trio.game.gains.any() else 1
    for position in sorted(leads_to, key=lambda position: position.lives) * sweeps:
        mine, following, previous = position.lives
        others = np.outer(
            trio.aimed_mix((following, previous, mine)), trio.aimed_mix((previous, mine, following))
        ).ravel()
        afters = leads_to[position]
        quiet = quiet_rounds & [after.lives == position.lives for after in afters]
        assert all(after == position for after in itertools.compress(afters, quiet)), "no memory"
        worth = np.where(quiet, 0, [best[after] for after in afters])
        ends, stays = (each.reshape(len(aimed), -1) @ others for each in (worth, quiet))
        best[position] = max(ends / (1 - stays * (1 - 1 / trio.patience)))
    assert best[start] == pytest.approx(trio.wins(start.lives)[0], abs=2e-4)


@each_rule
def test_the_four_player_table_models_each_rule_or_refuses_it_by_name(rule):
    rules = SMALLER | {"players": 4, "life": 6} | rule
    game = solved_or_refused(lambda settings: game_for(settings, "It", 1000), rules, rule)
    if game is None:
        return
    reference = Rules.of(rules)
    card = reference.moves(reference.start(), 0)
    for actions in np.random.default_rng(1).integers(len(game.move), size=(100, 4)):
        plays = {
            s: (*card[game.move[a]], int(game.others[s, game.aim[a]]))
            for s, a in enumerate(actions)
        }
        lives, outcome = (6, 2, 5, 3), game.by_actions[tuple(actions)]
        lives = np.minimum(lives, reference.full_life)
        left = lives_after(lives, game.losses[outcome], game.gains[outcome], reference.full_life)
        assert reference.after(Position(tuple(lives.tolist())), plays) == Position(
            tuple(left.tolist())
        )


def test_a_rule_that_is_only_declared_is_refused_by_name_and_leaves_the_plain_path():
    new = Setting("tailwind", False, Flag(), "rule", "a rule that no solver has heard of")
    game = replace(DURDLE, sections={**DURDLE.sections, "New": (new,)})
    as_before, with_rule = (Settings(game, {"tailwind": on, "life": 2}) for on in (False, True))
    assert PLAIN.covers(as_before)
    assert not PLAIN.covers(with_rule)
    assert (waiting_may_hurt(as_before, 2), waiting_may_hurt(with_rule, 2)) == (False, True)
    assert duel_play(as_before).refusal is None
    assert "does not model tailwind=true" in duel_play(with_rule, 0.5).refusal
    for skill in (1.0, 0.5):
        with pytest.raises(BeyondSolverError, match="does not model tailwind=true"):
            solve_trio(with_rule.seating(3), skill)
