"""Buyers' tables: the designer's rules, with other coins, furniture and people, drawn jointly.

Each key has its own dimension of one Sobol sequence. So table 7 has the same coin and the same
arms under every rule set, and a few tables already cover the ranges evenly.
"""

import math
import statistics
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from experiments.core.measurement import even_points
from experiments.core.plausible import draw_inputs
from experiments.core.variants import between_equals
from sim.config.annotations import BUYERS, MINE, Span
from sim.config.formula import OrFormula
from sim.config.settings import Game, Settings, split_key
from sim.config.values import PrintedNumbers, Whole
from sim.countermand.settings import LAYOUTS
from sim.errors import InputError

Variation = Span | tuple[Any, ...]

MAX_TABLE_SIZES = 12
USUAL_PLAYERS = Span(2, 8)
ADAPTING = Span(0.5, 1)  # buyers play one friend again and again, and notice a habit
FURNITURE = {"furniture.width": Span(100, 180), "furniture.depth": Span(70, 100)}
PLAY_AREA = ("table.width", "table.depth")
_SIZE_OF_THE_GRID = ("cards", "table.rows", "table.card", "table.layout", "table.gap")
LEAST_GAP = 0.5  # cm between cards, in a play area that varies
COIN = ("spin.distribution", "spin.median", "spin.spread", "spin.times", "spin.duds")
# Buyers bring their own, whatever the designer measured. The likeliest to matter come first,
# since a Sobol sequence is most even in its first dimensions.
BROUGHT = (
    *("spin.median", "flip_time", "spin.spread", "table.depth", "table.width", "height"),
    *(*FURNITURE, "spin.duds", "skill", "spin.abrupt"),
)
# Each value of these needs a solution of its own, so they take only LEVELS values.
SOLVED_FOR = ("skill", "patience")
LEVELS = 3
WIDE = 10  # a range whose ends differ by this factor is drawn evenly in its logarithm


def table_sizes(settings: Settings) -> list[int]:
    """The numbers of players that buyers have, the fewest first."""
    if "players" not in settings.game.declared:
        return [settings.players]
    players = settings.annotations.get(BUYERS + "players", USUAL_PLAYERS)
    if players == MINE:
        return [settings.players]
    if isinstance(players, Span):
        players = range(int(players.low), int(players.high) + 1)
    if len(players) > MAX_TABLE_SIZES:
        raise InputError(
            f"buyers.players has {len(players):,} table sizes, and each is judged by itself. "
            f"List {MAX_TABLE_SIZES} at most, as in buyers.players=2,3,4,8,20."
        )
    return sorted(set(players))


def marked_mine(settings: Settings) -> list[str]:
    """The keys that the designer says are the same at every buyer's table as at their own."""
    return [key.removeprefix(BUYERS) for key, how in settings.annotations.items() if how == MINE]


def variations(settings: Settings) -> dict[str, Variation]:
    """How each key varies among buyers. `players` is left to `table_sizes`."""
    inherited = _inherited(settings)
    varied: dict[str, Variation] = {}
    for key, setting in settings.game.declared.items():
        stated = settings.annotations.get(BUYERS + key)
        if key == "players" or key in inherited:
            continue
        if stated:
            varied[key] = stated
        elif key == "adapt" and not settings.is_given(key):
            varied[key] = ADAPTING
        elif key in FURNITURE and settings["table.model"] == "real":
            varied[key] = FURNITURE[key]
        elif setting.plausible and not isinstance(setting.kind, OrFormula | PrintedNumbers):
            plays_a_part = setting.matters(settings) or key in (*COIN, *SOLVED_FOR)
            if plays_a_part and (key in BROUGHT or not settings.is_given(key)):
                varied[key] = Span(*setting.plausible)
    return varied


def _inherited(settings: Settings) -> set[str]:
    """The keys that would vary, but that these settings fix for every buyer."""
    keys = set(marked_mine(settings))
    if settings.game.name != "countermand":
        return keys
    if keys & {"spin.median", "spin.times", "spin.distribution"}:  # the coin comes in the box
        keys |= {key for key in COIN if BUYERS + key not in settings.annotations}
    if settings.given.get("table.gap") is not None:
        keys |= set(PLAY_AREA)
    if keys & set(PLAY_AREA) or settings["table.layout"] not in LAYOUTS:
        keys.add("table.rows")
    return keys


def draw_tables(settings: Settings, count: int, seed: int) -> list[Settings]:
    """One Settings for each buyer's table, where all the players are copies of one person."""
    varied, places = variations(settings), _dimensions(settings.game)
    shared = _shared(settings, varied)
    points = _points(count, len(places), seed).tolist()
    tables = []
    for own, point in zip(_measured(settings, count, seed), points, strict=True):
        drawn = {key: _draw(settings.game, key, varied[key], point[places[key]]) for key in varied}
        given = shared | {key: own[key] for key in own if key in shared} | drawn
        if settings.game.name == "countermand" and settings["table.model"] == "real":
            given |= _fitted(settings, given, varied)
        try:
            tables.append(Settings(settings.game, given))
        except InputError as error:
            raise InputError(f"At one of the buyers' tables: {error}") from None
    return tables


def _shared(settings: Settings, varied: Mapping[str, Variation]) -> dict[str, Any]:
    """What every table takes from the designer's. One player's own values are not among it."""
    shared = {key: value for key, value in settings.given.items() if split_key(key)[0] is None}
    if inherited := _inherited(settings):
        first_players = between_equals(settings).given
        shared |= {key: first_players[key] for key in inherited if key in first_players}
    shared.pop("population", None)
    if "height" in varied and "reach" not in inherited:
        shared.pop("reach", None)
    if varied.keys() & FURNITURE and "furniture.shape" not in inherited:
        shared.pop("furniture.shape", None)
    if varied.keys() & {"spin.median", "spin.spread"}:
        times = shared.pop("spin.times", None)
        if shared.pop("spin.distribution", None) == "empirical" and times:
            shared["spin.median"] = statistics.median(times)
    return shared


def _measured(settings: Settings, count: int, seed: int) -> list[dict[str, Any]]:
    """For each table, what the designer's measurements allow for the keys that it inherits."""
    keys = _inherited(settings)
    if not any(split_key(key)[1] in keys for key in settings.measured):
        return [{}] * count
    drawn = draw_inputs(between_equals(settings), count, seed)
    return [{key: each[key] for key in keys} for each in drawn] or [{}] * count


def _fitted(
    settings: Settings, given: Mapping[str, Any], varied: Mapping[str, Variation]
) -> dict[str, float]:
    """A play area that varies holds the cards and fits the furniture; else the furniture grows."""
    tight = {key: given[key] for key in _SIZE_OF_THE_GRID if given.get(key) is not None}
    least = _least_area(settings.game, tuple(({"table.gap": LEAST_GAP} | tight).items()))
    area = [given.get(key, settings[key]) for key in PLAY_AREA]
    room = [given.get(key) or math.inf for key in FURNITURE]
    is_round = given.get("furniture.shape") == "round"
    if is_round:
        room = [side * room[0] / math.hypot(*area) for side in area]
    fitted = {}
    for side, key in enumerate(PLAY_AREA):
        if "table.gap" in tight:
            area[side] = least[side]
        elif key in varied:
            area[side] = fitted[key] = max(min(area[side], room[side]), least[side])
    needed = [math.hypot(*area)] if is_round else area
    for key, size in zip(FURNITURE, needed, strict=False):
        if given.get(key) is not None and given[key] < size:
            fitted[key] = size
    return fitted


@lru_cache(maxsize=64)
def _least_area(game: Game, grid: tuple[tuple[str, Any], ...]) -> list[float]:
    """The width and depth that this grid of cards covers."""
    settings = Settings(game, dict(grid))
    return [settings[key] for key in PLAY_AREA]


@lru_cache(maxsize=2)
def _dimensions(game: Game) -> dict[str, int]:
    """Each key's place in a Sobol point, whether or not it varies under one rule set."""
    declared = game.declared
    guesses = [key for key, setting in declared.items() if setting.plausible]
    keys = [key for key in dict.fromkeys([*BROUGHT, *guesses, *declared]) if key in declared]
    return {key: place for place, key in enumerate(keys)}


_points = lru_cache(maxsize=8)(even_points)  # a search draws the same tables again and again


def _draw(game: Game, key: str, how: Variation, place: float) -> Any:
    """The value that lies `place` of the way, from 0 to 1, through a variation."""
    if not isinstance(how, Span):
        return how[int(place * len(how))]
    kind = game.declared[key].kind
    if isinstance(getattr(kind, "kind", kind), Whole):
        return math.floor(how.low + place * (how.high - how.low + 1))
    if key in SOLVED_FOR:
        place = (int(place * LEVELS) + 0.5) / LEVELS
        if 0 < how.low * WIDE <= how.high:
            return round(how.low * (how.high / how.low) ** place)
    return float(f"{how.low + place * (how.high - how.low):.4g}")
