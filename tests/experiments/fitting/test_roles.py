"""Logs as designers keep them: each column's role is shown, or asked about."""

import pytest

from experiments.fitting.options import DoubtError
from sim.errors import InputError

# Who began, who was second, who won, and the minutes.
GAMES = [
    ("Kim", "Lee", "Kim", 5),
    ("Lee", "Kim", "Kim", 8),
    ("Kim", "Lee", "Lee", 3),
    ("Lee", "Kim", "Lee", 7),
]
RIGHT = [(first, winner == first, minutes) for first, _, winner, minutes in GAMES]

SEATS = ",".join(
    f"player {n} {what}" for n in (1, 2) for what in ("username", "name", "startposition", "win")
)


def log(header, line):
    lines = [line(n, *game) for n, game in enumerate(GAMES, 1)]
    return "\n".join([header, *(",".join(map(str, cells)) for cells in lines)])


def seats(first, winner):
    """Kim is always listed as player 1, whoever began."""
    return [x for who in ("Kim", "Lee") for x in ("", who, 2 - (who == first), int(who == winner))]


def results(playtest):
    assert not playtest.spins
    return [(game.first, game.first_won, game.minutes) for game in playtest.games]


def roles(playtest):
    return {column.heading: column.role for column in playtest.sources[0].columns}


EXPORT = log(
    f"play ID,game ID,game name,length,{SEATS}",
    lambda n, a, b, w, m: [900 + 7 * n, 55, "Countermand", m, *seats(a, w)],
)
FORMS = {
    "an export with columns for each player": EXPORT,
    "that export, right to left": "\n".join(
        ",".join(line.split(",")[::-1]) for line in EXPORT.split("\n")
    ),
    "an export of a whole collection": EXPORT + "\n1,2,Chess,40,,Kim,1,1,,Lee,2,0",
    "the title under Game": log(
        "Game,First,Winner,Minutes", lambda n, a, b, w, m: ["Countermand", a, w, m]
    ),
    "the evening under Game": log(
        "Game,First,Winner,Minutes", lambda n, a, b, w, m: ["Friday", a, w, m]
    ),
    "a respondent": log("Name,First player,Winner,Minutes", lambda n, a, b, w, m: ["Lee", a, w, m]),
    "questions": log(
        "Who started?,Who won the game?,How long did it take? (min),Would you play again?",
        lambda n, a, b, w, m: [a, w, m, "yes"],
    ),
    "the time of day": log(
        "Time,Player 1,Player 2,Winner,Length", lambda n, *game: [f"19:{n}0", *game]
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_games(read, form):
    assert results(read(FORMS[form])) == RIGHT


def test_every_column_is_shown_with_its_role(read):
    playtest = read(FORMS["a respondent"])
    assert roles(playtest) == {
        "Name": None,
        "First player": "first",
        "Winner": "winner",
        "Minutes": "minutes",
    }
    assert playtest.sources[0].columns_in_words.endswith("minutes = 'Minutes'. Not used: 'Name'.")
    (laps,) = read("Lap 1  0:09.41  0:09.41\nLap 2  0:04.10  0:13.51\n").sources
    assert laps.columns_in_words == "Columns: spin = column 2. Not used: column 1, column 3."


def test_the_time_of_day_is_no_length(read):
    text = log("Time,First,Winner", lambda n, a, b, w, m: [f"19:{n}0", a, w])
    assert [game.minutes for game in read(text).games] == [None] * 4


def answered(read, text, *labels):
    """Follow one question after another, by the answers with these labels."""
    options = {}
    for label in labels:
        with pytest.raises(DoubtError, match="--role") as asked:
            read(text, **options)
        options |= {choice.label: choice.options for choice in asked.value.choices}[label]
    return read(text, **options)


def test_a_loose_name_is_not_taken_for_the_first_player(read):
    text = log("Name,Winner,Minutes", lambda n, a, b, w, m: [a, w, m])
    assert results(answered(read, text, "The column for first is 'Name'")) == RIGHT
    unknown = answered(read, text, "No column says who began")
    assert results(unknown) == [(None, None, minutes) for *_, minutes in GAMES]


def test_two_columns_for_one_role_are_asked_about(read):
    text = log("First,Winner,Won,Minutes", lambda n, a, b, w, m: [a, b, w, m])
    assert results(answered(read, text, "The column for winner is 'Won'")) == RIGHT


def test_a_log_in_another_language_is_not_taken_for_spins(read):
    text = log("Beginnt,Sieger,Minuten", lambda n, a, b, w, m: [a, w, m])
    playtest = answered(
        read, text, "The column for winner is 'Sieger'", "The column for first is 'Beginnt'"
    )
    assert roles(playtest) == {"Beginnt": "first", "Sieger": "winner", "Minuten": None}
    assert results(read(text, role="first=beginnt; winner=2; minutes=Minuten")) == RIGHT


@pytest.mark.parametrize("header", ["Date,Winner,Score", "Player,Place,Score"])
def test_winners_or_places_with_nothing_usable_show_the_columns(read, header):
    with pytest.raises(InputError, match=r"The columns are .*'Score' \(5, 8, 3\).*--role"):
        read(log(header, lambda n, a, b, w, m: ["May", "Kim" if "Winner" in header else n, m]))


def test_a_game_that_was_not_timed_still_counts(read):
    playtest = read("First,Winner,Minutes\nKim,Kim,5\nKim,Lee,0\n")
    assert results(playtest) == [("Kim", True, 5), ("Kim", False, None)]
    assert "a length of 0" in playtest.skipped[0].reason


def test_the_title_or_the_rules_say_which_game_it_was(read):
    assert read(EXPORT.replace("Countermand", "Quick & Durdle")).played == {"durdle"}
    assert read("Game,Players,Rounds,Length of it\n1,3,7,2\n").played == {"durdle"}
    assert read("Rounds,Minutes\n7,2.5\n", game="durdle").played == {"durdle"}
    assert read(FORMS["questions"], game="durdle").played == {"durdle"}
    with pytest.raises(InputError, match="several games"):
        read(FORMS["an export of a whole collection"].replace("Countermand", "Go"))


@pytest.mark.parametrize(
    ("role", "message"),
    [
        ("frist=Name", "Did you mean first"),
        ("first", "as first=Name"),
        ("first=Nmae", "'Name', 'First player'"),
    ],
)
def test_a_role_that_cannot_be_given_is_refused(read, role, message):
    with pytest.raises(InputError, match=message):
        read(FORMS["a respondent"], role=role)


@pytest.mark.parametrize(
    "text", ['{\n "plays": [{"durationMin": 6}]\n}', '[{"spin": 9.4}, {"spin": 8}]']
)
def test_json_is_refused_by_name(read, text):
    with pytest.raises(InputError, match=r"is JSON.*as CSV"):
        read(text)
