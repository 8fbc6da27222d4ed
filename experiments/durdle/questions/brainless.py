"""The strongest line that needs no thought, judged as `check` judges it, at your players' skill.

It then meets every other ordinary opponent, to show who can stop it, and enters a tournament.
"""

from dataclasses import replace
from typing import NamedTuple

from experiments import tournament as standings
from experiments.core.charting import p1_wins, value
from experiments.core.findings import Chart, Figure, Finding, Problem, Series
from experiments.core.measures import even_share, gain_of
from experiments.core.play_result import summarise
from experiments.core.session import Study
from experiments.core.variants import lies_within
from experiments.core.wording import in_100, listed, moves_of, players_of, points
from experiments.durdle.measures import strongest_brainless, with_watchful_players
from experiments.tournament import playable, tournament, usual_strategies
from sim.config.settings import Settings

QUESTION = "Is there a brainless winning line?"

WATCHFUL = "casual players who watch for habits"
OTHER_OPPONENTS = ("random", "habit", "wary", "avenger", "learner")
TABLES = (2, 4, 8)
LARGEST_TABLE = 20  # a larger one of the user's is not added to TABLES
SCREENING_GAMES, FINAL_GAMES, TOURNAMENT_GAMES = 120_000, 40_000, 20_000  # x 1 / players


class Line(NamedTuple):
    """A brainless strategy, and how it does as p1."""

    name: str
    wins: dict[str, Figure]  # by kind of opponent, in words
    even: float  # an even share of the games against the watchful
    is_held: bool | None  # by the watchful, to less than the threshold; None if too close to call


def answer(study: Study) -> Finding:
    # Equal lives, so that a head start cannot pass for a winning line.
    settings = study.settings.for_all({"life": study.settings.written("life"), "adapt": 1})
    sizes = sorted({*TABLES, settings.players if settings.players <= LARGEST_TABLE else 2})
    lines = {players: _best_line(study, settings.seating(players)) for players in sizes}
    winning = [players for players, line in lines.items() if line.is_held is False]
    unsure = [players for players, line in lines.items() if line.is_held is None]
    own = settings.players if settings.players in lines else 2
    table = settings.seating(own)
    roster = playable(study.session, table, [lines[own].name, *usual_strategies(table)])
    played = tournament(study.session, table, roster, study.effort(TOURNAMENT_GAMES // own))

    shown = [*winning, *unsure, own][0]
    verdict = _in_words(shown, lines[shown])
    opening = f"Not at {listed(sizes, 'or')} players."
    if winning:
        opening = f"Yes, at {listed(winning)} players."
    elif unsure:
        opening = f"It is too close to call at {listed(unsure)} players."
    notes = [
        *(_in_words(players, line) for players, line in lines.items() if players != shown),
        "A brainless line is one move, or a coin toss between two. It is a winning line if, at "
        f"equal lives, it gains {points(study.thresholds.brainless)} over an even share against "
        f"{WATCHFUL}. Here they have the skill that your settings give them, and in the checks "
        "that of each buyer's table.",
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


def _best_line(study: Study, table: Settings) -> Line:
    """The strongest against the watchful, played again on fresh games against everyone."""
    watchful = with_watchful_players(table)
    screening = study.effort(SCREENING_GAMES // table.players).most_games
    name = strongest_brainless(study.session, watchful, screening)

    others = playable(study.session, table, OTHER_OPPONENTS).entrants
    tables = {WATCHFUL: watchful} | {players_of(o): table.for_all({"strategy": o}) for o in others}
    cells = [each.changed({"p1.strategy": name}) for each in tables.values()]
    session = study.session.fresh("brainless")
    tallies = session.tallies(cells, study.effort(FINAL_GAMES // table.players))
    wins = {
        opponent: p1_wins(summarise(cell, session.seed, tally))
        for opponent, cell, tally in zip(tables, cells, tallies, strict=True)
    }
    is_held = lies_within(gain_of(tallies[0]), (-1, study.thresholds.brainless))
    return Line(name, wins, even_share(tallies[0]), is_held)


def _in_words(players: int, line: Line) -> str:
    where = "In a duel" if players == 2 else f"Among {players}"
    text = (
        f"{where} the strongest line is {_habit(line)}. Against {WATCHFUL} it wins "
        f"{in_100(value(line.wins[WATCHFUL]))}, where an even share is {in_100(line.even)}."
    )
    stopper = min(line.wins, key=lambda opponent: value(line.wins[opponent]))
    if stopper != WATCHFUL:
        text += f" Against {stopper} it wins {in_100(value(line.wins[stopper]))}."
    return text


def _habit(line: Line) -> str:
    if line.name.startswith("fixed"):
        return f"always playing {moves_of(line.name)}"
    return f"mixing {moves_of(line.name)} evenly"


def _chart(lines: dict[int, Line]) -> Chart:
    opponents = [WATCHFUL, *map(players_of, OTHER_OPPONENTS)]
    series = [
        Series(f"{_habit(line)}, among {players}", [line.wins.get(each) for each in opponents])
        for players, line in lines.items()
    ]
    title = "The strongest brainless line, against a table of each ordinary opponent"
    return Chart("bars", title, "opponent", "wins (%)", opponents, series)
