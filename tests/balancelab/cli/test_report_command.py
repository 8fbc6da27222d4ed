"""One whole report, on small rules from a file in a private folder, read as it would be sent."""

import io
import json
import re

import pypdf
import pytest

import balancelab
from balancelab.output.pages.report import report_files
from balancelab.output.pages.saved import read_report
from tests.sentences import assert_reads_well

RULES = """\
game = "countermand"
cards = 20
penalty = 1
turn_limit = 30
only = "numbers"
keep = ["start"]
"""
BOT = """\
import balancelab

class Steady(balancelab.CountermandStrategy):
    def keep_going(self, turn):
        return turn.flips < 6
"""
LIMITS = {"fair": 0.5, "shorter_player": 0, "first_turn_wins": 1, "stopping": 0.1, "tables": 0.5}
SMALL = {"depth": "quick", "games": 300, "tables": 8, "thresholds": LIMITS, "seed": 1}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    private = tmp_path_factory.mktemp("Private client")
    (private / "mine.toml").write_text(RULES)
    stages = []
    balancelab.report(
        private / "mine.toml",
        out=private / "out",
        progress=lambda *told: stages.append(told),
        **SMALL,
    )
    assert {share for share, _ in stages} == {0}  # named stages, and no estimate
    return private / "out"


@pytest.fixture(scope="module")
def game(folder):
    return read_report(folder / "report.json")["reports"][0]


def all_text(folder):
    texts = [
        file.read_text("utf-8")
        for file in folder.rglob("*")
        if file.suffix in (".md", ".json", ".csv", ".html")
    ]
    for file in folder.glob("*.pdf"):
        texts += [
            page.extract_text() for page in pypdf.PdfReader(io.BytesIO(file.read_bytes())).pages
        ]
    return "\n".join(texts)


def test_the_advice_follows_the_files_keep_and_only(game):
    assert list(game["verdict"]["changes"]) == ["penalty"]


def test_each_short_answer_is_its_evidence_word_for_word_under_both_rule_sets(game):
    sections = {section["key"]: section for section in game["sections"]}
    assert list(sections) == ["going_first", "penalty", "remarks", "character", "guesses"]
    for short in (*game["summary"]["answers"], *game["summary"]["remarks"]):
        section = sections[short["evidence"]]
        advised, given = (
            section[rules]["briefs"].get(short["question"], section[rules]["answer"])
            for rules in ("advised", "finding")
        )
        assert short["answer"] == advised
        assert (short["as_given"] == "the same.") == (given == advised)
        assert short["as_given"].split(". ")[0] in f"{given} the same."
        assert_reads_well(advised)
    assert [each["about"] for each in sections["penalty"]["finding"]["problems"]] == ["stopping"]


def test_the_advised_answers_are_those_of_the_advised_rules(folder, game):
    changes = game["verdict"]["changes"]
    alone = balancelab.report(
        folder.parent / "mine.toml", questions=["remarks"], set=changes, **SMALL
    )
    [section] = balancelab.to_json(alone)["reports"][0]["sections"]
    [whole] = [each for each in game["sections"] if each["key"] == "remarks"]
    assert section["finding"]["tables"] == whole["advised"]["tables"] != whole["finding"]["tables"]
    assert alone.reports[0].mark == game["verdict"]["proposals"][0]["mark"] != game["mark"]
    assert game["replay"]["settings"]["penalty"] == changes["penalty"]


def test_the_pages_name_moved_thresholds_and_never_say_as_written(folder):
    page = (folder / "report.md").read_text("utf-8")
    assert "stopping from 0.05 to 0.1" in page.partition("the evidence")[0]
    assert not re.search("as written", page, re.IGNORECASE)


def test_it_is_redrawn_from_its_json_alone(folder):
    redrawn = report_files(json.loads((folder / "report.json").read_text("utf-8")))
    assert redrawn["report.html"] == (folder / "report.html").read_text("utf-8")


def test_no_file_holds_a_folder_of_the_senders(folder):
    assert "report mine.toml" in all_text(folder)
    assert "Private" not in all_text(folder)


def test_a_strategy_file_is_named_without_its_folder(tmp_path):
    (bots := tmp_path / "Private client").mkdir()
    (bots / "bots.py").write_text(BOT)
    rules = {"cards": 12, "p2.strategy": f"{bots / 'bots.py'}:Steady"}
    balancelab.report("countermand", questions=["length"], set=rules, games=20, out=tmp_path / "r")
    assert "bots.py:Steady" in all_text(tmp_path / "r")
    assert "Private" not in all_text(tmp_path / "r")
