"""The help that a weaker player can be given with no clock or tape measure.

Most of it changes how fast the two flip, which is worth the same with any coin. A large head start
is not: a long spin wins with it at once, and a short one wastes it.
"""

from typing import NamedTuple

from sim.config.settings import Settings
from sim.config.values import typed
from sim.countermand.consistency import smallest_play_area

FINGER = 2  # cm
MARGIN = 5  # cm of bare table round the cards, where they only just fit
HEAD_START = 1 / 13  # of the cards
# On which of their own turns the stronger player has one hand, from the least help to the most.
ONE_HANDED = {
    "flips with one hand on every sixth turn": "round = 6 * floor(round / 6)",
    "flips with one hand on every fourth turn": "round = 4 * floor(round / 4)",
    "flips with one hand on every third turn": "round = 3 * floor(round / 3)",
    "flips with one hand on every second turn": "round = 2 * floor(round / 2)",
    "may use both hands only on every third turn": "round > 3 * floor(round / 3)",
    "may use both hands only on every fourth turn": "round > 4 * floor(round / 4)",
    "may use both hands only on every sixth turn": "round > 6 * floor(round / 6)",
}

Changes = dict[str, str | float | None]  # as --set takes them


class Aid(NamedTuple):
    """Help for the weaker player, as the sheet says it and as settings."""

    sentences: tuple[str, ...]
    changes: Changes

    def plus(self, other: "Aid") -> "Aid":
        return Aid(self.sentences + other.sentences, self.changes | other.changes)

    def without(self, other: "Aid") -> "Aid":
        sentences = tuple(each for each in self.sentences if each not in other.sentences)
        return Aid(sentences, {k: v for k, v in self.changes.items() if k not in other.changes})

    @property
    def text(self) -> str:
        return " ".join(self.sentences)


NOTHING = Aid((), {})


class Sides(NamedTuple):
    """Who is helped, and what the sentences call the two."""

    weaker: int = 0
    helped: str = "them"  # to follow "Let"
    opponent: str = "Their opponent"  # to begin a sentence

    @property
    def seats(self) -> tuple[str, str]:
        """The weaker player's, and the stronger's."""
        return f"p{self.weaker + 1}", f"p{2 - self.weaker}"


def set_ups(settings: Settings, sides: Sides) -> list[Aid]:
    """Ways to lay out the game that take reach out of it, less what the rules do already."""
    close, walks = NOTHING, settings.of(sides.weaker, "mobility") == "walks"
    if settings["table.gap"] is None or settings["table.gap"] > FINGER:
        close = Aid(("Lay the cards a finger apart.",), {"table.gap": FINGER})
    width, depth = smallest_play_area(settings, min(settings["table.gap"] or FINGER, FINGER))
    sizes = {"furniture.width": width + 2 * MARGIN, "furniture.depth": depth + 2 * MARGIN}
    small: Changes = {"furniture.shape": "rectangle", **{k: round(cm) for k, cm in sizes.items()}}
    narrow = Aid(("Use a table that the cards only just fit, such as a coffee table.",), small)
    stance = NOTHING
    if walks and settings["stance"] == "seat":
        stance = Aid(("Stand wherever you like before each spin.",), {"stance": "free"})
    elif not walks and settings["stance"] == "free":
        stance = Aid(("Both stay seated.",), {f"{sides.seats[1]}.mobility": "seated"})
    found = [NOTHING, close.plus(stance), close.plus(narrow).plus(stance)]
    return list({aid.sentences: aid for aid in found}.values())


def slow_opening(settings: Settings) -> Aid:
    """For rules under which a quicker table would let too many games end in their first turn."""
    hands = f"if(turn = 1, 1, {typed(settings['turn_hands'])})"
    return Aid(("On the very first turn, flip with one hand.",), {"turn_hands": hands})


def ladder(settings: Settings, sides: Sides, set_up: Aid, finely: bool = False) -> list[list[Aid]]:
    """Rungs of more and more help on top of `set_up`: a limit on hands, with the ways to begin."""
    weaker, stronger = sides.seats
    first = Aid((f"Let {sides.helped} go first.",), {"first": weaker})

    def ahead(steps: int) -> Aid:
        start = settings["start"] + steps * max(round(HEAD_START * settings["cards"]), 1)
        sentence = f"Let {sides.helped} go first, with {start} cards showing their side."
        return Aid((sentence,), {"first": weaker, "start": start})

    rungs = [[set_up, set_up.plus(first), set_up.plus(ahead(1))]]
    if settings.of(1 - sides.weaker, "hands") == 1 or settings["turn_hands"] == 1:
        return rungs
    usual = set_up.changes.get("turn_hands", typed(settings["turn_hands"]))
    for words, rounds in ONE_HANDED.items():
        as_first = Aid(
            (f"{sides.opponent} goes first, and {words}.",),
            {"first": stronger, "turn_hands": f"if(turn < 2 * round and {rounds}, 1, {usual})"},
        )
        as_second = Aid(
            (f"{sides.opponent} {words}.",),
            {"turn_hands": f"if(turn = 2 * round and {rounds}, 1, {usual})"},
        )
        rungs.append([set_up.plus(as_first), set_up.plus(first).plus(as_second)])
        if finely:
            rungs[-1].append(set_up.plus(ahead(1)).plus(as_second))
    if settings.of(sides.weaker, "hands") == 2:
        one_hand = Aid((f"{sides.opponent} flips with one hand.",), {f"{stronger}.hands": 1})
    else:
        one_hand = Aid(("Both flip with one hand.",), {f"{stronger}.hands": 1})
        set_up = set_up.without(slow_opening(settings))
    one_hand = set_up.plus(one_hand)
    rungs.append([one_hand, one_hand.plus(first), one_hand.plus(ahead(1))])
    return [*rungs, [one_hand.plus(ahead(steps)) for steps in (2, 3)]]
