"""Furniture, gaps, standing, walking, searching and form."""

import itertools
import math
import statistics

import pytest

import balancelab
from experiments.countermand.trials import table_map
from sim.config.settings_file import load_settings
from sim.countermand.geometry import out_of_reach
from sim.countermand.settings import smallest_play_area
from tests.checks import assert_rate
from tests.sim.countermand.test_turns import SMALL, told

ON_150_BY_90 = {"table.gap": 1, "furniture.width": 150, "furniture.depth": 90}


def played(rules, games=2000):
    return balancelab.play("countermand", set=rules, games=games, seed=1)


def test_a_gap_sets_the_play_area_in_the_middle_of_the_furniture():
    layout = told(ON_150_BY_90 | {"table.width": 140}, 8).layout
    assert (layout.width, layout.depth) == pytest.approx((13 * 7.35, 4 * 9.89))
    (p1_x, p1_y), (_, p2_y) = layout.seats
    assert (p1_x, p1_y, p2_y) == pytest.approx((47.775, 19.78 - 45, 19.78 + 45))


def test_a_short_row_keeps_the_gap():
    cards = told({"table.gap": 2, "table.rows": 5}, 8).layout.cards
    steps = {round(b[0] - a[0], 6) for a, b in itertools.pairwise(cards) if a[1] == b[1]}
    assert steps == {6.35 + 2}


def test_the_gap_wins_with_a_note(command):
    said = command("play countermand --set table.gap=1 --set table.depth=80 --games 9").out
    assert "table.gap sets the play area" in said


@pytest.mark.parametrize("seating", ["opposite", "beside", "corner"])
def test_players_are_on_the_rim_of_a_round_table(seating):
    rules = {"furniture.shape": "round", "furniture.width": 140, "table.seating": seating}
    layout = told(rules, 8).layout
    distances = [math.dist(spot, (60, 30)) for spot in layout.seats + layout.stands]
    assert distances == pytest.approx([70] * 34)


@pytest.mark.parametrize(
    ("rules", "fix"),
    [
        ({"furniture.width": 100}, "furniture.width=120"),
        ({"furniture.shape": "round", "furniture.width": 120}, "furniture.width=135"),
        ({"table.gap": 10, "furniture.depth": 70}, "furniture.depth=76"),
    ],
)
def test_furniture_that_is_too_small_is_refused_with_the_size_that_would_do(rules, fix):
    with pytest.raises(balancelab.InputError, match=fix):
        load_settings("countermand", rules)
    load_settings("countermand", rules | dict([fix.split("=")]))


def test_the_smallest_play_area_is_accepted_and_little_less_is():
    width, depth = smallest_play_area(load_settings("countermand", {}))
    load_settings("countermand", {"table.width": width, "table.depth": depth})
    with pytest.raises(balancelab.InputError, match="do not fit"):
        load_settings("countermand", {"table.width": width, "table.depth": depth - 0.5})


def test_a_standing_player_goes_to_the_cards():
    rules = {"table.layout": "XXXXXXXO/XXXXXXXO", "table.width": 300, "stance": "free"}
    turn = told(SMALL | rules, 9).turns[0]
    assert turn.stand[0] > 250
    assert [action.what for action in turn.actions] == ["flips", "flips"]
    assert told(SMALL | rules | {"p1.mobility": "seated"}, 9).turns[0].stand is None


def test_standing_players_do_not_mind_where_their_seats_are():
    corner = {"table.seating": "corner", "first": "random"}
    assert played(corner).wins[0].low > 0.9
    free = played(corner | {"stance": "free"}, 10_000)
    assert_rate(free, free.wins[0], 0.5)


def test_one_walk_serves_both_far_corners():
    rules = {"table.layout": "OXXXXXXXXXXXO/" + "/".join(["X" * 13] * 3), "table.width": 120}
    actions = told(SMALL | rules | {"table.depth": 86}, 9).turns[0].actions
    assert [action.what for action in actions] == ["walks", "flips", "flips"]


def test_a_slightly_deeper_table_plays_much_the_same():
    medians = [played({"table.depth": depth}, 1000).minutes.median for depth in range(82, 94, 2)]
    assert all(0.8 < deeper / before < 1.25 for before, deeper in itertools.pairwise(medians))


def test_finding_a_card_takes_longer_as_they_get_fewer():
    actions = told(SMALL, 9, hands=1, search_time=0.6).turns[0].actions
    assert [action.start for action in actions] == pytest.approx([0.3, 1.3 + 0.4, 2.7 + 0.6])


def test_form_changes_a_whole_game_and_varies_as_set():
    rules = SMALL | {"hands": 1, "p1.form": 0.15, "spin.median": 9, "max_turns": 1}
    games = [balancelab.replay("countermand", n, set=rules, seed=1).told for n in range(1, 401)]
    for game in games:
        p1, p2 = game.layout.people
        times = [action.end - action.start for action in game.turns[0].actions]
        assert (times, p2.flip_time) == (pytest.approx([p1.flip_time] * 3), 1)
    logs = [math.log(game.layout.people[0].flip_time) for game in games]
    assert (statistics.fmean(logs), statistics.stdev(logs)) == pytest.approx((0, 0.15), abs=0.02)


SHORT_AND_SEATED = {"p2.mobility": "seated", "p2.reach": 34}


@pytest.mark.parametrize(
    ("rules", "barred"),
    [
        ({}, []),
        ({"p2.reach": 34}, []),
        (SHORT_AND_SEATED, [(1, 2, True)]),  # the ends of the far row, over 59 cm away
        (SHORT_AND_SEATED | {"win_at": 48}, [(1, 2, False)]),
        (SHORT_AND_SEATED | {"win_at": "max(53-round, 27)"}, [(1, 2, False)]),
        (SHORT_AND_SEATED | {"turn_limit": 20}, [(1, 2, False)]),
        (SHORT_AND_SEATED | {"table.model": "even"}, []),
    ],
    ids=str,
)
def test_who_cannot_reach(rules, barred):

    found = out_of_reach(load_settings("countermand", rules))
    assert [(each.seat, len(each.cards), each.bars_win) for each in found] == barred


@pytest.mark.parametrize("stance", ["seat", "free"])
def test_the_cards_called_out_of_reach_are_those_that_the_kernel_cannot_flip(stance):
    rules = {"furniture.depth": 140, "furniture.width": 200, "reach": 35, "stance": stance}
    settings = load_settings("countermand", rules | {"p2.mobility": "seated", "p1.hands": 1})
    picture = table_map(settings, "")
    never = [[card for card, time in enumerate(row) if time is None] for row in picture.seconds]
    assert [each.cards for each in out_of_reach(settings)] == never
    assert 0 < len(never[0]) < len(never[1]) < 52


def test_play_leads_with_a_player_who_cannot_win(command):
    said = command("play countermand --set p2.mobility=seated --set p2.reach=34 --games 50").out
    assert said.startswith("p2 cannot reach 2 of the 52 cards, and so cannot win")
