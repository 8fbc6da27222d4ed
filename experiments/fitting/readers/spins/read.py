"""A sheet of spin times: one list, or a column for each player or coin."""

import re
from collections import defaultdict

from experiments.fitting.readers import headers
from experiments.fitting.readers.durations import DAY, is_duration, seconds
from experiments.fitting.readers.logs.log import (
    LONGEST,
    UnreadableError,
    check_width,
    is_ditto,
    timed,
)
from experiments.fitting.readers.sheet import Sheet, SheetRow
from experiments.fitting.readers.spins.columns import SpinColumns, find_columns
from experiments.fitting.readers.spins.doubts import (
    summary_at_the_end,
    without_pauses,
    without_running_totals,
)
from experiments.fitting.readers.spins.rows import COIN_WORDS, header_and_body, rows_with_times
from experiments.fitting.records import Spin
from sim.errors import quoted

_NUMBERED = re.compile(r"(?:(?:spin|trial|try|attempt|run|time|lap|column|#) ?#? ?)?\d+", re.I)


def read_spins(sheet: Sheet) -> int:
    header, body = header_and_body(sheet)
    rows, sections = rows_with_times(sheet, header, body)
    if not rows:
        return 0
    columns = find_columns(sheet, header, rows)
    if columns.times and len(header.filled) > 1:
        for row in rows:
            check_width(sheet, header, row)
    rows = _without_unlabelled_summary(sheet, rows, columns)
    lists = _lists(sheet, header, rows, columns, sections)
    place = {row.line: at for at, row in enumerate(columns.in_order)}
    spins = []
    for column, listed in lists.items():
        listed.sort(key=lambda spin: place[spin.line])
        if not columns.beside_totals:
            are_totals = headers.role(header.cell(column)) == "total"
            listed = without_running_totals(sheet, listed, are_totals)
        if len({spin.player for spin in listed}) == 1:  # else they may differ by taking turns
            listed = without_pauses(sheet, listed)
        spins += listed
    if len(lists) > 1:
        spins.sort(key=lambda spin: place[spin.line])
    for spin in spins:
        if spin.seconds > LONGEST:
            raise sheet.refusal(
                f"a spin of {spin.seconds:g} seconds is past the limit of {LONGEST:g}. Correct it "
                "or, if the times are milliseconds, head their column 'Spin (ms)'.",
                SheetRow(spin.line, []),
            )
    sheet.playtest.spins += spins
    return len(spins)


def _without_unlabelled_summary(
    sheet: Sheet, rows: list[SheetRow], columns: SpinColumns
) -> list[SheetRow]:
    if len(rows) < 4 or not columns.times:
        return rows
    *others, last = rows
    labels = [column for column in (columns.counter, columns.player) if column is not None]
    set_apart = last.line - others[-1].line > others[1].line - others[0].line or any(
        not last.cell(column) and all(row.cell(column) for row in others) for column in labels
    )
    in_several = sum(is_duration(last.cell(column)) for column in columns.times) > 1
    verdicts = set()
    for column in columns.times:
        cells = [row.cell(column) for row in rows if is_duration(row.cell(column))]
        if is_duration(last.cell(column)):
            times = [
                float(seconds(cell, 1, sheet.options.colon or "minutes") or 0) for cell in cells
            ]
            verdicts.add(summary_at_the_end(cells, times, set_apart or in_several))
    if len(verdicts) == 1 and (verdict := verdicts.pop()):
        sheet.skip(last, f"the {verdict} of the lines above")
        return others
    return rows


def _lists(
    sheet: Sheet,
    header: SheetRow,
    rows: list[SheetRow],
    columns: SpinColumns,
    sections: dict[int, str],
) -> dict[int, list[Spin]]:
    """The spins of each named column, or all as one list if the columns have no names."""
    names = {column: _column_name(header, column, columns) for column in columns.times}
    in_rows = {row.cell(columns.player) for row in rows}
    unsure = {*names.values(), *sections.values()} - {""}
    if headers.role(header.cell(columns.player)) != "player":
        unsure |= in_rows - {""}
    are_coins = columns.coin is None and _are_coins(sheet, unsure)

    lists = defaultdict(list)
    above = {columns.player: "", columns.coin: ""}
    for row in rows:
        for column in above:
            above[column] = above[column] if is_ditto(row.cell(column)) else row.cell(column)
        if all(row.cell(column) in ("", "-") for column in columns.times):
            sheet.skip(row, "no time on this line")
        for column in columns.times:
            if row.cell(column) in ("", "-"):
                continue
            try:
                time = timed(sheet, row, row.cell(column), headers.unit(header.cell(column)), DAY)
            except UnreadableError as reason:
                sheet.skip(row, str(reason))
                continue
            player, coin = above[columns.player], above[columns.coin]
            for name in filter(None, (player, names[column], sections.get(row.line))):
                if are_coins and name in unsure:
                    player, coin = "" if name == player else player, name
                elif not player:
                    player = name
            player, coin = map(sheet.playtest.name, (player, coin))
            spin = Spin(time, player, coin, sheet.name, row.line)
            lists[column if names[column] else columns.times[0]].append(spin)
    return lists


def _column_name(header: SheetRow, column: int, columns: SpinColumns) -> str:
    heading = headers.label(header.cell(column))
    if headers.role(heading) or _NUMBERED.fullmatch(heading):
        return ""
    return heading if len(columns.times) > 1 else ""


def _are_coins(sheet: Sheet, names: set[str]) -> bool:
    """Names that no heading explains are coins if they sound like it, or if --coin picks one."""
    picked = (sheet.options.coin or "").casefold()
    if any(COIN_WORDS.search(name) or name.casefold() == picked for name in names):
        return True
    if len(names) > 1:
        listed = ", ".join(map(quoted, sorted(names)[:6]))
        sheet.note(f"{listed} are read as players. If they are coins, pick one with --coin NAME.")
    return False
