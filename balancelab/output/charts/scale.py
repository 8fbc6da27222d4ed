"""The axis that a chart's figures are measured along."""

import math
from typing import NamedTuple

from matplotlib.ticker import LogLocator, MaxNLocator

from balancelab.output.figures import decimals
from experiments.core.findings import Chart, Figure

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
