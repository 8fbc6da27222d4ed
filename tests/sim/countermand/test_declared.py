"""The kernels, the reference, the solver and the shortcuts, held together at every setting."""

import collections
import math

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from experiments.core.play_result import summarise
from experiments.core.session import Session
from sim.countermand import coverage
from sim.countermand.coin import Coin, long_spin
from sim.countermand.kernels import even
from sim.countermand.match import Match
from sim.countermand.settings import COUNTERMAND
from sim.countermand.solvers.exact import Chain, is_solvable, play_exactly
from sim.countermand.solvers.search import seats_are_alike, without_opening
from sim.engine import counting
from sim.engine.estimates import amount
from sim.engine.tally import CATCHES, FIRST_MOVER_WON, MEASURES, TURNS, WORST_UNWARNED
from sim.errors import BeyondSolverError
from tests.checks import assert_mean, assert_share
from tests.reference import countermand as reference
from tests.sim.countermand.declared import VARIANTS, combined

EVEN = {"table.model": "even"}
STEADY = {"flip_spread": 0, "rattle_error": 0}  # whole noisy games are compared in test_kernels
BRISK = {"strategy": "timer:9", "win_at": 45}  # so that a mover who gives cards back can win
SESSION = Session(seed=1)
# Sizes at which no two cards or stands are as good by chance, and some are past reach.
AWKWARD = {"table.width": 141.3, "table.depth": 71.7, "p2.reach": 41.1, "spin.median": 11}


def tally_of(match, games):
    return counting.play(match, counting.Batch(1, 0, games))


def same(tally, other):
    return np.array_equal(tally.outcomes, other.outcomes) and all(
        amount(tally, measure).mean == pytest.approx(amount(other, measure).mean)
        for measure in range(MEASURES)
    )


def stopping_of(rules, seat):
    name = rules.of(seat, "strategy")
    if "caution" in name:  # test_solvers checks these deadlines against a closed form
        deadlines = SESSION.cast.plans(rules)[seat].deadlines(rules, seat)
        return reference.Stopping(nerve=0.8, deadlines=deadlines.tolist())
    return {
        "listener": reference.Stopping(nerve=0.8),
        "greedy": reference.Stopping(overshoots=True),
        "quota:9": reference.Stopping(quota=9),
        "timer:6": reference.Stopping(deadline=6),
        "listener:0.5,dares=2": reference.Stopping(nerve=0.5, dares=2),
    }[name]


def reference_for(rules, game):
    flat = rules.flat()
    if game.layout is None:
        table = reference.EvenTable(flat | {"penalty_per": "turn"})
        table.owner = {card: int(card >= game.held[0]) for card in range(flat["cards"])}
        return table
    rows = collections.Counter(row for row, _ in game.layout.places)
    table = reference.RealTable(flat, list(rows.values()))
    assert np.allclose(table.cards, game.layout.cards)
    assert np.allclose([place for place, _ in table.seats], game.layout.seats)
    table.owner = {c: int(o == "p2") for c, o in zip(table.cards, game.layout.owners, strict=True)}
    for seat, (own, person) in enumerate(zip(table.people, game.layout.people, strict=True)):
        own["reach"], own["slowness"] = person.reach, person.slowness
        own["flip_time"], own["long_spin"] = (
            person.flip_time / person.slowness,
            long_spin(Coin.of(rules, seat)),
        )
        if person.strong_hand == "left":
            own["handedness"] = "left"
    return table


def assert_follows_the_reference(rules, number):
    match = SESSION.match(rules)
    game = counting.replay(match, 1, number)
    table, winner = reference_for(rules, game), None
    all_played = []
    for turn in game.turns:
        assert winner is None
        seat = int(turn.player == "p2")
        if game.layout:
            table.random_picks = [table.cards[card] for card in turn.given_back + turn.paid]
            table.hand_in_a_tie = dict(enumerate(action.hand for action in turn.actions))
        rattle = None if turn.rattle_from is None else (turn.rattle_from, rules["spin.rattle"])
        played = table.turn(
            seat, turn.spin, stopping_of(rules, seat), rattle, turn.forgot, turn.dud
        )
        all_played.append(played)
        assert [(a.what, a.hand) for a in turn.actions] == [(d[0], d[2]) for d in played.done]
        assert [a.start for a in turn.actions] == pytest.approx(
            [d[3] for d in played.done], abs=1e-4
        )
        assert (len(turn.given_back), len(turn.paid)) == (len(played.given_back), len(played.paid))
        assert (turn.held, turn.win_at) == ((len(table.held(0)), len(table.held(1))), played.goal)
        if game.layout:
            places = [action.to or table.cards[action.card] for action in turn.actions]
            assert np.allclose(places, [done[1] for done in played.done])
            assert table.random_picks == played.given_back + played.paid
            assert turn.stand == (played.stand and pytest.approx(played.stand))
        winner = played.winner
    if winner is None and len(game.turns) == rules["turn_limit"]:
        winner = {1: 0, 0: None, -1: 1}[np.sign(len(table.held(0)) - len(table.held(1)))]
    assert game.ending.winner == (None if winner is None else f"p{winner + 1}")
    # A game that nobody watches takes the trimmed paths, and must be the same game.
    counted = counting.play(match, counting.Batch(1, number, 1))
    assert amount(counted, TURNS).mean == game.ending.turns
    assert counted.wins.tolist() == [winner == 0, winner == 1]
    if len(game.turns) == game.ending.turns:
        catches = sum(any(a.what == "caught" for a in turn.actions) for turn in game.turns)
        assert amount(counted, CATCHES).mean == catches
        result, costs = summarise(rules, 1, counted), [each.unwarned_cards for each in all_played]
        assert result.unwarned_catches.mean == sum(each.unwarned_catch for each in all_played)
        assert result.unwarned_cards.mean == sum(costs)
        assert amount(counted, WORST_UNWARNED).mean == max(costs)
        assert result.unwarned_blows.value == (max(costs) / rules["cards"] >= 10 / 52)
        assert result.penalty_endings.value == bool(played.paid and played.winner == 1 - seat)


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_both_kernels_follow_the_reference_flip_for_flip(variant):
    assert_follows_the_reference(combined(AWKWARD, {"max_turns": 8}, variant, STEADY), 0)
    assert_follows_the_reference(combined({"max_turns": 40, "spin.median": 13}, variant, EVEN), 0)


@pytest.mark.parametrize("table", [AWKWARD, EVEN], ids=["real", "even"])
@pytest.mark.parametrize("strategy", ["greedy", "listener:caution=4"])
def test_so_do_penalties_that_depend_on_how_the_coin_stopped(table, strategy):
    rules = {"penalty": "if(dud, 1, if(warned, 2, 7 + caught_before))", "give_back": "dud"}
    coin = {"spin.duds": 0.2, "spin.abrupt": 0.5, "spin.median": 5, "max_turns": 25}
    for number in range(4):
        together = combined(table, rules, coin, {"strategy": strategy}, STEADY)
        assert_follows_the_reference(together, number)


RULES = [
    variant
    for variant in VARIANTS
    if COUNTERMAND.declared[next(iter(variant))] in COUNTERMAND.sections["The rules"]
]
TABLES = [{}, AWKWARD, AWKWARD | {"stance": "free"}, AWKWARD | {"furniture.shape": "round"}, EVEN]
SMALL = {"cards": 14, "table.rows": 3, "spin.median": 5}


@settings(max_examples=100)
@given(
    st.sampled_from(TABLES),
    st.sampled_from([{}, SMALL, SMALL | {"win_at": "max(13-round, 9)"}, SMALL | {"win_at": 10}]),
    st.lists(st.sampled_from(RULES), min_size=2, max_size=5),
    st.lists(st.sampled_from(VARIANTS), min_size=2, max_size=6),
    st.sampled_from([{}, {"p1.hands": 1}, {"p2.forget": 0.3}, {"p2.mobility": "seated"}]),
    st.integers(0, 999),
)
def test_so_do_settings_together(table, size, rules, others, one_player, number):
    together = combined(table, {"max_turns": 10}, *rules, *others, size, one_player, STEADY)
    assume(together)
    assert_follows_the_reference(together, number)


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_the_exact_solver_models_a_setting_or_names_it(variant):
    rules = combined(BRISK, variant, EVEN)
    if not is_solvable(rules):
        with pytest.raises(BeyondSolverError, match=next(iter(variant))):
            Chain.of(rules)
        return
    plans = SESSION.cast.plans(rules)
    exact = play_exactly(Chain.of(rules), (plans[0].tries(rules, 0), plans[1].tries(rules, 1)))
    if set(variant) <= coverage.CHAIN.ignores:
        without = SESSION.match(combined(BRISK, EVEN))
        assert same(tally_of(Match(rules, plans), 200), tally_of(without, 200))
        return
    tally = tally_of(Match(rules, plans), 30_000)
    assert_share(tally.outcomes[FIRST_MOVER_WON], tally.games, min(exact.first_player, 1))
    assert_mean(amount(tally, TURNS), exact.turns)
    assert_mean(amount(tally, CATCHES), exact.catches)


def assert_looking_up_changes_no_game(rules):
    quick, general = SESSION.match(rules), SESSION.match(rules)
    general.setup = general.setup._replace(cache=general._blank_cache())
    assert same(tally_of(quick, 300), tally_of(general, 300))
    assert not general.setup.cache.outcomes.any()
    return quick.setup.cache


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_looking_turns_up_changes_no_game(variant):
    assert_looking_up_changes_no_game(combined({"win_at": 45}, variant, EVEN))


@pytest.mark.parametrize("room", [even.MOST_OUTCOMES, 40_000])
@pytest.mark.parametrize(
    "rule",
    [
        {"penalty": "1+caught_before"},
        {"penalty": "if(turn>9, caught_before/2, 0)"},
        {"penalty": "round/4", "give_back": "caught_before>6"},
        {"win_at": "max(53-round, 27)", "first_turn": 0.6, "first": "random"},
    ],
    ids=str,
)
def test_nor_where_turns_and_catches_count_or_outgrow_the_cache(rule, room, monkeypatch):
    monkeypatch.setattr(even, "MOST_OUTCOMES", room)
    assert assert_looking_up_changes_no_game(combined(rule, EVEN)).outcomes.any()


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_a_game_that_is_stopped_early_would_never_have_ended(variant):
    idle, shut_out = {"strategy": "quota:0"}, {"mobility": "seated", "reach": 20, "penalty": 0}
    for stuck, turns in ((idle, 300), (idle | EVEN, 300), (shut_out, 70)):
        rules = combined({"max_turns": turns}, stuck, variant)
        quick, patient = SESSION.match(rules), SESSION.match(rules)
        patient.setup = patient.setup._replace(stops_early=False)
        assert tally_of(quick, 5).outcomes.tolist() == tally_of(patient, 5).outcomes.tolist()


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_one_rule_serves_both_seats_only_where_neither_is_favoured(variant):
    rules = without_opening(combined({"max_turns": 60}, variant))
    if seats_are_alike(rules):
        wins = tally_of(SESSION.match(rules), 1500).wins
        assert abs(wins[0] - wins[1]) <= 3.5 * math.sqrt(wins.sum())


def test_the_seats_are_alike_at_defaults_and_not_on_a_drawn_layout():
    assert seats_are_alike(without_opening(combined()))
    assert not seats_are_alike(without_opening(combined({"table.layout": "XXOO/XOOX"})))


def test_every_coverage_names_only_declared_settings():
    for each in vars(coverage).values():
        if isinstance(each, coverage.Coverage):
            assert each.models | each.ignores | each.partly.keys() <= COUNTERMAND.declared.keys()
