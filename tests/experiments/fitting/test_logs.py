import pytest

from experiments.core.measurement import LoggedGame
from experiments.fitting.records import LoggedTurn, TimedRow
from sim.errors import InputError


@pytest.mark.parametrize(
    "text",
    [
        "Player,Row,Hands,Cards,Seconds\nA,near,1,10,8.2\nA,far,1,10,9.9\nA,far,2,10,6.5\n",
        "Friday\n\nNAME;REACH;HANDS;FLIPS;TIME (S)\n"
        "A;Near;one;10;8,2\n;FAR;;;9,9s\n;;both;;0:06,5\n",
        "Player  Row   Hands  Cards  Seconds\nA       near  1      10     8.2\n"
        "        40cm         10     9.9\n              2      10     6.5\nAverage  8.2\n",
    ],
)
def test_timed_rows(read, text):
    assert read(text).timed_rows == [
        TimedRow("A", 10, 1, 10, 8.2),
        TimedRow("A", 40, 1, 10, 9.9),
        TimedRow("A", 40, 2, 10, 6.5),
    ]


def test_an_unreadable_row_is_listed(read):
    playtest = read("Row,Hands,Cards,Seconds\nnear,1,10,8\nnear,3,10,8\nmid,1,10,8\nfar,1,10,\n")
    assert [(skipped.line, skipped.reason) for skipped in playtest.skipped] == [
        (3, "'3' is not one hand or two"),
        (4, "'mid' is not near, far or a distance in cm"),
        (5, "no time"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Game,Player,Spin (s),Flips,Caught,Winner,Minutes\n1,A,9.4,12,,,\n,B,1.1,0,x,,\n"
        ",A,8,14,,A,1.5\n2,B,7.5,9,no,,\n,A,9,11,YES,a,2\n",
        "player;spin;flips;caught;winner;minutes\nA;9,4;12;n\nB;1,1;0;y\nA;8;14;n;x;1:30\n"
        "B;7,5;9;n\nA;9;11;y;yes;2 min\n",
        "game,player,spin,flips,caught,winner,minutes\n1,A,9.4,12,0,A,1.5\n1,B,1.1,0,1,A,1.5\n"
        "1,A,8,14,0,A,1.5\n2,B,7.5,9,0,A,2\n2,A,9,11,1,A,2\n",
    ],
)
def test_countermand_log(read, text):
    playtest = read(text)
    assert [spin.seconds for spin in playtest.spins] == [9.4, 1.1, 8, 7.5, 9]
    assert playtest.turns[:2] == [LoggedTurn("A", 12, False), LoggedTurn("B", 0, True)]
    assert [game[:5] for game in playtest.games] == [(2, 3, 1.5, "A", True), (2, 2, 2, "B", False)]
    assert playtest.games[0].tallies == {"flips_a_turn": (26, 3), "caught_share": (1, 3)}
    assert not playtest.skipped


def test_a_line_for_each_game(read):
    games = read("First,Winner,Turns,Minutes\nA,A,12,2.5\nA,B,,4\n").games
    assert games == [LoggedGame(2, 12, 2.5, "A", True), LoggedGame(2, None, 4, "A", False)]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Game,First,Winner,Duration\n1,A,A,2.5\n2,A,B,4:00\n", {}),
        ("Game,First,Winner,Length\n1,A,A,150\n2,A,B,240\n", {"unit": "s"}),
        ("First,Won,Minutes\nA,yes,2.5\nA,no,4\n", {}),
        ("Game,Player,Won,Minutes\n1,A,yes,2.5\n1,B,no,\n2,A,no,4\n2,B,yes,\n", {}),
        ("First,Second,Winner,Minutes\nA,B,A,2.5\nA,C,C,4\n", {}),
    ],
)
def test_other_ways_to_list_games(read, text, options):
    playtest = read(text, **options)
    assert playtest.games == [
        LoggedGame(2, None, 2.5, "A", True),
        LoggedGame(2, None, 4, "A", False),
    ]
    assert not playtest.spins


def test_a_spins_number_is_not_its_time(read):
    playtest = read("Spin,Player,Time,Flips\n1,A,9.4,3\n2,B,8.1,4\n3,A,7.7,5\n")
    assert [spin.seconds for spin in playtest.spins] == [9.4, 8.1, 7.7]


def test_a_game_without_a_winner_is_not_a_whole_game(read):
    playtest = read("Player,Spin,Winner\nA,9,\nB,8,B\nA,7,\n")
    assert (len(playtest.games), len(playtest.spins)) == (1, 3)
    assert "line 4 has no winner" in playtest.notes[0]


@pytest.mark.parametrize(
    "text",
    [
        "Round,Player,Side,Number,Target\n1,A,Q,4,B\n1,B,D,3,\n2,A,Q,5,B\n2,B,Q,1,A\n"
        "1,A,D,2,\n1,B,D,2,\n",
        "game;round;name;side;number\n1;1;A;Quick;4\n;;B;green;3\n;2;A;ORANGE;5\n;;B;;1\n"
        "2;1;A;durdle;2\n;;B;;2\n",
        "Round,Player,Move\n1,A,Q4\n1,B,d3\n2,A,Q 5\n2,B,Quick 1\n1,A,D2\n1,B,D2\n",
        "Round,A,B\n1,Q4,D3\n2,Q5,Q1\n1,D2,D2\n",
    ],
)
def test_durdle_log(read, text):
    games = read(text).durdle_games
    moves = [[[p[:2] for p in r.values()] for r in game.rounds.values()] for game in games]
    assert moves == [
        [[("A", 4), ("B", -3)], [("A", 5), ("B", 1)]],
        [[("A", -2), ("B", -2)]],
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Round,Player,Side,Number\n1,A,Q,4\n1,A,Q,5\n", "plays twice in round 1"),
        ("Side,Number\nQ,4\n", "no column for round"),
        ("Player,Spin,Winner\nA,9,A\nB,8,A\nA,7,A\n", "where each game ends"),
        ("Player,Spin,Flips\nA,9,3\nPlayer,Row,Hands,Cards\n", "second table"),
        ("Players,Rounds,Durdles\n2,5,3\n2,4,13\n", "line 3: more moves are counted"),
        ("First,Winner,Minutes\nA,A,long\n", "length of a game"),
    ],
)
def test_refusals(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_one_file_twice_would_count_its_spins_twice(read):
    with pytest.raises(InputError, match="Give each file once"):
        read("9.4\n8.8\n", "9.4\n8.8\n")


def test_a_games_flips_may_be_a_sum_or_grouped_in_thousands(read):
    games = read("First;Turns;Flips;Caught\nA;3;12+9+14;\nB;90;1.166;19\n").games
    assert [game.tallies for game in games] == [
        {"flips_a_turn": (35, 3), "caught_share": (0, 3)},
        {"flips_a_turn": (1166, 90), "caught_share": (19, 90)},
    ]


def test_strokes_are_counted_and_a_game_of_one_turn_may_be_brief(read):
    first, second = read("First,Turns,Caught,Minutes\nA,|||| ||,II,1:30\nB,1,,0:09\n").games
    assert (first.tallies, second.minutes) == ({"caught_share": (2, 6)}, 0.15)
