"""The commands that play one set of rules: play, replay, solve, tournament and strategies."""

import contextlib
import sys
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from balancelab.api.play import (
    ReplayResult,
    StrategiesResult,
    list_strategies,
    play,
    replay,
    solve,
    tournament,
)
from balancelab.cli import flags, terminal
from balancelab.cli.flags import footer, with_footer
from balancelab.output.files import check_file, write_file
from balancelab.output.narration import narrate
from balancelab.output.serialise import dumps, to_json
from sim.config.settings import split_key
from sim.config.values import typed
from sim.durdle.settings import TARGETS
from sim.games import GAMES

if TYPE_CHECKING:
    from experiments.core.findings import Cell
    from experiments.core.play_result import PlayResult
    from experiments.tournament import TournamentResult

MOST_SEATS_SHOWN = 12


def add_play_arguments(parser: ArgumentParser) -> None:
    flags.add_game(parser)
    flags.add_running(parser)
    flags.add_output(parser)


def run_play(args: Namespace) -> None:
    """Simulate one set of rules."""
    flags.answer(args, partial(play, args.game), describe_play)


def describe_play(result: "PlayResult") -> list[str]:
    from experiments.core.findings import ResultTable
    from experiments.core.play_result import caveats, headline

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
        ("matches a game", result.matches, "mean"),
        ("Durdles among all moves", result.durdle_share, ""),
        (f"games with {STALL} idle rounds in a row", result.stalled, ""),
    ]
    if result.unwarned_blows:
        from sim.countermand.rules import blow_size

        blow = blow_size(settings["cards"])
        shown += [
            ("catches a game with no warning", result.unwarned_catches, "mean"),
            ("cards a game lost to those stops", result.unwarned_cards, "mean"),
            (f"games where one costs {blow} or more", result.unwarned_blows, ""),
            ("games lost by one's own penalty", result.penalty_endings, ""),
        ]
    if settings.players > 2:
        shown.append(("minutes that the first one out waits", result.first_out_wait, "mean"))
    return [[label, result.figure(of, statistic)] for label, of, statistic in shown if of]


def _name(strategy: object) -> str:
    return typed(strategy)[:40]


def add_replay_arguments(parser: ArgumentParser) -> None:
    flags.add_game(parser)
    parser.add_argument("--game", dest="number", default=1, metavar="N", help="which, from 1")
    flags.add_running(parser)  # so that `play` can be changed to `replay` and the rest left alone
    flags.add_output(parser, purpose="a .html page to step through, or a .json file")


def run_replay(args: Namespace) -> None:
    """Tell one game of a run, move by move, from the kernel that counted it."""
    out = check_file(args.out, args.force) if args.out else None
    with contextlib.redirect_stdout(sys.stderr):
        result = replay(args.game, args.number, set=flags.changes(args), seed=args.seed)
    if out and out.suffix.lower() == ".json":
        write_file(out, dumps(to_json(result)) + "\n", args.force)
    elif out:
        from balancelab.output.pages import replay_page

        write_file(out, replay_page(to_json(result)), args.force)
    flags.show(args, result, partial(describe_replay, out=out))


def describe_replay(result: ReplayResult, out: Path | None = None) -> list[str]:
    title = result.settings.game.title
    lines = [f"{title}, game {result.number:,} of the run with --seed {result.seed}."]
    for step in narrate(to_json(result)):
        lines += ["", step.heading, *(f"  {line}" for line in step.lines)]
    if out:
        lines.append(f"Wrote {out}.")
    return lines


def add_solve_arguments(parser: ArgumentParser) -> None:
    flags.add_game(parser)
    parser.add_argument("--against", metavar="STRATEGY", help="the best response to this strategy")
    flags.add_running(parser)
    flags.add_output(parser)


def run_solve(args: Namespace) -> None:
    """Find best play: exact where that is possible, else the best found."""
    verb = partial(solve, args.game, against=args.against)
    flags.answer(args, verb, partial(with_footer, varied=["strategy"]))


def add_tournament_arguments(parser: ArgumentParser) -> None:
    flags.add_game(parser)
    parser.add_argument(
        "--strategy",
        action="append",
        metavar="NAME",
        help="repeat it for each entrant, as in quota:8 or my_bots.py:Sneaky; one alone joins "
        "the usual built-in ones",
    )
    flags.add_running(parser)
    flags.add_output(parser)


def run_tournament(args: Namespace) -> None:
    """Play strategies against each other, and see which survive when players copy winners."""
    flags.answer(args, partial(tournament, args.game, args.strategy), describe_tournament)


def describe_tournament(result: "TournamentResult") -> list[str]:
    from experiments.tournament import finding

    lines = []
    if result.interrupted:
        lines += terminal.paragraph(
            f"Stopped early, at {result.games:,} games for each pairing. Run the same command "
            "again to go on from here."
        )
    lines += terminal.finding(finding(result))
    seats = [f"p{seat + 1}.strategy" for seat in range(result.settings.players)]
    return lines + footer(result.settings, result.seed, varied=["strategy", *seats])


def add_strategies_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("game", metavar="GAME", nargs="?", help="default: both games")
    parser.add_argument("--json", action="store_true", help="print one JSON object instead")


def run_strategies(args: Namespace) -> None:
    """List the built-in strategies."""
    flags.show(args, list_strategies(args.game), describe_strategies)


def describe_strategies(result: StrategiesResult) -> list[str]:
    lines = []
    for game in dict.fromkeys(listed.game for listed in result.strategies):
        lines.append(GAMES[game].title)
        for listed in result.strategies:
            if listed.game == game:
                lines += terminal.paragraph(listed.description, f"  {listed.example:27}")
        if game == "durdle":
            lines += terminal.paragraph(
                f"Whom they attack is `target`: {', '.join(TARGETS)}.", "  "
            )
        lines.append("")
    return [*lines, "Choose one with --set p2.strategy=NAME, or your own with FILE.py:ClassName."]
