"""What a hot loop needs and numba cannot say: hints to LLVM, an array on the stack, and searches
of a whole set at once in vector lanes. All is portable LLVM IR.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from sim.jit.compiling import step


def instruction(signature: Any) -> Callable[[Callable[..., Any]], Any]:
    """Turns `write(builder, *values)`, which writes LLVM IR, into a function that a step can call.

    The step gives only the values. Where their types may vary, use numba's `intrinsic` itself.
    """

    def declare(write: Callable[..., Any]) -> Any:
        def build(context: Any, builder: Any, _: Any, values: Any) -> Any:
            return write(builder, *values)

        return intrinsic(wraps(write)(lambda *_: (signature, build)))

    return declare


def _hidden(builder: Any, value: Any) -> Any:
    """The same value, through an empty instruction that LLVM cannot see into."""
    shape = ir.FunctionType(value.type, [value.type])
    return builder.asm(shape, "", "=r,0", [value], side_effect=False)


@instruction(types.int64(types.int64))
def kept_whole(builder: Any, value: Any) -> Any:
    """`value`, which LLVM may not take apart to add up its terms in another order."""
    return _hidden(builder, value)


@instruction(types.int64(types.boolean, types.int64, types.int64))
def choose(builder: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """`if_true if condition else if_false`, for a condition that is a coin toss to the predictor.

    LLVM turns a plain conditional in a loop into a branch, unless it is marked as unpredictable.
    It drops that mark if it can rework the values, so they are hidden from it.
    """
    chosen = builder.select(condition, _hidden(builder, if_true), _hidden(builder, if_false))
    chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
    return chosen


@instruction(types.void())
def seldom(builder: Any) -> None:
    """Marks the branch that it stands in as rare, so that the usual one gets the registers."""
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


# A set is an array of 64-bit words, with one bit for each item. Keys are 16 bits wide.
#
# Scanning a sorted list for the best item that is still free mispredicts a branch nearly every
# time. Taking the least key over every item has no branch at all.

BLOCK = 64  # items in one word, and keys in one vector
COLUMNS = 32  # totals that `greatest_total` adds up side by side
OUT_OF_RANGE = 0xFFFF  # the greatest key

_KEY = ir.IntType(16)
_BLOCK = ir.VectorType(_KEY, BLOCK)
_START = cgutils.intp_t(0)


@step
def contains(items: Any, item: int) -> bool:
    return items[np.uint64(item >> 6)] >> (item & 63) & 1 == 1


@step
def toggle(items: Any, item: int) -> None:
    items[np.uint64(item >> 6)] ^= 1 << (item & 63)


@step
def first_from(items: Any, start: int) -> int:
    """The first item in a set that is `start` or later, or -1."""
    while start < BLOCK * len(items):
        later = items[np.uint64(start >> 6)] >> (start & 63)
        if later != 0:
            return start + trailing_zeros(later)
        start = (start | 63) + 1
    return -1


@instruction(types.int64(types.int64))
def bit_count(builder: Any, word: Any) -> Any:
    return builder.ctpop(word)


class _Lanes:
    """Writes vector code for an intrinsic. Arrays are named by their place among its arguments."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        self.context, self.builder = context, builder
        self.kinds, self.arguments = signature.args, arguments

    def address(self, array: int, at: Any) -> Any:
        make = self.context.make_array(self.kinds[array])
        return self.builder.gep(make(self.context, self.builder, self.arguments[array]).data, [at])

    def load(self, array: int, at: Any, lanes: int = BLOCK) -> Any:
        vector = ir.VectorType(_KEY, lanes).as_pointer()
        return self.builder.load(self.builder.bitcast(self.address(array, at), vector), align=2)

    def word(self, items: int, at: Any) -> Any:
        """Of a set: the word for the block that begins with item `at`."""
        return self.builder.load(self.address(items, self.builder.udiv(at, at.type(BLOCK))))

    def members(self, word: Any) -> Any:
        """A word's bits, one to a lane. Not every processor has a quick cast for that."""
        builder, quarters = self.builder, self.builder.bitcast(word, ir.VectorType(_KEY, 4))
        which = ir.VectorType(cgutils.int32_t, BLOCK)([lane // 16 for lane in range(BLOCK)])
        bits = _BLOCK([1 << lane % 16 for lane in range(BLOCK)])
        masked = builder.and_(builder.shuffle_vector(quarters, quarters, which), bits)
        return builder.icmp_unsigned("!=", masked, _BLOCK(None))

    def each(self, name: str, one: Any, other: Any) -> Any:
        """LLVM's operation of that name, lane by lane."""
        return self._call(name, one.type, one, other)

    def over(self, name: str, vector: Any) -> Any:
        """LLVM's operation of that name, over all the lanes."""
        return self._call(f"vector.reduce.{name}", vector.type.element, vector)

    def _call(self, name: str, returns: Any, *vectors: Any) -> Any:
        shape = ir.FunctionType(returns, [vector.type for vector in vectors])
        whole_name = f"llvm.{name}.v{vectors[0].type.count}i{vectors[0].type.element.width}"
        function = cgutils.get_or_insert_function(self.builder.module, shape, whole_name)
        return self.builder.call(function, vectors)


@contextmanager
def _each_bit_in(builder: Any, word: Any) -> Iterator[Any]:
    """A loop over the places of the bits that are set."""
    bits = cgutils.alloca_once_value(builder, word)
    with cgutils.for_range(builder, builder.ctpop(word)):
        left = builder.load(bits)
        builder.store(builder.and_(left, builder.sub(left, left.type(1))), bits)
        yield builder.cttz(left, cgutils.true_bit)


@intrinsic
def least_key(_: Any, rows: Any, row: Any, keys: Any, items: Any, count: Any) -> Any:
    """The least of rows[row + item] + keys[item] in a set; OUT_OF_RANGE if the set is empty.

    The sum saturates. `count` is how many items there can be, in whole blocks.
    """

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = _Lanes(context, builder, signature, arguments)
        _, row, _, _, count = arguments

        def sums(at: Any) -> Any:
            total = lanes.each("uadd.sat", lanes.load(0, builder.add(row, at)), lanes.load(2, at))
            members = lanes.members(lanes.word(3, at))
            return builder.select(members, total, _BLOCK([OUT_OF_RANGE] * BLOCK))

        least, block = cgutils.alloca_once_value(builder, sums(_START)), count.type(BLOCK)
        with cgutils.for_range_slice(builder, block, count, block) as (at, _):
            builder.store(lanes.each("umin", builder.load(least), sums(at)), least)
        return builder.zext(lanes.over("umin", builder.load(least)), cgutils.intp_t)

    return types.intp(rows, types.intp, keys, items, types.intp), build


@intrinsic
def greatest_total(_: Any, rows: Any, keys: Any, items: Any, count: Any) -> Any:
    """The greatest of total[column] << 16 | keys[column], over COLUMNS columns.

    total[column] is the sum of rows[item * COLUMNS + column] over the items in a set.
    """

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes, count = _Lanes(context, builder, signature, arguments), arguments[3]
        narrow, wide = ir.VectorType(_KEY, COLUMNS), ir.VectorType(cgutils.int32_t, COLUMNS)
        total = cgutils.alloca_once_value(builder, narrow(None))
        with (
            cgutils.for_range_slice(builder, _START, count, count.type(BLOCK)) as (at, _),
            _each_bit_in(builder, lanes.word(2, at)) as bit,
        ):
            row = lanes.load(0, builder.mul(builder.add(at, bit), at.type(COLUMNS)), COLUMNS)
            builder.store(builder.add(builder.load(total), row), total)
        high = builder.shl(builder.zext(builder.load(total), wide), wide([16] * COLUMNS))
        both = builder.or_(high, builder.zext(lanes.load(1, _START, COLUMNS), wide))
        return builder.zext(lanes.over("umax", both), cgutils.intp_t)

    return types.intp(rows, keys, items, types.intp), build
