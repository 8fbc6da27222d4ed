"""What `solve durdle` returns, and how a mix is put into words."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from experiments.core.findings import Figure
from experiments.solving.solution import Solution
from experiments.text.wording import listed, spelt
from sim.config.settings import Settings
from sim.durdle.rules import Rules, move_name
from sim.durdle.solvers.duel.die import Die
from sim.durdle.solvers.duel.usage import variety_of
from sim.engine.estimates import Rate

Mix = dict[str, float]
WORTH_SAYING = 0.005
MILLIONTH = 1e-6


@dataclass(frozen=True)
class ShareRange:
    low: float
    high: float

    def __str__(self) -> str:
        low, high = percent(self.low), percent(self.high)
        return low if low == high else f"{low} to {high}"


@dataclass(frozen=True)
class Variety:
    """How many moves are really used over a whole game: exp(entropy) of `shares`."""

    value: float
    shares: Mix  # of all the moves that all the players make
    least: float | None = None  # a duel: the extremes found among other optimal mixes
    most: float | None = None
    low: float | None = None  # simulated: the 95% interval, and the games behind it
    high: float | None = None
    games: int | None = None

    @classmethod
    def of(cls, shares: Mix) -> "Variety":
        return cls(variety_of(shares.values()), shares)

    def __str__(self) -> str:
        return (
            f"Over a whole game this play really uses {self.value:.1f} of the card's "
            f"{len(self.shares)} moves"
        )


@dataclass(frozen=True)
class InBrief:
    """Best play as a person can carry it in their head."""

    sentences: list[str]
    gain: Figure  # of p1 who keeps to them against best play; below 0 for a loss


@dataclass(frozen=True, kw_only=True)
class DurdleSolution(Solution):
    wins: list[float]  # in an exact duel, a draw or endless play counts half
    mix: Mix  # p1's first round, for every move on the card
    durdle_share: ShareRange  # over all optimal mixes of a solved duel; else that of `mix`
    stalemate: bool  # best play need never end; if simulated, most games did not
    variety: Variety | None = None  # not of a counter to one strategy
    in_brief: InBrief | None = None  # nor is this

    # A solved duel.
    ranges: dict[str, ShareRange] | None = None  # of each move in the first round
    dead: list[str] | None = None  # in no optimal mix, at any lives up to the starting ones
    die: Die | None = None

    # Three solved players.
    abandoned: float | None = None
    patient_gain: float | None = None

    # Simulated figures, from so many fresh games.
    games: int | None = None
    wins_intervals: list[ShareRange] | None = None
    unfinished: Rate | None = None
    gain: Figure | None = None  # of the best deviation found; may be below 0 by chance
    deviation: str | None = None

    # A counter to one strategy.
    against: str | None = None
    replies: list[list[str]] | None = None  # [p1's life - 1][p2's life - 1]


def named(settings: Settings, chances: Iterable[float]) -> Mix:
    """A chance for each move of the card, under the move's name."""
    moves = map(move_name, Rules.of(settings).moves)
    return dict(zip(moves, map(float, chances), strict=True))


def durdle_share(mix: Mapping[str, float]) -> float:
    return min(sum(chance for move, chance in mix.items() if move.startswith("D")), 1.0)


def only_share(mix: Mix) -> ShareRange:
    """The Durdle share of one mix, as a range of no width."""
    return ShareRange(durdle_share(mix), durdle_share(mix))


def exact_share(value: float) -> Figure:
    return Figure(float(value), style="share")


def percent(share: float) -> str:
    if 0 < share < WORTH_SAYING:
        return "under 1%"
    if 1 - WORTH_SAYING < share < 1 - 1e-9:
        return "over 99%"
    return f"{share:.0%}"


def spelt_out(moves: Iterable[str], last: str = "and") -> str:
    return listed([spelt(move) for move in moves], last)


def said(mix: Mix) -> Mix:
    """Without the moves too rare to mention."""
    least = min(WORTH_SAYING, max(mix.values()))
    return {move: chance for move, chance in mix.items() if chance >= least}


def mix_in_words(mix: Mix) -> str:
    """'Quick 4 (52%), Quick 5 (38%) and Durdle 5 (10%)'."""
    return listed([f"{spelt(move)} ({percent(chance)})" for move, chance in said(mix).items()])


def proof_in_words(exploitability: float) -> str:
    games = 10 ** math.floor(-math.log10(max(exploitability, MILLIONTH)))
    return (
        "By a separate calculation, no counter-strategy wins more than 1 extra game in "
        f"{games:,}, from any lives."
    )
