"""A criterion's figures, and the tables where it fails, in a designer's words."""

import itertools
import math
from collections.abc import Sequence

from experiments.advice.judging.criteria import Criterion, PlayerGroup
from experiments.advice.judging.influences import Divide
from experiments.advice.shapes import Unit
from experiments.text.wording import in_100, listed, minutes, plural, points
from sim.config.settings import Game

# Tables on the low side of a line, then on the high side.
_BEYOND = {
    "spin.median": ("coins that spin under {} s", "coins that spin over {} s"),
    "spin.spread": ("very regular spins", "very uneven spins"),
    "flip_time": ("players who flip a card in under {} s", "players who need over {} s a card"),
    "table.depth": ("cards spread under {} cm deep", "cards spread over {} cm deep"),
    "table.width": ("cards spread under {} cm wide", "cards spread over {} cm wide"),
    "furniture.depth": ("tables under {} cm deep", "tables over {} cm deep"),
    "furniture.width": ("tables under {} cm wide", "tables over {} cm wide"),
    "height": ("players under {} cm tall", "players over {} cm tall"),
    "search_time": ("players who spot a card at once", "players who are slow to spot a card"),
    "two_hands": ("players who gain little from a second hand", "players deft with both hands"),
    "spin.rattle": ("coins that stop with little warning", "coins that rattle long"),
    "spin.duds": ("few failed spins", "many failed spins"),
    "spin.dud_time": ("failed spins that stop at once", "failed spins that last a moment"),
    "spin.abrupt": ("coins that seldom stop dead", "coins that often stop dead"),
    "pause": ("pauses of under {} s between turns", "pauses of over {} s between turns"),
    "adapt": ("players slow to answer a habit", "players quick to answer a habit"),
    "player_seconds": ("quick tables", "tables where each player slows a round"),
    "skill": ("careless players", "careful players"),
    "patience": ("players who soon give up a standoff", "players who sit out long standoffs"),
    "round_seconds": ("rounds quicker than {} s", "rounds slower than {} s"),
}
# Where the declaration's help names a strategy.
_ABOUT = {"skill": "how skilled the players are", "adapt": "how readily players answer a habit"}


def guess_in_words(game: Game, key: str) -> str:
    """'how long a typical spin lasts'."""
    return _ABOUT.get(key) or game.declared[key].help.partition(" (")[0].partition(";")[0]


def tables_beyond(game: Game, divides: Sequence[Divide]) -> str:
    """'coins that spin over 12 s or players under 160 cm tall'."""
    phrases = []
    for divide in divides:
        about = guess_in_words(game, divide.key)
        low, high = _BEYOND.get(divide.key, (f"low values of {about}", f"high values of {about}"))
        line = round(divide.line) if divide.line >= 10 else float(f"{divide.line:.2g}")
        phrases.append((high if divide.above else low).format(f"{line:g}"))
    return " or ".join(phrases)


def amount(value: float | None, unit: Unit) -> str:
    """A criterion's figure with its unit. It has no value where games never end."""
    if unit == "minutes":
        return "for ever" if value is None else minutes(value)
    if value is None:
        return "an unknown share" if unit == "share" else "an unknown amount"
    if unit == "share":
        return in_100(value)
    if unit == "points":
        return points(value)
    if unit == "moves":
        return plural(value, "move", decimals=1)
    return f"{value:,.0f} {unit}"


def spread(low: float | None, high: float | None, unit: Unit) -> str:
    """'46 to 62 games in 100', '40 seconds to 3 minutes', or one figure if both ends read alike."""
    first, last = amount(low, unit), amount(high, unit)
    if first == last:
        return first
    number, _, words = first.partition(" ")
    if words.replace("s", "") == last.partition(" ")[2].replace("s", "") or low == 0:
        first = number
    return f"{first} to {last}"


def wanted(criterion: Criterion) -> str:
    """The criterion's band as a clause: 'the limit is 10 minutes'."""
    low, high = criterion.band
    if math.isinf(low) and math.isinf(high):
        return "any amount will do"
    if math.isinf(low):
        return f"the limit is {amount(high, criterion.unit)}"
    if math.isinf(high):
        return f"the least that will do is {amount(low, criterion.unit)}"
    return f"fair is {100 * low:.3g} to {100 * high:.3g}"


def groups_in_words(groups: Sequence[PlayerGroup]) -> str:
    """'2 or 4 to 8 sharp players'."""
    kinds = []
    for kind in dict.fromkeys(group.kind for group in groups):
        sizes = sorted(group.players for group in groups if group.kind == kind)
        parts: list[str] = []
        for _, pairs in itertools.groupby(enumerate(sizes), lambda pair: pair[1] - pair[0]):
            run = [size for _, size in pairs]
            if len(run) > 2:
                parts.append(f"{run[0]} to {run[-1]}")
            else:
                parts += map(str, run)
        kinds.append(f"{listed(parts, 'or')} {kind} players")
    return ", and with ".join(kinds)
