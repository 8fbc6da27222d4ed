"""Practice games: the kernel plays and logs them, and each action is credited with what followed.

An action's *edge* is the win chance after it, less the win chance before. Waiting for the end of
each game would be noisy, so a running guess at everyone's chances stands in for part of it
(temporal-difference learning). Games stop as soon as those left are few enough to be solved.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.config.settings import Settings
from sim.durdle.kernels.state import ENTRY
from sim.durdle.match import Match
from sim.durdle.plan import Plan
from sim.durdle.policy import Floats, Policy
from sim.engine.counting import MAX_LOG_ENTRIES, Batch, Counts, Log
from sim.engine.tally import ALL_BINS, BIN
from sim.jit.compiling import kernel, step
from sim.jit.formulas import raise_any_fault

LARGEST_TABLE = 12  # a larger one plays as this one does
MOST_ROUNDS = 400  # of a practice game
MOST_HITS = 20  # in longer games one move's edge is lost in noise, so practice shortens them
LOG_ENTRIES = 12_000  # at a time: few enough to stay in the processor's cache
TRUST = 0.8  # in the guess, against what really followed
EVEN = 0.5  # what a duel that does not end is worth
SETTLING = 5.0  # wins that a page must see before its guess moves freely


class Endings(NamedTuple):
    """What is known without playing it out."""

    players: int  # with so many left, or fewer
    values: Floats  # [my life, three others'] -> my chance; 0 is out, and more is the last

    @classmethod
    def of(cls, players: int, values: Floats) -> "Endings":
        """From values with an axis for each of the `players`."""
        return cls(
            players, np.array(values, order="C").reshape(values.shape + (1,) * (4 - players))
        )


@dataclass(frozen=True)
class Ground:
    """Where players practise."""

    settings: Settings  # any number of players; all have the same life
    endings: Endings
    target: str | None  # a rule that aims for them

    @classmethod
    def of(cls, settings: Settings, endings: Endings, picky: bool) -> "Ground":
        """`picky` players attack whoever is most exposed."""
        life = min(settings["life"], MOST_HITS * max(settings["quick"]))
        return cls(settings.changed({"life": life}), endings, "exposed" if picky else None)

    @cached_property
    def tables(self) -> dict[int, Settings]:
        capped = self.settings.changed({"max_rounds": MOST_ROUNDS})
        return {size: capped.seating(size) for size in range(2, LARGEST_TABLE + 1)}

    def match(self, policies: Sequence[Policy]) -> Match:
        seated = Plan("practice", target=self.target, patience=self.settings["patience"])
        plans = {policy: replace(seated, policy=policy) for policy in set(policies)}
        table = self.tables[len(policies)]
        return Match(table, [plans[policy] for policy in policies], self.endings.players)


class Credit(NamedTuple):
    edges: Floats  # [page, action]: summed over the times that it was played
    played: Floats


class _Guess(NamedTuple):
    """A player's chance is guessed as their share of the `strength` of all who are in."""

    strength: Floats  # [page]
    decided: Floats  # [players in]: the chance that anybody wins


class _Lessons(NamedTuple):
    """What was guessed, and what came of it."""

    by_page: Floats  # [page, guessed or got]
    by_players: Floats  # [players in, rounds or got]


class Practice:
    """The seeds are fixed, so the same practice always teaches the same."""

    def __init__(self, ground: Ground, shape: tuple[int, ...], seed: int) -> None:
        """`shape` is that of the crowd pages of every policy that will be played."""
        self.ground, self.seed = ground, seed
        self.width = shape[-2] * shape[-1]
        own_level = np.indices(shape[:3])[1].ravel()
        self.guess = _Guess(own_level + 1.0, np.ones(LARGEST_TABLE + 1))
        self.games = 0
        self.lengths: dict[int, float] = {}  # of a game in decisions, by table size
        room = LOG_ENTRIES + 2 * MOST_ROUNDS * LARGEST_TABLE
        self.log = Log(np.zeros(room, ENTRY), np.zeros(1, np.int64))
        self.uncounted = Counts(np.zeros(LARGEST_TABLE + 3, np.int64), np.zeros(ALL_BINS, BIN))

    def play(self, tables: Sequence[Sequence[Policy]], decisions: int, learners: int) -> Credit:
        """About so many decisions at each table. Only the first `learners` seats are credited."""
        size = len(self.guess.strength)
        credit = Credit(np.zeros((size, self.width)), np.zeros((size, self.width)))
        lessons = _Lessons(np.zeros((size, 2)), np.zeros((LARGEST_TABLE + 1, 2)))
        ahead = np.zeros(LARGEST_TABLE)
        for policies in tables:
            match, left = self.ground.match(policies), decisions
            while left > 0:
                entries = self._logged_games(match, min(left, LOG_ENTRIES))
                _credit(entries, self.ground.endings, self.guess, learners, ahead, credit, lessons)
                left -= len(entries)
        self._improve_the_guess(lessons)
        return credit

    def _logged_games(self, match: Match, decisions: int) -> NDArray[Any]:
        """Whole games. If they overflow the log, fewer are played instead."""
        players = len(match.plans)
        while True:
            games = max(int(decisions / self.lengths.get(players, decisions)), 1)
            games = min(games, MAX_LOG_ENTRIES // (MOST_ROUNDS * players))
            self.log.used[0] = 0
            match.run(Batch(self.seed, self.games, games), self.uncounted, self.log)
            raise_any_fault()
            used = int(self.log.used[0])
            self.lengths[players] = used / games
            if used <= len(self.log.entries):
                self.games += games
                return self.log.entries[:used]

    def _improve_the_guess(self, lessons: _Lessons) -> None:
        guessed, got = lessons.by_page.T
        self.guess.strength[:] *= np.sqrt((got + SETTLING) / (guessed + SETTLING))
        rounds, won = lessons.by_players.T
        self.guess.decided[:] = (won + SETTLING * self.guess.decided) / (rounds + SETTLING)


@kernel
def _credit(
    entries: NDArray[Any],
    endings: Endings,
    guess: _Guess,
    learners: int,
    ahead: Floats,
    credit: Credit,
    lessons: _Lessons,
) -> None:
    """Goes backwards through whole games. `ahead` holds each seat's chance after the round."""
    end = len(entries)
    while end:
        start = end - 1
        while start and _same_round(entries[start - 1], entries[start]):
            start -= 1
        if end == len(entries) or entries[end].round == 1:
            _score_the_ending(entries, start, end, endings, ahead)
        alive, strength = end - start, 0.0
        for index in range(start, end):
            strength += guess.strength[entries[index].page]
        share = guess.decided[alive] / strength
        lessons.by_players[alive, 0] += 1
        for index in range(start, end):
            entry = entries[index]
            guessed, got = share * guess.strength[entry.page], ahead[entry.seat]
            if entry.seat < learners:
                credit.edges[entry.page, entry.action] += got - guessed
                credit.played[entry.page, entry.action] += 1
            lessons.by_page[entry.page, 0] += guessed
            lessons.by_page[entry.page, 1] += got
            lessons.by_players[alive, 1] += got
            ahead[entry.seat] = TRUST * guessed + (1 - TRUST) * got
        end = start


@step
def _same_round(earlier: Any, later: Any) -> bool:
    return earlier.round == later.round and earlier.seat < later.seat


@step
def _score_the_ending(entries: Any, start: int, end: int, endings: Endings, ahead: Floats) -> None:
    """Those who go out last share the win. An unfinished game is lost by all, unless a duel."""
    ahead[:] = 0.0
    left = 0
    for index in range(start, end):
        left += entries[index].life > 0
    for index in range(start, end):
        entry = entries[index]
        if left == 0:
            ahead[entry.seat] = 1 / (end - start)
        elif entry.life > 0 and left <= endings.players:
            ahead[entry.seat] = _solved_chance(entries, start, end, index, endings.values)
        elif entry.life > 0 and left == 2:
            ahead[entry.seat] = EVEN


@step
def _solved_chance(entries: Any, start: int, end: int, mine: int, values: Floats) -> float:
    top, second, third, fourth = len(values) - 1, 0, 0, 0
    for index in range(start, end):
        if index != mine and entries[index].life > 0:
            second, third, fourth = min(entries[index].life, top), second, third
    return values[min(entries[mine].life, top), second, third, fourth]
