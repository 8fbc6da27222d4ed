"""The rule sheet's examples, from the simulator's damage table. Changed rules come first."""

import itertools
from collections.abc import Iterator

import numpy as np
from reportlab.platypus import Flowable

from balancelab.output.kit.durdle.tabled import heal_quantities
from balancelab.output.kit.paper import table
from balancelab.output.kit.wording import names_in
from experiments.text.wording import listed, plural, spelt
from sim.config.formulas import value_of
from sim.config.settings import Settings
from sim.durdle.rules import (
    IN_DAMAGE_TABLE,
    Rules,
    damage_table,
    duel_losses,
    move_name,
    outdraws_table,
)

MOST_HEAL_CASES = 2_000  # searched for one that shows the rule

Pair = tuple[int, int]  # my move and theirs, as places in `Rules.moves`


def examples(settings: Settings) -> list[str | Flowable]:
    rows = duel_examples(settings)
    if settings["heal"] != 0:
        rows[0][2:] = ["Attacks cost you", "Attacks cost them"]
    return [
        table(rows, [1, 1, 1, 1]),
        crowd_example(settings),
        heal_example(settings),
        _stall_example(settings),
    ]


def duel_examples(settings: Settings) -> list[list[str]]:
    """A row for each rule that changes a duel, and then the kinds of attack not yet shown."""
    rules = Rules.of(settings)
    losses, pairs = duel_losses(rules), []
    for key in settings.game.declared:
        if key in IN_DAMAGE_TABLE and key in settings.given and key not in ("quick", "durdle"):
            differs = losses != duel_losses(Rules.of(settings.changed({}, forget=[key])))
            # I am the Quick, and where both are, mine is the one that does better.
            cases = [
                (mine, theirs)
                for mine, theirs in np.argwhere(differs | differs.T).tolist()
                if mine < len(rules.quick)
                if theirs >= len(rules.quick) or losses[mine, theirs] <= losses[theirs, mine]
            ]
            if cases:
                pairs.append(cases[len(cases) // 2])
    shown = {_kind(rules, pair) for pair in pairs}
    pairs += [pair for pair in _usual_pairs(rules) if _kind(rules, pair) not in shown]
    rows = [["In a duel, you play", "They play", "You lose", "They lose"]]
    for mine, theirs in dict.fromkeys(pairs):
        lost = [f"{losses[a, b]:,} life" for a, b in ((mine, theirs), (theirs, mine))]
        rows.append([_move(rules, mine), _move(rules, theirs), *lost])
    return rows


def _usual_pairs(rules: Rules) -> Iterator[Pair]:
    low, middle, high = (rules.quick[n] for n in (0, len(rules.quick) // 2, -1))
    misses = [(middle, -number) for number in rules.durdle if number != middle]
    matches = [(number, -number) for number in rules.quick if number in rules.durdle]
    for mine, theirs in (*misses[-1:], *matches[-1:], (high, low), (middle, middle)):
        yield rules.moves.index(mine), rules.moves.index(theirs)


def _kind(rules: Rules, pair: Pair) -> tuple[bool, int]:
    """Whether the target is a Quick, and how its number compares: a Durdle's only matches."""
    mine, theirs = (rules.moves[place] for place in pair)
    if theirs < 0:
        return False, int(mine == -theirs)
    return True, int(np.sign(mine - theirs))


def _move(rules: Rules, place: int) -> str:
    return spelt(move_name(rules.moves[place]))


def crowd_example(settings: Settings) -> str:
    """For a reading of `quick_compare`, which shows only among three or more."""
    rules = Rules.of(settings)
    usual = damage_table(rules._replace(quick_compare="target"))
    hits, outdraws = damage_table(rules), outdraws_table(rules)
    quicks = range(len(rules.quick))
    for mine, theirs in itertools.product(reversed(quicks), quicks):
        case = int(outdraws[mine, mine]), 0, mine, theirs, 0
        if hits[case] != usual[case]:
            return (
                f"You point {_move(rules, mine)} at a {_move(rules, theirs)} that points "
                f"elsewhere, and another {_move(rules, mine)} points at you. Your attack deals "
                f"{hits[case]:,}."
            )
    return ""


def heal_example(settings: Settings) -> str:
    heal = settings["heal"]
    names = names_in(heal)
    start, usual = settings["life"], {"durdled": 1, "attackers": 0, "round": 1}
    quantities = {name: q.values for name, q in heal_quantities(settings).items() if name in names}
    if "life" in quantities:
        quantities["life"] = quantities["life"][:start]
    for values in itertools.islice(itertools.product(*quantities.values()), MOST_HEAL_CASES):
        case = usual | {"life": max(start // 2, 1)} | dict(zip(quantities, values, strict=True))
        side = settings["durdle" if case["durdled"] else "quick"]
        if case.setdefault("number", side[len(side) // 2]) not in side:
            continue
        if change := min(value_of(heal, **case), start - case["life"]):
            return _heal_in_words(case, names, change)
    return ""


def _heal_in_words(case: dict[str, int], names: frozenset[str], change: int) -> str:
    move = spelt(move_name(-case["number"] if case["durdled"] else case["number"]))
    facts = [
        f"In round {case['round']} you play {move}" if "round" in names else f"You play {move}"
    ]
    if "attackers" in names:
        attackers = plural(case["attackers"], "Quick") if case["attackers"] else "nobody"
        facts.append(f"are attacked by {attackers}")
    facts.append(f"have {case['life']:,} life left after the attacks")
    after = case["life"] + change
    result = f"which makes {after:,}" if after > 0 else "and are out"
    return f"{listed(facts)}. You {'gain' if change > 0 else 'lose'} {abs(change):,}, {result}."


def _stall_example(settings: Settings) -> str:
    rounds = settings["stall_rounds"]
    if rounds is None or settings["heal"] != 0:  # a heal that hurts would restart the count
        return ""
    if rounds == 1:
        return "Everyone Durdles, so nobody takes damage: each player loses 1 life."
    return (
        f"Everyone Durdles for {rounds:,} rounds running: each player loses 1 life, and the count "
        "starts again."
    )
