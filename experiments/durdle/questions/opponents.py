"""Questions about beating ordinary Quick & Durdle players, by habit or with no thought."""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

from experiments import tournament as standings
from experiments.advice.check import check_as_written
from experiments.core.charting import p1_wins, value
from experiments.core.findings import Cell, Chart, Figure, Finding, ResultTable, Series
from experiments.core.measures import even_share
from experiments.core.play_result import PlayResult, summarise
from experiments.core.session import Study
from experiments.core.variants import difference, is_clear
from experiments.core.wording import in_100, listed, moves_of, players_of, plural
from experiments.durdle.measures import strongest_brainless, with_watchful_players
from experiments.tournament import playable, tournament, usual_strategies
from sim.config.settings import Settings

ORDINARY = ("random", "habit", "wary", "avenger", "learner")
SIZES, FEW_SIZES = range(2, 9), (2, 4, 8)
SHARES = (0.0, 0.15, 0.3, 0.5, 0.75, 1.0)
NUMBERS = {"top": "top", "high": "mostly high", "any": "any", "low": "mostly low"}
SCREENINGS = (100, 1_000)  # games; after each, the habits that are clearly behind drop out
SELDOM = 0.3  # the most that may tie with never Durdling, for that to be the advice
HABIT_GAMES = 4_000

WATCHFUL = "casual players who watch for habits"
LARGEST_TABLE = 20  # a larger one of the user's is not tried
SCREENING_GAMES, FINAL_GAMES, TOURNAMENT_GAMES = 120_000, 40_000, 20_000  # x 1 / players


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


def opponents(study: Study) -> Finding:
    """p1 tries every habit against a table that all play one built-in strategy."""
    settings, duel = study.settings, study.settings.seating(2)
    top = f"fixed:Q{settings['quick'][-1]}"
    kinds = playable(study.session, duel, [*ORDINARY, top, "human", "optimal"])
    every = {str(habit): habit for habit in map(DurdleHabit._make, product(SHARES, NUMBERS))}
    habits = [every[name] for name in playable(study.session, duel, every).entrants]
    tables = FEW_SIZES if study.depth == "quick" else SIZES
    best = {
        players: {name: _best(study, players, name, habits) for name in kinds.entrants}
        for players in tables
    }
    own = settings.players if settings.players in best else 2
    notes = [
        *(_advice(players, best[players]) for players in FEW_SIZES if players != own),
        "A habit Durdles for a share of the rounds and picks its numbers the same way on both "
        "sides: only the top one, mostly high, any or mostly low. Above three players, expert "
        "play is the best found.",
        f"The best of {plural(len(habits), 'habit')} is played again on fresh games. Shares that "
        "the search could not tell from the best are shown beside it.",
        *kinds.notes,
    ]
    return Finding(
        _advice(own, best[own]),
        [*_habit_charts(study, own, best[own], habits)],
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
    for games in SCREENINGS:
        played = study.play([cells[habit] for habit in level], games, ranges=False)
        wins = dict(zip(level, map(p1_wins, played), strict=True))
        top = max(level, key=lambda habit: value(wins[habit]))
        level = [habit for habit in level if not is_clear(difference(wins[habit], wins[top]))]
        if len(level) == 1:
            break
    fresh = study.fresh("opponents")
    return BestHabit(top, level, fresh.play([cells[top]], HABIT_GAMES, ranges=False)[0])


def _advice(players: int, best: dict[str, BestHabit]) -> str:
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
            results = fresh.play(list(cells.values()), HABIT_GAMES, ranges=False)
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


def _table(best: dict[int, dict[str, BestHabit]]) -> ResultTable:
    rows: list[list[Cell]] = []
    for name, players in product(best[2], best):
        habit, _, result = found = best[players][name]
        close = [share for share in found.shares if share != habit.share]
        shares = f"{habit.share:.0%}", ", ".join(f"{share:.0%}" for share in close)
        rows.append([players_of(name), players, *shares, NUMBERS[habit.numbers], p1_wins(result)])
    columns = ["Against", "Players", "Durdle", "Or, within noise", "Numbers", "Your wins"]
    return ResultTable("The best habit found", columns, rows)


class Brainless(NamedTuple):
    """A brainless strategy, and how it does as p1."""

    name: str
    wins: dict[str, Figure]  # by kind of opponent, in words
    even: float  # an even share of the games against the watchful


def brainless(study: Study) -> Finding:
    """The strongest strategy that needs no thought meets every ordinary opponent, to show who can
    stop it, and enters a tournament. Whether it wins too much is for `check` to say.
    """
    # Equal lives, so that a head start cannot pass for a winning strategy.
    settings = study.settings.for_all({"life": study.settings.written("life"), "adapt": 1})
    sizes = sorted({*FEW_SIZES, settings.players if settings.players <= LARGEST_TABLE else 2})
    by_size = {players: _strongest(study, settings.seating(players)) for players in sizes}
    own = settings.players if settings.players in by_size else 2
    table = settings.seating(own)
    roster = playable(study.session, table, [by_size[own].name, *usual_strategies(table)])
    played = tournament(study.session, table, roster, study.effort(TOURNAMENT_GAMES // own))

    standing = check_as_written(study).criteria["brainless"]
    failing = [
        who
        for who, group in standing.groups.items()
        if group.passes.value < study.thresholds.tables
    ]
    notes = [
        *(_in_words(players, found) for players, found in by_size.items()),
        "A brainless strategy is one move, or a coin toss between two. The answer is from buyers' "
        "tables. In the chart and the notes, casual players have the skill in your settings.",
        standings.survivors(played),
        *roster.notes,
    ]
    return Finding(
        f"{'No' if standing.passed else 'Yes'}. {standing.sentence}",
        [_chart(by_size), standings.matrix_chart(played)],
        [standings.standings_table(played), *standings.undecided_table(played)],
        notes,
        data={
            "lines": {str(players): found.name for players, found in by_size.items()},
            "winning_at": [int(who.split()[0]) for who in failing],
            "survivors": [each.strategy for each in played.standings if each.survives],
        },
    )


def _strongest(study: Study, table: Settings) -> Brainless:
    """The strongest against the watchful, played again on fresh games against everyone."""
    watchful = with_watchful_players(table)
    screening = study.effort(SCREENING_GAMES // table.players).most_games
    name = strongest_brainless(study.session, watchful, screening)

    others = playable(study.session, table, ORDINARY).entrants
    tables = {WATCHFUL: watchful} | {players_of(o): table.for_all({"strategy": o}) for o in others}
    cells = [each.changed({"p1.strategy": name}) for each in tables.values()]
    session = study.session.fresh("brainless")
    tallies = session.tallies(cells, study.effort(FINAL_GAMES // table.players))
    wins = {
        opponent: p1_wins(summarise(cell, session.seed, tally))
        for opponent, cell, tally in zip(tables, cells, tallies, strict=True)
    }
    return Brainless(name, wins, even_share(tallies[0]))


def _in_words(players: int, found: Brainless) -> str:
    where = "In a duel" if players == 2 else f"Among {players}"
    text = (
        f"{where} the strongest is {_habit(found)}. Against {WATCHFUL} it wins "
        f"{in_100(value(found.wins[WATCHFUL]))}, where an even share is {in_100(found.even)}."
    )
    stopper = min(found.wins, key=lambda opponent: value(found.wins[opponent]))
    if stopper != WATCHFUL:
        text += f" Against {stopper} it wins {in_100(value(found.wins[stopper]))}."
    return text


def _habit(found: Brainless) -> str:
    if found.name.startswith("fixed"):
        return f"always playing {moves_of(found.name)}"
    return f"mixing {moves_of(found.name)} evenly"


def _chart(by_size: dict[int, Brainless]) -> Chart:
    kinds = [WATCHFUL, *map(players_of, ORDINARY)]
    series = [
        Series(f"{_habit(found)}, among {players}", [found.wins.get(each) for each in kinds])
        for players, found in by_size.items()
    ]
    title = "The strongest brainless strategy, against a table of each ordinary opponent"
    return Chart("bars", title, "opponent", "wins (%)", kinds, series)
