"""Countermand's measures, and the players that each of them needs."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

from experiments.core.findings import Figure, Style
from experiments.core.measures import (
    USUAL_FLIPS,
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
    p1_share,
    share_won,
    shared_measures,
)
from experiments.core.session import Session, Study
from experiments.core.thresholds import Thresholds
from experiments.core.variants import are_equals, between_equals, by_lot
from experiments.core.wording import plural
from sim.config.settings import Settings
from sim.countermand.solvers.exact import Chain, Exact, is_solvable, play_exactly
from sim.countermand.solvers.search import adapt_to_tables, usual_rule
from sim.engine.estimates import Z95, amount, rate
from sim.engine.tally import CATCHES, FLIPS, TURNS, UNWARNED_CARDS, UNWARNED_CATCHES
from strategies.catalogue import Cast

FULL = Budget(tables=128, games=2_400)
SEARCH_SHARE = 1 / 12  # of a table's games, for each stopping rule that is first tried


def prepare(session: Session, settings: Settings, tables: list[Settings], budget: Budget) -> Buyers:
    """Give each table the way to stop that its players would come to, and its share of games."""
    games, played = [budget.games] * len(tables), 0
    method = "Buyers stop as you have told the lab that your players do."
    if not _keeps_own_strategy(settings):
        strategies = [usual_rule(table).name for table in tables]
        method = "Buyers stop in the usual way."
        if budget.adapts:
            searching, each = session.fresh("habits"), math.ceil(SEARCH_SHARE * budget.games)
            strategies, played = adapt_to_tables(searching.runner, tables, searching.seed, each)
            method = "Buyers stop in the best way found for these rules, their coin and the stake."
        tables = [t.changed({"strategy": s}) for t, s in zip(tables, strategies, strict=True)]
    if not budget.fixed:
        games = session.affordable(tables, budget.games, USUAL_FLIPS)
    return Buyers(tables, games, method, played)


def _keeps_own_strategy(settings: Settings) -> bool:
    """Whether buyers inherit the designer's strategy. `optimal` asks for players who adapt."""
    named = settings.given.get("strategy")
    if "buyers.strategy" in settings.annotations:
        return True
    if named is None or settings.origin("strategy") == "measured":
        return settings["table.model"] == "even"
    return str(named).lower() != "optimal"


EDGE = 0.1  # of the quicker player's speed
SHORT, TALL = 160, 180  # cm
SHORTEST, TALLEST = 155, 190  # the two people behind `reach_gap`
MOST_BRAINLESS_FLIPS = 6  # counting any more than these is a way of timing the coin


def _equals(tables: Sequence[Settings]) -> list[Settings]:
    """The toss for the first move lets one run show what both going first and a seat are worth."""
    return list(map(by_lot, tables))


def _against_never_stopping(tables: Sequence[Settings]) -> list[Settings]:
    return [table.changed({"p2.strategy": "greedy"}) for table in _equals(tables)]


def _stopping_rules(table: Settings, widely: bool) -> list[str | None]:
    """The buyers' own way first. It may be the designer's choice, and a poor one."""
    usual = usual_rule(table)
    if not widely:
        return [usual.name]
    return [None, *(usual._replace(caution=caution).name for caution in (0, 1, 2))]


def _few_flips(table: Settings, widely: bool) -> list[str]:
    return [f"quota:{n}" for n in (range(MOST_BRAINLESS_FLIPS + 1) if widely else [1])]


def _with_quicker_p1(tables: Sequence[Settings]) -> list[Settings]:
    return [t.changed({"p1.flip_time": t["flip_time"] / (1 + EDGE)}) for t in _equals(tables)]


def _short_and_tall(tables: Sequence[Settings]) -> list[Settings]:
    """The shorter player takes each seat in turn. The even table has no bodies."""
    seated = []
    for place, table in enumerate(tables):
        if table["table.model"] == "real":
            heights = {f"p{1 + place % 2}.height": SHORT, f"p{2 - place % 2}.height": TALL}
            seated.append(between_equals(table).changed(heights, forget=["reach"]))
    return seated


def _shortest_and_tallest(tables: Sequence[Settings]) -> list[Settings]:
    heights = {"p1.height": SHORTEST, "p2.height": TALLEST}
    return [table.changed(heights, forget=["reach"]) for table in _equals(tables)]


EQUALS = Lineup(_equals)
STOPPER = Lineup(_against_never_stopping, share=0.25, rivals=_stopping_rules)
BRAINLESS = Lineup(_equals, share=0.1, rivals=_few_flips)
QUICKER = Lineup(_with_quicker_p1, share=0.25)
HEIGHTS = Lineup(_short_and_tall, share=0.25)
EXTREME_HEIGHTS = Lineup(_shortest_and_tallest, share=0.25)
PLAIN = (EQUALS,)  # who plays at buyers' tables, for a measure that names no lineup


def _shorter_players_share(games: Games) -> Figure:
    return share_won(games.tally, 0 if games.settings["p1.height"] == SHORT else 1)


def _stopping_gain(games: Games) -> Figure:
    """Never below none, since a good player may also never stop."""
    wins = games.tally.wins
    if not wins.sum():
        return p1_share(games)
    share = rate(int(wins[0]), int(wins.sum()))
    return games.share(share.shifted(-min(share.value, 0.5)))


def _reach_gap(games: Games) -> Figure:
    count = games.tally.games
    short, tall = (games.tally.wins / count).tolist()
    gap = abs(tall - short)
    half = Z95 * math.sqrt((tall + short - gap**2 + 1 / count) / count)
    return games.estimate(gap, half, "share")


def _ratio(count: int, per: int, style: Style = "number") -> Callable[[Games], Figure]:
    """A `read` for one count of the tally over another. They rise together, so it errs wide."""

    def read(games: Games) -> Figure:
        above, below = amount(games.tally, count), amount(games.tally, per)
        value = above.mean / below.mean if below.mean else 0.0
        errors = [(a.mean_interval[1] or 0) / a.mean - 1 for a in (above, below) if a.mean]
        return games.estimate(value, value * math.hypot(*errors), style)

    return read


def _seats_are_alike(settings: Settings) -> bool:
    uneven = settings["table.model"] == "real" and settings["table.seating"] != "opposite"
    return are_equals(settings) and not uneven


@lru_cache(maxsize=4)  # several measures ask about the very same settings
def _played_exactly(cast: Cast, settings: Settings) -> Exact | None:
    if settings["table.model"] != "even" or settings.measured:
        return None
    p1, p2 = cast.plans(settings)
    if p1.script or p2.script or not is_solvable(settings):
        return None
    return play_exactly(Chain.of(settings), (p1.tries(settings, 0), p2.tries(settings, 1)))


def _exactly(value: Callable[[Exact], float]) -> Callable[[Study, Settings], float | None]:
    """An `exact` for what the even table's solver knows."""

    def exact(study: Study, settings: Settings) -> float | None:
        played = _played_exactly(study.session.cast, settings)
        return value(played) if played else None

    return exact


def _few_flips_in_words(table: Settings) -> str:
    flips = int(table["p1.strategy"].removeprefix("quota:"))
    does = f"flips just {plural(flips, 'card')} a turn" if flips else "never touches a card"
    return f"That player {does}."


SAME_SHARE = 0.01  # by which noise may make a share look worse than the designer's own


def _no_worse(limit: float, given: float) -> Band:
    return at_most(max(limit, given + SAME_SHARE))


def _keeps_the_lead(thresholds: Thresholds, given: float) -> Band:
    return at_least(min(0.5 + thresholds.skill_edge * (given - 0.5), given - SAME_SHARE))


def _more_cards(before: float, after: float) -> float:
    """A quarter more is noticed, and so is half a card where there were none."""
    return (after - before) / max(min(before, after) / 4, 0.5)


def _more_games(before: float, after: float) -> float:
    return (after - before) / 0.03


_SHARED = shared_measures("turn", lambda t: t.countermand_minutes)
# What the even table's solver knows of them.
_SOLVED = {
    "unfinished": _exactly(lambda played: played.unfinished),
    "draws": _exactly(lambda played: played.draws),
    "turns.mean": _exactly(lambda played: played.turns),
    "p1": _exactly(lambda played: played.p1),
    "p2": _exactly(lambda played: played.p2),
}

# fmt: off
MEASURES = [
    *(replace(m, exact=_SOLVED.get(m.name)) for m in _SHARED),
    Measure("first_player", "share", "the first player's share of all games",
            "the first player wins {}", field_of("first_player"),
            exact=_exactly(lambda played: played.first_player)),
    Measure("seat", "share", "the first player's share", "between equals the first player wins {}",
            lambda games: share_won(games.tally, None), EQUALS, plain_will_do=_seats_are_alike,
            exact=_exactly(lambda played: played.first_player / max(played.p1 + played.p2, 1e-300)),
            check=Check("going_first", "Going first is fair", "going first is not fair",
                        lambda t, _: t.fair_band)),
    Measure("seats", "share", "the first seat's share", "between equals the first seat wins {}",
            p1_share, EQUALS,
            check=Check("seats", "The seats are fair", "one seat has the advantage",
                        lambda t, _: t.fair_band)),
    Measure("shorter_player", "share", "a shorter player's share",
            f"a player of {SHORT} cm against one of {TALL} wins {{}}",
            _shorter_players_share, HEIGHTS,
            check=Check("shorter_player", "A shorter player has a chance",
                        "taller players win too often", lambda t, _: at_least(t.shorter_player))),
    Measure("stopping", "points", "the gain from stopping well",
            "stopping well is worth {} against never stopping", _stopping_gain, STOPPER,
            check=Check("stopping", "Stopping is a real decision",
                        "there is no reason to stop in time",
                        # With a threshold of 0, noise must not fail it.
                        lambda t, _: at_least(t.stopping or -math.inf))),
    Measure("brainless", "share", "the share of a player with no skill",
            "a player who ignores the coin wins {}", p1_share, BRAINLESS,
            detail=_few_flips_in_words,
            check=Check("brainless", "No brainless strategy wins", "a brainless strategy wins",
                        lambda t, _: at_most(t.brainless_wins))),
    Measure("skill_edge", "share", f"the wins of a player {EDGE:.0%} faster",
            f"a player {EDGE:.0%} faster wins {{}}", p1_share, QUICKER,
            check=Check("skill", "Skill counts", "skill hardly counts",
                        lambda t, _: at_least(t.skill)),
            character=Character(lambda before, after: (before - after) / 0.03, _keeps_the_lead)),
    Measure("playable", "faults", "the rules that nobody can carry out", "{} cannot be played",
            exact=lambda study, settings: 1 if settings["first_turn"] < 1 else None,
            detail=lambda _: "Nobody can flip for a share of a spin, since nobody knows how long "
                             "it will last.",
            check=Check("playable", "People can carry it out", "a rule cannot be carried out",
                        lambda *_: at_most(0))),
    Measure("unwarned_cost", "cards", "the cost of being caught by a sudden stop",
            "a sudden stop costs {}", _ratio(UNWARNED_CARDS, per=UNWARNED_CATCHES),
            character=Character(_more_cards)),
    Measure("unwarned_cards", "cards", "the cards lost to sudden stops in a game",
            "over a whole game, sudden stops cost {}", field_of("unwarned_cards"),
            character=Character(_more_cards)),
    Measure("unwarned_blows", "share", "the games in which one sudden stop is a heavy blow",
            "one sudden stop costs a fifth of all the cards in {}", field_of("unwarned_blows"),
            character=Character(_more_games, lambda t, given: _no_worse(t.unwarned_blows, given),
                                uneven=True)),
    Measure("penalty_endings", "share", "the games that end on the loser's own penalty",
            "the loser's own penalty ends {}", field_of("penalty_endings"),
            character=Character(_more_games, lambda t, given: _no_worse(t.penalty_endings, given),
                                uneven=True)),
    Measure("reach_gap", "points", f"the gap in wins between {TALLEST} and {SHORTEST} cm",
            f"players of {TALLEST} and {SHORTEST} cm are {{}} apart", _reach_gap, EXTREME_HEIGHTS),
    Measure("catches.mean", "catches", "the catches in a game", "a game has {}",
            field_of("catches"), aliases=("catches",),
            exact=_exactly(lambda played: played.catches)),
    Measure("flips.mean", "flips", "the flips in a game", "a game has {}", field_of("flips"),
            aliases=("flips",)),
    Measure("flips_a_turn", "flips", "the flips in a turn", "a turn has {}",
            _ratio(FLIPS, per=TURNS)),
    Measure("caught_share", "turn_share", "the turns that end in a catch",
            "players are caught in {}", _ratio(CATCHES, per=TURNS, style="share")),
    Measure("unwarned_share", "turn_share", "the turns that end in a catch by a sudden stop",
            "a sudden stop catches a player in {}",
            _ratio(UNWARNED_CATCHES, per=TURNS, style="share")),
]
# fmt: on
