"""The errors that a user can cause. Each names the cause and the fix.

A fix that depends on the front end, such as a flag to add, is kept apart from the cause as a
`Remedy`. `str(error)` words it for the command line, and the workbench words it for its pages.
"""

import difflib
from collections.abc import Iterable
from typing import Literal, NamedTuple


class Remedy(NamedTuple):
    """What the user can do about an error, without saying where to click or what to type."""

    kind: Literal["set", "option", "command", "overwrite", "elsewhere"]
    purpose: str = ""  # begins the sentence: "To pick one"
    name: str = ""  # the setting, the verb's option, or the command
    value: str = ""  # for the setting or the option

    def __str__(self) -> str:
        if self.kind == "overwrite":
            return "Choose another name, or add --force to replace it."
        if self.kind == "elsewhere":
            return "Choose another place with --out."
        if self.kind == "command":
            return f"{self.purpose}, run `balancelab {self.name}`."
        if self.kind == "set":
            return f"{self.purpose}, add --set {self.name}={self.value}."
        return f"{self.purpose}, add --{self.name} {self.value}".rstrip() + "."


class InputError(ValueError):
    """Something that the user gave cannot be used.

    `cause` is whole sentences that name no flag or command. A `remedy` that is plain text reads
    the same everywhere.
    """

    def __init__(self, cause: str, *, remedy: Remedy | str = "") -> None:
        super().__init__(f"{cause} {remedy}" if remedy else cause)
        self.cause, self.remedy = cause, remedy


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
