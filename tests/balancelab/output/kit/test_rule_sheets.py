import re

import pytest

from balancelab import replay
from balancelab.output.kit import countermand_rules as countermand_examples
from balancelab.output.kit.countermand_rules import countermand_rules
from balancelab.output.kit.countermand_table import round_track
from balancelab.output.kit.durdle_card import design_card
from balancelab.output.kit.durdle_rules import (
    crowd_example,
    duel_examples,
    durdle_rules,
    heal_example,
)
from balancelab.output.kit.paper import PAPERS, document
from balancelab.output.kit.wording import TableAxis, look_up
from experiments.advice.house_rules import house_rules
from sim.config.settings_file import load_settings
from sim.games import GAMES
from tests.balancelab.output.kit.pdfs import HEADING, pages, words

# Under these, other readings do not arise.
SILENCING = {"hands", "turn_hands", "mobility", "stance"}


def rule_sheet(game, changes):
    story = {"countermand": countermand_rules, "durdle": durdle_rules}[game]
    pdf = document(HEADING, PAPERS["letter"], story(load_settings(game, changes), {}))
    assert len(pages(pdf)) == 1
    return words(pdf)


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("choice", [0, 1, -1])
def test_the_sheet_states_the_chosen_readings_and_no_others(game, choice):
    declared = GAMES[game].declared.values()
    worded = [s for s in declared if isinstance(s.wording, dict) and s.key not in SILENCING]
    chosen = {setting.key: list(setting.wording)[choice] for setting in worded}
    text = rule_sheet(game, chosen)
    for setting in worded:
        stated = [value for value, sentence in setting.wording.items() if sentence in text]
        assert stated == [chosen[setting.key]], setting.key


@pytest.mark.parametrize("game", GAMES)
def test_every_sentence_of_the_users_is_printed_once_and_stays_text(game):
    own = {f"wording.{key}": f"<i>Rule & {n}</i>." for n, key in enumerate(GAMES[game].declared)}
    text = rule_sheet(game, own)
    assert {key: text.count(sentence) for key, sentence in own.items()} == dict.fromkeys(own, 1)


@pytest.mark.parametrize("game", GAMES)
def test_each_rule_that_advise_can_give_is_printed_in_its_own_words(game):
    for rule in house_rules(load_settings(game)):
        if "quick" in rule.changes:  # that sentence is for the designer
            continue
        assert rule_sheet(game, rule.set).count(rule.sentence) == 1
        if game == "durdle":
            card = design_card(load_settings(game, rule.set | {"kit.studio": "A Studio"}))
            assert card.type_size >= 6.5
            assert card.left_off == []


def test_a_shared_sentence_is_printed_once():
    sentence = "Open with one hand, and turn half back."
    changes = {"turn_hands": "if(turn=1, 1, 2)", "give_back": "if(turn=1, flips/2, 0)"}
    text = rule_sheet("countermand", changes | {f"wording.{key}": sentence for key in changes})
    assert text.count(sentence) == 1


@pytest.mark.parametrize(
    ("game", "changes", "said", "unsaid"),
    [
        ("countermand", {"stance": "free"}, "stand wherever", "[Ss]eat|Sit "),
        ("countermand", {"stance": "free", "mobility": "seated"}, "Stay in your", "stand|walk"),
        ("countermand", {"turn_hands": 1}, "one hand only", "both hands"),
        ("countermand", {"penalty": 0}, "penalty is nothing", "turn 0 of|penalty cards"),
        ("countermand", {"penalty": "1+caught_before"}, "Penalty 1 2 3 4 5", "turn 2 of"),
        ("countermand", {"win_at": "max(53-round, 27)"}, "26+ Goal 39 38", "all 52"),
        ("countermand", {"table.gap": 2}, "a finger apart", r"\bcm\b|Spread"),
        ("countermand", {"table.width": 133, "p1.mobility": "seated", "p2.hands": 1,
                         "furniture.width": 170}, "4 rows", r"\bcm\b|133|170|Stay|one hand"),
        ("countermand", {"start": 22, "turn_limit": 30}, "with 22 cards", "as many cards"),
        ("durdle", {"damage.miss": 1}, "deals 1 to a Durdle", "takes the Quick's number"),
        ("durdle", {"damage.match": "3*attack"}, "takes 3 6 9 12 15", "takes that number"),
        ("durdle", {"damage.quick": "defence-attack+1"}, "Target's number", "better|Equal"),
        ("durdle", {"life": "if(players<4, 10, 6)"}, "4+ Life 10 6", "with 10 life"),
        ("durdle", {"heal": -1}, "still in loses 1 life", "gained"),
        ("durdle", {"p2.life": 7}, "Seat 2 starts with 7", "Seat 1"),
    ],
)  # fmt: skip
def test_a_changed_rule_leaves_nothing_that_it_contradicts(game, changes, said, unsaid):
    text = rule_sheet(game, changes)
    assert said in text
    assert not re.search(unsaid, text)


@pytest.mark.parametrize(
    ("changes", "example"),
    [
        ({"give_back": "if(turn=1, flips/2, 0)"},
         "On the very first turn, you hold 26 cards and flip 9. You turn 4 back and end with 31."),
        ({"penalty": "1+caught_before"},
         "After 2 earlier catches, you hold 22 cards, flip 9 and are caught with one more. You put "
         "that card back, pay 3 as the penalty and end with 28."),
        ({"caught_card": "counts", "penalty_per": "hand"},
         "You hold 22 cards, flip 9 and are caught with both hands. You finish flipping, pay 4 as "
         "the penalty and end with 29."),
        ({"win_at": "max(53-round, 27)"},
         "In round 4, you hold 44 cards and flip 5. You end with 49. The goal is 49, so you win."),
        ({"turn_hands": "if(turn=1, 1, 2)"},
         "On the very first turn, the player flips with one hand. On turn 2, the player may use "
         "both."),
    ],
)  # fmt: skip
def test_countermands_example_shows_the_rule_that_changed(changes, example):
    assert example in countermand_examples.examples(load_settings("countermand", changes))


@pytest.mark.parametrize(
    ("changes", "row"),
    [
        ({"match": "trades"}, ["Quick 3", "Durdle 3", "3 life", "3 life"]),
        ({"damage.match": "3*attack"}, ["Quick 3", "Durdle 3", "9 life", "0 life"]),
        ({"upset": 6}, ["Quick 1", "Quick 5", "0 life", "6 life"]),
        ({"damage.quick": "if(attack=defence-1, 7, if(attack>defence+1, attack-defence, 0))"},
         ["Quick 3", "Quick 4", "0 life", "7 life"]),
        ({"damage.miss": "min(attack, defence)"}, ["Quick 4", "Durdle 3", "0 life", "3 life"]),
    ],
)  # fmt: skip
def test_durdles_first_example_shows_the_rule_that_changed_and_all_agree_with_play(changes, row):
    _, *rows = duel_examples(load_settings("durdle", changes))
    assert rows[0] == row
    for *moves, mine, theirs in rows:
        fixed = {f"p{n}.strategy": f"fixed:{m[0]}{m[-1]}" for n, m in enumerate(moves, 1)}
        game = replay("durdle", set=changes | fixed | {"life": 20, "max_rounds": 1}, seed=1)
        assert [f"{20 - move.life} life" for move in game.told.rounds[0].moves] == [mine, theirs]


def test_rules_that_no_duel_shows_have_examples_of_their_own():
    settings = load_settings("durdle", {"quick_compare": "mutual", "heal": "2*(attackers>1)"})
    assert crowd_example(settings).startswith("You point Quick 5 at a Quick 1 that points else")
    assert crowd_example(settings).endswith("deals 5.")
    assert heal_example(settings).endswith(
        "2 Quicks and have 5 life left after the attacks. You gain 2, which makes 7."
    )
    assert crowd_example(load_settings("durdle")) == heal_example(load_settings("durdle")) == ""


def test_a_table_says_or_more_only_where_that_is_so():
    def table(result):
        return look_up(lambda n: str(result(n)), {"n": TableAxis("N", range(1, 21), endless=True)})

    settles = table(lambda n: min(n // 2, 2))
    assert settles == ("N", ["1", "2\N{EN DASH}3", "4+"], {"": ["0", "1", "2"]}, True)
    assert not table(lambda n: n > 100).complete
    assert not table(lambda n: n).complete


def test_the_round_track_follows_the_goal_and_the_limit():
    def track(changes):
        return round_track(load_settings("countermand", changes))

    assert track({}) == []
    falling = [("Round 1", "52"), ("Round 2", "47"), ("3 and on", "45")]
    assert track({"win_at": "max(57-5*round, 45)"}) == falling
    assert track({"turn_limit": 4}) == [("Round 1", "52"), ("Last round", "52")]
