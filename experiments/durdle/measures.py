"""Quick & Durdle's measures, and the players that each of them needs."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, pairwise, product
from typing import ClassVar

import numpy as np

from experiments.advice.buyers import table_sizes
from experiments.core.findings import Figure
from experiments.core.measures import (
    Band,
    Budget,
    Buyers,
    Character,
    Check,
    Games,
    Lineup,
    Measure,
    at_least,
    at_most,
    field_of,
    gain_of,
    p1_share,
    shared_measures,
)
from experiments.core.play_result import STALL
from experiments.core.session import Session
from experiments.core.thresholds import Thresholds
from experiments.core.wording import players_of
from experiments.durdle.card_search import live_numbers
from sim.config.settings import Settings
from sim.config.values import Number
from sim.durdle.policy import Plan
from sim.durdle.rules import Rules, damage_table, hardest_quick, matches_table, move_name
from sim.durdle.solvers.duel_analysis import variety_of
from sim.durdle.solvers.solved_play import solved_play
from sim.durdle.solvers.trio import trio_coverage
from sim.engine.estimates import Z95, Rate, durdle_share, rate
from strategies.durdle import Optimal

FULL = Budget(tables=128, games=750)


def prepare(session: Session, settings: Settings, tables: list[Settings], budget: Budget) -> Buyers:
    """Each skill must be solved for, so a budget that does not adapt has only the least."""
    if not budget.adapts:
        skill = min(table["skill"] for table in tables)
        tables = [table.changed({"skill": skill}) for table in tables]
    method = (
        "Casual players pick better moves more often, and notice a habit. Sharp players use the "
        "best play found."
    )
    beyond_solver = False
    if table_sizes(settings)[-1] > 2:  # the solver for four builds on that for three
        trio = settings.seating(3)
        beyond_solver = not trio_coverage(trio).covers(trio)
    return Buyers(tables, [budget.games] * len(tables), method, beyond_solver=beyond_solver)


STRONG, WEAK = 0.8, 0.3  # the skills behind `skill_edge`
MOST_NUMBERS_A_SIDE = 6  # in brainless strategies; on a longer card, the two ends of each side


class Impatient(Optimal):
    """Plays as `optimal` does, but gives up a standoff after so many rounds, on average."""

    parameters: ClassVar = {"patience": Number(1, 1e6)}
    patience = 100.0

    def plan(self, settings: Settings, seat: int) -> Plan:
        return replace(super().plan(settings, seat), patience=self.patience)


def _seated(tables: Sequence[Settings], **players: object) -> list[Settings]:
    """Each patience must be solved for, so all the tables learn their play at the middle one."""
    patience = statistics.median_low(table["patience"] for table in tables)
    return [table.for_all(players | {"patience": patience}) for table in tables]


def _sharp(tables: Sequence[Settings]) -> list[Settings]:
    return _seated(tables, strategy="optimal")


def _sharp_duel(tables: Sequence[Settings]) -> list[Settings]:
    """Every game ends in a duel, even if buyers never begin with one."""
    return [table.changed({"life": table["life"]}).seating(2) for table in _sharp(tables)]


def _impatient(tables: Sequence[Settings]) -> list[Settings]:
    return [
        sharp.seating(3).changed({"strategy": Impatient(patience=table["patience"])})
        for sharp, table in zip(_sharp(tables), tables, strict=True)
    ]


def _strong_among_weak(tables: Sequence[Settings]) -> list[Settings]:
    weak = _seated(tables, strategy="human", skill=WEAK, adapt=0)
    return [table.changed({"p1.skill": STRONG}) for table in weak]


def _watchful(tables: Sequence[Settings]) -> list[Settings]:
    """Casual players in every seat, who answer each habit that they notice."""
    return _seated(tables, strategy="human", adapt=1)


def brainless_strategies(settings: Settings, every_pair: bool) -> list[str]:
    """Strategies that need no thought: one move, or a coin toss between two.

    Short of `every_pair`, the pairs are those that are strongest under the written rules. Under
    `no_repeat` there are only pairs, which then take turns.
    """
    rules, end = Rules.of(settings), MOST_NUMBERS_A_SIDE // 2
    sides = [rules.moves[: len(rules.quick)], rules.moves[len(rules.quick) :]]
    sides = [side if len(side) <= 2 * end else side[:end] + side[-end:] for side in sides]
    quicks, durdles = ([move_name(move) for move in side] for side in sides)
    pairs = [*pairwise(quicks), *product(quicks[-2:], durdles[-1:])]
    if every_pair:
        pairs = list(combinations(quicks + durdles, 2))
    tosses = [f"mix:{first}=0.5,{second}=0.5" for first, second in pairs]
    if settings["no_repeat"]:
        return tosses
    return [f"fixed:{move}" for move in quicks + durdles] + tosses


def _smallest(sizes: list[int], budget: Budget) -> list[int]:
    return sizes[:1]


def _all_if_adapting(sizes: list[int], budget: Budget) -> list[int]:
    return sizes if budget.adapts else sizes[:1]


def _fell_back(table: Settings) -> bool:
    return bool(solved_play(table).refusals)


CASUAL = Lineup(lambda tables: _seated(tables, strategy="human"), "casual", sizes=_all_if_adapting)
SHARP = Lineup(_sharp, "sharp", is_approximate=_fell_back)
SHARP_DUEL = Lineup(_sharp_duel, "sharp", share=0.25, sizes=_smallest, is_approximate=_fell_back)
IMPATIENT_TRIO = Lineup(_impatient, "sharp", sizes=lambda *_: [3], is_approximate=_fell_back)
UNEQUAL = Lineup(_strong_among_weak, "casual", share=0.25, sizes=_smallest)
WATCHFUL = Lineup(
    _watchful, "casual", sizes=_all_if_adapting, rivals=brainless_strategies, easiest="skill"
)
PLAIN = (CASUAL, SHARP)  # who plays at buyers' tables, for a measure that names no lineup

FULL_CARD = 10  # moves; a smaller card needs less variety, in proportion
PRACTICE_DOUBT = 0.05  # the share by which other practice games move the variety of learnt play


def _variety(games: Games) -> Figure:
    """The interval counts each game as a single move, so it errs wide."""
    played = games.tally.moves_played(len(Rules.of(games.settings).moves))
    shares = played[played > 0] / played.sum()
    variety = variety_of(shares)
    surprise = float(shares @ (np.log(shares) + math.log(variety)) ** 2)
    half = Z95 * variety * math.sqrt(surprise / games.tally.games)
    if solved_play(games.settings).practice:
        half = math.hypot(half, PRACTICE_DOUBT * variety)
    return games.estimate(variety, half)


def _enough_variety(thresholds: Thresholds, settings: Settings) -> Band:
    return at_least(thresholds.variety * min(len(Rules.of(settings).moves) / FULL_CARD, 1))


def _can_match(settings: Settings) -> bool:
    return bool(matches_table(Rules.of(settings)).any())


def _rarer_side(games: Games) -> Figure:
    """Without a match, the Durdle's numbers mean nothing, and that side counts as unused."""
    if not _can_match(games.settings):
        return Figure(0.0, style="share")
    share = durdle_share(games.tally)
    if share.value > 0.5:
        share = Rate(1 - share.value, 1 - share.high, 1 - share.low)
    return games.share(share)


def _low_quick_share(games: Games) -> Figure:
    """Quick 1 to 3, on a card of 1 to 5. As for variety, a game counts as a single move."""
    rules, count = Rules.of(games.settings), games.tally.games
    played = games.tally.moves_played(len(rules.moves))
    share = played[: (len(rules.quick) + 1) // 2].sum() / max(played.sum(), 1)
    near = rate(round(share * count), count)
    return games.share(near.shifted(float(share) - near.value))


def _below_least_life(thresholds: Thresholds, settings: Settings) -> Band:
    return at_most(min(settings.seating(size)["life"] for size in table_sizes(settings)) - 1)


def _fewer(before: float, after: float) -> float:
    """A fifth fewer is noticed, or a tenth of a match where there were hardly any."""
    return (before - after) / max(before / 5, 0.1)


# fmt: off
MEASURES = [
    *shared_measures("round", lambda t: t.durdle_minutes),
    Measure("stalled", "share", "the share of stalled games",
            f"{{}} go {STALL} rounds without damage", field_of("stalled"),
            check=Check("stalls", "It seldom stalls", "games stall",
                        lambda t, _: at_most(t.stalled))),
    Measure("abandoned", "share", "the share of abandoned games", "{} are abandoned in a standoff",
            field_of("unfinished"), IMPATIENT_TRIO,
            check=Check("abandoned", "Standoffs are rare", "three good players lock up",
                        lambda t, _: at_most(t.abandoned))),
    Measure("first_out_wait.mean", "minutes", "the wait of the first one out",
            "the first one out waits {}", field_of("first_out_wait"), aliases=("first_out_wait",),
            fewest_players=3,
            check=Check("wait", "The first one out is not kept waiting",
                        "the first one out waits too long", lambda t, _: at_most(t.wait))),
    Measure("first_out_wait.median", "minutes", "the typical wait of the first one out",
            "the first one out typically waits {}", field_of("first_out_wait", "median")),
    Measure("first_out_wait.p90", "minutes", "a long wait for the first one out",
            "in 1 game in 10 the first one out waits {}", field_of("first_out_wait", "p90")),
    Measure("variety", "moves", "the variety of good play", "play comes down to {}",
            _variety, SHARP, pooled=True,
            check=Check("variety", "Good play uses most of the card",
                        "good play uses little of the card", _enough_variety)),
    Measure("both_sides", "move_share", "the use of the rarer side of the card",
            "the rarer side of the card gets {}", _rarer_side, SHARP_DUEL, pooled=True,
            detail=lambda table: "" if _can_match(table) else
                "No Durdle can ever match a Quick, so that side counts as unused.",
            check=Check("both_sides", "Good play uses both sides",
                        "one side of the card is not worth playing",
                        lambda t, _: at_least(t.both_sides))),
    Measure("knockout", "life", "the hardest hit", "one attack can cost {}",
            exact=lambda study, settings: int(damage_table(Rules.of(settings)).max()),
            check=Check("knockout", "No one attack knocks a fresh player out",
                        "one attack can knock a fresh player out", _below_least_life)),
    Measure("brainless", "points", "the gain of a brainless strategy",
            "the best brainless strategy is worth {}", lambda games: gain_of(games.tally), WATCHFUL,
            detail=lambda table: f"It is that of {players_of(table['p1.strategy'])}.",
            check=Check("brainless", "No brainless strategy wins", "a brainless strategy wins",
                        lambda t, _: at_most(t.brainless))),
    Measure("matches", "matches", "the Quicks that a Durdle matches, in a game of good players",
            "a game between good players has {}", field_of("matches"), SHARP, pooled=True,
            character=Character(_fewer, lambda t, given: at_least(t.matches * given))),
    Measure("durdle_share", "move_share", "the Durdles among good players' moves",
            "good players Durdle in {}", lambda games: games.share(durdle_share(games.tally)),
            SHARP, pooled=True,
            # Best is a card whose two sides are used alike.
            character=Character(lambda was, now: (abs(now - 0.5) - abs(was - 0.5)) / 0.05)),
    Measure("hardest_quick", "times", "the most that a Quick deals", "the hardest Quick deals {}",
            exact=lambda study, settings: hardest_quick(Rules.of(settings)),
            character=Character(lambda before, after: max(after - max(before, 1), 0) / 0.15,
                                lambda t, given: at_most(max(t.hardest_quick, given)))),
    Measure("skill_edge", "share", "the wins of a skilled player among careless ones",
            "a skilled player among careless ones wins {}", p1_share, UNEQUAL, pooled=True,
            character=Character(lambda before, after: (before - after) / 0.03)),
    Measure("low_quick_share", "move_share", "the low Quicks among good players' moves",
            "good players choose a low Quick in {}", _low_quick_share, SHARP, pooled=True),
    Measure("live_numbers", "moves", "the moves that best play in a duel can use",
            "best play in a duel can use {}",
            exact=lambda study, settings: live_numbers(settings, study.thresholds.live)),
]
# fmt: on
