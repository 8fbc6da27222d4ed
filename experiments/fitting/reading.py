"""Open each file, hand each sheet to its game's reader, and try the answers to any doubt."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median

from experiments.core.games import game_module
from experiments.fitting.cells import as_seen, is_date
from experiments.fitting.log import Log
from experiments.fitting.options import PILED, DoubtError, Options, reworded
from experiments.fitting.records import Playtest, Source, grouped
from experiments.fitting.sheet import Row
from experiments.fitting.text_files import text_rows
from experiments.fitting.workbooks import is_workbook, workbook_sheets
from sim.errors import InputError, quoted
from sim.files import decode, read_bytes
from sim.games import GAMES

MAX_BYTES = 5_000_000
MOST_LOST = 0.25  # of the lines that were meant as records
QUESTIONS_AHEAD = 3  # how many further doubts a choice is followed through
USUAL_SPIN = (2, 40)  # seconds; an answer that gives another is not offered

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
    """Try each choice. Return the doubt with those that work, or a refusal if none does."""
    sensible, remedy = [], doubt.remedy
    for choice in doubt.choices:
        if any(name not in PILED and getattr(options, name) for name in choice.options):
            continue  # it would overturn an earlier answer
        answered, playtest = replace(options, **choice.options), Playtest()  # type: ignore[arg-type]
        try:
            _read_files(files, answered, playtest)
            if _could_be_a_coin(playtest):
                sensible.append(choice)
        except DoubtError as further:
            if ahead == QUESTIONS_AHEAD or isinstance(
                _narrowed(further, files, answered, ahead + 1), DoubtError
            ):
                sensible.append(choice)
        except InputError as refusal:
            if choice == doubt.choices[0] and not choice.options.keys() & {"role", "strike"}:
                remedy = f"{choice.condition}, there is another fault. {refusal}"
        if sensible and ahead:
            break
    if sensible:
        return DoubtError(doubt.question, sensible)
    return InputError(doubt.question, remedy=remedy)


def _could_be_a_coin(playtest: Playtest) -> bool:
    return all(
        USUAL_SPIN[0] <= median(spin.seconds for spin in spins) <= USUAL_SPIN[1]
        and (len(spins) < 4 or max(spins).seconds > 1.1 * min(spins).seconds)  # else times of day
        for spins in grouped(playtest.spins, "file").values()
    )


def _read_files(files: Files, options: Options, playtest: Playtest) -> None:
    for nickname, name in options.nicknames.items():
        playtest.add_nickname(as_seen(nickname), as_seen(name))
    for content, path in files.items():
        before = len(playtest.sources)
        for name, rows in _sheets(content, path, options):
            _read_sheet(name, rows, options, playtest)
        if len(playtest.sources) == before:
            raise InputError(
                f"{path} holds no times and no filled-in log. Write one spin time a line, such as "
                "9.4, or fill in a sheet from `balancelab fit --templates FOLDER`."
            )
    _refuse_unused_answers(", ".join(map(str, files.values())), options, playtest)


def _refuse_unused_answers(files: str, options: Options, playtest: Playtest) -> None:
    asked = {role: name for role, name in options.roles.items() if name.lower() != "none"}
    if options.column not in (None, "all"):
        asked["the times"] = options.column
    for answer in asked.keys() - playtest.answers_used:
        known = ", ".join(map(quoted, list(dict.fromkeys(playtest.headings))[:24]))
        raise InputError(
            f"{files}: {quoted(asked[answer])} names no column that this kind of log can use for "
            f"{answer}. Give its number from 1, or its heading: {known or 'there is none'}."
        )
    for answer in options.struck.keys() - playtest.answers_used:
        raise InputError(f"{files}: there is no record to strike out at {quoted(answer)}.")


def _sheets(content: bytes, path: Path, options: Options) -> Iterator[tuple[str, list[Row]]]:
    if not is_workbook(content):
        yield str(path), text_rows(decode(content, path), str(path), options.comma)
        return
    for name, rows in workbook_sheets(content, path):
        if all(len(row.filled) <= 1 for row in rows) and len({len(r.cells) for r in rows}) <= 2:
            # One column may be a stopwatch's text, pasted in.
            text = "\n".join("".join(row.cells) for row in rows)
            rows = text_rows(text, name, options.comma)
        yield name, rows


def _read_sheet(name: str, rows: list[Row], options: Options, playtest: Playtest) -> None:
    before = len(playtest.skipped)
    log = Log(name, rows, options, playtest)
    playtest.headings += log.header.filled
    games = [game for game in GAMES if game_module(game, "log").is_own(log)]
    # Winners and minutes alone would suit either game. What is left is a list of spins.
    game = games[0] if games else (log.has_results and log.title) or "countermand"
    kind, records = game_module(game, "log").read(log)
    playtest.skipped[before:] = sorted(set(playtest.skipped[before:]))
    _check_losses(log, records)
    if records:
        playtest.played.add(game)
        columns = [column.shown for column in log.columns if column.role or column.cells]
        playtest.sources.append(Source(name, kind, records, columns))


def _check_losses(sheet: Log, records: int) -> None:
    """Refuse a sheet of which many lines could not be read, since the rest is no fair sample."""
    lost = len(sheet.lost)
    if lost <= MOST_LOST * (lost + records):
        return
    dates = [(row.line, cell) for row in sheet.lost for cell in row.cells if is_date(cell)]
    if len(dates) > max(1, lost / 2):
        line, date = dates[-1]
        raise sheet.refusal(
            f"{quoted(date)} is a date, where a time should be. A spreadsheet makes dates of "
            "times such as 9.4, and the digits are then lost. Format the column as text, and "
            "type the times again.",
            line,
        )
    if records and lost > 2:
        raise sheet.refusal(
            f"only {records} of {lost + records} records could be read, which would not be a "
            "fair sample. Correct the other lines or take them out."
        )
