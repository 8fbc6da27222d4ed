"""p1 tries every habit against a table that all play one built-in strategy."""

import math
from collections.abc import Callable
from itertools import product
from typing import NamedTuple

from experiments.core.charting import p1_wins
from experiments.core.findings import Cell, Chart, Finding, ResultTable, Series
from experiments.core.play_result import PlayResult
from experiments.core.session import Study
from experiments.core.wording import listed, players_of, plural
from experiments.durdle.solution import exact_share
from experiments.tournament import playable
from sim.config.settings import Settings
from sim.engine.estimates import Z95, Rate, rate

QUESTION = "How much should I Durdle, and on which numbers, against each kind of opponent?"

OPPONENTS = ("random", "habit", "wary", "avenger", "learner", "human", "optimal")
TABLES, QUICK_TABLES = range(2, 9), (2, 4, 8)
SHARES = (0.0, 0.15, 0.3, 0.5, 0.75, 1.0)
NUMBERS = {"top": "top", "high": "mostly high", "any": "any", "low": "mostly low"}
HEATS = (100, 1_000)  # games; after each, the habits that are clearly behind drop out
SELDOM = 0.3  # the most that may tie with never Durdling, for that to be the advice
CLEARLY = 2.5  # standard errors
CHART_GAMES, FINAL_GAMES = 4_000, 2_000


class DurdleHabit(NamedTuple):
    share: float
    numbers: str

    def __str__(self) -> str:
        return f"habit:{self.share:g},{self.numbers}"


class BestHabit(NamedTuple):
    habit: DurdleHabit
    level: list[DurdleHabit]  # those that the screening could not tell from it, itself included
    result: PlayResult  # on fresh games

    @property
    def shares(self) -> list[float]:
        return sorted({habit.share for habit in self.level})


def answer(study: Study) -> Finding:
    settings, duel = study.settings, study.settings.seating(2)
    top = f"fixed:Q{settings['quick'][-1]}"
    opponents = playable(study.session, duel, [OPPONENTS[0], top, *OPPONENTS[1:]])
    every = {str(habit): habit for habit in map(DurdleHabit._make, product(SHARES, NUMBERS))}
    habits = [every[name] for name in playable(study.session, duel, every).entrants]
    tables = QUICK_TABLES if study.depth == "quick" else TABLES
    best = {
        players: {name: _best(study, players, name, habits) for name in opponents.entrants}
        for players in tables
    }
    own = settings.players if settings.players in best else 2
    notes = [
        *(_in_words(players, best[players]) for players in QUICK_TABLES if players != own),
        "A habit Durdles for a share of the rounds and picks its numbers the same way on both "
        "sides: only the top one, mostly high, any or mostly low. Above three players, expert "
        "play is the best found.",
        f"The best of {plural(len(habits), 'habit')} is played again on fresh games. Shares that "
        "the search could not tell from the best are shown beside it.",
        *opponents.notes,
    ]
    return Finding(
        _in_words(own, best[own]),
        [*_habit_charts(study, own, best[own], habits), _share_grid(best)],
        [_table(best)],
        notes,
        data={
            "best": {
                str(players): {name: str(found.habit) for name, found in by_name.items()}
                for players, by_name in best.items()
            }
        },
    )


def _cell(settings: Settings, players: int, opponent: str, habit: DurdleHabit) -> Settings:
    table = settings.seating(players).for_all({"strategy": opponent})
    return table.changed({"p1.strategy": str(habit)})


def _best(study: Study, players: int, opponent: str, habits: list[DurdleHabit]) -> BestHabit:
    cells = {habit: _cell(study.settings, players, opponent, habit) for habit in habits}
    level = habits
    for games in HEATS:
        tallies = study.session.tallies([cells[habit] for habit in level], study.effort(games))
        wins = {h: rate(int(t.wins[0]), t.games) for h, t in zip(level, tallies, strict=True)}
        top = max(level, key=lambda habit: wins[habit].value)
        level = [habit for habit in level if not _clearly_behind(wins[habit], wins[top])]
        if len(level) == 1:
            break
    fresh = study.fresh("opponents")
    return BestHabit(top, level, fresh.play([cells[top]], FINAL_GAMES, ranges=False)[0])


def _clearly_behind(one: Rate, best: Rate) -> bool:
    error = math.hypot(one.high - one.value, best.value - best.low) / Z95
    return best.value - one.value > CLEARLY * error


def _in_words(players: int, best: dict[str, BestHabit]) -> str:
    """Opponents are grouped by how much Durdling does best against them."""
    groups: dict[str, list[str]] = {}
    for name, found in sorted(best.items(), key=lambda item: item[1].shares[0]):
        groups.setdefault(_how_much(found), []).append(players_of(name))
    sentences = [f"{advice} against {listed(names)}." for advice, names in groups.items()]
    where = "in a duel" if players == 2 else f"among {players}"
    return f"These habits did best {where}. {' '.join(sentences)}"


def _how_much(found: BestHabit) -> str:
    least, most = found.shares[0], found.shares[-1]
    if least == 1:
        return "Always Durdle"
    if least > 0:
        return f"Durdle in at least {least:.0%} of rounds"
    if most <= SELDOM:
        return "Durdle seldom or never"
    return "These games could not single out a best share"


def _habit_charts(
    study: Study, players: int, best: dict[str, BestHabit], habits: list[DurdleHabit]
) -> list[Chart]:
    """Each half of the best habit is varied while the other is held."""
    fresh = study.fresh("habit charts")

    def series(vary: Callable[[DurdleHabit], list[DurdleHabit]]) -> list[Series]:
        rows = []
        for name, found in best.items():
            varied = vary(found.habit)
            cells = {h: _cell(study.settings, players, name, h) for h in varied if h in habits}
            results = fresh.play(list(cells.values()), CHART_GAMES, ranges=False)
            wins = dict(zip(cells, map(p1_wins, results), strict=True))
            rows.append(Series(players_of(name), [wins.get(habit) for habit in varied]))
        return rows

    at = f"at {players} players, against each opponent"
    shares = [f"{share:.0%}" for share in SHARES]
    by_share = series(lambda habit: [DurdleHabit(share, habit.numbers) for share in SHARES])
    by_numbers = series(lambda habit: [DurdleHabit(habit.share, numbers) for numbers in NUMBERS])
    wins, numbers = "your wins (%)", list(NUMBERS.values())
    return [
        Chart("grid", f"Wins by Durdle share {at}", "rounds Durdled", wins, shares, by_share),
        Chart("grid", f"Wins by choice of numbers {at}", "numbers", wins, numbers, by_numbers),
    ]


def _share_grid(best: dict[int, dict[str, BestHabit]]) -> Chart:
    rows = [
        Series(
            players_of(name), [exact_share(by_name[name].shares[0]) for by_name in best.values()]
        )
        for name in best[2]
    ]
    title = "The least Durdling that does as well as any, within noise"
    return Chart(
        "grid", title, "players", "rounds Durdled (%)", list(map(str, best)), rows, specialist=True
    )


def _table(best: dict[int, dict[str, BestHabit]]) -> ResultTable:
    rows: list[list[Cell]] = []
    for name, players in product(best[2], best):
        habit, _, result = found = best[players][name]
        close = [share for share in found.shares if share != habit.share]
        shares = f"{habit.share:.0%}", ", ".join(f"{share:.0%}" for share in close)
        rows.append([players_of(name), players, *shares, NUMBERS[habit.numbers], p1_wins(result)])
    columns = ["against", "players", "Durdle", "or, within noise", "numbers", "your wins"]
    return ResultTable("The best habit found", columns, rows, specialist=True)
