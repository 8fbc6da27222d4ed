from typing import Any

from experiments.core.findings import Chart, Finding, Table
from experiments.core.study import Study
from experiments.countermand.layouts import layouts
from experiments.text.charting import FIRST_PLAYER, series, value
from experiments.text.wording import in_100, listed

QUESTION = "Which set layouts are fair?"


def answer(study: Study) -> Finding:
    found = layouts(study)
    names = [each.name if "/" not in each.name else "your own" for each in found]
    named = dict(zip(names, found, strict=True))
    fair = [name for name, each in named.items() if each.fair]
    nearest = min(named, key=lambda name: abs(value(named[name].first_player) - 0.5))
    low, high = study.thresholds.fair_band
    mended = [
        f"{name} from {each.fairest['start']}"
        for name, each in named.items()
        if not each.fair and low <= value(each.fairest_first_player) <= high
    ]
    text = (
        f"Between equals, these layouts are fair: {listed(fair)}."
        if fair
        else f"No layout is fair by itself. The nearest is {nearest}, where the first player wins "
        f"{in_100(value(named[nearest].first_player))}."
    ) + f" These become fair if the first player starts from other cards: {listed(mended)}." * bool(
        mended
    )
    lines = [
        series("as it stands", (each.first_player for each in found)),
        series("with the fairest start", (each.fairest_first_player for each in found)),
    ]
    rows: list[list[Any]] = [
        [name, e.sentence, e.fairest["start"], e.minutes] for name, e in named.items()
    ]
    return Finding(
        text,
        pictures=[
            Chart(
                "bars",
                "The first player's share, by layout",
                "layout",
                FIRST_PLAYER,
                names,
                lines,
                (low, high),
            )
        ],
        tables=[Table("Layouts", ["layout", "to print", "fairest start", "median minutes"], rows)],
        data={"fair": fair},
    )
