"""A sheet of spin times: one list, or a column for each player or coin."""

from collections import defaultdict

from experiments.countermand.spin_columns import (
    SpinColumns,
    find_columns,
    header_and_body,
    names_a_coin,
    note_lap_left_running,
    rows_with_times,
    spinner_of,
    unlabelled_summary,
    without_pauses,
    without_running_totals,
)
from experiments.fitting import sheet as headers
from experiments.fitting.cells import UnreadableError, is_ditto, is_duration, whole
from experiments.fitting.records import TimedSpin
from experiments.fitting.sheet import MAX_ROWS, Sheet, SheetRow
from sim.errors import quoted


def read_spins(sheet: Sheet) -> int:
    header, body = header_and_body(sheet)
    rows, sections = rows_with_times(sheet, header, body)
    if not rows:
        return 0
    columns = find_columns(sheet, header, rows)
    if columns.times and len(header.filled) > 1:
        for row in rows:
            sheet.check_width(header, row)
    rows = _without_unlabelled_summary(sheet, rows, columns)
    lists = _lists(sheet, header, rows, columns, sections)
    place = {row.line: at for at, row in enumerate(columns.in_order)}
    spins = []
    for column, listed in lists.items():
        listed.sort(key=lambda spin: place[spin.line])
        if columns.tally is not None:
            spins += _tallied(sheet, listed, rows, columns.tally)
            continue
        if not columns.beside_totals:
            are_totals = headers.role(header.cell(column)) == "total"
            listed = without_running_totals(sheet, listed, are_totals)
        if len({spin.player for spin in listed}) == 1:  # else they may differ by taking turns
            listed = without_pauses(sheet, listed)
            is_numbered = columns.counter is not None or columns.beside_totals
            if is_numbered or ":" in rows[-1].cell(column):
                note_lap_left_running(sheet, listed, is_numbered)
        spins += listed
    if len(lists) > 1:
        spins.sort(key=lambda spin: place[spin.line])
    sheet.playtest.spins += spins
    return len(spins)


def _tallied(
    sheet: Sheet, spins: list[TimedSpin], rows: list[SheetRow], tally: int
) -> list[TimedSpin]:
    counts = {row.line: whole(row.cell(tally) or "0", "count") for row in rows}
    if sum(counts.values()) > MAX_ROWS:
        raise sheet.refusal(f"the counts add up to over {MAX_ROWS:,} spins. Correct them.")
    sheet.note(
        "this is read as a tally, where each line says how many spins lasted so long. If each "
        "line is one spin, add --times each."
    )
    return [spin for spin in spins for _ in range(counts[spin.line])]


def _without_unlabelled_summary(
    sheet: Sheet, rows: list[SheetRow], columns: SpinColumns
) -> list[SheetRow]:
    """Without a total or an average that stands last or first, with no word to say so."""
    if len(rows) <= 3 or columns.tally is not None:
        return rows
    labels = [column for column in (columns.counter, columns.player) if column is not None]
    for ordered in (rows, rows[::-1]):
        *others, end = ordered
        timed = [column for column in columns.times if is_duration(end.cell(column))]
        set_apart = (
            abs(end.line - others[-1].line) > abs(others[1].line - others[0].line)
            or any(not end.cell(c) and all(row.cell(c) for row in others) for c in labels)
            or sum(not end.cell(column).isdigit() for column in timed) > 1
        )
        verdicts = set()
        for column in timed:
            cells = [row.cell(column) for row in others if is_duration(row.cell(column))]
            verdicts.add(
                unlabelled_summary(end.cell(column), cells, set_apart, sheet.options.colon)
            )
        if verdicts == {"total"} or (verdicts == {"average"} and ordered is rows):
            verdict = verdicts.pop()
            sheet.skip(end, f"the {verdict} of the other lines")
            sheet.note(f"line {end.line} is the {verdict} of the other times, and is left out.")
            return [row for row in rows if row is not end]
    return rows


def _lists(
    sheet: Sheet,
    header: SheetRow,
    rows: list[SheetRow],
    columns: SpinColumns,
    sections: dict[int, str],
) -> dict[int, list[TimedSpin]]:
    """The spins of each named column, or all as one list if the columns have no names."""
    names = {column: spinner_of(header.cell(column)) for column in columns.times}
    if len(names) == 1:
        names = dict.fromkeys(names, "")
    in_rows = {row.cell(columns.player) for row in rows}
    unsure = {*names.values(), *sections.values()} - {""}
    if headers.role(header.cell(columns.player)) != "player":
        unsure |= in_rows - {""}
    are_coins = columns.coin is None and _are_coins(sheet, unsure)

    lists = defaultdict(list)
    above = {columns.player: "", columns.coin: ""}
    for row in rows:
        for column in above:
            if not is_ditto(row.cell(column)):
                above[column] = row.cell(column)
        if not columns.times:
            sheet.lose(row, "no time on this line")
        elif all(row.cell(column) in ("", "-") for column in columns.times):
            sheet.skip(row, "no time on this line")
        for column in columns.times:
            if row.cell(column) in ("", "-"):
                continue
            try:
                time = sheet.seconds(row, row.cell(column), headers.unit(header.cell(column)) or 1)
            except UnreadableError as reason:
                if any(map(str.isdigit, row.cell(column))):
                    sheet.lose(row, str(reason))
                else:
                    sheet.skip(row, str(reason))
                continue
            player, coin = above[columns.player], above[columns.coin]
            for name in filter(None, (player, names[column], sections.get(row.line))):
                if are_coins and name in unsure:
                    coin = name
                    if name == player:
                        player = ""
                elif not player:
                    player = name
            player, coin = map(sheet.playtest.name, (player, coin))
            spin = TimedSpin(time, player, coin, sheet.name, row.line)
            lists[column if names[column] else columns.times[0]].append(spin)
    return lists


def _are_coins(sheet: Sheet, names: set[str]) -> bool:
    """Names that no heading explains are coins if they sound like it, or if --coin picks one."""
    if names_a_coin(sheet, names):
        return True
    if len(names) > 1:
        listed = ", ".join(map(quoted, sorted(names)[:6]))
        sheet.note(f"{listed} are read as players. If they are coins, pick one with --coin NAME.")
    return False
