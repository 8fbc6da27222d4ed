"""A session plays rule sets with one seed and runner. A study adds the rules and the effort."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from experiments.core.play_result import PlayResult, summarise
from experiments.core.thresholds import Thresholds
from sim.config.effort import Effort
from sim.config.settings import Settings
from sim.engine import budget, counting
from sim.engine.jobs import Job, Played
from sim.engine.runner import Interrupted, Runner
from sim.engine.tally import Tally
from sim.errors import InputError
from strategies.base import Strategy
from strategies.catalogue import Cast

GivenStrategy = str | type[Strategy] | Strategy  # what a `strategy` setting holds

GAMES_APART = 10**14  # between one table's first game and the next table's
FEWEST_A_DRAW, MOST_A_DRAW = 200, 4_000  # games; with few, noise blurs a narrow range


@dataclass(frozen=True)
class Session:
    """Cells played in one session share their random numbers, game for game."""

    seed: int
    runner: Runner = field(default_factory=Runner)
    cast: Cast = field(default_factory=Cast)
    draws: int = 128  # of measured inputs, for plausible ranges; 0 for none

    def fresh(self, purpose: str) -> "Session":
        """A session whose games share nothing with this one's."""
        digest = hashlib.sha256(f"{self.seed} {purpose}".encode()).digest()
        return replace(self, seed=int.from_bytes(digest[:6]))

    def stage(self, start: float, end: float, doing: str) -> "Session":
        """The same session, whose progress fills only this part of the whole job's."""

        def progress(share: float, *_: object) -> None:
            self.runner.progress(start + share * (end - start), doing)

        return replace(self, runner=replace(self.runner, progress=progress))

    def job(self, settings: Settings, effort: Effort, first_game: int = 0) -> Job:
        return Job(settings, self.cast.plans(settings), self.seed, effort, first_game)

    def jobs_at(self, tables: Sequence[Settings], games: int | Sequence[int]) -> list[Job]:
        """A job for each table. `games` is one number for all, or a number for each.

        Each table has its own stretch of game numbers, the same under every rule set. So the
        tables' noise is independent, while two rule sets meet the same luck.
        """
        counts = [games] * len(tables) if isinstance(games, int) else games
        return [
            self.job(table, Effort(count), place * GAMES_APART)
            for place, (table, count) in enumerate(zip(tables, counts, strict=True))
        ]

    def affordable(self, cells: Sequence[Settings], games: int, usual_flips: float) -> list[int]:
        """`games` for each cell, or fewer where its games drag on for more flips than usual."""
        if not cells or cells[0].game.name != "countermand":
            return [games] * len(cells)
        jobs = [self.job(cell, Effort(games)) for cell in cells]
        return budget.affordable(self.runner, jobs, usual_flips)

    def match(self, settings: Settings) -> counting.Match:
        """The game made ready to run, which refuses a strategy that is faulty or forbidden."""
        return self.job(settings, Effort(1)).match()

    def tallies(
        self, cells: Sequence[Settings], effort: Effort, first_game: int = 0
    ) -> list[Tally]:
        return self.tallies_of([self.job(cell, effort, first_game) for cell in cells])

    def tallies_of(self, jobs: Sequence[Job]) -> list[Tally]:
        return [played.tally for played in self.runner.run(jobs)]

    def play(self, settings: Settings, effort: Effort) -> PlayResult:
        try:
            return self.play_all([settings], effort)[0]
        except Interrupted as stop:
            raise Interrupted(stop.gathered[0]) from None

    def play_all(
        self, cells: Sequence[Settings], effort: Effort | Sequence[Effort]
    ) -> list[PlayResult]:
        """After Ctrl-C, `Interrupted.gathered` holds a result, or None, for each cell."""
        efforts = [effort] * len(cells) if isinstance(effort, Effort) else effort
        results: list[PlayResult] = []
        summaries: dict[int, PlayResult] = {}

        def summary(index: int, played: Played) -> PlayResult:
            if index not in summaries:
                summaries[index] = self._summary(cells[index], played)
            return summaries[index]

        try:
            finished = self.runner.run(list(map(self.job, cells, efforts)), summary)
            results = [summary(index, played) for index, played in enumerate(finished)]
            for index, result in enumerate(results):
                results[index] = self.with_plausible_ranges(result)
        except Interrupted as stop:
            so_far: Sequence[PlayResult | None] = results
            if not results:
                so_far = [
                    self._summary(cell, played) if played else None
                    for cell, played in zip(cells, stop.gathered, strict=True)
                ]
            marked = [replace(each, interrupted=True) if each else None for each in so_far]
            raise Interrupted(marked) from None
        return results

    def replay(self, settings: Settings, game: int) -> Any:
        """Game `game`, from 0, as the game's own `Replay`."""
        return counting.replay(self.match(settings), self.seed, game)

    def _summary(self, settings: Settings, played: Played) -> PlayResult:
        return summarise(settings, self.seed, played.tally, played.seconds)

    def with_plausible_ranges(self, result: PlayResult) -> PlayResult:
        """The result with the uncertainty of its measured inputs, if it has any."""
        if not self.draws or not result.settings.measured:
            return result
        from experiments.core.plausible import draw_inputs, widen  # scipy is slow to import

        drawn = draw_inputs(result.settings, self.draws, self.seed)
        if not drawn:
            return result
        games = min(max(result.games // 16, FEWEST_A_DRAW), MOST_A_DRAW)
        return widen(result, self.tallies_of(self.jobs_at(drawn, games)), drawn)


DEPTHS = {"quick": 0.125, "normal": 1.0, "thorough": 8.0}  # times the games that questions ask for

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

    def efforts(self, cells: Sequence[Settings], games: int) -> list[Effort]:
        """That for each cell, cut where its games drag on, unless the user chose the effort."""
        if self.fixed_effort:
            return [self.fixed_effort] * len(cells)
        counts = self.session.affordable(cells, self.effort(games).most_games, USUAL_FLIPS)
        return [Effort(count) for count in counts]

    def play(self, cells: Sequence[Settings], games: int, ranges: bool = True) -> list[PlayResult]:
        """Without `ranges`, measured inputs are taken at their best estimates."""
        session = self.session if ranges else replace(self.session, draws=0)
        return session.play_all(cells, self.efforts(cells, games))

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
