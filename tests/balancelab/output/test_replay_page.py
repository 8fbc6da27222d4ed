"""The replay page, in a real browser."""

import gzip
import math
from pathlib import Path

import pytest

from balancelab import replay, to_json
from balancelab.output.narration import film, narrate
from balancelab.output.pages import replay_page
from balancelab.output.pages.report import report_files
from balancelab.output.pages.saved import read_report
from tests.balancelab.output.sample_report import report_json

SIDEWAYS = "document.documentElement.scrollWidth > innerWidth"
HOUSE_RULES = {
    "stance": "free",
    "table.gap": 2,
    "furniture.shape": "round",
    "give_back": "if(turn=1, flips/2, 0)",
    "turn_hands": "if(turn=1, 1, 2)",
    "win_at": "max(53-round, 27)",
    "penalty": "1+caught_before",
}


def game_page(visit, game, changes):
    told = to_json(replay(game, set=changes, seed=2))
    return visit(replay_page(told)), told


@pytest.mark.parametrize("game", [0, 1], ids=["countermand", "durdle"])
def test_a_recorded_game_works_by_keyboard(visit, game):
    data = report_json()
    page, told = visit(report_files(data)["report.html"]), narrate(data["reports"][game]["replay"])
    steps = [(step.heading, step.events, "; ".join(step.outcome)) for step in told]
    player = page.locator(".player").nth(game)

    def after(*keys):
        for key in keys:
            page.keyboard.press(key)
        heading, outcome = player.locator(".heading, .outcome").all_text_contents()
        return heading, player.locator("li").all_text_contents(), outcome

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


def test_a_blow_is_drawn_whole_though_less_life_is_left(visit):
    changes = {"life": 3, "p1.strategy": "fixed:Q4", "p2.strategy": "fixed:D1"}
    page, _ = game_page(visit, "durdle", changes)
    page.keyboard.press("ArrowRight")
    assert page.locator(".seat").last.text_content() == "p2Durdle 1out (\N{MINUS SIGN}4)"


def test_a_turns_outcome_is_on_a_phones_first_screen(visit):
    page, told = game_page(visit, "countermand", {"strategy": "greedy", "spin.median": 10})
    turn = next(turn for turn in told["turns"] if turn["paid"] and len(turn["actions"]) > 10)
    for _ in range(turn["number"]):
        page.keyboard.press("ArrowRight")
    outcome = page.locator(".outcome")
    assert "pays 2 cards" in outcome.text_content()
    assert "cards: p1 {}, p2 {}".format(*turn["held"]) in outcome.text_content()
    box = outcome.bounding_box()
    assert box["y"] + box["height"] < page.viewport_size["height"]


@pytest.mark.parametrize(("rows", "name"), [(4, "r2c5"), (5, "r1c7"), (5, "r2c11")])
def test_a_cards_name_can_be_read_off_the_labels(visit, rows, name):
    page, _ = game_page(visit, "countermand", {"table.rows": rows})
    centres = """(nodes) => nodes.map((node) => {
        const box = node.getBoundingClientRect();
        return [node.textContent, box.x + box.width / 2, box.y + box.height / 2];
    })"""
    labels = page.locator(".place").evaluate_all(centres)
    x, y = next(at for text, *at in page.locator(".card").evaluate_all(centres) if text == name)
    row = {text for text, _, level in labels if abs(level - y) < 2}
    column = {text for text, across, _ in labels if abs(across - x) < 2}
    assert row == {name[:2]}
    assert name[2:] in column
    assert ("Rows of 11 cards" in page.locator(".legend").text_content()) == (rows == 5)


@pytest.mark.parametrize("clicked", [None, "h1", "[data-go=first]", "input", ".lines", ".tiles"])
def test_space_plays_and_pauses_wherever_the_focus_is(visit, clicked):
    page, _ = game_page(visit, "durdle", {"players": 12})
    if clicked:
        page.locator(clicked).click()
    for label in ("Pause", "Play"):
        page.keyboard.press("Space")
        assert page.locator("[data-go=play]").text_content() == label


def test_the_page_shows_formulas_the_round_table_and_where_the_mover_stands(visit):
    page, told = game_page(visit, "countermand", HOUSE_RULES)
    page.keyboard.press("ArrowRight")
    turn, outcome = told["turns"][0], page.locator(".outcome").text_content()
    assert outcome.startswith("the goal is 52 cards; the penalty is 1 card; one hand only; gives")
    assert page.locator(".given-back").count() == len(set(turn["given_back"]) - set(turn["paid"]))
    table, mover = (page.locator(part).bounding_box() for part in (".cloth", ".mover"))
    assert table["width"] == pytest.approx(table["height"])
    drawn = [
        mover[corner] + mover[size] / 2 - table[corner] - table[size] / 2
        for corner, size in (("x", "width"), ("y", "height"))
    ]
    x, y = turn["stand"]
    real = x - told["layout"]["width"] / 2, y - told["layout"]["depth"] / 2
    assert math.atan2(-drawn[1], drawn[0]) == pytest.approx(math.atan2(real[1], real[0]), abs=0.03)


@pytest.mark.parametrize("seed", range(4))
def test_cards_given_back_change_sides_on_the_page(seed):
    told = to_json(replay("countermand", set=HOUSE_RULES | {"give_back": "flips/4"}, seed=seed))
    assert any(turn["given_back"] for turn in told["turns"])
    for scene in film(told)["scenes"]:
        assert [scene["owners"].count(seat) for seat in "12"] == scene["held"]


def test_a_win_at_the_spin_has_no_coin(visit):
    page, told = game_page(visit, "countermand", {"win_at": "if(turn < 3, 52, 1)"})
    for key in ("End", "ArrowLeft"):
        page.keyboard.press(key)
    assert page.locator(".heading").text_content().endswith("need not spin")
    assert page.locator(".coin").count() == 0
    assert narrate(told)[-2].terms == ("the goal is 1 card",)


def test_healing_is_told_and_drawn_beside_the_blow(visit):
    changes = {"p1.strategy": "fixed:Q4", "p2.strategy": "fixed:D1", "heal": "2*durdled - 1"}
    page, told = game_page(visit, "durdle", changes)
    assert narrate(told)[1].lines[-3:] == [
        "after the attacks, p1 loses 1 life",
        "after the attacks, p2 gains 1 life",
        "life: p1 9, p2 7",
    ]
    page.keyboard.press("ArrowRight")
    assert page.locator(".seat").last.text_content().endswith("life 7 (\N{MINUS SIGN}4 +1)")


def test_the_replays_in_a_report_of_the_first_release_still_draw(visit, tmp_path):
    saved = Path(__file__).parents[2] / "released/format-1/report.json.gz"
    (tmp_path / "report.json").write_bytes(gzip.decompress(saved.read_bytes()))
    for game in read_report(tmp_path / "report.json")["reports"]:
        page = visit(replay_page({"version": "0.1.0"} | game["replay"]))
        page.keyboard.press("ArrowRight")
        assert page.locator(".card, .seat").count() >= 2
        assert page.locator(".outcome").text_content()
