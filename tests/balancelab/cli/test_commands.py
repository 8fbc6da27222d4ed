import csv
from pathlib import Path

import pytest

import balancelab
from balancelab.cli.flags import COMMANDS
from balancelab.output.figures import cell
from balancelab.output.files import csv_text
from experiments.core.findings import Figure
from experiments.core.plausible import draw_inputs
from experiments.core.variants import between_equals
from sim.config.settings_file import load_settings

RATE = {"value", "low", "high"}
EVEN = "--set table.model=even"


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(command, name):
    ran = command(f"{name} --help")
    assert (ran.status, ran.out.startswith(f"usage: balancelab {name}")) == (0, True)


def test_every_public_name_exists():
    assert all(getattr(balancelab, name) for name in balancelab.__all__)


def test_play_gives_a_sentence_then_a_table_then_the_guesses(command):
    lines = command(f"play countermand {EVEN} --games 1_000_000 --seed 1").out.splitlines()
    assert lines[0].startswith("The first player wins 59 games in 100")
    assert "1,000,000 games" in lines[2]
    assert any(line.startswith("Assumed, not measured: spin.median=8 s") for line in lines)


def test_play_json_has_the_promised_fields(command):
    data = command("play countermand --games 1e3 --set table.width=48in --json").json
    assert (data["format"], data["command"], data["game"], data["games"]) == (
        1,
        "play",
        "countermand",
        1000,
    )
    assert data["settings"]["table.width"] == 121.92
    rates = [*data["wins"], data["draws"], data["unfinished"]]
    assert all(rate.keys() == RATE for rate in [*rates, data["first_player"]])
    assert sum(rate["value"] for rate in rates) == pytest.approx(1)
    assert data["turns"].keys() & data["minutes"].keys() >= {"mean", "median", "p90"}
    assert data["flips"]["mean"] > data["catches"]["mean"] > 0 < data["seconds"]
    again = command(
        f"play countermand --games 1e3 --set table.width=48in --json --seed {data['seed']}"
    )
    assert again.json["wins"] == data["wins"]


def test_an_answer_leads_with_unfinished_games(command):
    assert command("play durdle --set strategy=fixed:Q5").out.startswith("No game finished")
    assert command("play durdle --set max_rounds=9").out.startswith("Unfinished: ")
    assert command("play durdle --set strategy=fixed:D1 --json").json["turns"]["median"] is None


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("paly durdle", "Did you mean play"),
        ("play", "GAME"),
        ("play durdle --gmaes 5", "Did you mean --games"),
        ("play durdle --set life", "KEY=VALUE"),
        ("play durdle --games 0", "games cannot be"),
        ("play durdle --games 10 --precision 0.1", "not both"),
        ("play durdle --seed x", "seed cannot be"),
        ("play durdle --threads 0", "threads cannot be"),
        ("play missing.toml", "Cannot read missing.toml"),
        ("sweep durdle", "--vary"),
        ("sweep countermand --vary table.width=50,120", "With table.width=50"),
        ("replay durdle --game 0", "--game cannot be"),
        ("tune durdle --vary life=1..3", "--want"),
        ("compare durdle countermand", "different games"),
        ("report --question penality", "Did you mean penalty"),
        ("report --threshold fiar=0.1", "Did you mean fair"),
        ("report --set penality=1", "Did you mean penalty"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(command, line, message):
    ran = command(line)
    assert (ran.status, ran.out, len(ran.err.splitlines())) == (2, "", 1)
    assert message in ran.err
    assert not list(Path().iterdir())


@pytest.mark.parametrize("game", ["countermand", "durdle"])
def test_init_writes_every_key_and_each_works_once_uncommented(command, game):
    usual = command(f"play {game} --games 50 --seed 1 --json").json
    assert command(f"init {game} mine.toml").status == 0
    assert command("play mine.toml --games 50 --seed 1 --json").json["origins"] == usual["origins"]
    lines = Path("mine.toml").read_text().splitlines()
    bare = [line[2:] if line[2:].split(" = ")[0] in usual["origins"] else line for line in lines]
    Path("all.toml").write_text("\n".join(bare))
    everything = command("play all.toml --games 50 --seed 1 --json").json
    assert set(everything["origins"].values()) == {"set"}
    assert (everything["wins"], everything["settings"]) == (usual["wins"], usual["settings"])


@pytest.mark.parametrize(
    "line",
    [
        "init durdle sweep.csv",
        "play durdle --games 9 --out sweep.csv",
        "sweep durdle --vary life=1,2 --games 9 --out sweep.csv",
        "sweep durdle --vary life=1,2 --games 9 --out .",
    ],
)
def test_a_users_own_file_is_replaced_only_when_asked(command, line):
    Path("sweep.csv").write_text("mine")
    assert (command(line).status, Path("sweep.csv").read_text()) == (2, "mine")
    assert command(f"{line} --force").status == 0
    assert Path("sweep.csv").read_text() != "mine"


def test_a_sweeps_cells_are_what_play_gives_and_what_its_csv_holds(command):
    data = command(
        "sweep durdle --vary quick=1-5;2,4,6 players=2,3 --games 500 --seed 4 --json"
    ).json
    assert [row["set"] for row in data["rows"]][-1] == {"quick": [2, 4, 6], "players": 3}
    alone = command(
        "play durdle --set quick=2,4,6 --set players=3 --games 500 --seed 4 --json"
    ).json
    assert data["rows"][-1]["wins"] == alone["wins"]
    with Path("balancelab-sweep/sweep.csv").open() as file:
        first, *_, last = csv.DictReader(file)
    assert first["quick"] == "1,2,3,4,5"  # a spreadsheet would show 1-5 as a date
    assert (last["quick"], float(last["p3_wins.low"])) == ("2,4,6", alone["wins"][2]["low"])
    assert Path("balancelab-sweep/sweep.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("game", ["countermand", "durdle"])
def test_replay_tells_the_stored_transcript(command, game):
    """A change to a rule, a formula or a random stream shows here as a diff."""
    stored = Path(__file__).with_name("transcripts") / f"{game}.txt"
    rules = {"countermand": "--set cards=16", "durdle": "--set players=3 --set life=6"}[game]
    assert command(f"replay {game} {rules} --seed 1 --game 2").out == stored.read_text()


def test_tune_writes_settings_that_play_reads(command):
    line = f"tune countermand {EVEN} --vary start=20..24 --want first_player=0.49..0.51 --json"
    data = command(f"{line} --out best.toml").json
    assert (data["met"], data["candidates"][0]["set"]) == (True, {"start": 22})
    assert data["candidates"][0]["first_player"].keys() == RATE
    assert command("play best.toml --games 9 --json").json["settings"]["start"] == 22


def test_users_text_stays_text_in_the_terminal_and_in_csv(command):
    ran = command("play durdle --set", "p1.strategy=\x1b[31m[red].py:Bot")
    assert "\x1b" not in ran.err
    assert "[red]" in ran.err
    assert csv_text([["=1+1", -1, "a,b"]]) == '\'=1+1,-1,"a,b"\n'


@pytest.mark.parametrize(
    ("figure", "text"),
    [
        (Figure(0.5891, 0.5869, 0.5913, 9, "share"), "58.9% (58.7 to 59.1)"),
        (
            Figure(0.5891, 0.587, 0.591, 9, "share", (0.52, 0.66)),
            "59% (plausibly 52 to 66; simulation 58.7 to 59.1)",
        ),
        (Figure(None), "past the cap"),
    ],
)
def test_a_figure_is_rounded_to_what_its_range_supports(figure, text):
    assert cell(figure) == text


@pytest.mark.parametrize(
    ("line", "said"),
    [
        (
            "play countermand --set first=p2 --set strategy=quota:0 --set turn_limit=4",
            "(p2 starts)",
        ),
        ("play durdle --set players=20 --set p7.life=50", "p7 wins"),
        ("solve durdle --set match=trades", "Best play need never end"),
    ],
)
def test_the_first_sentence_is_about_what_matters(command, line, said):
    assert said in command(f"{line} --games 100").out.splitlines()[0]


def test_a_sweep_says_when_its_key_cannot_matter(command):
    line = "sweep durdle --vary life=5,10 --set p1.life=3 --set p2.life=3 --games 9 --out s.json"
    assert "life can make no difference" in command(line).out


def test_what_was_measured_for_each_player_yields_to_a_value_for_all(command):
    assert command("fit --templates .").status == 0
    assert command("fit flips-example.csv --out mine.toml").status == 0
    played = command("play mine.toml --set flip_time=2 --games 9 --json").json["settings"]
    assert (played["p1.flip_time"], played["p2.flip_time"]) == (2, 2)
    measured = load_settings("mine.toml")
    assert measured.changed({"flip_time": 2})["p2.flip_time"] == 2
    drawn = draw_inputs(between_equals(measured), 16, 1)
    assert all(each["p1.flip_time"] == each["p2.flip_time"] for each in drawn)
    assert len({each["p1.flip_time"] for each in drawn}) == 16
