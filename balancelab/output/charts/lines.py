"""Lines over a numeric axis, each named at its end."""

from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from balancelab.output.charts.canvas import LEADING, LEFT, RIGHT, Canvas
from balancelab.output.charts.lettering import width, wrap
from balancelab.output.charts.numbers import label
from balancelab.output.charts.scale import Scale, interval, often_unfinished, past_cap
from balancelab.output.charts.style import BAND, BAND_INK, Look, look
from experiments.core.findings import Chart, Series

HEIGHT = 180
NAME_ROOM, NAME_SIZE = 96, 9
MOST_MARKED = 30  # points on a line; more would hide it


def draw_lines(canvas: Canvas, chart: Chart) -> None:
    up, across = Scale.of(chart), _across(chart.x)
    ticks, names = up.ticks(), _names(chart, up)
    left = LEFT + 5 + max((width(text, 9) for text in ticks.values()), default=0)
    right = RIGHT - 12 - max((width(x, NAME_SIZE) for _, ls, _ in names for x in ls), default=0)
    height = max(HEIGHT, sum(_height(lines) for _, lines, _ in names))

    canvas.paragraph(up.titled(chart.y_label), 9)
    canvas.y += 6
    axes = canvas.axes(left, right, height)
    axes.set(xscale="log" if across.log else "linear", yscale="log" if up.log else "linear")
    axes.set(xlim=across[:2], ylim=up[:2])
    axes.minorticks_off()
    axes.set_yticks(list(ticks), list(ticks.values()))
    marks = _x_ticks(chart.x, across, right - left)
    axes.set_xticks(list(marks), list(marks.values()))
    axes.grid(axis="y")
    if chart.band:
        axes.axhspan(*chart.band, facecolor=BAND, linewidth=0, zorder=0)
    for index, series in enumerate(chart.series):
        _draw_series(axes, chart.x, series, look(index), up)

    wanted = [(1 - up.along(value)) * height for value, _, _ in names]
    places = spread_out(wanted, [_height(lines) for _, lines, _ in names], height)
    top = canvas.y - height
    for (_, lines, colour), end, place in zip(names, wanted, places, strict=True):
        canvas.stroke([right + 1, right + 9], [top + end, top + place], color=colour, linewidth=0.6)
        canvas.lines(right + 11, top + place, lines, NAME_SIZE, color=colour)
    canvas.y += 20
    canvas.paragraph(across.titled(chart.x_label), 9, (left + right) / 2, ha="center")
    canvas.y += 4
    if past_cap(chart):
        canvas.paragraph("△ at the top edge: past the cap on turns.")


def _names(chart: Chart, up: Scale) -> list[tuple[float, list[str], str]]:
    """The height, text and colour of each label on the right, from the top down."""
    names = [(sum(chart.band) / 2, chart.band_label, BAND_INK)] if chart.band else []
    for index, series in enumerate(chart.series):
        values = [up.high if f.value is None else f.value for f in series.figures if f]
        if values and (len(chart.series) > 1 or series.label not in chart.y_label):
            names.append((values[-1], series.label, look(index).colour))
    names.sort(reverse=True)
    return [(value, wrap(text, NAME_ROOM, NAME_SIZE), colour) for value, text, colour in names]


def _height(lines: list[str]) -> float:
    return len(lines) * NAME_SIZE * LEADING + 3


def spread_out(wanted: list[float], heights: list[float], room: float) -> list[float]:
    """Middles near the rising `wanted`, between 0 and `room`, at which no two labels overlap."""
    places, edge = [], 0.0
    for place, height in zip(wanted, heights, strict=True):
        places.append(max(place, edge + height / 2))
        edge = places[-1] + height / 2
    edge = room
    for index in reversed(range(len(places))):
        places[index] = min(places[index], edge - heights[index] / 2)
        edge = places[index] - heights[index] / 2
    return places


def _across(x: list[Any]) -> Scale:
    low, high = min(x), max(x)
    if low > 0 and high >= 16 * low and np.median(x) < 0.25 * high:
        return Scale(low / 1.12, high * 1.12, share=False, log=True)
    margin = 0.03 * (high - low) or 1
    return Scale(low - margin, high + margin, share=False, log=False)


def _x_ticks(x: list[Any], across: Scale, room: float) -> dict[float, str]:
    """At the values that were tried, if there is room to name them all."""
    own = {value: label(float(f"{value:.4g}")) for value in sorted(x)}
    crowded = any(
        (across.along(b) - across.along(a)) * room < (width(own[a] + own[b], 9)) / 2 + 5
        for a, b in pairwise(own)
    )
    return across.ticks(7) if crowded else own


def _draw_series(axes: Axes, x: list[Any], series: Series, style: Look, up: Scale) -> None:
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
    line: dict[str, Any] = {"color": style.colour, "linestyle": style.dashes, "linewidth": 1.5}
    axes.plot(x, value, marker=style.marker if marked else "", markersize=4, **line)
    hollow = [n for n, f in enumerate(series.figures) if f and often_unfinished(f)]
    if hollow:
        axes.plot(np.take(x, hollow), value[hollow], style.marker, mec=style.colour, mfc="w", ms=5)
    capped = [at for at, f in zip(x, series.figures, strict=True) if f and f.value is None]
    if capped:
        axes.plot(capped, [up.high] * len(capped), "^", mec=style.colour, mfc="w", clip_on=False)
