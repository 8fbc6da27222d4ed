"""Markers that remind each Countermand player which way up their cards lie."""

from functools import partial

from reportlab.platypus import Spacer

from balancelab.output.kit.names import Names, who
from balancelab.output.kit.paper import WIDTH, Story, text
from balancelab.output.kit.pen import CUT, INK, MUTED, NAVY, RULE, WHITE, Pen, Sketch

HEIGHT = 70  # mm
HEART = "#b3261e"


def markers(names: Names) -> Story:
    story = [
        text(
            "Cut along the dashes, fold along the solid line with the print outside, and glue. "
            "Keep your marker by your seat, away from the cards, with your side showing."
        )
    ]
    for seat in (0, 1):
        story += [Spacer(0, 22), Sketch(WIDTH, HEIGHT, partial(_marker, owner=who(names, seat)))]
    return story


def playing_card(pen: Pen, x: float, y: float, size: tuple[float, float], face_up: bool) -> None:
    """Centred on x and y."""
    wide, tall = size
    paint = {"fill": WHITE if face_up else NAVY, "edge": NAVY}
    pen.box(x - wide / 2, y - tall / 2, wide, tall, wide / 10, **paint)
    if face_up:
        pen.text(x, y, "♥", 1.7 * wide, colour=HEART)
    else:
        pen.box(x - 0.38 * wide, y - tall / 2 + 0.12 * wide, 0.76 * wide, tall - 0.24 * wide,
                edge=WHITE, weight=wide / 25)  # fmt: skip


def _marker(pen: Pen, owner: str) -> None:
    half = WIDTH / 2
    for left, face_up in ((0, True), (half, False)):
        side, other = ("UP", "down") if face_up else ("DOWN", "up")
        pen.box(left + 4, 4, half - 8, HEIGHT - 8, 3, edge=NAVY, weight=1 if face_up else 5)
        pen.text(left + half / 2, 12, owner, 11, bold=True, room=half - 16)
        playing_card(pen, left + 23, 36, (24, 33), face_up)
        pen.text(left + 40, 25, "My cards are", 10, colour=MUTED, align=0)
        pen.text(left + 40, 35, "FACE", 25, bold=True, colour=NAVY, align=0)
        pen.text(left + 40, 45, side, 25, bold=True, colour=NAVY, align=0)
        pen.text(left + half / 2, 59, f"I flip the cards that lie face {other}.", 9, colour=INK)
    pen.box(0, 0, WIDTH, HEIGHT, edge=RULE, dashes=CUT)
    pen.line(half, 0, half, HEIGHT, edge=RULE)
