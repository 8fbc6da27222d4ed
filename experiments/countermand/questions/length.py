"""Whether games end, how long they take, and what a lower goal or a turn limit does to that."""

from collections.abc import Mapping
from typing import NamedTuple

from experiments.core.charting import (
    first_player,
    first_share,
    first_wins,
    median_minutes,
    series,
    typical,
    value,
)
from experiments.core.findings import Cell, Chart, Figure, Finding, Problem, ResultTable
from experiments.core.play_result import PlayResult, summarise, unfinished
from experiments.core.session import Study
from experiments.core.variants import difference, effect, lies_within
from experiments.core.wording import capitalised, in_100, minutes, plural
from experiments.countermand.trials import as_written, try_each
from sim.config.effort import Effort
from sim.engine.estimates import TICKS_PER_MINUTE, rate
from sim.engine.tally import TIME

QUESTION = "Does it end, in how many minutes, and what would an ending rule do?"
GAMES = 10_000
MARKS = (0.5, 1, 2, 3, 5, 7, 10, 15, 20, 30)  # minutes
GOALS = (0.92, 0.85, 0.77)  # of the cards
TURN_LIMITS = (20, 21, 40)


class EndingRule(NamedTuple):
    name: str
    changes: Mapping[str, int]
    result: PlayResult


def answer(study: Study) -> Finding:
    base = _own_players(study)
    goals = [round(base.settings["cards"] * part) for part in GOALS]
    options = {f"a goal of {plural(goal, 'card')}": {"win_at": goal} for goal in goals}
    options |= {f"a limit of {turns} turns": {"turn_limit": turns} for turns in TURN_LIMITS}
    played = try_each(study, base.settings, options, GAMES)
    endings = [EndingRule(name, options[name], result) for name, result in played.items()]
    best = _most_helpful(study, base, endings)

    rows: list[list[Cell]] = [
        [name, median_minutes(r), _long_games(r), first_player(r), r.figure(r.draws)]
        for name, r in ({"as it stands": base} | played).items()
    ]
    columns = ["rule", "median minutes", "9 in 10 within", "first player wins, if decided", "draws"]
    curves = [series("as it stands", _over_by(study, base))]
    if best:
        curves.append(series(f"with {best.name}", _over_by(study, best.result)))
    title = "How long games take"
    return Finding(
        f"{_as_it_stands(base)} {_with_ending(study, base, best)}",
        pictures=[Chart("lines", title, "minutes", "games over by then (%)", list(MARKS), curves)],
        tables=[ResultTable("Ending rules, each tried alone", columns, rows)],
        problems=_problems(study, base),
        data={"ending": dict(best.changes) if best else {}},
    )


def _own_players(study: Study) -> PlayResult:
    equals = as_written(study)
    if equals.settings.given == study.settings.given:
        return equals
    return study.play([study.settings], 3 * GAMES)[0]


def _long_games(result: PlayResult) -> Figure:
    return result.figure(result.minutes, "p90")


def _ends(study: Study, result: PlayResult) -> bool:
    return result.unfinished.value <= study.thresholds.unfinished


def _most_helpful(study: Study, base: PlayResult, endings: list[EndingRule]) -> EndingRule | None:
    """Where games never end, any rule that ends them helps, and the fairest is the best."""
    lines = study.thresholds

    def off_even(result: PlayResult) -> float:
        return abs(first_share(result) - 0.5)

    endings = [each for each in endings if _ends(study, each.result)]
    if not _ends(study, base):
        return min(endings, key=lambda e: e.result.draws.value + off_even(e.result), default=None)
    shorter = [
        each
        for each in endings
        if off_even(each.result) <= off_even(base) + lines.matters
        and effect(difference(_long_games(each.result), _long_games(base)), 0) == "clear"
        and value(_long_games(each.result)) < (1 - lines.longer) * value(_long_games(base))
    ]
    return min(shorter, key=lambda each: value(_long_games(each.result)), default=None)


def _as_it_stands(base: PlayResult) -> str:
    if base.minutes.median is None:
        return unfinished(base)
    ended = f"All {plural(base.games, 'game')} played ended."
    if base.games == 1:
        ended = "The one game played ended."
    text = f"{unfinished(base) if base.unfinished.value else ended} {capitalised(typical(base))}"
    if base.minutes.p90 is None:
        return f"{text}."
    return f"{text}, and 1 in 10 takes over {minutes(base.minutes.p90)}."


def _with_ending(study: Study, base: PlayResult, best: EndingRule | None) -> str:
    if best is None:
        if _ends(study, base):
            return "No ending rule tried was seen to shorten the long games and stay as fair."
        return "No ending rule tried makes the games end."
    result = best.result
    text = (
        f"With {best.name} and no other change, 9 games in 10 are over within "
        f"{minutes(result.minutes.p90)}, and the first player wins {first_wins(result)}."
    )
    return f"{text} Draws take {in_100(result.draws.value)}." if result.draws.value else text


def _problems(study: Study, base: PlayResult) -> list[Problem]:
    lines = study.thresholds
    if lies_within(base.figure(base.unfinished), (0, lines.unfinished)) is False:
        return [Problem(unfinished(base), about="ends")]
    if lies_within(median_minutes(base), (0, lines.countermand_minutes)) is False:
        limit = minutes(lines.countermand_minutes)
        reason = f"{capitalised(typical(base))}, against a limit of {limit}."
        return [Problem(reason, about="length")]
    return []


def _over_by(study: Study, result: PlayResult) -> list[Figure]:
    """The first of the result's own games again, since a result keeps no histogram."""
    effort = Effort(min(result.games, study.effort(GAMES).most_games))
    [tally] = study.session.tallies([result.settings], effort)
    times, shown = tally.histogram(TIME), summarise(result.settings, result.seed, tally)
    counts = (times.games[times.values <= mark * TICKS_PER_MINUTE].sum() for mark in MARKS)
    return [shown.figure(rate(int(count), tally.games)) for count in counts]
