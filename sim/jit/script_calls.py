"""What a compiled strategy sees of a game, how a kernel calls it, and each seat's own memory."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numba import from_dtype, types
from numba.core import cgutils
from numba.core.datamodel import models
from numba.extending import intrinsic, overload_attribute, overload_method, register_model
from numpy.typing import NDArray

from sim.jit.compiling import step
from sim.jit.script import Script
from sim.jit.streams import below, draw, unit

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
    return functools.wraps(function)(lambda *types, **named: function)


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
