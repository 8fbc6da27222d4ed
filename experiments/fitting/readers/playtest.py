"""Open each file, tell from its header which kind of log it is, and hand it to that reader."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from experiments.fitting.options import Options
from experiments.fitting.readers import headers
from experiments.fitting.readers.durations import SECONDS_IN
from experiments.fitting.readers.formats.text import TITLE_ROWS, text_rows
from experiments.fitting.readers.formats.workbook import not_a_workbook, workbook_sheets
from experiments.fitting.readers.logs.countermand import read_countermand_log
from experiments.fitting.readers.logs.durdle import MOVE, read_durdle_log
from experiments.fitting.readers.logs.log import Log
from experiments.fitting.readers.logs.timed_rows import read_timed_rows
from experiments.fitting.readers.sheet import ABOVE_HEADER, MAX_BYTES, Sheet, SheetRow
from experiments.fitting.readers.spins.read import read_spins
from experiments.fitting.records import Playtest, Source
from sim.errors import InputError, quoted
from sim.reading import decode, read_bytes

SPINS, TIMED_ROWS = "spin", "timed row"
COUNTERMAND_LOG, DURDLE_LOG = "Countermand line", "Quick & Durdle play"

_LOG_READERS: dict[str, Callable[[Log], int]] = {
    TIMED_ROWS: read_timed_rows,
    COUNTERMAND_LOG: read_countermand_log,
    DURDLE_LOG: read_durdle_log,
}
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def read_playtest(paths: Sequence[Path], options: Options) -> Playtest:
    playtest = Playtest()
    seen: dict[bytes, Path] = {}
    for path in paths:
        content = read_bytes(path, MAX_BYTES)
        if content in seen:
            raise InputError(f"{path} is the same as {seen[content]}. Give each file once.")
        seen[content] = path
        sources, skipped = len(playtest.sources), len(playtest.skipped)
        for name, rows in _sheets(content, path, options):
            _read_sheet(Sheet(name, rows, options, playtest))
        if len(playtest.sources) == sources:
            raise _nothing_in(path, playtest, skipped)
    return playtest


def _sheets(content: bytes, path: Path, options: Options) -> Iterator[tuple[str, list[SheetRow]]]:
    if content.startswith(_OLD_OFFICE):
        raise not_a_workbook(path)
    if not content.startswith(_ZIP):
        yield str(path), text_rows(decode(content, path), str(path), options.comma)
        return
    for name, rows in workbook_sheets(content, path):
        if all(len(row.filled) <= 1 for row in rows) and len({len(r.cells) for r in rows}) <= 2:
            # One column may be a stopwatch's text, pasted in.
            text = "\n".join("".join(row.cells) for row in rows)
            rows = text_rows(text, name, options.comma)
        yield name, rows


def _read_sheet(sheet: Sheet) -> None:
    skipped = sheet.playtest.skipped
    before = len(skipped)
    _join_units_to_header(sheet)
    for at in range(min(len(sheet.rows), TITLE_ROWS)):
        if kind := _kind_of_log(sheet.rows[at], sheet.rows[at + 1 : at + 4]):
            count = _LOG_READERS[kind](Log(sheet, at))
            break
    else:
        kind, count = SPINS, read_spins(sheet)
    skipped[before:] = sorted(skipped[before:])
    if count:
        sheet.playtest.sources.append(Source(sheet.name, kind, count))


def _join_units_to_header(sheet: Sheet) -> None:
    for at, (header, units) in enumerate(pairwise(sheet.rows[:TITLE_ROWS])):
        if len(header.filled) > 1 and headers.is_row_of_units(units):
            for column, heading in enumerate(header.cells):
                if (unit := units.cell(column).lower().strip("()[]")) in SECONDS_IN:
                    header.cells[column] = f"{headers.label(heading)} ({unit})"
            sheet.skip(sheet.rows.pop(at + 1), "the units of the header")
            return


def _kind_of_log(header: SheetRow, below: list[SheetRow]) -> str | None:
    roles = set(headers.roles(header))
    if len(roles) > 1 and "side" in roles and roles & {"number", "round", "target"}:
        return DURDLE_LOG
    moves = (MOVE.fullmatch(cell) for row in below for cell in row.cells)
    if "round" in roles and "player" not in roles and any(move and move[2] for move in moves):
        return DURDLE_LOG
    played = roles & {"caught", "winner"}
    if len(roles) > 1 and not played:
        counted = roles & {"cards", "flips"}
        if (counted and roles & {"row", "hands"}) or {"row", "hands"} <= roles:
            return TIMED_ROWS
        if "cards" in roles:
            return COUNTERMAND_LOG if "spin" in roles else TIMED_ROWS
    return COUNTERMAND_LOG if len(roles) > 1 and (played or "flips" in roles) else None


def _nothing_in(path: Path, playtest: Playtest, skipped_before: int) -> InputError:
    why = "".join(
        f" Line {skipped.line}, {quoted(skipped.text)}: {skipped.reason}."
        for skipped in playtest.skipped[skipped_before:][-2:]
        if skipped.reason != ABOVE_HEADER
    )
    return InputError(
        f"{path} holds no times and no filled-in log.{why} Write one spin time a line, such as "
        "9.4, or fill in a sheet from `balancelab fit --templates FOLDER`."
    )
