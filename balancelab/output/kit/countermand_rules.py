"""What Countermand's rule sheet says. It is for every buyer, so it holds no length or body."""

import itertools
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from reportlab.platypus import Flowable

from balancelab.output.kit.countermand_table import (
    first_players_cards,
    table_plan,
    to_match_the_start,
)
from balancelab.output.kit.names import Names
from balancelab.output.kit.paper import Story, text
from balancelab.output.kit.rule_sheet import rule_sheet
from balancelab.output.kit.wording import Item, TableAxis, Tabled, Wording, is_changed, names_in
from experiments.core.wording import capitalised, listed, plural
from sim.config.formula import Formula, value_of
from sim.config.settings import Settings
from sim.countermand.rules import (
    MOVER_WINS,
    PLAY_ON,
    Memory,
    Moment,
    Settled,
    example_turn,
    formula_values,
)
from sim.countermand.settings import NAMES, goal_for, row_lengths
from sim.errors import InputError

MOST_ROUNDS, MOST_CATCHES = 60, 20  # that a table is worked out for

_LEAD_IN_AND_RESULT = {
    "penalty": (
        "If you are caught, turn this many of your cards to your opponent's side:",
        "Penalty",
    ),
    "give_back": (
        "After your turn, caught or not, turn this many of your cards back to your opponent's "
        "side:",
        "Turn back",
    ),
    "win_at": ("You win with this many cards showing your side:", "Goal"),
    "turn_hands": ("You may use this many hands:", "Hands"),
}


def tabled(settings: Settings, key: str) -> Tabled:
    cards, limit = settings["cards"], settings["turn_limit"]
    turns = min(limit or 2 * MOST_ROUNDS, 2 * MOST_ROUNDS)
    quantities = {
        "turn": TableAxis("Turn", range(1, turns + 1), endless=turns != limit),
        "round": TableAxis("Round", range(1, (turns + 1) // 2 + 1), endless=turns != limit),
        "caught_before": TableAxis("Your earlier catches", range(MOST_CATCHES + 1), endless=True),
        "held": TableAxis("Your cards at the spin", range(1, cards)),
        "flips": TableAxis("Cards flipped this turn", range(cards)),
        "warned": TableAxis("The coin rattled (1) or not (0)", range(2)),
        "dud": TableAxis("The spin was a dud (1) or not (0)", range(2)),
    }
    if "turn" in names_in(settings[key]):
        del quantities["round"]  # it follows from the turn
    most = {"win_at": cards, "turn_hands": 2}.get(key)
    return Tabled(*_LEAD_IN_AND_RESULT[key], quantities, {"cards": cards}, partial(_cell, most))


def _cell(most: int | None, formula: Formula, values: dict[str, int]) -> str:
    if "turn" in values:
        values["round"] = (values["turn"] + 1) // 2
    result = formula(**values)
    return f"{result if most is None else min(result, most):,}"


TURNS = (7, 1, 2, 3, 4, 5, 6, 11, 12, 21, 22, 41)  # to look in, in this order
USUAL_PENALTY = 2


class ExampleTurn(NamedTuple):
    now: Moment
    landed: int  # flips
    caught: int  # hands
    after: Settled


def examples(settings: Settings) -> list[str]:
    makers = [_opening, _hands_example, _giving_back_example, _catch, _win, _turn_limit]
    return list(dict.fromkeys(make(settings) for make in makers))


def _opening(settings: Settings) -> str:
    if settings["start"] == settings["cards"] // 2:
        return ""
    other = settings["cards"] - settings["start"]
    return (
        f"You go first, so {plural(settings['start'], 'card')} start your way up, and {other} "
        "your opponent's."
    )


def _hands_example(settings: Settings) -> str:
    if settings["hands"] == 1 or not names_in(settings["turn_hands"]):
        return ""
    first_with: dict[int, Moment] = {}
    for now in sorted(_moments(settings), key=lambda now: now.turn):
        first_with.setdefault(min(_worked_out(settings, "turn_hands", now), 2), now)
    allowed = {1: "the player flips with one hand", 2: "the player may use both"}
    parts = []
    for hands, now in sorted(first_with.items()):
        facts = [_when(now.turn, "round" in names_in(settings["turn_hands"]))]
        if "held" in names_in(settings["turn_hands"]):
            facts.append(f"holding {plural(now.held, 'card')}")
        if "caught_before" in names_in(settings["turn_hands"]):
            facts.append(f"after {plural(now.mover.caught_before, 'catch')}")
        parts.append(capitalised(f"{', '.join(facts)}, {allowed[hands]}."))
    return " ".join(parts)


def _giving_back_example(settings: Settings) -> str:
    if settings["give_back"] == 0:
        return ""
    return _first_told(settings, 0, lambda turn: turn.after.given_back > 0)


def _catch(settings: Settings) -> str:
    two = settings["penalty_per"] == "hand" and 1 not in (settings["hands"], settings["turn_hands"])
    hands = 2 if two else 1
    unusual = ""
    if is_changed(settings, "penalty"):
        unusual = _first_told(
            settings, hands, lambda t: t.after.paid not in (0, hands * USUAL_PENALTY)
        )
    return unusual or _first_told(settings, hands, lambda _: True)


def _win(settings: Settings) -> str:
    """Where the goal is not every card, or a catch can forfeit a win."""
    cards = settings["cards"]
    for number in _turns(settings):
        goal = goal_for(settings, number)
        if goal == cards or number < 3 or goal < 2:
            continue
        now = Moment(number, goal - min(max(cards // 10, 1), goal - 1))
        for landed in range(1, cards - now.held + 1):
            if (turn := _played(settings, now, landed, 0)) and turn.after.ending == MOVER_WINS:
                return _told(settings, turn)
    return ""


def _turn_limit(settings: Settings) -> str:
    limit, cards = settings["turn_limit"], settings["cards"]
    most = cards // 2 + 1
    if limit is None or most >= goal_for(settings, limit):
        return ""
    return (
        f"After turn {limit:,} you have {most} cards and your opponent has {cards - most}: you win."
    )


def _first_told(settings: Settings, caught: int, shows: Callable[[ExampleTurn], bool]) -> str:
    """The first ordinary turn that shows a rule."""
    cards = settings["cards"]
    flips = dict.fromkeys(max(round(cards * share), 1) for share in (0.17, 0.1, 0.27, 0.02))
    for now, landed in itertools.product(_moments(settings), flips):
        if now.held + landed + caught > cards or now.held >= goal_for(settings, now.turn):
            continue
        if caught > 1 and _worked_out(settings, "turn_hands", now) < caught:
            continue
        turn = _played(settings, now, landed, caught)
        if turn and turn.after.ending == PLAY_ON and shows(turn):
            return _told(settings, turn)
    return ""


def _turns(settings: Settings) -> list[int]:
    return [turn for turn in TURNS if turn <= (settings["turn_limit"] or turn)]


def _moments(settings: Settings) -> Iterator[Moment]:
    cards = settings["cards"]
    for turn in _turns(settings):
        if turn == 1:
            yield Moment(turn, settings["start"])
            continue
        holdings = dict.fromkeys(max(round(cards * share), 1) for share in (0.42, 0.2, 0.75))
        catches = dict.fromkeys(min(count, (turn - 1) // 2) for count in (2, 0, 5))
        yield from (Moment(turn, held, Memory(count)) for held in holdings for count in catches)


def _played(settings: Settings, now: Moment, landed: int, caught: int) -> ExampleTurn | None:
    try:
        return ExampleTurn(now, landed, caught, example_turn(settings, now, landed, caught))
    except InputError:  # a formula need not work at a moment that play never reaches
        return None


def _worked_out(settings: Settings, key: str, now: Moment) -> int:
    return value_of(settings[key], **formula_values(settings["cards"], now))


def _when(turn: int, by_round: bool) -> str:
    if turn == 1:
        return "on the very first turn"
    return f"in round {(turn + 1) // 2}" if by_round else f"on turn {turn}"


def _told(settings: Settings, turn: ExampleTurn) -> str:
    """With only those facts that some rule depends on."""
    now, after = turn.now, turn.after
    won = after.ending == MOVER_WINS
    keys = [key for key in NAMES if key != "turn_hands"]
    if not turn.caught:
        keys.remove("penalty")
    if not won:
        keys.remove("win_at")
    if not after.given_back:
        keys.remove("give_back")
    names = frozenset().union(*(names_in(settings[key]) for key in keys))
    facts = [f"you hold {plural(now.held, 'card')}", f"flip {turn.landed}"]
    if turn.caught:
        facts.append("are caught" + (" with both hands" if turn.caught == 2 else " with one more"))
    opening = listed(facts)
    if "caught_before" in names:
        opening = f"after {plural(now.mover.caught_before, 'earlier catch')}, {opening}"
    if names & {"turn", "round"}:
        opening = f"{_when(now.turn, 'turn' not in names)}, {opening}"
    results = []
    if turn.caught and settings["caught_card"] == "counts":
        results.append("finish flipping" if turn.caught == 2 else "finish that flip")
    elif turn.caught:
        results.append("put both cards back" if turn.caught == 2 else "put that card back")
    if after.given_back:
        results.append(f"turn {after.given_back} back")
    if after.paid:
        results.append(f"pay {after.paid:,} as the penalty")
    results.append(f"end with {after.held}")
    story = f"{capitalised(opening)}. You {listed(results)}."
    if won:
        story += f" The goal is {goal_for(settings, now.turn)}, so you win."
    return story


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
