import datetime
import io
import zipfile
from pathlib import Path

import openpyxl
import pytest

from sim.errors import InputError

THREE = [9.41, 4.10, 11.02]


def workbook(*sheets, number_format=None, cells=()):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        for cell in sheet["A"] if number_format else ():
            cell.number_format = number_format
    for place in cells:
        sheet[place] = 1
    book.save(file := io.BytesIO())
    return file.getvalue()


def times(playtest):
    return [spin.seconds for spin in playtest.spins]


@pytest.mark.parametrize("number_format", ["General", "mm:ss.00", "[h]:mm:ss.00"])
def test_times_stored_as_fractions_of_a_day(read, number_format):
    rows = [["Spin"], *([time / 86_400] for time in THREE)]
    assert times(read(workbook(rows, number_format=number_format))) == THREE


def test_lines_are_numbered_as_the_spreadsheet_shows_them(read):
    rows = [[], [None, "Friday"], [], [None, "No", "Spin"], [None, 1, 9.41], [None, 2, "4,10"]]
    playtest = read(workbook([*rows, [None, 3, 11.02], [None, "Average", 8.18]]))
    assert times(playtest) == THREE
    assert [skipped.line for skipped in playtest.skipped] == [2, 8]


def test_a_typed_colon_that_the_spreadsheet_took_for_hours_is_a_doubt(read):
    content = workbook([[datetime.time(9, 41)], [datetime.time(4, 10)]])
    with pytest.raises(InputError, match="--colon"):
        read(content)
    assert times(read(content, colon="decimal")) == [9.41, 4.1]


def test_hundredths_that_the_spreadsheet_took_for_seconds_are_the_same_doubt(read):
    content = workbook(
        [[datetime.time(0, 9, 41)], [datetime.time(0, 4, 10)], [datetime.time(0, 8)]]
    )
    with pytest.raises(InputError, match="--colon decimal"):
        read(content)
    assert times(read(content, colon="decimal")) == [9.41, 4.1, 8]


def test_whole_seconds_that_the_spreadsheet_took_for_minutes(read):
    assert times(read(workbook([[datetime.time(0, 9)], [datetime.time(0, 7)]]))) == [9, 7]


@pytest.mark.parametrize(
    ("clocks", "minutes"),
    [
        ([(0, 7, 0), (0, 2, 45)], [7, 2.75]),
        ([(0, 7, 0), (0, 14, 0)], [7, 14]),
        ([(1, 5, 0), (0, 50, 30)], [65, 50.5]),
        ([(7, 0), (2, 45), (0, 45)], [7, 2.75, 0.75]),  # typed as 7:00, 2:45 and 0:45
    ],
)
def test_typed_lengths_of_games(read, clocks, minutes):
    rows = [["First", "Winner", "Minutes"], *(["A", "B", datetime.time(*c)] for c in clocks)]
    assert [game.minutes for game in read(workbook(rows)).games] == minutes


def test_times_that_became_dates_are_refused(read):
    rows = [["Spin (s)"], [datetime.date(2026, 6, 8)], [7], [datetime.date(2026, 3, 10)]]
    with pytest.raises(InputError, match=r"makes dates.*lines were skipped, such as line 2"):
        read(workbook(rows))


def test_pasted_laps(read):
    rows = [["Lap times:"], ["1. 0 09.41"], ["2. 0 04.10"], ["3. 0 11.02"]]
    assert times(read(workbook(rows))) == THREE


def test_every_sheet_is_read(read):
    flips = [["Player", "Row", "Hands", "Cards", "Seconds"], ["A", "near", 1, 10, 8]]
    playtest = read(workbook([["Read me"]], [[time] for time in THREE], flips, []))
    assert (times(playtest), len(playtest.timed_rows)) == (THREE, 1)


def test_one_far_cell_is_refused_before_it_fills_memory(read):
    with pytest.raises(InputError, match="past the limit"):
        read(workbook([[9.4]], cells=["XFD1048576"]))


def test_formatting_far_from_the_data_is_harmless(read):
    book = openpyxl.load_workbook(io.BytesIO(workbook([[time] for time in THREE])))
    book.active["XFD1048576"].number_format = "0.00"
    book.save(file := io.BytesIO())
    assert times(read(file.getvalue())) == THREE


def test_a_workbook_that_unpacks_to_too_much_is_refused(read):
    file = io.BytesIO(workbook([[9.4]]))
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings2.xml", b" " * 31_000_000)
    with pytest.raises(InputError, match="unpacked"):
        read(file.getvalue())


@pytest.mark.parametrize("content", [b"PK\x03\x04 cut off", b"\xd0\xcf\x11\xe0 an old xls"])
def test_what_is_not_a_workbook_is_named(read, content):
    with pytest.raises(InputError, match="save it as xlsx or CSV"):
        read(content)


def ods(*rows):
    """Each row is a number of repeats, and the XML of its cells."""
    space = "urn:oasis:names:tc:opendocument:xmlns"
    names = " ".join(
        f'xmlns:{n}="{space}:{n}:1.0"' for n in ("office", "table", "text", "manifest")
    )
    row = '<table:table-row table:number-rows-repeated="{}">{}</table:table-row>'
    table = f'<table:table table:name="S">{"".join(row.format(*r) for r in rows)}</table:table>'
    body = f"<office:body><office:spreadsheet>{table}</office:spreadsheet></office:body>"
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", f"<manifest:manifest {names}/>")
        content = f"<office:document-content {names}>{body}</office:document-content>"
        archive.writestr("content.xml", content)
    return file.getvalue()


def ods_cell(value, repeats=1):
    typed = f'office:value-type="float" office:value="{value}"' if value else ""
    return f'<table:table-cell table:number-columns-repeated="{repeats}" {typed}/>'


def test_an_ods_sheet_with_the_blanks_that_libreoffice_pads_it_with(read):
    rows = [(1, ods_cell(time) + ods_cell(None, 16_383)) for time in THREE]
    assert times(read(ods(*rows, (1_048_573, ods_cell(None, 16_384))))) == THREE


def test_an_ods_cell_that_repeats_past_the_limit_is_refused(read):
    with pytest.raises(InputError, match="past the limit"):
        read(ods((40_000, ods_cell(9.4, 199))))


def test_an_xls_workbook(read):
    assert times(read((Path(__file__).parent / "three-spins.xls").read_bytes())) == THREE


def test_an_error_in_a_cell_is_a_line_with_no_time(read):
    rows = [
        ["Player", "Spin"],
        ["A", 9.41],
        ["A", "#VALUE!"],
        ["A", 4.1],
        ["A", "#DIV/0!"],
        ["A", 11.02],
    ]
    for content in (workbook(rows), "\n".join(f"{who},{time}" for who, time in rows)):
        playtest = read(content)
        assert times(playtest) == THREE
        assert [line.reason for line in playtest.skipped] == ["no time on this line"] * 2
