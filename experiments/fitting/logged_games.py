"""Do the games that people really played look like the ones that the model predicts?"""

import math
from collections import Counter
from typing import Literal, NamedTuple

import numpy as np
from scipy import stats

from experiments.core.findings import Cell, Chart, Figure, Finding, ResultTable, Series
from experiments.core.session import Session
from experiments.core.wording import listed, plural
from experiments.fitting.evidence import evidence_of, seat_name
from experiments.fitting.records import LoggedGame
from sim.config.effort import Effort
from sim.config.settings import Settings

Call = Literal["agrees", "disagrees", "too few games to tell"]

# Agreement is only claimed where the logged games could have shown the opposite.
WIDEST_SHARE = 0.4  # of their interval for a share
WIDEST_RATIO = 2.0  # between the ends of their interval for a median
FEWEST_FOR_RANKS = 6  # with fewer, even the shortest and longest game do not make a 95% interval

_IN_WORDS = {
    "disagrees": "the model disagrees on {}",
    "agrees": "the model agrees on {}",
    "too few games to tell": "there are too few games to tell about {}",
}


class Comparison(NamedTuple):
    """One figure, as it was logged and as the model predicts it."""

    key: str
    what: str
    logged: Figure
    predicted: Figure

    @property
    def call(self) -> Call:
        low, high = self.logged.low, self.logged.high
        if low is None or high is None:
            return "too few games to tell"
        ends = self.predicted.plausible or (self.predicted.low, self.predicted.high)
        least, most = (math.inf if end is None else end for end in ends)
        if high < least or low > most:
            return "disagrees"
        is_share = self.logged.style == "share"
        telling = high - low <= WIDEST_SHARE if is_share else high <= WIDEST_RATIO * low
        return "agrees" if telling else "too few games to tell"


def logged_games(session: Session, settings: Settings, effort: Effort) -> Finding | None:
    """None if the settings hold no whole games."""
    evidence = evidence_of(settings)
    playable = [game for game in evidence.games if game.players > 1]
    if not playable:
        return None
    players = Counter(game.players for game in playable).most_common(1)[0][0]
    games = [game for game in playable if game.players == players]
    result = session.play(_as_played(settings, games, evidence.seats), effort)

    comparisons = []
    if wins := [game.first_won for game in games if game.first_won is not None]:
        predicted = result.figure(result.first_player)
        comparisons.append(
            Comparison("first_player", "the first player's wins", _share(wins), predicted)
        )
    for key, unit in (("turns", f"{settings.game.turn}s"), ("minutes", "minutes")):
        if lengths := [getattr(game, key) for game in games if getattr(game, key)]:
            predicted = result.figure(getattr(result, key), "median")
            comparisons.append(Comparison(key, f"the median {unit}", _median(lengths), predicted))
    if not comparisons:
        return None
    notes = [
        "The model disagrees where the logged games' 95% interval misses the predicted range. "
        "The games were not used to fit it, apart from their spins and their plays."
    ]
    if any(each.call == "disagrees" for each in comparisons):
        notes.append(
            "Check that the settings give the rules that you played by, and measure the inputs "
            "that are still guesses."
        )
    if len(games) < len(playable):
        notes.append(f"Only the games with {players} players are compared, as the most logged.")
    calls = "; ".join(
        _IN_WORDS[call].format(listed([each.what for each in comparisons if each.call == call]))
        for call in _IN_WORDS
        if any(each.call == call for each in comparisons)
    )
    rows: list[list[Cell]] = [
        [each.what, each.logged, each.predicted, each.call] for each in comparisons
    ]
    return Finding(
        f"With {plural(len(games), 'game')} logged, {calls}.",
        pictures=[_chart(each) for each in comparisons],
        tables=[ResultTable("Logged games", ["", "logged", "predicted", "the model"], rows)],
        notes=notes,
        data={each.key: each.call for each in comparisons},
    )


def _as_played(settings: Settings, games: list[LoggedGame], seats: list[str]) -> Settings:
    """With the logged number of players, and the logged player going first."""
    if "players" in settings.game.declared:
        return settings.seating(games[0].players)
    starters = {game.first for game in games}
    if not starters & set(seats[:2]):
        return settings
    only = starters.pop() if len(starters) == 1 else None
    return settings.changed({"first": seat_name(seats.index(only)) if only else "random"})


def _share(outcomes: list[bool]) -> Figure:
    test = stats.binomtest(sum(outcomes), len(outcomes))
    low, high = test.proportion_ci()  # exact, for these are few games
    return Figure(float(test.statistic), float(low), float(high), len(outcomes), "share")


def _median(lengths: list[float]) -> Figure:
    count, ordered = len(lengths), sorted(lengths)
    middle = float(np.median(lengths))
    if count >= FEWEST_FOR_RANKS:
        outside = int(stats.binom.ppf(0.025, count, 0.5)) - 1
        return Figure(middle, float(ordered[outside]), float(ordered[-1 - outside]), count)
    if count < 3 or ordered[0] == ordered[-1]:
        return Figure(middle, games=count)
    logs = np.log(lengths)
    low, high = np.exp(stats.t.interval(0.95, count - 1, logs.mean(), stats.sem(logs))).tolist()
    return Figure(middle, min(low, ordered[0]), max(high, ordered[-1]), count)


def _chart(each: Comparison) -> Chart:
    low, high = each.predicted.plausible or (each.predicted.low, each.predicted.high)
    return Chart(
        "bars",
        f"{each.what.capitalize()}: {each.call}",
        x_label="",
        y_label=each.what,
        x=["logged", "predicted"],
        series=[Series(each.what, [each.logged, each.predicted])],
        band=None if low is None or high is None else (low, high),
        band_label="predicted range",
    )
