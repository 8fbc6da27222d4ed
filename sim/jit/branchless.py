"""Hints to LLVM: a branch that cannot be predicted or is seldom taken, and a sum to keep whole."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


def _hidden(builder: Any, value: Any) -> Any:
    """The same value, through an empty instruction that LLVM cannot see into."""
    shape = ir.FunctionType(value.type, [value.type])
    return builder.asm(shape, "", "=r,0", [value], side_effect=False)


@intrinsic
def kept_whole(_: Any, value: Any) -> Any:
    """`value`, which LLVM may not take apart to add up its terms in another order."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _hidden(builder, arguments[0])

    return types.int64(types.int64), build


@intrinsic
def choose(_: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """`if_true if condition else if_false`, for a condition that is a coin toss to the predictor.

    LLVM turns a plain conditional in a loop into a branch, unless it is marked as unpredictable.
    It drops that mark if it can rework the values, so they are hidden from it.
    """

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        condition, *values = arguments
        chosen = builder.select(condition, *(_hidden(builder, value) for value in values))
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return types.int64(types.boolean, types.int64, types.int64), build


@intrinsic
def seldom(_: Any) -> Any:
    """Marks the branch that it stands in as rare, so that the usual one gets the registers."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        # LLVM takes a branch for rare if it calls a function that is marked as cold.
        shape = ir.FunctionType(ir.VoidType(), [])
        marker = ir.Function(builder.module, shape, builder.module.get_unique_name("seldom"))
        marker.linkage = "internal"
        marker.attributes.add("cold")
        marker.attributes.add("noinline")
        body = ir.IRBuilder(marker.append_basic_block())
        body.asm(shape, "", "", [], side_effect=True)  # or the call would be removed
        body.ret_void()
        builder.call(marker, [])
        return context.get_dummy_value()

    return types.none(), build
