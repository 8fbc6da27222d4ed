"""What a measured difference allows one to say. Too few games never pass for no effect."""

import math
from typing import Literal

from experiments.core.findings import Figure
from experiments.core.variants import is_clear
from experiments.text.wording import gains_or_loses, points

Effect = Literal["clear", "small", "unknown"]

FEWEST_GAMES = 30  # fewer may all come out alike, which gives a mean an interval of no width


def effect(change: Figure, matters: float) -> Effect:
    """`clear` stands out from the noise. `small` has its whole interval within `matters` of none.

    Anything else is `unknown`: there were too few games, or too few that finished.
    """
    if change.value is None or 0 < (change.games or 0) < FEWEST_GAMES:
        return "unknown"
    if is_clear(change):
        return "clear"
    ends = (end for end in (change.value, change.low, change.high) if end is not None)
    return "small" if max(map(abs, ends)) <= matters else "unknown"


def effect_in_words(change: Figure, matters: float, up: str = "gains", down: str = "loses") -> str:
    """A change in a share, to follow its cause: 'Being left-handed ' + 'loses 3 points'."""
    found = effect(change, matters)
    if found == "small":
        return f"changes the result by {points(matters)} at most"
    if found == "unknown" or change.value is None:
        return "cannot be judged from so few finished games"
    return gains_or_loses(change.value, up, down)


def lies_within(figure: Figure, band: tuple[float, float]) -> bool | None:
    """None if the figure has no value, or its interval reaches to both sides of an edge."""
    if figure.value is None:
        return None
    low, high = figure.value, figure.value
    if figure.low is not None:
        low, high = figure.low, math.inf if figure.high is None else figure.high
    if band[0] <= low and high <= band[1]:
        return True
    return False if high < band[0] or low > band[1] else None
