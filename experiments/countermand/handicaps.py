"""What a shorter reach, a seat or one hand costs, and the search for a handicap for each.

A handicap is help that can be given with no clock or tape measure. Most of it changes how fast the
two flip, which is worth the same with any coin. A large head start is not: a long spin wins with it
at once, and a short one wastes it.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

from experiments.advice.buyers import COIN, draw_tables
from experiments.advice.results import ShareOfTables
from experiments.core.findings import Figure
from experiments.core.play_result import of_decided, value
from experiments.core.session import Study
from experiments.core.variants import are_equals, by_lot, on_real_table
from experiments.countermand.trials import AcrossTables, play_across
from sim.config.settings import Settings, split_key
from sim.config.values import typed
from sim.countermand.settings import smallest_play_area
from sim.countermand.text import gap_sentence
from sim.engine.estimates import Z95
from sim.errors import InputError

FINGER, ALMOST_TOUCHING = 2, 0.5  # cm between cards
MARGIN = 5  # cm of bare table round the cards, where they only just fit
HEAD_START = 1 / 13  # of the cards
# On which of their own turns the stronger player has one hand, from the least help to the most.
ONE_HANDED = {
    "flips with one hand on every sixth turn": "round = 6 * floor(round / 6)",
    "flips with one hand on every fourth turn": "round = 4 * floor(round / 4)",
    "flips with one hand on every third turn": "round = 3 * floor(round / 3)",
    "flips with one hand on every second turn": "round = 2 * floor(round / 2)",
    "may use both hands only on every third turn": "round > 3 * floor(round / 3)",
    "may use both hands only on every fourth turn": "round > 4 * floor(round / 4)",
    "may use both hands only on every sixth turn": "round > 6 * floor(round / 6)",
}

Changes = dict[str, str | float | None]  # as --set takes them


class Aid(NamedTuple):
    """Help for the weaker player, as the sheet says it and as settings."""

    sentences: tuple[str, ...]
    changes: Changes

    def plus(self, other: "Aid") -> "Aid":
        return Aid(self.sentences + other.sentences, self.changes | other.changes)

    def without(self, other: "Aid") -> "Aid":
        sentences = tuple(each for each in self.sentences if each not in other.sentences)
        return Aid(sentences, {k: v for k, v in self.changes.items() if k not in other.changes})

    @property
    def text(self) -> str:
        return " ".join(self.sentences)


NOTHING = Aid((), {})


class Sides(NamedTuple):
    """Who is helped, and what the sentences call the two."""

    weaker: int = 0
    helped: str = "You"
    opponent: str = "Your opponent"

    def first(self, start: int | None = None) -> str:
        """The sentence that gives the weaker player the first turn, and perhaps more cards."""
        goes, starts = ("go", "start") if self.helped == "You" else ("goes", "starts")
        ahead = f", and {starts} with {start} cards" if start else ""
        return f"{self.helped} {goes} first{ahead}."

    @property
    def seats(self) -> tuple[str, str]:
        """The weaker player's, and the stronger's."""
        return f"p{self.weaker + 1}", f"p{2 - self.weaker}"


def set_ups(settings: Settings, sides: Sides) -> list[Aid]:
    """Ways to lay out the game that take reach out of it, less what the rules do already."""
    walks, gap = settings.of(sides.weaker, "mobility") == "walks", settings["table.gap"] or math.inf

    def closer(new_gap: float, on_small_table: bool = False) -> Aid:
        aid = NOTHING
        if new_gap < gap:
            aid = Aid((gap_sentence(new_gap),), {"table.gap": new_gap})
        if on_small_table:
            width, depth = smallest_play_area(settings, min(gap, new_gap))
            small: Changes = {
                "furniture.shape": "rectangle",
                "furniture.width": round(width + 2 * MARGIN),
                "furniture.depth": round(depth + 2 * MARGIN),
            }
            aid = aid.plus(Aid(("Use a table that the cards only just fit on.",), small))
        return aid

    stance = NOTHING
    if walks and settings["stance"] == "seat":
        stance = Aid(("Stand wherever you like before each spin.",), {"stance": "free"})
    elif not walks and settings["stance"] == "free":
        stance = Aid(("Both of you play seated.",), {f"{sides.seats[1]}.mobility": "seated"})
    layouts = [closer(FINGER), closer(FINGER, on_small_table=True)]
    if not walks or settings.of(sides.weaker, "hands") == 1:  # the most that is in reach at once
        layouts.append(closer(ALMOST_TOUCHING, on_small_table=True))
    found = [NOTHING, *(layout.plus(stance) for layout in layouts)]
    return list({aid.sentences: aid for aid in found}.values())


def slow_opening(settings: Settings) -> Aid:
    """For rules under which a quicker table would let too many games end in their first turn."""
    hands = f"if(turn = 1, 1, {typed(settings['turn_hands'])})"
    return Aid(("Whoever goes first uses one hand on their first turn.",), {"turn_hands": hands})


def ladder(settings: Settings, sides: Sides, set_up: Aid, finely: bool = False) -> list[list[Aid]]:
    """Rungs of more and more help on top of `set_up`: a limit on hands, with the ways to begin."""
    weaker, stronger = sides.seats
    first = Aid((sides.first(),), {"first": weaker})

    def ahead(steps: int) -> Aid:
        start = settings["start"] + steps * max(round(HEAD_START * settings["cards"]), 1)
        return Aid((sides.first(start),), {"first": weaker, "start": start})

    rungs = [[set_up, set_up.plus(first), set_up.plus(ahead(1))]]
    if settings.of(1 - sides.weaker, "hands") == 1 or settings["turn_hands"] == 1:
        return rungs
    usual = set_up.changes.get("turn_hands", typed(settings["turn_hands"]))
    for words, rounds in ONE_HANDED.items():
        as_first = Aid(
            (f"{sides.opponent} goes first, and {words}.",),
            {"first": stronger, "turn_hands": f"if(turn < 2 * round and {rounds}, 1, {usual})"},
        )
        as_second = Aid(
            (f"{sides.opponent} {words}.",),
            {"turn_hands": f"if(turn = 2 * round and {rounds}, 1, {usual})"},
        )
        rungs.append([set_up.plus(as_first), set_up.plus(first).plus(as_second)])
        if finely:
            rungs[-1].append(set_up.plus(ahead(1)).plus(as_second))
    if settings.of(sides.weaker, "hands") == 2:
        one_hand = Aid((f"{sides.opponent} flips with one hand.",), {f"{stronger}.hands": 1})
    else:
        one_hand = Aid(("Both of you flip with one hand.",), {f"{stronger}.hands": 1})
        set_up = set_up.without(slow_opening(settings))
    one_hand = set_up.plus(one_hand)
    rungs.append([one_hand, one_hand.plus(first), one_hand.plus(ahead(1))])
    return [*rungs, [one_hand.plus(ahead(steps)) for steps in (2, 3)]]


SEARCH_TABLES, SEARCH_GAMES = 6, 480
TABLES, GAMES, OWN_TABLE_GAMES = 24, 3_600, 2_000
SHORTEST, EVENEST, MOST_OFFERED = 2, 2, 2  # finalists of each kind, and those that are kept
NEAR = 1.5  # times the `handicap` threshold: an aid that looks this near to even may be so
FAR_SHORT = 0.25  # after a rung that wins less than this, the next is not worth playing
MORE_UNFINISHED = 0.05  # than between equals

# From the changes, the number of tables and a seed: the two players at each table.
Seating = Callable[[Changes, int, int], list[Settings]]


@dataclass(frozen=True)
class WeakerSide:
    """How the weaker player does over many tables."""

    wins: Figure  # of decided games, at all the tables together
    holds: ShareOfTables  # where the game is within twice the `handicap` threshold of even
    first_turn_wins: Figure  # by either player
    even: bool  # within that threshold over all, and holding at enough of the tables


@dataclass(frozen=True)
class Remedy:
    """An aid that was tried for one handicap, and how it did."""

    sentence: str  # for players
    changes: Changes
    wins: Figure  # the weaker player's, at the designer's own table
    works: bool  # over all the tables of `across`
    across: WeakerSide
    helps: bool  # the game is nearer to even, seldom ends in one turn, and does not drag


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

    @property
    def nearest(self) -> Remedy | None:
        """The best that was found, where nothing evens the game at enough tables."""
        return None if self.offered else next((way for way in self.remedies if way.helps), None)


def too_few_games(study: Study) -> bool:
    """Whether a figure's interval fills more than half of the band that a handicap must hit."""
    return Z95 / 2 / math.sqrt(study.effort(GAMES).most_games) > study.thresholds.handicap / 2


def play_unhelped(study: Study, seating: Seating) -> AcrossTables:
    return play_across(study, [seating({}, TABLES, study.session.seed)], GAMES)[0]


@dataclass
class HandicapSearch:
    """For one kind of unequal pair, whom `seating` puts at each table."""

    study: Study
    seating: Seating
    sides: Sides
    care: int = 1  # multiplies the screening's tables and games, and the number of finalists

    def handicap(
        self, own: Settings, name: str, equals: AcrossTables, shorter_by: float = 0
    ) -> Handicap:
        """`own` is the pair at the designer's table, and `equals` the usual game."""
        seat, unhelped = self.sides.weaker, play_unhelped(self.study, self.seating)
        across = self.weaker_side(unhelped)
        return Handicap(
            name=name,
            reach=own.of(seat, "reach"),
            hands=own.of(seat, "hands"),
            seated=own.of(seat, "mobility") == "seated",
            wins=self.at_own_table(own, {}),
            needed=not across.even,
            remedies=[] if across.even else self.remedies(own, unhelped, equals),
            across=across,
            shorter_by=shorter_by,
        )

    def weaker_side(self, outcomes: AcrossTables) -> WeakerSide:
        thresholds, seat = self.study.thresholds, self.sides.weaker
        wins, holds = outcomes.wins(seat), outcomes.holds(seat, 2 * thresholds.handicap)
        near = wins.value is not None and abs(wins.value - 0.5) <= thresholds.handicap
        return WeakerSide(
            wins, holds, outcomes.first_turn_wins, near and holds.value >= thresholds.tables
        )

    def at_own_table(self, own: Settings, changes: Changes) -> Figure:
        """The weaker player's wins."""
        try:
            cell = _aided(own, changes)
        except InputError:  # the aid does not fit the designer's furniture
            return Figure(None, style="share")
        [result] = self.study.play([cell], OWN_TABLE_GAMES, ranges=not changes)
        return of_decided(result, result.wins[self.sides.weaker])

    def remedies(self, own: Settings, unhelped: AcrossTables, equals: AcrossTables) -> list[Remedy]:
        """Those that work, shortest first; or else the nearest."""
        seat, tried = self.sides.weaker, []
        working: list[Aid] = []
        for finalist in self._finalists(own, equals):
            # One that only adds to another is no choice.
            if any(set(aid.sentences) < set(finalist.sentences) for aid in working):
                continue
            for aid, outcomes in self._play(self.study, [finalist], TABLES, GAMES):
                across, off_even = self.weaker_side(outcomes), outcomes.off_even(seat)
                helps = off_even < unhelped.off_even(seat) and self._is_sound(outcomes, equals)
                wins, works = self.at_own_table(own, aid.changes), helps and across.even
                tried.append((off_even, Remedy(aid.text, aid.changes, wins, works, across, helps)))
                if works:
                    working.append(aid)
            if len(working) == MOST_OFFERED:
                break
        if working or not tried:
            return [remedy for _, remedy in tried if remedy.works]
        return [min(tried, key=lambda each: (not each[1].helps, each[0]))[1]]

    def _finalists(self, settings: Settings, equals: AcrossTables) -> list[Aid]:
        """The shortest few that look even, and those that look most even."""
        thresholds, seat = self.study.thresholds, self.sides.weaker
        screened = []
        for set_up in set_ups(settings, self.sides):
            # Closer cards about double first-turn wins.
            if set_up != NOTHING and 2 * value(equals.first_turn_wins) > thresholds.first_turn_wins:
                set_up = set_up.plus(slow_opening(settings))
            screened += self._climb(ladder(settings, self.sides, set_up, finely=self.care > 1))
        sound = [(aid, outcomes) for aid, outcomes in screened if self._is_sound(outcomes, equals)]
        ranked = sorted(sound or screened, key=lambda each: each[1].off_even(seat))
        near = [
            aid for aid, outcomes in ranked if outcomes.off_even(seat) < NEAR * thresholds.handicap
        ]
        finalists = sorted(near, key=_length)[: self.care * SHORTEST]
        finalists += [aid for aid, _ in ranked[: self.care * EVENEST] if aid not in finalists]
        return sorted(finalists, key=_length)

    def _climb(self, rungs: list[list[Aid]]) -> list[tuple[Aid, AcrossTables]]:
        """Up to the rung that gives too much help, on games that the finalists will not see."""
        study = self.study.fresh("handicaps")
        screened, place = [], 0
        while place < len(rungs):
            aids = [aid for aid in rungs[place] if aid != NOTHING]
            played = self._play(study, aids, self.care * SEARCH_TABLES, self.care * SEARCH_GAMES)
            screened += played
            shares = [outcomes.wins(self.sides.weaker).value or 0 for _, outcomes in played]
            if shares and min(shares) > 0.5:
                break
            far_short = max(shares, default=0) < FAR_SHORT and place + 3 < len(rungs)
            place += 2 if far_short else 1
        return screened

    def _is_sound(self, outcomes: AcrossTables, equals: AcrossTables) -> bool:
        """Whether first-turn wins and unfinished games are not much commoner than usual."""
        most = max(self.study.thresholds.first_turn_wins, value(equals.first_turn_wins))
        lottery = value(outcomes.first_turn_wins) > most
        return not lottery and outcomes.unfinished <= equals.unfinished + MORE_UNFINISHED

    def _play(
        self, study: Study, aids: Iterable[Aid], tables: int, games: int
    ) -> list[tuple[Aid, AcrossTables]]:
        possible = []
        for aid in aids:
            try:
                possible.append((aid, self.seating(aid.changes, tables, study.session.seed)))
            except InputError:  # the user's own rules forbid it, as a drawn grid does a head start
                continue
        played = play_across(study, [cells for _, cells in possible], games)
        return [(aid, outcomes) for (aid, _), outcomes in zip(possible, played, strict=True)]


def _length(aid: Aid) -> int:
    return len(aid.text)


SHORTER_BY = (10, 20)  # cm of reach: one hand's width, and two
PAIR_CARE = 3  # a real pair has only its one row, so it gets a longer search
LEAST_REACH = 1  # cm
ABLE: Changes = {"hands": 2, "mobility": "walks"}
PLAY_AREA = ("table.width", "table.depth")
SIZES = (*PLAY_AREA, "furniture.width", "furniture.depth")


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
        rules = base if gap is None else base.changed({"table.gap": gap}, forget=SIZES)
        return [table.for_all(ABLE) for table in draw_tables(rules, count, seed)]

    @cache
    def unequal(case: Disadvantage, gap: float | None, count: int, seed: int) -> list[Settings]:
        return [case.at(table) for table in buyers(gap, count, seed)]

    def seating(case: Disadvantage, changes: Changes, count: int, seed: int) -> list[Settings]:
        # The gap goes first, since a buyer's furniture is drawn to hold the cards.
        tables = unequal(case, changes.get("table.gap"), count, seed)
        return [_aided(table, changes) for table in tables]

    equals = play_unhelped(study.stage(0, 0, "Trying handicaps"), partial(seating, Disadvantage()))
    found = []
    for step, case in enumerate(DISADVANTAGES):
        done = step / len(DISADVANTAGES)
        stage = study.stage(done, done, "Trying handicaps")
        search = HandicapSearch(stage, partial(seating, case), Sides())
        found.append(search.handicap(case.at(base), case.name, equals, case.shorter_by))
    return found


def pair_handicap(study: Study, names: Sequence[str] = ("p1", "p2")) -> Handicap | None:
    """For the designer's own two players at their own table, unless the settings make them alike.

    Its `name` is the weaker player's.
    """
    if are_equals(study.settings):
        return None
    pair = on_real_table(study.settings).changed({"first": "random"}, forget=["population"])
    equals = play_unhelped(study, _with_buyers_coins(by_lot(pair)))
    seating = _with_buyers_coins(pair)
    unhelped = play_unhelped(study.fresh("weaker"), seating)
    weaker = 0 if (unhelped.wins(0).value or 0) <= 0.5 else 1
    sides = Sides(weaker, names[weaker], names[1 - weaker])
    return HandicapSearch(study, seating, sides, PAIR_CARE).handicap(pair, names[weaker], equals)


def _with_buyers_coins(pair: Settings) -> Seating:
    @cache
    def tables(count: int, seed: int) -> list[Settings]:
        # If they spin differently, the coin is part of what tells them apart, so it stays.
        if any(split_key(key)[0] is not None and ".spin." in key for key in pair.given):
            return [pair] * count
        drawn = draw_tables(pair, count, seed)
        coins = [{key: table.given[key] for key in COIN if key in table.given} for table in drawn]
        return [pair.changed(coin, forget=COIN) for coin in coins]

    return lambda changes, count, seed: [_aided(table, changes) for table in tables(count, seed)]


def _aided(table: Settings, changes: Changes) -> Settings:
    return table.changed(changes, forget=PLAY_AREA if "table.gap" in changes else ())
