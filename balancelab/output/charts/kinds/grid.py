"""A shaded grid: a row for each series, a column for each x, and the figures in the cells."""

import math

from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PatchCollection
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import SubFigure
from matplotlib.patches import Patch, Rectangle
from matplotlib.typing import ColorType

from balancelab.output.charts.keys import add_key, add_shading_key, label_axis
from balancelab.output.charts.lettering import line_count, longest_line, wrap
from balancelab.output.charts.numbers import label
from balancelab.output.charts.scale import Scale, interval, known, often_unfinished
from balancelab.output.charts.style import INK, LETTERS_ACROSS, LINE, PALE, RAMP, WIDTH, ink_on
from experiments.core.findings import Chart, Figure

NAME_LETTERS = 20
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
    names = [wrap(s.label, NAME_LETTERS, min(max(most_lines, 1), 3)) for s in chart.series]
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
        names = [wrap(name, NAME_LETTERS, most_lines) for name in names]
        step, rotation = math.ceil(LINE / (letters * letter)), 90
        height = letter * longest_line(*names)
    columns = range(0, len(names), step)
    places = [column + 0.5 for column in columns]
    axes.set_xticks(places, [names[column] for column in columns], rotation=rotation, color=INK)
    return height - LINE + label_axis(axes.xaxis, chart.x_label)
