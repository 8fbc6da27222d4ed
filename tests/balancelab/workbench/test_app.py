"""The application through Flask's test client: whom it answers, its limits, and its figures."""

import html
import io
import math
import re
import zipfile
from functools import partial

import pytest

from balancelab.workbench import hand_over, measure, try_a_rule
from balancelab.workbench.runs import Runs
from balancelab.workbench.server import create_app
from sim.config.settings_file import load_settings

SEED = 7
TAG = '"><img src=x onerror=alert(1)>'


class Visitor:
    """Does what the page's script does."""

    def __init__(self, root):
        self.root, self.runs = root, Runs()
        self.client = create_app(root, self.runs, SEED, threads=1).test_client()

    def read(self, address):
        """The page, once nothing on it is still being worked out."""
        page = self.client.get(address)
        while 'data-busy="true"' in page.text:
            page = self.client.get(
                address, headers={"X-News": page.headers["X-News"], "X-Busy": "1"}
            )
        assert page.status_code == 200
        return page.text

    def post(self, address, **data):
        page = self.client.get(f"/{address.split('/')[1]}/hand-over/").text
        revision = re.search(r'data-revision="(\w+)"', page)[1]
        return self.client.post(address, data=data, headers={"X-Revision": revision})

    def set(self, game, changes):
        for key, value in changes.items():
            assert self.post(f"/{game}/set", key=key, value=value).status_code == 200

    def upload(self, game, name, content):
        return self.post(f"/{game}/measure/upload", file=(io.BytesIO(content), name))


def words(page):
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", page)).split())


@pytest.fixture
def visitor(tmp_path, monkeypatch):
    monkeypatch.setattr(try_a_rule, "SHARPER_GAMES", (600, 1_000))
    monkeypatch.setattr(try_a_rule, "MOST_SECONDS", math.inf)
    visitor = Visitor(tmp_path / "work")
    yield visitor
    visitor.runs.stop_all()


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "games.example"},
        {"Host": "localhost.games.example"},
        {"Origin": "http://games.example"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_hosts_and_sites_are_refused(visitor, headers):
    visitor.set("durdle", {"life": "7"})
    revision = visitor.post("/durdle/set", key="life", value="7").json["revision"]
    for address in ("/", "/durdle/hand-over/settings", "/static/workbench.js"):
        refusal = visitor.client.get(address, headers=headers)
        assert refusal.status_code == 403
        assert str(visitor.root) not in refusal.text
    sent = visitor.client.post("/durdle/reset", headers={"X-Revision": revision, **headers})
    assert sent.status_code == 403
    assert load_settings(visitor.root / "durdle.toml")["life"] == 7


def test_a_plain_form_cannot_post(visitor):
    assert visitor.client.post("/countermand/measure/spin", data={"seconds": 9}).status_code == 403


def test_no_request_reaches_outside_the_folder(visitor, tmp_path):
    (tmp_path / "other.toml").write_text('game = "durdle"\nlife = 77')
    for name in ("../../../other", str(tmp_path / "other")):
        assert visitor.post("/durdle/decide/open", name=name).status_code == 400
        assert visitor.post("/durdle/decide/remove", name=name).status_code == 400
        assert visitor.post("/durdle/decide/compare", one=name, other=":now").status_code == 400
    assert visitor.client.get("/durdle/hand-over/kit/../../../../other.toml").status_code == 404
    assert "other.toml" not in visitor.read("/durdle/measure/?file=../../../other.toml")
    visitor.upload("durdle", "../../../other.toml", b"mine")
    assert (visitor.root / "measurements/durdle/other.toml").read_text() == "mine"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["other.toml", "work"]
    assert "77" in (tmp_path / "other.toml").read_text()


def test_uploads_have_limits_and_replace_nothing(visitor, monkeypatch):
    too_large = visitor.upload("countermand", "big.txt", b"9.1\n" * 1_500_000)
    assert (too_large.status_code, "5 MB" in too_large.json["error"]) == (413, True)
    monkeypatch.setattr(measure, "MAX_FILES", 2)
    for content in (b"one", b"two", b"one"):
        assert visitor.upload("countermand", "spins.txt", content).status_code == 200
    assert "limit is 2" in visitor.upload("countermand", "spins.txt", b"three").json["error"]
    kept = {path.name: path.read_text() for path in visitor.root.glob("measurements/*/*")}
    assert kept == {"spins.txt": "one", "spins (2).txt": "two"}


@pytest.mark.parametrize(
    ("game", "changes", "line"),
    [
        ("countermand", {"start": "20", "penalty": "1+caught_before"}, "first player wins"),
        ("durdle", {"p2.life": "7", "damage.match": "3*attack"}, "p1 wins"),
    ],
)
def test_the_figures_are_the_commands(visitor, command, game, changes, line):
    visitor.set(game, changes)
    page = words(visitor.read(f"/{game}/"))
    for label, row in (
        (line.replace("p1", "player 1"), line),
        ("a typical game", "minutes, median"),
    ):
        figures = []
        for rules in (game, visitor.root / f"{game}.toml"):
            printed = command(f"play {rules} --games 1000 --seed {SEED}").out
            found = re.search(rf"^  {row}.*  (\S+) \((.+)\)$", printed, re.MULTILINE)
            figures.append(f"{found[1]} {found[2]}")
        assert figures[0] != figures[1]
        assert f"{label} {' '.join(figures)}" in page.lower()


def test_the_check_is_the_commands(visitor, command):
    visitor.set("durdle", {"buyers.players": "2", "life": "6"})
    visitor.post("/durdle/decide/line/stalled", value="37", unit="%", seen="")
    visitor.post("/durdle/decide/check", quick="on")
    page = words(visitor.read("/durdle/decide/"))
    flags = f"--quick --seed {SEED} --threshold stalled=0.37 --json"
    checked = command(f"check {visitor.root / 'durdle.toml'} {flags}").json
    sentences = [checked["headline"], *(each["sentence"] for each in checked["criteria"].values())]
    assert len(sentences) > 5
    assert [sentence for sentence in sentences if sentence not in page] == []
    assert ("37 games in 100" in page, "before your last change" in page) == (True, False)
    visitor.post("/durdle/decide/line/stalled", value="", seen="0.37")
    assert "before your last change" in visitor.read("/durdle/decide/")


def test_a_threshold_keeps_the_users_remarks_and_is_not_overwritten_unseen(visitor):
    visitor.read("/durdle/decide/")
    (file := visitor.root / "durdle-thresholds.toml").write_text("# For the pub\nWait = 2\n")
    address = "/durdle/decide/line/wait"
    assert visitor.post(address, value="5", seen="").status_code == 409
    assert visitor.post(address, value="long", seen="2.0").status_code == 400
    assert visitor.post(address, value="5", seen="2.0").status_code == 200
    assert file.read_text() == "# For the pub\nWait = 5.0\n"


def test_a_file_can_be_read_another_way_and_its_spins_struck_out(visitor):
    visitor.set("countermand", {"max_turns": "6"})
    address = visitor.upload("countermand", "a.csv", b"Ann,Bo\n7.5,9.2\n8.1,6.6\n6.9,8.4\n").json[
        "go"
    ]
    assert "pick one with “Coin”" in words(visitor.read(address))
    assert "cannot be" in visitor.read(f"{address}&far=far")
    times = re.findall(r'name="seconds" value="(.+?)"', visitor.read(f"{address}&coin=Bo"))
    visitor.post("/countermand/measure/spin", seconds=times)
    visitor.post("/countermand/measure/strike", line=1, seconds="6.60")
    assert "Seconds, in order: 9.2, 8.4." in visitor.read("/countermand/measure/")


def test_the_written_rules_can_be_played_at_the_users_table():
    mine = load_settings("durdle", {"players": 4, "strategy": "wary", "life": 6, "upset": 3})
    assert try_a_rule.as_written(mine, like_for_like=False).given == {"players": 4}
    assert try_a_rule.as_written(mine, True).given == {"players": 4, "strategy": "wary"}


def test_a_measurement_is_the_commands_and_outlasts_a_reset(visitor, command, tmp_path):
    for seconds in ("7.1", "31", "8.4", "6.9", "9.5"):
        visitor.post("/countermand/measure/spin", seconds=seconds)
    assert visitor.post("/countermand/measure/strike", line=0, seconds="31.00").status_code == 400
    visitor.post("/countermand/measure/strike", line=1, seconds="31.00")
    visitor.set("countermand", {"max_turns": "6"})
    assert "4 spins" in visitor.read("/countermand/measure/")
    visitor.post("/countermand/measure/use")
    assert "In your settings" in visitor.read("/countermand/measure/")
    visitor.post("/countermand/reset")
    (tmp_path / "spins.txt").write_text("7.1\n8.4\n6.9\n9.5\n")
    fitted = command("fit spins.txt --json").json["fitted"]
    saved = load_settings(visitor.root / "countermand.toml")
    assert saved.given == saved.measured == fitted


def test_the_other_games_log_is_refused(visitor):
    log = (measure.SAMPLES / "spins-example.csv").read_bytes()
    page = visitor.read(visitor.upload("durdle", "spins.csv", log).json["go"])
    assert "could not be read" in page
    assert "Use in my settings" not in page


def test_users_text_stays_text(visitor):
    visitor.set("durdle", {"life": "4", "wording.life": TAG, "kit.studio": TAG})
    visitor.set("countermand", {"max_turns": "6"})
    address = visitor.upload("countermand", f"{TAG}.txt", f"7.5\n{TAG}\n9.1\n6.4\n".encode()).json[
        "go"
    ]
    pages = [
        visitor.read(each) for each in ("/durdle/", "/durdle/feel/", "/durdle/hand-over/", address)
    ]
    (visitor.root / "durdle.toml").write_text(TAG)
    for page in [*pages, visitor.read("/durdle/")]:
        assert "&lt;img" in page
        assert "<img" not in page


def test_the_kit_is_marked_once_the_rules_have_moved_on(visitor):
    assert visitor.client.get("/durdle/hand-over/kit.zip").status_code == 404
    visitor.post("/durdle/hand-over/kit", p1="Sam")
    assert "before your last change" not in visitor.read("/durdle/hand-over/")
    packed = zipfile.ZipFile(io.BytesIO(visitor.client.get("/durdle/hand-over/kit.zip").data))
    sheets = {name for name in packed.namelist() if name.endswith(".pdf")}
    visitor.set("durdle", {"life": "4"})
    page = visitor.read("/durdle/hand-over/")
    assert "before your last change" in page
    assert set(re.findall(r"/kit/([^?]+)\?download", page)) == sheets != set()


def test_the_report_follows_the_thresholds_and_is_marked_once_they_move(visitor, monkeypatch):
    monkeypatch.setattr(hand_over, "report", partial(hand_over.report, questions=["playtests"]))
    visitor.post("/durdle/decide/line/wait", value="7", seen="")
    visitor.post("/durdle/hand-over/report", quick="on")
    page = visitor.read("/durdle/hand-over/")
    assert ("report.html" in page, "before your last change" in page) == (True, False)
    assert "wait=7" in visitor.client.get("/durdle/hand-over/report/report.json").json["remake"]
    visitor.post("/durdle/decide/line/wait", value="8", seen="7.0")
    assert "before your last change" in visitor.read("/durdle/hand-over/")
