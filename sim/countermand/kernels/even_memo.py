"""Turns on the even table that have been played before, and so need only be looked up.

A turn's outcome follows from its *stage*, the half flips that its spin holds, and the cards held.
A stage is the turn's number and the mover's earlier catches, as far as either matters. Threads
share a memo: all would write the same, and an outcome is written in one piece.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.config.settings import Settings
from sim.countermand.coverage import MEMO, has_no_memory
from sim.countermand.formulas import NAMES
from sim.countermand.kernels.turns import Spins
from sim.countermand.rules import Moment, even_flips
from sim.countermand.solvers.stages import steady_from
from sim.jit.branchless import kept_whole
from sim.jit.compiling import kernel, step
from sim.jit.streams import ALL_BITS

MOST_OUTCOMES = 4_000_000
UNKNOWN = 0
_KNOWN = 1 << 17

# A cell of the spin table, in brief. The game's clock counts each spin as its cell's mean.
BRIEF = np.dtype([("row_at", "u4"), ("seconds", "f4")])


class TurnOutcome(NamedTuple):
    passed: int  # the cards that the next mover holds
    flips: int
    caught: int
    ending: int


class Axis(NamedTuple):
    """How the stages are laid out along one count: of turns, or of catches."""

    last: int  # the stage that all greater counts share
    stride: int
    kept_to: int  # outcomes are kept up to this count,
    kept_from: int = 0  # and from this one


class Memo(NamedTuple):
    outcomes: NDArray[np.uint32]  # [catches, turn, row, held], flat
    briefs: NDArray[Any]  # row 0 is for cells that straddle the end of a flip, and is never filled
    turns: Axis
    catches: Axis

    @classmethod
    def blank(cls, cards: int, spins: Spins, flip_rates: tuple[float, float]) -> "Memo":
        """One that keeps nothing. Its strides are the size of a stage."""
        briefs = np.zeros(len(spins.cells), BRIEF)
        row_of = np.zeros((2, 2 * cards + 2), np.int64)
        size = _sum_up_cells(cards, spins, flip_rates, row_of, briefs)
        nothing = Axis(0, size, -1)
        return cls(np.zeros(size, np.uint32), briefs, nothing, nothing)

    def with_room_for(self, settings: Settings, steady_plans_from: int) -> "Memo":
        """From a blank one. The plans' quotas stop changing in the turn `steady_plans_from`."""
        if not MEMO.covers(settings):
            return self
        size, turns = self.turns.stride, settings["max_turns"]
        stages = MOST_OUTCOMES // size
        remembering = [settings[key] for key in NAMES if not has_no_memory(settings[key])]
        if any(rule.names & {"turn", "round"} for rule in remembering):
            steady = turns  # `steady_from` tries no catches
        else:
            steady = max(steady_from(settings), steady_plans_from)
        # A spin that is cut short holds other flips than its row says.
        first_kept = 2 if settings["first_turn"] < 1 else 1
        steady = max(steady, first_kept)

        room = math.isqrt(2 * stages) if remembering else stages  # a mover has every other turn
        by_turn = Axis(steady, size, turns, first_kept)
        if steady >= room:
            by_turn = Axis(room, size, room - 1, first_kept)
        by_catch = Axis(0, (by_turn.last + 1) * size, turns)
        if remembering:
            last = min(stages // by_turn.last, turns)
            by_catch = Axis(last, by_catch.stride, last - 1)
        outcomes = np.zeros((by_catch.last + 1) * by_catch.stride, np.uint32)
        return Memo(outcomes, self.briefs, by_turn, by_catch)


@kernel
def _sum_up_cells(
    cards: int,
    spins: Spins,
    flip_rates: tuple[float, float],
    row_of: NDArray[np.int64],
    briefs: NDArray[Any],
) -> int:
    """Fill `briefs` and `row_of` [seat, half flips]. Returns how many outcomes a stage has.

    Only half flips that occur get a row, which keeps those in use close together in memory.
    """
    rows = 1
    for seat in range(2 if spins.first[1] else 1):  # players who are alike share their cells
        for index in range(spins.first[seat], spins.first[seat] + spins.sizes[seat]):
            cell, brief = spins.cells[index], briefs[index]
            least = _half_flips(cards, cell.start * flip_rates[seat])
            most = _half_flips(cards, (cell.start + cell.rise * ALL_BITS) * flip_rates[seat])
            brief.seconds = cell.start + cell.rise * ALL_BITS / 2
            if least == most:
                if not row_of[seat, least]:
                    row_of[seat, least], rows = rows, rows + 1
                brief.row_at = row_of[seat, least] * (cards + 1)
    return rows * (cards + 1)


@step
def _half_flips(cards: int, spin_in_flips: float) -> int:
    complete, caught = even_flips(cards, spin_in_flips)
    return 2 * complete + caught


@step
def is_steady(memo: Memo, turn: int) -> bool:
    """Whether this turn and all after it share one stage."""
    return turn >= memo.turns.last and memo.catches.last == 0


@step
def place_of(memo: Memo, brief: Any, now: Moment, steady: bool) -> np.uint64:
    """Where the outcome is kept. If the turn `is_steady`, saying so spares some work."""
    stage_at = memo.turns.last * memo.turns.stride
    if not steady:
        stage_at = min(now.turn, memo.turns.last) * memo.turns.stride
        stage_at += min(now.caught_before, memo.catches.last) * memo.catches.stride
    # Each turn waits for the last one's `held`, so that is added to a sum which is ready.
    return np.uint64(kept_whole(stage_at + brief.row_at) + now.held)


@step
def may_keep(memo: Memo, brief: Any, now: Moment) -> bool:
    return (
        brief.row_at > 0
        and memo.turns.kept_from <= now.turn <= memo.turns.kept_to
        and now.caught_before <= memo.catches.kept_to
    )


@step
def packed(outcome: TurnOutcome) -> int:
    passed, flips, caught, ending = outcome
    return passed | flips << 8 | caught << 16 | _KNOWN | ending << 18


@step
def unpacked(bits: int) -> TurnOutcome:
    return TurnOutcome(bits & 255, bits >> 8 & 255, bits >> 16 & 1, bits >> 18)
