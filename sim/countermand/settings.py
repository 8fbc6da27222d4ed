"""Every setting of Countermand, and the checks on settings taken together."""

import itertools
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, Literal, NamedTuple

from sim.config.declaration import Setting
from sim.config.formula import Formula, OrFormula, value_of
from sim.config.settings import Game, Settings, seat_key
from sim.config.values import Choice, Kind, Number, OrNone, Several, StrategyName, Whole, word
from sim.errors import InputError, Remedy

MAX_CASES_CHECKED = 5_000  # of a formula, before play
ALL_NAMES = ("turn", "round", "cards", "held", "flips", "caught_before", "warned", "dud")
NAMES = {
    "penalty": ALL_NAMES,
    "give_back": ALL_NAMES,
    "win_at": ("turn", "round", "cards"),
    "turn_hands": ("turn", "round", "cards", "held", "caught_before"),
}
MEANINGS = {
    "turn": "the number of the turn (counting both players' turns)",
    "round": "the number of the round",
    "cards": "all the cards on the table",
    "held": "the cards that you had when you spun",
    "flips": "the cards that you flipped in this turn",
    "caught_before": "the times that you were caught before",
    "warned": "the warning (1 if the coin rattled before it stopped, else 0)",
    "dud": "the dud (1 if the coin fell over almost at once, else 0)",
}


class Cases(NamedTuple):
    """What play can ask of a formula."""

    cards: int
    turns: int
    fewest_held: int
    most_held: int
    unflipped: int  # cards that are still the opponent's, at the least

    @classmethod
    def of(cls, settings: Settings, key: str, cards: int) -> "Cases":
        goal, clean = settings["win_at"], settings["win"] == "clean"
        most_held = cards - 1
        if clean and settings["caught_card"] == "counts":
            most_held = cards  # a mover may be caught with the last card, and owe nothing
        elif isinstance(goal, int) and not clean:
            most_held = goal - 1
        turns = min(settings["turn_limit"] or settings["max_turns"], settings["max_turns"])
        # A hand that is caught holds a card, which has not been flipped.
        return cls(cards, turns, cards - most_held, most_held, int(key == "penalty"))


def goal_for(settings: Settings, turn: int = 1) -> int:
    """The cards that win in that turn."""
    cards = settings["cards"]
    return min(value_of(settings["win_at"], turn=turn, round=(turn + 1) // 2, cards=cards), cards)


def check_formulas(settings: Settings, cards: int) -> None:
    """Refuse a division by zero before play. Play refuses any that lies past the cases tried."""
    for key in NAMES:
        if isinstance(settings[key], Formula) and settings[key].may_fail:
            _check(settings[key], Cases.of(settings, key, cards))


@lru_cache(maxsize=256)
def _check(formula: Formula, cases: Cases) -> None:
    for values in itertools.islice(_values(formula.names, cases), MAX_CASES_CHECKED):
        formula(**values)


def _values(names: frozenset[str], cases: Cases) -> Iterator[dict[str, int]]:
    """Each combination of `names` that can occur together, early turns first."""

    def used(values: range, *by: str) -> range:
        return values[:1] if names.isdisjoint(by) else values

    timed = not names.isdisjoint(("turn", "round"))
    stops = [(0, 0)] if names.isdisjoint(("warned", "dud")) else [(0, 0), (1, 0), (0, 1)]
    turns = range(1 if timed else cases.turns, cases.turns + 1)
    for turn, stop in itertools.product(turns, stops):
        round_ = (turn + 1) // 2
        for caught_before in used(range(round_), "caught_before"):
            for held in used(range(cases.fewest_held, cases.most_held + 1), "held"):
                for flips in used(range(cases.cards - held - cases.unflipped + 1), "flips"):
                    values = (turn, round_, cases.cards, held, flips, caught_before, *stop)
                    yield dict(zip(ALL_NAMES, values, strict=True))


CARD_SIZES = {"poker": (6.35, 8.89), "bridge": (5.72, 8.89), "mini": (4.4, 6.3)}  # cm
SMALLEST_GAP = 0.1  # cm
REACH_PER_HEIGHT = 0.486
REACH_AT_NO_HEIGHT = -4.5  # cm
LAYOUTS = ("shuffled", "checker", "rows", "columns", "near", "far")


@dataclass(frozen=True)
class LayoutName:
    """A named layout, or a grid such as XOXO/OXOX, which is kept in that spelling."""

    options = LAYOUTS
    wanted = (
        f"{', '.join(LAYOUTS)}, or a grid such as XOXO/OXOX (X is the first mover's card and O "
        "the other's; the last row is nearest p1)"
    )

    def read(self, given: object) -> str:
        if word(given) in LAYOUTS:
            return word(given)
        text = "/".join(map(str, given)) if isinstance(given, list | tuple) else str(given)
        rows = [re.sub(r"[ \t]", "", row) for row in re.split(r"[/|\n]", text.upper())]
        grid = "/".join(filter(None, rows))
        for marks in ("XO", "12", "AB"):
            if set(grid) - {"/"} == set(marks) and len(grid) < 1000:
                return grid.translate(str.maketrans(marks, "XO"))
        raise ValueError


@dataclass(frozen=True)
class Furniture:
    """In cm. A round table is as deep as it is wide."""

    shape: Literal["rectangle", "round"]
    width: float
    depth: float

    @classmethod
    def of(cls, settings: Settings) -> "Furniture":
        return cls(*(settings[f"furniture.{key}"] for key in ("shape", "width", "depth")))

    def outward(self, x: float, y: float) -> tuple[float, float]:
        """The direction away from the table at a place on its edge, given from its middle."""
        if self.shape == "round":
            angle = math.atan2(y, x)
            return math.cos(angle), math.sin(angle)
        if abs(x) * self.depth > abs(y) * self.width:
            return math.copysign(1, x), 0
        return 0, math.copysign(1, y)


def usual_reach(height: float, body_depth: float) -> float:
    """Thumbtip reach from the table's edge, which is `body_depth` in front of the back."""
    return REACH_PER_HEIGHT * height + REACH_AT_NO_HEIGHT - body_depth


def row_lengths(settings: Settings) -> list[int]:
    """Cards in each row from p1's side. Longer rows are placed to favour neither side."""
    if settings["table.layout"] not in LAYOUTS:
        return [len(row) for row in reversed(settings["table.layout"].split("/"))]
    rows = min(settings["table.rows"], settings["cards"])
    each, spare = divmod(settings["cards"], rows)
    inner_first = sorted(range(rows), key=lambda row: abs(2 * row - rows + 1))
    if rows % 2 and not spare % 2:
        del inner_first[0]
    return [each + (row in inner_first[:spare]) for row in range(rows)]


def complete(settings: Settings) -> dict[str, Any]:
    follows = _from_grid(settings)
    cards = follows.get("cards", settings["cards"])
    start = follows.setdefault("start", settings["start"] or cards // 2)
    win_at = follows["win_at"] = settings["win_at"] or cards
    if start >= cards:
        raise InputError(f"start cannot be {start} with {cards} cards: give 1 to {cards - 1}.")
    most = max(start, cards - start)
    if not isinstance(win_at, Formula) and not most < win_at <= cards:
        raise InputError(
            f"win_at cannot be {win_at} when one player starts with {most} of {cards} cards: "
            f"give {most + 1} to {cards}."
        )
    check_formulas(settings, cards)
    width, depth = settings["table.width"], settings["table.depth"]
    if settings["table.gap"] is not None:
        width, depth = smallest_play_area(settings, settings["table.gap"])
    follows |= {"table.width": width, "table.depth": depth}
    real = settings["table.model"] == "real"
    if real:
        _check_cards_fit(settings, cards, width, depth)
    follows |= _furniture_sizes(settings, width, depth)
    follows["strategy"] = settings["strategy"] or ("listener" if real else "greedy")
    for seat in (0, 1):
        follows |= _for_player(settings, seat, follows["strategy"])
    return follows


def _from_grid(settings: Settings) -> dict[str, Any]:
    grid = settings["table.layout"]
    if grid in LAYOUTS:
        return {}
    rows = grid.split("/")
    drawn = {"cards": sum(map(len, rows)), "start": grid.count("X"), "table.rows": len(rows)}
    for key, value in drawn.items():
        settings.game.declared[key].read(value, f"{key}, as drawn in table.layout,")
        if settings.given.get(key) not in (None, value):
            raise InputError(
                f"{key} is {settings[key]}, but the grid in table.layout makes it {value}. "
                f"Redraw the grid, or leave {key} out."
            )
    return drawn


def smallest_play_area(settings: Settings, gap: float = SMALLEST_GAP) -> tuple[float, float]:
    """The width and depth, in cm, that the cards need to lie `gap` apart."""
    rows = row_lengths(settings)
    width, length = CARD_SIZES[settings["table.card"]]
    return round(max(rows) * (width + gap), 9), round(len(rows) * (length + gap), 9)


def _check_cards_fit(settings: Settings, cards: int, width: float, depth: float) -> None:
    sizes = {"table.width": width, "table.depth": depth}
    needed = dict(zip(sizes, smallest_play_area(settings, gap=0), strict=True))
    short = [key for key, size in sizes.items() if size <= needed[key]]
    if short:
        fix = " and ".join(f"{key}={math.floor(needed[key]) + 1}" for key in short)
        raise InputError(
            f"{cards} {settings['table.card']} cards in {len(row_lengths(settings))} rows do not "
            f"fit, without touching, on {width:g} x {depth:g} cm. "
            f"{fix} (cm) or more would do; so might another table.rows or table.card."
        )


def _furniture_sizes(settings: Settings, width: float, depth: float) -> dict[str, float]:
    """The sizes as set, and for `auto` the least that hold a play area so wide and deep.

    A real table that is too small for that area is refused.
    """
    needed = {"furniture.width": width, "furniture.depth": depth}
    if settings["furniture.shape"] == "round":
        needed = {"furniture.width": round(math.hypot(width, depth), 9)}
    sizes = {key: settings[key] or size for key, size in needed.items()}
    sizes.setdefault("furniture.depth", sizes["furniture.width"])
    short = [key for key, size in needed.items() if sizes[key] < size - 1e-6]
    if not short or not _on_real_table(settings):
        return sizes
    table = f"a table of {sizes['furniture.width']:g} x {sizes['furniture.depth']:g} cm"
    if settings["furniture.shape"] == "round":
        table = f"a round table {sizes['furniture.width']:g} cm across"
    smaller = "table.width or table.depth" if settings["table.gap"] is None else "table.gap"
    fix = " and ".join(f"{key}={math.ceil(needed[key])}" for key in short)
    raise InputError(
        f"A play area of {width:g} x {depth:g} cm does not fit on {table}. {fix} (cm) or more "
        f"would do; so might a smaller {smaller}."
    )


def _for_player(settings: Settings, seat: int, usual_strategy: object) -> dict[str, Any]:
    own = {"strategy": settings.of(seat, "strategy") or usual_strategy}
    if settings.of(seat, "reach") is None and settings.of(seat, "population") == "none":
        reach = usual_reach(settings.of(seat, "height"), settings["people.body_depth"])
        own["reach"] = round(reach, 9)
    if settings.of(seat, "spin.distribution") == "empirical":
        if not settings.of(seat, "spin.times"):
            raise InputError(
                "spin.distribution = empirical needs spin.times, such as 8.1,9.4,7.7.",
                remedy=Remedy("command", "To take them from a stopwatch file", "fit FILE"),
            )
        if not settings.is_given(seat_key(seat, "spin.duds")):
            own["spin.duds"] = 0.0  # real times hold their own duds
    return {seat_key(seat, key): value for key, value in own.items()}


MAX_CARDS = 208
MAX_TURNS = 1_000_000
MAX_SPIN_SECONDS = 3_600
MAX_SPIN_TIMES = 100_000


def _on_real_table(settings: Settings) -> bool:
    return settings["table.model"] == "real"


def _either(settings: Settings, key: str, *values: str) -> bool:
    return any(settings.of(seat, key) in values for seat in (0, 1))


def _drawn(settings: Settings) -> bool:
    return _on_real_table(settings) and _either(settings, "population", "adults", "women", "men")


def _spread_out(settings: Settings) -> bool:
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
    Setting("cards", 52, Whole(2, MAX_CARDS), "rule", "cards on the table"),
    Setting("start", None, OrNone(Whole(1, MAX_CARDS - 1), "half"), "rule",
            "cards that the first mover owns at the start", label="First player's cards"),
    Setting("first", "shortest", Choice(("shortest", "random", "p1", "p2")), "rule",
            "who moves first; a tie in height goes to p1", reading=True, label="Who goes first",
            option_labels={"p1": "Player 1", "p2": "Player 2"}),
    _real("orientation", "second_chooses", Choice(("second_chooses", "as_laid")), "rule",
          "whether the second player picks a side when both have as many cards", reading=True,
          label="Who picks face up or face down",
          option_labels={"second_chooses": "The second player", "as_laid": "Agreed beforehand"}),
    Setting("penalty", 2, _or_formula("penalty", Whole(0, 1_000_000)), "rule",
            "own cards turned over when caught", label="Penalty when caught",
            idea="1 + caught_before"),
    Setting("give_back", 0, _or_formula("give_back", Whole(0, 1_000_000)), "rule",
            "own cards turned back after a turn, caught or not",
            label="Cards turned back after a turn", idea="if(turn = 1, flips / 2, 0)"),
    _real("caught_when", "touching", Choice(("touching", "lifting")), "assumed",
          "from when a hand can be caught", reading=True, label="Caught from when"),
    Setting("caught_card", "returns", Choice(("returns", "counts")), "assumed",
            "what becomes of the card in a caught hand", reading=True,
            label="The card in a caught hand"),
    _real("penalty_per", "turn", Choice(("turn", "hand")), "assumed",
          "whether two caught hands pay twice", reading=True, label="Penalty for each"),
    _real("penalty_picker", "offender", Choice(("offender", "opponent", "random")), "assumed",
          "who picks the penalty cards", reading=True),
    Setting("win", "instant", Choice(("instant", "clean")), "assumed",
            "whether a win must also end the turn uncaught", reading=True,
            label="When a win counts"),
    Setting("win_at", None, _or_formula("win_at", OrNone(Whole(2, MAX_CARDS), "all")), "rule",
            "cards that win", label="Cards needed to win", idea="max(53 - round, 27)"),
    Setting("turn_limit", None, OrNone(Whole(1, MAX_TURNS)), "rule",
            "turns, both players' together, after which the majority wins", label="Turn limit"),
    Setting("first_turn", 1.0, _SHARE, "rule", "share of the first spin that may be used",
            label="Share of the first spin"),
    _real("turn_hands", 2, _or_formula("turn_hands", Whole(1, 2), lowest=1), "rule",
          "the most hands allowed in a turn", label="Hands allowed in a turn",
          idea="if(turn = 1, 1, 2)"),
    Setting("max_turns", 2000, Whole(1, MAX_TURNS), "limit",
            "turns after which a game counts as unfinished", label="Give up after so many turns"),
)

COIN = (
    Setting("spin.distribution", "lognormal", Choice((*_CURVES, "fixed", "empirical")), "assumed",
            "the shape of the spin times", personal=True, label="Shape of the spin times",
            option_labels={"empirical": "The timed spins themselves"}),
    Setting("spin.median", 8.0, Number(0.01, MAX_SPIN_SECONDS, "s"), "assumed",
            "how long a typical spin lasts", (4.0, 15.0), personal=True, label="A typical spin",
            matters=lambda settings: _either(settings, "spin.distribution", *_CURVES, "fixed")),
    Setting("spin.spread", 0.3, Number(0, 2), "assumed", "how much spins vary (the SD of log time)",
            (0.15, 0.5), personal=True,
            matters=lambda settings: _either(settings, "spin.distribution", *_CURVES)),
    Setting("spin.times", (), Several(Number(0.001, MAX_SPIN_SECONDS, "s"), MAX_SPIN_TIMES),
            "assumed", "the spins that the empirical distribution draws from", personal=True,
            label="Timed spins to draw from",
            matters=lambda settings: _either(settings, "spin.distribution", "empirical")),
    _body("spin.duds", 0.03, _SHARE, "assumed", "share of spins that are duds", (0.0, 0.1),
          label="Dud spins"),
    _real("spin.dud_time", 2.0, Number(0.01, 60, "s"), "assumed", "the longest dud", (1.0, 3.0)),
    _real("spin.rattle", 2.0, Number(0, 60, "s"), "assumed",
          "how long the coin rattles before it stops", (1.0, 3.0)),
    _real("spin.abrupt", 0.15, _SHARE, "assumed", "share of stops that come without a rattle",
          (0.05, 0.3)),
    Setting("pause", 3.0, Number(0, 3600, "s"), "assumed", "the pause between turns", (1.5, 6.0)),
)

TABLE = (
    Setting("table.model", "real", Choice(("real", "even")), "assumed",
            "real has bodies and distances; even has none, and exact answers",
            label="Kind of table", option_labels={"even": "Even (no bodies or distances)"}),
    _real("table.width", 120.0, Number(1, 2000, "cm"), "assumed", "the width of the play area",
          (90.0, 160.0), label="Width of the play area", matters=_spread_out),
    _real("table.depth", 60.0, Number(1, 2000, "cm"), "assumed", "the depth of the play area",
          (45.0, 90.0), label="Depth of the play area", matters=_spread_out),
    _real("table.gap", None, OrNone(Number(SMALLEST_GAP, 100, "cm")), "assumed",
          "the space between cards (if given, it sets the play area)", label="Gap between cards"),
    _real("table.rows", 4, Whole(1, MAX_CARDS), "assumed", "rows of cards", (4, 5)),
    _real("table.card", "poker", Choice(tuple(CARD_SIZES)), "assumed", "size of the cards"),
    _real("table.layout", "shuffled", LayoutName(), "assumed", "who owns which card at the start",
          reading=True, label="Starting layout"),
    _real("table.seating", "opposite", Choice(("opposite", "beside", "corner")), "assumed",
          "where the players sit", reading=True, label="Seating"),
    _real("stance", "seat", Choice(("seat", "free")), "assumed",
          "whether players who can walk choose where to stand before each spin", reading=True,
          label="Sitting or standing",
          option_labels={"seat": "From their seats", "free": "Free to stand anywhere"}),
    _real("furniture.shape", "rectangle", Choice(("rectangle", "round")), "assumed",
          "the shape of the table itself", label="Shape of the table"),
    _real("furniture.width", None, OrNone(Number(1, 3000, "cm"), "auto"), "assumed",
          "the width of the table itself (or its diameter; auto just holds the play area)",
          label="Width of the table"),
    _real("furniture.depth", None, OrNone(Number(1, 3000, "cm"), "auto"), "assumed",
          "the depth of the table itself (auto just holds the play area)",
          label="Depth of the table",
          matters=lambda s: _on_real_table(s) and s["furniture.shape"] == "rectangle"),
)

PLAYERS = (
    Setting("strategy", None, OrNone(StrategyName(), "auto"), "assumed",
            "when a player stops; auto is listener on the real table and greedy on the even one",
            personal=True, label="How they play"),
    Setting("flip_time", 0.8, Number(0.01, 60, "s"), "assumed",
            "the time to flip one near card with the strong hand", (0.5, 1.2), personal=True,
            label="Time to flip a card"),
    _body("population", "none", Choice(("none", "adults", "women", "men")), "assumed",
          "draw height, reach, handedness and speed afresh each game, where they are not set",
          label="Draw the players at random from",
          option_labels={"none": "Nobody: the players as set"}),
    _body("height", 170.0, Number(60, 250, "cm"), "assumed", "a player's height", (155.0, 190.0),
          label="Height"),
    _body("reach", None, OrNone(Number(1, 300, "cm"), "auto"), "published",
          "comfortable reach from the table's edge; auto follows from height", label="Reach"),
    _body("handedness", "right", Choice(("right", "left", "both")), "assumed", "the strong hand"),
    _body("hands", 2, Whole(1, 2), "rule", "hands in use"),
    _body("mobility", "walks", Choice(("walks", "seated")), "assumed",
          "whether a player walks to cards past leaning", label="Getting about"),
    _body("forget", 0.0, _SHARE, "assumed", "chance of flipping the wrong way for a turn",
          (0.0, 0.03)),
    _body("distance_cost", 0.095, Number(0, 2, "s"), "assumed",
          "time that each doubling of a hand's move adds", (0.05, 0.15)),
    _body("search_time", 0.0, Number(0, 60, "s"), "assumed",
          "time to find the last card that is not one's own (less while they are many)", (0.0, 1.0),
          label="Time to find the last card"),
    _body("form", 0.0, _SHARE, "assumed",
          "how much a player's speed varies from game to game (the SD of its log)", (0.0, 0.15),
          label="Good and bad days"),
    _body("weak_hand", 1.12, Number(1, 10), "assumed", "how many times slower the weak hand is",
          (1.0, 1.3)),
    _body("two_hands", 1.5, Number(0.5, 2.5), "assumed",
          "cards flipped with two hands for each one with the strong hand alone", (1.2, 1.8)),
    _body("flip_spread", 0.15, _SHARE, "assumed", "how much flips vary (SD over mean)",
          (0.05, 0.3)),
    _body("grasp", 0.3, _SHARE, "assumed", "share of a card's handling before it is lifted",
          (0.15, 0.5), matters=lambda s: _on_real_table(s) and s["caught_when"] == "lifting"),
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
    MEANINGS,
)
