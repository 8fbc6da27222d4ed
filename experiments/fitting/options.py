"""What only the user can settle about their files. Each field is a flag of `balancelab fit`."""

import re
from dataclasses import dataclass

from experiments.fitting.columns import FAR_MOVE
from sim.errors import InputError, quoted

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
