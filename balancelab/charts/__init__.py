"""Pictures as PNG files. Each kind has a file here, and `numbers` gives any of them as a table."""

from collections.abc import Sequence

from balancelab.charts.numbers import Picture, numbers

__all__ = ["Picture", "numbers", "png"]


def png(pictures: Sequence[Picture]) -> bytes:
    """The pictures one below the other. The same pictures give the same bytes."""
    from balancelab.charts.drawing import draw_png  # matplotlib is slow to import

    return draw_png(pictures)
