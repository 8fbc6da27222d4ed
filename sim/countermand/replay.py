"""One game of Countermand, from the kernel's log. Times are seconds from each turn's spin."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.config.settings import Settings
from sim.countermand.geometry import Geometry, is_standing
from sim.countermand.kernels import state
from sim.countermand.settings import Furniture
from sim.engine.estimates import Ending, ending_of
from sim.engine.tally import Tally

Point = tuple[float, float]

_ACTIONS = {
    state.FLIPPED: "flips",
    state.CAUGHT: "caught",
    state.LET_GO: "lets go",  # touching but not yet lifting, when only lifting is caught
}


@dataclass(frozen=True)
class Action:
    what: str
    card: int | None  # an index into `Layout.cards`; the even table has no places
    hand: str | None
    start: float
    end: float
    to: Point | None = None  # where a walk ends; its `card` is the one nearest there


@dataclass(frozen=True)
class PlayedTurn:
    """A win at the spin has a `spin` of 0, no `hands` and no actions."""

    number: int
    player: str
    spin: float
    rattle_from: float | None
    dud: bool
    forgot: bool
    actions: list[Action]
    paid: list[int | None]  # the penalty cards
    held: tuple[int, int]  # by p1 and p2, after the turn
    given_back: list[int | None]  # before the penalty cards
    penalty: int  # as charged, or else as it stood at the spin
    win_at: int
    hands: int  # in use
    stand: Point | None  # where a mover who is free to stand was at the spin


@dataclass(frozen=True)
class Person:
    height: float
    reach: float
    strong_hand: str
    flip_time: float  # in this game
    slowness: float  # the factor by which this game's form has changed it


@dataclass(frozen=True)
class Layout:
    """In cm, from the corner of the play area at p1's left. The furniture has the same middle."""

    width: float
    depth: float
    card_size: tuple[float, float]
    cards: list[Point]
    places: list[tuple[int, int]]  # row and column, from 0
    seats: list[Point]
    owners: list[str]  # at the start
    people: list[Person]
    furniture: Furniture
    gap: float | None
    stands: list[Point]  # where a player may stand
    standing: list[bool]  # by seat: whether they choose a stand before each spin


@dataclass(frozen=True)
class Replay:
    strategies: list[str]
    held: tuple[int, int]  # at the start
    layout: Layout | None  # None on the even table
    turns: list[PlayedTurn]  # stops early once a game is certain never to end
    ending: Ending


def tell(settings: Settings, strategies: list[str], tally: Tally, log: NDArray[Any]) -> Replay:
    real, cards = settings["table.model"] == "real", settings["cards"]

    def both(seat: int, held: int) -> tuple[int, int]:
        return (cards - held, held) if seat else (held, cards - held)

    layout = _layout(settings, log) if real else None
    turns: list[PlayedTurn] = []
    actions: list[Action] = []
    given_back: list[int | None] = []
    paid: list[int | None] = []
    for entry in log:
        kind, card = int(entry["kind"]), int(entry["card"]) if real else None
        start, end = float(entry["start"]), float(entry["end"])
        if kind in _ACTIONS:
            actions.append(Action(_ACTIONS[kind], card, _hand(entry) if real else None, start, end))
        elif kind == state.WALKED:
            actions.append(Action("walks", card, None, start, end, _stand(entry, layout)))
        elif kind == state.GAVE_BACK:
            given_back.append(card)
        elif kind == state.PAID:
            paid.append(card)
        elif kind == state.TURN_OVER:
            turn = PlayedTurn(
                number=len(turns) + 1,
                player=f"p{entry['seat'] + 1}",
                spin=end,
                rattle_from=start if math.isfinite(start) else None,
                dud=bool(entry["dud"]),
                forgot=bool(entry["forgot"]),
                actions=actions,
                paid=paid,
                held=both(entry["seat"], int(entry["held"])),
                given_back=given_back,
                penalty=int(entry["penalty"]),
                win_at=int(entry["goal"]),
                hands=int(entry["hands"]),
                stand=_stand(entry, layout),
            )
            turns.append(turn)
            actions, given_back, paid = [], [], []
    start_held = both(turns[0].player == "p2", settings["start"])
    return Replay(strategies, start_held, layout, turns, ending_of(tally))


def _stand(entry: np.void, layout: Layout | None) -> Point | None:
    return layout.stands[entry["spot"]] if layout and entry["spot"] < state.STANDS else None


def _hand(entry: np.void) -> str:
    return "left" if entry["arm"] in (state.LEFT, state.LEFT_ALONE) else "right"


def _layout(settings: Settings, log: NDArray[Any]) -> Layout:
    geometry = Geometry.of(settings)
    return Layout(
        geometry.width,
        geometry.depth,
        geometry.card_size,
        [(x, y) for x, y in geometry.cards.tolist()],
        geometry.places,
        [(x, y) for x, y in geometry.seats.tolist()],
        [f"p{seat + 1}" for seat in log[log["kind"] == state.DEALT]["seat"]],
        [
            Person(
                float(entry["height"]),
                float(entry["reach"]),
                _hand(entry),
                float(entry["end"]),
                float(entry["slowness"]),
            )
            for entry in log[log["kind"] == state.PERSON]
        ],
        geometry.furniture,
        geometry.gap,
        [(x, y) for x, y in geometry.stands.tolist()],
        [is_standing(settings, seat) for seat in (0, 1)],
    )
