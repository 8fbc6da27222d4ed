"""Pages of either size, and the few kinds of text that go on them. Text is never markup."""

import io
import re
from collections.abc import Sequence
from typing import NamedTuple
from xml.sax.saxutils import escape

from reportlab.lib.enums import TA_CENTER
from reportlab.lib.pagesizes import A4, LETTER
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import mm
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

from balancelab.output.kit.pen import BOLD, DISPLAY, INK, MUTED, NAVY, PALE, PLAIN, RULE, Pen
from sim import VERSION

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
    foot: str = f"Made with balancelab {VERSION}"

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


def file_options(size: Size) -> dict[str, object]:
    """`invariant` leaves the date out, so that the same kit has the same bytes."""
    return {"pagesize": size, "invariant": True, "initialFontName": PLAIN, "lang": "en"}


def document(heading: Heading, size: Size, story: Story) -> bytes:
    """A PDF with the heading on every page. It uses the story up."""
    left = (size[0] - WIDTH * mm) / 2

    def head_and_foot(canvas: Canvas, pages: BaseDocTemplate) -> None:
        canvas.setViewerPreference("PrintScaling", "None")
        pen = Pen(canvas, left, size[1])
        canvas.setFont(DISPLAY, 21)
        canvas.setFillColor(NAVY)
        canvas.drawString(left, size[1] - 24 * mm, heading.game)
        pen.text(WIDTH, 19.5, heading.sheet.upper(), 10, bold=True, colour=MUTED, align=1)
        pen.text(WIDTH, 24, f"Rule set {heading.mark}", 8, colour=MUTED, align=1)
        pen.line(0, 28, WIDTH, 28, edge=NAVY, weight=2)
        foot = size[1] / mm - 13
        pen.text(0, foot, heading.foot, 7, colour=MUTED, align=0, room=WIDTH - 10)
        pen.text(WIDTH, foot, str(pages.page), 7, colour=MUTED, align=1)

    frame = Frame(left, size[1] - (TOP + HEIGHT) * mm, WIDTH * mm, HEIGHT * mm, 0, 0, 0, 0)
    pages = BaseDocTemplate(
        file := io.BytesIO(),
        pageTemplates=[PageTemplate(frames=[frame], onPage=head_and_foot)],
        title=heading.title,
        author="",
        subject="",
        creator=f"balancelab {VERSION}",
        **file_options(size),
    )
    pages.build(story)
    return file.getvalue()
