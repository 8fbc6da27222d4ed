"""Judge one complete rule set, at the designer's table and at the buyers'."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal

import numpy as np

from experiments.advice.buyers import draw_tables, marked_mine, variations
from experiments.advice.criteria import Scrutiny, TableEvidence
from experiments.advice.influences import influences, numbers_of
from experiments.advice.results import Call, CriterionStanding, RankedGuess
from experiments.advice.standing import (
    amount,
    by_criterion,
    guess_in_words,
    mean_miss,
    spread,
    standings,
)
from experiments.core.findings import Cell, Figure, Finding, ResultTable, guesses
from experiments.core.games import game_module
from experiments.core.measurement import Floats
from experiments.core.session import DEPTHS, Study
from experiments.core.wording import capitalised, in_100, listed, plural
from sim.config.settings import Settings
from sim.engine.estimates import Z95

MOST_FAULTS = 3  # in a headline
MOST_GUESSES = 3
APPROXIMATE = "Some players fell back from a solver, so those figures are only a guide."


def some_faults(faults: Sequence[str]) -> str:
    """As many as a headline can hold."""
    named = list(faults)
    if len(named) > MOST_FAULTS:
        named[MOST_FAULTS - 1 :] = [f"{len(named) - MOST_FAULTS + 1} more checks fail"]
    return listed(named)


def check_headline(
    call: Call,
    faults: Sequence[str],
    measure: Sequence[str],
    criteria: Mapping[str, CriterionStanding],
) -> str:
    if call == "measure first":
        return f"Measure first: tell us {listed(measure)}. With our guess, {some_faults(faults)}."
    if call == "fix first":
        return f"Fix first: at buyers' tables, {some_faults(faults)}."
    headline = "Print: these rules pass every check at buyers' tables."
    if close := sum(standing.close for standing in criteria.values()):
        headline += f" But {plural(close, 'check')} passed too narrowly for these games to be sure."
    if measure:
        headline += f" That rests on our guess at {listed(measure)}."
    return headline


def _outcome(standing: CriterionStanding) -> str:
    word = "passes" if standing.passed else "FAILS"
    if standing.close:
        word += ", narrowly"
    return f"{word} (approximate)" if standing.approximate else word


def share_of_tables(standing: CriterionStanding) -> Figure:
    """The share that pass, for a table or a chart."""
    passes = standing.passes
    if passes.low == passes.high:
        return Figure(passes.value, style="share")
    return Figure(passes.value, passes.low, passes.high, standing.games or None, "share")


def _criteria_table(criteria: Mapping[str, CriterionStanding]) -> ResultTable:
    rows: list[list[Cell]] = []
    for standing in criteria.values():
        measured = standing.unit != "faults"
        rows.append(
            [
                standing.title,
                _outcome(standing),
                share_of_tables(standing) if measured else "",
                spread(standing.low, standing.high, standing.unit) if measured else "",
                amount(standing.own.value, standing.unit) if standing.own else "",
            ]
        )
    columns = ["Check", "Result", "Tables that pass", "At 9 tables in 10", "At yours"]
    return ResultTable("Every check", columns, rows)


def side_by_side(columns: Mapping[str, Mapping[str, CriterionStanding]]) -> ResultTable:
    """The share of tables that pass each criterion, for each named rule set."""
    titles = {name: each.title for criteria in columns.values() for name, each in criteria.items()}
    rows: list[list[Cell]] = [
        [title, *(_brief(criteria.get(name)) for criteria in columns.values())]
        for name, title in titles.items()
    ]
    title = "Buyers' tables in 100 that pass, with the 95% interval (x fails, ~ is approximate)"
    return ResultTable(title, ["Check", *columns], rows)


def _brief(standing: CriterionStanding | None) -> str:
    if standing is None:
        return ""
    passes = standing.passes
    text = f"{100 * passes.value:.0f}"
    if passes.low < passes.high:
        text += f" ({100 * passes.low:.0f} to {100 * passes.high:.0f})"
    if standing.unit == "faults":
        text = "yes" if standing.passed else "no"
    if not standing.passed:
        text += " x"
    return f"{text} ~" if standing.approximate else text


def guesses_in_words(guesses: Sequence[RankedGuess]) -> str:
    named = [" together with ".join(guess.about) for guess in guesses[:MOST_GUESSES]]
    return f"Of all that differs between tables, these matter most: {'; '.join(named)}."


def check_finding(
    headline: str,
    criteria: Mapping[str, CriterionStanding],
    guesses: Sequence[RankedGuess],
    evidence: TableEvidence,
    needed: float,
) -> Finding:
    """Every check in one table, with a sentence on each that fails or nearly does."""
    notes = [
        standing.sentence
        for standing in criteria.values()
        if not standing.passed or standing.close or "your own table" in standing.sentence
    ]
    if guesses:
        notes.append(guesses_in_words(guesses))
    method = [
        f"A check passes if it holds at {in_100(needed, 'table')}.",
        f"We drew {len(evidence.tables):,} buyers' tables, and played {evidence.games:,} games.",
        *evidence.method,
    ]
    if any(standing.approximate for standing in criteria.values()):
        method.append(APPROXIMATE)
    notes.append(capitalised(" ".join(method)))
    return Finding(headline, tables=[_criteria_table(criteria)], notes=notes)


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
    game = game_module(settings.game.name, "measures")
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
