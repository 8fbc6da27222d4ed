"""The kit's type: the DejaVu faces that come with matplotlib, embedded in every PDF."""

import unicodedata
from importlib.metadata import distribution

from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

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
