"""Which rows of a sheet hold spins, and which are its title, its header and its remarks."""

import re
from collections.abc import Iterable

from experiments.fitting.readers import headers
from experiments.fitting.readers.cells import is_blank, is_date, is_ditto
from experiments.fitting.readers.durations import is_duration
from experiments.fitting.readers.formats.text import TITLE_ROWS
from experiments.fitting.readers.sheet import Sheet, SheetRow, tidy_row
from experiments.fitting.records import ABOVE_HEADER

COIN_WORDS = re.compile(
    r"\$\d|\d ?\$|[\N{EURO SIGN}\N{POUND SIGN}\N{CENT SIGN}]|\b\d+ ?[pc]\b|coin|"
    r"\b(?:chip|token|quarter|dime|nickel|penny|pence|cent|euro|pound|dollar|loonie|toonie|yen|"
    r"franc|krone|krona|peso|rupee|washer)s?\b",
    re.IGNORECASE,
)


def names_a_coin(sheet: Sheet, names: Iterable[str]) -> bool:
    """Whether one of the names sounds like a coin, or is the one that --coin picks."""
    picked = (sheet.options.coin or "").casefold()
    return any(COIN_WORDS.search(name) or name.casefold() == picked for name in names if name)


def _has_time(row: SheetRow) -> bool:
    is_dud = "dud" in map(str.lower, row.filled) and not _names_columns(row)
    return is_dud or any(map(is_duration, row.filled))


def header_and_body(sheet: Sheet) -> tuple[SheetRow, list[SheetRow]]:
    rows = sheet.rows
    at = _header_at(rows[:TITLE_ROWS])
    if at is None:
        return SheetRow(0, []), rows
    for row in rows[:at]:
        sheet.skip(row, ABOVE_HEADER)
    return rows[at], _filled_down(rows[at], rows[at + 1 :])


def _filled_down(header: SheetRow, body: list[SheetRow]) -> list[SheetRow]:
    """A name holds for the lines below it, even if its own line has no time."""
    named = headers.roles(header)
    above = {named[role]: "" for role in ("player", "coin") if role in named}
    summaries = headers.summary_lines(body)
    filled = []
    for row in body:
        cells = row.cells + [""] * (len(header.cells) - len(row.cells))
        is_remark = len(row.filled) == 1 and not _could_be_a_name(row.filled[0])
        carried = [] if row.line in summaries else list(above)
        for column in carried:
            if is_ditto(cells[column]) and _has_time(row):
                cells[column] = above[column]
            elif cells[column] and not is_remark and not headers.role(cells[column]):
                above[column] = cells[column]
        filled.append(tidy_row(row.line, cells))
    return filled


def _header_at(rows: list[SheetRow]) -> int | None:
    """Of the lines of words above the first record, the one that best stands over its times."""
    records = [at for at, row in enumerate(rows) if _has_time(row) and not _counts_columns(row)]
    while len(records) > 1 and _is_title(rows, records[0], records[1]):
        del records[0]
    first = records[0] if records else len(rows)
    below = [rows[at] for at in records[:3]]
    timed = {column for row in below for column, cell in enumerate(row.cells) if is_duration(cell)}
    covered = [sum(bool(row.cell(column)) for column in timed) for row in rows[:first]]
    over = [
        at
        for at, row in enumerate(rows[:first])
        if 2 * covered[at] >= len(timed) and (len(row.cells) > 1 or _names_columns(row))
    ]
    return max(over, key=lambda at: (covered[at], _names_columns(rows[at]), at), default=None)


def _names_columns(row: SheetRow) -> bool:
    return bool(headers.roles(row).keys() & {"spin", "seconds", "player", "coin"})


def _counts_columns(row: SheetRow) -> bool:
    """A header such as Player, 1, 2, 3."""
    name, *numbers = row.filled
    counted = numbers == [str(number) for number in range(1, len(numbers) + 1)]
    return counted and len(numbers) > 1 and headers.role(name) is not None


def _is_title(rows: list[SheetRow], at: int, next_record: int) -> bool:
    """A line such as 'Session, 3' at the very top, with a header still to come."""
    if at > 2 or is_duration(rows[at].filled[0]) or any(map(_names_columns, rows[:at])):
        return False
    between = rows[at + 1 : next_record]
    unlike = is_duration(rows[next_record].filled[0])
    return any(_names_columns(row) or (unlike and len(row.filled) > 1) for row in between)


def rows_with_times(
    sheet: Sheet, header: SheetRow, body: list[SheetRow]
) -> tuple[list[SheetRow], dict[int, str]]:
    """The rows that hold times, and for each line the heading of its block, if there are blocks."""
    summaries = headers.summary_lines(body)
    rows: list[SheetRow] = []
    blocks: dict[int, str] = {}
    heading = ""
    for row in body:
        if row.line in summaries:
            sheet.skip(row, "a summary of the other lines")
        elif _has_time(row):
            rows.append(row)
            blocks[row.line] = heading
        elif [c.casefold() for c in row.cells] == [c.casefold() for c in header.cells]:
            sheet.skip(row, "the header again")
        elif rows and len(row.filled) > 1 and _heads_columns(row, header, rows[-1]):
            raise sheet.second_table(row)
        elif _was_meant_as_a_time(row, header):
            sheet.lose(row, "not a time")
        else:
            sheet.skip(row, "a heading, a total or a remark")
            if len(row.filled) == 1 and _could_be_a_name(row.filled[0]):
                heading = headers.label(row.filled[0])
    names = set(blocks.values())
    # With the first block unnamed, words further down are remarks, unless they name a coin.
    has_coin = any(COIN_WORDS.search(name) and len(name.split()) < 3 for name in names)
    headed = len(names) > 1 and ("" not in names or has_coin)
    return rows, {line: name or "the first" for line, name in blocks.items()} if headed else {}


def _was_meant_as_a_time(row: SheetRow, header: SheetRow) -> bool:
    cells = [cell for at, cell in enumerate(row.cells) if not _is_label(header.cell(at))]
    first = row.filled[0]
    if headers.opens_as_a_summary(first) or (len(row.filled) == 1 and COIN_WORDS.search(first)):
        return False
    return any(is_date(cell) or re.search(r"^\W?\d|\d[.,:]\d", cell) for cell in cells)


def _is_label(heading: str) -> bool:
    return headers.role(heading) in ("player", "coin", "aside")


def _heads_columns(row: SheetRow, header: SheetRow, above: SheetRow) -> bool:
    under = [row.cell(column) for column, cell in enumerate(above.cells) if is_duration(cell)]
    return bool(header.cells) and len(under) > 1 and all(map(_could_be_a_name, under))


def _could_be_a_name(text: str) -> bool:
    plain = len(text.split()) <= 3 and not is_blank(text) and not headers.role(text)
    return plain and (text[0].isalpha() or bool(COIN_WORDS.search(text)))
