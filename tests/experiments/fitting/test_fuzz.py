"""Whatever a file holds, it is read or refused; and what a stopwatch writes comes back exactly."""

import contextlib
import math

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from experiments.fitting.cells import seconds
from experiments.fitting.options import DoubtError
from sim.errors import InputError

fuzz = settings(
    max_examples=60,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)

HEADERS = [
    (),
    ("A", "B"),
    ("Round", "A", "B"),
    ("Player", "Coin", "Spin (s)"),
    ("Player", "Row", "Hands", "Cards", "Seconds"),
    ("Game", "Player", "Spin (s)", "Flips", "Caught", "Winner", "Minutes"),
    ("Game", "Round", "Player", "Side", "Number", "Target", "Winner", "Minutes"),
    ("Game", "First", "Turns", "Flips", "Caught", "Sudden", "Winner", "Minutes"),
    ("Rounds", "Low Quicks", "High Quicks", "Durdles", "Matches", "Minutes"),
    ("Player 1", "Player 1 win", "Player 2", "Name", "Length"),
]
WORDS = ["", "A", "B", "1", "2", "3", "9.4", "9,41", "0:09.41", "0 04.10", "x", "Q", "D", "Q4"]
WORDS += ["near", "far", "Lap 2", "Average", '"', "0", "1e99", "Quarter", "\N{SUPERSCRIPT TWO}"]
cells = st.sampled_from(WORDS) | st.text(
    "0123456789.,:;- sm\N{ARABIC-INDIC DIGIT THREE}", max_size=5
)
hundredths = st.lists(st.integers(50, 5999), min_size=2, max_size=12)


@fuzz
@given(st.sampled_from(HEADERS), st.lists(st.lists(cells, max_size=8), max_size=8), st.data())
def test_any_table_is_read_or_refused(read, header, rows, data):
    delimiter = data.draw(st.sampled_from([",", ";", "\t", " ", "  "]))
    text, answers = "\n".join(map(delimiter.join, [header, *rows])), {}
    for _ in range(4):
        try:
            playtest = read(text, **answers)
        except DoubtError as doubt:
            answers |= data.draw(st.sampled_from(doubt.choices)).options
        except InputError:
            assert not answers, "an answer on offer led to a refusal"
            return
        else:
            assert playtest.sources
            assert all(0 < spin.seconds <= 600 for spin in playtest.spins)
            return


@fuzz
@given(st.binary(max_size=60) | st.text(max_size=60))
def test_any_bytes_are_read_or_refused(read, content):
    with contextlib.suppress(InputError):
        assert read(content).sources


@fuzz
@given(st.text("0123456789.,:'\" emsin+-", max_size=10))
def test_a_time_is_finite_or_not_a_time(text):
    with contextlib.suppress(DoubtError):
        assert 0 <= (seconds(text) or 0) < math.inf


@fuzz
@given(hundredths, st.sampled_from(["listed", "commas", "newest first"]))
def test_stopwatch_laps_come_back_exactly(read, laps, form):
    def clock(count, between=":", point="."):
        return f"{count // 6000}{between}{count // 100 % 60:02}{point}{count % 100:02}"

    numbered = list(enumerate(laps, 1))
    lines = {
        "listed": [f"My time is {clock(sum(laps))}", "Lap times:"]
        + [f"{n}. {clock(lap, ' ')}" for n, lap in numbered],
        "commas": [f"{n}, {clock(lap, ' ', ',')}" for n, lap in numbered],
        "newest first": [
            f"Lap {n}   0{clock(lap)}   {clock(sum(laps[:n]))}" for n, lap in numbered[::-1]
        ],
    }[form]
    spins = read("\n".join(lines), times="each", laps="all").spins
    assert [spin.seconds for spin in spins] == [lap / 100 for lap in laps]
