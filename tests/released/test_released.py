"""Programs and files made with a released balancelab must go on working."""

import gzip
import json
import tomllib
from pathlib import Path

import pytest

import balancelab
from balancelab.output.pages import report
from tests.released import surface

HERE = Path(__file__).parent
RELEASED = json.loads((HERE / "surface.json").read_text("utf-8"))
SETTINGS_FILES = sorted(HERE.glob("format-*/*.toml"))
SAVED_REPORTS = sorted(HERE.glob("format-*/report*.json.gz"))


def missing(released, present):
    return sorted(set(released) - set(present))


def test_python_names_and_arguments():
    assert missing(RELEASED["python"], surface.python_names()) == []


@pytest.mark.parametrize("name", RELEASED["flags"])
def test_flags(command, name):
    assert missing(RELEASED["flags"][name], surface.flags(command(f"{name} --help").out)) == []


@pytest.mark.parametrize("game", surface.GAMES)
def test_keys_keep_their_defaults(command, game):
    settings = command(f"play {game} --games 1 --json").json["settings"]
    assert {key: settings[key] for key in RELEASED["defaults"][game]} == RELEASED["defaults"][game]


@pytest.mark.parametrize("line", RELEASED["json"])
def test_json_fields(command, line):
    assert missing(RELEASED["json"][line], surface.fields(command(line).json)) == []


@pytest.mark.usefixtures("brief_practice")
def test_questions_thresholds_and_fields_of_the_report():
    small = {"cards": 12, "spin.median": 3, "max_turns": 20, "life": 2, "buyers.players": "2,3"}
    keys = {path.split()[1] for path in RELEASED["report"] if " " in path}
    whole, questions = (
        balancelab.to_json(balancelab.report(set=small | more, games=30, tables=8, seed=1, **how))
        for more, how in (
            ({"only": "numbers"}, {"depth": "quick"}),
            ({}, {"questions": list(keys)}),
        )
    )
    present = surface.report_fields(whole) | surface.report_fields(questions)
    assert missing(RELEASED["report"], present) == []
    assert missing(RELEASED["thresholds"], whole["reports"][0]["verdict"]["thresholds"]) == []


@pytest.mark.parametrize("file", SETTINGS_FILES, ids=lambda file: file.stem)
def test_settings_files_open_with_their_measurements(file):
    result = balancelab.to_json(balancelab.play(file, games=200, seed=1))
    measured = tomllib.loads(file.read_text("utf-8")).get("measured", {}).get("values", {})
    assert bool(measured) == file.stem.startswith("fitted")
    assert {key: result["settings"][key] for key in measured} == measured
    assert {result["origins"][key] for key in measured} <= {"measured"}


@pytest.mark.parametrize("file", SAVED_REPORTS, ids=lambda file: file.name)
def test_a_saved_report_is_drawn_whole(command, tmp_path, monkeypatch, file):
    real = report.png  # only a table's map has changed, and charts are slow to draw
    monkeypatch.setattr(report, "png", lambda p: real(p) if p[0].kind == "table_map" else b"png")
    saved = gzip.decompress(file.read_bytes())
    (tmp_path / "report.json").write_bytes(saved)
    assert command("report --redraw report.json --out again").status == 0
    drawn = (tmp_path / "again/report.md").read_text("utf-8").replace("\\", "")
    data = "".join(table.read_text("utf-8") for table in tmp_path.glob("again/data/*.csv"))
    for game in json.loads(saved)["reports"]:
        verdict, summary = game["verdict"], game.get("summary", {})
        said = [*verdict["reasons"], *verdict["wording"], verdict.get("headline", "")]
        said += [*verdict.get("settle", ()), *verdict.get("notes", ())]
        assert all(each["sentence"] in data for each in verdict.get("criteria", {}).values())
        assert all(each["key"] in data for each in game["inputs"])
        said += [text for each in verdict.get("proposals", ()) for text in each["costs"]]
        said += [each["answer"] for answers in summary.values() for each in answers]
        for finding in (section["finding"] for section in game["sections"]):
            said += [finding["answer"], *finding["notes"]]
            said += [each["title"] for each in (*finding["pictures"], *finding["tables"])]
        assert [text for text in said if text not in drawn] == []
