"""House rules for Quick & Durdle. Their examples use the numbers on the designer's card."""

from dataclasses import replace

from experiments.advice.house_rules import HouseRule
from sim.config.settings import Settings

STANDOFFS = ("ends", "stalls", "abandoned")
PACE = ("length", "long_games", "wait", "own_table")
PLAY = ("variety", "brainless", *STANDOFFS, *PACE)  # all that a change in damage may help
WRITTEN = {
    "damage.miss": "A miss deals the Quick's whole number.",
    "damage.match": "A match deals that number to the attacker.",
    "damage.quick": "The higher Quick deals the difference.",
}
CARDS = ((1, 3), (1, 4), (1, 5), (1, 6), (2, 6))


def catalogue(settings: Settings) -> list[HouseRule]:
    return [*_damage(settings), *_stalling(), *_life(settings), *_numbers(settings)]


def _damage(settings: Settings) -> list[HouseRule]:
    quick, durdle = settings["quick"], settings["durdle"]
    attack = quick[-1]
    guard = next((number for number in durdle[1:] if number != attack), durdle[0])
    miss = f"Quick {attack} against Durdle {guard} deals"
    rules = [
        HouseRule(
            "A miss deals the difference",
            {"damage.miss": "abs(attack - defence)"},
            "A miss deals the difference between the two numbers.",
            f"{miss} {abs(attack - guard)}.",
            PLAY,
        ),
        HouseRule(
            "A miss deals the lower number",
            {"damage.miss": "min(attack, defence)"},
            "A miss deals the lower of the two numbers.",
            f"{miss} {min(attack, guard)}.",
            PLAY,
        ),
    ]
    rules += [
        HouseRule(
            "A miss deals little",
            {"damage.miss": damage},
            f"A miss always deals {damage}.",
            f"{miss} {damage}.",
            PLAY,
        )
        for damage in (1, 2)
        if damage < attack
    ]
    if both := sorted(set(quick) & set(durdle)):
        number = both[len(both) // 2]
        rules += [
            HouseRule(
                "A match deals more",
                {"damage.match": f"{times} * attack"},
                f"A match deals {word} that number to the attacker.",
                f"Quick {number} against Durdle {number} costs the Quick {times * number} life.",
                PLAY,
            )
            for times, word in ((2, "double"), (3, "triple"))
        ]
    if lower := [number for number in quick if number + 1 in quick]:
        number = lower[len(lower) // 2]
        rules += [
            HouseRule(
                name,
                {
                    "damage.quick": f"if(defence - attack = 1, {formula}, "
                    "if(attack - defence = 1, 0, attack - defence))"
                },
                "The higher Quick deals the difference, but a Quick exactly one lower wins "
                f"instead and deals {words}.",
                f"Quick {number} against Quick {number + 1} deals {damage} and takes nothing.",
                PLAY,
            )
            for name, formula, words, damage in (
                ("One lower wins", "attack", "its own number", number),
                ("One lower wins", attack, attack, attack),
                ("One lower wins big", attack + 2, attack + 2, attack + 2),
            )
        ]
    return [replace(rule, replaces=WRITTEN[next(iter(rule.changes))]) for rule in rules]


def _stalling() -> list[HouseRule]:
    return [
        HouseRule(
            "A cost for stalling",
            {"stall_rounds": rounds},
            f"After {rounds} rounds in a row without damage, everyone loses 1 life.",
            f"Nobody is hurt for {rounds} rounds, so players on 4 and 2 life go to 3 and 1.",
            (*STANDOFFS, *PACE),
            replaces="If nobody is hurt, nothing happens.",
        )
        for rounds in (2, 3, 4)
    ]


def _life(settings: Settings) -> list[HouseRule]:
    usual, top = settings.seating(2)["life"], settings["quick"][-1]
    lives = {top + 1, top + 3, 2 * top, 2 * top + 2, 3 * top + 1, 4 * top} - {usual}
    rules = [
        HouseRule(
            "Another starting life",
            {"life": life},
            f"Everyone starts with {life} life.",
            f"A hit of {top} leaves a fresh player on {life - top}.",
            PACE if life < usual else ("knockout", "variety", "brainless"),
            worded=False,
        )
        for life in sorted(
            lives, key=lambda life: (abs(life - usual), life)
        )  # the least change first
    ]
    return rules + [
        HouseRule(
            "Less life at a full table",
            {"life": f"if(players < {players}, {usual}, {life})"},
            f"Start with {usual} life, or with {life} if {players} or more play.",
            f"Two players start on {usual} each, and {players} on {life} each.",
            PACE,
        )
        for players in (4, 6)
        for life in (top + 3, top + 1)
        if life < usual
    ]


def _numbers(settings: Settings) -> list[HouseRule]:
    """No smaller card is offered: it would pass for varied only because less is asked of it."""
    fewest = min(len(settings["quick"]) + len(settings["durdle"]), 10)
    cards = [(low, high) for low, high in CARDS if 2 * (high - low + 1) >= fewest]
    return [
        HouseRule(
            "Other numbers",
            {"quick": f"{low}-{high}", "durdle": f"{low}-{high}"},
            f"Print the numbers {low} to {high} on both sides of the card.",
            f"The best Quick is then Quick {high}, and only Durdle {high} matches it.",
            ("variety", "brainless", "knockout"),
            worded=False,
        )
        for low, high in cards
    ]
