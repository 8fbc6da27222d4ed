"""Tell one game of a run, move by move, from the kernel that counted it."""

import contextlib
import sys
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from balancelab.api.simulate.replay import ReplayResult, replay
from balancelab.cli import flags
from balancelab.output.files import check_file, write_file
from balancelab.output.narration import narrate
from balancelab.output.serialise import dumps, to_json


def add_arguments(parser: ArgumentParser) -> None:
    flags.add_game(parser)
    parser.add_argument("--game", dest="number", default=1, metavar="N", help="which, from 1")
    flags.add_running(parser)  # so that `play` can be changed to `replay` and the rest left alone
    flags.add_output(parser, purpose="a .html page to step through, or a .json file")


def run(args: Namespace) -> None:
    out = check_file(args.out, args.force) if args.out else None
    with contextlib.redirect_stdout(sys.stderr):
        result = replay(args.game, args.number, set=flags.changes(args), seed=args.seed)
    if out and out.suffix.lower() == ".json":
        write_file(out, dumps(to_json(result)) + "\n", args.force)
    elif out:
        from balancelab.output.pages import replay_page

        write_file(out, replay_page(to_json(result)), args.force)
    flags.show(args, result, partial(describe, out=out))


def describe(result: ReplayResult, out: Path | None = None) -> list[str]:
    title = result.settings.game.title
    lines = [f"{title}, game {result.number:,} of the run with --seed {result.seed}."]
    for step in narrate(to_json(result)):
        lines += ["", step.heading, *(f"  {line}" for line in step.lines)]
    if out:
        lines.append(f"Wrote {out}.")
    return lines
