"""Simulate one set of rules."""

from argparse import ArgumentParser, Namespace
from functools import partial
from typing import TYPE_CHECKING

from balancelab.api.simulate.play import play
from balancelab.cli import flags, terminal
from balancelab.cli.assumptions import footer
from sim.config.settings import split_key
from sim.config.values import typed

if TYPE_CHECKING:
    from experiments.core.findings import Cell
    from experiments.core.play_result import PlayResult

MOST_SEATS_SHOWN = 12


def add_arguments(parser: ArgumentParser) -> None:
    flags.add_game(parser)
    flags.add_running(parser)
    flags.add_output(parser)


def run(args: Namespace) -> None:
    flags.answer(args, partial(play, args.game), describe)


def describe(result: "PlayResult") -> list[str]:
    from experiments.core.findings import ResultTable
    from experiments.text.play_summary import caveats, headline

    lines = terminal.paragraph(headline(result))
    if result.interrupted:
        lines += [f"Stopped early: this is from the {result.games:,} games played so far."]
    lines += [
        "",
        *terminal.table(ResultTable(result.settings.game.title, ["", "result"], _rows(result))),
    ]
    for caveat in caveats([result.settings]):
        lines += ["", *terminal.paragraph(caveat)]
    return lines + footer(result.settings, result.seed)


def _rows(result: "PlayResult") -> "list[list[Cell]]":
    from experiments.core.play_result import STALL

    settings, turns = result.settings, f"{result.settings.game.turn}s"
    seats = list(range(settings.players))
    if settings.players > MOST_SEATS_SHOWN:
        ranked = sorted(seats, key=lambda seat: result.wins[seat].value)
        own = [split_key(key)[0] or 0 for key in settings.given][:MOST_SEATS_SHOWN]
        seats = sorted({0, *own, ranked[0], ranked[-1]})
    mean = "mean, at least" if result.turns.at_least else "mean"
    shown = [
        ("first player wins", result.first_player, ""),
        *(
            (f"p{s + 1} wins ({_name(settings.of(s, 'strategy'))})", result.wins[s], "")
            for s in seats
        ),
        ("draws", result.draws, ""),
        ("unfinished", result.unfinished, ""),
        ("minutes, median", result.minutes, "median"),
        (f"minutes, {mean}", result.minutes, "mean"),
        ("minutes, 9 games in 10 within", result.minutes, "p90"),
        (f"{turns}, median", result.turns, "median"),
        (f"{turns}, {mean}", result.turns, "mean"),
        ("flips a game", result.flips, "mean"),
        ("catches a game", result.catches, "mean"),
        (f"games with {STALL} idle rounds in a row", result.stalled, ""),
    ]
    if settings.players > 2:
        shown.append(("minutes that the first one out waits", result.first_out_wait, "mean"))
    return [[label, result.figure(of, statistic)] for label, of, statistic in shown if of]


def _name(strategy: object) -> str:
    return typed(strategy)[:40]
