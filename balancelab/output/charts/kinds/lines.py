"""Lines over a numeric axis."""

from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure
from matplotlib.lines import Line2D

from balancelab.output.charts.keys import KeyEntry, add_key, band_sample, label_axis, mark_axis
from balancelab.output.charts.lettering import line_count, wrap
from balancelab.output.charts.numbers import label
from balancelab.output.charts.scale import Scale, interval, needs_key, often_unfinished
from balancelab.output.charts.style import BAND, LINE, Look, look
from experiments.core.findings import Chart, Series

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
