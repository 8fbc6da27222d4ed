"""The commands that play many sets of rules: sweep, compare, tune and sensitivity."""

import os
from argparse import ArgumentParser, Namespace
from functools import partial
from typing import TYPE_CHECKING, Any

from balancelab.api.explore import compare, sensitivity, sweep, tune
from balancelab.cli import flags, terminal
from balancelab.cli.flags import footer, with_footer
from balancelab.output.files import check_file
from balancelab.output.settings_files import save_settings
from experiments.core.wording import listed

if TYPE_CHECKING:
    from experiments.sweep import SweepResult
    from experiments.tune import TuneResult

USUAL_FOLDER = "balancelab-sweep"
MOST_ROWS_SHOWN = 200


def add_sweep_arguments(parser: ArgumentParser) -> None:
    flags.add_game(parser)
    flags.add_pairs(parser, "--vary", "KEY=VALUES", "0,2,4 or 0..6 or 100..160:20 or 1-5;2,4,6")
    flags.add_running(parser)
    flags.add_output(parser, "DIR", f"a folder, or a .csv file's name (default: {USUAL_FOLDER})")


def run_sweep(args: Namespace) -> None:
    """Simulate a grid of rule sets, and write a CSV file and a chart."""
    out = args.out or (USUAL_FOLDER if os.access(".", os.W_OK) else None)
    if out is None:
        terminal.warn("This folder is read-only, so no files are written. --out names another.")
    verb = partial(sweep, args.game, flags.pairs(args.vary, "--vary"), out=out, force=args.force)
    flags.answer(args, verb, describe, saves_json=False)


def describe(result: "SweepResult") -> list[str]:
    from experiments.core.play_result import caveats
    from experiments.sweep import headline, rows_table

    resume = []
    if result.interrupted:
        resume.append("Stopped early. Run the same command again to go on from here.")
    if not result.rows:
        return resume
    table = rows_table(result.settings.game.title, result.rows[:MOST_ROWS_SHOWN])
    lines = [*terminal.paragraph(headline(result)), *resume, "", *terminal.table(table)]
    if len(result.rows) > MOST_ROWS_SHOWN:
        lines.append(f"  ... and {len(result.rows) - MOST_ROWS_SHOWN:,} more rows.")
    for caveat in caveats([row.result.settings for row in result.rows]):
        lines += ["", *terminal.paragraph(caveat)]
    if result.files:
        lines += ["", f"Wrote {listed(result.files)}."]
    return lines + footer(result.settings, result.seed, result.rows[0].set)


def add_compare_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("of", metavar="GAME", nargs="+", help=flags.GAME_HELP)
    flags.add_with(parser, "variants", "one more rule set: the first, with these changes")
    flags.add_thresholds(parser)
    flags.add_set(parser)
    flags.add_running(parser)
    flags.add_output(parser)


def run_compare(args: Namespace) -> None:
    """Put rule sets side by side."""
    variants = [flags.pairs(words, "--with") for words in args.variants]
    verb = partial(
        compare, *args.of, variants=variants, thresholds=flags.pairs(args.threshold, "--threshold")
    )
    flags.answer(args, verb, lambda result: with_footer(result, result.rows[0].set))


def add_tune_arguments(parser: ArgumentParser) -> None:
    goals = "as in first_player=0.49..0.51 or minutes=..5; leave it out for a list of measures"
    flags.add_game(parser)
    flags.add_pairs(parser, "--vary", "KEY=VALUES", "what may change, as in start=16..26")
    flags.add_pairs(parser, "--want", "GOAL", goals)
    flags.add_thresholds(parser)
    parser.add_argument("--adapt", action="store_true", help="players adapt to each rule set")
    flags.add_running(parser)
    flags.add_output(parser, purpose="a .toml file for the best rule set, or a .json file for all")


def run_tune(args: Namespace) -> None:
    """Search for the smallest rule change that meets your goals."""
    to_settings = bool(args.out) and args.out.lower().endswith(".toml")
    if to_settings:
        check_file(args.out, args.force)
    vary, want = flags.pairs(args.vary, "--vary"), flags.pairs(args.want, "--want")
    moved = flags.pairs(args.threshold, "--threshold")

    def search(**options: Any) -> "TuneResult":
        result = tune(args.game, vary, want, adapt=args.adapt, thresholds=moved, **options)
        if to_settings:
            best = result.candidates[0]
            save_settings(args.out, best.result.settings, args.force)
            terminal.warn(f"Wrote the {'best' if best.met else 'nearest'} rule set to {args.out}.")
        return result

    flags.answer(
        args,
        search,
        lambda result: with_footer(result, result.candidates[0].set),
        saves_json=not to_settings,
    )


def add_sensitivity_arguments(parser: ArgumentParser) -> None:
    flags.add_game(parser)
    flags.add_depth(parser)
    flags.add_running(parser)
    flags.add_output(parser)


def run_sensitivity(args: Namespace) -> None:
    """Rank the guessed inputs by how much they matter."""
    flags.answer(args, partial(sensitivity, args.game, depth=args.depth), with_footer)
