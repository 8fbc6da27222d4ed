"""Serving the workbench, on the loopback address only."""

import errno
import logging
import os
import socket
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from waitress.server import create_server

from balancelab.workbench.app import MAX_REQUEST_BYTES, create_app
from balancelab.workbench.folder import GameFolder
from balancelab.workbench.runs import Runs
from sim.config.settings_file import load_settings
from sim.errors import InputError
from sim.games import GAMES, find_game
from sim.jit.compiling import COMPILING
from sim.reading import user_path

LOOPBACK = "127.0.0.1"
REQUEST_THREADS = 12


class _CompilingNotices(logging.Handler):
    def __init__(self, runs: Runs) -> None:
        super().__init__()
        self.runs = runs

    def emit(self, record: logging.LogRecord) -> None:
        if record.getMessage() == COMPILING:
            self.runs.note_compiling()


def serve(
    root: Path,
    game: str | None,
    *,
    port: int,
    seed: int,
    threads: int | None,
    ready: Callable[[str], None],
) -> NoReturn:
    """Serve until Ctrl-C. `game` is a name or a settings file; `ready` gets the address to open."""
    opening = load_settings(game).game if game else None
    with _listen(port) as listener:
        for each in GAMES.values():
            GameFolder(root, each).read()
        if game and opening and not find_game(game):
            GameFolder(root, opening).bring_in(user_path(game))
        runs = Runs()
        logging.getLogger("balancelab").addHandler(_CompilingNotices(runs))
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a wait is no news to a user
        server = create_server(
            create_app(root, runs, seed, threads),
            sockets=[listener],
            threads=REQUEST_THREADS,
            # Somewhat more than the app takes, so that its own message is what a user gets.
            max_request_body_size=4 * MAX_REQUEST_BYTES,
        )
        page = f"{opening.name}/" if opening else ""
        ready(f"http://{LOOPBACK}:{listener.getsockname()[1]}/{page}")
        try:
            server.run()
        finally:
            runs.stop_all()
    raise KeyboardInterrupt  # waitress swallows the one that stopped it


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is in use. If the workbench is already running, open "
                f"http://{LOOPBACK}:{port}/. Otherwise add --port 0, which picks a free port."
            ) from None
        raise InputError(
            f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. Add --port 0, which "
            "picks a free port."
        ) from None
