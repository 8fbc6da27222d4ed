import json
from functools import partial
from pathlib import Path

import pytest

import balancelab
from balancelab.cli import main
from experiments.advice.check import check
from experiments.core.measures import Budget
from experiments.countermand import playtest

EIGHT = [10.2, 4.1, 8.9, 11.0, 9.6, 10.4, 10.9, 10.7]
QUICKLY = ["--games", "2000", "--threads", "1", "--seed", "1"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(playtest, "GAMES", 30)  # how well the counts are fitted is tested elsewhere
    Path("spins.txt").write_text("Friday\n" + "\n".join(map(str, EIGHT)))


@pytest.fixture
def run(capsys):
    def run(*arguments, status=0):
        assert main(arguments) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return run


def test_json(run):
    answer = json.loads(run("fit", "spins.txt", "--json"))
    assert (answer["command"], answer["spins"]["times"]) == ("fit", EIGHT)
    median, spread = answer["spins"]["median"], answer["spins"]["spread"]
    assert median["low"] < median["value"] == 9.116 < median["high"]
    assert spread["low"] < spread["value"] == 0.3092 < spread["high"]
    assert [(line["line"], line["text"]) for line in answer["skipped"]] == [(1, "Friday")]


def test_fit_then_play_gives_a_range_that_the_exact_answers_bear_out(run):
    """With 2 cards the first player wins at once unless the spin is shorter than one flip."""
    rules = ["table.model=even", "cards=2", "flip_time=8", "turn_limit=1"]
    arguments = [word for rule in rules for word in ("--set", rule)]
    run("fit", "spins.txt", "--out", "mine.toml", "--distribution", "lognormal", *arguments)
    answer = json.loads(run("play", "mine.toml", "--json", *QUICKLY, "--games", "200000"))
    # The chance of a spin over 8 s, and its limits from the noncentral t.
    assert answer["first_player"]["value"] == pytest.approx(0.6636, abs=0.004)
    assert answer["first_player"]["plausible"] == pytest.approx([0.367, 0.865], abs=0.03)


@pytest.mark.parametrize(
    "kind", ["spins", "flips", "countermand", "durdle", "countermand-plan", "durdle-plan"]
)
def test_each_example_has_its_blanks_columns_and_is_read_whole(run, kind):
    run("fit", "--templates", "sheets")
    blank, example = (Path("sheets", f"{kind}-{which}.csv") for which in ("blank", "example"))
    assert blank.read_text().splitlines()[1] == example.read_text().splitlines()[1]
    assert "no filled-in log" in run("fit", str(blank), status=2)
    answer = run("fit", str(example), *QUICKLY, "--games", "700")
    assert "Skipped line 1 (above the header): Made-up example" in answer
    assert (answer.count("Skipped"), answer.count("Not used")) == (1, 0)
    assert ("Go ahead" if "plan" in kind else "95% ranges") in answer


def test_a_log_is_judged_by_the_rules_given_and_corrects_a_copy_of_them(run, monkeypatch):
    monkeypatch.setattr("experiments.fitting.fit.check", partial(check, budget=Budget(4, 50)))
    Path("final.toml").write_text('game = "countermand"\nwin_at = 36  # after advice\n')
    games = "".join(f"{'AB'[n % 2]},9,{50 + n},2,A\n" for n in range(12))
    Path("log.csv").write_text("Who began,Turns,Flips,Caught,Winner\n" + games + "A,9,50,90,A\n")
    command = ["fit", "final.toml", "log.csv", "--role", "first=who began", "--strike", "14"]
    answer = run(*command, "--out", "tested.toml", *QUICKLY, "--games", "700")
    assert answer.splitlines()[-1].startswith(
        "Hold the print run: the model is off. Flips a turn: 6.2"
    )
    assert "The advice" in answer.splitlines()[-1]
    for line in ("win_at = 36  # after advice", "buyers.flip_time = ", "[[measured.pace]]"):
        assert line in Path("tested.toml").read_text()
    assert "plausibly" in run("play", "tested.toml", *QUICKLY, "--games", "100")
    assert "--force" in run(*command, "--out", "tested.toml", status=2)


@pytest.mark.parametrize("content", ["my notes\n", 'game = "durdle"\n', "[project]\nname = 'x'\n"])
def test_out_never_replaces_another_file(run, content):
    Path("other.toml").write_text(content)
    assert "other.toml" in run("fit", "spins.txt", "--out", "other.toml", status=2)
    assert Path("other.toml").read_text() == content


def test_out_never_replaces_the_measurements(run):
    before = Path("spins.txt").read_text()
    assert "spins.txt" in run("fit", "spins.txt", "--out", "spins.txt", "--force", status=2)
    with pytest.raises(balancelab.InputError, match="your measurements"):
        balancelab.fit("spins.txt", out="spins.txt", force=True)
    assert Path("spins.txt").read_text() == before


def test_column_and_unit_are_flags_and_keywords(run):
    Path("two.csv").write_text("Wurf;Dauer\n5670;9410\n4890;7860\n6120;11020\n")
    answer = run("fit", "two.csv", "--column", "dauer", "--unit", "MS")
    assert "in order: 9.41, 7.86, 11.02." in answer
    assert balancelab.fit("two.csv", column=2, unit="ms").spins.times == [9.41, 7.86, 11.02]


def test_a_player_named_like_a_formula_keeps_the_name(run):
    Path("two.csv").write_text("Player,Spin\n=1+1,5.1\n,4.9\n,5.3\nB,12.2\n,11.1\n,12.9\n")
    assert "  =1+1  p1" in run("fit", "two.csv")


def test_a_tilde_is_the_home_folder(run, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(Path.cwd()))
    assert "Spins in seconds" in run("fit", "~/spins.txt")


def test_the_picture_replaces_only_its_own(run):
    first = balancelab.fit("spins.txt", out="mine.toml")
    assert Path(first.picture).read_bytes().startswith(b"\x89PNG")
    assert balancelab.fit("spins.txt", out="mine.toml").picture == "mine-spins.png"
    Path(first.picture).write_text("a photo")
    assert "in the way" in run("fit", "spins.txt", "--out", "mine.toml")
    assert Path(first.picture).read_text() == "a photo"


def test_a_name_stays_text(run):
    name = "$\\bad{$<b>\x1b[31m"
    spins = f"{name},5.1\n,4.9\n,5.3\nB,12.2\n,11.1\n,12.9\n"
    Path("two.csv").write_text("Player,Spin\n" + spins + ",12.5\n,11.7\n" * 8)
    assert "\x1b" not in run("fit", "two.csv", "--out", "mine.toml", "--picture", "fit.svg")
    assert "<b>" not in Path("fit.svg").read_text()
    assert "first player" in run("play", "mine.toml", *QUICKLY, "--games", "10")


def test_a_fitted_file_never_names_code(run):
    assert "never runs code" in run(
        "fit", "spins.txt", "--out", "mine.toml", "--set", "strategy=bots.py:A", status=2
    )
    assert not Path("mine.toml").exists()
