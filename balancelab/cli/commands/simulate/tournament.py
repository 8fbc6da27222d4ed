"""Play strategies against each other, and see which survive when players copy winners."""

from argparse import ArgumentParser, Namespace
from functools import partial
from typing import TYPE_CHECKING

from balancelab.api.simulate.tournament import tournament
from balancelab.cli import flags, terminal
from balancelab.cli.assumptions import footer

if TYPE_CHECKING:
    from experiments.tournament.run import TournamentResult


def add_arguments(parser: ArgumentParser) -> None:
    flags.add_game(parser)
    parser.add_argument(
        "--strategy",
        action="append",
        metavar="NAME",
        help="repeat it for each entrant, as in quota:8 or my_bots.py:Sneaky; one alone joins "
        "the usual built-in ones",
    )
    flags.add_running(parser)
    flags.add_output(parser)


def run(args: Namespace) -> None:
    flags.answer(args, partial(tournament, args.game, args.strategy), describe)


def describe(result: "TournamentResult") -> list[str]:
    from experiments.tournament.standings import finding

    lines = []
    if result.interrupted:
        lines += terminal.paragraph(
            f"Stopped early, at {result.games:,} games for each pairing. Run the same command "
            "again to go on from here."
        )
    lines += terminal.finding(finding(result))
    seats = [f"p{seat + 1}.strategy" for seat in range(result.settings.players)]
    return lines + footer(result.settings, result.seed, varied=["strategy", *seats])
