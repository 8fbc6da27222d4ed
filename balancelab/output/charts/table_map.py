"""The Countermand table to scale, once for each player, shaded by the time that a flip takes."""

from typing import Any

from balancelab.output.charts.canvas import LEFT, RIGHT, WIDTH, Box, Canvas
from balancelab.output.charts.numbers import ACCESS
from balancelab.output.charts.style import INK, MUTED, PALE, RAMP, RULE, ink_on, look
from experiments.core.findings import TableMap

MOST_DEPTH = 190
SEAT_ROOM = 20
EDGES: dict[str, dict[str, Any]] = {
    "easy": {"edgecolor": MUTED, "linewidth": 0.4},
    "lean": {"edgecolor": INK, "linewidth": 1.3, "linestyle": (0, (1.5, 1.2))},
    "walk": {"edgecolor": "#c85400", "linewidth": 2},
    "out": {"edgecolor": MUTED, "linewidth": 0.5, "hatch": "xxxx"},
}


def draw_table_map(canvas: Canvas, table: TableMap) -> None:
    times = [time for seconds in table.seconds for time in seconds if time is not None] or [0]
    least, most = min(times), max(times)
    canvas.ramp(f"{least:.1f} s", f"{most:.1f} s", "one flip, from the seat")
    found = {how for access in table.access for how in access}
    canvas.key((name, EDGES[how]) for how, name in ACCESS.items() if how in found)
    for seat in range(len(table.seconds)):
        _draw_panel(canvas, table, seat, (least, most))
    canvas.paragraph(f"To scale: the play area is {table.width:g} by {table.depth:g} cm.")


def _draw_panel(canvas: Canvas, table: TableMap, seat: int, ends: tuple[float, float]) -> None:
    seconds, access = table.seconds[seat], table.access[seat]
    counts = [f"{name} {access.count(how)}" for how, name in ACCESS.items() if how in access]
    canvas.text(LEFT, canvas.y + 8, f"p{seat + 1}", weight="bold", color=look(seat).colour)
    canvas.text(LEFT + 22, canvas.y + 8, f"Cards: {', '.join(counts)}", 9)
    zoom = min((RIGHT - LEFT - 2 * SEAT_ROOM) / table.width, MOST_DEPTH / table.depth)
    left, top = (WIDTH - table.width * zoom) / 2, canvas.y + 18 + SEAT_ROOM

    def at(x: float, y: float) -> tuple[float, float]:
        return left + x * zoom, top + (table.depth - y) * zoom

    cloth = (left, top, table.width * zoom, table.depth * zoom)
    canvas.boxes([cloth], facecolor=PALE, edgecolor=RULE)
    wide, tall = (side * zoom for side in table.card_size)
    cards: list[Box] = []
    shades: list[Any] = []
    for centre, time in zip(table.cards, seconds, strict=True):
        x, y = at(*centre)
        cards.append((x - wide / 2, y - tall / 2, wide, tall))
        shades.append(
            "white" if time is None else RAMP((time - ends[0]) / (ends[1] - ends[0] or 1))
        )
        if time is not None and wide >= 14:
            text = f"{time:.{int(time < 9.95)}f}"
            canvas.text(x, y, text, min(wide / 2.2, 9), ha="center", color=ink_on(shades[-1]))
    canvas.boxes(cards, facecolor=shades)
    for how, edge in EDGES.items():
        canvas.boxes([c for c, own in zip(cards, access, strict=True) if own == how], **edge)

    for other, (x, y) in enumerate(table.seats):
        outward = (0, 11) if y <= 0 else (0, -11) if y >= table.depth else (11 if x else -11, 0)
        x, y = (place + step for place, step in zip(at(x, y), outward, strict=True))
        colour = look(seat).colour if other == seat else RULE
        canvas.stroke([x], [y], marker="o", markersize=16, color=colour)
        canvas.text(x, y, f"p{other + 1}", 8, ha="center", color=ink_on(colour))
    canvas.y = top + table.depth * zoom + SEAT_ROOM + 4
