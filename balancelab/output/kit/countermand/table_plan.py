"""A plan of the Countermand table, with its measurements and seats."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from balancelab.output.kit.countermand.markers import playing_card
from balancelab.output.kit.names import Names, who
from balancelab.output.kit.paper import WIDTH
from balancelab.output.kit.pen import MUTED, NAVY, ORANGE, PALE, RULE, WHITE, Pen, Sketch
from experiments.text.wording import listed
from sim.config.settings import Settings
from sim.countermand.table.geometry import Geometry

SIDE_ROOM, SEAT_ROOM = 27, 9  # mm round the play area


def table_plan(
    geometry: Geometry,
    face_up: NDArray[np.bool_],
    names: Names,
    depth: float,
    outlined: Sequence[int] = (),
) -> Sketch:
    """The play area is drawn at most `depth` mm deep."""
    zoom = min((WIDTH - 2 * SIDE_ROOM) / geometry.width, depth / geometry.depth)
    area = (geometry.width * zoom, geometry.depth * zoom)
    wide, tall = (side * zoom for side in geometry.card_size)

    def draw(pen: Pen) -> None:
        pen = pen.moved((WIDTH - area[0]) / 2, SEAT_ROOM)
        pen.box(0, 0, *area, fill=PALE, edge=RULE)
        for card, (x, y) in enumerate((geometry.cards * zoom).tolist()):
            if card in outlined:
                corner = (x - 0.68 * wide, area[1] - y - tall / 2 - 0.18 * wide)
                pen.box(*corner, 1.36 * wide, tall + 0.36 * wide, wide / 4, fill=ORANGE)
            playing_card(pen, x, area[1] - y, (wide, tall), face_up[card])
        _seats(pen, geometry, names, *area)
        _measurements(pen, geometry, *area)

    return Sketch(WIDTH, area[1] + 2 * SEAT_ROOM + 7, draw)


def first_players_cards(settings: Settings) -> NDArray[np.bool_]:
    """With the first player in seat 1. A shuffle is always shown by the same example."""
    if settings["table.layout"] == "shuffled":
        return np.random.default_rng(0).permutation(settings["cards"]) < settings["start"]
    return Geometry.of(settings).owners(first=0) == 0


def length(cm: float) -> str:
    return f"{round(cm, 1):g} cm ({round(cm / 2.54, 1):g} in)"


def spacing(geometry: Geometry) -> str:
    counts = sorted(set(geometry.rows), reverse=True)
    along = [
        f"{length(geometry.width / count)} apart" + f" in a row of {count}" * (len(counts) > 1)
        for count in counts
    ]
    between = f" Rows are {length(geometry.depth / len(geometry.rows))} apart."
    apart = f"From centre to centre, cards are {listed(along)}."
    return apart + between * (len(geometry.rows) > 1)


def _seats(pen: Pen, geometry: Geometry, names: Names, width: float, depth: float) -> None:
    for seat, (x, y) in enumerate(geometry.seats.tolist()):
        at_side = 0 < y < geometry.depth
        x = width + 4.5 if at_side else x / geometry.width * width
        y = depth / 2 if at_side else -4.5 if y else depth + 4.5
        pen.disc(x, y, 2.9, fill=NAVY)
        pen.text(x, y, str(seat + 1), 9, bold=True, colour=WHITE)
        if at_side:
            pen.text(x - 3, y + 6, who(names, seat), 8, align=0, room=SIDE_ROOM - 2)
        elif geometry.seating == "beside" and seat == 0:
            pen.text(x - 4.5, y, who(names, seat), 8, align=1, room=45)
        else:
            pen.text(x + 4.5, y, who(names, seat), 8, align=0, room=45)


def _measurements(pen: Pen, geometry: Geometry, width: float, depth: float) -> None:
    below, beside = depth + SEAT_ROOM + 0.5, -3.5
    pen.line(0, below, width, below, edge=MUTED)
    pen.line(beside, 0, beside, depth, edge=MUTED)
    for end in (0, 1):
        pen.line(end * width, below - 1.2, end * width, below + 1.2, edge=MUTED)
        pen.line(beside - 1.2, end * depth, beside + 1.2, end * depth, edge=MUTED)
    pen.text(width / 2, below + 3, length(geometry.width), 8, colour=MUTED)
    pen.text(beside - 2, depth / 2, length(geometry.depth), 8, colour=MUTED, align=1, room=21)
