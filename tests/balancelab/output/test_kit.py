import io
import json
from pathlib import Path

import pytest
from pypdf import PdfReader

from balancelab import InputError, print_kit
from balancelab.cli import main
from balancelab.output.figures import cell
from balancelab.output.kit.countermand.rules import countermand_rules
from balancelab.output.kit.durdle.card_face import design_card
from balancelab.output.kit.durdle.cards import card_sheets
from balancelab.output.kit.durdle.life import tracks
from balancelab.output.kit.durdle.rules import durdle_rules
from balancelab.output.kit.fonts import can_print
from balancelab.output.kit.paper import PAPERS, Heading, document
from experiments.fitting import columns
from sim.config.settings_file import load_settings
from sim.games import GAMES

NAMES = {"p1": '<b>Al & "Bo"</b>', "p2": "$x^$ [red] =1+1 Жанна"}
INCH = 72
PAGE_INCHES = {"a4": (8.27, 11.69), "letter": (8.5, 11)}
HEADING = Heading("A game", "A sheet")


def words(pdf):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(pdf).pages).split())


def sheet(result, name):
    return words(Path(result.folder, "a4", f"{result.settings.game.name}-{name}.pdf"))


def rule_sheet(game, changes):
    story = {"countermand": countermand_rules, "durdle": durdle_rules}[game]
    pdf = io.BytesIO(document(HEADING, PAPERS["letter"], story(load_settings(game, changes), {})))
    assert len(PdfReader(pdf).pages) == 1
    return words(pdf)


def card_pages(paper, changes, names):
    settings = load_settings("durdle", changes)
    return PdfReader(
        io.BytesIO(card_sheets(design_card(settings), settings, names, HEADING, PAPERS[paper]))
    ).pages


def cuts(page):
    """Where the crop marks point, across and up the page."""
    across, up, start = set(), set(), None
    for numbers, operator in page.get_contents().operations:
        if operator == b"m":
            start = numbers
        elif operator == b"l":
            (across if numbers[0] == start[0] else up).add(numbers[numbers[0] != start[0]])
    return sorted(map(float, across)), sorted(map(float, up))


def places(page):
    """Each piece of text, with where it starts."""
    found = []
    page.extract_text(visitor_text=lambda text, _, at, *rest: found.append((text.strip(), *at[4:])))
    return found


@pytest.fixture(scope="module")
def countermand(tmp_path_factory):
    out = tmp_path_factory.mktemp("kit")
    return print_kit("countermand", out=out, names=NAMES, games=100, seed=1)


@pytest.fixture(scope="module")
def durdle(tmp_path_factory):
    changes = {"quick": "2,4,7", "durdle": "4,7", "life": 8}
    return print_kit("durdle", out=tmp_path_factory.mktemp("kit"), names=NAMES, set=changes)


def test_every_sheet_comes_in_both_sizes(countermand, durdle):
    sheets = [file for file in countermand.files + durdle.files if "print-shop" not in file]
    assert len(sheets) == 20
    for file in sheets:
        for page in PdfReader(file).pages:
            size = [float(side) / INCH for side in page.mediabox[2:]]
            assert size == pytest.approx(PAGE_INCHES[Path(file).parent.name], abs=0.01)


@pytest.mark.parametrize("paper", PAPERS)
def test_the_crop_marks_measure_a_business_card_and_meet_back_to_back(paper):
    front, back = card_pages(paper, {}, {})
    across, up = cuts(front)
    widths = [right - left for left, right in zip(across[::2], across[1::2], strict=True)]
    heights = [top - bottom for bottom, top in zip(up[::2], up[1::2], strict=True)]
    assert widths == pytest.approx([3.5 * INCH] * 2, abs=0.01)
    assert heights == pytest.approx([2 * INCH] * 4, abs=0.01)
    turned = sorted(float(back.mediabox.width) - x for x in cuts(back)[0])
    assert turned == pytest.approx(across, abs=0.01)
    assert cuts(back)[1] == up


def test_a_players_durdle_side_is_behind_their_quick_side():
    pages = card_pages("a4", {"players": 9}, {0: "Sam"})
    assert len(pages) == 4
    (x, y), (back_x, back_y) = (
        next((x, y) for text, x, y in places(page) if "Sam" in text) for page in pages[:2]
    )
    assert x < pages[0].mediabox.width / 2 < back_x
    assert y == pytest.approx(back_y)


def test_the_cards_show_the_chosen_numbers():
    pages = card_pages("a4", {"quick": "2,4,7", "durdle": "1-30"}, {})
    front, back = ([int(text) for text, *_ in places(page) if text.isdigit()] for page in pages)
    assert front == [2, 4, 7] * 8
    assert back == list(range(1, 31)) * 8


@pytest.mark.parametrize("life", [1, 10, 38, 39, 205, 1_000_000])
def test_a_life_tracker_starts_at_the_players_life(life):
    starts = [text for row in tracks(life) for text, start in row if start]
    assert sum(int(text.replace(",", "")) for text in starts) == life


def test_names_stay_text(countermand, durdle):
    for result, name in ((countermand, "markers"), (countermand, "playtest"), (durdle, "cards")):
        assert all(player in sheet(result, name) for player in NAMES.values())


def test_only_names_that_would_come_out_right_are_printed():
    assert can_print("Zoë Łukasz Σοφία")
    assert not any(map(can_print, ["李明", "שרה", "a\x1b[31m"]))


def test_the_sheets_show_what_was_measured(countermand, durdle):
    layouts, handicaps = sheet(countermand, "layouts"), sheet(countermand, "handicaps")
    assert len(countermand.kit.layouts) == 6
    assert all(cell(layout.first_player) in layouts for layout in countermand.kit.layouts)
    assert all(cell(case.wins) in handicaps for case in countermand.kit.handicaps)
    assert "120 cm (47.2 in)" in layouts
    assert "from 100 games each" in layouts
    faces = " ".join(durdle.kit.die.faces).replace("Q", "Quick ").replace("D", "Durdle ")
    assert faces in sheet(durdle, "crib")


def test_the_playtest_sheets_have_the_columns_that_fit_reads(countermand, durdle):
    for heads in (columns.SPIN_COLUMNS, columns.FLIP_COLUMNS, columns.COUNTERMAND_COLUMNS):
        assert " ".join(heads) in sheet(countermand, "playtest")
    assert " ".join(columns.DURDLE_COLUMNS) in sheet(durdle, "playtest")


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("choice", [0, 1, -1])
def test_the_rule_sheet_states_the_chosen_readings_and_no_others(game, choice):
    worded = [s for s in GAMES[game].declared.values() if isinstance(s.wording, dict)]
    chosen = {setting.key: list(setting.wording)[choice] for setting in worded}
    text = rule_sheet(game, chosen)
    for setting in worded:
        stated = [value for value, sentence in setting.wording.items() if sentence in text]
        assert stated == [chosen[setting.key]], setting.key


def test_the_rule_sheet_states_changed_numbers_and_exceptions():
    changes = {"start": 22, "turn_limit": 30, "first_turn": 0.5, "p2.hands": 1, "penalty": 0}
    text = rule_sheet("countermand", changes)
    for part in ("with 22 cards", "After 30 turns", "50% of the spin", "You may use both hands"):
        assert part in text
    assert "turn 0 of" not in text
    assert "Seat 2 starts with 7." in rule_sheet("durdle", {"p2.life": 7})


def test_the_command_prints_a_settings_file_and_says_what_it_left_out(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    Path("mine.toml").write_text('game = "durdle"\nlife = 5000\n')
    assert main(["print", "mine.toml", "--name", "p2=李明", "--json"]) == 0
    out, err = capsys.readouterr()
    answer = json.loads(out)
    assert answer["command"] == "print"
    assert sorted(map(Path, answer["files"])) == sorted(Path("balancelab-kit").glob("*/*.pdf"))
    assert "There is no one-die crib" in err
    assert "cannot print the name '李明'" in err
    assert "____" in words("balancelab-kit/letter/durdle-life.pdf")


@pytest.mark.parametrize("names", [{"p3": "Al"}, {"al": "Al"}, {"p1": " "}, {"p1": "x" * 41}])
def test_a_name_that_cannot_be_used_is_refused(names, tmp_path):
    with pytest.raises(InputError, match="cannot be"):
        print_kit("durdle", out=tmp_path, names=names)


def test_a_file_of_the_users_is_not_replaced(tmp_path):
    (tmp_path / "a4").mkdir()
    (tmp_path / "a4/durdle-cards.pdf").write_text("mine")
    with pytest.raises(InputError, match="--force"):
        print_kit("durdle", out=tmp_path)
    assert (tmp_path / "a4/durdle-cards.pdf").read_text() == "mine"
