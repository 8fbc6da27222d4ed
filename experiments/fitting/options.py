"""What only the user can settle about their files: the questions, and the flags that answer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import NamedTuple, Self

from experiments.core.wording import quoted_for_shell
from experiments.fitting.roles import ROLES
from sim.config.declaration import Setting
from sim.config.values import Number
from sim.errors import InputError, Remedy, did_you_mean, quoted

# How far the hand moves to each card of a timed row, in cm.
NEAR_MOVE = 10.0
FAR_MOVE = 40.0
_FAR = Setting("far", FAR_MOVE, Number(15, 300, "cm"), "assumed", "the move to a far card")

# The answers that pile up, one question after another, and what parts each from the next.
PILED = {"same": ",", "role": "; ", "strike": "; "}


class Note(str):
    """A remark on a fit. Like an `InputError`, it keeps its remedy apart for the workbench."""

    cause: str
    remedy: Remedy | str

    def __new__(cls, cause: str, remedy: Remedy | str = "") -> Self:
        note = super().__new__(cls, f"{cause} {remedy}" if remedy else cause)
        note.cause, note.remedy = cause, remedy
        return note


class DoubtChoice(NamedTuple):
    """One way to read a file that can be read in several."""

    label: str  # a sentence without its full stop, such as "Each time is one spin"
    options: dict[str, str]  # the keyword arguments of `fit` that settle the doubt this way

    @property
    def condition(self) -> str:
        return f"If {self.label[0].lower()}{self.label[1:]}"

    @property
    def flags(self) -> str:
        ((name, value),) = self.options.items()
        if name in ("role", "strike"):  # these flags repeat, so the earlier answers stay as typed
            value = _pairs(name, value)[-1]
        return f"--{name} {quoted_for_shell(value)}"


class DoubtError(InputError):
    """Call `fit` again with one choice's options added. Another doubt may follow.

    `remedy` is how to mend the file, for when no choice turns out to make sense.
    """

    def __init__(
        self, question: str, choices: Sequence[DoubtChoice], remedy: Remedy | str = ""
    ) -> None:
        super().__init__(question, remedy=remedy)
        self.args = (question, choices, remedy)  # for pickling
        self.question = question
        self.choices = list(choices)

    def __str__(self) -> str:
        answers = (f"{choice.condition}, add {choice.flags}." for choice in self.choices)
        return " ".join([self.question, *answers])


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
    role: str | None = None  # "first=Who began?; minutes=4; rules=none"
    strike: str | None = None  # lines to leave out: "7; games.csv:12"
    game: str | None = None  # for a log whose columns would suit either game
    distribution: str | None = None
    coin: str | None = None
    players: str | Sequence[str] = ()  # "Sam,Alex"
    far: float | str = FAR_MOVE

    def __post_init__(self) -> None:
        for flag, choices in CHOICES.items():
            if getattr(self, flag) not in (None, *choices):
                raise InputError(
                    f"--{flag} cannot be {quoted(getattr(self, flag))}: give "
                    f"{' or '.join(choices)}."
                )
        _ = self.far_move, self.nicknames, self.roles, self.struck  # each refuses a bad answer

    def adding(self, name: str, answer: str) -> dict[str, str]:
        """A choice's options: `answer`, after the earlier answers of the same flag."""
        return {name: PILED[name].join(filter(None, [getattr(self, name), answer]))}

    @cached_property
    def far_move(self) -> float:
        return _FAR.read(self.far, "--far")

    @cached_property
    def roles(self) -> dict[str, str]:
        """The column that --role gives each role: a heading, a number from 1, or "none"."""
        asked = {}
        for pair in _pairs("role", self.role):
            role, _, column = (part.strip() for part in pair.partition("="))
            if role.lower() not in ROLES or not column:
                raise InputError(
                    f"{quoted(pair)} does not give a role to a column, as first=Name does."
                    f"{did_you_mean(role, ROLES) if column else ''} The roles are "
                    f"{', '.join(ROLES)}."
                )
            asked[role.lower()] = column
        return asked

    @cached_property
    def struck(self) -> dict[str, tuple[tuple[str, ...], int]]:
        """For each answer to --strike, the parts of its file's path, and the line."""
        struck = {}
        for answer in _pairs("strike", self.strike):
            file, _, line = answer.rpartition(":")
            if not re.fullmatch(r"[0-9]{1,9}", line):
                raise InputError(f"{quoted(answer)} is no line to strike out: write 7 or FILE:7.")
            struck[answer] = PurePath(file).parts, int(line)
        return struck

    @property
    def names_are_settled(self) -> bool:
        return (self.same or "").rpartition(",")[2].strip().lower() == "none"

    @cached_property
    def nicknames(self) -> dict[str, str]:
        """Each name that `same` gives another name for."""
        pairs = self.same.split(",") if self.same else []
        names = {}
        if self.names_are_settled:
            pairs.pop()
        for pair in pairs:
            if not (parts := re.fullmatch(r"\s*(.+?)=(.+)", pair)):
                raise InputError(f"{quoted(pair)} gives no nickname: write Sam=Samantha, or none.")
            names[parts[1]] = parts[2]
        return names


def _pairs(name: str, answers: str | None) -> list[str]:
    """Split --role or --strike, where a heading or a file's name may itself hold a semicolon."""
    between = r";\s*(?=\w+\s*=)" if name == "role" else r"(?<=\d)[;,]\s*"
    return re.split(between, answers.strip()) if answers else []
