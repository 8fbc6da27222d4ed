import io
from dataclasses import replace
from itertools import combinations, pairwise

import matplotlib
import pytest
from matplotlib.text import Text
from PIL import Image

from balancelab.output.charts import numbers, png
from balancelab.output.charts.drawing import lay_out
from balancelab.output.charts.lettering import legible, width, wrap
from balancelab.output.charts.lines import spread_out
from balancelab.output.charts.scale import Scale
from balancelab.output.charts.style import RAMP, RC
from experiments.core.findings import CardFace, Chart, Figure, Series
from tests.balancelab.output.sample_report import CARD, CHARTS, LENGTH, NAMES, TABLE_MAP, chart

LONG = [f"{n}: a player who stays in their seat, with one hand and a short reach" for n in range(8)]
AWKWARD = {
    "long lines": chart("lines", [2, 3, 4, 8, 20, 100], LONG),
    "one point": chart("lines", [5], ["alone"]),
    "words on x": chart("lines", ["few", "many"], ["alone"]),
    "long bars": chart("bars", LONG, LONG[:2]),
    "long grid": chart("grid", LONG, LONG),
    "large grid": chart("grid", list(range(60)), [str(n) for n in range(60)]),
    "nothing known": Chart("lines", "None", "x", "y", [1, 2], [Series("a", [None, Figure(None)])]),
    "one vast cell": Chart("grid", "Vast", "x", "y", [1], [Series("a", [Figure(1e12)])]),
    "no rows": Chart("bars", "Empty", "x", "y", [], []),
    "bars past the cap": replace(LENGTH, kind="bars"),
    "grid past the cap": replace(LENGTH, kind="grid"),
    "many numbers": CardFace("Many", {f"{s}{n}": 0.1 for s in "QD" for n in range(990, 1010)}, []),
}
USUAL = {picture.title: picture for picture in (*CHARTS, TABLE_MAP, CARD)}


def lettering(picture):
    """Each text that is drawn with its box in pixels, and the image."""
    with matplotlib.rc_context(RC):
        canvas = lay_out(picture)
        image = canvas.image()
        texts = [t for t in canvas._figure.findobj(Text) if t.get_visible() and t.get_text()]
        return [(text.get_text(), text.get_window_extent()) for text in texts], image


@pytest.mark.parametrize("name", USUAL | AWKWARD)
def test_no_text_overlaps_or_is_cut_off(name):
    texts, image = lettering((USUAL | AWKWARD)[name])
    for text, box in texts:
        assert 0 <= box.x0 <= box.x1 <= image.width, text
        assert 0 <= box.y0 <= box.y1 <= image.height, text
    for (one, box), (other, other_box) in combinations(texts, 2):
        assert not box.padded(-2).overlaps(other_box.padded(-2)), (one, other)


@pytest.mark.parametrize("picture", CHARTS[:4], ids=lambda picture: picture.kind)
def test_names_are_drawn_as_typed_beside_the_number_of_games(picture):
    drawn = [text for text, _ in lettering(picture)[0]]
    assert set(NAMES) <= set(drawn)
    assert "95% intervals from 6,400 games each; none unfinished." in drawn


def test_unfinished_games_and_figures_past_the_cap_are_shown():
    drawn = " ".join(text for text, _ in lettering(LENGTH)[0])
    assert "up to 75.0% unfinished" in drawn
    assert "Hollow: 5% or more unfinished" in drawn
    assert "past the cap" in drawn


def test_letters_that_the_font_lacks_are_spelt_out():
    assert legible("Zoë 李\x1b") == "Zoë \\u674e\\u001b"


def test_wrapping_keeps_every_word_or_marks_the_cut():
    lines = wrap(LONG[0], 120, most=9)
    assert " ".join(lines) == LONG[0]
    assert max(map(width, lines)) <= 120
    assert wrap(LONG[0], 120, most=1)[0].endswith("…")


def test_labels_move_apart_only_where_they_would_collide():
    assert spread_out([10, 50, 52, 100], [10] * 4, 100) == [10, 50, 60, 95]


def test_the_scale_holds_every_interval_and_the_band():
    scale = Scale.of(CHARTS[0])
    assert scale.low < 0.47
    assert scale.high > 0.68 + 0.012


def test_the_shading_still_reads_in_grey():
    greys = [0.3 * r + 0.59 * g + 0.11 * b for r, g, b, _ in (RAMP(n / 20) for n in range(21))]
    assert all(lighter > darker for lighter, darker in pairwise(greys))


def test_the_bytes_do_not_depend_on_the_users_matplotlib_settings():
    usual = png([LENGTH])
    with matplotlib.rc_context({"figure.facecolor": "black", "lines.markeredgewidth": 9}):
        assert png([LENGTH]) == usual


def test_several_pictures_are_stacked_on_white():
    one, other, both = (Image.open(io.BytesIO(png(p))) for p in ([CARD], [LENGTH], [CARD, LENGTH]))
    assert both.size == (one.width, one.height + other.height)
    assert both.convert("RGB").getpixel((1, 1)) == (255, 255, 255)


def test_each_kind_of_picture_gives_its_numbers():
    assert numbers(LENGTH).rows[1] == ["2", None]
    assert numbers(CHARTS[3]).rows[2] == ["[red]", *CHARTS[3].series[2].figures]
    assert numbers(TABLE_MAP).rows[0] == [15, 15, Figure(1.2), "leans", None, "out of reach"]
    assert numbers(CARD).rows[0] == ["Quick 1", Figure(0.0, style="share"), "dead"]
