"""The Countermand table to scale, once for each player, shaded by the time that a flip takes."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import SubFigure
from matplotlib.patches import Patch, Rectangle

from balancelab.output.charts.keys import add_key, add_shading_key
from balancelab.output.charts.lettering import line_count, wrap
from balancelab.output.charts.numbers import ACCESS
from balancelab.output.charts.scale import Scale
from balancelab.output.charts.style import INK, LINE, MUTED, PALE, RAMP, RULE, WIDTH, ink_on, look
from experiments.core.findings import TableMap

# In points. The axes are in cm.
MOST_WIDTH, MOST_DEPTH = WIDTH - 8, 170
SEAT_ROOM = 19
LABELLED_FROM = 15  # the width of a card that has room for its time
EDGES: dict[str, dict[str, Any]] = {
    "easy": {"edgecolor": MUTED, "linewidth": 0.4},
    "lean": {"edgecolor": INK, "linewidth": 1.1, "linestyle": (0, (1.5, 1.2))},
    "walk": {"edgecolor": "#c85400", "linewidth": 1.8},
    "out": {"edgecolor": MUTED, "linewidth": 0.5, "hatch": "xxxx"},
}


def draw_table_map(panel: SubFigure, table: TableMap) -> float:
    times = [time for seconds in table.seconds for time in seconds if time is not None] or [0]
    scale = Scale(min(times), max(*times, min(times) + 0.1), share=False, log=False)
    shading = Normalize(scale.low, scale.high)
    height = 0.0
    for seat in range(len(table.seconds)):
        axes = panel.add_subplot(len(table.seconds), 1, seat + 1)
        height += _draw_for_seat(axes, table, seat, shading)
    found = {how for access in table.access for how in access}
    key = [(name, Patch(fill=False, **EDGES[how])) for how, name in ACCESS.items() if how in found]
    shading_key = add_shading_key(panel, ScalarMappable(shading, RAMP), scale, "seconds a flip")
    return height + shading_key + add_key(panel, key)


def table_footnote(table: TableMap) -> str:
    return f"To scale: the play area is {table.width:g} by {table.depth:g} cm."


def _draw_for_seat(axes: Axes, table: TableMap, seat: int, shading: Normalize) -> float:
    """Returns the height in points."""
    side_room = SEAT_ROOM if any(_outward(table, *place)[0] for place in table.seats) else 1
    zoom = min((MOST_WIDTH - 2 * side_room) / table.width, MOST_DEPTH / table.depth)  # points a cm
    room, beside = SEAT_ROOM / zoom, side_room / zoom
    axes.set(xlim=(-beside, table.width + beside), ylim=(-room, table.depth + room), aspect="equal")
    axes.set_axis_off()
    axes.add_patch(Rectangle((0, 0), table.width, table.depth, facecolor=PALE, edgecolor=RULE))

    seconds, access = table.seconds[seat], table.access[seat]
    wide, tall = table.card_size
    for (x, y), time, how in zip(table.cards, seconds, access, strict=True):
        shade = "white" if time is None else RAMP(shading(time))
        card = Rectangle((x - wide / 2, y - tall / 2), wide, tall, facecolor=shade, **EDGES[how])
        axes.add_artist(card)
        if time is not None and wide * zoom >= LABELLED_FROM:
            text = f"{time:.1f}" if time < 9.95 else f"{time:.0f}"
            axes.text(x, y, text, ha="center", va="center", color=ink_on(shade), in_layout=False)

    for other, (x, y) in enumerate(table.seats):
        outward_x, outward_y = _outward(table, x, y)
        x, y = x + outward_x * room / 2, y + outward_y * room / 2
        colour = look(seat).colour if other == seat else RULE
        axes.plot(x, y, marker="o", markersize=16, color=colour)
        axes.text(x, y, f"p{other + 1}", ha="center", va="center", color=ink_on(colour))

    counts = [f"{name} {access.count(how)}" for how, name in ACCESS.items() if how in access]
    title = wrap(f"p{seat + 1}'s cards: {', '.join(counts)}", 50)
    axes.set_title(title, loc="center", color=look(seat).colour)
    return zoom * (table.depth + 2 * room) + LINE * line_count(title) + 14


def _outward(table: TableMap, x: float, y: float) -> tuple[int, int]:
    """The direction away from the table, at a place on its edge."""
    if y <= 0:
        return 0, -1
    if y >= table.depth:
        return 0, 1
    return (1, 0) if x > 0 else (-1, 0)
