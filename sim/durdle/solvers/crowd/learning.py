"""Crowd pages learnt in practice games, by a whole table or by one player against the rest.

After each lot of games the odds are nudged towards the actions that had an edge. Quick 5 beats
Quick 4 beats Durdle 5 beats Quick 5, so nudging alone goes round in circles; a pull towards the
recent average damps them (magnetic mirror descent), and the later lots are averaged. Where edges
are too small to measure, sharp players also lean to the mix of their whole table, since odds that
drift on noise can be exploited. There is no proof here: what comes out is judged by what a
counter-strategy gains against it.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sim.durdle.kernels import pages
from sim.durdle.policy import Floats, Policy, crowd_shape
from sim.durdle.solvers.crowd.practice import Credit, Ground, Practice
from sim.durdle.solvers.duel.logit import precision_of
from sim.durdle.solvers.outcomes import Ints
from sim.engine.runner import search_runner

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
