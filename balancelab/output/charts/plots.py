"""Charts of figures: lines over a numeric axis, named rows, and shaded grids."""

import math
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PatchCollection
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import SubFigure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle
from matplotlib.typing import ColorType

from balancelab.output.charts.style import (
    BAND,
    INK,
    LETTERS_ACROSS,
    LINE,
    PALE,
    RAMP,
    WIDTH,
    KeyEntry,
    Look,
    Scale,
    add_key,
    add_shading_key,
    band_sample,
    ink_on,
    interval,
    known,
    label_axis,
    line_count,
    longest_line,
    look,
    mark_axis,
    needs_key,
    often_unfinished,
    wrap,
)
from balancelab.output.figures import label
from experiments.core.findings import Chart, Figure, Series

HEIGHT = 140
PLOT_LETTERS = 44  # that fit across the plot
MOST_MARKED = 30  # points on a line; more would hide it


def draw_lines(panel: SubFigure, chart: Chart) -> float:
    up, across = Scale.of(chart), _across(chart.x)
    axes = panel.add_subplot(xscale=across.spacing, yscale=up.spacing)
    axes.set(xlim=(across.low, across.high), ylim=(up.low, up.high))
    mark_axis(axes.yaxis, up)
    mark_axis(axes.xaxis, across)
    if tried := _ticks_at_values(chart.x, across):
        axes.set_xticks(list(tried), list(tried.values()))
    axes.grid(axis="y")
    y_label = wrap(up.titled(chart.y_label), PLOT_LETTERS)
    axes.set_title(y_label)

    key: list[KeyEntry] = []
    for index, series in enumerate(chart.series):
        line = _draw_series(axes, chart.x, series, look(index), up)
        if needs_key(chart):
            key.append((series.label, line))
    if chart.band:
        axes.axhspan(*chart.band, facecolor=BAND, linewidth=0, zorder=0)
        key.append((chart.band_label, band_sample()))
    above = add_key(panel, key) + LINE * line_count(y_label)
    return above + HEIGHT + label_axis(axes.xaxis, across.titled(chart.x_label), PLOT_LETTERS)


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
            row[:] = figure.value, *interval(figure), *(figure.plausible or interval(figure))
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
    hollow = [n for n, f in enumerate(series.figures) if f and often_unfinished(f)]
    if hollow:
        axes.plot(np.take(x, hollow), value[hollow], style.marker, mec=style.colour, mfc="w", ms=5)
    capped = [at for at, f in zip(x, series.figures, strict=True) if f and f.value is None]
    if capped:
        axes.plot(capped, [up.high] * len(capped), "^", mec=style.colour, mfc="w", clip_on=False)
    return line


NAME_LETTERS = 23


def draw_bars(panel: SubFigure, chart: Chart) -> float:
    scale, count = Scale.of(chart), len(chart.series)
    axes, row_height, height = _rows(panel, chart, scale, LINE * count)
    for row in range(0, len(chart.x), 2):
        axes.axhspan(row - 0.5, row + 0.5, facecolor=PALE, linewidth=0, zorder=-2)
    key: list[KeyEntry] = []
    for index, series in enumerate(chart.series):
        style, offset = look(index), (index - (count - 1) / 2) * LINE / row_height
        for row, figure in enumerate(series.figures):
            if figure:
                _draw_mark(axes, row + offset, figure, style, scale)
        if needs_key(chart):
            key.append((series.label, Line2D([], [], color=style.colour, marker=style.marker)))
    if chart.band:
        axes.axvspan(*chart.band, facecolor=BAND, linewidth=0, zorder=-1)
        key.append((chart.band_label, band_sample()))
    return height + add_key(panel, key)


def _draw_mark(axes: Axes, y: float, figure: Figure, style: Look, scale: Scale) -> None:
    colour, margin = style.colour, axes.get_yaxis_transform()
    axes.text(1.03, y, scale.short(figure), transform=margin, va="center", color=colour)
    if figure.value is None:
        axes.plot(scale.high, y, "^", color=colour, mfc="white", clip_on=False)
        return
    if figure.plausible:
        axes.plot(figure.plausible, [y, y], color=colour, linewidth=7, alpha=0.25)
    axes.plot(interval(figure), [y, y], color=colour)
    fill = "white" if often_unfinished(figure) else colour
    axes.plot(figure.value, y, marker=style.marker, markersize=5, color=colour, mfc=fill)


def _rows(panel: SubFigure, chart: Chart, scale: Scale, least: float) -> tuple[Axes, float, float]:
    """Empty named rows, each at least `least` points high; a row's height; and the whole height."""
    names = [wrap(label(x), NAME_LETTERS, 4) for x in chart.x]
    row_height = max(least, LINE * max(map(line_count, names))) + 6
    axes = panel.add_subplot(xscale=scale.spacing)
    axes.set(xlim=(scale.low, scale.high), ylim=(len(names) - 0.5, -0.5))
    axes.set_yticks(range(len(names)), names, color=INK)
    heading = wrap(chart.x_label, NAME_LETTERS)
    axes.annotate(
        heading, (0, 1), (-3, 3), "axes fraction", "offset points", ha="right", style="italic"
    )
    mark_axis(axes.xaxis, scale, 4)
    axes.grid(axis="x")
    below = label_axis(axes.xaxis, scale.titled(chart.y_label))
    return axes, row_height, LINE * line_count(heading) + row_height * len(names) + below


GRID_NAME_LETTERS = 20
MOST_HEIGHT = 520  # points
DIGIT = 1.2  # wide, in average letters
BAND_MARK = "#c85400"


def draw_grid(panel: SubFigure, chart: Chart) -> float:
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
                frame = Rectangle((column + 0.04, row + 0.04), 0.92, 0.92, fill=False, ec=BAND_MARK)
                axes.add_patch(frame)
        meaning = f"{chart.band_label}: {scale.text(low)} to {scale.text(high)}"
        height += add_key(panel, [(meaning, Patch(fill=False, edgecolor=BAND_MARK))])
    return height


def _shading_scale(chart: Chart) -> Scale:
    values = [figure.value or 0 for figure in known(chart)] or [0]
    least, most = min(values), max(values)
    if most == least:
        most += abs(least) or 1
    return Scale.of(chart)._replace(low=least, high=most)


def _cell_texts(figures: list[Figure], scale: Scale, digits: float, most_lines: int) -> list[str]:
    """The fullest form that fits every cell. The chart's table has whatever is left out."""
    for decimals, with_margin in ((1, True), (0, True), (0, False)):
        texts = [_cell_text(figure, scale, decimals, with_margin) for figure in figures]
        if longest_line(*texts) <= digits and max(map(line_count, texts), default=0) <= most_lines:
            return texts
    return ["△" if figure.value is None else "" for figure in figures]


def _cell_text(figure: Figure, scale: Scale, decimals: int, with_margin: bool) -> str:
    """The value, and below it the longer arm of its interval."""
    if figure.value is None:
        return "△"
    text = scale.short(figure, decimals).removesuffix("%")
    if often_unfinished(figure):
        text += "*"
    if figure.low is None or not with_margin:
        return text
    arm = max(abs(end - figure.value) for end in figure.plausible or interval(figure))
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
    return height - LINE + label_axis(axes.xaxis, chart.x_label)
