"""Scripted spins, worked by hand, through the real kernels."""

import pytest

import balancelab

EVEN = {"table.model": "even", "spin.distribution": "fixed"}

# Two rows of three, p1 at the bottom. With no cost for distance and no noise, each hand touches
# its cards at 0, 1, 2, ... seconds, and lifts each half a second later.
SMALL = {
    "table.layout": "XXX/OOO", "orientation": "as_laid",
    "table.width": 30, "table.depth": 30, "spin.distribution": "fixed", "spin.duds": 0,
    "flip_time": 1, "flip_spread": 0, "distance_cost": 0, "weak_hand": 1, "two_hands": 2,
    "delay": 0, "grasp": 0.5, "strategy": "greedy", "penalty": 1,
}  # fmt: skip


def told(base, spin, turns=1, **rules):
    rules = base | {"spin.median": spin, "max_turns": turns} | rules
    return balancelab.replay("countermand", set=rules, seed=1).told


@pytest.mark.parametrize(
    ("spin", "rules", "held"),
    [
        (4.4, {}, 26 + 5 - 2),
        (2.4, {}, 26 + 3),  # the third flip ends just as the coin stops
        (0.1, {}, 26 - 2),
        (4.4, {"penalty": 0}, 26 + 5),
        (4.4, {"caught_card": "counts"}, 26 + 6 - 2),
        (4.4, {"strategy": "quota:5"}, 26 + 5),
        (4.4, {"strategy": "quota:6"}, 26 + 5 - 2),
        (4.4, {"strategy": "timer:1.6"}, 26 + 2),
        (4.4, {"strategy": "timer:1.7"}, 26 + 3),
        (4.4, {"first_turn": 0.5}, 26 + 2 - 2),
        (4.4, {"first_turn": 0}, 26),
        (4.4, {"start": 20}, 20 + 5 - 2),
        (4.4, {"p1.flip_time": 2}, 26 + 2 - 2),
    ],
)
def test_one_turn_on_the_even_table(spin, rules, held):
    assert told(EVEN, spin, **rules).turns[0].held == (held, 52 - held)


@pytest.mark.parametrize(
    ("spin", "rules", "result"),
    [
        (4.4, {"start": 47}, "p1"),
        (4.4, {"start": 46}, None),
        (4.4, {"start": 46, "caught_card": "counts"}, "p1"),
        (4.4, {"start": 46, "caught_card": "counts", "win": "clean"}, None),
        (4.4, {"win_at": 30}, "p1"),
        (4.4, {"win_at": 30, "win": "clean"}, None),  # greedy flips on, and is caught
        (4.4, {"win_at": 30, "win": "clean", "strategy": "quota:9"}, "p1"),
        (0.1, {"start": 2}, "p2"),
        (0.1, {"start": 1}, "p2"),
        (0.1, {"start": 3}, None),
        (0.1, {"win_at": 28}, "p2"),
        (4.4, {"turn_limit": 1}, "p1"),
        (0.1, {"turn_limit": 1}, "p2"),
        (2.0, {"turn_limit": 1}, "draw"),
        (4.4, {"turn_limit": 2}, None),  # max_turns comes first
    ],
)
def test_how_a_game_ends(spin, rules, result):
    ending = told(EVEN, spin, **rules).ending
    assert (ending.winner or ending.result) == (result or "unfinished")


@pytest.mark.parametrize(
    ("rules", "first"),
    [({}, "p1"), ({"p2.height": 169}, "p2"), ({"p1.height": 150, "first": "p2"}, "p2")],
)
def test_who_goes_first_has_the_starting_cards(rules, first):
    game = told(EVEN, 4.4, start=20, **rules)
    assert (game.turns[0].player, game.held[first == "p2"]) == (first, 20)


def test_time_is_the_spins_and_the_pauses_up_to_the_winning_card():
    ending = told(EVEN, 0.8, 5, cards=6, **{"p2.spin.median": 8}).ending
    assert ending.winner == "p2"
    assert ending.minutes * 60 == pytest.approx(0.8 + 3 + 4 * 0.8)


@pytest.mark.parametrize(
    ("spin", "rules", "held"),
    [
        (0.7, {}, 3 - 1),  # both hands are caught
        (0.7, {"penalty_per": "hand"}, 3 - 2),
        (0.7, {"caught_card": "counts"}, 3 + 2 - 1),
        (0.4, {}, 3 - 1),
        (0.4, {"caught_when": "lifting"}, 3),
        (0.6, {"caught_when": "lifting"}, 3 - 1),
        (1.0, {}, 3 + 2),
        (1.5, {}, 3 + 2 - 1),
        (1.5, {"hands": 1}, 3 + 1 - 1),
        (1.5, {"strategy": "quota:2"}, 3 + 2),
        (0.2, {"delay": 0.3}, 3),  # moving the hand is safe
        (1.0, {"forget": 1}, 3 - 2),
        (2.0, {}, 6),
    ],
)
def test_one_turn_on_the_real_table(spin, rules, held):
    assert told(SMALL, spin, **rules).turns[0].held[0] == held


@pytest.mark.parametrize(("picker", "card"), [("offender", 2), ("opponent", 4)])
def test_who_picks_the_penalty_card(picker, card):
    #  3 4 5     p1 owns 2, 4 and 5. With shoulders beyond both ends of the rows,
    #  0 1 2     2 is the nearest of them and 4 the farthest.
    rules = {"table.layout": "OXX/OOX", "penalty_picker": picker}
    assert told(SMALL, 0.7, **rules).turns[0].paid == [card]


def test_a_random_picker_can_take_any_card():
    rules = SMALL | {"penalty_picker": "random", "spin.median": 0.7, "max_turns": 1}
    games = [balancelab.replay("countermand", n, set=rules, seed=1).told for n in range(1, 30)]
    assert {game.turns[0].paid[0] for game in games} == {3, 4, 5}


@pytest.mark.parametrize(("mobility", "done"), [("walks", ["walks", "flips"]), ("seated", [])])
def test_a_card_past_leaning_costs_a_walk_or_cannot_be_flipped(mobility, done):
    rules = {"table.layout": "O/X", "table.depth": 200, "table.width": 200}
    rules |= {"hands": 1, "reach": 30, "mobility": mobility}
    actions = told(SMALL, 9, **rules).turns[0].actions
    assert [action.what for action in actions] == done
    # The walk, then 20 cm of a 25 cm lean, then the flip.
    assert [action.end for action in actions][1:] == pytest.approx([2.5 + 0.4 + 1] * bool(done))


def test_a_listener_stops_on_the_rattle_but_not_on_an_abrupt_stop():
    rules = {"table.layout": "XXXX/OOOO", "hands": 1, "strategy": "listener:0", "spin.rattle": 1}
    assert told(SMALL, 2.5, **rules, **{"spin.abrupt": 0}).turns[0].held[0] == 4 + 2
    assert told(SMALL, 2.5, **rules, **{"spin.abrupt": 1}).turns[0].held[0] == 4 + 2 - 1


def test_the_second_players_choice_makes_near_and_far_one():
    def owners(layout, orientation):
        return told({}, 8, **{"table.layout": layout, "orientation": orientation}).layout.owners

    assert owners("near", "as_laid") == ["p1"] * 26 + ["p2"] * 26
    assert owners("far", "as_laid") == ["p2"] * 26 + ["p1"] * 26
    assert owners("near", "second_chooses") == owners("far", "as_laid")
    assert owners("far", "second_chooses") == owners("far", "as_laid")


@pytest.mark.parametrize(("cards", "lengths"), [(52, [10, 11, 10, 11, 10]), (65, [13] * 5)])
def test_the_fifth_row_is_mixed_in_both_readings(cards, lengths):
    layout = told({"table.rows": 5, "table.layout": "rows"}, 8, cards=cards).layout
    rows = [
        [o for (r, _), o in zip(layout.places, layout.owners, strict=True) if r == n]
        for n in range(5)
    ]
    assert list(map(len, rows)) == lengths
    assert [len(set(row)) for row in rows] == [1, 1, 2, 1, 1]
