"""A figure as text, rounded to what its interval supports, and a picture as a table of figures."""

import math
from dataclasses import replace

from experiments.core.findings import (
    CardFace,
    Cell,
    Figure,
    Picture,
    ResultTable,
    Series,
    TableMap,
    in_points,
)
from experiments.core.wording import plural, spelt

ACCESS = {"easy": "in reach", "lean": "leans", "walk": "walks", "out": "out of reach"}
SIDES = {"Q": "Quick", "D": "Durdle"}


def decimals(figure: Figure) -> int:
    """Enough to show the first digit of the uncertainty."""
    scale = 100 if figure.style == "share" else 1
    low, high = figure.plausible or (figure.low, figure.high)
    if low is None or high is None or high <= low:
        shown = scale * (figure.value or 0)
        return 0 if math.isclose(shown, round(shown), rel_tol=1e-12) else 2
    half_width = (high - low) * scale / 2
    return min(max(-math.floor(math.log10(half_width * 1.05)), 0), 3)


def cell(item: Cell) -> str:
    """'59.5% (59.3 to 59.7)'. A plausible range, if there is one, comes before the interval."""
    if item is None:
        return ""
    if not isinstance(item, Figure):
        return f"{item:.6g}" if isinstance(item, float) else str(item)
    if item.value is None:
        return "past the cap"
    scale, unit = (100, "%") if item.style == "share" else (1, "")
    if item.in_points:
        unit = " pts"

    def span(low: float | None, high: float | None, places: int) -> str:
        ends = ("the cap" if end is None else f"{end * scale:z,.{places}f}" for end in (low, high))
        return " to ".join(ends)

    places = decimals(item)
    text = f"{item.value * scale:z,.{places}f}{unit}"
    if item.plausible:
        ranges = f"plausibly {span(*item.plausible, places)}"
        if item.low is not None:
            own = decimals(replace(item, plausible=None))
            ranges += f"; simulation {span(item.low, item.high, own)}"
        return f"{text} ({ranges})"
    return text if item.low is None else f"{text} ({span(item.low, item.high, places)})"


def value_and_range(figure: Figure) -> tuple[str, str]:
    """The two halves of `cell`, without the brackets. An exact figure has an empty range."""
    value, _, bracketed = cell(figure).partition(" (")
    return value, bracketed.removesuffix(")")


def caption(table: ResultTable) -> str:
    """The games behind a table's figures, and how many of them were unfinished."""
    figures = [item for row in table.rows for item in row if isinstance(item, Figure)]
    games = sorted({figure.games for figure in figures if figure.games})
    if not games:
        return ""
    count = plural(games[-1], "game")
    if len(games) > 1:
        count = f"{games[0]:,} to {count}"
    worst = max(figure.unfinished for figure in figures)
    unfinished = f"up to {max(worst, 0.001):.1%}" if worst else "none"
    return f"95% intervals in brackets, from {count} each; {unfinished} unfinished."


def numbers(picture: Picture) -> ResultTable:
    """The numbers that a picture shows."""
    if isinstance(picture, TableMap):
        return _flip_times(picture)
    if isinstance(picture, CardFace):
        return _use_of_moves(picture)
    title = f"{picture.title}: {picture.y_label}"  # which has the unit
    if "points" in picture.y_label:
        marked = [Series(s.label, list(map(in_points, s.figures))) for s in picture.series]
        picture = replace(picture, series=marked)
    if picture.kind == "grid":
        columns = [f"{picture.x_label} →", *map(label, picture.x)]
        return ResultTable(title, columns, [[s.label, *s.figures] for s in picture.series])
    rows: list[list[Cell]] = [
        [label(x), *(series.figures[index] for series in picture.series)]
        for index, x in enumerate(picture.x)
    ]
    return ResultTable(title, [picture.x_label, *(s.label for s in picture.series)], rows)


def label(x: object) -> str:
    if x is None:
        return "none"
    return f"{x:g}" if isinstance(x, float) else str(x)


def _flip_times(table: TableMap) -> ResultTable:
    columns = ["across (cm)", "from p1's edge (cm)"]
    rows: list[list[Cell]] = [[round(x, 1), round(y, 1)] for x, y in table.cards]
    for seat, (seconds, access) in enumerate(zip(table.seconds, table.access, strict=True), 1):
        columns += [f"p{seat} flip (s)", f"p{seat} access"]
        for row, time, how in zip(rows, seconds, access, strict=True):
            row += [None if time is None else Figure(time), ACCESS[how]]
    return ResultTable(table.title, columns, rows)


def _use_of_moves(card: CardFace) -> ResultTable:
    rows: list[list[Cell]] = [
        [spelt(move), Figure(share, style="share"), "dead" if move in card.dead else "live"]
        for move, share in card.use.items()
    ]
    return ResultTable(card.title, ["move", "most that best play uses it", "state"], rows)
