"""Play every cell of a grid, on the same random numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from experiments.core.findings import Cell, Chart, Figure, ResultTable, Series
from experiments.core.grid import as_typed
from experiments.core.play_result import LEADS_FROM, PlayResult
from experiments.core.session import Session
from experiments.core.thresholds import Thresholds
from experiments.core.variants import difference, effect
from experiments.core.wording import in_100, minutes
from sim.config.effort import Effort
from sim.config.settings import Settings, split_key
from sim.config.values import typed
from sim.engine.runner import Interrupted

MOST_LINES = 8  # in a chart; more become a shaded grid
MOST_DRAWN = 60  # rows or columns of that grid, or bars


@dataclass(frozen=True)
class SweepRow:
    set: dict[str, Any]  # the varied keys
    result: PlayResult


@dataclass(frozen=True)
class SweepResult:
    command: ClassVar[str] = "sweep"

    settings: Settings = field(repr=False)
    seed: int
    rows: list[SweepRow]
    interrupted: bool = False
    files: list[str] = field(default_factory=list, compare=False)


def sweep(
    session: Session,
    settings: Settings,
    cells: Sequence[tuple[dict[str, Any], Settings]],
    effort: Effort,
) -> SweepResult:
    """`cells` has the varied keys of each rule set, and that rule set."""

    def gather(results: Sequence[PlayResult | None], interrupted: bool) -> SweepResult:
        pairs = zip(cells, results, strict=True)
        rows = [SweepRow(changes, result) for (changes, _), result in pairs if result]
        return SweepResult(settings, session.seed, rows, interrupted)

    try:
        return gather(session.play_all([cell for _, cell in cells], effort), False)
    except Interrupted as stop:
        raise Interrupted(gather(stop.gathered, True)) from None


def _main_share(result: PlayResult) -> tuple[str, Figure]:
    """The win share that a sweep of this game is mostly about, with its name."""
    if result.first_player:
        return "first player wins", result.figure(result.first_player)
    return "p1 wins", result.figure(result.wins[0])


def headline(result: SweepResult) -> str:
    """The range of the win share and of the length, after any unfinished games."""
    rows = sorted(result.rows, key=lambda row: _main_share(row.result)[1].value or 0)
    (name, least), (_, most) = _main_share(rows[0].result), _main_share(rows[-1].result)
    who = name.replace("first", "The first")
    text = (
        f"{who} from {in_100(least.value or 0)} ({as_typed(rows[0].set)}) to "
        f"{in_100(most.value or 0)} ({as_typed(rows[-1].set)})."
    )
    if len(rows) == 1 or effect(difference(most, least), Thresholds().matters) == "small":
        middle = ((least.value or 0) + (most.value or 0)) / 2
        text = f"{who} about {in_100(middle)} throughout."
    elif (least.high or 0) >= (most.low or 0):
        text += " These games are too few to tell that difference from chance."
    if lengths := [r.result.minutes.median for r in rows if r.result.minutes.median is not None]:
        ends = dict.fromkeys(map(minutes, (min(lengths), max(lengths))))
        text += f" A typical game takes {' to '.join(ends)}."
    stuck = [row for row in rows if row.result.unfinished.value >= LEADS_FROM]
    if not stuck:
        return text
    worst = max(stuck, key=lambda row: row.result.unfinished.value)
    return (
        f"Unfinished games in {len(stuck):,} of {len(rows):,} rule sets: at worst "
        f"{in_100(worst.result.unfinished.value)} ({as_typed(worst.set)}). {text}"
    )


def key_figures(result: PlayResult) -> dict[str, Figure]:
    """The columns by which rule sets are set side by side."""
    figures = dict([_main_share(result)])
    figures["p1 wins"] = result.figure(result.wins[0])
    figures["draws"] = result.figure(result.draws)
    figures["unfinished"] = result.figure(result.unfinished)
    figures["median minutes"] = result.figure(result.minutes, "median")
    if result.catches:
        figures["catches a game"] = result.figure(result.catches)
    else:
        figures["mean rounds"] = result.figure(result.turns)
    return figures


def rows_table(title: str, rows: Sequence[SweepRow]) -> ResultTable:
    """Columns that say nothing, being all zero or a copy of another, are left out."""
    figures = [key_figures(row.result) for row in rows]
    columns = {name: [row[name].value for row in figures] for name in figures[0]}
    silent = {name for name in ("draws", "unfinished") if not any(columns[name])}
    if columns.get("first player wins") == columns["p1 wins"]:
        silent.add("p1 wins")
    kept = [name for name in columns if name not in silent]
    keys = list(rows[0].set)
    body: list[list[Cell]] = [
        [typed(row.set[key]) for key in keys] + [shown[name] for name in kept]
        for row, shown in zip(rows, figures, strict=True)
    ]
    return ResultTable(title, [*keys, *kept], body)


def sweep_charts(result: SweepResult) -> list[Chart]:
    """The win share and the length against the first key, with a line for each of the others."""
    key, *others = result.rows[0].set
    x = list(dict.fromkeys(row.set[key] for row in result.rows))
    groups: dict[str, dict[object, dict[str, Figure]]] = {}
    for row in result.rows:
        label = as_typed({other: row.set[other] for other in others})
        groups.setdefault(label, {})[row.set[key]] = key_figures(row.result)
    numeric = len(x) > 1 and all(type(value) in (int, float) for value in x)
    kind: Literal["grid", "lines", "bars"] = "lines" if numeric else "bars"
    if len(groups) > MOST_LINES:
        kind = "grid"
    x = sorted(x) if numeric else x
    shown_x = x if kind == "lines" else x[:MOST_DRAWN]
    cut = f" (first {MOST_DRAWN} values)" if shown_x != x or len(groups) > MOST_DRAWN else ""
    unit = result.settings.game.declared[split_key(key)[1]].unit

    def chart(name: str, y_label: str) -> Chart:
        series = [
            Series(label or name, [by_x[v][name] if v in by_x else None for v in shown_x])
            for label, by_x in list(groups.items())[:MOST_DRAWN]
        ]
        labels = shown_x if kind == "lines" else list(map(typed, shown_x))
        title = f"{name.capitalize()}, by {key}{cut}"
        return Chart(kind, title, f"{key} ({unit})" if unit else key, y_label, labels, series)

    share = _main_share(result.rows[0].result)[0]
    return [chart(share, f"{share} (%)"), chart("median minutes", "minutes")]
