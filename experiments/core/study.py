"""What a question is given to work with."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from experiments.core.play_result import PlayResult
from experiments.core.session import Session
from experiments.core.thresholds import Thresholds
from sim.config.effort import Effort
from sim.config.settings import Settings
from sim.engine.estimates import amount
from sim.engine.tally import FLIPS
from sim.errors import InputError

DEPTHS = {"quick": 0.125, "normal": 1.0, "thorough": 8.0}  # times the games that questions ask for

PILOT_GAMES = 24
USUAL_FLIPS = 700  # in a game at the real table; where there are more, fewer games are played


@dataclass(frozen=True)
class Study:
    """A session, the rules in question, and how hard and how strictly to judge them."""

    session: Session
    settings: Settings  # the user's, or the defaults
    depth: str = "normal"
    thresholds: Thresholds = field(default_factory=Thresholds)
    fixed_effort: Effort | None = None  # from --games or --precision
    tables: int | None = None  # buyers' tables, from --tables
    known: dict[str, Any] = field(default_factory=dict)  # work that two questions share

    def effort(self, games: int) -> Effort:
        """The effort for a cell that deserves `games` games at normal depth."""
        return self.fixed_effort or Effort(max(round(games * DEPTHS[self.depth]), 100))

    def play(self, cells: Sequence[Settings], games: int, ranges: bool = True) -> list[PlayResult]:
        """Without `ranges`, measured inputs are taken at their best estimates."""
        session = self.session if ranges else replace(self.session, draws=0)
        effort = self.effort(games)
        if self.fixed_effort:
            return session.play_all(cells, effort)
        return session.play_all(cells, affordable(session, cells, effort))

    def fresh(self, purpose: str) -> "Study":
        """The same study on games that it has not yet seen."""
        return replace(self, session=self.session.fresh(purpose))

    def stage(self, start: float, end: float, doing: str) -> "Study":
        return replace(self, session=self.session.stage(start, end, doing))

    def parts(self, count: int) -> list["Study"]:
        """Stages of equal size."""
        return [self.stage(n / count, (n + 1) / count, "") for n in range(count)]

    def possible(
        self,
        changes: Iterable[Mapping[str, object]],
        base: Settings | None = None,
        keep_personal: bool = False,
    ) -> list[tuple[Mapping[str, object], Settings]]:
        """Each change with its settings, less those that the user's own settings rule out."""
        cells = []
        for change in changes:
            try:
                cell = (base or self.settings).changed(
                    change, () if keep_personal else change.keys()
                )
                self.session.match(cell)
            except InputError:
                continue
            cells.append((change, cell))
        return cells


def affordable(session: Session, cells: Sequence[Settings], effort: Effort) -> list[Effort]:
    """Rules whose games drag on get fewer of them, and a wider interval that says so."""
    if not cells or cells[0].game.name != "countermand":
        return [effort] * len(cells)
    flips = [amount(pilot, FLIPS).mean for pilot in session.tallies(cells, Effort(PILOT_GAMES))]
    shares = [min(USUAL_FLIPS / max(each, 1), 1) for each in flips]
    return [Effort(max(round(effort.most_games * share), 100)) for share in shares]
