"""The command `report`: its flags, and its answer in words."""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from balancelab.api.report import report, write_report
from balancelab.cli import flags, terminal
from experiments.report.questions import questions_of
from experiments.report.shapes import GameReport, Report
from sim.errors import InputError
from sim.files import user_path
from sim.games import GAMES

USUAL_FOLDER = "balancelab-report"


def add_report_arguments(parser: ArgumentParser) -> None:
    keys = dict.fromkeys(key for game in GAMES for key in questions_of(game))
    parser.add_argument("of", metavar="GAME", nargs="*", help=f"{flags.GAME_HELP} (default: both)")
    flags.add_set(parser)
    flags.add_depth(parser)
    parser.add_argument(
        "--question", action="append", default=[], metavar="KEY", help=f"only: {', '.join(keys)}"
    )
    flags.add_thresholds(parser)
    parser.add_argument("--tables", metavar="N", help="how many buyers' tables to judge at")
    parser.add_argument("--redraw", metavar="FILE", help="draw a saved report.json; plays nothing")
    flags.add_running(parser)
    flags.add_output(parser, "DIR", f"the folder to write (default: {USUAL_FOLDER})")


def run_report(args: Namespace) -> None:
    """Answer the designer's questions, and write pages, charts and data."""
    if args.redraw:
        _redraw(args)
        return
    # One question must not replace the whole report that is already in the usual folder.
    out = args.out or (f"{USUAL_FOLDER}-question" if args.question else USUAL_FOLDER)
    verb = partial(
        report,
        *args.of,
        out=out,
        depth=args.depth,
        questions=args.question,
        thresholds=flags.pairs(args.threshold, "--threshold"),
        force=args.force,
        tables=args.tables,
    )
    flags.answer(args, verb, partial(describe, out=out), saves_json=False)


def _redraw(args: Namespace) -> None:
    from balancelab.output.pages import read_report
    from balancelab.output.serialise import dumps

    if args.of or args.set:
        raise InputError("--redraw draws saved results as they are. Leave out GAME and --set.")
    saved = user_path(args.redraw)
    if saved.is_dir():
        saved /= "report.json"
    data, out = read_report(saved), user_path(args.out or saved.parent)
    write_report(
        data, out, args.force, keep_json=saved.resolve() == (out / "report.json").resolve()
    )
    if args.json:
        terminal.say_json(dumps(data))
    else:
        terminal.say([f"Open {out / 'report.html'}."])


def describe(result: Report, out: str) -> list[str]:
    """Each game's summary, or its answers where there is none."""
    lines = []
    for game in result.reports:
        lines += _summary(game) or _answers(game, result.interrupted)
    if result.interrupted:
        lines += ["", "Stopped early, with nothing written. The same command goes on from here."]
    else:
        lines.append("")
        for game in (game for game in result.reports if game.verdict):
            lines.append(f"{game.title} on one page: {Path(out, f'{game.game}-summary.pdf')}")
        lines.append(f"Open {Path(out, 'report.html')} for the evidence and the guessed inputs.")
        lines.append(f"To repeat this run, add --seed {result.seed}.")
    return lines[1:]


def _summary(game: GameReport) -> list[str]:
    from balancelab.output.pages.summary import game_summary, set_flags

    if not (page := game_summary(game)):
        return []
    lines = ["", f"{page.title}: {page.call.upper()}"]
    for part in page.parts:
        if part.title:
            lines.append(f"  {part.title}")
        for item in part.items:
            text = " ".join(filter(None, (item.label, item.text, item.aside)))
            lines += terminal.paragraph(text, "    - " if part.title else "  ")
    if game.verdict and game.verdict.changes:
        lines.append(
            f"  To check or print the changed game, add: {set_flags(game.verdict.changes)}"
        )
    return lines


def _answers(game: GameReport, in_brief: bool) -> list[str]:
    lines = ["", *terminal.paragraph(f"{game.title}: {game.warning}")] if game.warning else []
    for section in game.sections:
        lines += ["", f"{game.title}, your rules ({game.mark}): {section.question}"]
        if in_brief:
            lines += terminal.paragraph(section.finding.answer, "  ")
        else:
            lines += terminal.finding(section.finding)
    return lines
