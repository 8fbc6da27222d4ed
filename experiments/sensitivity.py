"""Which answers at the designer's own table rest on a guess.

Each guess is taken to both ends of its range. Then all are drawn together, which shows any two
that matter only with each other.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np

from experiments.advice.check import guess_in_words
from experiments.advice.influences import influences
from experiments.core.findings import Cell, Chart, Figure, Finding, ResultTable, guesses
from experiments.core.measurement import even_points
from experiments.core.measures import Games, Measure, measures_of, play_at
from experiments.core.play_result import first_player, median_minutes, value
from experiments.core.session import Study
from experiments.core.variants import difference, effect
from experiments.core.wording import capitalised, listed, minutes, points
from sim.config.declaration import Setting
from sim.config.settings import Settings

GAMES = 24_000
JOINT_DRAWS, JOINT_GAMES = 128, 1_000
MOST_UNFINISHED = 0.05  # past this, the games that end may not be typical of who is favoured
MOST_DRAWN = 10
TYPICAL_LENGTH = ("minutes.median", "pace")
NO_EFFECT, UNKNOWN = "no detectable effect", "too few games to tell"


@dataclass(frozen=True)
class Effect:
    """What one guess does, from one end of its range to the other."""

    key: str
    range: str
    # From the lowest result to the highest; None where that is within the noise.
    share: Figure | None
    minutes: Figure | None
    unfinished: float  # the worst share at either end
    blurred: list[str]  # which of `share` and `minutes` too few games were played to tell
    # The same gap in each other measure that `check` reads from plain games, if it is clear.
    measures: dict[str, Figure]


@dataclass(frozen=True)
class Pair:
    """Two guesses whose effects do not simply add up."""

    keys: list[str]
    on: str  # "share" or "minutes"


@dataclass(frozen=True)
class SensitivityResult:
    command: ClassVar[str] = "sensitivity"

    settings: Settings = field(repr=False)
    seed: int
    effects: list[Effect]  # largest first
    together: list[Pair]
    finding: Finding


def sensitivity(study: Study) -> SensitivityResult:
    """Rank the guesses by how far each can move the win share, and then the length."""
    settings = study.settings
    (base,) = _play(study, [settings], 2 * GAMES)
    ends = [{setting.key: end} for setting in guesses(settings) for end in setting.plausible or ()]
    # A player's own value is no guess, so it stays.
    cells = study.possible(ends, keep_personal=True)
    results = _play(study, [cell for _, cell in cells], GAMES)
    effects = []
    for setting in guesses(settings):
        own = [(c, r) for (c, _), r in zip(cells, results, strict=True) if setting.key in c]
        if own:
            shown = " to ".join(setting.shown(change[setting.key]) for change, _ in own)
            effects.append(_effect(study, setting, shown, [base, *(result for _, result in own)]))
    effects.sort(key=lambda each: (-_size(each.share), -_size(each.minutes)))
    together = _pairs(study)
    finding = _finding(study, effects, together)
    return SensitivityResult(settings, study.session.seed, effects, together, finding)


def _play(study: Study, cells: Sequence[Settings], games: int) -> list[Games]:
    """With measured inputs at their best estimates."""
    jobs = list(map(study.session.job, cells, study.efforts(cells, games)))
    return list(map(Games, cells, study.session.tallies_of(jobs)))


def _other_measures(settings: Settings) -> list[Measure]:
    """Those of `check` that the designer's own games show, but for the typical length."""
    return [
        measure
        for measure in measures_of(settings.game.name).values()
        if measure.is_judged and measure.lineup is None and measure.name not in TYPICAL_LENGTH
    ]


def _effect(study: Study, setting: Setting, shown: str, played: Sequence[Games]) -> Effect:
    results = [games.result for games in played]
    ended = [result for result in results if result.unfinished.value <= MOST_UNFINISHED] or results
    gaps = {
        "share": _gap(list(map(first_player, ended))),
        "minutes": _gap(list(map(median_minutes, results))),
    }
    typical = results[0].minutes.median or 0
    noticeable = {"share": study.thresholds.matters, "minutes": study.thresholds.longer * typical}
    clear = {name: gap for name, gap in gaps.items() if _is_real(gap)}
    blurred = [
        name
        for name, gap in gaps.items()
        if name not in clear and (gap.high is None or gap.high > noticeable[name])
    ]
    unfinished = max(result.unfinished.value for result in results)
    others = {
        measure.name: gap
        for measure in _other_measures(played[0].settings)
        if measure.read and _is_real(gap := _gap(list(map(measure.read, played))))
    }
    share, length = clear.get("share"), clear.get("minutes")
    return Effect(setting.key, shown, share, length, unfinished, blurred, others)


def _is_real(gap: Figure) -> bool:
    """Whether it stands out from the noise, in enough games to tell."""
    return effect(gap, matters=0) == "clear"


def _gap(figures: Sequence[Figure]) -> Figure:
    """From the lowest to the highest."""
    known = sorted((figure for figure in figures if figure.value is not None), key=value)
    return difference(known[-1], known[0]) if len(known) > 1 else Figure(None)


def _pairs(study: Study) -> list[Pair]:
    """Each guess is at one of its ends or at its default, so that solvers are reused."""
    guessed = guesses(study.settings)
    levels = {s.key: (s.plausible[0], s.default, s.plausible[1]) for s in guessed if s.plausible}
    if len(levels) < 2:
        return []
    picks = (3 * even_points(JOINT_DRAWS, len(levels), study.session.seed)).astype(int)
    changes = [{key: levels[key][n] for key, n in zip(levels, row, strict=True)} for row in picks]
    cells = study.possible(changes, keep_personal=True)
    if study.fixed_effort and study.fixed_effort.most_games > JOINT_GAMES:
        study = replace(study, fixed_effort=None)
    # Each draw has its own luck. Shared, the noise of like draws would pass for an effect.
    tables = [cell for _, cell in cells]
    counts = [effort.most_games for effort in study.efforts(tables, JOINT_GAMES)]
    results = [games.result for games in play_at(study.session, tables, counts)]
    ended = [
        (change, result)
        for (change, _), result in zip(cells, results, strict=True)
        if result.unfinished.value <= MOST_UNFINISHED and first_player(result).value is not None
    ]
    causes = {key: np.array([levels[key].index(c[key]) for c, _ in ended], float) for key in levels}
    causes = {key: column for key, column in causes.items() if len(set(column)) > 1}
    figures = {
        "share": [value(first_player(result)) for _, result in ended],
        "minutes": [math.log(value(median_minutes(result)) + 1e-3) for _, result in ended],
    }
    noticeable = {"share": study.thresholds.matters, "minutes": study.thresholds.longer}
    return [
        Pair(list(influence.keys), on)
        for on in figures
        for influence in influences(causes, np.array(figures[on]))
        if len(influence.keys) == 2 and influence.size >= noticeable[on]
    ]


def _size(figure: Figure | None) -> float:
    return (figure.value or 0) if figure else 0


def _finding(study: Study, effects: list[Effect], together: list[Pair]) -> Finding:
    game = study.settings.game
    who = "the first player" if game.name == "countermand" else "the first seat"
    on_share = [each for each in effects if each.share]
    on_length = sorted((e for e in effects if e.minutes), key=lambda e: -_size(e.minutes))
    sentences = []
    if on_share:
        top = on_share[0]
        sentences.append(
            f"Of the guesses, {guess_in_words(game, top.key)} ({top.range}) moves {who}'s share "
            f"most, by {points(_size(top.share))}."
        )
    elif any("share" in each.blurred for each in effects):
        sentences.append("Too few games were played, or finished, to tell what moves who wins.")
    elif effects:
        sentences.append("No guess has a detectable effect on who wins.")
    if on_length:
        top = on_length[0]
        sentences.append(
            f"{capitalised(guess_in_words(game, top.key))} moves a typical game's length most, by "
            f"{minutes(_size(top.minutes))}."
        )
    next_up = list(dict.fromkeys(e.key for e in [*on_share[:1], *on_length[:1], *on_share[1:2]]))
    if next_up:
        sentences.append(f"Pin down next: {listed([guess_in_words(game, k) for k in next_up])}.")

    notes = [
        f"Together, {' and '.join(guess_in_words(game, key) for key in pair.keys)} move "
        f"{'who wins' if pair.on == 'share' else 'the length'} in a way that neither shows alone."
        for pair in together
    ]
    notes.append(
        "Each guess is taken to both ends of its plausible range, with the rest held still. An "
        "effect is the gap from the lowest result to the highest."
    )
    limit = study.thresholds.unfinished
    if stuck := [guess_in_words(game, e.key) for e in effects if e.unfinished > limit]:
        notes.append(f"Games go unfinished at one end of the range of: {'; '.join(stuck)}.")
    table = ResultTable(
        "Every guess",
        ["guess", "range", f"effect on {who}'s share", "on minutes"],
        [[e.key, e.range, _cell(e, "share"), _cell(e, "minutes")] for e in effects],
    )
    charts = [
        _chart("the win share", "points", {e.key: e.share for e in on_share[:MOST_DRAWN]}),
        _chart("the length", "minutes", {e.key: e.minutes for e in on_length[:MOST_DRAWN]}),
    ]
    return Finding(
        " ".join(sentences) or "Nothing is guessed: every input was set or measured.",
        pictures=[chart for chart in charts if chart.x],
        tables=[each for each in (table, _other_effects(study.settings, effects)) if each.rows],
        notes=notes,
        data={"measure_next": next_up},
    )


def _other_effects(settings: Settings, effects: list[Effect]) -> ResultTable:
    rows: list[list[Cell]] = []
    for measure in _other_measures(settings):
        gaps = {e.key: e.measures[measure.name] for e in effects if measure.name in e.measures}
        if gaps:
            key = max(gaps, key=lambda key: _size(gaps[key]))
            rows.append([capitalised(measure.about), key, gaps[key]])
    return ResultTable("What moves each other measure most", ["measure", "guess", "effect"], rows)


def _cell(of: Effect, on: str) -> Figure | str:
    return getattr(of, on) or (UNKNOWN if on in of.blurred else NO_EFFECT)


def _chart(what: str, unit: str, gaps: dict[str, Figure | None]) -> Chart:
    label = f"effect ({unit})"
    return Chart.of(f"How far each guess can move {what}", "guess", label, {label: gaps})
