"""The flags that commands share, and the way from them to an answer on stdout."""

import contextlib
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from balancelab.cli import terminal
from balancelab.cli.terminal import Progress, finding, paragraph
from balancelab.output.files import check_file, write_file
from balancelab.output.serialise import VerbResult, dumps, to_json
from sim.config.settings import Settings
from sim.errors import InputError, quoted
from sim.files import user_path
from sim.games import find_game

if TYPE_CHECKING:
    from experiments.core.findings import Finding

# These write a .toml file as settings, so they may update the one that they started from.
WRITE_SETTINGS = ("advise", "tune", "init")

_STRATEGY_FILE = re.compile(r"[^=;,]+?\.py(?=:)", re.IGNORECASE)


GAME_HELP = "countermand, durdle, or a settings file"

R = TypeVar("R", bound=VerbResult)


def add_game(parser: ArgumentParser) -> None:
    parser.add_argument("game", metavar="GAME", help=GAME_HELP)
    add_set(parser)


def add_set(parser: ArgumentParser) -> None:
    add_pairs(parser, "--set", "KEY=VALUE", "change a setting, as in table.width=48in")


def add_pairs(parser: ArgumentParser, flag: str, metavar: str, purpose: str) -> None:
    """A flag that may be repeated, or followed by several KEY=VALUE words."""
    if flag == "--set":  # one word each, since GAME may follow it
        parser.add_argument(flag, action="append", default=[], metavar=metavar, help=purpose)
    else:
        parser.add_argument(
            flag, action="extend", nargs="+", default=[], metavar=metavar, help=purpose
        )


def add_with(parser: ArgumentParser, name: str, purpose: str) -> None:
    """Each use of --with is one group of KEY=VALUE words."""
    parser.add_argument(
        "--with",
        dest=name,
        action="append",
        nargs="+",
        default=[],
        metavar="KEY=VALUE",
        help=purpose,
    )


def add_thresholds(parser: ArgumentParser) -> None:
    add_pairs(parser, "--threshold", "KEY=VALUE", "move a check's line, as in fair=0.05")


def add_running(parser: ArgumentParser) -> None:
    parser.add_argument("--games", metavar="N", help="games to play, as in 50000 or 1e6")
    parser.add_argument("--precision", metavar="P", help="or play until rates are within P")
    parser.add_argument("--seed", help="repeat an earlier run (default: drawn, and shown)")
    parser.add_argument("--threads", metavar="N", help="default: one for each core")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="play on a Dask cluster")


def add_depth(parser: ArgumentParser) -> None:
    either = parser.add_mutually_exclusive_group()
    for depth, purpose in (
        ("quick", "an eighth of the games"),
        ("thorough", "eight times as many"),
    ):
        either.add_argument(
            f"--{depth}", dest="depth", action="store_const", const=depth, help=purpose
        )
    parser.set_defaults(depth="normal")


def add_output(parser: ArgumentParser, metavar: str = "FILE", purpose: str = "") -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object instead")
    parser.add_argument("--out", metavar=metavar, help=purpose or "also save the JSON there")
    parser.add_argument("--force", action="store_true", help="replace files that are in the way")


def pairs(words: Iterable[str], flag: str, last_wins: bool = False) -> dict[str, str]:
    """KEY=VALUE words as a mapping. A repeated key is refused, unless the `last_wins`."""
    found: dict[str, str] = {}
    for word in words:
        key, equals, value = (part.strip() for part in word.partition("="))
        if not key or not equals:
            raise InputError(f"{flag} needs KEY=VALUE, without spaces, and got {quoted(word)}.")
        if key in found and not last_wins:
            raise InputError(f"{flag} names {quoted(key)} twice. Give it once.")
        found[key] = value
    return found


def changes(args: Namespace) -> dict[str, str]:
    """What --set gave."""
    return pairs(args.set, "--set", last_wins=True)


def input_files(args: Namespace) -> Iterator[str]:
    """The files that a command reads, which its results must not replace."""
    for game in _words(args, "game", "of"):
        updatable = args.command in WRITE_SETTINGS and game.lower().endswith(".toml")
        if not updatable and not find_game(game):
            yield game
    # `fit` may update the settings file that it was given.
    yield from (file for file in _words(args, "files") if not file.lower().endswith(".toml"))
    yield from _words(args, "redraw")
    for word in _words(args, "set", "vary", "variants", "strategy", "against"):
        for file in _STRATEGY_FILE.findall(word):
            yield file.strip()
            yield from map(str, user_path(file.strip()).parent.glob("*.py"))  # which it may import


def _words(args: Namespace, *names: str) -> Iterator[str]:
    """Every word given for the named arguments, leaving out those that the command lacks."""
    pending = [getattr(args, name, None) for name in names]
    for given in pending:
        if isinstance(given, list):
            pending.extend(given)
        elif isinstance(given, str):
            yield given


@contextlib.contextmanager
def running(args: Namespace) -> Iterator[dict[str, Any]]:
    """The keyword arguments that `add_set` and `add_running` give to a verb."""
    options = {name: getattr(args, name) for name in ("games", "precision", "seed", "threads")}
    with contextlib.ExitStack() as stack:
        progress = stack.enter_context(Progress())
        options |= {"set": changes(args), "progress": progress}
        if args.scheduler:
            from balancelab.cli.cluster import connect

            cluster = stack.enter_context(connect(args.scheduler))

            def watchful(share: float, doing: str = "Playing") -> None:
                cluster.look()
                progress(share, doing)

            threads = args.threads or cluster.threads
            options |= {"executor": cluster.executor, "threads": threads, "progress": watchful}
        # What a user's strategy prints must not get into the answer.
        stack.enter_context(contextlib.redirect_stdout(sys.stderr))
        yield options


def answer(
    args: Namespace,
    verb: Callable[..., R],
    describe: Callable[[R], Iterable[str]],
    saves_json: bool = True,
) -> None:
    """Call `verb` with the shared options and show its result; after Ctrl-C, what it gathered."""
    out = check_file(args.out, args.force) if args.out and saves_json else None
    try:
        with running(args) as options:
            result = verb(**options)
    except KeyboardInterrupt as stop:
        gathered = getattr(stop, "gathered", None)
        if gathered is not None:
            with contextlib.suppress(OSError):  # Ctrl-C also stops whatever reads our pipe
                show(args, gathered, describe)
        raise
    try:
        if out:
            write_file(out, dumps(to_json(result)) + "\n", args.force)
    finally:
        show(args, result, describe)


def show(args: Namespace, result: R, describe: Callable[[R], Iterable[str]]) -> None:
    """Print the result as JSON or in words, as the flags ask."""
    if args.json:
        terminal.say_json(dumps(to_json(result)))
    else:
        terminal.say(describe(result))


class HasFinding(Protocol):
    @property
    def finding(self) -> "Finding": ...
    @property
    def settings(self) -> Settings: ...
    @property
    def seed(self) -> int: ...


def footer(settings: Settings, seed: int, varied: Collection[str] = ()) -> list[str]:
    """The `varied` keys are left out, since the answer itself shows their values."""
    from experiments.core.findings import guesses, inputs

    known = {item.key: item for item in inputs(settings) if item.key not in varied}
    readings = [s.key for s in settings.game.declared.values() if s.reading or s.key == "strategy"]
    groups = {
        "Measured": [key for key, item in known.items() if item.origin == "measured"],
        "Set by you": [key for key, item in known.items() if item.origin == "set"],
        "Assumed, not measured": [s.key for s in guesses(settings) if s.key in known],
        "Assumed readings and play": [
            key for key in readings if key in known and known[key].origin == "assumed"
        ],
    }
    lines = [""]
    for title, keys in groups.items():
        if keys:
            lines += paragraph(f"{title}: {', '.join(f'{k}={known[k].value}' for k in keys)}.")
    return [*lines, f"Repeat this run with --seed {seed}."]


def with_footer(result: HasFinding, varied: Collection[str] = ()) -> list[str]:
    return finding(result.finding) + footer(result.settings, result.seed, varied)
