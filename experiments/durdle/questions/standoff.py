"""Whether three good players lock up, and how much that depends on their patience."""

import contextlib
from typing import NamedTuple

from experiments.core.findings import Chart, Finding, Problem, ResultTable, Series
from experiments.core.session import Study
from experiments.core.wording import BEYOND_SOLVER, in_100, listed, plural, points
from experiments.durdle.solution import Mix, durdle_share, exact_share, mix_in_words, named
from sim.config.settings import Settings
from sim.durdle.solvers.trio import solve_trio, starting_trio
from sim.errors import BeyondSolverError

QUESTION = "Do three good players end up in a standoff?"

# Times the patience in the settings. Each is a solution of its own, and takes seconds.
PATIENCES = {"quick": (1,), "normal": (0.2, 1, 5), "thorough": (0.05, 0.2, 0.5, 1, 2, 5, 20)}
OTHER_START = 2.0


class ThreeExperts(NamedTuple):
    patience: float
    mix: Mix
    abandoned: float
    patient_gain: float
    exploitability: float


def answer(study: Study) -> Finding:
    three = study.settings.seating(3)
    try:
        own = _solved(three)
    except BeyondSolverError as refusal:
        return Finding(BEYOND_SOLVER, notes=[str(refusal)], data={"exact": False})
    wanted = sorted({min(max(own.patience * k, 1), 1e6) for k in PATIENCES[study.depth]})
    rows = []
    for patience in wanted:
        with contextlib.suppress(BeyondSolverError):
            rows.append(_solved(three.changed({"patience": patience})))

    sentence = (
        f"Three experts who give up after {plural(own.patience, 'round', 1)} without damage, on "
        f"average, abandon {in_100(own.abandoned)}."
    )
    notes = [
        "Each row is one equilibrium, and there may be others. Their patience is a guess. If "
        "nobody ever gave up, a player who made use of that could gain "
        f"{points(max(own.patient_gain, 0))}."
    ]
    if len(rows) > 1:
        first, last = rows[0], rows[-1]
        notes.insert(
            0,
            f"At a patience of {first.patience:,g} they abandon {in_100(first.abandoned)}, and at "
            f"{last.patience:,g}, {in_100(last.abandoned)}. Between the two, no move's share of "
            f"the first round changes by more than {_distance(first, last)}.",
        )
    if study.depth == "thorough":
        notes.append(_second_opinion(three, own))
    if failed := [f"{p:,g}" for p in wanted if p not in {row.patience for row in rows}]:
        notes.append(f"The solver found no equilibrium at a patience of {listed(failed, 'or')}.")
    data = {"exact": True, **own._asdict(), "by_patience": [row._asdict() for row in rows]}
    problems = []
    if own.abandoned > study.thresholds.abandoned:
        problems.append(Problem(sentence, about="abandoned"))
    briefs = {"standoff": sentence}
    return Finding(sentence, [_chart(rows)], [_table(rows)], notes, problems, data, briefs)


def _second_opinion(settings: Settings, own: ThreeExperts) -> str:
    """How much of the answer is owed to which equilibrium the solver happened to reach."""
    try:
        other = _solved(settings, OTHER_START)
    except BeyondSolverError:
        return "A second search, from another start, found no equilibrium."
    return (
        f"A second search, from another start, ends at an equilibrium whose first round differs by "
        f"up to {_distance(own, other)}, and which abandons {in_100(other.abandoned)}. Differences "
        "of that size between rows need not be due to patience."
    )


def _distance(one: ThreeExperts, other: ThreeExperts) -> str:
    return points(max(abs(one.mix[move] - other.mix[move]) for move in one.mix))


def _solved(settings: Settings, quick_bias: float = 1.0) -> ThreeExperts:
    trio, lives = solve_trio(settings, quick_bias=quick_bias), starting_trio(settings)
    mix = named(settings, trio.move_mix(lives))
    return ThreeExperts(
        trio.patience, mix, trio.abandoned(lives), trio.patient_gain(lives), trio.exploitability
    )


def _chart(rows: list[ThreeExperts]) -> Chart:
    return Chart(
        "bars",
        "Games that three experts abandon",
        "patience",
        "games abandoned (%)",
        [plural(row.patience, "round", 1) for row in rows],
        [Series("abandoned", [exact_share(row.abandoned) for row in rows])],
        specialist=True,
    )


def _table(rows: list[ThreeExperts]) -> ResultTable:
    return ResultTable(
        "Three players, by patience",
        ["Patience", "First round", "Durdle share", "Endless patience gains", "Exploitability"],
        [
            [
                f"{row.patience:,g}",
                mix_in_words(row.mix),
                exact_share(durdle_share(row.mix)),
                points(row.patient_gain),
                f"{row.exploitability:.1e}",
            ]
            for row in rows
        ],
        specialist=True,
    )
