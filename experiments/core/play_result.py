"""The typed result of playing one set of rules."""

from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from experiments.core.findings import Figure
from sim.config.settings import Settings
from sim.engine.estimates import TICKS_PER_MINUTE, Amount, Rate, amount, rate, share_at_least
from sim.engine.tally import (
    CATCHES,
    DRAW,
    FIRST_MOVER_WON,
    FIRST_OUT_WAIT,
    FLIPS,
    LONGEST_QUIET,
    TIME,
    TURNS,
    UNFINISHED,
    Tally,
)

STALL = 5  # rounds in a row without damage that count as a stalled table


@dataclass(frozen=True)
class PlayResult:
    """A field that does not apply to the game is None, and is left out of the JSON."""

    command: ClassVar[str] = "play"

    settings: Settings = field(repr=False)
    seed: int
    games: int
    wins: list[Rate]  # p1, p2, ...
    draws: Rate
    unfinished: Rate
    turns: Amount
    minutes: Amount
    seconds: float = field(compare=False)
    first_player: Rate | None = None
    flips: Amount | None = None
    catches: Amount | None = None
    first_out_wait: Amount | None = None  # minutes from the first player out to the end
    stalled: Rate | None = None  # games with STALL rounds in a row without damage
    interrupted: bool = False

    def figure(self, of: Rate | Amount | None, statistic: str = "mean") -> Figure:
        """One of this result's rates or amounts, ready for a chart or a table."""
        if of is None:
            raise ValueError(f"{self.settings.game.title} has no such figure")
        shown = Figure(None, games=self.games, unfinished=self.unfinished.value)
        if isinstance(of, Rate):
            share: Any = {"style": "share", "plausible": of.plausible}
            return replace(shown, value=of.value, low=of.low, high=of.high, **share)
        low, high = getattr(of, f"{statistic}_interval")
        ranged: Any = of.plausible if statistic == "median" else None
        ranged = ranged if ranged and None not in ranged else None
        return replace(shown, value=getattr(of, statistic), low=low, high=high, plausible=ranged)


def summarise(settings: Settings, seed: int, tally: Tally, seconds: float = 0.0) -> PlayResult:
    games = tally.games
    own: dict[str, Any]
    if settings.game.name == "countermand":
        own = {
            "first_player": rate(int(tally.outcomes[FIRST_MOVER_WON]), games),
            "flips": amount(tally, FLIPS),
            "catches": amount(tally, CATCHES),
        }
    else:
        own = {
            "first_out_wait": amount(tally, FIRST_OUT_WAIT, TICKS_PER_MINUTE),
            "stalled": share_at_least(tally, LONGEST_QUIET, STALL),
        }
    return PlayResult(
        settings,
        seed,
        games,
        wins=[rate(count, games) for count in tally.wins.tolist()],
        draws=rate(int(tally.outcomes[DRAW]), games),
        unfinished=rate(int(tally.outcomes[UNFINISHED]), games),
        turns=amount(tally, TURNS),
        minutes=amount(tally, TIME, TICKS_PER_MINUTE),
        seconds=seconds,
        **own,
    )
