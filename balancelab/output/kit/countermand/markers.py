"""Markers that remind each Countermand player which way up their cards lie, and the round."""

import math
from functools import partial

from reportlab.platypus import Spacer

from balancelab.output.kit.lookup import FAR_VALUES
from balancelab.output.kit.names import Names
from balancelab.output.kit.paper import WIDTH, Story, text
from balancelab.output.kit.pen import CUT, INK, MUTED, NAVY, PALE, RULE, WHITE, Pen, Sketch
from sim.config.settings import Settings
from sim.countermand.formulas import goal_for

HEIGHT = 70  # mm
IN_A_ROW, MOST_ROUNDS, BOX = 13, 39, 15  # of the round track
HEART = "#b3261e"


def markers(settings: Settings, names: Names) -> Story:
    story = [
        text(
            "Cut along the dashes, fold along the solid line with the print outside, and glue. "
            "Keep your marker near you, away from the cards, with your side showing."
        )
    ]
    for seat in (0, 1):
        story += [
            Spacer(0, 10),
            Sketch(WIDTH, HEIGHT, partial(_marker, owner=names.get(seat, f"Player {seat + 1}"))),
        ]
    if boxes := round_track(settings):
        how = "Move a coin along this track each time that both players have had a turn."
        depth = BOX * math.ceil(len(boxes) / IN_A_ROW)
        story += [Spacer(0, 10), text(how), Sketch(WIDTH, depth, partial(_track, boxes=boxes))]
    return story


def round_track(settings: Settings) -> list[tuple[str, str]]:
    """Each round's name and goal, where players must count rounds to know when the game ends."""
    limit = settings["turn_limit"]
    last = min(limit or 2 * MOST_ROUNDS, 2 * MOST_ROUNDS)
    goals = [goal_for(settings, turn) for turn in range(1, last + 1)]
    if not limit and len(set(goals)) == 1:
        return []
    # In a round whose two turns have different goals, the first player's stands first.
    pairs = (dict.fromkeys(goals[turn : turn + 2]) for turn in range(0, last, 2))
    rounds = ["/".join(map(str, pair)) for pair in pairs]
    settles = not limit and all(goal_for(settings, far) == goals[-1] for far in FAR_VALUES)
    while settles and len(rounds) > 1 and rounds[-2] == rounds[-1]:
        rounds.pop()
    boxes = [(f"Round {number}", goal) for number, goal in enumerate(rounds, 1)]
    if settles:
        boxes[-1] = (f"{len(rounds)} and on", rounds[-1])
    elif last == limit:
        boxes[-1] = ("Last round", rounds[-1])
    return boxes


def _track(pen: Pen, boxes: list[tuple[str, str]]) -> None:
    step = WIDTH / IN_A_ROW
    for place, (name, goal) in enumerate(boxes):
        row, column = divmod(place, IN_A_ROW)
        box = pen.moved((column + 0.5) * step, row * BOX)
        box.box(0.4 - step / 2, 0.4, step - 0.8, BOX - 0.8, 1.5, fill=PALE)
        box.text(0, 3, name, 6.5, colour=MUTED, room=step - 2)
        box.text(0, 7.8, goal, 13, bold=True, colour=NAVY, room=step - 2)
        box.text(0, 12, "to win", 6, colour=MUTED)


def playing_card(pen: Pen, x: float, y: float, size: tuple[float, float], face_up: bool) -> None:
    """Centred on x and y."""
    wide, tall = size
    fill = WHITE if face_up else NAVY
    pen.box(x - wide / 2, y - tall / 2, wide, tall, wide / 10, fill=fill, edge=NAVY)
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
