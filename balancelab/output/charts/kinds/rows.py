"""Charts with a named row for each x: marks with their intervals, or shares that add up."""

from matplotlib.axes import Axes
from matplotlib.figure import SubFigure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from balancelab.output.charts.keys import KeyEntry, add_key, band_sample, label_axis, mark_axis
from balancelab.output.charts.lettering import line_count, wrap
from balancelab.output.charts.numbers import label
from balancelab.output.charts.scale import Scale, interval, needs_key, often_unfinished
from balancelab.output.charts.style import BAND, INK, LINE, PALE, RAMP, Look, ink_on, look
from experiments.core.findings import Chart, Figure

NAME_LETTERS = 23
BAR_HEIGHT = 19  # points
NAMED_FROM = 0.16  # the least part of a stack that has room for its figure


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


def draw_stack(panel: SubFigure, chart: Chart) -> float:
    count, scale = len(chart.series), Scale(0, 1, share=True, log=False)
    shades = [RAMP(1 - index / max(count - 1, 1) * 0.92) for index in range(count)]
    axes, row_height, height = _rows(panel, chart, scale, BAR_HEIGHT)
    thickness = BAR_HEIGHT / row_height
    for row in range(len(chart.x)):
        left = 0.0
        for series, shade in zip(chart.series, shades, strict=True):
            figure = series.figures[row]
            if not figure or not figure.value:
                continue
            axes.barh(row, figure.value, thickness, left, color=shade, edgecolor="white")
            if figure.value >= NAMED_FROM:
                middle, share = left + figure.value / 2, scale.short(figure, 0)
                axes.text(middle, row, share, ha="center", va="center", color=ink_on(shade))
            ends = [left + end for end in interval(figure)]
            axes.plot(ends, [row + 0.58 * thickness] * 2, color=INK, linewidth=0.8)
            left += figure.value
    key = [(s.label, Patch(facecolor=c)) for s, c in zip(chart.series, shades, strict=True)]
    return height + add_key(panel, key)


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
