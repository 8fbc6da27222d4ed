"""From a `strategy` setting to a plan: the built-in strategies by name, and users' own files."""

import contextlib
import copy
import logging
import pkgutil
import re
import sys
import threading
import traceback
from collections.abc import Iterator
from importlib.machinery import FileFinder, ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from sim.config.settings import Settings
from sim.errors import StrategyError, did_you_mean, quoted
from sim.files import read_text, user_path
from strategies.base import Strategy

# Each is the class of that name in strategies/GAME.py, which only a run of that game imports.
BUILT_IN = {
    "countermand": ("greedy", "quota", "timer", "listener", "optimal"),
    "durdle": (
        "random", "fixed", "mix", "habit", "wary", "avenger", "learner", "schemer", "human",
        "optimal",
    ),
}  # fmt: skip
_IN_A_FILE = re.compile(r"(.+?\.py)(?::(\w*)(?::(.*))?)?", re.IGNORECASE)
SLOW_SECONDS = 10
MAX_BYTES = 2_000_000
_PRIVATE_NAME = "_users_strategy"  # so that their strategies.py or sim.py cannot shadow ours

log = logging.getLogger("balancelab")


def built_in(game: str, name: str) -> type[Strategy]:
    return pkgutil.resolve_name(f"strategies.{game}:{name.title()}")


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
            return _made(_load_class(parts[1], parts[2]), parts[3] or "")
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


def _load_class(file: str, name: str | None) -> type[Strategy]:
    """From the user's file, which is run afresh and under a private name."""
    path = user_path(file)
    source = read_text(path, MAX_BYTES)
    module = ModuleType(_PRIVATE_NAME)
    module.__file__ = str(path)
    try:
        with _importing_beside(path, module):
            exec(compile(source, str(path), "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise StrategyError(_explain(path, error)) from None
    found = {
        key: value
        for key, value in vars(module).items()
        if isinstance(value, type)
        and issubclass(value, Strategy)
        and not value.__module__.startswith("strategies.")
    }
    if name in found:
        return found[name]
    if name and name in vars(module):
        raise StrategyError(
            f"{name} in {path} must be a class that extends balancelab.DurdleStrategy or "
            "balancelab.CountermandStrategy."
        )
    raise StrategyError(
        f"{path} has no strategy {name or 'named after the colon'}."
        f"{did_you_mean(name or '', found)} It has: {', '.join(found) or 'none'}. "
        f"Write {path}:ClassName."
    )


class _SourceOnly(SourceFileLoader):
    """Python would trust a .pyc over an edit of the same length made in the same second."""

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.get_data(self.path), self.path, "exec")


@contextlib.contextmanager
def _importing_beside(path: Path, module: ModuleType) -> Iterator[None]:
    """Let the file import its neighbours from their source, and then forget them."""
    folder = str(path.resolve().parent)
    loaded = [_PRIVATE_NAME]

    class Neighbours:
        @staticmethod
        def find_spec(name: str, inside: Any = None, target: Any = None) -> ModuleSpec | None:
            if inside and name.partition(".")[0] not in loaded:
                return None
            place = inside[0] if inside else folder
            spec = FileFinder(place, (_SourceOnly, [".py"])).find_spec(name)
            # A bare folder named like an installed package must not hide that package.
            if spec is None or (spec.loader is None and PathFinder.find_spec(name, inside)):
                return None
            loaded.append(name)
            return spec

    sys.meta_path.insert(0, Neighbours)
    sys.modules[_PRIVATE_NAME] = module
    try:
        yield
    finally:
        sys.meta_path.remove(Neighbours)
        for name in loaded:
            sys.modules.pop(name, None)


def _explain(path: Path, error: BaseException) -> str:
    if isinstance(error, SyntaxError):
        place, why = f"{error.filename}, line {error.lineno}", error.msg
    else:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        place = f"{path}, line {lines[-1]}" if lines else str(path)
        why = f"{type(error).__name__}: {error}"
    return f"Cannot load {place}: {why}. Mend that line and run again."
