"""The designer's one table: best play for two to twelve."""

import contextlib
from typing import NamedTuple

from experiments.core.findings import Chart, Figure, Finding, Series, Table
from experiments.core.study import Study
from experiments.solving.durdle_simulated import best_found, gain_in_words, stalls
from experiments.solving.durdle_solution import (
    Mix,
    Span,
    durdle_share,
    exact_share,
    named,
    only_share,
    percent,
    said,
)
from experiments.text.wording import listed
from sim.config.effort import Effort
from sim.config.settings import Settings
from sim.durdle.solvers.crowd.practice import LARGEST_TABLE
from sim.durdle.solvers.duel.best_play import solve_duel
from sim.durdle.solvers.duel.game import starting_lives
from sim.durdle.solvers.duel.ranges import optimal_ranges
from sim.durdle.solvers.playbook import playbook
from sim.durdle.solvers.trio.best_play import solve_trio
from sim.errors import BeyondSolverError

QUESTION = "How does best play change with the number of players?"

GAMES = 60_000  # for an even chance; the rarer wins of a large table need fewer
QUICK_SIZES = (2, 3, 4, 8)
CASUAL = 0.3


class Row(NamedTuple):
    players: int
    mix: Mix
    share: Span
    by_mix: Figure  # what the best other mix gains
    by_any: Figure  # and the best deviation of any kind tried
    deviation: str | None = None  # None for a solved table
    unfinished: Figure | None = None
    stalls: bool = False


def answer(study: Study) -> Finding:
    sizes = QUICK_SIZES if study.depth == "quick" else range(2, LARGEST_TABLE + 1)
    tables = [study.settings.seating(players) for players in sizes]
    rows = [_row(study, table) for table in tables]
    duel, trio, largest = rows[0], rows[1], rows[-1]
    shares = [row.share.low for row in rows[1:]]
    sentence = (
        f"Best play opens with a Durdle in {duel.share} of duels. At larger tables the share found "
        f"is {Span(min(shares), max(shares))}: {trio.share} with three players and {largest.share} "
        f"with {largest.players}."
    )
    if stalled := [row.players for row in rows if row.stalls]:
        sentence += f" With {listed(stalled)} players, most games on that mix never finish."
    casual = [named(table, playbook(table, CASUAL).opening(table)) for table in tables]
    chart = Chart(
        "lines",
        "Durdle share in the first round",
        "Players",
        "Durdle share",
        list(sizes),
        [
            Series("best found", [exact_share(durdle_share(row.mix)) for row in rows]),
            Series("casual play", [exact_share(durdle_share(mix)) for mix in casual]),
        ],
    )
    data = {
        str(row.players): {"mix": row.mix, "exact": not row.deviation, "gain": row.by_any.value}
        for row in rows
    }
    return Finding(sentence, [chart], [_table(rows)], _notes(rows), data=data)


def _row(study: Study, settings: Settings) -> Row:
    players, mix = settings.players, named(settings, playbook(settings).opening(settings))
    with contextlib.suppress(BeyondSolverError):
        if players == 2:
            duel = solve_duel(settings)
            share = Span(*optimal_ranges(duel).durdle_share(*starting_lives(settings)))
            gain = exact_share(duel.exploitability)
            return Row(players, mix, share, gain, gain)
        if players == 3:
            gain = exact_share(solve_trio(settings).exploitability)
            return Row(players, mix, only_share(mix), gain, gain)
    effort = study.fixed_effort or Effort(None, 0.98 / study.effort(GAMES).most_games ** 0.5)
    _, field, by_any, _ = best_found(study.session, settings, effort)
    baseline, by_mix = field.baseline, by_any
    unfinished = baseline.figure(baseline.unfinished)
    gains = (by_mix.gain, by_any.gain)
    return Row(players, mix, only_share(mix), *gains, by_any.name, unfinished, stalls(baseline))


def _table(rows: list[Row]) -> Table:
    columns = ["Players", "Durdle share", "Numbers", "Standing", "Another mix gains"]
    return Table(
        "Best play by the number of players",
        [*columns, "Other targets too", "Unfinished"],
        [
            [
                row.players,
                str(row.share),
                ", ".join(f"{move} {percent(p)}" for move, p in said(row.mix).items()),
                "best found" if row.deviation else "optimal" if row.players == 2 else "equilibrium",
                row.by_mix,
                row.by_any,
                row.unfinished,
            ]
            for row in rows
        ],
    )


def _notes(rows: list[Row]) -> list[str]:
    notes = [
        "A solved table's gain is its exploitability; for three that is at a table that gets "
        "bored. Any other gain is that of the best deviation found, measured on fresh games, with "
        "unfinished games counted as lost. The chart shows one of the duel's optimal mixes."
    ]
    if simulated := [row for row in rows if row.deviation]:
        worst = max(simulated, key=lambda row: row.by_any.value or 0.0)
        notes.insert(
            0,
            f"The best deviation found at any table is at {worst.players} players "
            f"({worst.deviation}), and {gain_in_words(worst.by_any)}.",
        )
    return notes
