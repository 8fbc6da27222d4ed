"""Keys and axes. A function that adds a part to a picture returns its height in points."""

import math
from collections.abc import Sequence

from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.cm import ScalarMappable
from matplotlib.figure import SubFigure
from matplotlib.patches import Patch

from balancelab.output.charts.lettering import line_count, longest_line, wrap
from balancelab.output.charts.scale import Scale
from balancelab.output.charts.style import BAND, BAND_INK, LETTERS_ACROSS, LINE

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


def band_sample() -> Patch:
    return Patch(facecolor=BAND, edgecolor=BAND_INK, linewidth=0.3)


def add_shading_key(panel: SubFigure, shading: ScalarMappable, scale: Scale, name: str) -> float:
    """Below all the plots of the panel."""
    bar = panel.colorbar(shading, ax=panel.axes, location="bottom", shrink=0.8, aspect=24, pad=0.02)
    ticks = scale.ticks(4)
    bar.set_ticks(list(ticks), labels=list(ticks.values()))
    bar.minorticks_off()
    return 14 + label_axis(bar.ax.xaxis, scale.titled(name))


def label_axis(axis: Axis, name: str, letters: int = LABEL_LETTERS) -> float:
    """The height is that of a level axis: a line of ticks, and the name."""
    label = wrap(name, letters)
    axis.set_label_text(label)
    return LINE * (1 + line_count(label)) + 8


def mark_axis(axis: Axis, scale: Scale, most_ticks: int = 6) -> None:
    ticks = scale.ticks(most_ticks)
    axis.set_ticks(list(ticks), list(ticks.values()))
    axis.set_ticks([], minor=True)
