"""Judge one complete rule set, at the designer's table and at the buyers'."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np

from experiments.advice.buyers import marked_mine, variations
from experiments.advice.character import character_of_one, traits
from experiments.advice.evidence import Evidence, examine, within
from experiments.advice.influences import influences, numbers_of
from experiments.advice.results import Call, CriterionStanding, RankedGuess, Trait
from experiments.advice.standing import at_tables_played, guess_in_words, standings
from experiments.core.findings import Cell, Figure, Finding, ResultTable, guesses
from experiments.core.games import game_module
from experiments.core.measurement import Floats
from experiments.core.measures import Budget, amount, spread
from experiments.core.session import DEPTHS, Study
from experiments.core.wording import in_100, listed, plural
from sim.config.settings import Settings
from sim.engine.estimates import Z95

# What is printed on the card, which only the designer can tell us.
THE_CARD = {
    "life": "the starting life",
    "quick": "the numbers on your card",
    "durdle": "the numbers on your card",
}
TOO_FEW_GAMES = 1 / 8  # of a full check's; with fewer, the searches for strategies are too weak


@dataclass(frozen=True)
class CheckResult:
    """One rule set's standing on every check, its character, and the call that follows."""

    command: ClassVar[str] = "check"

    settings: Settings = field(repr=False)
    seed: int
    call: Call
    headline: str
    draft: bool  # lighter than a full check, so that a pass is no `print`
    moved: dict[str, float]  # the thresholds that are not at their defaults
    tables: int
    games: int  # in all
    criteria: dict[str, CriterionStanding]
    character: dict[str, Trait]
    middles: dict[str, float | None]  # see `Evidence.middles`
    faults: list[str]  # each failed check in a few words, the worst first
    measure: list[str]  # what is still a guess, though the designer can find it out
    guesses: list[RankedGuess]  # what differs between tables, by how much it matters
    finding: Finding

    @property
    def failed(self) -> list[str]:
        return [name for name, standing in self.criteria.items() if not standing.passed]


def check(study: Study, settings: Settings, budget: Budget | None = None) -> CheckResult:
    """Play `settings`, which need not be the study's own, and judge them."""
    return judged(study, settings, examine(study, settings, budget or budget_for(study)))


def check_as_written(study: Study) -> CheckResult:
    """Of the study's own settings, worked out once."""
    if "check" not in study.known:
        study.known["check"] = check(study, study.settings)
    result: CheckResult = study.known["check"]
    return result


def _full_budget(settings: Settings, depth: str = "normal") -> Budget:
    """Depth is shared between tables and games."""
    full: Budget = game_module(settings.game.name, "measures").FULL
    times = DEPTHS[depth] ** (1 / 3)
    return replace(full, tables=round(full.tables * times**2), games=round(full.games * times))


def budget_for(study: Study) -> Budget:
    """By the study's depth, unless the user chose the numbers of tables or games."""
    budget = _full_budget(study.settings, study.depth)
    if study.fixed_effort:
        budget = replace(budget, games=study.fixed_effort.most_games, fixed=True)
    return replace(budget, tables=study.tables or budget.tables)


def draft_budget(study: Study) -> Budget:
    """For setting many rule sets side by side: the players of a full check, at fewer tables."""
    return within(study, _full_budget(study.settings, "quick"))


def judged(study: Study, settings: Settings, evidence: Evidence) -> CheckResult:
    """The call that follows from games already played."""
    causes = numbers_of(evidence.tables, variations(settings))
    criteria = standings(evidence, study.thresholds.tables, causes)
    failed = [name for name, standing in criteria.items() if not standing.passed]
    failed.sort(key=lambda name: (criteria[name].close, round(criteria[name].passes.value, 1)))
    fault_of = {c.name: c.fault for sample in evidence.samples if (c := sample.measure.check)}
    unknown = (
        THE_CARD.get(key) or guess_in_words(settings.game, key) for key in still_guessed(settings)
    )
    measure = list(dict.fromkeys(unknown))
    draft = _is_draft(study, settings, evidence.budget, criteria)
    call: Call = "draft" if draft else "print"
    if failed:
        call = "measure first" if measure else "fix first"
    result = CheckResult(
        settings=settings,
        seed=study.session.seed,
        call=call,
        headline="",
        draft=draft,
        moved=study.thresholds.moved(settings.game.name),
        tables=len(evidence.tables),
        games=evidence.games,
        criteria=criteria,
        character=traits(evidence),
        middles=evidence.middles,
        faults=[fault_of[name] for name in failed],
        measure=measure,
        guesses=_ranked_guesses(settings, evidence, causes),
        finding=Finding(""),
    )
    moved = study.thresholds.moved_in_words(settings.game.name)
    headline = f"{_headline(result)} {moved}".strip()
    finding = _finding(headline, result, evidence, study.thresholds.tables)
    return replace(result, headline=headline, finding=finding)


def _is_draft(
    study: Study, settings: Settings, budget: Budget, criteria: Mapping[str, CriterionStanding]
) -> bool:
    """The user's own numbers of tables and games make a full check if they decide every check."""
    full = _full_budget(settings)
    if not budget.adapts or not budget.own or budget.sizes is not None:
        return True
    if budget.tables >= full.tables and budget.games >= full.games:
        return False
    if study.depth == "quick" or budget != budget_for(study):
        return True
    too_few = budget.games < TOO_FEW_GAMES * full.games
    return too_few or any(standing.close for standing in criteria.values())


def still_guessed(settings: Settings) -> list[str]:
    """The keys that the designer can find out. The other guesses differ between buyers."""
    mine, guessed = marked_mine(settings), [setting.key for setting in guesses(settings)]
    if {"spin.times", "spin.distribution"} & set(mine):  # either stands for the whole coin
        mine.append("spin.median")
    return [key for key in guessed if key in THE_CARD or key in mine]


def _ranked_guesses(
    settings: Settings, evidence: Evidence, causes: dict[str, Floats]
) -> list[RankedGuess]:
    """Each by the check that it moves most. Only movement near a pass line counts."""
    found: dict[tuple[str, ...], RankedGuess] = {}
    for name, samples in evidence.checks().items():
        sample = max(samples, key=lambda sample: sample.mean_margin)
        margins = np.array(sample.margins, float)
        for keys, steps, error in influences(at_tables_played(causes, sample), margins):
            if keys not in found or steps > found[keys].steps:
                about = [guess_in_words(settings.game, key) for key in keys]
                low, high = steps - Z95 * error, steps + Z95 * error
                found[keys] = RankedGuess(list(keys), about, name, steps, low, high)
    return sorted(found.values(), key=lambda guess: -guess.steps)


MOST_FAULTS = 3  # in a headline
MOST_GUESSES = 3
APPROXIMATE = "Some players fell back from a solver, so those figures are only a guide."


def some_faults(faults: Sequence[str]) -> str:
    """As many as a headline can hold."""
    named = list(faults)
    if len(named) > MOST_FAULTS:
        named[MOST_FAULTS - 1 :] = [f"{len(named) - MOST_FAULTS + 1} more checks fail"]
    return listed(named)


def _headline(result: CheckResult) -> str:
    faults, guessed = some_faults(result.faults), listed(result.measure)
    if result.failed:
        headline = f"Fix first: at buyers' tables, {faults}."
        if guessed:
            headline = f"Measure first: tell us {guessed}. With our guess, {faults}."
        close = sum(result.criteria[name].close for name in result.failed)
        if result.draft and close:
            which = "that" if close == len(result.failed) else "some of that"
            headline += f" This is only a draft, in which {which} is too close to call."
        return headline
    headline = "Print: these rules pass every check at buyers' tables."
    if result.draft:
        headline = "Draft: these rules pass a lighter check. Run a full one before you print."
    elif close := sum(standing.close for standing in result.criteria.values()):
        headline += f" But {plural(close, 'check')} passed too narrowly for these games to be sure."
    if any(standing.approximate for standing in result.criteria.values()):
        headline += " No solver covers these rules, so better players may find a fault."
    return f"{headline} That rests on our guess at {guessed}." if guessed else headline


def _finding(headline: str, result: CheckResult, evidence: Evidence, needed: float) -> Finding:
    """Every check and the game's character, with a sentence on each check that fails or nearly."""
    notes = [
        standing.sentence
        for standing in result.criteria.values()
        if not standing.passed or standing.close or "your own table" in standing.sentence
    ]
    if result.guesses:
        notes.append(guesses_in_words(result.guesses))
    method = [
        f"A check passes if it holds at {in_100(needed, 'table')}.",
        f"We drew {result.tables:,} buyers' tables, and played {result.games:,} games.",
        evidence.method,
    ]
    if any(standing.approximate for standing in result.criteria.values()):
        method.append(APPROXIMATE)
    tables = [_checks_table(result), character_of_one(result.character)]
    return Finding(headline, tables=tables, notes=[*notes, " ".join(method)])


def _checks_table(result: CheckResult) -> ResultTable:
    rows: list[list[Cell]] = []
    for standing in result.criteria.values():
        measured = standing.unit != "faults"
        rows.append(
            [
                standing.title,
                _outcome(standing, result.draft),
                share_of_tables(standing) if measured else "",
                spread(standing.low, standing.high, standing.unit) if measured else "",
                amount(standing.own.value, standing.unit) if standing.own else "",
            ]
        )
    columns = ["Check", "Result", "Tables that pass", "At 9 tables in 10", "At yours"]
    return ResultTable("Every check", columns, rows)


def _outcome(standing: CriterionStanding, draft: bool) -> str:
    word = "passes" if standing.passed else "FAILS"
    if standing.close:
        word += ", too close to call" if draft else ", narrowly"
    return f"{word} (approximate)" if standing.approximate else word


def share_of_tables(standing: CriterionStanding) -> Figure:
    """The share that pass, for a table or a chart."""
    passes = standing.passes
    figure = Figure(passes.value, style="share", unfinished=standing.unfinished)
    if passes.low == passes.high:
        return figure
    return replace(figure, low=passes.low, high=passes.high, games=standing.games or None)


def side_by_side(columns: Mapping[str, Mapping[str, CriterionStanding]]) -> ResultTable:
    """The share of tables that pass each check, for each named rule set."""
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
