"""Reading back what the kit printed."""

import io

from pypdf import PdfReader

from balancelab.output.kit.paper import Heading

INCH = 72
HEADING = Heading("A game", "A sheet", "K7M2Q")


def pages(pdf):
    return PdfReader(io.BytesIO(pdf) if isinstance(pdf, bytes) else pdf).pages


def page_words(page):
    return " ".join(page.extract_text().split())


def words(pdf):
    return " ".join(map(page_words, pages(pdf)))
