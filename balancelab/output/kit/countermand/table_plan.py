"""A plan of the Countermand table to scale: the furniture, the cards and where the players are."""

import numpy as np
from numpy.typing import NDArray

from balancelab.output.kit.countermand.markers import playing_card
from balancelab.output.kit.names import Names, who
from balancelab.output.kit.paper import WIDTH
from balancelab.output.kit.pen import MUTED, NAVY, PALE, RULE, WHITE, Pen, Sketch
from sim.config.settings import Settings
from sim.countermand.consistency import LAYOUTS
from sim.countermand.table.geometry import Geometry
from sim.countermand.table.reach import is_standing

SIDE_ROOM, SEAT_ROOM = 36, 8  # mm round the furniture
DEEPER_IF_ROUND = 1.5  # since the cards cover so little of it


def table_plan(
    settings: Settings, face_up: NDArray[np.bool_], names: Names, depth: float, own: bool = False
) -> Sketch:
    """The furniture is drawn about `depth` mm deep. `own` shows each player's own mobility."""
    geometry = Geometry.of(settings)
    furniture, middle = geometry.furniture, np.array([geometry.width, geometry.depth]) / 2
    if furniture.shape == "round":
        depth *= DEEPER_IF_ROUND
    zoom = min((WIDTH - 2 * SIDE_ROOM) / furniture.width, depth / furniture.depth)
    width, depth = furniture.width * zoom, furniture.depth * zoom
    wide, tall = (side * zoom for side in geometry.card_size)
    people = settings if own else settings.for_all({"mobility": settings["mobility"]})
    standing = [is_standing(people, seat) for seat in (0, 1)]

    def on_paper(points: NDArray[np.float64]) -> list[list[float]]:
        places: list[list[float]] = ((points - middle) * (zoom, -zoom)).tolist()
        return places

    def outside(x: float, y: float, by: float) -> tuple[float, float]:
        outward_x, outward_y = furniture.outward(x / zoom, -y / zoom)
        return x + by * outward_x, y - by * outward_y

    def draw(pen: Pen) -> None:
        pen = pen.moved(WIDTH / 2, SEAT_ROOM + depth / 2)
        if furniture.shape == "round":
            pen.disc(0, 0, width / 2, fill=PALE, edge=RULE)
        else:
            pen.box(-width / 2, -depth / 2, width, depth, fill=PALE, edge=RULE)
        for (x, y), is_up in zip(on_paper(geometry.cards), face_up, strict=True):
            playing_card(pen, x, y, (wide, tall), is_up)
        if any(standing):
            for x, y in on_paper(geometry.stands):
                pen.disc(*outside(x, y, 1.6), 0.6, fill=MUTED)
        for seat, (x, y) in enumerate(on_paper(geometry.seats)):
            if not standing[seat]:
                to_left = geometry.seating == "beside" and seat == 0
                _seat(pen, *outside(x, y, 4.5), seat, who(names, seat), to_left)

    return Sketch(WIDTH, depth + 2 * SEAT_ROOM, draw)


def first_players_cards(settings: Settings) -> NDArray[np.bool_]:
    """With the first player in seat 1. A shuffle is always shown by the same example."""
    if settings["table.layout"] == "shuffled":
        return np.random.default_rng(0).permutation(settings["cards"]) < settings["start"]
    return Geometry.of(settings).owners(first=0) == 0


def to_match_the_start(settings: Settings) -> str:
    """What must follow a pattern's sentence, where the two sides do not have as many cards."""
    layout, start = settings["table.layout"], settings["start"]
    if layout == "shuffled" or layout not in LAYOUTS or 2 * start == settings["cards"]:
        return ""
    return f" Then turn cards as drawn, so that the first player has {start}."


def _seat(pen: Pen, x: float, y: float, seat: int, name: str, name_to_left: bool) -> None:
    pen.disc(x, y, 2.9, fill=NAVY)
    pen.text(x, y, str(seat + 1), 9, bold=True, colour=WHITE)
    if name_to_left:
        pen.text(x - 4.5, y, name, 8, align=1, room=SIDE_ROOM - 10)
    else:
        pen.text(x + 4.5, y, name, 8, align=0, room=SIDE_ROOM - 10)
