"""Lines without fixed columns, as stopwatches share them and as people type notes.

Each line that holds times becomes the cells [lap number, name, time, time, ...]. Any other line
stays whole in the first cell.
"""

import re
from itertools import pairwise
from typing import NamedTuple

from experiments.fitting.readers.cells import is_date
from experiments.fitting.readers.durations import SECONDS_IN, is_duration
from experiments.fitting.readers.headers import role
from experiments.fitting.readers.sheet import SheetRow, tidy_row

SPACED_CLOCK = re.compile(r"(?<![\d.,:])(\d\d?) ([0-5]\d[.,]\d\d)(?![\d.,:])")  # 0 09.41

_LAP = re.compile(
    r"(?P<word>(?!player|coin|p ?\d)[^\W\d_]{1,12}\.? ?#? ?|# ?)?(?P<number>\d{1,5})"
    r"(?:[.,:;)]? (?:[-/] )?|[);]|,(?=\d+[.:]\d))(?P<rest>\+?[\d.].*|dud)",
    re.IGNORECASE,
)
_NAME = r"(?P<name>[^\W\d_].{0,40}?)"
_NAMED = (
    re.compile(
        _NAME + r" ?(?:[=;]|: |(?<!\.\d)(?<!\.\d\d), |(?<!\d)[:,]|,(?=\d+\.\d)) ?(?P<rest>\d.*)"
    ),
    re.compile(r"(?P<name>(?i:player|coin) \d{1,3}) (?P<rest>\d.*)"),
    re.compile(_NAME + r" (?:- )?(?P<rest>\d.*)"),
)
_SPACED_UNIT = re.compile(rf"(?<=\d) (?=(?:{'|'.join(SECONDS_IN)})\b)", re.IGNORECASE)
_LEAD_IN = re.compile(r"^(?:[-*\N{BULLET}] )?(?:dud[:,]? (?=\d))?", re.IGNORECASE)
_LAP_ALONE = re.compile(r"(?:lap|spin)? ?#? ?\d{1,5}[.:)]?", re.IGNORECASE)
_BETWEEN_CLOCKS = re.compile(
    r" (?:[-/]|total:?|overall:?|split:?) (?=\+?\d+:)| \((\+?\d+:[\d.,:]+)\)", re.IGNORECASE
)
_TIMES_OVER = re.compile(
    r"\(?(?:[x\N{MULTIPLICATION SIGN}] ?\d+|\d+ ?[x\N{MULTIPLICATION SIGN}])\)?"
)
_DECIMAL = re.compile(r"\d[.,:]\d")


class _TimedLine(NamedTuple):
    lap: str = ""
    name: str = ""
    times: tuple[str, ...] = ()
    remark: str = ""


def free_rows(lines: list[tuple[int, str]], comma: str | None) -> list[SheetRow]:
    texts = {line: _LEAD_IN.sub("", " ".join(text.split()).strip('"')) for line, text in lines}
    texts = _unstacked(texts)
    undated = _without_dates(texts)
    laps = _laps(undated)
    read = {}
    for line, text in undated.items():
        if line in laps:
            rest = SPACED_CLOCK.sub(r"\1:\2", laps[line]["rest"])
            read[line] = _times(rest, comma)._replace(lap=laps[line]["number"])
        elif not laps:
            read[line] = _named_times(text, comma)
    records = _without_titles({line: found for line, found in read.items() if found.times})
    width = max((len(found.times) for found in records.values()), default=0)
    first = min(records, default=0)
    above = max((line for line in texts if line < first and texts[line]), default=None)
    rows = []
    for line, text in texts.items():
        if found := records.get(line):
            rows.append(tidy_row(line, [found.lap, found.name, *found.times]))
        elif line == above and (headings := _headings(text, width, bool(laps))):
            rows.append(tidy_row(line, ["", "", *headings]))
        else:
            rows.append(tidy_row(line, [text]))
    return [row._replace(is_free_text=True) for row in rows]


def _unstacked(texts: dict[int, str]) -> dict[int, str]:
    """Copied from a screen, a lap's number, time and total may each have a line of their own."""
    laps: dict[int, list[str]] = {}
    others, lap = {}, None
    for line, text in texts.items():
        if _LAP_ALONE.fullmatch(text):
            lap = laps[line] = [text]
        elif lap and is_duration(text):
            lap.append(text)
        else:
            others[line], lap = text, None
    joined = {line: " ".join(parts) for line, parts in laps.items()}
    if len(laps) > 2 and {len(parts) for parts in laps.values()} in ({2}, {3}) and _laps(joined):
        return dict(sorted((others | joined).items()))
    return texts


def _without_dates(texts: dict[int, str]) -> dict[int, str]:
    """Jan 9 is a player and a spin, unless it stands among other months."""
    dates = {text for text in texts.values() if is_date(text)}
    named = {date for date in dates if date.split()[0].isalpha()}
    if len({date.split()[0] for date in named}) < 3:
        dates -= named
    return {line: text for line, text in texts.items() if text not in dates}


def _laps(texts: dict[int, str]) -> dict[int, re.Match[str]]:
    """The numbered lines, if this is a numbered list: the numbers must count, up or down."""
    laps = {line: lap for line, text in texts.items() if (lap := _LAP.fullmatch(text))}
    numbers = [int(lap["number"]) for lap in laps.values()]
    steps = [after - before for before, after in pairwise(numbers)]
    counted = max(steps.count(1), steps.count(-1)) >= 0.6 * len(steps)
    counted |= all(lap[0].lower().startswith("lap") for lap in laps.values())
    begun = 1 in numbers or len(laps) > 3 or all(lap["word"] for lap in laps.values())
    unnumbered = sum(
        bool(_times(text, None).times) for line, text in texts.items() if line not in laps
    )
    lone = len(laps) == 1 and not any(lap["word"] for lap in laps.values())
    return laps if counted and begun and len(laps) > unnumbered and not lone else {}


def _named_times(text: str, comma: str | None) -> _TimedLine:
    for form in _NAMED:
        if parts := form.fullmatch(text):
            return _times(parts["rest"], comma)._replace(name=parts["name"])
    return _times(re.sub(r"^00? (?=[0-5]\d[.,]\d\d$)", "0:", text), comma)


def _times(text: str, comma: str | None) -> _TimedLine:
    """The times that open the text, and the remark after them."""
    if text.lower() == "dud":
        return _TimedLine(times=(text,))
    text = _BETWEEN_CLOCKS.sub(r" \1", _SPACED_UNIT.sub("", text)).lstrip("[")
    words: list[str] = []
    for word in re.split(r"[ ;|]+", text):
        word = word.strip(",]")
        one_number = word.count(",") == 1 and "." not in word and comma != "separator"
        if words and _goes_on(words[-1], word):
            words[-1] += word
        else:
            words += [word] if one_number else word.split(",")
    words = [word for word in words if word]
    count = next((at for at, word in enumerate(words) if not is_duration(word)), len(words))
    remark = " ".join(words[count:])
    # Words that hold more times, or say how often, would be hidden by taking these times alone.
    if _DECIMAL.search(remark) or _TIMES_OVER.fullmatch(remark) or is_date(text):
        return _TimedLine()
    return _TimedLine(times=tuple(words[:count]), remark=remark)


def _goes_on(time: str, word: str) -> bool:
    """Whether the word is a smaller part of the same time, as 410ms is after 9s."""
    return time[-1:].isalpha() and word[-1:].isalpha() and is_duration(time + word)


def _without_titles(read: dict[int, _TimedLine]) -> dict[int, _TimedLine]:
    """Drop lines such as 'Playtest 3', '30 spins' and 'My time is 0:31.20'."""
    times = [time for found in read.values() for time in found.times]
    decimals = 2 * sum(bool(_DECIMAL.search(time)) for time in times) >= len(times)
    named = 2 * sum(len(found.times) for found in read.values() if found.name) > len(times)

    def is_title(found: _TimedLine) -> bool:
        if found.name and not named:
            return len(found.times) == 1
        if found.lap or not all(time.isdigit() for time in found.times):
            return False
        if found.remark.startswith("(") or found.remark.lower() == "dud":
            return False
        return bool(found.remark) or (bool(found.name) and decimals and len(found.times) == 1)

    return {line: found for line, found in read.items() if not is_title(found)}


def _headings(text: str, width: int, numbered: bool) -> list[str]:
    """The line above the times as one heading for each column of them, if it reads that way."""
    if width == 1:
        return [text.strip(",;")] if role(text) in ("spin", "seconds") else []
    words = re.findall(r"(?i:player|coin) \w\b|[^ ,;]+", text)
    if numbered and len(words) == width + 1:
        del words[0]
    return words if len(words) == width and not any(role(word) == "spin" for word in words) else []
