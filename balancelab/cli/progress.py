"""How far along a long run is, and the time left, on stderr."""

import sys
import threading
import time
from typing import TYPE_CHECKING, Any, NoReturn

from balancelab.cli import terminal
from experiments.text.wording import duration, inert

if TYPE_CHECKING:
    from tqdm import tqdm

QUIET_SECONDS = 1.0  # a stage shorter than this shows nothing, and does not load tqdm
SCREEN_SECONDS, LOG_SECONDS = 0.2, 10.0  # between updates


class Progress:
    """Call it with the share done. A share that falls back begins a new stage of the work."""

    def __init__(self) -> None:
        self._first_share: float | None = None  # of this stage, after any compilation
        self._begun = 0.0
        self._meter: tqdm[NoReturn] | None = None
        self._quiet = QUIET_SECONDS

    def __call__(self, share: float, doing: str = "Playing") -> None:
        if share <= 0:
            return
        if share >= 1:
            self.close()
        elif self._first_share is None or share < self._first_share:
            self.close()
            self._first_share, self._begun = share, time.time()
        elif share > self._first_share and time.time() - self._begun >= self._quiet:
            if self._meter is None:
                self._meter = terminal.progress_line = _meter(self._first_share, self._begun)
                self._quiet = max(self._meter.mininterval, QUIET_SECONDS)
            self._meter.desc = inert(doing)
            self._meter.n = share
            self._meter.update(0)

    def close(self) -> None:
        """End the stage, and take its line off the screen."""
        if self._meter is not None:
            self._meter.close()
        self._first_share = self._meter = terminal.progress_line = None


def _meter(first_share: float, begun: float) -> "tqdm[NoReturn]":
    from tqdm import tqdm

    class OnScreen(tqdm):
        monitor_interval = 0

        @property
        def format_dict(self) -> Any:
            state = super().format_dict
            seconds_a_share = state["elapsed"] / (self.n - first_share)
            return {**state, "left": duration((1 - self.n) * seconds_a_share)}

    class InLog(OnScreen):
        """A line for each update, and nothing to rub out."""

        def display(self, msg: str | None = None, pos: int | None = None) -> None:
            if msg is None:
                print(self, file=sys.stderr, flush=True)

        def clear(self, nolock: bool = False) -> None:
            pass

    kind, pause = (OnScreen, SCREEN_SECONDS) if sys.stderr.isatty() else (InLog, LOG_SECONDS)
    kind.set_lock(threading.RLock())  # its own is for processes, and starts one on a Mac
    meter = kind(
        total=1,
        initial=first_share,
        bar_format="{desc}: {percentage:.0f}% done, about {left} left",
        delay=QUIET_SECONDS,
        mininterval=pause,
        miniters=0,
        leave=False,
        disable=False,  # whatever TQDM_DISABLE says, since we read its fields
    )
    # The stage began before tqdm was loaded, and its first line is due now.
    meter.start_t, meter.last_print_t = begun, 0
    return meter
