"""The words for each rule of Quick & Durdle, in full and for the card, and worked examples.

All are worked out from the values in force. "You" are the attacker, and "they" the target.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from sim.config.formula import Formula
from sim.config.phrases import (
    Amounts,
    Axis,
    Case,
    Results,
    RuleText,
    amount,
    amounts,
    capitalised,
    line_through,
    listed,
    names_in,
    plural,
    split,
    unrecognised,
    working,
)
from sim.config.settings import Settings, split_key
from sim.config.values import typed
from sim.durdle.rules import IN_DAMAGE_TABLE, Rules, damage_table, duel_losses, outdraws_table
from sim.durdle.settings import DURDLE, SAME_CASE, Numbers, Rule, quick_formula, starting_lives

# Each has its sentence, and then its words for the card if they differ.
CHOICES: dict[str, dict[Any, tuple[str, ...]]] = {
    "targeting": {
        "blind": (
            "Choose your target when you choose your number, before anyone reveals.",
            "Decide whom to attack, then all reveal at once.",
        ),
        "sides": (
            "Show sides first, then pick targets all at once, then uncover the numbers.",
            "Show sides, then all pick targets, then show numbers.",
        ),
        "open": (
            "Reveal sides and numbers, then pick targets all at once.",
            "Reveal, then all pick targets at once.",
        ),
    },
    "quick_compare": {
        "target": (
            "Compare your Quick with your target's Quick, wherever theirs points.",
            "It does not matter where they point.",
        ),
        "mutual": (
            "Compare Quicks only if they point at each other. A Quick that points at someone "
            "else takes your whole number.",
            "That is only if they point back at you. If they do not, they take damage equal to "
            "your number, whatever theirs is.",
        ),
        "all_attackers": (
            "If any Quick that points at you is one that your number would not hurt, your attack "
            "deals nothing, even to a Durdle.",
        ),
    },
    "lower_quick": {
        "nothing": ("The Quick that you attack hurts you only if it points at you.", ""),
        "backfire": (
            "If the Quick that you attack points at someone else, it counts as attacking you too.",
            "If they point at someone else, they count as attacking you too.",
        ),
    },
    "match": {
        "blocks": (
            "A Durdle takes no damage from a Quick that it matches.",
            "A match does not hurt the Durdle.",
        ),
        "trades": (
            "A Durdle that matches a Quick still takes damage equal to that number.",
            "In a match the Durdle also takes damage equal to that number.",
        ),
    },
    "no_repeat": {
        False: ("You may play the same side and number as often as you like.", ""),
        True: (
            "You may not play the same side and number twice running.",
            "Never repeat your last side and number.",
        ),
    },
}
# What each says when it is off, and when it has a number.
OPTIONAL = {
    "high_cost": ("No Quick costs life to play.", "Playing Quick {} or higher costs you 1 life."),
    "low_match_bonus": (
        "A match on a low number deals nothing extra.",
        "A match costs the attacker {} more for each number above it on the card's Durdle side.",
    ),
}


def text(settings: Settings, key: str) -> RuleText:
    value = settings[key]
    if key in CHOICES:
        return RuleText(CHOICES[key][value][0], CHOICES[key][value][-1])
    if key in OPTIONAL:
        off, on = OPTIONAL[key]
        return RuleText(off, "") if value is None else _as_it_is(on.format(value))
    if key in _WRITERS:
        return _WRITERS[key](settings)
    key = "damage.quick" if key == "better_quick" else key
    return _formula_text(key, *_formula_and_limits(settings, key))


def _as_it_is(sentence: str) -> RuleText:
    return RuleText(sentence, sentence)


def _numbers(settings: Settings) -> RuleText:
    """The card shows its numbers, so it need not name them."""
    quick, durdle = (
        typed(side).replace("-", " to ") if "-" in typed(side) else listed(side)
        for side in (settings["quick"], settings["durdle"])
    )
    if quick == durdle:
        return RuleText(f"Both sides of the card show {quick}.", "")
    return RuleText(f"The Quick side shows {quick}, and the Durdle side {durdle}.", "")


def _upset(settings: Settings) -> RuleText:
    worst, best = settings["quick"][0], settings["quick"][-1]
    if settings["better_quick"] == "lower":
        worst, best = best, worst
    if settings["upset"] is None or worst == best:
        return RuleText("The weakest Quick has no special power.", "")
    return _as_it_is(
        f"As an exception, Quick {worst} deals {settings['upset']} to Quick {best}, and Quick "
        f"{best} deals nothing to Quick {worst}."
    )


def _stall(settings: Settings) -> RuleText:
    rounds = settings["stall_rounds"]
    if rounds is None:
        return RuleText("If nobody is hurt in a round, nothing happens.", "")
    if rounds == 1:
        return _as_it_is("If nobody is hurt in a round, everyone loses 1 life.")
    return _as_it_is(
        f"If nobody is hurt for {rounds:,} rounds in a row, everyone loses 1 life and the count "
        "starts again."
    )


_WRITERS: dict[str, Callable[[Settings], RuleText]] = {
    "quick": _numbers,
    "durdle": _numbers,
    "upset": _upset,
    "stall_rounds": _stall,
}
LEAD_INS = {
    "life": "Start with this much life:",
    "damage.quick": "If your Quick attacks a Quick, they take this much:",
    "damage.miss": "If your Quick attacks a Durdle on a different number, they take this much:",
    "damage.back": "If your Quick attacks a Durdle on a different number, you take this much:",
    "damage.match": "If a Durdle matches your Quick's number, you take this much:",
    "heal": "After each round's attacks, if you are still in, your life changes by this much:",
}
KEYS = frozenset({*CHOICES, *OPTIONAL, *_WRITERS, *LEAD_INS, "better_quick"})
# A user's sentence for one of these may also speak of the others.
TOPICS = (
    *((key, *others) for key, others in SAME_CASE.items()),
    ("damage.miss", "damage.back"),
    ("quick", "durdle"),
)
SET_BY = {"top": ("quick", "durdle")}  # the names in a formula that stand for settings


def in_force(settings: Settings) -> dict[str, Any]:
    """The rules as players meet them, whichever way the settings spell them."""
    rules = {key: settings[key] for key in (KEYS - IN_DAMAGE_TABLE) | {"quick", "durdle"}}
    rules["attacks"] = damage_table(Rules.of(settings)).tolist()
    own_lives = [key for key in settings.given if split_key(key)[1] == "life"]
    for key in ("life", "heal", *own_lives):
        rules[key] = results(settings, key).fingerprint(settings.written(key))
        if key.endswith(".life") and rules[key] == rules["life"]:
            del rules[key]
    return rules


# The rules that take a formula.

PLAYERS, ROUNDS, ATTACKERS, DAMAGE = 40, 40, 12, 20  # that a formula is tried for, and some more
MOST_LIFE = 1_000
NO_HIGHER = "Never go above your starting life."
NUMBERS = {
    "attack": "your number",
    "defence": "their number",
    "abs(attack - defence)": "the difference",
    "min(attack, defence)": "the lower number",
    "max(attack, defence)": "the higher number",
    "attack + defence": "the sum of the numbers",
}
MISSES = {
    "abs(attack - defence) = 1": "if the numbers are exactly 1 apart",
    "abs(attack - defence) <= 2": "if the numbers are 1 or 2 apart",
    "defence > attack": "if their number is higher",
    "defence < attack": "if their number is lower",
    "defence = attack + 1": "if their number is exactly 1 higher",
    "defence = attack - 1": "if their number is exactly 1 lower",
    "attack >= {}": "if your number is {} or more",
    "defence >= {}": "if their number is {} or more",
}
FOR_EACH = {
    "matched": "Quick that your Durdle matched",
    "attackers": "Quick that pointed at you",
}
GAINS = {
    "number": "your number",
    "dealt": "the damage that you dealt",
    "taken": "the damage that you took",
    "matched": "the number of Quicks that your Durdle matched",
    "attackers": "the number of Quicks that pointed at you",
    "number * matched": "your number for each Quick that your Durdle matched",
    "round": "the number of the round",
}
EARNED = {
    "durdled": "if you played a Durdle",
    "durdled = 0": "if you played a Quick",
    "attackers = 0": "if nobody pointed at you",
    "durdled and attackers = 0": "if you played a Durdle and nobody pointed at you",
    "durdled = 0 and attackers = 0": "if you played a Quick and nobody pointed at you",
    "attackers": "if any Quick pointed at you",
    "matched": "if your Durdle matched a Quick",
    "dealt": "if you dealt damage",
    "dealt = 0": "if you dealt no damage",
    "taken": "if you took damage",
    "taken = 0": "if you took no damage",
    "attackers >= {}": "if {} or more Quicks pointed at you",
    "round >= {}": "from round {} on",
    "life <= {}": "if you have {} life or less",
    "life >= {}": "if you have {} life or more",
    "number >= {}": "if your number was {} or more",
    "number <= {}": "if your number was {} or less",
}


def results(settings: Settings, key: str) -> Results:
    return _results(split_key(key)[1], *_formula_and_limits(settings, key))


def _formula_and_limits(settings: Settings, key: str) -> tuple[Rule, Numbers, Numbers, int]:
    """All that a formula's results depend on: itself, the card, and the most life to be had."""
    rule, life = settings.written(key), 0
    if key == "damage.quick":
        rule = quick_formula(settings.changed({"upset": None}) if settings["upset"] else settings)
    if key == "heal" and "life" in names_in(rule):
        life = min(max(*results(settings, "life").values, *starting_lives(settings)), MOST_LIFE)
    return rule, settings["quick"], settings["durdle"], life


@lru_cache(maxsize=128)
def _results(key: str, rule: Rule, quick: Numbers, durdle: Numbers, life: int) -> Results:
    def attack(case: Case) -> Case | None:
        if key == "damage.match":
            case["defence"] = case["attack"]
        elif key != "damage.quick" and case["attack"] == case["defence"]:
            return None
        return case | {"top": max(quick + durdle)}

    def round_(case: Case) -> Case | None:
        side = {0: quick, 1: durdle}.get(case.get("durdled", -1), quick + durdle)
        most_matched = case.get("attackers", np.inf) if case.get("durdled", 1) else 0
        possible = case.get("number", side[0]) in side and case.get("matched", 0) <= most_matched
        return case if possible else None

    if key.startswith("damage."):
        axes = {
            "attack": Axis("Your number", quick),
            "defence": Axis("Their number", quick if key == "damage.quick" else durdle),
        }
        if key == "damage.match":
            axes = {"attack": Axis("The number", [n for n in quick if n in durdle] or quick)}
        return Results.of(rule, axes, attack, always=list(axes))
    axes = {
        "players": Axis("The number of players", range(2, PLAYERS + 1), endless=True),
        "durdled": Axis("Your side", (0, 1), words=("Quick", "Durdle")),
        "attackers": Axis("Your count of attackers", range(ATTACKERS + 1), endless=True),
        "matched": Axis("Your count of matches", range(ATTACKERS + 1), endless=True),
        "dealt": Axis("The damage that you dealt", range(DAMAGE + 1), endless=True),
        "taken": Axis("The damage that you took", range(DAMAGE + 1), endless=True),
        "number": Axis("Your number", sorted({*quick, *durdle})),
        "life": Axis("Your life", range(1, life + 1)),
        "round": Axis("The round", range(1, ROUNDS + 1), endless=True),
    }
    return Results.of(rule, axes, round_)


@lru_cache(maxsize=256)
def _formula_text(key: str, rule: Rule, quick: Numbers, durdle: Numbers, life: int) -> RuleText:
    found = _results(key, rule, quick, durdle, life)
    if key in ("life", "heal", "damage.quick"):
        words = {"life": _life, "heal": _heal}.get(key, _against_quick)(found)
    else:
        words = _against_durdle(key, found)
    if words or not isinstance(rule, Formula):
        return words or RuleText("", "")
    table = found.table(_signed) if key == "heal" else found.table()
    lead_in = LEAD_INS[key]
    if key == "heal" and max(found.values, default=1) > 0:
        lead_in = f"{NO_HIGHER} {lead_in}"
    sum_to_do = working(rule, {**DURDLE.names, "top": str(max(quick + durdle))})
    return unrecognised(lead_in, table, sum_to_do)


def _signed(change: int) -> str:
    return f"{change:+,}".replace("-", "\N{MINUS SIGN}") if change else "0"


def _damage(amount: str) -> str:
    if amount == "0":
        return "nothing"
    return f"{amount} damage" if amount.isdigit() else f"damage equal to {amount}"


def _life(found: Results) -> RuleText | None:
    starts = found.changes.get("players", [])
    if 0 < len(starts) <= 4 and found.settles:
        lives = [found.cells[players,] for players in starts]
        if len(starts) == 2:
            return _as_it_is(
                f"Start with {lives[0]:,} life, or with {lives[1]:,} if {starts[1]} or more play."
            )
        sizes = found.headings("players").values()
        return _as_it_is(
            f"Start with {listed([*map('{:,} life if {} play'.format, lives, sizes)])}."
        )
    if life := amount(found, {"players": "the number of players"}):
        if len(found.values) == 1:
            return _as_it_is(f"Start with {life} life.")
        return _as_it_is(f"Your starting life is {life}.")
    return None


def _against_durdle(key: str, found: Results) -> RuleText | None:
    if key == "damage.match":
        number, who = "the same number (a match)", "you"
        shape = amounts(found, {"attack": "that number"}, {"attack >= {}": "if it is {} or more"})
    else:
        number, who = "a different number", "they" if key == "damage.miss" else "you also"
        shape = amounts(found, NUMBERS, MISSES) if found.cases else Amounts("0")
    if shape is None:
        return None
    usual, then = (f"{who} take {_damage(each)}" for each in (shape.usual, shape.then))
    opening = f"If your Quick attacks a Durdle on {number}"
    if key == "damage.back" and shape.usual == "0":
        if not shape.when:
            return RuleText(f"{opening}, you take nothing.", "")
        when = shape.when.removeprefix("if ")
        return RuleText(f"{opening} and {when}, {then}.", f"{capitalised(shape.when)}, {then}.")
    rule = f"{usual}. But {shape.when}, {then} instead." if shape.when else f"{usual}."
    return RuleText(f"{opening}, {rule}", f"On {number}, {rule}")


def _against_quick(found: Results) -> RuleText | None:
    if whole := amount(found, NUMBERS):
        rule = f"they take {_damage(whole)}, whichever number is higher."
        return RuleText(f"If your Quick attacks a Quick, {rule}", capitalised(rule))
    lower, rest = split(found, "defence < attack")
    higher, same = split(rest, "defence > attack")
    ways = [_ways(lower, "lower"), _ways(higher, "higher"), _ways(same, "the same")]
    if not all(ways):
        return None
    cases = [case for choice in ways for case in min(choice, key=lambda way: len(str(way)))]
    hurting = [f"number is {how}, they take {_damage(n)}." for how, n in cases if n != "0"]
    rule = " If their ".join(hurting)
    if len(hurting) < len(cases):
        rule += " Otherwise your attack deals nothing."
    return RuleText(f"If your Quick attacks a Quick whose {rule}", f"If their {rule}")


def _ways(found: Results, side: str) -> list[list[tuple[str, str]]]:
    """Ways to state the damage to Quicks on one side of yours: whole, or near and far apart."""
    near, far = split(found, "abs(attack - defence) = 1")
    ways = []
    for parts in ({side: found}, {f"{side} by 2 or more": far, f"exactly 1 {side}": near}):
        way = [(how, amount(part, NUMBERS) or "") for how, part in parts.items() if part.cases]
        if all(damage for _, damage in way):
            ways.append(way)
    return ways


def _heal(found: Results) -> RuleText | None:
    if found.values == [0]:
        return RuleText("Lost life never comes back.", "")
    if not found.cases or found.values[0] < 0 < found.values[-1]:
        return None
    verb = "gain" if found.values[-1] > 0 else "lose"
    sizes = Results(found.axes, [(case, abs(change)) for case, change in found.cases])
    shape = amounts(sizes, GAINS, EARNED)
    if shape is None:
        return None
    usual, then = (f"{n} life" if n.isdigit() else f"life equal to {n}" for n in shape[::2])
    for name, each in FOR_EACH.items():
        if (line := line_through(sizes, name)) and line[1:] == ("", 0, None, None):
            usual = f"{line.times} life for each {each}"
    rule = f"{verb} {usual}."
    if shape.when and shape.usual == "0":
        rule = f"{verb} {then} {shape.when.replace('from round', 'in every round from round')}."
    elif shape.when:
        rule += f" But {shape.when}, {verb} {then} instead."
    if verb == "lose":
        return _as_it_is(f"After each round's attacks, you {rule}")
    return _as_it_is(f"If you survive the round's attacks, {rule} {NO_HIGHER}")


# Worked examples. The simulator's own table of attacks works them out.

CASES: dict[str, Callable[[int, int], bool]] = {  # of your move and theirs; a Durdle is negative
    "damage.quick": lambda mine, theirs: theirs > 0 and mine != theirs,
    "damage.miss": lambda mine, theirs: theirs < 0 and mine != -theirs,
    "damage.back": lambda mine, theirs: theirs < 0 and mine != -theirs,
    "damage.match": lambda mine, theirs: mine == -theirs,
    "high_cost": lambda mine, theirs: theirs < 0,
}
SHOWN_BY = {
    **dict.fromkeys(("better_quick", "upset", "quick", "durdle"), "damage.quick"),
    **dict.fromkeys(("match", "low_match_bonus"), "damage.match"),
}


def example(settings: Settings, key: str) -> str:
    if key in ("quick_compare", "lower_quick"):
        return _three_quicks(Rules.of(settings))
    if key == "heal":
        return _heal_example(settings)
    if key == "life" and (starts := results(settings, key).changes.get("players")):
        few, many, *_ = results(settings, key).cells.values()
        return f"With 2 players each starts on {few:,} life, and with {starts[1]} on {many:,}."
    if key == "stall_rounds" and settings[key] and results(settings, "heal").values == [0]:
        rounds = "" if settings[key] == 1 else f" for {settings[key]:,} rounds in a row"
        return (
            f"Everyone Durdles{rounds}, so nobody is hurt. Players on 4 and 2 life go to 3 and 1."
        )
    return _duel(settings, SHOWN_BY.get(key, key))


def _duel(settings: Settings, key: str) -> str:
    """One round that shows the rule, and how it differs from the usual one if it does."""
    if key not in CASES or (key in ("damage.back", "high_cost") and not settings[key]):
        return ""
    rules = Rules.of(settings)
    losses = duel_losses(rules)
    others = [key, *(other for other, shown in SHOWN_BY.items() if shown == key)]
    usual = settings.changed({}, forget=set(others) - {"quick", "durdle"})
    changed = losses != duel_losses(Rules.of(usual))
    pairs = [
        (mine, theirs)
        for mine, theirs in np.ndindex(len(rules.quick), len(rules.moves))
        if CASES[key](rules.moves[mine], rules.moves[theirs])
        if rules.moves[theirs] < 0 or losses[mine, theirs] <= losses[theirs, mine]
    ]
    pairs = [pair for pair in pairs if changed[pair] or changed[pair[::-1]]] or pairs
    if not pairs:
        return ""
    mine, theirs = pairs[2 * len(pairs) // 3]
    target = _move(rules, theirs) + (" that points back at you" if rules.moves[theirs] > 0 else "")
    they, you = (_life_lost(int(losses[pair])) for pair in ((theirs, mine), (mine, theirs)))
    return f"Your {_move(rules, mine)} attacks a {target}. They lose {they}, and you lose {you}."


def _three_quicks(rules: Rules) -> str:
    """Each points at the next, which shows every reading of Quick against Quick."""
    moves = [0, len(rules.quick) - 1, len(rules.quick) // 2]
    hits, outdraws, losses = damage_table(rules), outdraws_table(rules), np.zeros(3, int)
    for seat, move in enumerate(moves):
        target = (seat + 1) % 3
        losses[[target, seat]] += hits[int(outdraws[moves[seat - 1], move]), 0, move, moves[target]]
    a, b, c = (_move(rules, move) for move in moves)
    lost = [f"{who} loses {_life_lost(int(life))}" for who, life in zip("ABC", losses, strict=True)]
    return (
        f"Three play. A points {a} at B, B points {b} at C, and C points {c} at A. {listed(lost)}."
    )


def _heal_example(settings: Settings) -> str:
    """The first case that changes a life, told by the facts that the formula uses."""
    found, start = results(settings, "heal"), settings["life"]
    for case, change in found.cases:
        life = case.get("life", max(start // 2, 1))
        if life <= start and (gain := min(change, start - life)):
            facts = [_FACTS[name](value) for name, value in case.items() if name in _FACTS]
            facts.append(f"the attacks leave you with {life:,} life")
            end = f"have {life + gain:,}" if life + gain > 0 else "are out"
            verb = "gain" if gain > 0 else "lose"
            return f"{capitalised(listed(facts))}. You {verb} {abs(gain):,}, and {end}."
    return ""


_FACTS: dict[str, Callable[[int], str]] = {
    "round": "it is round {}".format,
    "durdled": lambda durdled: f"you play a {'Durdle' if durdled else 'Quick'}",
    "number": "your number is {}".format,
    "attackers": lambda n: f"you are attacked by {plural(n, 'Quick') if n else 'nobody'}",
    "matched": lambda n: f"you match {plural(n, 'Quick') if n else 'nobody'}",
    "dealt": "you deal {} damage".format,
    "taken": "you take {} damage".format,
}


def _move(rules: Rules, place: int) -> str:
    move = rules.moves[place]
    return f"Quick {move}" if move > 0 else f"Durdle {-move}"


def _life_lost(life: int) -> str:
    return f"{life:,} life" if life else "nothing"
