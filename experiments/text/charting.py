"""Played results in the shapes that questions chart them in."""

from collections.abc import Iterable, Sequence
from typing import Any

from experiments.core.findings import Chart, Figure, Series
from experiments.core.play_result import PlayResult
from experiments.core.study import Study
from experiments.text.play_summary import LEADS_FROM
from experiments.text.wording import in_100

FIRST_PLAYER = "first player wins (%)"


def first_player(result: PlayResult) -> Figure:
    return result.figure(result.first_player)


def first_score(result: PlayResult) -> Figure:
    """The first mover's wins, with half of each game that nobody won. A fair game gives a half."""
    assert result.first_player
    nobodys = result.draws.value + result.unfinished.value
    return result.figure(result.first_player.shifted(nobodys / 2))


def first_share(result: PlayResult) -> float:
    return value(first_score(result))


def first_wins(result: PlayResult) -> str:
    stuck = result.unfinished.value
    return in_100(value(first_player(result))) + f" ({stuck:.0%} unfinished)" * (stuck > LEADS_FROM)


def p1_wins(result: PlayResult) -> Figure:
    return result.figure(result.wins[0])


def median_minutes(result: PlayResult) -> Figure:
    return result.figure(result.minutes, "median")


def value(figure: Figure) -> float:
    """For ranking and wording. What lies past the cap ranks last."""
    return float("inf") if figure.value is None else figure.value


def series(label: str, figures: Iterable[Figure | None]) -> Series:
    return Series(label, list(figures))


def fairness_chart(
    study: Study, title: str, x_label: str, x: Sequence[Any], lines: dict[str, Sequence[PlayResult]]
) -> Chart:
    """The first player's share, with the fair band."""
    kind: Any = "bars" if isinstance(x[0], str) else "lines"
    drawn = [series(label, map(first_player, results)) for label, results in lines.items()]
    return Chart(kind, title, x_label, FIRST_PLAYER, list(x), drawn, study.thresholds.fair_band)
