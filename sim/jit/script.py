"""A strategy's code and memory, what it sees of a game, and how a kernel calls it."""

import dis
import hashlib
import inspect
import sys
import sysconfig
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, wraps
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np
from numba import from_dtype, types
from numba.core import cgutils
from numba.core.datamodel import models
from numba.extending import intrinsic, overload_attribute, overload_method, register_model
from numpy.typing import NDArray

from sim.errors import StrategyError
from sim.jit.compiling import step
from sim.jit.streams import below, draw, unit

# Compiled code already knows the functions of these packages.
_KNOWN_PACKAGES = {"numpy", "numba", "sim", "balancelab", *sys.stdlib_module_names}
_OWN_RANDOMNESS = ("random", "numpy.random", "secrets")


def _is_users(module: ModuleType) -> bool:
    file = getattr(module, "__file__", None)
    if not file or module.__name__.partition(".")[0] in _KNOWN_PACKAGES:
        return False
    return not Path(file).is_relative_to(sysconfig.get_path("purelib"))


def _helper(value: Any) -> FunctionType | None:
    """The plain function behind `value`, if it is one that must be compiled with the strategy."""
    function = getattr(value, "py_func", value)
    if not isinstance(function, FunctionType):
        return None
    return None if str(function.__module__).partition(".")[0] in _KNOWN_PACKAGES else function


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _outside(function: Any) -> dict[str, Any]:
    cells = (cell.cell_contents for cell in function.__closure__ or ())
    return function.__globals__ | dict(zip(function.__code__.co_freevars, cells, strict=True))


def _uses(function: Any) -> Iterator[tuple[Any, int | None]]:
    """Each outside value that the function reads, with its line; `module.name` is followed."""
    outside = _outside(function)
    for code in _codes(function.__code__):
        value = None
        for op in dis.get_instructions(code):
            if op.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
                value = outside.get(op.argval)
            elif op.opname in ("LOAD_ATTR", "LOAD_METHOD") and isinstance(value, ModuleType):
                value = getattr(value, op.argval, None)
            else:
                value = None
                continue
            yield value, op.positions.lineno if op.positions else None


def helpers_of(function: Callable[..., Any]) -> list[FunctionType]:
    """The plain functions that it uses itself."""
    return [helper for value, _ in _uses(function) if (helper := _helper(value))]


def fingerprint(name: str, method: Callable[..., Any]) -> str:
    """Changes with the method, and with any helper or constant that it uses."""
    digest = hashlib.sha256()
    pending: list[Any] = [method]
    for function in pending:
        for code in _codes(function.__code__):
            constants = [c for c in code.co_consts if not isinstance(c, CodeType)]
            digest.update(code.co_code + repr((constants, code.co_names)).encode())
        digest.update(repr(function.__defaults__).encode())
        for value, line in _uses(function):
            _refuse_randomness(name, value, f"{function.__code__.co_filename}, line {line}")
            if helper := _helper(value):
                if helper not in pending:
                    pending.append(helper)
                digest.update(str(pending.index(helper)).encode())
            elif isinstance(value, np.ndarray):
                digest.update(value.tobytes() + repr((value.dtype, value.shape)).encode())
            else:
                digest.update(repr(getattr(value, "__name__", value)).encode())
    return digest.hexdigest()


def _refuse_randomness(name: str, value: Any, place: str) -> None:
    home = value if isinstance(value, ModuleType) else inspect.getmodule(value)
    owner = type(getattr(value, "__self__", value)).__module__
    for module in (getattr(home, "__name__", ""), owner):
        if any(module == other or module.startswith(other + ".") for other in _OWN_RANDOMNESS):
            raise StrategyError(
                f"Strategy {name} draws its own random numbers ({place}), so a seed could not "
                "repeat its games. Use table.random() or table.roll(6); in Countermand, "
                "turn.random()."
            )


def rebuilt(
    function: Any, compile_helper: Callable[[Any], Any], done: dict[Any, Any] | None = None
) -> Any:
    """`compile_helper` applied to a copy of `function`, and likewise to each helper it uses."""
    done = {} if done is None else done
    if function in done:
        return done[function]
    names = {name for code in _codes(function.__code__) for name in code.co_names}

    def usable(value: Any, inside: tuple[ModuleType, ...] = ()) -> Any:
        if helper := _helper(value):
            return rebuilt(helper, compile_helper, done)
        if isinstance(value, ModuleType) and _is_users(value) and value not in inside:
            stand_in = ModuleType(value.__name__)
            for name in names & vars(value).keys():
                setattr(stand_in, name, usable(vars(value)[name], (*inside, value)))
            return stand_in
        if isinstance(value, list):  # compiled code reads tuples as constants, but not lists
            mixed = {type(item) for item in value} == {int, float}
            return tuple(map(float if mixed else usable, value))
        return value

    space = dict(function.__globals__)
    cells = tuple(CellType() for _ in function.__closure__ or ())
    copy = FunctionType(function.__code__, space, function.__name__, function.__defaults__, cells)
    done[function] = compile_helper(copy)
    space.update({name: usable(space[name]) for name in names & space.keys()})
    for cell, original in zip(cells, function.__closure__ or (), strict=True):
        cell.cell_contents = usable(original.cell_contents)
    return done[function]


MAX_MEMORY_ITEMS = 100_000
_WIDE = {"b": "i8", "i": "i8", "u": "i8", "f": "f8"}  # numba has no lists of flags in a record


@dataclass(frozen=True, eq=False)
class Script:
    name: str
    methods: Mapping[str, Callable[..., Any]]  # the decisions, and the methods that they call
    memory: Mapping[str, Any]  # `self.KEY` at the start of every game

    @cached_property
    def fresh_memory(self) -> NDArray[Any]:
        """`memory` as a single record."""
        fields = {key: self._field(key, value) for key, value in self.memory.items()}
        layout = [(key, field.dtype, field.shape) for key, field in fields.items()]
        record = np.zeros(1, np.dtype(layout or [("_", np.dtype("i8"), ())], align=True))
        for key, field in fields.items():
            record[key] = field
        return record

    def _field(self, key: str, value: Any) -> NDArray[Any]:
        try:
            field = np.asarray(value)
        except ValueError:
            field = np.asarray(None)
        if field.dtype.kind not in _WIDE or not 0 < field.size <= MAX_MEMORY_ITEMS:
            raise StrategyError(
                f"Strategy {self.name} cannot remember {key}: memory holds numbers, True or "
                f"False, and fixed lists of 1 to {MAX_MEMORY_ITEMS:,} of them, such as [0] * 10."
            )
        if field.dtype == bool and not field.ndim:
            return field
        return field.astype(_WIDE[field.dtype.kind])

    @cached_property
    def code_key(self) -> str:
        """The same for two scripts only if they compile to the same code."""
        code = {key: fingerprint(self.name, method) for key, method in self.methods.items()}
        return hashlib.sha256(repr((code, self.fresh_memory.dtype)).encode()).hexdigest()

    def __repr__(self) -> str:
        return f"Script({self.code_key}, {self.fresh_memory.tobytes().hex()})"


# A read-only window on a game's state.
#
# A strategy is handed a bare pointer whose type has only the properties and methods of a view
# class. It has no fields to read secrets from, and none to write to.

_INLINED = {
    "strict": False,
    "jit_options": {"forceinline": True, "_nrt": False, "no_cfunc_wrapper": True},
}


class ViewType(types.Type):
    """Each view has a subclass, since numba finds attributes by class."""

    def __init__(self, name: str, state: np.dtype[Any]) -> None:
        self.record = from_dtype(state)
        super().__init__(name)


@intrinsic
def behind(_: Any, view: Any) -> Any:
    """The state record that a view looks at."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(view.record))

    return view.record(view), build


@intrinsic
def floats_at(_: Any, address: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(signature.return_type))

    return types.CPointer(types.float64)(address), build


class View:
    def random(self) -> float:
        """A random number between 0 and 1, from the game's own seed."""
        return unit(draw(behind(self).luck)[0])

    def roll(self, sides: int) -> int:
        """A die roll from 1 to `sides`."""
        if not 1 <= sides <= 1_000_000:
            raise ValueError("roll() takes 1 to 1,000,000 sides")
        return 1 + below(draw(behind(self).luck)[0], sides)


def expose(view: type[View], view_type: type[ViewType]) -> None:
    """Teach the compiler the public properties and methods of `view`."""
    register_model(view_type)(models.OpaqueModel)
    for name in dir(view):
        member = getattr(view, name)
        if isinstance(member, property) and member.fget:
            overload_attribute(view_type, name, **_INLINED)(for_any_types(member.fget))
        elif not name.startswith("_"):
            overload_method(view_type, name, **_INLINED)(for_any_types(member))


def for_any_types(function: Callable[..., Any]) -> Callable[..., Any]:
    """What numba's `overload` wants: something with the same signature that returns the code."""
    return wraps(function)(lambda *types, **named: function)


@intrinsic
def call(_: Any, address: Any, memory: Any, state: Any) -> Any:
    """`method(self, view)` by address, so one cached kernel serves every strategy.

    It uses numba's own calling convention, so the strategy's exceptions pass through.
    """
    pointers = (types.voidptr, types.voidptr)

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        convention = context.call_conv
        shape = convention.get_function_type(types.int64, pointers)
        values = [
            builder.inttoptr(arguments[1], cgutils.voidptr_t),
            builder.bitcast(arguments[2], cgutils.voidptr_t),
        ]
        method = builder.inttoptr(arguments[0], shape.as_pointer())
        status, result = convention.call_function(builder, method, types.int64, pointers, values)
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return result

    return types.int64(types.int64, types.int64, state), build


class Memories(NamedTuple):
    """Every seat's memory, end to end."""

    fresh: NDArray[np.int64]
    now: NDArray[np.int64]


def new_memories(scripts: Sequence[Script | None]) -> tuple[Memories, NDArray[np.int64]]:
    """The memories, and the address of each seat's."""
    blocks = [script.fresh_memory.tobytes() if script else b"" for script in scripts]
    blocks = [block + bytes(-len(block) % 8) for block in blocks]
    fresh = np.frombuffer(bytearray().join(blocks), np.int64)
    now = fresh.copy()
    return Memories(fresh, now), now.ctypes.data + np.cumsum([0, *map(len, blocks[:-1])])


@step
def forget_everything(memories: Memories) -> None:
    for word in range(len(memories.fresh)):
        memories.now[word] = memories.fresh[word]
