"""The designer's one table: best play for two to twelve."""

import contextlib
from typing import NamedTuple

from experiments.core.findings import Chart, Figure, Finding, ResultTable, Series, in_points
from experiments.core.session import Study
from experiments.core.wording import listed
from experiments.durdle.best_found import (
    best_found,
    best_players,
    deviation_in_words,
    in_brief,
    stalls,
)
from experiments.durdle.solution import (
    InBrief,
    Mix,
    ShareRange,
    durdle_share,
    exact_share,
    named,
    only_share,
    percent,
    said,
)
from sim.config.effort import Effort
from sim.config.settings import Settings
from sim.durdle.solvers.crowd import LARGEST_TABLE
from sim.durdle.solvers.duel import solve_duel
from sim.durdle.solvers.duel_analysis import optimal_ranges
from sim.durdle.solvers.duel_game import starting_lives
from sim.durdle.solvers.playbook import playbook
from sim.durdle.solvers.trio import solve_trio
from sim.errors import BeyondSolverError

QUESTION = "How does best play change with the number of players?"

GAMES = 60_000  # for an even chance; the rarer wins of a large table need fewer
QUICK_SIZES = (2, 3, 4, 8)
CASUAL = 0.3
PROVED, BEST_FOUND = {2: "optimal", 3: "equilibrium"}, "best found"


class Soundness(NamedTuple):
    """How good the best play for one size of table is known to be."""

    standing: str  # one of PROVED, or BEST_FOUND
    gain: Figure  # of the best deviation; without an interval where it is worked out exactly
    deviation: str | None = None  # in words, for play that is only the best found
    unfinished: Figure | None = None
    stalls: bool = False


class TableSize(NamedTuple):
    players: int
    mix: Mix
    share: ShareRange
    brief: InBrief
    soundness: Soundness


def answer(study: Study) -> Finding:
    sizes = QUICK_SIZES if study.depth == "quick" else range(2, LARGEST_TABLE + 1)
    tables = [study.settings.seating(players) for players in sizes]
    rows = [_table_size(study, table) for table in tables]
    duel, trio, largest = rows[0], rows[1], rows[-1]
    shares = [row.share.low for row in rows[1:]]
    found = ShareRange(min(shares), max(shares))
    sentence = (
        f"Best play opens with a Durdle in {duel.share} of duels. At larger tables the share found "
        f"is {found}: {trio.share} with three players and {largest.share} "
        f"with {largest.players}."
    )
    if stalled := [row.players for row in rows if row.soundness.stalls]:
        sentence += f" With {listed(stalled)} players, most games of such play never finish."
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
        str(row.players): {
            "mix": row.mix,
            "exact": row.soundness.standing != BEST_FOUND,
            "gain": row.soundness.gain.value,
            "sentences": row.brief.sentences,
            "sentences_gain": row.brief.gain.value,
        }
        for row in rows
    }
    return Finding(sentence, [chart], [_advice(rows), _soundness(rows)], _notes(rows), data=data)


def _table_size(study: Study, settings: Settings) -> TableSize:
    players, mix = settings.players, named(settings, playbook(settings).opening(settings))
    effort = study.fixed_effort or Effort(None, 0.98 / study.effort(GAMES).most_games ** 0.5)
    with contextlib.suppress(BeyondSolverError):
        if players in PROVED:
            share, gain = _proved(settings, mix)
            brief = in_brief(best_players(study.session, settings, effort))
            return TableSize(players, mix, share, brief, Soundness(PROVED[players], gain))
    found = best_found(study.session, settings, effort)
    baseline = found.field.baseline
    gain = found.deviation.gain if found.exact_gain is None else exact_share(found.exact_gain)
    unfinished = baseline.figure(baseline.unfinished)
    soundness = Soundness(BEST_FOUND, gain, deviation_in_words(found), unfinished, stalls(baseline))
    return TableSize(players, mix, only_share(mix), in_brief(found.field), soundness)


def _proved(settings: Settings, mix: Mix) -> tuple[ShareRange, Figure]:
    """The opening Durdle share, and the exploitability."""
    if settings.players == 3:
        return only_share(mix), exact_share(solve_trio(settings).exploitability)
    duel = solve_duel(settings)
    share = ShareRange(*optimal_ranges(duel).durdle_share(*starting_lives(settings)))
    return share, exact_share(duel.exploitability)


def _advice(rows: list[TableSize]) -> ResultTable:
    return ResultTable(
        "How to play well at each size of table",
        ["Players", "Opening Durdle share", "In brief", "Change in win chance against best play"],
        [
            [row.players, str(row.share), " ".join(row.brief.sentences), in_points(row.brief.gain)]
            for row in rows
        ],
    )


def _soundness(rows: list[TableSize]) -> ResultTable:
    return ResultTable(
        "How good that best play is",
        ["Players", "First round", "Standing", "The best deviation gains", "Given up"],
        [
            [
                row.players,
                ", ".join(f"{move} {percent(chance)}" for move, chance in said(row.mix).items()),
                row.soundness.standing,
                in_points(row.soundness.gain),
                row.soundness.unfinished,
            ]
            for row in rows
        ],
        specialist=True,
    )


def _notes(rows: list[TableSize]) -> list[str]:
    notes = [
        "The brief advice is measured against best play that does not adapt to it. Games that "
        "three or more give up in a standoff count as lost. A gain without an interval is worked "
        "out exactly; any other is that of the best deviation found, on fresh games. The chart "
        "shows one of the duel's optimal mixes."
    ]
    if unproved := [row for row in rows if row.soundness.deviation]:
        worst = max(unproved, key=lambda row: row.soundness.gain.value or 0.0)
        notes.insert(
            0,
            f"The play found is easiest to beat with {worst.players} players. "
            f"{worst.soundness.deviation}",
        )
    return notes
