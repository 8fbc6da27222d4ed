"""Which starting layouts are fair, and which the kit prints."""

from experiments.core.charting import FIRST_PLAYER, series, value
from experiments.core.findings import Cell, Chart, Finding, ResultTable
from experiments.core.session import Study
from experiments.core.wording import in_100, listed
from experiments.countermand.layouts import SetLayout, layouts

QUESTION = "Which set layouts are fair?"
IN_WORDS = {
    "shuffled": "a random mix",
    "checker": "a chessboard",
    "rows": "alternate rows",
    "columns": "alternate columns",
    "near": "own cards near",
    "far": "own cards far",
}


def answer(study: Study) -> Finding:
    named = {IN_WORDS.get(each.name, "your own grid"): each for each in layouts(study)}
    found = list(named.values())
    lines = [
        series("at your table", (each.first_player for each in found)),
        series("there, with the fairest start", (each.fairest_first_player for each in found)),
        series("at buyers' tables", (each.buyers_first_player for each in found)),
    ]
    title, band = "The first player's share, by layout", study.thresholds.fair_band
    columns = ["layout", "how to lay it", "fairest start", "median minutes", "in the kit"]
    rows: list[list[Cell]] = [
        [name, each.sentence, each.fairest["start"], each.minutes, "yes" if each.printed else "no"]
        for name, each in named.items()
    ]
    printed = _printed(named)
    return Finding(
        f"{_fairness(named)} {printed}",
        pictures=[Chart("bars", title, "layout", FIRST_PLAYER, list(named), lines, band)],
        tables=[ResultTable("Layouts", columns, rows)],
        notes=["A fairest start suits your own coin and table, so the kit does not print one."],
        data={
            "fair": [_key(each) for each in found if each.fair],
            "printed": [_key(each) for each in found if each.printed],
        },
        briefs={"layouts": printed},
    )


def _key(layout: SetLayout) -> str:
    return layout.name if layout.name in IN_WORDS else "your own"


def _fairness(named: dict[str, SetLayout]) -> str:
    if fair := [name for name, each in named.items() if each.fair]:
        return f"Between equals at your table, the game is fair with {listed(fair, 'or')}."
    nearest = min(named, key=lambda name: abs(value(named[name].first_player) - 0.5))
    share = named[nearest].first_player.value
    if share is None:
        return "At your table no game is decided, whatever the layout."
    return (
        f"At your table no layout is fair by itself. The nearest is {nearest}, where the first "
        f"player wins {in_100(share, 'decided game')}."
    )


def _printed(named: dict[str, SetLayout]) -> str:
    if printed := [name for name, each in named.items() if each.printed]:
        return f"The kit offers {listed(printed)}, about as fair and quick for buyers as yours."
    return "No other layout is as fair and quick for buyers as yours, so the kit offers none."
