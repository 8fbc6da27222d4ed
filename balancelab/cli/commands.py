"""Carrying out a command: its flags go to its verb, and the result to stdout and to --out."""

import contextlib
import os
import re
import sys
import threading
from argparse import Namespace
from collections.abc import Iterator
from typing import Any

import balancelab
from balancelab.cli import answers, terminal
from balancelab.cli.flags import REPORT_FOLDER, SWEEP_FOLDER, WORK_FOLDER
from balancelab.output.files import check_file, protecting, write_file
from balancelab.output.serialise import VerbResult, dumps, to_json
from sim.config.declaration import Setting
from sim.config.effort import SEED, THREADS
from sim.config.values import Whole
from sim.errors import InputError
from sim.files import user_path
from sim.games import find_game

NOT_FOR_VERBS = ("command", "json", "out", "force", "scheduler", "redraw", "templates")
# These write a .toml file as settings, so they may update the one that they started from.
WRITE_SETTINGS = ("advise", "tune", "init")

_STRATEGY_FILE = re.compile(r"[^=;,]+?\.py(?=:)", re.IGNORECASE)
_PORT = Setting("port", None, Whole(0, 65_535), "limit", "the port to listen on")


def carry_out(args: Namespace) -> None:
    out = getattr(args, "out", None) or ""
    with protecting(_input_files(args)):
        match args.command:
            case "workbench":
                _workbench(args)
            case "advise" if out and not out.lower().endswith(".json"):
                _show(args, _call(args, out=out, force=args.force), out=out)
            case "tune" if out.lower().endswith(".toml"):
                _tune_into_settings(args)
            case "report" if args.redraw:
                _redraw(args)
            case "report":
                # One question must not replace the whole report that is in the usual folder.
                out = out or (f"{REPORT_FOLDER}-question" if args.questions else REPORT_FOLDER)
                _show(args, _call(args, out=out, force=args.force), out=out)
            case "sweep":
                _show(args, _call(args, out=out or _sweep_folder(), force=args.force))
            case "replay":
                _replay(args)
            case "fit" if args.templates is not None:
                _templates(args)
            case "fit" | "print":
                _show(args, _call(args, out=out or None, force=args.force))
            case "init":
                file = args.file or out
                _show(args, balancelab.init(args.game, file, set=args.set, force=args.force))
            case "strategies":
                _show(args, balancelab.list_strategies(args.game))
            case _:
                _answer(args)


def _input_files(args: Namespace) -> Iterator[str]:
    """The files that a command reads, which its results must not replace."""
    for game in _words(args, "game", "of"):
        updatable = args.command in WRITE_SETTINGS and game.lower().endswith(".toml")
        if not updatable and not find_game(game):
            yield game
    # `fit` may update the settings file that it was given.
    yield from (file for file in _words(args, "files") if not file.lower().endswith(".toml"))
    yield from _words(args, "redraw")
    for word in _words(args, "set", "vary", "variants", "ideas", "strategies", "against"):
        for file in _STRATEGY_FILE.findall(word):
            yield file.strip()
            yield from map(str, user_path(file.strip()).parent.glob("*.py"))  # which it may import


def _words(args: Namespace, *names: str) -> Iterator[str]:
    """Every value given for the named arguments, leaving out those that the command lacks."""
    pending = [getattr(args, name, None) for name in names]
    for given in pending:
        if isinstance(given, dict):
            pending.extend(given.values())
        elif isinstance(given, list):
            pending.extend(given)
        elif isinstance(given, str):
            yield given


def _call(args: Namespace, **more: Any) -> Any:
    """The result of the command's verb. After Ctrl-C, this shows what the verb had gathered."""
    verb = getattr(balancelab, "print_kit" if args.command == "print" else args.command)
    flags = {name: value for name, value in vars(args).items() if name not in NOT_FOR_VERBS}
    given = {name: value for name, value in (flags | more).items() if value is not None}
    games = given.pop("of", ())
    try:
        # What a user's strategy prints must not get into the answer.
        with terminal.Progress() as progress, contextlib.redirect_stdout(sys.stderr):
            if not args.scheduler:
                return verb(*games, progress=progress, **given)
            from balancelab.cli.cluster import connect

            with connect(args.scheduler, progress) as on_cluster:
                return verb(*games, **{**on_cluster, **given})
    except KeyboardInterrupt as stop:
        gathered = getattr(stop, "gathered", None)
        if gathered is not None:
            with contextlib.suppress(OSError):  # Ctrl-C also stops whatever reads our pipe
                _show(args, gathered)
        raise


def _show(args: Namespace, result: VerbResult, **more: object) -> None:
    if args.json:
        print(dumps(to_json(result)))  # not respelt, so the same however the lab was started
    else:
        terminal.say(getattr(answers, f"describe_{result.command}")(result, **more))


def _answer(args: Namespace) -> None:
    """The usual command, whose --out saves the JSON."""
    out = check_file(args.out, args.force) if args.out else None
    result = _call(args)
    try:
        if out:
            write_file(out, dumps(to_json(result)) + "\n", args.force)
    finally:
        _show(args, result)


def _tune_into_settings(args: Namespace) -> None:
    from balancelab.output.settings_files import save_settings

    check_file(args.out, args.force)
    result = _call(args)
    best = result.candidates[0]
    save_settings(args.out, best.result.settings, args.force)
    terminal.warn(f"Wrote the {'best' if best.met else 'nearest'} rule set to {args.out}.")
    _show(args, result)


def _sweep_folder() -> str | None:
    if os.access(".", os.W_OK):
        return SWEEP_FOLDER
    terminal.warn("This folder is read-only, so no files are written. --out names another.")
    return None


def _redraw(args: Namespace) -> None:
    from balancelab.api.report import write_report
    from balancelab.output.pages.saved import read_report

    if args.of or args.set:
        raise InputError("--redraw draws saved results as they are. Leave out GAME and --set.")
    saved = user_path(args.redraw)
    if saved.is_dir():
        saved /= "report.json"
    data, out = read_report(saved), user_path(args.out or saved.parent)
    in_place = saved.resolve() == (out / "report.json").resolve()
    write_report(data, out, args.force, keep_json=in_place)
    if args.json:
        print(dumps(data))
    else:
        terminal.say([f"Open {out / 'report.html'}."])


def _replay(args: Namespace) -> None:
    out = check_file(args.out, args.force) if args.out else None
    with contextlib.redirect_stdout(sys.stderr):
        result = balancelab.replay(args.game, args.number, set=args.set, seed=args.seed)
    if out and out.suffix.lower() == ".json":
        write_file(out, dumps(to_json(result)) + "\n", args.force)
    elif out:
        from balancelab.output.pages import replay_page

        write_file(out, replay_page(to_json(result)), args.force)
    _show(args, result, out=out)


def _templates(args: Namespace) -> None:
    from balancelab.api.fit import copy_templates

    if args.files or args.out:
        raise InputError("--templates only writes blank sheets. Fit files in another command.")
    _show(args, copy_templates(args.templates, args.force))


def _workbench(args: Namespace) -> None:
    import webbrowser

    port, seed = _PORT.read(args.port, "--port"), SEED.read(args.seed, "--seed")
    threads = None if args.threads is None else THREADS.read(args.threads, "--threads")
    root = user_path(WORK_FOLDER if args.folder is None else args.folder).resolve()

    def ready(address: str) -> None:
        places = [f"The workbench is at {address}", f"Your work is saved in {root}"]
        terminal.say([*places, "Leave this window open. Ctrl-C stops the workbench."])
        sys.stdout.flush()
        if not args.no_browser:  # a browser in a terminal would never return
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    from balancelab.workbench import serve

    serve(root, args.game, port=port, seed=seed, threads=threads, ready=ready)
