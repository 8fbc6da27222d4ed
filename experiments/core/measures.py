"""The registry of measures: every figure by which a rule set is judged.

Each game lists its measures as `MEASURES` in `experiments/GAME/measures.py`. An entry there is a
goal for `tune` and `advise`. With a `check` or a `character`, it is also judged at buyers' tables
and shown by `check`, `compare` and the report.
"""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from experiments.core.findings import Figure, Style, Unit
from experiments.core.games import game_module
from experiments.core.play_result import PlayResult, decided_share, summarise
from experiments.core.session import Session, Study
from experiments.core.thresholds import Thresholds
from experiments.core.wording import in_100, minutes, plural, points
from sim.config.settings import Settings
from sim.engine.estimates import Rate, rate
from sim.engine.tally import FIRST_MOVER_WON, TURNS, UNFINISHED, Tally

SHARE_OF = {"share": "game", "move_share": "move", "turn_share": "turn", "table_share": "table"}
_SINGULAR = {"catches": "catch", "matches": "match"}

Band = tuple[float, float]  # an open end is infinite
ANYTHING = (-math.inf, math.inf)


def at_most(limit: float) -> Band:
    return -math.inf, limit


def at_least(limit: float) -> Band:
    return limit, math.inf


USUAL_FLIPS = 300  # in a game; a table whose games have more plays fewer of them


@dataclass(frozen=True)
class Budget:
    """How closely a rule set is examined at buyers' tables."""

    tables: int
    games: int  # at each table of two players; fewer where games take longer
    adapts: bool = True  # search for the players' best strategies
    sizes: tuple[int, ...] | None = None  # numbers of players beside the smallest; None for all
    own: bool = True  # also play the designer's own table
    fixed: bool = False  # the user chose the number of games, so none are saved


@dataclass(frozen=True)
class Games:
    """What was played at one table."""

    settings: Settings
    tally: Tally
    summary: PlayResult | None = None  # if one is already made, as with plausible ranges

    @cached_property
    def result(self) -> PlayResult:
        return self.summary or summarise(self.settings, 0, self.tally)

    def share(self, of: Rate) -> Figure:
        """A rate over these games, as a figure."""
        return share_of(self.tally, of)

    def estimate(self, value: float, half: float, style: Style = "number") -> Figure:
        """A figure that is never negative, from its value and the half-width of its interval."""
        low, high = max(value - half, 0), value + half
        return Figure(value, low, high, self.tally.games, style, unfinished=unfinished(self.tally))


def play_at(
    session: Session, tables: Sequence[Settings], games: int | Sequence[int]
) -> list[Games]:
    """Each table has its own luck. `games` is one number for all, or a number for each."""
    return list(map(Games, tables, session.tallies_of(session.jobs_at(tables, games))))


def unfinished(tally: Tally) -> float:
    return int(tally.outcomes[UNFINISHED]) / tally.games


def share_of(tally: Tally, of: Rate) -> Figure:
    return Figure(of.value, of.low, of.high, tally.games, "share", of.plausible, unfinished(tally))


@dataclass(frozen=True, eq=False)
class Lineup:
    """Who must play for a measure, such as a player who stops well against one who never does."""

    # The same tables with these players seated. Empty if the lineup has no meaning there.
    seat: Callable[[Sequence[Settings]], list[Settings]]
    kind: str = ""  # of player, in a game where each number of players is judged by itself
    share: float = 1.0  # of a table's games; a wide pass band needs fewer
    # Which of the buyers' numbers of players it plays at.
    sizes: Callable[[list[int], Budget], list[int]] = lambda sizes, budget: sizes
    # Strategies for p1, of which the strongest plays; None is the table's own. It takes a seated
    # table, and whether the budget allows a wide search.
    rivals: Callable[[Settings, bool], Sequence[str | None]] | None = None
    # The rivals are tried at the table with the least of this setting, or else at several.
    easiest: str | None = None
    # Whether the players at a seated table had to fall back from a solver.
    is_approximate: Callable[[Settings], bool] = lambda table: False


class Buyers(NamedTuple):
    """Buyers' tables as a game's `prepare` leaves them, ready for any lineup."""

    tables: list[Settings]
    games: list[int]  # that each can afford
    method: str  # who plays, as a sentence
    played: int = 0  # games that the preparation took
    beyond_solver: bool = False  # sharp players fall back from a solver at some size of table


@dataclass(frozen=True)
class Check:
    """A measure's pass line, which must hold at enough of the buyers' tables."""

    name: str  # in the JSON's `criteria`, and in the goal `buyers.NAME`
    title: str  # "Going first is fair"
    fault: str  # "going first is not fair"
    band: Callable[[Thresholds, Settings], Band]


@dataclass(frozen=True)
class Character:
    """Marks a measure as part of what a game is like. Its `says` must end with the figure."""

    # How much worse a change from one value to another is; 1 is enough for players to notice.
    loss: Callable[[float, float], float]
    # What advice must keep, given the value under the designer's own rules.
    bound: Callable[[Thresholds, float], Band] | None = None
    # A harm that gathers at some tables, such as those with short spins, is bounded there too.
    uneven: bool = False


@dataclass(frozen=True, eq=False)
class Measure:
    """One figure: its words, the games that it needs, how to read it, and any pass line."""

    name: str
    unit: Unit
    about: str  # "the first player's share"
    says: str  # "the first player wins {}", which takes the figure with its unit
    read: Callable[[Games], Figure] | None = None  # None if it follows from the rules alone
    lineup: Lineup | None = None  # None if any plain games will do
    check: Check | None = None
    character: Character | None = None
    # Its value without playing. None if there is no exact answer, or the measure does not apply.
    exact: Callable[[Study, Settings], float | None] | None = None
    aliases: tuple[str, ...] = ()  # other names for it in a goal
    pooled: bool = False  # alike at every table, so it is read from all their games together
    fewest_players: int = 2
    # Whether the players of these settings are as good as the lineup's, which saves its games.
    plain_will_do: Callable[[Settings], bool] = lambda settings: False
    detail: Callable[[Settings], str] = lambda table: ""  # a sentence more on a seated table

    @property
    def is_share(self) -> bool:
        return self.unit in SHARE_OF or self.unit == "points"

    @property
    def is_judged(self) -> bool:
        """Whether `check` measures it unasked."""
        return bool(self.check or self.character)

    def in_words(self, value: float | None) -> str:
        """A clause: 'the first player wins 59 games in 100'."""
        return self.says.format(amount(value, self.unit))


def measures_of(game: str) -> dict[str, Measure]:
    """Every measure of a game, by name."""
    return {measure.name: measure for measure in game_module(game, "measures").MEASURES}


def amount(value: float | None, unit: Unit) -> str:
    """A figure with its unit. It has no value where games never end."""
    if value is None:
        return "longer than the cap" if unit in ("minutes", "turns") else "an unknown amount"
    if unit in SHARE_OF:
        return in_100(value, SHARE_OF[unit])
    if unit == "minutes":
        return minutes(value)
    if unit == "points":
        return points(value)
    if unit == "life":
        return f"{value:,.0f} life"
    if unit == "times":
        return "the highest number" if value == 1 else f"{value:.3g} times the highest number"
    noun = _SINGULAR.get(unit, unit.removesuffix("s"))
    places = 2 if unit == "matches" else 1
    return plural(value, noun, decimals=places if value < 10 else 0)


def bare(value: float | None, unit: Unit, beside: float | None) -> str:
    """An `amount`, less the words that it shares with the one that it stands `beside`."""
    text = amount(value, unit)
    number, _, words = text.partition(" ")
    others = amount(beside, unit).partition(" ")[2]
    if unit == "times":
        return text
    if value == 0 or re.sub(r"e?s?\b", "", words) == re.sub(r"e?s?\b", "", others):  # plural or not
        return number
    return text


def spread(low: float | None, high: float | None, unit: Unit) -> str:
    """'46 to 62 games in 100', '40 seconds to 3 minutes', or one figure if both ends read alike."""
    if amount(low, unit) == amount(high, unit):
        return amount(low, unit)
    if high is None:
        return f"{amount(low, unit)} or more"
    return f"{bare(low, unit, beside=high)} to {amount(high, unit)}"


def share_won(tally: Tally, seat: int | None) -> Figure:
    """A seat's share of the decided games. None is the first mover."""
    won = int(tally.outcomes[FIRST_MOVER_WON if seat is None else seat])
    return decided_share(won, int(tally.wins.sum()), tally.games, unfinished(tally))


def p1_share(games: Games) -> Figure:
    return share_won(games.tally, 0)


def even_share(tally: Tally) -> float:
    """What each player would win, if the games that had a winner were shared equally."""
    return float(tally.wins.mean()) / tally.games


def gain_of(tally: Tally) -> Figure:
    """p1's wins beyond an even share."""
    return share_of(tally, rate(int(tally.wins[0]), tally.games).shifted(-even_share(tally)))


def field_of(name: str, statistic: str = "mean") -> Callable[[Games], Figure]:
    """A `read` for one of the fields of a `PlayResult`."""
    return lambda games: games.result.figure(getattr(games.result, name), statistic)


def first_turn_wins(tally: Tally) -> Figure:
    """The share of all games that ended in their first turn."""
    turns = tally.histogram(TURNS)
    return share_of(tally, rate(int(turns.games[turns.values <= 1].sum()), tally.games))


NOTICEABLY = 1.25  # times longer or shorter
BRIEF_MINUTES = 1  # a game is the worse for being shorter only below this


def _loss_of_pace(before: float, after: float) -> float:
    """Being shorter is no gain in character, since the checks on length already count it."""
    longer = math.log(max(after, 1e-3) / max(before, 1e-3), NOTICEABLY)
    return abs(longer) if after < BRIEF_MINUTES else max(longer, 0)


def shared_measures(turn: str, longest: Callable[[Thresholds], float]) -> list[Measure]:
    """Those that both games have, given the game's word for a turn and its limit in minutes."""
    # fmt: off
    return [
        Measure("unfinished", "share", "the share of unfinished games", "{} never end",
                field_of("unfinished"),
                check=Check("ends", "It ends", "some games never end",
                            lambda t, _: at_most(t.unfinished))),
        Measure("minutes.median", "minutes", "the typical length", "a typical game takes {}",
                field_of("minutes", "median"), aliases=("minutes",),
                check=Check("length", "A typical game is short", "games run long",
                            lambda t, _: at_most(longest(t)))),
        Measure("minutes.p90", "minutes", "the length of long games",
                "a long game (1 in 10) takes {}", field_of("minutes", "p90"),
                check=Check("long_games", "Few games drag", "some games drag",
                            lambda t, _: at_most(t.long_games * longest(t)))),
        Measure("draws", "share", "the share of drawn games", "{} are drawn", field_of("draws"),
                check=Check("draws", "Few games are drawn", "too many games are drawn",
                            lambda t, _: at_most(t.draws))),
        Measure("first_turn_wins", "share", f"the share of games that last one {turn}",
                f"{{}} end in the very first {turn}", lambda games: first_turn_wins(games.tally),
                check=Check("first_turn_wins", f"A game lasts more than one {turn}",
                            f"too many games end in one {turn}",
                            lambda t, _: at_most(t.first_turn_wins))),
        Measure("pace", "minutes", "the length of a game for the fewest players",
                "a typical game takes {}", field_of("minutes", "median"),
                character=Character(_loss_of_pace)),
        Measure("minutes.mean", "minutes", "the mean length", "the average game takes {}",
                field_of("minutes")),
        Measure("turns.median", "turns", f"the {turn}s in a typical game",
                "a typical game lasts {}", field_of("turns", "median"), aliases=("turns",)),
        Measure("turns.mean", "turns", f"the mean number of {turn}s", "the average game lasts {}",
                field_of("turns")),
        Measure("turns.p90", "turns", f"the {turn}s in a long game",
                "a long game (1 in 10) lasts {}", field_of("turns", "p90")),
        Measure("p1", "share", "p1's share of all games", "p1 wins {}",
                lambda games: games.share(games.result.wins[0]), aliases=("wins.p1",)),
        Measure("p2", "share", "p2's share of all games", "p2 wins {}",
                lambda games: games.share(games.result.wins[1]), aliases=("wins.p2",)),
    ]
    # fmt: on
