"""Judge one complete rule set, at the designer's table and at the buyers'."""

from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal

import numpy as np

from experiments.advice.buyers import draw_tables, marked_mine, variations
from experiments.advice.countermand import criteria as countermand
from experiments.advice.durdle import criteria as durdle
from experiments.advice.judging.criteria import Scrutiny, TableEvidence
from experiments.advice.judging.influences import influences, numbers_of
from experiments.advice.judging.phrases import guess_in_words
from experiments.advice.judging.standing import by_criterion, mean_miss, standings
from experiments.advice.judging.summary import check_finding, check_headline
from experiments.advice.shapes import Call, CriterionStanding, RankedGuess
from experiments.core.findings import Finding
from experiments.core.inputs import guesses
from experiments.core.study import DEPTHS, Study
from experiments.fitting.measurements.measurement import Floats
from sim.config.settings import Settings
from sim.engine.estimates import Z95

Use = Literal["screen", "heat", "solved_heat", "final"]

FEWEST_TABLES = 8
# What is printed on the card, which only the designer can tell us.
THE_CARD = {
    "life": "the starting life",
    "quick": "the numbers on your card",
    "durdle": "the numbers on your card",
}


@dataclass(frozen=True)
class CheckResult:
    """One rule set's standing on every criterion, and the call that follows."""

    command: ClassVar[str] = "check"

    settings: Settings = field(repr=False)
    seed: int
    call: Call
    headline: str
    tables: int
    games: int  # in all
    criteria: dict[str, CriterionStanding]
    faults: list[str]  # each failed criterion in a few words, the worst first
    measure: list[str]  # what is still a guess, though the designer can find it out
    guesses: list[RankedGuess]  # what differs between tables, by how much it matters
    finding: Finding

    @property
    def failed(self) -> list[str]:
        return [name for name, standing in self.criteria.items() if not standing.passed]


def check(study: Study, settings: Settings, use: Use = "final") -> CheckResult:
    """Play `settings`, which need not be the study's own, and judge them."""
    return judged(study, settings, examine(study, settings, use))


def judged(study: Study, settings: Settings, evidence: TableEvidence) -> CheckResult:
    """The call that follows from games already played."""
    causes = numbers_of(evidence.tables, variations(settings))
    criteria = standings(evidence, study.thresholds.tables, causes)
    samples = {name: max(each, key=mean_miss) for name, each in by_criterion(evidence).items()}
    failed = [name for name, standing in criteria.items() if not standing.passed]
    failed.sort(key=lambda name: round(criteria[name].passes.value, 1))
    faults = [samples[name].criterion.fault for name in failed]
    unknown = (
        THE_CARD.get(key) or guess_in_words(settings.game, key) for key in still_guessed(settings)
    )
    measure = list(dict.fromkeys(unknown))
    call: Call = "print"
    if failed:
        call = "measure first" if measure else "fix first"
    ranked = _ranked_guesses(settings, evidence, causes)
    headline = check_headline(call, faults, measure, criteria)
    return CheckResult(
        settings=settings,
        seed=study.session.seed,
        call=call,
        headline=headline,
        tables=len(evidence.tables),
        games=evidence.games,
        criteria=criteria,
        faults=faults,
        measure=measure,
        guesses=ranked,
        finding=check_finding(headline, criteria, ranked, evidence, study.thresholds.tables),
    )


def check_as_written(study: Study) -> CheckResult:
    """Of the study's own settings, worked out once."""
    if "check" not in study.known:
        study.known["check"] = check(study, study.settings)
    result: CheckResult = study.known["check"]
    return result


def examine(study: Study, settings: Settings, use: Use) -> TableEvidence:
    """Play these rules at buyers' tables, as closely as `use` calls for."""
    game = countermand if settings.game.name == "countermand" else durdle
    scrutiny = _scaled(study, getattr(game.RIGOURS, use), use)
    tables = draw_tables(settings, scrutiny.tables, study.session.seed)
    return game.examine(study.session, settings, tables, study.thresholds, scrutiny)


def _scaled(study: Study, usual: Scrutiny, use: Use) -> Scrutiny:
    """Depth is shared between tables and games. The user's own figures bind a final check, and
    cap the rest.
    """
    depth = DEPTHS[study.depth]
    tables = max(round(usual.tables * depth ** (2 / 3)), FEWEST_TABLES)
    games = round(usual.games * depth ** (1 / 3))
    asked = study.fixed_effort.most_games if study.fixed_effort else None
    if use == "final":
        tables, games = study.tables or tables, asked or games
    else:
        tables, games = min(tables, study.tables or tables), min(games, asked or games)
    fixed = use == "final" and bool(asked)
    return replace(usual, tables=tables, games=games, fixed=fixed, hurried=depth < 1)


def still_guessed(settings: Settings) -> list[str]:
    """The keys that the designer can find out. The other guesses differ between buyers."""
    mine, guessed = marked_mine(settings), [setting.key for setting in guesses(settings)]
    if {"spin.times", "spin.distribution"} & set(mine):  # either stands for the whole coin
        mine.append("spin.median")
    return [key for key in guessed if key in THE_CARD or key in mine]


def _ranked_guesses(
    settings: Settings, evidence: TableEvidence, causes: dict[str, Floats]
) -> list[RankedGuess]:
    """Each by the criterion that it moves most. Only movement near a criterion's line counts."""
    found: dict[tuple[str, ...], RankedGuess] = {}
    for samples in by_criterion(evidence).values():
        sample = max(samples, key=mean_miss)
        criterion = sample.criterion
        if len(sample.figures) == 1:
            continue
        misses = np.array([criterion.miss(figure) for figure in sample.figures])
        for keys, steps, error in influences(causes, misses):
            if keys not in found or steps > found[keys].steps:
                about = [guess_in_words(settings.game, key) for key in keys]
                found[keys] = RankedGuess(
                    list(keys),
                    about,
                    criterion.name,
                    steps,
                    steps - Z95 * error,
                    steps + Z95 * error,
                )
    return sorted(found.values(), key=lambda guess: -guess.steps)
