"""The settings that each of Countermand's solvers and shortcuts has taken into account.

A setting that is not named here is modelled by none of them. Away from its default, it takes the
general path or gets a refusal that names it. The tests hold each entry to the general path.
"""

from sim.config.coverage import Coverage
from sim.config.formula import Formula


def _keys(text: str) -> frozenset[str]:
    return frozenset(text.split())


def has_no_memory(rule: int | Formula) -> bool:
    """Whether a rule ignores earlier catches."""
    return not isinstance(rule, Formula) or "caught_before" not in rule.names


def _is_a_number(rule: int | Formula) -> bool:
    return not isinstance(rule, Formula)


_PLAIN_RULES = _keys("cards start first caught_card win turn_limit first_turn max_turns")
_EVEN_TABLE = _keys("""
    table.model spin.distribution spin.median spin.spread spin.times pause strategy flip_time height
""")
# The even table has no hands, places or sounds.
_REAL_TABLE = _keys("""
    orientation caught_when penalty_per penalty_picker turn_hands stance
    spin.duds spin.dud_time spin.rattle spin.abrupt
    table.width table.depth table.gap table.rows table.card
    furniture.shape furniture.width furniture.depth
    population reach handedness hands mobility forget distance_cost weak_hand two_hands flip_spread
    grasp lean lean_time walk_time delay rattle_error search_time form
    people.shoulders people.body_depth people.left_handed people.speed_spread
""")
_ARRANGEMENT = _keys("table.layout table.seating")

CHAIN = Coverage(
    "The exact solver",
    models=_PLAIN_RULES | _EVEN_TABLE | {"win_at"},
    ignores=_REAL_TABLE | _ARRANGEMENT,
    partly={"penalty": has_no_memory, "give_back": has_no_memory},
)

# Unlike the chain, it also tells turns apart by the mover's earlier catches.
TURN_CACHE = Coverage("The turn cache", CHAIN.models | {"penalty", "give_back"}, CHAIN.ignores)

EARLY_STOP = Coverage(
    "The test for a game that cannot end",
    models=_PLAIN_RULES | _EVEN_TABLE | (_REAL_TABLE - {"turn_hands"}) | _ARRANGEMENT,
    partly=dict.fromkeys(("penalty", "win_at", "turn_hands"), _is_a_number),
)

SEATS_ALIKE = Coverage(
    "The search for one rule that serves both seats",
    models=(_PLAIN_RULES - {"first"})
    | _EVEN_TABLE
    | _REAL_TABLE
    | {"penalty", "give_back", "win_at"},
    partly={"first": lambda first: first == "random"},
)

ANY_OPENING = Coverage(
    "The search from an even start",
    models=_PLAIN_RULES | _EVEN_TABLE | _REAL_TABLE | _ARRANGEMENT | {"penalty", "give_back"},
    partly={"win_at": _is_a_number},
)
