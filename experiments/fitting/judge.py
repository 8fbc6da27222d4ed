"""Set each logged count beside its prediction, and make one call on the whole playtest."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from experiments.core.findings import Cell, Chart, Figure, Finding, ResultTable, Series, Style
from experiments.core.games import game_module
from experiments.core.measurement import Floats, LoggedGame, evidence_of, is_mark_of, uncorrected
from experiments.core.measures import measures_of
from experiments.core.session import Session
from experiments.core.wording import capitalised, listed, plural
from experiments.fitting.prediction import (
    EVENING,
    FALSE_ALARMS,
    Count,
    Expected,
    Prediction,
    predict,
    shown,
)
from experiments.fitting.records import CountCall, JudgedCount, Judgement
from sim.config.settings import Settings

FEWEST_GAMES = 10  # for a count to agree, however little the model's games vary
SHUFFLES = 2_000  # of a permutation test


def logged_games(session: Session, settings: Settings) -> Finding | None:
    """Judge the games in a settings file, by the model as it was before they corrected it."""
    stored = evidence_of(settings)
    games = [game for game in stored.games if is_mark_of(game.mark, settings)]
    if stored.games and not games:
        return Finding(
            f"Your logged games were played by rule set {stored.games[0].mark}, and these rules "
            f"are {settings.mark}. These rules have not been playtested."
        )
    judged = judge(session, uncorrected(settings), games, stored.seats)
    return judged[1] if judged else None


def judge(
    session: Session,
    settings: Settings,
    games: Sequence[LoggedGame],
    seats: Sequence[str],
    evenings: int | None = None,
) -> tuple[Judgement, Finding] | None:
    """Nothing in `settings` may have been fitted to these games' counts. None if they hold none."""
    playable = [game for game in games if game.players > 1]
    if not playable:
        return None
    players = Counter(game.players for game in playable).most_common(1)[0][0]
    games = [game for game in playable if game.players == players]
    as_played = game_module(settings.game.name, "playtest").as_played(settings, games, seats)
    prediction = predict(session, as_played, evenings)
    judgement = judgement_of(prediction, games)
    if not judgement.counts:
        return None
    finding = _finding(judgement, prediction, settings.mark)
    if len(games) < len(playable):
        finding.notes.append(
            f"Only the games with {players} players are judged, as the most logged."
        )
    return judgement, finding


def judgement_of(prediction: Prediction, games: Sequence[LoggedGame]) -> Judgement:
    usual_turns = prediction.games.result.turns.mean
    counts = [
        _judged(expected, tallied, usual_turns)
        for expected in prediction.counts.values()
        if (tallied := [game for game in games if _tally(game, expected.count)])
    ]
    played = plural(sum(game.finished for game in games), "whole game")
    if off := [count for count in counts if count.call == "disagrees"]:
        return Judgement(
            "model is off", f"Hold the print run: the model is off. {where(off)}", counts
        )
    by_name = {count.name: count for count in counts}
    needed = [each for each in prediction.counts.values() if each.count.is_needed]
    if missing := [each.count.label for each in needed if each.count.name not in by_name]:
        headline = (
            f"Play {EVENING} more games, and tally {listed(missing)} as the kit's playtest plan "
            "asks. Nothing in this log is at odds with the model, but it is too little to test it."
        )
        return Judgement("play more", headline, counts, EVENING)
    more = max(_games_needed(each) - by_name[each.count.name].games for each in needed)
    if more > 0:
        headline = (
            f"Play {plural(math.ceil(more), 'more game')}. Nothing so far is at odds with the "
            f"model, but a log of {played} could miss an error that matters."
        )
        return Judgement("play more", headline, counts, math.ceil(more))
    headline = (
        f"Go ahead: with {played} logged, every count is within its limits, so the lab's verdict "
        "on these rules stands."
    )
    return Judgement("go ahead", headline, counts)


def where(off: Sequence[JudgedCount]) -> str:
    """A sentence for each count that is beyond its limits."""
    return " ".join(
        f"{capitalised(count.what)}: {shown(count.logged)} logged, against "
        f"{shown(count.predicted)} expected."
        for count in off
    )


def _games_needed(expected: Expected) -> int:
    return max(expected.games_to_tell, FEWEST_GAMES)


def _tally(game: LoggedGame, count: Count) -> tuple[float, float] | None:
    """What one game adds to a count, and out of how many."""
    own = {
        "turns.median": game.turns,
        "minutes.median": game.minutes,
        "first_player": game.first_won,
    }
    if count.is_a_game and not game.finished:
        return None
    if count.name in own:
        return None if (value := own[count.name]) is None else (float(value), 1)
    return game.tallies.get(count.name)


def _value(tallies: Floats, count: Count) -> Floats:
    """The count over games. `tallies` has the games on its last axis but one."""
    if count.name.endswith(".median"):
        return np.asarray(np.median(tallies[..., 0], axis=-1))
    return np.asarray(tallies[..., 0].sum(axis=-1) / tallies[..., 1].sum(axis=-1))


def _judged(expected: Expected, games: list[LoggedGame], usual_turns: float) -> JudgedCount:
    count, measure = expected.count, expected.measure
    tallies = np.array([_tally(game, count) for game in games])
    worth = 0.0  # in whole games; one that was logged in part is worth its share of the turns
    for game, (_, out_of) in zip(games, tallies.tolist(), strict=True):
        turns = game.turns or 1
        share = 1 if count.is_a_game else min(out_of / turns, 1)
        worth += share if game.finished else share * turns / usual_turns
    value, (low, high) = float(_value(tallies, count)), expected.limits(worth)
    call: CountCall = "agrees" if worth >= _games_needed(expected) else "too few games to tell"
    if not low <= round(value, 2 if measure.is_share else 1) <= high:
        call = "disagrees"
    logged = Figure(value, games=len(games), style=expected.figure.style)
    return JudgedCount(
        count.name,
        count.label,
        logged,
        expected.figure,
        low,
        high,
        worth,
        expected.error(worth),
        call,
    )


def _finding(judgement: Judgement, prediction: Prediction, mark: str) -> Finding:
    rows: list[list[Cell]] = []
    charts = []
    for count in judgement.counts:
        expected, title = prediction.counts[count.name], capitalised(count.what)
        limits = expected.limits_in_words(count.games)
        rows.append(
            [title, shown(count.logged), count.logged.games, count.predicted, limits, count.call]
        )
        series = [Series(count.what, [count.logged, count.predicted])]
        band = (count.low, count.high) if math.isfinite(count.high) else None
        x = ["logged", "predicted"]
        charts.append(
            Chart("bars", f"{title}: {count.call}", "", count.what, x, series, band, "limits")
        )
    settings, played = prediction.games.settings, prediction.games.tally.games
    columns = ["", "logged", "games", "predicted", "limits", "the model"]
    notes = [
        f"The predictions are from {played:,} simulated games, and owe nothing to these counts. A "
        f"true model leaves the limits on at most 1 evening in {1 / FALSE_ALARMS:g}. "
        + game_module(settings.game.name, "playtest").ALLOWED_FOR
    ]
    open_counts = [count for count in judgement.counts if count.call == "too few games to tell"]
    if open_counts:
        needs = [f"{c.what} ({_games_needed(prediction.counts[c.name]):,})" for c in open_counts]
        notes.append(f"It takes more games in all to test {listed(needs)}.")
    calls = {count.name.removesuffix(".median"): count.call for count in judgement.counts}
    plain = [m for m in measures_of(settings.game.name).values() if m.is_judged and not m.lineup]
    predicted = {m.name: m.read(prediction.games).value for m in plain if m.read}
    return Finding(
        judgement.headline,
        pictures=list(charts),
        tables=[ResultTable(f"Logged games of rule set {mark}", columns, rows)],
        notes=notes,
        data=calls | {"predicted": predicted},
    )


def compared(settings: Settings, games: Sequence[LoggedGame], seed: int) -> Finding:
    """Compare these rules' games with each other rule set's, by a permutation test a count."""
    by_mark = defaultdict(list)
    for game in games:
        by_mark[game.mark].append(game)
    own, rng = by_mark.pop(settings.mark), np.random.default_rng(seed)
    counts, measures = (
        game_module(settings.game.name, "playtest").COUNTS,
        measures_of(settings.game.name),
    )
    tables, notes = [], []
    for mark, others in by_mark.items():
        rows: list[list[Cell]] = []
        for count in counts:
            ours, theirs = ([t for g in side if (t := _tally(g, count))] for side in (own, others))
            if not ours or not theirs:
                continue
            values = [float(_value(np.array(side), count)) for side in (ours, theirs)]
            pool, order = np.array(ours + theirs), np.arange(len(ours) + len(theirs))
            dealt = (np.split(pool[rng.permutation(order)], [len(ours)]) for _ in range(SHUFFLES))
            gaps = np.array(
                [abs(_value(one, count) - _value(other, count)) for one, other in dealt]
            )
            chance = (1 + (gaps >= abs(values[0] - values[1]) - 1e-9).sum()) / (1 + SHUFFLES)
            style: Style = "share" if measures[count.name].is_share else "number"
            differs = "yes" if chance <= FALSE_ALARMS / len(counts) else "not shown"
            rows.append(
                [
                    capitalised(count.label),
                    *(shown(Figure(v, style=style)) for v in values),
                    differs,
                ]
            )
        columns = [
            "",
            f"{settings.mark} ({plural(len(own), 'game')})",
            f"{mark} ({plural(len(others), 'game')})",
        ]
        tables.append(ResultTable(f"Beside rule set {mark}", [*columns, "a real difference"], rows))
        real = [str(row[0]).lower() for row in rows if row[-1] == "yes"]
        found = (
            f"differ by more than chance in {listed(real)}" if real else "show no sure difference"
        )
        notes.append(f"The games of rule sets {settings.mark} and {mark} {found}.")
    return Finding("", tables=tables, notes=notes)
