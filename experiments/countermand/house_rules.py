"""House rules for Countermand. Their numbers follow the designer's number of cards."""

from experiments.advice.house_rules import HouseRule
from sim.config.settings import Settings

OPENING = ("going_first", "first_turn_wins")
PACE = ("ends", "length", "long_games", "own_table")
BODIES = ("shorter_player", "seats")
FINGER = 2  # cm
# The share as a formula and in words, and an example's flips and cards turned back.
SHARES = (
    ("flips / 4", "a quarter", 9, 2),
    ("flips / 3", "a third", 10, 3),
    ("flips / 2", "half", 9, 4),
    ("2 * flips / 3", "two thirds", 10, 6),
)


def catalogue(settings: Settings) -> list[HouseRule]:
    rules = [*_openings(settings), *_penalties(), *_endings(settings)]
    if settings["table.model"] == "real":
        rules += _bodies()
    return rules


def _openings(settings: Settings) -> list[HouseRule]:
    cards = settings["cards"]
    starts = sorted({round(cards * share) for share in (0.46, 0.42, 0.385, 0.35)})
    rules = [
        HouseRule(
            "Fewer cards for the first player",
            {"start": start},
            f"Start the first player with {start} cards.",
            f"Lay {start} cards the first player's way up, and {cards - start} the other way.",
            OPENING,
            worded=False,
        )
        for start in starts
    ]
    return rules + [
        HouseRule(
            "Turn some back after the first turn",
            {"give_back": f"if(turn = 1, {formula}, 0)"},
            f"After the very first turn, turn back {share} of the cards flipped, rounded down.",
            f"The first player flips {flips} cards, and turns {back} of them back.",
            OPENING,
            replaces="The first player keeps every card that they flip.",
        )
        for formula, share, flips, back in SHARES
    ]


def _penalties() -> list[HouseRule]:
    fixed = [
        HouseRule(
            "Another penalty",
            {"penalty": cards},
            f"If you are caught, turn {cards} of your cards to your opponent's side.",
            f"Caught while holding 30 cards, you are left with {30 - cards}.",
            ("stopping", *PACE),
            worded=False,
        )
        for cards in (2, 3, 4, 6)
    ]
    growing = HouseRule(
        "A penalty that grows",
        {"penalty": "1 + caught_before"},
        "The first time that you are caught, turn over 1 of your cards; the second time 2, "
        "and so on.",
        "Caught for the third time, you turn 3 of your cards to your opponent's side.",
        ("stopping", *PACE),
    )
    rising = HouseRule(
        "A penalty that rises each round",
        {"penalty": "2 * round"},
        "If you are caught, turn over 2 of your cards on your first turn, 4 on your second, "
        "and so on.",
        "Caught on your third turn, you turn 6 of your cards to your opponent's side.",
        ("stopping", "shorter_player", *PACE),
    )
    return [*fixed, growing, rising]


def _endings(settings: Settings) -> list[HouseRule]:
    cards = settings["cards"]
    majority = cards // 2 + 1
    goals = [
        HouseRule(
            "A goal that falls",
            {"win_at": f"max({cards + fall} - {rounds}, {majority})"},
            f"You need all {cards} cards to win in round 1, and {words} fewer each round, down "
            f"to {majority}.",
            f"In round 4 it takes {max(cards - 3 * fall, majority)} cards to win.",
            (*PACE, "going_first", "shorter_player"),
        )
        for fall, rounds, words in ((1, "round", "one"), (2, "2 * round", "two"))
    ]
    return goals + [
        HouseRule(
            "A limit on turns",
            {"turn_limit": 2 * each},
            f"After {each} turns each, whoever has more cards wins.",
            f"Nobody has every card after {each} turns each, so {majority + 1} cards beat "
            f"{cards - majority - 1}. Equal cards are a draw.",
            (*PACE, "going_first", "shorter_player"),
            replaces="Play goes on until one player has every card.",
        )
        for each in (5, 10, 15)
    ]


def _bodies() -> list[HouseRule]:
    return [
        HouseRule(
            "One hand on the first turn",
            {"turn_hands": "if(turn = 1, 1, 2)"},
            "On the very first turn, flip with one hand only.",
            "The first player opens with one hand. From the second turn on, both may use two.",
            OPENING,
            replaces="Both hands may flip on every turn.",
        ),
        *(
            HouseRule(
                "Who starts", {"first": who}, sentence, example, ("shorter_player",), worded=False
            )
            for who, sentence, example in (
                ("random", "Toss the coin for who goes first.", "Call heads right, and you begin."),
                ("shortest", "The shorter player goes first.", "A child starts against a parent."),
            )
        ),
        HouseRule(
            "Stand where you like",
            {"stance": "free"},
            "Before each spin, stand wherever you like.",
            "Your last three cards lie at the far corner, so you walk there and then spin.",
            (*BODIES, *PACE),
            replaces="The rules do not say where you stand, so people spin from their seats.",
        ),
        HouseRule(
            "A tight grid",
            {"table.gap": FINGER},
            "Lay the cards a finger apart.",
            "In four rows, a deck of poker cards then covers about 107 by 42 cm.",
            (*BODIES, *PACE),
            replaces="The cards may lie anywhere, as long as none touch.",
        ),
    ]
