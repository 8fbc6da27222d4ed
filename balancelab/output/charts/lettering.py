"""Text made fit for a picture: in letters that the font has, and in lines of a given length."""

import textwrap
from pathlib import Path

from matplotlib import get_data_path
from matplotlib.font_manager import get_font

MOST_LETTERS = 600
_LETTERS_IN_FONT = get_font(Path(get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")).get_charmap()


def legible(text: str) -> str:
    """With the letters that the font lacks spelt out, where they would be drawn as boxes."""
    return "".join(
        c if c.isprintable() and ord(c) in _LETTERS_IN_FONT else f"\\u{ord(c):04x}"
        for c in " ".join(text[:MOST_LETTERS].split())
    )


def wrap(text: str, letters: int, most_lines: int = 3) -> str:
    """In lines of so many letters. An ellipsis marks what was cut."""
    lines = textwrap.wrap(legible(text), letters)
    if len(lines) > most_lines:
        lines[most_lines - 1 :] = [lines[most_lines - 1][: letters - 1] + "…"]
    return "\n".join(lines)


def line_count(text: str) -> int:
    return len(text.splitlines())


def longest_line(*texts: str) -> int:
    return max((len(line) for text in texts for line in text.splitlines()), default=0)
