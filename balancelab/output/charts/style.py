"""The look that all pictures share. Series differ in shape and dash as well as in colour."""

from typing import Any, NamedTuple

from matplotlib.colors import LinearSegmentedColormap, to_rgb
from matplotlib.typing import ColorType, LineStyleType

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
