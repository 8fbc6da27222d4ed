"""Operations on all the cards at once, in vector lanes. They are portable LLVM IR.

Scanning a sorted list for the nearest free card mispredicts a branch on most flips. Taking the
least key over every card has no branch at all.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from sim.countermand.kernels.state import BLOCK, STANDS

_KEY = ir.IntType(16)
_REGISTER = 16  # lanes that are stored and then loaded as one


def _lanes_at(context: Any, builder: Any, kind: Any, array: Any, at: Any, lanes: int) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [at]), ir.VectorType(_KEY, lanes).as_pointer())


def _in_every_lane(builder: Any, value: Any, lanes: int) -> Any:
    empty = ir.Constant(ir.VectorType(_KEY, lanes), None)
    one = builder.insert_element(empty, builder.trunc(value, _KEY), cgutils.int32_t(0))
    return builder.shuffle_vector(
        one, empty, ir.Constant(ir.VectorType(cgutils.int32_t, lanes), None)
    )


def _llvm(builder: Any, name: str, returns: Any, *arguments: Any) -> Any:
    shape = ir.FunctionType(returns, [argument.type for argument in arguments])
    vector = arguments[0].type
    whole_name = f"llvm.{name}.v{vector.count}i{vector.element.width}"
    function = cgutils.get_or_insert_function(builder.module, shape, whole_name)
    return builder.call(function, arguments)


@intrinsic
def least_key(_: Any, moves: Any, row: Any, keys: Any, sides: Any, side: Any, at: Any) -> Any:
    """min(moves[row + k] + keys[k] | sides[k] ^ side) for BLOCK values of k from `at`.

    The sum saturates, so a card that is out of range or shows the other side gives 0xFFFF.
    """

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def load(position: int, start: Any) -> Any:
            kind, array = signature.args[position], arguments[position]
            return builder.load(_lanes_at(context, builder, kind, array, start, BLOCK), align=2)

        _, row, _, _, side, at = arguments
        move, key = load(0, builder.add(row, at)), load(2, at)
        barred = builder.xor(load(3, at), _in_every_lane(builder, side, BLOCK))
        effort = builder.or_(_llvm(builder, "uadd.sat", key.type, move, key), barred)
        return builder.zext(_llvm(builder, "vector.reduce.umin", _KEY, effort), cgutils.intp_t)

    return types.intp(moves, types.intp, keys, sides, types.intp, types.intp), build


@intrinsic
def greatest_total(_: Any, worth: Any, keys: Any, sides: Any, side: Any, cards: Any) -> Any:
    """max(total[k] << 16 | keys[k]) for STANDS values of k.

    total[k] is the sum of worth[card * STANDS + k] over the cards that show `side`.
    """

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def load(position: int, start: Any, lanes: int) -> Any:
            kind, array = signature.args[position], arguments[position]
            return builder.load(_lanes_at(context, builder, kind, array, start, lanes), align=2)

        narrow, wide = ir.VectorType(_KEY, STANDS), ir.VectorType(cgutils.int32_t, STANDS)
        total = cgutils.alloca_once_value(builder, ir.Constant(narrow, None))
        with cgutils.for_range(builder, arguments[4]) as card:
            shown = builder.extract_element(load(2, card.index, 1), cgutils.int32_t(0))
            other_side = _in_every_lane(builder, builder.not_(arguments[3]), STANDS)
            wanted = builder.xor(_in_every_lane(builder, shown, STANDS), other_side)
            row = load(0, builder.mul(card.index, cgutils.intp_t(STANDS)), STANDS)
            builder.store(builder.add(builder.load(total), builder.and_(row, wanted)), total)
        high = builder.shl(builder.zext(builder.load(total), wide), wide([16] * STANDS))
        both = builder.or_(high, builder.zext(load(1, cgutils.intp_t(0), STANDS), wide))
        greatest = _llvm(builder, "vector.reduce.umax", cgutils.int32_t, both)
        return builder.zext(greatest, cgutils.intp_t)

    return types.intp(worth, keys, sides, types.intp, types.intp), build


@intrinsic
def turn_over(_: Any, sides: Any, card: Any) -> Any:
    """sides[card] ^= 0xFFFF, stored as a whole register: a narrow store stalls the next load."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, card = arguments
        lane = builder.and_(card, card.type(_REGISTER - 1))
        start = builder.sub(card, lane)
        place = _lanes_at(context, builder, sides, array, start, _REGISTER)
        register = ir.VectorType(_KEY, _REGISTER)
        numbers = ir.Constant(register, list(range(_REGISTER)))
        chosen = builder.icmp_unsigned("==", numbers, _in_every_lane(builder, lane, _REGISTER))
        turned = builder.xor(builder.load(place, align=2), builder.sext(chosen, register))
        builder.store(turned, place, align=2)

    return types.void(sides, types.intp), build


@intrinsic
def turn_over_key(_: Any, sides: Any, keys: Any, key: Any) -> Any:
    """`turn_over` for the card, within the first block, whose key has this low byte.

    The next search need not wait for the card's number to be looked up.
    """

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start = cgutils.intp_t(0)
        place = _lanes_at(context, builder, sides, arguments[0], start, BLOCK)
        each = builder.load(_lanes_at(context, builder, keys, arguments[1], start, BLOCK), align=2)
        byte = _in_every_lane(builder, cgutils.intp_t(8), BLOCK)
        wanted = builder.shl(_in_every_lane(builder, arguments[2], BLOCK), byte)
        chosen = builder.icmp_unsigned("==", builder.shl(each, byte), wanted)
        turned = builder.xor(builder.load(place, align=2), builder.sext(chosen, each.type))
        builder.store(turned, place, align=2)

    return types.void(sides, keys, types.intp), build
