"""Quick & Durdle's criteria, at each table size, for casual and for sharp players."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise, product
from typing import NamedTuple

import numpy as np

from experiments.advice.buyers import table_sizes
from experiments.advice.criteria import (
    Criterion,
    PlayerGroup,
    Rigours,
    Sample,
    Scrutiny,
    TableEvidence,
    at_least,
    at_most,
    lengths,
    own_table,
    shared_criteria,
    tallies_at,
    tallies_of,
)
from experiments.core.findings import Figure
from experiments.core.play_result import STALL, PlayResult, summarise
from experiments.core.session import Session
from experiments.core.thresholds import Thresholds
from experiments.core.wording import players_of
from sim.config.effort import Effort
from sim.config.settings import Settings
from sim.durdle.rules import Rules, damage_table, move_name
from sim.durdle.solvers.duel_analysis import variety_of
from sim.durdle.solvers.playbook import playbook
from sim.durdle.solvers.trio import trio_coverage
from sim.engine.estimates import Z95, rate
from sim.engine.tally import UNFINISHED, Tally
from strategies.durdle.by_the_book import RoughHuman, RoughOptimal

# Lines of play that need no thought, and what they gain against players who watch for habits.
#
# `check` and the report's question both judge them from here, so that they cannot disagree.

MOST_NUMBERS_A_SIDE = 6  # on a longer card, the two ends of each side
SURVIVE = 4  # one line in so many goes through to the next round


class StrongestLine(NamedTuple):
    strategy: str
    games: int  # that it took to find


def brainless_lines(settings: Settings, every_pair: bool) -> list[str]:
    """Strategies that need no thought: one move, or a coin toss between two.

    Short of `every_pair`, the pairs are those that are strongest under the written rules. Under
    `no_repeat` there are only pairs, which then take turns.
    """
    rules, end = Rules.of(settings), MOST_NUMBERS_A_SIDE // 2
    sides = [rules.moves[: len(rules.quick)], rules.moves[len(rules.quick) :]]
    sides = [side if len(side) <= 2 * end else side[:end] + side[-end:] for side in sides]
    quicks, durdles = ([move_name(move) for move in side] for side in sides)
    pairs = [*pairwise(quicks), *product(quicks[-2:], durdles[-1:])]
    if every_pair:
        pairs = list(combinations(quicks + durdles, 2))
    tosses = [f"mix:{first}=0.5,{second}=0.5" for first, second in pairs]
    if settings["no_repeat"]:
        return tosses
    return [f"fixed:{move}" for move in quicks + durdles] + tosses


def with_watchful_players(table: Settings) -> Settings:
    """Casual players in every seat, who answer each habit that they notice."""
    return table.for_all({"strategy": RoughHuman, "adapt": 1})


def strongest_line(
    session: Session, table: Settings, games: int, every_pair: bool = True
) -> StrongestLine:
    """For p1, by successive halving. Each round shares out `games` among the lines still in."""
    left, played, session = brainless_lines(table, every_pair), 0, session.fresh("lines")
    while len(left) > 1:
        seated = [table.changed({"p1.strategy": line}) for line in left]
        each = math.ceil(games / len(left))
        tallies = session.tallies(seated, Effort(each), first_game=played)
        gains = {line: gain_of(tally).value or 0 for line, tally in zip(left, tallies, strict=True)}
        played += each * len(left)
        left = sorted(left, key=lambda line: -gains[line])[: math.ceil(len(left) / SURVIVE)]
    return StrongestLine(left[0], played)


def even_share(tally: Tally) -> float:
    """What each player would win, if the games that had a winner were shared equally."""
    return float(tally.wins.mean()) / tally.games


def gain_of(tally: Tally) -> Figure:
    """p1's wins beyond an even share."""
    gain = rate(int(tally.wins[0]), tally.games).shifted(-even_share(tally))
    return Figure(gain.value, gain.low, gain.high, tally.games, "share")


RIGOURS = Rigours(
    screen=Scrutiny(tables=8, games=200, adapts=False, solved=False, final=False),
    heat=Scrutiny(tables=16, games=500, solved=False, final=False),
    final=Scrutiny(tables=128, games=750),
)
CASUAL, SHARP = "casual", "sharp"
FULL_CARD = 10  # moves; a smaller card needs less variety, in proportion
FEWEST_GAMES = 24
PRACTICE_DOUBT = 0.05  # the share by which other practice games move the variety of learnt play
LINE_SEARCH = 0.25  # each round of the search for a brainless line, as a share of its games
OWN_TABLE_WORTH = 32  # buyers' tables of its size, in games


def criteria(settings: Settings, lines: Thresholds) -> dict[str, Criterion]:
    moves = len(Rules.of(settings).moves)
    least_life = min(settings.seating(size)["life"] for size in table_sizes(settings))
    own = [
        Criterion(
            "stalls", "It seldom stalls", "games stall", "the share of stalled games",
            f"{{}} go {STALL} rounds without damage", "share", at_most(lines.stalled),
        ),
        Criterion(
            "abandoned", "Standoffs are rare", "three good players lock up",
            "the share of abandoned games", "{} are abandoned in a standoff", "share",
            at_most(lines.abandoned),
        ),
        Criterion(
            "wait", "The first one out is not kept waiting", "the first one out waits too long",
            "the wait of the first one out", "the first one out waits {}", "minutes",
            at_most(lines.wait),
        ),
        Criterion(
            "variety", "Good play uses most of the card", "good play uses little of the card",
            "the variety of good play", f"play comes down to {{}} of the card's {moves}", "moves",
            at_least(lines.variety * min(moves / FULL_CARD, 1)),
        ),
        Criterion(
            "knockout", "No one attack knocks a fresh player out",
            "one attack can knock a fresh player out", "the hardest hit",
            "one attack can cost {}", "life", at_most(least_life - 1),
        ),
        Criterion(
            "brainless", "No brainless line wins", "a brainless line wins",
            "the gain of a brainless line", "the best brainless line is worth {}", "points",
            at_most(lines.brainless),
        ),
    ]  # fmt: skip
    return {each.name: each for each in (*shared_criteria(lines, "durdle"), *own)}


def examine(
    session: Session,
    settings: Settings,
    tables: list[Settings],
    lines: Thresholds,
    scrutiny: Scrutiny,
) -> TableEvidence:
    """Play `settings` at each size of the buyers' `tables`, and at the designer's own."""
    evidence, sizes = TableEvidence(tables), table_sizes(settings)
    evidence.beyond_solver = sizes[-1] > 2 and not _has_solved_trio(settings)
    if not scrutiny.adapts:  # each skill needs a playbook of its own
        skill = min(table["skill"] for table in tables)
        tables = [table.changed({"skill": skill}) for table in tables]
    if not scrutiny.final:
        sizes = [size for size in sizes if size in (sizes[0], 3, 4, sizes[-1])]
    # Each patience needs its own playbooks, so all players learn their play at the designer's.
    patience = [table["patience"] for table in tables]
    tables = [table.changed({"patience": settings["patience"]}) for table in tables]
    known = criteria(settings, lines)
    for done, size in enumerate(sizes):
        stage = session.stage(done / len(sizes), (done + 1) / len(sizes), f"{size} players")
        games = _games_at(scrutiny, size)
        seated = [table.changed({"players": size}) for table in tables]
        one_size = _TablesOfOneSize(stage.stage(0, 0, ""), evidence, known, seated, games, patience)
        solved = scrutiny.solved and (size <= 3 or not scrutiny.hurried)
        one_size.sharp_players(solved)
        if _seats_casual_players(scrutiny, size, sizes):
            one_size.casual_players()
            one_size.brainless_line(every_pair=scrutiny.final)
    hardest = int(damage_table(Rules.of(settings)).max())
    evidence.samples.append(Sample(known["knockout"], [Figure(hardest)]))
    evidence.samples.sort(key=lambda sample: list(known).index(sample.criterion.name))

    evidence.method.append(
        "Casual players pick better moves more often, and notice a habit. Sharp players use the "
        "best play found."
    )
    if scrutiny.final:
        games = _games_at(scrutiny, settings.players, OWN_TABLE_WORTH)
        tally = tallies_at(session.stage(1, 1, ""), evidence, [settings], games)[0]
        result = summarise(settings, session.seed, tally)
        evidence.own = _figures(result)
        evidence.samples.append(own_table(result, lines))
    return evidence


def _seats_casual_players(scrutiny: Scrutiny, size: int, sizes: Sequence[int]) -> bool:
    """A screening has them at the smallest table, and a heat at the largest too."""
    if scrutiny.final or size == sizes[0]:
        return True
    return scrutiny.adapts and size == sizes[-1]


def _has_solved_trio(settings: Settings) -> bool:
    """Known without solving. The solver for four builds on that for three."""
    table = settings.seating(3)
    return trio_coverage(table).covers(table)


def _games_at(scrutiny: Scrutiny, players: int, worth: int = 1) -> int:
    """Fewer at a larger table, whose games take longer."""
    if scrutiny.fixed:
        return scrutiny.games
    return max(worth * 2 * scrutiny.games // players, FEWEST_GAMES)


def _figures(result: PlayResult) -> dict[str, Figure]:
    figures = lengths(result) | {"stalls": result.figure(result.stalled)}
    if result.settings.players > 2:
        figures["wait"] = result.figure(result.first_out_wait)
    return figures


@dataclass(frozen=True)
class _TablesOfOneSize:
    """Plays the buyers' tables at one size, and adds each criterion's sample to the evidence."""

    session: Session
    evidence: TableEvidence
    criteria: dict[str, Criterion]
    tables: list[Settings]
    games: int
    patience: list[float]  # at each table

    def casual_players(self) -> None:
        tables = [table.changed({"strategy": RoughHuman}) for table in self.tables]
        self._play(tables, CASUAL, approximate=False)

    def sharp_players(self, solved: bool) -> None:
        strategy = "optimal" if solved else RoughOptimal
        tables = [table.changed({"strategy": strategy}) for table in self.tables]
        size = tables[0].players
        book = playbook(tables[0], 1.0, not solved)
        approximate = bool(book.refusals) or (not solved and size > 2)
        tallies = self._play(tables, SHARP, approximate)
        variety = _variety(tallies, len(Rules.of(tables[0]).moves), learnt=bool(book.ground))
        self._add("variety", [variety], SHARP, approximate)
        if size == 3:
            self._add("abandoned", self._abandoned(tables), SHARP, approximate)

    def brainless_line(self, every_pair: bool) -> None:
        """The strongest line against the least skilled players is tried at every table."""
        tables = list(map(with_watchful_players, self.tables))
        easiest = min(tables, key=lambda table: table["skill"])
        games = math.ceil(LINE_SEARCH * self.games * len(tables))
        line = strongest_line(self.session, easiest, games, every_pair)
        self.evidence.games += line.games
        seated = [table.changed({"p1.strategy": line.strategy}) for table in tables]
        gains = list(map(gain_of, tallies_at(self.session, self.evidence, seated, self.games)))
        self._add(
            "brainless", gains, CASUAL, False, f"The line is that of {players_of(line.strategy)}."
        )

    def _play(self, tables: list[Settings], kind: str, approximate: bool) -> list[Tally]:
        tallies = tallies_at(self.session, self.evidence, tables, self.games)
        measured = [
            _figures(summarise(table, self.session.seed, tally))
            for table, tally in zip(tables, tallies, strict=True)
        ]
        for name in measured[0]:
            self._add(name, [figures[name] for figures in measured], kind, approximate)
        return tallies

    def _abandoned(self, tables: list[Settings]) -> list[Figure]:
        """The same players, who now give up a standoff as their own table's patience has it."""
        jobs = self.session.jobs_at(tables, self.games)
        jobs = [
            replace(job, plans=tuple(replace(plan, patience=rounds) for plan in job.plans))
            for job, rounds in zip(jobs, self.patience, strict=True)
        ]
        shares = [
            rate(int(tally.outcomes[UNFINISHED]), tally.games)
            for tally in tallies_of(self.session, self.evidence, jobs)
        ]
        return [Figure(each.value, each.low, each.high, self.games, "share") for each in shares]

    def _add(
        self, name: str, figures: list[Figure], kind: str, approximate: bool, detail: str = ""
    ) -> None:
        group = PlayerGroup(self.tables[0].players, kind)
        self.evidence.samples.append(
            Sample(self.criteria[name], figures, group, approximate, detail)
        )


def _variety(tallies: Sequence[Tally], moves: int, learnt: bool) -> Figure:
    """Sharp players play alike at every table, so the tables' spread gives the interval."""
    played = np.array([tally.moves_played(moves) for tally in tallies])
    variety = variety_of(played.sum(axis=0) / played.sum())
    each = [variety_of(row / row.sum()) for row in played]
    half = Z95 * statistics.stdev(each) / len(each) ** 0.5
    if learnt:
        half = math.hypot(half, PRACTICE_DOUBT * variety)
    return Figure(variety, variety - half, variety + half, sum(tally.games for tally in tallies))
