"""The rules as tables, turn by turn until they stop changing. Each such turn is a *stage*.

A turn's *outcome* is 2 * the flips that landed, plus 1 if a hand was caught.
"""

import contextlib
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.config.formula import Formula
from sim.config.settings import Settings
from sim.countermand.coverage import CHAIN
from sim.countermand.rules import (
    ABRUPT,
    MOVER_WINS,
    NumberOrFormula,
    Played,
    Rules,
    fresh_moment,
    goal_in,
    most_flips,
    penalty_at_spin,
    settle,
    stake_at,
    value_of_rule,
    wins_at_spin,
)
from sim.countermand.settings import Cases
from sim.errors import BeyondSolverError, InputError
from sim.jit.compiling import kernel
from sim.jit.formulas import raise_any_fault

MOST_STAGES = 250
MOST_COMPARISONS = 30_000_000  # of a formula's values, to learn when it stops changing
_TABULATED = ("penalty", "give_back", "win_at")


class Stages(NamedTuple):
    """The last stage holds for all later turns."""

    passed: NDArray[np.int16]  # [stage, held, outcome] -> the cards that the next mover holds
    ending: NDArray[np.int8]  # [stage, held, outcome]
    most_flips: NDArray[np.int64]  # [stops when winning, stage, held]
    penalty: NDArray[np.int64]  # [stage, held], at the spin
    stake: NDArray[np.int64]  # [stage, held]

    @classmethod
    def of(cls, settings: Settings) -> "Stages":
        if refusal := why_not_staged(settings):
            raise BeyondSolverError(refusal)
        cases = Cases.of(settings, "give_back", settings["cards"])
        rules = Rules.of(settings)._replace(start=0, first_turn=1.0)  # so that more sets share one
        return _stages(rules, steady_from(settings), range(cases.fewest_held, cases.most_held + 1))


def why_not_staged(settings: Settings) -> str | None:
    """A sentence naming the rule that cannot be tabulated, or None if all can be."""
    try:
        CHAIN.require(settings)
    except BeyondSolverError as refusal:
        return str(refusal)
    for key in _TABULATED:
        if _steady_from(settings, key) > MOST_STAGES:
            return (
                f"{CHAIN.name} does not model {key}={settings[key]}, which may still change after "
                f"turn {MOST_STAGES}."
            )
    return None


def steady_from(settings: Settings) -> int:
    """The first turn from which the rules do not depend on the turn's number."""
    return max(_steady_from(settings, key) for key in _TABULATED)


def _steady_from(settings: Settings, key: str) -> int:
    rule = settings[key]
    if not isinstance(rule, Formula) or rule.names.isdisjoint(("turn", "round")):
        return 1
    turn = _formula_steady_from(rule, Cases.of(settings, key, settings["cards"]))
    return turn + 2 if key == "win_at" else turn  # a win at the spin looks two turns back


@lru_cache(maxsize=256)
def _formula_steady_from(formula: Formula, cases: Cases) -> int:
    if "held" not in formula.names:
        cases = cases._replace(most_held=cases.fewest_held)
    most_flips = cases.cards if "flips" in formula.names else 0
    if (
        cases.turns * (cases.most_held - cases.fewest_held + 1) * (most_flips + 1)
        > MOST_COMPARISONS
    ):
        return cases.turns
    turn: int = _last_change(NumberOrFormula.of(formula), cases, most_flips)
    raise_any_fault()
    return turn


@kernel
def _last_change(rule: NumberOrFormula, cases: Cases, most_flips: int) -> int:
    """The last turn in which the rule differs from the turn before, or 1. No game can tell apart
    two values that are both at least the number of cards.
    """
    cards = cases.cards
    for turn in range(cases.turns, 1, -1):
        for held in range(cases.fewest_held, cases.most_held + 1):
            for flips in range(min(most_flips, cards - held - cases.unflipped) + 1):
                now = value_of_rule(rule, cards, fresh_moment(turn, held), flips, ABRUPT)
                before = value_of_rule(rule, cards, fresh_moment(turn - 1, held), flips, ABRUPT)
                if min(now, cards) != min(before, cards):
                    return turn
    return 1


@lru_cache(maxsize=4)
def _stages(rules: Rules, count: int, possible: range) -> Stages:
    """`possible` are the counts that a mover can hold. At others, a division by zero is ignored."""
    by_held = (count, rules.cards + 1)
    by_outcome = (*by_held, 2 * rules.cards + 2)
    stages = Stages(
        np.zeros(by_outcome, np.int16),
        np.zeros(by_outcome, np.int8),
        np.zeros((2, *by_held), np.int64),
        np.zeros(by_held, np.int64),
        np.zeros(by_held, np.int64),
    )
    _fill(stages, rules, 0, possible.start)
    _fill(stages, rules, possible.stop, rules.cards + 1)
    with contextlib.suppress(InputError):
        raise_any_fault()
    _fill(stages, rules, possible.start, possible.stop)
    raise_any_fault()
    return stages


@kernel
def _fill(stages: Stages, rules: Rules, first_held: int, past_held: int) -> None:
    for stage in range(len(stages.penalty)):
        goal = goal_in(rules, stage + 1)
        for held in range(first_held, past_held):
            now = fresh_moment(stage + 1, held)
            if wins_at_spin(rules, now, goal):
                stages.ending[stage, held, 0] = MOVER_WINS  # and no flip is tried
                continue
            for stops in range(2):
                stages.most_flips[stops, stage, held] = most_flips(rules, now, goal, stops == 1)
            stages.penalty[stage, held] = penalty_at_spin(rules, now)
            stages.stake[stage, held] = stake_at(rules, now)
            for outcome in range(2 * stages.most_flips[0, stage, held] + 1):
                settled = settle(rules, now, goal, Played(outcome // 2, outcome % 2, ABRUPT, False))
                stages.passed[stage, held, outcome] = rules.cards - settled.held
                stages.ending[stage, held, outcome] = settled.ending
