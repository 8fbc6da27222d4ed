"""Players without memory. They are only odds, which the kernel draws from without a call."""

import re
from typing import Self

from sim.config.settings import Settings
from sim.config.values import Choice, Number, typed
from sim.durdle.rules import Rules, move_name
from sim.errors import StrategyError, quoted
from strategies.durdle.base import DurdleStrategy

ADDS_UP_WITHIN = 0.0101  # so that 0.33, 0.33 and 0.33 will do


class Random(DurdleStrategy):
    """Plays every printed side and number equally often."""

    def odds(self, settings: Settings) -> list[float]:
        return [1.0] * len(Rules.of(settings).moves)


class Mix(DurdleStrategy):
    """Plays each move with the chance given, as in mix:Q4=0.5,Q5=0.4,D5=0.1."""

    example = "mix:Q4=0.5,Q5=0.4,D5=0.1"

    def __init__(self, **shares: float | str) -> None:
        self._shares_by_move: dict[str, float] = {}
        for move, share in shares.items():
            self._add(move, share)

    @classmethod
    def from_text(cls, text: str) -> Self:
        mix = cls()
        for part in filter(str.strip, re.split(r"[,;](?!\d)", text)):
            move, _, share = part.partition("=")
            mix._add(move, share or 1)
        return mix

    def _add(self, move: str, share: float | str) -> None:
        parts = re.fullmatch(r"(q|d)(?:uick|urdle)? *(\d{1,9})", move.strip().lower())
        name = f"{parts[1].upper()}{int(parts[2])}" if parts else ""
        try:
            if not name or name in self._shares_by_move:
                raise ValueError
            self._shares_by_move[name] = Number(0, 1, "share").read(share)
        except ValueError:
            raise StrategyError(
                f"Cannot read {quoted(f'{move}={share}')}. Name each move once, with a share "
                f"from 0 to 1, as in {self.example}."
            ) from None

    def odds(self, settings: Settings) -> list[float]:
        names = [move_name(move) for move in Rules.of(settings).moves]
        total = sum(self._shares_by_move.values())
        if missing := self._shares_by_move.keys() - names:
            raise StrategyError(
                f"Strategy {self} plays {min(missing)}, which is not on the card. It has Quick "
                f"{typed(settings['quick'])} and Durdle {typed(settings['durdle'])}."
            )
        if abs(total - 1) > ADDS_UP_WITHIN:
            raise StrategyError(
                f"The shares in {self} add up to {total:g}. Make them add up to 1, as in "
                f"{self.example}."
            )
        return [self._shares_by_move.get(name, 0.0) for name in names]


class Fixed(Mix):
    """Always plays the one move given, as in fixed:Q5."""

    example = "fixed:Q5"


class Habit(DurdleStrategy):
    """Durdles for a share of the rounds, and favours any, high, low or only the top numbers."""

    parameters = {"share": Number(0, 1, "share"), "numbers": Choice(("any", "high", "low", "top"))}
    share = 0.3
    numbers = "high"

    def odds(self, settings: Settings) -> list[float]:
        quicks, durdles = (self._liking(len(settings[side])) for side in ("quick", "durdle"))
        return [(1 - self.share) * q for q in quicks] + [self.share * d for d in durdles]

    def _liking(self, count: int) -> list[float]:
        doubling = [2.0**rank for rank in range(count)]
        weights = {
            "any": [1.0] * count,
            "high": doubling,
            "low": doubling[::-1],
            "top": [0.0] * (count - 1) + [1.0],
        }[self.numbers]
        return [weight / sum(weights) for weight in weights]
