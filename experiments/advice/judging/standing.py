"""From the evidence to each criterion's standing."""

import math
from collections.abc import Sequence

import numpy as np

from experiments.advice.judging.criteria import Sample, TableEvidence
from experiments.advice.judging.influences import divides
from experiments.advice.judging.passing import all_or_none, inside, share_passing
from experiments.advice.judging.phrases import (
    amount,
    groups_in_words,
    spread,
    tables_beyond,
    wanted,
)
from experiments.advice.shapes import CriterionStanding, GroupStanding, ShareOfTables
from experiments.fitting.measurements.measurement import Floats
from experiments.text.wording import capitalised, in_100

NEARLY_EVERYWHERE = 0.15  # with fewer passes than this, no kind of table is to blame


def by_criterion(evidence: TableEvidence) -> dict[str, list[Sample]]:
    """Each criterion's samples, one for each group of players."""
    grouped: dict[str, list[Sample]] = {}
    for sample in evidence.samples:
        grouped.setdefault(sample.criterion.name, []).append(sample)
    return grouped


def passes_of(sample: Sample) -> ShareOfTables:
    """The share of tables that pass. A lone figure holds for all, or is the designer's own."""
    if len(sample.figures) == 1:
        return all_or_none(sample.figures[0], sample.criterion.band)
    return share_passing(sample.figures, sample.criterion.band)


def mean_miss(sample: Sample) -> float:
    """`Criterion.miss`, averaged over the tables."""
    return float(np.mean([sample.criterion.miss(figure) for figure in sample.figures]))


def standings(
    evidence: TableEvidence, needed: float, causes: dict[str, Floats]
) -> dict[str, CriterionStanding]:
    """`needed` is the share of tables that must pass, and `causes` what differs between them."""
    return {
        name: _standing(evidence, samples, needed, causes)
        for name, samples in by_criterion(evidence).items()
    }


def _standing(
    evidence: TableEvidence, samples: Sequence[Sample], needed: float, causes: dict[str, Floats]
) -> CriterionStanding:
    """Each group must pass by itself, so the worst one speaks for the criterion."""
    judged = [(sample, passes_of(sample)) for sample in samples]
    worst, passes = min(judged, key=lambda pair: (pair[1].value, -mean_miss(pair[0])))
    criterion, (low, middle, high) = worst.criterion, _percentiles(worst)
    own, fails_with = evidence.own.get(criterion.name), None
    if len(worst.figures) > 1 and NEARLY_EVERYWHERE <= passes.value < 1:
        failed = np.array([not inside(figure, criterion.band) for figure in worst.figures])
        fails_with = tables_beyond(evidence.tables[0].game, divides(causes, failed)) or None

    sentences = []
    if criterion.says:
        sentences.append(_figure_in_words(worst, low, high))
    if criterion.says and len(worst.figures) > 1:
        where = f", and fails with {fails_with}" if fails_with else ""
        sentences.append(f"The check passes at {in_100(passes.value, 'table')}{where}.")
    if worst.detail:
        sentences.append(worst.detail)
    others = [s.group for s, share in judged if s.group and s is not worst and share.value < needed]
    if others:
        sentences.append(f"It also fails with {groups_in_words(others)}.")
    if own and not inside(own, criterion.band) and passes.value >= needed:
        sentences.append("But it fails at your own table.")
    return CriterionStanding(
        title=criterion.title,
        passed=passes.value >= needed,
        passes=passes,
        low=low,
        middle=middle,
        high=high,
        unit=criterion.unit,
        games=sum(figure.games or 0 for figure in worst.figures),
        sentence=" ".join(sentences),
        own=own,
        fails_with=fails_with,
        close=min(share.low for _, share in judged)
        < needed
        <= min(share.high for _, share in judged),
        approximate=any(sample.approximate for sample in samples),
        groups={
            str(sample.group): GroupStanding(share, _percentiles(sample)[1], sample.approximate)
            for sample, share in judged
            if sample.group
        },
    )


def _figure_in_words(sample: Sample, low: float | None, high: float | None) -> str:
    criterion = sample.criterion
    text = criterion.says.format(spread(low, high, criterion.unit))
    if sample.group:
        text = f"with {sample.group}, {text}"
    if amount(low, criterion.unit) != amount(high, criterion.unit):
        text += ", depending on the table"
    return capitalised(f"{text}; {wanted(criterion)}.")


def _percentiles(sample: Sample) -> list[float | None]:
    """The 5th, 50th and 95th. A length past the cap ranks last; any other gap is left out."""
    values = [figure.value for figure in sample.figures if figure.value is not None]
    if sample.criterion.unit == "minutes":
        values += [math.inf] * (len(sample.figures) - len(values))
    if not values:
        return [None] * 3
    found = np.quantile(values, [0.05, 0.5, 0.95], method="closest_observation").tolist()
    return [value if math.isfinite(value) else None for value in found]
