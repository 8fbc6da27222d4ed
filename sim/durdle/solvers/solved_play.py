"""How to play a whole game at one skill: a solver for each number of players left.

Two, three and four players are solved where the rules allow, and `refusals` says where they are
not. Any more play crowd mixes, which are learnt in practice games and so follow every rule.
"""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from sim.arrays import Floats, Ints
from sim.config.settings import Settings, split_key
from sim.durdle.policy import Policy
from sim.durdle.settings import DURDLE, NOT_RULES, starting_lives
from sim.durdle.solvers import crowd
from sim.durdle.solvers.cache import Arrays, cached_solution
from sim.durdle.solvers.crowd import Endings, PracticeRules
from sim.durdle.solvers.duel import Duel
from sim.durdle.solvers.duel_players import duel_play
from sim.durdle.solvers.quartet import QuartetResponse, best_response, solve_quartet
from sim.durdle.solvers.trio import Trio, solve_trio
from sim.errors import BeyondSolverError

# Tables of up to eight share one set of crowd mixes. Larger ones share another, which takes longer.
USUAL_TABLES, LARGE_TABLES = (3, 4, 5, 6, 7, 8), (3, 4, 5, 6, 7, 8, 10, 12)
LARGE_TABLE_WORK = 2.5
LAST_ONE_STANDING = Endings.of(np.array([0.0, 1.0]))

Key = tuple[tuple[str, Any], ...]


@dataclass(frozen=True, eq=False)
class SolvedPlay:
    rules: Key  # all that it depends on, beside the skill
    policy: Policy
    endings: Endings  # what the solvers know
    refusals: tuple[str, ...]  # from each solver that had to be done without
    trio: Trio | None = None
    practice: PracticeRules | None = None  # under which crowd mixes were learnt, if any were

    def opening(self, settings: Settings) -> Floats:
        """p1's odds over the card in the first round."""
        odds = np.zeros(len(settings["quick"]) + len(settings["durdle"]))
        for action in self.policy.actions(starting_lives(settings), 0, len(settings["quick"])):
            odds[action.choice] += action.chance
        return odds


@lru_cache(maxsize=16)  # by the very same settings, which each of up to 2,000 seats asks about
def solved_play(settings: Settings, skill: float = 1.0) -> SolvedPlay:
    rules = {key: value for key, value in settings.given.items() if _is_rule(key, value)}
    rules |= {"life": max(starting_lives(settings)), "patience": settings["patience"]}
    solved = _solved(tuple(sorted(rules.items())), min(settings.players, 4), skill)
    if settings.players <= solved.endings.players:
        return solved
    return _with_crowd(solved, skill, large=settings.players > USUAL_TABLES[-1])


def own_target_rule(settings: Settings, skill: float) -> str | None:
    """With every number in view, a perfect player attacks where that hurts most."""
    return "exposed" if skill == 1 and settings["targeting"] == "open" else None


def _is_rule(key: str, value: object) -> bool:
    """Any key that is not known to be harmless needs a solution of its own."""
    plain = split_key(key)[1]
    return plain not in NOT_RULES | {"life", "players"} and value != DURDLE.declared[plain].default


@lru_cache(maxsize=64)
def _solved(rules: Key, players: int, skill: float) -> SolvedPlay:
    """Each table size adds its mixes to those of the size below."""
    settings = Settings(DURDLE, dict(rules) | {"players": players})
    if players == 2:
        duel = duel_play(settings, skill)
        policy = Policy(duel=duel.mixes[1:, 1:, :, None], memory_of=_memory_of(duel))
        refusals = (duel.refusal,) if duel.refusal else ()
        return SolvedPlay(rules, policy, Endings.of(duel.values[:, :, 0]), refusals)
    below = _solved(rules, players - 1, skill)
    try:
        if players == 3:
            trio = solve_trio(settings, skill)
            policy = replace(below.policy, trio=trio.mixes)
            return replace(below, policy=policy, endings=Endings.of(trio.values), trio=trio)
        if skill == 1 and below.trio:
            quartet = solve_quartet(settings, below.trio.values)
            policy = replace(below.policy, quartet=quartet.mixes)
            return replace(below, policy=policy, endings=Endings.of(quartet.values))
    except BeyondSolverError as refusal:
        return replace(below, refusals=(*below.refusals, str(refusal)))
    return below


@lru_cache(maxsize=32)
def _with_crowd(solved: SolvedPlay, skill: float, large: bool) -> SolvedPlay:
    settings, endings = Settings(DURDLE, dict(solved.rules)), solved.endings
    sizes = [size for size in (LARGE_TABLES if large else USUAL_TABLES) if size > endings.players]
    practice = PracticeRules.of(settings, sizes, endings, own_target_rule(settings, skill))
    training = crowd.PERFECT if skill == 1 else crowd.FALLIBLE
    if large:
        training = training._replace(decisions=round(LARGE_TABLE_WORK * training.decisions))

    def learn() -> Arrays:
        return {"crowd": crowd.self_play(practice, skill, training).crowd}

    mixes = cached_solution(("crowd", solved.rules, sizes, skill, training), learn)["crowd"]
    policy = replace(solved.policy, crowd=mixes, life=practice.settings["life"])
    return replace(solved, policy=policy, practice=practice)


def _memory_of(duel: Duel) -> Ints:
    """As `Policy` takes it."""
    memories = duel.mixes.shape[2]
    if memories == 1:
        return np.zeros((1, 1, 1), np.int64)
    game = duel.game
    keys = (game.barred + 1, game.barred[game.mirror] + 1, game.quiet_rounds)
    memory_of = np.zeros([key.max() + 1 for key in keys], np.int64)
    memory_of[keys] = range(memories)
    return memory_of


@lru_cache(maxsize=4)
def response_among_four(play: SolvedPlay, bored: bool = True) -> QuartetResponse:
    """Exact, over all lives. Unless it is `bored`, the table never gives up.

    Raises BeyondSolverError.
    """
    settings = Settings(DURDLE, dict(play.rules))
    if play.trio is None:
        raise BeyondSolverError("The exact best response among four needs three to be solved.")
    if bored:
        return best_response(settings, play.policy, play.trio.bored, settings["patience"])
    return best_response(settings, play.policy, play.trio.endless, math.inf)


@lru_cache(maxsize=4)
def learnt_counter(play: SolvedPlay) -> Policy:
    """Its moves and targets follow the lives. Where a solver takes over, it plays as solved."""
    settings = Settings(DURDLE, dict(play.rules))
    practice = play.practice or PracticeRules.of(settings, [2], LAST_ONE_STANDING, None)

    def learn() -> Arrays:
        return {"crowd": crowd.counter(practice, play.policy).crowd}

    mixes = cached_solution(("counter", play.rules, practice.sizes, crowd.COUNTER), learn)["crowd"]
    if play.practice:
        return replace(play.policy, crowd=mixes)
    return Policy(crowd=mixes, life=practice.settings["life"])
