import pytest

from experiments.core.grid import read_axes
from sim.config.effort import Effort
from sim.config.settings_file import load_settings
from sim.errors import InputError


def values(game, key, text):
    return read_axes(load_settings(game), {key: text}, Effort(10))[key]


@pytest.mark.parametrize(
    ("game", "key", "text", "expected"),
    [
        ("countermand", "penalty", "0,2,4", [0, 2, 4]),
        ("countermand", "penalty", "0..3,8", [0, 1, 2, 3, 8]),
        ("countermand", "table.width", "100..160:20", [100, 120, 140, 160]),
        ("countermand", "table.width", "40..60in:10", [101.6, 127, 152.4]),
        ("countermand", "flip_time", "0.5..0.8:0.1", [0.5, 0.6, 0.7, 0.8]),
        ("countermand", "turn_limit", "none,20", [None, 20]),
        ("countermand", "strategy", "greedy,quota:8", ["greedy", "quota:8"]),
        ("countermand", "strategy", "listener:0.8,9,greedy", ["listener:0.8,9", "greedy"]),
        ("durdle", "strategy", "mix:Q4=.5,Q5=.5,random", ["mix:Q4=.5,Q5=.5", "random"]),
        ("durdle", "strategy", "habit:0.3,high", ["habit:0.3,high"]),
        ("durdle", "quick", "1-3;2,4,6", [(1, 2, 3), (2, 4, 6)]),
        ("durdle", "quick", "2,4,6", [(2, 4, 6)]),
        ("durdle", "life", range(3, 6), [3, 4, 5]),
    ],
)
def test_values_are_listed_as_typed(game, key, text, expected):
    assert values(game, key, text) == expected


@pytest.mark.parametrize("text", ["", "5..1", "1..5:0", "1..x", "0.5..1.2"])
def test_a_range_that_makes_no_sense_is_refused(text):
    with pytest.raises(InputError, match="flip_time"):
        values("countermand", "flip_time", text)


def test_a_huge_grid_is_refused_with_an_estimate_before_it_is_listed():
    with pytest.raises(InputError, match=r"too large.*years"):
        values("durdle", "life", "1..1e18")


def test_semicolons_inside_a_function_do_not_part_the_values():
    vary = {"penalty": "2; MAX(1;flips*0,5); 4"}
    two, half, four = read_axes(load_settings("countermand"), vary, Effort(1))["penalty"]
    assert (two, half(flips=7), four) == (2, 3, 4)


def test_a_refused_value_of_a_range_is_quoted_as_it_would_be_typed():
    with pytest.raises(InputError, match="upset cannot be 0:"):
        values("durdle", "upset", "0..2")
