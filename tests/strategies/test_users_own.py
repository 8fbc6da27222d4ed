import os
import textwrap
import time
from pathlib import Path

import pytest

import balancelab
from balancelab import CountermandStrategy, DurdleStrategy, InputError, durdle, quick
from sim.jit import script_compiler
from strategies import catalogue

EXAMPLES = Path(__file__).parents[2] / "examples"
HEAD = """\
import random
import numpy as np
from balancelab import DurdleStrategy, durdle, quick

class Bot(DurdleStrategy):
    count = 0
    def choose(self, table):
"""


def first_move(strategy):
    return (
        balancelab.replay("durdle", set={"p1.strategy": strategy}, seed=1)
        .told.rounds[0]
        .moves[0]
        .move
    )


def bot(folder, body, more=""):
    """The body of `choose` begins on line 8."""
    (folder / "bots.py").write_text(HEAD + textwrap.indent(body, " " * 8) + "\n" + more)
    return f"{folder / 'bots.py'}:Bot"


@pytest.mark.parametrize(
    ("game", "example", "rival"),
    [
        ("durdle", "my_bots.py:Sneaky", "random"),
        ("countermand", "my_flippers.py:OnceBitten", "greedy"),
    ],
)
def test_the_examples_beat_the_simplest_player(game, example, rival):
    rules = {"p2.strategy": str(EXAMPLES / example), "p1.strategy": rival}
    assert balancelab.play(game, set=rules, games=3000, seed=1).wins[1].low > 0.5


@pytest.mark.parametrize("model", ["even", "real"])
def test_a_scripted_quota_plays_the_very_games_of_the_built_in_one(model):
    class Nine(CountermandStrategy):
        def keep_going(self, turn):
            return turn.flips < 9

    def played(strategy):
        result = balancelab.play(
            "countermand", set={"table.model": model, "strategy": strategy}, games=300, seed=1
        )
        return result.wins, result.minutes, result.catches

    assert played(Nine) == played("quota:9")


def test_memory_lasts_a_game_and_belongs_to_one_seat():
    class Counting(DurdleStrategy):
        seen = [0, 0]

        def next_number(self):
            self.seen[1] += 1
            return min(self.seen[1], 5)

        def choose(self, table):
            return quick(self.next_number()) if table.me == 0 else durdle(self.next_number())

    # p2 matches every time, so p1 takes 1 + 2 + 3 + 4.
    result = balancelab.play("durdle", set={"strategy": Counting()}, games=500, seed=1)
    assert (result.wins[1].value, result.turns.mean) == (1, 4)


def test_an_edit_to_a_helper_or_a_constant_takes_effect_at_the_next_run(tmp_path):
    strategy = bot(
        tmp_path, "return pick()", "import helpers\ndef pick():\n    return helpers.move()"
    )
    moves = []
    for number, side in ((2, 1), (3, 1), (3, -1)):
        (tmp_path / "helpers.py").write_text(
            f"N = [{number}]\ndef move():\n    return {side:+} * N[0]\n"
        )
        os.utime(tmp_path / "helpers.py", (0, 0))  # as if all within one second
        moves.append(first_move(strategy))
    assert moves == ["Q2", "Q3", "D3"]


def test_parameters_follow_a_second_colon(tmp_path):
    assert first_move(bot(tmp_path, "return quick(self.count)") + ":count=4") == "Q4"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("x = 1\nreturn quick(1", r"line 9.*never closed"),
        ("x = 1\nreturn len(open('f').read())", r"line 9.*open"),
        ("x = 1\nreturn table.choice[1]", r"line 9.*cannot see choice"),
        ("x = 1\ntable.round = 3\nreturn 1", r"line 9.*not change"),
        ("x = 1\nself.total += 1\nreturn 1", r"line 9.*total = 0"),
        ("x = 1\nself.count += 0.5\nreturn 1", r"line 9.*fraction"),
        ("x = 1\nreturn quick(random.randint(1, 5))", r"line 9.*table.random"),
        ("x = 1\nreturn quick(np.random.randint(1, 5))", r"line 9.*table.random"),
        ("if table.round > 3:\n    return 1", r"line 7.*return nothing"),
        ("return 2.5", r"line 7.*float"),
        ("return quick(2.5)", r"line 7.*float"),
        ("raise ValueError('my own words')", r"ValueError: my own words"),
        ("return 1 // self.count", r"ZeroDivisionError"),
        ("return table.life(2)", r"no such seat"),
        ("return [1, 2][table.round + 5]", r"IndexError"),
    ],
)
def test_a_fault_names_the_strategy_the_line_and_the_reason(tmp_path, body, message):
    with pytest.raises(InputError, match=f"bots.py.*{message}"):
        first_move(bot(tmp_path, body))


@pytest.mark.parametrize(("targeting", "seen"), [("blind", 0), ("sides", -1), ("open", -4)])
def test_a_strategy_sees_this_round_only_as_far_as_it_is_revealed(targeting, seen):
    class Peeker(DurdleStrategy):
        expected = 0

        def choose(self, table):
            if table.side(0) or table.move(0):
                raise ValueError("saw a secret")
            return quick(1)

        def target(self, table):
            if table.side(0) + table.move(0) != self.expected:
                raise ValueError("saw too much or too little")
            return 0

    rules = {
        "targeting": targeting,
        "p1.strategy": "fixed:D3",
        "p2.strategy": Peeker(expected=seen),
    }
    assert balancelab.play("durdle", set=rules, games=10, seed=1).wins[1].value == 1


def test_a_strategy_for_the_other_game_is_refused():
    with pytest.raises(InputError, match=r"must extend balancelab\.CountermandStrategy"):
        balancelab.play(
            "countermand", set={"strategy": str(EXAMPLES / "my_bots.py:Sneaky")}, games=1
        )


@pytest.mark.parametrize(
    ("body", "more", "message"),
    [
        (
            "return self.more()",
            "    def more(self):\n        self.count += 0.5\n        return 1",
            "line 10.*fraction",
        ),
        (
            "return more(self.seen)",
            "    seen = [0]\ndef more(xs):\n    xs[0] += 0.5\n    return 1",
            "line 11.*fraction",
        ),
        ("self.hurt += 1\nreturn 1", "    hurt = False", "line 8.*True or False"),
        ("return 1", "    def targets(self, table):\n        return 1", "Did you mean target"),
    ],
)
def test_what_would_go_wrong_silently_is_refused(tmp_path, body, more, message):
    with pytest.raises(InputError, match=message):
        first_move(bot(tmp_path, body, more))


def test_parameters_go_through_the_strategys_own_init(tmp_path):
    more = "    def __init__(self, n=5):\n        self.move = quick(n)"
    assert first_move(bot(tmp_path, "return self.move", more) + ":n=3") == "Q3"


@pytest.mark.parametrize(
    ("body", "more", "line"),
    [
        ("while table.random() < 2:\n    self.count += 1\nreturn 1", "", "[89]"),
        ("return f(0)", "def f(n):\n    while n != 1:\n        n += 2\n    return n", "1[01]"),
    ],
)
def test_a_loop_that_never_ends_is_stopped_and_named(tmp_path, monkeypatch, body, more, line):
    monkeypatch.setattr(script_compiler, "MOST_SECONDS", 0.05)
    named = rf"Bot \(p2\), in round 1.* loop at .*bots\.py, line {line} "
    with pytest.raises(InputError, match=named):
        balancelab.play("durdle", set={"p2.strategy": bot(tmp_path, body, more)}, games=1e6)


def test_plain_python_that_takes_long_is_named(monkeypatch, caplog):
    class Slow(DurdleStrategy):
        def odds(self, settings):
            for _ in range(6000):
                if "Slow" not in caplog.text:
                    time.sleep(0.01)
            return [1] * 10

    monkeypatch.setattr(catalogue, "SLOW_SECONDS", 0.01)
    first_move(Slow)
    assert "Strategy Slow is still getting ready" in caplog.text


def test_a_long_loop_that_ends_is_left_alone(tmp_path):
    body = "odd = [n % 2 for n in range(300_000)]\nreturn quick(sum(odd) // 50_000)"
    assert first_move(bot(tmp_path, body)) == "Q3"


@pytest.mark.parametrize(
    ("body", "more", "message"),
    [
        ("return f(3)", "def f(n):\n    return f(n - 1) if n else 1", "line 9.* f calls itself"),
        ("return f()", "def f():\n    return g()\ndef g():\n    return f()", "itself through"),
        ("return self.f()", "    def f(self):\n        return self.f()", "f calls itself"),
    ],
)
def test_recursion_is_refused_before_play(tmp_path, body, more, message):
    with pytest.raises(InputError, match=f"cannot be compiled.*{message}.*as a loop"):
        first_move(bot(tmp_path, body, more))


def test_a_method_named_like_something_on_the_table_is_no_recursion(tmp_path):
    more = "    def life(self, table):\n        return min(table.life(0), 2)"
    assert first_move(bot(tmp_path, "return quick(self.life(table))", more)) == "Q2"
