"""Best play on the even table, which is a Markov chain over the cards that the mover holds.

Players move in turn and hide nothing, and within a turn they learn only that the coin still spins.
So a *quota*, the flips to try by [turn][held], is as good as any strategy. Its last row holds for
all later turns. A value is the mover's wins less losses, so endless play is half a win each.

The rules are first tabulated, turn by turn until they stop changing. Each such turn is a *stage*.
[held] and [tries] run from 0 to `cards`. A turn's [outcome] is 2 * the flips that landed, plus 1
if a hand was caught.
"""

import contextlib
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.arrays import Floats
from sim.config.formula import Formula
from sim.config.settings import Settings
from sim.countermand.coin import Coin
from sim.countermand.coverage import CHAIN
from sim.countermand.rules import (
    ABRUPT,
    MOVER_LOSES,
    MOVER_WINS,
    PLAY_ON,
    TIE,
    NumberOrFormula,
    Played,
    Rules,
    by_majority,
    even_flips,
    first_movers,
    fresh_moment,
    goal_in,
    last_turn,
    most_flips,
    penalty_at_spin,
    settle,
    stake_at,
    value_of_rule,
    wins_at_spin,
)
from sim.countermand.settings import Cases
from sim.engine.runner import with_progress
from sim.errors import BeyondSolverError, InputError, Remedy
from sim.jit.compiling import kernel
from sim.jit.formulas import raise_any_fault

Quota = NDArray[np.int64]

LATE = 10**9  # the number of a turn by which nothing changes any more
NEGLIGIBLE = 1e-15  # share of games still going, at which following them stops
# The chance, each turn, of calling the game a draw. It makes endless play well defined, and
# moves a value by about this times the number of turns.
ABANDON = 1e-12
WORTH_CHANGING = 1e-13  # a smaller gain is rounding
MOST_STEPS = 2_000  # of policy iteration
MOST_TURNS = 2_000  # of a turn limit, and of a counter-strategy's look ahead
CERTIFIED = 1e-6  # the most that a counter-strategy may gain against a solution
MOST_STAGES = 250
MOST_COMPARISONS = 30_000_000  # of a formula's values, to learn when it stops changing
_TABULATED = ("penalty", "give_back", "win_at")


class Stages(NamedTuple):
    """The rules as tables. The last stage holds for all later turns."""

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


def is_solvable(settings: Settings) -> bool:
    """Whether these rules have an exact answer."""
    return settings["table.model"] == "even" and why_not_staged(settings) is None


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


class Exact(NamedTuple):
    """What a simulation of endlessly many games would give."""

    p1: float
    p2: float
    first_player: float
    draws: float
    unfinished: float
    turns: float
    catches: float


@dataclass(frozen=True)
class Chain:
    """The chances of a turn's outcomes, and where each outcome leads."""

    rules: Rules
    firsts: tuple[int, ...]  # the equally likely first movers
    odds: Floats  # [seat, is the first turn, tries, outcome]
    stages: Stages

    @classmethod
    def of(cls, settings: Settings) -> "Chain":
        """Raises BeyondSolverError, naming the rule, unless the settings are `is_solvable`."""
        rules, stages = Rules.of(settings), Stages.of(settings)
        odds = [
            [
                _turn_odds(Coin.of(settings, s), share / settings.of(s, "flip_time"), rules.cards)
                for share in (1.0, rules.first_turn)
            ]
            for s in (0, 1)
        ]
        return cls(rules, first_movers(settings), np.array(odds), stages)

    @property
    def at_the_limit(self) -> NDArray[np.int64]:
        """[held] -> the ending for a player who holds so many when the turns run out."""
        return np.array([by_majority(self.rules, n) for n in range(self.rules.cards + 1)])

    @property
    def is_limited(self) -> bool:
        return self.rules.turn_limit == last_turn(self.rules)

    @property
    def changing_turns(self) -> int:
        """The turns after which the rules stop changing."""
        return len(self.stages.ending)

    def most_flips(self, turn: int) -> Quota:
        """[held] -> the most that a player can try."""
        return row_for(self.stages.most_flips[0], turn)

    def worth(self, seat: int, next_mover: Floats, turn: int) -> Floats:
        """[held, tries] -> the mover's wins less losses, given the next mover's by cards held."""
        passed, ending = row_for(self.stages.passed, turn), row_for(self.stages.ending, turn)
        after = np.where(ending == PLAY_ON, -next_mover[passed], score(ending))
        return after @ self.odds[seat, int(turn == 1)].T

    def transition(self, seat: int, tries: Quota, turn: int) -> "Transition":
        passed, ending = row_for(self.stages.passed, turn), row_for(self.stages.ending, turn)
        odds = self.odds[seat, int(turn == 1)][np.minimum(tries, self.most_flips(turn))]
        onward = np.zeros((len(tries), len(tries)))
        rows = np.arange(len(tries))[:, None]
        np.add.at(onward, (rows, passed), odds * (ending == PLAY_ON))
        wins, loses = ((odds * (ending == end)).sum(1) for end in (MOVER_WINS, MOVER_LOSES))
        return Transition(onward, wins, loses, odds[:, 1::2].sum(1))


class Transition(NamedTuple):
    """One turn under one row of a quota, by cards held."""

    onward: Floats  # [held, what the next mover holds]
    wins: Floats
    loses: Floats
    caught: Floats


def score(ending: NDArray[Any]) -> Floats:
    return (ending == MOVER_WINS).astype(float) - (ending == MOVER_LOSES)


def row_for(by_turn: NDArray[Any], turn: int) -> NDArray[Any]:
    return by_turn[min(turn, len(by_turn)) - 1]


@lru_cache(maxsize=16)
def _turn_odds(coin: Coin, flips_per_second: float, cards: int) -> Floats:
    """[tries, outcome] -> chance. Spins that allow the same flips are taken together."""
    if coin.atoms or not flips_per_second:
        spins = np.multiply(coin.atoms or 0.0, flips_per_second).reshape(-1).tolist()
        counted = [even_flips(cards + 1, spin) for spin in spins]
        groups = dict(zip(counted, spins, strict=True))
        lengths = list(groups.values())
        shares = [counted.count(group) / len(spins) for group in groups]
    else:
        whole = np.arange(cards + 1)
        lengths = (whole + 0.5).tolist()
        shares = np.diff(coin.chance_below(whole / flips_per_second), append=1).tolist()
    odds = np.zeros((cards + 1, cards + 1, 2))
    for tries in range(cards + 1):
        for length, share in zip(lengths, shares, strict=True):
            odds[tries][even_flips(tries, length)] += share
    return odds.reshape(cards + 1, -1)


def play_exactly(chain: Chain, quotas: tuple[Quota, Quota]) -> Exact:
    """The result of any pair of quota rules, with the same cap on turns as the simulation."""
    return Exact(*np.mean([_follow(chain, quotas, first) for first in chain.firsts], 0).tolist())


def _follow(chain: Chain, quotas: tuple[Quota, Quota], first: int) -> Exact:
    rules, seat = chain.rules, first
    going = np.eye(rules.cards + 1)[rules.start]
    wins, draws, turns, catches = np.zeros(2), 0.0, 0.0, 0.0
    steady = [chain.transition(s, quotas[s][-1], LATE) for s in (0, 1)]
    for number in range(1, last_turn(rules) + 1):
        turn = steady[seat]
        if number <= max(chain.changing_turns, len(quotas[seat])):
            turn = chain.transition(seat, row_for(quotas[seat], number), number)
        turns, catches = turns + going.sum(), catches + going @ turn.caught
        wins[[seat, 1 - seat]] += going @ turn.wins, going @ turn.loses
        going, seat = going @ turn.onward, 1 - seat
        if going.sum() < NEGLIGIBLE:
            going[:] = 0
            break
    if chain.is_limited:
        ahead, behind, draws = (
            going[chain.at_the_limit == end].sum() for end in (MOVER_WINS, MOVER_LOSES, TIE)
        )
        wins[[seat, 1 - seat]] += ahead, behind
        going[:] = 0
    return Exact(wins[0], wins[1], wins[first], draws, going.sum(), turns, catches)


class Equilibrium(NamedTuple):
    quotas: tuple[Quota, Quota]
    exploitability: float


def solve(chain: Chain) -> Equilibrium:
    quotas = best_quotas(chain, (None, None))
    gain = max(counter_gain(chain, quotas, seat) for seat in (0, 1))
    if gain > CERTIFIED:
        raise BeyondSolverError(
            f"The solver did not settle: a counter still gains {gain:.1e}. There is no verdict.",
            remedy=Remedy("command", "To compare strategies instead", "tournament"),
        )
    return Equilibrium(quotas, gain)


def best_quotas(chain: Chain, fixed: tuple[Quota | None, Quota | None]) -> tuple[Quota, Quota]:
    """Best play for each seat whose quota is not `fixed`."""
    if chain.is_limited and chain.rules.turn_limit > MOST_TURNS:
        raise BeyondSolverError(
            f"The solver follows a turn_limit of at most {MOST_TURNS:,}. Lower it, or leave it out."
        )
    if chain.is_limited:
        rows, values = [], np.array([score(chain.at_the_limit)] * 2)
        early = chain.rules.turn_limit
    else:
        last_rows, values = _policy_iteration(chain, fixed)
        rows = [last_rows]
        early = max([chain.changing_turns, *(len(quota) for quota in fixed if quota is not None)])
    # Backward induction over the turns that differ.
    for turn in with_progress(range(early, 0, -1), "Solving the even table"):
        worth = [_allowed(chain, chain.worth(s, values[1 - s], turn), turn) for s in (0, 1)]
        usual = rows[-1] if rows else _greedy(chain, turn)
        picked = [
            _improved(worth[s], usual[s]) if quota is None else row_for(quota, turn)
            for s, quota in enumerate(fixed)
        ]
        values = np.array([_at(worth[s], picked[s]) for s in (0, 1)])
        rows.append(np.array(picked))
    quotas = np.array(rows[::-1])
    return quotas[:, 0], quotas[:, 1]


def _greedy(chain: Chain, turn: int) -> Quota:
    """[seat, held] -> the most flips that can be tried."""
    return np.array([chain.most_flips(turn)] * 2)


def _allowed(chain: Chain, worth: Floats, turn: int) -> Floats:
    """`worth`, with minus infinity for more flips than can be tried."""
    return np.where(np.arange(len(worth)) <= chain.most_flips(turn)[:, None], worth, -np.inf)


def _at(worth: Floats, tries: Quota) -> Floats:
    return worth[np.arange(len(tries)), tries]


def _improved(worth: Floats, tries: Quota) -> Quota:
    return np.where(worth.max(1) > _at(worth, tries) + WORTH_CHANGING, worth.argmax(1), tries)


def _values(chain: Chain, tries: Quota) -> Floats:
    """[seat, held], when both keep to these rows for ever."""
    turns = [chain.transition(seat, tries[seat], LATE) for seat in (0, 1)]
    same = np.eye(len(tries[0]))
    onward = [(1 - ABANDON) * turn.onward for turn in turns]
    system = np.block([[same, onward[0]], [onward[1], same]])
    return np.linalg.solve(system, np.concatenate([t.wins - t.loses for t in turns])).reshape(2, -1)


def _policy_iteration(chain: Chain, fixed: tuple[Quota | None, ...]) -> tuple[Quota, Floats]:
    """Hoffman and Karp's method: p1 improves only once p2 has nothing left to improve."""
    tries = _greedy(chain, LATE)
    for seat, quota in enumerate(fixed):
        if quota is not None:
            tries[seat] = quota[-1]
    seen: set[bytes] = set()
    while len(seen) < MOST_STEPS:
        values = _values(chain, tries)
        if tries.tobytes() in seen:  # settled, or circling among rules that rounding cannot part
            return tries, values
        seen.add(tries.tobytes())
        for seat in (seat for seat in (1, 0) if fixed[seat] is None):
            worth = _allowed(chain, chain.worth(seat, (1 - ABANDON) * values[1 - seat], LATE), LATE)
            better = _improved(worth, tries[seat])
            if (better != tries[seat]).any():
                tries[seat] = better
                break
    raise BeyondSolverError(f"The solver hit its cap of {MOST_STEPS:,} steps. There is no verdict.")


def counter_gain(chain: Chain, quotas: tuple[Quota, Quota], seat: int) -> float:
    """The win chance that `seat` gains by the best counter, which may differ in every turn.

    This is plain backward induction, so it shares no search with the solver that it checks.
    """
    if chain.is_limited:
        turn, kept = chain.rules.turn_limit, np.array([score(chain.at_the_limit)] * 2)
    else:
        turn, kept = MOST_TURNS, _values(chain, np.array([quota[-1] for quota in quotas]))
    countered = kept
    while turn:
        worth, gain_before = [chain.worth(s, kept[1 - s], turn) for s in (0, 1)], countered - kept
        kept = np.array([_at(worth[s], row_for(quotas[s], turn)) for s in (0, 1)])
        worth = [chain.worth(s, countered[1 - s], turn) for s in (0, 1)]
        countered = np.array([_at(worth[s], row_for(quotas[s], turn)) for s in (0, 1)])
        countered[seat] = _allowed(chain, worth[seat], turn).max(1)
        still = np.abs(countered - kept - gain_before).max() < WORTH_CHANGING
        # Once the gain stops growing, the turns in between would add nothing.
        turn = min(turn - 1, max(chain.changing_turns, *map(len, quotas))) if still else turn - 1
    gains = [abs((countered - kept)[first, chain.rules.start]) / 2 for first in chain.firsts]
    return float(np.mean(gains))
