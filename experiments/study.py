"""What a question is given to work with."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from experiments.lab import Lab
from experiments.results import PlayResult
from experiments.thresholds import Thresholds
from sim.effort import Effort
from sim.errors import InputError
from sim.estimates import amount
from sim.settings import Settings
from sim.tally import FLIPS

DEPTHS = {"quick": 0.125, "normal": 1.0, "thorough": 8.0}  # times the games that questions ask for

PILOT_GAMES = 24
USUAL_FLIPS = 700  # in a game at the real table; where there are more, fewer games are played


@dataclass(frozen=True)
class Study:
    lab: Lab
    settings: Settings  # the user's, or the defaults
    depth: str = "normal"
    thresholds: Thresholds = field(default_factory=Thresholds)
    fixed_effort: Effort | None = None  # from --games or --precision
    known: dict[str, Any] = field(default_factory=dict)  # work that two questions share

    def effort(self, games: int) -> Effort:
        """The effort for a cell that deserves `games` games at normal depth."""
        return self.fixed_effort or Effort(max(round(games * DEPTHS[self.depth]), 100))

    def play(self, cells: Sequence[Settings], games: int, ranges: bool = True) -> list[PlayResult]:
        """Without `ranges`, measured inputs are taken at their best estimates."""
        lab = self.lab if ranges else replace(self.lab, draws=0)
        effort = self.effort(games)
        return lab.play_all(
            cells, [effort] * len(cells) if self.fixed_effort else affordable(lab, cells, effort)
        )

    def fresh(self, purpose: str) -> "Study":
        """The same study on games that it has not yet seen."""
        return replace(self, lab=self.lab.fresh(purpose))

    def possible(
        self,
        changes: Iterable[Mapping[str, Any]],
        base: Settings | None = None,
        keep_personal: bool = False,
    ) -> list[tuple[Mapping[str, Any], Settings]]:
        """Each change with its settings, less those that the user's own settings rule out."""
        cells = []
        for change in changes:
            try:
                cell = (base or self.settings).changed(
                    change, () if keep_personal else change.keys()
                )
                self.lab.match(cell)
            except InputError:
                continue
            cells.append((change, cell))
        return cells


def affordable(lab: Lab, cells: Sequence[Settings], effort: Effort) -> list[Effort]:
    """Rules whose games drag on get fewer of them, and a wider interval that says so."""
    if not cells or cells[0].game.name != "countermand":
        return [effort] * len(cells)
    flips = [amount(pilot, FLIPS).mean for pilot in lab.tallies(cells, Effort(PILOT_GAMES))]
    shares = [min(USUAL_FLIPS / max(each, 1), 1) for each in flips]
    return [Effort(max(round(effort.most_games * share), 100)) for share in shares]
