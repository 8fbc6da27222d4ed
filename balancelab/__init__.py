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
    from balancelab.api.fit import fit
    from balancelab.api.report import report
    from balancelab.api.verbs import (
        advise,
        check,
        compare,
        init,
        list_strategies,
        play,
        print_kit,
        replay,
        sensitivity,
        solve,
        sweep,
        tournament,
        tune,
    )
    from balancelab.output.serialise import to_json
    from experiments.core.play_result import PlayResult
    from sim.countermand.view import Turn
    from sim.durdle.view import Table, durdle, quick
    from sim.engine.estimates import Rate
    from sim.errors import InputError
    from strategies.countermand import CountermandStrategy
    from strategies.durdle import DurdleStrategy

# Any other name in `__all__` is in `balancelab.api.verbs`.
_EXPORTS = {
    "balancelab.api.fit": ("fit",),
    "balancelab.api.report": ("report",),
    "balancelab.output.serialise": ("to_json",),
    "experiments.core.play_result": ("PlayResult",),
    "sim.countermand.view": ("Turn",),
    "sim.durdle.view": ("Table", "durdle", "quick"),
    "sim.engine.estimates": ("Rate",),
    "sim.errors": ("InputError",),
    "strategies.countermand": ("CountermandStrategy",),
    "strategies.durdle": ("DurdleStrategy",),
}

__all__ = [
    "CountermandStrategy",
    "DurdleStrategy",
    "InputError",
    "PlayResult",
    "Rate",
    "Table",
    "Turn",
    "__version__",
    "advise",
    "check",
    "compare",
    "durdle",
    "fit",
    "init",
    "list_strategies",
    "play",
    "print_kit",
    "quick",
    "replay",
    "report",
    "sensitivity",
    "solve",
    "sweep",
    "to_json",
    "tournament",
    "tune",
]


def __getattr__(name: str) -> Any:
    for module, names in _EXPORTS.items():
        if name in names:
            return getattr(import_module(module), name)
    if name in __all__:
        return getattr(import_module("balancelab.api.verbs"), name)
    raise AttributeError(f"module 'balancelab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
