"""From pictures to the bytes of a small PNG.

Each kind's function fills a panel and returns the height that it needs. matplotlib's constrained
layout then places the title, the panel's parts and the footnote.
"""

import io
import math
from collections.abc import Sequence

import matplotlib.style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure, SubFigure
from PIL import Image

from balancelab.output.charts.pictures import (
    card_footnote,
    draw_card_face,
    draw_table_map,
    table_footnote,
)
from balancelab.output.charts.plots import draw_bars, draw_grid, draw_lines
from balancelab.output.charts.style import (
    LETTERS_ACROSS,
    LINE,
    MARKED_FROM,
    MUTED,
    RC,
    WIDTH,
    known,
    line_count,
    often_unfinished,
    past_cap,
    wrap,
)
from balancelab.output.figures import caption, numbers
from experiments.core.findings import CardFace, Chart, Picture, TableMap

PIXELS_A_POINT = 3
TITLE_LETTERS, TITLE_LINE = 45, 14
_CHARTS = {"lines": draw_lines, "bars": draw_bars, "grid": draw_grid}


def draw_png(pictures: Sequence[Picture]) -> bytes:
    with matplotlib.style.context(RC, after_reset=True):  # whatever the user's matplotlibrc says
        images = [rendered(lay_out(picture)) for picture in pictures]
    sheet, top = Image.new("RGB", (images[0].width, sum(i.height for i in images))), 0
    for image in images:
        sheet.paste(image, (0, top))
        top += image.height
    _with_palette(sheet).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def lay_out(picture: Picture) -> Figure:
    figure = Figure(dpi=72 * PIXELS_A_POINT, layout="constrained")
    height, note = _draw(figure.add_subfigure(figure.add_gridspec()[0]), picture)
    title, note = wrap(picture.title, TITLE_LETTERS), wrap(note, LETTERS_ACROSS, 8)
    figure.suptitle(title, x=0.015, ha="left", wrap=True)
    figure.supxlabel(note, x=0.015, ha="left", color=MUTED)
    height += TITLE_LINE * line_count(title) + LINE * line_count(note) + 24
    figure.set_size_inches(WIDTH / 72, math.ceil(height) / 72)
    return figure


def rendered(figure: Figure) -> Image.Image:
    pixels, size = FigureCanvasAgg(figure).print_to_buffer()
    return Image.frombuffer("RGBA", size, pixels).convert("RGB")


def _draw(panel: SubFigure, picture: Picture) -> tuple[float, str]:
    """The panel's height in points, and the footnote."""
    if isinstance(picture, TableMap):
        return draw_table_map(panel, picture), table_footnote(picture)
    if isinstance(picture, CardFace):
        return draw_card_face(panel, picture), card_footnote(picture)
    if not picture.x or not picture.series:
        panel.add_subplot().set_axis_off()
        return LINE, "There are no figures to draw."
    kind = picture.kind
    if kind == "lines" and not all(isinstance(x, int | float) for x in picture.x):
        kind = "bars"
    return _CHARTS[kind](panel, picture), _footnote(picture)


def _footnote(chart: Chart) -> str:
    notes = [caption(numbers(chart)).replace(" in brackets,", "")]
    if any(map(often_unfinished, known(chart))):
        mark = "*" if chart.kind == "grid" else "Hollow"
        notes.append(f"{mark}: {MARKED_FROM:.0%} or more unfinished.")
    if chart.kind in ("lines", "bars") and any(figure.plausible for figure in known(chart)):
        notes.append("Shaded: the plausible range, given the measured inputs.")
    if past_cap(chart):
        notes.append("△: past the cap on turns.")
    return " ".join(notes)


def _with_palette(image: Image.Image) -> Image.Image:
    """A third of the size. The octree averages near colours, so the paper is made white again."""
    indexed = image.quantize(256, Image.Quantize.FASTOCTREE)
    palette, paper = indexed.getpalette() or [], indexed.tobytes()[0]
    palette[3 * paper : 3 * paper + 3] = 255, 255, 255
    indexed.putpalette(palette)
    return indexed
