"""Quick & Durdle's rules in brief, for the card. Readings at their usual value go unsaid."""

from typing import NamedTuple

from balancelab.output.kit.durdle.rules import plain_heal
from balancelab.output.kit.durdle.tabled import heal_effects, tabled
from balancelab.output.kit.wording import Item, Wording, is_changed
from sim.config.formulas import Formula
from sim.config.settings import Settings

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
