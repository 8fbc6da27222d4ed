"""Play strategies against each other.

In a duel every pairing is played in both seats. At a larger table one strategy sits at p1, against
a field that all play another. Every seating has games of its own, so that errors are independent.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import combinations_with_replacement, product
from typing import ClassVar, NamedTuple

import numpy as np

from experiments.core.findings import Figure
from experiments.core.grid import MAX_GAMES_IN_ALL
from experiments.core.session import GivenStrategy, Session
from experiments.tournament.replicator import Floats, beyond_noise, copy_winners
from experiments.tournament.rosters import Roster
from sim.config.effort import Effort
from sim.config.settings import Settings
from sim.engine.estimates import Z95, Rate, rate
from sim.engine.runner import Interrupted
from sim.engine.tally import DRAW, UNFINISHED, Tally
from sim.errors import InputError

FIRST_LAP = 10_000  # games x players, for each seating


class Seating(NamedTuple):
    """One strategy in one seat, and another in all the rest. Its repr seeds its games."""

    one: str
    rest: str
    seat: int  # of the one


@dataclass(frozen=True)
class Pairing:
    """How `strategy` fared. Wins, losses, draws and unfinished add up to 1."""

    strategy: str
    against: str
    games: int
    wins: Rate
    losses: Rate
    draws: Rate
    unfinished: Rate
    wins_by_seat: list[Rate]  # as p1, and in a duel as p2

    def figure(self, of: Rate) -> Figure:
        return Figure(of.value, of.low, of.high, self.games, "share", None, self.unfinished.value)


@dataclass(frozen=True)
class StrategyStanding:
    strategy: str
    beats: list[str]  # by more than noise
    beaten_by: list[str]
    share: Rate  # of players in the long run, when they copy winners
    survives: bool


@dataclass(frozen=True)
class TournamentResult:
    command: ClassVar[str] = "tournament"

    settings: Settings = field(repr=False)
    seed: int
    strategies: list[str]
    games: int  # for each pairing
    matrix: list[list[Pairing]]  # [strategy][against], in the order of `strategies`
    standings: list[StrategyStanding]  # the most copied first
    cycles: bool  # the survivors take turns in fashion, and never settle
    left_out: dict[str, str]  # usual strategies that these settings forbid, and why
    interrupted: bool = False


def tournament(
    session: Session, settings: Settings, roster: Roster, effort: Effort
) -> TournamentResult:
    """All seatings advance together, in laps, so that Ctrl-C leaves a whole matrix."""
    seatings = _seatings(list(roster.entrants), settings.players)
    games = math.ceil(effort.most_games / _seats(settings))
    if games * len(seatings) > MAX_GAMES_IN_ALL:
        raise InputError(
            f"That tournament has {games * len(seatings):.2g} games, and the limit is "
            f"{MAX_GAMES_IN_ALL:.0e}. Ask for fewer games, or name fewer strategies."
        )
    jobs = [
        session.fresh(repr(seating)).job(_seated(settings, roster.entrants, seating), effort)
        for seating in seatings
    ]
    tallies: dict[Seating, Tally] = {}
    try:
        for lap in _laps(games, math.ceil(FIRST_LAP / settings.players)):

            def progress(share: float, lap: range = lap) -> None:
                session.runner.progress((lap.start + share * len(lap)) / games)

            played = replace(session.runner, progress=progress).run(
                [replace(job, effort=Effort(len(lap)), first_game=lap.start) for job in jobs]
            )
            tallies = {
                seating: tallies[seating] + more.tally if tallies else more.tally
                for seating, more in zip(seatings, played, strict=True)
            }
    except KeyboardInterrupt:
        if not tallies:
            raise Interrupted(None) from None
        so_far = _result(session, settings, roster, tallies)
        raise Interrupted(replace(so_far, interrupted=True)) from None
    return _result(session, settings, roster, tallies)


def _seats(settings: Settings) -> int:
    return 2 if settings.players == 2 else 1


def _seatings(names: list[str], players: int) -> list[Seating]:
    if players > 2:
        return [Seating(one, rest, 0) for one, rest in product(names, repeat=2)]
    pairs = combinations_with_replacement(names, 2)
    return [Seating(one, other, seat) for one, other in pairs for seat in range(2)]


def _seated(
    settings: Settings, entrants: Mapping[str, GivenStrategy], seating: Seating
) -> Settings:
    everyone = settings.for_all({"strategy": entrants[seating.rest]})
    return everyone.changed({f"p{seating.seat + 1}.strategy": entrants[seating.one]})


def _laps(games: int, first: int) -> Iterator[range]:
    """Each lap doubles the games played."""
    lap = range(min(first, games))
    while lap:
        yield lap
        lap = range(lap.stop, min(2 * lap.stop, games))


def _result(
    session: Session, settings: Settings, roster: Roster, tallies: Mapping[Seating, Tally]
) -> TournamentResult:
    names = list(roster.entrants)
    matrix = [[_pairing(tallies, one, rest, _seats(settings)) for rest in names] for one in names]
    edges, errors = _edges(matrix, settings.players)
    beats = beyond_noise(edges, errors) & (edges > 0)
    copying = copy_winners(edges, errors, session.seed)
    standings = [
        StrategyStanding(
            name,
            beats=[names[other] for other in np.flatnonzero(beats[index])],
            beaten_by=[names[other] for other in np.flatnonzero(beats[:, index])],
            share=copying.shares[index],
            survives=copying.survives[index],
        )
        for index, name in enumerate(names)
    ]
    standings.sort(key=lambda standing: (-standing.share.value, -len(standing.beats)))
    games = matrix[0][0].games
    return TournamentResult(
        settings, session.seed, names, games, matrix, standings, copying.cycles, roster.left_out
    )


def _pairing(tallies: Mapping[Seating, Tally], one: str, rest: str, seats: int) -> Pairing:
    # A duel is filed once, under whichever of the two comes first in the roster.
    by_seat = [
        tallies.get(Seating(one, rest, seat)) or tallies[Seating(rest, one, 1 - seat)]
        for seat in range(seats)
    ]
    wins = [int(tally.wins[seat]) for seat, tally in enumerate(by_seat)]
    outcomes, games = np.sum([t.outcomes for t in by_seat], axis=0), by_seat[0].games * seats
    draws, unfinished = int(outcomes[DRAW]), int(outcomes[UNFINISHED])
    counts = sum(wins), games - sum(wins) - draws - unfinished, draws, unfinished
    won, lost, drawn, cut_off = (rate(count, games) for count in counts)
    seat_wins = [rate(count, games // seats) for count in wins]
    return Pairing(one, rest, games, won, lost, drawn, cut_off, seat_wins)


def _edges(matrix: list[list[Pairing]], players: int) -> tuple[Floats, Floats]:
    """What each strategy gains against each other one, and the standard error of that.

    In a duel it is half of wins less losses, so a game that nobody wins favours neither. At a
    larger table it is p1's wins, less those from playing as the field does.
    """
    wins = np.array([[pairing.wins.value for pairing in row] for row in matrix])
    # From Wilson's interval, which does not shrink to nothing at 0 and 1.
    spread = np.array([[(p.wins.high - p.wins.low) / (2 * Z95) for p in row] for row in matrix])
    if players == 2:
        # Wins and losses come from the same games, so their errors add in full.
        return (wins - wins.T) / 2, (spread + spread.T) / 2
    return wins - wins.diagonal(), np.hypot(spread, spread.diagonal())
