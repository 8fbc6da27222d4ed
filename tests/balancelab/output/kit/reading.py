"""What a reader is shown and asked in a blind reading, and what the simulator answers.

A situation of Quick & Durdle is a game's first rounds, as "Q4>2 D2, D1 D1": 'Q4>2' is Quick 4 at
the second player. One of Countermand is a turn, or a question about the set-up.
"""

from reportlab.platypus import Paragraph

from balancelab.output.kit.durdle_card import rules_in_brief
from balancelab.output.kit.rule_sheets import countermand_rules
from sim.config.formula import value_of
from sim.config.settings_file import load_settings
from sim.countermand import rules
from sim.countermand.settings import goal_for
from tests.sim.durdle.test_rounds import told

PLAYERS = "ABCDEF"
STOPS = {
    "rattle": (rules.WARNED, "The coin rattles, then goes still."),
    "sudden": (rules.ABRUPT, "The coin goes still with no rattle, after a spin of usual length."),
    "dud": (rules.DUD, "The coin falls over almost as soon as it is spun."),
}
TOUCHING = ("You are touching no card.", "One hand is on another card.", "Both hands are on cards.")
FACTS = {
    "How many cards are the first player's at the start?": lambda s: s["start"],
    "Is the shorter player certain to go first?": lambda s: s["first"] == "shortest",
    "May you walk to the far corner before you spin?": lambda s: s["stance"] == "free",
    "May the cards lie a hand's width apart?": lambda s: s["table.gap"] is None,
    "How many hands may the first player use in their first turn?": lambda s: hands(s, 1),
    "How many hands may the second player use in their first turn?": lambda s: hands(s, 2),
}


def hands(settings, turn):
    names = rules.formula_values(settings["cards"], rules.Moment(turn, settings["start"]))
    return value_of(settings["turn_hands"], **names)


def printed(game, changes):
    """The card's words, or the rule sheet's without its examples."""
    settings = load_settings(game, changes)
    if game == "durdle":
        sides = {side: " ".join(map(str, settings[side.lower()])) for side in ("Quick", "Durdle")}
        numbers = [f"{side} side: {printed}" for side, printed in sides.items()]
        topics = [f"{topic.name} {topic.rules}" for topic in rules_in_brief(settings)]
        return [" ".join(line.split()) for line in numbers + topics]
    [page] = countermand_rules(settings, {})
    lines = [part.getPlainText() for part in page._content if isinstance(part, Paragraph)]
    return [" ".join(line.split()) for line in lines[: lines.index("Examples")]]


def question(game, situation):
    if game == "durdle":
        rounds = [each.split() for each in situation.split(", ")]
        plays = [", ".join(map(_play, PLAYERS, each)) for each in rounds]
        story = " ".join(f"Round {number}: {each}." for number, each in enumerate(plays, 1))
        return f"A new game for {len(rounds[0])}. {story} What life has each?"
    if isinstance(situation, str):
        return situation
    turn, held, catches, landed, caught, stop = situation
    return (
        f"You went {'first' if turn % 2 else 'second'}, and this is your turn number "
        f"{(turn + 1) // 2}. Times you were caught before: {catches}. You have {held} cards, and "
        f"finish flipping {landed} more. {STOPS[stop][1]} {TOUCHING[caught]} What then?"
    )


def _play(player, play):
    if play[0] == "D":
        return f"{player} plays Durdle {play[1]}"
    return f"{player} plays Quick {play[1]} at {PLAYERS[int(play[3:]) - 1]}"


def simulated(game, changes, situation):
    if game == "durdle":
        rounds = told(*situation.split(", "), **changes).rounds
        lives = {move.player: move.life for each in rounds for move in each.moves}
        return " ".join(map(str, lives.values()))
    settings = load_settings(game, changes)
    if isinstance(situation, str):
        fact = FACTS[situation](settings)
        return ("yes" if fact else "no") if isinstance(fact, bool) else str(fact)
    turn, held, catches, landed, caught, stop = situation
    now = rules.Moment(turn, held, rules.Memory(catches))
    assert held < goal_for(settings, turn)
    after = rules.example_turn(settings, now, landed, caught, STOPS[stop][0])
    ending = after.ending
    if ending == rules.PLAY_ON and turn == settings["turn_limit"]:
        ending = rules.by_majority(rules.Rules.of(settings), after.held)
    endings = {rules.MOVER_WINS: "win", rules.MOVER_LOSES: "lose", rules.TIE: "draw"}
    return endings.get(ending, str(after.held))
