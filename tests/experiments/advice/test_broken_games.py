"""A gallery of broken games, each of which `check` must fail for the right reason."""

import pytest

import balancelab
from tests.sentences import assert_reads_well

DUELS = {"buyers.players": 2}
SOUND_DUEL = DUELS | {"damage.miss": "abs(attack-defence)", "stall_rounds": 1}
ONE_LOWER_WINS = "if(defence - attack = 1, 7, if(attack - defence = 1, 0, attack - defence))"
WHEEL = "if(abs(attack-defence)>3,3*(defence>attack),3*(attack>defence))"
SOUND_COUNTERMAND = {
    "give_back": "if(turn=1,flips/2,0)",
    "penalty": 4,
    "stance": "free",
    "win_at": "max(min(52,72-round),27)",
}

COUNTERMAND = {
    "never touching a card wins": ({"give_back": "flips", "turn_limit": 10}, "brainless"),
    "only five flips a turn count": (
        {"give_back": "max(flips-5,0)", "turn_limit": 20},
        "brainless",
    ),
    "most games are drawn": ({"give_back": "flips", "penalty": 0, "turn_limit": 4}, "draws"),
    "a sudden stop loses the game": (SOUND_COUNTERMAND | {"penalty": "if(warned,4,52)"}, "skill"),
}
DURDLE = {
    "everyone dies in round five": (
        DUELS | {"damage.miss": 2, "damage.quick": ONE_LOWER_WINS, "heal": "-100*(round>=5)"},
        "draws",
    ),
    "best play is a random Quick": (
        DUELS | {"life": 7, "quick": "1-7", "durdle": 8, "damage.miss": 5, "damage.quick": WHEEL},
        "both_sides",
    ),
    "a Durdle is safe, but can never match": (SOUND_DUEL | {"durdle": "6-10"}, "both_sides"),
    "a match does nothing": (SOUND_DUEL | {"damage.match": 0}, "both_sides"),
    "any wound is fatal": (SOUND_DUEL | {"heal": "-100*taken"}, "first_turn_wins"),
    "one player starts nearly dead": (SOUND_DUEL | {"p2.life": 1, "life": 20}, "own_table"),
}


def checked(game, rules):
    return balancelab.check(game, set=rules, tables=12, games=400, seed=1)


@pytest.mark.parametrize("name", [*COUNTERMAND, *DURDLE])
def test_a_broken_game_fails(name):
    rules, fault = (COUNTERMAND | DURDLE)[name]
    result = checked("countermand" if name in COUNTERMAND else "durdle", rules)
    assert fault in result.failed
    assert_reads_well(result.criteria[fault].sentence)


def test_the_sound_games_that_they_are_made_from_pass_those_checks():
    assert checked("durdle", SOUND_DUEL).failed == []
    failed = checked("countermand", SOUND_COUNTERMAND).failed
    assert not {"brainless", "draws", "skill"} & set(failed)


def test_a_quick_check_sees_a_stall_that_only_solved_crowds_fall_into():
    rules = {"damage.miss": "abs(attack-defence)", "life": "if(players<4,10,6)"}
    result = balancelab.check(
        "durdle", set=rules | {"buyers.players": 8}, depth="quick", tables=4, seed=1
    )
    assert "stalls" in result.failed
