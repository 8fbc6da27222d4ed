"""The numbers that a picture shows, as a table."""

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
from experiments.core.wording import spelt

ACCESS = {"easy": "in reach", "lean": "leans", "walk": "walks", "out": "out of reach"}
SIDES = {"Q": "Quick", "D": "Durdle"}


def numbers(picture: Picture) -> ResultTable:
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
