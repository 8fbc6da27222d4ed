"""Questions about Countermand's rules: going first, the penalty, and how the game ends."""

from collections.abc import Callable, Mapping
from typing import Any

from experiments.advice.check import CheckResult, check, check_as_written, share_of_tables
from experiments.advice.evidence import within
from experiments.core.findings import Cell, Chart, Figure, Finding, ResultTable
from experiments.core.measures import Budget
from experiments.core.play_result import (
    PlayResult,
    figures,
    first_player,
    first_share,
    first_wins,
    median_minutes,
    summarise,
    typical,
    unfinished,
    value,
)
from experiments.core.session import Study
from experiments.core.variants import between_equals, difference, effect, is_clear
from experiments.core.wording import capitalised, in_100, minutes, plural
from experiments.countermand.layouts import fairest_start
from experiments.countermand.trials import GAMES, Adapted, adapt, baseline, by_spin, try_each
from sim.config.effort import Effort
from sim.engine.estimates import TICKS_PER_MINUTE, rate
from sim.engine.tally import TIME

FIRST_PLAYER = "first player wins (% of decided games)"
FIRST_TURNS = (0.2, 0.4, 0.6, 0.8, 1.0)  # shares of the first spin
MOST_STARTS = 8  # on the chart
PENALTIES = (1, 2, 3, 4, 5, 6)
LIGHT_CHECK = Budget(tables=32, games=600, adapts=False, own=False)  # of each other penalty
LEAST_GAIN = 0.005  # that is worth calling one
MARKS = (0.5, 1, 2, 3, 5, 7, 10, 15, 20, 30)  # minutes
GOALS = (0.92, 0.85, 0.77)  # of the cards
TURN_LIMITS = (20, 21, 40)


def fairness_chart(
    study: Study, title: str, x_label: str, lines: Mapping[str, Mapping[Any, PlayResult]]
) -> Chart:
    """The first player's share, with the fair band."""
    shares = {label: figures(first_player, played) for label, played in lines.items()}
    return Chart.of(title, x_label, FIRST_PLAYER, shares, band=study.thresholds.fair_band)


def going_first(study: Study) -> Finding:
    standing, played = check_as_written(study).criteria["going_first"], by_spin(study)
    call = "Yes" if standing.passed else "No"
    if standing.close:
        call = "Probably" if standing.passed else "Probably not"
    title = "Going first at your table, by coin"
    return Finding(
        f"{call}. {standing.sentence}",
        [fairness_chart(study, title, "typical spin (s)", {"first player": played})],
        data={"first_player": baseline(study).first_player},
    )


def head_starts(study: Study) -> Finding:
    """What the first player would have to give up to make it even at the designer's own table."""
    equals = between_equals(study.settings)
    ends = equals["start"], fairest_start(study, equals)["start"]
    low, high = min(ends) - 2, max(ends) + 2
    counts = sorted({*range(low, high + 1, 1 + (high - low) // MOST_STARTS), *ends})
    starts = try_each(study, equals, {count: {"start": count} for count in counts})
    turns = try_each(study, equals, {share: {"first_turn": share} for share in FIRST_TURNS})
    start = min(starts, key=lambda count: _off_even(starts[count]))
    first_turn = min(turns, key=lambda share: _off_even(turns[share]))
    return Finding(
        f"With your own coin and table, it is nearest to even if the first player starts with "
        f"{plural(start, 'card')}.",
        [
            fairness_chart(study, title, x_label, {"first player": played})
            for title, x_label, played in (
                ("Going first, by starting cards", "the first player's cards", starts),
                ("Going first, by length of the first turn", "share of the spin", turns),
            )
        ],
        notes=[
            "A start that suits your coin need not suit a buyer's. Nobody can flip for a share of "
            "a spin, so that chart only shows how much of the first turn would have to go."
        ],
        data={"fixes": {"start": start, "first_turn": first_turn}},
    )


def _off_even(result: PlayResult) -> float:
    return abs(first_share(result) - 0.5)


def penalty(study: Study) -> Finding:
    """Each flat penalty is put to every check, with the other rules as they are."""
    checked, flat = check_as_written(study), _flat_penalties(study)
    good = [cards for cards, result in flat.items() if not result.failed]
    matters = {n: share_of_tables(result.criteria["stopping"]) for n, result in flat.items()}
    chart = Chart.of(
        "Where stopping in time is a real decision",
        "flat penalty (cards)",
        "buyers' tables (%)",
        {"tables": matters},
        band=(study.thresholds.tables, 1),
        band_label="enough",
    )
    rows: list[list[Cell]] = [
        [plural(cards, "card"), _worst_fault(result)] for cards, result in flat.items()
    ]
    share = in_100(checked.criteria["stopping"].passes.value, "table")
    own = study.settings["penalty"]
    cost = plural(own, "card") if isinstance(own, int) else "the penalty in these rules"
    return Finding(
        f"With {cost}, stopping in time is a real decision at {share}. {_gentlest(flat, good)}",
        [chart],
        [ResultTable("The worst fault with each flat penalty", ["Penalty", "Fault"], rows)],
        [
            "The other rules stay as they are. The gentlest penalty that passes has a full check, "
            "and most others a lighter one."
        ],
        data={"good": good},
    )


def _flat_penalties(study: Study) -> dict[int, CheckResult]:
    """A light check of each. The gentlest that passes, and a near miss below it, get a full one."""
    own, budget = study.settings["penalty"], within(study, LIGHT_CHECK)
    in_full = {own: check_as_written(study)} if isinstance(own, int) else {}
    flat = {
        cards: in_full.get(cards)
        or check(study, study.settings.changed({"penalty": cards}), budget)
        for cards in sorted({*PENALTIES, *in_full})
    }

    def passes_in_full(cards: int) -> bool:
        if cards not in in_full:
            flat[cards] = in_full[cards] = check(study, flat[cards].settings)
        return not flat[cards].failed

    cards = next((n for n in flat if not flat[n].failed and passes_in_full(n)), 0)
    while cards - 1 in flat and flat[cards - 1].may_pass and passes_in_full(cards - 1):
        cards -= 1
    return flat


def _worst_fault(checked: CheckResult) -> str:
    if not checked.failed:
        return "none"
    if checked.may_pass:
        return f"{checked.faults[0]} (a near miss)"
    return checked.faults[0]


def _gentlest(flat: dict[int, CheckResult], good: list[int]) -> str:
    if good:
        checks = "a light check" if flat[good[0]].draft else "every check"
        return f"{plural(good[0], 'card')} is the gentlest flat penalty that passes {checks}."
    text = f"No flat penalty up to {max(flat)} was seen to pass every check"
    for cards, result in flat.items():
        if result.criteria["stopping"].passed:
            return f"{text}, though stopping matters enough from {plural(cards, 'card')}."
    return f"{text}."


def stopping(study: Study) -> Finding:
    """How players who have adapted to each penalty play at the designer's own table."""
    base = between_equals(study.settings)
    levels = {cards: adapt(study, base.changed({"penalty": cards})) for cards in (0, *PENALTIES)}
    pays = [
        n for n, level in levels.items() if is_clear(level.gain) and value(level.gain) > LEAST_GAIN
    ]

    def chart(title: str, y_label: str, figure: Callable[[Adapted], Figure]) -> Chart:
        return Chart.of(title, "flat penalty (cards)", y_label, {y_label: figures(figure, levels)})

    rows: list[list[Cell]] = [
        [cards, strategy, played.figure(played.catches), first_player(played)]
        for cards, (played, strategy, _, _) in levels.items()
    ]
    columns = ["Penalty", "Best strategy found", "Catches a game", "First player wins"]
    tables = [ResultTable("Players who adapt, at your table", columns, rows)]
    exact: list[list[Cell]] = [[n, *level.even] for n, level in levels.items() if level.even]
    if exact:
        columns = ["Penalty", "Gain from stopping", "Flips tried at first", *columns[2:]]
        tables.append(ResultTable("The even table, solved exactly", columns, exact))
    answer = "At your own table, stopping in time was not seen to pay at any penalty."
    if pays:
        answer = f"At your own table, stopping begins to pay at {plural(pays[0], 'card')}."
    return Finding(
        answer,
        [
            chart("What stopping well gains at your table", "gain (points)", lambda x: x.gain),
            chart("Length at your table", "median minutes", lambda x: median_minutes(x.played)),
        ],
        tables,
        ["The even table has no bodies and no rattle, and can be solved exactly."],
        data={"pays_from": pays[0] if pays else None},
    )


def length(study: Study) -> Finding:
    """At the designer's own table, with a lower goal or a limit on turns."""
    base = baseline(study)
    goals = [round(base.settings["cards"] * part) for part in GOALS]
    options = {f"a goal of {plural(goal, 'card')}": {"win_at": goal} for goal in goals}
    options |= {f"a limit of {turns} turns": {"turn_limit": turns} for turns in TURN_LIMITS}
    played = try_each(study, base.settings, options)
    best = _most_helpful(study, base, played)

    rows: list[list[Cell]] = [
        [name, median_minutes(r), _long_games(r), first_player(r), r.figure(r.draws)]
        for name, r in ({"no change": base} | played).items()
    ]
    columns = ["Rule", "Median minutes", "9 in 10 within", "First player wins", "Draws"]
    sentences = [unfinished(base)] if base.unfinished.value else []
    if base.minutes.p90 is not None:
        sentences.append(
            f"{capitalised(typical(base))}, and 1 in 10 over {minutes(base.minutes.p90)}."
        )
    if best:
        sentences.append(
            f"With {best}, 9 games in 10 are over within {minutes(played[best].minutes.p90)}, and "
            f"the first player wins {first_wins(played[best])}."
        )
    else:
        sentences.append(
            "No ending rule tried was seen to shorten the long games and stay as fair."
        )
    curve, title = {"games over": _over_by(study, base)}, "How long games take at your table"
    return Finding(
        " ".join(sentences),
        [Chart.of(title, "minutes", "games over by then (%)", curve)],
        [ResultTable("Ending rules, each tried alone", columns, rows)],
        data={"ending": options[best] if best else {}},
    )


def _long_games(result: PlayResult) -> Figure:
    return result.figure(result.minutes, "p90")


def _most_helpful(study: Study, base: PlayResult, played: dict[str, PlayResult]) -> str | None:
    """Where games never end, any rule that ends them helps, and the fairest is the best."""
    limits = study.thresholds
    ends = {name: r for name, r in played.items() if r.unfinished.value <= limits.unfinished}
    if base.unfinished.value > limits.unfinished:
        return min(ends, key=lambda n: ends[n].draws.value + _off_even(ends[n]), default=None)
    shorter = {
        name: value(_long_games(result))
        for name, result in ends.items()
        if _off_even(result) <= _off_even(base) + limits.matters
        and effect(difference(_long_games(result), _long_games(base)), 0) == "clear"
        and value(_long_games(result)) < (1 - limits.longer) * value(_long_games(base))
    }
    return min(shorter, key=shorter.__getitem__, default=None)


def _over_by(study: Study, result: PlayResult) -> dict[float, Figure]:
    """The first of the result's own games again, since a result keeps no histogram."""
    effort = Effort(min(result.games, study.effort(GAMES).most_games))
    [tally] = study.session.tallies([result.settings], effort)
    times, shown = tally.histogram(TIME), summarise(result.settings, result.seed, tally)
    over = {mark: times.games[times.values <= mark * TICKS_PER_MINUTE].sum() for mark in MARKS}
    return {mark: shown.figure(rate(int(count), tally.games)) for mark, count in over.items()}
