"""The Countermand table to scale, once for each player, shaded by the time that a flip takes."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import SubFigure
from matplotlib.patches import Circle, Patch, Rectangle

from balancelab.output.charts.keys import add_key, add_shading_key
from balancelab.output.charts.lettering import line_count, wrap
from balancelab.output.charts.numbers import ACCESS
from balancelab.output.charts.scale import Scale
from balancelab.output.charts.style import INK, LINE, MUTED, PALE, RAMP, RULE, WIDTH, ink_on, look
from experiments.core.findings import TableMap
from sim.countermand.table.furniture import Furniture

# In points. The axes are in cm.
MOST_WIDTH, MOST_DEPTH, MOST_DIAMETER = WIDTH - 8, 170, 230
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
    furniture = _furniture(table)
    note = f"To scale: the play area is {table.width:.0f} by {table.depth:.0f} cm"
    if furniture.shape == "round":
        note += f", on a round table {furniture.width:.0f} cm across"
    elif (furniture.width, furniture.depth) != (table.width, table.depth):
        note += f", on a table of {furniture.width:.0f} by {furniture.depth:.0f} cm"
    if any(table.standing):
        note += ". Dots are places to stand, and times are from the best of them"
    return f"{note}."


def _furniture(table: TableMap) -> Furniture:
    return table.furniture or Furniture("rectangle", table.width, table.depth)


def _draw_for_seat(axes: Axes, table: TableMap, seat: int, shading: Normalize) -> float:
    """Returns the height in points."""
    furniture, middle = _furniture(table), (table.width / 2, table.depth / 2)

    def outward(x: float, y: float) -> tuple[float, float]:
        return furniture.outward(x - middle[0], y - middle[1])

    at_a_side = any(table.standing) or any(abs(outward(*place)[0]) > 0.1 for place in table.seats)
    side_room = SEAT_ROOM if at_a_side else 1
    most_depth = MOST_DIAMETER if furniture.shape == "round" else MOST_DEPTH
    zoom = min((MOST_WIDTH - 2 * side_room) / furniture.width, most_depth / furniture.depth)
    room, beside = SEAT_ROOM / zoom, side_room / zoom
    left, near = middle[0] - furniture.width / 2, middle[1] - furniture.depth / 2
    axes.set_xlim(left - beside, left + furniture.width + beside)
    axes.set_ylim(near - room, near + furniture.depth + room)
    axes.set_aspect("equal")
    axes.set_axis_off()
    top: Patch = Rectangle((left, near), furniture.width, furniture.depth)
    if furniture.shape == "round":
        top = Circle(middle, furniture.width / 2)
    top.set(facecolor=PALE, edgecolor=RULE)
    axes.add_patch(top)

    seconds, access = table.seconds[seat], table.access[seat]
    wide, tall = table.card_size
    for (x, y), time, how in zip(table.cards, seconds, access, strict=True):
        shade = "white" if time is None else RAMP(shading(time))
        card = Rectangle((x - wide / 2, y - tall / 2), wide, tall, facecolor=shade, **EDGES[how])
        axes.add_artist(card)
        if time is not None and wide * zoom >= LABELLED_FROM:
            text = f"{time:.1f}" if time < 9.95 else f"{time:.0f}"
            axes.text(x, y, text, ha="center", va="center", color=ink_on(shade), in_layout=False)

    def outside(x: float, y: float, share: float) -> tuple[float, float]:
        outward_x, outward_y = outward(x, y)
        return x + outward_x * room * share, y + outward_y * room * share

    standing = [other for other, stands in enumerate(table.standing) if stands]
    if seat in standing:
        for x, y in table.stands:
            axes.plot(*outside(x, y, 0.25), marker="o", markersize=3, color=look(seat).colour)
    for other, (x, y) in enumerate(table.seats):
        if other not in standing:
            place, colour = outside(x, y, 0.5), look(seat).colour if other == seat else RULE
            axes.plot(*place, marker="o", markersize=16, color=colour)
            axes.text(*place, f"p{other + 1}", ha="center", va="center", color=ink_on(colour))

    counts = [f"{name} {access.count(how)}" for how, name in ACCESS.items() if how in access]
    title = wrap(f"p{seat + 1}'s cards: {', '.join(counts)}", 50)
    axes.set_title(title, loc="center", color=look(seat).colour)
    return zoom * (furniture.depth + 2 * room) + LINE * line_count(title) + 14
