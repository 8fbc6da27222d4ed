"""Who can get to which cards, and who therefore cannot win."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from sim.config.formula import Formula
from sim.config.settings import Settings
from sim.countermand.geometry import Geometry, shoulder_distances
from sim.countermand.kernels.body import REACH_SLACK
from sim.countermand.kernels.state import LEFT, RIGHT, RIGHT_ALONE, STANDS
from sim.countermand.settings import Cases, goal_for

Access = Literal["easy", "lean", "walk", "out"]

MOST_GOALS_TRIED = 2_000  # turns in which to look for a formula's lowest goal


@dataclass(frozen=True)
class OutOfReach:
    seat: int
    cards: list[int]  # indexes into `Geometry.cards`
    bars_win: bool  # the rest are too few for any goal, or for a majority at the turn limit


def is_standing(settings: Settings, seat: int) -> bool:
    """Whether the player chooses where to stand before each spin."""
    return bool(settings["stance"] == "free" and settings.of(seat, "mobility") == "walks")


def hands_in_use(settings: Settings, seat: int) -> int:
    """The most that the player flips with. A formula may allow fewer in some turns."""
    allowed = settings["turn_hands"]
    return min(settings.of(seat, "hands"), 2 if isinstance(allowed, Formula) else allowed)


def access(settings: Settings, seat: int) -> list[Access]:
    """How a player whose reach is not drawn gets to each card, from the seat or the best stand."""
    arms = [RIGHT, LEFT] if hands_in_use(settings, seat) == 2 else [RIGHT_ALONE]
    distances = shoulder_distances(Geometry.of(settings))[:, arms].min(axis=1)
    from_edge = distances[:STANDS].min(axis=0)
    at_spin = from_edge if is_standing(settings, seat) else distances[STANDS + seat]
    reach = settings.of(seat, "reach")
    farthest = reach + settings.of(seat, "lean") + REACH_SLACK
    by_walking = (from_edge <= farthest) & (settings.of(seat, "mobility") == "walks")
    ways = {"easy": at_spin <= reach, "lean": at_spin <= farthest, "walk": by_walking}
    return np.select(list(ways.values()), list(ways), "out").tolist()


def out_of_reach(settings: Settings) -> list[OutOfReach]:
    """Each player who cannot flip some cards at all. `population` is ignored."""
    if settings["table.model"] != "real":
        return []
    settings, found = settings.changed({}, forget=["population"]), []
    for seat in (0, 1):
        cards = [card for card, way in enumerate(access(settings, seat)) if way == "out"]
        if cards:
            found.append(
                OutOfReach(seat, cards, _is_too_few(settings, settings["cards"] - len(cards)))
            )
    return found


def _is_too_few(settings: Settings, held: int) -> bool:
    turns = Cases.of(settings, "win_at", settings["cards"]).turns
    if turns == settings["turn_limit"] and 2 * held > settings["cards"]:
        return False
    tried = min(turns, MOST_GOALS_TRIED) if isinstance(settings["win_at"], Formula) else 1
    return all(held < goal_for(settings, turn) for turn in range(1, tried + 1))


def cannot_win(settings: Settings) -> str | None:
    """A warning to put before any result, if a player's reach keeps them from winning."""
    barred = [player for player in out_of_reach(settings) if player.bars_win]
    if not barred:
        return None
    first, cards = barred[0], settings["cards"]
    who = f"p{first.seat + 1} cannot reach {len(first.cards)} of the {cards} cards"
    if len(barred) == 1:
        return f"{who}, and so cannot win unless the deal or the opponent hands them over."
    return (
        f"{who} and p2 cannot reach {len(barred[1].cards)}, so neither can win unless the deal or "
        "the opponent hands them over."
    )
