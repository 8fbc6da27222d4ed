import math
import statistics

import pytest

import balancelab
from experiments.advice.buyers import draw_tables, table_sizes
from sim.config.settings_file import load_settings
from sim.errors import InputError


def tables(game="countermand", count=64, **changes):
    changes = {key.replace("__", "."): value for key, value in changes.items()}
    return draw_tables(load_settings(game, changes), count, seed=1)


def column(drawn, key):
    return [table[key] for table in drawn]


def test_each_range_is_covered_evenly():
    drawn = tables()
    for key, low, high in (("spin.median", 4, 15), ("height", 155, 190), ("pause", 1.5, 6)):
        eighths = [int(8 * (value - low) / (high - low)) for value in column(drawn, key)]
        assert all(7 <= eighths.count(eighth) <= 9 for eighth in range(8))


def test_buyers_bring_their_own_coin_and_bodies_but_keep_the_rules():
    drawn = tables(
        spin__distribution="empirical", spin__times=[30, 31], p2__height=120, p2__hands=1,
        reach=20, flip_time=3, penalty=5, caught_card="counts", lean=1,
    )  # fmt: skip
    assert set(column(drawn, "spin.distribution")) == {"lognormal"}
    assert max(column(drawn, "spin.median")) <= 15 and max(column(drawn, "flip_time")) <= 1.2
    assert column(drawn, "p1.reach") == column(drawn, "p2.reach")
    assert min(column(drawn, "p1.reach")) > 40
    kept = {(t["p2.hands"], t["penalty"], t["caught_card"], t["lean"]) for t in drawn}
    assert kept == {(2, 5, "counts", 1)}


def test_a_table_is_the_same_under_every_rule_set():
    one, other = tables(), tables(table__gap=2, caught_when="lifting", buyers__height="mine")
    for key in ("spin.median", "flip_time", "pause", "furniture.depth"):
        assert column(one, key) == column(other, key)


def test_ranges_lists_and_mine():
    drawn = tables(
        buyers__flip_time="0.6,0.9", buyers__spin__median="5..6", buyers__height="mine", height=150
    )
    assert sorted(column(drawn, "flip_time")) == [0.6] * 32 + [0.9] * 32
    assert statistics.mean(column(drawn, "spin.median")) == pytest.approx(5.5, abs=0.01)
    assert set(column(drawn, "height")) == {150}


def test_a_coin_in_the_box_keeps_the_doubt_of_its_measurement(tmp_path):
    (tmp_path / "spins.txt").write_text("9.4\n7.8\n11.0\n8.3\n6.7\n10.1\n8.9\n7.2\n12.0\n9.6\n")
    balancelab.fit(tmp_path / "spins.txt", out=tmp_path / "mine.toml")
    medians = column(tables(tmp_path / "mine.toml", buyers__spin__median="mine"), "spin.median")
    assert statistics.median(medians) == pytest.approx(9, abs=0.2)
    assert 0.4 < statistics.stdev(medians) < 0.9  # 9 s x 0.19 / sqrt(10), and Student's t


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"table__gap": 3},
        {"cards": 104, "table__width": 200},
        {"buyers__furniture__shape": "round,rectangle"},
        {"buyers__table__width": "mine", "table__width": 170},
    ],
)
def test_the_cards_always_fit_on_the_furniture(changes):
    for table in tables(**changes):
        width, depth = table["table.width"], table["table.depth"]
        if table["furniture.shape"] == "round":
            assert math.hypot(width, depth) <= table["furniture.width"] + 1e-6
        else:
            assert width <= table["furniture.width"] and depth <= table["furniture.depth"]


def test_a_tight_grid_fixes_the_play_area():
    assert len({(t["table.width"], t["table.depth"]) for t in tables(table__gap=2)}) == 1


def test_the_card_is_the_same_for_every_buyer():
    drawn = tables("durdle")
    assert {(table["life"], table["quick"]) for table in drawn} == {(10, (1, 2, 3, 4, 5))}
    assert set(column(drawn, "skill")) == {0.3, 0.5, 0.7}


def test_table_sizes():
    def sizes(**changes):
        return table_sizes(load_settings("durdle", changes))

    assert sizes() == [2, 3, 4, 5, 6, 7, 8]
    assert sizes(**{"buyers.players": "8,2"}) == [2, 8]
    assert sizes(**{"buyers.players": "mine", "players": 5}) == [5]
    with pytest.raises(InputError, match="12 at most"):
        sizes(**{"buyers.players": "2..2000"})
