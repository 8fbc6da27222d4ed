"""When buyers stop flipping, once they have got used to a rule set.

A search at each table would cost more than all the judging. So one habit serves every table: the
best response to itself, over some of the tables together. It is only the best found.
"""

import math
import statistics
from collections.abc import Callable, Sequence
from functools import partial

from experiments.advice.judging.criteria import TableEvidence
from experiments.advice.judging.playing import tallies_at
from experiments.core.session import Session
from sim.config.settings import Settings

Habit = Callable[[Settings], str]  # the strategy that it comes to at a table

NEVER_STOPS = "greedy"
NERVES = (0.8, 0.5, 1.1, 1.6, 10)  # the usual one first; the last ignores the rattle
SHARES_OF_A_SPIN = (0.7, 0.5, 0.9, 1.2, 100)  # on the even table, which has no rattle
TABLES = 16
ROUNDS = 2
SURENESS = 2.5  # standard errors by which a new habit must win


def keeps_own_strategy(settings: Settings) -> bool:
    """Whether buyers inherit the designer's strategy. `optimal` asks for players who adapt."""
    named = settings.given.get("strategy")
    if "buyers.strategy" in settings.annotations:
        return True
    if named is None:
        return settings["table.model"] == "even"
    return str(named).lower() != "optimal"


def adapted_habit(
    session: Session,
    evidence: TableEvidence,
    tables: Sequence[Settings],
    games: Sequence[int],
    adapts: bool,
) -> Habit:
    """The usual habit or, with `adapts`, the best response found to it.

    `tables` toss for the first move, and can afford `games` each.
    """
    if tables[0]["table.model"] == "real":
        habits: list[Habit] = [partial(_listening, nerve) for nerve in NERVES]
    else:
        habits = [partial(_counting, share) for share in SHARES_OF_A_SPIN]
    usual, session = habits[0], session.fresh("habits")
    counts = [max(count // 4, 1) for count in games[:TABLES]]

    def lead(mine: Habit) -> float:
        """In standard errors. The seats alternate, so that neither counts for the habit."""
        pairs = []
        for place, table in enumerate(tables[:TABLES]):
            first, second = (usual, mine) if place % 2 else (mine, usual)
            pairs.append(table.changed({"p1.strategy": first(table), "p2.strategy": second(table)}))
        tallies = tallies_at(session, evidence, pairs, counts)
        won = sum(tally.wins[place % 2] for place, tally in enumerate(tallies))
        decided = sum(tally.wins.sum() for tally in tallies)
        return float(2 * won - decided) / math.sqrt(max(decided, 1))

    for _ in range(ROUNDS if adapts else 0):
        leads = {habit: lead(habit) for habit in habits if habit is not usual}
        best = max(leads, key=leads.__getitem__)
        if leads[best] < SURENESS:
            break
        usual = best
    return usual


def _listening(nerve: float, _: Settings) -> str:
    return f"listener:{nerve:g}"


def _counting(share: float, table: Settings) -> str:
    empirical = table["spin.distribution"] == "empirical"
    spin = statistics.median(table["spin.times"]) if empirical else table["spin.median"]
    return f"timer:{share * spin:.3g}"
