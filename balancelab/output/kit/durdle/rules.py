"""What Quick & Durdle's rule sheet says. Its examples are worked by the simulator's own rules."""

from balancelab.output.kit.names import Names
from balancelab.output.kit.paper import Story, table
from balancelab.output.kit.rule_sheet import Wording, rule_sheet
from experiments.text.wording import spelt
from sim.config.settings import Settings
from sim.durdle.rules import Rules, duel_losses, move_name

LEAD = (
    "A game of second-guessing for two or more, with one card each. Attack with the Quick side, "
    "or lie in wait with the Durdle side, and outlast everybody else."
)


def durdle_rules(settings: Settings, names: Names) -> Story:
    say = Wording(settings, names)
    parts: dict[str, list[object]] = {
        "Setting up": [
            f"Take a card and a life tracker each. {say('life')}",
            say("quick", "durdle"),
        ],
        "Each round": [
            "In secret, choose a side and cover one of its numbers with your thumb. "
            + say("no_repeat"),
            "A Quick points at one opponent who is still in; a Durdle attacks nobody.",
            f"{say('targeting')} Count down, so that everyone shows together.",
            "All attacks land at the same moment. Add up your damage, and take it off your life.",
            say("high_cost"),
            say("stall_rounds"),
        ],
        "Quick against Durdle": [
            "If the numbers differ, the Durdle takes the Quick's number as damage.",
            say("match", "low_match_bonus"),
        ],
        "Quick against Quick": [
            f"{say('better_quick', 'upset')} Equal numbers deal nothing.",
            say("quick_compare"),
            say("lower_quick"),
        ],
        "Winning": [
            "At 0 life you are out, though your attack in that round still lands. The last player "
            "in wins. If the last ones go out together, it is a draw."
        ],
        "Examples, with two players": [table(examples(Rules.of(settings)), [1, 1, 1, 1])],
    }
    return rule_sheet(LEAD, parts, say)


def examples(rules: Rules) -> list[list[str]]:
    low, middle, high = (rules.quick[n] for n in (0, len(rules.quick) // 2, -1))
    misses = [(middle, -number) for number in rules.durdle if number != middle]
    matches = [(number, -number) for number in rules.quick if number in rules.durdle]
    pairs = dict.fromkeys([*misses[-1:], *matches[-1:], (high, low), (middle, middle)])
    losses, rows = duel_losses(rules), [["You play", "They play", "You lose", "They lose"]]
    for pair in pairs:
        mine, theirs = map(rules.moves.index, pair)
        lost = [f"{losses[a, b]} life" for a, b in ((mine, theirs), (theirs, mine))]
        rows.append([*(spelt(move_name(move)) for move in pair), *lost])
    return rows
