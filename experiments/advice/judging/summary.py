"""What `check` found, in sentences and tables."""

from collections.abc import Mapping, Sequence

from experiments.advice.judging.criteria import TableEvidence
from experiments.advice.judging.phrases import amount, spread
from experiments.advice.shapes import Call, CriterionStanding, RankedGuess
from experiments.core.findings import Cell, Figure, Finding, ResultTable
from experiments.text.wording import capitalised, in_100, listed, plural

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
