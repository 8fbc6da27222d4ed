"""Countermand's rules that may be formulas: the names that each takes, and where it must work."""

import itertools
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from sim.config.formulas import Formula, value_of
from sim.config.formulas.formula import MAX_CASES_CHECKED
from sim.config.settings import Settings

ALL_NAMES = ("turn", "round", "cards", "held", "flips", "caught_before")
NAMES = {
    "penalty": ALL_NAMES,
    "give_back": ALL_NAMES,
    "win_at": ("turn", "round", "cards"),
    "turn_hands": ("turn", "round", "cards", "held", "caught_before"),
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
        if isinstance(settings[key], Formula) and settings[key].may_divide_by_zero:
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
    for turn in range(1 if timed else cases.turns, cases.turns + 1):
        round_ = (turn + 1) // 2
        for caught_before in used(range(round_), "caught_before"):
            for held in used(range(cases.fewest_held, cases.most_held + 1), "held"):
                for flips in used(range(cases.cards - held - cases.unflipped + 1), "flips"):
                    values = (turn, round_, cases.cards, held, flips, caught_before)
                    yield dict(zip(ALL_NAMES, values, strict=True))
