"""The files that a command line names as inputs, which its --out must not replace."""

import re
from argparse import Namespace
from collections.abc import Iterator

from sim.games import find_game
from sim.reading import user_path

# These write a .toml file as settings, so they may update the one that they started from.
WRITE_SETTINGS = ("advise", "tune", "init")

_STRATEGY_FILE = re.compile(r"[^=;,]+?\.py(?=:)", re.IGNORECASE)


def input_files(args: Namespace) -> Iterator[str]:
    for game in _words(args, "game", "of"):
        updatable = args.command in WRITE_SETTINGS and game.lower().endswith(".toml")
        if not updatable and not find_game(game):
            yield game
    yield from _words(args, "files", "redraw")
    for word in _words(args, "set", "vary", "variants", "strategy", "against"):
        for file in _STRATEGY_FILE.findall(word):
            yield file.strip()
            yield from map(str, user_path(file.strip()).parent.glob("*.py"))  # which it may import


def _words(args: Namespace, *names: str) -> Iterator[str]:
    """All that was given for those arguments, of which a command has only some."""
    pending = [getattr(args, name, None) for name in names]
    for given in pending:
        if isinstance(given, list):
            pending.extend(given)
        elif isinstance(given, str):
            yield given
