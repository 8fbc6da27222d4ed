"""The workbench in a real browser: by mouse on a laptop, and by keyboard on a phone's width.

Each test has a server of its own, and waits for what it expects to see, never for a time.
"""

import logging
import re
import subprocess
import sys
import threading

import pytest
from pypdf import PdfReader
from werkzeug.serving import make_server

from balancelab.workbench import create_app
from balancelab.workbench.runs import Runs
from sim.config.settings_file import load_settings
from tests.balancelab.output.conftest import browser  # noqa: F401

WAYS = {"mouse": {"width": 1280, "height": 800}, "keyboard": {"width": 360, "height": 700}}
PATIENCE_MS = 180_000  # a first run compiles
SIDEWAYS = "document.documentElement.scrollWidth > innerWidth"
DUELS = 'life = 6\nquick = "1-3"\ndurdle = "1-3"\nbuyers.players = 2\n'
SHORT = "max_turns = 6\n"


class Server:
    """In this process, where a test can shorten its runs."""

    def __init__(self, place):
        self.place, self.folder = place, place / "balancelab-workbench"
        self.start(0)
        self.address = f"http://127.0.0.1:{self.port}"

    def start(self, port):
        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        self.runs = Runs()
        app = create_app(self.folder, self.runs, seed=1, threads=1)
        self.server = make_server("127.0.0.1", port, app, threaded=True)
        self.port = self.server.port
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def kill(self):
        self.runs.stop_all()
        self.server.shutdown()
        self.server.server_close()

    def write(self, game, text):
        self.folder.mkdir(exist_ok=True)
        (self.folder / f"{game}.toml").write_text(f'game = "{game}"\n{text}')

    def saved(self, game):
        return load_settings(self.folder / f"{game}.toml")


class Command(Server):
    """The command itself, as a user starts it."""

    def command(self, port):
        options = ["--no-browser", "--threads", "1", "--port", str(port)]
        return [sys.executable, "-m", "balancelab", "workbench", *options]

    def start(self, port):
        self.process = subprocess.Popen(
            self.command(port), cwd=self.place, stdout=subprocess.PIPE, text=True
        )
        self.port = int(re.search(r"127\.0\.0\.1:(\d+)/", self.process.stdout.readline())[1])

    def kill(self):
        self.process.kill()
        self.process.communicate()


class Person:
    def __init__(self, page, way, server):
        from playwright.sync_api import expect

        expect.set_options(timeout=PATIENCE_MS)
        page.set_default_timeout(PATIENCE_MS)
        self.page, self.way, self.server, self.expect = page, way, server, expect

    def open(self, address):
        self.page.goto(self.server.address + address)

    def find(self, name, role="button"):
        target = self.page.get_by_role(role, name=name, exact=isinstance(name, str)).first
        self.expect(target).to_be_enabled()
        return target

    def press(self, name, role="button"):
        if self.way == "mouse":
            self.find(name, role).click()
        else:
            self.find(name, role).press("Enter")

    def follow(self, name):
        """Until the page has loaded, its script is not there to take the next press."""
        with self.page.expect_navigation():
            self.press(name, "link")

    def unfold(self, title):
        self.page.locator("summary", has_text=title).first.press("Enter")

    def type(self, label, text):
        box = self.page.get_by_label(label, exact=True).first
        box.fill(text)
        box.press("Tab" if self.way == "mouse" else "Enter")

    def sees(self, where, text):
        self.expect(self.page.locator(where).first).to_contain_text(text)
        assert not self.page.evaluate(SIDEWAYS)

    def counts(self, where, count):
        self.expect(self.page.locator(where)).to_have_count(count)

    def drops(self, name, text):
        file = {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
        self.page.locator("input[type=file]").set_input_files(file)

    def comes_back_to(self, address):
        """After a restart of the workbench."""
        self.page.goto("about:blank")
        self.server.kill()
        self.server.start(self.server.port)
        self.open(address)


@pytest.fixture
def way():
    return "mouse"


@pytest.fixture
def kind():
    return Server


@pytest.fixture
def server(kind, tmp_path, short_runs):
    server = kind(tmp_path)
    yield server
    server.kill()


@pytest.fixture
def person(browser, server, way):  # noqa: F811
    """A script error, or a request to elsewhere, fails the test."""
    context, faults = browser.new_context(viewport=WAYS[way]), []
    context.on("weberror", lambda fault: faults.append(fault.error))
    context.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
    context.on("request", lambda sent: server.address in sent.url or faults.append(sent.url))
    yield Person(context.new_page(), way, server)
    context.close()
    assert faults == []


on_a_phone = pytest.mark.parametrize("way", ["keyboard"])


@pytest.mark.parametrize(("way", "kind"), [("mouse", Command), ("keyboard", Server)])
def test_trying_a_rule(person, server):
    page = person.page
    person.open("/")
    person.follow(re.compile("Countermand"))
    person.sees("#answer", re.compile(r"first player wins [56]\d games in 100"))

    slider = page.get_by_label("First player's cards, slider")
    if person.way == "mouse":
        slider.hover()
        page.mouse.down()
        page.mouse.move(1000, slider.bounding_box()["y"], steps=8)
        page.mouse.up()
    else:
        slider.press("End")
    person.sees("#changes", "First player's cards: 51")
    person.sees("#why", "Player 2 loses mainly because of going second with 1 of the 52 cards")
    person.expect(slider).to_be_focused()
    person.press("Undo")
    person.sees("#changes", "None yet")

    person.type("Penalty when caught", "1 + caught_before")
    person.sees("#changes", "1 + caught_before")
    if person.way == "mouse":
        page.get_by_text("inches", exact=True).click()
    else:
        page.get_by_label("cm", exact=True).press("ArrowRight")
    person.sees("[id='field-table.width'] .unit", "in")
    person.type("Width of the play area", "20")
    person.sees("[id='field-table.width'] .error", re.compile(r"20 x 23.6 in\b.* at 32.7 in or"))
    person.type("Width of the play area", "40")
    person.sees("#pictures", "40 by 24 in")
    person.press("Reset")
    person.sees("#changes", "None yet")
    assert server.saved("countermand").stated == {"table.width": 101.6}


def test_a_change_is_compared_with_the_designers_own_game(person, server):
    person.open("/durdle/")
    for label, text in {"Starting life": "15", "The Quick numbers": "1-6"}.items():
        person.type(label, text)
    person.sees("#own-game", re.compile(r"Starting life 15.*The Quick numbers 1-6|1-6.*life 15"))
    person.sees("#answer", "good players can stall for ever")  # since no Durdle can match a 6
    person.type("The Durdle numbers", "1-6")
    person.sees("#answer", re.compile(r"In a duel, good players Durdle .* leave Quick 1 to 3"))
    person.sees("#played-by", "2 random players")
    own = page_figure(person, column=0)
    person.unfold("House rules to pick from")
    person.press(re.compile("Try it: .*(double|twice)"))
    person.sees("#changes", "2 * attack")
    assert page_figure(person, column=1) < page_figure(person, column=0) == own

    person.page.get_by_label("Try other numbers").check()
    person.type("Starting life", "3")
    person.sees("#changes", "Starting life: 3")
    assert page_figure(person, column=0) == own
    person.press("Reset")
    person.sees("#changes", "None yet")
    six = (1, 2, 3, 4, 5, 6)
    assert server.saved("durdle").stated == {"life": 15, "quick": six, "durdle": six}


def page_figure(person, column):
    person.counts("#page[data-busy=false]", 1)
    row = person.page.locator("#figures tr", has_text="Minutes for a typical game")
    return float(row.locator("b").nth(column).inner_text())


def test_a_lopsided_game_is_explained_and_either_reach_is_shown(person, server):
    server.write(
        "countermand", 'first = "random"\np2.height = 140\ntable.width = 160\nmax_turns = 60\n'
    )
    person.open("/countermand/")
    person.sees("#why", "Player 2 loses mainly because of their “Height”")
    person.page.get_by_label("Where players may be").select_option("In their seats, all game")
    person.counts("#pictures figure:last-child .walk", 0)
    person.sees("#answer", "Player 2 cannot reach")
    unreached = int(re.search(r"2 cannot reach (\d+)", person.page.inner_text("#answer"))[1])
    person.page.locator(".key").get_by_text("Player 2").click()
    person.counts("#pictures figure:last-child .card.out", unreached)
    assert server.saved("countermand")["mobility"] == "seated"


def click_twice(person, name, where, text):
    """With the page's clock held, so that they are 350 ms apart however slow the machine is."""
    page, posts = person.page, []
    person.counts(".shield", 0)
    button = person.find(name)
    button.scroll_into_view_if_needed()
    box = button.bounding_box()
    spot = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.on("request", lambda sent: sent.method == "POST" and posts.append(sent.url))
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 3600)
    page.mouse.click(*spot)
    person.sees(where, text)
    page.clock.run_for(350)
    page.mouse.click(*spot)
    page.clock.resume()
    person.counts(".shield", 0)
    assert len(posts) == 1


def test_a_second_click_does_nothing_and_what_was_removed_comes_back(person, server):
    server.write("durdle", DUELS)
    (versions := server.folder / "versions/durdle").mkdir(parents=True)
    for name in "ABC":
        (versions / f"{name}.toml").write_text('game = "durdle"')
    person.page.clock.install()
    person.open("/durdle/decide/")
    click_twice(person, "Remove A", "#removed", "A")
    person.press("Bring back A")
    person.counts("#versions > .files li", 3)

    person.follow("Try a rule")
    person.unfold("House rules to pick from")
    click_twice(person, re.compile("Try it"), "#changes", "put back")

    person.follow("Feel it")
    person.press("New game")
    click_twice(person, "Durdle 1", "#notice", "")
    person.sees("#prompt", "Round 2")


def test_nothing_typed_goes_without_a_word(person, server):
    own = 'damage.match = "2 * attack"\nwording.damage.match = "A match hurts twice."\n'
    server.write("durdle", f"players = 3\np3.life = 2\nlife = 3\n{own}")
    person.open("/durdle/")
    person.type("Players", "2")
    person.sees("#played-by", "2 random players")
    person.type("Players", "3")
    person.sees("#changes", "Starting life, player 3: 2")

    person.type("Damage from a match", "3 * attack")
    person.sees(".doubtful", re.compile(r"A match hurts twice.\s+was written for other rules"))
    person.type("Starting life", "lots")
    person.sees("#field-life .error", "cannot be")
    person.press("Undo")
    person.expect(person.page.locator("#life")).to_have_value("3")
    assert str(server.saved("durdle")["damage.match"]) == "3 * attack"

    person.follow("Hand over")
    person.expect(person.page.get_by_role("button", name="Make the kit")).to_be_disabled()
    person.press("Mine is still right")
    person.find("Make the kit")


@on_a_phone
def test_measuring(person, server):
    page = person.page
    server.write("countermand", SHORT)
    page.clock.install()
    person.open("/countermand/measure/")
    for count, pause in enumerate((5_000, 30_000, 9_000), 1):
        for wait in (pause, 0):
            page.keyboard.press("Space")
            page.clock.fast_forward(wait)
        person.counts("#spins li", count)
    assert float(page.locator("#spin-2").inner_text()) >= 30
    page.locator("#spin-2 button").press("Enter")
    person.sees("#fit h3", "2 spins")

    person.drops("totals.txt", "7.1\n15.3\n22.9\n31.5\n38.2\n47.7\n")
    person.press(re.compile("running total"))
    person.sees("#fit", "7.1, 8.2, 7.6, 8.6, 6.7, 9.5")
    person.drops("slip.txt", "7.1\n8.2\n76000\n8.6\n6.7\n")
    person.press("Strike out line 3")
    person.sees("#narrowing", "4 spins")
    person.press("Use in my settings")
    person.sees("#fit", "In your settings")
    person.comes_back_to("/countermand/measure/")
    person.sees("#fit", "7.1, 8.2, 8.6, 6.7")
    person.press("Remove slip.txt")
    person.sees("#measured", "A typical spin")
    person.press("Bring back slip.txt")
    person.sees("#fit", "7.1, 8.2, 8.6, 6.7")
    assert server.saved("countermand")["spin.median"] == pytest.approx(7.6, abs=0.1)


@on_a_phone
def test_feeling_it(person, server):
    page = person.page
    server.write("durdle", 'life = 4\np1.life = 1\nquick = "1-2"\ndurdle = "1-2"\nheal = 0\n')
    person.open("/durdle/feel/")
    page.locator("[name=bots]").select_option("2")
    person.press("New game")
    person.press("Quick 1")
    person.sees("#prompt", "Whom")
    person.follow("Try a rule")
    person.type("Damage from a match", "attack + 7")
    person.sees("#changes", "attack + 7")
    person.comes_back_to("/durdle/feel/")
    person.sees(".outdated", "It goes on under the old ones")
    person.sees("#prompt", "Whom")

    # The review comes some time after the ending, so the prompt says when to stop.
    while "after" not in (prompt := page.locator("#prompt").inner_text()):
        person.press(re.compile("Attack") if "Whom" in prompt else "Quick 1")
        person.expect(page.locator("#prompt")).not_to_have_text(prompt)
        if "Whom" in prompt:
            person.expect(page.locator("#last-round")).to_be_in_viewport(ratio=0.9)
    assert page.locator(".seats li:not(.out)").count() == int("win" in prompt)
    person.sees("#review", re.compile(r"1 against 4, 4\s+Quick 1 at Bot 1"))
    person.press("New game")
    person.sees("#your-rules", "you take 8 damage")


def test_a_watched_game_runs_to_the_games_own_limit(person, server):
    server.write("countermand", 'table.model = "even"\nmax_turns = 210\ngive_back = "flips"\n')
    person.open("/countermand/feel/")
    player = person.page.frame_locator("iframe")
    person.expect(player.locator("svg").first).to_be_visible()
    assert "cap of 210 turns" in player.locator("html").text_content()


def test_deciding_and_handing_over(person, server, advice_asked):
    page = person.page
    server.write("durdle", DUELS)
    person.open("/durdle/decide/")
    name = "Sam\N{RIGHT SINGLE QUOTATION MARK}s 50/50?"
    person.type("Keep your rules as they are now, under a name", name)
    person.press("Keep")
    person.sees("#versions li", name)

    person.unfold("Thresholds")
    page.locator("#threshold-tables").fill("0.8")
    page.keyboard.press("Enter")
    person.sees("#field-threshold-tables .error", "Type 80 if you mean 80%")
    page.keyboard.press("Escape")
    person.press("Check my rules")
    person.sees("#check .character", "match")

    page.get_by_label("Numbers only").check()
    person.unfold("What must stay")
    page.locator("#keep").get_by_label("Damage from a match").check()
    person.unfold("Your own ideas")
    page.get_by_label("The rule").select_option("damage.miss")
    page.get_by_label("Its number, formula or word").fill("attack - 1")
    person.press("Add my idea")
    person.unfold("Your aims")
    page.get_by_label("What you care about").select_option("draws")
    page.get_by_label("At most", exact=True).fill("2")
    person.press("Add my aim")
    person.sees("#aims li", "2 games in 100")
    person.press("Advise me")
    person.sees("#size-1", "still fails: numbers go unused")
    [(asked, ideas)] = advice_asked
    wanted = {"keep": ("damage.match",), "only": "numbers", "want": ("draws=..2%",)}
    assert wanted.items() <= asked.annotations.items()
    assert ideas == [{"damage.miss": "attack - 1"}]

    page.get_by_label("The other version").select_option("Your rules now")
    page.get_by_label("One version").select_option(name)
    person.press("Compare")
    person.sees("#compare table", "Your rules now")
    person.type("Keep your rules as they are now, under a name", "Another")
    person.press("Keep")
    person.counts("#versions > .files li", 2)
    person.expect(page.get_by_label("One version")).to_have_value(f"version {name}")
    person.press("Adopt")
    person.sees("#compare table", "Your rules then")
    person.comes_back_to("/durdle/decide/")
    person.sees("#candidate-1", "These are your rules now")
    person.sees("#check .outdated", "before your last change to your settings")
    person.counts("#advice .outdated", 0)

    person.follow("Hand over")
    person.type("Player 1's name", "雪")
    person.press("Make the kit")
    person.sees("#kit .warning", "cannot print the name")
    person.comes_back_to("/durdle/hand-over/")
    person.sees("#kit .warning", "cannot print the name")
    person.expect(page.get_by_label("Player 1's name")).to_have_value("雪")
    with page.expect_download() as download:
        person.press("A4", "link")
    printed = " ".join(PdfReader(download.value.path()).pages[0].extract_text().split())
    assert server.saved("durdle").sentence("damage.miss") in printed

    person.follow("Decide")
    person.press("Reset")
    person.counts("#check .outdated", 0)
    assert server.saved("durdle").given == asked.given


def test_a_second_tab_is_not_overwritten_unseen(person, server):
    person.open("/durdle/")
    other = Person(person.page.context.new_page(), "keyboard", server)
    # A tab in the background does not ask for news.
    other.page.add_init_script("Object.defineProperty(document, 'hidden', {value: true})")
    other.open("/durdle/")
    other.counts("#page[data-busy=false]", 1)
    person.type("Starting life", "7")
    person.sees("#own-game", "life 7")
    other.type("Starting life", "12")
    other.sees("#field-life .error", "changed in another tab")
    other.sees("#own-game", "life 7")
    assert server.saved("durdle")["life"] == 7
    other.page.keyboard.press("Enter")
    person.sees("#own-game", "life 12")


@pytest.mark.parametrize("kind", [Command])
def test_a_crash_loses_nothing_and_a_busy_port_is_explained(person, server):
    second = subprocess.run(server.command(server.port), cwd=server.place, capture_output=True)
    assert (second.returncode, second.stdout) == (2, b"")
    assert f"Port {server.port} is in use" in second.stderr.decode()

    person.open("/durdle/hand-over/")
    person.unfold("Your studio")
    server.kill()
    person.page.locator("[id='kit.studio']").fill("Ours")
    person.page.keyboard.press("Enter")
    person.expect(person.page.locator("#stopped")).to_be_visible()
    person.sees("#stopped", "use the new address")  # since it was started with --port 0
    server.start(server.port)
    person.sees("[id='field-kit.studio'] .origin", "yours")
    person.expect(person.page.locator("#stopped")).to_be_hidden()
    assert server.saved("durdle").stated == {"kit.studio": "Ours"}
