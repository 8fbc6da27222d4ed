"""Play one rule set at buyers' tables, and read each measure at each of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from operator import add
from typing import NamedTuple

import numpy as np

from experiments.advice.buyers import draw_tables, table_sizes
from experiments.advice.passing import all_or_none, share_passing
from experiments.advice.results import ShareOfTables
from experiments.core.findings import Figure
from experiments.core.games import game_module
from experiments.core.goals import EVERY_CHECK, Goal, wanted
from experiments.core.measures import (
    ANYTHING,
    USUAL_FLIPS,
    Budget,
    Buyers,
    Check,
    Games,
    Lineup,
    Measure,
    at_most,
    gain_of,
    measures_of,
    play_at,
    share_won,
    unfinished,
)
from experiments.core.session import Session, Study
from experiments.core.wording import capitalised, in_100
from sim.config.annotations import BUYERS
from sim.config.settings import Settings
from sim.engine.budget import FEWEST_GAMES, successive_halving

FIRST_LOOK = 32  # tables; if each check passes or fails at all of them, the rest are not played
TRIAL_TABLES = 8  # at which rival strategies are tried
TRIAL_WORTH = 0.5  # the games in each round of that search, as a share of a first look's
OWN_TABLE_WORTH = 16  # buyers' tables, in games
NO_CHANCE = 0.1  # of an even share; one of the designer's own players who wins less has no game
PERCENTILES = (0.05, 0.5, 0.95)  # of the tables, at which a figure is reported
HARSH, HARSH_PERCENTILE = ".harsh", 0.8  # a measure at the worst table in 5

OWN_TABLE = Measure(
    "own_table", "faults", "the faults at your own table", "",
    check=Check("own_table", "It works at your own table", "it fails at your own table",
                lambda *_: at_most(0)),
)  # fmt: skip


class PlayerGroup(NamedTuple):
    """Tables that must pass by themselves, such as those of 4 casual players."""

    players: int
    kind: str

    def __str__(self) -> str:
        return f"{self.players} {self.kind} players"


@dataclass(frozen=True)
class Sample:
    """One measure's figure at each buyer's table, or a lone figure that holds at all of them."""

    goal: Goal  # the measure's pass line; anything, if it has none
    figures: list[Figure]
    group: PlayerGroup | None = None
    approximate: bool = False  # the players fell back from a solver
    detail: str = ""  # what else the designer should be told, as a sentence

    @property
    def measure(self) -> Measure:
        return self.goal.measure

    @cached_property
    def passes(self) -> ShareOfTables:
        if len(self.figures) == 1:
            return all_or_none(self.figures[0], self.goal.band)
        return share_passing(self.figures, self.goal.band)

    @cached_property
    def margins(self) -> list[float]:
        return [self.goal.margin(figure.value) for figure in self.figures]

    @property
    def mean_margin(self) -> float:
        return float(np.mean(self.margins))

    @property
    def games(self) -> int:
        return sum(figure.games or 0 for figure in self.figures)

    def percentile(self, share: float) -> float | None:
        """Over the tables. A length past the cap ranks last; any other gap is left out."""
        values = [figure.value for figure in self.figures if figure.value is not None]
        if self.measure.unit in ("minutes", "turns"):
            values += [math.inf] * (len(self.figures) - len(values))
        if not values:
            return None
        found = float(np.quantile(values, share, method="closest_observation"))
        return found if math.isfinite(found) else None


@dataclass
class Evidence:
    """All that was played to judge one rule set."""

    budget: Budget
    tables: list[Settings]
    wants: list[Goal] = field(default_factory=list)
    samples: list[Sample] = field(default_factory=list)  # a measure's smallest table comes first
    own: dict[str, Figure] = field(default_factory=dict)  # by measure, at the designer's table
    games: int = 0
    method: str = ""  # who played
    beyond_solver: bool = False  # sharp players fall back from a solver at some size of table

    def by_measure(self) -> dict[str, list[Sample]]:
        """Each measure's samples, one for each group of players."""
        grouped: dict[str, list[Sample]] = {}
        for sample in self.samples:
            grouped.setdefault(sample.measure.name, []).append(sample)
        return grouped

    def checks(self) -> dict[str, list[Sample]]:
        """The same for the measures that have a pass line, by the name of the check."""
        groups = self.by_measure().values()
        return {check.name: each for each in groups if (check := each[0].measure.check)}

    @property
    def middles(self) -> dict[str, float | None]:
        """By the name of a goal: each measure at the middle table, and each check's tables.

        A measure is that of the fewest players, unless a goal is wanted of it that is not about
        character. Then it is that of the group that is furthest from the goal. A harm that is
        `uneven` also has NAME.harsh.
        """
        samples = self.by_measure()
        found = {name: each[0].percentile(0.5) for name, each in samples.items()}
        for name, (sample, *_) in samples.items():
            if sample.measure.character and sample.measure.character.uneven:
                found[name + HARSH] = sample.percentile(HARSH_PERCENTILE)
        for goal in self.wants:
            if goal.name in samples and not goal.measure.character:
                groups = [sample.percentile(0.5) for sample in samples[goal.name]]
                found[goal.name] = max(groups, key=lambda v: (goal.miss(v), goal.margin(v)))
        passes = {
            BUYERS + name: min(sample.passes.value for sample in each)
            for name, each in self.checks().items()
        }
        return found | passes | {EVERY_CHECK: min(passes.values())}


def within(study: Study, budget: Budget) -> Budget:
    """The budget, cut to any smaller numbers of tables and games that the user asked for."""
    games = study.fixed_effort.most_games if study.fixed_effort else budget.games
    tables = study.tables or budget.tables
    return replace(budget, tables=min(budget.tables, tables), games=min(budget.games, games))


def examine(study: Study, settings: Settings, budget: Budget) -> Evidence:
    """Measure every check, the game's character, and whatever else the settings want."""
    game, session = game_module(settings.game.name, "measures"), study.session
    wants = wanted(settings)
    registry = measures_of(settings.game.name)
    measures = [m for m in registry.values() if m.is_judged or any(g.measure is m for g in wants)]
    tables = draw_tables(settings, budget.tables, session.seed)
    buyers = game.prepare(session.stage(0, 0.1, "Checking"), settings, tables, budget)
    evidence = Evidence(budget, tables, wants, games=buyers.played, method=buyers.method)
    evidence.beyond_solver = buyers.beyond_solver
    examiner = _Examiner(study, settings, buyers, evidence)

    by_lineup: dict[Lineup, list[Measure]] = {lineup: [] for lineup in game.PLAIN}
    for measure in measures:
        if measure.read:
            for lineup in [measure.lineup] if measure.lineup else game.PLAIN:
                by_lineup.setdefault(lineup, []).append(measure)
        else:
            examiner.work_out(measure)
    sizes = table_sizes(settings)
    sizes = [n for n in sizes if budget.sizes is None or n in (sizes[0], *budget.sizes)]
    runs = [(n, lineup) for n in sizes for lineup in by_lineup if n in lineup.sizes(sizes, budget)]
    stages = study.stage(0.1, 0.95, "Checking").parts(len(runs))
    for (size, lineup), stage in zip(runs, stages, strict=True):
        # Character is that of the fewest players, and is compared between rule sets.
        here = [
            measure
            for measure in by_lineup[lineup]
            if size >= measure.fewest_players and (size == sizes[0] or not _is_character(measure))
        ]
        in_full = size == sizes[0] and any(measure.character for measure in here)
        if here:
            examiner.at_buyers(stage.session, lineup, size, here, in_full)

    order = list(registry)
    evidence.samples.sort(key=lambda sample: order.index(sample.measure.name))
    if budget.own:
        examiner.at_own_table(session.stage(0.95, 1, "Checking"), measures)
    return evidence


def _seated(lineup: Lineup, tables: Sequence[Settings], size: int) -> list[Settings]:
    return lineup.seat(
        [table if table.players == size else table.seating(size) for table in tables]
    )


def _is_character(measure: Measure) -> bool:
    return bool(measure.character and not measure.check)


def _players_with_no_chance(games: Games) -> list[str]:
    """Where a strategy is all that a player has, one who was given a poor one deserves to lose."""
    settings, result = games.settings, games.result
    strategies = {settings.of(seat, "strategy") for seat in range(settings.players)}
    if len(strategies) > 1 and not result.first_player:
        return []
    shares = [share_won(games.tally, seat) for seat in range(settings.players)]
    return [
        f"player {seat + 1} wins {in_100(share.value or 0)}"
        for seat, share in enumerate(shares)
        if share.high is not None and share.high < NO_CHANCE / settings.players
    ]


def with_rival(table: Settings, strategy: str | None) -> Settings:
    return table.changed({"p1.strategy": strategy}) if strategy else table


def strongest_rival(
    session: Session, tables: Sequence[Settings], rivals: Sequence[str | None], games: Sequence[int]
) -> tuple[str | None, int]:
    """The strategy that does best for p1 at these tables, and the games that it took to find.

    In each round of successive halving, the rivals still in share each table's `games`.
    """
    played = 0

    def gains(left: list[str | None], round_number: int) -> list[float]:
        nonlocal played
        fresh = session.fresh(f"rivals {round_number}")
        counts = [math.ceil(count / len(left)) for count in games]
        seatings = ([with_rival(table, rival) for table in tables] for rival in left)
        tallies = fresh.tallies_of([j for each in seatings for j in fresh.jobs_at(each, counts)])
        played += sum(counts) * len(left)
        each = np.array([gain_of(tally).value for tally in tallies], float)
        return list(each.reshape(len(left), len(tables)).mean(axis=1))

    return successive_halving(rivals, gains, cut=4)[0], played


@dataclass
class _Examiner:
    """Plays lineups, and adds what they show to the evidence."""

    study: Study
    settings: Settings
    buyers: Buyers
    evidence: Evidence
    # The strongest rival that was found, by the lineup and the number of players.
    rivals: dict[tuple[Lineup, int], str | None] = field(default_factory=dict)

    def goal(self, measure: Measure) -> Goal:
        check = measure.check
        band = check.band(self.study.thresholds, self.settings) if check else ANYTHING
        return Goal(measure, *band)

    def work_out(self, measure: Measure) -> None:
        """A measure that follows from the rules alone."""
        value = measure.exact(self.study, self.settings) if measure.exact else None
        if value is not None:
            detail = measure.detail(self.settings)
            self.evidence.samples.append(Sample(self.goal(measure), [Figure(value)], detail=detail))
            if measure.character:
                self.evidence.own[measure.name] = Figure(value)

    def at_buyers(
        self, session: Session, lineup: Lineup, size: int, measures: list[Measure], in_full: bool
    ) -> None:
        """One lineup at one number of players. Unless `in_full`, a clear first look is enough."""
        tables = self.buyers.tables
        first = max(FIRST_LOOK, len(tables) // 4)
        seated = _seated(lineup, tables[:first], size)
        if not seated:
            return
        counts = [self._games(count, lineup, seated[0].players) for count in self.buyers.games]
        widely = self.evidence.budget.adapts and not all(map(self._has_failed, measures))
        rival = self._find_rival(session.stage(0, 0, ""), lineup, seated, counts, widely)
        played = self._play(session.stage(0, 0.25, ""), seated, rival, counts[:first])
        samples = self._samples(lineup, measures, played)
        asked = self.evidence.budget.fixed or self.study.tables
        if tables[first:] and (in_full or asked or not all(map(self._is_decided, samples))):
            later = session.fresh("later tables").stage(0.25, 1, "")
            played += self._play(
                later, _seated(lineup, tables[first:], size), rival, counts[first:]
            )
            samples = self._samples(lineup, measures, played)
        self.evidence.samples += samples

    def at_own_table(self, session: Session, measures: list[Measure]) -> None:
        """The designer's own players, and each lineup at the designer's table."""
        settings, budget = self.settings, self.evidence.budget
        count = budget.games
        if not budget.fixed:
            count = OWN_TABLE_WORTH * session.affordable([settings], count, USUAL_FLIPS)[0]
        judged = {sample.measure for sample in self.evidence.samples}
        played: dict[Lineup | None, list[Games]] = {}
        for measure in measures:
            lineup = measure.lineup
            if not measure.read or measure not in judged:
                continue
            if lineup not in played:
                played[lineup] = self._play_own(session, lineup, count)
            if played[lineup] and settings.players >= measure.fewest_players:
                self.evidence.own[measure.name] = measure.read(played[lineup][0])
        self.evidence.samples.append(self._own_players(played[None][0]))

    def _play_own(self, session: Session, lineup: Lineup | None, count: int) -> list[Games]:
        """Nothing for a lineup that no buyers' table of this size has played."""
        players = self.settings.players
        if lineup is None:
            return self._play(session, [self.settings], None, [self._games(count, None, players)])
        if (lineup, players) not in self.rivals:
            return []
        seated, rival = lineup.seat([self.settings]), self.rivals[lineup, players]
        return self._play(session, seated, rival, [self._games(count, lineup, players)])

    def _own_players(self, games: Games) -> Sample:
        """Whether the designer's own players can finish a game in time, and each has a chance."""
        faults: list[str] = []
        for name in ("unfinished", "minutes.median"):
            measure = measures_of(self.settings.game.name)[name]
            value = self.evidence.own[name].value
            if not faults and self.goal(measure).miss(value):
                faults.append(measure.in_words(value))
        faults += _players_with_no_chance(games)[:1]
        told = ", and ".join(faults) or "games end in good time"
        detail = capitalised(f"at your own table, with your own players, {told}.")
        figure = Figure(len(faults), games=games.tally.games, unfinished=unfinished(games.tally))
        return Sample(self.goal(OWN_TABLE), [figure], detail=detail)

    def _games(self, affordable: int, lineup: Lineup | None, players: int) -> int:
        """Fewer at a larger table, whose games take longer."""
        count = affordable
        if lineup and lineup.share < 1:
            count = max(round(count * lineup.share), min(count, 4 * FEWEST_GAMES))
        if self.evidence.budget.fixed:
            return count
        return max(2 * count // players, min(count, FEWEST_GAMES))

    def _find_rival(
        self,
        session: Session,
        lineup: Lineup,
        seated: list[Settings],
        counts: list[int],
        widely: bool,
    ) -> str | None:
        rival = None
        if lineup.rivals:
            places = list(range(min(len(seated), TRIAL_TABLES)))
            if key := lineup.easiest:
                places = [min(range(len(seated)), key=lambda place: seated[place][key])]
            worth = TRIAL_WORTH * min(len(seated), FIRST_LOOK) / len(places)
            rival, played = strongest_rival(
                session,
                [seated[place] for place in places],
                lineup.rivals(seated[0], widely),
                [math.ceil(worth * counts[place]) for place in places],
            )
            self.evidence.games += played
        self.rivals[lineup, seated[0].players] = rival
        return rival

    def _play(
        self, session: Session, tables: list[Settings], rival: str | None, counts: list[int]
    ) -> list[Games]:
        if not tables:
            return []
        played = play_at(session, [with_rival(table, rival) for table in tables], counts)
        self.evidence.games += sum(games.tally.games for games in played)
        return played

    def _samples(
        self, lineup: Lineup, measures: list[Measure], played: list[Games]
    ) -> list[Sample]:
        table = played[0].settings
        group = PlayerGroup(table.players, lineup.kind) if lineup.kind else None
        approximate, together = lineup.is_approximate(table), played
        if any(measure.pooled for measure in measures):
            together = [Games(table, reduce(add, (games.tally for games in played)))]
        return [
            Sample(
                self.goal(measure),
                list(map(measure.read, together if measure.pooled else played)),
                group,
                approximate,
                measure.detail(table),
            )
            for measure in measures
            if measure.read
        ]

    def _is_decided(self, sample: Sample) -> bool:
        """Whether more tables would tell nothing new.

        A check's first clear failure is played at every table, to find what is to blame.
        """
        passes, needed = sample.passes, self.study.thresholds.tables
        if not sample.measure.check or self._has_failed(sample.measure):
            return True
        return passes.value in (0, 1) and not passes.low < needed <= passes.high

    def _has_failed(self, measure: Measure) -> bool:
        """Beyond doubt, with some group of players."""
        earlier = (sample for sample in self.evidence.samples if sample.measure is measure)
        return any(sample.passes.high < self.study.thresholds.tables for sample in earlier)
