"""What the HTML and Markdown templates share."""

from collections.abc import Mapping
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from balancelab.output.figures import caption, cell
from balancelab.output.pages.one_page import outcome
from experiments.text.wording import quoted_for_shell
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


def set_flags(changes: Mapping[str, object]) -> str:
    """The changes as a user would type them."""
    pairs = (f"{key}={typed(value)}" for key, value in changes.items())
    return " ".join(f"--set {quoted_for_shell(pair)}" for pair in pairs)
