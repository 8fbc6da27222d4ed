"""Plain text for a terminal: ASCII, without colour, and with users' text kept inert."""

import logging
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NoReturn

from balancelab.cli.launcher import respelt
from experiments.text.wording import inert

if TYPE_CHECKING:
    from tqdm import tqdm

    from experiments.core.findings import Finding, ResultTable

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
