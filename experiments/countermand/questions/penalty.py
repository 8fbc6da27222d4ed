"""Whether stopping in time is a real decision, at the user's penalty and at others."""

from collections.abc import Callable, Sequence

from experiments.core.charting import first_player, median_minutes, series, value
from experiments.core.findings import Cell, Chart, Figure, Finding, Picture, Problem, ResultTable
from experiments.core.play_result import LEADS_FROM, unfinished
from experiments.core.session import Study
from experiments.core.variants import between_equals, effect_in_words, is_clear, lies_within
from experiments.core.wording import listed, minutes, plural, points
from experiments.countermand.trials import Adapted, adapt
from sim.config.formula import Formula

QUESTION = "How big should the penalty be?"
PENALTIES = (0, 1, 2, 3, 4, 6, 8)
LEAST_GAIN = 0.005  # that is worth calling one


def answer(study: Study) -> Finding:
    base, lines = between_equals(study.settings), study.thresholds
    own, now = base["penalty"], adapt(study, base)
    penalties = PENALTIES if isinstance(own, Formula) else sorted({*PENALTIES, own})
    levels = {
        penalty: now if penalty == own else adapt(study, base.changed({"penalty": penalty}))
        for penalty in penalties
    }
    pays = [p for p, level in levels.items() if _pays(level.gain)]
    longest = max((1 + lines.longer) * _length(now), lines.countermand_minutes)
    if now.played.unfinished.value > lines.unfinished:  # then it is no standard for the others
        longest = lines.countermand_minutes
    real = {p: lies_within(level.gain, (lines.stopping, 1)) for p, level in levels.items()}
    good = [
        penalty
        for penalty, level in levels.items()
        if real[penalty]
        and level.played.unfinished.value <= lines.unfinished
        and _length(level) <= longest
    ]

    at = "your penalty rule" if isinstance(own, Formula) else f"a penalty of {plural(own, 'card')}"
    gains = effect_in_words(now.gain, lines.stopping)
    fact = f"With {at}, against a player who never stops, stopping in time {gains}."
    sentences = [fact, _which_work(good, penalties, undecided=None in real.values())]
    if now.played.unfinished.value >= LEADS_FROM:
        sentences.insert(0, unfinished(now.played))
    notes = [
        f"Stopping is a real decision if it gains at least {points(lines.stopping)}. A game drags "
        f"if it may never end, or typically takes over {minutes(longest)}.",
        "Players here have adapted to each penalty, and stop in the best way found. Where the "
        "stopping point is blank, that is to ignore the rattle.",
    ]
    no_decision = lies_within(now.gain, (lines.stopping, 1)) is False
    return Finding(
        " ".join(sentences),
        _charts(levels, base["table.model"] == "real"),
        _tables(levels),
        notes,
        [Problem(fact, about="stopping")] if no_decision else [],
        data={"pays_from": pays[0] if pays else None, "good": good},
        briefs={"risk": fact},
    )


def _pays(gain: Figure) -> bool:
    return is_clear(gain) and value(gain) > LEAST_GAIN


def _length(level: Adapted) -> float:
    return value(median_minutes(level.played))


def _which_work(good: list[int], tried: Sequence[int], undecided: bool) -> str:
    works = "makes stopping a real decision without dragging"
    if not good and undecided:
        return f"It would take more finished games to say which penalty {works}."
    if not good:
        return f"No penalty tried {works}."
    if len(good) > 2 and good == [p for p in tried if good[0] <= p <= good[-1]]:
        return f"At your table, every penalty tried from {good[0]} to {good[-1]} {works}."
    return f"At your table, a penalty of {listed(good, 'or')} {works}."


def _charts(levels: dict[int, Adapted], real_table: bool) -> list[Picture]:
    def chart(
        title: str, y_label: str, figure: Callable[[Adapted], Figure | None], specialist: bool
    ) -> Chart:
        line = series("players who have adapted", map(figure, levels.values()))
        penalties = list(levels)
        return Chart(
            "lines", title, "penalty (cards)", y_label, penalties, [line], specialist=specialist
        )

    stopping = "share of the rattle used (%)" if real_table else "flips tried from the start"
    return [
        chart(
            "What stopping well gains on never stopping", "gain (points)", lambda x: x.gain, False
        ),
        chart("Catches, by penalty", "catches a game", lambda x: x.catches, True),
        chart("Length, by penalty", "median minutes", lambda x: median_minutes(x.played), False),
        chart("Where they stop, by penalty", stopping, lambda x: x.stops_at, True),
    ]


def _tables(levels: dict[int, Adapted]) -> list[ResultTable]:
    rows: list[list[Cell]] = [[p, x.strategy, first_player(x.played)] for p, x in levels.items()]
    columns = ["penalty", "strategy", "first player wins, if decided"]
    tables = [ResultTable("Players who adapt", columns, rows, specialist=True)]
    exact: list[list[Cell]] = [
        [
            penalty,
            Figure(100 * even.gain),
            even.quota,
            Figure(even.catches),
            Figure(even.first_player, style="share"),
        ]
        for penalty, level in levels.items()
        if (even := level.even)
    ]
    if exact:
        columns = ["penalty", "gain from stopping (points)", "flips tried from the start"]
        columns += ["catches a game", "first player wins"]
        title = "The even table, which has no bodies and no rattle, solved exactly"
        tables.append(ResultTable(title, columns, exact, specialist=True))
    return tables
