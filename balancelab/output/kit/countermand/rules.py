"""What Countermand's rule sheet says."""

from balancelab.output.kit.countermand.table_plan import first_players_cards, length, table_plan
from balancelab.output.kit.names import Names
from balancelab.output.kit.paper import Story, text
from balancelab.output.kit.rule_sheet import rule_sheet
from balancelab.output.kit.wording import Wording
from sim.config.settings import Settings
from sim.countermand.consistency import LAYOUTS
from sim.countermand.table.geometry import Geometry

LEAD = (
    "A race for two players, with a spinning coin for a clock. One of you owns the face-up cards "
    "and the other the face-down ones. Turn your opponent's cards into yours, and get your hands "
    "clear before the coin settles."
)
_TABLE = ("table.rows", "table.width", "table.depth", "table.layout", "table.seating", "table.card")


def countermand_rules(settings: Settings, names: Names) -> Story:
    say = Wording(settings)
    even_sides = 2 * settings["start"] == settings["cards"]
    say.leave_out("orientation", "first_turn", *_TABLE)  # where they do not arise
    parts: dict[str, list[object]] = {
        "Setting up": [
            say("first", "cards", "start"),
            say("orientation") if even_sides else "Agree beforehand who plays face up.",
            *_laying_out(settings, names, say),
        ],
        "On your turn": [
            "Spin the coin. Until it is still and silent, turn your opponent's cards over to "
            "your side.",
            say("hands"),
            say("mobility"),
            "You may stop whenever you like. When the coin is still, your opponent's turn begins.",
            say("first_turn") * (settings["first_turn"] < 1),
        ],
        "Getting caught": _getting_caught(settings, say),
        "Winning": [say("win_at", "win"), say("turn_limit")],
    }
    return rule_sheet(LEAD, parts, say, [])


def _laying_out(settings: Settings, names: Names, say: Wording) -> list[object]:
    if settings["table.model"] == "even":
        return ["Spread the cards over the table, with a gap round each."]
    layout, geometry = settings["table.layout"], Geometry.of(settings)
    lines: list[object] = [
        f"{say('table.card', 'table.rows')} Spread them evenly over an area "
        f"{length(geometry.width)} wide and {length(geometry.depth)} deep.",
        f"{say('table.layout') if layout in LAYOUTS else 'Lay them as drawn.'} "
        + say("table.seating"),
    ]
    plan = table_plan(geometry, first_players_cards(settings), names, depth=38)
    shown = "One example" if layout == "shuffled" else "The table"
    return [*lines, plan, text(f"{shown}, with the first player in seat 1 and face up.", "fine")]


def _getting_caught(settings: Settings, say: Wording) -> list[object]:
    caught: list[object] = [say("caught_when"), say("caught_card")]
    if not settings["penalty"]:
        say.leave_out("penalty", "penalty_per", "penalty_picker")
        return [*caught, "The penalty is nothing: you give up no cards."]
    return [
        *caught,
        say("penalty", "penalty_picker", "penalty_per"),
        "If you have too few cards, give up all that you have. With none left, you lose.",
    ]
