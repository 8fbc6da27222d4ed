"""Open each file, tell from its header which kind of log it is, and hand it to that reader."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from experiments.countermand.log import read_countermand_log, read_timed_rows
from experiments.countermand.spin_files import read_spins
from experiments.durdle.playtest import MOVE, read_durdle_log
from experiments.fitting import log
from experiments.fitting import sheet as headers
from experiments.fitting.cells import SECONDS_IN, as_seen
from experiments.fitting.log import LogSheet
from experiments.fitting.options import DoubtChoice, DoubtError, Options, reworded
from experiments.fitting.records import Playtest, Source
from experiments.fitting.sheet import MAX_BYTES, Sheet, SheetRow
from experiments.fitting.text_files import TITLE_ROWS, text_rows
from experiments.fitting.workbooks import is_workbook, workbook_sheets
from sim.errors import InputError, quoted
from sim.files import decode, read_bytes

SPINS, TIMED_ROWS = "spin", "timed row"
COUNTERMAND_LOG, DURDLE_LOG = "Countermand line", "Quick & Durdle play"

_LOG_READERS: dict[str, Callable[[LogSheet], int]] = {
    TIMED_ROWS: read_timed_rows,
    COUNTERMAND_LOG: read_countermand_log,
    DURDLE_LOG: read_durdle_log,
}
_QUESTIONS_AHEAD = 3  # how many further doubts a choice is followed through

Files = dict[bytes, Path]


def read_playtest(paths: Sequence[Path], options: Options) -> Playtest:
    """A `DoubtError` from here holds only choices that were tried and gave a sensible reading."""
    files: Files = {}
    for path in paths:
        content = read_bytes(path, MAX_BYTES)
        if content in files:
            raise InputError(f"{path} is the same as {files[content]}. Give each file once.")
        files[content] = path
    playtest = Playtest()
    try:
        _read_files(files, options, playtest)
    except InputError as error:
        problem = _narrowed(error, files, options) if isinstance(error, DoubtError) else error
        raise reworded(problem, "", playtest.skipped_in_words()) from None
    return playtest


def _narrowed(doubt: DoubtError, files: Files, options: Options, ahead: int = 0) -> InputError:
    """The doubt with its sensible choices alone, or a refusal if it has none."""
    sensible, remedy = [], doubt.remedy
    for choice in doubt.choices:
        if not _is_open(choice, options):
            continue
        answered, playtest = replace(options, **choice.options), Playtest()  # type: ignore[arg-type]
        try:
            _read_files(files, answered, playtest)
            if log.could_be_a_coin(playtest.spins):
                sensible.append(choice)
        except DoubtError as further:
            if ahead == _QUESTIONS_AHEAD or isinstance(
                _narrowed(further, files, answered, ahead + 1), DoubtError
            ):
                sensible.append(choice)
        except InputError as refusal:
            if choice == doubt.choices[0]:
                remedy = f"{choice.condition}, there is another fault. {refusal}"
        if sensible and ahead:
            break
    if sensible:
        return DoubtError(doubt.question, sensible)
    return InputError(f"{doubt.question} {remedy}".strip())


def _is_open(choice: DoubtChoice, options: Options) -> bool:
    """A choice may add to --same, but may not overturn any other answer."""
    return all(name == "same" or getattr(options, name) is None for name in choice.options)


def _read_files(files: Files, options: Options, playtest: Playtest) -> None:
    for nickname, name in options.nicknames().items():
        playtest.add_nickname(as_seen(nickname), as_seen(name))
    for content, path in files.items():
        sources = len(playtest.sources)
        for name, rows in _sheets(content, path, options):
            _read_sheet(Sheet(name, rows, options, playtest))
        if len(playtest.sources) == sources:
            raise InputError(
                f"{path} holds no times and no filled-in log. Write one spin time a line, such as "
                "9.4, or fill in a sheet from `balancelab fit --templates FOLDER`."
            )
    if options.column not in (None, "all") and not playtest.found_asked_column:
        known = ", ".join(map(quoted, list(dict.fromkeys(playtest.headings))[:12]))
        raise InputError(
            f"{', '.join(map(str, files.values()))}: --column {quoted(options.column)} names no "
            f"column of times. Give its number from 1, or its heading: {known or 'there is none'}."
        )


def _sheets(content: bytes, path: Path, options: Options) -> Iterator[tuple[str, list[SheetRow]]]:
    if not is_workbook(content):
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
    before, spins_before = len(skipped), len(sheet.playtest.spins)
    _join_units_to_header(sheet)
    for at in range(min(len(sheet.rows), TITLE_ROWS)):
        if kind := _kind_of_log(sheet.rows[at], sheet.rows[at + 1 : at + 4]):
            count = _LOG_READERS[kind](LogSheet(sheet, at))
            break
    else:
        kind, count = SPINS, read_spins(sheet)
    skipped[before:] = sorted(skipped[before:])
    log.check_losses(sheet, count)
    log.check_spins(sheet, sheet.playtest.spins[spins_before:])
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
