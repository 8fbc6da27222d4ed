"""Countermand's rules as formulas: turns worked by hand, published values, and who adapts."""

import pytest

import balancelab
from sim.config.settings_file import load_settings
from sim.countermand.rules import (
    ABRUPT,
    DUD,
    MOVER_WINS,
    PLAY_ON,
    WARNED,
    Memory,
    Moment,
    example_turn,
)
from sim.countermand.solvers.search import without_opening
from tests.checks import assert_rate
from tests.sim.countermand.test_turns import EVEN, SMALL, told

EVEN_TABLE = {"table.model": "even"}


@pytest.mark.parametrize(
    ("rules", "held"),
    [  # Each spin holds 5 flips, and catches the sixth.
        ({"penalty": "1+caught_before"}, [30, 26, 29, 26, 28]),
        ({"penalty": "round"}, [30, 26, 29, 26, 28]),
        ({"penalty": "flips/2 + (held > 26)"}, [29, 26, 29, 26, 29]),
        ({"penalty": "flips/2", "caught_card": "counts"}, [29, 26, 29, 26, 29]),
        ({"penalty": "2 - turn"}, [30, 25, 30, 25, 30]),
        ({"give_back": "if(turn=1, flips/2, 0)"}, [27, 24, 27, 24, 27]),
        ({"give_back": 1, "strategy": "quota:5"}, [30, 26, 30, 26, 30]),
    ],
    ids=str,
)
def test_p1s_cards_turn_by_turn(rules, held):
    assert [turn.held[0] for turn in told(EVEN, 4.4, 5, **rules).turns] == held


@pytest.mark.parametrize(
    ("rules", "winner", "turns"),
    [
        ({"win_at": 30, "give_back": 1}, "p1", 1),  # 5 flips, one past the goal
        ({"win_at": 31, "give_back": 1}, None, 4),
        ({"start": 47, "give_back": "turn=1"}, "p1", 3),  # all 52, but one goes back
        ({"give_back": 99}, "p2", 1),
        ({"win_at": 28, "give_back": 5}, "p2", 1),  # given back, and then the penalty
        ({"win_at": "if(turn=2, 23, 99)"}, "p2", 2),
        ({"win_at": "if(turn=2, 23, 99)", "win": "clean"}, "p2", 2),
        ({"win_at": "if(turn=3, 31, 99)"}, "p1", 3),
        ({"win_at": "cards*2", "start": 47}, "p1", 1),
    ],
    ids=str,
)
def test_how_a_game_ends(rules, winner, turns):
    ending = told(EVEN, 4.4, 4, **rules).ending
    assert (ending.winner, ending.turns) == (winner, turns)


def test_a_win_at_the_spin_takes_no_time():
    game = told(EVEN, 4.4, 4, win_at="if(turn=2, 23, 52)")
    assert (game.turns[1].spin, game.turns[1].actions, game.turns[1].win_at) == (0, [], 23)
    assert game.ending.minutes * 60 == pytest.approx(4.4 + 3)


def test_a_replay_shows_what_applied():
    rules = {"turn_hands": "turn", "penalty": "turn-1", "give_back": "turn=1"}
    first, second = told(SMALL, 1.5, 2, **rules).turns
    assert (first.hands, first.penalty, len(first.given_back), first.paid) == (1, 0, 1, [])
    assert (second.hands, second.penalty, second.given_back, len(second.paid)) == (2, 1, [], 1)
    assert {action.hand for action in first.actions} == {"right"}


def test_a_worked_example():
    rules = load_settings("countermand", {"penalty": "1+caught_before", "give_back": "flips/4"})
    assert example_turn(rules, Moment(7, 30, Memory(2)), 9, 1) == (34, 2, 3, PLAY_ON)
    assert example_turn(rules, Moment(7, 50, Memory(2)), 2, 0) == (52, 0, 0, MOVER_WINS)
    rules = load_settings("countermand", {"penalty": "if(dud, 0, if(warned, 4, 2))"})
    paid = [example_turn(rules, Moment(1, 26), 5, 1, stop).paid for stop in (WARNED, ABRUPT, DUD)]
    assert paid == [4, 2, 0]


@pytest.mark.parametrize("model", ["even", "real"])
def test_a_formula_that_is_always_a_number_plays_as_that_number(model):
    numbers = {"penalty": 3, "give_back": 1, "win_at": 44, "turn_hands": 1}
    formulas = {key: f"{value} + 0*turn" for key, value in numbers.items()}
    same = {"table.model": model, "win": "clean", "strategy": "greedy", "orientation": "as_laid"}
    one, other = (
        balancelab.play("countermand", set=same | rules, games=300, seed=1)
        for rules in (numbers, formulas)
    )
    assert (one.wins, one.flips, one.minutes) == (other.wins, other.flips, other.minutes)


@pytest.mark.parametrize(
    ("rule", "value"),
    [({"penalty": "1+caught_before"}, 0.429), ({"give_back": "if(turn=1, flips/2, 0)"}, 0.483)],
)
def test_the_published_values(rule, value):
    result = balancelab.play("countermand", set=EVEN_TABLE | rule, games=1.5e6, seed=1)
    assert result.first_player.value == pytest.approx(value, abs=0.001)


@pytest.mark.parametrize(
    ("rules", "where"),
    [
        ({"penalty": "10/caught_before"}, "caught_before is 0"),
        ({"penalty": "2/(1-dud)"}, "dud is 1"),
        ({"give_back": "1/(flips-7)"}, "flips is 7"),
        ({"win_at": "40+1/(round-30)"}, "round is 30"),
        ({"turn_hands": "2/(held-40)"}, "held is 40"),
    ],
)
def test_a_division_by_zero_is_refused_before_play(rules, where):
    with pytest.raises(balancelab.InputError, match=f"{next(iter(rules))}.*zero when {where}"):
        load_settings("countermand", rules)


@pytest.mark.parametrize(
    "rules",
    [
        {"penalty": "52/held"},
        {"penalty": "9/(cards-held-flips)"},
        {"penalty": "9/(40-held)", "win_at": 40},
        {"give_back": "1/(round-caught_before)-1"},
    ],
    ids=str,
)
def test_one_that_play_cannot_meet_is_not(rules):
    rules = EVEN_TABLE | rules | {"strategy": "quota:9" if "give_back" in rules else "optimal"}
    assert balancelab.play("countermand", set=rules, games=200, seed=1).unfinished.value < 1


def test_one_that_lies_too_far_in_to_foresee_is_refused_when_it_is_met():
    rules = {"give_back": "held*flips*0/(turn-60)", "strategy": "quota:1"}
    settings = load_settings("countermand", rules)
    with pytest.raises(balancelab.InputError, match="turn is 60"):
        balancelab.play(settings, games=10, seed=1)


class Watcher(balancelab.CountermandStrategy):
    number = catches = 0  # when it was last asked

    def keep_going(self, turn):
        if turn.number == self.number + 2 and turn.was_caught != turn.caught_before - self.catches:
            raise ValueError("wrong last turn")
        self.number, self.catches = turn.number, turn.caught_before
        gained = turn.flips + turn.needed
        if turn.penalty != turn.caught_before + turn.flips or turn.give_back != turn.flips // 3:
            raise ValueError("wrong penalty")
        if turn.win_at != 45 - turn.number // 4:
            raise ValueError("wrong goal")
        if turn.held + gained - gained // 3 != turn.win_at and turn.held + gained != 53:
            raise ValueError("wrong flips to win")
        return turn.penalty < 6


@pytest.mark.parametrize("model", ["even", "real"])
def test_a_strategy_sees_the_rules_that_apply_now(model):
    rules = {"penalty": "caught_before+flips", "give_back": "flips/3", "win_at": "45-floor(turn/4)"}
    rules |= {"table.model": model, "strategy": Watcher(), "spin.median": 4, "max_turns": 30}
    result = balancelab.play("countermand", set=rules, games=50, seed=1)
    assert 0 < result.flips.mean <= 6 * result.turns.mean
    assert result.catches.mean > 1


@pytest.mark.parametrize(
    "rules",
    [
        {"give_back": "if(turn=1, flips/2, 0)", "penalty": "flips/2"},
        {"win_at": "max(53-round, 27)", "penalty": "round", "win": "clean"},
    ],
    ids=str,
)
def test_rules_without_memory_are_solved_exactly(rules):
    solution = balancelab.solve("countermand", set=EVEN_TABLE | rules)
    rules = EVEN_TABLE | rules | {"strategy": "optimal"}
    result = balancelab.play("countermand", set=rules, games=1e5, seed=1)
    assert solution.exact
    assert solution.exploitability < 1e-9
    assert_rate(result, result.first_player, solution.first_player)


@pytest.mark.parametrize("penalty", ["1+caught_before", "2+turn-2*floor(turn/2)"])
def test_other_rules_are_named_and_searched(penalty):
    rules = EVEN_TABLE | {"penalty": penalty}
    solution = balancelab.solve("countermand", set=rules, games=4000, seed=1)
    assert not solution.exact
    assert f"does not model penalty={penalty}" in solution.finding.notes[0]
    assert "Best found" in solution.finding.answer


def test_optimal_adapts_to_a_penalty_that_grows():
    rules = EVEN_TABLE | {
        "penalty": "round/2+(caught_before>9)",
        "first": "random",
        "p1.strategy": "optimal",
    }
    assert "caution" in balancelab.replay("countermand", set=rules, seed=1).told.strategies[0]
    for rival in ("greedy", "quota:8"):
        result = balancelab.play(
            "countermand", set=rules | {"p2.strategy": rival}, games=5e3, seed=1
        )
        assert result.wins[0].low > 0.5


def test_the_search_keeps_a_start_that_the_goal_may_depend_on():
    assert without_opening(load_settings("countermand", {"start": 20}))["start"] == 26
    rules = load_settings("countermand", {"start": 20, "win_at": "if(turn=1, 25, 52)"})
    assert without_opening(rules)["start"] == 20
