"""Open each file, hand each sheet to its game's reader, and try the answers to any doubt."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median

from experiments.core.games import game_module
from experiments.fitting.cells import is_date
from experiments.fitting.log import Log
from experiments.fitting.options import PILED, DoubtError, Options
from experiments.fitting.records import Playtest, Source, grouped
from experiments.fitting.rows import Row, sheets
from sim.errors import InputError, quoted
from sim.files import read_bytes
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
    playtest = Playtest(options)
    try:
        _read_files(files, playtest)
    except InputError as error:
        problem = _narrowed(error, files, options) if isinstance(error, DoubtError) else error
        raise playtest.with_skipped_lines(problem) from None
    if len(playtest.played) > 1:
        raise InputError(
            f"{', '.join(source.file for source in playtest.sources)} hold both "
            f"{' and '.join(game.title for game in GAMES.values())}, and a settings file is for "
            "one game. Fit each game's files or sheets in a command of their own."
        )
    return playtest


def _narrowed(doubt: DoubtError, files: Files, options: Options, ahead: int = 0) -> InputError:
    """Try each choice. Return the doubt with those that work, or a refusal if none does."""
    sensible, remedy = [], doubt.remedy
    for choice in doubt.choices:
        if any(name not in PILED and getattr(options, name) for name in choice.options):
            continue  # it would overturn an earlier answer
        playtest = Playtest(replace(options, **choice.options))
        try:
            _read_files(files, playtest)
            if _could_be_a_coin(playtest):
                sensible.append(choice)
        except DoubtError as further:
            if ahead == QUESTIONS_AHEAD or isinstance(
                _narrowed(further, files, playtest.options, ahead + 1), DoubtError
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


def _read_files(files: Files, playtest: Playtest) -> None:
    for content, path in files.items():
        before = len(playtest.sources)
        for name, rows in sheets(content, path, playtest.options.comma):
            _read_sheet(name, rows, playtest)
        if len(playtest.sources) == before:
            raise InputError(
                f"{path} holds no times and no filled-in log. Write one spin time a line, such as "
                "9.4, or fill in a sheet from `balancelab fit --templates FOLDER`."
            )
    _refuse_unused_answers(", ".join(map(str, files.values())), playtest)


def _refuse_unused_answers(files: str, playtest: Playtest) -> None:
    options = playtest.options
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


def _read_sheet(name: str, rows: list[Row], playtest: Playtest) -> None:
    before = len(playtest.skipped)
    log = Log(name, rows, playtest)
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


def _check_losses(log: Log, records: int) -> None:
    """Refuse a sheet of which many lines could not be read, since the rest is no fair sample."""
    lost = len(log.lost)
    if lost <= MOST_LOST * (lost + records):
        return
    dates = [(row.line, cell) for row in log.lost for cell in row.cells if is_date(cell)]
    if len(dates) > max(1, lost / 2):
        line, date = dates[-1]
        raise log.refusal(
            f"{quoted(date)} is a date, where a time should be. A spreadsheet makes dates of "
            "times such as 9.4, and the digits are then lost. Format the column as text, and "
            "type the times again.",
            line,
        )
    if records and lost > 2:
        raise log.refusal(
            f"only {records} of {lost + records} records could be read, which would not be a "
            "fair sample. Correct the other lines or take them out."
        )
