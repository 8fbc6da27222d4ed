"""Load a user's strategy from their file, afresh and under a private name."""

import contextlib
import sys
import traceback
from collections.abc import Iterator
from importlib.machinery import FileFinder, ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from sim.errors import StrategyError, did_you_mean
from sim.files import read_text, user_path
from strategies.base import Strategy

MAX_BYTES = 2_000_000
_PRIVATE_NAME = "_users_strategy"  # so that their strategies.py or sim.py cannot shadow ours


def load_class(file: str, name: str | None) -> type[Strategy]:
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
