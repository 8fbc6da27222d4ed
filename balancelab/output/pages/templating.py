"""What the HTML and Markdown templates share."""

import shlex
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from balancelab.output.figures import caption, cell
from balancelab.output.pages.one_page import outcome
from sim.config.values import typed

ORIGINS = {
    "measured": "fitted from your data",
    "set": "chosen by you",
    "assumed": "a guess",
    "rule": "the designers' text says so",
    "published": "from published research",
    "limit": "where the simulation gives up",
}


def environment(**options: Any) -> Environment:
    templates = Environment(
        loader=PackageLoader("balancelab.output.pages"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **options,
    )
    templates.filters |= {"cell": cell, "caption": caption, "flags": set_flags, "outcome": outcome}
    templates.globals |= {"origins": ORIGINS}
    return templates


def set_flags(changes: dict[str, Any]) -> str:
    return " ".join(f"--set {shlex.quote(f'{key}={typed(v)}')}" for key, v in changes.items())
