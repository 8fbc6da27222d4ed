"""One game of Quick & Durdle, from the kernel's log. Players are named p1, p2, ..."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.config.settings import Settings
from sim.durdle.rules import move_name
from sim.engine.estimates import Ending, ending_of
from sim.engine.tally import Tally


@dataclass(frozen=True)
class Move:
    player: str
    move: str  # "Q4", "D2"
    target: str | None
    dealt: int  # by this attack, to the target
    suffered: int  # from this attack, by the attacker
    life: int  # after the whole round; 0 is out
    healed: int = 0  # by `heal`, after the attacks; below 0 for damage


@dataclass(frozen=True)
class Round:
    number: int
    moves: list[Move]
    stalled: bool  # everyone lost 1 life to `stall_rounds`


@dataclass(frozen=True)
class Replay:
    strategies: list[str]
    lives: list[int]  # at the start
    rounds: list[Round]  # stops early once a game is certain never to end
    ending: Ending


def tell(settings: Settings, strategies: list[str], tally: Tally, log: NDArray[Any]) -> Replay:
    rounds = []
    for number, group in groupby(log, key=lambda entry: int(entry["round"])):
        entries = list(group)
        rounds.append(Round(number, list(map(_move, entries)), bool(entries[0]["stall"])))
    lives = [settings.of(seat, "life") for seat in range(settings.players)]
    return Replay(strategies, lives, rounds, ending_of(tally))


def _move(entry: np.void) -> Move:
    return Move(
        player=f"p{entry['seat'] + 1}",
        move=move_name(int(entry["move"])),
        target=f"p{entry['target'] + 1}" if entry["move"] > 0 else None,
        dealt=int(entry["dealt"]),
        suffered=int(entry["suffered"]),
        life=max(int(entry["life"]), 0),
        healed=int(entry["healed"]),
    )
