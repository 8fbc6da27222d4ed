"""Judge one rule set, at your own table and at those of the people who will buy it."""

from argparse import ArgumentParser, Namespace
from functools import partial
from typing import TYPE_CHECKING, Any

from balancelab.api.decide.check import check
from balancelab.cli import flags, terminal

if TYPE_CHECKING:
    from experiments.advice.check import CheckResult


def add_arguments(parser: ArgumentParser) -> None:
    add_judging(parser)
    flags.add_output(parser)


def add_judging(parser: ArgumentParser) -> None:
    """The flags that `advise` has too."""
    flags.add_game(parser)
    flags.add_thresholds(parser)
    parser.add_argument("--tables", metavar="N", help="buyers' tables to draw; --games is for each")
    flags.add_depth(parser)
    flags.add_running(parser)


def judging(args: Namespace) -> dict[str, Any]:
    """The keyword arguments that those flags give, beyond the shared ones."""
    thresholds = flags.pairs(args.threshold, "--threshold")
    return {"thresholds": thresholds, "tables": args.tables, "depth": args.depth}


def run(args: Namespace) -> None:
    flags.answer(args, partial(check, args.game, **judging(args)), describe)


def describe(result: "CheckResult") -> list[str]:
    lines = [*terminal.finding(result.finding), ""]
    if result.failed:
        lines.append("To find rules that pass, run the same with `balancelab advise`.")
    return [*lines, f"Repeat this run with --seed {result.seed}."]
