"""Questions about beating ordinary Quick & Durdle players, by habit or with no thought."""

from itertools import product
from typing import Any, NamedTuple

from experiments import tournament
from experiments.advice.check import check_as_written
from experiments.advice.evidence import strongest_rival
from experiments.core.findings import Cell, Chart, Figure, Finding, Picture, ResultTable
from experiments.core.measures import even_share, share_of
from experiments.core.play_result import value
from experiments.core.session import Study
from experiments.core.variants import difference, is_clear
from experiments.core.wording import in_100, listed, moves_of, players_of, plural
from experiments.durdle import measures
from experiments.tournament import playable, usual_strategies
from sim.config.settings import Settings
from sim.engine.estimates import rate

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
    shares: list[float]  # of the habits that the screening could not tell from it, and its own
    wins: Figure  # on fresh games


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
        _habit_charts(study, own, best[own], habits),
        [_table(best)],
        notes,
        data={"best": {str(n): {name: str(best[n][name].habit) for name in best[n]} for n in best}},
    )


def _wins(
    study: Study, players: int, opponent: str, habits: list[DurdleHabit], games: int
) -> dict[DurdleHabit, Figure]:
    """Of p1 with each habit, at a table where all the others play `opponent`."""
    table = study.settings.seating(players).for_all({"strategy": opponent})
    cells = [table.changed({"p1.strategy": str(habit)}) for habit in habits]
    results = study.play(cells, games, ranges=False)
    return {habit: r.figure(r.wins[0]) for habit, r in zip(habits, results, strict=True)}


def _best(study: Study, players: int, opponent: str, habits: list[DurdleHabit]) -> BestHabit:
    level = habits
    for games in SCREENINGS:
        wins = _wins(study, players, opponent, level, games)
        top = max(level, key=lambda habit: value(wins[habit]))
        level = [habit for habit in level if not is_clear(difference(wins[habit], wins[top]))]
        if len(level) == 1:
            break
    fresh = _wins(study.fresh("opponents"), players, opponent, [top], HABIT_GAMES)
    return BestHabit(top, sorted({habit.share for habit in level}), fresh[top])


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
) -> list[Picture]:
    """Each half of the best habit is varied while the other is held."""
    fresh = study.fresh("habit charts")

    def grid(title: str, x_label: str, part: str, columns: dict[Any, str]) -> Chart:
        rows = {}
        for name, found in best.items():
            varied = {words: found.habit._replace(**{part: v}) for v, words in columns.items()}
            allowed = [habit for habit in varied.values() if habit in habits]
            wins = _wins(fresh, players, name, allowed, HABIT_GAMES)
            rows[players_of(name)] = {column: wins.get(habit) for column, habit in varied.items()}
        title = f"Wins by {title} at {players} players, against each opponent"
        return Chart.of(title, x_label, "your wins (%)", rows, kind="grid")

    return [
        grid("Durdle share", "rounds Durdled", "share", {s: f"{s:.0%}" for s in SHARES}),
        grid("choice of numbers", "numbers", "numbers", NUMBERS),
    ]


def _table(best: dict[int, dict[str, BestHabit]]) -> ResultTable:
    rows: list[list[Cell]] = []
    for name, players in product(best[2], best):
        habit, shares, wins = best[players][name]
        close = ", ".join(f"{share:.0%}" for share in shares if share != habit.share)
        numbers = NUMBERS[habit.numbers]
        rows.append([players_of(name), players, f"{habit.share:.0%}", close, numbers, wins])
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
    effort = study.effort(TOURNAMENT_GAMES // own)
    played = tournament.tournament(study.session, table, roster, effort)

    standing = check_as_written(study).criteria["brainless"]
    enough = study.thresholds.tables
    failing = [who for who, group in standing.groups.items() if group.passes.value < enough]
    notes = [
        *(_in_words(players, found) for players, found in by_size.items()),
        "A brainless strategy is one move, or a coin toss between two. The answer is from buyers' "
        "tables. In the chart and the notes, casual players have the skill in your settings.",
        tournament.survivors(played),
        *roster.notes,
    ]
    kinds = [WATCHFUL, *map(players_of, ORDINARY)]
    lines = {
        f"{_habit(found)}, among {players}": {kind: found.wins.get(kind) for kind in kinds}
        for players, found in by_size.items()
    }
    title = "The strongest brainless strategy, against a table of each ordinary opponent"
    return Finding(
        f"{'No' if standing.passed else 'Yes'}. {standing.sentence}",
        [Chart.of(title, "opponent", "wins (%)", lines), tournament.matrix_chart(played)],
        [tournament.standings_table(played), *tournament.undecided_table(played)],
        notes,
        data={
            "lines": {str(players): found.name for players, found in by_size.items()},
            "winning_at": [int(who.split()[0]) for who in failing],
            "survivors": [each.strategy for each in played.standings if each.survives],
        },
    )


def _strongest(study: Study, table: Settings) -> Brainless:
    """The strongest against the watchful, played again on fresh games against everyone."""
    [watchful] = measures.WATCHFUL.seat([table])
    rivals = measures.brainless_strategies(watchful, every_pair=True)
    screening = study.effort(SCREENING_GAMES // table.players).most_games
    name = str(strongest_rival(study.session, [watchful], rivals, [screening])[0])

    others = playable(study.session, table, ORDINARY).entrants
    tables = {WATCHFUL: watchful} | {players_of(o): table.for_all({"strategy": o}) for o in others}
    cells = [each.changed({"p1.strategy": name}) for each in tables.values()]
    effort = study.effort(FINAL_GAMES // table.players)
    tallies = study.session.fresh("brainless").tallies(cells, effort)
    wins = [share_of(tally, rate(int(tally.wins[0]), tally.games)) for tally in tallies]
    return Brainless(name, dict(zip(tables, wins, strict=True)), even_share(tallies[0]))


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
