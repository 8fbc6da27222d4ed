"""The search for a Quick & Durdle card and a starting life."""

import contextlib
import math
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

from experiments.core.play_result import PlayResult
from experiments.core.session import Study
from sim.config.effort import Effort
from sim.config.settings import Settings
from sim.durdle.settings import MAX_LIFE, clashes
from sim.durdle.solvers.duel import solve_duel
from sim.durdle.solvers.duel_analysis import can_stall, duel_usage, optimal_ranges
from sim.durdle.solvers.duel_game import DuelRules, duel_game, starting_lives
from sim.engine.tally import UNFINISHED
from sim.errors import BeyondSolverError, InputError
from strategies.durdle.by_the_book import ByTheBook

LIVES = (1, 2, 3, 5, 8, 10, 12, 15, 20, 25, 30, 40, 50)  # round numbers, for Quicks up to about 5
AIM = 0.5  # "a few minutes", as a share of the longest that a typical game may take
DECISIONS = 4_000  # games x players, for each life at each table
TABLE_DECISIONS = 24_000  # the same, for a figure that is quoted
TRIAL_GAMES = 50  # a script shows only in play whether it keeps to the card


@dataclass(frozen=True)
class Ladder:
    """How long games take at each of a range of starting lives."""

    results: dict[int, dict[int, PlayResult]]  # [life][players]
    longest: float  # minutes

    def fits(self, life: int) -> bool:
        """Whether a typical game is short enough at every table."""
        medians = [result.minutes.median for result in self.results[life].values()]
        return all(median is not None and median <= self.longest for median in medians)

    def best_life(self, tables: Sequence[int]) -> int:
        """Not too long at any of these tables, and then the least far from the aim at any."""

        def miss(life: int) -> tuple[bool, float]:
            medians = [self.results[life][players].minutes.median for players in tables]
            if None in medians:
                return True, math.inf
            ratios = [max(median or 0, 1e-9) / max(self.longest, 1e-9) for median in medians]
            return max(ratios) > 1, max(abs(math.log(ratio / AIM)) for ratio in ratios)

        return min(self.results, key=miss)


def tables_of(settings: Settings, sizes: Iterable[int]) -> dict[int, Settings]:
    """The rules at each size, but for those at which a formula leaves the players no life."""
    tables = {}
    for players in sorted(sizes):
        with contextlib.suppress(InputError):
            tables[players] = settings.seating(players)
    return tables


def whole_table(study: Study, table: Settings) -> PlayResult:
    """Every question times a table on these games, so that its length has one value."""
    return study.play([table], max(TABLE_DECISIONS // table.players, 1))[0]


def ladder(study: Study, settings: Settings, tables: Sequence[int]) -> Ladder:
    scale = max(round(settings["quick"][-1] / 5), 1)
    lives = sorted({min(life * scale, MAX_LIFE) for life in LIVES})
    results: dict[int, dict[int, PlayResult]] = {life: {} for life in lives}
    for players in tables:
        cells = [settings.seating(players).for_all({"life": life}) for life in lives]
        played = study.play(cells, DECISIONS // players, ranges=False)
        for life, result in zip(lives, played, strict=True):
            results[life][players] = result
        table = settings.seating(players)
        life = table["life"]
        if life in results and all(table.of(seat, "life") == life for seat in range(players)):
            results[life][players] = whole_table(study, table)
    return Ladder(results, study.thresholds.durdle_minutes)


def with_timing_players(study: Study, settings: Settings) -> Settings:
    """The user's own players, or else `random` ones. Theirs may not know the card, may never end
    a game, or may need a solve for every life at every table.
    """
    given = {settings.of(seat, "strategy") for seat in range(settings.players)}
    strategies = [study.session.cast.strategy("durdle", strategy) for strategy in given]
    if not any(isinstance(strategy, ByTheBook) for strategy in strategies):
        with contextlib.suppress(InputError):
            trial = study.session.tallies([settings], Effort(TRIAL_GAMES))[0]
            if trial.outcomes[UNFINISHED] < TRIAL_GAMES / 2:
                return settings
    return settings.for_all({"strategy": "random"})


# The search for a Quick & Durdle card, or one house rule, under which best play uses every number.
#
# Each candidate's duel is solved exactly, so there is no noise and nothing to measure again. A
# stalemate does not count as a cure: where nobody need attack, every move is as good as any other.

Changes = Mapping[str, Any]

SIDES = ("quick", "durdle")
SIZES = range(2, 7)  # numbers a side
DIGITS = range(1, 10)
HIGHEST_SWAP = 12
MOST_HITS = 3  # a candidate is solved for at most so many times its highest Quick in life
MOST_AMOUNTS = 6  # tried for one house rule
# Work is positions x memories x pairs of moves. Counting it keeps the search repeatable.
CARD_WORK = 15_000_000
RULE_WORK = 30_000_000


@dataclass(frozen=True)
class CardReview:
    """What best play in a duel makes of one candidate."""

    changes: Changes
    settings: Settings = field(repr=False)
    most_use: dict[str, float]  # by any optimal mix, at any lives
    dead: list[str]
    stalemate: bool

    @property
    def cured(self) -> bool:
        return not self.dead and not self.stalemate

    @property
    def alive(self) -> int:
        return len(self.most_use) - len(self.dead)

    @property
    def flaws(self) -> tuple[bool, int, float]:
        """Lower is better."""
        return self.stalemate, len(self.dead), -min(self.most_use.values())

    def usual_use(self) -> dict[str, float] | None:
        """Each move's share of all the moves of a game, by one optimal mix. None if it stalls."""
        if self.stalemate:
            return None
        return dict(zip(self.most_use, duel_usage(self.settings).shares.tolist(), strict=True))


def review(settings: Settings, changes: Changes, live: float) -> CardReview:
    settings = settings.seating(2).for_all(changes)
    duel = solve_duel(settings)
    most_use = optimal_ranges(duel).most_use
    dead = [move for move, use in most_use.items() if use < live or use == 0]
    return CardReview(changes, settings, most_use, dead, can_stall(duel, *starting_lives(settings)))


def live_numbers(settings: Settings, live: float) -> int:
    """Moves that best play uses at least this often. In a stalemate none earns its place."""
    try:
        found = review(settings, {}, live)
    except BeyondSolverError as refusal:
        raise BeyondSolverError(
            f"{refusal} Live numbers need a solved duel, so leave out that rule or that goal."
        ) from None
    return 0 if found.stalemate else found.alive


def small_changes(settings: Settings) -> list[Changes]:
    """Every other reading that a duel can tell apart, and each house rule at a few strengths."""
    quick, declared = settings["quick"], settings.game.declared
    amounts = range(1, max(quick[-1], MOST_AMOUNTS - 1) + 1)
    values: dict[str, Iterable[object]] = {
        "low_match_bonus": [None, *_thinned([n for n in amounts if n <= 100])],
        "high_cost": [None, *_thinned(quick[1:])],
        "upset": [None, *_thinned(amounts)],
        **{key: declared[key].options for key in ("better_quick", "lower_quick", "match")},
        "stall_rounds": [None, 1, 3],
        "no_repeat": [False, True],
    }
    free = [key for key in values if not clashes(settings, key)]
    return [{key: value} for key in free for value in values[key] if value != settings[key]]


def rule_sheet(settings: Settings, changes: Changes) -> str:
    declared = settings.game.declared
    return " ".join(
        declared[key].sentence(value) or f"Drop the {key} rule." for key, value in changes.items()
    )


def search_rules(settings: Settings, live: float, depth: float = 1.0) -> list[CardReview]:
    """The small changes, best first. Those that look like cures are solved at the true lives."""
    reviewer = _Reviewer(settings, live, RULE_WORK * depth)
    reviewer.try_all(small_changes(settings))
    ranked = sorted(reviewer.reviews.values(), key=lambda each: each.flaws)
    for place, screened in enumerate(ranked):
        with contextlib.suppress(BeyondSolverError):
            ranked[place] = review(settings, screened.changes, live)
        if not screened.cured:
            break
    return sorted(ranked, key=lambda each: each.flaws)


def search_cards(own: CardReview, live: float, depth: float = 1.0) -> list[CardReview]:
    """Other numbers under the same rules, best first.

    First the own card less its dead numbers, then digits that are the same on both sides. What
    work is left goes to cards of the own size whose sides differ, by one swap at a time.
    """
    work = CARD_WORK * depth
    reviewer = _Reviewer(own.settings, live, 0.7 * work)
    trimmed = own
    while (card := _less_dead(trimmed)) and (found := reviewer.try_all([card])):
        trimmed = found[0]
    alike = [dict.fromkeys(SIDES, side) for size in SIZES for side in combinations(DIGITS, size)]
    random.Random(0).shuffle(alike)  # so that a search cut short has some of every size
    reviewer.try_all(alike)

    reviewer.work_left += 0.3 * work
    starts = [own, *(each for each in reviewer.reviews.values() if size_of(each) == size_of(own))]
    best = min(starts, key=lambda each: each.flaws)
    while nearby := [r for r in reviewer.try_all(_swaps(best.settings)) if r.flaws < best.flaws]:
        best = min(nearby, key=lambda each: each.flaws)
    return sorted(reviewer.reviews.values(), key=lambda each: each.flaws)


def size_of(card: CardReview) -> tuple[int, int]:
    return len(card.settings["quick"]), len(card.settings["durdle"])


@dataclass
class _Reviewer:
    """Reviews candidates until the work runs out, at a life in proportion to their numbers."""

    settings: Settings
    live: float
    work_left: float
    reviews: dict[str, CardReview] = field(default_factory=dict)

    def try_all(self, candidates: Iterable[Changes]) -> list[CardReview]:
        """The reviews of those that are new."""
        known = len(self.reviews)
        hits = min(max(starting_lives(self.settings)) / self.settings["quick"][-1], MOST_HITS)
        for changes in candidates:
            if self.work_left <= 0:
                break
            if repr(changes) not in self.reviews:
                life = max(round(hits * changes.get("quick", self.settings["quick"])[-1]), 1)
                with contextlib.suppress(BeyondSolverError):
                    self._try(self.settings.for_all({"life": life}), changes)
        return list(self.reviews.values())[known:]

    def _try(self, settings: Settings, changes: Changes) -> None:
        rules = DuelRules.of(settings.changed(changes))
        self.work_left -= rules.life**2 * duel_game(rules).following.size
        self.reviews[repr(changes)] = review(settings, changes, self.live)


def _less_dead(card: CardReview) -> Changes | None:
    """The card without its dead numbers; None if it has none, or a side would be empty."""
    kept = {
        side: tuple(n for n in card.settings[side] if f"{side[0].upper()}{n}" not in card.dead)
        for side in SIDES
    }
    return kept if card.dead and all(kept.values()) else None


def _swaps(settings: Settings) -> Iterator[Changes]:
    """Each card that differs by one number on one side."""
    card = {side: settings[side] for side in SIDES}
    for new in range(1, HIGHEST_SWAP + 1):
        for side, numbers in card.items():
            if new in numbers:
                continue
            for old in numbers:
                yield card | {side: tuple(sorted({*numbers, new} - {old}))}


def _thinned(values: Sequence[int]) -> Sequence[int]:
    """At most MOST_AMOUNTS of them, evenly spread."""
    return values[:: math.ceil(len(values) / MOST_AMOUNTS) or 1]
