"""A game's summary as one sheet of paper."""

import io
import textwrap
from xml.sax.saxutils import escape

from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Frame, Paragraph

from balancelab.output.kit.pen import BOLD, DISPLAY, INK, MUTED, NAVY, PLAIN, can_print
from balancelab.output.pages.summary import GameSummary, Item

# Also within US Letter, which is 18 mm shorter than A4.
MARGIN, HEIGHT = 13 * mm, 262 * mm
WIDTH = A4[0] - 2 * MARGIN
# The type shrinks to fit one page. These limits keep it readable; the report has everything.
MOST_LETTERS, MOST_ITEMS = 900, 12
CALL_COLOURS = {
    "print": "#23633f",
    "fix first": "#b84d00",
}
OTHER_CALLS = "#7d5a00"


def _style(size: float, face: str = PLAIN, colour: str = INK, **more: object) -> ParagraphStyle:
    return ParagraphStyle(
        "", fontName=face, fontSize=size, leading=1.28 * size, textColor=colour, **more
    )


TITLE, FINE = _style(19, DISPLAY, NAVY, spaceAfter=3), _style(7.5, colour=MUTED, spaceBefore=7)
HEADING = _style(11, DISPLAY, NAVY, spaceBefore=7, spaceAfter=2)
LONE = _style(9, spaceBefore=4)
POINT = _style(9, leftIndent=9, bulletText="•", bulletFontName=PLAIN, spaceAfter=2)


def summary_pdf(page: GameSummary, footer: str) -> bytes:
    """In the largest type that fits. The same summary gives the same bytes."""
    scale = 1.0
    while (pdf := _at_scale(page, footer, scale)) is None:
        scale *= 0.95 if scale > 0.75 else 0.7
    return pdf


def _at_scale(page: GameSummary, footer: str, scale: float) -> bytes | None:
    """None if it does not fit."""
    canvas = Canvas(file := io.BytesIO(), A4, invariant=True, initialFontName=PLAIN, lang="en")
    canvas.setTitle(f"{_printable(page.title)}: summary")
    canvas.setAuthor("")
    canvas.setSubject("")
    canvas.translate(MARGIN, A4[1] - MARGIN - HEIGHT)
    canvas.scale(scale, scale)
    unplaced = [*_paragraphs(page), Paragraph(_text(f"{page.basis} {footer}"), FINE)]
    Frame(0, 0, WIDTH / scale, HEIGHT / scale, 0, 0, 0, 0).addFromList(unplaced, canvas)
    if unplaced:
        return None
    canvas.save()
    return file.getvalue()


def _paragraphs(page: GameSummary) -> list[Paragraph]:
    call = _style(13, BOLD, CALL_COLOURS.get(page.call, OTHER_CALLS), spaceAfter=3)
    paragraphs = [Paragraph(_text(page.title), TITLE), Paragraph(page.plain_call, call)]
    for part in page.parts:
        items = part.items[:MOST_ITEMS]
        if more := len(part.items) - len(items):
            items.append(Item("", f"The report has {more:,} more."))
        if part.title:
            paragraphs.append(Paragraph(_text(part.title), HEADING))
        paragraphs += [Paragraph(_marked_up(item), POINT if part.title else LONE) for item in items]
    return paragraphs


def _marked_up(item: Item) -> str:
    label, text, aside = map(_text, (item.label, item.text, item.aside))
    return f'<font face="{BOLD}">{label}</font> {text} <font color="{MUTED}">{aside}</font>'


def _text(words: str) -> str:
    cut = textwrap.shorten(
        words[: 2 * MOST_LETTERS], MOST_LETTERS, placeholder=" … (see the report)"
    )
    return escape(_printable(cut))


def _printable(text: str) -> str:
    """With the letters that the type lacks spelt out, as in the charts."""
    if can_print(text):
        return text
    return "".join(letter if can_print(letter) else f"\\u{ord(letter):04x}" for letter in text)
