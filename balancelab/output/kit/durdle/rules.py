"""What Quick & Durdle's rule sheet says."""

from balancelab.output.kit.durdle.examples import examples
from balancelab.output.kit.durdle.tabled import heal_effects, tabled
from balancelab.output.kit.names import Names, who
from balancelab.output.kit.paper import Story
from balancelab.output.kit.rule_sheet import rule_sheet
from balancelab.output.kit.wording import Item, Wording, is_changed
from sim.config.formulas import Formula
from sim.config.settings import Settings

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
