"""A shaded grid: a row for each series, a column for each x, and the figures in the cells."""

import math

from balancelab.output.charts.canvas import LEFT, RIGHT, Box, Canvas
from balancelab.output.charts.lettering import width, wrap
from balancelab.output.charts.numbers import label
from balancelab.output.charts.scale import Scale, interval, known, often_unfinished, past_cap
from balancelab.output.charts.style import PALE, RAMP, SMALL, ink_on
from experiments.core.findings import Chart, Figure

NAME_ROOM = 120
MOST_HEIGHT = 620
BAND_MARK = "#c85400"


def draw_grid(canvas: Canvas, chart: Chart) -> None:
    figures, scale = known(chart), Scale.of(chart)
    values = [figure.value or 0 for figure in figures] or [0]
    least, most = min(values), max(values)
    scale = scale._replace(low=least, high=most if most > least else least + (abs(least) or 1))
    ends = [scale.text(float(f"{end:.2g}")) for end in (least, most)]
    canvas.ramp(ends[0], ends[1], scale.titled(chart.y_label))

    ranged = any(figure.low is not None for figure in figures)
    tall = min(26 if ranged else 20, MOST_HEIGHT / len(chart.series))
    names = [wrap(s.label, NAME_ROOM, SMALL, 1 + (tall > 21)) for s in chart.series]
    left = LEFT + 6 + max((width(line, SMALL) for name in names for line in name), default=0)
    wide = min((RIGHT - left) / len(chart.x), 80)
    roomy = tall >= 12 and all(width(scale.short(f, 0), 7.5) + 1 < wide for f in figures)

    cells: list[tuple[Box, Figure]] = []
    for row, (series, name) in enumerate(zip(chart.series, names, strict=True)):
        if row % math.ceil(10 / tall) == 0:
            canvas.lines(left - 5, canvas.y + tall / 2, name, SMALL, ha="right")
        for column, figure in enumerate(series.figures):
            if figure:
                cells.append(((left + column * wide, canvas.y, wide, tall), figure))
        canvas.y += tall
    shades = [PALE if f.value is None else RAMP(float(scale.along(f.value))) for _, f in cells]
    canvas.boxes([box for box, _ in cells], facecolor=shades, edgecolor="white")
    for (box, figure), shade in zip(cells, shades, strict=True):
        if roomy or figure.value is None:
            _write(canvas, box, figure, scale, ink_on(shade))
    _name_columns(canvas, chart, left, wide)

    if chart.band:
        low, high = chart.band
        inside = [box for box, f in cells if f.value is not None and low <= f.value <= high]
        framed = [(x + 1, y + 1, w - 2, h - 2) for x, y, w, h in inside]
        canvas.boxes(framed, edgecolor=BAND_MARK, linewidth=1.2)
        meaning = f"{chart.band_label}: {scale.text(low)} to {scale.text(high)}"
        canvas.key([(meaning, {"edgecolor": BAND_MARK, "linewidth": 1.2})])
    if past_cap(chart):
        canvas.paragraph("△: past the cap on turns.")


def _write(canvas: Canvas, box: Box, figure: Figure, scale: Scale, ink: str) -> None:
    """The value, and below it the longer arm of its interval where that fits."""
    x, y, wide, tall = box
    x, y = x + wide / 2, y + tall / 2
    text = "△" if figure.value is None else scale.short(figure, int(wide > 44))
    mark = "*" * (often_unfinished(figure) and figure.value is not None)
    size = SMALL if width(text, SMALL) + 3 < wide else 7.5
    if figure.value is not None and figure.low is not None and tall > 21:
        arm = max(abs(end - figure.value) for end in figure.plausible or interval(figure))
        arm *= 100 if figure.style == "share" else 1
        margin = (f"±{arm:,.0f}" if arm >= 1 else f"±{arm:.1g}") + mark
        if width(margin, 6.5) < wide:
            canvas.text(x, y + 6, margin, 6.5, ha="center", color=ink)
            y, mark = y - 4, ""
    canvas.text(x, y, text + mark, size, ha="center", color=ink)


def _name_columns(canvas: Canvas, chart: Chart, left: float, wide: float) -> None:
    names = list(map(label, chart.x))
    level = all(width(word, SMALL) + 2 < wide for name in names for word in name.split())
    texts = [wrap(n, wide - 2 if level else NAME_ROOM, SMALL, 4 if level else 1) for n in names]
    for column in range(0, len(names), 1 if level else math.ceil(10 / wide)):
        x = left + (column + 0.5) * wide
        for index, line in enumerate(texts[column]):
            if level:
                canvas.text(x, canvas.y + 8 + 10 * index, line, SMALL, ha="center")
            else:
                canvas.text(x, canvas.y + 4, line, SMALL, rotation=90, ha="center", va="top")
    longest = max(width("".join(text), SMALL) for text in texts)
    canvas.y += 8 + (10 * max(map(len, texts)) if level else longest)
    canvas.paragraph(chart.x_label, 9, left + wide * len(names) / 2, ha="center")
    canvas.y += 4
