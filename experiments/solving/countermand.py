"""`solve countermand`: exact on the even table, and the best found on the real one."""

import math
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from experiments.core.findings import Figure, Finding, Table
from experiments.core.session import Session
from experiments.solving.solution import Solution
from experiments.text.play_summary import LEADS_FROM, share_of_games, unfinished
from experiments.text.wording import in_100, points
from sim.config.effort import Effort
from sim.config.settings import Settings
from sim.countermand.solvers.chain import Chain, Quota, play_exactly
from sim.countermand.solvers.equilibrium import best_quotas, counter_gain
from sim.countermand.solvers.equilibrium import solve as solve_even
from sim.countermand.solvers.search import DEAF, Gain, Rule, Search, without_opening
from sim.errors import BeyondSolverError

GAMES_FOR_EACH_SEARCHED = 80  # in the final measurement, for each game in a search's first heat


@dataclass(frozen=True, kw_only=True)
class CountermandSolution(Solution):
    first_player: float
    wins: list[float]
    unfinished: float
    turns: float
    catches: float
    quota: list[int] | None  # p1's flips to try, by cards held; None on the real table
    quotas: list[list[list[int]]] | None = None  # [seat][turn][held]; the last turn's goes on
    strategies: list[str] | None = None  # the best found, as `strategy` settings
    games: int | None = None
    first_player_interval: tuple[float, float] | None = None
    exploitability_interval: tuple[float, float] | None = None


def solve(session: Session, settings: Settings, effort: Effort, against: Any = None) -> Solution:
    settings = settings.changed({}, forget=["strategy"])
    if settings["table.model"] == "even":
        return _exactly(session, settings, against)
    return _by_search(session, settings, effort, against)


def _exactly(session: Session, settings: Settings, against: Any) -> CountermandSolution:
    chain = Chain.of(settings)
    if against is None:
        quotas, gain = solve_even(chain)
        opening = "With optimal play by both"
    else:
        theirs = session.cast.plans(settings.changed({"p2.strategy": against}))[1]
        if theirs.script:
            raise BeyondSolverError(
                f"{theirs.name} is code, and the exact solver needs a quota, timer or greedy "
                "player. Try strategies against it with `balancelab tournament`."
            )
        quotas = best_quotas(chain, (None, theirs.tries(settings, 1)))
        gain = counter_gain(chain, quotas, 0)
        opening = f"With p1's best response to {theirs.name}"
    exact = play_exactly(chain, quotas)
    limited = chain.is_limited
    shown = [quota[min(1, len(quota) - 1)] if limited else quota[-1] for quota in quotas]
    stuck = f"Unfinished: {in_100(exact.unfinished)} go past the cap. " * (
        exact.unfinished > LEADS_FROM
    )
    winner = f"the first player wins {in_100(exact.first_player)} ({exact.first_player:.6f})"
    if against is not None:
        winner = f"p1 wins {in_100(exact.p1)} ({exact.p1:.6f})"
    notes = [
        f"This is exact. The best counter-strategy gains {gain:.1e} in win chance.",
        *["Under a turn limit the best number of flips changes as the end nears; the table is for "
          "the early turns, and the JSON has them all."] * limited,
        *["It takes the measured inputs at their best estimates."] * bool(settings.measured),
    ]  # fmt: skip
    finding = Finding(
        f"{stuck}{opening}, {winner}, in {exact.turns:.1f} turns on average, with "
        f"{exact.catches:.1f} catches a game.",
        tables=[_quota_table(settings, shown)],
        notes=notes,
    )
    return CountermandSolution(
        settings=settings,
        seed=session.seed,
        exact=True,
        exploitability=gain,
        finding=finding,
        first_player=exact.first_player,
        wins=[exact.p1, exact.p2],
        unfinished=exact.unfinished,
        turns=exact.turns,
        catches=exact.catches,
        quota=shown[0].tolist(),
        quotas=[quota.tolist() for quota in quotas],
    )


def _quota_table(settings: Settings, quotas: list[Quota]) -> Table:
    win_at = settings["win_at"]

    def advice(held: int) -> tuple[str, ...]:
        tries = (int(quota[held]) for quota in quotas)
        return tuple("never stop" if n >= win_at - held else f"try {n}" for n in tries)

    rows: list[list[Any]] = []
    for said, group in groupby(range(settings["cards"] - win_at + 1, win_at), advice):
        first, *rest = group
        rows.append([f"{first} to {rest[-1]}" if rest else str(first), *said])
    return Table("Flips in a turn", ["cards held", "p1", "p2"], rows)


def in_words(rule: Rule) -> str:
    listening = (
        "ignore the rattle"
        if rule.nerve == DEAF
        else f"start a flip only if it should end within {rule.nerve:.0%} of the rattle"
        if rule.nerve
        else "stop as soon as the coin rattles"
    )
    return listening + f", and stop after {rule.deadline:g} seconds" * (rule.deadline < math.inf)


def gain_figure(gain: Gain) -> Figure:
    return Figure(gain.value, gain.low, gain.high, gain.games, "share")


def _by_search(
    session: Session, settings: Settings, effort: Effort, against: Any
) -> CountermandSolution:
    heat = max(effort.most_games // GAMES_FOR_EACH_SEARCHED, 50)
    search = Search(session.runner, without_opening(settings), session.fresh("search").seed, heat)
    if against is None:
        rules, settled = search.equilibrium()
        strategies: list[Any] = [rule.name for rule in rules]
        theirs = [rules[1].plan, rules[0].plan][: 1 + (rules[0] != rules[1])]
    else:
        theirs = [session.cast.plans(settings.changed({"p2.strategy": against}))[1]]
        rule = search.best_response(0, search.best_response(0, Rule(), theirs[0]), theirs[0])
        rules, settled, strategies = (rule, rule), True, [rule.name, against]
    games, gains = search.games * GAMES_FOR_EACH_SEARCHED, {}
    for seat, plan in enumerate(theirs):
        counter = search.best_response(seat, rules[seat], plan, stubborn=False)
        gains[seat, counter] = search.gain(seat, counter.plan, rules[seat].plan, plan, games)
    (_, counter), gain = max(gains.items(), key=lambda item: item[1].value)
    seated = settings.changed({"p1.strategy": strategies[0], "p2.strategy": strategies[1]})
    result = session.play(seated, effort)
    assert result.first_player and result.catches

    ways = [f"{in_words(rule)} ({rule.name})" for rule in dict.fromkeys(rules)]
    advice = ways[0] if len(ways) == 1 else f"for p1, {ways[0]}; for p2, {ways[1]}"
    outcome = f"the first player wins {share_of_games(result.first_player)}"
    if against is not None:
        outcome = f"p1 wins {share_of_games(result.wins[0])} against {theirs[0].name}"
    lead = f"{unfinished(result)} " * (result.unfinished.value > LEADS_FROM)
    answer = f"{lead}Best found: {advice}. Then {outcome}."
    if not settled:
        answer = f"No verdict: best responses were still changing at the cap. Last found: {advice}."
    rows: list[list[Any]] = [
        ["first player wins", result.figure(result.first_player)],
        ["p1 wins", result.figure(result.wins[0])],
        ["catches a game", result.figure(result.catches)],
        ["median minutes", result.figure(result.minutes, "median")],
        [f"gain from the best counter found ({counter.name})", gain_figure(gain)],
    ]
    left = f"gains {points(gain.value)}" if gain.low > 0 else "makes no detectable gain"
    note = (
        f"The real table has no exact answer. The search covers nerves and deadlines, and on "
        f"fresh games the best counter among them {left}. table.model=even can be solved exactly."
    )
    return CountermandSolution(
        settings=settings,
        seed=session.seed,
        exact=False,
        exploitability=max(gain.value, 0),
        exploitability_interval=(max(gain.low, 0), max(gain.high, 0)),
        finding=Finding(
            answer, tables=[Table("With that play", ["", "result"], rows)], notes=[note]
        ),
        first_player=result.first_player.value,
        first_player_interval=(result.first_player.low, result.first_player.high),
        wins=[rate.value for rate in result.wins],
        unfinished=result.unfinished.value,
        turns=result.turns.mean,
        catches=result.catches.mean,
        quota=None,
        strategies=[strategies[0], str(getattr(strategies[1], "__name__", strategies[1]))],
        games=result.games,
    )
