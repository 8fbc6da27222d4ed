"""A sheet of spin times: one list, or a column for each player or coin."""

import re
from collections import defaultdict

from experiments.fitting.readers import headers
from experiments.fitting.readers.durations import DAY, is_duration, seconds
from experiments.fitting.readers.log import (
    LONGEST,
    UnreadableError,
    check_width,
    is_blank,
    is_ditto,
    second_table,
    timed,
)
from experiments.fitting.readers.sheet import ABOVE_HEADER, Row, Sheet, tidy_row
from experiments.fitting.readers.spin_columns import SpinColumns, find_columns
from experiments.fitting.readers.spin_doubts import (
    summary_at_the_end,
    without_pauses,
    without_running_totals,
)
from experiments.fitting.readers.text import TITLE_ROWS
from experiments.fitting.records import Spin
from sim.errors import quoted

_COIN = re.compile(
    r"\$\d|\d ?\$|[\N{EURO SIGN}\N{POUND SIGN}\N{CENT SIGN}]|\b\d+ ?[pc]\b|coin|"
    r"\b(?:chip|token|quarter|dime|nickel|penny|pence|cent|euro|pound|dollar|loonie|toonie|yen|"
    r"franc|krone|krona|peso|rupee|washer)s?\b",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"(?:(?:spin|trial|try|attempt|run|time|lap|column|#) ?#? ?)?\d+", re.I)


def read_spins(sheet: Sheet) -> int:
    header, body = _header_and_body(sheet)
    rows, sections = _rows_with_times(sheet, header, body)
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
                Row(spin.line, []),
            )
    sheet.playtest.spins += spins
    return len(spins)


def _has_time(row: Row) -> bool:
    return any(map(is_duration, row.filled))


def _header_and_body(sheet: Sheet) -> tuple[Row, list[Row]]:
    rows = sheet.rows
    at = _header_at(rows[:TITLE_ROWS])
    if at is None:
        return Row(0, []), rows
    for row in rows[:at]:
        sheet.skip(row, ABOVE_HEADER)
    return rows[at], _filled_down(rows[at], rows[at + 1 :])


def _filled_down(header: Row, body: list[Row]) -> list[Row]:
    """A name holds for the lines below it, even if its own line has no time."""
    named = headers.roles(header)
    above = {named[role]: "" for role in ("player", "coin") if role in named}
    summaries = headers.summary_lines(body)
    filled = []
    for row in body:
        cells = row.cells + [""] * (len(header.cells) - len(row.cells))
        is_remark = len(row.filled) == 1 and not _could_be_a_name(row.filled[0])
        for column in above if row.line not in summaries else ():
            if is_ditto(cells[column]) and _has_time(row):
                cells[column] = above[column]
            elif cells[column] and not is_remark and not headers.role(cells[column]):
                above[column] = cells[column]
        filled.append(tidy_row(row.line, cells))
    return filled


def _header_at(rows: list[Row]) -> int | None:
    """The last line of words that stands over the times of the line below it."""
    found, known = None, False
    for at, row in enumerate(rows):
        below = [r for r in rows[at + 1 : at + 4] if _has_time(r)]
        numbered = row.filled[1:] == [str(n) for n in range(1, len(row.filled))] and row.filled[2:]
        if _has_time(row) and not (numbered and headers.role(row.filled[0])):
            if at >= 4 or known:  # a title such as "Session, 3" stands only at the very top
                break
            continue
        named = bool(set(headers.roles(row)) & {"spin", "seconds", "player", "coin"})
        timed_columns = {c for r in below for c, cell in enumerate(r.cells) if is_duration(cell)}
        covered = [column for column in timed_columns if row.cell(column)]
        above = [r for r in rows[:at] if _has_time(r)]
        if not below and named:
            found = at if found is None and not above else found
        elif covered and 2 * len(covered) >= len(timed_columns) and covered != [0] * len(row.cells):
            if not above or (named and not known) or all(_is_title(r, below) for r in above):
                found, known = at, named
        elif covered and named and not above:
            found, known = at, named
    return found


def _is_title(row: Row, records: list[Row]) -> bool:
    return not is_duration(row.filled[0]) and all(is_duration(r.filled[0]) for r in records)


def _rows_with_times(
    sheet: Sheet, header: Row, body: list[Row]
) -> tuple[list[Row], dict[int, str]]:
    """The rows that hold times, and for each line the heading of its block, if there are blocks."""
    summaries = headers.summary_lines(body)
    rows: list[Row] = []
    blocks: dict[int, str] = {}
    heading = ""
    for row in body:
        if row.line in summaries:
            sheet.skip(row, "a summary of the other lines")
        elif _has_time(row) or "dud" in map(str.lower, row.filled):
            rows.append(row)
            blocks[row.line] = heading
        elif [c.casefold() for c in row.cells] == [c.casefold() for c in header.cells]:
            sheet.skip(row, "the header again")
        elif rows and len(row.filled) > 1 and _heads_columns(row, header, rows[-1]):
            raise second_table(sheet, row)
        else:
            wordy = any(map(str.isalpha, "".join(row.cells)))
            sheet.skip(row, "a heading, a total or a remark" if wordy else "not a time")
            if len(row.filled) == 1 and _could_be_a_name(row.filled[0]):
                heading = headers.label(row.filled[0])
    names = set(blocks.values())
    # With the first block unnamed, words further down are remarks, unless they name a coin.
    has_coin = any(_COIN.search(name) and len(name.split()) < 3 for name in names)
    headed = len(names) > 1 and ("" not in names or has_coin)
    return rows, {line: name or "the first" for line, name in blocks.items()} if headed else {}


def _heads_columns(row: Row, header: Row, above: Row) -> bool:
    under = [row.cell(column) for column, cell in enumerate(above.cells) if is_duration(cell)]
    return bool(header.cells) and len(under) > 1 and all(map(_could_be_a_name, under))


def _could_be_a_name(text: str) -> bool:
    plain = len(text.split()) <= 3 and not is_blank(text) and not headers.role(text)
    return plain and (text[0].isalpha() or bool(_COIN.search(text)))


def _without_unlabelled_summary(sheet: Sheet, rows: list[Row], columns: SpinColumns) -> list[Row]:
    if len(rows) < 4 or not columns.times:
        return rows
    *others, last = rows
    labels = [column for column in (columns.counter, columns.player) if column is not None]
    set_apart = last.line - others[-1].line > others[1].line - others[0].line or any(
        not last.cell(column) and all(row.cell(column) for row in others) for column in labels
    )
    verdicts = set()
    for column in columns.times:
        cells = [row.cell(column) for row in rows if is_duration(row.cell(column))]
        if is_duration(last.cell(column)):
            times = [
                float(seconds(cell, 1, sheet.options.colon or "minutes") or 0) for cell in cells
            ]
            verdicts.add(summary_at_the_end(cells, times, set_apart or len(columns.times) > 1))
    if len(verdicts) == 1 and (verdict := verdicts.pop()):
        sheet.skip(last, f"the {verdict} of the lines above")
        return others
    return rows


def _lists(
    sheet: Sheet, header: Row, rows: list[Row], columns: SpinColumns, sections: dict[int, str]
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
            who = map(sheet.playtest.name, (player, coin))
            spin = Spin(time, next(who), next(who), sheet.name, row.line)
            lists[column if names[column] else columns.times[0]].append(spin)
    return lists


def _column_name(header: Row, column: int, columns: SpinColumns) -> str:
    heading = headers.label(header.cell(column))
    if headers.role(heading) or _NUMBERED.fullmatch(heading):
        return ""
    return heading if len(columns.times) > 1 else ""


def _are_coins(sheet: Sheet, names: set[str]) -> bool:
    """Names that no heading explains are coins if they sound like it, or if --coin picks one."""
    picked = (sheet.options.coin or "").casefold()
    if any(_COIN.search(name) or name.casefold() == picked for name in names):
        return True
    if len(names) > 1:
        listed = ", ".join(map(quoted, sorted(names)[:6]))
        sheet.note(f"{listed} are read as players. If they are coins, pick one with --coin NAME.")
    return False
