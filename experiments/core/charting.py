"""Played results in the shapes that questions chart them in."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from experiments.core.findings import Chart, Figure
from experiments.core.play_result import LEADS_FROM, PlayResult
from experiments.core.session import Study
from experiments.core.wording import in_100, minutes, plural
from sim.engine.estimates import Rate, rate

FIRST_PLAYER = "first player wins (% of decided games)"
ROUGH_FROM = 0.1  # the width of interval at which a sentence must own up to it

Case = TypeVar("Case")


def _decided(result: PlayResult) -> int:
    return round(sum(seat.value for seat in result.wins) * result.games)


def decided_share(won: int, decided: int, games: int, unfinished: float) -> Figure:
    """A share of the games that somebody won. It has no value if there were none."""
    if not decided:
        return Figure(None, games=games, style="share", unfinished=unfinished)
    share = rate(won, decided)
    return Figure(share.value, share.low, share.high, games, "share", unfinished=unfinished)


def of_decided(result: PlayResult, wins: Rate | None) -> Figure:
    """One of a result's win rates as a `decided_share`, with its plausible range."""
    of_all, decided, games = result.figure(wins), _decided(result), result.games
    share = decided_share(round(value(of_all) * games), decided, games, of_all.unfinished)
    if decided and of_all.plausible:
        low, high = (min(end * games / decided, 1) for end in of_all.plausible)
        return replace(share, plausible=(low, high))
    return share


def leading_share(result: PlayResult) -> Figure:
    """The first mover's share of the decided games, or p1's where nobody moves first."""
    return of_decided(result, result.first_player or result.wins[0])


def p1_share(result: PlayResult) -> Figure:
    """p1's share of the decided games."""
    return of_decided(result, result.wins[0])


def first_player(result: PlayResult) -> Figure:
    """The first mover's share of the decided games."""
    return of_decided(result, result.first_player)


def first_share(result: PlayResult) -> float:
    """For searches: the first mover's share of the decided games, or a half if there were none."""
    share = first_player(result).value
    return 0.5 if share is None else share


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


def p1_wins(result: PlayResult) -> Figure:
    """Of all games played."""
    return result.figure(result.wins[0])


def median_minutes(result: PlayResult) -> Figure:
    return result.figure(result.minutes, "median")


def typical(result: PlayResult) -> str:
    """A clause: 'a typical game takes 3.8 minutes'."""
    if result.minutes.median is None:
        return "most games never finish"
    return f"a typical game takes {minutes(result.minutes.median)}"


def value(figure: Figure) -> float:
    """For ranking and wording. What lies past the cap ranks last."""
    return float("inf") if figure.value is None else figure.value


def figures(figure: Callable[[Case], Figure], cases: Mapping[Any, Case]) -> dict[Any, Figure]:
    """One figure of each case, under the case's name: a line of a chart."""
    return {name: figure(case) for name, case in cases.items()}


def fairness_chart(
    study: Study, title: str, x_label: str, lines: Mapping[str, Mapping[Any, PlayResult]]
) -> Chart:
    """The first player's share, with the fair band."""
    shares = {label: figures(first_player, played) for label, played in lines.items()}
    return Chart.of(title, x_label, FIRST_PLAYER, shares, band=study.thresholds.fair_band)
