"""The mix for a whole table against which the best deviation found gains least.

Self-play leaves no move an edge in a single round, but a habit can still pay: one player who
hides behind a Durdle all game does better than the sum of the rounds. So from there the mix is
moved against the strongest such rivals. Each step simulates their gains and how those change with
the mix, and picks its direction by solving that as a matrix game. There is no proof here.
"""

from itertools import count
from typing import NamedTuple

import numpy as np

from sim.durdle.solvers.crowd.crowd_games import Crowd, play_crowd, slopes
from sim.durdle.solvers.crowd.self_play import EXPLORATION, explored, self_play
from sim.durdle.solvers.duel.game import Ints
from sim.durdle.solvers.matrix import Floats, solve_matrix

RIVALS = 6  # only the strongest are simulated closely
SCREEN_EVERY = 4  # steps
STEPS = 12  # in a descent; the second half of them are averaged
FIRST_STRIDE = 0.06  # the share of the mix that a step may move; later ones move less
SLOWING = 3  # steps, after which the stride has halved
DECISIONS = 150_000  # simulated for each rival in each step
SCREENING_DECISIONS = 1_000_000  # for all rivals together
JUDGING_GAMES, MOST_JUDGING_DECISIONS = 8_000, 3_000_000  # for each rival, after a descent
GOOD_ENOUGH = 0.015  # a gain that is not worth another descent
MOST_DESCENTS = 4
IN_USE = 4 * EXPLORATION  # over the number of moves
NEARLY_ALWAYS = 0.99  # under `no_repeat` a favourite move needs others to take turns with


def leanings(mix: Floats, no_repeat: bool) -> Floats:
    """[always or half of the time, move] -> the mix of a player who favours that move."""
    always = NEARLY_ALWAYS if no_repeat else 1.0
    moves = np.eye(len(mix))
    others = (1 - moves) / (len(mix) - 1)
    return np.stack([always * moves + (1 - always) * others, (moves + mix) / 2])


def least_gain_mix(crowd: Crowd) -> Floats:
    """Odds over the card. The seeds are fixed, so the same crowd always gets the same mix."""
    search = _Search(crowd)
    start = self_play(crowd)
    # Moves that were only being explored are dropped, but come back if the rest do badly alone.
    kept = np.where(start > IN_USE / len(start), start, 0)
    found = [
        search.descend(kept / kept.sum() if np.count_nonzero(kept) > crowd.no_repeat else start)
    ]
    while found[-1].gain > GOOD_ENOUGH and len(found) < MOST_DESCENTS:
        found.append(search.descend(explored(found[-1].mix)))
    return min(found, key=lambda result: result.gain).mix


class _Result(NamedTuple):
    mix: Floats
    gain: float  # rough, and only for choosing between results


class _Search:
    def __init__(self, crowd: Crowd) -> None:
        self.crowd = crowd
        self.seeds = count(1_000_000)  # clear of self-play's

    def descend(self, mix: Floats) -> _Result:
        played, tried = mix > 0, []
        for done in range(STEPS):
            if done % SCREEN_EVERY == 0:
                rivals = self.strongest(mix)
            stride = FIRST_STRIDE / (1 + done / SLOWING)
            gains, by_move = self.gains(mix, rivals, DECISIONS)
            towards = np.zeros(len(mix))
            towards[played] = solve_matrix(gains[:, None] + stride * by_move[:, played]).column
            mix = mix + stride * (towards - mix)
            tried.append(mix)
        mix = np.mean(tried[STEPS // 2 :], axis=0)
        return _Result(mix, self.judge(mix))

    def judge(self, mix: Floats) -> float:
        """A table that stalls needs more decisions to show as many games."""
        games = len(play_crowd(self.crowd, mix, DECISIONS, next(self.seeds)).wins)
        decisions = min(JUDGING_GAMES * DECISIONS // games, MOST_JUDGING_DECISIONS)
        return self.gains(mix, self.strongest(mix), decisions)[0].max()

    def strongest(self, mix: Floats) -> Ints:
        """Rivals, by their place in `leanings`."""
        everyone = np.arange(2 * len(mix))
        gains, _ = self.gains(mix, everyone, SCREENING_DECISIONS // len(everyone))
        return np.argsort(-gains)[:RIVALS]

    def gains(self, mix: Floats, rivals: Ints, decisions: int) -> tuple[Floats, Floats]:
        """Each rival's gain in seat 0, and [rival, move] its slope as the table leans to a move."""
        wins, drawn = play_crowd(self.crowd, mix, decisions, next(self.seeds))
        usual = wins.mean(axis=1) if np.ptp(self.crowd.lives) == 0 else wins[:, 0]
        usual_slopes = slopes(usual, drawn.sum(axis=1), mix)
        gains, by_move = [], []
        for rival in leanings(mix, self.crowd.no_repeat).reshape(-1, len(mix))[rivals]:
            wins, drawn = play_crowd(self.crowd, mix, decisions, next(self.seeds), first=rival)
            gains.append(wins[:, 0].mean() - usual.mean())
            by_move.append(slopes(wins[:, 0], drawn[:, 1:].sum(axis=1), mix) - usual_slopes)
        return np.array(gains), np.array(by_move)
