"""Plain text for a terminal: ASCII, without colour, and with users' text kept inert."""

import logging
import shutil
import sys
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from experiments.core.findings import Finding, Table

_status_width = 0  # of the progress line now on the screen


def inert(text: object) -> str:
    """With control characters spelt out, so that a name cannot move the cursor or set colours."""
    return "".join(
        c.encode("unicode_escape").decode() if unicodedata.category(c) in ("Cc", "Cf", "Cs") else c
        for c in str(text)
    )


def paragraph(text: str, indent: str = "") -> list[str]:
    """Wrapped on a screen; in a pipe or a file a sentence stays on one line."""
    if not sys.stdout.isatty():
        return [indent + text]
    width = min(shutil.get_terminal_size().columns, 100)
    under = " " * len(indent)
    options: Any = {"break_long_words": False, "break_on_hyphens": False}
    return textwrap.wrap(text, width, initial_indent=indent, subsequent_indent=under, **options)


def columns(rows: Sequence[Sequence[object]], header: bool = True) -> list[str]:
    cells = [[inert(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells[1:1] = [["-" * width for width in widths]] * header
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]


def table(shown: "Table") -> list[str]:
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
    status("")
    sys.stdout.writelines(inert(line) + "\n" for line in lines)


def warn(text: str) -> None:
    status("")
    print(inert(text), file=sys.stderr, flush=True)


def status(text: str) -> None:
    """Replace the progress line."""
    global _status_width
    if text or _status_width:
        text = inert(text)[: shutil.get_terminal_size().columns - 1]
        print(f"\r{text.ljust(_status_width)}\r", end="", file=sys.stderr, flush=True)
        _status_width = len(text)


class Notices(logging.Handler):
    """Shows each of the lab's notices once."""

    def __init__(self) -> None:
        super().__init__()
        self._shown: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if record.getMessage() not in self._shown:
            self._shown.add(record.getMessage())
            warn(record.getMessage())
