"""Operations on all the cards at once, in vector lanes. They are portable LLVM IR.

Scanning a sorted list for the nearest free card mispredicts a branch on most flips. Taking the
least key over every card has no branch at all.

`sides` holds 0 or 0xFFFF for each card. A card is *barred* where it differs from `side`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

BLOCK = 64  # cards in one vector
STANDS = 32  # places to stand round the table, all in one vector
OUT_OF_RANGE = 0xFFFF  # the greatest 16-bit key

_KEY = ir.IntType(16)
_BLOCK = ir.VectorType(_KEY, BLOCK)
_REGISTER = 16  # lanes that are stored and then loaded as one
_START = cgutils.intp_t(0)


class _Lanes:
    """Writes vector code on an intrinsic's arguments, which it takes by their places."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        self.context, self.builder = context, builder
        self.kinds, self.arguments = signature.args, arguments

    def address(self, array: int, at: Any, lanes: int = BLOCK) -> Any:
        make = self.context.make_array(self.kinds[array])
        first = self.builder.gep(make(self.context, self.builder, self.arguments[array]).data, [at])
        return self.builder.bitcast(first, ir.VectorType(_KEY, lanes).as_pointer())

    def load(self, array: int, at: Any, lanes: int = BLOCK) -> Any:
        return self.builder.load(self.address(array, at, lanes), align=2)

    def spread(self, value: Any, lanes: int = BLOCK) -> Any:
        """The value in every lane."""
        builder, empty = self.builder, ir.Constant(ir.VectorType(_KEY, lanes), None)
        one = builder.insert_element(empty, builder.trunc(value, _KEY), cgutils.int32_t(0))
        firsts = ir.Constant(ir.VectorType(cgutils.int32_t, lanes), None)
        return builder.shuffle_vector(one, empty, firsts)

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
def _each_lane_in(builder: Any, chosen: Any) -> Iterator[Any]:
    """A loop over the numbers of the lanes, of one block, that are true."""
    bits = cgutils.alloca_once_value(builder, builder.bitcast(chosen, ir.IntType(BLOCK)))
    with cgutils.for_range(builder, builder.ctpop(builder.load(bits))):
        left = builder.load(bits)
        builder.store(builder.and_(left, builder.sub(left, left.type(1))), bits)
        yield builder.cttz(left, cgutils.true_bit)


@intrinsic
def least_key(_: Any, moves: Any, row: Any, keys: Any, sides: Any, side: Any, count: Any) -> Any:
    """The least of moves[row + card] + keys[card], over `count` cards in whole blocks.

    The sum saturates, and is OUT_OF_RANGE for a card that is barred.
    """

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = _Lanes(context, builder, signature, arguments)
        _, row, _, _, side, count = arguments

        def efforts(at: Any) -> Any:
            total = lanes.each("uadd.sat", lanes.load(0, builder.add(row, at)), lanes.load(2, at))
            return builder.or_(total, builder.xor(lanes.load(3, at), lanes.spread(side)))

        least, block = cgutils.alloca_once_value(builder, efforts(_START)), count.type(BLOCK)
        with cgutils.for_range_slice(builder, block, count, block) as (at, _):
            builder.store(lanes.each("umin", builder.load(least), efforts(at)), least)
        return builder.zext(lanes.over("umin", builder.load(least)), cgutils.intp_t)

    return types.intp(moves, types.intp, keys, sides, types.intp, types.intp), build


@intrinsic
def turn_over(_: Any, sides: Any, card: Any) -> Any:
    """sides[card] ^= 0xFFFF, stored as a whole register: a narrow store stalls the next load."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes, card = _Lanes(context, builder, signature, arguments), arguments[1]
        lane = builder.and_(card, card.type(_REGISTER - 1))
        place = lanes.address(0, builder.sub(card, lane), _REGISTER)
        register = ir.VectorType(_KEY, _REGISTER)
        numbers = ir.Constant(register, list(range(_REGISTER)))
        chosen = builder.icmp_unsigned("==", numbers, lanes.spread(lane, _REGISTER))
        turned = builder.xor(builder.load(place, align=2), builder.sext(chosen, register))
        builder.store(turned, place, align=2)

    return types.void(sides, types.intp), build


@intrinsic
def pick_up(_: Any, sides: Any, side: Any) -> Any:
    """Which cards of the first block are barred, for `claim_least` and then `put_down`.

    They stay in registers, so that one search need not wait on memory for the one before it.
    """

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = _Lanes(context, builder, signature, arguments)
        barred = builder.xor(lanes.load(0, _START), lanes.spread(arguments[1]))
        return builder.bitcast(cgutils.alloca_once_value(builder, barred), cgutils.voidptr_t)

    return types.voidptr(sides, types.intp), build


@intrinsic
def claim_least(_: Any, moves: Any, row: Any, keys: Any, barred: Any) -> Any:
    """`least_key` for one block, which also bars the card that it finds. No two keys may tie."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = _Lanes(context, builder, signature, arguments)
        place = builder.bitcast(arguments[3], _BLOCK.as_pointer())
        total = lanes.each("uadd.sat", lanes.load(0, arguments[1]), lanes.load(2, _START))
        efforts = builder.or_(total, builder.load(place))
        least = lanes.over("umin", efforts)
        with builder.if_then(builder.icmp_unsigned("!=", least, _KEY(OUT_OF_RANGE)), likely=True):
            found = builder.sext(builder.icmp_unsigned("==", efforts, lanes.spread(least)), _BLOCK)
            builder.store(builder.or_(builder.load(place), found), place)
        return builder.zext(least, cgutils.intp_t)

    return types.intp(moves, types.intp, keys, barred), build


@intrinsic
def put_down(_: Any, sides: Any, side: Any, barred: Any) -> Any:
    """Turn over, in `sides`, the cards that were claimed since `pick_up`."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = _Lanes(context, builder, signature, arguments)
        now_barred = builder.load(builder.bitcast(arguments[2], _BLOCK.as_pointer()))
        shown = builder.xor(now_barred, lanes.spread(arguments[1]))
        builder.store(shown, lanes.address(0, _START), align=2)

    return types.void(sides, types.intp, barred), build


@intrinsic
def greatest_total(_: Any, worth: Any, keys: Any, sides: Any, side: Any, cards: Any) -> Any:
    """The greatest of total[k] << 16 | keys[k], for STANDS values of k.

    total[k] is the sum of worth[card * STANDS + k] over the cards that are not barred.
    """

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = _Lanes(context, builder, signature, arguments)
        narrow, wide = ir.VectorType(_KEY, STANDS), ir.VectorType(cgutils.int32_t, STANDS)
        total = cgutils.alloca_once_value(builder, ir.Constant(narrow, None))
        side, cards = arguments[3:]
        with cgutils.for_range_slice(builder, _START, cards, cards.type(BLOCK)) as (at, _):
            shown = builder.icmp_unsigned("==", lanes.load(2, at), lanes.spread(side))
            left = lanes.spread(builder.sub(cards, at))
            is_card = builder.icmp_unsigned("<", _BLOCK(list(range(BLOCK))), left)
            with _each_lane_in(builder, builder.and_(shown, is_card)) as lane:
                row = lanes.load(0, builder.mul(builder.add(at, lane), at.type(STANDS)), STANDS)
                builder.store(builder.add(builder.load(total), row), total)
        high = builder.shl(builder.zext(builder.load(total), wide), wide([16] * STANDS))
        both = builder.or_(high, builder.zext(lanes.load(1, _START, STANDS), wide))
        return builder.zext(lanes.over("umax", both), cgutils.intp_t)

    return types.intp(worth, keys, sides, types.intp, types.intp), build


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Ask for array[index] to be brought into the nearest cache, without waiting for it."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        item = _Lanes(context, builder, signature, arguments).address(0, arguments[1])
        whole = cgutils.int32_t
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, whole, whole, whole])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        reading, soon, data = whole(0), whole(3), whole(1)
        builder.call(function, [builder.bitcast(item, cgutils.voidptr_t), reading, soon, data])

    return types.void(array, types.intp), build
