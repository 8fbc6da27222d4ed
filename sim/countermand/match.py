"""A match: settings and two plans, flattened into the arrays that a kernel reads."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.config.settings import Settings, seat_key
from sim.countermand.coin import CELL, Coin, long_spin, noise_table, spin_table
from sim.countermand.coverage import EARLY_STOP
from sim.countermand.geometry import Geometry, hands_in_use, is_standing, lay_table
from sim.countermand.kernels import even, real, state
from sim.countermand.kernels.body import Crowd
from sim.countermand.kernels.even import TurnCache
from sim.countermand.kernels.real import Sounds
from sim.countermand.kernels.state import GAME, GAMES_AT_ONCE, NOISE_STEPS, PLAYER, aligned
from sim.countermand.kernels.turns import Spins
from sim.countermand.plan import Plan
from sim.countermand.replay import Replay, tell
from sim.countermand.rules import Rules
from sim.countermand.settings import MAX_CARDS
from sim.engine.counting import Batch, Counts, Log, watched
from sim.engine.tally import PENALTY_ENDING, Tally
from sim.errors import StrategyError
from sim.jit.script import Memories, new_memories

_WOMEN = {"none": 0.0, "adults": 0.5, "women": 1.0, "men": 0.0}
# Looking at cards one by one, the first of n comes in 2 / (n + 1) of the time that a lone one does.
_SEARCH_SHARES = 2 / (np.arange(1, MAX_CARDS + 1) + 1)


class Match:
    """One set of rules and two plans, ready to run from any number of threads."""

    entry, measures = state.ENTRY, PENALTY_ENDING + 1

    def __init__(self, settings: Settings, plans: Sequence[Plan]) -> None:
        self.settings, self.plans = settings, plans
        self.rules = Rules.of(settings)
        self.scripted = any(plan.script for plan in plans)
        self.stops_early = EARLY_STOP.covers(settings)
        self.players = np.zeros(2, PLAYER)
        quotas = [plan.quotas(settings, seat) for seat, plan in enumerate(plans)]
        self._own_quotas = quotas
        self.quotas = np.concatenate(quotas)
        for seat, (player, plan) in enumerate(zip(self.players, plans, strict=True)):
            describe_body(player, settings, seat)
            _describe_plan(player, plan, seat * len(quotas[0]), len(quotas[seat]))
            player["deadlines"][: settings["cards"] + 1] = plan.deadlines(settings, seat)
        self.spins = self._spins()
        self.setup = self._real_setup() if settings["table.model"] == "real" else self._even_setup()

    def _spins(self) -> Spins:
        """Players who are alike share one spin table, which then stays in the processor's cache."""
        p1s, p2s = (spin_table(Coin.of(self.settings, seat)) for seat in (0, 1))
        sizes = np.array([len(p1s), len(p2s)])
        if p1s is p2s and (self.settings["table.model"] == "real" or self._flip_alike()):
            return Spins(p1s, np.array([0, 0]), sizes)
        cells = np.concatenate([p1s.view(float), p2s.view(float)]).view(CELL)
        return Spins(cells, np.array([0, len(p1s)]), sizes)

    def _flip_alike(self) -> bool:
        """Whether a spin comes to the same outcome for both players, on the even table."""
        p1, p2 = self.players
        keys = ("flip_time", "deadlines", "dares", "stops_when_winning")
        alike = all(np.array_equal(p1[key], p2[key]) for key in keys)
        return alike and np.array_equal(self._own_quotas[0], self._own_quotas[1])

    def _real_setup(self) -> real.RealSetup:
        lookups = np.zeros(2, state.LOOKUP)
        for seat, lookup in enumerate(lookups):
            own = partial(self.settings.of, seat)
            lookup["flip_noise"] = noise_table(own("flip_spread"), NOISE_STEPS)
            lookup["judgement"] = noise_table(own("rattle_error"), NOISE_STEPS)
            lookup["search"][1:] = own("search_time") * _SEARCH_SHARES
        return real.RealSetup(
            self.rules,
            self.spins,
            self.quotas,
            Sounds(*(self.settings[f"spin.{key}"] for key in Sounds._fields)),
            lookups,
            Crowd(*(self.settings[f"people.{key}"] for key in Crowd._fields)),
            lay_table(Geometry.of(self.settings)),
            self.scripted,
            self.stops_early,
        )

    def _even_setup(self) -> even.EvenSetup:
        cache = self._blank_cache()
        if not self.scripted:
            cache = cache.allocate(self.settings, max(map(len, self._own_quotas)))
        return even.EvenSetup(
            self.rules, self.spins, self.quotas, cache, self.scripted, self.stops_early
        )

    def _blank_cache(self) -> TurnCache:
        p1, p2 = self.players["flip_rate"]
        return TurnCache.blank(self.rules.cards, self.spins, (p1, p2))

    def tell(self, tally: Tally, entries: NDArray[Any]) -> Replay:
        return tell(self.settings, [plan.name for plan in self.plans], tally, entries)

    def run(self, batch: Batch, counts: Counts, log: Log) -> None:
        is_real = isinstance(self.setup, real.RealSetup)
        slots = min(GAMES_AT_ONCE, batch.games) if is_real else 1
        games = aligned(slots, GAME)
        players, sights = games["players"], games["sight"]
        players.view(np.uint8)[:] = self.players.view(np.uint8)  # much quicker than by field
        memories, addresses = new_memories([plan.script for plan in self.plans] * slots)
        players["memory_at"] = addresses.reshape(slots, 2)
        try:
            if isinstance(self.setup, real.RealSetup):
                words = len(memories.fresh) // slots
                by_slot = Memories(memories.fresh[:words], memories.now.reshape(slots, words))
                real.play_games(self.setup, games, by_slot, batch, counts, log)
            else:
                setup, seats = self.setup, even.EvenSeats(players[0], sights, memories)
                if watched(log):  # a turn that is looked up leaves nothing in the log
                    setup = setup._replace(cache=self._blank_cache())
                even.play_games(setup, seats, batch, counts, log)
        except Exception as error:
            if not sights["asking"].any():
                raise
            sight = sights[sights["asking"].argmax()]
            raise StrategyError(
                f"Strategy {self.plans[sight['me']].name} (p{sight['me'] + 1}), in turn "
                f"{sight['number']}, raised {type(error).__name__}: {error}. Mend it and run again."
            ) from None


def describe_body(player: np.void, settings: Settings, seat: int) -> None:
    """Fill a PLAYER record from the settings."""
    own = partial(settings.of, seat)
    for key in state.BODY_KEYS:
        player[key] = own(key)
    player["flip_rate"] = 1 / own("flip_time")
    player["hands"], player["stands"] = hands_in_use(settings, seat), is_standing(settings, seat)
    player["slowness"] = 1
    if settings["caught_when"] == "touching":
        player["grasp"] = 0
    player["reach"], player["usual_flip_time"] = own("reach") or math.nan, own("flip_time")
    player["duds"], player["walks"] = own("spin.duds"), own("mobility") == "walks"
    player["long_spin"] = long_spin(Coin.of(settings, seat))
    player["left_handed"] = own("handedness") == "left"
    player["ambidextrous"] = own("handedness") == "both"
    if own("population") != "none":
        player["women"], player["draws_reach"] = _WOMEN[own("population")], own("reach") is None
        player["draws_height"] = not settings.is_given(seat_key(seat, "height"))
        player["draws_hand"] = not settings.is_given(seat_key(seat, "handedness"))
        # A flip time for everyone is the population's median; a player's own is theirs.
        player["draws_speed"] = seat_key(seat, "flip_time") not in settings.given


def _describe_plan(player: np.void, plan: Plan, first_row: int, rows: int) -> None:
    player["first_row"], player["last_row"] = first_row, first_row + rows - 1
    player["cautious"], player["stops_when_winning"] = bool(plan.caution), plan.stops_when_winning
    player["nerve"] = -1 if plan.nerve is None else plan.nerve
    player["dares"] = -1 if plan.dares is None else plan.dares
    player["keep_going_at"] = _address(plan) if plan.script else 0


def _address(plan: Plan) -> int:
    # Imported late, since only a strategy in code needs the compiler.
    from sim.countermand.view import TURN, Turn
    from sim.jit.script_compiler import address_of

    return address_of(plan.script, "keep_going", TURN, Turn)
