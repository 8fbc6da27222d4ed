"""Where in a policy the odds for a position stand, and whom they aim at.

A *mix* is the odds of every *action* at one position. An action is a move with an *aim*, and has
the number `aim * choices + choice`. Lives are given as spare lives, which count from 0.
"""

from typing import Any

from sim.durdle.kernels import targets
from sim.durdle.kernels.state import ANYWHERE, HIGH, LOW
from sim.jit.branchless import choose
from sim.jit.compiling import step
from sim.jit.streams import Bits

DUEL, TRIO, QUARTET, CROWD = range(4)  # the parts of a policy
ANYONE, WEAKEST, STRONGEST = ANYWHERE, LOW, HIGH  # the aims of a crowd mix
CROWD_AIMS = 3
TRIO_AIMS = 2  # the next player, and the previous one
QUARTET_AIMS = 3  # the other three, from the least life up
LEVEL_BITS = 32  # `layout.level_scale` is a fraction with so many
SMALL_CROWD = 4  # among no more, a position also goes by the weakest opponent
BANDS = 4  # of larger tables: five, six, seven or eight, and more
MOST_TIES = 3


@step
def situations(levels: int) -> int:
    """How many `situation` tells apart."""
    return 1 + 2 * levels + BANDS * MOST_TIES


@step
def situation(levels: int, alive: int, least_level: int, ties: int) -> int:
    """What a player notes beside their own life and the most that an opponent has.

    Among three or four that is the least that an opponent has. Among more, it is how many `ties`
    there are for the most, since those share the attacks on the leader.
    """
    if alive == 2:
        return 0
    if alive <= SMALL_CROWD:
        return 1 + (alive - 3) * levels + least_level
    band = (alive > 5) + (alive > 6) + (alive > 8)
    return 1 + 2 * levels + band * MOST_TIES + min(ties, MOST_TIES) - 1


@step
def level(layout: Any, spare: int) -> int:
    return min(spare * layout.level_scale >> LEVEL_BITS, layout.levels - 1)


@step
def crowd_position(layout: Any, alive: int, mine: int, most: int, least: int, ties: int) -> int:
    kind = situation(layout.levels, alive, level(layout, least), ties)
    return kind * layout.levels * layout.levels + along_own_life(layout, mine) + level(layout, most)


@step
def along_own_life(layout: Any, mine: int) -> int:
    """How many crowd positions lie between a player on their last life and this one."""
    return level(layout, mine) * layout.levels


@step
def crowd_position_at(layout: Any, state: Any, alive: int, place: int) -> int:
    """Both ends of the table must have been ranked."""
    most, ties = targets.furthest_other(state, HIGH, place)
    least = targets.furthest_other(state, LOW, place)[0] if alive <= SMALL_CROWD else 0
    return crowd_position(layout, alive, state.spare[place], most, least, ties)


@step
def duel_position(layout: Any, mine: int, theirs: int) -> int:
    """For a duel without memory. More life than the policy covers counts as the most."""
    last = layout.duel_lives - 1
    return min(mine, last) * layout.duel_lives + min(theirs, last)


@step
def duel_memory(layout: Any, memory_of: Any, state: Any, place: int) -> int:
    """The duel solver's memory, from the last moves and the rounds without damage."""
    pair = 0
    if layout.last_moves > 1:
        mine = state.last_choice[state.seat[place]]
        theirs = state.last_choice[state.seat[1 - place]]
        pair = (mine + 1) * layout.last_moves + theirs + 1
    quiet = min(state.quiet_rounds, layout.quiet_counts - 1)
    return memory_of[layout.memory_at + pair * layout.quiet_counts + quiet]


@step
def trio_position(layout: Any, mine: int, following: int, previous: int) -> int:
    return (mine * layout.trio_lives + following) * layout.trio_lives + previous


@step
def trio_target(place: int, aim: int) -> int:
    target = place + 1 + aim
    return target - 3 * (target >= 3)  # no branch: the aim is a coin toss to the predictor


@step
def trios(lives: int) -> int:
    """How many sets of three there are, of so many different lives."""
    return lives * (lives + 1) * (lives + 2) // 6


@step
def trio_number(low: Any, middle: Any, high: Any) -> Any:
    """The place of three lives, in rising order, among `trios`."""
    return trios(high) + middle * (middle + 1) // 2 + low


@step
def quartet_position(layout: Any, mine: int, low: int, middle: int, high: int) -> int:
    return mine * layout.quartet_trios + trio_number(low, middle, high)


@step
def other_three(state: Any, place: int) -> tuple[int, int, int]:
    """Each as `spare << 2 | place`, in rising order."""
    a = _among_four(state, place + 1)
    b = _among_four(state, place + 2)
    c = _among_four(state, place + 3)
    low, high = min(a, b, c), max(a, b, c)
    return low, a + b + c - low - high, high


@step
def _among_four(state: Any, place: int) -> int:
    return state.spare[place & 3] << 2 | place & 3


@step
def target_of(part: int, state: Any, alive: int, place: int, aim: int, bits: Bits) -> int:
    """The place that an aim from this position's mix stands for."""
    if part == DUEL:
        return 1 - place
    if part == TRIO:
        return trio_target(place, aim)
    if part == QUARTET:
        low, middle, high = other_three(state, place)
        return choose(aim == 0, low, choose(aim == 1, middle, high)) & 3
    return targets.at_the_end(state, aim, place, bits)


@step
def part_for(layout: Any, alive: int) -> int:
    """Which of its parts a policy reads among so many."""
    if alive == 2 and layout.duel_lives > 0:
        return DUEL
    if alive == 3 and layout.trio_lives > 0:
        return TRIO
    if alive == 4 and layout.quartet_trios > 0:
        return QUARTET
    return CROWD
