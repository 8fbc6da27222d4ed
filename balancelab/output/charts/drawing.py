"""From pictures to the bytes of a small PNG."""

import io
import math
from collections.abc import Sequence

import matplotlib.style
from PIL import Image

from balancelab.output.charts.canvas import Canvas
from balancelab.output.charts.card_face import draw_card_face
from balancelab.output.charts.grid import draw_grid
from balancelab.output.charts.lines import draw_lines
from balancelab.output.charts.numbers import Picture, numbers
from balancelab.output.charts.rows import draw_bars, draw_stack
from balancelab.output.charts.scale import MARKED_FROM, known, often_unfinished
from balancelab.output.charts.style import RC
from balancelab.output.charts.table_map import draw_table_map
from balancelab.output.figures import caption
from experiments.core.findings import CardFace, Chart, TableMap

_CHARTS = {"lines": draw_lines, "bars": draw_bars, "stack": draw_stack, "grid": draw_grid}


def draw_png(pictures: Sequence[Picture]) -> bytes:
    with matplotlib.style.context(RC, after_reset=True):  # whatever the user's matplotlibrc says
        images = [lay_out(picture).image() for picture in pictures]
    sheet, top = Image.new("RGB", (images[0].width, sum(i.height for i in images))), 0
    for image in images:
        sheet.paste(image, (0, top))
        top += image.height
    _with_palette(sheet).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def lay_out(picture: Picture) -> Canvas:
    canvas = Canvas(picture.title)
    if isinstance(picture, TableMap):
        draw_table_map(canvas, picture)
    elif isinstance(picture, CardFace):
        draw_card_face(canvas, picture)
    elif not picture.x or not picture.series:
        canvas.paragraph("There are no figures to draw.")
    else:
        numeric = all(isinstance(x, int | float) and math.isfinite(x) for x in picture.x)
        _CHARTS["bars" if picture.kind == "lines" and not numeric else picture.kind](
            canvas, picture
        )
        canvas.paragraph(_footnote(picture))
    return canvas


def _footnote(chart: Chart) -> str:
    note = caption(numbers(chart)).replace(" in brackets,", "")
    if chart.kind != "stack" and any(map(often_unfinished, known(chart))):
        mark = "*" if chart.kind == "grid" else "Hollow"
        note += f" {mark}: {MARKED_FROM:.0%} or more unfinished."
    if chart.kind in ("lines", "bars") and any(figure.plausible for figure in known(chart)):
        note += " Shaded: the plausible range, given the measured inputs."
    return note


def _with_palette(image: Image.Image) -> Image.Image:
    """A third of the size. The octree averages near colours, so the paper is made white again."""
    indexed = image.quantize(256, Image.Quantize.FASTOCTREE)
    palette, paper = indexed.getpalette() or [], indexed.tobytes()[0]
    palette[3 * paper : 3 * paper + 3] = 255, 255, 255
    indexed.putpalette(palette)
    return indexed
