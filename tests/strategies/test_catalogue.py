import itertools

import pytest

import balancelab
from balancelab import InputError

LISTED = balancelab.list_strategies().strategies


@pytest.mark.parametrize("listed", LISTED, ids=lambda listed: f"{listed.game}-{listed.name}")
def test_every_built_in_strategy_plays_whole_games_as_it_is_listed(listed):
    rules = {"p1.strategy": listed.example}
    rules |= {"table.model": "even"} if listed.name == "optimal" and listed.game != "durdle" else {}
    one, other = (
        balancelab.play(listed.game, set=rules, games=300, seed=1, threads=n) for n in (1, 2)
    )
    assert listed.description.endswith(".")
    assert one.unfinished.value == 0
    assert one.wins == other.wins


def test_a_learner_finds_the_answer_to_a_fixed_move():
    rules = {"p1.strategy": "learner", "p2.strategy": "fixed:Q5"}
    assert balancelab.play("durdle", set=rules, games=2000, seed=1).wins[0].low > 0.8


def test_a_wary_player_guards_once_the_attacks_keep_coming():
    rules = {"p1.strategy": "wary", "p2.strategy": "fixed:Q4"}
    rounds = balancelab.replay("durdle", set=rules, seed=1).told.rounds
    assert [played.moves[0].move[0] for played in rounds[:3]] == ["Q"] * 3
    assert rounds[3].moves[0].move == "D4"


def test_an_avenger_strikes_back_at_its_attacker():
    rules = {"players": 3, "p1.strategy": "avenger", "p2.strategy": "fixed:D1", "life": 40}
    rounds = balancelab.replay("durdle", set=rules | {"max_rounds": 12}, seed=1).told.rounds
    answers = [b.moves[0] for a, b in itertools.pairwise(rounds) if a.moves[2].target == "p1"]
    assert answers
    assert all(move.move in ("Q4", "Q5") and move.target == "p3" for move in answers)


@pytest.mark.parametrize(
    ("game", "strategy", "message"),
    [
        ("durdle", "mix:Q4=0.5,Q5=0.4", "add up to 0.9"),
        ("durdle", "mix:Q4=nan", "share from 0 to 1"),
        ("durdle", "fixed:Q9", "not on the card"),
        ("durdle", "randon", "Did you mean random"),
        ("durdle", "greedy", "Choose from random"),
        ("countermand", "quota:-1", "whole number"),
        ("countermand", "greedy:3", "takes none"),
        ("countermand", "missing.py:Bot", "Cannot read missing.py"),
    ],
)
def test_a_bad_strategy_names_the_key_and_the_fix(game, strategy, message):
    with pytest.raises(InputError, match=message):
        balancelab.play(game, set={"p2.strategy": strategy}, games=1)


def test_a_single_move_cannot_obey_no_repeat():
    with pytest.raises(InputError, match="only one move"):
        balancelab.play("durdle", set={"strategy": "fixed:Q5", "no_repeat": True}, games=1)
