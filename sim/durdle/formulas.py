"""The rules that take a formula, the house rules that are shorthands for one, and their checks."""

import itertools
import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from sim.config.formulas import Formula, value_of
from sim.config.formulas.parser import Operation, parse
from sim.config.settings import Settings, split_key
from sim.config.values import typed
from sim.errors import InputError

DAMAGE_NAMES = ("attack", "defence", "top")
HEAL_NAMES = ("durdled", "number", "attackers", "life", "round")
MAX_HEAL_CASES = 5_000

# For each damage formula, the readings and house rules that alter the same case.
SAME_CASE = {
    "damage.quick": ("quick_compare", "lower_quick", "upset", "better_quick"),
    "damage.match": ("match", "low_match_bonus"),
}

Rule = int | Formula
Numbers = tuple[int, ...]
ByPair = dict[tuple[int, int], int]  # [attack, defence]


class HealRange(NamedTuple):
    """What `heal` may do. Both are true if there are too many cases to try."""

    hurts: bool
    helps: bool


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
    lives = {
        key: _life(key, rule, settings.players)
        for key, rule in settings.given.items()
        if split_key(key)[1] == "life"
    }
    if isinstance(settings["heal"], Formula):
        most_life = max([lives.get("life", settings["life"]), *lives.values()])
        limits = (settings.players, most_life, settings["max_rounds"])
        heal_range(settings["heal"], quick, durdle, *limits)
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
    """`damage.match` where the two numbers are equal, and else `damage.miss`."""
    top = max(quick + durdle)
    return {
        (a, d): value_of(match if a == d else miss, attack=a, defence=d, top=top)
        for a in quick
        for d in durdle
    }


@lru_cache(maxsize=64)
def heal_range(
    heal: Rule, quick: Numbers, durdle: Numbers, players: int, life: int, rounds: int
) -> HealRange:
    """Tries the formula up to these limits, and so refuses a division by zero among them."""
    if not isinstance(heal, Formula):
        return HealRange(hurts=heal < 0, helps=heal > 0)
    spans = {"attackers": range(players), "life": range(1, life + 1), "round": range(1, rounds + 1)}
    spans = {name: span for name, span in spans.items() if name in heal.names}
    moves = [(0, number) for number in quick] + [(1, number) for number in durdle]
    if "number" not in heal.names:
        moves = [moves[0], moves[-1]]
    cases = itertools.islice(_heal_cases(moves, spans), MAX_HEAL_CASES)
    results = {heal(**case) for case in cases}
    unsure = len(moves) * math.prod(map(len, spans.values())) > MAX_HEAL_CASES
    return HealRange(hurts=unsure or min(results) < 0, helps=unsure or max(results) > 0)


def _heal_cases(moves: list[tuple[int, int]], spans: dict[str, range]) -> Iterator[dict[str, int]]:
    """Early rounds come first, since every game has those."""
    names = list(reversed(spans))
    for values in itertools.product(*(spans[name][:MAX_HEAL_CASES] for name in names)):
        for durdled, number in moves:
            yield {"durdled": durdled, "number": number} | dict(zip(names, values, strict=True))
