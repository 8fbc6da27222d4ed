"""Solutions that took a while, kept on disk between runs, beside the compiled code."""

import hashlib
import io
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.jit.cache import folder_for_this_version, read_entry, write_entry

WORTH_KEEPING = 0.05  # seconds
MOST_BYTES = 20_000_000

Arrays = dict[str, NDArray[Any]]


def cached_solution(key: object, solve: Callable[[], Arrays]) -> Arrays:
    """What `solve` returns, read-only. The `repr` of `key` must hold all that it depends on.

    The folder is named for the sources, so a changed solver starts afresh.
    """
    folder = folder_for_this_version("compiled")
    path = folder and folder / f"solved-{hashlib.sha256(repr(key).encode()).hexdigest()[:32]}.npz"
    if path and (entry := read_entry(path)):
        return _read_only(dict(np.load(io.BytesIO(entry), allow_pickle=False)))
    begun = time.perf_counter()
    arrays = solve()
    slow = time.perf_counter() - begun > WORTH_KEEPING
    if path and slow and sum(array.nbytes for array in arrays.values()) <= MOST_BYTES:
        packed = io.BytesIO()
        np.savez(packed, allow_pickle=False, **arrays)
        write_entry(path, packed.getvalue())
    return _read_only(arrays)


def _read_only(arrays: Arrays) -> Arrays:
    for array in arrays.values():
        array.flags.writeable = False
    return arrays
