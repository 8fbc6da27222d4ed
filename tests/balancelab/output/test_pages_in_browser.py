"""The pages in a real browser, opened as files with the network off."""

import pytest

from balancelab.output.pages import report_files
from tests.balancelab.output.sample_report import BREAKOUT, NAMES, report_json

SIDEWAYS = "document.documentElement.scrollWidth > innerWidth"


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
