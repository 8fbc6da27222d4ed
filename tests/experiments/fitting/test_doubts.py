"""What could be misread is asked about or refused, and every answer on offer reads well."""

import pytest

from experiments.fitting.options import DoubtError
from sim.errors import InputError

SIX = [8.62, 10.35, 7.19, 9.04, 6.58, 11.73]
TALLIED = [5] * 2 + [6] * 7 + [7] * 4 + [8]


def times(playtest):
    return [spin.seconds for spin in playtest.spins]


def lines(form, values=SIX):
    return "".join(form(value) + "\n" for value in values)


def doubt(read, *contents, **options):
    with pytest.raises(DoubtError) as caught:
        read(*contents, **options)
    return caught.value


def refusal(read, *contents, **options):
    with pytest.raises(InputError) as caught:
        read(*contents, **options)
    assert not isinstance(caught.value, DoubtError)
    assert "file0" in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize(
    ("text", "offered"),
    [
        (lines(lambda t: f"{t:.2f}".replace(".", ":")), [{"colon": "decimal"}]),
        (lines(lambda t: f"{t * 1000:.0f}"), [{"unit": "ms"}]),
        (lines(lambda t: f"{t / 60:.9f}"), [{"unit": "min"}]),
        ("Dauer;Gewicht\n" + lines(lambda t: f"{t};5.67"), [{"column": "Dauer"}]),
        (lines(lambda t: f"{t} {160 + t:.1f}"), [{"column": "1"}]),
        (lines(lambda t: f",{t},{160 + t:.1f}"), [{"column": "2"}]),
        (
            "Player,Phone,Watch\n" + lines(lambda t: f"A,{t},{t + 0.1:.2f}"),
            [{"column": "Phone"}, {"column": "Watch"}, {"column": "all"}],
        ),
        ("".join(f"{n + 40} {t}\n" for n, t in enumerate(SIX)), [{"column": "2"}]),
        ("Trial,Elapsed\n" + "".join(f"{n},{t}\n" for n, t in enumerate(SIX)), [{"times": "each"}]),
    ],
)
def test_only_sensible_answers_are_offered_and_the_first_is_right(read, text, offered):
    asked = doubt(read, text)
    assert [choice.options for choice in asked.choices] == offered
    assert "file0" in asked.question
    assert "--" not in asked.question
    assert str(asked).count("--") == len(offered)
    assert times(read(text, **offered[0])) == SIX


def test_a_long_run_of_totals_is_not_offered_as_spins(read):
    (choice,) = doubt(read, "9.5\n21\n30.2\n41\n52.5\n63.1\n70\n").choices
    assert choice.options == {"times": "totals"}


def test_one_answer_may_lead_to_another_question(read):
    text = "8:62\n18:27\n26:16\n"
    (choice,) = doubt(read, text).choices
    assert {"times": "totals"} in [c.options for c in doubt(read, text, **choice.options).choices]
    assert times(read(text, colon="decimal", times="totals")) == [8.62, 9.65, 7.89]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (lines(lambda t: f"{t * 100:.0f}"), "usual spin reads as 904 s"),
        ("Date,Time\n1 May,20:01\n1 May,20:03\n1 May,20:04\n1 May,20:09\n", "'20:01' could be"),
        (lines(lambda t: f"{t:.2f}".replace(".", " ")), "8 and 62 look like"),
        ("Seconds;ms\n8;620\n10;350\n7;190\n", "8 and 620 look like"),
        ("6 x2\n7 x5\n8 x9\n", "3 lines were skipped"),
        ("9.1\n8-9\n7ish\n9.5?\n8.2\n", "only 2 of 5 records.*3 lines were skipped"),
        ("Spin (s)\n08. Jun\n10. Mrz\n7\n09. Jan\n", "makes dates"),
        ("Aug 62\nOkt 35\nJul 19\n09. Apr\n", "makes dates"),
        ("Player,Spin\nA,6-Aug\nA,3-Oct\nA,7\n", "makes dates"),
        ("Nr;Zeit\n1;08. Jun\n2;10. Mrz\n3;7\n4;09. Jan\n", "makes dates"),
        ("Spin\n46181\n46091\n7\n46031\n", "which no coin does"),
        ("Row;Cards;Seconds\nnear;10;08. Feb\nfar;10;09. Sep\nfar;10;9\n", "makes dates"),
        ("First,Winner,Minutes\nA,A,0:05\n", "not the length of a game"),
        ("First,Winner,Turns,Minutes\nA,A,30,0:20\n", "not the length of a game"),
        ("Row,Cards,Seconds\nnear,10,820000000\n", "not a pace"),
    ],
)
def test_with_no_sensible_answer_the_cause_is_named_and_no_flag(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)
    assert "add --" not in refusal(read, text)


def test_a_fault_behind_the_question_is_not_hidden(read):
    assert "a dud has no time" in refusal(read, "8:42\n10:35\ndud\n")


def test_a_long_spin_that_a_coin_could_make_is_kept_if_the_user_says_so(read):
    text = lines(str) + "50\n7.7\n"
    assert times(read(text, **doubt(read, text).choices[0].options)) == [*SIX, 50, 7.7]


def test_the_unit_overrules_the_heading_and_the_usual_limit(read):
    assert times(read("Time (ms)\n" + lines(str), unit="s")) == SIX
    assert times(read("250\n190\n230\n", unit="s")) == [250, 190, 230]


def test_the_asked_column_overrules_the_header(read):
    text = "Spin (s),Notes,Height (s)\n" + lines(lambda t: f"{t + 1:.2f},,{t}")
    assert times(read(text, column="height")) == times(read(text, column="3")) == SIX
    assert "'Spin (s)', 'Notes'" in refusal(read, text, column="Hieght")
    assert "names no column" in refusal(read, text, column="4")


def test_the_asked_column_leaves_other_files_alone(read):
    rows = "Row,Hands,Cards,Seconds\nnear,1,10,8\n"
    playtest = read(lines(lambda t: f"170 {t}"), rows, column="2")
    assert (times(playtest), playtest.timed_rows[0].seconds) == (SIX, 8)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Player,Spin (s),Count\nA,5,2\nA,6,7\nA,7,4\nA,8,1\nA,9,0\n", {}),
        ("Spin;Frequency\n5;2\n6;7\n7;4\n8;1\n", {}),
        ("Spin (s);Anzahl\n5;2\n6;7\n7;4\n8;1\n", {"role": "count=Anzahl"}),
    ],
)
def test_a_tally(read, text, options):
    if options:
        assert options in [choice.options for choice in doubt(read, text).choices]
    playtest = read(text, **options)
    assert times(playtest) == TALLIED
    assert "tally" in playtest.notes[-1]
    assert times(read(text, times="each"))[:4] == [5, 6, 7, 8]


@pytest.mark.parametrize("total", ["0:53.51", "0:53.54"])
def test_a_total_above_the_laps_is_left_out_and_listed(read, total):
    playtest = read(total + "\n" + lines(lambda t: f"0:{t:05.2f}"))
    assert times(playtest) == SIX
    assert playtest.skipped[0][1::2] == (1, "the total of the other lines")


@pytest.mark.parametrize(("order", "line"), [(1, 7), (-1, 1)])
def test_a_lap_left_running_is_named(read, order, line):
    laps = [f"{n}. 0 {t:05.2f}" for n, t in enumerate([*SIX, 0.48], 1)]
    (note,) = read("\n".join(laps[::order])).notes
    assert f"0.48 s on line {line}" in note
    assert "delete that line" in note
    assert not read("\n".join(laps[:-1])).notes


def test_a_player_called_after_a_month_and_a_date_between_evenings(read):
    assert times(read("Jan 9\nMay 11\nJan 8\nMay 7\n")) == [9, 11, 8, 7]
    assert times(read("1 Mar\n" + lines(str) + "2 Mar\n9.9\n")) == [*SIX, 9.9]


@pytest.mark.parametrize(
    "text", ['Player,Spin\n=1+1,9.4\n\'=1+1,="8.8"\n', "=1+1,B\n9.4,\n8.8,7\n"]
)
def test_a_name_keeps_its_equals_sign(read, text):
    assert [(s.player, s.seconds) for s in read(text).spins][:2] == [("=1+1", 9.4), ("=1+1", 8.8)]


def test_a_refusal_after_reading_names_the_file_and_the_skipped_lines(fitted):
    with pytest.raises(InputError, match=r"file0: One spin.*skipped: line 2, '8\.8\.'"):
        fitted("9.4\n8.8.\n")


@pytest.mark.parametrize(
    "text",
    [
        "First,Winner,Minutes\nRobin,Kim,4\nRobin,Rob,5\nRobin,Rob,3\n",
        "First,Second,Winner\nRobin,Kim,Kim\nRobin,Kim,Rob\nRobin,Kim,Robin\n",
        "Game,Player,Spin,Winner\n1,Robin,9,\n1,Kim,8,Kim\n2,Robin,7,\n2,Kim,8,Rob\n3,Robin,9,x\n",
        "Game,Player,Spin,Winner\n1,Robin,9,Kim\n2,Robin,7,\n2,Kim,8,\n2,Rob,6,x\n3,Robin,9,x\n",
    ],
)
def test_a_nickname_is_asked_about(read, text):
    likeliest = doubt(read, text).choices[0]
    assert likeliest.options == {"same": "Rob=Robin"}
    assert [game.first_won for game in read(text, **likeliest.options).games] == [False, True, True]


def test_two_players_may_have_like_names(read):
    assert [g.first_won for g in read("First,Winner\nJo,John\nJohn,John\n").games] == [False, True]


def test_a_host_may_play_several_guests(read):
    text = "First,Winner\nAnn,Bob\nAnn,Ann\nAnn,Cat\n"
    games = read(text, **doubt(read, text).choices[-1].options).games
    assert [game.first_won for game in games] == [False, True, False]


def test_two_nicknames_are_settled_one_after_the_other(read):
    text, options = "First,Winner\nRobin,Rob\nKimberly,Kim\nRobin,Kim\n", {}
    for _ in range(2):
        options = doubt(read, text, **options).choices[0].options
    assert [game.first_won for game in read(text, **options).games] == [True, True, False]


def test_a_nickname_in_quick_and_durdle(read):
    text = "Round,Player,Move\n1,Robin,Q4\n1,Kim,D3\n2,Rob,Q1\n2,Kim,D2\n"
    (game,) = read(text, **doubt(read, text).choices[0].options).durdle_games
    assert list(game.rounds[2]) == ["Robin", "Kim"]


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        (lines(str) + "86.2\n7.7\n", 7),
        (lines(str) + "8620\n7.7\n", 7),
        ("Player,Spin\n" + lines(lambda t: f"A,{t}", SIX[:5]) + "B,862\n,7.7\n", 6),
        ("First,Winner,Minutes\n" + "A,A,4\n" * 5 + "B,A,400\n", 5),
        ("Row,Cards,Seconds\n" + "near,10,8\n" * 5 + "far,10,820\n", 5),
    ],
)
def test_a_slip_can_be_struck_out(read, text, kept):
    (strike,) = doubt(read, text).choices  # no other unit would mend one line alone
    assert strike.label == "Line 7 is to be left out"
    for answer in (strike.options["strike"], "7", "file0:7"):
        playtest = read(text, strike=answer)
        assert playtest.sources[0].records == kept
        assert [(line.line, line.reason) for line in playtest.skipped] == [(7, "struck out")]
    assert all(spin.player != "A" for spin in playtest.spins if spin.line > 7)


def test_a_line_that_is_not_there_cannot_be_struck_out(read):
    assert "no record to strike out" in refusal(read, lines(str), strike="9")
    assert "no record to strike out" in refusal(read, lines(str), strike="other.txt:2")


def test_any_number_of_lines_may_be_remarks(read):
    text = "".join(f"# struck out: {time}\n" for time in SIX) + "9.1\n# and 8.0\n7.7\n"
    assert times(read(text)) == [9.1, 7.7]
