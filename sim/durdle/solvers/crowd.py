"""Play for five or more, learnt in practice games by a whole table or by one player."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.config.settings import Settings
from sim.durdle.kernels import pages
from sim.durdle.kernels.state import ENTRY
from sim.durdle.match import Match
from sim.durdle.policy import Floats, Plan, Policy, crowd_shape
from sim.durdle.solvers.duel_players import precision_of
from sim.durdle.solvers.outcomes import Ints
from sim.engine.counting import MAX_LOG_ENTRIES, Batch, Counts, Log
from sim.engine.runner import search_runner
from sim.engine.tally import ALL_BINS, BIN
from sim.jit.compiling import kernel, step
from sim.jit.formulas import raise_any_fault

# Practice games: the kernel plays and logs them, and each action is credited with what followed.
#
# An action's *edge* is the win chance after it, less the win chance before. Waiting for the end of
# each game would be noisy, so a running guess at everyone's chances stands in for part of it
# (temporal-difference learning). Games stop as soon as those left are few enough to be solved.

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


# Crowd pages learnt in practice games, by a whole table or by one player against the rest.
#
# After each lot of games the odds are nudged towards the actions that had an edge. Quick 5 beats
# Quick 4 beats Durdle 5 beats Quick 5, so nudging alone goes round in circles; a pull towards the
# recent average damps them (magnetic mirror descent), and the later lots are averaged. Where edges
# are too small to measure, sharp players also lean to the mix of their whole table, since odds that
# drift on noise can be exploited. There is no proof here: what comes out is judged by what a
# counter-strategy gains against it.

IN_USE = 1.5  # times the odds of an action that is only being explored
LONGEST_NUDGE = 0.7
PULL = 0.6  # towards the recent average
FORGETTING = 0.2  # the weight of the latest odds in that average
CONFORMITY = 0.06  # of a usual edge: the price of a unit of log odds away from the table's mix
SETTLED = 0.35  # the share of the lots after which they are averaged
BORROWED = 10.0  # plays' worth of the edge in like positions, added to each position's own
SELF_PLAY_SEED, COUNTER_SEED = 1, 2


class Course(NamedTuple):
    """How long to practise, and how boldly."""

    levels: int  # the most levels of life that are told apart
    lots: int
    decisions: int  # in each lot, at all tables together
    exploration: float = 0.04  # shared among all actions, so that each one's edge stays known
    pace: float = 4.0  # the first lot's nudge, in log odds, for an edge of the usual size
    slowing: float = 3.0  # the last lot's pace is 1 / (1 + this) of that
    noisy_from: int = 1  # among fewer players than this, edges are surer and players conform less


# Exploring moves are dropped at the end. The more of them, the further that upsets the balance.
FULL = Course(20, 300, 400_000, exploration=0.012, pace=8.0, slowing=8.0, noisy_from=12)
FALLIBLE = Course(levels=20, lots=24, decisions=400_000)  # such play settles sooner
COUNTER = Course(levels=20, lots=150, decisions=700_000)
ROUGH = Course(levels=4, lots=40, decisions=90_000)


def self_play(ground: Ground, sizes: Sequence[int], skill: float, course: Course) -> Policy:
    """Crowd pages for tables of all these sizes.

    Short of perfect skill they are logit odds: exp(precision x edge), against equals.
    """
    instinct = _instinct(ground, skill)
    start = _untaught(ground, instinct, course.levels)
    if skill == 0:
        return start
    practice = Practice(ground, start.crowd.shape, SELF_PLAY_SEED)

    def play(policy: Policy) -> Credit:
        tables = [[policy] * size for size in sizes]
        return practice.play(tables, course.decisions // len(sizes), learners=max(sizes))

    return _learn(ground, start, play, course, skill, conforms=skill == 1)


def counter(ground: Ground, others: Policy, sizes: Sequence[int]) -> Policy:
    """The crowd pages that p1 learns against `others`, setting out from theirs if they have any."""
    instinct = _instinct(ground, 1.0)
    start = _untaught(ground, instinct, COUNTER.levels)
    if others.crowd.size:
        start = others = Policy(crowd=others.crowd, life=others.life)
    practice = Practice(ground, start.crowd.shape, COUNTER_SEED)

    def play(own: Policy) -> Credit:
        tables = [[own] + [others] * (size - 1) for size in sizes]
        return practice.play(tables, COUNTER.decisions // len(sizes), learners=1)

    return _learn(ground, start, play, COUNTER, 1.0, conforms=False)


def _untaught(ground: Ground, instinct: Floats, most_levels: int) -> Policy:
    life, choices = ground.settings["life"], instinct.shape[-1]
    shape = crowd_shape(min(life, most_levels), choices)
    return Policy(crowd=np.broadcast_to(instinct, shape), life=life)


def _card(ground: Ground) -> tuple[int, int]:
    quicks = len(ground.settings["quick"])
    return quicks, quicks + len(ground.settings["durdle"])


def _instinct(ground: Ground, skill: float) -> Floats:
    """[aim, choice] before any practice. Without skill that is random play at random targets."""
    quicks, choices = _card(ground)
    odds = np.zeros((pages.CROWD_AIMS, choices))
    if not ground.target:
        odds[[pages.WEAKEST, pages.STRONGEST], :quicks] = skill / pages.CROWD_AIMS
    odds[pages.ANYONE] = 1 - odds.sum(axis=0)
    return odds / choices


def _learn(
    ground: Ground,
    start: Policy,
    play: Callable[[Policy], Credit],
    course: Course,
    skill: float,
    conforms: bool,
) -> Policy:
    instinct = _instinct(ground, skill).ravel()
    kinds = _Kinds(start.crowd.shape, fewest=ground.endings.players + 1)
    learnt = kinds.pages[:, None], np.flatnonzero(instinct)
    prior = instinct[learnt[1]]
    floor = course.exploration * prior
    softness = np.array([1 / precision_of(skill, players) for players in kinds.players])
    softness = softness[kinds.table, None]
    conformity = CONFORMITY * np.minimum(np.divide(kinds.players, course.noisy_from), 1)

    def policy_of(odds: Floats) -> Policy:
        crowd = start.crowd.reshape(-1, len(instinct)).copy()
        crowd[learnt] = odds
        return replace(start, crowd=crowd.reshape(start.crowd.shape))

    odds = _shares(np.maximum(start.crowd.reshape(-1, len(instinct))[learnt], floor))
    recent, kept, usual_edge = np.log(odds), np.zeros(odds.shape), np.zeros(len(kinds.players))
    for lot in range(course.lots):
        search_runner().progress(0.0)  # so that whoever is waiting can stop it
        credit = play(policy_of(odds))
        edges, spread = kinds.edges(credit.edges[learnt], credit.played[learnt])
        # Edges shrink as lives and tables grow, so they are scaled by their usual spread.
        usual_edge[: len(spread)] += (spread - usual_edge[: len(spread)]) / (lot + 1)
        log_odds = np.log(odds)
        edges -= softness * (log_odds - np.log(prior))
        if conforms:
            usual = np.log(kinds.usual(odds, credit.played[learnt]))
            edges -= (conformity * usual_edge)[kinds.table, None] * (log_odds - usual)
        edges -= (odds * edges).sum(axis=1, keepdims=True)
        pace = course.pace / (1 + course.slowing * lot / course.lots)
        nudge = edges / (usual_edge[kinds.table, None] / pace + softness + 1e-9)
        recent += FORGETTING * (log_odds - recent)
        odds *= np.exp(nudge.clip(-LONGEST_NUDGE, LONGEST_NUDGE) + PULL * (recent - log_odds))
        odds = _shares(np.maximum(_shares(odds), floor))
        if lot >= course.lots * SETTLED:
            kept += odds
    odds = _shares(kept)
    if not softness.any():
        odds = _shares(np.where(odds > IN_USE * floor, odds, 0.0))
    return policy_of(odds)


def _shares(weights: Floats) -> Floats:
    return weights / weights.sum(axis=1, keepdims=True)


class _Kinds:
    """Pages sorted into kinds, so that one that is seldom met can borrow from its like."""

    players = (2, 3, 4, 5, 6, 8, 12)  # at each kind of table

    def __init__(self, shape: tuple[int, ...], fewest: int) -> None:
        """Only the `pages` for tables of `fewest` players or more are kept."""
        levels = shape[1]
        table_of = np.zeros(shape[0], np.int64)
        for kind, alive in enumerate(self.players):
            for least, ties in np.ndindex(levels, pages.MOST_TIES):
                table_of[pages.situation(levels, alive, least, ties + 1)] = kind
        every = np.indices(shape[:3]).reshape(3, -1)
        self.pages = np.flatnonzero(np.take(self.players, table_of[every[0]]) >= fewest)
        situation, mine, most = every[:, self.pages]
        self.table = table_of[situation]
        self.standing = (self.table * levels + mine) * 3 + np.sign(mine - most) + 1

    def usual(self, odds: Floats, played: Floats) -> Floats:
        """[page, action]: the odds at that kind of table, over all the positions met."""
        visits = played.sum(axis=1, keepdims=True) + 1e-9
        return _shares(_totals(self.table, visits * odds) + 1e-300)[self.table]

    def edges(self, summed: Floats, played: Floats) -> tuple[Floats, Floats]:
        """[page, action] the mean edges, and [kind of table] how far they spread."""
        # An error in the guess for a page shifts all its actions alike, so that is taken out.
        visits = np.maximum(played.sum(axis=1, keepdims=True), 1)
        summed = summed - played * summed.sum(axis=1, keepdims=True) / visits
        by_table = _totals(self.table, summed) / (_totals(self.table, played) + BORROWED)
        like = (_totals(self.standing, summed)[self.standing] + BORROWED * by_table[self.table]) / (
            _totals(self.standing, played)[self.standing] + BORROWED
        )
        return (summed + BORROWED * like) / (played + BORROWED), by_table.std(axis=1)


def _totals(kind: Ints, values: Floats) -> Floats:
    return np.stack([np.bincount(kind, column) for column in values.T], axis=1)
