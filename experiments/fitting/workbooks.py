"""The sheets of an xlsx, ods or xls workbook, as rows of text."""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.parsers import expat

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from experiments.fitting.sheet import MAX_CELLS, Row, check_size, tidy_row
from sim.errors import InputError

MAX_UNPACKED_BYTES = 30_000_000
MAX_SHEETS = 20
MAX_TEXT_BYTES = 300_000_000  # of cells that all point at the longest shared string

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_PLACE = re.compile(r"([A-Z]{0,9})([0-9]{1,12})")
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    expat.error,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
    OverflowError,
)


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _OLD_OFFICE))


def workbook_sheets(content: bytes, path: Path) -> Iterator[tuple[str, list[Row]]]:
    """The name and rows of each visible sheet."""
    try:
        if content.startswith(_ZIP):  # an xls sheet cannot be larger than 65,536 by 256
            _check_unpacked_size(content, path)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if len(names) > MAX_SHEETS:
            raise _too_large(path)
        grids = []
        for sheet in map(book.get_sheet_by_name, names):
            last_row, last_column = sheet.end or (0, 0)
            check_size(str(path), last_row + 1, last_column + 1)
            grids.append(sheet.to_python(skip_empty_area=False))
    except InputError:
        raise
    except BaseException as error:
        # A panic in calamine, as over an impossible date, has a class that cannot be imported.
        if isinstance(error, (CalamineError, *_DAMAGE)) or type(error).__name__ == "PanicException":
            raise _not_a_workbook(path) from None
        raise
    for name, grid in zip(names, grids, strict=True):
        columns = map(_column_as_text, zip(*grid, strict=True))
        lines = enumerate(zip(*columns, strict=True), 1)
        rows = [tidy_row(line, list(cells)) for line, cells in lines]
        yield (f"{path} [{name}]" if len(names) > 1 else str(path)), rows


def _not_a_workbook(path: Path) -> InputError:
    return InputError(
        f"{path} is damaged, has a password, or is not an xlsx, ods or xls workbook. Open it in "
        "a spreadsheet and save it as xlsx or CSV."
    )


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
            raise _not_a_workbook(path)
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
