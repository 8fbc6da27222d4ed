"""What a figure depends on, among everything that differs between the tables of a joint sample."""

import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from sim.arrays import Flags, Floats
from sim.config.settings import Settings

FALSE_ALARM = 0.01  # the chance that noise alone gets a term, or a dividing line, accepted
MOST_TERMS = 8
LINES_A_CAUSE = 30  # neighbouring lines are much alike, so all of them count as about this many
FEWEST_TABLES = 4  # on either side of a dividing line


class Influence(NamedTuple):
    keys: tuple[str, ...]  # one, or two that matter together
    size: float  # how far it moves the figure from its low end to its high, in the figure's units
    error: float  # the standard error of that


class Divide(NamedTuple):
    """A line in one cause, beyond which most tables fail."""

    key: str
    above: bool  # the failures lie above `line`
    line: float


def numbers_of(tables: Sequence[Settings], keys: Iterable[str]) -> dict[str, Floats]:
    """Each key's value at each table, for those that are numbers and differ."""
    columns = {key: [table[key] for table in tables] for key in keys}
    return {
        key: np.array(values, float)
        for key, values in columns.items()
        if all(isinstance(value, int | float) for value in values) and len(set(values)) > 1
    }


def influences(causes: dict[str, Floats], figures: Floats) -> list[Influence]:
    """Largest first, by forward regression on each cause, its square, and each product of two."""
    scaled = {key: 2 * (x - x.min()) / np.ptp(x) - 1 for key, x in causes.items()}
    terms: list[tuple[tuple[str, ...], Floats]] = []
    for key, x in scaled.items():
        terms += [((key,), x), ((key,), x * x)]
    terms += [((a, b), scaled[a] * scaled[b]) for a, b in itertools.combinations(scaled, 2)]
    if not terms or len(figures) < 2 * FEWEST_TABLES or np.ptp(figures) == 0:
        return []
    columns = np.column_stack([column for _, column in terms])
    chosen = _selected(columns, figures, np.array([len(keys) == 2 for keys, _ in terms]))
    design = np.column_stack([np.ones(len(figures)), columns[:, chosen]])
    slopes = np.linalg.lstsq(design, figures, rcond=None)[0][1:]
    parts: dict[tuple[str, ...], Floats] = {}
    for term, slope in zip(chosen, slopes, strict=True):
        keys, column = terms[term]
        parts[keys] = parts.get(keys, 0.0) + slope * column
    rest = figures - sum(parts.values())
    noise = rest.std(ddof=len(chosen) + 1) / np.sqrt(len(figures))
    found = [
        Influence(keys, float(np.ptp(part)), float(np.ptp(part) * noise / part.std()))
        for keys, part in parts.items()
    ]
    return sorted(found, key=lambda influence: -influence.size)


def _selected(columns: Floats, figures: Floats, is_pair: Floats) -> list[int]:
    """Terms in the order of entry. Pairs are many, so each must pass a sterner test."""
    rivals = np.where(is_pair, is_pair.sum(), len(is_pair) - is_pair.sum())
    columns, rest = columns - columns.mean(axis=0), figures - figures.mean()
    chosen: list[int] = []
    while len(chosen) < min(MOST_TERMS, len(figures) - 3) and rest @ rest > 1e-18:
        squares = (columns**2).sum(axis=0)
        explained = np.where(squares > 1e-9, (rest @ columns) ** 2 / np.maximum(squares, 1e-9), 0)
        freedom = len(figures) - len(chosen) - 2
        ratio = explained * freedom / np.maximum(rest @ rest - explained, 1e-18)
        by_luck = special.fdtrc(1, freedom, ratio) * rivals
        best = int(by_luck.argmin())
        if by_luck[best] > FALSE_ALARM:
            break
        chosen.append(best)
        unit = columns[:, best] / np.sqrt(squares[best])
        columns, rest = columns - np.outer(unit, unit @ columns), rest - unit * (unit @ rest)
    return chosen


def divides(causes: dict[str, Floats], failed: Flags) -> list[Divide]:
    """At most two lines, such as 'spins over 12 s', beyond which most tables fail."""
    found: list[Divide] = []
    left = np.ones(len(failed), bool)
    while len(found) < 2:
        divide = _best_divide({key: x[left] for key, x in causes.items()}, failed[left])
        if divide is None:
            break
        found.append(divide)
        left &= (causes[divide.key] > divide.line) != divide.above
    return found


def _best_divide(causes: dict[str, Floats], failed: Flags) -> Divide | None:
    count, share = len(failed), failed.mean()
    if not causes or count < 2 * FEWEST_TABLES or share in (0, 1):
        return None
    best, strongest = None, -special.ndtri(FALSE_ALARM / (LINES_A_CAUSE * len(causes)))
    sizes = np.arange(1, count)
    for (key, values), above in itertools.product(causes.items(), (False, True)):
        order = np.argsort(-values if above else values, kind="stable")
        ordered, beyond = values[order], np.cumsum(failed[order])[:-1] / sizes
        scores = (beyond - share) / np.sqrt(share * (1 - share) * (1 / sizes - 1 / count))
        usable = (np.minimum(sizes, count - sizes) >= FEWEST_TABLES) & (np.diff(ordered) != 0)
        scores = np.where(usable & (beyond > 0.5), scores, 0)
        if scores.max() > strongest:
            strongest, cut = scores.max(), int(scores.argmax())
            best = Divide(key, above, float(ordered[cut : cut + 2].mean()))
    return best
