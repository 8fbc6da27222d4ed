"""The real command in a real browser: by mouse on a laptop, and by keyboard on a phone's width."""

import re
import subprocess
import sys
import time

import pytest
from pypdf import PdfReader

from sim.config.settings_file import load_settings
from tests.balancelab.output.conftest import browser  # noqa: F401

WAYS = {"mouse": {"width": 1280, "height": 800}, "keyboard": {"width": 360, "height": 700}}
PATIENCE_MS = 180_000  # a first run compiles
SIDEWAYS = "document.documentElement.scrollWidth > innerWidth"


# A notice goes away after a few seconds, so they are collected as they come.
KEEP_NOTICES = """window.notices = "";
new MutationObserver(() => (notices += document.getElementById("notice")?.textContent ?? ""))
    .observe(document, {childList: true, subtree: true})"""


class Server:
    def __init__(self, place):
        self.place, self.folder = place, place / "balancelab-workbench"
        self.start(0)

    def command(self, port):
        options = ["--no-browser", "--threads", "1", "--port", str(port)]
        return [sys.executable, "-m", "balancelab", "workbench", *options]

    def start(self, port):
        self.process = subprocess.Popen(
            self.command(port), cwd=self.place, stdout=subprocess.PIPE, text=True
        )
        first_line = self.process.stdout.readline()
        self.address, self.port = re.search(r"(http://127\.0\.0\.1:(\d+))/", first_line).groups()

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def saved(self, game):
        return load_settings(self.folder / f"{game}.toml")


class Person:
    def __init__(self, page, way, server):
        from playwright.sync_api import expect

        expect.set_options(timeout=PATIENCE_MS)
        page.set_default_timeout(PATIENCE_MS)
        self.page, self.way, self.server, self.expect = page, way, server, expect

    def open(self, address):
        self.page.goto(self.server.address + address)

    def press(self, name, role="button"):
        target = self.page.get_by_role(role, name=name, exact=isinstance(name, str)).first
        self.expect(target).to_be_enabled()
        if self.way == "mouse":
            target.click()
        else:
            target.press("Enter")

    def follow(self, name):
        """Until the page has loaded, its script is not there to take the next press."""
        with self.page.expect_navigation():
            self.press(name, "link")

    def is_told(self, text):
        # Polled from here, since the page's policy forbids the eval of `wait_for_function`.
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while text not in self.page.evaluate("notices"):
            assert time.monotonic() < deadline
            self.page.wait_for_timeout(50)

    def type(self, label, text):
        box = self.page.get_by_label(label, exact=True).first
        box.fill(text)
        box.press("Tab" if self.way == "mouse" else "Enter")

    def sees(self, where, text):
        self.expect(self.page.locator(where)).to_contain_text(text)
        assert not self.page.evaluate(SIDEWAYS)


@pytest.fixture
def server(tmp_path_factory):
    """One for each test: a server remembers its runs, and would show an earlier test's advice."""
    server = Server(tmp_path_factory.mktemp("workbench"))
    yield server
    server.kill()


@pytest.fixture
def way():
    return "mouse"


@pytest.fixture
def person(browser, server, way):  # noqa: F811
    """A script error, or a request to elsewhere, fails the test."""
    context, faults = browser.new_context(viewport=WAYS[way]), []
    context.add_init_script(KEEP_NOTICES)
    context.on("weberror", lambda fault: faults.append(fault.error))
    context.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
    context.on("request", lambda sent: server.address in sent.url or faults.append(sent.url))
    yield Person(context.new_page(), way, server)
    context.close()
    assert faults == []


both_ways = pytest.mark.parametrize("way", WAYS)


@both_ways
def test_trying_a_rule(person, server):
    page = person.page
    person.open("/")
    person.follow(re.compile("Countermand"))
    # About 60, but a slow machine stops at a rougher estimate.
    person.sees("#answer", re.compile("first player wins (5[7-9]|6[0-3]) games in 100"))

    slider = page.get_by_label("First player's cards, slider")
    if person.way == "mouse":
        box = slider.bounding_box()
        page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        page.mouse.down()
        page.mouse.move(box["x"] + box["width"] * 2, box["y"], steps=8)
        page.mouse.up()
    else:
        slider.press("End")
    person.sees("#changes", "starts with 51 cards")
    person.sees("#answer", re.compile(r"first player wins (9\d|more than 99) games"))
    person.expect(slider).to_be_focused()
    person.press("Undo")
    person.sees("#changes", "None yet")

    person.type("Penalty when caught", "1 + caught")
    person.sees("#field-penalty .error", "Did you mean caught_before?")
    person.expect(page.locator("#penalty")).to_have_value("1 + caught")
    person.type("Penalty when caught", "1 + caught_before")
    person.sees("#changes", "1 + caught_before")
    person.expect(page.locator("#field-penalty .error")).to_be_empty()

    if person.way == "mouse":
        page.get_by_text("inches", exact=True).click()
    else:
        page.get_by_label("cm", exact=True).press("ArrowRight")
    person.sees("[id='field-table.width'] .unit", "in")
    person.type("Width of the play area", "40")
    person.sees("#pictures", "40 by 24 in")
    assert server.saved("countermand")["table.width"] == 101.6
    person.press("Reset")
    person.sees("#changes", "None yet")
    assert server.saved("countermand").stated == {}


@both_ways
def test_measuring(person, server, tmp_path):
    page = person.page
    (server.folder / "countermand.toml").write_text('game = "countermand"\nmax_turns = 6')
    page.clock.install()
    person.open("/countermand/measure/")
    (totals := tmp_path / "totals.txt").write_text("7.1\n15.3\n22.9\n31.5\n38.2\n47.7\n")
    for count, pause in enumerate((5_000, 30_000, 9_000), 1):
        for wait in (pause, 0):
            if person.way == "mouse":
                page.locator("#stopwatch").click()
            else:
                page.keyboard.press("Space")
            page.clock.fast_forward(wait)
        person.expect(page.locator("#spins li")).to_have_count(count)
    assert 30 <= float(page.locator("#spin-1").inner_text()) < 45
    person.sees("#fit", "3 spins")
    person.press(re.compile(r"Strike out [34]\d"))
    person.sees("#fit h3", "2 spins")

    page.locator("input[type=file]").set_input_files(totals)
    person.sees("#fit", "A question about your file")
    person.press(re.compile("running total"))
    person.sees("#fit", "7.1, 8.2, 7.6, 8.6, 6.7, 9.5")
    person.sees("#narrowing", "6 spins")
    person.press("Use in my settings")
    person.sees("#fit", "In your settings")
    assert server.saved("countermand")["spin.median"] == pytest.approx(7.9, abs=0.1)


@both_ways
def test_feeling_it(person):
    page = person.page
    person.open("/countermand/feel/")
    person.expect(page.frame_locator("iframe").locator("svg").first).to_be_visible()

    person.open("/durdle/")
    person.type("Starting life", "3")
    person.sees("#changes", "3 life")
    person.follow("Feel it")
    page.locator("[name=bots]").select_option("2")
    page.locator("[name=level]").select_option("best")
    person.press("New game")
    person.sees("#prompt", "Round 1")
    # The review comes some time after the ending, so the prompt says when to stop.
    while "after" not in (prompt := page.locator("#prompt").inner_text()):
        person.press(re.compile("Attack") if "Whom" in prompt else "Quick 5")
        person.expect(page.locator("#prompt")).not_to_have_text(prompt)
    person.sees("#review", re.compile(r"3 against 3, 3\s+Quick 5 at Bot 1"))
    page.reload()
    person.sees("#prompt", prompt)


@both_ways
def test_deciding_and_handing_over(person, server):
    page = person.page
    duels = 'game = "durdle"\nlife = 10\nquick = "1-5"\ndurdle = "1-5"\nbuyers.players = 2\n'
    (server.folder / "durdle.toml").write_text(duels)
    person.open("/durdle/decide/")
    person.type("Keep your rules as they are now, under a name", "Before")
    if person.way == "mouse":
        person.press("Keep")
    person.sees("#versions li", "Before")

    for form in ("#check", "#advice"):
        page.locator(f"{form} [name=quick]").check()
    person.press("Check my rules")
    person.sees("#check .badge", "fix first")
    person.press("Advise me")
    person.press("Adopt")
    person.sees("#advice", "These are your rules now")
    person.sees("#check", "before your last change")

    page.get_by_label("One version").select_option("Before")
    person.press("Compare")
    person.sees("#compare table", re.compile(r"Before.*Your rules now.*Fails\s+Holds", re.DOTALL))

    person.press("Open Before")
    person.is_told("Opened Before")
    assert (server.folder / "durdle.toml").read_text() == duels

    person.follow("Try a rule")
    page.get_by_text("House rules to pick from").press("Enter")
    person.press(re.compile("A match deals triple"))
    person.sees("#changes", "3 * attack")
    person.follow("Hand over")
    person.press("Make the summary and report")
    person.press("Stop")
    person.sees("#report", "Stopped")
    person.press("Make the kit")
    with page.expect_download() as download:
        person.press("A4", "link")
    printed = " ".join(PdfReader(download.value.path()).pages[0].extract_text().split())
    assert "A match deals triple" in printed


def test_a_second_tab_is_not_overwritten_unseen(person, server):
    person.open("/durdle/")
    person.sees("#answer", "Player 1 wins")
    other = Person(person.page.context.new_page(), "keyboard", server)
    # A tab in the background does not ask for news.
    other.page.add_init_script("Object.defineProperty(document, 'hidden', {value: true})")
    other.open("/durdle/")
    other.page.wait_for_selector("#page[data-busy=false]")
    person.type("Starting life", "7")
    person.sees("#changes", "7 life")
    other.type("Starting life", "12")
    other.sees("#field-life .error", "changed in another tab")
    other.sees("#changes", "7 life")
    assert server.saved("durdle")["life"] == 7
    other.page.keyboard.press("Enter")
    person.sees("#changes", "12 life")
    person.is_told("changed in another tab or on disk")


def test_a_crash_loses_nothing_and_a_busy_port_is_explained(person, server):
    second = subprocess.run(server.command(server.port), cwd=server.place, capture_output=True)
    assert (second.returncode, second.stdout) == (2, b"")
    assert f"Port {server.port} is in use" in second.stderr.decode()

    person.open("/durdle/")
    person.type("Starting life", "7")
    person.sees("#changes", "7 life")
    server.kill()
    person.type("The Quick numbers", "2,4,6")
    person.expect(person.page.locator("#stopped")).to_be_visible()
    server.start(server.port)
    person.sees("#changes", "2, 4, 6")
    person.expect(person.page.locator("#stopped")).to_be_hidden()
    assert server.saved("durdle").given == {"life": 7, "quick": (2, 4, 6)}
