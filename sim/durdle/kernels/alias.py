"""Drawing an action from a mix in constant time, by Walker's alias method.

A mix has a cell for each action. A draw picks a cell, which gives its own action if 32 more random
bits fall below its `keeps`, and else one other.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.jit.compiling import kernel, rare_step, step
from sim.jit.streams import ALL_BITS, Bits, below, split, unit

AIM_SHIFT = 8  # a drawn action is `aim << AIM_SHIFT | choice`
CHOICE_MASK = (1 << AIM_SHIFT) - 1
WORTH_COMPILING = 2_000  # cells
DRAW = np.dtype([("keeps", "u4"), ("gives", "u2", (2,))], align=True)  # the other action, its own


class Cells(NamedTuple):
    odds: NDArray[np.float32]
    draws: NDArray[Any]  # of DRAW


def alias_cells(mixes: NDArray[np.float64]) -> Cells:
    """From odds [..., aim, choice], each mix of which adds up to 1."""
    aims, choices = mixes.shape[-2:]
    # Processors differ in the last bit of exp and log. Unrounded, that bit would decide whether a
    # cell of exactly 1 counts as short, and so which action a draw gives.
    filled = np.rint(mixes.reshape(-1, aims * choices) * (aims * choices * ALL_BITS)) / ALL_BITS
    actions = (np.arange(aims)[:, None] << AIM_SHIFT | np.arange(choices)).astype(np.uint16).ravel()
    keeps = np.zeros(filled.shape, np.uint32)
    gives = np.empty(filled.shape, np.uint16)
    fill = _fill_compiled if mixes.size > WORTH_COMPILING else _fill
    fill(filled, actions, np.empty((2, len(actions)), np.int64), keeps, gives)
    draws = np.empty(filled.shape, DRAW)
    draws["keeps"], draws["gives"][..., 0], draws["gives"][..., 1] = keeps, gives, actions
    return Cells(mixes.astype(np.float32).ravel(), draws.ravel())


def joined(parts: Sequence[Cells]) -> Cells:
    return Cells(*map(np.concatenate, zip(*parts, strict=True)))


def _fill(filled: Any, actions: Any, stacks: Any, keeps: Any, gives: Any) -> None:
    """Tops up each short cell from one that is over. Overwrites `filled` and `stacks`."""
    for mix in range(len(filled)):
        short = over = 0
        for cell in range(len(actions)):
            gives[mix, cell] = actions[cell]
            if filled[mix, cell] < 1:
                stacks[0, short], short = cell, short + 1
            else:
                stacks[1, over], over = cell, over + 1
        while short and over:
            taker, giver, short = stacks[0, short - 1], stacks[1, over - 1], short - 1
            keeps[mix, taker] = int(max(filled[mix, taker], 0.0) * ALL_BITS)
            gives[mix, taker] = actions[giver]
            filled[mix, giver] -= 1 - filled[mix, taker]
            if filled[mix, giver] < 1:
                stacks[0, short], short, over = giver, short + 1, over - 1


_fill_compiled = kernel(_fill)


@step
def pick(cells: Cells, first: int, width: int, bits: Bits) -> Any:
    """An action from the mix of `width` cells that starts at `first`."""
    offset, rest = split(bits, width)
    cell = cells.draws[np.uint64(first + offset)]
    return np.int64(cell.gives[np.uint64(rest < cell.keeps)])  # a branch would be a coin toss


@rare_step
def pick_another(odds: Any, first: Any, aims: int, choices: int, barred: int, bits: Bits) -> int:
    """By the same odds, without the `barred` choice. If they hold no other, any other at random."""
    total = 0.0
    for cell in range(aims * choices):
        if cell % choices != barred:
            total += odds[first + cell]
    other = below(bits, choices - 1)
    picked, left = other + (other >= barred), unit(bits) * total
    for cell in range(aims * choices):
        aim, choice = divmod(cell, choices)
        if choice != barred and odds[first + cell] > 0 and left >= 0:
            picked, left = aim << AIM_SHIFT | choice, left - odds[first + cell]
    return picked
