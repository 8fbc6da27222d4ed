"""The built-in strategies by name, and the way from a `strategy` setting to a plan."""

import contextlib
import copy
import logging
import pkgutil
import re
import threading
from collections.abc import Iterator
from typing import Any

from sim.config.settings import Settings
from sim.errors import StrategyError, did_you_mean, quoted
from strategies.base import Strategy
from strategies.loader import load_class

# Named as text, so that a run imports only the strategies that it plays.
BUILT_IN = {
    "countermand": {
        "greedy": "stoppers:Greedy",
        "quota": "stoppers:Quota",
        "timer": "stoppers:Timer",
        "listener": "stoppers:Listener",
        "optimal": "optimal:Optimal",
    },
    "durdle": {
        "random": "mixes:Random",
        "fixed": "mixes:Fixed",
        "mix": "mixes:Mix",
        "habit": "mixes:Habit",
        "wary": "reactive:Wary",
        "avenger": "reactive:Avenger",
        "learner": "reactive:Learner",
        "schemer": "schemer:Schemer",
        "human": "solved:Human",
        "optimal": "solved:Optimal",
    },
}
_IN_A_FILE = re.compile(r"(.+?\.py)(?::(\w*)(?::(.*))?)?", re.IGNORECASE)
SLOW_SECONDS = 10

log = logging.getLogger("balancelab")


def built_in(game: str, name: str) -> type[Strategy]:
    return pkgutil.resolve_name(f"strategies.{game}.{BUILT_IN[game][name]}")


class Cast:
    """Turns settings into plans. One cast reads each of the user's files once, so a run sees one
    version of it, and the next run sees any edit.
    """

    def __init__(self) -> None:
        self._made: dict[tuple[str, str], Strategy] = {}

    def plans(self, settings: Settings) -> tuple[Any, ...]:
        """The game's own `Plan` for each seat."""
        plans = []
        for seat in range(settings.players):
            try:
                strategy = self.strategy(settings.game.name, settings.of(seat, "strategy"))
                plans.append(_plan(strategy, settings, seat))
            except StrategyError as error:
                raise StrategyError(f"p{seat + 1}.strategy: {error}") from None
            except KeyboardInterrupt:
                # Games that a strategy had played for its own search are not the caller's.
                raise KeyboardInterrupt from None
        return tuple(plans)

    def strategy(self, game: str, given: str | type[Strategy] | Strategy) -> Strategy:
        """From a `strategy` setting: a name, FILE.py:ClassName, a class or an object."""
        if isinstance(given, type):
            return _for_game(game, _made(given, ""))
        if not isinstance(given, str):
            return _for_game(game, copy.copy(given))
        if (game, given) not in self._made:
            strategy = _for_game(game, _named(game, given))
            vars(strategy)["_label"] = given
            self._made[game, given] = strategy
        return self._made[game, given]


def _plan(strategy: Strategy, settings: Settings, seat: int) -> Any:
    if type(strategy).__module__.startswith("strategies."):
        return strategy.plan(settings, seat)
    with _named_if_slow(strategy):
        return strategy.plan(settings, seat)


@contextlib.contextmanager
def _named_if_slow(strategy: object) -> Iterator[None]:
    """For a user's plain Python, which may have good reason to be slow, and so is not stopped."""
    notice = (
        f"Strategy {strategy} is still getting ready after {SLOW_SECONDS} seconds. If it has a "
        "loop that never ends, press Ctrl-C."
    )
    timer = threading.Timer(SLOW_SECONDS, log.warning, [notice])
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _named(game: str, text: str) -> Strategy:
    if parts := _IN_A_FILE.fullmatch(text):
        with _named_if_slow(text):
            return _made(load_class(parts[1], parts[2]), parts[3] or "")
    name, _, values = text.partition(":")
    name = name.strip().lower()
    if name not in BUILT_IN[game]:
        raise StrategyError(
            f"There is no strategy {quoted(name)}.{did_you_mean(name, BUILT_IN[game])} Choose "
            f"from {', '.join(BUILT_IN[game])}, or name your own as FILE.py:ClassName."
        )
    return built_in(game, name).from_text(values)


def _made(kind: type[Strategy], values: str) -> Strategy:
    try:
        return kind.from_text(values)
    except StrategyError:
        raise
    except Exception as error:
        raise StrategyError(
            f"Strategy {kind.__name__} could not be made: {type(error).__name__}: {error}. "
            "Check its __init__ against the values after the colon."
        ) from None


def _for_game(game: str, strategy: Strategy) -> Strategy:
    if getattr(strategy, "game", None) != game:
        raise StrategyError(
            f"Strategy {strategy} is not for this game. It must extend "
            f"balancelab.{game.title()}Strategy."
        )
    return strategy
