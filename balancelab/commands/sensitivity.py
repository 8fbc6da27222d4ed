"""Rank the guessed inputs by how much they matter."""

from argparse import ArgumentParser, Namespace
from functools import partial

from balancelab import flags
from balancelab.assumptions import with_footer
from balancelab.verbs.sensitivity import sensitivity


def add_arguments(parser: ArgumentParser) -> None:
    flags.add_game(parser)
    flags.add_depth(parser)
    flags.add_running(parser)
    flags.add_output(parser)


def run(args: Namespace) -> None:
    flags.answer(args, partial(sensitivity, args.game, depth=args.depth), with_footer)
