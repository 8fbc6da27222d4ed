"""Find best play: exact where that is possible, else the best found."""

from argparse import ArgumentParser, Namespace
from functools import partial
from typing import TYPE_CHECKING

from balancelab import flags, terminal
from balancelab.assumptions import footer
from balancelab.verbs.solve import solve

if TYPE_CHECKING:
    from experiments.solving.solution import Solution


def add_arguments(parser: ArgumentParser) -> None:
    flags.add_game(parser)
    parser.add_argument("--against", metavar="STRATEGY", help="the best response to this strategy")
    flags.add_running(parser)
    flags.add_output(parser)


def run(args: Namespace) -> None:
    flags.answer(args, partial(solve, args.game, against=args.against), describe)


def describe(solution: "Solution") -> list[str]:
    closing = footer(solution.settings, solution.seed, varied=["strategy"])
    return terminal.finding(solution.finding) + closing
