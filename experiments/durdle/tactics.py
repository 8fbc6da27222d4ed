"""What table politics are worth in Quick & Durdle.

Each tactic is set against the same attack without it, so the gain is the tactic's own.
"""

from typing import NamedTuple

from experiments.core.findings import Figure
from experiments.core.study import Study
from experiments.core.variants import difference
from sim.config.settings import Settings
from sim.durdle.settings import MAX_PLAYERS
from sim.engine.estimates import Rate, rate

PLAIN_ATTACK = {"strategy": f"schemer:{MAX_PLAYERS}", "target": "random"}  # never hides
GAMES = 40_000  # x 1 / players


class Tactic(NamedTuple):
    name: str
    seats: int  # that take part, from p1
    changes: dict[str, str]  # to their plain attack


DEFENDING = Tactic("Durdling when attacked", 1, {"strategy": "wary"})
STRIKING_BACK = Tactic("striking back", 1, {"target": "last_attacker"})
TACTICS = (
    DEFENDING,
    STRIKING_BACK,
    Tactic("hiding until two are left", 1, {"strategy": "schemer:2"}),
    Tactic("picking on the weakest", 1, {"target": "weakest"}),
    Tactic("picking on the strongest", 1, {"target": "strongest"}),
    Tactic("a pact of two", 2, {"strategy": f"schemer:{MAX_PLAYERS},2"}),
)


class TacticWins(NamedTuple):
    """Wins for each player who takes part."""

    without: Figure
    with_it: Figure
    gain: Figure


def try_tactics(study: Study, table: Settings) -> dict[str, TacticWins]:
    plain = {seats: _wins(study, table, seats, {}) for seats in {t.seats for t in TACTICS}}
    tried = {}
    for name, seats, changes in TACTICS:
        with_it = _wins(study, table, seats, changes)
        tried[name] = TacticWins(plain[seats], with_it, difference(with_it, plain[seats]))
    return tried


def _wins(study: Study, table: Settings, seats: int, changes: dict[str, str]) -> Figure:
    own = PLAIN_ATTACK | changes
    cell = table.changed({f"p{seat + 1}.{key}": own[key] for seat in range(seats) for key in own})
    apart = study.fresh(repr(own))
    result = apart.play([cell], GAMES // table.players, ranges=False)[0]
    won = rate(round(sum(wins.value for wins in result.wins[:seats]) * result.games), result.games)
    return result.figure(Rate(won.value / seats, won.low / seats, won.high / seats))
