"""The typed result of playing one set of rules."""

from dataclasses import dataclass, field, replace
from typing import ClassVar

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
        games, unfinished = self.games, self.unfinished.value
        if isinstance(of, Rate):
            return Figure(of.value, of.low, of.high, games, "share", of.plausible, unfinished)
        plausible = None
        if statistic == "median" and of.plausible:
            least, most = of.plausible
            if least is not None and most is not None:
                plausible = least, most
        low, high = getattr(of, f"{statistic}_interval")
        return Figure(getattr(of, statistic), low, high, games, "number", plausible, unfinished)


def summarise(settings: Settings, seed: int, tally: Tally, seconds: float = 0.0) -> PlayResult:
    """The counts of a tally as rates and amounts, each with its interval."""
    games = tally.games
    result = PlayResult(
        settings,
        seed,
        games,
        wins=[rate(count, games) for count in tally.wins.tolist()],
        draws=rate(int(tally.outcomes[DRAW]), games),
        unfinished=rate(int(tally.outcomes[UNFINISHED]), games),
        turns=amount(tally, TURNS),
        minutes=amount(tally, TIME, TICKS_PER_MINUTE),
        seconds=seconds,
    )
    if settings.game.name == "countermand":
        return replace(
            result,
            first_player=rate(int(tally.outcomes[FIRST_MOVER_WON]), games),
            flips=amount(tally, FLIPS),
            catches=amount(tally, CATCHES),
        )
    return replace(
        result,
        first_out_wait=amount(tally, FIRST_OUT_WAIT, TICKS_PER_MINUTE),
        stalled=share_at_least(tally, LONGEST_QUIET, STALL),
    )
