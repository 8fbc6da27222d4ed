"""What Countermand's rule sheet says. It is for every buyer, so it holds no length or body."""

from reportlab.platypus import Flowable

from balancelab.output.kit.countermand.examples import examples
from balancelab.output.kit.countermand.table_plan import (
    first_players_cards,
    table_plan,
    to_match_the_start,
)
from balancelab.output.kit.countermand.tabled import tabled
from balancelab.output.kit.names import Names
from balancelab.output.kit.paper import Story, text
from balancelab.output.kit.rule_sheet import rule_sheet
from balancelab.output.kit.wording import Item, Wording, is_changed, names_in
from experiments.text.wording import plural
from sim.config.formulas import Formula
from sim.config.settings import Settings
from sim.countermand.consistency import row_lengths
from sim.countermand.formulas import NAMES

LEAD = (
    "A race for two players, with a spinning coin for a clock. One of you owns the face-up cards "
    "and the other the face-down ones. Turn your opponent's cards into yours, and get your hands "
    "clear before the coin settles."
)
# By the widest gap, in cm, that each stands for.
GAPS = {
    0.9: "almost touching",
    2.7: "a finger apart",
    4.5: "two fingers apart",
    7.5: "a card's width apart",
    14: "a hand's width apart",
    26: "a spread hand apart",
    100: "at least a forearm apart",
}
WHO_PICKS = {
    "offender": "You pick the cards that you turn back.",
    "opponent": "Your opponent picks the cards that you turn back.",
    "random": "Pick the cards that you turn back at random.",
}
_TABLE = ("rows", "width", "depth", "gap", "layout", "seating", "card")


def countermand_rules(settings: Settings, names: Names) -> Story:
    say = Wording(settings)
    start = (
        f"Start the first player with {plural(settings['start'], 'card')}. Those lie their way up, "
        "and the rest the other way."
    )
    rules: dict[str, list[Item | Flowable]] = {
        "Setting up": [
            f"{say('cards', 'first')} {say.own_or('start', start)}",
            _sides(settings, say),
            *_laying_out(settings, names, say),
        ],
        "On your turn": [
            _where_to_be(settings, say),
            "Spin the coin. Until it is still and silent, turn your opponent's cards over to "
            "your side. You may stop whenever you like.",
            *_hands(settings, say),
            say("first_turn") if is_changed(settings, "first_turn") else "",
            *_giving_back(settings, say),
            _next_turn(settings),
        ],
        "Getting caught": [*_getting_caught(settings, say)],
        "Winning": [*_winning(settings, say)],
    }
    say.leave_out("first_turn", "stance", *(f"table.{key}" for key in _TABLE))
    return rule_sheet(LEAD, rules, say, examples(settings))


def _sides(settings: Settings, say: Wording) -> str:
    if 2 * settings["start"] == settings["cards"]:
        return say("orientation")
    return say.own_or("orientation", "Agree beforehand who plays face up.")


def _laying_out(settings: Settings, names: Names, say: Wording) -> list[Item | Flowable]:
    if settings["table.model"] == "even":
        return ["Spread the cards over the table, with a gap round each."]
    rows = f"Lay the cards in {plural(len(row_lengths(settings)), 'row')}, none touching."
    size = say("table.card") if is_changed(settings, "table.card") else ""
    pattern = say("table.layout") + to_match_the_start(settings) or "Copy the plan."
    shown = "One example" if settings["table.layout"] == "shuffled" else "The table"
    caption = f"{shown}, with the first player's cards face up."
    if settings["stance"] == "free" and settings["mobility"] == "walks":
        caption += " The dots are some of the places to stand."
    return [
        f"{size} {say.own_or('table.rows', rows)} {say.own_or('table.gap', _spacing(settings))}",
        pattern,
        table_plan(settings, first_players_cards(settings), names, depth=34),
        text(caption, "caption"),
    ]


def _spacing(settings: Settings) -> str:
    gap = settings["table.gap"]
    if gap is None:
        return "Spread them evenly."
    words = next(words for widest, words in GAPS.items() if gap <= widest)
    return f"Lay them {words}, in the middle of the table."


def _where_to_be(settings: Settings, say: Wording) -> str:
    if settings["table.model"] == "even":
        say.leave_out("mobility")
        return ""
    if settings["mobility"] == "seated":
        return say("table.seating", "mobility")
    if settings["stance"] == "free":
        moving = say.own_or("mobility", "You may also move while the coin spins.")
        return f"{say('stance')} {moving}"
    return say("table.seating", "stance", "mobility")


def _hands(settings: Settings, say: Wording) -> list[Item]:
    """One player's own `hands` describes their body, and is left to the handicaps."""
    allowed = settings["turn_hands"]
    if settings["hands"] == 1 or allowed == 2:
        say.leave_out("turn_hands")
        return [say("hands")]
    say.leave_out("hands")
    if allowed == 1:
        return [say("turn_hands")]
    first, *table = say.rule("turn_hands", tabled(settings, "turn_hands"))
    if table:
        return [f"Hold one card in a hand at a time. {first}", *table]
    return [f"{first} Otherwise you may use both hands, with one card in each at a time."]


def _giving_back(settings: Settings, say: Wording) -> list[Item]:
    if settings["give_back"] == 0:
        say.leave_out("give_back")
        return []
    first, *table = say.rule("give_back", tabled(settings, "give_back"))
    terms = f"{WHO_PICKS[settings['penalty_picker']]} Do so before any penalty."
    return [first, *table, terms] if table else [f"{first} {terms}"]


def _next_turn(settings: Settings) -> str:
    sentence = "Once the coin is still and any cards are settled, it is your opponent's turn."
    if any("round" in names_in(settings[key]) for key in NAMES):
        sentence += " A round is one turn each."
    if any("turn" in names_in(settings[key]) and not _is_worded(settings, key) for key in NAMES):
        sentence += " Turns are counted for both players together."
    return sentence


def _is_worded(settings: Settings, key: str) -> bool:
    return settings.sentence(key) is not None


def _getting_caught(settings: Settings, say: Wording) -> list[Item]:
    caught = say("caught_when", "caught_card")
    if settings["penalty"] == 0:
        say.leave_out("penalty_per", "penalty_picker")
        return [caught, say.own_or("penalty", "The penalty is nothing: you give up no cards.")]
    first, *table = say.rule("penalty", tabled(settings, "penalty"))
    if isinstance(settings["penalty"], Formula) and not table:
        first = f"Penalty cards are your own, turned to your opponent's side. {first}"
    if 1 in (settings["hands"], settings["turn_hands"]):
        say.leave_out("penalty_per")
        terms = say("penalty_picker")
    else:
        terms = say("penalty_picker", "penalty_per")
    too_few = "If you have too few cards, give up all that you have. With none left, you lose."
    return [caught, first, *table, f"{terms} {too_few}"]


def _winning(settings: Settings, say: Wording) -> list[Item]:
    goal, cards = settings["win_at"], settings["cards"]
    if goal == cards:
        items: list[Item] = [
            say.own_or("win_at", f"Whoever has all {cards} cards showing their side wins.")
        ]
    else:
        items = say.rule("win_at", tabled(settings, "win_at"))
    items.append(_when_a_win_counts(settings, say))
    if goal != cards:
        also = "Cards that you give up count for your opponent at once, and can win them the game."
        if isinstance(goal, Formula):
            also += (
                " If the goal has come down to you when your turn begins, you win without a spin."
            )
        items.append(also)
    if limit := say("turn_limit"):
        items.append(f"If nobody has won sooner: {limit}")
    return items


def _when_a_win_counts(settings: Settings, say: Wording) -> str:
    give_back = settings["give_back"]
    if give_back == 0:
        return say("win")
    if settings["win"] == "clean":
        return f"{say('win')} Count your cards after turning any back."
    if isinstance(give_back, Formula):
        return f"{say('win')} But if you must turn cards back, a win counts only after that."
    return say.own_or("win", "Count your cards after turning any back, and before any penalty.")
