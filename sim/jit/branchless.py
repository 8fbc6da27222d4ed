"""A choice between two whole numbers that compiles to a conditional move."""

from typing import Any

from numba import types
from numba.extending import intrinsic


@intrinsic
def choose(_: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """`if_true if condition else if_false`, for a condition that is a coin toss to the predictor.

    LLVM turns a plain conditional in a loop into a branch, unless it is marked as unpredictable.
    """

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        chosen = builder.select(*arguments)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return types.int64(types.boolean, types.int64, types.int64), build
