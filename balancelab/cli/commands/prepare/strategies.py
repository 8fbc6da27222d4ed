"""List the built-in strategies."""

from argparse import ArgumentParser, Namespace

from balancelab.api.prepare.strategies import StrategiesResult, list_strategies
from balancelab.cli import flags, terminal
from sim.durdle.settings import TARGETS
from sim.games import GAMES


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("game", metavar="GAME", nargs="?", help="default: both games")
    parser.add_argument("--json", action="store_true", help="print one JSON object instead")


def run(args: Namespace) -> None:
    flags.show(args, list_strategies(args.game), describe)


def describe(result: StrategiesResult) -> list[str]:
    lines = []
    for game in dict.fromkeys(listed.game for listed in result.strategies):
        lines.append(GAMES[game].title)
        for listed in result.strategies:
            if listed.game == game:
                lines += terminal.paragraph(listed.description, f"  {listed.example:27}")
        if game == "durdle":
            lines += terminal.paragraph(
                f"Whom they attack is `target`: {', '.join(TARGETS)}.", "  "
            )
        lines.append("")
    return [*lines, "Choose one with --set p2.strategy=NAME, or your own with FILE.py:ClassName."]
