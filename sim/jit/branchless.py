"""What a hot loop needs and numba cannot say: hints to LLVM, and an array on the stack."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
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


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Ask for array[index] to be brought into the nearest cache, without waiting for it."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = context.make_array(array)(context, builder, arguments[0]).data
        item = builder.gep(first, [arguments[1]])
        whole = cgutils.int32_t
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, whole, whole, whole])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        reading, soon, data = whole(0), whole(3), whole(1)
        builder.call(function, [builder.bitcast(item, cgutils.voidptr_t), reading, soon, data])

    return types.void(array, types.intp), build


@intrinsic
def stack_array(_: Any, example: Any, count: Any) -> Any:
    """An unfilled array for tuples like `example`, which numpy could not hold.

    It lasts as long as the calling function. `count` must be a constant.
    """
    if not isinstance(count, types.IntegerLiteral):
        return None
    kind = types.Array(example, 1, "C")

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        item, array = context.get_data_type(example), context.make_array(kind)(context, builder)
        room = cgutils.alloca_once(builder, item, count.literal_value)
        size = cgutils.intp_t(context.get_abi_sizeof(item))
        shape = [cgutils.intp_t(count.literal_value)]
        context.populate_array(
            array, data=room, shape=shape, strides=[size], itemsize=size, meminfo=None
        )
        return array._getvalue()

    return kind(example, count), build
