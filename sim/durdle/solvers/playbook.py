"""The strongest counter-strategies to `optimal` that can be worked out or learnt."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from sim.config.settings import Settings, split_key
from sim.durdle.kernels.pages import TRIO_AIMS
from sim.durdle.policy import Floats, Policy
from sim.durdle.settings import DURDLE, NOT_RULES
from sim.durdle.solvers import crowd as learning
from sim.durdle.solvers.crowd import Endings, Ground
from sim.durdle.solvers.duel_game import duel_game
from sim.durdle.solvers.duel_players import DuelBook, duel_book
from sim.durdle.solvers.kept import Arrays, kept
from sim.durdle.solvers.outcomes import Ints
from sim.durdle.solvers.quartet import Quartet, QuartetResponse, best_response, solve_quartet
from sim.durdle.solvers.trio import Trio, solve_trio
from sim.errors import BeyondSolverError

# How to play a whole game at one skill: a solver for each number of players left.
#
# Two, three and four players are solved where the rules allow, and `refusals` says where they do
# not. Any more play crowd pages, which are learnt in the kernel and so follow every rule. The same
# crowd pages serve every table size.

PRACTICE_TABLES = (3, 4, 5, 6, 7, 8, 10, 12)
ROUGH_PRACTICE_TABLES = (3, 4, 8)

Key = tuple[tuple[str, Any], ...]


@dataclass(frozen=True, eq=False)
class Playbook:
    rules: Key  # all that it depends on, beside the skill
    policy: Policy
    endings: Endings  # what the solvers know
    refusals: tuple[str, ...]  # from each solver that had to be done without
    trio: Trio | None = None
    ground: Ground | None = None  # where the crowd pages were learnt, if there are any

    def opening(self, settings: Settings) -> Floats:
        """p1's odds over the card in the first round."""
        odds = np.zeros(len(settings["quick"]) + len(settings["durdle"]))
        lives = [settings.of(seat, "life") for seat in range(settings.players)]
        for action in self.policy.actions(lives, 0, len(settings["quick"])):
            odds[action.choice] += action.chance
        return odds


@lru_cache(maxsize=16)  # by the very same settings, which each of up to 2,000 seats asks about
def playbook(settings: Settings, skill: float = 1.0, rough: bool = False) -> Playbook:
    """A `rough` one is for screening many rule sets: only its duel is solved."""
    life = max(settings.of(seat, "life") for seat in range(settings.players))
    rules = {key: value for key, value in settings.given.items() if _is_rule(key, value)}
    rules |= {"life": life, "patience": settings["patience"]}
    return _playbook(tuple(sorted(rules.items())), min(settings.players, 5), skill, rough)


def picks_the_exposed(settings: Settings, skill: float) -> bool:
    """With every number in view, a perfect player attacks where that hurts most."""
    return skill == 1 and settings["targeting"] == "open"


def _is_rule(key: str, value: object) -> bool:
    """Any key that is not known to be harmless makes another playbook."""
    plain = split_key(key)[1]
    return plain not in NOT_RULES | {"life", "players"} and value != DURDLE.declared[plain].default


@lru_cache(maxsize=64)
def _playbook(rules: Key, players: int, skill: float, rough: bool) -> Playbook:
    """Each table size adds its pages to those of the size below."""
    settings = Settings(DURDLE, dict(rules) | {"players": players})
    if players == 2:
        return _for_two(settings, rules, skill)
    book = _playbook(rules, players - 1, skill, rough)
    if book.ground:
        return book
    if not rough:
        try:
            if players == 3:
                return _with_trio(book, solve_trio(settings, skill))
            if players == 4 and skill == 1 and book.trio:
                return _with_quartet(book, solve_quartet(settings, book.trio.bored.values, rules))
        except BeyondSolverError as refusal:
            book = replace(book, refusals=(*book.refusals, str(refusal)))
    return _with_crowd(book, settings, skill, rough)


def _for_two(settings: Settings, rules: Key, skill: float) -> Playbook:
    duel = duel_book(settings, skill)
    policy = Policy(duel=duel.mixes[1:, 1:, :, None], memory_of=_memory_of(duel))
    endings = Endings.of(2, duel.values[:, :, 0])
    return Playbook(rules, policy, endings, (duel.refusal,) if duel.refusal else ())


def _with_trio(book: Playbook, trio: Trio) -> Playbook:
    mixes, game = trio.mixes[1:, 1:, 1:], trio.game
    pages = np.zeros((*mixes.shape[:3], TRIO_AIMS, game.move.max() + 1))
    pages[..., np.maximum(game.aim - 1, 0), game.move] = mixes
    policy = replace(book.policy, trio=pages)
    return replace(book, policy=policy, endings=Endings.of(3, trio.bored.values), trio=trio)


def _with_quartet(book: Playbook, quartet: Quartet) -> Playbook:
    policy = replace(book.policy, quartet=quartet.pages)
    return replace(book, policy=policy, endings=Endings.of(4, quartet.values))


def _with_crowd(book: Playbook, settings: Settings, skill: float, rough: bool) -> Playbook:
    ground = Ground.of(settings, book.endings, picks_the_exposed(settings, skill))
    course = learning.FULL if skill == 1 else learning.FALLIBLE
    if rough:
        course = learning.ROUGH
    tables = ROUGH_PRACTICE_TABLES if rough else PRACTICE_TABLES
    sizes = [size for size in tables if size > book.endings.players]

    def learn() -> Arrays:
        return {"crowd": learning.self_play(ground, sizes, skill, course).crowd}

    crowd = kept(("crowd", book.rules, skill, course), learn)["crowd"]
    return replace(
        book, policy=replace(book.policy, crowd=crowd, life=ground.settings["life"]), ground=ground
    )


def _memory_of(duel: DuelBook) -> Ints:
    """As `Policy` takes it."""
    memories = duel.mixes.shape[2]
    if memories == 1:
        return np.zeros((1, 1, 1), np.int64)
    game = duel_game(duel.rules)
    keys = (game.barred + 1, game.barred[game.mirror] + 1, game.quiet_rounds)
    memory_of = np.zeros([key.max() + 1 for key in keys], np.int64)
    memory_of[keys] = range(memories)
    return memory_of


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
