"""From a file's bytes to rows of text cells, be it a table, free text or a workbook."""

import csv
import datetime
import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from statistics import mode
from typing import NamedTuple
from xml.parsers import expat

from python_calamine import CalamineWorkbook, SheetVisibleEnum

from experiments.fitting import roles
from experiments.fitting.cells import as_seen, counts_lines, is_date, is_duration, lap_number
from experiments.fitting.options import DoubtChoice, DoubtError
from sim.errors import InputError, quoted
from sim.files import decode

MAX_ROWS = 50_000
MAX_COLUMNS = 200
MAX_CELLS = 1_000_000
MAX_LINE = 100_000
MAX_UNPACKED_BYTES = 30_000_000
MAX_SHEETS = 20
MAX_TEXT_BYTES = 300_000_000  # of cells that all point at the longest shared string
TITLE_ROWS = 30  # how far down a header may stand
LONGEST_ROW = 12  # times; a line with more is a list, and not that many columns

WRITE_SECONDS = "Write each time in seconds, such as 9.4, under the heading Spin (s)."
ONE_NUMBER_OR_TWO = [
    DoubtChoice("It is one number, with a decimal comma", {"comma": "decimal"}),
    DoubtChoice("It is two numbers", {"comma": "separator"}),
]

_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_TWO_WHOLES = re.compile(r"(?P<name>[^\d,]+,)?(?P<first>\d+),\d+")
_NAME_AND_TIME = re.compile(r"[^\W\d].{0,40}?(?:[:=] |(?<!\d)[:=]| (?=\d+[.,]\d))\d+[.,]?\d* ?s?")
_SPACED_CLOCK = re.compile(r"(?<![\d.,:])(\d\d?) ([0-5]\d[.,]\d\d)(?![\d.,:])")  # 0 09.41
_LEAD_IN = re.compile(r"(?i)^(?:[-*\N{BULLET}] )?(?:dud[:,]? (?=\d))?")
_LABELLED = (  # 3. 9.4; Lap 3 9.4; Old 2p: 9.4; Sam 9.4; 9.4
    re.compile(r"(?i)([^\W\d_]{0,12} ?\d{1,5})(?:[.:] |\) ?| - )(\+?\d.*|dud)"),
    re.compile(r"(?i)((?:(?:lap|spin|player|coin|p) ?#?|#) ?\d{1,5})[,;]? (\+?\d.*|dud)"),
    re.compile(r"([^\W\d_].{0,40}?) ?(?:=|: |(?<!\d):) ?(\d.*)"),
    re.compile(r"([^\W\d_](?:\D|(?<=\w)\d){0,40}?)[ ,;]{1,3}(?:- )?(\d.*)"),
    re.compile(r"()(.*)"),
)
_SPACED_UNIT = re.compile(rf"(?i)(?<=\d) (?=(?:{'|'.join(roles.SECONDS_IN)})\b)")
_BETWEEN_CLOCKS = re.compile(
    r"(?i) (?:[-/]|total:?|overall:?|split:?) (?=\+?\d+:)| \((\+?\d+:[\d.,:]+)\)"
)
_TIMES_OVER = re.compile(r"\(?(?:[x\xd7] ?\d+|\d+ ?[x\xd7])\)?")
_DECIMAL = re.compile(r"\d[.,:]\d")
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_PLACE = re.compile(r"([A-Z]{0,9})([0-9]{1,12})")


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, at: int) -> str:
        return self.cells[at] if at < len(self.cells) else ""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def has_time(self) -> bool:
        return any(is_duration(cell) or cell.lower() == "dud" for cell in self.cells)


@lru_cache(maxsize=2**14)
def _tidy_cell(cell: str) -> str:
    text = " ".join(as_seen(cell).split())
    # A spreadsheet marks a number that it is to treat as text with an apostrophe or as ="9.4".
    text = re.sub(r'^=(?="|[\d.,]+$)', "", text).strip("'\" ")
    return text[:-1] if text.endswith(".") and text[-2:-1].isalpha() else text


def _tidy_row(line: int, cells: list[str]) -> Row:
    tidy = list(map(_tidy_cell, cells))
    while tidy and not tidy[-1]:
        tidy.pop()
    return Row(line, tidy)


def check_size(name: str, rows: int, columns: int, cells: int = 0) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or max(cells, rows * columns) > MAX_CELLS:
        raise InputError(
            f"{name} is past the limit of {MAX_ROWS:,} rows, {MAX_COLUMNS} columns or "
            f"{MAX_CELLS:,} cells. Copy the playtest alone into a new file, one record a line."
        )


def sheets(content: bytes, path: Path, comma: str | None) -> Iterator[tuple[str, list[Row]]]:
    """The name and rows of a text, or of each visible sheet. `comma` is the answer to --comma."""
    if not content.startswith((_ZIP, _OLD_OFFICE)):
        yield str(path), _text_rows(decode(content, path), str(path), comma)
        return
    grids = _workbook_grids(content, path)
    for title, grid in grids.items():
        name = f"{path} [{title}]" if len(grids) > 1 else str(path)
        columns = map(_column_as_text, zip(*grid, strict=True))
        lines = enumerate(zip(*columns, strict=True), 1)
        rows = [_tidy_row(line, list(cells)) for line, cells in lines]
        if all(len(row.filled) <= 1 for row in rows) and len({len(r.cells) for r in rows}) <= 2:
            # One column may be a stopwatch's text, pasted in.
            rows = _text_rows("\n".join("".join(row.cells) for row in rows), name, comma)
        yield name, rows


def _text_rows(text: str, name: str, comma: str | None) -> list[Row]:
    """Split at the delimiter, else by columns of spaces, else line by line."""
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
    written = {number: line for number, line in enumerate(lines, 1) if line.strip()}
    for delimiter in "\t;|,":
        if _parts_columns(delimiter, [line.strip() for line in written.values()], name, comma):
            return _split(lines, delimiter, name)
    return _aligned(written) or _free_rows(written, comma)


def _parts_columns(delimiter: str, lines: list[str], name: str, comma: str | None) -> bool:
    """Whether the delimiter parts a header, or most of the lines that hold a digit."""
    records = [line for line in lines if re.search(r"\d", line)] or lines
    unclear = [parts for line in records if (parts := _TWO_WHOLES.fullmatch(line))]
    if delimiter == "," and 2 * len(unclear) > len(records):
        return comma == "separator" if comma else _are_two_numbers(unclear, lines, name)
    if any(len(roles.named(line.split(delimiter))) > 1 for line in lines[:TITLE_ROWS]):
        return True
    parted = [line for line in records if delimiter in line.strip(delimiter)]
    if len(lines) < 3 and all(line.count(delimiter) >= LONGEST_ROW for line in lines):
        return False
    if 2 * sum(_is_one_list(line, delimiter, comma) for line in parted) > len(parted):
        return False
    return sum(delimiter in line for line in lines) > 1 and 2 * len(parted) >= len(records)


def _is_one_list(line: str, delimiter: str, comma: str | None) -> bool:
    """Whether the line is free text, although it holds the delimiter."""
    first = line.split(delimiter)[0].strip()
    if _NAME_AND_TIME.fullmatch(first) or re.fullmatch(r"\D+ \d+(?:, \d+){2,}", line):
        return True  # Sam: 9.4, 8.8; or Sam 9, 8, 7
    has_decimal_comma = re.search(r"\d,\d", line) and not re.search(r'\d\.\d|"|,\d+,', line)
    return delimiter == "," and comma != "separator" and bool(has_decimal_comma)


def _are_two_numbers(unclear: list[re.Match[str]], lines: list[str], name: str) -> bool:
    """Lines such as 9,41 and Sam,9,41 end in a time with a decimal comma, or in two numbers."""
    at = lines.index(unclear[0][0])
    headings = len(_tidy_row(0, lines[at - 1].split(",")).filled) if at else 0
    if unclear[0]["name"]:
        if headings > 1:
            return True
    elif len(unclear) > 2 and counts_lines([parts["first"] for parts in unclear]):
        return True
    elif headings != 2:
        return False
    question = f"{name}: {quoted(lines[at])} could hold one number or two."
    raise DoubtError(question, ONE_NUMBER_OR_TWO, WRITE_SECONDS)


def _split(lines: list[str], delimiter: str, name: str) -> list[Row]:
    reader = csv.reader(io.StringIO("\n".join(lines)), delimiter=delimiter, skipinitialspace=True)
    rows, line = [], 1
    try:
        for cells in reader:
            # An unclosed quote would swallow the records below it without a word.
            for part in (part for cell in cells for part in cell.split("\n")[1:]):
                if part.count(delimiter) > 1 or re.search(rf"[{delimiter}]\d", part):
                    raise csv.Error
            rows.append(_tidy_row(line, cells))
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"{name}, line {line}: a quotation mark is never closed. Close it or take it out."
        ) from None
    return rows


def _aligned(lines: dict[int, str]) -> list[Row]:
    """A log whose columns are lined up with spaces; empty if the text has no such header."""
    for header in list(lines.values())[:TITLE_ROWS]:
        for cell in (r"\S+(?: \S+)*", r"\S+(?: [(\[]\S+)?"):
            headings = list(re.finditer(cell, header[:1000]))
            known = roles.named(heading[0] for heading in headings) - {"lap", "total"}
            if len(known) > 2 and len(headings) < 30:
                return [_under(headings, cell, number, line) for number, line in lines.items()]
    return []


def _under(headings: list[re.Match[str]], cell: str, number: int, line: str) -> Row:
    found = list(re.finditer(cell, line))
    if len(found) >= len(headings) or "  " not in line:
        return _tidy_row(number, [each[0] for each in found])
    cells = [""] * len(headings)
    for each in found:  # some cells are blank, so go by which heading each stands under
        overlaps = [min(each.end(), h.end()) - max(each.start(), h.start()) for h in headings]
        cells[overlaps.index(max(overlaps))] += " " + each[0]
    return _tidy_row(number, cells)


class _TimedLine(NamedTuple):
    label: str  # a name or a lap's number
    times: list[str]
    remark: str

    @property
    def kind(self) -> str:
        if not self.label:
            return "bare"
        return "named" if lap_number(self.label) is None else "numbered"


def _free_rows(lines: dict[int, str], comma: str | None) -> list[Row]:
    """Read lines without fixed columns, as stopwatches share them and as people type notes.

    A line with times becomes its label, if any line has one, and its times. Any other is one cell.
    """
    texts = {n: _LEAD_IN.sub("", " ".join(line.split()).strip('"')) for n, line in lines.items()}
    if any(parts[1] in ("0", "00") for parts in _SPACED_CLOCK.finditer("\n".join(texts.values()))):
        texts = {n: _SPACED_CLOCK.sub(r"\1:\2", text) for n, text in texts.items()}
    texts = _unstacked(texts)
    dates = set(filter(is_date, texts.values()))
    if len({date[:3] for date in dates if date[0].isalpha()}) < 3:  # Jan 11 is a player and a spin
        dates = {date for date in dates if date[0].isdigit()}
    read = {n: _timed(text, comma) for n, text in texts.items() if text not in dates}
    timed = _without_titles({n: line for n, line in read.items() if line})
    width = max((len(line.times) for line in timed.values()), default=0)
    start = 0 if any(line.label for line in timed.values()) else 1
    is_list = width > LONGEST_ROW and not counts_lines([line.times[0] for line in timed.values()])
    first = min(timed, default=0)
    above = max((n for n in texts if n < first), default=None)
    rows = []
    for n, text in texts.items():
        if line := timed.get(n):
            parts = [[time] for time in line.times] if is_list else [line.times]
            rows += [_tidy_row(n, [line.label, *times][start:]) for times in parts]
        elif n == above and len(headings := _headings(text, width)) == width:
            rows.append(_tidy_row(n, ["", *headings][start:]))
        else:
            rows.append(_tidy_row(n, [text]))
    return rows


def _unstacked(texts: dict[int, str]) -> dict[int, str]:
    """Copied from a screen, a lap's number, time and total may each have a line of their own."""
    joined: dict[int, list[str]] = {}
    last: list[str] = []
    for n, text in texts.items():
        if last and lap_number(last[0]) and lap_number(text) is None and is_duration(text):
            last.append(text)
        else:
            last = joined[n] = [text]
    laps = [parts for parts in joined.values() if lap_number(parts[0])]
    if len(laps) > 2 and set(map(len, laps)) in ({2}, {3}) and counts_lines([p[0] for p in laps]):
        return {n: " ".join(parts) for n, parts in joined.items()}
    return texts


def _timed(text: str, comma: str | None) -> _TimedLine | None:
    """The line's label, the times after it, and the remark after those. None without a time."""
    label, rest = next(filter(None, (form.fullmatch(text) for form in _LABELLED))).groups()
    words: list[str] = []
    for word in re.split(r"[ ;|]+", _BETWEEN_CLOCKS.sub(r" \1", _SPACED_UNIT.sub("", rest))):
        word = word.strip(",[]")
        if words and words[-1][-1].isalpha() and is_duration(words[-1] + word):  # 9s 410ms
            words[-1] += word
        elif word.count(",") == 1 and "." not in word and comma != "separator":
            words.append(word)
        else:
            words += filter(None, word.split(","))
    times = [rest] if rest.lower() == "dud" else list(takewhile(is_duration, words))
    remark = " ".join(words[len(times) :])
    # Words that hold more times, or say how often, would be hidden by taking these times alone.
    if not times or _DECIMAL.search(remark) or _TIMES_OVER.fullmatch(remark):
        return None
    return _TimedLine(f"#{label}" if label.isdigit() else label, times, remark)


def _without_titles(lines: dict[int, _TimedLine]) -> dict[int, _TimedLine]:
    """Drop the lines that are unlike the rest, as 'Playtest 3' and 'My time is 0:31.20' are."""
    times = [time for line in lines.values() for time in line.times]
    has_decimals = 2 * sum(bool(_DECIMAL.search(time)) for time in times) >= len(times)
    kinds = [line.kind for line in lines.values() for _ in line.times]
    usual = mode(reversed(kinds)) if kinds else None  # in a tie the first line is the title

    def is_title(line: _TimedLine) -> bool:
        if "numbered" in (usual, line.kind):
            return line.kind != usual
        is_whole = all(time.isdigit() for time in line.times)
        if is_whole and line.remark:  # 30 spins; but not 1 dud, or 9 (hit a card)
            return not line.remark.lower().startswith(("(", "dud"))
        is_unlike = usual == "bare" or (is_whole and has_decimals)
        return line.kind == "named" and len(line.times) == 1 and is_unlike

    return {n: line for n, line in lines.items() if not is_title(line)}


def _headings(text: str, width: int) -> list[str]:
    """The line above the times, split into a heading for each column of them."""
    if roles.role(text) in roles.TIMES or width == 1:
        return [text.strip(",;")] if roles.role(text) in roles.TIMES else []
    words = re.findall(r"(?i:player|coin) \w\b|[^ ,;]+", text)
    if words and roles.role(words[0]) == "lap":
        del words[0]
    return [] if "spin" in roles.named(words) or any(map(is_duration, words)) else words


def _workbook_grids(content: bytes, path: Path) -> dict[str, Sequence[Sequence[object]]]:
    """The values in each visible sheet of an xlsx, ods or xls workbook, by its title."""
    try:
        if content.startswith(_ZIP):  # an xls sheet cannot be larger than 65,536 by 256
            _check_unpacked_size(content, path)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        titles = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if len(titles) > MAX_SHEETS:
            raise _too_large(path)
        grids: dict[str, Sequence[Sequence[object]]] = {}
        for sheet in map(book.get_sheet_by_name, titles):
            last_row, last_column = sheet.end or (0, 0)
            check_size(str(path), last_row + 1, last_column + 1)
            grids[sheet.name] = sheet.to_python(skip_empty_area=False)
        return grids
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException:  # a panic in calamine, as over an impossible date, is no `Exception`
        raise InputError(
            f"{path} is damaged, has a password, or is not an xlsx, ods or xls workbook. Open it "
            "in a spreadsheet and save it as xlsx or CSV."
        ) from None


def _too_large(path: Path) -> InputError:
    return InputError(
        f"{path} is past the limit of {MAX_SHEETS} sheets, {MAX_CELLS:,} cells or "
        f"{MAX_UNPACKED_BYTES / 1e6:g} MB unpacked. Save the playtest's sheet alone, as CSV."
    )


def _check_unpacked_size(content: bytes, path: Path) -> None:
    """calamine builds each sheet as a full rectangle, so one far-off cell could fill memory."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = archive.infolist()
        if not {"xl/workbook.xml", "content.xml"} & set(archive.namelist()):
            raise zipfile.BadZipFile  # such as xlsb, whose sheets are not measured below
        if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
            raise _too_large(path)
        area = longest_string = 0
        for member in members:
            with archive.open(member) as file:
                xml = file.read(member.file_size + 1)  # fails if the stated size is untrue
            if re.search(rb"sheetData|[<:]sst|table-row", xml):
                size = _Size(xml)
                check_size(str(path), size.rows, size.columns)
                area += max(size.rows * size.columns, size.values)
                longest_string = max(longest_string, size.longest_string)
    if area > MAX_CELLS or area * longest_string > MAX_TEXT_BYTES:
        raise _too_large(path)


class _Size:
    """Measures the XML of sheets or shared strings. Blank cells take no memory, and are ignored."""

    def __init__(self, xml: bytes) -> None:
        self.rows = self.columns = self.values = self.longest_string = 0
        self._row = self._column = self._string_start = 0
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.Parse(xml, True)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        match tag.rpartition(":")[2]:
            case "row":
                self._row, self._column = int(attributes.get("r", self._row + 1)), 0
            case "c":
                self._move_to(attributes.get("r"))
            case "v" | "is":
                self._count_value()
            case "table":  # this and the next two are those of ods, whose sheets share one file
                self.values, self._row = self.values + self.rows * self.columns, 0
            case "table-row":
                self._row += int(attributes.get("table:number-rows-repeated", 1))
                self._column = 0
            case "table-cell" | "covered-table-cell":
                self._column += int(attributes.get("table:number-columns-repeated", 1))
                if any(name.endswith(("value", "value-type", "formula")) for name in attributes):
                    self._count_value()
            case "si" | "p":
                self._string_start = self._parser.CurrentByteIndex
            case "sst":  # a count that a reader may set memory aside for
                self.values = int(attributes.get("uniqueCount", 0))

    def _count_value(self) -> None:
        self.rows, self.columns = max(self.rows, self._row), max(self.columns, self._column)
        self.values += 1

    def _end(self, tag: str) -> None:
        if tag.rpartition(":")[2] in ("si", "p"):
            length = self._parser.CurrentByteIndex - self._string_start
            self.longest_string = max(self.longest_string, length)

    def _move_to(self, place: str | None) -> None:
        if place is None:
            self._column += 1
        elif parts := _PLACE.fullmatch(place.upper()):
            letters = enumerate(reversed(parts[1]))
            self._column = sum((ord(letter) - ord("A") + 1) * 26**at for at, letter in letters)
            self._row = int(parts[2])
        else:
            raise ValueError(place)


def _column_as_text(values: Sequence[object]) -> list[str]:
    """Write each cell as it was typed, so that a workbook is read as the same text would be."""
    clocks = {at: time for at, value in enumerate(values) if (time := _seconds(value)) is not None}
    texts = [f"{value:.12g}" if isinstance(value, float) else str(value) for value in values]
    has_decimals = any(time % 1 for time in clocks.values())
    # A spreadsheet takes a typed 9:41 for hours and minutes.
    is_short = (
        all(time % 60 == 0 for time in clocks.values()) and max([0, *clocks.values()]) >= 3600
    )
    for at, time in clocks.items():
        texts[at] = f"{time // 3600:.0f}:{time // 60 % 60:02.0f}"
        if not is_short:
            texts[at] += f":{time % 60:06.3f}" if has_decimals else f":{time % 60:02.0f}"
    return texts


def _seconds(value: object) -> float | None:
    """The length of a cell that is typed as a time or a duration."""
    if isinstance(value, datetime.datetime) and value.year <= 1904:  # a time on day zero
        value = value.time()
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(datetime.date.min, value) - datetime.datetime.min
    return round(value.total_seconds(), 3) if isinstance(value, datetime.timedelta) else None
