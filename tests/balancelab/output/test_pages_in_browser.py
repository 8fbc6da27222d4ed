"""The pages in a real browser, opened as files with the network off."""

import os
import shutil
from pathlib import Path

import pytest

from balancelab import replay, to_json
from balancelab.output.narration import narrate
from balancelab.output.pages import replay_page, report_files
from tests.balancelab.output.sample_report import BREAKOUT, NAMES, report_json

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
PHONE = {"width": 375, "height": 700}
SIDEWAYS = "document.documentElement.scrollWidth > innerWidth"


def no_browser(why):
    if os.environ.get("BALANCELAB_REQUIRE_BROWSER") == "1":
        pytest.fail(f"{why}, and BALANCELAB_REQUIRE_BROWSER=1 forbids skipping")
    pytest.skip(f"the pages were not opened in a browser: {why}")


@pytest.fixture(scope="module")
def browser():
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        no_browser("playwright is not installed")
    with sync_playwright() as playwright:
        places = [*map(shutil.which, BROWSERS), playwright.chromium.executable_path]
        program = next((place for place in places if place and Path(place).exists()), None)
        if program is None:
            no_browser("there is no Chromium or Chrome on PATH")
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page on a phone. Any error, dialog or request fails the test."""
    context, file, faults = (
        browser.new_context(offline=True, viewport=PHONE),
        tmp_path / "a.html",
        [],
    )

    def visit(html):
        file.write_text(html, "utf-8")
        page = context.new_page()
        for event in ("console", "pageerror", "dialog"):
            page.on(event, faults.append)
        page.on("request", lambda sent: sent.url == file.as_uri() or faults.append(sent.url))
        page.clock.install()
        page.goto(file.as_uri())
        page.clock.pause_at("2100-01-01")
        return page

    yield visit
    context.close()
    assert faults == []


@pytest.fixture(scope="module")
def data():
    return report_json()


@pytest.fixture(scope="module")
def report(data):
    return report_files(data)["report.html"]


def test_the_report_fits_a_phone_with_everything_unfolded(visit, report):
    page = visit(report)
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    assert not page.evaluate(SIDEWAYS)
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 7
    links = page.evaluate(
        "[...document.links].map(a => !!document.getElementById(a.hash.slice(1)))"
    )
    assert set(links) == {True}


def test_the_tables_hold_the_numbers_of_the_json(visit, report, data):
    chart = data["reports"][0]["sections"][0]["finding"]["pictures"][0]
    rows = visit(report).locator(".numbers").first.locator("tbody tr").all()
    assert len(rows) == len(chart["x"])
    for index, row in enumerate(rows):
        figures = [series["figures"][index] for series in chart["series"]]
        wanted = [
            f"{f['value']:.0%} ({100 * f['low']:.0f} to {100 * f['high']:.0f})" for f in figures
        ]
        assert row.locator("td").all_text_contents() == [str(chart["x"][index]), *wanted]


def test_names_stay_text(visit, report):
    page = visit(report)
    assert page.locator(".verdict li, blockquote").all_text_contents() == NAMES
    assert page.locator(".answer").first.text_content() == BREAKOUT
    assert BREAKOUT in page.locator(".lines").last.text_content()
    assert page.locator("b, img:not(figure img)").count() == 0


def test_the_numbers_are_folded_on_a_screen_and_shown_on_paper(visit, report):
    page = visit(report)
    shown = "document.querySelector('.numbers table').checkVisibility()"
    assert not page.evaluate(shown)
    page.emulate_media(media="print")
    assert page.evaluate(shown)


@pytest.mark.parametrize("game", [0, 1], ids=["countermand", "durdle"])
def test_a_recorded_game_works_by_keyboard(visit, report, data, game):
    page, steps = visit(report), narrate(data["reports"][game]["replay"])
    player = page.locator(".player").nth(game)

    def after(*keys):
        for key in keys:
            page.keyboard.press(key)
        return player.locator(".heading").text_content(), player.locator("li").all_text_contents()

    player.focus()
    assert after("ArrowRight", "ArrowRight", "ArrowLeft") == steps[1]
    assert after("End", "ArrowRight") == steps[-1]
    assert after("Home", "Space") == steps[1]
    page.clock.run_for(1500)
    assert after("Space") == steps[2]
    page.clock.run_for(9000)
    assert after() == steps[2]
    assert after("Tab", "Tab", "Enter") == steps[1]  # the Back button


@pytest.mark.parametrize(
    ("game", "changes", "piece", "count"),
    [
        ("countermand", {"table.model": "even"}, ".card", 52),
        ("countermand", {"cards": 208, "table.rows": 8, "table.width": 200, "table.depth": 90,
                         "max_turns": 30}, ".card", 208),
        ("durdle", {"players": 7}, ".seat", 7),
        ("durdle", {"players": 100}, ".tiles div", 100),
    ],
)  # fmt: skip
def test_the_replay_page_draws_every_step_of_any_table(visit, game, changes, piece, count):
    told = to_json(replay(game, set=changes, seed=2))
    page = visit(replay_page(told))
    seen = page.evaluate(
        f"""[...Array({len(narrate(told))})].map(() => {{
            const now = [document.querySelectorAll('{piece}').length, {SIDEWAYS}];
            document.querySelector('[data-go=next]').click();
            return now;
        }})"""
    )
    assert {tuple(step) for step in seen} == {(count, False)}
    assert page.locator(".heading").text_content() == narrate(told)[-1].heading
