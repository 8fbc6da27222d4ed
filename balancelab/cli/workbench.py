"""The command `workbench`: its flags, and its answer in words."""

import sys
import threading
import webbrowser
from argparse import ArgumentParser, Namespace

from balancelab.cli import flags, terminal
from sim.config.declaration import Setting
from sim.config.effort import SEED, THREADS
from sim.config.values import Whole
from sim.files import user_path

USUAL_FOLDER = "balancelab-workbench"

_PORT = Setting("port", 8642, Whole(0, 65_535), "limit", "the port to listen on")


def add_workbench_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("game", metavar="GAME", nargs="?", help=f"{flags.GAME_HELP} to copy in")
    parser.add_argument(
        "--port", metavar="N", default=_PORT.default, help="0 picks a free one (default: 8642)"
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument(
        "--folder", default=USUAL_FOLDER, help=f"where the work is kept (default: {USUAL_FOLDER})"
    )
    parser.add_argument("--seed", default=1, help="of every run (default: 1)")
    parser.add_argument("--threads", metavar="N", help="default: one for each core")


def run_workbench(args: Namespace) -> None:
    """Open the lab in a browser: try rules, time spins, decide, play, and print."""
    port, seed = _PORT.read(args.port, "--port"), SEED.read(args.seed, "--seed")
    threads = None if args.threads is None else THREADS.read(args.threads, "--threads")
    root = user_path(args.folder).resolve()

    def ready(address: str) -> None:
        terminal.say(
            [
                f"The workbench is at {address}",
                f"Your work is saved in {root}",
                "Leave this window open. Ctrl-C stops the workbench.",
            ]
        )
        sys.stdout.flush()
        if not args.no_browser:  # a browser in a terminal would never return
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    from balancelab.workbench.server import serve

    serve(root, args.game, port=port, seed=seed, threads=threads, ready=ready)
