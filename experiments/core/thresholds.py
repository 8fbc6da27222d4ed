"""The lines that verdicts are drawn at. `--threshold KEY=VALUE` moves them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from sim.config.declaration import Setting
from sim.config.values import Number, typed, word
from sim.errors import InputError, did_you_mean, quoted


def _line(default: float, most: float, meaning: str) -> Any:
    """A field that also says how a value for it is read, and what it means."""
    kind = Number(0, most, "share" if most <= 1 else "")
    return field(default=default, metadata={"setting": Setting("", default, kind, "set", meaning)})


@dataclass(frozen=True)
class Thresholds:
    tables: float = _line(0.8, 1, "a criterion passes if it holds at this share of buyers' tables")
    fair: float = _line(0.03, 0.5, "a seat is fair within this much of an even share")
    handicap: float = _line(0.05, 0.5, "a handicap works if it comes within this much of even")
    unfinished: float = _line(0.01, 1, "the most games that may go unfinished")
    countermand_minutes: float = _line(10, 1e6, "the longest that a typical Countermand may take")
    durdle_minutes: float = _line(5, 1e6, "the longest that a typical Quick & Durdle may take")
    long_games: float = _line(2, 1e6, "9 games in 10 must end within this many times that limit")
    first_turn_wins: float = _line(0.05, 1, "the most games that may end on the very first turn")
    shorter_player: float = _line(0.4, 1, "the least that a player 20 cm shorter must win")
    stalled: float = _line(0.1, 1, "the most games that may stall")
    abandoned: float = _line(0.05, 1, "the most games that three sharp players may abandon")
    wait: float = _line(3, 1e6, "the most minutes that the first player out may wait, on average")
    variety: float = _line(6, 200, "the fewest moves of 10 that sharp players must really use")
    stopping: float = _line(0.05, 0.5, "stopping is a real decision if it gains this much")
    brainless: float = _line(0.05, 0.5, "a fixed move is a winning line if it gains this much")
    live: float = _line(0.02, 1, "a number is alive if best play can use it this often")
    matters: float = _line(0.02, 1, "a reading matters if it moves a win share this much")
    longer: float = _line(0.15, 1, "or if it changes the length by this share")

    @classmethod
    def read(cls, given: Mapping[str, object]) -> "Thresholds":
        known = {line.name: line.metadata["setting"] for line in fields(cls)}
        for key in given:
            if word(key) not in known:
                raise InputError(
                    f"There is no threshold {quoted(key)}.{did_you_mean(word(key), known)} "
                    f"They are: {', '.join(known)}."
                )
        return cls(**{word(key): known[word(key)].read(v, key) for key, v in given.items()})

    def described(self) -> dict[str, str]:
        return {
            line.name: f"{typed(float(getattr(self, line.name)))}: {line.metadata['setting'].help}"
            for line in fields(self)
        }

    @property
    def fair_band(self) -> tuple[float, float]:
        return 0.5 - self.fair, 0.5 + self.fair
