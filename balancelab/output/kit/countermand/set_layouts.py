"""The starting layouts that are worth using, each with its plan."""

from collections.abc import Sequence

from reportlab.platypus import KeepTogether

from balancelab.output.kit.countermand.table_plan import (
    first_players_cards,
    table_plan,
    to_match_the_start,
)
from balancelab.output.kit.names import Names
from balancelab.output.kit.paper import Story, text
from experiments.countermand.layouts import SetLayout

FURNITURE = ("furniture.shape", "furniture.width", "furniture.depth")
TITLES = {
    "checker": "Chessboard",
    "rows": "Stripes across",
    "columns": "Stripes along",
    "near": "Home halves",
    "far": "Far halves",
}


def set_layouts(layouts: Sequence[SetLayout], names: Names) -> Story:
    story = [
        text(
            "To save deciding which card goes where, pick one of these. Each plays about as "
            "fairly and as quickly as the layout in the rules.",
            "lead",
        ),
        text("The first player's cards are drawn face up. All the other rules stay as they are."),
    ]
    for layout in layouts:
        # Without the furniture round it, the pattern is large enough to copy.
        settings = layout.settings.changed({}, forget=FURNITURE)
        how = layout.sentence + to_match_the_start(settings)
        plan = table_plan(settings, first_players_cards(settings), names, depth=36)
        story.append(KeepTogether([text(TITLES[layout.name], "heading"), text(how), plan]))
    return story
