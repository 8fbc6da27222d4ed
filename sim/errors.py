"""The errors that a user can cause. Each message names the cause and the fix."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Something that the user gave cannot be used."""


class StrategyError(InputError):
    """A strategy could not be loaded or compiled, or broke a rule."""


class BeyondSolverError(InputError):
    """No solver covers these rules, or the problem is past a stated limit."""


def quoted(value: object, most: int = 60) -> str:
    """A user's value for a message: short, and with control characters spelt out."""
    text = repr(value)
    return text if len(text) <= most else text[: most - 3] + "..."


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence with the nearest known word, to append to a message; empty if none is near."""
    near = difflib.get_close_matches(word[:100], list(known), n=1, cutoff=0.55)
    return f" Did you mean {near[0]}?" if near else ""
