"""The verbs that play one set of rules: play, replay, solve, tournament and list_strategies."""

import inspect
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar, Unpack

from balancelab.api.running import Changes, Count, GameOrFile, Running, open_session
from experiments.core.games import game_module
from sim.config.declaration import Setting
from sim.config.effort import MAX_GAMES, Effort
from sim.config.settings import Settings
from sim.config.settings_file import load_settings
from sim.config.values import Whole, typed
from sim.games import GAMES

if TYPE_CHECKING:
    from experiments.core.findings import Solution
    from experiments.core.play_result import PlayResult
    from experiments.core.session import GivenStrategy, Session
    from experiments.tournament import TournamentResult
    from sim.countermand.replay import Replay as CountermandReplay
    from sim.durdle.replay import Replay as DurdleReplay


def play(
    game: GameOrFile,
    *,
    set: Changes = None,
    games: Count = None,
    precision: Count = None,
    **running: Unpack[Running],
) -> "PlayResult":
    """Simulate one set of rules. After Ctrl-C, the exception's `gathered` has the games so far."""
    settings, effort = load_settings(game, set or {}), Effort.read(games, precision)
    with open_session(running, gathers="play") as session:
        return session.play(settings, effort)


_NUMBER = Setting("game", 1, Whole(1, MAX_GAMES), "limit", "which game of the run")


@dataclass(frozen=True)
class ReplayResult:
    command: ClassVar[str] = "replay"

    settings: Settings = field(repr=False)
    seed: int
    number: int
    told: "CountermandReplay | DurdleReplay"


def replay(
    game: GameOrFile, number: int | str = 1, *, set: Changes = None, seed: int | str | None = None
) -> ReplayResult:
    """Game `number`, counting from 1, of the run that has these settings and this seed."""
    settings, checked = load_settings(game, set or {}), _NUMBER.read(number, "--game")
    with open_session({"seed": seed}) as session:
        return replay_at(session, settings, checked)


def replay_at(session: "Session", settings: Settings, number: int) -> ReplayResult:
    return ReplayResult(settings, session.seed, number, session.replay(settings, number - 1))


def solve(
    game: GameOrFile,
    *,
    against: "GivenStrategy | None" = None,
    set: Changes = None,
    games: Count = None,
    precision: Count = None,
    **running: Unpack[Running],
) -> "Solution":
    """Best play: exact where that is possible, else the best found.

    With `against`, a strategy, it is the best response to that strategy instead.
    """
    settings, effort = load_settings(game, set or {}), Effort.read(games, precision)
    with open_session(running, ("solve", settings.flat(), str(against), effort)) as session:
        return game_module(settings.game.name, "solve").solve(session, settings, effort, against)


USUAL_GAMES = 20_000  # for each pairing
FULL_GAMES_UP_TO = 8  # players. Games among more are longer, so fewer are played.


def tournament(
    game: GameOrFile,
    strategies: "Iterable[GivenStrategy] | GivenStrategy | None" = None,
    *,
    set: Changes = None,
    games: Count = None,
    precision: Count = None,
    **running: Unpack[Running],
) -> "TournamentResult":
    """Play `strategies` (names, classes or objects) against each other, `games` for each pairing.

    Without them the usual built-in ones play, and a single strategy joins those.
    """
    settings, effort = load_settings(game, set or {}), Effort.if_given(games, precision)
    if effort is None:
        effort = Effort(USUAL_GAMES * FULL_GAMES_UP_TO // max(settings.players, FULL_GAMES_UP_TO))
    if isinstance(strategies, Iterable) and not isinstance(strategies, str):
        named = list(strategies)
    else:
        named = [] if strategies is None else [strategies]

    from experiments.tournament import roster, tournament

    command = ("tournament", settings.flat(), list(map(str, named)), effort)
    with open_session(running, resumable=command, gathers="tournament") as session:
        return tournament(session, settings, roster(session, settings, named), effort)


@dataclass(frozen=True)
class ListedStrategy:
    game: str
    name: str
    example: str  # as a `strategy` setting, with its usual values
    description: str


@dataclass(frozen=True)
class StrategiesResult:
    command: ClassVar[str] = "strategies"

    strategies: list[ListedStrategy]


def list_strategies(game: GameOrFile | None = None) -> StrategiesResult:
    """The built-in strategies of one game, or of both."""
    games = [load_settings(game).game.name] if game else list(GAMES)

    from strategies.catalogue import BUILT_IN, built_in

    listed = []
    for each in games:
        for name in BUILT_IN[each]:
            kind = built_in(each, name)
            values = [getattr(kind, key, None) for key in kind.parameters]
            usual = f"{name}:{','.join(typed(v) for v in values if v is not None)}".rstrip(":")
            description = " ".join((inspect.getdoc(kind) or "").split("\n\n")[0].split())
            listed.append(ListedStrategy(each, name, getattr(kind, "example", usual), description))
    return StrategiesResult(listed)
