"""Put rule sets side by side."""

from argparse import ArgumentParser, Namespace
from functools import partial

from balancelab.api.simulate.compare import compare
from balancelab.cli import flags
from balancelab.cli.assumptions import with_footer


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("of", metavar="GAME", nargs="+", help=flags.GAME_HELP)
    flags.add_with(parser, "variants", "one more rule set: the first, with these changes")
    flags.add_thresholds(parser)
    flags.add_set(parser)
    flags.add_running(parser)
    flags.add_output(parser)


def run(args: Namespace) -> None:
    variants = [flags.pairs(words, "--with") for words in args.variants]
    verb = partial(
        compare, *args.of, variants=variants, thresholds=flags.pairs(args.threshold, "--threshold")
    )
    flags.answer(args, verb, lambda result: with_footer(result, result.rows[0].set))
