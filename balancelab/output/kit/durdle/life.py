"""Life trackers for Quick & Durdle: a strip for each player."""

import math
from functools import partial

from balancelab.output.kit.durdle.tabled import lives_by_players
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
    usual = set(lives_by_players(settings).values()) | {settings["life"]}
    starts = [
        {settings.of(s, "life")} if f"p{s + 1}.life" in settings.given else usual for s in seats
    ]
    start = "the dark box" if len(usual) == 1 else "your starting life, which is on your card"
    how = f"Cut out a strip each. Start a coin on {start}, and move it as your life changes."
    if max(map(max, starts)) > MOST_COUNTED:
        how += " On a strip of units, tens and so on, use a coin for each row and add them up."
    story = [text(how)]
    for seat, lives in enumerate(starts):
        rows = tracks(max(lives), marked=len(lives) == 1)
        owner = names.get(seat, f"Player {seat + 1}")
        story.append(Sketch(WIDTH, 12 + ROW * len(rows), partial(_strip, owner=owner, rows=rows)))
    return story


def tracks(life: int, marked: bool = True) -> list[Track]:
    """The rows of a strip that counts down from `life`."""
    if life > MOST_COUNTED:
        return [
            [(f"{n * 10**power:,}", marked and n == life // 10**power % 10) for n in range(10)]
            for power in reversed(range(len(str(life))))
        ]
    boxes = [(str(left or "out"), marked and left == life) for left in range(life, -1, -1)]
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
