"""The pages in a real browser, opened as files with the network off."""

import copy

import pytest

from balancelab.output.pages.report import report_files
from tests.balancelab.output.sample_report import BREAKOUT, NAMES, VERDICT, report_json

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
        """[...document.links].filter(a => !a.download)
            .map(a => !!document.getElementById(a.hash.slice(1)))"""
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
    assert set(NAMES) <= set(page.locator(".verdict :is(li, strong)").all_inner_texts())
    assert BREAKOUT in page.locator(".answer").first.text_content()
    assert BREAKOUT in page.locator(".lines").last.text_content()
    assert page.locator("b, img:not(figure img)").count() == 0


def test_the_numbers_are_folded_on_a_screen_and_shown_on_paper(visit, report):
    page = visit(report)
    shown = "document.querySelector('.numbers table').checkVisibility()"
    assert not page.evaluate(shown)
    page.locator(".numbers summary").nth(1).click()
    assert page.locator(".numbers table").nth(1).is_visible()
    page.emulate_media(media="print")
    assert page.evaluate(shown)
    assert page.locator("details table").count() == 0  # which some browsers would not print


def test_a_phones_first_screen_has_both_games_guesses_and_sentences(visit, data):
    sentence = "After the very first turn, turn back half of the cards flipped, rounded down."
    data = copy.deepcopy(data)
    for game in data["reports"]:
        rule = game["verdict"]["proposals"][0]["rules"][0] | {"replacement": sentence}
        game["verdict"]["proposals"][0]["rules"] = [rule] * 4
        game["sections"] = []
    openings = visit(report_files(data)["report.html"]).locator(".opening").all()
    shown = [opening.locator("li").all_text_contents() for opening in openings]
    assert shown == [[*VERDICT.confirm, *[sentence] * 4]] * 2
    box = openings[-1].bounding_box()
    assert box["y"] + box["height"] < 650  # what a phone shows below its address bar


def test_chart_text_is_as_large_on_a_phone_as_the_charts_assume(visit, report):
    assert visit(report).locator("figure img").first.bounding_box()["width"] >= 360


def test_an_answer_leads_to_its_evidence_and_back(visit, report):
    page = visit(report)
    page.locator("li", has_text="It changes little.").get_by_text("Evidence").click()
    assert page.locator(":target h3").text_content() == "And both?"
    page.locator(":target").get_by_text("Summary").click()
    assert page.locator(":target h2").text_content() == "Countermand"
