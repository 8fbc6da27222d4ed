"""Plain text for a terminal, with users' text made safe, and the progress of a long run."""

import contextlib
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
from typing import TYPE_CHECKING

from experiments.core.wording import duration, inert, quoted_for_shell

if TYPE_CHECKING:
    from experiments.core.findings import Finding, ResultTable

# Messages and results always say `balancelab COMMAND`. The terminal respells that in the words with
# which the user starts the lab, so that a printed next step works when typed.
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


_writing = threading.RLock()  # guards stderr, which the progress line shares with notices
_line_width = 0  # of the progress line on the screen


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
    return spaced(paragraph(found.answer), *map(table, found.tables), *map(paragraph, found.notes))


def spaced(*blocks: Sequence[str]) -> list[str]:
    """Blocks of lines, with a blank line between each two. Empty blocks are left out."""
    return [line for block in blocks if block for line in ("", *block)][1:]


def say(lines: Iterable[str]) -> None:
    """Part of the answer, on stdout."""
    sys.stdout.write(respelt("".join(inert(line) + "\n" for line in lines)))


def warn(text: str) -> None:
    """A line on stderr."""
    with _writing:
        _draw_line("")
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


SCREEN_SECONDS, LOG_SECONDS = 1.0, 10.0  # between lines. A shorter run shows nothing.
PLAYING = "Playing"


class Progress:
    """A line on stderr that says what is being done. Call it with the share done and those words.

    A thread of its own writes the line, so it also moves while a kernel compiles. Only a plain run
    of games has a steady pace, so only that gets a time left. Other work shows the time so far.
    """

    def __init__(self) -> None:
        self._begun = time.monotonic()
        self._doing, self._share = "Working", 0.0
        self._first_share, self._first_time = 0.0, 0.0  # of this run of games, once compiled
        self._closed = threading.Event()

    def __enter__(self) -> "Progress":
        threading.Thread(target=self._keep_showing, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        with _writing:
            self._closed.set()
            _draw_line("")

    def __call__(self, share: float, doing: str = PLAYING) -> None:
        with _writing:
            if not self._first_share or share < self._share:
                self._first_share, self._first_time = share, time.monotonic()
            self._doing, self._share = doing or PLAYING, share

    def show(self) -> None:
        now = time.monotonic()
        line = f"{inert(self._doing)}: {duration(now - self._begun)} so far"
        if self._doing == PLAYING and self._first_share < self._share < 1:
            pace = (self._share - self._first_share) / max(now - self._first_time, 1e-9)
            left = duration((1 - self._share) / pace)
            line = f"{PLAYING}: {self._share:.0%} done, about {left} left"
        if sys.stderr.isatty():
            _draw_line(line[: shutil.get_terminal_size().columns - 1])
        else:
            print(line, file=sys.stderr, flush=True)

    def _keep_showing(self) -> None:
        while not self._closed.wait(SCREEN_SECONDS if sys.stderr.isatty() else LOG_SECONDS):
            with _writing, contextlib.suppress(OSError):
                if not self._closed.is_set():
                    self.show()


def _draw_line(line: str) -> None:
    """Over the last one, with the cursor left at its start."""
    global _line_width
    if line or _line_width:
        print(f"\r{line:{_line_width}}\r", end="", file=sys.stderr, flush=True)
    _line_width = len(line)
