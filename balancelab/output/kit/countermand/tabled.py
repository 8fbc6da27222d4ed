"""Countermand's formulas, and the names in them, as players know them."""

from functools import partial

from balancelab.output.kit.lookup import TableAxis
from balancelab.output.kit.wording import Tabled, names_in
from sim.config.formulas import Formula
from sim.config.settings import Settings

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
