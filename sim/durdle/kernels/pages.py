"""Where in a policy the odds for a position stand, and whom they aim at.

A *page* is the odds of every *action* at one position. An action is a move with an *aim*, and has
the number `aim * choices + choice`. Lives are given as spare lives, which count from 0.
"""

from typing import Any

from sim.durdle.kernels import targets
from sim.jit.branchless import choose
from sim.jit.compiling import step
from sim.jit.streams import Bits

ANYONE, WEAKEST, STRONGEST = range(3)  # the aims of a crowd page
CROWD_AIMS = 3
TRIO_AIMS = 2  # the next player, and the previous one
QUARTET_AIMS = 3  # the other three, from the least life up
LEVEL_BITS = 32  # `layout.level_scale` is a fraction with so many
BANDS = 4  # of tables larger than four: five, six, seven or eight, and more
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
    if alive <= 4:
        return 1 + (alive - 3) * levels + least_level
    band = (alive > 5) + (alive > 6) + (alive > 8)
    return 1 + 2 * levels + band * MOST_TIES + min(ties, MOST_TIES) - 1


@step
def level(layout: Any, spare: int) -> int:
    return min(spare * layout.level_scale >> LEVEL_BITS, layout.levels - 1)


@step
def crowd_page(layout: Any, alive: int, mine: int, most: int, least: int, ties: int) -> int:
    page = situation(layout.levels, alive, level(layout, least), ties)
    return (page * layout.levels + level(layout, mine)) * layout.levels + level(layout, most)


@step
def crowd_page_at(layout: Any, state: Any, alive: int, place: int) -> int:
    """Both ends of the table must have been ranked."""
    most, ties = targets.furthest_other(state, targets.HIGH, place)
    least = targets.furthest_other(state, targets.LOW, place)[0] if alive <= 4 else 0
    return crowd_page(layout, alive, state.spare[place], most, least, ties)


@step
def crowd_target(state: Any, alive: int, place: int, aim: int, bits: Bits) -> int:
    # Both are worked out and one is kept, since a branch on the aim would often be mispredicted.
    end = choose(aim == STRONGEST, targets.HIGH, targets.LOW)
    at_an_end = targets.at_the_end(state, end, place, bits)
    anyone = targets.anyone(alive, place, bits)
    return choose(aim == ANYONE, anyone, at_an_end)


@step
def duel_page(layout: Any, mine: int, theirs: int) -> int:
    """For a duel without memory. Lives past the last page count as that page's."""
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
def trio_page(layout: Any, mine: int, following: int, previous: int) -> int:
    return (mine * layout.trio_lives + following) * layout.trio_lives + previous


@step
def trio_target(place: int, aim: int) -> int:
    target = place + 1 + aim
    return choose(target >= 3, target - 3, target)


@step
def trios(lives: int) -> int:
    """How many sets of three there are, of so many different lives."""
    return lives * (lives + 1) * (lives + 2) // 6


@step
def trio_number(low: Any, middle: Any, high: Any) -> Any:
    """The place of three lives, in rising order, among `trios`."""
    return trios(high) + middle * (middle + 1) // 2 + low


@step
def quartet_page(layout: Any, mine: int, low: int, middle: int, high: int) -> int:
    return mine * layout.quartet_trios + trio_number(low, middle, high)


@step
def other_three(state: Any, place: int) -> tuple[int, int, int]:
    """Each as `spare << 2 | place`, in rising order."""
    a, b, c = (
        _among_four(state, place + 1),
        _among_four(state, place + 2),
        _among_four(state, place + 3),
    )
    low, high = min(a, b, c), max(a, b, c)
    return low, a + b + c - low - high, high


@step
def _among_four(state: Any, place: int) -> int:
    return state.spare[place & 3] << 2 | place & 3


@step
def in_duel(layout: Any, alive: int) -> bool:
    return alive == 2 and layout.duel_lives > 0


@step
def in_trio(layout: Any, alive: int) -> bool:
    return alive == 3 and layout.trio_lives > 0


@step
def in_quartet(layout: Any, alive: int) -> bool:
    return alive == 4 and layout.quartet_trios > 0
