"""Charts with a named row for each x: marks with their intervals, or shares that add up."""

from collections.abc import Iterator
from typing import Any

from balancelab.output.charts.canvas import LEADING, LEFT, RIGHT, Canvas
from balancelab.output.charts.lettering import width, wrap
from balancelab.output.charts.numbers import label
from balancelab.output.charts.scale import Scale, interval, often_unfinished
from balancelab.output.charts.style import (
    BAND,
    BAND_INK,
    MUTED,
    PALE,
    RAMP,
    RULE,
    SMALL,
    ink_on,
    look,
)
from experiments.core.findings import Chart

NAME_ROOM, NAME_SIZE = 150, 9
MARK_HEIGHT, BAR_HEIGHT = 12, 19


def draw_bars(canvas: Canvas, chart: Chart) -> None:
    scale, several = Scale.of(chart), len(chart.series) > 1
    if several or any(series.label not in chart.y_label for series in chart.series):
        looks = map(look, range(len(chart.series)))
        canvas.key(
            (series.label, {"marker": style.marker, "color": style.colour})
            for series, style in zip(chart.series, looks, strict=True)
        )
    values = [scale.short(f) for series in chart.series for f in series.figures if f]
    left, right = _left(chart), RIGHT - 10 - max((width(v, 9) for v in values), default=0)

    def at(value: float) -> float:
        return left + scale.along(value) * (right - left)

    heading = canvas.y
    canvas.paragraph(chart.x_label or " " * bool(chart.band), 9)
    canvas.y = top = max(canvas.y, heading + 12 * bool(chart.band)) + 2
    for row, middle in _rows(canvas, chart, MARK_HEIGHT * len(chart.series), striped=True):
        for index, series in enumerate(chart.series):
            if not (figure := series.figures[row]):
                continue
            y = middle + (index - (len(chart.series) - 1) / 2) * MARK_HEIGHT
            colour, marker, _ = look(index)
            line: dict[str, Any] = {"color": colour, "solid_capstyle": "butt"}
            canvas.text(RIGHT - 2, y, scale.short(figure), 9, ha="right", color=colour)
            if figure.value is None:
                canvas.stroke([right], [y], marker=">", mfc="white", markersize=5, **line)
                continue
            if figure.plausible:
                ends = list(map(at, figure.plausible))
                canvas.stroke(ends, [y, y], linewidth=7, alpha=0.25, **line)
            canvas.stroke(list(map(at, interval(figure))), [y, y], linewidth=1.6, **line)
            fill = "white" if often_unfinished(figure) else colour
            canvas.stroke([at(figure.value)], [y], marker=marker, markersize=5, mfc=fill, **line)
    if chart.band:
        low, high = map(at, chart.band)
        band = (low, top, high - low, canvas.y - top)
        canvas.boxes([band], facecolor=BAND, edgecolor=BAND_INK, linewidth=0.3)
        name = "".join(wrap(chart.band_label, right - left, 9, most=1))
        start = max((low + high - width(name, 9)) / 2, LEFT + width(chart.x_label, 9) + 8)
        canvas.text(min(start, RIGHT - width(name, 9)), top - 8, name, 9, color=BAND_INK)
    _axis(canvas, chart, scale, (left, right), top)


def draw_stack(canvas: Canvas, chart: Chart) -> None:
    count, scale = len(chart.series), Scale(0, 1, share=True, log=False)
    shades = [RAMP(1 - index / max(count - 1, 1) * 0.92) for index in range(count)]
    canvas.key((s.label, {"facecolor": c}) for s, c in zip(chart.series, shades, strict=True))
    canvas.paragraph(chart.x_label, 9)
    left, right, top = _left(chart), RIGHT - 14, canvas.y
    for row, middle in _rows(canvas, chart, BAR_HEIGHT):
        x = left
        for series, shade in zip(chart.series, shades, strict=True):
            figure = series.figures[row]
            if not figure or not figure.value:
                continue
            length = figure.value * (right - left)
            bar = (x, middle - BAR_HEIGHT / 2, length, BAR_HEIGHT)
            canvas.boxes([bar], facecolor=shade, edgecolor="white", zorder=1)
            share = scale.short(figure, 0)
            options = (f"{series.label}: {share}", series.label if count > 3 else share, share)
            if text := next((t for t in options if width(t, SMALL) + 4 < length), None):
                canvas.text(x + length / 2, middle, text, SMALL, ha="center", color=ink_on(shade))
            ends = [min(x + end * (right - left), right) for end in interval(figure)]
            if ends[1] - ends[0] > 1:
                canvas.stroke(ends, [middle + BAR_HEIGHT / 2 + 1.5] * 2, solid_capstyle="butt")
            x += length
    _axis(canvas, chart, scale, (left, right), top)


def _names(chart: Chart) -> list[list[str]]:
    return [wrap(label(x), NAME_ROOM, NAME_SIZE, most=4) for x in chart.x]


def _left(chart: Chart) -> float:
    widths = (width(line, NAME_SIZE) for name in _names(chart) for line in name)
    return LEFT + 14 + max(widths, default=0)


def _rows(
    canvas: Canvas, chart: Chart, least_height: float, striped: bool = False
) -> Iterator[tuple[int, float]]:
    """Names each row in turn, and gives its index and its middle."""
    for row, name in enumerate(_names(chart)):
        height = max(least_height, len(name) * NAME_SIZE * LEADING) + 7
        if striped and row % 2 == 0:
            canvas.boxes([(LEFT, canvas.y, RIGHT - LEFT, height)], facecolor=PALE, zorder=-2)
        canvas.lines(LEFT + 3, canvas.y + height / 2, name, NAME_SIZE)
        yield row, canvas.y + height / 2
        canvas.y += height


def _axis(
    canvas: Canvas, chart: Chart, scale: Scale, ends: tuple[float, float], top: float
) -> None:
    left, right = ends
    canvas.stroke(ends, [canvas.y] * 2, color=MUTED)
    for value, text in scale.ticks(5).items():
        x = left + scale.along(value) * (right - left)
        canvas.stroke([x, x], [top, canvas.y + 3], color=RULE, linewidth=0.6, zorder=0)
        canvas.text(x, canvas.y + 10, text, 9, ha="center", color=MUTED)
    canvas.y += 19
    canvas.paragraph(scale.titled(chart.y_label), 9, (left + right) / 2, ha="center")
    canvas.y += 4
