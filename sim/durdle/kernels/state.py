"""The records that the Quick & Durdle kernel works on."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.durdle.settings import MAX_NUMBERS_A_SIDE, MAX_PLAYERS, TARGETS

NOBODY = -1
USUAL_TARGET = -(2**40)  # from a script's `target`: leave this round to the target rule
NOTHING, SIDES, EVERYTHING = range(3)  # what has been revealed of this round
RANDOM, WEAKEST, STRONGEST, LAST_ATTACKER, NEIGHBOUR, EXPOSED = range(len(TARGETS))

_SEATS = (MAX_PLAYERS,)
_MOVES = (2 * MAX_NUMBERS_A_SIDE,)

# A *choice* is a move's position in `moves`. A *place* is a position among the living, in order
# round the table: what every round needs is kept by place, so that the hot loops run straight
# through it. Unsigned types spare numba its check for negative indices.
STATE = np.dtype(
    [
        # Fixed for the whole run, by seat.
        ("players", "i8"),
        ("quicks", "i8"),
        ("choices", "i8"),
        ("no_repeat", "?"),
        ("moves", "i4", _MOVES),
        ("start_life", "i4", _SEATS),
        ("first_cell", "u4", _SEATS),  # of the seat's odds
        ("target_rule", "u1", _SEATS),
        ("choose_at", "i8", _SEATS),  # addresses; 0 for a strategy that is only data
        ("target_at", "i8", _SEATS),
        ("memory_at", "i8", _SEATS),
        ("book_at", "i8", _SEATS),
        ("book_size", "i8", _SEATS),
        # By place.
        ("seat", "u2", _SEATS),
        ("spare", "i8", _SEATS),  # life less 1, so that a sign tells who is out
        ("choice", "u2", _SEATS),  # secret, until `revealed` says otherwise
        ("target", "u2", _SEATS),  # a place; always secret
        ("outdrawn", "u1", _SEATS),
        ("aimed_at", "u2", _SEATS),  # by how many Quicks, if `heal` asks
        ("tiebreak", "u4", _SEATS),  # random bits, left over from picking the target
        # The rest is kept only if some rule or strategy looks at it.
        ("round", "i8"),
        ("quiet_rounds", "i8"),
        ("alive", "i8"),
        ("revealed", "i8"),
        # By seat, as the last round left it.
        ("place", "u2", _SEATS),
        ("seat_life", "i8", _SEATS),
        ("damage_taken", "i8", _SEATS),
        ("healed", "i8", _SEATS),  # below 0 for damage
        ("last_choice", "i2", _SEATS),
        ("last_target", "i2", _SEATS),  # a seat
        ("attackers", "u2", _SEATS),
        ("last_attack", "i8", _SEATS),  # see `targets.attack_stamp`
        # Whose decision it is, and the scripts' own random stream.
        ("me", "i8"),
        ("my_place", "i8"),
        ("decision", "i8"),
        ("luck", "u8", (1,)),
        # The places of the weakest and the strongest, worked out at most once a round.
        ("ranked_in", "i8", (2,)),
        ("front_size", "i8", (2,)),
        ("front", "u2", (2, MAX_PLAYERS)),
        ("leader", "i8", (2,)),
        ("possible", "u1", _MOVES),
    ],
    align=True,
)

_LOGGED = ("round", "seat", "move", "target", "dealt", "suffered", "healed", "life", "stall")
ENTRY = np.dtype([(name, "i8") for name in _LOGGED])

HIT = np.dtype([("to_target", "i4"), ("to_attacker", "i4")])


class Healing(NamedTuple):
    """The `heal` formula, and its results so far, which threads share and all would write alike."""

    address: int  # 0 for no healing
    known: NDArray[np.int32]  # 2 x result + 1, or 0 if not yet worked out
    # How far each name moves a case along `known`; 0 if the formula does not use it.
    per_attacker: int
    per_life: int
    per_round: int


class RoundRules(NamedTuple):
    """All that `round.play_round` needs to know. `round.round_rules` makes one."""

    hits: NDArray[Any]  # rules.damage_table, flat
    outdraws: NDArray[np.bool_]
    choices: int
    aims_matter: bool
    stall_rounds: int  # 0 for none
    healing: Healing


class Setup(NamedTuple):
    rules: RoundRules
    gains: NDArray[np.float64]  # [numbers seen, choice, defence], for the `exposed` rule
    # By cell, one for each set of odds and choice. Walker's alias method picks a cell, which
    # gives its own choice if 32 random bits fall below `keeps`, and else another.
    odds: NDArray[np.float64]
    keeps: NDArray[np.uint32]
    gives: NDArray[np.uint16]  # [cell, is its own], flat
    choice_of: NDArray[np.int16]  # [move + highest number]
    choices: int
    targeting: int
    waiting_may_hurt: bool  # life can be lost with no attack, so no game is sure to be endless
    max_rounds: int
    round_seconds: float
    player_seconds: float
    # Which passes are needed.
    scripted: bool
    aimed: bool
    remembered: bool
    plain: bool  # none of them, and no rule beyond `match.PLAIN`
