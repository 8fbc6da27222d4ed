"""The closing lines of an answer: which inputs were guessed, and how to repeat the run."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Protocol

from balancelab.cli.terminal import finding, paragraph
from sim.config.settings import Settings

if TYPE_CHECKING:
    from experiments.core.findings import Finding


class HasFinding(Protocol):
    @property
    def finding(self) -> "Finding": ...
    @property
    def settings(self) -> Settings: ...
    @property
    def seed(self) -> int: ...


def footer(settings: Settings, seed: int, varied: Collection[str] = ()) -> list[str]:
    """The `varied` keys are left out, since the answer itself shows their values."""
    from experiments.core.inputs import guesses, inputs

    known = {item.key: item for item in inputs(settings) if item.key not in varied}
    readings = [s.key for s in settings.game.declared.values() if s.reading or s.key == "strategy"]
    groups = {
        "Measured": [key for key, item in known.items() if item.origin == "measured"],
        "Set by you": [key for key, item in known.items() if item.origin == "set"],
        "Assumed, not measured": [s.key for s in guesses(settings) if s.key in known],
        "Assumed readings and play": [
            key for key in readings if key in known and known[key].origin == "assumed"
        ],
    }
    lines = [""]
    for title, keys in groups.items():
        if keys:
            lines += paragraph(f"{title}: {', '.join(f'{k}={known[k].value}' for k in keys)}.")
    return [*lines, f"Repeat this run with --seed {seed}."]


def with_footer(result: HasFinding, varied: Collection[str] = ()) -> list[str]:
    return finding(result.finding) + footer(result.settings, result.seed, varied)
