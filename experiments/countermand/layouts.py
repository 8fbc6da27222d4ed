"""Countermand's set starting layouts, and how fair each is between equals."""

from dataclasses import dataclass

from experiments.core.findings import Figure
from experiments.core.study import Study
from experiments.core.variants import between_equals, on_real_table
from experiments.text.charting import first_share
from sim.config.settings import Settings
from sim.countermand.consistency import LAYOUTS
from sim.countermand.formulas import goal_for

GAMES, SEARCH_GAMES = 30_000, 3_000


@dataclass(frozen=True)
class SetLayout:
    """`Geometry.of(settings).owners(0)` gives each card's owner when p1 goes first."""

    name: str  # a value of table.layout
    sentence: str
    settings: Settings  # with the user's own `start`
    first_player: Figure
    minutes: Figure
    fair: bool
    fairest: Settings  # the same, with the `start` that came nearest to even
    fairest_first_player: Figure


def layouts(study: Study) -> list[SetLayout]:
    base = between_equals(on_real_table(study.settings))
    names = dict.fromkeys([base["table.layout"], *LAYOUTS])
    # A drawn grid sets these, and the named layouts keep them.
    sized = {key: base[key] for key in ("cards", "start", "table.rows")}
    cells = [
        cell for _, cell in study.possible(({**sized, "table.layout": n} for n in names), base)
    ]
    results = study.play(cells, GAMES)
    fairest = study.fresh("layouts").play([fairest_start(study, cell) for cell in cells], GAMES)
    low, high = study.thresholds.fair_band
    return [
        SetLayout(
            result.settings["table.layout"],
            base.game.declared["table.layout"].sentence(result.settings["table.layout"])
            or "Lay the cards as drawn.",
            result.settings,
            result.figure(result.first_player),
            result.figure(result.minutes, "median"),
            low <= first_share(result) <= high
            and result.unfinished.value <= study.thresholds.unfinished,
            evened.settings,
            evened.figure(evened.first_player),
        )
        for result, evened in zip(results, fairest, strict=True)
    ]


def fairest_start(study: Study, settings: Settings) -> Settings:
    """By bisection, since more cards never hurt the first mover. Measure the result afresh."""
    if settings["table.layout"] not in LAYOUTS:
        return settings
    low, high = settings["cards"] - goal_for(settings) + 1, goal_for(settings) - 1
    off_even: dict[int, float] = {}
    while low <= high:
        start = (low + high) // 2
        result = study.play([settings.changed({"start": start})], SEARCH_GAMES, ranges=False)[0]
        off_even[start] = first_share(result) - 0.5
        low, high = (low, start - 1) if off_even[start] > 0 else (start + 1, high)
    return settings.changed({"start": min(off_even, key=lambda start: abs(off_even[start]))})
