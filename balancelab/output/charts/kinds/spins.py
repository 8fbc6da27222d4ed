"""The fitted curve, drawn over the spins."""

import io
import warnings

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from experiments.fitting.results import FitResult, SpinFit
from sim.countermand.coin import Coin

MOST_PANELS = 6
SPINS, DUDS, CURVE = "#56B4E9", "#D55E00", "#222222"  # told apart by the colour-blind too


def draw_fit(result: FitResult, file_type: str, maker: str) -> bytes:
    """A PNG or an SVG with one panel for each fit. The file names its `maker`."""
    fits = result.spinners[:MOST_PANELS] or ([result.spins] if result.spins else [])
    longest = 1.25 * max(max(fit.times) for fit in fits)
    # A player's name is text even if it holds dollar signs.
    with rc_context({"text.parse_math": False, "svg.hashsalt": maker}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the letter shows as a box
        figure = Figure(figsize=(7.5, 0.8 + 3 * len(fits)), layout="constrained")
        panels = figure.subplots(len(fits), sharex=True, squeeze=False)[:, 0]
        for panel, fit in zip(panels, fits, strict=True):
            _draw_panel(panel, fit, longest)
        panels[-1].set(xlabel="spin time (seconds)", xlim=(0, longest))
        metadata = {"Software": maker} if file_type == "png" else {"Creator": maker, "Date": None}
        figure.savefig(file := io.BytesIO(), format=file_type, dpi=130, metadata=metadata)
    return file.getvalue()


def _draw_panel(panel: Axes, fit: SpinFit, longest: float) -> None:
    proper = sorted(fit.times)[len(fit.dud_times) :]
    step = _bar_width(proper, longest)
    edges = np.arange(0, longest + step, step).tolist()
    panel.hist(proper, edges, color=SPINS, edgecolor="white", label="spins")
    if fit.dud_times:
        under = np.histogram(proper, edges)[0]
        panel.hist(fit.dud_times, edges, bottom=under, color=DUDS, edgecolor="white", label="duds")
    if fit.distribution != "empirical":
        seconds = np.linspace(0, longest, 600)
        below = Coin(fit.distribution, fit.median.value, fit.spread.value, ()).chance_below(seconds)
        height = np.gradient(below, seconds) * len(proper) * step
        panel.plot(seconds, height, color=CURVE, label=f"fitted {fit.distribution}")
    median = fit.median
    panel.axvspan(median.low, median.high, color=CURVE, alpha=0.12, lw=0, label="median, 95% range")
    panel.plot(fit.times, np.zeros(len(fit.times)), "|", color=CURVE, markersize=12)
    who = "".join(letter for letter in fit.who if letter.isprintable())[:24]
    panel.set_title(
        f"{who[:1].upper()}{who[1:]}: {len(fit.times)} spins, median {median.value:.1f} s "
        f"({median.low:.1f} to {median.high:.1f})",
        loc="left",
    )
    panel.set(ylabel=f"spins in each {step:g} s", ylim=(0, 1.08 * panel.dataLim.y1))
    panel.locator_params(axis="y", integer=True)
    panel.spines[["top", "right"]].set_visible(False)
    panel.legend(frameon=False)


def _bar_width(times: list[float], longest: float) -> float:
    """A round width near Scott's rule."""
    wanted = max(2.5 * float(np.std(times)) / len(times) ** (1 / 3), longest / 80)
    widths = [size * 10.0**power for power in range(-2, 3) for size in (1, 2, 5)]
    return min(widths, key=lambda width: abs(np.log(width / wanted)))
