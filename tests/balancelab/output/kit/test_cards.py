from xml.etree import ElementTree

import pytest

from balancelab import InputError
from balancelab.output.kit.aids import life_rows, life_trackers
from balancelab.output.kit.durdle_card import card_sheets, design_card, single_card, svg_face
from balancelab.output.kit.paper import PAPERS, document
from sim.config.settings_file import load_settings
from tests.balancelab.output.kit.pdfs import HEADING, INCH, page_words, pages, words

MM = INCH / 25.4
STUDIO = {"kit.studio": '<b>Fox & "Hen"</b>', "kit.address": "fox.example/?a=1&b=2"}


def sheets(paper, changes, names=None):
    settings = load_settings("durdle", changes)
    return pages(card_sheets(design_card(settings), settings, names or {}, HEADING, PAPERS[paper]))


def card(changes):
    return pages(single_card(design_card(load_settings("durdle", changes)), HEADING))


def cuts(page):
    """Where the crop marks point, across and up the page."""
    across, up, start = set(), set(), None
    for numbers, operator in page.get_contents().operations:
        if operator == b"m":
            start = numbers
        elif operator == b"l" and numbers[0] == start[0]:
            across.add(float(numbers[0]))
        elif operator == b"l":
            up.add(float(numbers[1]))
    return sorted(across), sorted(up)


def places(page):
    """Each piece of text, with where it starts."""
    found = []

    def visit(text, moved, at, *_):
        found.append((text.strip(), moved[4] + at[4], moved[5] + at[5]))

    page.extract_text(visitor_text=visit)
    return [place for place in found if place[0]]


@pytest.mark.parametrize("paper", PAPERS)
@pytest.mark.parametrize(
    ("size", "width", "height", "rows"),
    [("us", 3.5 * INCH, 2 * INCH, 4), ("eu", 85 * MM, 55 * MM, 3)],
)
def test_the_crop_marks_measure_a_card_and_meet_back_to_back(paper, size, width, height, rows):
    for page in card({"kit.card_size": size}):
        assert (page.trimbox.width, page.trimbox.height) == pytest.approx((width, height), abs=0.01)
    front, back = sheets(paper, {"kit.card_size": size})
    across, up = cuts(front)
    widths = [right - left for left, right in zip(across[::2], across[1::2], strict=True)]
    heights = [top - bottom for bottom, top in zip(up[::2], up[1::2], strict=True)]
    assert widths == pytest.approx([width] * 2, abs=0.01)
    assert heights == pytest.approx([height] * rows, abs=0.01)
    turned = sorted(float(back.mediabox.width) - x for x in cuts(back)[0])
    assert turned == pytest.approx(across, abs=0.01)
    assert cuts(back)[1] == up


def test_drift_moves_the_backs_and_nothing_else():
    front, back = sheets("a4", {})
    moved_front, moved_back = sheets("a4", {"kit.drift_right": "1.5mm", "kit.drift_down": -2})
    assert cuts(moved_front) == cuts(front)
    assert cuts(moved_back)[0] == pytest.approx([x + 1.5 * MM for x in cuts(back)[0]], abs=0.01)
    assert cuts(moved_back)[1] == pytest.approx([y + 2 * MM for y in cuts(back)[1]], abs=0.01)


def test_a_players_durdle_side_is_behind_their_quick_side():
    printed = sheets("a4", {"players": 9}, {0: "Sam"})
    assert len(printed) == 4
    (x, y), (back_x, back_y) = (
        next((x, y) for text, x, y in places(page) if "Sam" in text) for page in printed[:2]
    )
    assert x < printed[0].mediabox.width / 2 < back_x
    assert y == pytest.approx(back_y)


def test_the_card_shows_the_chosen_numbers():
    front, back = card({"quick": "2,4,7", "durdle": "1-30"})
    assert " 2 4 7 Each round" in page_words(front)
    assert " ".join(map(str, range(1, 31))) in page_words(back)


def test_the_print_shops_card_has_bleed_and_a_trim_box_and_is_in_inks():
    for page in card({}):
        assert list(page.mediabox) == pytest.approx([0, 0, 3.75 * INCH, 2.25 * INCH], abs=0.01)
        assert list(page.trimbox) == pytest.approx([9, 9, 9 + 3.5 * INCH, 9 + 2 * INCH], abs=0.01)
        operators = {operator for _, operator in page.get_contents().operations}
        assert b"k" in operators
        assert not operators & {b"rg", b"RG"}


def test_the_card_has_title_rules_life_and_studio():
    text = " ".join(map(page_words, card(STUDIO | {"life": 12})))
    for part in ("Quick & Durdle", "equal to the difference", "12 life", *STUDIO.values()):
        assert part in text


def test_the_svg_faces_have_the_cards_size_and_words():
    changes = STUDIO | {"kit.card_size": "eu", "stall_rounds": 1}
    designed = design_card(load_settings("durdle", changes))
    for side, page in zip(("quick", "durdle"), card(changes), strict=True):
        face = ElementTree.fromstring(svg_face(designed, side, HEADING))
        assert (face.get("width"), face.get("height")) == ("91mm", "61mm")
        assert " ".join(text.text for text in face.findall("{*}text")) == page_words(page)


def test_the_card_says_what_players_asked_about():
    text = " ".join(map(page_words, card({"p2.life": 7})))
    for part in ("not matter where they point", "not hurt the Durdle", "Damage is lost life"):
        assert part in text
    assert "Seat 2: Start with 7 life." in text


def test_a_changed_rule_replaces_the_usual_one_on_the_card():
    changes = {
        "damage.miss": 1,
        "wording.damage.miss": "A miss deals 1.",
        "damage.match": "3*attack",
    }
    text = " ".join(map(page_words, card(changes | {"life": "if(players=2, 10, 6)"})))
    for part in ("A miss deals 1.", "three times that number", "6 if 3 or more play"):
        assert part in text
    assert "equal to your number" not in text
    assert "equal to that number" not in text


def test_rules_too_long_for_the_card_go_to_the_sheet_and_nothing_nears_the_cut():
    keys = ("damage.miss", "damage.match", "damage.quick")
    changes = STUDIO | {f"wording.{key}": f"{key} " + "and so on " * 38 for key in keys}
    assert design_card(load_settings("durdle", changes)).left_off
    for page in card(changes):
        assert min(y for *_, y in places(page)) > 9 + 3 * MM


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"kit.studoi": "Fox"}, "kit.studio"),
        ({"kit.drift_down": 40}, "-8 to 8 mm"),
        (
            {"kit.studio": "W" * 50, "kit.address": "WWWW " * 18, "heal": -1, "quick": "1-30"},
            "Shorten",
        ),
    ],
)
def test_what_the_card_cannot_take_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        card(changes)


@pytest.mark.parametrize("life", [1, 10, 38, 39, 205, 1_000_000])
def test_a_life_tracker_starts_at_the_players_life(life):
    starts = [text for row in life_rows(life) for text, start in row if start]
    assert sum(int(text.replace(",", "")) for text in starts) == life


def test_a_life_tracker_serves_every_size_of_table():
    settings = load_settings("durdle", {"life": "if(players=2, 12, 6)", "players": 5})
    text = words(document(HEADING, PAPERS["a4"], life_trackers(settings, {})))
    assert "12 11 10 9 8 7 6 5 4 3 2 1 out" in text
    assert "dark box" not in text
