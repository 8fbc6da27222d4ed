"""Charts of figures: lines over a numeric axis, named rows, and shaded grids.

First come the look, lettering, scales and keys, which the other pictures share.
"""

import math
import textwrap
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib import get_data_path
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PatchCollection
from matplotlib.colors import LinearSegmentedColormap, LogNorm, Normalize, to_rgb
from matplotlib.figure import SubFigure
from matplotlib.font_manager import get_font
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle
from matplotlib.ticker import LogLocator, MaxNLocator
from matplotlib.typing import ColorType, LineStyleType

from balancelab.output.figures import caption, decimals, label, numbers
from experiments.core.findings import Chart, Figure, Series

INK, MUTED, RULE, PALE = "#1c2430", "#5a6472", "#d9dde3", "#edf0f4"
BAND, BAND_INK = "#e1f0e6", "#23633f"
ORANGE, GREEN = "#c85400", "#007d5b"

# In points. A phone shows a picture about 360 pixels wide, which makes its text 11 pixels high.
WIDTH, SIZE, LINE = 310, 9.5, 12
LETTERS_ACROSS = 56

# Steadily darker, so that it reads the same in grey.
RAMP = LinearSegmentedColormap.from_list("ramp", ["#fdf6dc", "#a9d6c4", "#3d93b8", "#17335f"])

# Okabe and Ito's colours for colour-blind readers, the paler ones darkened to serve as text.
_COLOURS = ("#0072b2", ORANGE, GREEN, INK, "#b0568a", "#9c6d00", "#3a93c6", "#727272")
_MARKERS = "osD^vPX*h"
_DASHES: tuple[LineStyleType, ...] = ("-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.5, 1, 1.5)))

RC: dict[Any, Any] = {
    "font.family": "DejaVu Sans",
    "font.size": SIZE,
    "text.parse_math": False,  # a name with dollar signs is still a name
    "text.hinting": "no_hinting",
    "figure.titlesize": 11,
    "figure.titleweight": "bold",
    "figure.labelsize": SIZE,
    "legend.frameon": False,
    "legend.borderpad": 0,
    "legend.labelspacing": 0.35,
    "legend.columnspacing": 1.0,
    "legend.handletextpad": 0.5,
    "lines.markersize": 4,
    "lines.solid_capstyle": "butt",
    "axes.labelcolor": MUTED,
    "axes.titlecolor": MUTED,
    "axes.titlelocation": "left",
    "axes.titlesize": SIZE,
    "text.color": INK,
    "axes.edgecolor": MUTED,
    "axes.facecolor": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.axisbelow": True,
    "axes.titley": 1.0,  # saves a search for room
    "grid.color": RULE,
    "grid.linewidth": 0.6,
    "hatch.linewidth": 0.6,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "ytick.major.size": 0,
}


class Look(NamedTuple):
    """What tells one series from the others."""

    colour: str
    marker: str
    dashes: LineStyleType


def look(series: int) -> Look:
    colour, marker = _COLOURS[series % len(_COLOURS)], _MARKERS[series % len(_MARKERS)]
    return Look(colour, marker, _DASHES[series % len(_DASHES)])


def ink_on(colour: ColorType) -> str:
    red, green, blue = to_rgb(colour)
    return INK if 0.3 * red + 0.59 * green + 0.11 * blue > 0.52 else "white"


MOST_LETTERS = 600
_LETTERS_IN_FONT = get_font(Path(get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")).get_charmap()


def legible(text: str) -> str:
    """With the letters that the font lacks spelt out, where they would be drawn as boxes."""
    return "".join(
        c if c.isprintable() and ord(c) in _LETTERS_IN_FONT else f"\\u{ord(c):04x}"
        for c in " ".join(text[:MOST_LETTERS].split())
    )


def wrap(text: str, letters: int, most_lines: int = 3) -> str:
    """In lines of so many letters. An ellipsis marks what was cut."""
    return textwrap.fill(legible(text), letters, max_lines=most_lines, placeholder="…")


def line_count(text: str) -> int:
    return len(text.splitlines())


def longest_line(*texts: str) -> int:
    return max((len(line) for text in texts for line in text.splitlines()), default=0)


LOG_FROM = 40  # times the least value
MARKED_FROM = 0.05  # share of unfinished games at which a figure is marked out


class Scale(NamedTuple):
    """An axis: its ends, and how its values are spaced and written."""

    low: float
    high: float
    share: bool
    log: bool
    sign: str = "%"  # after a share; a difference in points has none

    @classmethod
    def of(cls, chart: Chart) -> "Scale":
        """Wide enough for every interval, and for the band."""
        figures = _known(chart)
        ends = [end for f in figures for end in (f.value or 0, *_interval(f), *(f.plausible or ()))]
        ends = [*ends, *(chart.band or ())] or [0, 1]
        low, high = min(ends), max(ends)
        share = any(figure.style == "share" for figure in figures)
        sign = "" if "points" in chart.y_label else "%"
        if not share and low > 0 and high > LOG_FROM * low:
            return cls(low / 1.25, high * 1.25, share, True)
        if 0 < low < (0.25 if share else 0.5) * high:
            low = 0
        margin = 0.06 * (high - low or abs(high) or 1)
        below = 0.4 * margin if low == 0 else margin
        return cls(low - below, high + margin, share, False, sign)

    def along(self, value: float) -> float:
        """From 0 at the low end to 1 at the high."""
        if self.log:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    def ticks(self, most: int = 6) -> dict[float, str]:
        if self.log:
            decades = math.log10(self.high / self.low)
            steps = next((s for s in ((1, 2, 5), (1, 3)) if len(s) * decades <= most), (1,))
            values = LogLocator(subs=steps, numticks=most + 2).tick_values(self.low, self.high)
        else:
            values = MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(self.low, self.high)
        return {v: self.text(v) for v in values if self.low <= v <= self.high}

    def text(self, value: float) -> str:
        value = round(value, 12) + 0.0  # never -0
        return f"{100 * value:.6g}{self.sign}" if self.share else f"{value:,.7g}"

    def short(self, figure: Figure, most_decimals: int = 1) -> str:
        """The value alone, for a label."""
        if figure.value is None:
            return "past cap"
        if figure.style == "share":
            return f"{100 * figure.value:z.{min(decimals(figure), most_decimals)}f}{self.sign}"
        if abs(figure.value) < 10:
            most_decimals += 1
        places = min(decimals(figure), most_decimals)
        return f"{figure.value:z,.{places}f}" if abs(figure.value) < 1e7 else f"{figure.value:.1e}"

    def titled(self, label: str) -> str:
        return f"{label}, log scale" if self.log else label

    @property
    def spacing(self) -> str:
        """As matplotlib names it."""
        return "log" if self.log else "linear"


def _known(chart: Chart) -> list[Figure]:
    """The chart's figures that have a value."""
    return [f for series in chart.series for f in series.figures if f and f.value is not None]


def _interval(figure: Figure) -> tuple[float, float]:
    """An exact figure's ends are the figure itself; so is an end that lies past the cap."""
    value = figure.value or 0
    return (
        value if figure.low is None else figure.low,
        value if figure.high is None else figure.high,
    )


def _often_unfinished(figure: Figure) -> bool:
    return figure.unfinished >= MARKED_FROM


KeyEntry = tuple[str, Artist]

SAMPLE_LETTERS = 7  # the room that a key's sample takes beside its name
LABEL_LETTERS = 32  # an axis may have only half of the picture's width


def add_key(panel: SubFigure, entries: Sequence[KeyEntry]) -> float:
    """Above the plot, so that no name can be taken for a remark on the nearest point."""
    if not entries:
        return 0
    names = [wrap(name, LETTERS_ACROSS - SAMPLE_LETTERS, 2) for name, _ in entries]
    columns = max(LETTERS_ACROSS // (longest_line(*names) + SAMPLE_LETTERS), 1)
    panel.legend([sample for _, sample in entries], names, loc="outside upper left", ncols=columns)
    return (LINE + 3) * math.ceil(sum(map(line_count, names)) / columns) + 6


def add_shading_key(panel: SubFigure, shading: ScalarMappable, scale: Scale, name: str) -> float:
    """Below all the plots of the panel."""
    bar = panel.colorbar(shading, ax=panel.axes, location="bottom", shrink=0.8, aspect=24, pad=0.02)
    _mark_axis(bar.ax.xaxis, scale, 4)
    return 14 + _label_axis(bar.ax.xaxis, scale.titled(name))


def _label_axis(axis: Axis, name: str, letters: int = LABEL_LETTERS) -> float:
    """The height is that of a level axis: a line of ticks, and the name."""
    label = wrap(name, letters)
    axis.set_label_text(label)
    return LINE * (1 + line_count(label)) + 8


def _mark_axis(axis: Axis, scale: Scale, most_ticks: int = 6) -> None:
    ticks = scale.ticks(most_ticks)
    axis.set_ticks(list(ticks), list(ticks.values()))
    axis.set_ticks([], minor=True)


HEIGHT = 140
PLOT_LETTERS = 44  # that fit across the plot
MOST_MARKED = 30  # points on a line; more would hide it


def draw_chart(panel: SubFigure, chart: Chart) -> tuple[float, str]:
    """The panel's height in points, and the footnote."""
    if not chart.x or not chart.series:
        panel.add_subplot().set_axis_off()
        return LINE, "There are no figures to draw."
    if chart.kind == "grid":
        height = _draw_grid(panel, chart)
    elif chart.kind == "lines" and all(isinstance(x, int | float) for x in chart.x):
        height = _draw_lines(panel, chart)
    else:
        height = _draw_bars(panel, chart)
    return height, _footnote(chart)


def _footnote(chart: Chart) -> str:
    notes = [caption(numbers(chart)).replace(" in brackets,", "")]
    if any(map(_often_unfinished, _known(chart))):
        mark = "*" if chart.kind == "grid" else "Hollow"
        notes.append(f"{mark}: {MARKED_FROM:.0%} or more unfinished.")
    if chart.kind in ("lines", "bars") and any(figure.plausible for figure in _known(chart)):
        notes.append("Shaded: the plausible range, given the measured inputs.")
    if any(f and f.value is None for series in chart.series for f in series.figures):
        notes.append("△: past the cap on turns.")
    return " ".join(notes)


def _add_series_key(panel: SubFigure, chart: Chart, samples: Sequence[Artist]) -> float:
    """A lone series that the axis already names is left out."""
    key: list[KeyEntry] = []
    if len(chart.series) > 1 or chart.series[0].label not in chart.y_label:
        key += zip((series.label for series in chart.series), samples, strict=True)
    if chart.band:
        key.append((chart.band_label, Patch(facecolor=BAND, edgecolor=BAND_INK, linewidth=0.3)))
    return add_key(panel, key)


def _draw_lines(panel: SubFigure, chart: Chart) -> float:
    up, across = Scale.of(chart), _across(chart.x)
    axes = panel.add_subplot(xscale=across.spacing, yscale=up.spacing)
    axes.set(xlim=(across.low, across.high), ylim=(up.low, up.high))
    _mark_axis(axes.yaxis, up)
    _mark_axis(axes.xaxis, across)
    if tried := _ticks_at_values(chart.x, across):
        axes.set_xticks(list(tried), list(tried.values()))
    axes.grid(axis="y")
    y_label = wrap(up.titled(chart.y_label), PLOT_LETTERS)
    axes.set_title(y_label)
    lines = [_draw_series(axes, chart.x, each, look(n), up) for n, each in enumerate(chart.series)]
    if chart.band:
        axes.axhspan(*chart.band, facecolor=BAND, linewidth=0, zorder=0)
    above = _add_series_key(panel, chart, lines) + LINE * line_count(y_label)
    return above + HEIGHT + _label_axis(axes.xaxis, across.titled(chart.x_label), PLOT_LETTERS)


def _across(x: list[float]) -> Scale:
    low, high = min(x), max(x)
    if low > 0 and high >= 16 * low and np.median(x) < 0.25 * high:
        return Scale(low / 1.12, high * 1.12, share=False, log=True)
    margin = 0.03 * (high - low) or 1
    return Scale(low - margin, high + margin, share=False, log=False)


def _ticks_at_values(x: list[float], across: Scale) -> dict[float, str]:
    """Each value that was tried, with its name; none if there is no room to name them all."""
    names = {value: label(float(f"{value:.4g}")) for value in sorted(x)}
    for left, right in pairwise(names):
        room = (across.along(right) - across.along(left)) * PLOT_LETTERS
        if room < len(names[left] + names[right]) / 2 + 0.7:
            return {}
    return names


def _draw_series(axes: Axes, x: list[float], series: Series, style: Look, up: Scale) -> Line2D:
    rows = np.full((len(x), 5), np.nan)
    for row, figure in zip(rows, series.figures, strict=True):
        if figure and figure.value is not None:
            row[:] = figure.value, *_interval(figure), *(figure.plausible or _interval(figure))
    value, low, high, least, most = rows.T
    marked = len(x) <= MOST_MARKED
    if np.any(most > least):
        axes.fill_between(x, least, most, color=style.colour, alpha=0.14, linewidth=0)
    if marked and np.any(most > high):
        axes.vlines(x, least, most, color=style.colour, linewidth=5, alpha=0.25)
    if marked and np.any(high > low):
        axes.vlines(x, low, high, color=style.colour, linewidth=1.1)
    marker = style.marker if marked else ""
    [line] = axes.plot(x, value, color=style.colour, linestyle=style.dashes, marker=marker)
    hollow = [n for n, f in enumerate(series.figures) if f and _often_unfinished(f)]
    if hollow:
        axes.plot(np.take(x, hollow), value[hollow], style.marker, mec=style.colour, mfc="w", ms=5)
    capped = [at for at, f in zip(x, series.figures, strict=True) if f and f.value is None]
    if capped:
        axes.plot(capped, [up.high] * len(capped), "^", mec=style.colour, mfc="w", clip_on=False)
    return line


NAME_LETTERS = 23


def _draw_bars(panel: SubFigure, chart: Chart) -> float:
    scale, count = Scale.of(chart), len(chart.series)
    names = [wrap(label(x), NAME_LETTERS, 4) for x in chart.x]
    row_height = LINE * max(count, *map(line_count, names)) + 6
    axes = panel.add_subplot(xscale=scale.spacing)
    axes.set(xlim=(scale.low, scale.high), ylim=(len(names) - 0.5, -0.5))
    axes.set_yticks(range(len(names)), names, color=INK)
    heading = wrap(chart.x_label, NAME_LETTERS)
    axes.annotate(
        heading, (0, 1), (-3, 3), "axes fraction", "offset points", ha="right", style="italic"
    )
    _mark_axis(axes.xaxis, scale, 4)
    axes.grid(axis="x")
    for row in range(0, len(chart.x), 2):
        axes.axhspan(row - 0.5, row + 0.5, facecolor=PALE, linewidth=0, zorder=-2)
    samples = []
    for index, series in enumerate(chart.series):
        style, offset = look(index), (index - (count - 1) / 2) * LINE / row_height
        for row, figure in enumerate(series.figures):
            if figure:
                _draw_mark(axes, row + offset, figure, style, scale)
        samples.append(Line2D([], [], color=style.colour, marker=style.marker))
    if chart.band:
        axes.axvspan(*chart.band, facecolor=BAND, linewidth=0, zorder=-1)
    above = _add_series_key(panel, chart, samples) + LINE * line_count(heading)
    return above + row_height * len(names) + _label_axis(axes.xaxis, scale.titled(chart.y_label))


def _draw_mark(axes: Axes, y: float, figure: Figure, style: Look, scale: Scale) -> None:
    colour, margin = style.colour, axes.get_yaxis_transform()
    axes.text(1.03, y, scale.short(figure), transform=margin, va="center", color=colour)
    if figure.value is None:
        axes.plot(scale.high, y, "^", color=colour, mfc="white", clip_on=False)
        return
    if figure.plausible:
        axes.plot(figure.plausible, [y, y], color=colour, linewidth=7, alpha=0.25)
    axes.plot(_interval(figure), [y, y], color=colour)
    fill = "white" if _often_unfinished(figure) else colour
    axes.plot(figure.value, y, marker=style.marker, markersize=5, color=colour, mfc=fill)


GRID_NAME_LETTERS = 20
MOST_HEIGHT = 520  # points
DIGIT = 1.2  # wide, in average letters


def _draw_grid(panel: SubFigure, chart: Chart) -> float:
    scale = _shading_scale(chart)
    shading = ScalarMappable((LogNorm if scale.log else Normalize)(scale.low, scale.high), RAMP)
    cells = {
        (column, row): figure
        for row, series in enumerate(chart.series)
        for column, figure in enumerate(series.figures)
        if figure
    }
    shades: list[ColorType] = [
        PALE if f.value is None else RAMP(float(scale.along(f.value))) for f in cells.values()
    ]
    axes = panel.add_subplot(xlim=(0, len(chart.x)), ylim=(len(chart.series), 0))
    squares = [Rectangle(place, 1, 1) for place in cells]
    axes.add_collection(PatchCollection(squares, facecolor=shades, edgecolor="white"))

    most_lines = int(MOST_HEIGHT / len(chart.series) / LINE)
    names = [wrap(s.label, GRID_NAME_LETTERS, min(max(most_lines, 1), 3)) for s in chart.series]
    letters = (LETTERS_ACROSS - longest_line(*names) - 1) / len(chart.x)  # across one cell
    texts = _cell_texts(list(cells.values()), scale, letters / DIGIT, most_lines)
    for (column, row), text, shade in zip(cells, texts, shades, strict=True):
        axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", color=ink_on(shade))
    row_height = min(LINE * max(map(line_count, names + texts)) + 6, MOST_HEIGHT / len(names))
    rows = range(0, len(names), math.ceil(LINE / row_height))
    axes.set_yticks([row + 0.5 for row in rows], [names[row] for row in rows], color=INK)

    height = row_height * len(names) + _name_columns(axes, chart, letters)
    height += add_shading_key(panel, shading, scale, chart.y_label)
    if chart.band:
        low, high = chart.band
        for (column, row), figure in cells.items():
            if figure.value is not None and low <= figure.value <= high:
                frame = Rectangle((column + 0.04, row + 0.04), 0.92, 0.92, fill=False, ec=ORANGE)
                axes.add_patch(frame)
        meaning = f"{chart.band_label}: {scale.text(low)} to {scale.text(high)}"
        height += add_key(panel, [(meaning, Patch(fill=False, edgecolor=ORANGE))])
    return height


def _shading_scale(chart: Chart) -> Scale:
    values = [figure.value or 0 for figure in _known(chart)] or [0]
    least, most = min(values), max(values)
    if most == least:
        most += abs(least) or 1
    return Scale.of(chart)._replace(low=least, high=most)


def _cell_texts(figures: list[Figure], scale: Scale, digits: float, most_lines: int) -> list[str]:
    """The fullest form that fits every cell. The chart's table has whatever is left out."""
    for places, with_margin in ((1, True), (0, True), (0, False)):
        texts = [_cell_text(figure, scale, places, with_margin) for figure in figures]
        if longest_line(*texts) <= digits and max(map(line_count, texts), default=0) <= most_lines:
            return texts
    return ["△" if figure.value is None else "" for figure in figures]


def _cell_text(figure: Figure, scale: Scale, places: int, with_margin: bool) -> str:
    """The value, and below it the longer arm of its interval."""
    if figure.value is None:
        return "△"
    text = scale.short(figure, places).removesuffix("%")
    if _often_unfinished(figure):
        text += "*"
    if figure.low is None or not with_margin:
        return text
    arm = max(abs(end - figure.value) for end in figure.plausible or _interval(figure))
    if figure.style == "share":
        arm *= 100
    return f"{text}\n±{arm:,.0f}" if arm >= 1 else f"{text}\n±{arm:.1g}"


def _name_columns(axes: Axes, chart: Chart, letters: float) -> float:
    """Level where each word fits its column, and else on end. Returns the height that they take."""
    names, letter = list(map(label, chart.x)), WIDTH / LETTERS_ACROSS
    if DIGIT * max((len(word) for name in names for word in name.split()), default=0) <= letters:
        names = [wrap(name, max(int(letters / 1.1), 1), 4) for name in names]
        step, rotation = 1, 0
        height = float(LINE) * max(map(line_count, names))
    else:
        most_lines = 2 if letters * letter > 2 * LINE else 1
        names = [wrap(name, GRID_NAME_LETTERS, most_lines) for name in names]
        step, rotation = math.ceil(LINE / (letters * letter)), 90
        height = letter * longest_line(*names)
    columns = range(0, len(names), step)
    places = [column + 0.5 for column in columns]
    axes.set_xticks(places, [names[column] for column in columns], rotation=rotation, color=INK)
    return height - LINE + _label_axis(axes.xaxis, chart.x_label)
