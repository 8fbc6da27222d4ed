"""A Quick & Durdle player as data that the kernel reads: a plan, and odds that depend on lives."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.arrays import Floats, Ints
from sim.durdle.kernels import lookup
from sim.durdle.kernels.alias import Cells, alias_cells, joined
from sim.durdle.kernels.state import LAYOUT, PolicyLayout
from sim.durdle.settings import MAX_PLAYERS
from sim.jit.script import Script

MOST_CROWD_CELLS = 700_000


def _no_mixes() -> Floats:
    return np.zeros((0, 0, 0, 1, 1))


class PossibleAction(NamedTuple):
    choice: int  # the move's place in `Rules.moves`
    target: int | None  # a seat; None for a Durdle
    chance: float


@dataclass(frozen=True, eq=False)
class Policy:
    """Mixes for two, three and four players, where they are solved, and crowd mixes for the rest.

    Each mix is [aim, choice], and lives count from 1. See `kernels/lookup.py`.
    """

    duel: Floats = field(default_factory=_no_mixes)  # by [my life, their life, memory]
    trio: Floats = field(default_factory=_no_mixes)  # by [my life, the next one's, the third's]
    quartet: Floats = field(default_factory=_no_mixes)  # by [my life, `trio_number` of the rest]
    crowd: Floats = field(default_factory=_no_mixes)  # by [situation, my level, the leader's]
    life: int = 1  # the crowd's levels divide this evenly, and any more is the top level
    # [my last choice + 1, theirs + 1, rounds without damage] -> the duel's memory
    memory_of: Ints = field(default_factory=lambda: np.zeros((1, 1, 1), np.int64))

    @cached_property
    def cells(self) -> Cells:
        return joined([alias_cells(part) for part in self._parts])

    @property
    def _parts(self) -> tuple[Floats, ...]:
        return self.duel, self.trio, self.quartet, self.crowd

    @cached_property
    def layout(self) -> PolicyLayout:
        """For cells and memories that start at 0."""
        trio_at, quartet_at, crowd_at, _ = accumulate(part.size for part in self._parts)
        levels = self.crowd.shape[1]
        return PolicyLayout(
            duel_at=0,
            duel_lives=len(self.duel),
            memories=self.duel.shape[2],
            memory_at=0,
            last_moves=self.memory_of.shape[1],
            quiet_counts=self.memory_of.shape[2],
            trio_at=trio_at,
            trio_lives=len(self.trio),
            quartet_at=quartet_at,
            quartet_trios=self.quartet.shape[1],
            crowd_at=crowd_at,
            levels=levels,
            level_scale=-(-(levels << lookup.LEVEL_BITS) // self.life),  # rounded up
        )

    @property
    def crowd_from(self) -> int:
        """The fewest players among whom it reads a crowd mix."""
        if not self.crowd.size:
            return MAX_PLAYERS + 1
        return 2 + sum(part.size > 0 for part in self._parts[:-1])

    @cached_property
    def digest(self) -> str:
        parts = (self.cells.odds, self.memory_of, np.array(self.layout, np.int64))
        return hashlib.sha256(b"".join(part.tobytes() for part in parts)).hexdigest()

    def actions(
        self, lives: Sequence[int], seat: int, quicks: int, past: Sequence[int] = (0, 0, 0)
    ) -> list[PossibleAction]:
        """What the player in `seat` may do at these lives. 0 is out.

        `past` indexes `memory_of`, and only a duel heeds it. The default is a first round.
        """
        memory = self.memory_of[tuple(np.minimum(past, np.subtract(self.memory_of.shape, 1)))]
        others = [other % len(lives) for other in range(seat + 1, seat + len(lives))]
        others = [other for other in others if lives[other] > 0]
        mix, aims = self._mix(lives[seat] - 1, [lives[other] - 1 for other in others], memory)
        by_target = aims.T @ mix[:, :quicks]
        attacks = [
            PossibleAction(choice, other, float(by_target[index, choice]))
            for choice in range(quicks)
            for index, other in enumerate(others)
        ]
        guards = [
            PossibleAction(c, None, float(mix[:, c].sum())) for c in range(quicks, mix.shape[1])
        ]
        return [action for action in attacks + guards if action.chance > 0]

    def _mix(self, mine: int, theirs: list[int], memory: int) -> tuple[Floats, Floats]:
        """The mix, and [aim, opponent] the chance that each aim picks each of them."""
        layout, alive = self.layout, len(theirs) + 1
        part = lookup.part_for(layout, alive)
        if part == lookup.DUEL:
            number = lookup.duel_position(layout, mine, theirs[0]) * layout.memories + memory
            return _numbered(self.duel, number), np.eye(1)
        if part == lookup.TRIO:
            return _numbered(self.trio, lookup.trio_position(layout, mine, *theirs)), np.eye(2)
        if part == lookup.QUARTET:
            number = lookup.quartet_position(layout, mine, *sorted(theirs))
            return _numbered(self.quartet, number), np.eye(3)[np.argsort(theirs, kind="stable")]
        most, least = max(theirs), min(theirs)
        number = lookup.crowd_position(layout, alive, mine, most, least, theirs.count(most))
        aims = np.ones((lookup.CROWD_AIMS, len(theirs)))
        aims[lookup.WEAKEST] = np.equal(theirs, least)
        aims[lookup.STRONGEST] = np.equal(theirs, most)
        return _numbered(self.crowd, number), aims / aims.sum(axis=1, keepdims=True)


def crowd_shape(levels: int, choices: int) -> tuple[int, ...]:
    """For `Policy.crowd`, with so many levels of life, or fewer if the card is long."""
    shape = lookup.situations(levels), levels, levels, lookup.CROWD_AIMS, choices
    if levels > 1 and math.prod(shape) > MOST_CROWD_CELLS:
        return crowd_shape(levels - 1, choices)
    return shape


def _numbered(part: Floats, number: int) -> Floats:
    return part.reshape(-1, *part.shape[-2:])[number]


@lru_cache(maxsize=16)
def pack_policies(policies: tuple[Policy, ...]) -> tuple[Cells, NDArray[Any], Ints]:
    """All the policies at one table, end to end: their cells, layouts and `memory_of`."""
    layouts, cells, memories = np.zeros(len(policies), LAYOUT), 0, [np.zeros(0, np.int64)]
    for index, policy in enumerate(policies):
        layouts[index] = tuple(policy.layout)
        for part in ("duel_at", "trio_at", "quartet_at", "crowd_at"):
            layouts[part][index] += cells
        layouts["memory_at"][index] = sum(map(len, memories))
        memories.append(policy.memory_of.ravel())
        cells += len(policy.cells.odds)
    every = joined([Policy().cells, *(policy.cells for policy in policies)])
    return every, layouts, np.concatenate(memories)


@dataclass(frozen=True, eq=False)
class Plan:
    """Odds over the card, a policy, or a script whose `choose(self, table)` returns a move.

    A script's `target(self, table)`, if it has one, returns the seat that a Quick attacks.
    """

    name: str
    odds: tuple[float, ...] | None = None  # in the order of `Rules.moves`
    target: str | None = None  # one of TARGETS; None leaves it to the setting
    script: Script | None = None
    book: Floats | None = None  # for `table.book(index)`; shared and never copied
    policy: Policy | None = None  # it aims too, unless the target rule is other than `random`
    # These two are for a plan with a policy.
    adapt: float = 0.0  # the chance that it answers a habit that it has noticed
    patience: float = math.inf  # see the setting; the least patient player ends the game for all

    def __repr__(self) -> str:
        """All that can change a result."""
        book = None if self.book is None else hashlib.sha256(self.book.tobytes()).hexdigest()
        policy = self.policy and (self.policy.digest, self.adapt, self.patience)
        return f"Plan({self.odds}, {self.target}, {self.script}, {book}, {policy})"
