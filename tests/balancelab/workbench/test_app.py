"""The application through Flask's test client: whom it answers, its limits, and its figures."""

import html
import io
import json
import re
import tarfile
import threading
import time
import zipfile
from functools import partial
from pathlib import Path

import pytest

from balancelab.workbench import answers, create_app, hand_over, measure
from balancelab.workbench.answers import habits
from balancelab.workbench.runs import Run, Runs
from sim.config.annotations import wanted_ranges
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
def visitor(tmp_path, short_runs):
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
        assert (
            visitor.post("/durdle/decide/compare", one=f"version {name}", other="now").status_code
            == 400
        )
    assert visitor.client.get("/durdle/hand-over/kit/../../../../other.toml").status_code == 404
    visitor.post("/durdle/measure/choose", file="../../../other.toml")
    assert "other.toml" not in visitor.read("/durdle/measure/")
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
    visitor.post("/durdle/decide/threshold/stalled", value="37", unit="%", seen="")
    visitor.post("/durdle/decide/check", quick="on")
    page = words(visitor.read("/durdle/decide/"))
    flags = f"--quick --tables 2 --games 100 --seed {SEED} --threshold stalled=0.37 --json"
    checked = command(f"check {visitor.root / 'durdle.toml'} {flags}").json
    sentences = [each["sentence"] for each in (checked["criteria"] | checked["character"]).values()]
    assert len(sentences) > 5
    assert [sentence for sentence in sentences if sentence not in page] == []
    assert ("37 games in 100" in page, "before your last change" in page) == (True, False)
    visitor.post("/durdle/decide/threshold/stalled", value="", seen="0.37")
    assert "before your last change" in visitor.read("/durdle/decide/")


def test_a_threshold_keeps_the_users_remarks_and_is_not_overwritten_unseen(visitor):
    visitor.read("/durdle/decide/")
    (file := visitor.root / "durdle-thresholds.toml").write_text("# For the pub\nWait = 2\n")
    address = "/durdle/decide/threshold/wait"
    assert visitor.post(address, value="5", seen="").status_code == 409
    assert visitor.post(address, value="long", seen="2.0").status_code == 400
    assert visitor.post(address, value="5", seen="2.0").status_code == 200
    assert file.read_text() == "# For the pub\nWait = 5.0\nformat = 1\n"


def test_a_file_can_be_read_another_way_and_its_spins_join_the_stopwatchs_once(visitor):
    address = "/countermand/measure/"
    visitor.set("countermand", {"max_turns": "6"})
    visitor.upload("countermand", "a.csv", b"Ann,Bo\n7.5,9.2\n8.1,6.6\n6.9,8.4\n")
    assert "“Coin”" in words(visitor.read(address))
    visitor.post(f"{address}answer", coin="Bo")
    times = re.findall(r'name="seconds" value="(.+?)"', visitor.read(address))
    assert [visitor.post(f"{address}spin", seconds=times).status_code for _ in "12"] == [200, 400]
    visitor.post(f"{address}strike", file="stopwatch.txt", line=2)
    assert "Seconds, in order: 9.2, 8.4." in visitor.read(address)


def test_striking_out_a_third_of_the_spins_leaves_the_rest_readable(visitor):
    visitor.set("countermand", {"max_turns": "6"})
    times = [f"{7 + spin * 7 % 12 / 4:.2f}" for spin in range(12)]
    visitor.post("/countermand/measure/spin", seconds=times)
    for line in (0, 3, 4, 9):
        visitor.post("/countermand/measure/strike", file="stopwatch.txt", line=line + 1)
    assert "8 spins" in visitor.read("/countermand/measure/")


def test_the_answer_to_a_question_about_a_slip_strikes_it_out(visitor):
    address = "/countermand/measure/"
    visitor.set("countermand", {"max_turns": "6"})
    visitor.upload("countermand", "mine 1, 2.txt", b"7.1\n8.2\n76000\n8.6\n6.7\n")
    [answer] = re.findall(r'name="strike" value="(.+?)"', visitor.read(address))
    visitor.post(f"{address}answer", strike=html.unescape(answer))
    page = visitor.read(address)
    assert ("7.1, 8.2, 8.6, 6.7." in page, "Bring back line 3" in page) == (True, True)


def test_a_solver_shows_its_stage_and_can_be_stopped_and_started_again(visitor, monkeypatch):
    solving, card_in_use = threading.Event(), answers.card_in_use

    def endless(session, settings):
        while True:
            session.runner.progress(0.0, "Solving for two players")
            solving.set()
            time.sleep(0.01)

    monkeypatch.setattr(answers, "card_in_use", endless)
    monkeypatch.setattr(Run, "seconds", 5)
    visitor.client.get("/durdle/")
    solving.wait()
    assert "Solving for two players" in visitor.client.get("/durdle/").text
    visitor.post("/durdle/stop/picture Your game")
    assert "Start again" in visitor.read("/durdle/")
    monkeypatch.setattr(answers, "card_in_use", card_in_use)
    visitor.post("/durdle/stop/picture Your game", again=1)
    assert "In a duel, good players" in visitor.read("/durdle/")


def test_a_run_that_a_restart_cut_short_is_owned_up_to(visitor, monkeypatch):
    monkeypatch.setattr(Runs, "start", lambda *_: None)
    visitor.post("/durdle/decide/check")
    assert "The last run did not finish" in visitor.read("/durdle/decide/")


def test_a_playtest_is_planned_and_judged_and_a_columns_role_can_be_corrected(visitor):
    address = "/durdle/measure/"
    visitor.post(f"{address}plan")
    games = "".join(f"{game},A,{60 + game},{game % 3 + 4}\n" for game in range(1, 13))
    visitor.upload("durdle", "log.csv", f"Game,Winner,Rounds,Sandglass\n{games}".encode())
    page = words(visitor.read(address))
    assert f"For rule set {load_settings('durdle').mark}" in page
    assert "model is off" in page
    visitor.post(f"{address}answer", heading="Sandglass", was="", now="minutes")
    assert 'value="minutes" selected' in visitor.read(address)


def test_good_play_is_put_as_how_often_to_durdle_and_what_goes_unused():
    shares = {"Q1": 0, "Q2": 0, "Q3": 0.001, "Q4": 0.25, "Q5": 0.7, "D1": 0, "D5": 0.05}
    assert (
        habits(shares) == "Durdle about 1 round in 20, and leave Quick 1 to 3 and Durdle 1 unused"
    )
    assert habits({"Q6": 0.99, "D1": 0.01}) == "spend nearly every round on Quick 6"
    assert habits({"Q1": 0.6, "D1": 0.4}) == "Durdle about 40 rounds in 100, and use every number"


def test_a_folder_written_by_version_0_1_opens_whole(visitor):
    with tarfile.open(Path(__file__).parents[2] / "released/format-1/workbench.tar.xz") as packed:
        old = {visitor.root / f.name: packed.extractfile(f).read() for f in packed if f.isfile()}
    for path, content in old.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    page = words(visitor.read("/durdle/"))
    assert ("Starting life 6" in page, "Damage from a match: 2 * attack" in page) == (True, True)
    page = visitor.read("/durdle/decide/")
    assert re.search(r'id="threshold-wait"[^>]* value="4"', page)
    page = visitor.read("/durdle/hand-over/")
    assert ("Example Games" in page, "Make the kit again" in page) == (True, True)
    sheet = "kit/a4/durdle-rules.pdf"
    assert sheet in page
    assert visitor.client.get(f"/durdle/hand-over/{sheet}").data in old.values()
    page = visitor.read("/countermand/measure/")
    assert all(text in page for text in ("Bring back 31.00", "In your settings", "Bring back chip"))
    assert "Each catch costs one card more." in visitor.read("/countermand/hand-over/")
    assert all(path.read_bytes() == content for path, content in old.items())

    for address, form in [
        ("/durdle/decide/bring-back", {"name": "Spare"}),
        ("/durdle/undo", {}),
        ("/durdle/decide/open", {"name": "Tuesday's card"}),
        ("/countermand/decide/open", {"name": "Before the coin"}),
    ]:
        assert visitor.post(address, **form).status_code == 200
    assert load_settings(visitor.root / "countermand.toml").origin("spin.median") == "measured"


def test_a_measurement_is_the_commands_and_outlasts_a_reset(visitor, command, tmp_path):
    for seconds in ("7.1", "31", "8.4", "6.9", "9.5"):
        visitor.post("/countermand/measure/spin", seconds=seconds)
    assert (
        visitor.post("/countermand/measure/strike", file="stopwatch.txt", line=9).status_code == 400
    )
    visitor.post("/countermand/measure/strike", file="stopwatch.txt", line=2)
    visitor.set("countermand", {"max_turns": "6"})
    assert "4 spins" in visitor.read("/countermand/measure/")
    visitor.post("/countermand/measure/use", file="stopwatch.txt")
    assert "In your settings" in visitor.read("/countermand/measure/")
    visitor.post("/countermand/reset")
    (tmp_path / "spins.txt").write_text("7.1\n8.4\n6.9\n9.5\n")
    fitted = command("fit spins.txt --json").json["fitted"]
    saved = load_settings(visitor.root / "countermand.toml")
    assert saved.measured == fitted
    assert saved.given == fitted | {"max_turns": 6}


def test_the_other_games_log_is_refused(visitor):
    log = (measure.SAMPLES / "spins-example.csv").read_bytes()
    visitor.upload("durdle", "spins.csv", log)
    page = visitor.read("/durdle/measure/")
    assert "could not be read" in page
    assert "Use in my settings" not in page


def test_users_text_stays_text(visitor):
    visitor.set("durdle", {"life": "4", "wording.life": TAG, "kit.studio": TAG})
    visitor.set("countermand", {"max_turns": "6"})
    visitor.upload("countermand", f"{TAG}.txt", f"7.5\n{TAG}\n9.1\n6.4\n".encode())
    visitor.post("/durdle/decide/keep", name=TAG)
    address = "/countermand/measure/"
    pages = [
        visitor.read(each)
        for each in ("/durdle/", "/durdle/feel/", "/durdle/decide/", "/durdle/hand-over/", address)
    ]
    (visitor.root / "durdle.toml").write_text(TAG)
    for page in [*pages, visitor.read("/durdle/")]:
        assert "&lt;img" in page
        assert "<img" not in page


def test_a_watched_game_has_the_players_names_and_the_chosen_unit(visitor):
    def watched():
        visitor.read("/countermand/feel/")
        page = visitor.client.get("/countermand/feel/replay").text
        film = json.loads(re.search(r'application/json">(.+?)</script>', page)[1])
        scenes = ([each["heading"], *each["lines"], *each["outcome"]] for each in film["scenes"])
        return film["stage"]["badges"], " ".join(map(" ".join, scenes))

    visitor.set("countermand", {"cards": "12", "height": "177.8", "table.gap": "2.54"})
    badges, told = watched()
    assert (badges, "Player 2 plays" in told, "178 cm tall" in told) == (["P1", "P2"], True, True)
    visitor.post("/countermand/hand-over/name", seat="p2", value="Samira")
    visitor.client.set_cookie("units", "in")
    badges, told = watched()
    assert (badges, re.findall(r"\bp\d\b| cm\b|Player 2", told)) == (["P1", "Sam"], [])
    assert all(text in told for text in ("Samira plays", "70 in tall", "lie 1 in apart"))


@pytest.mark.parametrize(
    "aims",
    ['[want]\nminutes = "..5" # lunch', 'want = {minutes = "..5"}', 'want = ["minutes=..5"]'],
)
def test_an_aim_joins_those_of_the_file_in_any_form(visitor, aims):
    def saved():
        return wanted_ranges(load_settings(file).annotations)

    visitor.read("/durdle/decide/")
    (file := visitor.root / "durdle.toml").write_text(f'game = "durdle"\n{aims}\n')
    visitor.post("/durdle/decide/keep", name="Old")
    visitor.post("/durdle/decide/aim", measure="draws", most="5")
    assert saved() == {"minutes": "..5", "draws": "..5%"}
    assert ("lunch" in aims) == ("lunch" in file.read_text())
    visitor.post("/durdle/decide/open", name="Old")
    assert saved() == {"minutes": "..5", "draws": "..5%"}


def test_the_kit_is_marked_once_the_rules_have_moved_on(visitor):
    assert visitor.client.get("/durdle/hand-over/kit.zip").status_code == 404
    visitor.set("durdle", {"buyers.players": "2"})
    visitor.post("/durdle/hand-over/kit")
    assert "before your last change" not in visitor.read("/durdle/hand-over/")
    packed = zipfile.ZipFile(io.BytesIO(visitor.client.get("/durdle/hand-over/kit.zip").data))
    sheets = {name for name in packed.namelist() if name.endswith((".pdf", ".svg"))}
    visitor.set("durdle", {"life": "4"})
    page = visitor.read("/durdle/hand-over/")
    assert "before your last change" in page
    assert set(re.findall(r"/kit/([^?]+)\?download", page)) == sheets != set()


def test_the_report_follows_the_thresholds_and_is_marked_once_they_move(visitor, monkeypatch):
    monkeypatch.setattr(hand_over, "report", partial(hand_over.report, questions=["playtests"]))
    visitor.post("/durdle/decide/threshold/wait", value="7", seen="")
    visitor.post("/durdle/hand-over/report", quick="on")
    page = visitor.read("/durdle/hand-over/")
    assert ("report.html" in page, "before your last change" in page) == (True, False)
    assert "wait=7" in visitor.client.get("/durdle/hand-over/report/report.json").json["remake"]
    visitor.post("/durdle/decide/threshold/wait", value="8", seen="7.0")
    assert "before your last change" in visitor.read("/durdle/hand-over/")
