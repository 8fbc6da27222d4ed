"""The rows of a text file, whatever parts its columns."""

import csv
import io
import re
from collections import Counter

from experiments.fitting.doubts import DoubtChoice, DoubtError
from experiments.fitting.readers.cells import as_seen
from experiments.fitting.readers.durations import is_duration
from experiments.fitting.readers.formats.free_text import SPACED_CLOCK, free_rows
from experiments.fitting.readers.headers import role, roles
from experiments.fitting.readers.sheet import WRITE_SECONDS, SheetRow, check_size, tidy_row
from sim.errors import InputError, quoted

MAX_LINE = 100_000
TITLE_ROWS = 30  # how far down a header may stand

_DELIMITERS = "\t;|,"
_TWO_WHOLES = re.compile(r"(\d+),\d+")
_NAME_AND_TIME = re.compile(r"[^\W\d].{0,40}?(?:[:=] |(?<!\d)[:=]| (?=\d+[.,]\d))\d+[.,]?\d* ?s?")
_NAME_AND_TWO_WHOLES = re.compile(r"[^\d,]+,\d+,\d+")


def text_rows(text: str, name: str, comma: str | None) -> list[SheetRow]:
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
    return _aligned(numbered) or _one_series(free_rows(numbered, comma))


def _parts_columns(
    delimiter: str, lines: list[str], records: list[str], name: str, comma: str | None
) -> bool:
    """Whether this delimiter parts the text's columns. `records` are the lines with a digit."""
    top = [line for line in lines if line.strip()][:TITLE_ROWS]
    headed = any(len(roles(tidy_row(0, line.split(delimiter)))) > 1 for line in top)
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
    if not parted or 2 * sum(bool(SPACED_CLOCK.search(line)) for line in records) > len(records):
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
            if len(known - {None, "count", "total", "aside"}) > 2 and len(headings) < 30:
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
