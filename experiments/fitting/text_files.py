"""The rows of a text file, whatever parts its columns."""

import csv
import io
import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from experiments.fitting.cells import as_seen, is_date, is_duration
from experiments.fitting.options import DoubtChoice, DoubtError
from experiments.fitting.roles import SECONDS_IN, role, roles
from experiments.fitting.sheet import WRITE_SECONDS, SheetRow, check_size, tidy_row
from sim.errors import InputError, quoted

MAX_LINE = 100_000
TITLE_ROWS = 30  # how far down a header may stand

_DELIMITERS = "\t;|,"
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_TWO_WHOLES = re.compile(r"(\d+),\d+")
_NAME_AND_TIME = re.compile(r"[^\W\d].{0,40}?(?:[:=] |(?<!\d)[:=]| (?=\d+[.,]\d))\d+[.,]?\d* ?s?")
_NAME_AND_TWO_WHOLES = re.compile(r"[^\d,]+,\d+,\d+")
_SPACED_CLOCK = re.compile(r"(?<![\d.,:])(\d\d?) ([0-5]\d[.,]\d\d)(?![\d.,:])")  # 0 09.41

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


def text_rows(text: str, name: str, comma: str | None) -> list[SheetRow]:
    if _JSON.match(text):
        raise InputError(
            f"{name} is JSON, such as an app's backup, which the lab does not read. Export the "
            "plays from that app as CSV or as a spreadsheet, with one line for each game."
        )
    lines = as_seen(text).split("\n")
    numbers = sum(1 for _ in re.finditer(r"\d+(?:[.:]\d+)*", text))
    check_size(name, sum(map(bool, lines)), 1, cells=numbers)
    if max(map(len, lines)) > MAX_LINE:
        raise InputError(f"{name} has a line of over {MAX_LINE:,} characters. Break it into lines.")
    if hint := re.fullmatch(r'"?sep=([\t;|,])"?\s*', lines[0], re.IGNORECASE):
        return _split(lines, hint[1], name)[1:]
    records = [line.strip() for line in lines if re.search(r"\d", line)]
    for delimiter in _DELIMITERS:
        if _parts_columns(delimiter, lines, records, name, comma):
            return _split(lines, delimiter, name)
    numbered = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
    return _aligned(numbered) or _one_series(_free_rows(numbered, comma))


def _parts_columns(
    delimiter: str, lines: list[str], records: list[str], name: str, comma: str | None
) -> bool:
    """Whether this delimiter parts the text's columns. `records` are the lines with a digit."""
    top = [line for line in lines if line.strip()][:TITLE_ROWS]
    headed = any(len(roles(tidy_row(0, line.split(delimiter)).cells)) > 1 for line in top)
    parted = [line for line in records if delimiter in line.strip(delimiter)]
    lists = sum(bool(_NAME_AND_TIME.fullmatch(line.split(delimiter)[0])) for line in parted)
    if not headed and 2 * lists > len(parted):  # Sam: 9.4, 8.8, 7.1
        return False
    if delimiter != ",":
        return headed or (len(parted) > 1 and 2 * len(parted) >= len(records))
    pairs = [pair for line in records if (pair := _TWO_WHOLES.fullmatch(line))]
    if 2 * len(pairs) > len(records):
        return _pairs_are_columns(pairs, top, name, comma)
    if headed:
        return True
    named = [line for line in records if _NAME_AND_TWO_WHOLES.fullmatch(line)]
    if 2 * len(named) > len(records) and named[0] == top[0].strip():
        if not comma:
            raise _one_time_or_two(name, quoted(named[0]))
        return comma == "separator"
    if not parted or 2 * sum(bool(_SPACED_CLOCK.search(line)) for line in records) > len(records):
        return False
    rows = _split(lines, ",", name)
    decimal_commas = 2 * sum(
        bool(re.search(r"\d,\d", line)) and not re.search(r'\d\.\d|"|,\d+,', line)
        for line in parted
    ) > len(parted)
    if decimal_commas and comma != "separator":
        return False
    # A table has a header, or the same number of cells on each of several lines.
    widths = Counter(line.count(",") for line in parted)
    has_header = any(_is_heading_row(row) for row in rows[:TITLE_ROWS])
    regular = len(parted) > 2 and widths.most_common(1)[0][1] >= 0.8 * len(records)
    quoted_cells = len(parted) > 1 and all('"' in line for line in parted)
    return 2 * len(parted) >= len(records) and (has_header or regular or quoted_cells)


def _is_heading_row(row: SheetRow) -> bool:
    return len(row.filled) > 1 and not any(map(is_duration, row.filled))


def _pairs_are_columns(
    pairs: list[re.Match[str]], top: list[str], name: str, comma: str | None
) -> bool:
    """Lines such as 9,41 hold one time with a decimal comma, or two whole numbers."""
    if comma:
        return comma == "separator"
    if len(pairs) > 2 and [int(pair[1]) for pair in pairs] == list(range(1, len(pairs) + 1)):
        return True
    first = next((at for at, line in enumerate(top) if _TWO_WHOLES.fullmatch(line.strip())), 0)
    if first and len(tidy_row(0, top[first - 1].split(",")).filled) == 2:
        raise _one_time_or_two(name, f"under {quoted(top[first - 1])}, {quoted(pairs[0][0])}")
    return False


def _one_time_or_two(name: str, line: str) -> DoubtError:
    choices = [
        DoubtChoice("It is one number, with a decimal comma", {"comma": "decimal"}),
        DoubtChoice("It is two numbers", {"comma": "separator"}),
    ]
    return DoubtError(f"{name}: {line} could hold one number or two.", choices, WRITE_SECONDS)


def _split(lines: list[str], delimiter: str, name: str) -> list[SheetRow]:
    reader = csv.reader(io.StringIO("\n".join(lines)), delimiter=delimiter, skipinitialspace=True)
    rows, line = [], 1
    try:
        for cells in reader:
            # An unclosed quote would swallow the records below it without a word.
            swallowed = [part for cell in cells for part in cell.split("\n")[1:]]
            if any(_looks_like_a_record(part, delimiter) for part in swallowed):
                raise csv.Error
            rows.append(tidy_row(line, cells))
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"{name}, line {line}: a quotation mark is never closed. Close it or take it out."
        ) from None
    return rows


def _looks_like_a_record(line: str, delimiter: str) -> bool:
    return line.count(delimiter) > 1 or bool(re.search(rf"[{delimiter}]\d", line))


def _aligned(lines: list[tuple[int, str]]) -> list[SheetRow]:
    """A log whose columns are lined up with spaces; empty if the text has no such header."""
    for _, header in lines[:TITLE_ROWS]:
        for cell in (r"\S+(?: \S+)*", r"\S+(?: [(\[]\S+)?"):
            headings = list(re.finditer(cell, header[:1000]))
            known = {role(heading[0]) for heading in headings}
            if len(known - {None, "lap", "total", "aside"}) > 2 and len(headings) < 30:
                return [_under(headings, cell, number, line) for number, line in lines]
    return []


def _under(headings: list[re.Match[str]], cell: str, number: int, line: str) -> SheetRow:
    found = list(re.finditer(cell, line))
    if len(found) >= len(headings) or "  " not in line:
        return tidy_row(number, [each[0] for each in found])
    cells = [""] * len(headings)
    for each in found:  # some cells are blank, so go by which heading each stands under
        overlaps = [min(each.end(), h.end()) - max(each.start(), h.start()) for h in headings]
        cells[overlaps.index(max(overlaps))] += " " + each[0]
    return tidy_row(number, cells)


class _TimedLine(NamedTuple):
    lap: str = ""
    name: str = ""
    times: tuple[str, ...] = ()
    remark: str = ""


def _free_rows(lines: list[tuple[int, str]], comma: str | None) -> list[SheetRow]:
    """Read lines without fixed columns, as stopwatches share them and as people type notes.

    A line with times becomes [lap number, name, time, time, ...]. Any other stays in one cell.
    """
    texts = {line: _LEAD_IN.sub("", " ".join(text.split()).strip('"')) for line, text in lines}
    texts = _unstacked(texts)
    undated = _without_dates(texts)
    laps = _laps(undated)
    read = {}
    for line, text in undated.items():
        if line in laps:
            rest = _SPACED_CLOCK.sub(r"\1:\2", laps[line]["rest"])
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


def _one_series(rows: list[SheetRow]) -> list[SheetRow]:
    """Many times on a line are a list, not that many columns: give each its own row."""
    if all(len(row.cells) <= 12 for row in rows):
        return rows
    listed = []
    for row in rows:
        if len(row.cells) > 3 and all(map(is_duration, row.cells[2:])):
            listed += [row._replace(cells=["", row.cells[1], time]) for time in row.cells[2:]]
        else:
            listed.append(row)
    return listed
