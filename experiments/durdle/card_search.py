"""The search for Quick & Durdle's numbers: both sides of the card, and the starting life.

Each candidate's duel is solved exactly, so there is no noise and nothing to measure again. The
search looks for the most varied best play. `advise` then judges its finalists at every table size.
"""

import contextlib
import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import combinations
from typing import Any, NamedTuple

from experiments.core.measures import amount, measures_of
from experiments.core.thresholds import Thresholds
from experiments.core.wording import listed, plural
from experiments.durdle.solution import named
from sim.config.annotations import KEEP
from sim.config.settings import Settings
from sim.durdle.rules import Rules, damage_table
from sim.durdle.settings import starting_lives
from sim.durdle.solvers.duel import PROOF, DuelRules, duel_game, solve_duel
from sim.durdle.solvers.duel_analysis import Usage, can_stall, duel_usage, optimal_ranges
from sim.errors import BeyondSolverError, InputError

DIGITS = range(1, 10)
SIZES = range(3, 7)  # numbers a side
LIFE_STEPS = (-2, -1, 1, 2, 4)
FINALISTS = 4
# Work is positions x memories x pairs of moves. Counting it keeps the search repeatable.
WORK = 12_000_000
OVERHEAD = 10_000  # the work that a candidate costs besides its solving
SHARE_FOR_ALIKE_SIDES = 0.7  # of the work


class Card(NamedTuple):
    quick: tuple[int, ...]
    durdle: tuple[int, ...]
    life: int

    @classmethod
    def of(cls, duel: Settings) -> "Card":
        return cls(duel["quick"], duel["durdle"], duel["life"])


@dataclass(frozen=True)
class CardReview:
    """What best play in a duel makes of one card."""

    settings: Settings = field(repr=False)
    usage: Usage
    changes: dict[str, Any] = field(default_factory=dict)  # from the designer's card

    @property
    def use(self) -> dict[str, float]:
        """Each move's share of all the moves of a game, by one optimal mix."""
        return named(self.settings, self.usage.shares)

    @property
    def variety(self) -> float:
        return self.usage.variety

    @property
    def matches(self) -> float:
        return self.usage.matches

    @cached_property
    def stalemate(self) -> bool:
        """Whether some best play never ends. Where nobody need attack, any move is as good."""
        return can_stall(solve_duel(self.settings), *starting_lives(self.settings))

    def dead(self, live: float) -> list[str]:
        """The moves to which no optimal mix gives a share of `live`, at any lives."""
        most_use = optimal_ranges(solve_duel(self.settings)).most_use
        return [move for move, use in most_use.items() if use < live or use == 0]


def review(settings: Settings) -> CardReview:
    """Raises BeyondSolverError."""
    duel = settings.seating(2)
    return CardReview(duel, duel_usage(duel))


def live_numbers(settings: Settings, live: float) -> int:
    """Moves that best play can use at least this often. In a stalemate none earns its place."""
    try:
        found = review(settings)
    except BeyondSolverError as refusal:
        raise BeyondSolverError(
            f"{refusal} Live numbers need a solved duel, so leave out that rule or that goal."
        ) from None
    return 0 if found.stalemate else len(found.use) - len(found.dead(live))


@dataclass(frozen=True)
class CardSearch:
    own: CardReview
    best: list[CardReview]  # of each size of card, the most varied first; all beat `own`
    tried: int

    def in_words(self, thresholds: Thresholds) -> str:
        """Empty if `keep` left nothing to try."""
        if not self.tried:
            return ""
        among = f"Of {plural(self.tried, 'other card')} and starting lives, solved for two players,"
        own = amount(self.own.variety, "moves")
        if not self.best:
            return f"{among} none gives more varied play than yours, which comes down to {own}."
        best, card = self.best[0], Card.of(self.best[0].settings)
        sides = f"Quick {listed(card.quick)}, Durdle {listed(card.durdle)}"
        if card.quick == card.durdle:
            sides = f"{listed(card.quick)} on both sides"
        found = (
            f"{among} the most varied has {sides}, with {card.life} life. Best play then comes "
            f"down to {amount(best.variety, 'moves')}, against {own} on yours."
        )
        check = measures_of("durdle")["variety"].check
        assert check
        needed = check.band(thresholds, self.own.settings)[0]
        if best.variety < needed:
            found += f" A card as full as yours needs {needed:g}."
        return found


@lru_cache(maxsize=4)
def search_cards(settings: Settings, depth: float = 1.0) -> CardSearch:
    """First every card whose sides are alike, then hill climbing from the best and from the own.

    A climb changes one number, on either side or both, or the life. Raises BeyondSolverError.
    """
    own = review(settings)
    trial = _Trial(own.settings, WORK * depth * SHARE_FOR_ALIKE_SIDES)
    own_card = Card.of(own.settings)
    alike = [side for size in SIZES for side in combinations(DIGITS, size)]
    random.Random(0).shuffle(alike)  # so that a search cut short has some of every size
    trial.try_all(Card(side, side, 0) for side in alike)

    trial.work_left += WORK * depth * (1 - SHARE_FOR_ALIKE_SIDES)
    for card in [own_card, *trial.best_of_each_size()]:
        while nearby := trial.try_all(_one_change_from(card)):
            best = max(nearby, key=trial.merit)
            if card in trial.reviews and trial.merit(best) <= trial.merit(card):
                break
            card = best

    best_cards = [trial.reviews[card] for card in trial.best_of_each_size()]
    better = [each for each in best_cards if own.stalemate or each.variety > own.variety + PROOF]
    finalists = [each for each in better if each.changes and not each.stalemate]
    return CardSearch(own, finalists[:FINALISTS], len(trial.reviews.keys() - {own_card}))


def _one_change_from(card: Card) -> Iterator[Card]:
    for step in LIFE_STEPS:
        yield card._replace(life=card.life + step)
    for number in sorted({*DIGITS, *card.quick, *card.durdle}):
        quick, durdle = (tuple(sorted(set(side) ^ {number})) for side in (card.quick, card.durdle))
        for sides in ((quick, durdle), (quick, card.durdle), (card.quick, durdle)):
            if min(map(len, sides)) >= SIZES[0]:
                yield Card(*sides, card.life)


@dataclass
class _Trial:
    """Reviews cards under the rules of `duel`, until the work runs out."""

    duel: Settings
    work_left: float
    reviews: dict[Card, CardReview] = field(default_factory=dict)

    def try_all(self, cards: Iterable[Card]) -> list[Card]:
        """Those that could be reviewed, as they were played."""
        played = []
        for card in cards:
            if self.work_left <= 0:
                break
            with contextlib.suppress(InputError):  # beyond the solver, or the user's formulas
                played.append(self._try(card))
        return played

    def merit(self, card: Card) -> tuple[bool, float, int]:
        """Higher is better: games end, play is varied, and no number is printed for nothing."""
        usage = self.reviews[card].usage
        return usage.endless <= PROOF, round(usage.variety, 3), -len(usage.plays)

    def best_of_each_size(self) -> list[Card]:
        by_size: dict[int, Card] = {}
        for card in sorted(self.reviews, key=self.merit, reverse=True):
            by_size.setdefault(len(card.quick), card)
        return list(by_size.values())

    def _try(self, card: Card) -> Card:
        """It keeps what the designer keeps, and gets enough life to survive any one attack."""
        own = Card.of(self.duel)._asdict()
        kept = {key: own[key] for key in self.duel.annotations.get(KEEP, ()) if key in own}
        card = card._replace(**kept)
        if "life" not in kept:
            rules = Rules.of(self.duel)._replace(quick=card.quick, durdle=card.durdle)
            card = card._replace(life=max(card.life, int(damage_table(rules).max()) + 1))
        if card not in self.reviews:
            changes = {key: new for key, new in card._asdict().items() if new != own[key]}
            settings = self.duel.for_all(changes)
            game = duel_game(DuelRules.of(settings))
            self.work_left -= OVERHEAD + card.life**2 * game.following.size
            self.reviews[card] = CardReview(settings, duel_usage(settings), changes)
        return card
