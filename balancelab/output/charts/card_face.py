"""Both sides of the Quick & Durdle card, with the dead numbers greyed and struck out."""

import math

from balancelab.output.charts.canvas import LEFT, RIGHT, Canvas
from balancelab.output.charts.numbers import SIDES
from balancelab.output.charts.style import INK, MUTED, SIDE_COLOURS
from experiments.core.findings import CardFace

CARD_WIDTH = 198
HEADING, LINE = 30, 50
MOST_IN_A_LINE = 6
GREYED = "#aab1bb"


def draw_card_face(canvas: Canvas, card: CardFace) -> None:
    sides = [[move for move in card.use if move.startswith(side)] for side in SIDES]
    height = HEADING + 32 + LINE * math.ceil(max(map(len, sides)) / MOST_IN_A_LINE)
    top = canvas.y + 4
    for index, (name, moves) in enumerate(zip(SIDES.values(), sides, strict=True)):
        left, colour = (LEFT, RIGHT - CARD_WIDTH)[index], SIDE_COLOURS[index]
        canvas.boxes([(left, top, CARD_WIDTH, HEADING)], facecolor=colour)
        canvas.boxes([(left, top, CARD_WIDTH, height)], edgecolor=colour, linewidth=1.2)
        canvas.text(left + 12, top + HEADING / 2, name.upper(), 13, weight="bold", color="white")
        for line, start in enumerate(range(0, len(moves), MOST_IN_A_LINE)):
            y = top + HEADING + 34 + line * LINE
            _draw_numbers(canvas, card, moves[start : start + MOST_IN_A_LINE], left, y)
    canvas.y = top + height + 10
    canvas.paragraph("Under each number: the most that any best play uses it.")
    if card.dead:
        canvas.paragraph("Grey and struck out: dead numbers.")


def _draw_numbers(canvas: Canvas, card: CardFace, moves: list[str], left: float, y: float) -> None:
    step = (CARD_WIDTH - 12) / len(moves)
    size = min(24, 1.2 * step / max(max(map(len, moves)) - 1, 1))
    for place, move in enumerate(moves):
        x, dead, use = left + 6 + (place + 0.5) * step, move in card.dead, card.use[move]
        canvas.text(x, y, move[1:], size, ha="center", weight="bold", color=GREYED if dead else INK)
        share = "<1%" if 1e-6 < use < 0.005 else f"{use:.0%}"
        canvas.text(x, y + 22, share, 9, ha="center", color=MUTED if dead else INK)
        if dead:
            canvas.stroke([x - 10, x + 10], [y + 10, y - 10], color=MUTED, linewidth=1, zorder=4)
