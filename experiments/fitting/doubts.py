"""A question about a user's files that only they can answer, with the answers that make sense."""

import shlex
from collections.abc import Sequence
from typing import NamedTuple

from sim.errors import InputError


class Choice(NamedTuple):
    label: str  # a sentence without its full stop, such as "Each time is one spin"
    options: dict[str, str]  # the keyword arguments of `fit` that settle the doubt this way

    @property
    def flags(self) -> str:
        return " ".join(f"--{name} {shlex.quote(value)}" for name, value in self.options.items())


class DoubtError(InputError):
    """Call `fit` again with one choice's options added. Another doubt may follow."""

    def __init__(self, question: str, choices: Sequence[Choice]) -> None:
        super().__init__(question, choices)
        self.question = question
        self.choices = list(choices)

    def __str__(self) -> str:
        answers = (f"{choice.label}: add {choice.flags}." for choice in self.choices)
        return " ".join([self.question, *answers])
