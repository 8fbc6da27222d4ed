"""What the text of one cell says, apart from times: nothing, yes or no, a count, a date."""

import re
import unicodedata
from functools import lru_cache

from sim.errors import quoted

_DITTO = ("", "ditto", "same", "^", "\N{DITTO MARK}", "\N{RIGHT DOUBLE QUOTATION MARK}")
_DASHES = ("-", "--", "\N{EN DASH}", "\N{EM DASH}")
_NOTHING = ("", *_DASHES, "n/a", "na", "#n/a", "nan", "none", "null", "?")
_YES = ("y", "yes", "x", "true", "t", "1", "caught", "\N{CHECK MARK}", "\N{HEAVY CHECK MARK}")
_NO = ("n", "no", "false", "f", "0", "safe")

# The months, as spreadsheets shorten them in English, German, French, Spanish, Italian and Dutch.
_MONTH = (
    r"(?:jan|ene|gen|f[eé][bv]|m[aä]r|mr[zt]|a[bpv]r|ma[giy]|mei|ju[iln]|giu|lug|aug|ago|ao[uû]|"
    r"se[pt]|o[ckt]t|nov|d[eéi][cz])[eilnrstyz]?\.?"
)
_DATE = re.compile(
    rf"\d\d?[-./ ]+{_MONTH}(?:[- ]\d\d(?:\d\d)?)?|{_MONTH}[-/ ]\d\d(?:\d\d)?|\d\d?\.\d\d?\.|"
    r"(?:\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4}|\d\d?/\d\d?/\d\d)(?: [\d:]+)?",
    re.IGNORECASE,
)
_CONTROLS = re.compile(r"[\0-\x08\x0e-\x1b\x7f]")
_LOOK_ALIKES = str.maketrans(
    "\N{RATIO}\N{PRIME}\N{DOUBLE PRIME}", ":'\"", "\N{VARIATION SELECTOR-16}"
)


class UnreadableError(ValueError):
    """A cell cannot be read; the message is the reason for skipping its line."""


def as_seen(text: str) -> str:
    """Without invisible marks, and with one form of each character that has look-alikes."""
    text = _CONTROLS.sub("", text)
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKC", text.translate(_LOOK_ALIKES))
    return "".join(letter for letter in text if unicodedata.category(letter) != "Cf")


@lru_cache(maxsize=2**14)
def tidy_cell(cell: str) -> str:
    text = " ".join(as_seen(cell).split())
    # A spreadsheet marks a number that it is to treat as text with an apostrophe or as ="9.4".
    text = re.sub(r'^=(?="|[\d.,]+$)', "", text).strip("'\" ")
    return text[:-1] if text.endswith(".") and text[-2:-1].isalpha() else text


def is_blank(cell: str) -> bool:
    return cell.lower() in _NOTHING


def is_ditto(cell: str) -> bool:
    return cell.lower() in _DITTO


def is_date(cell: str) -> bool:
    return bool(_DATE.fullmatch(cell))


def is_whole(cell: str) -> bool:
    return bool(re.fullmatch(r"\d{1,6}(?:[.,]0{1,9})?", cell))


def mark(cell: str) -> bool | None:
    """Whether a cell says yes; None if it says neither yes nor no."""
    word = re.sub(r"[.,]0+$", "", cell.lower())
    if word in _YES:
        return True
    return False if word in _NO or is_blank(word) else None


def whole(cell: str, what: str, least: int = 0) -> int:
    parts = re.fullmatch(r"\+?(\d{1,6})(?:[.,]0{0,9})?(?: ?[^\W\d_]+)?", cell)
    if not parts or int(parts[1]) < least or is_date(cell):
        raise UnreadableError(f"{quoted(cell)} is not a {what}" if cell else f"no {what}")
    return int(parts[1])
