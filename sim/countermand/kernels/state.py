"""The records that Countermand's kernels work on."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.countermand.settings import MAX_CARDS
from sim.jit.branchless import BLOCK, COLUMNS

WORDS = 4  # in a set of cards
LANES = WORDS * BLOCK  # cards, padded to whole blocks
GAMES_AT_ONCE = 6  # at the real table
NOISE_STEPS = 256

# An arm is one of four shoulder positions. A player who uses one hand sits so that its shoulder
# is in the middle of their place.
RIGHT, LEFT, RIGHT_ALONE, LEFT_ALONE = range(4)
ARMS = 4
STRONG, WEAK = range(2)

# A spot is where a player can be: one of the stands round the table's edge, or a seat after them.
STANDS = COLUMNS  # so that all are compared in one vector
SPOTS = STANDS + 2
SHOULDERS = SPOTS * ARMS  # numbered spot * ARMS + arm

# A hand picks the card with the least 16-bit key. The high byte is the effort of getting there,
# and the low byte breaks ties by distance from the shoulder, so that no side is favoured.
TICKS_PER_DOUBLING = 12
MOST_LEAN_TICKS = 130
# In choosing a stand, a card out of range counts as this many ticks: about a walk, and the most
# for which the sum over all cards fits 16 bits.
OUT_OF_RANGE_TICKS = 0xFFFF // MAX_CARDS

NO_CARD = -1
NO_SPOT = -1
SHUFFLED = -1

# The settings that the real kernel reads for each player, under their own names.
BODY_KEYS = (
    "flip_time", "height", "forget", "distance_cost", "weak_hand", "two_hands", "grasp", "lean",
    "lean_time", "walk_time", "delay", "hands", "form",
)  # fmt: skip


def _record(*fields: Any) -> np.dtype[Any]:
    """A record of whole cache lines, so that vectors at its start never straddle two."""
    size = np.dtype(list(fields), align=True).itemsize
    return np.dtype([*fields, ("_", "u1", (64 - size % 64,))], align=True)


HAND = _record(
    ("key", "u2", (LANES,)),
    ("lean", "f4", (LANES,)),  # seconds
    ("card_ranked", "u1", (LANES,)),  # by a key's low byte
    ("pace", "f8"),  # how many times slower than the strong hand alone
    ("per_doubling", "f4"),  # the player's, at this pace, as are `lean` and `handling`
    ("handling", "f8"),
    ("shoulder", "i8"),
    # The card that it has claimed, and when it will touch it and let go.
    ("card", "i8"),
    ("touch", "f8"),  # infinite once this hand has no more to do
    ("release", "f8"),
)

PLAYER = _record(
    ("ease", "u2", (MAX_CARDS * STANDS,)),  # [card, stand]: ticks saved on out of range
    # The plan.
    ("first_row", "i8"),  # where its quotas begin in the table of tries, and its last row
    ("last_row", "i8"),
    ("deadlines", "f8", (MAX_CARDS + 1,)),  # by the stake
    ("cautious", "?"),  # if not, only the first deadline is read
    ("nerve", "f8"),  # negative for a player who does not listen
    ("dares", "i8"),  # negative for a player who is wary of any penalty
    ("stops_when_winning", "?"),
    ("keep_going_at", "i8"),
    ("memory_at", "i8"),
    # The coin.
    ("duds", "f8"),
    ("long_spin", "f8"),  # seconds that a player may hope for
    ("flip_rate", "f8"),  # on the even table
    # The settings.
    *((key, "f8") for key in BODY_KEYS),
    ("reach", "f8"),
    ("left_handed", "?"),
    ("ambidextrous", "?"),
    ("walks", "?"),
    ("stands", "?"),  # chooses where to, before each spin
    # What is drawn afresh for each game.
    ("women", "f8"),  # share of the population
    ("draws_height", "?"),
    ("draws_reach", "?"),
    ("draws_hand", "?"),
    ("draws_speed", "?"),
    ("usual_flip_time", "f8"),
    ("slowness", "f8"),  # this game's form, as a factor on the time of a flip
    # What follows from all that.
    ("handling", "f8"),  # seconds from touch to release, at pace 1
    ("per_doubling", "f8"),
    ("effort", "f8", (MAX_CARDS,)),  # seconds for one flip at the start of a turn
    ("ease_hands", "i8"),  # how many hands `ease` is for; 0 until it is needed
    ("spot", "i8"),  # where the player's hands are worked out for,
    ("hands_in_use", "i8"),  # and how many of them
    ("far_cards", "i8"),  # out of range from there, for a walker who starts each turn seated
    ("flips_before_walk", "f8"),  # the most that leave time for a walk, in a long spin
    ("awkward", "i8", (WORDS,)),  # room for the set of cards that a walk is planned for
)

# What is looked up for a player's every flip. Games share it, so that it stays in the cache.
LOOKUP = _record(
    ("flip_noise", "f8", (NOISE_STEPS,)),  # equally likely factors on the time of a flip
    ("judgement", "f8", (NOISE_STEPS,)),  # and on the rattle's length, as the player judges it
    ("search", "f8", (MAX_CARDS + 1,)),  # seconds to find a card, by how many there are
)

TABLE = _record(
    # [from * stride + card], where a hand moves from a card or, after the cards, a shoulder
    ("move_key", "u2", ((MAX_CARDS + SHOULDERS) * LANES,)),
    ("doublings", "f4", ((MAX_CARDS + SHOULDERS) * LANES,)),
    # [shoulder * stride + card]
    ("distance", "f4", (SHOULDERS * LANES,)),
    ("rank", "f4", (SHOULDERS * LANES,)),  # by that distance, nearest first
    # Given the strong arm's shoulder: 256 * the rank by the nearer shoulder, plus the card.
    ("easiest_key", "u2", (SHOULDERS * LANES,)),
    ("hardest_key", "u2", (SHOULDERS * LANES,)),
    ("card_ranked", "u1", (SHOULDERS * LANES,)),  # [shoulder * stride + rank]
    ("no_move", "u2", (LANES,)),
    # [hands in use - 1, card * STANDS + stand], from the nearer shoulder
    ("stand_distance", "f4", (2, MAX_CARDS * STANDS)),
    ("stand_ticks", "f4", (2, MAX_CARDS * STANDS)),
    ("from_edge", "f4", (2, MAX_CARDS)),  # the least of those distances
    # [seat, left-handed, stand]: STANDS * how well it is liked in a tie, plus the stand
    ("stand_key", "u2", (2, 2, STANDS)),
    ("stride", "i8"),
    ("cards", "i8"),
    ("near_doublings", "f8"),  # of the short move that `flip_time` includes
    ("layout", "i1", (2, MAX_CARDS)),  # [first mover, card] -> owner's seat, or SHUFFLED
)

# What a script sees, through `view.Turn`. The true stopping time is nowhere in it.
SIGHT = _record(
    *((name, "i8") for name in ("me", "number", "cards", "held", "caught_before", "flips")),
    *((name, "i8") for name in ("win_at", "flips_to_win", "penalty", "give_back")),
    *((name, "f8") for name in ("seconds", "time_left", "flip_time", "last_spin")),
    ("was_caught", "?"),
    ("catches_shown", "i8", (2,)),  # each seat's `caught_before`, a turn of theirs ago
    ("asking", "?"),  # while the script runs, so that its errors can be told from others
    ("luck", "u8", (1,)),
)

# A game in progress at the real table. Times are in seconds from the turn's spin.
GAME = _record(
    ("hands", HAND, (4,)),  # [2 * seat + STRONG or WEAK]
    ("players", PLAYER, (2,)),
    # The flipping.
    ("seat", "u4"),  # the mover's; unsigned, or numba would test for an index from the end
    ("next_hand", "u4"),  # of `hands`: the one that touches a card next
    ("picked", "i8"),  # the key of that hand's next card, between `_flip` and `_reach_out`
    ("dice", "u8", (1,)),  # the players' random stream
    ("free", "i8", (WORDS,)),  # the set of cards that a hand may still go for
    ("free_count", "i8"),
    ("too_late", "f8"),  # to touch a new card
    ("clock", "f8"),  # when both hands are done with the flips tried so far
    *((name, "i8") for name in ("tries", "tried")),  # flips
    *((name, "i8") for name in ("late", "caught")),  # hands that the stop found on a card
    # The spin.
    ("stop", "f8"),  # less than `whole_spin` only when `first_turn` cuts it short
    ("whole_spin", "f8"),
    ("stop_kind", "i8"),
    ("rattle_from", "f8"),  # infinite if there is none
    ("judged_rattle", "f8"),  # how long the mover thinks that it will last
    ("coin", "u8", (1,)),  # the coin's random stream
    *((name, "i8") for name in ("spin_bits", "dud_bits")),  # for the next spin
    # The rest of the turn.
    ("goal", "i8"),
    ("first_shoulder", "i8"),  # the strong hand's, at the spin
    ("targets", "i8", (WORDS,)),  # the set of cards that have been free in this turn
    ("forgot", "?"),
    # The whole game.
    ("in_progress", "?"),
    ("seated", "?"),  # `sit_down` has been called for these players
    ("first", "i8"),  # the first mover's seat
    ("owned", "i8", (2, WORDS)),  # each seat's set of cards
    ("flipped", "i8", (WORDS,)),  # the set that was flipped in the last turn
    ("spinning", "f8"),
    *((name, "i8") for name in ("flips", "catches", "unwarned_cards", "unwarned_catches")),
    ("worst_unwarned", "i8"),
    ("sight", SIGHT),
)

DEALT, PERSON, FLIPPED, CAUGHT, LET_GO, WALKED, GAVE_BACK, PAID, TURN_OVER = range(9)
ENTRY = _record(
    *((name, "i8") for name in ("kind", "seat", "card", "arm", "spot")),
    *((name, "i8") for name in ("held", "goal", "penalty", "hands")),
    *((name, "f8") for name in ("start", "end", "height", "reach", "slowness")),
    ("forgot", "?"),
    ("dud", "?"),
)


def aligned(count: int, dtype: np.dtype[Any]) -> NDArray[Any]:
    """Zeros that begin on a cache line, since a vector that straddles two is slow to load."""
    room = np.zeros(count * dtype.itemsize + 64, np.uint8)
    start = -room.ctypes.data % 64
    return room[start : start + count * dtype.itemsize].view(dtype)
