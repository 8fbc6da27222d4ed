"""Plain text for a terminal, with users' text made safe, and the progress of a long run."""

import logging
import os
import re
import shutil
import sys
import textwrap
import threading
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from experiments.core.wording import duration, inert, quoted_for_shell

if TYPE_CHECKING:
    from tqdm import tqdm

    from experiments.core.findings import Finding, ResultTable

# The words with which the user starts the lab, so that a printed next step works when typed.
#
# Messages and results always say `balancelab COMMAND`. Only the terminal respells that.

TOLD_BY_RUN_PY = "BALANCELAB_STARTED_AS"

_words = "balancelab"
_mention: re.Pattern[str] | None = None


def notice_how_started(commands: Iterable[str]) -> None:
    global _words, _mention
    if told := os.environ.pop(TOLD_BY_RUN_PY, ""):
        _words = told
    elif Path(sys.argv[0]).stem == "balancelab":
        _words = _as_typed(sys.argv[0])
    else:
        _words = f"{_as_typed(sys.orig_argv[0])} -m balancelab"
    followers = "|".join([*commands, "COMMAND", "--help"])
    _mention = re.compile(rf"(?<![\w/\\.-])(?<!-m )balancelab(?=\s+(?:{followers})\b)")


def respelt(text: str) -> str:
    """With each `balancelab COMMAND` as this user would type it. Doing it twice does no harm."""
    return _mention.sub(lambda _: _words, text) if _mention else text


def _as_typed(program: str) -> str:
    """Its bare name if that finds it, since the system hands over a whole path either way."""
    name = Path(program).name.removesuffix(".exe")
    found = shutil.which(name)
    if found and Path(found).absolute().parent == Path(program).absolute().parent:
        return name
    return quoted_for_shell(program)


progress_line: "tqdm[NoReturn] | None" = None  # to be rubbed out before anything else is written


def paragraph(text: str, indent: str = "") -> list[str]:
    """Wrapped on a screen; in a pipe or a file a sentence stays on one line."""
    if not sys.stdout.isatty():
        return [indent + text]
    width = min(shutil.get_terminal_size().columns, 100)
    return textwrap.wrap(
        text,
        width,
        initial_indent=indent,
        subsequent_indent=" " * len(indent),
        break_long_words=False,
        break_on_hyphens=False,
    )


def columns(rows: Sequence[Sequence[object]], header: bool = True) -> list[str]:
    """Lines with the cells lined up. With `header`, the first row is underlined."""
    cells = [[inert(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    if header:
        cells.insert(1, ["-" * width for width in widths])
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]


def table(shown: "ResultTable") -> list[str]:
    from balancelab.output.figures import caption, cell

    lines = columns([shown.columns, *([cell(item) for item in row] for row in shown.rows)])
    return [*paragraph(f"{shown.title}. {caption(shown)}".strip(". ") + "."), *lines]


def finding(found: "Finding") -> list[str]:
    """The answer, the tables and the notes."""
    lines = paragraph(found.answer)
    for shown in found.tables:
        lines += ["", *table(shown)]
    for note in found.notes:
        lines += ["", *paragraph(note)]
    return lines


def say(lines: Iterable[str]) -> None:
    """Part of the answer, on stdout."""
    sys.stdout.write(respelt("".join(inert(line) + "\n" for line in lines)))


def say_json(text: str) -> None:
    """The whole answer, on stdout. It is the same however the lab was started."""
    sys.stdout.write(text + "\n")


def warn(text: str) -> None:
    """A line on stderr."""
    if progress_line is not None:
        progress_line.clear()
    print(inert(respelt(text)), file=sys.stderr, flush=True)


class Notices(logging.Handler):
    """Shows each of the lab's notices once."""

    def __init__(self) -> None:
        super().__init__()
        self._shown: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if record.getMessage() not in self._shown:
            self._shown.add(record.getMessage())
            warn(record.getMessage())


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
        global progress_line
        if share <= 0:
            return
        if share >= 1:
            self.close()
        elif self._first_share is None or share < self._first_share:
            self.close()
            self._first_share, self._begun = share, time.time()
        elif share > self._first_share and time.time() - self._begun >= self._quiet:
            if self._meter is None:
                self._meter = progress_line = _meter(self._first_share, self._begun)
                self._quiet = max(self._meter.mininterval, QUIET_SECONDS)
            self._meter.desc = inert(doing)
            self._meter.n = share
            self._meter.update(0)

    def close(self) -> None:
        """End the stage, and take its line off the screen."""
        global progress_line
        if self._meter is not None:
            self._meter.close()
        self._first_share = self._meter = progress_line = None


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
