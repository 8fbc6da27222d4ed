"""A strategy's code and memory, before compilation."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.errors import StrategyError
from sim.jit.scripting.dependencies import fingerprint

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
