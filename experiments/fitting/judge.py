"""What the model expects of each count in a playtest: the plan before it, and the call after.

The lab plays made-up evenings, and takes the mean and variance of each count over them. Its limits
for any number of games are the quantiles of a beta (for a share) or gamma with those moments.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, cycle
from statistics import mode
from typing import NamedTuple

import numpy as np
from scipy import special

from experiments.core.baseline import baseline
from experiments.core.findings import Cell, Chart, Figure, Finding, Picture, ResultTable, Style
from experiments.core.games import game_module
from experiments.core.measurement import MAX_GAMES, LoggedGame, evidence_of, is_mark_of, uncorrected
from experiments.core.measures import Games, Measure, measures_of, play_at
from experiments.core.plausible import draw_inputs
from experiments.core.session import Session
from experiments.core.wording import capitalised, listed, plural
from experiments.fitting.records import CountCall, JudgedCount, Judgement, grouped
from sim.config.effort import Effort
from sim.config.settings import Settings

EVENING = 12  # games
MOST_GAMES = 24  # short games show less each, so the plan has more of them
FEWEST_GAMES = 10  # for a count to agree, however little the model's games vary
SEED = 1  # of the plan and of `fit`, so that the printed limits are those that judge the log
DRAWS, EVENINGS_A_DRAW = 32, 8  # of measured inputs
FALSE_ALARMS = 0.1  # the chance that any count of a true model leaves its limits, at most
POWER = 0.9  # the chance of catching an error that matters
TOLERANCE = 0.02  # of a count, as one more SD: so that many games do not reject a trifle
SHUFFLES = 2_000  # of a permutation test


class Count(NamedTuple):
    """A measure that people can tally."""

    name: str  # in the registry
    label: str
    matters: float  # the least error worth catching: points of a share, else a part of the figure
    is_needed: bool = False  # no playtest is passed without it
    is_a_game: bool = False  # one figure a game, as against so many a turn
    is_tallied: Callable[[Games], bool] = lambda games: True  # by the kernel, for these players


class Moments(NamedTuple):
    mean: float
    between: float  # the variance that the measured inputs leave
    within: float  # the variance that one game adds


@dataclass(frozen=True)
class Expected:
    """One count's prediction."""

    count: Count
    measure: Measure
    figure: Figure  # under the settings as they stand
    cases: list[Moments]  # for those settings, then for what one evening cannot control
    tail: float  # the chance of a false alarm on each side
    step: float  # the least by which one game can change it

    def error(self, games: float) -> float:
        """The standard error of the count over so many games."""
        return math.sqrt(self.cases[0].between + self.cases[0].within / games)

    def limits(self, games: float) -> tuple[float, float]:
        """Rounded outwards to what a sheet shows, after a correction for continuity."""
        ends = np.array([self._quantiles(case, games) for case in self.cases])
        slack = self.step / 2 if self.count.name.endswith(".median") else self.step / 2 / games
        low, high = max(ends[:, 0].min() - slack, 0), ends[:, 1].max() + slack
        scale = 100 if self.measure.is_share else 10
        low, high = np.floor(round(low * scale, 6)) / scale, np.ceil(round(high * scale, 6)) / scale
        return float(low), float(min(high, 1) if self.measure.is_share else high)

    def limits_in_words(self, games: float) -> str:
        low, high = (shown(Figure(end, style=self.figure.style)) for end in self.limits(games))
        return f"{low} to {high}"

    def _quantiles(self, case: Moments, games: float) -> Sequence[float]:
        mean, tails = case.mean, np.array([self.tail, 1 - self.tail])
        if math.isinf(case.within) and math.isfinite(mean):  # some evenings outlast the cap
            return 0, math.inf
        if not 0 < mean < math.inf or (self.measure.is_share and mean >= 1):
            return mean, mean
        variance = case.between + case.within / games + (TOLERANCE * mean) ** 2
        if self.measure.is_share:
            size = max(mean * (1 - mean) / variance - 1, 0.01)
            return list(special.betaincinv(mean * size, (1 - mean) * size, tails))
        return list(special.gammaincinv(mean**2 / variance, tails) * variance / mean)

    @property
    def games_to_tell(self) -> int:
        """How many games catch an error that matters, 9 times in 10."""
        mean, _, within = self.cases[0]
        error = self.count.matters * (1 if self.measure.is_share else mean)
        if not error or math.isinf(within):
            return MAX_GAMES if error else FEWEST_GAMES
        z = special.ndtri(1 - self.tail) + special.ndtri(POWER)
        games = max(math.ceil(within * (z / error) ** 2), FEWEST_GAMES)
        return round(games, -1) if games > 50 else games


@dataclass(frozen=True)
class Prediction:
    counts: dict[str, Expected]  # by name, without any that these players' games do not count
    games: Games  # all those played under the settings as they stand

    @property
    def method(self) -> str:
        game = game_module(self.games.settings.game.name, "playtest")
        return (
            f"The predictions are from {self.games.tally.games:,} simulated games, and owe nothing "
            f"to the logged counts. A true model leaves the limits on at most 1 evening in "
            f"{1 / FALSE_ALARMS:g}. {game.ALLOWED_FOR}"
        )


def predict(session: Session, settings: Settings, evenings: int | None = None) -> Prediction:
    """`evenings` are played for each case. The settings must already seat those who played."""
    game = game_module(settings.game.name, "playtest")
    measures = measures_of(settings.game.name)
    repeats = max(evenings // DRAWS, 2) if evenings else EVENINGS_A_DRAW
    drawn = draw_inputs(settings, DRAWS, session.seed) or [settings] * DRAWS
    values, pooled = [], []
    for cases in zip(*map(game.cases, drawn), strict=True):
        cells = [cell for cell in cases for _ in range(repeats)]
        played = play_at(session, cells, EVENING)
        tallies = [games.tally for games in played]
        pooled.append(Games(cases[0], sum(tallies[1:], tallies[0])))
        values.append(
            {c: [_simulated(measures[c.name], each) for each in played] for c in game.COUNTS}
        )
    turns = pooled[0].result.turns.mean
    counts = {}
    for count in game.COUNTS:
        measure = measures[count.name]
        means = [_simulated(measure, games) for games in pooled]
        if count.is_tallied(pooled[0]):
            moments = [
                _moments(mean, np.reshape(case[count], (DRAWS, repeats)), drawn[0] is not settings)
                for mean, case in zip(means, values, strict=True)
            ]
            assert measure.read
            tail, step = FALSE_ALARMS / 2 / len(game.COUNTS), 1 if count.is_a_game else 1 / turns
            figure = measure.read(pooled[0])
            counts[count.name] = Expected(count, measure, figure, moments, tail, step)
    return Prediction(counts, pooled[0])


def _simulated(measure: Measure, games: Games) -> float:
    figure = measure.read(games) if measure.read else None
    return math.inf if figure is None or figure.value is None else figure.value


def _moments(mean: float, evenings: np.ndarray, inputs_differ: bool) -> Moments:
    """A one-way analysis of variance, with a row of `evenings` for each draw of the inputs."""
    if not np.isfinite(evenings).all():
        return Moments(mean, 0, math.inf)
    if not inputs_differ:
        return Moments(mean, 0, EVENING * float(evenings.var(ddof=1)))
    within = float(evenings.var(axis=1, ddof=1).mean())
    between = float(evenings.mean(axis=1).var(ddof=1)) - within / evenings.shape[1]
    return Moments(mean, max(between, 0), EVENING * within)


def shown(figure: Figure) -> str:
    """A count as a sheet shows it: '18%', '12.4'."""
    if figure.value is None or math.isinf(figure.value):
        return "no end"
    return f"{figure.value:.0%}" if figure.style == "share" else f"{round(figure.value, 1):g}"


class Scoresheet(NamedTuple):
    """A game's own part of the plan."""

    steps: list[str]
    columns: list[str]
    filled_in: list[str]  # the first of those columns, for one game after another


@dataclass(frozen=True)
class Plan:
    mark: str
    steps: list[str]
    columns: list[str]  # of the sheet, which `fit` reads back under these headings
    rows: list[list[str]]  # what is filled in beforehand
    finding: Finding  # the expected counts and their limits


def plan_playtest(session: Session, settings: Settings, names: tuple[str, str] = ("", "")) -> Plan:
    """The limits are those by which `fit` judges a full sheet. `names` are the two players'."""
    game, session = game_module(settings.game.name, "playtest"), replace(session, seed=SEED)
    prediction = predict(session, game.as_played(settings))
    old_rules = baseline(settings)
    old = None
    if old_rules.mark != settings.mark:
        cell = game.cases(game.as_played(old_rules))[0]
        old = Games(cell, session.tallies([cell], Effort(prediction.games.tally.games))[0])
    needed = max(each.games_to_tell for each in prediction.counts.values() if each.count.is_needed)
    games = min(max(4 * math.ceil(needed / 4), EVENING), MOST_GAMES)  # seats swap every four
    rows: list[list[Cell]] = []
    for each in prediction.counts.values():
        values = [each.figure, *([each.measure.read(old)] if old and each.measure.read else [])]
        limits = (each.limits_in_words(games), f"{each.games_to_tell:,}")
        rows.append([capitalised(each.count.label), *map(shown, values), *limits])
    rule_sets = [f"These rules ({settings.mark})", f"Old rules ({old_rules.mark})"][: 1 + bool(old)]
    table = ResultTable(
        "What the lab expects", ["Count", *rule_sets, "Limits", "Games needed"], rows
    )
    caution = game.BEYOND_AN_EVENING
    if beyond := listed(
        [e.count.label for e in prediction.counts.values() if e.games_to_tell > games]
    ):
        caution = f"{games} games can show only a large error in {beyond}. {caution}"
    answer = f"Stop the print run if any count, over all {games} games, is outside its limits."
    finding = Finding(answer, tables=[table], notes=[caution, prediction.method])
    sheet = game.scoresheet(settings, names)
    columns = ["Game", "Rule set", *sheet.columns, "Winner", "Minutes"]
    lines = zip(range(1, games + 1), cycle(sheet.filled_in))
    filled = [[str(n), settings.mark, own] + [""] * (len(columns) - 3) for n, own in lines]
    return Plan(settings.mark, sheet.steps, columns, filled, finding)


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
    players = mode(game.players for game in playable)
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
    if off := disagreements(counts):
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


def disagreements(counts: Sequence[JudgedCount]) -> str:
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


def _value(tallies: np.ndarray, count: Count) -> float:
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
        bars = {count.what: {"logged": count.logged, "predicted": count.predicted}}
        band = (count.low, count.high) if math.isfinite(count.high) else None
        title += f": {count.call}"
        charts.append(Chart.of(title, "", count.what, bars, band=band, band_label="limits"))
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


def _chance_of_gap(pool: np.ndarray, first: int, count: Count, rng: np.random.Generator) -> float:
    """How often shuffled games differ as much as the `first` in the pool do from the rest."""
    deals = chain([pool], (rng.permutation(pool) for _ in range(SHUFFLES)))
    gaps = np.array([abs(_value(d[:first], count) - _value(d[first:], count)) for d in deals])
    return float((gaps >= gaps[0] - 1e-9).mean())
