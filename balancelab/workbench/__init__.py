"""The lab in a browser: a Flask application, served on the loopback address only.

Each page has a module, and `folder` keeps the user's work. Nothing here knows a rule of a game.
"""

import errno
import logging
import os
import socket
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from flask import Flask, Response, g, render_template, request
from flask.typing import ResponseReturnValue
from jinja2 import StrictUndefined
from waitress.server import create_server
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge, SecurityError

from balancelab.output.figures import caption, value_and_range
from balancelab.workbench import decide, feel, hand_over, measure, try_a_rule
from balancelab.workbench.bench import REVISION, Bench, Page, UnusableSettingsError
from balancelab.workbench.folder import ConflictError, GameFolder
from balancelab.workbench.phrasing import in_page_words
from balancelab.workbench.runs import Runs
from experiments.core import wording
from experiments.core.findings import Figure
from sim import VERSION
from sim.config.settings_file import load_settings
from sim.errors import InputError
from sim.files import user_path
from sim.games import GAMES, find_game
from sim.jit.compiling import COMPILING

LOOPBACK = "127.0.0.1"
HOSTS = [LOOPBACK, "localhost"]
REQUEST_THREADS = 12
MAX_REQUEST_BYTES = measure.MAX_UPLOAD_BYTES + 100_000
MAX_FORM_BYTES = 100_000
PAGES = (try_a_rule, measure, decide, feel, hand_over)
POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)


def create_app(
    root: Path, runs: Runs, seed: int, threads: int | None = None, same_port: bool = True
) -> Flask:
    """`same_port` is whether the workbench, once started again, will have the same address."""
    app = Flask(__name__)
    app.config.update(
        TRUSTED_HOSTS=HOSTS,
        MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES,
        MAX_FORM_MEMORY_SIZE=MAX_FORM_BYTES,
    )
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.globals |= {"games": GAMES, "root": root, "version": VERSION, "say": wording}
    app.jinja_env.globals |= {"same_port": same_port}
    app.jinja_env.filters |= {"parts": value_and_range, "caption": caption}
    app.jinja_env.filters |= {"plainly": _in_page_words, "figure": lambda kept: Figure(**kept)}
    app.jinja_env.tests["figure"] = lambda item: isinstance(item, Figure)
    folders = {name: GameFolder(root, game) for name, game in GAMES.items()}

    of_a_game = Page("game", __name__, url_prefix=f"/<any({', '.join(GAMES)}):game>")

    @of_a_game.url_defaults
    def keep_game(endpoint: str, values: dict[str, Any]) -> None:
        if "game" not in values:
            values["game"] = g.bench.game.name

    @of_a_game.before_request
    def open_bench() -> None:
        """The views are given a bench in place of the game's name."""
        parts = request.view_args or {}
        parts["bench"] = g.bench = Bench(folders[parts.pop("game")], runs, seed, threads)

    @of_a_game.action("/stop/<lane>")
    def stop(bench: Bench, lane: str) -> None:
        run = bench.latest(lane)
        if run and "again" in request.form:
            runs.forget(run)
        elif run:
            run.stop()

    for page in PAGES:
        of_a_game.register_blueprint(page.routes)
    app.register_blueprint(of_a_game)
    app.add_url_rule("/", "home", lambda: render_template("home.html"))
    app.before_request(_refuse_other_sites)
    app.after_request(_add_headers)
    app.register_error_handler(InputError, _refused)
    app.register_error_handler(OSError, _cannot_save)
    app.register_error_handler(HTTPException, _not_served)
    return app


def _refuse_other_sites() -> Response | None:
    """Browsers say where a request comes from. Another port of this computer is another site."""
    own = request.host_url.rstrip("/")
    foreign = request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none")
    # Another site's form cannot add a header, so this also holds in a browser that says nothing.
    unsigned = request.method == "POST" and REVISION not in request.headers
    if foreign or unsigned or request.headers.get("Origin", own) != own:
        return _forbidden(f"The workbench answers only its own pages. Open {own} yourself.")
    return None


def _forbidden(text: str) -> Response:
    """Bare, since a stranger should not learn even the folder's name."""
    return Response(text, 403, mimetype="text/plain")


def _add_headers(response: Response) -> Response:
    response.headers.setdefault("Content-Security-Policy", POLICY)
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
    response.headers["Cache-Control"] = "no-store"
    return response


def _in_page_words(message: InputError | str) -> str:
    return in_page_words(message, g.bench.game, g.bench.inches) if "bench" in g else str(message)


def _refused(error: InputError) -> ResponseReturnValue:
    if isinstance(error, UnusableSettingsError) and request.method == "GET":
        return g.bench.page("damaged.html")
    return _message(_in_page_words(error), 409 if isinstance(error, ConflictError) else 400)


def _cannot_save(error: OSError) -> ResponseReturnValue:
    return _message(
        f"Cannot use {error.filename or 'the folder'}: {error.strerror}. Make room there or allow "
        "writing, then try again.",
        507,
    )


def _not_served(error: HTTPException) -> ResponseReturnValue:
    if isinstance(error, SecurityError):
        return _forbidden(f"The workbench answers only to {' and '.join(HOSTS)}.")
    if isinstance(error, RequestEntityTooLarge):
        return _message(
            f"That is past the limit of {measure.MAX_UPLOAD_BYTES / 1e6:g} MB for files, or "
            f"{MAX_FORM_BYTES // 1000} kB for what is typed. Check that it is the right one.",
            413,
        )
    return _message(str(error.description), error.code or 500)


def _message(text: str, status: int) -> ResponseReturnValue:
    if request.method == "POST":
        return {"error": text}, status
    return render_template("message.html", text=text), status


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
            create_app(root, runs, seed, threads, same_port=port != 0),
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
