import io
from dataclasses import replace
from functools import cache
from itertools import combinations, pairwise

import matplotlib
import pytest
from matplotlib.text import Text
from PIL import Image

from balancelab.output.charts.pictures import lay_out, png, rendered
from balancelab.output.charts.plots import RAMP, RC, WIDTH, Scale, legible, longest_line, wrap
from balancelab.output.figures import cell, numbers
from experiments.core.findings import CardFace, Chart, Figure, Series
from experiments.core.variants import difference
from tests.balancelab.output.sample_report import CARD, CHARTS, LENGTH, NAMES, TABLE_MAP, chart

PHONE_PIXELS = 360  # across a picture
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


@cache
def lettering(name):
    """Each text that is drawn with its box in pixels and its size, and the image."""
    with matplotlib.rc_context(RC):
        figure = lay_out((USUAL | AWKWARD)[name])
        image = rendered(figure)
        hidden = {t for a in figure.axes if not a.axison for t in a.xaxis.findobj(Text)}
        hidden |= {t for a in figure.axes if not a.axison for t in a.yaxis.findobj(Text)}
        texts = [t for t in figure.findobj(Text) if t.get_visible() and t.get_text()]
        texts = [text for text in dict.fromkeys(texts) if text not in hidden]
        return [(t.get_text(), t.get_window_extent(), t.get_size()) for t in texts], image


def words(name):
    return [" ".join(text.split()) for text, *_ in lettering(name)[0]]


@pytest.mark.parametrize("name", USUAL | AWKWARD)
def test_no_text_overlaps_is_cut_off_or_is_too_small_for_a_phone(name):
    texts, image = lettering(name)
    for text, box, size in texts:
        assert size * PHONE_PIXELS / WIDTH >= 11, text
        assert 0 <= box.x0 <= box.x1 <= image.width, text
        assert 0 <= box.y0 <= box.y1 <= image.height, text
    for (one, box, _), (other, other_box, _) in combinations(texts, 2):
        assert not box.padded(-2).overlaps(other_box.padded(-2)), (one, other)


@pytest.mark.parametrize("picture", CHARTS[:3], ids=lambda picture: picture.kind)
def test_names_are_drawn_as_typed_beside_the_number_of_games(picture):
    drawn = words(picture.title)
    assert set(NAMES) <= set(drawn)
    assert "95% intervals from 6,400 games each; none unfinished." in drawn


def test_unfinished_games_and_figures_past_the_cap_are_shown():
    drawn = " ".join(words(LENGTH.title))
    assert "up to 75.0% unfinished" in drawn
    assert "Hollow: 5% or more unfinished" in drawn
    assert "past the cap" in drawn


def test_letters_that_the_font_lacks_are_spelt_out():
    assert legible("Zoë 李\x1b") == "Zoë \\u674e\\u001b"


def test_wrapping_keeps_every_word_or_marks_the_cut():
    lines = wrap(LONG[0], 20, most_lines=9)
    assert lines.split() == LONG[0].split()
    assert longest_line(lines) <= 20
    assert wrap(LONG[0], 20, most_lines=1).endswith("…")


def test_a_line_is_named_above_the_plot_and_not_beside_its_last_point():
    texts, _ = lettering(LENGTH.title)
    boxes = {text: box for text, box, _ in texts}
    assert boxes["median"].y0 > boxes["minutes"].y1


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


def test_a_difference_is_never_shown_as_a_percentage():
    gain = Figure(-0.031, -0.036, -0.026, 900, "share")
    in_points = Chart("bars", "Gain", "x", "gain (points)", ["a"], [Series("gain", [gain])])
    assert cell(numbers(in_points).rows[0][1]) == "-3.1 pts (-3.6 to -2.6)"
    assert cell(difference(Figure(0.25, style="share"), Figure(0.5, style="share"))) == "-25 pts"


def test_each_kind_of_picture_gives_its_numbers():
    assert numbers(LENGTH).rows[1] == ["2", None]
    assert numbers(CHARTS[2]).rows[2] == ["[red]", *CHARTS[2].series[2].figures]
    assert numbers(TABLE_MAP).rows[0] == [15, 15, Figure(1.2), "leans", None, "out of reach"]
    assert numbers(CARD).rows[0] == ["Quick 1", Figure(0.0, style="share"), "dead"]
