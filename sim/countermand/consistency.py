"""Countermand's settings taken together: what follows from them, and what cannot be."""

import math
import re
from dataclasses import dataclass
from typing import Any

from sim.config.formulas import Formula
from sim.config.settings import Settings, seat_key
from sim.config.values import word
from sim.countermand.formulas import check_formulas
from sim.countermand.table.anthropometry import usual_reach
from sim.countermand.table.furniture import check_area_fits, furniture_sizes
from sim.errors import InputError

CARD_SIZES = {"poker": (6.35, 8.89), "bridge": (5.72, 8.89), "mini": (4.4, 6.3)}  # cm
SMALLEST_GAP = 0.1  # cm
LAYOUTS = ("shuffled", "checker", "rows", "columns", "near", "far")


@dataclass(frozen=True)
class LayoutName:
    """A named layout, or a grid such as XOXO/OXOX, which is kept in that spelling."""

    options = LAYOUTS
    wanted = (
        f"{', '.join(LAYOUTS)}, or a grid such as XOXO/OXOX (X is the first mover's card and O "
        "the other's; the last row is nearest p1)"
    )

    def read(self, given: object) -> str:
        if word(given) in LAYOUTS:
            return word(given)
        text = "/".join(map(str, given)) if isinstance(given, list | tuple) else str(given)
        rows = [re.sub(r"[ \t]", "", row) for row in re.split(r"[/|\n]", text.upper())]
        grid = "/".join(filter(None, rows))
        for marks in ("XO", "12", "AB"):
            if set(grid) - {"/"} == set(marks) and len(grid) < 1000:
                return grid.translate(str.maketrans(marks, "XO"))
        raise ValueError


def row_lengths(settings: Settings) -> list[int]:
    """Cards in each row from p1's side. Longer rows are placed to favour neither side."""
    if settings["table.layout"] not in LAYOUTS:
        return [len(row) for row in reversed(settings["table.layout"].split("/"))]
    return _even_rows(settings["cards"], settings["table.rows"])


def _even_rows(cards: int, rows: int) -> list[int]:
    rows = min(rows, cards)
    each, spare = divmod(cards, rows)
    inner_first = sorted(range(rows), key=lambda row: abs(2 * row - rows + 1))
    if rows % 2 and not spare % 2:
        del inner_first[0]
    return [each + (row in inner_first[:spare]) for row in range(rows)]


def complete(settings: Settings) -> dict[str, Any]:
    follows = _from_grid(settings)
    cards = follows.get("cards", settings["cards"])
    start = follows.setdefault("start", settings["start"] or cards // 2)
    win_at = follows["win_at"] = settings["win_at"] or cards
    if start >= cards:
        raise InputError(f"start cannot be {start} with {cards} cards: give 1 to {cards - 1}.")
    most = max(start, cards - start)
    if not isinstance(win_at, Formula) and not most < win_at <= cards:
        raise InputError(
            f"win_at cannot be {win_at} when one player starts with {most} of {cards} cards: "
            f"give {most + 1} to {cards}."
        )
    check_formulas(settings, cards)
    width, depth = _play_area(settings)
    follows |= {"table.width": width, "table.depth": depth}
    follows |= furniture_sizes(settings, width, depth)
    real = settings["table.model"] == "real"
    if real:
        _check_cards_fit(settings, cards, width, depth)
        check_area_fits(settings, width, depth)
    follows["strategy"] = settings["strategy"] or ("listener" if real else "greedy")
    for seat in (0, 1):
        follows |= _for_player(settings, seat, follows["strategy"])
    return follows


def _from_grid(settings: Settings) -> dict[str, Any]:
    grid = settings["table.layout"]
    if grid in LAYOUTS:
        return {}
    rows = grid.split("/")
    drawn = {"cards": sum(map(len, rows)), "start": grid.count("X"), "table.rows": len(rows)}
    for key, value in drawn.items():
        settings.game.declared[key].read(value, f"{key}, as drawn in table.layout,")
        if settings.given.get(key) not in (None, value):
            raise InputError(
                f"{key} is {settings[key]}, but the grid in table.layout makes it {value}. "
                f"Redraw the grid, or leave {key} out."
            )
    return drawn


def smallest_play_area(settings: Settings, gap: float = SMALLEST_GAP) -> tuple[float, float]:
    """The width and depth, in cm, that the cards need to lie `gap` apart."""
    rows = row_lengths(settings)
    width, length = CARD_SIZES[settings["table.card"]]
    return round(max(rows) * (width + gap), 9), round(len(rows) * (length + gap), 9)


def _play_area(settings: Settings) -> tuple[float, float]:
    if settings["table.gap"] is None:
        return settings["table.width"], settings["table.depth"]
    return smallest_play_area(settings, settings["table.gap"])


def _check_cards_fit(settings: Settings, cards: int, width: float, depth: float) -> None:
    sizes = {"table.width": width, "table.depth": depth}
    needed = dict(zip(sizes, smallest_play_area(settings, gap=0), strict=True))
    short = [key for key, size in sizes.items() if size <= needed[key]]
    if short:
        fix = " and ".join(f"{key}={math.floor(needed[key]) + 1}" for key in short)
        raise InputError(
            f"{cards} {settings['table.card']} cards in {len(row_lengths(settings))} rows do not "
            f"fit, without touching, on {width:g} x {depth:g} cm. "
            f"{fix} (cm) or more would do; so might another table.rows or table.card."
        )


def _for_player(settings: Settings, seat: int, usual_strategy: object) -> dict[str, Any]:
    own = {"strategy": settings.of(seat, "strategy") or usual_strategy}
    if settings.of(seat, "reach") is None and settings.of(seat, "population") == "none":
        reach = usual_reach(settings.of(seat, "height"), settings["people.body_depth"])
        own["reach"] = round(reach, 9)
    if settings.of(seat, "spin.distribution") == "empirical":
        if not settings.of(seat, "spin.times"):
            raise InputError(
                "spin.distribution = empirical needs spin.times, such as 8.1,9.4,7.7. "
                "`balancelab fit` writes them from a stopwatch file."
            )
        if not settings.is_given(seat_key(seat, "spin.duds")):
            own["spin.duds"] = 0.0  # real times hold their own duds
    return {seat_key(seat, key): value for key, value in own.items()}
