"""What a question is given to work with."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from experiments.lab import Lab
from experiments.results import PlayResult
from experiments.thresholds import Thresholds
from sim.effort import Effort
from sim.errors import InputError
from sim.settings import Settings

DEPTHS = {"quick": 0.125, "normal": 1.0, "thorough": 8.0}  # times the games that questions ask for


@dataclass(frozen=True)
class Study:
    lab: Lab
    settings: Settings  # the user's, or the defaults
    depth: str = "normal"
    thresholds: Thresholds = field(default_factory=Thresholds)
    fixed_effort: Effort | None = None  # from --games or --precision

    def effort(self, games: int) -> Effort:
        """The effort for a cell that deserves `games` games at normal depth."""
        return self.fixed_effort or Effort(max(round(games * DEPTHS[self.depth]), 100))

    def play(self, cells: Sequence[Settings], games: int, ranges: bool = True) -> list[PlayResult]:
        """Without `ranges`, measured inputs are taken at their best estimates."""
        lab = self.lab if ranges else replace(self.lab, draws=0)
        return lab.play_all(cells, self.effort(games))

    def possible(
        self, changes: Iterable[Mapping[str, Any]], base: Settings | None = None
    ) -> list[tuple[Mapping[str, Any], Settings]]:
        """Each change with its settings, less those that the user's own settings rule out."""
        cells = []
        for change in changes:
            try:
                cell = (base or self.settings).for_all(change)
                self.lab.job(cell, Effort(1)).match()
            except InputError:
                continue
            cells.append((change, cell))
        return cells
