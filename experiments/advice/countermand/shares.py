"""Shares of the games at one table, or at several together."""

from collections.abc import Sequence

from experiments.core.findings import Figure
from experiments.text.charting import decided_share
from sim.engine.estimates import rate
from sim.engine.tally import FIRST_MOVER_WON, TURNS, UNFINISHED, Tally


def won(tally: Tally, seat: int | None) -> int:
    """`seat` None is the first mover."""
    return int(tally.outcomes[FIRST_MOVER_WON] if seat is None else tally.wins[seat])


def unfinished(tallies: Sequence[Tally]) -> float:
    return sum(int(t.outcomes[UNFINISHED]) for t in tallies) / sum(t.games for t in tallies)


def share_won(tallies: Sequence[Tally], seat: int | None) -> Figure:
    """Of the decided games."""
    games, decided = sum(t.games for t in tallies), sum(int(t.wins.sum()) for t in tallies)
    wins = sum(won(tally, seat) for tally in tallies)
    return decided_share(wins, decided, games, unfinished(tallies))


def first_turn_wins(tallies: Sequence[Tally]) -> Figure:
    """The share of all games that ended in their first turn."""
    lengths = [tally.histogram(TURNS) for tally in tallies]
    games = sum(tally.games for tally in tallies)
    share = rate(int(sum(turns.games[turns.values <= 1].sum() for turns in lengths)), games)
    return Figure(share.value, share.low, share.high, games, "share")
