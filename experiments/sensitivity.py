"""Which answers rest on a guess: each guessed input is taken to both ends of its range."""

import itertools
from dataclasses import dataclass, field
from typing import Any, ClassVar

from experiments.core.findings import Chart, Figure, Finding, Series, Table
from experiments.core.inputs import guesses
from experiments.core.play_result import PlayResult
from experiments.core.study import Study
from experiments.core.variants import difference, is_clear
from experiments.sweep import main_share
from experiments.text.wording import listed, minutes, points
from sim.config.declaration import Setting
from sim.config.settings import Settings

GAMES = 24_000
NO_EFFECT = "no detectable effect"


@dataclass(frozen=True)
class Swing:
    """One guess, and the game at each end of its plausible range that can be played."""

    setting: Setting
    ends: list[tuple[Any, PlayResult]]


@dataclass(frozen=True)
class Effect:
    key: str
    range: str
    # From the lowest result to the highest; None where that is within the noise.
    share: Figure | None
    minutes: Figure | None
    unfinished: float  # the worst share at either end


@dataclass(frozen=True)
class SensitivityResult:
    command: ClassVar[str] = "sensitivity"

    settings: Settings = field(repr=False)
    seed: int
    effects: list[Effect]  # largest first
    finding: Finding


def swings(study: Study, settings: Settings) -> tuple[PlayResult, list[Swing]]:
    key = f"swings {sorted(map(repr, settings.given.items()))}"
    if key not in study.known:
        ends = [{s.key: end} for s in guesses(settings) for end in s.plausible or ()]
        # A player's own value is no guess, so it stays.
        cells = study.possible(ends, settings, keep_personal=True)
        results = study.play([cell for _, cell in cells], GAMES, ranges=False)
        played = [
            (*next(iter(change.items())), r) for (change, _), r in zip(cells, results, strict=True)
        ]
        study.known[key] = (
            study.play([settings], 2 * GAMES)[0],
            [
                Swing(settings.game.declared[name], [(value, result) for _, value, result in group])
                for name, group in itertools.groupby(played, key=lambda item: item[0])
            ],
        )
    return study.known[key]


def _spread(figures: list[Figure]) -> Figure | None:
    known = sorted((f for f in figures if f.value is not None), key=lambda f: f.value or 0)
    change = difference(known[-1], known[0]) if known else None
    return change if change and is_clear(change) else None


def sensitivity(study: Study, settings: Settings) -> SensitivityResult:
    base, swung = swings(study, settings)
    effects = []
    for swing in swung:
        results = [base, *(result for _, result in swing.ends)]
        # Where games go unfinished everyone's share falls, which is no change in who is favoured.
        ended = [result for result in results if result.unfinished.value <= 0.05] or results
        effects.append(
            Effect(
                swing.setting.key,
                " to ".join(swing.setting.shown(value) for value, _ in swing.ends),
                _spread(
                    [main_share(r)[1] for r in ended if r.settings.players == settings.players]
                ),
                _spread([result.figure(result.minutes, "median") for result in results]),
                max(result.unfinished.value for result in results),
            )
        )
    effects.sort(key=lambda e: [-(f.value or 0) if f else 0 for f in (e.share, e.minutes)])
    return SensitivityResult(settings, study.session.seed, effects, _finding(study, base, effects))


def _finding(study: Study, base: PlayResult, effects: list[Effect]) -> Finding:
    name, declared = main_share(base)[0], base.settings.game.declared
    on_share = [e for e in effects if e.share]
    on_length = sorted((e for e in effects if e.minutes), key=lambda e: -_size(e.minutes))
    sentences = []
    if on_share:
        top = on_share[0]
        sentences.append(
            f"Of the guesses, {top.key} ({top.range}) moves the {name.removesuffix(' wins')}'s "
            f"share most, by {points(_size(top.share))}."
        )
    elif effects:
        sentences.append("No guess has a detectable effect on who wins.")
    if on_length:
        top = on_length[0]
        sentences.append(
            f"{top.key} moves a typical game's length most, by {minutes(_size(top.minutes))}."
        )
    next_up = dict.fromkeys(e.key for e in [*on_share[:1], *on_length[:1], *on_share[1:2]])
    if next_up:
        advice = [declared[key].in_words for key in next_up]
        sentences.append(f"Pin down next: {listed(advice)}.")
    notes = [
        "Each guess is taken to both ends of its plausible range, with the rest held still. An "
        "effect is the gap from the lowest result to the highest."
    ]
    if stuck := [e.key for e in effects if e.unfinished > study.thresholds.unfinished]:
        notes.append(f"At one end of {listed(stuck)}, games go unfinished.")
    rows: list[list[Any]] = [
        [e.key, e.range, e.share or NO_EFFECT, e.minutes or NO_EFFECT] for e in effects
    ]
    charts = [
        Chart(
            "bars",
            title,
            "guess",
            unit,
            [e.key for e in shown],
            [Series(unit, [getattr(e, of) for e in shown])],
        )
        for title, unit, of, shown in (
            (
                "How far each guess can move the win share",
                "effect (points)",
                "share",
                on_share[:10],
            ),
            (
                "How far each guess can move the length",
                "effect (minutes)",
                "minutes",
                on_length[:10],
            ),
        )
        if shown
    ]
    return Finding(
        " ".join(sentences) or "Nothing is guessed: every input was set or measured.",
        pictures=list(charts),
        tables=[Table("Every guess", ["guess", "range", f"effect on {name}", "on minutes"], rows)]
        * bool(rows),
        notes=notes,
        data={"measure_next": list(next_up)},
    )


def _size(figure: Figure | None) -> float:
    return figure.value or 0 if figure else 0
