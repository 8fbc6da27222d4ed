from typing import Any

from experiments.core.findings import Chart, Finding, Problem, Table
from experiments.core.play_result import PlayResult
from experiments.core.study import Study
from experiments.core.variants import label, rule_sentences
from experiments.text.charting import (
    first_player,
    first_share,
    median_minutes,
    series,
    value,
)
from experiments.text.play_summary import unfinished
from experiments.text.wording import in_100, minutes
from sim.config.effort import Effort
from sim.engine.estimates import TICKS_PER_MINUTE, rate
from sim.engine.tally import TIME

QUESTION = "Does it end, in how many minutes, and which ending rule helps?"
GAMES = 30_000
MARKS = (0.5, 1, 2, 3, 5, 7, 10, 15, 20, 30)  # minutes


def answer(study: Study) -> Finding:
    cards = study.settings["cards"]
    endings: list[dict[str, Any]] = [{"win_at": round(cards * part)} for part in (0.92, 0.85, 0.77)]
    endings += [{"turn_limit": turns} for turns in (20, 21, 40, 41)]
    tried = [({}, study.settings), *study.possible(endings)]
    base = study.play([study.settings], GAMES)[0]
    results = [base, *study.play([cell for _, cell in tried[1:]], GAMES, ranges=False)]
    played = {label(change): (change, r) for (change, _), r in zip(tried, results, strict=True)}

    lines = study.thresholds
    harmless = [
        (change, result)
        for change, result in list(played.values())[1:]
        if abs(first_share(result) - 0.5) <= abs(first_share(base) - 0.5) + lines.matters
        and _long(result) < (1 - lines.longer) * _long(base)
    ]
    change, best = min(harmless, key=lambda pair: _long(pair[1]), default=({}, None))
    text = (
        f"{unfinished(base) if base.unfinished.value else 'Every game played ended.'} A typical "
        f"one takes {minutes(base.minutes.median)}, and 1 in 10 takes "
        f"{'over ' * bool(base.minutes.p90)}{minutes(base.minutes.p90)}. "
    ) + (
        f"{label(change)} cuts those long games to {minutes(best.minutes.p90)} without making it "
        f"less fair, with draws in {in_100(best.draws.value)}."
        if best
        else "No ending rule tried shortens the long games without making it less fair."
    )
    wording = " ".join(rule_sentences(study.settings, change)) or None
    faults = {
        "ends": base.unfinished.value > lines.unfinished,
        "length": value(median_minutes(base)) > lines.countermand_minutes,
    }
    reasons = {
        "ends": unfinished(base),
        "length": f"A typical game takes {minutes(base.minutes.median)}.",
    }
    rows: list[list[Any]] = [
        [name, median_minutes(r), r.figure(r.minutes, "p90"), first_player(r), r.figure(r.draws)]
        for name, (_, r) in played.items()
    ]
    shown = {"as it stands": base} | ({label(change): best} if best else {})
    curves = [series(name, _over_by(study, result)) for name, result in shown.items()]
    return Finding(
        text,
        pictures=[
            Chart(
                "lines",
                "How long games take",
                "minutes",
                "games over by then (%)",
                list(MARKS),
                curves,
            )
        ],
        tables=[
            Table(
                "Ending rules",
                ["rule", "median minutes", "9 in 10 within", "first player wins", "draws"],
                rows,
            )
        ],
        problems=[
            Problem(reasons[name], wording, dict(change), name) for name in faults if faults[name]
        ],
        data={"ending": dict(change)},
    )


def _long(result: PlayResult) -> float:
    return value(result.figure(result.minutes, "p90"))


def _over_by(study: Study, result: PlayResult) -> list[Any]:
    tally = study.session.tallies([result.settings], Effort(result.games))[0]
    times = tally.histogram(TIME)
    counts = (times.games[times.values <= mark * TICKS_PER_MINUTE].sum() for mark in MARKS)
    return [result.figure(rate(int(count), tally.games)) for count in counts]
