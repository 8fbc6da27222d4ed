"""Rank the guessed inputs by how much they matter."""

from argparse import ArgumentParser, Namespace
from functools import partial

from balancelab.api.decide.sensitivity import sensitivity
from balancelab.cli import flags
from balancelab.cli.assumptions import with_footer


def add_arguments(parser: ArgumentParser) -> None:
    flags.add_game(parser)
    flags.add_depth(parser)
    flags.add_running(parser)
    flags.add_output(parser)


def run(args: Namespace) -> None:
    flags.answer(args, partial(sensitivity, args.game, depth=args.depth), with_footer)
