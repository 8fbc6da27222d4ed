"""The records that the Quick & Durdle kernel works on."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.durdle.kernels.alias import Cells
from sim.durdle.settings import MAX_NUMBERS_A_SIDE, MAX_PLAYERS, TARGETS

NOBODY = -1
USUAL_TARGET = -(2**40)  # from a script's `target`: leave this round to the target rule
NOTHING, SIDES, EVERYTHING = range(3)  # what has been revealed of this round
RANDOM, WEAKEST, STRONGEST, LAST_ATTACKER, NEIGHBOUR, EXPOSED = range(len(TARGETS))

_SEATS = (MAX_PLAYERS,)
_MOVES = (2 * MAX_NUMBERS_A_SIDE,)

# The opponents with the least life (LOW) or the most (HIGH). For ANYWHERE, all of them.
ANYWHERE, LOW, HIGH = range(3)
ELSEWHERE, AT_THE_END = range(2)  # where the player who looks at them stands
END = np.dtype(
    [
        ("spare", "i8", (2,)),  # each of these three is by where that player stands
        ("rivals_at", "i8", (2,)),  # in `places`
        ("rivals", "i8", (2,)),  # how many, not counting that player
        ("places", "u2", (MAX_PLAYERS + 2,)),
    ],
    align=True,
)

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
        ("policy", "i2", _SEATS),  # its place in `Policies.layouts`, or NOBODY
        ("adapt", "f4", _SEATS),  # the chance of answering a habit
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
        ("matched", "i8", _SEATS),  # these three only if `heal` names one of them
        ("dealt", "i8", _SEATS),
        ("taken", "i8", _SEATS),
        ("action", "u2", _SEATS),
        ("tiebreak", "u4", _SEATS),  # random bits, for picking a target or left over from it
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
        ("shown", "i8", _SEATS),  # see `decisions.recall`
        ("last_attack", "i8", _SEATS),  # see `targets.attack_stamp`
        # Whose decision it is, and the scripts' own random stream.
        ("me", "i8"),
        ("my_place", "i8"),
        ("decision", "i8"),
        ("luck", "u8", (1,)),
        # The weakest and the strongest, worked out at most once a round.
        ("ranked_in", "i8", (3,)),
        ("ends", END, (3,)),
        ("possible", "u1", _MOVES),
        ("played", "i8", _MOVES),  # how often, at a table with a policy
    ],
    align=True,
)

_LOGGED = ("round", "seat", "move", "target", "dealt", "suffered", "healed", "life", "stall")
ENTRY = np.dtype([(name, "i8") for name in _LOGGED])


class PolicyLayout(NamedTuple):
    """Where a policy's mixes stand among the cells, and their sizes. See `policy.Policy`."""

    duel_at: int
    duel_lives: int  # 0 without such mixes, as for three and four
    memories: int
    memory_at: int
    last_moves: int
    quiet_counts: int
    trio_at: int
    trio_lives: int
    quartet_at: int
    quartet_trios: int
    crowd_at: int
    levels: int
    level_scale: int


LAYOUT = np.dtype([(name, "i8") for name in PolicyLayout._fields], align=True)
# `marks` holds three counts, so that one addition in the hot loop keeps them all. Its low HURT_BITS
# count the attacks that hurt, and the rest counts Durdles and matches, by these marks.
HIT = np.dtype([("to_target", "i4"), ("to_attacker", "i4"), ("marks", "i8")])
DURDLE_MARK, MATCH_MARK = 1, 1 << 32
HURT_BITS = MAX_PLAYERS.bit_length()


class Healing(NamedTuple):
    """The `heal` formula, and its results so far, which threads share and all would write alike."""

    address: int  # 0 for no healing
    known: NDArray[np.int32]  # 2 x result + 1, or 0 if not yet worked out
    # How far each name moves a case along `known`; 0 if the formula does not use it.
    per_attacker: int
    per_life: int
    per_round: int
    per_exchange: tuple[int, int, int]  # for `matched`, `dealt` and `taken`
    returned: NDArray[np.int32]  # each hit's `to_attacker` without `high_cost`; empty if not needed


class RoundRules(NamedTuple):
    """All that `round.play_round` needs to know. `round.round_rules` makes one."""

    hits: NDArray[Any]  # of HIT: rules.damage_table, flat
    duel_hits: NDArray[Any]  # [my move, theirs], flat: both attacks as one, if aims do not matter
    outdraws: NDArray[np.bool_]
    choices: int
    aims_matter: bool
    stall_rounds: int  # 0 for none
    healing: Healing


class Setup(NamedTuple):
    rules: RoundRules
    gains: NDArray[np.float64]  # [numbers seen, choice, defence], for the `exposed` rule
    cells: Cells  # the policies' mixes
    fixed: Cells  # each set of fixed odds
    choice_of: NDArray[np.int16]  # [move + highest number]
    choices: int
    targeting: int
    waiting_may_hurt: bool  # life can be lost with no attack, so no game is sure to be endless
    max_rounds: int
    round_seconds: float
    player_seconds: float
    # Which passes are needed.
    aimed: bool
    remembered: bool
    plain: bool  # none of them, and no rule beyond `match.PLAIN`


class Policies(NamedTuple):
    """For a table at which somebody reads a policy. If it is plain, all read the same one."""

    layouts: NDArray[Any]  # of LAYOUT, one for each policy
    first: PolicyLayout  # the first of those, by value, which a plain table keeps at hand
    memory_of: NDArray[np.int64]  # every `Policy.memory_of`, flat
    crowd_from: int  # the fewest players among whom any policy reads a crowd mix
    adapting: bool
    edges: NDArray[np.int64]  # for `decisions.answer`
    boredom: float  # the chance that three or more give up after a round without damage
