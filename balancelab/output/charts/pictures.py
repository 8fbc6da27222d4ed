"""Pictures as small PNG files: charts, the card's faces and the table to scale; and a coin's spins.

Each kind's function fills a panel and returns its height in points and its footnote. matplotlib's
constrained layout then places the title, the panel's parts and the footnote.
"""

import io
import math
import warnings
from collections.abc import Sequence
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure, SubFigure
from matplotlib.patches import Circle, Patch, Rectangle
from PIL import Image

from balancelab.output.charts.plots import (
    GREEN,
    INK,
    LETTERS_ACROSS,
    LINE,
    MUTED,
    ORANGE,
    PALE,
    RAMP,
    RC,
    RULE,
    SIZE,
    WIDTH,
    Scale,
    add_key,
    add_shading_key,
    draw_chart,
    ink_on,
    line_count,
    look,
    wrap,
)
from balancelab.output.figures import ACCESS, SIDES
from experiments.core.findings import CardFace, Picture, TableMap
from experiments.fitting.records import FitResult, SpinFit
from sim.countermand.coin import Coin

PIXELS_A_POINT = 3
TITLE_LETTERS, TITLE_LINE = 45, 14


def png(pictures: Sequence[Picture]) -> bytes:
    """The pictures one below the other. The same pictures give the same bytes."""
    with matplotlib.style.context(RC, after_reset=True):  # whatever the user's matplotlibrc says
        images = [rendered(lay_out(picture)) for picture in pictures]
    sheet, top = Image.new("RGB", (images[0].width, sum(i.height for i in images))), 0
    for image in images:
        sheet.paste(image, (0, top))
        top += image.height
    _with_palette(sheet).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def lay_out(picture: Picture) -> Figure:
    figure = Figure(dpi=72 * PIXELS_A_POINT, layout="constrained")
    panel = figure.add_subfigure(figure.add_gridspec()[0])
    if isinstance(picture, TableMap):
        height, note = _draw_table_map(panel, picture)
    elif isinstance(picture, CardFace):
        height, note = _draw_card_face(panel, picture)
    else:
        height, note = draw_chart(panel, picture)
    title, note = wrap(picture.title, TITLE_LETTERS), wrap(note, LETTERS_ACROSS, 8)
    figure.suptitle(title, x=0.015, ha="left", wrap=True)
    figure.supxlabel(note, x=0.015, ha="left", color=MUTED)
    height += TITLE_LINE * line_count(title) + LINE * line_count(note) + 24
    figure.set_size_inches(WIDTH / 72, math.ceil(height) / 72)
    return figure


def rendered(figure: Figure) -> Image.Image:
    pixels, size = FigureCanvasAgg(figure).print_to_buffer()
    return Image.frombuffer("RGBA", size, pixels).convert("RGB")


def _with_palette(image: Image.Image) -> Image.Image:
    """A third of the size. The octree averages near colours, so the paper is made white again."""
    indexed = image.quantize(256, Image.Quantize.FASTOCTREE)
    palette, paper = indexed.getpalette() or [], indexed.tobytes()[0]
    palette[3 * paper : 3 * paper + 3] = 255, 255, 255
    indexed.putpalette(palette)
    return indexed


HEADING, ROW = 24, 46  # points, as is the y axis
MOST_IN_A_ROW = 5
GREYED = "#aab1bb"


def _draw_card_face(panel: SubFigure, card: CardFace) -> tuple[float, str]:
    sides = [[move for move in card.use if move.startswith(side)] for side in SIDES]
    height = HEADING + 14 + ROW * math.ceil(max(map(len, sides)) / MOST_IN_A_ROW)
    faces = zip(panel.subplots(1, 2), SIDES.values(), (ORANGE, GREEN), sides, strict=True)
    for axes, name, colour, moves in faces:
        axes.set(xlim=(0, 1), ylim=(height, 0))
        axes.set_axis_off()
        axes.add_patch(Rectangle((0, 0), 1, HEADING, color=colour))
        axes.add_patch(Rectangle((0, 0), 1, height, fill=False, color=colour, clip_on=False))
        axes.text(0.06, HEADING / 2, name.upper(), size=12, weight="bold", c="white", va="center")
        for row, start in enumerate(range(0, len(moves), MOST_IN_A_ROW)):
            y = HEADING + 24 + row * ROW
            _draw_numbers(axes, card, moves[start : start + MOST_IN_A_ROW], y)
    note = "Under each number: the most that any best play uses it."
    return height, f"{note} Grey and struck out: dead numbers." if card.dead else note


def _draw_numbers(axes: Axes, card: CardFace, moves: list[str], y: float) -> None:
    digits = max(len(move) - 1 for move in moves)
    size = min(max(36 / digits, SIZE), 22)
    for place, move in enumerate(moves):
        x, use = (place + 0.5) / len(moves), card.use[move]
        dead = move in card.dead
        colour = GREYED if dead else INK
        axes.text(x, y, move[1:], size=size, ha="center", va="center", weight="bold", c=colour)
        share = "<1%" if 1e-6 < use < 0.005 else f"{use:.0%}"
        axes.text(x, y + 20, share, ha="center", va="center", color=MUTED if dead else INK)
        if dead:
            axes.plot([x - 0.06, x + 0.06], [y + 8, y - 11], color=MUTED, linewidth=1, zorder=4)


# In points. The axes are in cm.
MOST_WIDTH, MOST_DEPTH, MOST_DIAMETER = WIDTH - 8, 170, 230
SEAT_ROOM = 19
LABELLED_FROM = 15  # the width of a card that has room for its time
EDGES: dict[str, dict[str, Any]] = {
    "easy": {"edgecolor": MUTED, "linewidth": 0.4},
    "lean": {"edgecolor": INK, "linewidth": 1.1, "linestyle": (0, (1.5, 1.2))},
    "walk": {"edgecolor": ORANGE, "linewidth": 1.8},
    "out": {"edgecolor": MUTED, "linewidth": 0.5, "hatch": "xxxx"},
}


def _draw_table_map(panel: SubFigure, table: TableMap) -> tuple[float, str]:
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
    return height + shading_key + add_key(panel, key), _table_footnote(table)


def _table_footnote(table: TableMap) -> str:
    furniture = table.furniture
    note = f"To scale: the play area is {table.width:.0f} by {table.depth:.0f} cm"
    if furniture.shape == "round":
        note += f", on a round table {furniture.width:.0f} cm across"
    elif (furniture.width, furniture.depth) != (table.width, table.depth):
        note += f", on a table of {furniture.width:.0f} by {furniture.depth:.0f} cm"
    if any(table.standing):
        note += ". Dots are places to stand, and times are from the best of them"
    return f"{note}."


def _draw_for_seat(axes: Axes, table: TableMap, seat: int, shading: Normalize) -> float:
    """Returns the height in points."""
    furniture, middle = table.furniture, (table.width / 2, table.depth / 2)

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


MOST_PANELS = 6
SPINS, DUDS, CURVE = "#56B4E9", "#D55E00", "#222222"  # told apart by the colour-blind too


def draw_fit(result: FitResult, file_type: str, maker: str) -> bytes:
    """A PNG or an SVG with one panel for each fit. The file names its `maker`."""
    fits = result.spinners[:MOST_PANELS] or ([result.spins] if result.spins else [])
    longest = 1.25 * max(max(fit.times) for fit in fits)
    # A player's name is text even if it holds dollar signs.
    with rc_context({"text.parse_math": False, "svg.hashsalt": maker}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the letter shows as a box
        figure = Figure(figsize=(7.5, 0.8 + 3 * len(fits)), layout="constrained")
        panels = figure.subplots(len(fits), sharex=True, squeeze=False)[:, 0]
        for panel, fit in zip(panels, fits, strict=True):
            _draw_panel(panel, fit, longest)
        panels[-1].set(xlabel="spin time (seconds)", xlim=(0, longest))
        metadata = {"Software": maker} if file_type == "png" else {"Creator": maker, "Date": None}
        figure.savefig(file := io.BytesIO(), format=file_type, dpi=130, metadata=metadata)
    return file.getvalue()


def _draw_panel(panel: Axes, fit: SpinFit, longest: float) -> None:
    proper = sorted(fit.times)[len(fit.dud_times) :]
    step = _bar_width(proper, longest)
    edges = np.arange(0, longest + step, step).tolist()
    panel.hist(proper, edges, color=SPINS, edgecolor="white", label="spins")
    if fit.dud_times:
        under = np.histogram(proper, edges)[0]
        panel.hist(fit.dud_times, edges, bottom=under, color=DUDS, edgecolor="white", label="duds")
    if fit.distribution != "empirical":
        seconds = np.linspace(0, longest, 600)
        below = Coin(fit.distribution, fit.median.value, fit.spread.value, ()).chance_below(seconds)
        height = np.gradient(below, seconds) * len(proper) * step
        panel.plot(seconds, height, color=CURVE, label=f"fitted {fit.distribution}")
    median = fit.median
    panel.axvspan(median.low, median.high, color=CURVE, alpha=0.12, lw=0, label="median, 95% range")
    panel.plot(fit.times, np.zeros(len(fit.times)), "|", color=CURVE, markersize=12)
    who = "".join(letter for letter in fit.who if letter.isprintable())[:24]
    panel.set_title(
        f"{who[:1].upper()}{who[1:]}: {len(fit.times)} spins, median {median.value:.1f} s "
        f"({median.low:.1f} to {median.high:.1f})",
        loc="left",
    )
    panel.set(ylabel=f"spins in each {step:g} s", ylim=(0, 1.08 * panel.dataLim.y1))
    panel.locator_params(axis="y", integer=True)
    panel.spines[["top", "right"]].set_visible(False)
    panel.legend(frameon=False)


def _bar_width(times: list[float], longest: float) -> float:
    """A round width near Scott's rule."""
    wanted = max(2.5 * float(np.std(times)) / len(times) ** (1 / 3), longest / 80)
    widths = [size * 10.0**power for power in range(-2, 3) for size in (1, 2, 5)]
    return min(widths, key=lambda width: abs(np.log(width / wanted)))
