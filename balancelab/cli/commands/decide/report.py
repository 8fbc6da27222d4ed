"""Answer the designer's questions, and write pages, charts and data."""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from balancelab.api.decide.report import report, write_report
from balancelab.cli import flags, terminal
from experiments.report.registry import QUESTIONS, question_files
from experiments.report.shapes import Report
from sim.config.values import typed
from sim.errors import InputError
from sim.reading import user_path

USUAL_FOLDER = "balancelab-report"


def add_arguments(parser: ArgumentParser) -> None:
    keys = dict.fromkeys(key for game in QUESTIONS for key in question_files(game))
    parser.add_argument("of", metavar="GAME", nargs="*", help=f"{flags.GAME_HELP} (default: both)")
    flags.add_set(parser)
    flags.add_depth(parser)
    parser.add_argument(
        "--question", action="append", default=[], metavar="KEY", help=f"only: {', '.join(keys)}"
    )
    flags.add_pairs(parser, "--threshold", "KEY=VALUE", "move a verdict's line, as in fair=0.05")
    parser.add_argument("--redraw", metavar="FILE", help="draw a saved report.json; plays nothing")
    flags.add_running(parser)
    flags.add_output(parser, "DIR", f"the folder to write (default: {USUAL_FOLDER})")


def run(args: Namespace) -> None:
    if args.redraw:
        return _redraw(args)
    # One question must not replace the whole report that is already in the usual folder.
    out = args.out or USUAL_FOLDER + "-question" * bool(args.question)
    verb = partial(
        report,
        *args.of,
        out=out,
        depth=args.depth,
        questions=args.question,
        thresholds=flags.pairs(args.threshold, "--threshold"),
        force=args.force,
    )
    return flags.answer(args, verb, partial(describe, out=out), saves_json=False)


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
    lines = []
    for game in result.reports:
        if game.verdict:
            lines += [f"{game.title}: {game.verdict.call.upper()}"]
            lines += [
                x for reason in game.verdict.reasons for x in terminal.paragraph(reason, "  - ")
            ]
            lines += [
                x
                for text in game.verdict.wording
                for x in terminal.paragraph(f'"{text}"', "  Wording: ")
            ]
            if changes := game.verdict.changes.items():
                flags_for = " ".join(f"--set {key}={typed(value)}" for key, value in changes)
                lines.append(f"  To check or print the changed game, add: {flags_for}")
            lines.append("")
    for game in result.reports:
        for section in game.sections:
            lines += [f"{game.title}: {section.question}"]
            brief = game.verdict or result.interrupted
            lines += (
                terminal.paragraph(section.finding.answer, "  ")
                if brief
                else terminal.finding(section.finding)
            )
            lines.append("")
    if result.interrupted:
        return [*lines, "Stopped early, with nothing written. The same command goes on from here."]
    return [
        *lines,
        f"Open {Path(out, 'report.html')} for the charts, the intervals and the guessed inputs.",
        f"Repeat this run with: {result.remake}",
    ]
