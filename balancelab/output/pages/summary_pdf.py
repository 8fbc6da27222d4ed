"""A game's summary as one sheet of paper."""

import io
import textwrap
from collections.abc import Sequence
from xml.sax.saxutils import escape

from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, Frame, Paragraph, Table

from balancelab.output.kit.pen import BOLD, DISPLAY, INK, MUTED, NAVY, PALE, PLAIN, RULE, can_print
from balancelab.output.pages.one_page import OnePage
from experiments.advice.results import Proposal
from experiments.core.wording import plural
from experiments.report.shapes import ShortAnswer

# Also within US Letter, which is 18 mm shorter than A4.
MARGIN, HEIGHT = 13 * mm, 262 * mm
WIDTH = A4[0] - 2 * MARGIN
# The type shrinks to fit one page. These limits keep it readable; the report has everything.
MOST_LETTERS, MOST_ITEMS = 360, 10
CALL_COLOURS = {"print": "#23633f", "fix first": "#b84d00", "measure first": "#7d5a00"}


def _style(size: float, face: str = PLAIN, colour: str = INK, **more: object) -> ParagraphStyle:
    return ParagraphStyle(
        "", fontName=face, fontSize=size, leading=1.28 * size, textColor=colour, **more
    )


TITLE, LEAD = _style(19, DISPLAY, NAVY, spaceAfter=3), _style(10.5, spaceAfter=4)
HEADING = _style(11, DISPLAY, NAVY, spaceBefore=8, spaceAfter=2)
BODY, STRONG, FINE = _style(9), _style(9, BOLD), _style(7.5, colour=MUTED, spaceBefore=7)
POINT = _style(9, leftIndent=9, bulletText="•", bulletFontName=PLAIN, bulletFontSize=9)


def summary_pdf(page: OnePage, footer: str) -> bytes:
    """In the largest type that fits. The same summary gives the same bytes."""
    scale = 1.0
    while (pdf := _at_scale(page, footer, scale)) is None:
        scale *= 0.95 if scale > 0.75 else 0.7
    return pdf


def _at_scale(page: OnePage, footer: str, scale: float) -> bytes | None:
    """None if it does not fit. (KeepInFrame would run a table's rows into each other.)"""
    canvas = Canvas(file := io.BytesIO(), A4, invariant=True, initialFontName=PLAIN, lang="en")
    canvas.setTitle(f"{_printable(page.title)}: summary")
    canvas.setAuthor("")
    canvas.setSubject("")
    canvas.translate(MARGIN, A4[1] - MARGIN - HEIGHT)
    canvas.scale(scale, scale)
    unplaced = [*_parts(page), _text(f"{page.basis} {footer}", FINE)]
    Frame(0, 0, WIDTH / scale, HEIGHT / scale, 0, 0, 0, 0).addFromList(unplaced, canvas)
    if unplaced:
        return None
    canvas.save()
    return file.getvalue()


def _parts(page: OnePage) -> list[Flowable]:
    call = _style(13, BOLD, CALL_COLOURS[page.call], spaceAfter=3)
    parts = [_text(page.title, TITLE), _text(page.plain_call, call)]
    if page.warning:
        parts.append(_text(page.warning, _style(10.5, BOLD, spaceAfter=4)))
    parts.append(_text(page.line, LEAD))
    if not (page.advice and page.advice.gains):  # which give the same faults, each with its cure
        parts += _points(page.reasons)
    if page.measure:
        parts += [_text("What we need from you", HEADING), *_points(page.measure)]
    if page.advice:
        parts += [_text("The rules to change", HEADING), *_advice(page.advice, page.outcome)]
    if page.alternatives:
        others = plural(len(page.alternatives), "alternative")
        parts.append(_text(f"The report has {others}, with gains and costs."))
    if page.settle:
        parts += [_text("Unclear rules: print these too", HEADING), *_points(page.settle)]
    if page.notes:
        parts += [_text("Also found", HEADING), *_points(page.notes)]
    for title, answers in (("Your questions", page.answers), (page.remarks_title, page.remarks)):
        if answers:
            parts += [_text(title, HEADING), _answers(answers)]
    return parts


def _advice(advice: Proposal, outcome: str) -> list[Flowable]:
    rows = [[_text(name, STRONG) for name in ("As written", "Print instead", "For example")]]
    rows += [
        [_text(rule.written), _text(rule.replacement, STRONG), _text(rule.example)]
        for rule in advice.rules[:MOST_ITEMS]
    ]
    parts = [_table(rows, (26, 38, 36), headed=True), *_left_out(advice.rules)]
    if advice.criteria:
        gains = [_text("What it gains", STRONG), *_points(advice.gains or ["Nothing measured."])]
        costs = [_text("What it costs", STRONG), *_points(advice.costs or ["Nothing measured."])]
        parts += [_table([[gains, costs]], (64, 36)), _text(outcome, STRONG)]
    return parts


def _answers(answers: Sequence[ShortAnswer]) -> Table:
    rows = [[_text(each.question, STRONG), _text(each.answer)] for each in answers[:MOST_ITEMS]]
    return _table(rows, (24, 76))


def _table(rows: Sequence[Sequence[object]], shares: Sequence[int], headed: bool = False) -> Table:
    style = [
        ("FONTNAME", (0, 0), (-1, -1), PLAIN),
        ("VALIGN", (0, 0), (-1, -1), "TOP"),
        ("LEFTPADDING", (0, 0), (-1, -1), 2),
        ("TOPPADDING", (0, 0), (-1, -1), 1.5),
        ("LINEABOVE", (0, 0), (-1, -1), 0.4, RULE),
    ]
    if headed:
        style.append(("BACKGROUND", (0, 0), (-1, 0), PALE))
    return Table(rows, colWidths=[f"{share}%" for share in shares], style=style)


def _points(sentences: Sequence[str]) -> list[Flowable]:
    return [*(_text(sentence, POINT) for sentence in sentences[:MOST_ITEMS]), *_left_out(sentences)]


def _left_out(items: Sequence[object]) -> list[Flowable]:
    if len(items) <= MOST_ITEMS:
        return []
    return [_text(f"The report has {len(items) - MOST_ITEMS:,} more.", STRONG)]


def _text(words: str, style: ParagraphStyle = BODY) -> Paragraph:
    cut = textwrap.shorten(
        words[: 2 * MOST_LETTERS], MOST_LETTERS, placeholder=" … (see the report)"
    )
    return Paragraph(escape(_printable(cut)), style)


def _printable(text: str) -> str:
    """With the letters that the type lacks spelt out, as in the charts."""
    if can_print(text):
        return text
    return "".join(letter if can_print(letter) else f"\\u{ord(letter):04x}" for letter in text)
