"""A player who looks every round up in a solver's playbook. `optimal` and `human` are both this.

Compiled code sees the playbook as one flat list of numbers. It starts with a table of contents,
and a *page* in it is a chance for each move of the card.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from sim.config.settings import Settings
from sim.durdle.kernels.state import NOBODY, USUAL_TARGET
from sim.durdle.plan import Plan
from sim.durdle.solvers.duel.game import duel_game
from sim.durdle.solvers.matrix import Floats
from sim.durdle.solvers.playbook import Playbook, playbook
from sim.durdle.solvers.trio.best_play import Trio
from sim.durdle.view import Table
from sim.jit.compiling import step
from strategies.durdle.base import DurdleStrategy
from strategies.durdle.reactive import any_move

# The table of contents. The shared mix's page follows it.
(
    NO_REPEAT,
    DUEL_AT,
    DUEL_LIVES,  # the length of a life axis
    MEMORIES,
    MEMORY_AT,  # [my last move, theirs, quiet rounds] -> the duel solver's memory
    LAST_MOVES,  # the length of each of its first two axes
    QUIET_COUNTS,  # and of the third
    TRIO_AT,  # for each three lives a page, and a page of each move's chance to aim at the next
    TRIO_LIVES,  # 0 without a trio
    SHARED,
) = range(10)


@step
def _entry(table: Table, index: int) -> int:
    return int(table.book(index))


@step
def _duel_page(table: Table) -> int:
    me, them = table.me, table.opponent(0)
    memory = 0
    if _entry(table, MEMORIES) > 1:
        lasts, counts = _entry(table, LAST_MOVES), _entry(table, QUIET_COUNTS)
        pair = 0 if lasts == 1 else (table.last_index(me) + 1) * lasts + table.last_index(them) + 1
        quiet = min(table.quiet_rounds, counts - 1)
        memory = _entry(table, _entry(table, MEMORY_AT) + pair * counts + quiet)
    size = _entry(table, DUEL_LIVES)
    position = min(table.life(me), size - 1) * size + min(table.life(them), size - 1)
    return _entry(table, DUEL_AT) + (position * _entry(table, MEMORIES) + memory) * table.moves


@step
def _in_trio(table: Table) -> bool:
    return table.alive == 3 and table.book(TRIO_LIVES) > 0


@step
def _trio_page(table: Table) -> int:
    size, position = _entry(table, TRIO_LIVES), table.life(table.me)
    for index in range(2):
        position = position * size + table.life(table.opponent(index))
    return _entry(table, TRIO_AT) + position * 2 * table.moves


class ByTheBook(DurdleStrategy):
    """Among three, the solver picks the targets. At a larger table the `target` setting does."""

    picked = 0  # this round's move, by its place on the card

    def skill_of(self, settings: Settings, seat: int) -> float:
        raise NotImplementedError

    def plan(self, settings: Settings, seat: int) -> Plan:
        pages = playbook(settings, self.skill_of(settings, seat))
        return replace(super().plan(settings, seat), book=_flat(pages, settings["no_repeat"]))

    def choose(self, table: Table) -> int:
        page = (
            _duel_page(table)
            if table.alive == 2
            else _trio_page(table)
            if _in_trio(table)
            else SHARED
        )
        barred = table.last_index(table.me) if table.book(NO_REPEAT) else NOBODY
        left = table.random() * (1 if barred == NOBODY else 1 - table.book(page + barred))
        self.picked = NOBODY
        for index in range(table.moves):
            chance = table.book(page + index)
            if index != barred and chance > 0:
                self.picked, left = index, left - chance
                if left < 0:
                    break
        return any_move(table) if self.picked == NOBODY else table.printed(self.picked)

    def target(self, table: Table) -> int:
        if not _in_trio(table) or self.picked == NOBODY:
            return USUAL_TARGET
        at_next = table.book(_trio_page(table) + table.moves + self.picked)
        return table.opponent(0 if table.random() < at_next else 1)


def with_shared_mix(plan: Plan, mix: Floats) -> Plan:
    """The same player, with another mix for the rounds that no exact solver covers."""
    book = np.array(plan.book)
    book[SHARED : SHARED + len(mix)] = mix
    return replace(plan, book=book)


@lru_cache(maxsize=32)
def _flat(pages: Playbook, no_repeat: bool) -> Floats:
    lives, _, memories, moves = pages.duel_mixes.shape
    game = duel_game(pages.duel_rules)
    keys = (game.barred + 1, game.barred[game.mirror] + 1, game.quiet_rounds)
    memory_of = np.zeros([key.max() + 1 for key in keys])
    memory_of[keys] = range(memories)
    trio = _trio_pages(pages.trio) if pages.trio else np.zeros(0)

    contents = np.zeros(SHARED)
    shared = np.zeros(moves) if pages.shared is None else pages.shared
    parts = [contents, shared, memory_of, pages.duel_mixes, trio]
    contents[[MEMORY_AT, DUEL_AT, TRIO_AT]] = np.cumsum([part.size for part in parts])[1:-1]
    contents[[NO_REPEAT, DUEL_LIVES, MEMORIES, TRIO_LIVES]] = no_repeat, lives, memories, len(trio)
    contents[[LAST_MOVES, QUIET_COUNTS]] = memory_of.shape[1:]
    return np.concatenate([part.ravel() for part in parts])


def _trio_pages(trio: Trio) -> Floats:
    is_move = trio.game.move[:, None] == np.unique(trio.game.move)
    chances, at_next = trio.mixes @ is_move, (trio.mixes * (trio.game.aim == 1)) @ is_move
    return np.stack([chances, at_next / np.where(chances > 0, chances, 1)], axis=-2)
