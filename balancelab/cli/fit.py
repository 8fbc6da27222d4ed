"""The command `fit`: its flags, and its answer in words."""

import math
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import dropwhile
from typing import TYPE_CHECKING

from balancelab.api.fit import copy_templates, fit
from balancelab.cli import flags, terminal
from balancelab.output.figures import cell
from experiments.core.findings import Figure
from experiments.core.wording import listed, plural, quoted_for_shell
from experiments.fitting.options import CHOICES, FAR_MOVE, PILED
from sim.errors import InputError

if TYPE_CHECKING:
    from experiments.core.measurement import Estimate
    from experiments.fitting.records import FitResult
    from sim.engine.estimates import Rate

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
    parts = (
        _read,
        _spins,
        _flips,
        _turns,
        _games,
        _habits,
        _corrections,
        _notes,
        _next_step,
        _call,
    )
    blocks = [block for part in parts if (block := list(part(result)))]
    return [line for block in blocks for line in ("", *block)][1:]


def _read(result: "FitResult") -> Iterator[str]:
    for source in result.read:
        yield f"Read {source.file}: {plural(source.records, source.kind)}."
        yield from terminal.paragraph(source.columns_in_words, "  ")
        yield from _skipped(result, source.file)
    for file in dict.fromkeys(line.file for line in result.skipped):
        if all(source.file != file for source in result.read):
            yield f"Found nothing in {file}."
            yield from _skipped(result, file)
    if any(len(source.columns) > 1 for source in result.read):
        yield "If a column was mistaken, add --role ROLE=COLUMN."


def _skipped(result: "FitResult", file: str) -> Iterator[str]:
    for line in result.skipped:
        if line.file == file:
            yield f"  Skipped line {line.line} ({line.reason}): {line.text}"


def _spins(result: "FitResult") -> Iterator[str]:
    if not (pooled := result.spins):
        return
    times = ", ".join(f"{time:g}" for time in pooled.times[:MOST_TIMES_SHOWN])
    rest = "; --json lists the rest" if len(pooled.times) > MOST_TIMES_SHOWN else ""
    yield from terminal.paragraph(f"Spins in seconds, in order: {times}{rest}.")
    yield ""
    yield "The coin, with 95% ranges. The median and the spread leave out the duds."
    yield from terminal.columns(
        [["", "seat", "spins", "shape", "median (s)", "spread", "duds"]]
        + [
            [
                *(each.who, each.seat or "-", str(len(each.times)), each.distribution),
                *(_number(each.median), _number(each.spread)),
                f"{len(each.dud_times)}, or {_share(each.duds)}",
            ]
            for each in [*result.spinners, pooled]
            if each.seat or each is not pooled
        ]
    )
    if len(pooled.times) < ENOUGH_SPINS:
        yield f"That is few spins: {ENOUGH_SPINS} or more would narrow every answer."


def _flips(result: "FitResult") -> Iterator[str]:
    if result.flips:
        yield "Flipping, with 95% ranges."
        header = ["", "seat", "rows", "flip time (s)", "two hands (x)", "distance (s a doubling)"]
        yield from terminal.columns(
            [header]
            + [
                [
                    *(each.who, each.seat or "-", str(each.rows)),
                    *map(_number, (each.flip_time, each.two_hands, each.distance_cost)),
                ]
                for each in result.flips
            ]
        )


def _turns(result: "FitResult") -> Iterator[str]:
    if any(each.caught or each.flips_a_turn is not None for each in result.turns):
        yield "Logged turns, with 95% ranges."
        yield from terminal.columns(
            [["", "turns", "flips a turn", "caught"]]
            + [
                [
                    *(each.who, str(each.turns)),
                    "-" if each.flips_a_turn is None else f"{each.flips_a_turn:.1f}",
                    _share(each.caught) if each.caught else "-",
                ]
                for each in result.turns
            ]
        )


def _habits(result: "FitResult") -> Iterator[str]:
    if not result.habits:
        return
    yield "Habits, with 95% ranges. Skill runs from 0 (random) to 1 (perfect)."
    rows = [["", "seat", "plays", "Durdles", "favourites", "skill"]]
    for each in result.habits:
        ranked = sorted(each.mix.items(), key=lambda item: -item[1].value)[:3]
        favourites = ", ".join(f"{move} {rate.value:.0%}" for move, rate in ranked if rate.value)
        counts = [each.who, each.seat or "-", str(each.plays), _share(each.durdle_share)]
        rows.append([*counts, favourites, _number(each.skill)])
    yield from terminal.columns(rows)
    yield "As strategies to play against:"
    yield from terminal.columns([[each.who, each.strategy] for each in result.habits], header=False)


def _games(result: "FitResult") -> Iterator[str]:
    if result.logged_games:
        lines = terminal.finding(replace(result.logged_games, answer=""))
        yield from dropwhile(lambda line: not line, lines)


def _corrections(result: "FitResult") -> Iterator[str]:
    if result.corrections:
        yield "Corrected from these counts, with 95% ranges."
        rows = [
            [f"{c.what} ({c.key})", f"{c.before:.3g}", _number(c.after)] for c in result.corrections
        ]
        yield from terminal.columns([["", "before", "after"], *rows])
    for sentence in result.widened:
        yield from terminal.paragraph(sentence)


def _call(result: "FitResult") -> Iterator[str]:
    call = [result.judgement.headline if result.judgement else None, result.advice]
    if result.widened and not result.advice:
        call.append(
            "To see whether the advice still holds, run `balancelab check` on the new file."
        )
    if any(call):
        yield from terminal.paragraph(" ".join(filter(None, call)))


def _notes(result: "FitResult") -> Iterator[str]:
    for note in result.notes:
        yield from terminal.paragraph(note, "Note: ")


def _next_step(result: "FitResult") -> Iterator[str]:
    if written := [file for file in (result.settings_file, result.picture) if file]:
        yield f"Wrote {listed(written)}."
    if result.settings_file:
        yield f"Next: balancelab report {quoted_for_shell(result.settings_file)}"
    elif result.fitted:
        yield "To use this, add --out mine.toml, then run: balancelab report mine.toml"


def _number(estimate: "Estimate | None") -> str:
    if estimate is None:
        return "not measured"
    # Two digits of the range's width, so that the value never rounds onto one of its ends.
    places = min(max(1 - math.floor(math.log10(max(estimate.high - estimate.low, 1e-9))), 0), 3)
    return f"{estimate.value:.{places}f} ({estimate.low:.{places}f} to {estimate.high:.{places}f})"


def _share(share: "Estimate | Rate") -> str:
    return cell(Figure(share.value, share.low, share.high, style="share"))
