import pytest

from sim.errors import InputError

THREE = [9.41, 4.10, 11.02]

SAME_THREE_SPINS = {
    "plain": "9.41\n4.10\n11.02\n",
    "decimal commas": "9,41\n4,10\n11,02\n",
    "quoted decimal commas": '"9,41"\n"4,10"\n"11,02"\n',
    "units": "9.41s\n4.10 S\n11.02 seconds\n",
    "clock": "0:09.41\n00:04,10\n0:00:11.02\n",
    "dotted clock": "00.09.41\n0'04\"10\n00.11.02\n",
    "one line": "9.41, 4.10, 11.02",
    "one line, tight": "9.41,4.10,11.02",
    "one line, decimal commas": "9,41; 4,10; 11,02",
    "one line, named": "Spins: 9.41 4.10 11.02",
    "bullets": "- 9.41\n- 4.10\n- 11.02\n",
    "remarks": "9.41\n4.10 (hit a card)\n11.02 good one\n",
    "shared laps": "My time is 0:24.53\nLap times:\n1. 0 09.41\n2. 0 04.10\n3. 0 11.02\n",
    "shared laps, commas": "1, 0 09,41\n2, 0 04,10\n3, 0 11,02\n",
    "shared laps, newest first": (
        "Lap 3   00:11.02   00:24.53\nLap 2   00:04.10   00:13.51\nLap 1   00:09.41   00:09.41\n"
    ),
    "shared laps, tabs": (
        "Lap 3\t00:11.02\t00:24.53\nLap 2\t00:04.10\t00:13.51\nLap 1\t00:09.41\t00:09.41\n"
    ),
    "shared laps, total first": "# 1 0 09.41 0 09.41\n# 2 0 13.51 0 04.10\n# 3 0 24.53 0 11.02\n",
    "shared laps, headed": (
        "Lap  Lap times  Overall time\n01  00:09.41  00:09.41\n02  00:04.10  00:13.51\n"
        "03  00:11.02  00:24.53\n"
    ),
    "totals without lap numbers": "9.41 9.41\n4.10 13.51\n11.02 24.53\n",
    "numbered": "1 9.41\n2 4.10\n3 11.02\n",
    "numbered, commas": "1,9.41\n2,4.10\n3,11.02\n",
    "numbered with words": "Spin 1: 9.41\nSpin 2: 4.10\nSpin 3: 11.02\n",
    "spin is the number": "Spin,Seconds\n1,9.41\n2,4.10\n3,11.02\n",
    "lap and total": "LAP,TIME,TOTAL\n1,9.41,9.41\n2,4.10,13.51\n3,11.02,24.53\n",
    "semicolons": "Nr;Zeit\n1;9,41\n2;4,10\n3;11,02\n;;\nMittelwert;8,18\n",
    "title and average": "Playtest 3\n\nSpin (s)\n9.41\n\n4.10\n11.02\nAverage: 8.18\n",
    "counted in the title": "3 spins on 2026-03-01\n9.41\n4.10\n11.02\n",
    "title with a number": "Session,3\nPlayer,Spin\nA,9.41\nA,4.10\nA,11.02\n",
    "more columns": "Date,Height,Spin (s),Score\n1/3,170,9.41,7\n1/3,170,4.10,3\n1/3,170,11.02,9\n",
    "milliseconds": "Time (ms)\n9410\n4100\n11020\n",
    "fractions of a day": "0.000108912\n4.74537E-05\n0.000127546\n",
    "restarted watch": "Lap 2 0:04.10 0:13.51\nLap 1 0:09.41 0:09.41\nLap 1 0:11.02 0:11.02\n",
    "row of units": "No,Spin\n-,ms\n1,9410\n2,4100\n3,11020\n",
    "full-width digits": "\uff19\uff0e\uff14\uff11\n4.10\n11.02\n",
    "invisible": "\u200eLap 3\t\u200e0:11.02\n\u200eLap 2\t0:04.10\n\u200eLap 1\t0\u223609.41",
    "seconds and ms": "Spin\n9s 410ms\n4 s 100 ms\n0h 0m 11s 20ms\n",
    "other clocks": '00:09:410\n00:00:04:10\n11"02\n',
    "printed clocks": "9s41\n0\u203204\u203310\n0\u201911\u201d02\n",
    "stacked laps": "Lap 3\n00:11.02\nLap 2\n00:04.10\nLap 1\n00:09.41\n",
    "stacked with totals": "01\n9.41\n9.41\n02\n4.10\n13.51\n03\n11.02\n24.53\n",
    "totals set off": "1. 0:09.41 (0:09.41)\n2 - 0:04.10 - 0:13.51\n3: 0:11.02 Total: 0:24.53\n",
    "fastest lap": "Lap,Time\n1,9.41\n2,4.10\n3,11.02\nFastest,4.10\nSlowest,11.02\n",
    "interval": "Began (s),Interval (s)\n0,9.41E0\n9.41,4.1E0\n13.51,1.102E1\n24.53,NaN",
    "time and duration": "Time,Duration\n20:15,9.41\n9:15,4.10\n20:17,11.02\n",
    "time of day": "20:15 9.41\n20:16 4.10\n20:18 11.02\n",
    "a length in cm": "Time (s),Length (cm)\n9.41,8.5\n4.10,7.5\n11.02,9.5\n",
    "a count that is no tally": "Spin (s),Count\n9.41,12\n4.10,5\n11.02,14\n",
    "numbered with a dash": "Try 1 - 9.41\nTry 2 - 4.10\nTry 3 - 11.02\n",
    "title over bare numbers": "Playtest 3\n1 9.41\n2 4.10\n3 11.02\n",
    "title over a table": "Session,3\n1,9.41\n2,4.10\n3,11.02\n",
    "title that names roles": "Coin:,Quarter,Player:,Sam\nSpin\n9.41\n4.10\n11.02\n",
    "separator hint": "sep=;\nSpin;Note\n9,41;\n4,10;a, b\n11,02;\n",
}


def times(playtest):
    return [spin.seconds for spin in playtest.spins]


@pytest.mark.parametrize("form", SAME_THREE_SPINS)
def test_each_way_of_writing_gives_the_same_spins(read, form):
    assert times(read(SAME_THREE_SPINS[form])) == THREE


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_encodings(read, encoding):
    text = "Spinner;Spin\r\nZo\xeb;9,41\r\n;4,10\r\nZO\xcb ;11,02\r\n"
    spins = read(text.encode(encoding)).spins
    assert [(spin.player, spin.seconds) for spin in spins] == [("Zo\xeb", t) for t in THREE]


def test_every_line_left_out_is_listed_with_its_number(read):
    playtest = read("Friday\n9.41\noops\n4.10\n-3\n0\n11.02\nAverage 8.18\n")
    assert times(playtest) == THREE
    assert [skipped.line for skipped in playtest.skipped] == [1, 3, 5, 6, 8]


def test_duds_are_kept(read):
    assert times(read("9.4\n0.6 dud\n8.8\n1 (dud)\ndud: 1.2\n")) == [9.4, 0.6, 8.8, 1, 1.2]


@pytest.mark.parametrize("text", ["dud\n9.4\n8.8\n", "Player,Spin\nA,9.4\nB,DUD\nA,8.8\n"])
def test_a_dud_without_a_time_is_not_dropped(read, text):
    with pytest.raises(InputError, match="a dud has no time"):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        "Player A,Player B\n9.4,7.1\n8.8,\n10.2,6.5\n",
        "#\tPlayer A (s)\tPlayer B (s)\n1\t9.4\t7.1\n2\t8.8\t-\n3\t10.2\t6.5\n",
        "Player A: 9.4, 8.8, 10.2\nPlayer B: 7.1, 6.5\n",
        "Player A\n9.4\n8.8\n10.2\n\nPlayer B\n7.1\n6.5\n",
        "Player A 9.4\nPlayer B 7.1\nPlayer A 8.8\nPlayer A 10.2\nPlayer B 6.5\n",
        "name,time\nPlayer A,9.4\n,8.8\n,10.2\nPlayer B,7.1\n,6.5\nAverage,8.4\nMax,10.2\n",
        "Player,Spin\nPlayer A,9.4\n,8.8\n,10.2\nPlayer B,n/a\n,7.1\n,6.5\n",
        "Player,Spin 1,Spin 2,Spin 3\nPlayer A,9.4,8.8,10.2\nPlayer B,7.1,6.5\n",
        "Spin (s),\nPlayer A,Player B\n9.4,7.1\n8.8,6.5\n10.2,\n",
        "Player,1,2,3\nPlayer A,9.4,8.8,10.2\nPlayer B,7.1,6.5\n",
    ],
)
def test_each_spin_keeps_its_spinner(read, text):
    spins = read(text).spins
    own = {who: [s.seconds for s in spins if s.player == who] for who in ("Player A", "Player B")}
    assert own == {"Player A": [9.4, 8.8, 10.2], "Player B": [7.1, 6.5]}
    assert len(spins) == 5


@pytest.mark.parametrize("line", ["{}: 9.4, 8.8, 7", "{} 9.4, 8.8, 7", "{}: 9,4; 8,8; 7"])
def test_lists_of_one_length_are_not_a_table(read, line):
    spins = read("\n".join(map(line.format, ["Ann", "Bob", "Cat"]))).spins
    assert [(s.player, s.seconds) for s in spins[:3]] == [("Ann", 9.4), ("Ann", 8.8), ("Ann", 7)]
    assert len(spins) == 9


def test_a_name_before_whole_seconds_takes_none_of_them(read):
    assert times(read("Sam 9, 8, 7\nKim 6, 7, 10\n")) == [9, 8, 7, 6, 7, 10]


@pytest.mark.parametrize("between", [",", " "])
def test_long_numbered_lines_keep_their_numbers_out_of_the_spins(read, between):
    lines = [[n, *(f"{7 + (n * at * 37) % 50 / 10}" for at in range(1, 15))] for n in (1, 2, 3)]
    spins = times(read("\n".join(between.join(map(str, line)) for line in lines), laps="all"))
    assert spins == [float(time) for line in lines for time in line[1:]]


def test_a_grid_of_whole_seconds_holds_no_counter_and_no_total(read):
    assert sorted(times(read("10 5 10 10 8\n1 1 1 6 6\n3 5 6 5 7\n"))) == sorted(
        [10, 5, 10, 10, 8, 1, 1, 1, 6, 6, 3, 5, 6, 5, 7]
    )


def test_one_lap_and_its_total_are_one_spin(read):
    assert times(read("Lap 1   00:09.41   00:09.41\n")) == [9.41]


def test_rising_laps_beside_their_totals_are_no_doubt(read):
    assert times(read("1 4.0 4.0\n2 8.5 12.5\n3 13.0 25.5\n")) == [4, 8.5, 13]


def test_max_is_a_player(read):
    assert times(read("Player,Spin\nA,9.41\nA,4.10\nMax,11.02\n")) == THREE


@pytest.mark.parametrize(
    ("text", "flag", "answers"),
    [
        ("9:41\n4:10\n", "colon", {"decimal": [9.41, 4.1], "minutes": [581, 250]}),
        ("00:09:41\n00:04:10\n", "colon", {"decimal": [9.41, 4.1], "minutes": [581, 250]}),
        ("9.41\n13.51\n24.53\n", "times", {"totals": THREE, "each": [9.41, 13.51, 24.53]}),
        ("24.53\n13.51\n9.41\n", "times", {"totals": THREE}),
        (
            "9.4\n3.1\n8.8\n2.9\n10.1\n3.3\n",
            "laps",
            {"odd": [9.4, 8.8, 10.1], "even": [3.1, 2.9, 3.3]},
        ),
        ("A,9,4\nB,8,8\n", "comma", {"decimal": [9.4, 8.8], "separator": [9, 4, 8, 8]}),
        ("A,B\n9,8\n7,10\n", "comma", {"decimal": [9.8, 7.1], "separator": [9, 8, 7, 10]}),
    ],
)
def test_two_honest_readings_name_the_flag_that_settles_them(read, text, flag, answers):
    with pytest.raises(InputError, match=f"--{flag}"):
        read(text)
    for choice, expected in answers.items():
        assert times(read(text, **{flag: choice})) == expected


def test_a_sorted_list_is_not_taken_for_running_totals(read):
    listed = [4.1, 8.9, 9.6, 10.2, 10.4, 10.7, 10.9, 11.0]
    assert times(read("\n".join(map(str, listed)))) == listed


@pytest.mark.parametrize(("last", "kept"), [("8.875", 4), ("\n8.9", 4), ("35.5", 4), ("8.9", 5)])
def test_an_unlabelled_average_must_look_like_one(read, last, kept):
    assert len(read(f"9.4\n7.1\n10.2\n8.8\n{last}\n").spins) == kept


@pytest.mark.parametrize("text", ["9\n7\n10\n8\n", "9,7,10,8", "1,9\n2,7\n3,10\n4,8\n"])
def test_whole_seconds(read, text):
    assert times(read(text)) == [9, 7, 10, 8]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no times"),
        ("Player,Coin,Spin (s)\n", "holds no times"),
        ("9410\n4100\n", "milliseconds"),
        ("Player,Spin\nA,9,41\nA,4,10\n", "decimal comma"),
        ('Player,Spin\n"A,9.4\nB,8.8\nA,7.7\n', "never closed"),
        ("A,B\n9.4,8.8\n7.1,9.9\nC,D\n5.5,6.6\n", "second table"),
        ("9.4\n" * 50_001, "past the limit"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "not a text file"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize("stamp", ["2026-01-02T18:0{}:09", "6:0{} PM", "{}-Jan-26"])
def test_a_column_of_dates_or_times_of_day_names_no_players(read, stamp):
    playtest = read("".join(f"{stamp.format(n)},{t}\n" for n, t in enumerate((9.4, 7.7, 8.1), 1)))
    assert [(spin.seconds, spin.player) for spin in playtest.spins] == [
        (9.4, ""),
        (7.7, ""),
        (8.1, ""),
    ]
