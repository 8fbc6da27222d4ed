"""Quick & Durdle's card as files: eight to a sheet for a desk printer, and one for a print shop."""

import io

from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas

from balancelab.output.kit.durdle.card_face import (
    BLACK,
    BLEED,
    CARD_HEIGHT,
    CARD_WIDTH,
    SIDES,
    Card,
    draw_face,
)
from balancelab.output.kit.names import MOST_SEATS, Names
from balancelab.output.kit.paper import Heading, Size, file_options
from balancelab.output.kit.pen import Pen
from sim.config.settings import Settings

COLUMNS, ROWS = 2, 4
STEP_X, STEP_Y = CARD_WIDTH + 2 * BLEED, CARD_HEIGHT + 2 * BLEED
BLOCK_WIDTH, BLOCK_HEIGHT = COLUMNS * STEP_X - 2 * BLEED, ROWS * STEP_Y - 2 * BLEED
GAUGE = (BLOCK_WIDTH / 2, BLOCK_HEIGHT + 12.5)  # on the middle line, which turning leaves in place
GAUGE_REACH = 4  # mm either way


def single_card(card: Card, heading: Heading) -> bytes:
    """Two pages of the card's size plus bleed. The trim box says where to cut."""
    size = (STEP_X * mm, STEP_Y * mm)
    trim = (BLEED * mm, BLEED * mm, size[0] - BLEED * mm, size[1] - BLEED * mm)
    file = io.BytesIO()
    canvas = Canvas(file, trimBox=trim, bleedBox=(0, 0, *size), **file_options(size))
    canvas.setTitle(heading.title)
    for side in SIDES:
        draw_face(Pen(canvas, trim[0], trim[3]), card, side)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def card_sheets(
    card: Card, settings: Settings, names: Names, heading: Heading, size: Size
) -> bytes:
    """Front and back in turn, for printing on both sides."""
    canvas = Canvas(file := io.BytesIO(), **file_options(size))
    canvas.setTitle(heading.title)
    canvas.setViewerPreference("PrintScaling", "None")
    canvas.setViewerPreference("Duplex", "DuplexFlipLongEdge")
    right, down = (settings.annotations.get(f"kit.drift_{way}", 0.0) for way in ("right", "down"))
    # The block is centred, so that turning the sheet over leaves it in the same place.
    front = Pen(canvas, (size[0] - BLOCK_WIDTH * mm) / 2, (size[1] + BLOCK_HEIGHT * mm) / 2)
    back = front.moved(right, down)
    for first_seat in range(0, min(settings.players, MOST_SEATS), COLUMNS * ROWS):
        owners = [names.get(first_seat + place) for place in range(COLUMNS * ROWS)]
        _draw_block(front, card, "quick", owners)
        _front_notes(front)
        canvas.showPage()
        _draw_block(back, card, "durdle", owners)
        _back_notes(back, right, down)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def _draw_block(pen: Pen, card: Card, side: str, owners: list[str | None]) -> None:
    for place, owner in enumerate(owners):
        row, column = divmod(place, COLUMNS)
        if side == "durdle":  # the back is mirrored
            column = COLUMNS - 1 - column
        draw_face(pen.moved(column * STEP_X, row * STEP_Y), card, side, owner)
    near, far = BLEED + 0.5, BLEED + 4.5
    for x in (column * STEP_X + edge for column in range(COLUMNS) for edge in (0, CARD_WIDTH)):
        pen.line(x, -near, x, -far, BLACK, 0.3)
        pen.line(x, BLOCK_HEIGHT + near, x, BLOCK_HEIGHT + far, BLACK, 0.3)
    for y in (row * STEP_Y + edge for row in range(ROWS) for edge in (0, CARD_HEIGHT)):
        pen.line(-near, y, -far, y, BLACK, 0.3)
        pen.line(BLOCK_WIDTH + near, y, BLOCK_WIDTH + far, y, BLACK, 0.3)


def _front_notes(pen: Pen) -> None:
    how = "Print at actual size (100%), on both sides, flipping on the long edge. Cut at the marks."
    check = f"Each card should measure 3.5 × 2 in ({CARD_WIDTH} × {CARD_HEIGHT} mm)."  # noqa: RUF001
    pen.text(BLOCK_WIDTH / 2, -15, how, 8, colour=BLACK)
    pen.text(BLOCK_WIDTH / 2, -11, check, 8, colour=BLACK)
    pen.disc(*GAUGE, 0.5, fill=BLACK)


def _back_notes(pen: Pen, right: float, down: float) -> None:
    """A grid of 1 mm squares. Against a light, the front's dot shows how far the sides are out."""
    x, y = GAUGE
    for step in range(-GAUGE_REACH, GAUGE_REACH + 1):
        weight = 0.7 if step == 0 else 0.15
        pen.box(x + step, y - GAUGE_REACH, 0, 2 * GAUGE_REACH, edge=BLACK, weight=weight)
        pen.box(x - GAUGE_REACH, y + step, 2 * GAUGE_REACH, 0, edge=BLACK, weight=weight)
    before = [
        "Hold this side up to a light. The dot on the",
        "front should sit on the middle lines.",
    ]
    after = [
        f"Add 1 to kit.drift_right (now {right:g}) for each square that it",
        f"sits to the right, and to kit.drift_down (now {down:g}) for each",
        "square below. Subtract for left and above.",
    ]
    for line, words in enumerate(before):
        pen.text(x - 7, y + 3 * (line - 0.5), words, 7, colour=BLACK, align=1)
    for line, words in enumerate(after):
        pen.text(x + 7, y + 3 * (line - 1), words, 7, colour=BLACK, align=0)
