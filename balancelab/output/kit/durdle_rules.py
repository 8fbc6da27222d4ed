"""Quick & Durdle's rules in brief, for the card. Readings at their usual value go unsaid."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from reportlab.platypus import Flowable

from balancelab.output.kit.names import Names, who
from balancelab.output.kit.paper import Story, table
from balancelab.output.kit.rule_sheet import rule_sheet
from balancelab.output.kit.wording import Item, TableAxis, Tabled, Wording, is_changed, names_in
from experiments.core.wording import listed, plural, spelt
from sim.config.formula import Formula, value_of
from sim.config.settings import Settings
from sim.durdle.rules import (
    IN_DAMAGE_TABLE,
    Rules,
    damage_table,
    duel_losses,
    move_name,
    outdraws_table,
)
from sim.durdle.settings import HealRange, heal_range

MOST_PLAYERS, MOST_ROUNDS, MOST_ATTACKERS = 40, 40, 12  # that a table is worked out for
MOST_LIFE = 1_000


def tabled(settings: Settings, key: str) -> Tabled:
    quick, durdle = settings["quick"], settings["durdle"]
    top, attack = {"top": max(quick + durdle)}, TableAxis("Attacker's number", quick)
    if key == "life":
        players = TableAxis("Players", range(2, MOST_PLAYERS + 1), endless=True)
        return Tabled("Everyone starts with this much life:", "Life", {"players": players})
    if key == "damage.quick":
        numbers = {"attack": attack, "defence": TableAxis("Target's number", quick)}
        return Tabled("A Quick deals this much to another Quick:", "The target takes", numbers, top)
    if key == "damage.miss":
        numbers = {"attack": attack, "defence": TableAxis("Durdle's number", durdle)}
        return Tabled("A miss deals this much:", "The Durdle takes", numbers, top, _miss_table)
    if key == "damage.match":
        number = TableAxis("The number", [each for each in quick if each in durdle] or quick)
        name = "attack" if "attack" in names_in(settings[key]) else "defence"
        return Tabled(
            "A match deals this much:", "The attacker takes", {name: number}, top, _match_table
        )
    lead_in = "After each round's attacks, the life of everyone still in changes by this much:"
    return Tabled(lead_in, "Change each round", heal_quantities(settings), cell=_signed)


def heal_quantities(settings: Settings) -> dict[str, TableAxis]:
    numbers = sorted({*settings["quick"], *settings["durdle"]})
    return {
        "durdled": TableAxis("Side played", (0, 1), words=("Quick", "Durdle")),
        "attackers": TableAxis("Quicks pointing at you", range(MOST_ATTACKERS + 1), endless=True),
        "number": TableAxis("Your number", numbers),
        "life": TableAxis("Your life", range(1, min(most_life(settings), MOST_LIFE) + 1)),
        "round": TableAxis("Round", range(1, MOST_ROUNDS + 1), endless=True),
    }


def heal_effects(settings: Settings) -> HealRange:
    """What `heal` can do at a table of any usual size."""
    card = settings["quick"], settings["durdle"]
    return heal_range(settings["heal"], *card, MOST_ATTACKERS, most_life(settings), MOST_ROUNDS)


def lives_by_players(settings: Settings) -> dict[int, int]:
    """The life that everyone starts with, for each size of table."""
    life = settings.written("life")
    return {players: value_of(life, players=players) for players in range(2, MOST_PLAYERS + 1)}


def most_life(settings: Settings) -> int:
    own = (settings.of(seat, "life") for seat in range(settings.players))
    return max(*lives_by_players(settings).values(), *own)


def _miss_table(formula: Formula, values: dict[str, int]) -> str:
    if values.get("attack", 0) == values.get("defence"):
        return "match"
    return f"{formula(**values):,}"


def _match_table(formula: Formula, values: dict[str, int]) -> str:
    number = values.get("attack") or values.get("defence", 0)
    return f"{formula(attack=number, defence=number, top=values['top']):,}"


def _signed(formula: Formula, values: dict[str, int]) -> str:
    change = formula(**values)
    return f"{change:+,}".replace("-", "\N{MINUS SIGN}") if change else "0"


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


LEAD = (
    "A game of second-guessing for two or more, with one card each. Attack with the Quick side, "
    "or lie in wait with the Durdle side, and outlast everybody else."
)
MOST_EXCEPTIONS = 8  # players with a starting life of their own


def durdle_rules(settings: Settings, names: Names) -> Story:
    say = Wording(settings)
    rules: dict[str, list[Item]] = {
        "Setting up": [
            f"Take a card and a life tracker each. {say('quick', 'durdle')}",
            *say.rule("life", tabled(settings, "life")),
            _own_lives(settings, names),
        ],
        "Each round": [
            "In secret, choose a side and cover one of its numbers with your thumb. "
            + say("no_repeat"),
            "A Quick attacks by pointing at one opponent who is still in. A Durdle attacks "
            "nobody, and holds the card close.",
            f"{say('targeting')} Count down, so that everyone shows together.",
            "All attacks land at the same moment. Add up your damage, and take it off your life.",
            say("high_cost"),
            *_healing(settings, say),
            say("stall_rounds"),
        ],
        "Quick against Durdle": [*_miss(settings, say), *_match(settings, say)],
        "Quick against Quick": _quick_against_quick(settings, say),
        "Winning": [
            "At 0 life you are out, though your attack in that round still lands. The last player "
            "in wins. If the last ones go out together, it is a draw."
        ],
    }
    return rule_sheet(LEAD, rules, say, examples(settings))


def _own_lives(settings: Settings, names: Names) -> str:
    lives = {seat: settings.of(seat, "life") for seat in range(settings.players)}
    exceptions = [
        f"Exception: {who(names, seat)} starts with {life:,}."
        for seat, life in lives.items()
        if life != settings["life"]
    ]
    if (more := len(exceptions) - MOST_EXCEPTIONS) > 0:
        exceptions[MOST_EXCEPTIONS:] = [f"See the settings for {more:,} more."]
    return " ".join(exceptions)


def _healing(settings: Settings, say: Wording) -> list[Item]:
    heal = settings["heal"]
    if heal == 0:
        return []
    if isinstance(heal, Formula):
        items = say.rule("heal", tabled(settings, "heal"))
    else:
        items = [say.own_or("heal", plain_heal(heal))]
    if heal_effects(settings).helps:
        items.append(
            "Life is gained after the round's damage, only by players who are still in, and "
            "never past their starting life."
        )
    return items


def plain_heal(heal: int) -> str:
    change = "gains" if heal > 0 else "loses"
    return f"After each round's attacks, everyone still in {change} {abs(heal):,} life."


def _miss(settings: Settings, say: Wording) -> list[Item]:
    if not is_changed(settings, "damage.miss"):
        return ["Different numbers are a miss: the Durdle takes the Quick's number as damage."]
    frame = "Different numbers are a miss, and any damage goes to the Durdle."
    return _framed(frame, say.rule("damage.miss", tabled(settings, "damage.miss")))


def _match(settings: Settings, say: Wording) -> list[Item]:
    if not is_changed(settings, "damage.match"):
        return [f"The same number is a match. {say('match', 'low_match_bonus')}"]
    say.leave_out("match")
    frame = "The same number is a match, and any damage goes to the attacker."
    if settings["match"] == "trades":  # the user has only reworded the usual damage
        frame = f"The same number is a match. {say('match')}"
    return _framed(frame, say.rule("damage.match", tabled(settings, "damage.match")))


def _framed(frame: str, rule: list[Item]) -> list[Item]:
    sentence, *table = rule
    return [f"{frame} {sentence}", *table]


def _quick_against_quick(settings: Settings, say: Wording) -> list[Item]:
    if is_changed(settings, "damage.quick"):
        # The usual readings speak of a better Quick, which the formula has redefined.
        usual = [key for key in ("better_quick", "lower_quick") if not is_changed(settings, key)]
        say.leave_out(*usual)
        return [*say.rule("damage.quick", tabled(settings, "damage.quick")), say("quick_compare")]
    compared = f"{say('better_quick')} Equal numbers deal nothing."
    if upset := say("upset"):
        compared += f" One exception: {upset}"
    return [compared, say("quick_compare"), say("lower_quick")]


BLIND = (
    "Secretly pick a side, a number for your thumb, and a target. Count down and reveal: Quicks "
    "point, and Durdles hold the card close."
)
PICK = "Secretly pick a side and thumb a number. Only Quicks attack, by pointing."
USUAL_MISS = "On another number, the Durdle takes the Quick's number."
USUAL_MATCH = "On the same number, the attacker takes that number."
SEE_THE_SHEET = "See the rule sheet."
MOST_COLUMNS = 6  # of a formula's table that is run into a sentence


class Topic(NamedTuple):
    name: str
    rules: str
    side: str | None  # of the card; None for whichever has room


def rules_in_brief(settings: Settings) -> list[Topic]:
    say = Wording(settings)

    def changed(*keys: str) -> str:
        return say(*(key for key in keys if is_changed(settings, key)))

    def rule(key: str, usual: str = "") -> str:
        if not is_changed(settings, key):
            return usual
        sentence, *table = say.rule(key, tabled(settings, key))
        return " ".join(_in_a_line(each) for each in table) or str(sentence)

    def healing() -> str:
        heal = settings["heal"]
        if heal == 0:
            return ""
        if not isinstance(heal, Formula):
            sentence = say.own_or("heal", plain_heal(heal))
        else:
            sentence = rule("heal")
        if heal_effects(settings).helps and sentence != SEE_THE_SHEET:
            return f"{sentence} Never go above your starting life."
        return sentence

    topics = []

    def add(name: str, side: str | None, *parts: str) -> None:
        # A sentence that two topics share stands under the first.
        topics.append(Topic(name, " ".join(filter(None, parts)) or "The same rule.", side))

    aim = changed("targeting")
    add(
        "Each round:", "quick", f"{PICK} {aim}" if aim else BLIND, changed("no_repeat", "high_cost")
    )
    if is_changed(settings, "damage.quick"):
        quick = rule("damage.quick")
    else:
        quick = changed("better_quick") or "The higher deals the difference."
    readings = changed("better_quick", "upset", "quick_compare", "lower_quick")
    add("Quick at a Quick:", "quick", quick, readings)
    if miss := rule("damage.miss"):
        miss = f"Another number is a miss, and hurts the Durdle. {miss}"
    add("Quick at a Durdle:", "durdle", miss or USUAL_MISS)
    if match := rule("damage.match"):
        match = f"The same number hurts the attacker. {match}"
    elif match := changed("match"):
        match = f"The same number is a match. {match}"
    add("A match:", "durdle", match or USUAL_MATCH, changed("match", "low_match_bonus"))
    if also := " ".join(filter(None, [healing(), changed("stall_rounds")])):
        add("Also:", None, also)
    life = rule("life", f"Start with {settings['life']:,} life.")
    add("To win:", None, life, "At 0 you are out. Be the last one in.")
    return topics


def _in_a_line(item: Item) -> str:
    """A formula as plain arithmetic, or as 'Life: 10 for 2, 7 for 3+', if it can be either."""
    if isinstance(item, str):
        return item
    if "(" not in item.in_full and not set(item.in_full) & set("<=>"):
        return f"{item.result}: {item.in_full}."
    lookup = item.lookup
    if lookup and lookup.complete and "" in lookup.rows and len(lookup.columns) <= MOST_COLUMNS:
        cells = zip(lookup.rows[""], lookup.columns, strict=True)
        pairs = ", ".join(f"{cell} for {value}" for cell, value in cells)
        return f"{item.result}, by {lookup.across.lower()}: {pairs}."
    return SEE_THE_SHEET
