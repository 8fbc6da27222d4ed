"""Measuring and wrapping text in the pictures' font, which is far quicker than a layout engine."""

from functools import cache
from pathlib import Path

from matplotlib import get_data_path
from matplotlib.ft2font import FT2Font

from balancelab.output.charts.style import SIZE

FONTS = Path(get_data_path(), "fonts", "ttf")
BOLD_WIDER = 1.14
MOST_LETTERS = 600


@cache
def _font() -> FT2Font:
    font = FT2Font(str(FONTS / "DejaVuSans.ttf"))
    font.set_size(1, 7200)
    return font


@cache
def _advance(letter: str) -> float:
    """In ems."""
    return _font().load_char(ord(letter)).linearHoriAdvance / 65536 / 100


def legible(text: str) -> str:
    """With the letters that the font lacks spelt out, where they would be drawn as boxes."""
    return "".join(
        c if c.isprintable() and _font().get_char_index(ord(c)) else f"\\u{ord(c):04x}"
        for c in " ".join(text[:MOST_LETTERS].split())
    )


def width(text: str, size: float = SIZE) -> float:
    return size * sum(map(_advance, legible(text)))


def wrap(text: str, room: float, size: float = SIZE, most: int = 3) -> list[str]:
    """At most `most` lines that fit `room`; an ellipsis marks what was cut."""
    rest, lines = legible(text), list[str]()
    while rest and len(lines) < most:
        fits, used = 0, 0.0
        while fits < len(rest) and (used := used + size * _advance(rest[fits])) <= room + 0.01:
            fits += 1
        if fits < len(rest) and len(lines) == most - 1:
            return [*lines, rest[: max(fits - 2, 1)].rstrip() + "…"]
        if fits < len(rest):
            fits = max(rest.rfind(" ", 0, fits + 1), rest.rfind(",", 0, fits)) + 1 or max(fits, 1)
        lines.append(rest[:fits].rstrip())
        rest = rest[fits:].lstrip()
    return lines
