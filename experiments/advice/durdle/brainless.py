"""Lines of play that need no thought, and what they gain against players who watch for habits.

`check` and the report's question both judge them from here, so that they cannot disagree.
"""

import math
from itertools import combinations, pairwise, product
from typing import NamedTuple

from experiments.core.findings import Figure
from experiments.core.session import Session
from sim.config.effort import Effort
from sim.config.settings import Settings
from sim.durdle.rules import Rules, move_name
from sim.engine.estimates import rate
from sim.engine.tally import Tally
from strategies.durdle.by_the_book import RoughHuman

MOST_NUMBERS_A_SIDE = 6  # on a longer card, the two ends of each side
SURVIVE = 4  # one line in so many goes through to the next round


class StrongestLine(NamedTuple):
    strategy: str
    games: int  # that it took to find


def brainless_lines(settings: Settings, every_pair: bool) -> list[str]:
    """Strategies that need no thought: one move, or a coin toss between two.

    Short of `every_pair`, the pairs are those that are strongest under the written rules. Under
    `no_repeat` there are only pairs, which then take turns.
    """
    rules, end = Rules.of(settings), MOST_NUMBERS_A_SIDE // 2
    sides = [rules.moves[: len(rules.quick)], rules.moves[len(rules.quick) :]]
    sides = [side if len(side) <= 2 * end else side[:end] + side[-end:] for side in sides]
    quicks, durdles = ([move_name(move) for move in side] for side in sides)
    pairs = [*pairwise(quicks), *product(quicks[-2:], durdles[-1:])]
    if every_pair:
        pairs = list(combinations(quicks + durdles, 2))
    tosses = [f"mix:{first}=0.5,{second}=0.5" for first, second in pairs]
    if settings["no_repeat"]:
        return tosses
    return [f"fixed:{move}" for move in quicks + durdles] + tosses


def with_watchful_players(table: Settings) -> Settings:
    """Casual players in every seat, who answer each habit that they notice."""
    return table.for_all({"strategy": RoughHuman, "adapt": 1})


def strongest_line(
    session: Session, table: Settings, games: int, every_pair: bool = True
) -> StrongestLine:
    """For p1, by successive halving. Each round shares out `games` among the lines still in."""
    left, played, session = brainless_lines(table, every_pair), 0, session.fresh("lines")
    while len(left) > 1:
        seated = [table.changed({"p1.strategy": line}) for line in left]
        each = math.ceil(games / len(left))
        tallies = session.tallies(seated, Effort(each), first_game=played)
        gains = {line: gain_of(tally).value or 0 for line, tally in zip(left, tallies, strict=True)}
        played += each * len(left)
        left = sorted(left, key=lambda line: -gains[line])[: math.ceil(len(left) / SURVIVE)]
    return StrongestLine(left[0], played)


def even_share(tally: Tally) -> float:
    """What each player would win, if the games that had a winner were shared equally."""
    return float(tally.wins.mean()) / tally.games


def gain_of(tally: Tally) -> Figure:
    """p1's wins beyond an even share."""
    gain = rate(int(tally.wins[0]), tally.games).shifted(-even_share(tally))
    return Figure(gain.value, gain.low, gain.high, tally.games, "share")
