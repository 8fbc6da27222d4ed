"""What only the user can settle about their files. Each field is a flag of `balancelab fit`."""

from dataclasses import dataclass

from experiments.fitting.columns import FAR_MOVE
from sim.errors import InputError, quoted

CURVES = ("lognormal", "gamma", "weibull")
CHOICES = {
    "colon": ("minutes", "decimal"),
    "comma": ("decimal", "separator"),
    "times": ("each", "totals"),
    "laps": ("all", "odd", "even"),
    "distribution": (*CURVES, "empirical"),
}


@dataclass(frozen=True, kw_only=True)
class Options:
    """None leaves a point to the data, and a file that cannot settle it is then refused."""

    colon: str | None = None
    comma: str | None = None
    times: str | None = None
    laps: str | None = None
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
