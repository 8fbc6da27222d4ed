"""Drawing to scale, in mm from the top left corner, in the DejaVu type that matplotlib brings."""

import unicodedata
from collections.abc import Callable, Mapping
from importlib.metadata import distribution
from typing import TypeAlias, TypedDict, Unpack
from xml.sax.saxutils import escape

from reportlab.lib.colors import Color
from reportlab.lib.units import mm
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable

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
        size: float = 9,
        *,
        bold: bool = False,
        colour: Colour = INK,
        font: str | None = None,
        align: float = 0.5,
        room: float = 200,
    ) -> None:
        """Centred on `y`. `align` runs from 0, left, to 1, right. It shrinks to fit `room` mm."""
        font = font or (BOLD if bold else PLAIN)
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
    """A drawing among the paragraphs, so many mm wide and high."""

    def __init__(self, width: float, height: float, draw: Callable[[Pen], None]) -> None:
        super().__init__()
        self.width, self.height = width * mm, height * mm
        self.hAlign = "CENTER"
        self._draw = draw

    def draw(self) -> None:
        self._draw(Pen(self.canv, 0, self.height))
