"""Find best play: exact where that is possible, else the best found."""

from argparse import ArgumentParser, Namespace
from functools import partial

from balancelab.api.decide.solve import solve
from balancelab.cli import flags
from balancelab.cli.assumptions import with_footer


def add_arguments(parser: ArgumentParser) -> None:
    flags.add_game(parser)
    parser.add_argument("--against", metavar="STRATEGY", help="the best response to this strategy")
    flags.add_running(parser)
    flags.add_output(parser)


def run(args: Namespace) -> None:
    verb = partial(solve, args.game, against=args.against)
    flags.answer(args, verb, partial(with_footer, varied=["strategy"]))
