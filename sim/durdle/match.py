"""Settings and plans, flattened for the kernel, and one game told from the kernel's log."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.arrays import Floats, Ints
from sim.config.coverage import Coverage
from sim.config.settings import Settings
from sim.config.values import typed
from sim.durdle.kernels import kernel
from sim.durdle.kernels.alias import Cells, alias_cells
from sim.durdle.kernels.decisions import IllegalMove, IllegalTarget
from sim.durdle.kernels.round import counts_exchanges, round_rules, waiting_may_hurt
from sim.durdle.kernels.state import ANYWHERE, ENTRY, LAST_ATTACKER, NOBODY, STATE, Policies, Setup
from sim.durdle.policy import Plan, Policy, pack_policies
from sim.durdle.rules import (
    IN_DAMAGE_TABLE,
    Rules,
    aims_matter,
    damage_table,
    duel_losses,
    move_name,
)
from sim.durdle.settings import NOT_RULES, TARGETS, starting_lives
from sim.engine.counting import Batch, Counts, Log
from sim.engine.estimates import Ending, ending_of
from sim.engine.tally import FIRST_MOVE, Tally
from sim.errors import StrategyError
from sim.jit.script import new_memories

PLAIN = Coverage(
    "The kernel's plain path", IN_DAMAGE_TABLE | {"players", "life", "heal", "targeting"}, NOT_RULES
)
NO_MEMORIES, _ = new_memories([None])

Odds = tuple[tuple[float, ...], ...]


@dataclass(frozen=True)
class Move:
    player: str  # "p1", "p2", ...
    move: str  # "Q4", "D2"
    target: str | None
    dealt: int  # by this attack, to the target
    suffered: int  # from this attack, by the attacker
    life: int  # after the whole round; 0 is out
    healed: int = 0  # by `heal`, after the attacks; below 0 for damage


@dataclass(frozen=True)
class Round:
    number: int
    moves: list[Move]
    stalled: bool  # everyone lost 1 life to `stall_rounds`


@dataclass(frozen=True)
class Replay:
    strategies: list[str]
    lives: list[int]  # at the start
    rounds: list[Round]  # stops early once a game is certain never to end
    ending: Ending


class Match:
    entry, measures = ENTRY, 8

    def __init__(self, settings: Settings, plans: Sequence[Plan]) -> None:
        self.settings, self.plans = settings, plans
        self.rules = Rules.of(settings)
        uniform = (1 / len(self.rules.moves),) * len(self.rules.moves)
        self.odds = [plan.odds or uniform for plan in plans]
        policies = tuple(dict.fromkeys(plan.policy for plan in plans if plan.policy))
        fixed = tuple(dict.fromkeys(self.odds))
        self.state = self._seat_everyone(fixed, policies)
        cells, layouts, memory_of = pack_policies(policies)
        self.policies = None
        if policies:
            self.policies = Policies(
                layouts=layouts,
                first=policies[0].layout,
                memory_of=memory_of,
                crowd_from=min(policy.crowd_from for policy in policies),
                adapting=any(plan.adapt for plan in plans),
                edges=duel_edges(self.rules),
                boredom=1 / min(plan.patience for plan in plans),
            )
        self.setup = self._setup(cells, _fixed_cells(fixed))

    def _seat_everyone(self, fixed: Odds, policies: tuple[Policy, ...]) -> NDArray[Any]:
        settings, moves, seats = self.settings, self.rules.moves, slice(len(self.plans))
        states = np.zeros(1, STATE)
        state = states[0]
        state["players"], state["no_repeat"] = len(self.plans), settings["no_repeat"]
        state["quicks"], state["choices"] = len(self.rules.quick), len(moves)
        state["moves"][: len(moves)] = moves
        state["first_cell"][seats] = [fixed.index(odds) * len(moves) for odds in self.odds]
        state["policy"][seats] = NOBODY
        state["ends"][ANYWHERE]["places"][seats] = range(len(self.plans))
        for seat, plan in enumerate(self.plans):
            state["start_life"][seat] = settings.of(seat, "life")
            state["target_rule"][seat] = TARGETS.index(plan.target or settings.of(seat, "target"))
            if plan.policy:
                state["policy"][seat] = policies.index(plan.policy)
                state["adapt"][seat] = plan.adapt
            if plan.script:
                state["choose_at"][seat] = _address(plan, "choose")
                state["target_at"][seat] = _address(plan, "target")
            if plan.book is not None:
                state["book_at"][seat] = plan.book.ctypes.data
                state["book_size"][seat] = plan.book.size
            if settings["no_repeat"] and plan.odds and np.count_nonzero(plan.odds) < 2:
                raise StrategyError(
                    f"Strategy {plan.name} (p{seat + 1}) has only one move, and no_repeat forbids "
                    "playing it twice running. Give it a second move, or set no_repeat=false."
                )
        return states

    def _policies_are_plain(self) -> bool:
        if self.policies is None:
            return True
        alike = len({plan.policy for plan in self.plans}) == 1
        extras = self.policies.adapting or self.policies.boredom or self.settings["heal"] != 0
        has_duel_mixes = self.policies.first.duel_lives > 0
        return alike and has_duel_mixes and not extras

    def _setup(self, cells: Cells, fixed: Cells) -> Setup:
        settings, state = self.settings, self.state[0]
        rules = state["target_rule"][: len(self.plans)]
        scripted = any(plan.script for plan in self.plans)
        aimed = bool(rules.any() or (scripted and state["target_at"].any()))
        remembered = bool(scripted or settings["no_repeat"] or LAST_ATTACKER in rules)
        needs_more = aimed or remembered or aims_matter(self.rules)
        needs_more |= counts_exchanges(settings["heal"])
        plain = PLAIN.covers(settings) and self._policies_are_plain() and not needs_more
        life = int(state["start_life"].max())
        return Setup(
            rules=round_rules(
                self.rules, settings["heal"], settings["stall_rounds"], settings.players, life
            ),
            gains=target_gains(self.rules),
            cells=cells,
            fixed=fixed,
            choice_of=_choice_of(self.rules.moves),
            choices=len(self.rules.moves),
            targeting=settings.numbered("targeting"),
            waiting_may_hurt=waiting_may_hurt(settings, life),
            max_rounds=settings["max_rounds"],
            round_seconds=settings["round_seconds"],
            player_seconds=settings["player_seconds"],
            aimed=aimed,
            remembered=remembered,
            plain=plain,
        )

    def new_states(self) -> NDArray[Any]:
        """A copy of the seated table, for one thread to play on."""
        return self.state.view(np.uint8).copy().view(STATE)

    def run(self, batch: Batch, counts: Counts, log: Log) -> None:
        states = self.new_states()
        state, memories = states[0], NO_MEMORIES
        if any(plan.script for plan in self.plans):
            memories, addresses = new_memories([plan.script for plan in self.plans])
            state["memory_at"][: len(addresses)] = addresses
        state["me"] = NOBODY
        try:
            kernel.play_games(self.setup, self.policies, states, memories, batch, counts, log)
        except Exception as error:
            if state["me"] == NOBODY:
                raise
            raise StrategyError(self._blame(state, error)) from None
        if self.policies and batch.games:
            played = state["played"]
            counts.bins["games"][FIRST_MOVE : FIRST_MOVE + len(played)] += played

    def _blame(self, state: np.void, error: Exception) -> str:
        seat, decision = int(state["me"]), int(state["decision"])
        who = f"Strategy {self.plans[seat].name} (p{seat + 1}), in round {state['round']},"
        if isinstance(error, IllegalTarget):
            why = "itself" if decision == seat else f"seat {decision}, who is out"
            if not 0 <= decision < len(self.plans):
                why = f"seat {decision}, which does not exist"
            return f"{who} attacked {why}. Return a living opponent, such as table.anyone()."
        if not isinstance(error, IllegalMove):
            return f"{who} raised {type(error).__name__}: {error}. Mend it and run again."
        if decision in self.rules.moves:
            return (
                f"{who} played {move_name(decision)} twice running, which no_repeat forbids. "
                "Check a move with table.allowed(move)."
            )
        return (
            f"{who} played {move_name(decision) if decision else 'a number below 1'}, which is "
            f"not on the card. It has Quick {typed(self.rules.quick)} and Durdle "
            f"{typed(self.rules.durdle)}."
        )

    def tell(self, tally: Tally, entries: NDArray[Any]) -> Replay:
        rounds = []
        for number, group in groupby(entries, key=lambda entry: int(entry["round"])):
            played = list(group)
            rounds.append(Round(number, list(map(_move, played)), bool(played[0]["stall"])))
        strategies = [plan.name for plan in self.plans]
        return Replay(strategies, list(starting_lives(self.settings)), rounds, ending_of(tally))


def _move(entry: np.void) -> Move:
    return Move(
        player=f"p{entry['seat'] + 1}",
        move=move_name(int(entry["move"])),
        target=f"p{entry['target'] + 1}" if entry["move"] > 0 else None,
        dealt=int(entry["dealt"]),
        suffered=int(entry["suffered"]),
        life=max(int(entry["life"]), 0),
        healed=int(entry["healed"]),
    )


def _address(plan: Plan, method: str) -> int:
    from sim.durdle.view import TABLE, Table
    from sim.jit.script_compiler import address_of

    return address_of(plan.script, method, TABLE, Table)


@lru_cache(maxsize=64)
def duel_edges(rules: Rules) -> Ints:
    """[my move, their move] -> the damage dealt less the damage taken, face to face."""
    losses = duel_losses(rules)
    return np.ascontiguousarray(losses.T - losses)


@lru_cache(maxsize=64)
def _fixed_cells(odds: Odds) -> Cells:
    return alias_cells(np.array(odds)[:, None])


@lru_cache(maxsize=64)
def _choice_of(moves: tuple[int, ...]) -> NDArray[np.int16]:
    highest = max(map(abs, moves))
    table = np.full(2 * highest + 1, NOBODY, np.int16)
    table[np.add(moves, highest)] = range(len(moves))
    return table


@lru_cache(maxsize=64)
def target_gains(rules: Rules) -> Floats:
    """Damage dealt less damage taken: averaged over the target's side, then for its number."""
    hits = damage_table(rules)[0, 0].astype(float)
    by_number = hits[..., 0] - hits[..., 1]
    by_side = by_number.copy()
    for side in np.split(by_side, [len(rules.quick)], axis=1):
        side[:] = side.mean(axis=1, keepdims=True)
    return np.stack([by_side, by_number])
