"""The sheets of an xlsx workbook, as rows of text."""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from experiments.fitting.readers.sheet import MAX_CELLS, Row, check_size, tidy_row
from sim.errors import InputError

MAX_UNPACKED_BYTES = 30_000_000
MAX_SHEETS = 20
MAX_TEXT_BYTES = 300_000_000  # of cells that all point at the longest shared string

_CELL = re.compile(rb"<(?:\w{1,20}:)?c[\s>/]")
_PLACE = re.compile(rb"""\sr\s{0,9}=\s{0,9}["']([A-Za-z]*)(\d+)["']""")
# Only a cell with content counts: a formatted blank far from the data takes no memory.
_FILLED = re.compile(rb"<(?:\w{1,20}:)?(?:c|row)\s[^<>]*[^/<>]>")
_STRING_END = re.compile(rb"</(?:\w{1,20}:)?si\s{0,9}>")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)


def workbook_sheets(content: bytes, path: Path) -> Iterator[tuple[str, list[Row]]]:
    """The name and rows of each visible sheet."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        _check_unpacked_size(content, path)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if len(names) > MAX_SHEETS:
            raise _too_large(path)
        grids = [book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in names]
    except InputError:
        raise
    except (CalamineError, *_DAMAGE):
        raise not_a_workbook(path) from None
    for name, grid in zip(names, grids, strict=True):
        rows = [tidy_row(line, list(map(_as_typed, cells))) for line, cells in enumerate(grid, 1)]
        yield (f"{path} [{name}]" if len(names) > 1 else str(path)), rows


def not_a_workbook(path: Path) -> InputError:
    return InputError(
        f"{path} is damaged, has a password, or is not an xlsx workbook. Open it in a "
        "spreadsheet and save it as xlsx or CSV."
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
        if "xl/workbook.xml" not in archive.namelist():
            raise not_a_workbook(path)
        if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
            raise _too_large(path)
        cells = area = longest_string = 0
        for member in members:
            with archive.open(member) as file:
                xml = file.read(member.file_size + 1)  # fails if the stated size is untrue
            rows, columns = _extent(xml)
            check_size(str(path), rows, columns)
            area += rows * columns
            cells += len(_CELL.findall(xml))
            if "sharedstrings" in member.filename.lower():
                longest_string = max(longest_string, *map(len, _STRING_END.split(xml)))
    if max(cells, area) > MAX_CELLS or cells * longest_string > MAX_TEXT_BYTES:
        raise _too_large(path)


def _extent(xml: bytes) -> tuple[int, int]:
    rows = columns = 0
    for tag in _FILLED.finditer(xml):
        for letters, digits in _PLACE.findall(tag[0]):
            column = 0
            for letter in letters[:5].upper():
                column = 26 * column + letter - ord("A") + 1
            rows, columns = max(rows, int(digits[:12])), max(columns, column)
    return rows, columns


def _as_typed(value: object) -> str:
    if isinstance(value, datetime.datetime) and value.year <= 1904:  # a time on day zero
        value = value.time()
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(datetime.date.min, value) - datetime.datetime.min
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(value.total_seconds(), 3), 60)
        hours, minutes = divmod(int(minutes), 60)
        # A spreadsheet takes a typed 9:41 for hours and minutes. Give back what was typed.
        return f"{hours}:{minutes:02}" + (f":{seconds:06.3f}" if seconds else "")
    return f"{value:.12g}" if isinstance(value, float) else str(value)
