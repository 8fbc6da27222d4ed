"""What only the user can settle about their files: the questions, and the flags that answer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from experiments.core.wording import quoted_for_shell
from sim.errors import InputError, quoted

SPIN_COLUMNS = ("Player", "Coin", "Spin (s)")
FLIP_COLUMNS = ("Player", "Row", "Hands", "Cards", "Seconds")
COUNTERMAND_COLUMNS = ("Game", "Player", "Spin (s)", "Flips", "Caught", "Winner", "Minutes")
DURDLE_COLUMNS = ("Game", "Round", "Player", "Side", "Number", "Target", "Winner", "Minutes")

# How far the hand moves to each card of a timed row, in cm.
NEAR_MOVE = 10.0
FAR_MOVE = 40.0

SPIN_INSTRUCTIONS = (
    "Time each spin from letting go until the coin is still. Write down the duds too."
)
FLIP_INSTRUCTIONS = (
    f"Time a row of about ten cards with one hand and with two. Near: the cards lie {NEAR_MOVE:g} "
    f"cm apart at your edge of the table. Far: they lie {FAR_MOVE:g} cm away and your hand comes "
    "back to the edge after each card."
)
COUNTERMAND_INSTRUCTIONS = (
    "One line for each turn. Mark Caught with an x. Fill in Winner and Minutes on the last line "
    "of each game."
)
DURDLE_INSTRUCTIONS = (
    "One line for each player in each round. Side is Q or D. Fill in Winner and Minutes on the "
    "last line of each game."
)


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

    remedy: str

    def __init__(self, question: str, choices: Sequence[DoubtChoice], remedy: str = "") -> None:
        super().__init__(question, remedy=remedy)
        self.args = (question, choices, remedy)  # for pickling
        self.question = question
        self.choices = list(choices)

    def __str__(self) -> str:
        answers = (f"{choice.condition}, add {choice.flags}." for choice in self.choices)
        return " ".join([self.question, *answers])


def reworded(error: InputError, before: str, after: str) -> InputError:
    """The same refusal or doubt, with more words around its cause."""
    if isinstance(error, DoubtError):
        return DoubtError(before + error.question + after, error.choices, error.remedy)
    return InputError(before + error.cause + after, key=error.key, remedy=error.remedy)


CURVES = ("lognormal", "gamma", "weibull")
CHOICES = {
    "colon": ("minutes", "decimal"),
    "comma": ("decimal", "separator"),
    "times": ("each", "totals"),
    "laps": ("all", "odd", "even"),
    "unit": ("s", "ms", "min"),
    "distribution": (*CURVES, "empirical"),
}


@dataclass(frozen=True, kw_only=True)
class Options:
    """None leaves a point to the data, and a file that cannot settle it is then refused."""

    colon: str | None = None
    comma: str | None = None
    times: str | None = None
    laps: str | None = None
    unit: str | None = None
    column: str | None = None  # a heading, a number from 1, or "all"
    same: str | None = None  # "Sam=Samantha,Al=Alex"; "none" last if other names are other people
    distribution: str | None = None
    coin: str | None = None
    players: tuple[str, ...] = ()
    far: float = FAR_MOVE

    def __post_init__(self) -> None:
        for flag, choices in CHOICES.items():
            if getattr(self, flag) not in (None, *choices):
                raise InputError(
                    f"--{flag} cannot be {quoted(getattr(self, flag))}: give "
                    f"{' or '.join(choices)}."
                )
        self.nicknames()

    @property
    def names_are_settled(self) -> bool:
        return (self.same or "").rpartition(",")[2].strip().lower() == "none"

    def nicknames(self) -> dict[str, str]:
        """Each name that `same` gives another name for."""
        pairs = self.same.split(",") if self.same else []
        names = {}
        if self.names_are_settled:
            pairs.pop()
        for pair in pairs:
            if not (parts := re.fullmatch(r"\s*(.+?)=(.+)", pair)):
                raise InputError(f"--same cannot be {quoted(pair)}: write Sam=Samantha, or none.")
            names[parts[1]] = parts[2]
        return names
