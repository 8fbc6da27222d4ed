"""Quick & Durdle's business card: its rules in brief, and its faces as PDF and as SVG."""

import io
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from xml.sax.saxutils import escape

from reportlab.lib.colors import CMYKColor
from reportlab.lib.units import mm
from reportlab.pdfbase.pdfmetrics import stringWidth

from balancelab.output.kit import MOST_SEATS, Names, studio_line
from balancelab.output.kit.paper import (
    BOLD,
    DISPLAY,
    GREEN,
    ORANGE,
    PLAIN,
    WHITE,
    Heading,
    Pen,
    Size,
    SvgPen,
    new_canvas,
)
from balancelab.output.kit.rule_sheets import own_lives
from sim.config.settings import Settings
from sim.config.wording import own_sentence, rule_keys
from sim.errors import InputError


class CardSize(NamedTuple):
    """In mm, as all lengths here are."""

    width: float
    height: float
    bleed: float  # colour past the cut
    name: str


SIZES = {
    "us": CardSize(88.9, 50.8, 3.175, "3.5 x 2 in"),
    "eu": CardSize(85, 55, 3, "85 x 55 mm"),
}
SAFE = 3.5  # nothing to read is nearer the cut
BANNER = 10.5
ONE_ROW, SEVERAL_ROWS = 12, 18  # the least depth that the numbers get
IN_ONE_ROW = 9  # numbers at most, so that a thumb covers just one

STUDIO_TYPE, LEADING = 6.5, 1.2 / mm  # in points, and in mm for each point
TYPE_SIZES = (7, 6.75, 6.5, 6.25, 6, 5.75, 5.5)  # points; smaller type does not print well

# In a printer's inks. Small type is in black alone, which cannot blur if the plates shift.
PAPER, BLACK = CMYKColor(0, 0, 0, 0), CMYKColor(0, 0, 0, 1)
SIDES = {"quick": CMYKColor(0, 0.7, 1, 0.1), "durdle": CMYKColor(1, 0.15, 0.8, 0.2)}


SEE_THE_SHEET = "See the rule sheet."


class Topic(NamedTuple):
    name: str
    rules: str
    side: str | None  # of the card; None for whichever has room


def rules_in_brief(settings: Settings) -> list[Topic]:
    unsaid, said = list(rule_keys(settings.game)), set[str | None]()

    def say(*keys: str) -> str:
        """The user's own sentence stands alone here, so it must be for the values in force."""
        briefs = []
        for key in keys:
            own, brief = own_sentence(settings, key), settings.text(key).brief
            briefs.append(own.words if own and own.standing == "current" else brief)
            unsaid.remove(key)
        new = [brief for brief in dict.fromkeys(briefs) if brief and brief not in said]
        said.update(briefs)
        return SEE_THE_SHEET if None in briefs else " ".join(new)

    each_round = (
        f"Secretly pick a side, and put your thumb on a number. {say('targeting')} Only Quicks "
        f"attack, by pointing. {say('no_repeat', 'high_cost')}"
    )
    quick = ["damage.quick", "better_quick"]  # two names for one rule, stated once
    if own_sentence(settings, "better_quick"):
        quick.reverse()
    if not own_sentence(settings, quick[1]):
        unsaid.remove(quick.pop())
    quick += ["upset", "quick_compare", "lower_quick"]
    if settings["quick_compare"] == "mutual":  # under which nothing can backfire
        unsaid.remove(quick.pop())
    durdle = ("damage.miss", "damage.back", "damage.match", "low_match_bonus", "match")
    to_win = (
        "Damage is lost life, and all attacks land together. At 0 you are out. The last one in "
        "wins; if nobody is left, it is a draw."
    )
    topics = [
        Topic("Each round:", each_round, "quick"),
        Topic("Attack a Quick:", say(*quick), "quick"),
        Topic("Attack a Durdle:", say(*durdle), "durdle"),
        Topic("Life:", f"{say('life')} {own_lives(settings, {})} {to_win}", None),
        Topic("Also:", say(*unsaid), None),
    ]
    return [topic for topic in topics if topic.rules]


class Card(NamedTuple):
    """What both faces hold, and the size of type in which it fits."""

    title: str
    mark: str
    size: CardSize
    numbers: dict[str, Sequence[int]]  # by side
    rules: dict[str, list[Topic]]
    type_size: float
    studio: str

    @property
    def room(self) -> float:
        return self.size.width - 2 * SAFE

    @property
    def left_off(self) -> list[str]:
        """The topics that it cannot carry."""
        topics = [topic for side in self.rules.values() for topic in side]
        return [topic.name for topic in topics if SEE_THE_SHEET in topic.rules]


def card_size(settings: Settings) -> CardSize:
    return SIZES[settings.annotations.get("kit.card_size", "us")]


def design_card(settings: Settings) -> Card:
    """In the largest type that holds the rules. If none does, the longest are left to the sheet."""
    size, numbers = card_size(settings), {side: settings[side] for side in SIDES}
    blank = Card(settings.game.title, settings.mark, size, numbers, {}, 0, studio_line(settings))
    topics = rules_in_brief(settings)
    for _ in range(len(topics) + 1):
        for type_size, rules in itertools.product(TYPE_SIZES, list(_arrangements(topics))):
            card = blank._replace(rules=rules, type_size=type_size)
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


def draw_face(pen: Pen | SvgPen, card: Card, side: str, owner: str | None = None) -> None:
    """From the card's top left corner, with the bleed outside it."""
    width, height, bleed, _ = card.size
    colour, right = SIDES[side], width - SAFE
    pen.box(-bleed, -bleed, width + 2 * bleed, BANNER + bleed, fill=colour)
    pen.text(SAFE, 6.3, side.upper(), 17, font=BOLD, colour=PAPER, align=0)
    pen.text(right, 5, card.title, 9.5, font=DISPLAY, colour=PAPER, align=1)
    under_title = f"{owner or 'For 2 or more'} \N{MIDDLE DOT} Rule set {card.mark}"
    pen.text(right, 8.3, under_title, 6, colour=PAPER, align=1, room=48)
    # Spare room goes first to larger numbers, the same on both sides, and then between topics.
    spare, leading = _spare_depth(card), LEADING * card.type_size
    depth = _numbers_depth(card) + min(0.7 * spare, 5)
    _draw_numbers(pen, card, side, depth)
    y = BANNER + depth + leading / 2
    for topic in card.rules[side]:
        pen.text(SAFE, y, topic.name, card.type_size, font=BOLD, colour=BLACK, align=0)
        indent = _indent(card, topic)
        for line in _topic_lines(card, topic):
            room = card.room - indent
            pen.text(SAFE + indent, y, line, card.type_size, colour=BLACK, align=0, room=room)
            y, indent = y + leading, 0
        y += min(0.1 * spare, 1)
    for place, line in enumerate(reversed(_studio_lines(card))):
        y = height - SAFE - (place + 0.5) * LEADING * STUDIO_TYPE
        pen.text(width / 2, y, line, STUDIO_TYPE, font=BOLD, colour=colour, room=card.room)


def _spare_depth(card: Card) -> float:
    """On the fuller side."""
    lines = max(sum(len(_topic_lines(card, each)) for each in card.rules[side]) for side in SIDES)
    words = LEADING * (lines * card.type_size + 1.2 * len(_studio_lines(card)) * STUDIO_TYPE)
    return float(card.size.height - SAFE - BANNER - _numbers_depth(card) - words)


def _indent(card: Card, topic: Topic) -> float:
    return float(stringWidth(f"{topic.name} ", BOLD, card.type_size) / mm)


def _topic_lines(card: Card, topic: Topic) -> list[str]:
    return _wrapped(topic.rules, PLAIN, card.type_size, card.room, _indent(card, topic))


def _studio_lines(card: Card) -> list[str]:
    return _wrapped(card.studio, BOLD, STUDIO_TYPE, card.room)


def _wrapped(words: str, font: str, size: float, room: float, indent: float = 0) -> list[str]:
    """The first line starts `indent` from the margin."""
    lines: list[str] = []
    for word in words.split():
        left = room - indent if len(lines) == 1 else room
        if lines and stringWidth(f"{lines[-1]} {word}", font, size) / mm <= left:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def _numbers_depth(card: Card) -> float:
    return ONE_ROW if max(map(len, card.numbers.values())) <= IN_ONE_ROW else SEVERAL_ROWS


def _draw_numbers(pen: Pen | SvgPen, card: Card, side: str, room: float) -> None:
    numbers, colour = card.numbers[side], SIDES[side]
    depth = 0.86 * room

    def spot(in_a_row: int) -> float:
        return min(card.room / in_a_row, depth / math.ceil(len(numbers) / in_a_row))

    rows = math.ceil(len(numbers) / max(range(len(numbers), 0, -1), key=spot))
    in_a_row = math.ceil(len(numbers) / rows)
    across = 0.9 * spot(in_a_row)
    # Solid spots on one side and rings on the other, so that the sides differ in grey too.
    fill, ink = (colour, PAPER) if side == "quick" else (PAPER, colour)
    for row in range(rows):
        line = numbers[row * in_a_row : (row + 1) * in_a_row]
        for place, number in enumerate(line):
            x = card.size.width / 2 + (place - (len(line) - 1) / 2) * card.room / in_a_row
            y = BANNER + (room - depth) / 2 + (row + 0.5) * depth / rows
            pen.disc(x, y, across / 2, fill=fill, edge=colour, weight=across / 10)
            pen.text(x, y, str(number), 1.6 * across, font=BOLD, colour=ink, room=0.7 * across)


def svg_face(card: Card, side: str, heading: Heading) -> bytes:
    """At its true size with the bleed, in a screen's colours."""
    width, height, bleed, _ = card.size
    wide, tall = width + 2 * bleed, height + 2 * bleed
    pen = SvgPen({SIDES["quick"]: ORANGE, SIDES["durdle"]: GREEN, PAPER: WHITE, BLACK: "#000000"})
    pen.box(-bleed, -bleed, wide, tall, fill=PAPER)
    draw_face(pen, card, side)
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{wide:g}mm" height="{tall:g}mm" '
        f'viewBox="{-bleed:g} {-bleed:g} {wide:g} {tall:g}"><title>{escape(heading.title)}</title>'
    )
    return "\n".join([opening, *pen.elements, "</svg>\n"]).encode()


def single_card(card: Card, heading: Heading) -> bytes:
    """Two pages of the card's size plus bleed. The trim box says where to cut."""
    width, height, bleed = (length * mm for length in card.size[:3])
    size = (width + 2 * bleed, height + 2 * bleed)
    trim = (bleed, bleed, bleed + width, bleed + height)
    file = io.BytesIO()
    canvas = new_canvas(file, heading.title, size, trimBox=trim, bleedBox=(0, 0, *size))
    for side in SIDES:
        draw_face(Pen(canvas, trim[0], trim[3]), card, side)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


COLUMNS, DEEPEST_BLOCK = 2, 230  # which leaves room on both papers for the notes round it
GAUGE_BELOW, GAUGE_REACH = 12.5, 4


def _cuts(size: CardSize) -> tuple[list[float], list[float]]:
    """Both edges of each column of cards on a sheet, and of each row, from the first's corner."""

    def edges(length: float, count: int) -> list[float]:
        starts = (place * (length + 2 * size.bleed) for place in range(count))
        return [start + edge for start in starts for edge in (0, length)]

    rows = int(DEEPEST_BLOCK // (size.height + 2 * size.bleed))
    return edges(size.width, COLUMNS), edges(size.height, rows)


def card_sheets(
    card: Card, settings: Settings, names: Names, heading: Heading, size: Size
) -> bytes:
    """Front and back in turn, for printing on both sides."""
    canvas = new_canvas(file := io.BytesIO(), heading.title, size)
    canvas.setViewerPreference("PrintScaling", "None")
    canvas.setViewerPreference("Duplex", "DuplexFlipLongEdge")
    right, down = (settings.annotations.get(f"kit.drift_{way}", 0.0) for way in ("right", "down"))
    columns, rows = _cuts(card.size)
    width, height, count = columns[-1], rows[-1], COLUMNS * len(rows) // 2
    # The block is centred, so that turning the sheet over leaves it, and the gauge, in place.
    front = Pen(canvas, (size[0] - width * mm) / 2, (size[1] + height * mm) / 2)
    back, gauge = front.moved(right, down), (width / 2, height + GAUGE_BELOW)
    how = "Print at actual size (100%), on both sides, flipping on the long edge. Cut at the marks."
    for first_seat in range(0, min(settings.players, MOST_SEATS), count):
        owners = [names.get(first_seat + place) for place in range(count)]
        _draw_block(front, card, "quick", owners)
        front.text(width / 2, -15, how, 8, colour=BLACK)
        front.text(width / 2, -11, f"Each card should measure {card.size.name}.", 8, colour=BLACK)
        front.disc(*gauge, 0.5, fill=BLACK)
        canvas.showPage()
        _draw_block(back, card, "durdle", owners)
        _draw_gauge(back, *gauge, right, down)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def _draw_block(pen: Pen, card: Card, side: str, owners: list[str | None]) -> None:
    across, down = _cuts(card.size)
    for place, owner in enumerate(owners):
        row, column = divmod(place, COLUMNS)
        if side == "durdle":  # the back is mirrored
            column = COLUMNS - 1 - column
        draw_face(pen.moved(across[2 * column], down[2 * row]), card, side, owner)
    near, far = card.size.bleed + 0.5, card.size.bleed + 4.5
    for x in across:
        pen.line(x, -near, x, -far, BLACK, 0.3)
        pen.line(x, down[-1] + near, x, down[-1] + far, BLACK, 0.3)
    for y in down:
        pen.line(-near, y, -far, y, BLACK, 0.3)
        pen.line(across[-1] + near, y, across[-1] + far, y, BLACK, 0.3)


def _draw_gauge(pen: Pen, x: float, y: float, right: float, down: float) -> None:
    """A grid of 1 mm squares. Against a light, the front's dot shows how far the sides are out."""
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
