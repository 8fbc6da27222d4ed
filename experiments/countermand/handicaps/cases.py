"""What a shorter reach, a seat or one hand costs, and a handicap for each and for one real pair."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from experiments.advice.buyers import COIN, draw_tables
from experiments.core.findings import Figure
from experiments.core.study import Study
from experiments.core.variants import are_equals, by_lot, on_real_table
from experiments.countermand.across_tables import AcrossTables
from experiments.countermand.handicaps.aids import Changes, Sides
from experiments.countermand.handicaps.search import HandicapSearch, Seating, WeakerSide
from experiments.text.charting import of_decided
from sim.config.settings import Settings, split_key
from sim.errors import InputError

OWN_TABLE_GAMES = 2_000
SHORTER_BY = (10, 20)  # cm of reach; about twice as much of height
PAIR_CARE = 3  # a real pair has only its one row, so it gets a longer search
LEAST_REACH = 1  # cm
ABLE: Changes = {"hands": 2, "mobility": "walks"}


@dataclass(frozen=True)
class Remedy:
    """An aid that was tried for one handicap, and how it did."""

    sentence: str  # for players
    changes: Changes
    wins: Figure  # the weaker player's, at the designer's own table
    works: bool  # over all the tables of `across`
    across: WeakerSide
    helps: bool  # though it may fall short of even


@dataclass(frozen=True)
class Handicap:
    """The first move goes by lot, unless a remedy says otherwise."""

    name: str
    reach: float  # cm, at the designer's own table
    hands: int
    seated: bool
    wins: Figure  # the weaker player's, with no help, at the designer's own table
    needed: bool
    remedies: list[Remedy]  # those that work, shortest first; else the nearest one
    across: WeakerSide  # with no help: at buyers' tables, or for a real pair with buyers' coins
    shorter_by: float = 0  # cm of reach

    @property
    def offered(self) -> list[Remedy]:
        return [remedy for remedy in self.remedies if remedy.works]


class Disadvantage(NamedTuple):
    """p1's, against an otherwise equal p2."""

    shorter_by: int = 0
    seated: bool = False
    hands: int = 2

    @property
    def name(self) -> str:
        traits = {
            f"{self.shorter_by} cm less reach": self.shorter_by > 0,
            "seated": self.seated,
            "one hand": self.hands == 1,
        }
        return ", ".join(trait for trait, applies in traits.items() if applies)

    def at(self, table: Settings) -> Settings:
        reach = max(table.of(0, "reach") - self.shorter_by, LEAST_REACH)
        mobility = "seated" if self.seated else "walks"
        return table.changed({"p1.reach": reach, "p1.hands": self.hands, "p1.mobility": mobility})


DISADVANTAGES = (
    *(Disadvantage(cm) for cm in SHORTER_BY),
    *(Disadvantage(cm, seated=True) for cm in (0, *SHORTER_BY)),
    *(Disadvantage(cm, hands=1) for cm in (0, *SHORTER_BY)),
)


def handicaps(study: Study) -> list[Handicap]:
    """One for each disadvantage, judged at buyers' tables."""
    base = by_lot(on_real_table(study.settings)).for_all(ABLE)

    @cache
    def buyers(gap: float | None, count: int, seed: int) -> list[Settings]:
        rules = base if gap is None else _aided(base, {"table.gap": gap}, fits_furniture=False)
        return [table.for_all(ABLE) for table in draw_tables(rules, count, seed)]

    @cache
    def unequal(case: Disadvantage, gap: float | None, count: int, seed: int) -> list[Settings]:
        return [case.at(table) for table in buyers(gap, count, seed)]

    def seating(case: Disadvantage) -> Seating:
        # The gap goes first, since a buyer's furniture is drawn to hold the cards.
        return lambda changes, count, seed: [
            _aided(table, changes) for table in unequal(case, changes.get("table.gap"), count, seed)
        ]

    def search(case: Disadvantage, done: float) -> HandicapSearch:
        return HandicapSearch(study.stage(done, done, "Trying handicaps"), seating(case), Sides())

    equals = search(Disadvantage(), 0).unhelped()
    return [
        _handicap(
            search(case, n / len(DISADVANTAGES)), case.at(base), case.name, equals, case.shorter_by
        )
        for n, case in enumerate(DISADVANTAGES)
    ]


def pair_handicap(study: Study, names: Sequence[str] = ("p1", "p2")) -> Handicap | None:
    """For the designer's own two players at their own table, unless the settings make them alike.

    Its `name` is the weaker player's.
    """
    if are_equals(study.settings):
        return None
    pair = on_real_table(study.settings).changed({"first": "random"}, forget=["population"])
    equals = HandicapSearch(study, _with_buyers_coins(by_lot(pair)), Sides()).unhelped()
    seating = _with_buyers_coins(pair)
    unhelped = HandicapSearch(study.fresh("weaker"), seating, Sides()).unhelped()
    weaker = 0 if (unhelped.wins(0).value or 0) <= 0.5 else 1
    sides = Sides(weaker, names[weaker], names[1 - weaker])
    return _handicap(HandicapSearch(study, seating, sides, PAIR_CARE), pair, names[weaker], equals)


def spin_differently(settings: Settings) -> bool:
    """Then the coin is part of what tells the two apart, and no other is tried."""
    return any(split_key(key)[0] is not None and ".spin." in key for key in settings.given)


def _with_buyers_coins(pair: Settings) -> Seating:
    @cache
    def tables(count: int, seed: int) -> list[Settings]:
        if spin_differently(pair):
            return [pair] * count
        drawn = draw_tables(pair, count, seed)
        coins = [{key: table.given[key] for key in COIN if key in table.given} for table in drawn]
        return [pair.changed(coin, forget=COIN) for coin in coins]

    return lambda changes, count, seed: [_aided(table, changes) for table in tables(count, seed)]


def _aided(table: Settings, changes: Changes, fits_furniture: bool = True) -> Settings:
    replaced = ["table.width", "table.depth"] if "table.gap" in changes else []
    if not fits_furniture:
        replaced += ["furniture.width", "furniture.depth"]
    return table.changed(changes, forget=replaced)


def _handicap(
    search: HandicapSearch, own: Settings, name: str, equals: AcrossTables, shorter_by: float = 0
) -> Handicap:
    seat = search.sides.weaker

    def at_own_table(changes: Changes) -> Figure:
        try:
            cell = _aided(own, changes)
        except InputError:  # the aid does not fit the designer's furniture
            return Figure(None, style="share")
        [result] = search.study.play([cell], OWN_TABLE_GAMES, ranges=not changes)
        return of_decided(result, result.wins[seat])

    unhelped = search.unhelped()
    across = search.weaker_side(unhelped)
    tried = [] if across.even else search.remedies(own, unhelped, equals)
    remedies = [
        Remedy(
            each.aid.text,
            each.aid.changes,
            at_own_table(each.aid.changes),
            each.works,
            each.weaker,
            each.helps,
        )
        for each in tried
    ]
    return Handicap(
        name=name,
        reach=own.of(seat, "reach"),
        hands=own.of(seat, "hands"),
        seated=own.of(seat, "mobility") == "seated",
        wins=at_own_table({}),
        needed=not across.even,
        remedies=remedies,
        across=across,
        shorter_by=shorter_by,
    )
