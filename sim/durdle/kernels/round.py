"""What a round does once everyone has chosen: attacks, healing, and the cost of a stall.

This is the only statement of those rules. The kernel plays games with it, and the
solvers fill their tables by calling it (`solvers/outcomes.py`).
"""

from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.config.coverage import Coverage
from sim.config.formula import Formula
from sim.config.settings import Settings
from sim.durdle.kernels.state import (
    DURDLE_MARK,
    HIT,
    HURT_BITS,
    MATCH_MARK,
    NOBODY,
    Healing,
    RoundRules,
)
from sim.durdle.rules import (
    IN_DAMAGE_TABLE,
    Rules,
    aims_matter,
    damage_table,
    matches_table,
    outdraws_table,
)
from sim.durdle.settings import HEAL_NAMES, NOT_RULES, Rule, heal_may_hurt
from sim.jit.branchless import seldom
from sim.jit.compiling import rare_step, step
from sim.jit.formulas import address_of, evaluate

MOST_HEALS_KEPT = 1 << 16


class RoundOutcome(NamedTuple):
    anyone_out: bool
    spell: int  # rounds in a row without damage, this one included
    stalled: bool  # that cost everyone a life
    quiet: int  # the count that the next round starts from
    marks: int  # see HIT


def round_rules(
    damage: Rules, heal: Rule, stall_rounds: int | None, players: int, life: int
) -> RoundRules:
    """For a table of at most so many players, with at most so much life each."""
    hits, duel_hits = _hits(damage)
    return RoundRules(
        hits=hits,
        duel_hits=duel_hits,
        outdraws=outdraws_table(damage),
        choices=len(damage.moves),
        aims_matter=aims_matter(damage),
        stall_rounds=stall_rounds or 0,
        healing=_healing(heal, damage, players, life),
    )


@lru_cache(maxsize=64)
def _hits(damage: Rules) -> tuple[NDArray[Any], NDArray[Any]]:
    table = damage_table(damage)
    hits = np.zeros(table.shape[:-1], HIT)
    hits["to_target"], hits["to_attacker"] = table[..., 0], table[..., 1]
    durdles = np.less(damage.moves, 0)[:, None]
    marks = DURDLE_MARK * durdles + MATCH_MARK * matches_table(damage)
    hits["marks"] = (marks << HURT_BITS) + table.any(axis=-1)
    mine, theirs, both = hits[0, 0], hits[0, 0].T, hits[0, 0].copy()
    both["to_target"] = mine["to_target"] + theirs["to_attacker"]
    both["to_attacker"] = mine["to_attacker"] + theirs["to_target"]
    both["marks"] = mine["marks"] + theirs["marks"]
    return hits.ravel(), both.ravel()


def counts_exchanges(heal: Rule) -> bool:
    """Whether it needs to know what each player matched, dealt or took."""
    return isinstance(heal, Formula) and bool(heal.names & {"matched", "dealt", "taken"})


def _healing(heal: Rule, damage: Rules, players: int, life: int) -> Healing:
    returned = np.zeros(0, np.int32)
    if heal == 0:
        return Healing(0, np.zeros(0, np.int32), 0, 0, 0, (0, 0, 0), returned)
    if not isinstance(heal, Formula):
        heal = Formula(Fraction(heal), heal, str(heal), "heal")
    if counts_exchanges(heal):
        returned = damage_table(damage._replace(high_cost=None))[..., 1].flatten()
    amounts = players * int(damage_table(damage).max()) + 1
    spans = {"attackers": players, "matched": players, "dealt": amounts, "taken": amounts}
    spans |= {"life": life + 1, "round": MOST_HEALS_KEPT}
    size, per = len(damage.moves), dict.fromkeys(spans, 0)
    for name, values in spans.items():
        if name in heal.names:
            per[name], size = size, min(size * values, MOST_HEALS_KEPT)
    return Healing(
        address=address_of(heal, HEAL_NAMES),
        known=np.zeros(size, np.int32),
        per_attacker=per["attackers"],
        per_life=per["life"],
        per_round=per["round"],
        per_exchange=(per["matched"], per["dealt"], per["taken"]),
        returned=returned,
    )


def waiting_may_hurt(settings: Settings, life: int) -> bool:
    """Whether life might be lost with no attack. If not, harmless moves make an endless game."""
    limits = settings.players, life, settings["max_rounds"]
    card = settings["quick"], settings["durdle"]
    only_attacks_hurt = Coverage(
        "The test for an endless game",
        IN_DAMAGE_TABLE | {"players", "life", "targeting", "no_repeat"},
        NOT_RULES,
        {"heal": lambda heal: not heal_may_hurt(heal, *card, *limits)},
    )
    return not only_attacks_hurt.covers(settings)


@step
def barred_choice(no_repeat: bool, last_choice: int) -> int:
    """The choice that a player may not make this round, or NOBODY."""
    return last_choice if no_repeat else NOBODY


@step
def play_round(
    rules: RoundRules, state: Any, alive: int, plain: bool, heals: bool, number: int, quiet: int
) -> RoundOutcome:
    """Reads `choice` and `target` of the first `alive` places, and changes their `spare` life.

    `number` is the round's, and `quiet` counts the rounds without damage before it. A `plain`
    round leaves out what `match.PLAIN` does not list. `heals` is whether `rules` has healing,
    and is given apart so that the kernel can make it a constant.
    """
    by_aim = not plain and rules.aims_matter
    if by_aim:  # `_attack` is inlined twice, so that LLVM can trim the usual copy
        _mark_the_outdrawn(rules, state, alive)
        hurt, anyone_out, marks = _attack(rules, state, alive, True)
    else:
        hurt, anyone_out, marks = _attack(rules, state, alive, False)
    if heals:
        if not plain and len(rules.healing.returned):
            _count_exchanges(rules.hits, rules.healing.returned, state, alive, by_aim)
        hurt_too, out_too = _heal(rules.healing, state, alive, plain, number)
        hurt, anyone_out = hurt | hurt_too, anyone_out | out_too
    spell = (quiet + 1) * (not hurt)  # no branch: damage is a coin toss to the predictor
    if not plain and rules.stall_rounds and spell == rules.stall_rounds:
        return RoundOutcome(_drain_everyone(state, alive), spell, True, 0, marks)
    return RoundOutcome(anyone_out, spell, False, spell, marks)


@step
def _mark_the_outdrawn(rules: RoundRules, state: Any, alive: int) -> None:
    for place in range(alive):
        state.outdrawn[place] = False
    for place in range(alive):
        target = state.target[place]
        state.outdrawn[target] |= rules.outdraws[state.choice[place], state.choice[target]]


@step
def hit_at(state: Any, choices: int, place: int, target: Any, by_aim: bool) -> Any:
    """Where one player's attack stands in `RoundRules.hits`."""
    row = np.int64(state.choice[place])
    if by_aim:
        row += (2 * state.outdrawn[place] + (state.target[target] == place)) * choices
    return np.uint64(row * choices + state.choice[target])


@step
def _attack(rules: RoundRules, state: Any, alive: int, by_aim: bool) -> tuple[bool, bool, int]:
    """All attacks at once. Returns whether any hurt, whether anyone is out, and their marks."""
    signs = marks = 0
    as_one = alive == 2 and not by_aim  # which halves a duel's look-ups
    hits = rules.duel_hits if as_one else rules.hits
    for place in range(1 if as_one else alive):
        target = np.uint64(1 if as_one else state.target[place])
        hit = hits[hit_at(state, rules.choices, place, target, by_aim)]
        theirs, mine = state.spare[target] - hit.to_target, state.spare[place] - hit.to_attacker
        signs |= theirs | mine  # negative if either is
        marks += hit.marks
        state.spare[target], state.spare[place] = theirs, mine
    return marks % (1 << HURT_BITS) != 0, signs < 0, marks >> HURT_BITS


@step
def _heal(healing: Healing, state: Any, alive: int, plain: bool, number: int) -> tuple[bool, bool]:
    """For each player still in. Returns whether it hurt any, and whether it put any out."""
    if plain and len(healing.known) == state.choices:  # a trimmed copy, for speed
        return _heal_each(healing, state, alive, plain, number, True)
    if alive > 2 and healing.per_attacker:
        _count_attackers(state, alive)
    return _heal_each(healing, state, alive, plain, number, False)


@step
def _heal_each(
    healing: Healing, state: Any, alive: int, plain: bool, number: int, by_move_only: bool
) -> tuple[bool, bool]:
    gains = signs = 0
    for place in range(alive):
        life, gain, attackers = state.spare[place] + 1, 0, 0
        if not by_move_only:
            attackers = _take_attackers(state, alive, place)
        if life > 0:
            gain = _heal_of(healing, state, place, attackers, life, number, plain, by_move_only)
            gain = min(gain, state.start_life[state.seat[place]] - life)
            state.spare[place] += gain
            gains |= gain  # negative if any is
            signs |= state.spare[place]
        if not plain:
            state.healed[state.seat[place]] = gain
    return gains < 0, signs < 0


@step
def _heal_of(
    healing: Healing,
    state: Any,
    place: int,
    attackers: int,
    life: int,
    number: int,
    plain: bool,
    by_move_only: bool,
) -> int:
    """A look-up is quicker than a call, so each case is worked out once."""
    choice, along = state.choice[place], 0
    if not by_move_only:
        along = attackers * healing.per_attacker + life * healing.per_life
        along += number * healing.per_round
    matched = dealt = taken = 0
    if not plain and len(healing.returned):
        matched, dealt, taken = state.matched[place], state.dealt[place], state.taken[place]
        per_matched, per_dealt, per_taken = healing.per_exchange
        along += matched * per_matched + dealt * per_dealt + taken * per_taken
    case = np.uint64(choice + along)
    fits = by_move_only or case < np.uint64(len(healing.known))
    if fits and healing.known[case]:
        return healing.known[case] >> 1
    seldom()
    move = state.moves[choice]
    names = move < 0, abs(move), attackers, life, number, matched, dealt, taken
    gain = evaluate(healing.address, names)
    if fits:
        healing.known[case] = 2 * gain + 1
    return gain


@step
def _take_attackers(state: Any, alive: int, place: int) -> Any:
    """How many Quicks point at a place. Sets its count back to 0, which spares a pass."""
    if alive == 2:
        return np.int64(state.choice[1 - place] < state.quicks)
    attackers, state.aimed_at[place] = np.int64(state.aimed_at[place]), 0
    return attackers


@step
def _count_attackers(state: Any, alive: int) -> None:
    for place in range(alive):
        state.aimed_at[state.target[place]] += state.choice[place] < state.quicks


@rare_step
def _count_exchanges(hits: Any, returned: Any, state: Any, alive: int, by_aim: bool) -> None:
    """Fills in `matched`, `dealt` and `taken`."""
    for place in range(alive):
        state.matched[place] = state.dealt[place] = state.taken[place] = 0
    for place in range(alive):
        target = state.target[place]
        at = hit_at(state, state.choices, place, target, by_aim)
        state.matched[target] += hits[at].marks >> HURT_BITS == MATCH_MARK
        state.dealt[place] += hits[at].to_target
        state.dealt[target] += returned[at]
        state.taken[target] += hits[at].to_target
        state.taken[place] += hits[at].to_attacker


@step
def _drain_everyone(state: Any, alive: int) -> bool:
    anyone_out = False
    for place in range(alive):
        state.spare[place] -= 1
        anyone_out |= state.spare[place] < 0
    return anyone_out
