import copy
import csv
import io
import json
import re

import pytest

from balancelab import InputError, replay, to_json
from balancelab.output.narration import film
from balancelab.output.pages import saved
from balancelab.output.pages.report import code, escaped, report_files
from balancelab.output.pages.saved import read_report
from tests.balancelab.output.sample_report import report_json

FINDING = ("reports", 0, "sections", 0, "finding")
CHART = (*FINDING, "pictures", 0)


@pytest.fixture(scope="module")
def data():
    return report_json()


@pytest.fixture(scope="module")
def files(data):
    return report_files(data)


def save(folder, data, where=(), value=None):
    """The report as a file, with `value` put at the keys `where`."""
    part = data = copy.deepcopy(data)
    for key in where[:-1]:
        part = part[key]
    if where:
        part[where[-1]] = value
    (folder / "report.json").write_text(json.dumps(data))
    return folder / "report.json"


def test_the_markdown_links_every_other_file(files):
    assert "charts/countermand-things-2.png" in files
    assert "data/countermand-words.csv" not in files  # it has no numbers
    linked = set(re.findall(r"(?<!\\)\]\(([\w/.-]+)\)", files["report.md"]))
    assert linked == files.keys() - {"report.md"}


def test_both_rule_sets_stand_side_by_side_and_each_figure_names_its_own(files):
    advised, given = "Advised rules (K7M2Q)", "Your rules (W3N8R)"
    rows = csv.DictReader(io.StringIO(files["data/countermand-paired.csv"]))
    assert [(row["row"], row["column"], row["value"]) for row in rows] == [
        *(("4", given, "0.6"), ("5", advised, "0.5"), ("8", advised, "0.5"), ("8", given, "0.6")),
        *(("5 rows", advised, "2.5"), ("8 rows", advised, "4.0")),
        *(("8 rows", given, "4.8"), ("4 rows", given, "2.4")),
    ]
    page = files["report.md"]
    assert page.index(f"**{advised}:** It wins 50%.") < page.index(f"**{given}:** It wins 60%.")
    assert page.count("For both.") == 1
    assert f"**{given}:** Only at 0.6." in page
    lone = csv.DictReader(io.StringIO(files["data/countermand-charts.csv"]))
    assert all(row["table"].startswith(given) for row in lone)


def test_a_saved_report_is_redrawn_byte_for_byte(data, files, tmp_path):
    save(tmp_path, data)
    assert report_files(read_report(tmp_path / "report.json")) == files


def test_two_rule_sets_of_one_game_keep_their_own_files(data):
    game = data["reports"][0] | {"sections": data["reports"][0]["sections"][2:3]}
    names = report_files(data | {"reports": [game, game]}).keys()
    assert {"countermand-summary.pdf", "countermand-2-summary.pdf"} <= names


def test_the_csv_has_each_figure_whole_and_no_formula(files):
    rows = list(csv.DictReader(io.StringIO(files["data/countermand-charts.csv"])))
    length = {row["row"]: list(row.values())[3:] for row in rows if "Length" in row["table"]}
    assert length["0"] == ["3.25", "3.2", "3.3", "2.5", "4.5", "900", "0.0", "number"]
    assert length["8"] == ["past the cap", "", "", "", "", "900", "0.75", "number"]
    cells = {cell for row in rows for cell in row.values()}
    assert "'=1+1" in cells
    assert "=1+1" not in cells


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ('<b>Al & "Bo"</b>', r'\<b\>Al & "Bo"\</b\>'),
        ("$x^$ [red](y) a|b &lt;", r"\$x^\$ \[red\](y) a\|b \&lt;"),
        ("_flip_time_ *x*", r"\_flip_time\_ \*x\*"),
        ("1. one\n\n# two", r"1\. one \# two"),
        ("- 59.5% (59.3 to 59.7)", r"\- 59.5% (59.3 to 59.7)"),
    ],
)
def test_text_stays_text_in_markdown(text, shown):
    assert escaped(text) == shown


def test_no_tag_of_a_users_reaches_the_markdown(files):
    assert code("a `b`\nc") == "`` a `b` c ``"
    outside_code = re.sub(r"`` .* ``", "", files["report.md"])
    assert set(re.findall(r"(?<!\\)</?(\w+)", outside_code)) == {"details", "summary"}


@pytest.mark.parametrize(
    ("where", "value", "message"),
    [
        (("format",), 2, "has format 2"),
        (("command",), "play", "not a saved report"),
        (("reports",), None, "reports should be a valid list"),
        (("reports", 0, "verdict", "call"), "maybe", "call should be 'print', "),
        (("reports", 0, "sections", 0, "key"), "../../up", "a-z, 0-9"),
        (("reports", 0, "replay", "turns"), [{}], "replay should be"),
        (("reports", 1, "replay", "lives"), "ten", "replay should be"),
        ((*CHART, "x"), [1], "a figure for each x"),
        ((*CHART, "x", 0), float("inf"), "finite"),
        ((*CHART, "series", 0, "figures", 0, "value"), float("nan"), "value should be a finite"),
        (
            (*CHART, "series", 0, "figures", 0, "low"),
            "few",
            r"figures\[0\].low should be a valid n",
        ),
        (("reports", 0, "inputs", 0), {}, r"inputs\[0\].key should be present"),
        ((*FINDING, "tables", 0, "rows", 0), [], "as long as its columns"),
        (("reports", 0, "sections", 1, "finding", "pictures", 0, "width"), 0, "with a size"),
    ],
)
def test_an_edited_report_is_refused_with_the_place(data, tmp_path, where, value, message):
    with pytest.raises(InputError, match=message):
        read_report(save(tmp_path, data, where, value))


@pytest.mark.parametrize("content", ['{"format": 1, "comm', "[" * 100_000, "[]", ""], ids=len)
def test_a_damaged_file_is_refused(tmp_path, content):
    (tmp_path / "report.json").write_text(content)
    with pytest.raises(InputError, match="run the report again"):
        read_report(tmp_path / "report.json")


def test_a_huge_file_is_refused(data, tmp_path, monkeypatch):
    monkeypatch.setattr(saved, "MOST_BYTES", 1000)
    with pytest.raises(InputError, match="larger than the limit"):
        read_report(save(tmp_path, data))


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"caught_card": "counts", "forget": 0.3, "strategy": "greedy"},
        {"caught_when": "lifting", "penalty_per": "hand", "strategy": "greedy", "win": "clean"},
    ],
)
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_cards_on_the_page_add_up_to_the_kernels_count(changes, seed):
    for scene in film(to_json(replay("countermand", set=changes, seed=seed)))["scenes"]:
        assert [scene["owners"].count(seat) for seat in "12"] == scene["held"]


def test_a_long_game_keeps_its_opening_and_its_end(data):
    told = data["reports"][0]["replay"]
    whole, short = film(told)["scenes"], film(told, most_lines=40)["scenes"]
    assert short[:2] + short[-2:] == whole[:2] + whole[-2:]
    assert short[-3]["heading"].startswith(f"{len(whole) - len(short) + 1} steps are left out")
