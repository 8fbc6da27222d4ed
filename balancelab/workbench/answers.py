"""What the pages say of a played game: its figures, good play, and why a player loses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

from balancelab.output.figures import cell
from experiments.core.findings import Figure
from experiments.core.play_result import (
    LEADS_FROM,
    STALL,
    PlayResult,
    headline,
    of_decided,
    unfinished,
)
from experiments.core.session import Session
from experiments.core.wording import in_100, listed, minutes, players_of, plural, spelt
from experiments.durdle.best_found import best_players, played_variety
from experiments.durdle.solve import solve
from sim.config.effort import Effort
from sim.config.settings import Settings, seat_key, split_key
from sim.countermand.geometry import access
from sim.countermand.rules import first_movers
from sim.durdle.solvers.duel_analysis import duel_usage
from sim.errors import InputError

SOLVE_GAMES = 2_000
SOLVED_PLAYERS = 3
UNUSED_BELOW = 0.005  # of all moves
NEARLY_ALL = 0.95  # of all moves, as in a long standoff
CAUSE_GAMES = 2_000
LOPSIDED_FROM = 0.05  # from an even share of the decided games
LEAST_GAIN = 0.04  # that counts as a cause: beyond the noise of so many games
MOST_CAUSES = 2


@dataclass(frozen=True)
class PlayEstimate:
    """A played result as the pages show it. Stand-ins play for those who need a solver."""

    result: PlayResult
    with_stand_ins: bool = False

    @property
    def players(self) -> str:
        """Whom the figures are for: '5 random players'."""
        settings = self.result.settings
        seats = range(settings.players)
        kinds = dict.fromkeys(players_of(settings.of(seat, "strategy")) for seat in seats)
        if len(kinds) > 1:
            return f"{settings.players:,} players: {listed(list(kinds))}"
        return f"{settings.players:,} {next(iter(kinds))}"

    @property
    def seats_differ(self) -> bool:
        return any(split_key(key)[0] is not None for key in self.result.settings.given)

    @property
    def headline(self) -> str:
        result = self.result
        if result.first_player or self.seats_differ or result.minutes.median is None:
            return headline(result)
        # Equal players win equally often, which is no news.
        rounds = plural(round(result.turns.median or 0), "round")
        length = f"{minutes(result.minutes.median)} ({rounds})"
        sentences = [f"With {self.players}, a typical game takes {length}."]
        if result.draws.value >= LEADS_FROM:
            sentences.append(f"Draws take {in_100(result.draws.value)}.")
        if result.unfinished.value:
            sentences.append(unfinished(result))
        return " ".join(sentences)

    @property
    def figures(self) -> dict[str, Figure]:
        result = self.result
        shown = {
            "First player wins": (result.first_player, ""),
            "Player 1 wins": (result.wins[0], ""),
            "Minutes for a typical game": (result.minutes, "median"),
            "Minutes for 9 games in 10": (result.minutes, "p90"),
            "Times caught in a game": (result.catches, "mean"),
            f"Games with {STALL} idle rounds in a row": (result.stalled, ""),
            "Minutes that the first one out waits": (result.first_out_wait, "mean"),
            "Draws": (result.draws, ""),
            "Unfinished": (result.unfinished, ""),
        }
        return {name: result.figure(of, which) for name, (of, which) in shown.items() if of}


def side_by_side(estimates: Sequence[PlayEstimate | None]) -> dict[str, list[Figure | None]]:
    """A row for each figure, without those that are nil throughout or say nothing new."""
    figures = [estimate.figures if estimate else {} for estimate in estimates]
    names = dict.fromkeys(name for own in figures for name in own)
    rows = {name: [own.get(name) for own in figures] for name in names}
    seats_differ = any(estimate and estimate.seats_differ for estimate in estimates)
    if not seats_differ or rows.get("First player wins") == rows["Player 1 wins"]:
        rows.pop("Player 1 wins", None)
    return {
        name: row
        for name, row in rows.items()
        if name.endswith("wins") or any(figure and figure.value != 0 for figure in row)
    }


class CardInUse(NamedTuple):
    """How good players use the Quick & Durdle card over whole games."""

    shares: dict[str, float]  # of all moves played, by move
    answer: str
    caption: str


def card_in_use(session: Session, settings: Settings) -> CardInUse:
    """As `solve` has it, but a larger table is spared the search for a better reply."""
    if settings.players <= SOLVED_PLAYERS:
        variety = solve(session, settings, Effort(SOLVE_GAMES)).variety
    else:
        variety = played_variety(best_players(session, settings, Effort(SOLVE_GAMES)))
    assert variety
    table = "In a duel" if settings.players == 2 else f"Among {settings.players:,} players"
    if variety.games is None:
        caption = f"{table}, best play uses {variety.value:.1f} of these moves."
    else:
        figure = cell(Figure(variety.value, variety.low, variety.high))
        games = plural(variety.games, "game")
        caption = f"{table}, the best play found uses {figure} of these moves, in {games}."
    play = habits(variety.shares)
    if settings.players == 2 and variety.games is None and duel_usage(settings).endless > 0.5:
        play = "can stall for ever: both keep to moves that do no damage"
    return CardInUse(variety.shares, f"{table}, good players {play}.", caption)


def habits(shares: dict[str, float]) -> str:
    """'Durdle about 1 round in 20, and leave Quick 1 to 3 unused'."""
    if shares[most := max(shares, key=shares.__getitem__)] > NEARLY_ALL:
        return f"spend nearly every round on {spelt(most)}"
    durdles = sum(share for move, share in shares.items() if move.startswith("D"))
    if durdles < UNUSED_BELOW:
        how_often = "hardly ever Durdle"
    elif durdles < 0.2 or abs(durdles - 1 / max(round(1 / durdles), 2)) < 0.015:
        how_often = f"Durdle about 1 round in {1 / durdles:.0f}"
    else:
        how_often = f"Durdle about {plural(100 * durdles, 'round')} in 100"
    unused = []
    for side in ("Quick", "Durdle"):
        moves = [move for move in shares if move[0] == side[0]]
        for is_unused, run in groupby(moves, lambda move: shares[move] < UNUSED_BELOW):
            numbers = [move[1:] for move in run]
            if is_unused and len(numbers) > 2:
                unused.append(f"{side} {numbers[0]} to {numbers[-1]}")
            elif is_unused:
                unused += [f"{side} {number}" for number in numbers]
    if not unused:
        return f"{how_often}, and use every number"
    return f"{how_often}, and leave {listed(unused)} unused"


def why_lopsided(session: Session, settings: Settings) -> str:
    """Why one Countermand player loses, or nothing if neither does.

    Each difference between the players is evened out in turn, and the game is played again.
    """
    session, effort = replace(session, draws=0), Effort(CAUSE_GAMES)
    result = session.play(settings, effort)
    shares = [of_decided(result, wins).value for wins in result.wins]
    if shares[0] is None or shares[1] is None:
        return ""
    loser = int(shares[1] < shares[0])
    share = min(shares[0], shares[1])
    if share > 0.5 - LOPSIDED_FROM:
        return _order_of_play(result)
    evened = dict(_evened_out(settings, loser))
    played = session.play_all(list(evened.values()), effort)
    after = {
        cause: of_decided(each, each.wins[loser])
        for cause, each in zip(evened, played, strict=True)
    }
    gains = {cause: (figure.value or 0) - share for cause, figure in after.items()}
    causes = [
        cause for cause in sorted(gains, key=lambda c: -gains[c]) if gains[cause] > LEAST_GAIN
    ]
    who = f"Player {loser + 1}"
    if causes:
        also = "".join(f" They also lose by {cause}." for cause in causes[1:MOST_CAUSES])
        sentences = [
            f"{who} loses mainly because of {causes[0]}. Even that out, and they win "
            f"{cell(after[causes[0]])} of the decided games, in {CAUSE_GAMES:,} played.{also}"
        ]
    else:
        suspects = listed(list(evened)) or "where they sit"
        sentences = [f"{who} loses for no one reason: the players differ in {suspects}."]
    return " ".join([*sentences, _reach(settings, loser)]).strip()


def _reach(settings: Settings, loser: int) -> str:
    """Nothing, unless the loser has fewer cards within easy reach."""
    drawn = any(settings.of(seat, "population") != "none" for seat in (0, 1))
    if drawn or settings["table.model"] != "real":
        return ""
    own, other = (access(settings, seat).count("easy") for seat in (loser, 1 - loser))
    if own >= other:
        return ""
    return f"They reach {plural(own, 'card')} with ease, and their opponent {other}."


def _order_of_play(result: PlayResult) -> str:
    """For seats that win equally often, as when a toss decides who starts."""
    assert result.first_player
    first = of_decided(result, result.first_player).value or 0
    if abs(first - 0.5) < LOPSIDED_FROM:
        return ""
    order = _going(result.settings, first=first < 0.5)
    return f"The players win equally often, but each tends to lose when {order}."


def _going(settings: Settings, first: bool) -> str:
    cards, start = settings["cards"], settings["start"]
    order, held = ("going first", start) if first else ("going second", cards - start)
    return order if 2 * start == cards else f"{order} with {held} of the {cards} cards"


def _evened_out(settings: Settings, loser: int) -> Iterator[tuple[str, Settings]]:
    """Each difference between the players in words, and the game without it."""
    changes: dict[str, dict[str, object]] = {}
    same_starter = {}
    if len(starters := first_movers(settings)) == 1:
        changes[_going(settings, first=starters[0] == loser)] = {"first": "random"}
        same_starter = {"first": f"p{starters[0] + 1}"}  # a new height must not change that too
    if settings["table.seating"] != "opposite":
        changes["the seating"] = {"table.seating": "opposite"}
    for seat, key in map(split_key, settings.given):
        if seat is not None and settings.of(0, key) != settings.of(1, key):
            label = settings.game.declared[key].label
            evened = {seat_key(loser, key): settings.of(1 - loser, key)}
            changes[f"their “{label}”"] = same_starter | evened
    for cause, change in changes.items():
        try:
            yield cause, settings.changed(change)
        except InputError:  # as for recorded spin times, which cannot be swapped alone
            continue
