"""The strongest line that needs no thought is found by screening, and then enters a tournament.

It is a winning line if it gains the threshold against every ordinary opponent, even those who
adapt. Only someone who knows the counter, or plays perfectly, could then stop it.
"""

from dataclasses import replace
from itertools import pairwise, product
from typing import NamedTuple

from experiments.core.findings import Chart, Figure, Finding, Problem, Series
from experiments.core.study import Study
from experiments.text.charting import p1_wins, value
from experiments.text.players import moves_of, players_of
from experiments.text.wording import in_100, listed, points
from experiments.tournament import standings
from experiments.tournament.rosters import playable, usual_strategies
from experiments.tournament.run import tournament
from sim.config.settings import Settings
from sim.durdle.rules import Rules, move_name

QUESTION = "Is there a brainless winning line?"

ORDINARY = ("random", "habit", "wary", "avenger", "learner", "human")
TABLES = (2, 4, 8)
LARGEST_TABLE = 20  # a larger one of the user's is not added to TABLES
MOST_NUMBERS_A_SIDE = 12  # on a longer card, the two ends of each side
SCREENING_GAMES, FINAL_GAMES, TOURNAMENT_GAMES = 2_400, 40_000, 20_000  # x 1 / players


class Line(NamedTuple):
    """A brainless strategy, and how it does as p1 against each ordinary opponent."""

    name: str
    wins: dict[str, Figure]
    even: float  # p1's share among equals

    def beats_all(self, threshold: float) -> bool:
        return all((wins.low or 0) >= self.even + threshold for wins in self.wins.values())

    def held_by(self, threshold: float) -> list[str]:
        """The opponents against whom it surely gains less than that."""
        return [name for name, f in self.wins.items() if (f.high or 0) < self.even + threshold]

    @property
    def worst(self) -> float:
        return min(map(value, self.wins.values()))


def answer(study: Study) -> Finding:
    # Equal lives, so that a head start cannot pass for a winning line.
    settings = study.settings.for_all({"life": study.settings.written("life"), "adapt": 1})
    threshold = study.thresholds.brainless
    sizes = sorted({*TABLES, settings.players if settings.players <= LARGEST_TABLE else 2})
    lines = {players: _best_line(study, settings.seating(players)) for players in sizes}
    winning = [players for players, line in lines.items() if line.beats_all(threshold)]
    unsure = [n for n, line in lines.items() if n not in winning and not line.held_by(threshold)]
    own = settings.players if settings.players in lines else 2
    table = settings.seating(own)
    roster = playable(study.session, table, [lines[own].name, *usual_strategies(table)])
    played = tournament(study.session, table, roster, study.effort(TOURNAMENT_GAMES // own))

    shown = [*winning, *unsure, own][0]
    verdict = _in_words(shown, lines[shown], threshold)
    opening = f"Not at {listed(sizes, 'or')} players."
    if winning:
        opening = f"Yes, at {listed(winning)} players."
    elif unsure:
        opening = f"It is too close to call at {listed(unsure)} players."
    notes = [
        *(_in_words(n, line, threshold) for n, line in lines.items() if n != shown),
        "A brainless line is one move, or a coin toss between two. It is a winning line if, at "
        f"equal lives, it gains {points(threshold)} over an even share against each of "
        f"{len(ORDINARY)} ordinary kinds of player. Two of them notice and answer a habit.",
        standings.survivors(played),
        *roster.notes,
    ]
    tables = [standings.standings_table(played), *standings.undecided_table(played)]
    return Finding(
        f"{opening} {verdict}",
        [_chart(lines), replace(standings.matrix_chart(played), specialist=True)],
        [replace(each, specialist=True) for each in tables],
        notes,
        [Problem(verdict, about="brainless")] if winning else [],
        {
            "lines": {str(players): line.name for players, line in lines.items()},
            "winning_at": winning,
            "survivors": [each.strategy for each in played.standings if each.survives],
        },
    )


def brainless_lines(settings: Settings) -> list[str]:
    """Strategies that need no thought: one move, or a coin toss between two.

    Under `no_repeat` there are only the pairs, which then take turns.
    """
    rules, end = Rules.of(settings), MOST_NUMBERS_A_SIDE // 2
    sides = [rules.moves[: len(rules.quick)], rules.moves[len(rules.quick) :]]
    sides = [side if len(side) <= 2 * end else side[:end] + side[-end:] for side in sides]
    quicks, durdles = ([move_name(move) for move in side] for side in sides)
    pairs = [*pairwise(quicks), *product(quicks[-2:], durdles[-1:])]
    if settings["no_repeat"]:
        return [f"mix:{first}=0.5,{second}=0.5" for first, second in [*pairs, *pairwise(durdles)]]
    singles = [f"fixed:{move}" for move in quicks + durdles]
    return singles + [f"mix:{first}=0.5,{second}=0.5" for first, second in pairs]


def _best_line(study: Study, table: Settings) -> Line:
    """The line that beats the most opponents, and then wins the most. Played again afresh."""
    opponents = list(playable(study.session, table, ORDINARY).entrants)

    def merit(name: str) -> tuple[int, float]:
        line = _line(study, table, name, opponents, SCREENING_GAMES)
        wins = list(map(value, line.wins.values()))
        return sum(share >= line.even + study.thresholds.brainless for share in wins), sum(wins)

    best = max(brainless_lines(table), key=merit)
    return _line(study.fresh("brainless"), table, best, opponents, FINAL_GAMES)


def _line(study: Study, table: Settings, name: str, opponents: list[str], games: int) -> Line:
    cells = [table.for_all({"strategy": each}).changed({"p1.strategy": name}) for each in opponents]
    results = study.play(cells, games // table.players, ranges=False)
    wins = dict(zip(opponents, map(p1_wins, results), strict=True))
    return Line(name, wins, 1 / table.players)


def _in_words(players: int, line: Line, threshold: float) -> str:
    where = "In a duel" if players == 2 else f"Among {players}"
    worst = f"{in_100(line.worst)}, where an even share is {in_100(line.even)}"
    if line.beats_all(threshold):
        return f"{where}, {_habit(line)} beats every ordinary opponent. At worst it wins {worst}."
    best = in_100(max(map(value, line.wins.values())))
    stopper = min(line.wins, key=lambda name: value(line.wins[name]))
    return (
        f"{where} the strongest line is {_habit(line)}. It wins up to {best}, but against "
        f"{players_of(stopper)} it wins {worst}."
    )


def _habit(line: Line) -> str:
    if line.name.startswith("fixed"):
        return f"always playing {moves_of(line.name)}"
    return f"mixing {moves_of(line.name)} evenly"


def _chart(lines: dict[int, Line]) -> Chart:
    series = [
        Series(f"{_habit(line)}, among {players}", [line.wins.get(name) for name in ORDINARY])
        for players, line in lines.items()
    ]
    title = "The strongest brainless line, against a table of each ordinary opponent"
    return Chart("bars", title, "opponent", "wins (%)", list(map(players_of, ORDINARY)), series)
