"""Rules as formulas, worked by hand. `test_declared_rules.py` holds them to the reference."""

import pytest

import balancelab
from balancelab import DurdleStrategy
from sim.config.settings import Settings
from sim.durdle.rules import Rules, damage_table
from sim.durdle.settings import DURDLE
from sim.errors import InputError
from tests.sim.durdle.test_rounds import lives_after, told

HURT = "Q5>2 D1"  # leaves p2 on 5


@pytest.mark.parametrize(
    ("rounds", "rules", "lives"),
    [
        (["Q2>2 D2"], {"damage.match": "3*attack"}, [4, 10]),
        (["Q2>2 D5"], {"damage.miss": "abs(attack-defence)"}, [10, 7]),
        (["Q5>2 D1"], {"damage.miss": "attack/2"}, [10, 8]),
        (["Q1>2 D3"], {"damage.miss": "top", "durdle": "3,8"}, [10, 2]),
        (["Q2>2 Q3>1"], {"damage.quick": "attack"}, [7, 8]),
        (["Q3>2 Q3>1"], {"damage.quick": 1}, [9, 9]),
        ([HURT, "D1 D2"], {"heal": "if(durdled, number, 0)"}, [10, 8]),
        ([HURT, "D1 D5"], {"heal": "if(durdled, number, 0)"}, [10, 10]),
        (["Q4>2 D3"], {"damage.back": "if(abs(attack-defence) = 1, 2, 0)"}, [8, 6]),
        (["Q3>2 D3"], {"damage.back": 2}, [7, 10]),
        (["Q2>3 Q2>3 D2 Q5>3"], {"heal": "2 * matched"}, [8, 8, 9, 10]),
        (["Q5>2 D1 Q1>2"], {"heal": "-dealt"}, [5, 4, 9]),
        (["Q4>2 D4"], {"heal": "-dealt", "high_cost": 4}, [5, 6]),
        (["Q4>2 D4"], {"heal": "taken - 1", "high_cost": 4}, [9, 9]),
        ([HURT], {"heal": "life / 2"}, [10, 7]),
        ([HURT], {"heal": 9, "life": 5}, [5, 0]),
        (["D1 D1"], {"heal": 9, "p2.life": 3}, [10, 3]),
        (["Q1>3 Q1>3 D2"], {"heal": "-attackers"}, [10, 10, 6]),
        (["D1 D1", "D1 D1"], {"heal": "-round"}, [7, 7]),
        (["D1 D1"], {"heal": "-1/2"}, [9, 9]),
        (["D1 D1 D1"], {"life": "12 - players", "p2.life": "players"}, [9, 3, 9]),
    ],
)
def test_rounds(rounds, rules, lives):
    assert lives_after(*rounds, **rules) == lives


def test_a_table_that_only_heals_has_stalled_but_a_cost_is_damage():
    game = told(HURT, "D1 D1", "D1 D1", heal="durdled", stall_rounds=2)
    assert [played.stalled for played in game.rounds] == [False, False, True]
    assert [move.healed for move in game.rounds[-1].moves] == [0, 1]
    assert lives_after("D1 D1", heal=-2, stall_rounds=1) == [8, 8]


def test_a_cost_can_put_the_last_player_out():
    assert told(HURT, heal="-5 * (not durdled)", life=5).ending.result == "draw"


@pytest.mark.parametrize(
    ("heal", "rounds"), [("durdled", 1e6), ("-(round > 40)", 50), ("-(round > 9000)", 9010)]
)
def test_a_quiet_game_is_taken_for_endless_only_if_heal_can_never_hurt(heal, rounds):
    rules = {"strategy": "fixed:D1", "heal": heal, "max_rounds": 1e6}
    result = balancelab.play("durdle", set=rules, games=50, seed=1, threads=1)
    assert result.turns.mean == rounds


class Reader(DurdleStrategy):
    """Shows what it saw of the last round as its move."""

    def choose(self, table):
        me = table.me
        seen = 100 * table.damage_taken(me) + 10 * table.healed(me) + table.starting_life(me)
        return -1 if table.round == 1 else -seen


def test_a_strategy_sees_damage_and_healing_apart():
    rules = {"p1.strategy": "fixed:Q5", "p2.strategy": Reader(), "heal": 2, "life": 9}
    game = balancelab.replay("durdle", set=rules | {"durdle": "1,529", "max_rounds": 2}).told
    assert game.rounds[1].moves[1].move == "D529"


def test_a_life_formula_follows_the_table_size_and_is_shown_as_written():
    settings = Settings(DURDLE, {"life": "max(4, 12 - players)"})
    settings = settings.changed({"wording.life": "Twelve, less."})
    assert [settings.seating(players).of(1, "life") for players in (2, 5, 20)] == [10, 7, 4]
    flat = settings.seating(5).flat()
    assert (flat["life"], flat["heal"]) == ("max(4, 12 - players)", 0)
    assert settings.changed({"life": "MAX(4,12-players)"}).sentence("life") == "Twelve, less."
    assert "number of players" in settings.changed({"life": "players"}).sentence("life")


@pytest.mark.parametrize(
    ("shorthand", "formula"),
    [
        ({"better_quick": "lower"}, {"damage.quick": "defence - attack"}),
        ({"low_match_bonus": 2}, {"damage.match": "attack + 2 * (top - attack)"}),
        (
            {"upset": 3},
            {"damage.quick": "if(abs(attack-defence) = 4, 3*(attack=1), attack-defence)"},
        ),
    ],
)
def test_a_house_rule_is_its_formula(shorthand, formula):
    one, other = (damage_table(Rules.of(Settings(DURDLE, each))) for each in (shorthand, formula))
    assert (one == other).all()


def test_the_bonus_for_a_low_match_fits_the_largest_card():
    rules = {"quick": "1-100", "durdle": "1-100", "low_match_bonus": 100}
    assert damage_table(Rules.of(Settings(DURDLE, rules)))[0, 0, 0, 100].tolist() == [0, 9901]


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (
            {"damage.match": "2*attack", "match": "trades"},
            r"damage.match=2\*attack and match=trades",
        ),
        ({"damage.match": 1, "low_match_bonus": 1}, "damage.match=1 and low_match_bonus=1"),
        ({"damage.quick": 1, "upset": 2}, "damage.quick=1 and upset=2"),
        ({"damage.quick": 1, "better_quick": "lower"}, "and better_quick=lower"),
        ({"damage.quick": 1, "lower_quick": "backfire"}, "and lower_quick=backfire"),
        ({"damage.quick": 1, "quick_compare": "mutual"}, "and quick_compare=mutual"),
        ({"damage.quick": "6/(attack-defence)"}, "damage.quick.*attack is 1 and defence is 1"),
        ({"damage.back": "6/(attack-defence-1)"}, "damage.back.*attack is 2 and defence is 1"),
        ({"heal": "4/attackers"}, "heal.*attackers is 0"),
        ({"heal": "4/(round-7)"}, "heal.*round is 7"),
        ({"life": "8-players", "players": 8}, "life=8-players leaves no life.* 8 play"),
        ({"damage.miss": "defense"}, "damage.miss.*defence"),
    ],
)
def test_refusals_name_the_cause(rules, message):
    with pytest.raises(InputError, match=message):
        Settings(DURDLE, rules)


@pytest.mark.parametrize(
    "rules",
    [
        {"damage.match": "= Attack", "match": "trades"},
        {"damage.match": "2*attack", "upset": 2},
        {"damage.miss": "6/abs(attack-defence)"},
        {"heal": "1/(number-durdled)", "quick": "1-3", "durdle": "2,3"},
    ],
    ids=str,
)
def test_cases_that_cannot_arise_are_no_reason_to_refuse(rules):
    assert balancelab.play("durdle", set=rules, games=100, seed=1, threads=1).games == 100


def test_a_division_by_zero_past_the_cases_tried_stops_play():
    rules = {"heal": "0/(round-9000)", "strategy": "fixed:D1", "max_rounds": 10_000}
    with pytest.raises(InputError, match="round is 9000"):
        balancelab.play("durdle", set=rules, games=1, threads=1)
