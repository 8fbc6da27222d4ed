"""What cells say: nothing, yes or no, a number, or a length of time such as 9,41 or 0:09."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

from experiments.fitting.options import DoubtChoice, DoubtError
from experiments.fitting.roles import SECONDS_IN
from sim.errors import quoted

_CACHED = 2**14  # cells; each is parsed many times over

DITTO = ("", "ditto", "same", "^", "\N{DITTO MARK}", "\N{RIGHT DOUBLE QUOTATION MARK}")
_DASHES = ("-", "--", "\N{EN DASH}", "\N{EM DASH}")
_ERRORS = ("#n/a", "#value!", "#div/0!", "#ref!", "#num!", "#name?")  # of a spreadsheet
_NOTHING = ("", *_DASHES, *_ERRORS, "n/a", "na", "nan", "none", "null", "?")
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
WHOLE = re.compile(r"\d{1,6}(?:[.,]0{1,9})?")
_LAP = re.compile(
    r"(?i)(?:(?!player|coin|p ?\d)[^\W\d_]{1,12}\.? ?)?#? ?(\d{1,6})(?:[.):]|[.,]0+)?"
)
_CONTROLS = re.compile(r"[\0-\x08\x0e-\x1b\x7f]")
_LOOK_ALIKES = str.maketrans(
    "\N{RATIO}\N{PRIME}\N{DOUBLE PRIME}", ":'\"", "\N{VARIATION SELECTOR-16}"
)


class UnreadableError(ValueError):
    """A cell cannot be read; the message is the reason for skipping its line."""


def as_seen(text: str) -> str:
    """Drop invisible characters, and give look-alike characters one form."""
    text = _CONTROLS.sub("", text)
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKC", text.translate(_LOOK_ALIKES))
    return "".join(letter for letter in text if unicodedata.category(letter) != "Cf")


def is_blank(cell: str) -> bool:
    return cell.lower() in _NOTHING


def is_date(cell: str) -> bool:
    return bool(_DATE.fullmatch(cell))


def yes_or_no(cell: str) -> bool | None:
    """Whether a cell says yes; None if it says neither yes nor no."""
    word = re.sub(r"[.,]0+$", "", cell.lower())
    if word in _YES:
        return True
    return False if word in _NO or is_blank(word) else None


def whole(cell: str, what: str, least: int = 0) -> int:
    ungrouped = re.sub(r"(?<=^[1-9])[., ](?=\d{3}$)(?!000)", "", cell)  # 1,166
    parts = re.fullmatch(r"\+?(\d{1,6})(?:[.,]0{0,9})?(?: ?[^\W\d_]+)?", ungrouped)
    if not parts or int(parts[1]) < least or is_date(cell):
        raise UnreadableError(f"{quoted(cell)} is not a {what}" if cell else f"no {what}")
    return int(parts[1])


DAY = 86_400
# Nothing at the table is timed at under a hundredth, so such a number is a fraction of a day.
_DAY_FRACTION_BELOW = 0.01
LONGEST_USUAL_SPIN = 120  # seconds, which leaves room for a spinning top

_NUMBER = r"(?:\d{1,9}(?:[.,]\d{0,20})?|[.,]\d{1,20})(?:e[-+]?\d{1,2})?"
_UNIT = "|".join(sorted(SECONDS_IN, key=len, reverse=True))
_PLAIN = re.compile(rf"[+~]?({_NUMBER}) ?(?:({_UNIT})\.?)?")
_CLOCK = re.compile(r"\+?(?:(\d{1,2})[: ])?(\d{1,3})[: ]([0-5]?\d[.,]\d{1,9}) ?(?:s|min)?")
_WHOLE_CLOCK = re.compile(r"(?:(\d{1,2}):)?(\d{1,3}):(\d\d) ?(?:s|min)?")
# 00.09.41, 0'09"41 and 9s41
_DOTTED_CLOCK = re.compile(
    r"(?:(\d{1,2})[.'\u2019](?=\d\d)|(?=\d\d?[s\"]))([0-5]?\d)[.\"\u201ds](\d\d)"
)
_FOUR_PLACES = re.compile(r"00?:(\d\d):([0-5]\d):(\d\d)")  # 00:00:09:41
_WITH_MS = re.compile(r"(?:(\d{1,2}):)?(\d{1,2}):([0-5]\d):(\d{3})")  # 00:09:410
_IN_PARTS = re.compile(  # 1 min 9 s 410 ms, with any of its parts left out
    r"(?=\d)(?:(\d{1,2}) ?h(?:rs?|ours?)? ?)?(?:(\d{1,3}) ?m(?:ins?|inutes?)? ?)?"
    r"(?:(\d{1,2}(?:[.,]\d{1,3})?) ?s(?:e[ck]s?|econds?)? ?)?(?:(\d{1,3}) ?ms)?"
)
_TIME_OF_DAY = re.compile(r"(?!00?:)[0-2]?\d:[0-5]\d(?::[0-5]\d)?")
_GROUPED = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_FORMS = (_PLAIN, _CLOCK, _WHOLE_CLOCK, _DOTTED_CLOCK, _FOUR_PLACES, _WITH_MS, _IN_PARTS)


@lru_cache(maxsize=_CACHED)
def is_duration(text: str) -> bool:
    return len(text) < 50 and any(form.fullmatch(text.lower()) for form in _FORMS)


@lru_cache(maxsize=_CACHED)
def seconds(text: str, unit: float = 1.0, colon: str | None = None) -> float | None:
    """None if `text` is not a time. A bare number counts `unit` seconds each."""
    text = text.lower()
    if not is_duration(text):
        return None
    if parts := _PLAIN.fullmatch(text):
        return round(_plain(parts[1], parts[2], unit), 6)
    if parts := _WHOLE_CLOCK.fullmatch(text):
        return _whole_clock(text, parts, colon)
    if parts := _DOTTED_CLOCK.fullmatch(text) or _FOUR_PLACES.fullmatch(text):
        minutes, whole, hundredths = map(int, parts.groups("0"))
        return round(60 * minutes + whole + hundredths / 100, 6)
    parts = _CLOCK.fullmatch(text) or _IN_PARTS.fullmatch(text) or _WITH_MS.fullmatch(text)
    assert parts
    places = zip(parts.groups("0"), (3600, 60, 1, 0.001), strict=False)
    return round(sum(_number(place) * worth for place, worth in places), 6)


def rough_seconds(text: str, colon: str | None = None) -> float | None:
    """Never raises a doubt, so cells can be compared before their unit is known."""
    return seconds(text, colon=colon or "minutes")


def lap_number(cell: str) -> int | None:
    """The number in a cell such as 3, #3 or Lap 3."""
    parts = _LAP.fullmatch(cell)
    return int(parts[1]) if parts else None


def counts_lines(column: list[str]) -> bool:
    """Whether these cells number their lines: up or down, with a few gaps or fresh starts."""
    numbers = [number for number in map(lap_number, column) if number is not None]
    if not numbers or len(numbers) < 0.8 * len(column):
        return False
    steps = [after - before for before, after in pairwise(numbers)]
    is_counted = max(steps.count(1) + numbers[1:].count(1), steps.count(-1)) >= 0.6 * len(steps)
    if any(map(is_duration, column)):  # 7, 8, 9 may be spins
        return is_counted and {1, 2} <= set(numbers)
    return is_counted or len(set(numbers)) == len(numbers)


def is_time_of_day(column: list[str]) -> bool:
    """Whether these cells read as a clock that moves on, such as 20:15, 20:16, 20:18."""
    is_clock = len(column) > 2 and all(map(_TIME_OF_DAY.fullmatch, column))
    return is_clock and is_sorted([rough_seconds(cell) or 0 for cell in column])


def is_sorted(times: list[float]) -> bool:
    return times in (sorted(times), sorted(times, reverse=True))


def is_day_fraction(text: str) -> bool:
    parts = _PLAIN.fullmatch(text.lower()) if len(text) < 50 else None
    return bool(parts and not parts[2] and 0 < _number(parts[1]) < _DAY_FRACTION_BELOW)


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _plain(digits: str, written_unit: str | None, unit: float) -> float:
    unit = SECONDS_IN[written_unit] if written_unit else unit
    if unit < 1 and _GROUPED.fullmatch(digits):  # 9,410 ms
        return int(re.sub(r"\D", "", digits)) * unit
    if not written_unit and is_day_fraction(digits):
        return round(_number(digits) * DAY, 3)
    return _number(digits) * unit


def _whole_clock(text: str, parts: re.Match[str], colon: str | None) -> float:
    first, middle, last = (int(part) for part in parts.groups("0"))
    as_minutes = 3600 * first + 60 * middle + last
    as_decimal = round(60 * first + middle + last / 100, 6)
    if colon == "decimal" or (colon is None and last >= 60):
        return as_decimal
    if colon == "minutes" or as_minutes < 60:
        return as_minutes
    if parts[1] and not last and as_minutes > LONGEST_USUAL_SPIN:
        return as_decimal  # a spreadsheet makes 0:09:00 of a typed 0:09
    decimal, long = f"{as_decimal:g} seconds", f"{as_minutes // 60} min {last} s"
    raise DoubtError(
        f"{quoted(text)} could be {decimal}, or {long}.",
        [
            DoubtChoice(f"It is {decimal}", {"colon": "decimal"}),
            DoubtChoice(f"It is {long}", {"colon": "minutes"}),
        ],
    )
