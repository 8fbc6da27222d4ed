"""Lengths of time as people and stopwatches write them: 9.4s, 9,41, 0:09.41, 9s 410ms."""

import re
from functools import lru_cache

from experiments.fitting.doubts import DoubtChoice, DoubtError
from sim.errors import quoted

SECONDS_IN = (
    dict.fromkeys(("s", "sec", "secs", "second", "seconds", "sek"), 1.0)
    | dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60.0)
    | dict.fromkeys(("ms", "msec", "millis", "milliseconds"), 0.001)
)
DAY = 86_400
# Nothing at the table is timed at under a hundredth, so such a number is a fraction of a day.
_DAY_FRACTION_BELOW = 0.01
LONGEST_USUAL_SPIN = 120  # seconds, which leaves room for a spinning top

_REMEMBERED = 2**14  # cells, for each is looked at many times, and again for each choice tried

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
_GROUPED = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_FORMS = (_PLAIN, _CLOCK, _WHOLE_CLOCK, _DOTTED_CLOCK, _FOUR_PLACES, _WITH_MS, _IN_PARTS)


@lru_cache(maxsize=_REMEMBERED)
def is_duration(text: str) -> bool:
    return len(text) < 50 and any(form.fullmatch(text.lower()) for form in _FORMS)


@lru_cache(maxsize=_REMEMBERED)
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
    """For comparing cells with one another, before their unit and their colons are settled."""
    return seconds(text, colon=colon or "minutes")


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
