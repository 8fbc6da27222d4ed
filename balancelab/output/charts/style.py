"""What all pictures share: their look, lettering, scales, keys and axes."""

import math
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib import get_data_path
from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, to_rgb
from matplotlib.figure import SubFigure
from matplotlib.font_manager import get_font
from matplotlib.patches import Patch
from matplotlib.ticker import LogLocator, MaxNLocator
from matplotlib.typing import ColorType, LineStyleType

from balancelab.output.figures import decimals
from experiments.core.findings import Chart, Figure

INK, MUTED, RULE, PALE = "#1c2430", "#5a6472", "#d9dde3", "#edf0f4"
BAND, BAND_INK = "#e1f0e6", "#23633f"
SIDE_COLOURS = ("#c85400", "#007d5b")  # the Quick side is orange, and the Durdle side green

# In points. A phone shows a picture about 360 pixels wide, which makes its text 11 pixels high.
WIDTH, SIZE, LINE = 310, 9.5, 12
LETTERS_ACROSS = 56

# Steadily darker, so that it reads the same in grey.
RAMP = LinearSegmentedColormap.from_list("ramp", ["#fdf6dc", "#a9d6c4", "#3d93b8", "#17335f"])

# Okabe and Ito's colours for colour-blind readers, the paler ones darkened to serve as text.
_COLOURS = ("#0072b2", "#c85400", "#007d5b", INK, "#b0568a", "#9c6d00", "#3a93c6", "#727272")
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
    lines = textwrap.wrap(legible(text), letters)
    if len(lines) > most_lines:
        lines[most_lines - 1 :] = [lines[most_lines - 1][: letters - 1] + "…"]
    return "\n".join(lines)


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
        figures = known(chart)
        ends = [end for f in figures for end in (f.value or 0, *interval(f), *(f.plausible or ()))]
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


def needs_key(chart: Chart) -> bool:
    """Not for a lone series that the axis already names."""
    return len(chart.series) > 1 or chart.series[0].label not in chart.y_label


def known(chart: Chart) -> list[Figure]:
    """The chart's figures that have a value."""
    return [f for series in chart.series for f in series.figures if f and f.value is not None]


def past_cap(chart: Chart) -> bool:
    return any(f and f.value is None for series in chart.series for f in series.figures)


def interval(figure: Figure) -> tuple[float, float]:
    """An exact figure's ends are the figure itself; so is an end that lies past the cap."""
    value = figure.value or 0
    return (
        value if figure.low is None else figure.low,
        value if figure.high is None else figure.high,
    )


def often_unfinished(figure: Figure) -> bool:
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
