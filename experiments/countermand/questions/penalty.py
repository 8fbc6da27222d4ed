from typing import Any

from experiments.core.findings import Chart, Figure, Finding, Problem, Table
from experiments.core.study import Study
from experiments.core.variants import between_equals, is_clear, rule_sentences
from experiments.countermand.stopping import Adapted, adapt
from experiments.text.charting import first_player, median_minutes, series, value
from experiments.text.wording import listed, minutes, points

QUESTION = "How big should the penalty be?"
PENALTIES = range(9)


def answer(study: Study) -> Finding:
    base = between_equals(study.settings)
    own, real = base["penalty"], base["table.model"] == "real"
    penalties = sorted({*PENALTIES, own})
    levels = {penalty: adapt(study, base.changed({"penalty": penalty})) for penalty in penalties}

    lines = study.thresholds
    pays = [p for p, level in levels.items() if is_clear(level.gain) and value(level.gain) > 0.005]
    longest = (1 + lines.longer) * value(median_minutes(levels[own].played))
    brisk = [p for p in pays if value(median_minutes(levels[p].played)) <= longest]
    good = [p for p in brisk if value(levels[p].gain) >= lines.stopping]
    now = levels[own]
    text = (
        (
            f"Stopping early pays from a penalty of {pays[0]}. "
            if pays
            else "Stopping early shows no detectable gain. "
        )
        + (
            f"At {own}, stopping well gains {points(value(now.gain))} on a player who never "
            "stops, and "
            f"two such players are caught {value(now.catches):.1f} times a game. "
        )
        + (
            f"A penalty of {_spans(good)} makes stopping a real decision without dragging."
            if good
            else "No penalty tried makes stopping a real decision without dragging."
        )
    )
    problems = []
    if good and own not in good:
        change = {"penalty": min(good, key=lambda p: abs(p - own))}
        reason = f"With a penalty of {own}, stopping in time gains only {points(value(now.gain))}."
        problems = [Problem(reason, rule_sentences(base, change)[0], change)]

    def chart(title: str, y_label: str, figures: Any) -> Chart:
        name = "best found" if real else "optimal play"
        return Chart("lines", title, "penalty (cards)", y_label, penalties, [series(name, figures)])

    stopping = "share of the rattle used (%)" if real else "flips tried from the start"
    rows: list[list[Any]] = [[p, x.strategy, first_player(x.played)] for p, x in levels.items()]
    exact: list[list[Any]] = [
        [
            p,
            Figure(e.gain, style="share"),
            e.quota,
            Figure(e.catches),
            Figure(e.first_player, style="share"),
        ]
        for p, (*_, e) in levels.items()
    ]
    return Finding(
        text,
        pictures=[
            chart(
                "What stopping well gains on never stopping",
                "gain (points)",
                (x.gain for x in levels.values()),
            ),
            chart("Catches, by penalty", "catches a game", (x.catches for x in levels.values())),
            chart(
                "Length, by penalty",
                "median minutes",
                (median_minutes(x.played) for x in levels.values()),
            ),
            chart(
                "The best stopping point, by penalty",
                stopping,
                (x.stops_at for x in levels.values()),
            ),
        ],
        tables=[
            Table("Players who adapt", ["penalty", "strategy", "first player wins"], rows),
            Table(
                "The even table, solved exactly",
                [
                    "penalty",
                    "gain from stopping",
                    "flips tried from the start",
                    "catches a game",
                    "first player wins",
                ],
                exact,
            ),
        ],
        notes=[
            f"A real decision gains at least {points(lines.stopping)}. Dragging is a typical game "
            f"longer than {minutes(longest)}, which is {lines.longer:.0%} more than now. Where the "
            "stopping point is blank, the best found is to ignore the rattle.",
            *[_without_warning(levels, lines.stopping)] * real,
        ],
        problems=problems,
        data={"pays_from": pays[0] if pays else None, "good": good},
    )


def _spans(penalties: list[int]) -> str:
    unbroken = len(penalties) > 2 and penalties[-1] - penalties[0] == len(penalties) - 1
    return f"{penalties[0]} to {penalties[-1]}" if unbroken else listed(penalties, "or")


def _without_warning(levels: dict[int, Adapted], enough: float) -> str:
    least = min((p for p, level in levels.items() if level.even.gain >= enough), default=None)
    when = "at no penalty tried" if least is None else f"from a penalty of {least}"
    return f"On the even table, where no rattle warns, stopping is a real decision {when}."
