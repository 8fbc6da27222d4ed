"""The typed result of playing one set of rules, its figures, and that result in a sentence."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, TypeVar

from experiments.core.findings import Figure
from experiments.core.wording import in_100, listed, minutes, plural
from sim.config.settings import Settings, seat_key, split_key
from sim.engine.estimates import (
    TICKS_PER_MINUTE,
    Amount,
    Rate,
    amount,
    durdle_share,
    rate,
    share_at_least,
)
from sim.engine.tally import (
    CATCHES,
    DRAW,
    FIRST_MOVER_WON,
    FIRST_OUT_WAIT,
    FLIPS,
    LONGEST_QUIET,
    MATCHES,
    PENALTY_ENDING,
    TIME,
    TURNS,
    UNFINISHED,
    UNWARNED_CARDS,
    UNWARNED_CATCHES,
    WORST_UNWARNED,
    Tally,
)

STALL = 5  # rounds in a row without damage that count as a stalled table
LEADS_FROM = 0.005  # share of unfinished games from which the answer begins with them
ROUGH_FROM = 0.1  # the width of interval at which a sentence must own up to it

Case = TypeVar("Case")


@dataclass(frozen=True)
class PlayResult:
    """A field that does not apply to the game is None, and is left out of the JSON."""

    command: ClassVar[str] = "play"

    settings: Settings = field(repr=False)
    seed: int
    games: int
    wins: list[Rate]  # p1, p2, ...
    draws: Rate
    unfinished: Rate
    turns: Amount
    minutes: Amount
    seconds: float = field(compare=False)
    first_player: Rate | None = None
    flips: Amount | None = None
    catches: Amount | None = None
    first_out_wait: Amount | None = None  # minutes from the first player out to the end
    stalled: Rate | None = None  # games with STALL rounds in a row without damage
    interrupted: bool = False
    unwarned_catches: Amount | None = None  # by a stop with no rattle: an abrupt one or a dud
    unwarned_cards: Amount | None = None  # lost to such stops
    unwarned_blows: Rate | None = None  # games in which one such stop cost 10 cards of 52, or more
    penalty_endings: Rate | None = None  # games that ended on the loser's own penalty
    matches: Amount | None = None  # Quicks matched by a Durdle
    durdle_share: Rate | None = None  # of all moves

    def figure(self, of: Rate | Amount | None, statistic: str = "mean") -> Figure:
        """One of this result's rates or amounts, ready for a chart or a table."""
        if of is None:
            raise ValueError(f"{self.settings.game.title} has no such figure")
        games, unfinished = self.games, self.unfinished.value
        if isinstance(of, Rate):
            return Figure(of.value, of.low, of.high, games, "share", of.plausible, unfinished)
        plausible = None
        if statistic == "median" and of.plausible:
            least, most = of.plausible
            if least is not None and most is not None:
                plausible = least, most
        low, high = getattr(of, f"{statistic}_interval")
        return Figure(getattr(of, statistic), low, high, games, "number", plausible, unfinished)


def summarise(settings: Settings, seed: int, tally: Tally, seconds: float = 0.0) -> PlayResult:
    """The counts of a tally as rates and amounts, each with its interval."""
    games = tally.games
    result = PlayResult(
        settings,
        seed,
        games,
        wins=[rate(count, games) for count in tally.wins.tolist()],
        draws=rate(int(tally.outcomes[DRAW]), games),
        unfinished=rate(int(tally.outcomes[UNFINISHED]), games),
        turns=amount(tally, TURNS),
        minutes=amount(tally, TIME, TICKS_PER_MINUTE),
        seconds=seconds,
    )
    if settings.game.name == "countermand":
        from sim.countermand.rules import blow_size  # Quick & Durdle need not wait for it

        return replace(
            result,
            first_player=rate(int(tally.outcomes[FIRST_MOVER_WON]), games),
            flips=amount(tally, FLIPS),
            catches=amount(tally, CATCHES),
            unwarned_catches=amount(tally, UNWARNED_CATCHES),
            unwarned_cards=amount(tally, UNWARNED_CARDS),
            unwarned_blows=share_at_least(tally, WORST_UNWARNED, blow_size(settings["cards"])),
            penalty_endings=share_at_least(tally, PENALTY_ENDING, 1),
        )
    return replace(
        result,
        first_out_wait=amount(tally, FIRST_OUT_WAIT, TICKS_PER_MINUTE),
        stalled=share_at_least(tally, LONGEST_QUIET, STALL),
        matches=amount(tally, MATCHES),
        durdle_share=durdle_share(tally),
    )


def decided_share(won: int, decided: int, games: int, unfinished: float) -> Figure:
    """A share of the games that somebody won. It has no value if there were none."""
    if not decided:
        return Figure(None, games=games, style="share", unfinished=unfinished)
    share = rate(won, decided)
    return Figure(share.value, share.low, share.high, games, "share", unfinished=unfinished)


def of_decided(result: PlayResult, wins: Rate | None) -> Figure:
    """One of a result's win rates as a `decided_share`, with its plausible range."""
    of_all, games = result.figure(wins), result.games
    decided = round(sum(seat.value for seat in result.wins) * games)
    share = decided_share(round(value(of_all) * games), decided, games, of_all.unfinished)
    if decided and of_all.plausible:
        low, high = (min(end * games / decided, 1) for end in of_all.plausible)
        return replace(share, plausible=(low, high))
    return share


def p1_share(result: PlayResult) -> Figure:
    """p1's share of the decided games."""
    return of_decided(result, result.wins[0])


def first_player(result: PlayResult) -> Figure:
    """The first mover's share of the decided games, or p1's where nobody moves first."""
    return of_decided(result, result.first_player or result.wins[0])


def first_share(result: PlayResult) -> float:
    """For searches: the first mover's share of the decided games, or a half if there were none."""
    share = first_player(result).value
    return 0.5 if share is None else share


def median_minutes(result: PlayResult) -> Figure:
    return result.figure(result.minutes, "median")


def value(figure: Figure) -> float:
    """For ranking and wording. What lies past the cap ranks last."""
    return float("inf") if figure.value is None else figure.value


def figures(figure: Callable[[Case], Figure], cases: Mapping[Any, Case]) -> dict[Any, Figure]:
    """One figure of each case, under the case's name: a line of a chart."""
    return {name: figure(case) for name, case in cases.items()}


def share_in_words(share: Figure, draws: float = 0.0) -> str:
    """To follow 'wins': '59 games in 100', or '51 decided games in 100 (24% never finish)'."""
    if share.value is None:
        return "no game (none has a winner)"
    remarks, stuck = [], share.unfinished >= LEADS_FROM
    if share.plausible:
        remarks.append("plausibly {:.0f} to {:.0f}".format(*(100 * end for end in share.plausible)))
    if (share.high or 0) - (share.low or 0) > ROUGH_FROM:
        decided = (share.games or 0) * (1 - share.unfinished - draws)
        remarks.append(f"roughly, from {plural(decided, 'result')}")
    if stuck:
        remarks.append(f"{min(max(share.unfinished, 0.01), 0.99):.0%} never finish")
    text = in_100(share.value, "decided game" if stuck or draws >= LEADS_FROM else "game")
    return f"{text} ({'; '.join(remarks)})" if remarks else text


def first_wins(result: PlayResult) -> str:
    return share_in_words(first_player(result), result.draws.value)


def p1_wins_in_words(result: PlayResult) -> str:
    return share_in_words(p1_share(result), result.draws.value)


def typical(result: PlayResult) -> str:
    """A clause: 'a typical game takes 3.8 minutes'."""
    if result.minutes.median is None:
        return "most games never finish"
    return f"a typical game takes {minutes(result.minutes.median)}"


def share_of_games(rate: Rate) -> str:
    if rate.plausible:
        low, high = (round(100 * end) for end in rate.plausible)
        return f"plausibly {low} to {high} games in 100 (best estimate {round(100 * rate.value)})"
    return in_100(rate.value)


def unfinished(result: PlayResult) -> str:
    settings = result.settings
    cap = plural(settings[f"max_{settings.game.turn}s"], settings.game.turn)
    if result.unfinished.value == 1:
        played = "it was" if result.games == 1 else f"all {result.games:,} were"
        return f"No game finished: {played} unfinished after {cap}."
    return f"Unfinished: {in_100(result.unfinished.value)} had not ended after {cap}."


def barred_from_winning(settings: Settings) -> str | None:
    """What any answer must begin with, if a player cannot reach enough cards to win."""
    if settings.game.name != "countermand":
        return None
    from sim.countermand.geometry import cannot_win  # Quick & Durdle need not wait for it

    return cannot_win(settings)


def headline(result: PlayResult) -> str:
    barred = barred_from_winning(result.settings)
    return f"{barred} {_outcome(result)}" if barred else _outcome(result)


def _outcome(result: PlayResult) -> str:
    if result.unfinished.value == 1:
        return unfinished(result)
    sentences = [_who_wins(result)]
    decided = sum(seat.value for seat in result.wins)
    if result.first_player and 0 < decided <= 1 - LEADS_FROM:
        share = in_100(min(result.first_player.value / decided, 1))
        sentences.append(f"Of those that are decided, the first player wins {share}.")
    if result.draws.value >= LEADS_FROM:
        sentences.append(f"Draws take {in_100(result.draws.value)}.")
    if result.turns.median is not None:
        turns = plural(round(result.turns.median), result.settings.game.turn)
        sentences.append(f"A typical game takes {minutes(result.minutes.median)} ({turns}).")
    if result.unfinished.value:
        place = 0 if result.unfinished.value >= LEADS_FROM else len(sentences)
        sentences.insert(place, unfinished(result))
    return " ".join(sentences)


def _who_wins(result: PlayResult) -> str:
    wins = result.wins
    if result.first_player:
        first = f"The first player wins {share_of_games(result.first_player)}"
        if starter := _starter(result.settings):
            return f"{first} ({starter} starts)."
        return f"{first}; p1 wins {in_100(wins[0].value)} and p2 {in_100(wins[1].value)}."
    if len(wins) == 2:
        return f"p1 wins {share_of_games(wins[0])} and p2 wins {share_of_games(wins[1])}."
    # The seat that the user gave something of its own is the one that they are asking about.
    seats = (split_key(key)[0] for key in result.settings.given)
    seat = min((seat for seat in seats if seat is not None), default=0)
    return (
        f"p{seat + 1} wins {share_of_games(wins[seat])}, where an even share among {len(wins):,} "
        f"players would be {in_100(1 / len(wins))}."
    )


def _starter(settings: Settings) -> str | None:
    """Who moves first, if that is the same in every game."""
    from sim.countermand.rules import first_movers

    drawn = any(settings.of(seat, "population") != "none" for seat in (0, 1))
    if drawn and settings["first"] == "shortest":
        return None
    seats = first_movers(settings)
    return f"p{seats[0] + 1}" if len(seats) == 1 else None


def caveats(cells: Sequence[Settings]) -> list[str]:
    """What a reader might otherwise get wrong about results for these rule sets."""
    notes = []
    if idle := [key for key in cells[0].given if all(_is_idle(cell, key) for cell in cells)]:
        notes.append(f"With these settings, {listed(idle)} can make no difference.")
    if cells[0].game.name == "countermand" and _overrules_play_area(cells[0]):
        notes.append("table.gap sets the play area, and wins over table.width and table.depth.")
    if any(map(_aims_blindly, cells)):
        notes.append(
            "Built-in players use what they have seen before aiming only with target=exposed."
        )
    return notes


def _is_idle(settings: Settings, key: str) -> bool:
    owns = (seat_key(seat, key) in settings.given for seat in range(settings.players))
    matters = settings.game.declared[split_key(key)[1]].matters(settings) and not all(owns)
    return settings.origin(key) == "set" and not matters


def _overrules_play_area(settings: Settings) -> bool:
    sized = settings.is_given("table.width") or settings.is_given("table.depth")
    return sized and settings["table.gap"] is not None


def _aims_blindly(settings: Settings) -> bool:
    if settings.game.name != "durdle" or settings["targeting"] == "blind":
        return False
    return all(settings.of(seat, "target") != "exposed" for seat in range(settings.players))
