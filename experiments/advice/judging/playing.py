"""Playing one rule set at many tables."""

from collections.abc import Sequence

from experiments.advice.judging.criteria import (
    Criterion,
    Sample,
    TableEvidence,
    at_most,
    most_minutes,
)
from experiments.core.findings import Figure
from experiments.core.play_result import PlayResult
from experiments.core.session import Session
from experiments.core.thresholds import Thresholds
from experiments.text.wording import capitalised, in_100, minutes
from sim.config.settings import Settings
from sim.engine.jobs import Job
from sim.engine.tally import Tally

# Each table has its own stretch of game numbers, the same under every rule set. So the tables'
# noise is independent, while two rule sets meet the same luck.
GAMES_APART = 10**15
OWN_TABLE = Criterion(
    "own_table", "It works at your own table", "it fails at your own table", "", "", "faults",
    at_most(0),
)  # fmt: skip


def jobs_at(session: Session, tables: Sequence[Settings], games: int | Sequence[int]) -> list[Job]:
    """One for each table. `games` is one number for all, or a number for each."""
    counts = [games] * len(tables) if isinstance(games, int) else games
    return session.jobs_apart(tables, counts, GAMES_APART)


def tallies_of(session: Session, evidence: TableEvidence, jobs: Sequence[Job]) -> list[Tally]:
    """Play the jobs, and add their games to the evidence's count."""
    tallies = session.tallies_of(jobs)
    evidence.games += sum(tally.games for tally in tallies)
    return tallies


def tallies_at(
    session: Session,
    evidence: TableEvidence,
    tables: Sequence[Settings],
    games: int | Sequence[int],
) -> list[Tally]:
    """Play each table, and add the games to the evidence's count."""
    return tallies_of(session, evidence, jobs_at(session, tables, games))


def lengths(result: PlayResult) -> dict[str, Figure]:
    """The figures of the criteria that both games have."""
    return {
        "ends": result.figure(result.unfinished),
        "length": result.figure(result.minutes, "median"),
        "long_games": result.figure(result.minutes, "p90"),
    }


def own_table(result: PlayResult, lines: Thresholds, faults: Sequence[str] = ()) -> Sample:
    """Whether the designer's own players can finish a game in time. `faults` are any others."""
    found = list(faults)
    typical = result.minutes.median
    if result.unfinished.value > lines.unfinished:
        found.append(f"{in_100(result.unfinished.value)} never end")
    elif typical is None or typical > most_minutes(lines, result.settings.game.name):
        found.append(f"a typical game takes {minutes(typical)}")
    told = ", and ".join(found) or "games end in good time"
    detail = capitalised(f"at your own table, with your own players, {told}.")
    return Sample(OWN_TABLE, [Figure(len(found), games=result.games)], detail=detail)
