"""Which of a sheet's columns of numbers hold the times: as asked, as headed, or else ask."""

from collections.abc import Sequence

from experiments.fitting.doubts import DoubtChoice, DoubtError
from experiments.fitting.readers import headers
from experiments.fitting.readers.sheet import Sheet, SheetRow
from sim.errors import quoted

MOST_OFFERED = 6


def asked_column(sheet: Sheet, header: SheetRow, rows: Sequence[SheetRow]) -> int | None:
    """The column that --column names, if this sheet has it."""
    asked = sheet.options.column
    sheet.playtest.headings += header.filled
    if asked is None:
        return None
    found = [at for at, heading in enumerate(header.cells) if headers.is_called(heading, asked)]
    numbered = {str(number): at for number, at in enumerate(_as_counted(sheet, rows), 1)}
    column = numbered.get(asked, found[0] if found else None)
    sheet.playtest.found_asked_column |= column is not None
    return column


def surest(header: SheetRow, columns: Sequence[int]) -> list[int]:
    """The columns whose headings most surely name the times."""
    sureness = {column: headers.sureness(header.cell(column)) for column in columns}
    return [column for column in columns if sureness[column] == max(sureness.values())]


def which_column(
    sheet: Sheet, header: SheetRow, rows: Sequence[SheetRow], columns: Sequence[int], or_all: bool
) -> DoubtError:
    """The doubt to raise. With `or_all`, one choice is that every column holds spins."""
    counted = _as_counted(sheet, rows)
    shown, choices = [], []
    for column in columns[:MOST_OFFERED]:
        heading, number = header.cell(column), str(counted.index(column) + 1)
        is_unique = sum(headers.is_called(other, heading) for other in header.cells) == 1
        is_named = is_unique and heading[:1].isalpha() and heading.lower() != "all"
        name = quoted(heading) if is_named else f"column {number}"
        values = [row.cell(column) for row in rows if row.cell(column)][:3]
        shown.append(f"{name} ({', '.join(value[:20] for value in values)})")
        answer = heading if is_named else number
        choices.append(DoubtChoice(f"The times are in {name}", {"column": answer}))
    if or_all:
        choices.append(DoubtChoice("Each of them holds spins", {"column": "all"}))
    return sheet.doubt(f"the times could be in {' or '.join(shown)}.", choices)


def _as_counted(sheet: Sheet, rows: Sequence[SheetRow]) -> list[int]:
    """The columns as the user sees them: free text has none for a name that it does not hold."""
    columns = range(sheet.width)
    if any(row.is_free_text for row in sheet.rows):
        return [column for column in columns if any(row.cell(column) for row in rows)]
    return list(columns)
