"""Life trackers for Quick & Durdle: a strip for each player."""

import math
from functools import partial

from balancelab.output.kit.names import MOST_SEATS, Names
from balancelab.output.kit.paper import WIDTH, Story, text
from balancelab.output.kit.pen import CUT, MUTED, NAVY, PALE, RULE, WHITE, Pen, Sketch
from sim.config.settings import Settings

FEWEST_STRIPS = 8
IN_A_ROW = 13
MOST_COUNTED = 3 * IN_A_ROW - 1  # more life than this gets a track for each digit
ROW = 14  # mm

Track = list[tuple[str, bool]]  # each box's text, and whether the marker starts there


def life_trackers(settings: Settings, names: Names) -> Story:
    seats = range(min(max(settings.players, FEWEST_STRIPS), MOST_SEATS))
    lives = [settings.of(seat, "life") for seat in seats]
    how = "Cut out a strip each. Start a coin on the dark box, and move it as you lose life."
    if max(lives) > MOST_COUNTED:
        how += " Where several boxes are dark, use a coin for each row and add them up."
    story = [text(how)]
    for seat, life in enumerate(lives):
        rows = tracks(life)
        owner = f"p{seat + 1}  {names.get(seat, '')}"
        story.append(Sketch(WIDTH, 12 + ROW * len(rows), partial(_strip, owner=owner, rows=rows)))
    return story


def tracks(life: int) -> list[Track]:
    if life > MOST_COUNTED:
        return [
            [(f"{digit * 10**power:,}", digit == life // 10**power % 10) for digit in range(10)]
            for power in reversed(range(len(str(life))))
        ]
    boxes = [(str(left or "out"), left == life) for left in range(life, -1, -1)]
    in_a_row = math.ceil(len(boxes) / math.ceil(len(boxes) / IN_A_ROW))
    return [boxes[start : start + in_a_row] for start in range(0, len(boxes), in_a_row)]


def _strip(pen: Pen, owner: str, rows: list[Track]) -> None:
    pen.box(0, 0, WIDTH, 12 + ROW * len(rows), edge=RULE, dashes=CUT)
    pen.text(5, 5, owner, 10, bold=True, align=0, room=150)
    pen.text(WIDTH - 5, 5, "LIFE", 8, bold=True, colour=MUTED, align=1)
    step = min((WIDTH - 8) / len(rows[0]), 20)
    for row, boxes in enumerate(rows):
        for place, (number, start) in enumerate(boxes):
            x, y = 4 + place * step, 9 + row * ROW
            pen.box(x + 0.6, y, step - 1.2, ROW - 1.2, 1.5, fill=NAVY if start else PALE)
            ink = WHITE if start else NAVY
            pen.text(x + step / 2, y + 6.4, number, 14, bold=True, colour=ink, room=step - 4)
