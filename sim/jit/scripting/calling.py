"""How a kernel calls a compiled strategy, and gives each seat its own memory."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from sim.jit.compiling import step
from sim.jit.scripting.script import Script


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
