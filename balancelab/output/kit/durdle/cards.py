"""Prototype Quick & Durdle cards, eight to a sheet, for printing on both sides."""

import io
import math
from collections.abc import Sequence

from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas

from balancelab.output.kit.names import MOST_SEATS, Names
from balancelab.output.kit.paper import Heading, Size, file_options
from balancelab.output.kit.pen import GREEN, MUTED, ORANGE, WHITE, Pen
from sim.config.settings import Settings

CARD_WIDTH, CARD_HEIGHT = 88.9, 50.8  # mm: a business card of 3.5 by 2 inches
BLEED = 3  # colour past the cut, for when the two sides do not quite line up
SAFE = 4  # nothing to read is nearer the cut
COLUMNS, ROWS = 2, 4
STEP_X, STEP_Y = CARD_WIDTH + 2 * BLEED, CARD_HEIGHT + 2 * BLEED
BANNER = 13
LARGEST_SPOT = 14.5  # about a thumb

SIDES = {
    "quick": (ORANGE, "Thumb on a number. Point at your target."),
    "durdle": (GREEN, "Thumb on a number. Hold the card close."),
}


def cards(settings: Settings, names: Names, heading: Heading, size: Size) -> bytes:
    canvas = Canvas(file := io.BytesIO(), **file_options(size))
    canvas.setTitle(heading.title)
    canvas.setViewerPreference("PrintScaling", "None")
    canvas.setViewerPreference("Duplex", "DuplexFlipLongEdge")
    # The block is centred, so that turning the sheet over leaves it in the same place.
    width, height = COLUMNS * STEP_X - 2 * BLEED, ROWS * STEP_Y - 2 * BLEED
    pen = Pen(canvas, (size[0] - width * mm) / 2, (size[1] + height * mm) / 2)
    for first_seat in range(0, min(settings.players, MOST_SEATS), COLUMNS * ROWS):
        for side in SIDES:
            for place in range(COLUMNS * ROWS):
                row, column = divmod(place, COLUMNS)
                column = column if side == "quick" else COLUMNS - 1 - column  # the back is mirrored
                seat = first_seat + place
                owner = f"{names.get(seat, '')}  p{seat + 1}".strip()
                _face(pen.moved(column * STEP_X, row * STEP_Y), side, settings[side], owner)
            _crop_marks(pen, width, height)
            _instructions(pen, width, height)
            canvas.showPage()
    canvas.save()
    return file.getvalue()


def _face(pen: Pen, side: str, numbers: Sequence[int], owner: str) -> None:
    colour, hint = SIDES[side]
    pen.box(-BLEED, -BLEED, STEP_X, BANNER + BLEED, fill=colour)
    pen.text(SAFE + 1, 7.6, side.upper(), 17, bold=True, colour=WHITE, align=0)
    pen.text(CARD_WIDTH - SAFE - 1, 7.6, owner, 9, colour=WHITE, align=1, room=46)
    pen.text(CARD_WIDTH / 2, CARD_HEIGHT - SAFE - 1.2, hint, 7, colour=MUTED)

    width, height = CARD_WIDTH - 2 * SAFE, CARD_HEIGHT - BANNER - SAFE - 5

    def spot(in_a_row: int) -> float:
        return min(width / in_a_row, height / math.ceil(len(numbers) / in_a_row))

    rows = math.ceil(len(numbers) / max(range(len(numbers), 0, -1), key=spot))
    in_a_row = math.ceil(len(numbers) / rows)
    across = min(0.9 * spot(in_a_row), LARGEST_SPOT)
    # Solid spots on one side and rings on the other, so that the sides differ in grey too.
    fill, ink = (colour, WHITE) if side == "quick" else (WHITE, colour)
    for row in range(rows):
        line = numbers[row * in_a_row : (row + 1) * in_a_row]
        for place, number in enumerate(line):
            x = CARD_WIDTH / 2 + (place - (len(line) - 1) / 2) * width / in_a_row
            y = BANNER + 1.5 + (row + 0.5) * height / rows
            pen.disc(x, y, across / 2, fill=fill, edge=colour, weight=across / 10)
            pen.text(x, y, str(number), 1.6 * across, bold=True, colour=ink, room=0.7 * across)


def _crop_marks(pen: Pen, width: float, height: float) -> None:
    near, far = BLEED + 0.5, BLEED + 5.5
    for x in (column * STEP_X + edge for column in range(COLUMNS) for edge in (0, CARD_WIDTH)):
        pen.line(x, -near, x, -far, weight=0.3)
        pen.line(x, height + near, x, height + far, weight=0.3)
    for y in (row * STEP_Y + edge for row in range(ROWS) for edge in (0, CARD_HEIGHT)):
        pen.line(-near, y, -far, y, weight=0.3)
        pen.line(width + near, y, width + far, y, weight=0.3)


def _instructions(pen: Pen, width: float, height: float) -> None:
    how = "Print at actual size (100%), on both sides, flipping on the long edge. Cut at the marks."
    check = f"Each card should measure 3.5 × 2 in ({CARD_WIDTH} × {CARD_HEIGHT} mm)."  # noqa: RUF001
    pen.text(width / 2, -14, how, 8, colour=MUTED)
    pen.text(width / 2, height + 14, check, 8, colour=MUTED)
