"""Programs and files made with a released balancelab must go on working."""

import gzip
import json
import tomllib
from pathlib import Path

import pytest

import balancelab
from tests.released import surface

HERE = Path(__file__).parent
RELEASED = json.loads((HERE / "surface.json").read_text("utf-8"))
SETTINGS_FILES = sorted(HERE.glob("format-*/*.toml"))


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


def test_questions_thresholds_and_fields_of_the_report():
    report = json.loads((HERE.parents[1] / "results/report.json").read_text("utf-8"))
    assert missing(RELEASED["report"], surface.report_fields(report)) == []
    assert missing(RELEASED["thresholds"], report["reports"][0]["verdict"]["thresholds"]) == []


@pytest.mark.parametrize("file", SETTINGS_FILES, ids=lambda file: file.stem)
def test_settings_files_open_with_their_measurements(file):
    result = balancelab.to_json(balancelab.play(file, games=200, seed=1))
    measured = tomllib.loads(file.read_text("utf-8")).get("measured", {}).get("values", {})
    assert bool(measured) == file.stem.startswith("fitted")
    assert {key: result["settings"][key] for key in measured} == measured
    assert {result["origins"][key] for key in measured} <= {"measured"}


def test_a_saved_report_is_drawn_whole(command, tmp_path):
    saved = gzip.decompress((HERE / "format-1/report.json.gz").read_bytes())
    (tmp_path / "report.json").write_bytes(saved)
    assert command("report --redraw report.json --out again").status == 0
    drawn = (tmp_path / "again/report.md").read_text("utf-8").replace("\\", "")
    for game in json.loads(saved)["reports"]:
        assert game["verdict"]["reasons"][0] in drawn
        for section in game["sections"]:
            assert section["finding"]["answer"] in drawn
