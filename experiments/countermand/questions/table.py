"""Questions about what Countermand is played with: the coin, the table and the layout."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from experiments.core.charting import (
    FIRST_PLAYER,
    fairness_chart,
    first_wins,
    median_minutes,
    p1_share,
    series,
    typical,
    wins_in_words,
)
from experiments.core.findings import Cell, Chart, Finding, ResultTable
from experiments.core.play_result import PlayResult
from experiments.core.session import Study
from experiments.core.variants import between_equals, on_real_table
from experiments.core.wording import listed, plural
from experiments.countermand.layouts import layouts
from experiments.countermand.trials import by_spin, try_each
from sim.config.formula import Formula
from sim.config.settings import Settings
from sim.countermand.settings import CARD_SIZES, MAX_CARDS

FLIP_RATES = (50, 60, 75, 95, 120)  # cards a minute with one hand
AREAS = ((90, 45), (105, 52), (120, 60), (140, 70), (180, 90))  # cm
SEATINGS = {"opposite": "facing each other", "beside": "side by side", "corner": "at a corner"}
FURNITURE = ("furniture.width", "furniture.depth")
ROOM_A_CARD = 1.0  # cm, where the play area has to grow
LAYOUTS_IN_WORDS = {
    "shuffled": "a random mix",
    "checker": "a chessboard",
    "rows": "alternate rows",
    "columns": "alternate columns",
    "near": "own cards near",
    "far": "own cards far",
}


def pace(study: Study) -> Finding:
    rates = {rate: {"flip_time": 60 / rate} for rate in FLIP_RATES}
    by_rate = try_each(study, between_equals(study.settings), rates)
    coins = _compared(study, "typical spin (s)", by_spin(study), "With {} s spins")
    return coins + _compared(study, "flips a minute", by_rate, "At {} flips a minute")


def table(study: Study) -> Finding:
    areas = _compared(study, "play area", by_area(study, AREAS), "On {}")
    rows = _compared(study, "rows", by_rows(study), "With {}", every=True)
    note = "For the fifth row, the cards lie in alternate rows, and the play area grows if it must."
    return areas + _seatings(study) + replace(rows, notes=[note])


def _compared(
    study: Study, what: str, played: Mapping[Any, PlayResult], opening: str, every: bool = False
) -> Finding:
    """Who wins and how long it takes, with a sentence on the first and the last case."""
    names = list(played)
    sentences = [
        f"{opening.format(name)} the first player wins {first_wins(played[name])} and "
        f"{typical(played[name])}."
        for name in names
        if every or name in (names[0], names[-1])
    ]
    lines = {"first player": played.values()}
    rows: list[list[Cell]] = [[name, median_minutes(result)] for name, result in played.items()]
    return Finding(
        " ".join(sentences),
        [fairness_chart(study, f"Going first, by {what}", what, names, lines)],
        [ResultTable(f"Median minutes, by {what}", [what, "minutes"], rows)],
    )


def by_area(study: Study, areas: Sequence[tuple[int, int]]) -> dict[str, PlayResult]:
    """Each play area fills a table of its own size."""
    bare = between_equals(on_real_table(study.settings)).changed({}, ["table.gap", *FURNITURE])
    sizes = {f"{w} x {d} cm": {"table.width": w, "table.depth": d} for w, d in areas}
    return try_each(study, bare, sizes)


def by_rows(study: Study) -> dict[str, PlayResult]:
    """A fifth row can mean two things: the same cards in five rows, or a row of more cards."""
    base = between_equals(on_real_table(study.settings))
    cards, more = base["cards"], max(round(base["cards"] / 4), 1)
    head_start, goal = base["start"] - cards // 2, base.written("win_at")
    longer = f"a fifth row of {plural(more, 'more card')}"
    options: dict[str, dict[str, object]] = {
        name: {"cards": count, "table.rows": rows, "start": count // 2 + head_start}
        for name, count, rows in (
            ("four rows", cards, 4),
            ("the same cards in five rows", cards, 5),
            (longer, cards + more, 5),
        )
    }
    if base.is_given("win_at") and not (isinstance(goal, Formula) and "cards" in goal.names):
        options[longer]["win_at"] = f"({goal}) + {more}"  # the goal grows with the cards
    return try_each(study, _room_for_five_rows(base, cards + more), options)


def _room_for_five_rows(base: Settings, cards: int) -> Settings:
    """The same rules, on a play area that holds four rows or five."""
    width, length = CARD_SIZES[base["table.card"]]
    changes: dict[str, object] = {"cards": base["cards"], "table.layout": "rows", "table.rows": 4}
    if base["table.gap"] is None:
        longest = max(math.ceil(base["cards"] / 4), math.ceil(cards / 5))
        changes["table.width"] = max(base["table.width"], longest * (width + ROOM_A_CARD))
        changes["table.depth"] = max(base["table.depth"], 5 * (length + ROOM_A_CARD))
    room = base.changed(changes, forget=["start", *FURNITURE])
    if not base.given.keys() & FURNITURE:
        return room
    # The user's table grows only by what five rows need.
    most = room.changed({"cards": min(cards, MAX_CARDS), "table.rows": 5}, forget=["win_at"])
    return room.changed({key: max(base[key], room[key], most[key]) for key in FURNITURE})


def _seatings(study: Study) -> Finding:
    options = {words: {"table.seating": way, "first": "random"} for way, words in SEATINGS.items()}
    played = try_each(study, between_equals(on_real_table(study.settings)), options)
    shares = [f"{wins_in_words(result, result.wins[0])} {way}" for way, result in played.items()]
    chart = Chart(
        "bars",
        "The first seat's share, with a toss for the first move",
        "seating",
        "first seat wins (% of decided games)",
        list(played),
        [series("first seat", map(p1_share, played.values()))],
        study.thresholds.fair_band,
    )
    return Finding(f"The first seat wins {listed(shares)}.", [chart])


def set_layouts(study: Study) -> Finding:
    named = {LAYOUTS_IN_WORDS.get(each.name, "your own grid"): each for each in layouts(study)}
    found = list(named.values())
    lines = [
        series("at your table", (each.first_player for each in found)),
        series("there, with the fairest start", (each.fairest_first_player for each in found)),
        series("at buyers' tables", (each.buyers_first_player for each in found)),
    ]
    title, band = "Going first, by layout", study.thresholds.fair_band
    columns = ["Layout", "How to lay it", "Fairest start", "Median minutes", "In the kit"]
    rows: list[list[Cell]] = [
        [name, each.sentence, each.fairest["start"], each.minutes, "yes" if each.printed else "no"]
        for name, each in named.items()
    ]
    fair = listed([name for name, each in named.items() if each.fair], "or") or "no layout"
    printed = listed([name for name, each in named.items() if each.printed]) or "no other"
    keys = [each.name if each.name in LAYOUTS_IN_WORDS else "your own" for each in found]
    return Finding(
        f"Between equals at your table, {fair} makes going first fair. The kit offers {printed} "
        "as being about as fair and quick for buyers as the layout in the rules.",
        [Chart("bars", title, "layout", FIRST_PLAYER, list(named), lines, band)],
        [ResultTable("Layouts", columns, rows)],
        ["A fairest start suits your own coin and table, so the kit does not print one."],
        data={
            "fair": [key for key, each in zip(keys, found, strict=True) if each.fair],
            "printed": [key for key, each in zip(keys, found, strict=True) if each.printed],
        },
    )
