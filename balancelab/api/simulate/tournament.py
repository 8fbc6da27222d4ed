"""The `tournament` verb."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Unpack

from balancelab.api.running import Changes, Count, GameOrFile, Running, open_session
from sim.config.effort import Effort
from sim.config.settings_file import load_settings

if TYPE_CHECKING:
    from experiments.core.session import GivenStrategy
    from experiments.tournament.run import TournamentResult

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

    from experiments.tournament.rosters import roster
    from experiments.tournament.run import tournament

    command = ("tournament", settings.flat(), list(map(str, named)), effort)
    with open_session(running, resumable=command, gathers="tournament") as session:
        return tournament(session, settings, roster(session, settings, named), effort)
