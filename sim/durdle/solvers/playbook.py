"""How to play a whole game at one skill: a solver for each number of players left.

Past a solver's limits there is a fall-back, and `refusals` says why. The duel is then solved
without `no_repeat` and `stall_rounds` and for fewer lives, which stand in for any more. Three
players keep to the shared mix.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from sim.config.settings import Settings
from sim.durdle.match import target_gains
from sim.durdle.rules import damage_table, outdraws_table
from sim.durdle.solvers.crowd.crowd_games import Crowd
from sim.durdle.solvers.crowd.least_gain import least_gain_mix
from sim.durdle.solvers.crowd.self_play import self_play
from sim.durdle.solvers.duel.best_play import solve_rules
from sim.durdle.solvers.duel.game import DuelRules, starting_lives
from sim.durdle.solvers.duel.logit import logit_duel, precision_of
from sim.durdle.solvers.matrix import Floats
from sim.durdle.solvers.trio.best_play import Trio, TrioRules, solve_trio_rules, starting_trio
from sim.errors import BeyondSolverError

LARGEST_TABLE = 12  # a larger one plays this one's mix
FALL_BACK_SIZE = 1_000  # lives x moves, in a duel that stands in for a larger one
MOST_HITS = 20  # in longer games one move's edge is lost in noise, so the search shortens them


@dataclass(frozen=True, eq=False)
class Playbook:
    duel_rules: DuelRules  # what `duel_mixes` was solved for
    duel_mixes: Floats  # [my life, their life, memory, move]
    trio: Trio | None
    shared: Floats | None  # odds over the card, for any round that the other two do not cover
    refusals: tuple[str, ...]

    def opening(self, settings: Settings) -> Floats:
        """p1's odds over the card in the first round."""
        if self.shared is not None:
            return self.shared
        if self.trio:
            return self.trio.move_mix(starting_trio(settings))
        mine, theirs = np.minimum(starting_lives(settings), self.duel_rules.life)
        return self.duel_mixes[mine, theirs, 0]


def playbook(settings: Settings, skill: float = 1.0) -> Playbook:
    lives = tuple(settings.of(seat, "life") for seat in range(min(settings.players, LARGEST_TABLE)))
    return _playbook(TrioRules.of(settings), lives, settings["max_rounds"], skill)


@lru_cache(maxsize=32)
def _playbook(rules: TrioRules, lives: tuple[int, ...], max_rounds: int, skill: float) -> Playbook:
    refusals = []
    try:
        duel_rules, values, mixes = _duel(rules.duel, skill)
    except BeyondSolverError as error:
        refusals.append(str(error))
        life = min(rules.duel.life, FALL_BACK_SIZE // len(rules.duel.damage.moves))
        duel_rules, values, mixes = _duel(DuelRules(rules.duel.damage, False, None, life), skill)

    trio = shared = None
    try:
        trio = solve_trio_rules(rules, skill) if len(lives) > 2 else None
    except BeyondSolverError as error:
        refusals.append(str(error))

    solved_for, endings = (3, trio.endless.values) if trio else (2, values[:, :, :1])
    if len(lives) > solved_for:
        crowd = _crowd(rules, lives, max_rounds, solved_for, endings)
        precision = precision_of(skill, len(lives))
        if precision == math.inf:
            shared = least_gain_mix(crowd._replace(picky=rules.targeting == "open"))
        else:
            shared = self_play(crowd, precision)
    return Playbook(duel_rules, mixes, trio, shared, tuple(refusals))


def _duel(rules: DuelRules, skill: float) -> tuple[DuelRules, Floats, Floats]:
    if precision_of(skill) == math.inf:
        perfect = solve_rules(rules)
        return rules, perfect.values, perfect.mixes
    values, mixes = logit_duel(rules, skill)
    return rules.without_memory(), values[:, :, None], mixes[:, :, None]


def _crowd(
    rules: TrioRules, lives: tuple[int, ...], max_rounds: int, solved_for: int, endings: Floats
) -> Crowd:
    damage = rules.duel.damage
    return Crowd(
        hits=damage_table(damage),
        outdraws=outdraws_table(damage),
        lives=np.minimum(lives, MOST_HITS * max(damage.quick)),
        no_repeat=rules.duel.no_repeat,
        stall_rounds=rules.duel.stall_rounds or 0,
        max_rounds=max_rounds,
        picky=False,
        appeal=target_gains(damage)[-1],
        solved_for=solved_for,
        endings=np.array(endings, order="C"),
    )
