"""A question about a user's files that only they can answer, with the answers that make sense."""

from collections.abc import Sequence
from typing import NamedTuple

from experiments.text.wording import quoted_for_shell
from sim.errors import InputError


class DoubtChoice(NamedTuple):
    """One way to read a file that can be read in several."""

    label: str  # a sentence without its full stop, such as "Each time is one spin"
    options: dict[str, str]  # the keyword arguments of `fit` that settle the doubt this way

    @property
    def condition(self) -> str:
        return f"If {self.label[0].lower()}{self.label[1:]}"

    @property
    def flags(self) -> str:
        return " ".join(
            f"--{name} {quoted_for_shell(value)}" for name, value in self.options.items()
        )


class DoubtError(InputError):
    """Call `fit` again with one choice's options added. Another doubt may follow.

    `remedy` is how to mend the file, for when no choice turns out to make sense.
    """

    def __init__(self, question: str, choices: Sequence[DoubtChoice], remedy: str = "") -> None:
        super().__init__(question, choices, remedy)
        self.question = question
        self.choices = list(choices)
        self.remedy = remedy

    def __str__(self) -> str:
        answers = (f"{choice.condition}, add {choice.flags}." for choice in self.choices)
        return " ".join([self.question, *answers])


def reworded(error: InputError, before: str, after: str) -> InputError:
    """The same refusal or doubt, with more words around its cause."""
    if isinstance(error, DoubtError):
        return DoubtError(before + error.question + after, error.choices, error.remedy)
    return InputError(f"{before}{error}{after}")
