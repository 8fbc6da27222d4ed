"""Random streams, one for each seed, game and purpose.

So any game can be replayed alone, threads cannot change a result, and two rule sets that share a
seed meet the same spins and the same people. The generator is Wang Yi's wyrand, which costs one
multiplication a draw. SplitMix64's mixer turns the three numbers into its starting point.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from sim.jit.branchless import instruction
from sim.jit.compiling import step

Stream = Any  # a pointer to, or a one-item array of, the generator's 64 bits
Bits = Any  # 32 random bits

SETUP, COIN, PLAYERS, SCRIPTS = range(4)
ALL_BITS = 2**32

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_WY_STEP, _WY_MASK = np.uint64(0xA0761D6478BD642F), np.uint64(0xE7037ED1A0B428DB)


@step
def _mix(z: np.uint64) -> np.uint64:
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@step
def stream_key(seed: int, game: int, purpose: int) -> np.uint64:
    # The seed is mixed first, or seed 2 would be seed 1 shifted by some games.
    return _mix(_mix(np.uint64(seed) + _GOLDEN) + np.uint64(4 * game + purpose) * _GOLDEN)


@instruction(types.CPointer(types.uint64)(types.uint64))
def open_stream(builder: Any, key: Any) -> Any:
    """A stream for the calling function's own use. It lives on the stack, so in a register."""
    return cgutils.alloca_once_value(builder, key)


@instruction(types.uint64(types.uint64, types.uint64))
def _folded_product(builder: Any, one: Any, other: Any) -> Any:
    """The two halves of a 128-bit product, xor-ed."""
    wide = ir.IntType(128)
    product = builder.mul(builder.zext(one, wide), builder.zext(other, wide))
    return builder.trunc(builder.xor(product, builder.lshr(product, wide(64))), ir.IntType(64))


@step
def draw(stream: Stream) -> tuple[Bits, Bits]:
    """Two independent lots of 32 bits."""
    stream[0] += _WY_STEP
    bits = _folded_product(stream[0], stream[0] ^ _WY_MASK)
    return np.int64(bits >> np.uint64(32)), np.int64(bits & np.uint64(ALL_BITS - 1))


@step
def split(bits: Bits, count: int) -> tuple[Any, Bits]:
    """One of `count` equal cells, and how far into that cell the bits fall."""
    scaled = np.uint64(bits) * np.uint64(count)
    return np.int64(scaled >> np.uint64(32)), np.int64(scaled & np.uint64(ALL_BITS - 1))


@step
def below(bits: Bits, count: int) -> int:
    return split(bits, count)[0]


@step
def unit(bits: Bits) -> float:
    """Uniform between 0 and 1, and never either."""
    return (bits + 0.5) * (1 / ALL_BITS)


@step
def normal(stream: Stream) -> float:
    radius, angle = draw(stream)
    return math.sqrt(-2 * math.log(unit(radius))) * math.cos(2 * math.pi * unit(angle))
