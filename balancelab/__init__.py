"""A balance lab for Countermand and Quick & Durdle.

    import balancelab

    result = balancelab.play("countermand", set={"penalty": 4}, games=100_000, seed=1)
    print(result.first_player)

The names in `__all__` are the whole public interface, with the fields of the results that they
return. Each is imported on first use, so that the command line starts at once.
"""

import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any


def _import_own_packages() -> None:
    """Their names are common ones, so a file in the user's folder could be taken for them."""
    home = Path(__file__).resolve().parents[1]
    as_command = sys.argv[:1] == ["-m"] and "balancelab" in sys.orig_argv
    if as_command:
        sys.path.insert(0, str(home))  # ahead of the user's folder, which `python -m` puts first
    for package in ("sim", "strategies", "experiments"):
        found = getattr(find_spec(package), "origin", None)
        if found and Path(found).parent.resolve() != home / package:
            raise ImportError(
                f"{found} hides balancelab's own `{package}` package. Rename it (to "
                f"my_{package}.py, say), or use the balancelab command, which works beside it."
            )
        import_module(package)
    if as_command:
        # The user's folder goes last, so that a numpy.py or a random.py there does no harm.
        del sys.path[0]
        if not sys.flags.safe_path:
            sys.path.append(sys.path.pop(0))


_import_own_packages()

from sim import VERSION as __version__  # noqa: E402

if TYPE_CHECKING:
    from balancelab.api.fit import fit as fit
    from balancelab.api.report import report as report
    from balancelab.api.verbs import advise as advise
    from balancelab.api.verbs import check as check
    from balancelab.api.verbs import compare as compare
    from balancelab.api.verbs import init as init
    from balancelab.api.verbs import list_strategies as list_strategies
    from balancelab.api.verbs import play as play
    from balancelab.api.verbs import print_kit as print_kit
    from balancelab.api.verbs import replay as replay
    from balancelab.api.verbs import sensitivity as sensitivity
    from balancelab.api.verbs import solve as solve
    from balancelab.api.verbs import sweep as sweep
    from balancelab.api.verbs import tournament as tournament
    from balancelab.api.verbs import tune as tune
    from balancelab.output.serialise import to_json as to_json
    from experiments.core.play_result import PlayResult as PlayResult
    from sim.countermand.view import Turn as Turn
    from sim.durdle.view import Table as Table
    from sim.durdle.view import durdle as durdle
    from sim.durdle.view import quick as quick
    from sim.engine.estimates import Rate as Rate
    from sim.errors import InputError as InputError
    from strategies.countermand import CountermandStrategy as CountermandStrategy
    from strategies.durdle import DurdleStrategy as DurdleStrategy

# The module that each public name comes from.
_EXPORTS = {
    "fit": "balancelab.api.fit",
    "report": "balancelab.api.report",
    "advise": "balancelab.api.verbs",
    "check": "balancelab.api.verbs",
    "compare": "balancelab.api.verbs",
    "init": "balancelab.api.verbs",
    "list_strategies": "balancelab.api.verbs",
    "play": "balancelab.api.verbs",
    "print_kit": "balancelab.api.verbs",
    "replay": "balancelab.api.verbs",
    "sensitivity": "balancelab.api.verbs",
    "solve": "balancelab.api.verbs",
    "sweep": "balancelab.api.verbs",
    "tournament": "balancelab.api.verbs",
    "tune": "balancelab.api.verbs",
    "to_json": "balancelab.output.serialise",
    "PlayResult": "experiments.core.play_result",
    "Turn": "sim.countermand.view",
    "Table": "sim.durdle.view",
    "durdle": "sim.durdle.view",
    "quick": "sim.durdle.view",
    "Rate": "sim.engine.estimates",
    "InputError": "sim.errors",
    "CountermandStrategy": "strategies.countermand",
    "DurdleStrategy": "strategies.durdle",
}

__all__ = ["__version__", *_EXPORTS]


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'balancelab' has no attribute {name!r}")
    return getattr(import_module(_EXPORTS[name]), name)


def __dir__() -> list[str]:
    return __all__
