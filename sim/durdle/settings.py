"""Every setting of Quick & Durdle."""

from sim.config.declaration import Setting, Values
from sim.config.formulas import OrFormula
from sim.config.settings import Game
from sim.config.values import Choice, Flag, Number, OrNone, PrintedNumbers, StrategyName, Whole
from sim.durdle.formulas import DAMAGE_NAMES, HEAL_NAMES, complete

MAX_PLAYERS = 2_000
MAX_LIFE = 1_000_000
MAX_NUMBER = 9_999
MAX_NUMBERS_A_SIDE = 100
MAX_ROUNDS = 1_000_000
TARGETS = ("random", "weakest", "strongest", "last_attacker", "neighbour", "exposed")

_NUMBERS = PrintedNumbers(MAX_NUMBER, MAX_NUMBERS_A_SIDE)


def _has_a_human(settings: Values) -> bool:
    seats = range(settings.players)
    return any(str(settings.of(seat, "strategy")).lower() == "human" for seat in seats)


def _damage(key: str, formula: str, help: str, wording: str) -> Setting:
    kind = OrFormula(Whole(0, MAX_LIFE), key, DAMAGE_NAMES)
    return Setting(key, kind.read(formula), kind, "rule", help, wording=wording)


# fmt: off
CARD = (
    Setting("players", 2, Whole(2, MAX_PLAYERS), "rule", "how many play"),
    Setting("life", 10, OrFormula(Whole(1, MAX_LIFE), "life", ("players",)), "assumed",
            "starting life", (5, 20), personal=True, wording="Everyone starts with {} life."),
    Setting("quick", (1, 2, 3, 4, 5), _NUMBERS, "assumed", "the numbers on the Quick side",
            ((1, 2, 3), (1, 2, 3, 4, 5, 6)), wording="The Quick side shows {}."),
    Setting("durdle", (1, 2, 3, 4, 5), _NUMBERS, "assumed", "the numbers on the Durdle side",
            ((1, 2, 3), (1, 2, 3, 4, 5, 6)), wording="The Durdle side shows {}."),
)

READINGS = (
    Setting("targeting", "blind", Choice(("blind", "sides", "open")), "assumed",
            "what a Quick has seen when it picks its target", reading=True, wording={
        "blind": "Pick your target with your number, before anyone reveals.",
        "sides": "Show sides first, then pick targets, then uncover the numbers.",
        "open": "Reveal sides and numbers, then pick targets all at once."}),
    Setting("quick_compare", "target", Choice(("target", "mutual", "all_attackers")), "assumed",
            "which other Quicks a Quick must beat", reading=True, wording={
        "target": "Compare your Quick with your target's Quick, wherever theirs points.",
        "mutual": "Compare Quicks only if they point at each other; a Quick that points "
                  "elsewhere takes your whole number.",
        "all_attackers": "Your Quick deals damage only if it also beats every Quick that "
                         "points at you."}),
    Setting("lower_quick", "nothing", Choice(("nothing", "backfire")), "assumed",
            "what happens to a Quick that attacks a better one", reading=True, wording={
        "nothing": "A Quick that attacks a better Quick does nothing.",
        "backfire": "A Quick that attacks a better Quick takes the difference, once only if "
                    "the two point at each other."}),
    Setting("match", "blocks", Choice(("blocks", "trades")), "assumed",
            "whether a matching Durdle is also hit", reading=True, wording={
        "blocks": "A Durdle that matches takes nothing, and the attacker takes that number.",
        "trades": "When a Durdle matches, both players take that number."}),
    Setting("no_repeat", False, Flag(), "rule", "forbid the same side and number twice running",
            reading=True, wording={
        False: "You may play the same side and number as often as you like.",
        True: "You may not play the same side and number twice running."}),
    Setting("stall_rounds", None, OrNone(Whole(1, MAX_ROUNDS)), "rule",
            "rounds in a row without damage that cost everyone 1 life",
            wording="Each time that the count of rounds in a row without damage reaches {}, "
                    "everyone loses 1 life."),
)

FORMULAS = (
    _damage("damage.quick", "attack - defence", "the damage that a Quick deals to a Quick",
            "A Quick deals {} to a Quick, whatever their numbers."),
    _damage("damage.miss", "attack", "the damage that a Quick deals to a Durdle on another number",
            "A Quick deals {} to a Durdle on another number."),
    _damage("damage.match", "attack", "the damage that a Quick takes from a matching Durdle",
            "A Quick takes {} from a Durdle on the same number."),
    Setting("heal", 0, OrFormula(Whole(-MAX_LIFE, MAX_LIFE), "heal", HEAL_NAMES, -MAX_LIFE), "rule",
            "the life that each player gains after a round's damage, or loses if below 0"),
)

HOUSE_RULES = (
    Setting("high_cost", None, OrNone(Whole(1, MAX_NUMBER)), "rule",
            "a Quick of this number or more costs its player 1 life",
            wording="A Quick of {} or more costs you 1 life."),
    Setting("low_match_bonus", None, OrNone(Whole(1, 100)), "rule",
            "extra damage from a match, for each Durdle number above it",
            wording="A match deals {} extra for each higher number on the Durdle side."),
    Setting("upset", None, OrNone(Whole(1, MAX_NUMBER)), "rule",
            "the damage with which the worst Quick beats the best",
            wording="The worst Quick beats the best Quick, for {} damage."),
    Setting("better_quick", "higher", Choice(("higher", "lower")), "rule",
            "which of two Quicks deals the difference", wording={
        "higher": "Between two Quicks the higher number is better, and deals the difference.",
        "lower": "Between two Quicks the lower number is better, and deals the difference."}),
)

PLAYERS = (
    Setting("strategy", "random", StrategyName(), "assumed",
            "how a player picks a side and a number", personal=True),
    Setting("target", "random", Choice(TARGETS), "assumed",
            "whom a Quick attacks, unless the strategy decides", personal=True,
            matters=lambda settings: settings.players > 2),
    Setting("skill", 0.5, Number(0, 1, "share"), "assumed",
            "skill of the `human` strategy, from 0 (random) to 1 (perfect)", (0.2, 0.8),
            personal=True, matters=_has_a_human),
    Setting("adapt", 0.0, Number(0, 1, "share"), "assumed",
            "how readily the `human` strategy answers a habit that it has noticed", (0.0, 1.0),
            personal=True, matters=_has_a_human),
    Setting("patience", 100.0, Number(1, 1e6), "assumed",
            "rounds without damage that three or more solved players sit through, on average",
            (20.0, 500.0), matters=lambda settings: settings.players >= 3 and any(
                settings.of(seat, "strategy") == "optimal" for seat in range(settings.players))),
)

CLOCK = (
    Setting("round_seconds", 5.0, Number(0, 600, "s"), "assumed",
            "the time that every round takes", (3.0, 10.0)),
    Setting("player_seconds", 0.5, Number(0, 60, "s"), "assumed",
            "the time that each living player adds to a round", (0.2, 1.5)),
    Setting("max_rounds", 2000, Whole(1, MAX_ROUNDS), "limit",
            "rounds after which a game counts as unfinished"),
)
# fmt: on

# These say who plays and for how long. None changes what a round does, so a solver may ignore them.
NOT_RULES = frozenset(setting.key for setting in PLAYERS + CLOCK)

DURDLE = Game(
    "durdle",
    "Quick & Durdle",
    "round",
    {
        "The card": CARD,
        "Readings of the rules": READINGS,
        "Rules as formulas": FORMULAS,
        "House rules to try": HOUSE_RULES,
        "The players": PLAYERS,
        "The clock": CLOCK,
    },
    complete,
)
