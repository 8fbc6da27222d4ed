"""A real browser, which opens pages as files with the network off."""

import os
import shutil
from pathlib import Path

import pytest

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
PHONE = {"width": 375, "height": 700}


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
            page.on(event, lambda fault: faults.append(fault))
        page.on("request", lambda sent: sent.url == file.as_uri() or faults.append(sent.url))
        page.clock.install()
        page.goto(file.as_uri())
        page.clock.pause_at("2100-01-01")
        return page

    yield visit
    context.close()
    assert faults == []
