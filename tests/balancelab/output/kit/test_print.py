import re
from pathlib import Path

import pytest
from pypdf import PdfReader

import balancelab
from balancelab import InputError, print_kit, to_json
from balancelab.cli.answers import describe_print
from balancelab.output.kit.paper import can_print
from tests.balancelab.output.kit.pdfs import INCH, page_words, pages, words

NAMES = {"p1": '<b>Al & "Bo"</b>', "p2": "$x^$ [red] =1+1 Жанна"}
PAGE_INCHES = {"a4": (8.27, 11.69), "letter": (8.5, 11), "print-shop": (3.75, 2.25)}
# Short games, on a table where p1 cannot reach the far corners.
UNEQUAL = {"table.gap": 2, "turn_limit": 6, "furniture.depth": 100, "p1.reach": 20}
UNEQUAL |= {"p1.mobility": "seated", "stance": "free"}


def sheet(result, name):
    return words(Path(result.folder, "a4", f"{result.settings.game.name}-{name}.pdf"))


@pytest.fixture(scope="module")
def countermand(tmp_path_factory):
    out = tmp_path_factory.mktemp("kit")
    return print_kit("countermand", out=out, names=NAMES, set=UNEQUAL, games=240, seed=1)


@pytest.fixture(scope="module")
def durdle(tmp_path_factory):
    changes = {"quick": "2,4,7", "durdle": "4,7", "life": 4, "kit.studio": "Fox & Hen"}
    changes["buyers.players"] = "2,3"
    return print_kit("durdle", out=tmp_path_factory.mktemp("kit"), names=NAMES, set=changes)


def test_every_sheet_comes_in_both_sizes(countermand, durdle):
    assert (len(countermand.files), len(durdle.files)) == (12, 13)
    for file in countermand.files + durdle.files:
        if file.endswith(".svg"):
            continue
        for page in pages(file):
            size = [float(side) / INCH for side in page.mediabox[2:]]
            assert size == pytest.approx(PAGE_INCHES[Path(file).parent.name], abs=0.01)


def test_every_page_and_face_names_its_rule_set(countermand, durdle):
    for result in (countermand, durdle):
        for file in result.files:
            if file.endswith(".svg"):
                texts = [Path(file).read_text("utf-8")]
            else:
                texts = map(page_words, pages(file))
            assert all(f"Rule set {result.settings.mark}" in text for text in texts), file


def test_names_stay_text(countermand, durdle):
    for name in ("markers", "playtest", "handicaps"):
        assert all(player in sheet(countermand, name) for player in NAMES.values())
    assert all(player in sheet(durdle, "cards") for player in NAMES.values())
    assert "Fox & Hen" in sheet(durdle, "rules")


def test_only_names_that_would_come_out_right_are_printed():
    assert can_print("Zoë Łukasz Σοφία")
    assert not any(map(can_print, ["李明", "שרה", "a\x1b[31m"]))


def test_players_get_no_interval_and_no_measurement(countermand):
    for name in ("rules", "layouts", "markers", "handicaps"):
        assert not re.search(r"\d to \d|%|\bcm\b|interval|seed", sheet(countermand, name)), name
    assert "100 cm (39.4 in)" in sheet(countermand, "table")


def test_only_what_works_is_printed(countermand):
    text, kit = sheet(countermand, "handicaps"), countermand.kit
    remedies = [remedy for case in (*kit.handicaps, kit.pair) for remedy in case.remedies]
    working = {remedy.sentence for remedy in remedies if remedy.works}
    assert working
    assert all(sentence in text for sentence in working)
    for case in (*kit.handicaps, kit.pair):
        assert not case.nearest or f"quite even: {case.nearest.sentence}" in text
    assert not re.search("child|[Tt]heir opponent", text)
    layouts = sheet(countermand, "layouts")
    assert all((layout.sentence in layouts) == layout.printed for layout in kit.layouts)


def test_print_leads_with_a_player_who_cannot_win(countermand):
    assert describe_print(countermand)[0].startswith("p1 cannot reach")


def test_the_released_fields_are_still_there(countermand):
    kit = to_json(countermand)["kit"]
    assert len(kit["fairest_starts"]) == 6
    layout = {"name", "sentence", "first_player", "minutes", "fair", "fairest_first_player"}
    assert layout < kit["layouts"][0].keys()
    case = kit["handicaps"][-1]
    assert {"name", "reach", "hands", "seated", "wins", "needed", "remedies"} < case.keys()
    assert {"sentence", "changes", "wins", "works"} < case["remedies"][0].keys()


def test_the_crib_has_advice_for_each_size_of_table_and_a_die(durdle):
    assert list(durdle.kit.rules_of_thumb) == [2, 3]
    for players, sentences in durdle.kit.rules_of_thumb.items():
        assert f"{players} players" in sheet(durdle, "crib")
        assert all(sentence in sheet(durdle, "crib") for sentence in sentences)
    faces = " ".join(durdle.kit.die.faces).replace("Q", "Quick ").replace("D", "Durdle ")
    assert faces in sheet(durdle, "crib")


def test_the_playtest_plan_is_one_page_with_the_blank_samples_columns(countermand, durdle):
    for kit, game in ((countermand, "countermand"), (durdle, "durdle")):
        blank = Path(balancelab.__file__).parent / "samples" / f"{game}-plan-blank.csv"
        assert blank.read_text().splitlines()[1].replace(",", " ") in sheet(kit, "playtest")
        assert "Would you play again?" in sheet(kit, "playtest")
        assert len(PdfReader(Path(kit.folder, "letter", f"{game}-playtest.pdf")).pages) == 1


def test_the_command_prints_a_settings_file_and_says_what_it_left_out(command):
    Path("mine.toml").write_text(
        'game = "durdle"\nlife = 5000\ndamage.match = "2*attack"\nwording.damage.match = "加倍"\n',
        "utf-8",
    )
    ran = command("print mine.toml --name p2=李明 --set buyers.players=2 --json")
    assert sorted(map(Path, ran.json["files"])) == sorted(Path("balancelab-kit").glob("*/*"))
    for note in ("no one-die crib", "print the name '李明'", "print all of wording.damage.match"):
        assert note in ran.err
    assert "____" in words("balancelab-kit/letter/durdle-life.pdf")
    assert "twice that number" in words("balancelab-kit/a4/durdle-rules.pdf")


WILD = "mod(attack * 5 + defence * defence, 7) + attack * defence"
SMALL = {"life": 3, "quick": "1-3", "durdle": "1-3", "buyers.players": 2}


def test_print_stops_to_ask_about_a_sentence_for_other_rules_and_takes_the_answer(command):
    balancelab.init(
        "durdle", "mine.toml", set=SMALL | {"damage.miss": 2, "wording.damage.miss": "Lose 2."}
    )
    file = Path("mine.toml")
    file.write_text(file.read_text().replace("damage.miss = 2", "damage.miss = 1"))
    ran = command("print mine.toml")
    message = " ".join(ran.err.split())
    assert ran.status == 2
    assert all(part in message for part in ("Lose 2.", "was 2, and is now 1", "take 1 damage"))
    assert not Path("balancelab-kit").exists()
    answer = re.search(r'written_for.damage.miss = ".*"', message)[0]
    edited = re.sub(r"(?m)^written_for.*", answer, file.read_text())
    file.write_text(edited.replace("Lose 2.", "Lose 1."))
    assert command("print mine.toml").status == 0
    assert "Lose 1. " in words("balancelab-kit/print-shop/durdle-card.pdf")
    assert "1 damage" not in words("balancelab-kit/a4/durdle-rules.pdf")


def test_a_card_that_cannot_carry_its_rules_is_withdrawn_from_the_print_shop(tmp_path):
    assert "card" in print_kit("durdle", out=tmp_path, set=SMALL).kit.sheets
    result = print_kit("durdle", out=tmp_path, set=SMALL | {"damage.miss": WILD})
    assert not list(tmp_path.glob("print-shop/*"))
    assert "no card for a print shop" in " ".join(result.kit.notes)
    assert "print shop" not in " ".join(describe_print(result))
    assert "See the rule sheet" in sheet(result, "cards")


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
