"""Set each logged count beside its prediction, and make one call on the whole playtest."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np

from experiments.core.findings import (
    Cell,
    Chart,
    Figure,
    Finding,
    Picture,
    ResultTable,
    Series,
    Style,
)
from experiments.core.games import game_module
from experiments.core.measurement import Floats, LoggedGame, evidence_of, is_mark_of, uncorrected
from experiments.core.measures import measures_of
from experiments.core.session import Session
from experiments.core.wording import capitalised, listed, plural
from experiments.fitting.plan import (
    EVENING,
    FALSE_ALARMS,
    Count,
    Expected,
    Prediction,
    predict,
    shown,
)
from experiments.fitting.records import CountCall, JudgedCount, Judgement, grouped
from sim.config.settings import Settings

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
    if off := where(counts):
        return Judgement("model is off", f"Hold the print run: the model is off. {off}", counts)
    by_name = {count.name: count for count in counts}
    needed = [each for each in prediction.counts.values() if each.count.is_needed]
    if missing := [each.count.label for each in needed if each.count.name not in by_name]:
        headline = (
            f"Play {EVENING} more games, and tally {listed(missing)} as the kit's playtest plan "
            "asks. Nothing in this log is at odds with the model, but it is too little to test it."
        )
        return Judgement("play more", headline, counts, EVENING)
    more = max(each.games_to_tell - by_name[each.count.name].games for each in needed)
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


def where(counts: Sequence[JudgedCount]) -> str:
    """A sentence for each count that is beyond its limits."""
    return " ".join(
        f"{capitalised(count.what)}: {shown(count.logged)} logged, against "
        f"{shown(count.predicted)} expected."
        for count in counts
        if count.call == "disagrees"
    )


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


def _value(tallies: Floats, count: Count) -> float:
    """The count over games, each of which has a row in `tallies`."""
    if count.name.endswith(".median"):
        return float(np.median(tallies[:, 0]))
    return float(tallies[:, 0].sum() / tallies[:, 1].sum())


def _judged(expected: Expected, games: list[LoggedGame], usual_turns: float) -> JudgedCount:
    count, measure = expected.count, expected.measure
    tallies = np.array([_tally(game, count) for game in games])
    worth = 0.0  # in whole games; one that was logged in part is worth its share of the turns
    for game, (_, out_of) in zip(games, tallies.tolist(), strict=True):
        turns = game.turns or 1
        share = 1 if count.is_a_game else min(out_of / turns, 1)
        worth += share if game.finished else share * turns / usual_turns
    value, (low, high) = _value(tallies, count), expected.limits(worth)
    call: CountCall = "agrees" if worth >= expected.games_to_tell else "too few games to tell"
    if not low <= round(value, 2 if measure.is_share else 1) <= high:
        call = "disagrees"
    logged = Figure(value, games=len(games), style=expected.figure.style)
    limits = (low, high, worth, expected.error(worth))
    return JudgedCount(count.name, count.label, logged, expected.figure, *limits, call)


def _finding(judgement: Judgement, prediction: Prediction, mark: str) -> Finding:
    rows: list[list[Cell]] = []
    charts: list[Picture] = []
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
    settings, notes = prediction.games.settings, [prediction.method]
    columns = ["", "logged", "games", "predicted", "limits", "the model"]
    untested = [prediction.counts[c.name] for c in judgement.counts if c.call.startswith("too few")]
    if needs := listed([f"{e.count.label} ({e.games_to_tell:,} in all)" for e in untested]):
        notes.append(f"Within their limits, but it takes more games to test them closely: {needs}.")
    calls = {count.name.removesuffix(".median"): count.call for count in judgement.counts}
    plain = [m for m in measures_of(settings.game.name).values() if m.is_judged and not m.lineup]
    predicted = {m.name: m.read(prediction.games).value for m in plain if m.read}
    table = ResultTable(f"Your games of rule set {mark}, beside the model's", columns, rows)
    return Finding(
        judgement.headline, charts, [table], notes, data=calls | {"predicted": predicted}
    )


def compared(settings: Settings, games: Sequence[LoggedGame], seed: int) -> Finding:
    """Compare these rules' games with each other rule set's, by a permutation test a count."""
    by_mark, rng = grouped(games, "mark"), np.random.default_rng(seed)
    own = by_mark.pop(settings.mark)
    counts = game_module(settings.game.name, "playtest").COUNTS
    finding = Finding("")
    for mark, others in by_mark.items():
        rows: list[list[Cell]] = []
        for count in counts:
            ours, theirs = ([t for g in side if (t := _tally(g, count))] for side in (own, others))
            if ours and theirs:
                is_share = measures_of(settings.game.name)[count.name].is_share
                style: Style = "share" if is_share else "number"
                figures = [Figure(_value(np.array(s), count), style=style) for s in (ours, theirs)]
                chance = _chance_of_gap(np.array(ours + theirs), len(ours), count, rng)
                differs = "yes" if chance <= FALSE_ALARMS / len(counts) else "not shown"
                rows.append([capitalised(count.label), *map(shown, figures), differs])
        sides = [f"{side[0].mark} ({plural(len(side), 'game')})" for side in (own, others)]
        columns = ["", *sides, "a real difference"]
        finding.tables.append(ResultTable(f"Beside rule set {mark}", columns, rows))
        real = listed([str(row[0]).lower() for row in rows if row[-1] == "yes"])
        found = f"differ by more than chance in {real}" if real else "show no sure difference"
        finding.notes.append(f"The games of rule sets {settings.mark} and {mark} {found}.")
    return finding


def _chance_of_gap(pool: Floats, first: int, count: Count, rng: np.random.Generator) -> float:
    """How often shuffled games differ as much as the `first` in the pool do from the rest."""
    deals = chain([pool], (rng.permutation(pool) for _ in range(SHUFFLES)))
    gaps = np.array([abs(_value(d[:first], count) - _value(d[first:], count)) for d in deals])
    return float((gaps >= gaps[0] - 1e-9).mean())
