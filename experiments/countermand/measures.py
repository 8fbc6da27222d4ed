"""Countermand's criteria, and the games that measure them."""

import math
import statistics
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from experiments.advice.criteria import (
    Criterion,
    Rigours,
    Sample,
    Scrutiny,
    TableEvidence,
    at_least,
    at_most,
    lengths,
    own_table,
    shared_criteria,
    tallies_at,
)
from experiments.core.charting import decided_share, of_decided
from experiments.core.findings import Figure
from experiments.core.play_result import summarise
from experiments.core.session import Session
from experiments.core.thresholds import Thresholds
from experiments.core.variants import between_equals
from experiments.core.wording import in_100
from sim.config.settings import Settings
from sim.engine.estimates import amount, rate
from sim.engine.tally import FIRST_MOVER_WON, FLIPS, TURNS, UNFINISHED, Tally


def won(tally: Tally, seat: int | None) -> int:
    """`seat` None is the first mover."""
    return int(tally.outcomes[FIRST_MOVER_WON] if seat is None else tally.wins[seat])


def unfinished(tallies: Sequence[Tally]) -> float:
    return sum(int(t.outcomes[UNFINISHED]) for t in tallies) / sum(t.games for t in tallies)


def share_won(tallies: Sequence[Tally], seat: int | None) -> Figure:
    """Of the decided games."""
    games, decided = sum(t.games for t in tallies), sum(int(t.wins.sum()) for t in tallies)
    wins = sum(won(tally, seat) for tally in tallies)
    return decided_share(wins, decided, games, unfinished(tallies))


def first_turn_wins(tallies: Sequence[Tally]) -> Figure:
    """The share of all games that ended in their first turn."""
    lengths = [tally.histogram(TURNS) for tally in tallies]
    games = sum(tally.games for tally in tallies)
    share = rate(int(sum(turns.games[turns.values <= 1].sum() for turns in lengths)), games)
    return Figure(share.value, share.low, share.high, games, "share")


# When buyers stop flipping, once they have got used to a rule set.
#
# A search at each table would cost more than all the judging. So one habit serves every table: the
# best response to itself, over some of the tables together. It is only the best found.

Habit = Callable[[Settings], str]  # the strategy that it comes to at a table

NEVER_STOPS = "greedy"
NERVES = (0.8, 0.5, 1.1, 1.6, 10)  # the usual one first; the last ignores the rattle
SHARES_OF_A_SPIN = (0.7, 0.5, 0.9, 1.2, 100)  # on the even table, which has no rattle
TABLES = 16
ROUNDS = 2
SURENESS = 2.5  # standard errors by which a new habit must win


def keeps_own_strategy(settings: Settings) -> bool:
    """Whether buyers inherit the designer's strategy. `optimal` asks for players who adapt."""
    named = settings.given.get("strategy")
    if "buyers.strategy" in settings.annotations:
        return True
    if named is None:
        return settings["table.model"] == "even"
    return str(named).lower() != "optimal"


def adapted_habit(
    session: Session,
    evidence: TableEvidence,
    tables: Sequence[Settings],
    games: Sequence[int],
    adapts: bool,
) -> Habit:
    """The usual habit or, with `adapts`, the best response found to it.

    `tables` toss for the first move, and can afford `games` each.
    """
    if tables[0]["table.model"] == "real":
        habits: list[Habit] = [partial(_listening, nerve) for nerve in NERVES]
    else:
        habits = [partial(_counting, share) for share in SHARES_OF_A_SPIN]
    usual, session = habits[0], session.fresh("habits")
    counts = [max(count // 4, 1) for count in games[:TABLES]]

    def lead(mine: Habit) -> float:
        """In standard errors. The seats alternate, so that neither counts for the habit."""
        pairs = []
        for place, table in enumerate(tables[:TABLES]):
            first, second = (usual, mine) if place % 2 else (mine, usual)
            pairs.append(table.changed({"p1.strategy": first(table), "p2.strategy": second(table)}))
        tallies = tallies_at(session, evidence, pairs, counts)
        won = sum(tally.wins[place % 2] for place, tally in enumerate(tallies))
        decided = sum(tally.wins.sum() for tally in tallies)
        return float(2 * won - decided) / math.sqrt(max(decided, 1))

    for _ in range(ROUNDS if adapts else 0):
        leads = {habit: lead(habit) for habit in habits if habit is not usual}
        best = max(leads, key=leads.__getitem__)
        if leads[best] < SURENESS:
            break
        usual = best
    return usual


def _listening(nerve: float, _: Settings) -> str:
    return f"listener:{nerve:g}"


def _counting(share: float, table: Settings) -> str:
    empirical = table["spin.distribution"] == "empirical"
    spin = statistics.median(table["spin.times"]) if empirical else table["spin.median"]
    return f"timer:{share * spin:.3g}"


RIGOURS = Rigours(
    screen=Scrutiny(tables=8, games=400, adapts=False, final=False),
    heat=Scrutiny(tables=32, games=800, final=False),
    final=Scrutiny(tables=128, games=2_400),
)
SHORT, TALL = 160, 180  # cm
PILOT_GAMES = 8
USUAL_FLIPS = 300  # in a game; a table whose games have more plays fewer of them
FEWEST_GAMES = 24
OWN_TABLE_WORTH = 8  # buyers' tables, in games
NO_CHANCE = 0.05  # one of the designer's own players who wins less than this has no game

PLAYABLE = Criterion(
    "playable",
    "People can carry it out",
    "a rule cannot be carried out",
    "",
    "",
    "faults",
    at_most(0),
)


def criteria(lines: Thresholds) -> list[Criterion]:
    return [
        *shared_criteria(lines, "countermand"),
        Criterion(
            "going_first", "Going first is fair", "going first is not fair",
            "the first player's share",
            "between equals the first player wins {}", "share", lines.fair_band,
        ),
        Criterion(
            "seats", "The seats are fair", "one seat has the advantage", "the first seat's share",
            "between equals the first seat wins {}", "share", lines.fair_band,
        ),
        Criterion(
            "shorter_player", "A shorter player has a chance", "taller players win too often",
            "a shorter player's share",
            f"a player of {SHORT} cm against one of {TALL} wins {{}}", "share",
            at_least(lines.shorter_player),
        ),
        Criterion(
            "first_turn_wins", "Both players get a turn", "too many games end in one turn",
            "the share of wins on the first turn",
            "{} end on the very first turn", "share", at_most(lines.first_turn_wins),
        ),
        Criterion(
            "stopping", "Stopping is a real decision", "there is no reason to stop in time",
            "the gain from stopping well",
            "stopping well is worth {} against never stopping", "points",
            at_least(lines.stopping or -math.inf),  # so that noise cannot fail a line of 0
        ),
    ]  # fmt: skip


class _Pairings(NamedTuple):
    """One table, with each pair of players that some criterion needs."""

    equals: Settings
    stopper: Settings  # p1 stops well, and p2 never does
    heights: Settings | None  # None on the even table, which has no bodies


def examine(
    session: Session,
    settings: Settings,
    tables: list[Settings],
    lines: Thresholds,
    scrutiny: Scrutiny,
) -> TableEvidence:
    """Play `settings` at the buyers' `tables` and at the designer's own."""
    evidence = TableEvidence(tables)
    tossed = [table.changed({"first": "random"}) for table in tables]
    games = _affordable(session.stage(0, 0.05, "Checking"), evidence, tossed, scrutiny)
    habit = adapted_habit(
        session.stage(0.05, 0.05, "Checking"), evidence, tossed, games, scrutiny.adapts
    )
    if keeps_own_strategy(settings):
        evidence.method.append("Buyers stop as you have told the lab that your players do.")
    else:
        tables = [table.changed({"strategy": habit(table)}) for table in tables]
        evidence.method.append("Buyers stop in the best way found for these rules.")
    pairings = [_paired(table, habit(table), place % 2) for place, table in enumerate(tables)]
    measured = _measure(session.stage(0.05, 0.9, "Checking"), evidence, pairings, games)
    evidence.samples = [
        Sample(criterion, [figures[criterion.name] for figures in measured])
        for criterion in criteria(lines)
        if criterion.name in measured[0]
    ]
    if settings["first_turn"] < 1:
        detail = "Nobody can flip for a share of a spin, since nobody knows how long it will last."
        evidence.samples.append(Sample(PLAYABLE, [Figure(1)], detail=detail))

    session = session.stage(0.9, 0.9, "Checking")
    own_games = _affordable(session, evidence, [settings], scrutiny)[0]
    if scrutiny.final:
        if not scrutiny.fixed:
            own_games *= OWN_TABLE_WORTH
        alike = between_equals(settings)
        pairing = _paired(alike, habit(alike), short_seat=0)
        (evidence.own,) = _measure(session, evidence, [pairing], [own_games])
    evidence.samples.append(_own_players(session, evidence, settings, lines, own_games))
    return evidence


def _paired(table: Settings, stops_well: str, short_seat: int) -> _Pairings:
    """The toss for the first move lets one run show what both going first and a seat are worth."""
    equals = table.changed({"first": "random"})
    stopper = equals.changed({"p1.strategy": stops_well, "p2.strategy": NEVER_STOPS})
    if table["table.model"] == "even":
        return _Pairings(equals, stopper, None)
    heights = {f"p{short_seat + 1}.height": SHORT, f"p{2 - short_seat}.height": TALL}
    return _Pairings(equals, stopper, table.changed(heights, forget=["reach"]))


def _measure(
    session: Session, evidence: TableEvidence, pairings: Sequence[_Pairings], games: Sequence[int]
) -> list[dict[str, Figure]]:
    """For each table, every criterion's figure. The wide bands need only some of the games."""
    fewer = [max(count // 4, min(count, 4 * FEWEST_GAMES)) for count in games]
    measured = []
    parts = [session.stage(start, end, "") for start, end in ((0, 0.6), (0.6, 0.8), (0.8, 1))]
    equals = tallies_at(parts[0], evidence, [pairing.equals for pairing in pairings], games)
    stoppers = tallies_at(parts[1], evidence, [pairing.stopper for pairing in pairings], fewer)
    for pairing, tally, stopper in zip(pairings, equals, stoppers, strict=True):
        figures = lengths(summarise(pairing.equals, session.seed, tally))
        figures["going_first"] = share_won([tally], None)
        figures["seats"] = share_won([tally], 0)
        figures["first_turn_wins"] = first_turn_wins([tally])
        figures["stopping"] = _stopping_gain(stopper)
        measured.append(figures)
    if unequal := [pairing.heights for pairing in pairings if pairing.heights]:
        tallies = tallies_at(parts[2], evidence, unequal, fewer)
        for figures, table, tally in zip(measured, unequal, tallies, strict=True):
            shorter = 0 if table["p1.height"] == SHORT else 1
            figures["shorter_player"] = share_won([tally], shorter)
    return measured


def _stopping_gain(tally: Tally) -> Figure:
    """Never below none, since a good player may also never stop."""
    if not tally.wins.sum():
        return Figure(None, games=tally.games, style="share")
    share = rate(int(tally.wins[0]), int(tally.wins.sum()))
    gain = share.shifted(-min(share.value, 0.5))
    return Figure(gain.value, gain.low, gain.high, tally.games, "share")


def _affordable(
    session: Session, evidence: TableEvidence, tables: Sequence[Settings], scrutiny: Scrutiny
) -> list[int]:
    """Games for each table. Where they drag, few are needed to show it."""
    if scrutiny.fixed:
        return [scrutiny.games] * len(tables)
    listeners = [table.changed({}, forget=["strategy"]) for table in tables]
    pilots = tallies_at(session.fresh("pilot"), evidence, listeners, PILOT_GAMES)
    shares = [USUAL_FLIPS / max(amount(pilot, FLIPS).mean, USUAL_FLIPS) for pilot in pilots]
    return [max(round(scrutiny.games * share), FEWEST_GAMES) for share in shares]


def _own_players(
    session: Session, evidence: TableEvidence, settings: Settings, lines: Thresholds, games: int
) -> Sample:
    """The designer's own table, with whatever they set for each player."""
    result = summarise(settings, session.seed, tallies_at(session, evidence, [settings], games)[0])
    faults = []
    for seat, wins in enumerate(result.wins):
        share = of_decided(result, wins).value
        if share is not None and share < NO_CHANCE:
            faults.append(f"player {seat + 1} wins {in_100(share)}")
    return own_table(result, lines, faults)
