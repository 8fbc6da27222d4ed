"""Countermand's set starting layouts: how fair each is between equals, and which to print."""

from dataclasses import dataclass

from experiments.advice.buyers import draw_tables
from experiments.advice.results import ShareOfTables
from experiments.core.findings import Figure
from experiments.core.play_result import first_player, first_share, median_minutes
from experiments.core.session import Study
from experiments.core.variants import between_equals, on_real_table
from experiments.countermand.trials import AcrossTables, play_across
from sim.config.settings import Settings
from sim.countermand.settings import LAYOUTS, goal_for

GAMES, SEARCH_GAMES = 5_000, 800  # at the designer's own table
TABLES, BUYERS_GAMES = 24, 6_000
MOST_PRINTED = 3
AS_FAIR = 0.015  # further from even than the rules' own layout; about twice the noise in that


@dataclass(frozen=True)
class SetLayout:
    """Its figures are from the designer's own table, except where they name buyers."""

    name: str  # a value of table.layout
    sentence: str
    settings: Settings  # with the user's own `start`
    first_player: Figure
    minutes: Figure
    fair: bool
    fairest: Settings  # the same, with the `start` that came nearest to even
    fairest_first_player: Figure
    buyers_first_player: Figure
    buyers_fair: ShareOfTables
    printed: bool  # worth using in place of the layout in the rules


def layouts(study: Study) -> list[SetLayout]:
    """The layout in the rules comes first."""
    base = between_equals(on_real_table(study.settings))
    # A drawn grid sets these, and the named layouts keep them.
    sized = {key: base[key] for key in ("cards", "start", "table.rows")}
    names = dict.fromkeys([base["table.layout"], *LAYOUTS])
    changes = [{**sized, "table.layout": name} for name in names]
    cells = [cell for _, cell in study.possible(changes, base)]
    results = study.play(cells, GAMES)
    starts = [fairest_start(study, cell, SEARCH_GAMES) for cell in cells]
    fairest = study.fresh("layouts").play(starts, GAMES)
    tables = [draw_tables(cell, TABLES, study.session.seed) for cell in cells]
    across = play_across(study, tables, BUYERS_GAMES)
    printed = _worth_printing(study, cells, across)
    low, high = study.thresholds.fair_band
    return [
        SetLayout(
            name=result.settings["table.layout"],
            sentence=result.settings.sentence("table.layout"),
            settings=result.settings,
            first_player=first_player(result),
            minutes=median_minutes(result),
            fair=low <= first_share(result) <= high
            and result.unfinished.value <= study.thresholds.unfinished,
            fairest=evened.settings,
            fairest_first_player=first_player(evened),
            buyers_first_player=outcomes.wins(None),
            buyers_fair=outcomes.holds(None, study.thresholds.fair),
            printed=result.settings["table.layout"] in printed,
        )
        for result, evened, outcomes in zip(results, fairest, across, strict=True)
    ]


def _worth_printing(study: Study, cells: list[Settings], across: list[AcrossTables]) -> list[str]:
    """The fairest few patterns that buyers would find no less fair or quick than the first."""
    thresholds, own = study.thresholds, across[0]
    off_even = {}
    for cell, outcomes in zip(cells[1:], across[1:], strict=True):
        name = cell["table.layout"]
        as_fair = outcomes.off_even(None) <= own.off_even(None) + AS_FAIR
        as_quick = outcomes.length <= own.length * (1 + thresholds.longer)
        as_sure_to_end = outcomes.unfinished <= own.unfinished + thresholds.unfinished
        mostly_ends = outcomes.unfinished < 0.5
        if name != "shuffled" and as_fair and as_quick and as_sure_to_end and mostly_ends:
            off_even[name] = outcomes.off_even(None)
    rules = cells[0]
    if rules["orientation"] == "second_chooses" and 2 * rules["start"] == rules["cards"]:
        # The second player's choice of side makes these two one.
        off_even.pop("far", None)
        if rules["table.layout"] == "far":
            off_even.pop("near", None)
    return sorted(off_even, key=off_even.__getitem__)[:MOST_PRINTED]


def fairest_start(study: Study, settings: Settings, games: int = 3_000) -> Settings:
    """By bisection, since more cards never hurt the first mover. Measure the result afresh."""
    if settings["table.layout"] not in LAYOUTS:
        return settings
    low, high = settings["cards"] - goal_for(settings) + 1, goal_for(settings) - 1
    off_even: dict[int, float] = {}
    while low <= high:
        start = (low + high) // 2
        result = study.play([settings.changed({"start": start})], games, ranges=False)[0]
        off_even[start] = first_share(result) - 0.5
        if off_even[start] > 0:
            high = start - 1
        else:
            low = start + 1
    if not off_even:  # a formula's first goal leaves no choice
        return settings
    return settings.changed({"start": min(off_even, key=lambda start: abs(off_even[start]))})
