"""Every setting of Countermand."""

from functools import partial

from sim.config.declaration import Setting, Values
from sim.config.formulas import OrFormula
from sim.config.settings import Game
from sim.config.values import Choice, Kind, Number, OrNone, Several, StrategyName, Whole
from sim.countermand.consistency import CARD_SIZES, SMALLEST_GAP, LayoutName, complete
from sim.countermand.formulas import NAMES

MAX_CARDS = 208
MAX_TURNS = 1_000_000
MAX_SPIN_SECONDS = 3_600
MAX_SPIN_TIMES = 100_000


def _on_real_table(settings: Values) -> bool:
    return settings["table.model"] == "real"


def _either(settings: Values, key: str, *values: str) -> bool:
    return any(settings.of(seat, key) in values for seat in (0, 1))


def _drawn(settings: Values) -> bool:
    return _on_real_table(settings) and _either(settings, "population", "adults", "women", "men")


def _spread_out(settings: Values) -> bool:
    return _on_real_table(settings) and settings["table.gap"] is None


def _or_formula(key: str, kind: Kind, lowest: int = 0) -> OrFormula:
    return OrFormula(kind, key, NAMES[key], lowest)


_real = partial(Setting, matters=_on_real_table)
_body = partial(Setting, matters=_on_real_table, personal=True)
_crowd = partial(Setting, matters=_drawn)
_SHARE = Number(0, 1, "share")
_CURVES = ("lognormal", "gamma", "weibull")

# fmt: off
RULES = (
    Setting("cards", 52, Whole(2, MAX_CARDS), "rule", "cards on the table",
            wording="Play with {} cards."),
    Setting("start", None, OrNone(Whole(1, MAX_CARDS - 1), "half"), "rule",
            "cards that the first mover owns at the start",
            wording="The player who goes first starts with {} cards showing their side."),
    Setting("first", "shortest", Choice(("shortest", "random", "p1", "p2")), "rule",
            "who moves first; a tie in height goes to p1", reading=True, wording={
        "shortest": "The shorter player goes first.",
        "random": "Toss the coin for who goes first.",
        "p1": "The player in seat 1 goes first.",
        "p2": "The player in seat 2 goes first."}),
    _real("orientation", "second_chooses", Choice(("second_chooses", "as_laid")), "rule",
          "whether the second player picks a side when both have as many cards", reading=True,
          wording={
        "second_chooses": "If both sides have as many cards, the second player picks face up "
                          "or face down.",
        "as_laid": "Agree who is face up and who is face down before laying out the cards."}),
    Setting("penalty", 2, _or_formula("penalty", Whole(0, 1_000_000)), "rule",
            "own cards turned over when caught",
            wording="If you are caught, turn {} of your cards to your opponent's side."),
    Setting("give_back", 0, _or_formula("give_back", Whole(0, 1_000_000)), "rule",
            "own cards turned back after a turn, caught or not",
            wording="After each of your turns, turn {} of your cards to your opponent's side. "
                    "A win counts only after that."),
    _real("caught_when", "touching", Choice(("touching", "lifting")), "assumed",
          "from when a hand can be caught", reading=True, wording={
        "touching": "You are caught if you are touching a card when the coin goes still.",
        "lifting": "You are caught if you have a card off the table when the coin goes still."}),
    Setting("caught_card", "returns", Choice(("returns", "counts")), "assumed",
            "what becomes of the card in a caught hand", reading=True, wording={
        "returns": "A card that you are caught with goes back as it was.",
        "counts": "Finish flipping a card that you are caught with, then pay the penalty."}),
    _real("penalty_per", "turn", Choice(("turn", "hand")), "assumed",
          "whether two caught hands pay twice", reading=True, wording={
        "turn": "Pay the penalty once, even if both hands are caught.",
        "hand": "Pay the penalty for each hand that is caught."}),
    _real("penalty_picker", "offender", Choice(("offender", "opponent", "random")), "assumed",
          "who picks the penalty cards", reading=True, wording={
        "offender": "The caught player picks the penalty cards.",
        "opponent": "The opponent picks the penalty cards.",
        "random": "Pick the penalty cards at random."}),
    Setting("win", "instant", Choice(("instant", "clean")), "assumed",
            "whether a win must also end the turn uncaught", reading=True, wording={
        "instant": "You win the moment that your winning card lands.",
        "clean": "You win only if you end that turn without being caught."}),
    Setting("win_at", None, _or_formula("win_at", OrNone(Whole(2, MAX_CARDS), "all")), "rule",
            "cards that win",
            wording="Whoever has {} cards showing their side wins."),
    Setting("turn_limit", None, OrNone(Whole(1, MAX_TURNS)), "rule",
            "turns, both players' together, after which the majority wins",
            wording="After {} turns in all, whoever has more cards wins; a tie is a draw."),
    Setting("first_turn", 1.0, _SHARE, "rule", "share of the first spin that may be used",
            wording="On the very first turn, flip for only {value:.0%} of the spin."),
    _real("turn_hands", 2, _or_formula("turn_hands", Whole(1, 2), lowest=1), "rule",
          "the most hands allowed in a turn", wording={
        1: "Flip with one hand only.",
        2: "You may use both hands, with one card in each at a time."}),
    Setting("max_turns", 2000, Whole(1, MAX_TURNS), "limit",
            "turns after which a game counts as unfinished"),
)

COIN = (
    Setting("spin.distribution", "lognormal", Choice((*_CURVES, "fixed", "empirical")),
            "assumed", "the shape of the spin times", personal=True),
    Setting("spin.median", 8.0, Number(0.01, MAX_SPIN_SECONDS, "s"), "assumed",
            "how long a typical spin lasts", (4.0, 15.0), personal=True,
            matters=lambda settings: _either(settings, "spin.distribution", *_CURVES, "fixed")),
    Setting("spin.spread", 0.3, Number(0, 2), "assumed",
            "how much spins vary (the SD of log time)", (0.15, 0.5), personal=True,
            matters=lambda settings: _either(settings, "spin.distribution", *_CURVES)),
    Setting("spin.times", (), Several(Number(0.001, MAX_SPIN_SECONDS, "s"), MAX_SPIN_TIMES),
            "assumed", "the spins that the empirical distribution draws from", personal=True,
            matters=lambda settings: _either(settings, "spin.distribution", "empirical")),
    _body("spin.duds", 0.03, _SHARE, "assumed", "share of spins that are duds", (0.0, 0.1)),
    _real("spin.dud_time", 2.0, Number(0.01, 60, "s"), "assumed", "the longest dud", (1.0, 3.0)),
    _real("spin.rattle", 2.0, Number(0, 60, "s"), "assumed",
          "how long the coin rattles before it stops", (1.0, 3.0)),
    _real("spin.abrupt", 0.15, _SHARE, "assumed", "share of stops that come without a rattle",
          (0.05, 0.3)),
    Setting("pause", 3.0, Number(0, 3600, "s"), "assumed", "the pause between turns",
            (1.5, 6.0)),
)

TABLE = (
    Setting("table.model", "real", Choice(("real", "even")), "assumed",
            "real has bodies and distances; even has none, and exact answers"),
    _real("table.width", 120.0, Number(1, 2000, "cm"), "assumed", "the width of the play area",
          (90.0, 160.0), wording="Spread the cards over an area {} cm wide.", matters=_spread_out),
    _real("table.depth", 60.0, Number(1, 2000, "cm"), "assumed", "the depth of the play area",
          (45.0, 90.0), wording="Spread the cards over an area {} cm deep.", matters=_spread_out),
    _real("table.gap", None, OrNone(Number(SMALLEST_GAP, 100, "cm")), "assumed",
          "the space between cards (if given, it sets the play area)",
          wording="Lay the cards {} cm apart, in the middle of the table."),
    _real("table.rows", 4, Whole(1, MAX_CARDS), "assumed", "rows of cards", (4, 5),
          wording="Lay the cards in {} rows, none touching."),
    _real("table.card", "poker", Choice(tuple(CARD_SIZES)), "assumed", "size of the cards",
          wording="Use {}-size cards."),
    _real("table.layout", "shuffled", LayoutName(), "assumed",
          "who owns which card at the start", reading=True, wording={
        "shuffled": "Mix the face-up and face-down cards at random.",
        "checker": "Lay face-up and face-down cards like a chessboard.",
        "rows": "Lay face-up and face-down cards in alternate rows; mix an odd middle row.",
        "columns": "Lay face-up and face-down cards in alternate columns; mix an odd middle one.",
        "near": "Lay each player's cards on their own side of the table.",
        "far": "Lay each player's cards on the far side of the table."}),
    _real("table.seating", "opposite", Choice(("opposite", "beside", "corner")), "assumed",
          "where the players sit", reading=True, wording={
        "opposite": "Sit facing each other across the rows.",
        "beside": "Sit side by side.",
        "corner": "Sit at two neighbouring sides of the table."}),
    _real("stance", "seat", Choice(("seat", "free")), "assumed",
          "whether players who can walk choose where to stand before each spin", reading=True,
          wording={
        "seat": "Start each turn from your seat.",
        "free": "Before you spin, stand wherever you like round the table."}),
    _real("furniture.shape", "rectangle", Choice(("rectangle", "round")), "assumed",
          "the shape of the table itself"),
    _real("furniture.width", None, OrNone(Number(1, 3000, "cm"), "auto"), "assumed",
          "the width of the table itself (or its diameter; auto just holds the play area)"),
    _real("furniture.depth", None, OrNone(Number(1, 3000, "cm"), "auto"), "assumed",
          "the depth of the table itself (auto just holds the play area)",
          matters=lambda s: _on_real_table(s) and s["furniture.shape"] == "rectangle"),
)

PLAYERS = (
    Setting("strategy", None, OrNone(StrategyName(), "auto"), "assumed",
            "when a player stops; auto is listener on the real table and greedy on the even one",
            personal=True),
    Setting("flip_time", 0.8, Number(0.01, 60, "s"), "assumed",
            "the time to flip one near card with the strong hand", (0.5, 1.2), personal=True),
    _body("population", "none", Choice(("none", "adults", "women", "men")), "assumed",
          "draw height, reach, handedness and speed afresh each game, where they are not set"),
    _body("height", 170.0, Number(60, 250, "cm"), "assumed", "a player's height", (155.0, 190.0)),
    _body("reach", None, OrNone(Number(1, 300, "cm"), "auto"), "published",
          "comfortable reach from the table's edge; auto follows from height"),
    _body("handedness", "right", Choice(("right", "left", "both")), "assumed", "the strong hand"),
    _body("hands", 2, Whole(1, 2), "rule", "hands in use", wording={
        1: "Flip with one hand only.",
        2: "You may use both hands, with one card in each at a time."}),
    _body("mobility", "walks", Choice(("walks", "seated")), "assumed",
          "whether a player walks to cards past leaning", wording={
        "walks": "You may walk round the table.",
        "seated": "Stay in your seat."}),
    _body("forget", 0.0, _SHARE, "assumed", "chance of flipping the wrong way for a turn",
          (0.0, 0.03)),
    _body("distance_cost", 0.095, Number(0, 2, "s"), "assumed",
          "time that each doubling of a hand's move adds", (0.05, 0.15)),
    _body("search_time", 0.0, Number(0, 60, "s"), "assumed",
          "time to find the last card that is not one's own (less while they are many)",
          (0.0, 1.0)),
    _body("form", 0.0, _SHARE, "assumed",
          "how much a player's speed varies from game to game (the SD of its log)", (0.0, 0.15)),
    _body("weak_hand", 1.12, Number(1, 10), "assumed", "how many times slower the weak hand is",
          (1.0, 1.3)),
    _body("two_hands", 1.5, Number(0.5, 2.5), "assumed",
          "cards flipped with two hands for each one with the strong hand alone", (1.2, 1.8)),
    _body("flip_spread", 0.15, _SHARE, "assumed", "how much flips vary (SD over mean)",
          (0.05, 0.3)),
    _body("grasp", 0.3, _SHARE, "assumed", "share of a card's handling before it is lifted",
          (0.15, 0.5),
          matters=lambda s: _on_real_table(s) and s["caught_when"] == "lifting"),
    _body("lean", 25.0, Number(0, 200, "cm"), "assumed", "reach gained by leaning", (15.0, 35.0)),
    _body("lean_time", 0.5, Number(0, 60, "s"), "assumed", "time that a full lean adds",
          (0.25, 1.0)),
    _body("walk_time", 2.5, Number(0, 600, "s"), "assumed", "time to walk round the table",
          (1.5, 4.0)),
    _body("delay", 0.4, Number(0, 60, "s"), "assumed", "delay from the spin to the first move",
          (0.2, 0.8)),
    _body("rattle_error", 0.2, _SHARE, "assumed", "error in judging the rattle (SD over mean)",
          (0.1, 0.4)),
)

PEOPLE = (
    _real("people.shoulders", 39.0, Number(0, 100, "cm"), "published", "shoulder width"),
    _real("people.body_depth", 24.0, Number(0, 24.5, "cm"), "published",
          "body depth, taken off the reach from a wall"),
    _crowd("people.left_handed", 0.106, _SHARE, "published", "share of people left-handed"),
    _crowd("people.speed_spread", 0.15, _SHARE, "assumed",
           "how much people differ in speed (the SD of log flip time)", (0.05, 0.25)),
)
# fmt: on

COUNTERMAND = Game(
    "countermand",
    "Countermand",
    "turn",
    {
        "The rules": RULES,
        "The coin": COIN,
        "The table": TABLE,
        "The players": PLAYERS,
        "People at large": PEOPLE,
    },
    complete,
)
