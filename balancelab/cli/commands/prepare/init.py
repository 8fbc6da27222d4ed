"""Write a commented settings file with every key."""

from argparse import ArgumentParser, Namespace

from balancelab.api.prepare.init import init
from balancelab.cli import flags
from experiments.text.wording import quoted_for_shell


def add_arguments(parser: ArgumentParser) -> None:
    flags.add_game(parser)
    parser.add_argument("file", metavar="FILE", nargs="?", help="default: GAME.toml")
    flags.add_output(parser, purpose="the same as FILE")


def run(args: Namespace) -> None:
    result = init(args.game, args.file or args.out, set=flags.changes(args), force=args.force)
    advice = (
        f"Wrote {result.file}. Edit it, then run: balancelab play {quoted_for_shell(result.file)}"
    )
    flags.show(args, result, lambda _: [advice])
