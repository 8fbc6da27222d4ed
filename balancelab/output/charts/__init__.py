"""Pictures as PNG files."""

import os
from collections.abc import Sequence

from experiments.core.findings import Picture
from sim.jit.cache import cache_folder


def png(pictures: Sequence[Picture]) -> bytes:
    """The pictures one below the other. The same pictures give the same bytes."""
    house_matplotlib()
    from balancelab.output.charts.drawing import draw_png  # matplotlib is slow to import

    return draw_png(pictures)


def house_matplotlib() -> None:
    """Without a writable home, matplotlib would complain and list every font afresh at each run."""
    homeless = not os.access(os.path.expanduser("~"), os.W_OK)  # noqa: PTH111 (never raises)
    if homeless and (folder := cache_folder("matplotlib")):
        os.environ.setdefault("MPLCONFIGDIR", str(folder))
