"""Simulate a grid of rule sets, and write a CSV file and a chart."""

import os
from argparse import ArgumentParser, Namespace
from functools import partial
from typing import TYPE_CHECKING

from balancelab.api.simulate.sweep import sweep
from balancelab.cli import flags, terminal
from balancelab.cli.assumptions import footer
from experiments.core.grid import as_typed
from experiments.text.wording import in_100, listed, minutes

if TYPE_CHECKING:
    from experiments.sweep import SweepResult

USUAL_FOLDER = "balancelab-sweep"
MOST_ROWS_SHOWN = 200


def add_arguments(parser: ArgumentParser) -> None:
    flags.add_game(parser)
    flags.add_pairs(parser, "--vary", "KEY=VALUES", "0,2,4 or 0..6 or 100..160:20 or 1-5;2,4,6")
    flags.add_running(parser)
    flags.add_output(parser, "DIR", f"a folder, or a .csv file's name (default: {USUAL_FOLDER})")


def run(args: Namespace) -> None:
    out = args.out or (USUAL_FOLDER if os.access(".", os.W_OK) else None)
    if out is None:
        terminal.warn("This folder is read-only, so no files are written. --out names another.")
    verb = partial(sweep, args.game, flags.pairs(args.vary, "--vary"), out=out, force=args.force)
    flags.answer(args, verb, describe, saves_json=False)


def describe(result: "SweepResult") -> list[str]:
    from experiments.sweep import rows_table
    from experiments.text.play_summary import caveats

    resume = []
    if result.interrupted:
        resume.append("Stopped early. Run the same command again to go on from here.")
    if not result.rows:
        return resume
    table = rows_table(result.settings.game.title, result.rows[:MOST_ROWS_SHOWN])
    lines = [*terminal.paragraph(_headline(result)), *resume, "", *terminal.table(table)]
    if len(result.rows) > MOST_ROWS_SHOWN:
        lines.append(f"  ... and {len(result.rows) - MOST_ROWS_SHOWN:,} more rows.")
    for caveat in caveats([row.result.settings for row in result.rows]):
        lines += ["", *terminal.paragraph(caveat)]
    if result.files:
        lines += ["", f"Wrote {listed(result.files)}."]
    return lines + footer(result.settings, result.seed, result.rows[0].set)


def _headline(result: "SweepResult") -> str:
    from experiments.core.thresholds import Thresholds
    from experiments.core.variants import difference
    from experiments.sweep import main_share
    from experiments.text.effects import effect
    from experiments.text.play_summary import LEADS_FROM

    rows = sorted(result.rows, key=lambda row: main_share(row.result)[1].value or 0)
    (name, least), (_, most) = main_share(rows[0].result), main_share(rows[-1].result)
    who = name.replace("first", "The first")
    text = (
        f"{who} from {in_100(least.value or 0)} ({as_typed(rows[0].set)}) to "
        f"{in_100(most.value or 0)} ({as_typed(rows[-1].set)})."
    )
    if len(rows) == 1 or effect(difference(most, least), Thresholds().matters) == "small":
        middle = ((least.value or 0) + (most.value or 0)) / 2
        text = f"{who} about {in_100(middle)} throughout."
    elif (least.high or 0) >= (most.low or 0):
        text += " These games are too few to tell that difference from chance."
    if lengths := [r.result.minutes.median for r in rows if r.result.minutes.median is not None]:
        ends = dict.fromkeys(map(minutes, (min(lengths), max(lengths))))
        text += f" A typical game takes {' to '.join(ends)}."
    stuck = [row for row in rows if row.result.unfinished.value >= LEADS_FROM]
    if not stuck:
        return text
    worst = max(stuck, key=lambda row: row.result.unfinished.value)
    return (
        f"Unfinished games in {len(stuck):,} of {len(rows):,} rule sets: at worst "
        f"{in_100(worst.result.unfinished.value)} ({as_typed(worst.set)}). {text}"
    )
