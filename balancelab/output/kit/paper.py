"""Drawing to scale, and pages of either size with the few kinds of text that go on them.

Lengths are in mm from the top left corner. The type is the DejaVu that matplotlib brings, and
text is never markup.
"""

import copy
import io
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from importlib.metadata import distribution
from typing import NamedTuple, TypeAlias, TypedDict, Unpack
from xml.sax.saxutils import escape

from reportlab.lib.colors import Color
from reportlab.lib.enums import TA_CENTER
from reportlab.lib.pagesizes import A4, LETTER
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import mm
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import (
    BaseDocTemplate,
    Flowable,
    Frame,
    KeepInFrame,
    PageTemplate,
    Paragraph,
    Table,
)

from sim import VERSION

PLAIN, BOLD, DISPLAY = "DejaVuSans", "DejaVuSans-Bold", "DejaVuSerif-Bold"

for _face in (PLAIN, BOLD, DISPLAY):
    _file = distribution("matplotlib").locate_file(f"matplotlib/mpl-data/fonts/ttf/{_face}.ttf")
    pdfmetrics.registerFont(TTFont(_face, str(_file)))


def can_print(text: str) -> bool:
    """Not if the type lacks a letter, nor right-to-left text, which would come out reversed."""
    faces = [pdfmetrics.getFont(face).face.charToGlyph for face in (PLAIN, BOLD)]
    return all(
        letter.isprintable()
        and ord(letter) <= 0xFFFF  # ReportLab garbles the copied text of later ones
        and all(ord(letter) in glyphs for glyphs in faces)
        and unicodedata.bidirectional(letter) not in ("R", "AL")
        for letter in text
    )


INK, MUTED, RULE, PALE, WHITE = "#1c2430", "#5a6472", "#b9c0ca", "#edf0f4", "#ffffff"
NAVY, ORANGE, GREEN = "#17335f", "#c85400", "#007d5b"

Colour: TypeAlias = str | Color  # as "#rrggbb", or in a printer's inks

CUT = (3, 2)  # the dashes of a line to cut along


class Paint(TypedDict, total=False):
    fill: Colour
    edge: Colour
    weight: float  # of the edge, in points
    dashes: tuple[int, ...]


class Pen:
    """Draws on a canvas, in mm rightwards and downwards from one point of it."""

    def __init__(self, canvas: Canvas, left: float, top: float) -> None:
        """`left` and `top` are in the canvas's own points."""
        self._canvas, self._left, self._top = canvas, left, top

    def moved(self, x: float, y: float) -> "Pen":
        return Pen(self._canvas, *self._at(x, y))

    def box(
        self, x: float, y: float, w: float, h: float, radius: float = 0, **paint: Unpack[Paint]
    ) -> None:
        shape = (*self._at(x, y + h), w * mm, h * mm)
        if radius:
            self._canvas.roundRect(*shape, radius * mm, **self._paint(**paint))
        else:
            self._canvas.rect(*shape, **self._paint(**paint))

    def disc(self, x: float, y: float, radius: float, **paint: Unpack[Paint]) -> None:
        self._canvas.circle(*self._at(x, y), radius * mm, **self._paint(**paint))

    def line(
        self, x: float, y: float, to_x: float, to_y: float, edge: Colour = INK, weight: float = 0.6
    ) -> None:
        self._paint(edge=edge, weight=weight)
        self._canvas.line(*self._at(x, y), *self._at(to_x, to_y))

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: float,
        *,
        font: str = PLAIN,
        colour: Colour = INK,
        align: float = 0.5,
        room: float = 200,
    ) -> None:
        """Centred on `y`. `align` runs from 0, left, to 1, right. It shrinks to fit `room` mm."""
        size = min(size, room * mm / (stringWidth(text, font, 1) or 1))
        self._canvas.setFont(font, size)
        self._canvas.setFillColor(colour)
        left, middle = self._at(x, y)
        left -= align * stringWidth(text, font, size)
        self._canvas.drawString(left, middle - 0.36 * size, text)

    def _at(self, x: float, y: float) -> tuple[float, float]:
        return self._left + x * mm, self._top - y * mm

    def _paint(
        self,
        fill: Colour = "",
        edge: Colour = "",
        weight: float = 0.6,
        dashes: tuple[int, ...] = (),
    ) -> dict[str, bool]:
        if fill:
            self._canvas.setFillColor(fill)
        if edge:
            self._canvas.setStrokeColor(edge)
        self._canvas.setLineWidth(weight)
        self._canvas.setDash(list(dashes))
        return {"fill": bool(fill), "stroke": bool(edge)}


class SvgPen:
    """Draws what a card's face needs as `Pen` does, but as SVG, whose text can be edited."""

    def __init__(self, on_screen: Mapping[Colour, str]) -> None:
        self._on_screen = {"": "none", **on_screen}  # for each of a printer's inks
        self.elements: list[str] = []

    def box(self, x: float, y: float, w: float, h: float, **paint: Unpack[Paint]) -> None:
        self._shape(f'rect x="{x:g}" y="{y:g}" width="{w:g}" height="{h:g}"', paint)

    def disc(self, x: float, y: float, radius: float, **paint: Unpack[Paint]) -> None:
        self._shape(f'circle cx="{x:g}" cy="{y:g}" r="{radius:g}"', paint)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: float,
        *,
        font: str = PLAIN,
        colour: Colour = INK,
        align: float = 0.5,
        room: float = 200,
    ) -> None:
        size = min(size / mm, room / (stringWidth(text, font, 1) or 1))
        family = "DejaVu Serif, serif" if font == DISPLAY else "DejaVu Sans, Verdana, sans-serif"
        anchor = {0: "start", 0.5: "middle", 1: "end"}[align]
        self.elements.append(
            f'<text x="{x:g}" y="{y + 0.36 * size:g}" font-size="{size:g}" font-family="{family}" '
            f'font-weight="{"normal" if font == PLAIN else "bold"}" text-anchor="{anchor}" '
            f'fill="{self._on_screen[colour]}">{escape(text)}</text>'
        )

    def _shape(self, shape: str, paint: Paint) -> None:
        fill, edge = self._on_screen[paint.get("fill", "")], self._on_screen[paint.get("edge", "")]
        weight = paint.get("weight", 0) / mm
        self.elements.append(f'<{shape} fill="{fill}" stroke="{edge}" stroke-width="{weight:g}"/>')


class Sketch(Flowable):
    """A drawing among the paragraphs, as wide as they are and so many mm high."""

    def __init__(self, height: float, draw: Callable[[Pen], None]) -> None:
        super().__init__()
        self.width, self.height = WIDTH * mm, height * mm
        self.hAlign = "CENTER"
        self._draw = draw

    def draw(self) -> None:
        self._draw(Pen(self.canv, 0, self.height))


PAPERS = {"a4": A4, "letter": LETTER}
# In mm. Both papers have the same room, so that their pages break alike.
WIDTH, HEIGHT = 178, 228
TOP = 33

_BRACKETS = re.compile(r"\(.{1,16}\)")  # an interval, which reads badly over two lines

Size = tuple[float, float]
Story = list[Flowable]


def _style(name: str, size: float, **more: object) -> ParagraphStyle:
    usual = {"fontName": PLAIN, "textColor": INK, "bulletFontName": PLAIN, "bulletFontSize": size}
    return ParagraphStyle(name, fontSize=size, leading=1.36 * size, **usual | more)


_HEADING = {"fontName": DISPLAY, "textColor": NAVY, "keepWithNext": True}
_STYLES = {
    style.name: style
    for style in (
        _style("heading", 12.5, spaceBefore=11, spaceAfter=3, **_HEADING),
        _style("lead", 11, spaceAfter=6),
        _style("body", 9.5, spaceAfter=5),
        _style("point", 9.5, spaceAfter=2, leftIndent=11, bulletText="•"),
        _style("fine", 8, spaceBefore=4, textColor=MUTED),
        _style("caption", 8, textColor=MUTED, alignment=TA_CENTER),
        _style("cell", 8.5),
        _style("column", 8.5, fontName=BOLD),
    )
}


class Heading(NamedTuple):
    """What stands at the head and the foot of each page."""

    game: str
    sheet: str
    mark: str  # of the rule set
    studio: str = ""

    @property
    def title(self) -> str:
        return f"{self.game}: {self.sheet} (rule set {self.mark})"


def text(words: str, style: str = "body") -> Paragraph:
    return Paragraph(escape(words), _STYLES[style])


def table(rows: Sequence[Sequence[str]], shares: Sequence[float], height: float = 0) -> Table:
    """The first row heads it, and `shares` divide the width. A `height` in mm rules it for writing.

    A row whose first cell is empty continues the one above.
    """
    head, *body = rows
    cells = [[text(name, "column") for name in head]]
    cells += [[text(_BRACKETS.sub(_unbroken, item), "cell") for item in row] for row in body]
    style = [
        ("FONTNAME", (0, 0), (-1, -1), PLAIN),
        ("VALIGN", (0, 0), (-1, -1), "TOP"),
        ("BACKGROUND", (0, 0), (-1, 0), PALE),
        ("LINEBELOW", (0, -1), (-1, -1), 0.5, RULE),
    ]
    style += [("LINEABOVE", (0, n), (-1, n), 0.5, RULE) for n, row in enumerate(body, 1) if row[0]]
    if height:
        style.append(("GRID", (0, 0), (-1, -1), 0.5, RULE))
        sides = ("LEFT", "RIGHT", "TOP", "BOTTOM")
        style += [(f"{side}PADDING", (0, 0), (-1, -1), 2) for side in sides]
    return Table(
        cells,
        colWidths=[WIDTH * mm * share / sum(shares) for share in shares],
        minRowHeights=[0, *(height * mm / len(body) for _ in body)],
        style=style,
        repeatRows=1,
        spaceBefore=4,
        spaceAfter=4,
    )


def number_table(rows: Sequence[Sequence[str]]) -> Table:
    """Short cells under a bullet point. The first row and the first column are headings."""
    margin = 8 if len(rows[0]) < 10 else 2.5
    style = [
        ("FONT", (0, 0), (-1, -1), PLAIN, 8),
        ("FONT", (0, 0), (-1, 0), BOLD, 8),
        ("TEXTCOLOR", (0, 0), (-1, -1), INK),
        ("ALIGN", (1, 0), (-1, -1), "CENTER"),
        ("BACKGROUND", (0, 0), (-1, 0), PALE),
        ("GRID", (0, 0), (-1, -1), 0.5, RULE),
        *((f"{side}PADDING", (0, 0), (-1, -1), 2) for side in ("TOP", "BOTTOM")),
        *((f"{side}PADDING", (0, 0), (-1, -1), margin) for side in ("LEFT", "RIGHT")),
    ]
    return Table(rows, style=style, spaceBefore=1, spaceAfter=4)


def _unbroken(words: re.Match[str]) -> str:
    return words[0].replace(" ", "\N{NO-BREAK SPACE}")


def one_page(story: Story) -> Story:
    """Shrunk, if it would not fit."""
    return [KeepInFrame(WIDTH * mm, HEIGHT * mm, story, mode="shrink")]


def new_canvas(file: io.BytesIO, title: str, size: Size, **options: object) -> Canvas:
    canvas = Canvas(file, **_file_options(size), **options)
    canvas.setTitle(title)
    return canvas


def _file_options(size: Size) -> dict[str, object]:
    """`invariant` leaves the date out, so that the same kit has the same bytes."""
    return {"pagesize": size, "invariant": True, "initialFontName": PLAIN, "lang": "en"}


def document(heading: Heading, size: Size, story: Story) -> bytes:
    """A PDF with the heading on every page."""
    left = (size[0] - WIDTH * mm) / 2

    def head_and_foot(canvas: Canvas, pages: BaseDocTemplate) -> None:
        canvas.setViewerPreference("PrintScaling", "None")
        pen = Pen(canvas, left, size[1])
        canvas.setFont(DISPLAY, 21)
        canvas.setFillColor(NAVY)
        canvas.drawString(left, size[1] - 24 * mm, heading.game)
        pen.text(WIDTH, 19.5, heading.sheet.upper(), 10, font=BOLD, colour=MUTED, align=1)
        pen.text(WIDTH, 24, f"Rule set {heading.mark}", 8, colour=MUTED, align=1)
        pen.line(0, 28, WIDTH, 28, edge=NAVY, weight=2)
        foot = size[1] / mm - 13
        maker = heading.studio or f"Made with balancelab {VERSION}"
        pen.text(0, foot, maker, 7, colour=MUTED, align=0, room=WIDTH - 10)
        pen.text(WIDTH, foot, str(pages.page), 7, colour=MUTED, align=1)

    frame = Frame(left, size[1] - (TOP + HEIGHT) * mm, WIDTH * mm, HEIGHT * mm, 0, 0, 0, 0)
    pages = BaseDocTemplate(
        file := io.BytesIO(),
        pageTemplates=[PageTemplate(frames=[frame], onPage=head_and_foot)],
        title=heading.title,
        author="",
        subject="",
        creator=f"balancelab {VERSION}",
        **_file_options(size),
    )
    pages.build(copy.deepcopy(story))  # ReportLab uses a story up
    return file.getvalue()
