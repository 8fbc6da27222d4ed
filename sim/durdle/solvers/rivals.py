"""The strongest counter-strategies to `optimal` that can be worked out or learnt."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from sim.config.settings import Settings
from sim.durdle.policy import Policy
from sim.durdle.settings import DURDLE
from sim.durdle.solvers.crowd import learning
from sim.durdle.solvers.crowd.practice import Endings, Ground
from sim.durdle.solvers.kept import Arrays, kept
from sim.durdle.solvers.playbook import PRACTICE_TABLES, Playbook
from sim.durdle.solvers.quartet.best_response import QuartetResponse, best_response
from sim.errors import BeyondSolverError

LAST_ONE_STANDING = Endings.of(1, np.array([0.0, 1.0]))


@lru_cache(maxsize=4)
def response_among_four(book: Playbook, bored: bool = True) -> QuartetResponse:
    """Exact, over all lives. Unless it is `bored`, the table never gives up.

    Raises BeyondSolverError.
    """
    settings = Settings(DURDLE, dict(book.rules))
    if book.trio is None:
        raise BeyondSolverError("The exact best response among four needs three to be solved.")
    if bored:
        return best_response(settings, book.policy, book.trio.bored, settings["patience"])
    return best_response(settings, book.policy, book.trio.endless, math.inf)


@lru_cache(maxsize=4)
def learnt_counter(book: Playbook) -> Policy:
    """Its moves and targets follow the lives. Where a solver takes over, it keeps to the book."""
    if book.ground:
        ground = book.ground
        sizes = [size for size in PRACTICE_TABLES if size > ground.endings.players]
    else:
        ground, sizes = Ground.of(Settings(DURDLE, dict(book.rules)), LAST_ONE_STANDING, False), [2]

    def learn() -> Arrays:
        return {"crowd": learning.counter(ground, book.policy, sizes).crowd}

    crowd = kept(("counter", book.rules, sizes, learning.COUNTER), learn)["crowd"]
    if book.ground:
        return replace(book.policy, crowd=crowd)
    return Policy(crowd=crowd, life=ground.settings["life"])
