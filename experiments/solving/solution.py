"""What `solve` returns. Each game extends it with its own fields, which go into the JSON."""

from dataclasses import dataclass, field
from typing import ClassVar

from experiments.core.findings import Finding
from sim.config.settings import Settings


@dataclass(frozen=True, kw_only=True)
class Solution:
    """Per-seat fields, such as `wins`, are lists: p1, p2, ... A field that is None and has None
    as its default is left out of the JSON.
    """

    command: ClassVar[str] = "solve"

    settings: Settings = field(repr=False)
    seed: int
    exact: bool  # if not, the figures are simulated and intervals stand beside them
    exploitability: float | None  # the win chance that the best counter gains
    finding: Finding
