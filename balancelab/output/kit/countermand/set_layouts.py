"""Countermand's set starting layouts, each with its plan and its measured fairness."""

from collections.abc import Sequence

import numpy as np
from reportlab.platypus import KeepTogether

from balancelab.output.figures import cell
from balancelab.output.kit.countermand.table_plan import first_players_cards, spacing, table_plan
from balancelab.output.kit.names import Names
from balancelab.output.kit.paper import Story, provenance, table, text
from experiments.core.study import Study
from experiments.countermand.layouts import SetLayout
from experiments.text.wording import plural
from sim.countermand.consistency import LAYOUTS
from sim.countermand.table.geometry import Geometry


def set_layouts(study: Study, layouts: Sequence[SetLayout], names: Names) -> Story:
    low, high = study.thresholds.fair_band
    rows = [["Layout", "First player wins", "Fair?", "Minutes", "Fairest start found"]]
    rows += [
        [
            _title(layout),
            cell(layout.first_player),
            "yes" if layout.fair else "no",
            cell(layout.minutes),
            f"{plural(layout.fairest['start'], 'card')}: {cell(layout.fairest_first_player)}",
        ]
        for layout in layouts
    ]
    figures = [figure for x in layouts for figure in (x.first_player, x.fairest_first_player)]
    swaps = layouts[0].settings["orientation"] == "second_chooses"
    story = [
        text("Pick a layout, and lay the cards as drawn.", "lead"),
        text(
            "The first player takes seat 1, and is drawn as playing face up. The players are "
            f"equals here, and fair means that the first wins {low:.0%} to {high:.0%} of games, "
            "with few unfinished. Minutes are those of a typical game."
            + " Where both sides have as many cards, the second player is taken to pick the side "
            "that is quicker for them." * swaps
        ),
        table(rows, [3, 6, 2, 5, 8]),
        provenance(figures, study),
    ]
    return story + [KeepTogether(_layout(layout, names)) for layout in layouts]


def _title(layout: SetLayout) -> str:
    return layout.name.capitalize() if layout.name in LAYOUTS else "As drawn"


def _layout(layout: SetLayout, names: Names) -> Story:
    geometry, face_up = Geometry.of(layout.settings), first_players_cards(layout.settings)
    example = " The plan is one example." * (layout.name == "shuffled")
    result = (
        f"With {plural(layout.settings['start'], 'card')} face up, the first player wins "
        f"{cell(layout.first_player)}: {'fair' if layout.fair else 'not fair'}."
    )
    outlined = (
        []
        if layout.fair
        else np.flatnonzero(face_up != first_players_cards(layout.fairest)).tolist()
    )
    if outlined:
        result += (
            f" Turn the outlined cards over, to start with {layout.fairest['start']}, and they win "
            f"{cell(layout.fairest_first_player)}."
        )
    return [
        text(_title(layout), "heading"),
        text(f"{layout.sentence}{example} {spacing(geometry)}"),
        table_plan(geometry, face_up, names, depth=57, outlined=outlined),
        text(result),
    ]
