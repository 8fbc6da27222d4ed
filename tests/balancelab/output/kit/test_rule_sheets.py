"""What is printed is the game that is simulated."""

import re

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from balancelab.output.kit.aids import possible_lives, tracks
from balancelab.output.kit.durdle_card import design_card, rules_in_brief
from balancelab.output.kit.paper import PAPERS, document
from balancelab.output.kit.rule_sheets import countermand_rules, durdle_rules
from experiments.advice.house_rules import house_rules
from sim.config.settings import Settings
from sim.config.settings_file import load_settings
from sim.countermand import rules
from sim.countermand.settings import goal_for
from sim.durdle.rules import Rules, damage_table
from sim.errors import InputError
from sim.games import GAMES
from tests.balancelab.output.kit import literal_reader as reader
from tests.balancelab.output.kit.pdfs import HEADING, pages, words
from tests.balancelab.output.kit.reading import STOPS
from tests.sim.durdle.test_rounds import told

SHEETS = {"countermand": countermand_rules, "durdle": durdle_rules}


def rule_sheet(rule_set):
    pdf = document(HEADING, PAPERS["letter"], SHEETS[rule_set.game.name](rule_set, {}))
    assert len(pages(pdf)) == 1
    return words(pdf).replace("\N{BULLET} ", "")


def formulas(quantities, conditions):
    """Lines in one quantity, with any numbers, and pairs of them under a condition."""
    number, quantity = st.integers(0, 4), st.sampled_from(quantities)
    times = st.sampled_from(["1", "1", "2", "4", "1/2", "2/3"])
    shapes = ["{1}*{0}", "{1}*{0}+{2}", "max({2},{1}*{0})", "min(4+{2},{0})", "6+{2}-{1}*{0}"]
    shape = st.sampled_from([*shapes, "roundup({1}*{0})", "{0}-{2}"])
    line = st.builds(str.format, shape, quantity, times, number) | number.map(str)
    condition = st.builds(str.format, st.sampled_from(conditions), st.integers(2, 4))
    return line | st.builds("if({},{},{})".format, condition, line, number)


def valid(game, changes):
    try:
        return load_settings(game, changes)
    except InputError:
        return assume(False)


PAIR = ["attack", "defence", "abs(attack-defence)", "min(attack,defence)"]
APART = ["abs(attack-defence)=1", "attack>defence", "defence-attack=1", "attack>={}"]
DURDLE_RULES = st.fixed_dictionaries(
    {},
    optional={
        "quick": st.sampled_from(["1-6", "2,5,6", "1-3"]),
        "durdle": st.sampled_from(["1-6", "2,5,6", "2-4"]),
        "life": formulas(["players"], ["players<{}", "players>{}"]).map("9+({})".format),
        "damage.miss": formulas(PAIR, APART),
        "damage.back": formulas(PAIR, APART),
        "damage.match": formulas(["attack"], ["attack>={}"]),
        "damage.quick": formulas([*PAIR, "(attack-defence)"], APART),
        "heal": st.builds(
            "{}({})".format,
            st.sampled_from(["", "-"]),
            formulas(["matched", "dealt", "number"], ["durdled", "taken=0", "round>{}", "life<{}"]),
        ),
        "stall_rounds": st.integers(1, 2),
    },
)


def with_sentences(game, changes):
    """Less any formula that is printed as a table or as its working."""
    rule_set = valid(game, changes)
    plain = {key: value for key, value in changes.items() if not rule_set.text(key).lead_in}
    return valid(game, plain), plain


def played(rounds, changes):
    def play(move, target):
        return f"Q{move}>{target + 1}" if move > 0 else f"D{-move}"

    script = [" ".join(play(*each) for each in plays) for plays in rounds]
    return [move.life for move in told(*script, **changes).rounds[-1].moves]


@settings(max_examples=60)
@given(DURDLE_RULES, st.randoms(use_true_random=False))
def test_durdle_played_from_the_sheet_or_the_card_is_the_simulated_game(changes, random):
    rule_set, changes = with_sentences("durdle", changes)
    sheet, _, examples = rule_sheet(rule_set).partition("Examples")
    card = " ".join(topic.rules for topic in rules_in_brief(rule_set))
    moves, table = Rules.of(rule_set).moves, damage_table(Rules.of(rule_set))
    for text in (sheet, card):
        for mine, move in enumerate(rule_set["quick"]):
            assert [reader.attack(text, move, m) for m in moves] == [*map(tuple, table[0, 0, mine])]
        for players in (2, 3, 4, 5, 12):
            life = rule_set.seating(players)["life"]
            assert reader.starting_life(text, players) == life
            assert life in possible_lives(rule_set, 0)
    for players in (2, 3, 4):
        seats = range(players)
        rounds = [
            [
                (random.choice(moves), (seat + random.randrange(1, players)) % players)
                for seat in seats
            ]
            for _ in range(4)
        ]
        lives, count = reader.lives_after(sheet, rounds)
        assert reader.lives_after(card, rounds) == (lives, count)
        assert played(rounds[:count], changes) == lives

    attacks_only = changes | {"life": 99, "heal": 0, "stall_rounds": None}
    examples = examples.replace("nothing", "0 life")
    duels = re.findall(
        r"Quick (\d) attacks a (\w+) (\d)\D+(\d+) life, and you lose (\d+)", examples
    )
    assert len(duels) >= 2
    for mine, side, theirs, they_lose, you_lose in duels:
        plays = [(int(mine), 1), (int(theirs) * (1 if side == "Quick" else -1), 0)]
        assert played([plays], attacks_only) == [99 - int(you_lose), 99 - int(they_lose)]
    three = [*map(int, re.findall(r"\d+", re.search(r"Three play\.[^.]*\.[^.]*", examples)[0]))]
    plays = [(move, (seat + 1) % 3) for seat, move in enumerate(three[:3])]
    assert played([plays], attacks_only) == [99 - lost for lost in three[3:]]


@pytest.mark.parametrize(
    "reading", [{"quick_compare": "mutual"}, {"quick_compare": "all_attackers"}, {"upset": 7},
                {"lower_quick": "backfire"}, {"high_cost": 3}]
)  # fmt: skip
def test_the_example_for_three_follows_the_reading(reading):
    example = load_settings("durdle", reading).example("quick_compare")
    lost = re.findall(r"loses (\d+)", example.replace("nothing", "0"))
    assert played([[(1, 1), (5, 2), (3, 0)]], reading) == [10 - int(life) for life in lost]
    assert example != load_settings("durdle").example("quick_compare")


WHEN = ["warned", "dud", "caught_before=0", "round>{}", "held>10*{}", "flips>{}", "turn=1"]
GOALS = "max(min(cards, cards+{}-{}*round), cards/2+{})"
COUNTERMAND_RULES = st.fixed_dictionaries(
    {},
    optional={
        "cards": st.sampled_from([30, 40]),
        "penalty": formulas(["flips", "caught_before", "round"], WHEN),
        "give_back": formulas(["flips"], WHEN),
        "penalty_per": st.just("hand"),
        "win_at": st.builds(GOALS.format, st.integers(1, 30), st.integers(1, 3), st.integers(1, 6)),
    },
)
TURN = (
    r"(?:(?P<when>Going first, on your first turn"
    r"|In round (?P<round>\d+)(?P<whose> as the \w+ player)?), )?"
    r"(?:not yet caught, |after (?P<catches>\d+) earlier catch(?:es)?, )?"
    r"you have (?P<held>\d+) cards?(?: and flip (?P<flips>\d+) more)?\.(?P<coin> The coin [^.]*\.)?"
    r" You [^.]*end with (?P<end>\d+)\.(?: The goal is (?P<goal>\d+))?"
)


@settings(max_examples=40)
@given(COUNTERMAND_RULES, st.randoms(use_true_random=False))
def test_countermand_played_from_the_sheet_is_the_simulated_game(changes, random):
    rule_set, _ = with_sentences("countermand", changes)
    sheet, _, examples = rule_sheet(rule_set).partition("Examples")
    cards = rule_set["cards"]
    assert f"Play with {cards} cards. Lay {cards // 2} cards face up" in sheet
    for _ in range(60):
        turn = random.choice([1, 2, random.randint(3, 12), random.randint(13, 150)])
        held, caught = random.randint(1, goal_for(rule_set, turn) - 1), random.randint(0, 2)
        flips, stop = random.randint(0, max(cards - held - caught, 0)), random.choice(list(STOPS))
        catches = random.randint(0, (turn - 1) // 2)
        facts = {"cards": cards, "round": (turn + 1) // 2, "first": turn % 2, "held": held}
        facts |= {"flips": flips, "catches": catches, "stop": stop}
        now = rules.Moment(turn, held, rules.Memory(catches))
        after = rules.example_turn(rule_set, now, flips, caught, STOPS[stop][0])
        assert reader.turn(sheet, facts, caught) == (after.held, after.ending == rules.MOVER_WINS)

    found = list(re.finditer(TURN, examples, re.IGNORECASE))
    assert len(found) == examples.count("end with")
    for example in found:
        facts = {name: int(example[name] or 0) for name in ("held", "flips", "catches", "round")}
        facts["round"] = facts["round"] or (1 if example["when"] else 4)
        coin = example["coin"] or ""
        facts["stop"] = "dud" if "dud" in coin else "sudden" if "no rattle" in coin else "rattle"
        facts |= {"cards": cards, "first": "second" not in (example["whose"] or "")}
        caught = 2 if "both hands" in coin else int("a hand" in coin)
        assert reader.turn(sheet, facts, caught) == (int(example["end"]), bool(example["goal"]))
        assert not example["goal"] or int(example["goal"]) == reader.goal(sheet, facts["round"])
    for track in tracks(rule_set):
        for place, (_, number, caption) in enumerate(track.boxes):
            assert caption != "to win" or int(number) == goal_for(rule_set, 2 * place + 1)
            if caption == "if caught" and "/" not in number:
                counts = {"round": place + 1, "catches": place, "first": True}
                assert int(number) == reader.penalty(sheet, counts)


@settings(max_examples=25)
@given(st.sampled_from(["damage.miss", "damage.quick"]), st.integers(2, 9), st.integers(3, 6))
def test_a_formulas_table_holds_the_simulated_damage(key, times, modulus):
    rule_set = load_settings("durdle", {key: f"mod({times}*attack + attack*defence, {modulus})"})
    table = rule_set.text(key).table
    assume(table and "" not in table.rows)
    sheet, simulated = rule_sheet(rule_set), damage_table(Rules.of(rule_set))[0, 0, :, :, 0]

    def numbers(heading):
        ends = [*map(int, re.findall(r"\d+", heading))]
        return range(ends[0], ends[-1] + 1)

    for title, cells in table.rows.items():
        assert f"{title} {' '.join(cells)}" in sheet
        for heading, cell in zip(table.columns, cells, strict=True):
            for mine, theirs in ((a, b) for a in numbers(title) for b in numbers(heading)):
                if key == "damage.quick":
                    assert int(cell) == simulated[mine - 1, theirs - 1]
                elif mine != theirs:
                    assert int(cell) == simulated[mine - 1, theirs + 4]


@pytest.mark.parametrize("game", GAMES)
def test_every_sentence_of_the_users_is_printed_once_and_stays_text(game):
    own = {f"wording.{key}": f"<i>Rule & {n}</i>." for n, key in enumerate(GAMES[game].declared)}
    text = rule_sheet(load_settings(game, own))
    assert {key: text.count(sentence) for key, sentence in own.items()} == dict.fromkeys(own, 1)


def test_a_sentence_of_unknown_standing_is_printed_beside_the_rule_and_not_on_the_card():
    rule_set = Settings(GAMES["durdle"], {"damage.miss": 1, "wording.damage.miss": "Lose 2."})
    assert f"Lose 2. To be exact: {rule_set.text('damage.miss').sentence}" in rule_sheet(rule_set)
    assert "Lose 2" not in str(rules_in_brief(rule_set))


def test_a_shared_sentence_is_printed_once():
    sentence = "Open with one hand, and turn half back."
    changes = {"turn_hands": "if(turn=1, 1, 2)", "give_back": "if(turn=1, flips/2, 0)"}
    changes |= {f"wording.{key}": sentence for key in changes}
    assert rule_sheet(load_settings("countermand", changes)).count(sentence) == 1


@pytest.mark.parametrize("game", GAMES)
def test_each_house_rule_is_printed_as_advice_words_it_and_fits_on_the_card(game):
    usual = load_settings(game, {"kit.studio": "A Studio"})
    for rule in {rule.name: rule for rule in house_rules(usual)}.values():
        rule_set = usual.changed(rule.changes)
        assert rule_sheet(rule_set).count(rule_set.sentence(*rule.changes)) == 1
        if game == "durdle":
            card = design_card(rule_set)
            assert (card.type_size >= 6, card.left_off) == (True, [])


@pytest.mark.parametrize(
    ("game", "changes", "said", "unsaid"),
    [
        ("countermand", {"stance": "free"}, "stand wherever", "[Ss]eat|Sit "),
        ("countermand", {"stance": "free", "mobility": "seated"}, "Stay in your", "stand|walk"),
        ("countermand", {"turn_hands": 1, "penalty_per": "hand"}, "one hand only", "both hands"),
        ("countermand", {"penalty": 0}, "costs no cards", "turn 0 of|To pay"),
        ("countermand", {"win_at": "max(53-turn, 27)"}, "Your turn: second 51 49", "all 52"),
        ("countermand", {"table.gap": 2}, "finger's width apart", r"\bcm\b|Spread"),
        ("countermand", {"table.width": 133, "p1.mobility": "seated", "p2.hands": 1,
                         "furniture.width": 170}, "4 rows", r"\bcm\b|133|170|Stay|one hand"),
        ("countermand", {"start": 22, "turn_limit": 30}, "15 turns each", "second player picks"),
        ("durdle", {"match": "trades"}, "still takes damage", "takes no damage"),
        ("durdle", {"better_quick": "lower"}, "whose number is higher", "is lower"),
        ("durdle", {"quick_compare": "mutual"}, "your whole number", "wherever|only if it points"),
        ("durdle", {"heal": -1}, "you lose 1 life", " gain"),
        ("durdle", {"p2.life": 7}, "Seat 2: Start with 7", "Seat 1"),
    ],
)  # fmt: skip
def test_a_changed_rule_leaves_nothing_that_it_contradicts(game, changes, said, unsaid):
    text = rule_sheet(load_settings(game, changes))
    assert said in text
    assert not re.search(unsaid, text)


@pytest.mark.parametrize(
    ("changes", "example"),
    [
        ({"heal": "2*matched"}, "You match 1 Quick and the attacks leave you with 5 life. You gain "
         "2, and have 7."),
        ({"heal": "-100*(round>=5)"}, "It is round 5 and the attacks leave you with 5 life. You "
         "lose 100, and are out."),
        ({"heal": 9}, "The attacks leave you with 5 life. You gain 5, and have 10."),
    ],
)  # fmt: skip
def test_the_example_of_healing(changes, example):
    assert example in rule_sheet(load_settings("durdle", changes))


@pytest.mark.parametrize(
    ("game", "changes", "ends"),
    [
        ("countermand", {"give_back": "if(turn=1, flips/2, 0)"}, []),
        ("countermand", {"win_at": "max(57-5*round, 45)"}, [("Round 3+", "45", "to win")]),
        ("countermand", {"turn_limit": 4}, [("Last round", "2", "")]),
        ("countermand", {"penalty": "2*round"}, [("Round 26", "52", "if caught")]),
        ("countermand", {"penalty": "if(caught_before, 2, 0)"}, [("1+ so far", "2", "if caught")]),
        ("durdle", {"stall_rounds": 1}, []),
        ("durdle", {"stall_rounds": 3}, [("Quiet", "3", "all lose 1")]),
        ("durdle", {"heal": "-(round>10)"}, [("Round 11+", "-1", "life")]),
    ],
)
def test_there_is_a_track_for_whatever_a_rule_counts(game, changes, ends):
    assert [track.boxes[-1] for track in tracks(load_settings(game, changes))] == ends
