"""The best play found where no solver reaches, judged by the best deviation found."""

from itertools import compress
from typing import NamedTuple

from experiments.core.findings import Figure, Finding, Table
from experiments.core.play_result import PlayResult
from experiments.core.session import Session
from experiments.solving.durdle_deviations import Deviation, Field
from experiments.solving.durdle_solution import (
    DurdleSolution,
    Mix,
    Span,
    exact_share,
    mix_in_words,
    named,
    only_share,
)
from experiments.text.wording import in_100, points, spelt
from sim.config.effort import Effort
from sim.config.settings import Settings
from sim.durdle.plan import Plan
from sim.durdle.solvers.crowd.least_gain import leanings
from sim.durdle.solvers.matrix import Floats
from sim.durdle.solvers.playbook import LARGEST_TABLE, playbook
from strategies.durdle.by_the_book import with_shared_mix

FAVOURED = 0.1  # a Quick with this share of the mix is also tried alone at other targets


class BestFound(NamedTuple):
    mix: Mix
    baseline: PlayResult
    by_mix: Deviation  # the best found that changes only the mix
    by_any: Deviation  # and the best found that may change the target rule too


def best_found(session: Session, settings: Settings, effort: Effort) -> BestFound:
    """What `optimal` plays at this table, and what p1 gains by not playing it."""
    pages = playbook(settings)
    field = Field(session, settings.for_all({"strategy": "optimal"}), effort)
    mix = pages.opening(settings)
    always, half = habits(settings, mix)
    plans = {
        name: Plan(name, tuple(odds))
        if pages.shared is None
        else with_shared_mix(field.plans[0], odds)
        for name, odds in (always | half).items()
    }
    by_any = by_mix = field.best_of(plans)
    if settings.players > 2:
        quicks = compress(always, mix[: len(settings["quick"])] > FAVOURED)
        attackers = {"the same mix": field.plans[0]} | {name: plans[name] for name in quicks}
        by_any = field.best_aimed(by_mix, attackers)
    return BestFound(named(settings, mix), field.baseline, by_mix, by_any)


def habits(settings: Settings, mix: Floats) -> tuple[dict[str, Floats], dict[str, Floats]]:
    """By name: each move played always, and each played in place of `mix` half of the time."""
    always, half = leanings(mix, settings["no_repeat"])
    moves = [spelt(move) for move in named(settings, mix)]
    often = "{} as often as allowed" if settings["no_repeat"] else "always {}"
    return (
        {often.format(move): odds for move, odds in zip(moves, always, strict=True)},
        {f"{move} in half of the rounds": odds for move, odds in zip(moves, half, strict=True)},
    )


def simulated(session: Session, settings: Settings, effort: Effort) -> DurdleSolution:
    found, pages = best_found(session, settings, effort), playbook(settings)
    baseline, best = found.baseline, found.by_any
    answer = (
        f"The best mix found for {settings.players:,} players is {mix_in_words(found.mix)}. The "
        f"best deviation found ({best.name}) {gain_in_words(best.gain)}."
    )
    if stalls(baseline):
        answer += f" But such a table stalls: {in_100(baseline.unfinished.value)} never finished."
    notes = [f"{refusal} So this answer is simulated." for refusal in pages.refusals]
    if pages.shared is None:
        notes.append(
            f"The mix is that of a duel of up to {pages.duel_rules.life} lives, without no_repeat "
            "or stall_rounds."
        )
    else:
        left = "three" if pages.trio else "two"
        notes.append(f"Everyone plays the mix until {left} are left, who then play as solved.")
    if settings.players > LARGEST_TABLE:
        notes.append(f"The mix was found for {LARGEST_TABLE} players, and is measured for all.")
    notes.append(
        f"Unfinished games count as lost: {in_100(baseline.unfinished.value)}, of "
        f"{baseline.games:,} played. Only p1's fixed mixes and target rules were tried, so a "
        "cleverer deviation may gain more."
    )
    deviations = {deviation.name: deviation for deviation in (found.by_mix, best)}
    tables = [
        Table(
            "The best mix found",
            ["Move", "Chance"],
            [[spelt(move), exact_share(chance)] for move, chance in found.mix.items()],
        ),
        Table(
            "What p1 gains by deviating, on fresh games",
            ["Deviation", "Wins", "Gain"],
            [[name, d.result.figure(d.result.wins[0]), d.gain] for name, d in deviations.items()],
        ),
    ]
    finding = Finding(answer, tables=tables, notes=notes)
    return measured(baseline, found.mix, best, finding)


def measured(result: PlayResult, mix: Mix, best: Deviation, finding: Finding) -> DurdleSolution:
    return DurdleSolution(
        settings=result.settings,
        seed=result.seed,
        exact=False,
        exploitability=max(best.gain.value or 0.0, 0.0),
        finding=finding,
        wins=[wins.value for wins in result.wins],
        mix=mix,
        durdle_share=only_share(mix),
        stalemate=stalls(result),
        games=result.games,
        wins_intervals=[Span(wins.low, wins.high) for wins in result.wins],
        unfinished=result.unfinished,
        gain=best.gain,
        deviation=best.name,
    )


def stalls(result: PlayResult) -> bool:
    return result.unfinished.value > 0.5


def gain_in_words(gain: Figure) -> str:
    assert gain.value is not None and gain.low is not None and gain.high is not None
    interval = f"95% interval {100 * gain.low:+.1f} to {100 * gain.high:+.1f}"
    evidence = f"({interval}, {gain.games:,} fresh games)"
    if gain.low > 0:
        return f"gains {points(gain.value)} of win chance {evidence}"
    return f"gains nothing detectable {evidence}"
