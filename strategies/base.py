"""What all strategies share: parameters, memory, and the step from a class to a script."""

import difflib
import inspect
import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Self

from sim.config.values import Flag, Kind, Number, Whole, typed
from sim.errors import StrategyError, did_you_mean, quoted

if TYPE_CHECKING:
    from sim.config.settings import Settings
    from sim.jit.script import Script

_KINDS: dict[type, Kind] = {bool: Flag(), int: Whole(-(10**15), 10**15), float: Number(-1e15, 1e15)}


class Strategy:
    """Numbers in the class body are parameters and memory. Each seat starts every game with its
    own copy, and the decisions read and write it as `self.NAME`.
    """

    game: ClassVar[str]
    decisions: ClassVar[tuple[str, ...]]
    parameters: ClassVar[Mapping[str, Kind]] = {}  # in the order that `name:A,B` gives them

    def __init__(self, **values: Any) -> None:
        for key, given in values.items():
            self._set(key, given)

    @classmethod
    def from_text(cls, text: str) -> Self:
        """From what follows the colon in `quota:8` or `habit:0.3,numbers=high`."""
        if cls.__init__ is not Strategy.__init__:  # it may work other values out from these
            parts = [part.rpartition("=") for part in text.split(",") if part.strip()]
            named = {key.strip(): _number_or_word(given) for key, _, given in parts if key}
            return cls(*(_number_or_word(given) for key, _, given in parts if not key), **named)
        strategy = cls()
        in_order = iter(strategy._kinds())
        for part in filter(str.strip, text.split(",")):
            key, _, given = part.rpartition("=")
            strategy._set(key.strip() or next(in_order, "more values"), given)
        return strategy

    def plan(self, settings: "Settings", seat: int) -> Any:
        """The strategy as the simulator takes it: the game's own `Plan`."""
        raise NotImplementedError

    def __str__(self) -> str:
        if label := vars(self).get("_label"):  # the text that it was made from
            return label
        values = ",".join(
            f"{key}={typed(vars(self)[key])}" for key in self._kinds() if key in vars(self)
        )
        return f"{type(self).__name__}:{values}".rstrip(":")

    __repr__ = __str__

    def _kinds(self) -> Mapping[str, Kind]:
        """What may be set after the colon: the declared parameters, or else every plain number."""
        scalars = {key: type(value) for key, value in self._memory().items()}
        return self.parameters or {key: _KINDS[t] for key, t in scalars.items() if t in _KINDS}

    def _set(self, key: str, given: object) -> None:
        kinds, name = self._kinds(), type(self).__name__
        if key not in kinds:
            takes = f"It takes {', '.join(kinds)}." if kinds else "It takes none."
            raise StrategyError(
                f"Strategy {name} has no place for {quoted(key)}. {takes}{did_you_mean(key, kinds)}"
            )
        try:
            setattr(self, key, kinds[key].read(given))
        except (ValueError, OverflowError):
            raise StrategyError(
                f"Strategy {name}: {key} cannot be {quoted(given)}. Give {kinds[key].wanted}."
            ) from None

    def _own_members(self) -> dict[str, Any]:
        """What the subclasses and the instance add to the base classes."""
        members: dict[str, Any] = {}
        for owner in reversed(type(self).__mro__[:-1]):
            if owner is not Strategy and "decisions" not in vars(owner):
                members |= vars(owner)
        members |= vars(self)
        return {
            k: v for k, v in members.items() if not k.startswith(("__", "_label", "parameters"))
        }

    def _memory(self) -> dict[str, Any]:
        return {
            key: value
            for key, value in self._own_members().items()
            if not (inspect.isroutine(value) or isinstance(value, str | property | None))
        }

    def _script(self) -> "Script | None":
        """The decisions that this class makes in code, with the methods that they call."""
        from sim.jit.script import Script

        functions = {k: v for k, v in self._own_members().items() if inspect.isfunction(v)}
        functions.pop("book", None)  # plain Python: `table.book(...)` is no call to it
        names = [name for name in self.decisions if name in functions]
        for name in names:
            if functions[name].__code__.co_argcount != 2 and name in self.decisions:
                raise StrategyError(
                    f"Strategy {self}: {name} must take self and one more argument."
                )
            names += sorted(set(functions[name].__code__.co_names) & functions.keys() - set(names))
        methods = {name: functions[name] for name in names}
        for unused in functions.keys() - methods.keys():
            if meant := difflib.get_close_matches(unused, set(self.decisions) - set(names), 1):
                raise StrategyError(
                    f"Strategy {self} has a method {unused}, which nothing calls. "
                    f"Did you mean {meant[0]}? Rename or remove it."
                )
        if not methods:
            return None
        # Seats share one script, since working out which code it is takes milliseconds.
        script = Script(str(self), methods, self._memory())
        memory = script.fresh_memory
        shared: dict[Any, Script] = vars(self).setdefault("__scripts", {})
        return shared.setdefault((memory.dtype, memory.tobytes()), script)


def _number_or_word(text: str) -> object:
    try:
        return json.loads(text.lower())
    except ValueError:
        return text.strip()
