"""Stops a loop in a user's strategy that would never end. Nothing else can stop compiled code."""

import ctypes
import time
from typing import Any

from llvmlite import ir as llvm
from numba import types
from numba.core import cgutils, ir
from numba.core.analysis import compute_cfg_from_blocks
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.extending import intrinsic

MOST_SECONDS = 5  # of the processor's time, in one loop of one decision
LAPS_A_LOOK = 2**16  # between looks at the clock, so that an ordinary loop never takes one

_WHOLE, _REAL = llvm.IntType(64), llvm.DoubleType()
_clock = ctypes.CFUNCTYPE(ctypes.c_double)(time.thread_time)


@register_pass(mutates_CFG=False, analysis_only=False)
class WatchLoops(FunctionPass):
    """Puts a lap counter at the head of every loop."""

    _name = "watch_loops"

    def __init__(self) -> None:  # numba declares it abstract
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        blocks = state.func_ir.blocks
        heads = [blocks[label] for label in compute_cfg_from_blocks(blocks).loops()]
        for head in heads:
            place = head.loc
            counter, nothing = head.scope.make_temp(place), head.scope.make_temp(place)
            count_lap = _lap_counter(f"{place.filename}, line {place.line}")
            head.body[:0] = [
                ir.Assign(ir.Global("count_lap", count_lap, place), counter, place),
                ir.Assign(ir.Expr.call(counter, (), (), place), nothing, place),
            ]
        state.typingctx.refresh()  # so that it knows the new counters
        return bool(heads)


def _lap_counter(place: str) -> Any:
    why = f"the loop at {place} was still going after {MOST_SECONDS} seconds"

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        # Both are zeroed when the function begins, and not when the loop does.
        laps_at, begun_at = (
            cgutils.alloca_once(builder, _WHOLE),
            cgutils.alloca_once(builder, _REAL),
        )
        laps = builder.add(builder.load(laps_at), _WHOLE(1))
        builder.store(laps, laps_at)
        look = builder.icmp_unsigned("==", builder.urem(laps, _WHOLE(LAPS_A_LOOK)), _WHOLE(0))
        with cgutils.if_unlikely(builder, look):
            address = _WHOLE(ctypes.cast(_clock, ctypes.c_void_p).value)
            clock = builder.inttoptr(address, llvm.FunctionType(_REAL, []).as_pointer())
            now = builder.call(clock, [])
            with builder.if_then(builder.icmp_unsigned("==", laps, _WHOLE(LAPS_A_LOOK))):
                builder.store(now, begun_at)
            spent = builder.fsub(now, builder.load(begun_at))
            with builder.if_then(builder.fcmp_ordered(">", spent, _REAL(MOST_SECONDS))):
                context.call_conv.return_user_exc(builder, TimeoutError, (why,))
        return context.get_dummy_value()

    @intrinsic
    def count_lap(_: Any) -> Any:
        return types.none(), build

    return count_lap
