"""Quick & Durdle's business card: its two faces, for a desk printer and for a print shop."""

import io
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from xml.sax.saxutils import escape

from reportlab.lib.colors import CMYKColor
from reportlab.lib.enums import TA_CENTER
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph

from balancelab.output.kit.durdle_rules import SEE_THE_SHEET, Topic, rules_in_brief
from balancelab.output.kit.names import MOST_SEATS, Names, studio_line
from balancelab.output.kit.paper import Heading, Size, file_options
from balancelab.output.kit.pen import BOLD, DISPLAY, PLAIN, Pen
from sim.config.settings import Settings
from sim.errors import InputError

# In mm.
CARD_WIDTH, CARD_HEIGHT = 88.9, 50.8  # a business card of 3.5 by 2 inches
BLEED = 3.175  # colour past the cut: an eighth of an inch, which also serves those who ask for 3 mm
SAFE = 3.5  # nothing to read is nearer the cut
ROOM = CARD_WIDTH - 2 * SAFE
BANNER = 10.5
ONE_ROW, SEVERAL_ROWS = 13.5, 18  # the depth that the numbers get
IN_ONE_ROW = 9  # numbers at most, so that a thumb covers just one

TYPE_SIZES = (7, 6.75, 6.5, 6.25, 6, 5.75, 5.5)  # points; smaller type does not print well

# In a printer's inks. Small type is in black alone, which cannot blur if the plates shift.
PAPER, BLACK = CMYKColor(0, 0, 0, 0), CMYKColor(0, 0, 0, 1)
SIDES = {"quick": CMYKColor(0, 0.7, 1, 0.1), "durdle": CMYKColor(1, 0.15, 0.8, 0.2)}


class Card(NamedTuple):
    """What both faces hold, and the size of type in which it fits."""

    title: str
    numbers: dict[str, Sequence[int]]  # by side
    rules: dict[str, list[Topic]]
    type_size: float
    studio: str

    @property
    def left_off(self) -> list[str]:
        """The topics that had no room."""
        topics = [topic for side in self.rules.values() for topic in side]
        return [topic.name for topic in topics if SEE_THE_SHEET in topic.rules]


def design_card(settings: Settings) -> Card:
    """In the largest type that holds the rules. If none does, the longest are left to the sheet."""
    numbers = {side: settings[side] for side in SIDES}
    topics = rules_in_brief(settings)
    for _ in range(len(topics) + 1):
        for size in TYPE_SIZES:
            for rules in _arrangements(topics):
                card = Card(settings.game.title, numbers, rules, size, studio_line(settings))
                if _spare_depth(card) >= 0:
                    return card
        longest = max(range(len(topics)), key=lambda place: len(topics[place].rules))
        topics[longest] = topics[longest]._replace(rules=SEE_THE_SHEET)
    raise InputError("kit.studio and kit.address leave the card no room for rules. Shorten them.")


def _arrangements(topics: list[Topic]) -> Iterator[dict[str, list[Topic]]]:
    """Each way to share the topics between the sides."""
    choices = [[topic.side] if topic.side else reversed(SIDES) for topic in topics]
    for sides in itertools.product(*choices):
        placed = list(zip(topics, sides, strict=True))
        yield {side: [topic for topic, own in placed if own == side] for side in SIDES}


def draw_face(pen: Pen, card: Card, side: str, owner: str | None = None) -> None:
    """From the card's top left corner, with the bleed outside it."""
    colour, right = SIDES[side], CARD_WIDTH - SAFE
    pen.box(-BLEED, -BLEED, CARD_WIDTH + 2 * BLEED, BANNER + BLEED, fill=colour)
    pen.text(SAFE, 6.3, side.upper(), 17, bold=True, colour=PAPER, align=0)
    pen.text(right, 5, card.title, 9.5, font=DISPLAY, colour=PAPER, align=1)
    pen.text(right, 8.3, owner or "A game for 2 or more", 6.5, colour=PAPER, align=1, room=50)
    # Spare room goes first to larger numbers, the same on both sides, and then between topics.
    spare = _spare_depth(card)
    depth = _numbers_depth(card) + min(0.7 * spare, 4)
    _draw_numbers(pen, card, side, depth)
    y = BANNER + depth
    for paragraph in _rules(card, side):
        pen.place(SAFE, y, paragraph)
        y += paragraph.height / mm + min(0.1 * spare, 1)
    if studio := _studio(card, side):
        pen.place(SAFE, CARD_HEIGHT - SAFE - studio.height / mm, studio)


def _spare_depth(card: Card) -> float:
    """On the fuller side."""
    words = max(_words_depth(card, side) for side in SIDES)
    return CARD_HEIGHT - SAFE - BANNER - _numbers_depth(card) - words


def _words_depth(card: Card, side: str) -> float:
    depth = sum(paragraph.height for paragraph in _rules(card, side)) / mm
    if studio := _studio(card, side):
        depth += studio.height / mm + 0.7
    return float(depth)


def _rules(card: Card, side: str) -> list[Paragraph]:
    style = _style(card.type_size, fontName=PLAIN, textColor=BLACK)
    return [
        _wrapped(f'<font name="{BOLD}">{escape(name)}</font> {escape(rules)}', style)
        for name, rules, _ in card.rules[side]
    ]


def _studio(card: Card, side: str) -> Paragraph | None:
    if not card.studio:
        return None
    style = _style(6.5, fontName=BOLD, textColor=SIDES[side], alignment=TA_CENTER)
    return _wrapped(escape(card.studio), style)


def _style(size: float, **more: object) -> ParagraphStyle:
    return ParagraphStyle("card", fontSize=size, leading=1.2 * size, bulletFontName=PLAIN, **more)


def _wrapped(markup: str, style: ParagraphStyle) -> Paragraph:
    paragraph = Paragraph(markup, style)
    paragraph.wrap(ROOM * mm, CARD_HEIGHT * mm)
    return paragraph


def _numbers_depth(card: Card) -> float:
    return ONE_ROW if max(map(len, card.numbers.values())) <= IN_ONE_ROW else SEVERAL_ROWS


def _draw_numbers(pen: Pen, card: Card, side: str, room: float) -> None:
    numbers, colour = card.numbers[side], SIDES[side]
    depth = 0.86 * room

    def spot(in_a_row: int) -> float:
        return min(ROOM / in_a_row, depth / math.ceil(len(numbers) / in_a_row))

    rows = math.ceil(len(numbers) / max(range(len(numbers), 0, -1), key=spot))
    in_a_row = math.ceil(len(numbers) / rows)
    across = 0.9 * spot(in_a_row)
    # Solid spots on one side and rings on the other, so that the sides differ in grey too.
    fill, ink = (colour, PAPER) if side == "quick" else (PAPER, colour)
    for row in range(rows):
        line = numbers[row * in_a_row : (row + 1) * in_a_row]
        for place, number in enumerate(line):
            x = CARD_WIDTH / 2 + (place - (len(line) - 1) / 2) * ROOM / in_a_row
            y = BANNER + (room - depth) / 2 + (row + 0.5) * depth / rows
            pen.disc(x, y, across / 2, fill=fill, edge=colour, weight=across / 10)
            pen.text(x, y, str(number), 1.6 * across, bold=True, colour=ink, room=0.7 * across)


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
