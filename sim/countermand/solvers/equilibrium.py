"""Best play on the even table.

Players move in turn and hide nothing, and within a turn they learn only that the coin still
spins. So a number of flips to try, for each number of cards held, is as good as any strategy.
Values are the mover's wins less losses, which scores endless play as half a win each.
"""

from typing import NamedTuple

import numpy as np

from sim.countermand.solvers.chain import LATE, Chain, Floats, Quota, row_for, score
from sim.errors import BeyondSolverError

# The chance, each turn, of calling the game a draw. It makes endless play well defined, and
# moves a value by about this times the number of turns.
ABANDON = 1e-12
WORTH_CHANGING = 1e-13
MOST_STEPS = 2_000
MOST_TURNS = 2_000  # of a turn limit, and of a counter-strategy's look ahead
CERTIFIED = 1e-6


class Equilibrium(NamedTuple):
    quotas: tuple[Quota, Quota]
    exploitability: float


def solve(chain: Chain) -> Equilibrium:
    quotas = best_quotas(chain, (None, None))
    gain = max(counter_gain(chain, quotas, seat) for seat in (0, 1))
    if gain > CERTIFIED:
        raise BeyondSolverError(
            f"The solver did not settle: a counter still gains {gain:.1e}. There is no verdict; "
            "compare strategies with `balancelab tournament` instead."
        )
    return Equilibrium(quotas, gain)


def best_quotas(chain: Chain, fixed: tuple[Quota | None, Quota | None]) -> tuple[Quota, Quota]:
    """Best play for each seat whose quota is not `fixed`."""
    if chain.is_limited and chain.rules.turn_limit > MOST_TURNS:
        raise BeyondSolverError(
            f"The solver follows a turn_limit of at most {MOST_TURNS:,}. Lower it, or leave it out."
        )
    if chain.is_limited:
        steady, values = [], np.array([score(chain.at_the_limit)] * 2)
        early = chain.rules.turn_limit
    else:
        last_rows, values = _policy_iteration(chain, fixed)
        steady = [last_rows]
        early = max([chain.changing_turns, *(len(quota) for quota in fixed if quota is not None)])
    rows = steady
    for turn in range(early, 0, -1):  # backward induction over the turns that differ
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
    """[seat, held]."""
    return np.array([chain.most_flips(turn)] * 2)


def _allowed(chain: Chain, worth: Floats, turn: int) -> Floats:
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
    """Hoffman and Karp's: p1 improves only once p2 has nothing left to improve."""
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
        turns, kept = chain.rules.turn_limit, np.array([score(chain.at_the_limit)] * 2)
    else:
        turns, kept = MOST_TURNS, _values(chain, np.array([quota[-1] for quota in quotas]))
    countered, turn = kept, turns
    while turn:
        before, after = (kept, countered), []
        for values, counters in zip(before, (False, True), strict=True):
            worth = [chain.worth(s, values[1 - s], turn) for s in (0, 1)]
            now = np.array([_at(worth[s], row_for(quotas[s], turn)) for s in (0, 1)])
            if counters:
                now[seat] = _allowed(chain, worth[seat], turn).max(1)
            after.append(now)
        kept, countered = after
        still = np.abs((countered - kept) - (before[1] - before[0])).max() < WORTH_CHANGING
        # Once the gain stops growing, the turns in between would add nothing.
        turn = min(turn - 1, max(chain.changing_turns, *map(len, quotas))) if still else turn - 1
    gains = [abs((countered - kept)[first, chain.rules.start]) / 2 for first in chain.firsts]
    return float(np.mean(gains))
