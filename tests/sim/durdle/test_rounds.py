"""Scripted rounds, worked by hand, through the real kernel."""

import pytest

import balancelab
from balancelab import DurdleStrategy


class Scripted(DurdleStrategy):
    moves = [0] * 4
    seats = [0] * 4

    def choose(self, table):
        return self.moves[table.round - 1]

    def target(self, table):
        return self.seats[table.round - 1]


def scripted(plays):
    """'Q4>2' is Quick 4 at p2."""
    player = Scripted()
    plays = (plays * 4)[:4]
    player.moves = [int(play[1]) * (1 if play[0] == "Q" else -1) for play in plays]
    player.seats = [int(play[3:] or 0) - 1 for play in plays]
    return player


def told(*rounds, **rules):
    seats = list(zip(*(each.split() for each in rounds), strict=True))
    players = {f"p{n}.strategy": scripted(plays) for n, plays in enumerate(seats, 1)}
    settings = {"players": len(seats), "max_rounds": len(rounds), **players, **rules}
    return balancelab.replay("durdle", set=settings, seed=1).told


def lives_after(*rounds, **rules):
    return [move.life for move in told(*rounds, **rules).rounds[-1].moves]


@pytest.mark.parametrize(
    ("plays", "rules", "lives"),
    [
        ("Q4>2 D2", {}, [10, 6]),
        ("Q4>2 D4", {}, [6, 10]),
        ("Q4>2 Q1>1", {}, [10, 7]),
        ("Q3>2 Q3>1", {}, [10, 10]),
        ("D1 D5", {}, [10, 10]),
        ("Q4>3 Q2>3 D2", {}, [10, 8, 6]),
        ("Q4>2 D4", {"match": "trades"}, [6, 6]),
        ("Q2>2 Q5>3 D1", {}, [10, 10, 5]),
        ("Q2>2 Q5>3 D1", {"quick_compare": "mutual"}, [10, 8, 5]),
        ("Q2>2 Q5>1 D1", {"quick_compare": "mutual"}, [7, 10, 10]),
        ("Q2>2 Q5>3 D1", {"lower_quick": "backfire"}, [7, 10, 5]),
        ("Q2>2 Q5>1", {"lower_quick": "backfire"}, [7, 10]),
        ("Q4>2 Q1>3 Q4>1", {}, [10, 7, 10]),
        ("Q4>2 Q1>3 Q4>1", {"quick_compare": "all_attackers"}, [10, 10, 10]),
        ("Q4>2 D1 Q3>1", {"quick_compare": "all_attackers"}, [10, 6, 10]),
        ("Q4>2 D1 Q5>1", {"quick_compare": "all_attackers"}, [9, 10, 10]),
        ("Q5>2 Q3>1", {"high_cost": 4}, [9, 8]),
        ("Q2>2 D2", {"low_match_bonus": 2}, [2, 10]),
        ("Q1>2 Q5>1", {"upset": 3}, [10, 7]),
        ("Q2>2 Q5>1", {"better_quick": "lower"}, [10, 7]),
    ],
)
def test_one_round(plays, rules, lives):
    assert lives_after(plays, **rules) == lives


def test_a_player_who_goes_out_still_deals_that_rounds_damage():
    assert lives_after("Q5>2 Q1>3 D2", life=3) == [3, 0, 2]


def test_nobody_standing_is_a_draw():
    assert told("Q4>2 D4", match="trades", life=4).ending.result == "draw"


def test_a_stall_costs_everyone_a_life_and_damage_resets_the_count():
    quiet = "D1 D1"
    assert lives_after(quiet, quiet, quiet, quiet, stall_rounds=2) == [8, 8]
    assert lives_after(quiet, "Q1>2 D2", quiet, stall_rounds=2) == [10, 9]


def test_time_counts_only_the_living():
    ending = told("Q5>3 D1 D1", "D1 D1 D1", **{"p3.life": 5}).ending
    assert ending.minutes * 60 == pytest.approx((5 + 3 * 0.5) + (5 + 2 * 0.5))


@pytest.mark.parametrize(
    ("rounds", "rules", "message"),
    [
        (["Q7>2 D1"], {}, "played Q7, which is not on the card"),
        (["Q1>1 D1"], {}, "attacked itself"),
        (["Q1>9 D1"], {}, "does not exist"),
        (["Q5>3 D1 D1", "Q5>3 D1 D1"], {"p3.life": 1}, "who is out"),
        (["Q1>2 D2", "Q1>2 D3"], {"no_repeat": True}, "twice running"),
    ],
)
def test_an_illegal_choice_stops_the_run_and_names_the_strategy(rounds, rules, message):
    with pytest.raises(balancelab.InputError, match=rf"Scripted \(p1\).*{message}"):
        told(*rounds, **rules)
