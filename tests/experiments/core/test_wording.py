import os
import re
import subprocess
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import balancelab
from experiments.core import wording
from experiments.core.findings import Figure
from experiments.core.play_result import first_player, first_wins
from experiments.core.variants import difference, effect, effect_in_words, is_clear
from experiments.core.wording import gains_or_loses, in_100, minutes, players_of, plural, points
from tests.sentences import assert_reads_well

DIFFERENCES = st.floats(-1, 1)


def number_in(text):
    return float(re.search(r"-?\d[\d,.]*", text)[0].replace(",", ""))


@given(DIFFERENCES)
def test_a_difference_can_be_read_back_with_its_sign(difference):
    assert number_in(points(difference)) == pytest.approx(100 * difference, abs=0.0501)
    told = gains_or_loses(difference)
    sign = -1 if told.startswith("loses") else 1
    assert sign * number_in(told) == pytest.approx(100 * difference, abs=0.0501)
    assert_reads_well(told)


@given(st.floats(0, 1e5))
def test_a_length_can_be_read_back_in_its_unit(length):
    told = minutes(length)
    read = number_in(told) / (60 if "second" in told else 1)
    assert read == pytest.approx(length, rel=0.051, abs=0.01)
    assert told.endswith("s") == (number_in(told) != 1)


@given(st.floats(0, 1))
def test_only_never_and_always_are_worded_so(share):
    told = in_100(share)
    assert told.startswith("0 ") == (share == 0)
    assert told.startswith("100 ") == (share == 1)
    assert_reads_well(told)


def test_a_noun_follows_the_number_as_shown():
    assert [plural(n, "catch", 1) for n in (0.98, 1.5, 10)] == [
        "1 catch",
        "1.5 catches",
        "10 catches",
    ]
    assert minutes(0.999) == "1 minute"


@given(DIFFERENCES, st.floats(1e-6, 1))
def test_an_effect_is_small_only_if_its_whole_interval_is(change, half):
    figure = Figure(change, change - half, change + half, 100, "share")
    if effect(figure, 0.02) == "small":
        assert abs(change) + half <= 0.02
    if abs(change) < half and half > 0.02:
        assert "so few" in effect_in_words(figure, 0.02)


def test_a_difference_is_as_clear_either_way_round():
    all_of_few = Figure(1.0, 0.9, 1.0, 35, "share")  # its interval lies wholly on one side
    line = Figure(0.95, style="share")
    assert not is_clear(difference(all_of_few, line))
    assert not is_clear(difference(line, all_of_few))


def test_wins_are_shares_of_the_decided_games():
    cut_short = balancelab.play("countermand", set={"max_turns": 12}, games=2_000, seed=1)
    won, stuck = cut_short.first_player.value, cut_short.unfinished.value
    assert stuck > 0.3
    assert first_player(cut_short).value == pytest.approx(won / (1 - stuck))
    assert f"decided games in 100 ({stuck:.0%} never finish)" in first_wins(cut_short)


@pytest.mark.parametrize("strategy", ["fixed:Q5", "mix:Q4=0.5,D5=0.5", "human:0.8", "wary:1.6"])
def test_a_strategy_is_worded_as_people(strategy):
    with pytest.raises(AssertionError):
        assert_reads_well(strategy)
    assert_reads_well(players_of(strategy))


@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
def test_a_shell_reads_a_quoted_word_back_as_it_was():
    words = ["a.toml", "my rules", "if(turn<2,1,3)", "2*x", "Sam's $5", 'a"b', "a\\b", "~x", ""]
    line = " ".join(map(wording.quoted_for_shell, words))
    printed = subprocess.run(f"printf '%s|' {line}", shell=True, capture_output=True, text=True)
    assert printed.stdout.split("|")[:-1] == words


def test_a_word_for_windows_has_no_single_quotes(monkeypatch):
    monkeypatch.setattr(wording, "os", SimpleNamespace(name="nt"))
    words = [r"C:\rules\mine.toml", r"C:\my rules\a.toml", "if(turn<2,1,3)"]
    quoted = [words[0], f'"{words[1]}"', f'"{words[2]}"']
    assert list(map(wording.quoted_for_shell, words)) == quoted
