"""Telling LLVM about branches: one that cannot be predicted, and one that is seldom taken."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


@intrinsic
def choose(_: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """`if_true if condition else if_false`, for a condition that is a coin toss to the predictor.

    LLVM turns a plain conditional in a loop into a branch, unless it is marked as unpredictable.
    It drops that mark if it can rework the values, so each passes through an empty instruction.
    """

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        condition, *values = arguments
        shape = ir.FunctionType(values[0].type, [values[0].type])
        values = [builder.asm(shape, "", "=r,0", [value], side_effect=False) for value in values]
        chosen = builder.select(condition, *values)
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
