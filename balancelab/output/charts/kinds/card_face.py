"""Both sides of the Quick & Durdle card, with the dead numbers greyed and struck out."""

import math

from matplotlib.axes import Axes
from matplotlib.figure import SubFigure
from matplotlib.patches import Rectangle

from balancelab.output.charts.numbers import SIDES
from balancelab.output.charts.style import INK, MUTED, SIDE_COLOURS, SIZE
from experiments.core.findings import CardFace

HEADING, ROW = 24, 46  # points, as is the y axis
MOST_IN_A_ROW = 5
GREYED = "#aab1bb"


def draw_card_face(panel: SubFigure, card: CardFace) -> float:
    sides = [[move for move in card.use if move.startswith(side)] for side in SIDES]
    height = HEADING + 14 + ROW * math.ceil(max(map(len, sides)) / MOST_IN_A_ROW)
    faces = zip(panel.subplots(1, 2), SIDES.values(), SIDE_COLOURS, sides, strict=True)
    for axes, name, colour, moves in faces:
        axes.set(xlim=(0, 1), ylim=(height, 0))
        axes.set_axis_off()
        axes.add_patch(Rectangle((0, 0), 1, HEADING, color=colour))
        axes.add_patch(Rectangle((0, 0), 1, height, fill=False, color=colour, clip_on=False))
        axes.text(0.06, HEADING / 2, name.upper(), size=12, weight="bold", c="white", va="center")
        for row, start in enumerate(range(0, len(moves), MOST_IN_A_ROW)):
            _draw_numbers(
                axes, card, moves[start : start + MOST_IN_A_ROW], HEADING + 24 + row * ROW
            )
    return height


def card_footnote(card: CardFace) -> str:
    note = "Under each number: the most that any best play uses it."
    return f"{note} Grey and struck out: dead numbers." if card.dead else note


def _draw_numbers(axes: Axes, card: CardFace, moves: list[str], y: float) -> None:
    digits = max(len(move) - 1 for move in moves)
    size = min(max(36 / digits, SIZE), 22)
    for place, move in enumerate(moves):
        x, use = (place + 0.5) / len(moves), card.use[move]
        dead = move in card.dead
        colour = GREYED if dead else INK
        axes.text(x, y, move[1:], size=size, ha="center", va="center", weight="bold", c=colour)
        share = "<1%" if 1e-6 < use < 0.005 else f"{use:.0%}"
        axes.text(x, y + 20, share, ha="center", va="center", color=MUTED if dead else INK)
        if dead:
            axes.plot([x - 0.06, x + 0.06], [y + 8, y - 11], color=MUTED, linewidth=1, zorder=4)
