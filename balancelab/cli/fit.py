"""The command `fit`: its flags, and its answer in words."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from balancelab.api.fit import copy_templates, fit
from balancelab.cli import flags, terminal
from experiments.core.wording import listed, plural, quoted_for_shell
from experiments.fitting.options import CHOICES, FAR_MOVE, PILED
from sim.errors import InputError

if TYPE_CHECKING:
    from experiments.fitting.records import FitResult

MOST_TIMES_SHOWN = 200
ENOUGH_SPINS = 30

_CHOICE_HELP = {
    "distribution": "the shape of the spin times (default: told from the data)",
    "colon": "whether 9:41 is minutes and seconds, or 9.41 seconds",
    "comma": "whether 9,41 is one time or two",
    "times": "whether rising times are each a spin, or running totals",
    "laps": "which laps are spins, if the others are the pauses between them",
    "unit": "what a bare number counts, whatever its heading says",
}


def add_fit_arguments(parser: ArgumentParser) -> None:
    about = "text, CSV, TSV, xlsx, ods or xls; before them, the settings file that you played by"
    parser.add_argument("files", metavar="FILE", nargs="*", help=about)
    flags.add_output(parser, purpose="write a settings file, or update the one that is there")
    parser.add_argument("--picture", metavar="FILE", help="draw the spins, as .png or .svg")
    parser.add_argument("--templates", metavar="FOLDER", help="write blank sheets and examples")
    flags.add_pairs(parser, "--set", "KEY=VALUE", "a rule that you played by, as in life=15")
    parser.add_argument("--players", metavar="A,B", default="", help="who sits at p1, p2, ...")
    parser.add_argument("--coin", metavar="NAME", help="the coin to fit; all pools them")
    parser.add_argument(
        "--far", metavar="CM", default=FAR_MOVE, help="the move to a far card (default: 40)"
    )
    parser.add_argument(
        "--column", metavar="NAME_OR_NUMBER", help="the column of times, counted from 1; or all"
    )
    for flag, form, purpose in (
        ("--role", "ROLE=COLUMN", 'what a column holds, as in first="Who began?"; or ROLE=none'),
        ("--strike", "[FILE:]LINE", "a line to leave out"),
    ):
        parser.add_argument(flag, action="append", metavar=form, help=purpose)
    parser.add_argument("--same", metavar="A=B", help="two names for one player; or none")
    for flag, purpose in _CHOICE_HELP.items():
        parser.add_argument(f"--{flag}", type=str.lower, choices=CHOICES[flag], help=purpose)
    flags.add_running(parser)


def run_fit(args: Namespace) -> None:
    """Read stopwatch times and playtest logs, judge the model by them, and correct it."""
    if args.templates is None:
        passed = ("out", "picture", "players", "coin", "far", "column", "force", *PILED, *CHOICES)
        verb = partial(fit, args.files, **{name: getattr(args, name) for name in passed})
        flags.answer(args, verb, describe, saves_json=False)
    elif args.files or args.out:
        raise InputError("--templates only writes blank sheets. Fit files in another command.")
    else:
        result = copy_templates(args.templates, args.force)
        advice = "Fill in a blank sheet, then run: balancelab fit FILE --out mine.toml"
        flags.show(args, result, lambda _: ["Wrote:", *(f"  {f}" for f in result.written), advice])


def describe(result: "FitResult") -> list[str]:
    """What was read, what it measures, and last the call."""
    blocks = [list(_read(result)), list(_spins(result))]
    if result.logged_games:
        blocks += map(terminal.table, result.logged_games.tables)
        blocks += map(terminal.paragraph, result.logged_games.notes)
    blocks += map(terminal.table, result.tables)
    if result.habits:
        strategies = terminal.columns([[h.who, h.strategy] for h in result.habits], header=False)
        blocks.append(["As strategies to play against:", *strategies])
    blocks += map(terminal.paragraph, result.widened)
    blocks.append([line for note in result.notes for line in terminal.paragraph(note, "Note: ")])
    blocks += [list(_next_step(result)), _call(result)]
    return [line for block in blocks if block for line in ("", *block)][1:]


def _read(result: "FitResult") -> Iterator[str]:
    sources = {source.file: source for source in result.read}
    for file in dict.fromkeys([*sources, *(line.file for line in result.skipped)]):
        if source := sources.get(file):
            yield f"Read {file}: {plural(source.records, source.kind)}."
            yield from terminal.paragraph(source.columns_in_words, "  ")
        else:
            yield f"Found nothing in {file}."
        for line in (line for line in result.skipped if line.file == file):
            yield f"  Skipped line {line.line} ({line.reason}): {line.text}"
    if any(len(source.columns) > 1 for source in result.read):
        yield "If a column was mistaken, add --role ROLE=COLUMN."


def _spins(result: "FitResult") -> Iterator[str]:
    if times := result.spins and result.spins.times:
        first = ", ".join(f"{time:g}" for time in times[:MOST_TIMES_SHOWN])
        rest = "; --json lists the rest" if len(times) > MOST_TIMES_SHOWN else ""
        yield from terminal.paragraph(f"Spins in seconds, in order: {first}{rest}.")
        if len(times) < ENOUGH_SPINS:
            yield f"That is few spins: {ENOUGH_SPINS} or more would narrow every answer."


def _next_step(result: "FitResult") -> Iterator[str]:
    if written := [file for file in (result.settings_file, result.picture) if file]:
        yield f"Wrote {listed(written)}."
    if result.settings_file:
        yield f"Next: balancelab report {quoted_for_shell(result.settings_file)}"
    elif result.fitted:
        yield "To use this, add --out mine.toml, then run: balancelab report mine.toml"


def _call(result: "FitResult") -> list[str]:
    call = [result.judgement.headline if result.judgement else None, result.advice]
    if result.widened and not result.advice:
        call.append(
            "To see whether the advice still holds, run `balancelab check` on the new file."
        )
    return terminal.paragraph(" ".join(filter(None, call))) if any(call) else []
