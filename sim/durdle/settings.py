"""Every setting of Quick & Durdle, and the house rules that are shorthands for formulas."""

import itertools
import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from sim.config.declaration import Setting
from sim.config.formula import Formula, Operation, OrFormula, parse, value_of
from sim.config.settings import Game, Settings, split_key
from sim.config.values import (
    Choice,
    Flag,
    Number,
    OrNone,
    PrintedNumbers,
    StrategyName,
    Whole,
    typed,
)
from sim.errors import InputError

DAMAGE_NAMES = ("attack", "defence", "top")
HEAL_NAMES = ("durdled", "number", "attackers", "life", "round", "matched", "dealt", "taken")
MEANINGS = {
    "attack": "the attacker's number",
    "defence": "the target's number",
    "top": "the highest number on the card",
    "durdled": "your side (1 for a Durdle, 0 for a Quick)",
    "number": "your number",
    "attackers": "the Quicks that pointed at you",
    "life": "the life that the attacks have left you",
    "round": "the number of the round",
    "matched": "the Quicks that you matched",
    "dealt": "the damage that you dealt",
    "taken": "the damage that you took",
    "players": "the number of players",
}
MAX_HEAL_CASES = 5_000

# For each damage formula, the readings and house rules that alter the same case.
SAME_CASE = {
    "damage.quick": ("quick_compare", "lower_quick", "upset", "better_quick"),
    "damage.match": ("match", "low_match_bonus"),
}

Rule = int | Formula
Numbers = tuple[int, ...]
ByPair = dict[tuple[int, int], int]  # [attack, defence]


def complete(settings: Settings) -> dict[str, Any]:
    """Refuse formulas that cannot be played, and give each `life` formula's number."""
    for key in SAME_CASE:
        if others := clashes(settings, key):
            raise InputError(
                f"{key}={typed(settings[key])} and {others[0]}={typed(settings[others[0]])} both "
                f"change {settings.game.declared[key].help}. Leave one of them out."
            )
    quick, durdle = settings["quick"], settings["durdle"]
    if _is_changed(settings, "damage.quick"):
        against_quicks(settings["damage.quick"], quick, durdle)
    if _is_changed(settings, "damage.miss") or _is_changed(settings, "damage.match"):
        against_durdles(settings["damage.miss"], settings["damage.match"], quick, durdle)
    if _is_changed(settings, "damage.back"):
        against_durdles(settings["damage.back"], 0, quick, durdle)
    lives = {
        key: _life(key, rule, settings.players)
        for key, rule in settings.given.items()
        if split_key(key)[1] == "life"
    }
    if isinstance(settings["heal"], Formula):
        most_life = max([lives.get("life", settings["life"]), *lives.values()])
        limits = (settings.players, most_life, settings["max_rounds"])
        heal_may_hurt(settings["heal"], quick, durdle, *limits)
    return lives


def clashes(settings: Settings, key: str) -> list[str]:
    """The keys that are set so that `key` must stay at its default."""
    others = [*SAME_CASE.get(key, ()), *(each for each in SAME_CASE if key in SAME_CASE[each])]
    if key in SAME_CASE and not _is_changed(settings, key):
        return []
    return [other for other in others if _is_changed(settings, other)]


def _is_changed(settings: Settings, key: str) -> bool:
    return bool(settings[key] != settings.game.declared[key].default)


def _life(key: str, rule: Rule, players: int) -> int:
    life = value_of(rule, players=players)
    if life < 1:
        raise InputError(
            f"{key}={rule} leaves no life to start with when {players:,} play. "
            f"Write max(1, {rule})."
        )
    return life


def starting_lives(settings: Settings) -> tuple[int, ...]:
    return tuple(settings.of(seat, "life") for seat in range(settings.players))


def quick_formula(settings: Settings) -> Rule:
    """`damage.quick`, or the formula that `better_quick` and `upset` stand for."""
    if settings["better_quick"] == "higher" and not settings["upset"]:
        return settings["damage.quick"]
    text = "attack - defence" if settings["better_quick"] == "higher" else "defence - attack"
    if upset := settings["upset"]:
        widest = settings["quick"][-1] - settings["quick"][0]
        text = f"if(abs({text}) = {widest}, if({text} < 0, {upset}, 0), {text})"
    return Formula(parse(text, DAMAGE_NAMES), 0, text, "damage.quick")


def match_formula(settings: Settings) -> Rule:
    """`damage.match`, or the formula that `low_match_bonus` stands for."""
    if not (bonus := settings["low_match_bonus"]):
        return settings["damage.match"]
    terms = [f"{bonus} * (defence < {number})" for number in settings["durdle"][1:]]
    tree = parse("attack", DAMAGE_NAMES)
    for term in terms:  # one at a time, since a large card's text is longer than a user's may be
        tree = Operation("+", (tree, parse(term, DAMAGE_NAMES)))
    return Formula(tree, 0, " + ".join(["attack", *terms]), "damage.match")


@lru_cache(maxsize=64)
def against_quicks(rule: Rule, quick: Numbers, durdle: Numbers) -> ByPair:
    """`damage.quick` for every pair of Quick numbers."""
    top = max(quick + durdle)
    return {(a, d): value_of(rule, attack=a, defence=d, top=top) for a in quick for d in quick}


@lru_cache(maxsize=64)
def against_durdles(miss: Rule, match: Rule, quick: Numbers, durdle: Numbers) -> ByPair:
    """For every Quick and Durdle: `match` where the two numbers are equal, and else `miss`."""
    top = max(quick + durdle)
    return {
        (a, d): value_of(match if a == d else miss, attack=a, defence=d, top=top)
        for a in quick
        for d in durdle
    }


@lru_cache(maxsize=64)
def heal_may_hurt(
    heal: Rule, quick: Numbers, durdle: Numbers, players: int, life: int, rounds: int
) -> bool:
    """Tries the formula up to these limits, and so refuses a division by zero among them.

    True also if there are too many cases to try. `dealt` and `taken` are tried as far as they go
    under the written rules.
    """
    if not isinstance(heal, Formula):
        return heal < 0
    damage = range(players * max(quick) + 1)
    spans = {"attackers": range(players), "matched": range(players), "dealt": damage}
    spans |= {"taken": damage, "life": range(1, life + 1), "round": range(1, rounds + 1)}
    spans = {name: span for name, span in spans.items() if name in heal.names}
    moves = [(0, number) for number in quick] + [(1, number) for number in durdle]
    if "number" not in heal.names:
        moves = [moves[0], moves[-1]]
    cases = itertools.islice(_heal_cases(moves, spans), MAX_HEAL_CASES)
    least = min(heal(**case) for case in cases)
    return least < 0 or len(moves) * math.prod(map(len, spans.values())) > MAX_HEAL_CASES


def _heal_cases(moves: list[tuple[int, int]], spans: dict[str, range]) -> Iterator[dict[str, int]]:
    """Early rounds come first, since every game has those."""
    names = list(reversed(spans))
    for values in itertools.product(*(spans[name][:MAX_HEAL_CASES] for name in names)):
        for durdled, number in moves:
            case = {"durdled": durdled, "number": number} | dict(zip(names, values, strict=True))
            if case.get("matched", 0) <= durdled * case.get("attackers", MAX_PLAYERS):
                yield case


MAX_PLAYERS = 2_000
MAX_LIFE = 1_000_000
MAX_NUMBER = 9_999
MAX_NUMBERS_A_SIDE = 100
MAX_ROUNDS = 1_000_000
TARGETS = ("random", "weakest", "strongest", "last_attacker", "neighbour", "exposed")

_NUMBERS = PrintedNumbers(MAX_NUMBER, MAX_NUMBERS_A_SIDE)


def _has_a_human(settings: Settings) -> bool:
    seats = range(settings.players)
    return any(str(settings.of(seat, "strategy")).lower() == "human" for seat in seats)


def _damage(key: str, formula: str, help: str, label: str, idea: str, instead: str = "") -> Setting:
    kind = OrFormula(Whole(0, MAX_LIFE), key, DAMAGE_NAMES, instead_of_negative=instead)
    return Setting(key, kind.read(formula), kind, "rule", help, label=label, idea=idea)


# fmt: off
CARD = (
    Setting("players", 2, Whole(2, MAX_PLAYERS), "rule", "how many play", label="Players"),
    Setting("life", 10, OrFormula(Whole(1, MAX_LIFE), "life", ("players",)), "assumed",
            "starting life", (5, 20), personal=True, idea="if(players > 4, 8, 10)"),
    Setting("quick", (1, 2, 3, 4, 5), _NUMBERS, "assumed", "the numbers on the Quick side",
            ((1, 2, 3), (1, 2, 3, 4, 5, 6)), label="The Quick numbers"),
    Setting("durdle", (1, 2, 3, 4, 5), _NUMBERS, "assumed", "the numbers on the Durdle side",
            ((1, 2, 3), (1, 2, 3, 4, 5, 6)), label="The Durdle numbers"),
)

READINGS = (
    Setting("targeting", "blind", Choice(("blind", "sides", "open")), "assumed",
            "what a Quick has seen when it picks its target", reading=True,
            label="Picking a target"),
    Setting("quick_compare", "target", Choice(("target", "mutual", "all_attackers")), "assumed",
            "which other Quicks a Quick must beat", reading=True, label="Which Quicks to beat"),
    Setting("lower_quick", "nothing", Choice(("nothing", "backfire")), "assumed",
            "what happens to a Quick that attacks a better one", reading=True,
            label="Attacking a better Quick"),
    Setting("match", "blocks", Choice(("blocks", "trades")), "assumed",
            "whether a matching Durdle is also hit", reading=True, label="A matching Durdle"),
    Setting("no_repeat", False, Flag(), "rule", "forbid the same side and number twice running",
            reading=True, label="No move twice running"),
    Setting("stall_rounds", None, OrNone(Whole(1, MAX_ROUNDS)), "rule",
            "rounds in a row without damage that cost everyone 1 life",
            label="Idle rounds that cost a life"),
)

FORMULAS = (
    _damage("damage.quick", "attack - defence", "the damage that a Quick deals to a Quick",
            label="Damage from Quick to Quick", idea="2 * (attack - defence)"),
    _damage("damage.miss", "attack", "the damage that a Quick deals to a Durdle on another number",
            label="Damage to a Durdle that misses", idea="abs(attack - defence)",
            instead="To hurt the attacker instead, use damage.back."),
    _damage("damage.match", "attack", "the damage that a Quick takes from a matching Durdle",
            label="Damage from a match", idea="2 * attack"),
    _damage("damage.back", "0", "the damage that a Quick takes from a Durdle on another number",
            label="Damage back from a miss", idea="if(abs(attack - defence) = 1, 1, 0)"),
    Setting("heal", 0, OrFormula(Whole(-MAX_LIFE, MAX_LIFE), "heal", HEAL_NAMES, -MAX_LIFE), "rule",
            "the life that each player gains after a round's damage, or loses if below 0",
            label="Life gained after a round", idea="if(attackers = 0, durdled, 0)"),
)

HOUSE_RULES = (
    Setting("high_cost", None, OrNone(Whole(1, MAX_NUMBER)), "rule",
            "a Quick of this number or more costs its player 1 life",
            label="Quicks that cost a life, from"),
    Setting("low_match_bonus", None, OrNone(Whole(1, 100)), "rule",
            "extra damage from a match, for each Durdle number above it",
            label="Bonus for a low match"),
    Setting("upset", None, OrNone(Whole(1, MAX_NUMBER)), "rule",
            "the damage with which the worst Quick beats the best",
            label="Worst Quick beats best, for"),
    Setting("better_quick", "higher", Choice(("higher", "lower")), "rule",
            "which of two Quicks deals the difference", label="The better Quick"),
)

PLAYERS = (
    Setting("strategy", "random", StrategyName(), "assumed",
            "how a player picks a side and a number", personal=True, label="How they play"),
    Setting("target", "random", Choice(TARGETS), "assumed",
            "whom a Quick attacks, unless the strategy decides", personal=True,
            label="Whom they attack", matters=lambda settings: settings.players > 2),
    Setting("skill", 0.5, Number(0, 1, "share"), "assumed",
            "skill of the `human` strategy, from 0 (random) to 1 (perfect)", (0.2, 0.8),
            personal=True, label="Skill of ordinary players", matters=_has_a_human),
    Setting("adapt", 0.0, Number(0, 1, "share"), "assumed",
            "how readily the `human` strategy answers a habit that it has noticed", (0.0, 1.0),
            personal=True, label="How readily they adapt", matters=_has_a_human),
    Setting("patience", 100.0, Number(1, 1e6), "assumed",
            "rounds without damage that three or more solved players sit through, on average",
            (20.0, 500.0), label="Patience of three experts",
            matters=lambda settings: settings.players >= 3 and any(
                settings.of(seat, "strategy") == "optimal" for seat in range(settings.players))),
)

CLOCK = (
    Setting("round_seconds", 5.0, Number(0, 600, "s"), "assumed", "the time that every round takes",
            (3.0, 10.0), label="Time for a round"),
    Setting("player_seconds", 0.5, Number(0, 60, "s"), "assumed",
            "the time that each living player adds to a round", (0.2, 1.5),
            label="Time added by each player"),
    Setting("max_rounds", 2000, Whole(1, MAX_ROUNDS), "limit",
            "rounds after which a game counts as unfinished", label="Give up after so many rounds"),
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
    MEANINGS,
)
