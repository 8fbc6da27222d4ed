"""Against a game whose answers are known: 4 cards, and a timer that allows 2 flips a turn.

The first player owns 2 cards and flips the other 2, so always wins, in one turn.
"""

import pytest

from experiments.core.findings import Figure
from experiments.core.session import Session
from experiments.fitting.logged_games import Comparison, logged_games
from sim.config.effort import Effort
from sim.config.settings_file import load_settings
from sim.engine.runner import Runner

CERTAIN = {"table.model": "even", "cards": 4, "spin.distribution": "fixed", "flip_time": 4}


@pytest.fixture
def compared(fitted):
    def compared(*games):
        log = "First,Winner,Turns\n" + "".join(f"A,{who},{turns}\n" for who, turns in games)
        settings = fitted(log, base=load_settings("countermand", CERTAIN))[1]
        return logged_games(Session(1, Runner(1)), settings, Effort(2000))

    return compared


@pytest.mark.parametrize(
    ("games", "call"),
    [
        ([("A", 1)] * 12, "agrees"),
        ([("A", 1)] * 2, "too few games to tell"),
        ([("B", 4), ("B", 5), ("B", 6)], "disagrees"),
    ],
)
def test_calls(compared, games, call):
    finding = compared(*games)
    assert finding.data == {"first_player": call, "turns": call}
    assert call in finding.answer


def test_logged_intervals_match_the_published_tables(compared):
    games = [("A" if turns <= 5 else "B", turns) for turns in range(1, 21)]
    (_, wins, _, _), (_, turns, _, _) = compared(*games).tables[0].rows
    assert (wins.low, wins.high) == pytest.approx((0.0866, 0.4910), abs=1e-4)  # Clopper-Pearson
    assert (turns.low, turns.high) == (6, 15)  # the sign test's ranks for 20


def test_the_plausible_range_is_what_the_games_must_miss():
    logged = Figure(0.8, 0.7, 0.9, 60, "share")
    tight = Figure(0.6, 0.59, 0.61, 10_000, "share")
    wide = Figure(0.6, 0.59, 0.61, 10_000, "share", plausible=(0.5, 0.72))
    assert [Comparison("", "", logged, p).call for p in (tight, wide)] == ["disagrees", "agrees"]


def test_no_games_no_finding():
    assert logged_games(Session(1, Runner(1)), load_settings("durdle"), Effort(10)) is None
