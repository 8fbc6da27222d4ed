"""The state of one game of Quick & Durdle, as the kernel holds it."""

import numpy as np

from sim.durdle.settings import MAX_NUMBERS_A_SIDE, MAX_PLAYERS, TARGETS

NOBODY = -1
USUAL_TARGET = -(2**40)  # from a script's `target`: leave this round to the target rule
NOTHING, SIDES, EVERYTHING = range(3)  # what has been revealed of this round
RANDOM, WEAKEST, STRONGEST, LAST_ATTACKER, NEIGHBOUR, EXPOSED = range(len(TARGETS))

_SEATS = (MAX_PLAYERS,)
_MOVES = (2 * MAX_NUMBERS_A_SIDE,)

# A *choice* is a move's place in `moves`. Seats and choices are unsigned where they index a hot
# loop, which spares numba its check for negative indices.
STATE = np.dtype(
    [
        # Fixed for the whole run.
        ("players", "i8"),
        ("quicks", "i8"),
        ("choices", "i8"),
        ("no_repeat", "?"),
        ("moves", "i4", _MOVES),
        ("start_life", "i4", _SEATS),
        ("odds_row", "u2", _SEATS),
        ("target_rule", "u1", _SEATS),
        ("choose_at", "i8", _SEATS),  # addresses; 0 for a strategy that is only data
        ("target_at", "i8", _SEATS),
        ("memory_at", "i8", _SEATS),
        ("book_at", "i8", _SEATS),
        ("book_size", "i8", _SEATS),
        # Public.
        ("round", "i8"),
        ("quiet_rounds", "i8"),
        ("alive", "i8"),
        ("living", "u2", _SEATS),  # the first `alive`, in order round the table
        ("life", "i4", _SEATS),
        # Secret until `revealed` says otherwise.
        ("revealed", "i8"),
        ("choice", "u2", _SEATS),
        ("target", "u2", _SEATS),
        ("outdrawn", "u1", _SEATS),
        # The last round, kept only if some strategy looks at it.
        ("last_choice", "i2", _SEATS),
        ("last_target", "i2", _SEATS),
        ("last_attacker", "i2", _SEATS),  # kept until someone else attacks
        ("attackers", "i2", _SEATS),
        ("earlier_life", "i4", _SEATS),
        ("damage_taken", "i4", _SEATS),
        # Whose decision it is, and their own random stream.
        ("me", "i8"),
        ("my_place", "i8"),
        ("decision", "i8"),
        ("luck", "u8", (1,)),
        # The weakest and the strongest, worked out at most once a round.
        ("ranked_in", "i8", (2,)),
        ("front_size", "i8", (2,)),
        ("front", "u2", (2, MAX_PLAYERS)),
        ("leader", "i8", (2,)),
        ("possible", "u1", _MOVES),
    ],
    align=True,
)

ENTRY = np.dtype(
    [
        (name, "i8")
        for name in ("round", "seat", "move", "target", "dealt", "suffered", "life", "stall")
    ]
)
