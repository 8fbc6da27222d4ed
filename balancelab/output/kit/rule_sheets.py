"""Each game's one-page rule sheet. The sentences are the games' own, from `sim/GAME/text.py`.

A sheet is for every buyer, so it holds no length, and nothing about one player's body.
"""

import math
import re
from collections.abc import Iterable, Mapping

from reportlab.platypus import Flowable

from balancelab.output.kit import Names, who
from balancelab.output.kit.aids import first_players_cards, round_boxes, table_plan
from balancelab.output.kit.paper import Story, number_table, one_page, text
from sim.config.formula import Formula
from sim.config.phrases import Table
from sim.config.settings import Settings
from sim.config.wording import own_sentences, rule_keys
from sim.countermand.settings import NAMES
from sim.countermand.text import hand_limits

IN_A_STRIP = 14  # columns of a formula's table; more go on in a second strip

Part = Iterable[str | Flowable]


class Wording:
    """Hands out each rule's words once, and knows which rules have not been asked for."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self._own = settings, own_sentences(settings)
        self._unsaid = [*self._own, *filter(self.is_changed, rule_keys(settings.game))]
        self._said: set[str] = set()

    def is_changed(self, key: str) -> bool:
        default = self.settings.game.declared[key].default
        return self.settings.given.get(key, default) != default or key in self._own

    def __call__(self, *keys: str) -> str:
        """The keys' sentences. One that several keys share is given for the first of them."""
        self._unsaid = [key for key in self._unsaid if key not in keys]
        sentences = dict.fromkeys(each for key in keys for each in self._sentences(key))
        new = [sentence for sentence in sentences if sentence and sentence not in self._said]
        self._said.update(new)
        return " ".join(new)

    def _sentences(self, key: str) -> list[str]:
        """One of the user's that may be for other values is followed by what the rule does."""
        own, sentence = self._own.get(key), self.settings.sentence(key)
        if own is None or own.standing != "unknown" or own.words == sentence:
            return [sentence]
        return [own.words, sentence and f"To be exact: {sentence}"]

    def if_changed(self, *keys: str) -> str:
        return self(*filter(self.is_changed, keys))

    def rule(self, key: str) -> list[str | Flowable]:
        """For a key that takes a formula, which a table may state better than a sentence."""
        words = self.settings.text(key)
        if words.table is None or key in self._own:
            return [self(key)]
        self.leave_out(key)
        return [words.lead_in, *_strips(words.table)]

    def leave_out(self, *keys: str) -> None:
        """For rules that do not arise. A sentence of the user's is still printed, at the end."""
        self._unsaid = [key for key in self._unsaid if key not in keys or key in self._own]

    def rest(self) -> list[str]:
        return [self(key) for key in self._unsaid]


def _strips(table: Table) -> Story:
    story, count = [], len(table.columns)
    in_a_strip = math.ceil(count / math.ceil(count / IN_A_STRIP))
    for first in range(0, count, in_a_strip):
        part = slice(first, first + in_a_strip)
        rows = [[title, *cells[part]] for title, cells in table.rows.items()]
        story.append(number_table([[table.across, *table.columns[part]], *rows]))
    return story


def _sheet(lead: str, rules: Mapping[str, Part], say: Wording, shown: Iterable[str]) -> Story:
    """`shown` are the keys to give examples of. Rules that no part has stated follow under Also."""
    examples = dict.fromkeys(map(say.settings.example, shown))
    story = [text(lead, "lead")]
    for title, items in {**rules, "Also": say.rest(), "Examples": examples}.items():
        if stated := [item for item in items if item]:
            story.append(text(title, "heading"))
            story += [text(it.strip(), "point") if isinstance(it, str) else it for it in stated]
    return one_page(story)


COUNTERMAND_LEAD = (
    "A race for two players, with a spinning coin for a clock. One of you owns the face-up cards "
    "and the other the face-down ones. Flip your opponent's cards to make them yours, and get your "
    "hands clear before the coin stops."
)


def countermand_rules(settings: Settings, names: Names) -> Story:
    say = Wording(settings)
    rules: dict[str, Part] = {
        "Setting up": [
            say("first", "orientation"),
            f"{say('cards')} {say.if_changed('table.card')} {say('start', 'table.layout')}",
            say("table.rows", "table.gap"),
            *_plan(settings, names),
        ],
        "On your turn": [
            _where_to_be(settings, say),
            "Spin the coin, and flip your opponent's cards until it stops: that is, until it is "
            "still and silent. You may stop sooner.",
            *_hands(settings, say),
            say.if_changed("first_turn"),
            *(say.rule("give_back") if say.is_changed("give_back") else []),
            _next_turn(settings),
        ],
        "Getting caught": _getting_caught(settings, say),
        "Winning": _winning(settings, say),
    }
    return _sheet(COUNTERMAND_LEAD, rules, say, ("give_back", "penalty", "win_at", "turn_limit"))


def _plan(settings: Settings, names: Names) -> Story:
    if settings["table.model"] == "even":
        return []
    shown = "One way to lay them" if settings["table.layout"] == "shuffled" else "The table"
    caption = f"{shown}, with the first player's cards face up."
    if settings["stance"] == "free" and settings["mobility"] == "walks":
        caption += " The dots are some of the places to stand."
    plan = table_plan(settings, first_players_cards(settings), names, depth=34)
    return [plan, text(caption, "caption")]


def _where_to_be(settings: Settings, say: Wording) -> str:
    if settings["mobility"] == "seated":
        say.leave_out("stance")
        return say("table.seating", "mobility")
    if settings["stance"] == "free":
        say.leave_out("table.seating")
        return say("stance", "mobility")
    return say("table.seating", "stance", "mobility")


def _hands(settings: Settings, say: Wording) -> Part:
    if len(hand_limits(settings)) > 1:
        return [*say.rule("turn_hands"), say("hands")]
    say.leave_out("turn_hands")
    return [say("hands")]


def _next_turn(settings: Settings) -> str:
    sentence = "When the coin has stopped and any penalty is paid, it is your opponent's turn."
    if round_boxes(settings):
        return f"{sentence} A round is one turn each. Count the rounds on the track."
    if any(re.search(r"\bround\b", settings.text(key).sentence) for key in NAMES):
        return f"{sentence} A round is one turn each."
    return sentence


def _getting_caught(settings: Settings, say: Wording) -> Part:
    items = [say("caught_when", "caught_card"), *say.rule("penalty")]
    if settings["penalty"] != 0 and 2 in hand_limits(settings):
        items.append(say("penalty_per"))
    giving_up = "If you have too few, give up all that you have."
    if settings["give_back"] != 0:
        how = "To pay a card or turn one back, flip one of yours, so that it is your opponent's."
        items.append(f"{how} Turn back first, then pay. {say('penalty_picker')} {giving_up}")
    elif settings["penalty"] != 0:
        how = "To pay a card, flip one of yours, so that it is your opponent's."
        items.append(f"{how} {say('penalty_picker')} {giving_up}")
    say.leave_out("penalty_per", "penalty_picker")
    return items


def _winning(settings: Settings, say: Wording) -> Part:
    also = "Cards that you give up count for your opponent at once, and can win them the game."
    if isinstance(settings["win_at"], Formula):
        also += (
            " If the number to win falls to what you already have, you must still have that many"
            " when your own turn begins. Then you win."
        )
    return [*say.rule("win_at"), say("win"), also, say.if_changed("turn_limit")]


DURDLE_LEAD = (
    "A game of second-guessing for two or more, with one card each. Attack with the Quick side, "
    "or lie in wait with the Durdle side, and outlast everybody else."
)
MOST_OWN_LIVES = 8  # that are listed one by one


def durdle_rules(settings: Settings, names: Names) -> Story:
    say = Wording(settings)
    rules: dict[str, Part] = {
        "Setting up": [
            f"Take a card and a life tracker each. {say('quick', 'durdle')}",
            *say.rule("life"),
            own_lives(settings, names),
        ],
        "Each round": [
            "In secret, choose a side and cover one of its numbers with your thumb. "
            + say("no_repeat"),
            "A Quick attacks by pointing at one opponent who is still in. A Durdle attacks "
            "nobody: hold it close.",
            f"{say('targeting')} Count down, so that everyone shows together.",
            "All attacks land at once. Add up the damage that you take, and lose that much life.",
            say.if_changed("high_cost"),
            *(say.rule("heal") if say.is_changed("heal") else []),
            say.if_changed("stall_rounds"),
        ],
        "Quick against Durdle": [
            *say.rule("damage.miss"),
            *(say.rule("damage.back") if say.is_changed("damage.back") else []),
            *say.rule("damage.match"),
            f"{say('match')} {say.if_changed('low_match_bonus')}",
        ],
        "Quick against Quick": [
            *say.rule("better_quick" if say.is_changed("better_quick") else "damage.quick"),
            say.if_changed("damage.quick", "upset"),
            say("quick_compare"),
            "" if settings["quick_compare"] == "mutual" else say("lower_quick"),
        ],
        "Winning": [
            "At 0 life you are out, though your attack in that round still lands. The last player "
            "in wins. If the last ones go out together, it is a draw."
        ],
    }
    if settings["quick_compare"] == "mutual":  # under which nothing can backfire
        say.leave_out("lower_quick")
    shown = ("damage.miss", "damage.back", "damage.match", "damage.quick", "quick_compare")
    return _sheet(DURDLE_LEAD, rules, say, (*shown, "heal", "stall_rounds"))


def own_lives(settings: Settings, names: Names) -> str:
    """For the players whose starting life is not everyone's."""
    seats = [seat for seat in range(settings.players) if f"p{seat + 1}.life" in settings.given]
    sentences = [
        f"{who(names, seat)}: {settings.for_all({'life': rule}).text('life').sentence}"
        for seat in seats[:MOST_OWN_LIVES]
        if (rule := settings.written(f"p{seat + 1}.life")) != settings.written("life")
    ]
    if len(seats) > MOST_OWN_LIVES:
        sentences.append("Any other player's own starting life is on their life tracker.")
    return " ".join(sentences)
