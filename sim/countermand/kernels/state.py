"""The records that Countermand's kernels work on."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.countermand.settings import MAX_CARDS

LANES = 256  # cards, padded to whole blocks of vector lanes
BLOCK = 64
NOISE_STEPS = 256

# An arm is one of four shoulder positions. A player who uses one hand sits so that its shoulder
# is in the middle of their place.
RIGHT, LEFT, RIGHT_ALONE, LEFT_ALONE = range(4)
ARMS = 4
STRONG, WEAK = range(2)

# A hand picks the card with the least 16-bit key. The high byte is the effort of getting there,
# and the low byte breaks ties by distance from the shoulder, so that no side is favoured.
TICKS_PER_DOUBLING = 12
MOST_LEAN_TICKS = 130
OUT_OF_RANGE = 0xFFFF

NO_CARD = -1
SHUFFLED = -1

# The settings that the real kernel reads for each player, under their own names.
BODY_KEYS = (
    "flip_time", "height", "forget", "distance_cost", "weak_hand", "two_hands", "grasp", "lean",
    "lean_time", "walk_time", "delay", "hands",
)  # fmt: skip

HAND = np.dtype(
    [
        ("key", "u2", (LANES,)),
        ("lean", "f8", (MAX_CARDS,)),  # seconds
        ("card_of", "u1", (LANES,)),  # by a key's low byte
        ("pace", "f8"),  # how many times slower than the strong hand alone
        ("arm", "i8"),
        ("_", "u1", (48,)),  # pads a hand to whole cache lines
    ],
    align=True,
)

PLAYER = np.dtype(
    [
        # The plan.
        ("first_row", "i8"),  # where its quotas begin in the table of tries, and its last row
        ("last_row", "i8"),
        ("deadline", "f8"),
        ("nerve", "f8"),  # negative for a player who does not listen
        ("keep_going_at", "i8"),
        ("memory_at", "i8"),
        # The coin.
        ("duds", "f8"),
        ("flip_rate", "f8"),  # on the even table
        # The settings.
        *((key, "f8") for key in BODY_KEYS),
        ("reach", "f8"),
        ("left_handed", "?"),
        ("ambidextrous", "?"),
        ("walks", "?"),
        ("flip_noise", "f8", (NOISE_STEPS,)),
        ("judgement", "f8", (NOISE_STEPS,)),
        # What is drawn afresh for each game.
        ("women", "f8"),  # share of the population
        ("draws_height", "?"),
        ("draws_reach", "?"),
        ("draws_hand", "?"),
        ("draws_speed", "?"),
        ("usual_flip_time", "f8"),
        # What follows from all that.
        ("handling", "f8"),  # seconds from touch to release, at pace 1
        ("per_doubling", "f8"),
        ("effort", "f8", (MAX_CARDS,)),  # seconds for one flip from the seat
        ("walk_key", "u2", (LANES,)),
    ],
    align=True,
)

TABLE = np.dtype(
    [
        # [from * stride + to]; hands also start from 2 * ARMS resting places, after the cards
        ("move_key", "u2", ((MAX_CARDS + 2 * ARMS) * LANES,)),
        ("doublings", "f4", ((MAX_CARDS + 2 * ARMS) * LANES,)),
        ("no_move", "u2", (LANES,)),
        ("stride", "i8"),
        ("cards", "i8"),
        ("near_doublings", "f8"),  # of the short move that `flip_time` includes
        ("x", "f8", (MAX_CARDS,)),
        ("y", "f8", (MAX_CARDS,)),
        ("shoulders", "f8"),
        ("shoulder", "f8", (2, ARMS, 2)),  # [seat, arm] -> x, y
        ("by_distance", "u1", (2, ARMS, MAX_CARDS)),  # cards, nearest that shoulder first
        ("by_ease", "u1", (2, ARMS, MAX_CARDS)),  # nearest either shoulder, given the strong arm
        ("to_edge", "f8", (MAX_CARDS,)),
        ("post", "f8", (2, MAX_CARDS, 2)),  # [seat, card] -> where a walker stands for it
        ("post_right", "f8", (2, MAX_CARDS, 2)),  # and the direction of their right hand
        ("layout", "i1", (2, MAX_CARDS)),  # [first mover, card] -> owner's seat, or SHUFFLED
    ],
    align=True,
)

# What a scripted strategy is told. The true stopping time is nowhere in it.
SIGHT = np.dtype(
    [
        *((name, "i8") for name in ("me", "number", "held", "flips", "cards", "win_at", "penalty")),
        *((name, "f8") for name in ("seconds", "time_left", "flip_time", "last_spin")),
        ("was_caught", "?"),
        ("luck", "u8", (1,)),
    ],
    align=True,
)

DEALT, PERSON, FLIPPED, CAUGHT, LET_GO, WALKED, PAID, TURN_OVER = range(8)
ENTRY = np.dtype(
    [
        *((name, "i8") for name in ("kind", "seat", "card", "arm", "held")),
        *((name, "f8") for name in ("start", "end", "height", "reach")),
        ("forgot", "?"),
        ("dud", "?"),
    ],
    align=True,
)


def aligned(count: int, dtype: np.dtype[Any]) -> NDArray[Any]:
    """Zeros that begin on a cache line, since a vector that straddles two is slow to load."""
    room = np.zeros(count * dtype.itemsize + 64, np.uint8)
    start = -room.ctypes.data % 64
    return room[start : start + count * dtype.itemsize].view(dtype)
