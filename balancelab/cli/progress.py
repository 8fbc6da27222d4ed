"""How far along a long run is, and the time left, on stderr."""

import sys
import time

from balancelab.cli import terminal
from experiments.text.wording import duration

QUIET_SECONDS = 1.0  # a run shorter than this shows nothing
SCREEN_SECONDS, LOG_SECONDS = 0.2, 10.0  # between updates


class Progress:
    """Call it with the share done. A share that falls back begins a new stage of the work."""

    def __init__(self) -> None:
        self._since: tuple[float, float] | None = None  # time and share, after any compilation
        self._due = 0.0

    def __call__(self, share: float, doing: str = "Playing") -> None:
        now = time.monotonic()
        if share <= 0:
            return
        if self._since is None or share < self._since[1]:
            self._since, self._due = (now, share), max(self._due, now + QUIET_SECONDS)
        if share >= 1:
            self._since = None
        if now < self._due or self._since is None or share == self._since[1]:
            return
        left = (1 - share) * (now - self._since[0]) / (share - self._since[1])
        line = f"{doing}: {share:.0%} done, about {duration(left)} left"
        on_screen = sys.stderr.isatty()
        (terminal.status if on_screen else terminal.warn)(line)
        self._due = now + (SCREEN_SECONDS if on_screen else LOG_SECONDS)
