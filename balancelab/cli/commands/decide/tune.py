"""Search for the smallest rule change that meets your goals."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from balancelab.api.decide.tune import tune
from balancelab.cli import flags, terminal
from balancelab.cli.assumptions import with_footer
from balancelab.output.files import check_file, write_file
from balancelab.output.settings_files.fresh import portable_text
from experiments.tuning.goals import MEASURES

if TYPE_CHECKING:
    from experiments.tuning.tune import TuneResult


def add_arguments(parser: ArgumentParser) -> None:
    goals = ", ".join(dict.fromkeys(name for names in MEASURES.values() for name in names))
    flags.add_game(parser)
    flags.add_pairs(parser, "--vary", "KEY=VALUES", "what may change, as in start=16..26")
    flags.add_pairs(
        parser, "--want", "GOAL", f"as in first_player=0.49..0.51 or minutes=..5: {goals}"
    )
    parser.add_argument("--adapt", action="store_true", help="players adapt to each rule set")
    flags.add_running(parser)
    flags.add_output(parser, purpose="a .toml file for the best rule set, or a .json file for all")


def run(args: Namespace) -> None:
    to_settings = bool(args.out) and args.out.lower().endswith(".toml")
    if to_settings:
        check_file(args.out, args.force)
    vary, want = flags.pairs(args.vary, "--vary"), flags.pairs(args.want, "--want")

    def search(**options: Any) -> "TuneResult":
        result = tune(args.game, vary, want, adapt=args.adapt, **options)
        if to_settings:
            best = result.candidates[0]
            write_file(args.out, portable_text(best.result.settings), args.force)
            terminal.warn(f"Wrote the {'best' if best.met else 'nearest'} rule set to {args.out}.")
        return result

    flags.answer(
        args,
        search,
        lambda result: with_footer(result, result.candidates[0].set),
        saves_json=not to_settings,
    )
