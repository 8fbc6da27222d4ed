"""Sharing out games: fewer where games drag on, and more for the candidates that look best."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from sim.config.effort import Effort
from sim.engine.estimates import amount
from sim.engine.jobs import Job
from sim.engine.runner import Runner
from sim.engine.tally import FLIPS, Tally

Candidate = TypeVar("Candidate")

PILOT_GAMES = 12
PILOT_FIRST_GAME = 2**62  # past any run's games, so that a pilot's luck biases no figure
FEWEST_GAMES = 24


def mean_flips(tally: Tally) -> float:
    """Of Countermand. The other game counts something else in that place."""
    return amount(tally, FLIPS).mean


def affordable(
    runner: Runner,
    jobs: Sequence[Job],
    usual_length: float,
    length_of: Callable[[Tally], float] = mean_flips,
) -> list[int]:
    """Each job's games, cut in proportion where a pilot's games are longer than `usual_length`."""
    pilot = Effort(PILOT_GAMES)
    pilots = runner.run([replace(job, effort=pilot, first_game=PILOT_FIRST_GAME) for job in jobs])
    budgets = []
    for job, played in zip(jobs, pilots, strict=True):
        wanted = job.effort.most_games
        share = usual_length / max(length_of(played.tally), usual_length)
        budgets.append(max(round(wanted * share), min(wanted, FEWEST_GAMES)))
    return budgets


def successive_halving(
    candidates: Sequence[Candidate],
    scores: Callable[[list[Candidate], int], Sequence[Any]],
    keep: int = 1,
    cut: int = 3,
) -> list[Candidate]:
    """The `keep` best found, best first. Each round keeps one candidate in `cut`.

    `scores` takes the candidates still in and the round's number, from 0. It plays them, and
    returns a sortable score for each: higher is better, and a tie goes to the earlier candidate.
    """
    left, round_number = list(candidates), 0
    while len(left) > keep:
        scored = zip(left, scores(left, round_number), strict=True)
        ranked = sorted(scored, key=lambda pair: pair[1], reverse=True)
        left = [candidate for candidate, _ in ranked[: max(math.ceil(len(left) / cut), keep)]]
        round_number += 1
    return left
