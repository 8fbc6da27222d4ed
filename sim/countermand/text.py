"""The words for each rule of Countermand, and worked examples, from the values in force."""

import itertools
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from sim.config.formula import Formula, value_of
from sim.config.phrases import (
    Amounts,
    Axis,
    Case,
    Results,
    RuleText,
    amounts,
    capitalised,
    line_through,
    listed,
    names_in,
    plural,
    unrecognised,
    working,
)
from sim.config.settings import Settings
from sim.countermand.rules import (
    ABRUPT,
    DUD,
    MOVER_WINS,
    PLAY_ON,
    WARNED,
    Memory,
    Moment,
    Settled,
    example_turn,
    formula_values,
)
from sim.countermand.settings import COUNTERMAND, LAYOUTS, NAMES, goal_for, row_lengths
from sim.errors import InputError

CHOICES = {
    "first": {
        "shortest": "The shorter player goes first.",
        "random": "Toss the coin to see who goes first.",
        "p1": "The player in seat 1 goes first.",
        "p2": "The player in seat 2 goes first.",
    },
    "orientation": {
        "second_chooses": "Once the cards are laid, the second player picks face up or face down.",
        "as_laid": "Before you lay the cards, agree who plays face up and who plays face down.",
    },
    "caught_when": {
        "touching": "You are caught if you are touching a card when the coin stops.",
        "lifting": "You are caught if you have a card off the table when the coin stops.",
    },
    "caught_card": {
        "returns": "A card that you are caught with goes back as it was.",
        "counts": "Finish flipping any card that you are caught with, before any penalty.",
    },
    "penalty_per": {
        "turn": "Pay the penalty once, even if both hands are caught.",
        "hand": "If both hands are caught, pay the penalty twice.",
    },
    "penalty_picker": {
        "offender": "You pick which of your cards you give up.",
        "opponent": "Your opponent picks which of your cards you give up.",
        "random": "Pick at random which of your cards you give up.",
    },
    "win": {
        "instant": "You win the moment that you have enough cards, before paying any penalty.",
        "clean": "You cannot win in a turn in which you are caught.",
    },
    "table.layout": {
        "shuffled": "Mix the face-up and face-down cards at random.",
        "checker": "Lay face-up and face-down cards like a chessboard.",
        "rows": "Lay face-up and face-down cards in alternate rows, and mix any row left over.",
        "columns": "Lay face-up and face-down cards in alternate columns, and mix any left over.",
        "near": "Lay each player's cards on their own side of the table.",
        "far": "Lay each player's cards on the far side of the table.",
    },
    "table.seating": {
        "opposite": "Sit facing each other across the rows.",
        "beside": "Sit side by side.",
        "corner": "Sit at two neighbouring sides of the table.",
    },
    "stance": {
        "seat": "Start each turn from your seat.",
        "free": "Before each spin, stand wherever you like.",
    },
    "mobility": {
        "walks": "You may walk round the table while the coin spins.",
        "seated": "Stay in your seat.",
    },
}
# By the widest gap, in cm, that each stands for.
GAPS = {
    0.9: "almost touching",
    2.7: "a finger's width apart",
    4.5: "two fingers apart",
    7.5: "a card's width apart",
    14: "a hand's width apart",
    26: "a spread hand apart",
    100: "at least a forearm apart",
}
ONE_HAND = "Flip with one hand only."
BOTH_HANDS = "You may use both hands, with one card in each at a time."


def text(settings: Settings, key: str) -> RuleText:
    if key in NAMES:
        return _formula_text(key, settings[key], settings["cards"])
    if key in _WRITERS:
        return RuleText(_WRITERS[key](settings))
    return RuleText(CHOICES[key][settings[key]])


def _start(settings: Settings) -> str:
    start, rest = settings["start"], settings["cards"] - settings["start"]
    if start == rest:
        return f"Lay {plural(start, 'card')} face up and {rest} face down."
    return f"The first player starts with {plural(start, 'card')}, and the second with {rest}."


def _orientation(settings: Settings) -> str:
    """There is no side to pick if the first player's has a different number of cards."""
    is_even = 2 * settings["start"] == settings["cards"]
    return CHOICES["orientation"][settings["orientation"] if is_even else "as_laid"]


def _layout(settings: Settings) -> str:
    layout, start = settings["table.layout"], settings["start"]
    if layout not in LAYOUTS:
        return "Lay the cards as drawn."
    sentence = CHOICES["table.layout"][layout]
    if layout == "shuffled" or 2 * start == settings["cards"]:
        return sentence
    return f"{sentence} Then turn cards over as drawn, so that the first player has {start}."


def gap_sentence(gap: float | None) -> str:
    if gap is None:
        return "Spread the cards evenly over the table."
    return f"Lay the cards {next(words for widest, words in GAPS.items() if gap <= widest)}."


def _hands(settings: Settings) -> str:
    allowed = hand_limits(settings)
    if len(allowed) == 1:
        return ONE_HAND if allowed == [1] else BOTH_HANDS
    if text(settings, "turn_hands").sentence.endswith(ONE_HAND.lower()):
        return f"At other times {BOTH_HANDS.lower()}"
    return "Hold only one card in each hand at a time."


def hand_limits(settings: Settings) -> list[int]:
    """The limits on hands that a turn can have: [1], [2] or both."""
    return [1] if settings["hands"] == 1 else results(settings, "turn_hands").values or [1, 2]


def _turn_limit(settings: Settings) -> str:
    limit = settings["turn_limit"]
    if limit is None:
        return "Play goes on until someone wins."
    turns = f"{plural(limit // 2, 'turn')} each"
    if limit % 2:
        turns = f"{plural(limit, 'turn')} in all"
    return f"If nobody has won after {turns}, whoever has more cards wins. A tie is a draw."


def _win(settings: Settings) -> str:
    if results(settings, "give_back").values == [0]:
        return CHOICES["win"][settings["win"]]
    if settings["win"] == "clean":
        return f"{CHOICES['win']['clean']} Count your cards after turning any back."
    return "Count your cards for a win after turning any back, and before paying any penalty."


def _first_turn(settings: Settings) -> str:
    if settings["first_turn"] == 1:
        return "The first player's first turn lasts the whole spin."
    return f"The first player's first turn lasts for only {settings['first_turn']:.0%} of the spin."


_WRITERS: dict[str, Callable[[Settings], str]] = {
    "cards": lambda s: f"Play with {s['cards']} cards.",
    "table.card": lambda s: f"Use {s['table.card']}-size cards.",
    "start": _start,
    "orientation": _orientation,
    "table.layout": _layout,
    "table.rows": lambda s: f"Make {plural(len(row_lengths(s)), 'row')}, with no cards touching.",
    "table.gap": lambda s: gap_sentence(s["table.gap"]),
    "hands": _hands,
    "turn_limit": _turn_limit,
    "win": _win,
    "first_turn": _first_turn,
}
KEYS = frozenset({*CHOICES, *_WRITERS, *NAMES})
# A user's sentence for one of these may also speak of the others.
TOPICS = (
    ("cards", "start", "win_at"),
    ("penalty", "penalty_per", "penalty_picker"),
    ("hands", "turn_hands"),
    ("stance", "mobility"),
)
SET_BY = {"cards": ("cards",)}  # the names in a formula that stand for settings


def in_force(settings: Settings) -> dict[str, Any]:
    """The rules as players meet them, whichever way the settings spell them."""
    rules = {key: settings[key] for key in KEYS - {"hands"}}
    rules |= {key: results(settings, key).fingerprint(settings[key]) for key in NAMES}
    rules["orientation"] = _orientation(settings) == CHOICES["orientation"]["as_laid"]
    rules["table.rows"] = len(row_lengths(settings))
    if hand_limits(settings) == [1]:
        rules |= {"turn_hands": 1, "penalty_per": "turn"}
    if settings["mobility"] == "seated":
        rules["stance"] = "seat"
    return rules


# The rules that take a formula.

ROUNDS, CATCHES = 60, 25  # that a formula is tried for, besides a few far ones
QUANTITIES = {
    "flips": "as many cards as you flipped",
    "held": "as many cards as you had when you spun",
    "held + flips": "as many cards as you have after flipping",
    "cards - held": "as many cards as your opponent had when you spun",
    "round": "as many cards as the number of the round",
    "caught_before": "as many cards as the times that you were caught before",
}
CONDITIONS = {
    "turn = 1": "on the first player's first turn",
    "turn = 2": "on the second player's first turn",
    "round = 1": "on your first turn",
    "turn < 2 * round": "if you went first",
    "turn = 2 * round": "if you went second",
    "dud": "if the coin fell over almost at once (a dud)",
    "warned = 0": "if the coin stopped without rattling first, or fell over almost at once",
    "warned = 0 and dud = 0": "if the coin spun for a while and stopped without rattling first",
    "caught_before = 0": "if you have not been caught before in this game",
    "caught_before >= {}": "if you have been caught {} or more times before in this game",
    "round >= {}": "from round {} on",
    "round <= {}": "in rounds 1 to {}",
    "held >= {}": "if you had {} cards or more when you spun",
    "held <= {}": "if you had {} cards or fewer when you spun",
    "flips = 0": "if you flipped no cards",
    "flips >= {}": "if you flipped {} or more cards",
    "flips <= {}": "if you flipped no more than {}",
}
LEAD_INS = {
    "penalty": "If you are caught, pay this many cards:",
    "give_back": "After your turn, caught or not, turn back this many cards:",
    "win_at": "You need this many cards to win:",
    "turn_hands": "You may flip with this many hands:",
}


def results(settings: Settings, key: str) -> Results:
    return _results(key, settings[key], settings["cards"])


@lru_cache(maxsize=64)
def _results(key: str, rule: int | Formula, cards: int) -> Results:
    axes = {
        "stop": Axis("The stop", range(3), False, ("after a rattle", "sudden", "a dud"),
                     ("warned", "dud")),
        "second": Axis("Your turn", range(2), False, ("first", "second"), ("turn",)),
        "caught_before": Axis("Your count of earlier catches", range(CATCHES + 1), endless=True),
        "round": Axis("The round", range(1, ROUNDS + 1), endless=True, names=("turn",)),
        "held": Axis("Your count of cards at the spin", range(1, cards)),
        "flips": Axis("Your count of flips", range(cards)),
    }  # fmt: skip

    def completed(case: Case) -> Case:
        if "second" in case:
            case["turn"] = 2 * case["round"] - 1 + case["second"]
        if "stop" in case:
            case |= {"warned": int(case["stop"] == WARNED), "dud": int(case["stop"] == DUD)}
        return case | {"cards": cards}

    return Results.of(rule, axes, completed, most=_most(key, cards) or float("inf"))


def _most(key: str, cards: int) -> int | None:
    return {"win_at": cards, "turn_hands": 2}.get(key)


@lru_cache(maxsize=256)
def _formula_text(key: str, rule: int | Formula, cards: int) -> RuleText:
    found = _results(key, rule, cards)
    if key == "win_at":
        sentence = _goal(found, cards)
    elif key == "penalty" and (growing := _growing_penalty(found)):
        sentence = growing
    elif shape := amounts(found, {} if key == "turn_hands" else QUANTITIES, CONDITIONS):
        sentence = {"penalty": _penalty, "give_back": _give_back}.get(key, _turn_hands)(shape)
    else:
        sentence = ""
    if sentence or not isinstance(rule, Formula):
        return RuleText(sentence)
    sum_to_do = working(rule, {**COUNTERMAND.names, "cards": str(cards)}, _most(key, cards))
    return unrecognised(LEAD_INS[key], found.table(), sum_to_do)


def _cards(amount: str) -> str:
    if amount == "0":
        return "nothing"
    return plural(int(amount), "card") if amount.isdigit() else amount


def _penalty(shape: Amounts) -> str:
    if shape.usual == "0":
        usual = "Being caught costs no cards."
    elif shape.usual.isdigit():
        usual = f"If you are caught, pay a penalty of {_cards(shape.usual)}."
    else:
        usual = f"If you are caught, pay {shape.usual}."
    if not shape.when:
        return usual
    if shape[1:] == (CONDITIONS["caught_before = 0"], "0"):
        return f"{usual} But each player's first catch of the game is free."
    if shape.usual == "0":
        return f"{usual} But {shape.when}, it costs {_cards(shape.then)}."
    instead = "" if shape.then == "0" else " instead"
    return f"{usual} But {shape.when}, pay {_cards(shape.then)}{instead}."


def _growing_penalty(found: Results) -> str:
    """One that goes up by the same step with each catch, or with each round."""
    steps = {
        "caught_before": "Pay {} the first time that you are caught, {} the second, {} the third",
        "round": "If you are caught, pay {} in round 1, {} in round 2, {} in round 3",
    }
    for name, sentence in steps.items():
        line = line_through(found, name) if len(found.values) > 3 else None
        if line and line.times > 0 and not line.rounded and line.least is None:
            first, second, third = map(str, found.values[:3])
            most = "" if line.most is None else f", up to {line.most:,}"
            return f"{sentence.format(_cards(first), second, third)}, and so on{most}."
    return ""


def _give_back(shape: Amounts) -> str:
    usual, then = _cards(shape.usual), _cards(shape.then)
    if shape.usual != "0":
        exception = f" But {shape.when}, turn back {then}." if shape.when else ""
        return f"After each of your turns, turn back {usual}.{exception}"
    if not shape.when:
        return "You keep the cards that you flip."
    if shape.when.startswith("on "):
        return _at(f"at the end of {shape.when.removeprefix('on ')}", f"turn back {then}.")
    return f"{capitalised(shape.when)}, end your turn by turning back {then}."


def _at(when: str, order: str) -> str:
    """An order for one player alone is not given to "you"."""
    if "player's" in when:
        order = f"they {order}".replace(" you ", " they ").replace(" your ", " their ")
    return f"{capitalised(when)}, {order}"


def _turn_hands(shape: Amounts) -> str:
    if not shape.when:
        return ONE_HAND if shape.usual == "1" else BOTH_HANDS
    if shape.then == "1":
        return _at(shape.when, ONE_HAND.lower())
    return f"{ONE_HAND} But {shape.when}, you may use both."


def _goal(found: Results, cards: int) -> str:
    """One that stays, or that falls by the same step in every round from some round on."""
    if not found.cases or set(found.changes) - {"round"}:
        return ""
    first = found.cases[0][1]
    opening = f"You need {'all ' if first == cards else ''}{plural(first, 'card')} to win."
    if not found.changes:
        return opening
    _, start, *later = found.changes["round"]
    goal, line = found.cells[start,], line_through(found, "round")
    if not found.is_first("round", start) or goal > first:
        return ""
    if not later:
        return f"{opening} From round {start:,} on, {goal} are enough."
    if line is None or line.rounded:
        return ""
    return (
        f"{opening} In round {start:,} that falls to {goal}, and then by {-line.times} each round, "
        f"but never below {found.values[0]}."
    )


# Worked examples. The simulator's own `settle` works them out.

TURNS = (7, 1, 2, 3, 4, 5, 6, 11, 12, 21, 22, 41, 61, 81, 121)  # to look in, in this order
STOPS = {WARNED: "rattles and stops", ABRUPT: "stops with no rattle", DUD: "is a dud"}


class ExampleTurn(NamedTuple):
    now: Moment
    landed: int  # flips
    caught: int  # hands
    stop: int
    after: Settled


def example(settings: Settings, key: str) -> str:
    if key in ("penalty", "penalty_per", "caught_card"):
        return _catches(settings)
    if key == "give_back" and results(settings, key).values != [0]:
        turns = (turn for turn in _ordinary_turns(settings, 0) if turn.after.given_back)
        return next((_told(settings, turn) for turn in turns), "")
    writers = {"win_at": _win_example, "turn_limit": _limit_example, "turn_hands": _hands_example}
    return writers[key](settings) if key in writers else ""


def _catches(settings: Settings) -> str:
    """One catch, and another if it would cost a different number of cards."""
    hands = 2 if settings["penalty_per"] == "hand" and 2 in hand_limits(settings) else 1
    wanted = min(len(results(settings, "penalty").values) or 2, 2)
    by_cost: dict[int, ExampleTurn] = {}
    for turn in _ordinary_turns(settings, hands):
        by_cost.setdefault(turn.after.paid, turn)
        if len(by_cost) == wanted:
            break
    return " ".join(_told(settings, turn) for turn in by_cost.values())


def _hands_example(settings: Settings) -> str:
    if len(hand_limits(settings)) == 1:
        return ""
    rule, first_with = settings["turn_hands"], dict[int, Moment]()
    for now in sorted(_moments(settings), key=lambda now: now.turn):
        first_with.setdefault(_hands_at(settings, now), now)
    sentences = []
    for hands, now in sorted(first_with.items()):
        held = f"you have {plural(now.held, 'card')}, so " if "held" in rule.names else ""
        allowed = "you flip with one hand" if hands == 1 else "you may use both hands"
        sentences.append(capitalised(f"{_setting(now, rule.names)}{held}{allowed}."))
    return " ".join(sentences)


def _win_example(settings: Settings) -> str:
    """Where the goal is not every card."""
    cards = settings["cards"]
    for number in _turns(settings):
        goal = goal_for(settings, number)
        if goal == cards or number < 3 or 2 * goal <= cards:
            continue
        now = Moment(number, goal - min(max(cards // 10, 1), goal - 1))
        for landed in range(1, cards - now.held + 1):
            turn = _played(settings, now, landed, 0, WARNED)
            if turn and turn.after.ending == MOVER_WINS:
                return f"{_told(settings, turn)} The goal is {goal}, so you win."
    return ""


def _limit_example(settings: Settings) -> str:
    limit, cards = settings["turn_limit"], settings["cards"]
    most = cards // 2 + 1
    if limit is None or most >= goal_for(settings, limit):
        return ""
    return f"After the last turn you have {most} cards and your opponent {cards - most}: you win."


def _ordinary_turns(settings: Settings, caught: int) -> Iterator[ExampleTurn]:
    """Turns that end no game, the most typical first."""
    cards = settings["cards"]
    flips = dict.fromkeys(max(round(cards * share), 1) for share in (0.17, 0.1, 0.27, 0.02))
    for now, landed, stop in itertools.product(_moments(settings), flips, STOPS):
        landed = 0 if stop == DUD else landed
        if now.held + landed + caught > cards or caught > _hands_at(settings, now):
            continue
        if max(now.held, cards - now.held) < goal_for(settings, now.turn):
            turn = _played(settings, now, landed, caught, stop)
            if turn and turn.after.ending == PLAY_ON:
                yield turn


def _turns(settings: Settings) -> list[int]:
    return [turn for turn in TURNS if turn <= (settings["turn_limit"] or turn)]


def _moments(settings: Settings) -> Iterator[Moment]:
    cards = settings["cards"]
    for turn in _turns(settings):
        if turn == 1:
            yield Moment(turn, settings["start"])
            continue
        holdings = dict.fromkeys(max(round(cards * share), 1) for share in (0.42, 0.2, 0.8))
        catches = dict.fromkeys(min(count, (turn - 1) // 2) for count in (0, 2, 5))
        yield from (Moment(turn, held, Memory(count)) for held in holdings for count in catches)


def _played(
    settings: Settings, now: Moment, landed: int, caught: int, stop: int
) -> ExampleTurn | None:
    try:
        after = example_turn(settings, now, landed, caught, stop)
    except InputError:  # a formula need not work at a moment that play never reaches
        return None
    return ExampleTurn(now, landed, caught, stop, after)


def _hands_at(settings: Settings, now: Moment) -> int:
    allowed = value_of(settings["turn_hands"], **formula_values(settings["cards"], now))
    return min(allowed, settings["hands"])


def _setting(now: Moment, names: frozenset[str]) -> str:
    """When a turn takes place, as far as a formula in these names needs to know."""
    facts = ""
    if now.turn == 1 and "turn" in names:
        facts = "going first, on your first turn, "
    elif names & {"turn", "round"}:
        whose = f" as the {'first' if now.turn % 2 else 'second'} player" * ("turn" in names)
        facts = f"in round {(now.turn + 1) // 2}{whose}, "
    if "caught_before" in names:
        catches = now.mover.caught_before
        facts += f"after {plural(catches, 'earlier catch')}, " if catches else "not yet caught, "
    return facts


def _told(settings: Settings, turn: ExampleTurn) -> str:
    """With only those facts that the rules at work depend on."""
    now, after = turn.now, turn.after
    at_work = {"penalty": turn.caught, "give_back": after.given_back, "win_at": after.ending}
    names = frozenset().union(*(names_in(settings[key]) for key in at_work if at_work[key]))
    story = f"{_setting(now, names)}you have {plural(now.held, 'card')}"
    story += f" and flip {turn.landed} more." if turn.landed else "."
    stop = STOPS[turn.stop] if names & {"warned", "dud"} or turn.stop == DUD else "stops"
    results = []
    if turn.caught:
        story += f" The coin {stop}, and catches {'both hands' if turn.caught == 2 else 'a hand'}."
        what = "those cards" if turn.caught == 2 else "that card"
        counts = settings["caught_card"] == "counts"
        results.append(f"finish flipping {what}" if counts else f"leave {what} unflipped")
    elif stop != "stops":
        story += f" The coin {stop}."
    if after.given_back:
        results.append(f"turn back {after.given_back}")
    if turn.caught:
        results.append(f"pay {after.paid or 'nothing'}")
    return f"{capitalised(story)} You {listed([*results, f'end with {after.held}'])}."
