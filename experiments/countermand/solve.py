"""`solve countermand`: exact where the solver models the rules, and otherwise the best found."""

import math
from dataclasses import dataclass
from itertools import groupby

from experiments.core.findings import Cell, Figure, Finding, ResultTable, Solution
from experiments.core.play_result import LEADS_FROM, share_of_games, unfinished
from experiments.core.session import GivenStrategy, Session
from experiments.core.wording import in_100, listed, points
from sim.config.effort import Effort
from sim.config.formula import Formula
from sim.config.settings import Settings
from sim.config.values import typed
from sim.countermand.rules import opening_stake
from sim.countermand.settings import goal_for
from sim.countermand.solvers import exact
from sim.countermand.solvers.search import (
    DEAF,
    StoppingRule,
    StoppingSearch,
    usual_rule,
    without_opening,
)
from sim.errors import BeyondSolverError, Remedy

TURN_SHOWN = 2  # where best play changes from turn to turn
GAMES_FOR_EACH_SEARCHED = 80  # in the final measurement, for each game in a search's first round
STAKES_SHOWN = (2, 6, 12)  # where the stake changes in a game


@dataclass(frozen=True, kw_only=True)
class CountermandSolution(Solution):
    first_player: float
    wins: list[float]
    unfinished: float
    turns: float
    catches: float
    quota: list[int] | None  # p1's flips to try, by cards held; None without an exact answer
    quotas: list[list[list[int]]] | None = None  # [seat][turn][held]; the last turn's goes on
    strategies: list[str] | None = None  # the best found, as `strategy` settings
    games: int | None = None
    first_player_interval: tuple[float, float] | None = None
    exploitability_interval: tuple[float, float] | None = None


def solve(
    session: Session, settings: Settings, effort: Effort, against: GivenStrategy | None = None
) -> Solution:
    """Best play for both, or p1's best response if p2 plays `against`."""
    settings = settings.changed({}, forget=["strategy"])
    if exact.is_solvable(settings):
        return _exactly(session, settings, against)
    return _by_search(session, settings, effort, against)


def _exactly(
    session: Session, settings: Settings, against: GivenStrategy | None
) -> CountermandSolution:
    chain = exact.Chain.of(settings)
    if against is None:
        quotas, gain = exact.solve(chain)
        opening = "With optimal play by both"
    else:
        theirs = session.cast.plans(settings.changed({"p2.strategy": against}))[1]
        if theirs.script:
            raise BeyondSolverError(
                f"{theirs.name} is code, and the exact solver needs a quota, timer or greedy "
                "player.",
                remedy=Remedy("command", "To try strategies against it", "tournament"),
            )
        quotas = exact.best_quotas(chain, (None, theirs.tries(settings, 1)))
        gain = exact.counter_gain(chain, quotas, 0)
        opening = f"With p1's best response to {theirs.name}"
    played = exact.play_exactly(chain, quotas)
    changes = chain.is_limited or chain.changing_turns > 1
    turn = TURN_SHOWN if changes else max(map(len, quotas))
    shown = [exact.row_for(quota, turn) for quota in quotas]
    if played.unfinished > LEADS_FROM:
        opening = f"Unfinished: {in_100(played.unfinished)} go past the cap. {opening}"
    winner = f"the first player wins {in_100(played.first_player)} ({played.first_player:.6f})"
    if against is not None:
        winner = f"p1 wins {in_100(played.p1)} ({played.p1:.6f})"
    notes = [f"This is exact. The best counter-strategy gains {gain:.1e} in win chance."]
    if changes:
        notes.append(
            "Under these rules the best number of flips changes from turn to turn. The table is "
            f"for turn {TURN_SHOWN}, and the JSON has them all."
        )
    if settings.measured:
        notes.append("It takes the measured inputs at their best estimates.")
    finding = Finding(
        f"{opening}, {winner}, in {played.turns:.1f} turns on average, with "
        f"{played.catches:.1f} catches a game.",
        tables=[_quota_table(settings, chain, turn, shown)],
        notes=notes,
    )
    return CountermandSolution(
        settings=settings,
        seed=session.seed,
        exact=True,
        exploitability=gain,
        finding=finding,
        first_player=played.first_player,
        wins=[played.p1, played.p2],
        unfinished=played.unfinished,
        turns=played.turns,
        catches=played.catches,
        quota=shown[0].tolist(),
        quotas=[quota.tolist() for quota in quotas],
    )


def _quota_table(
    settings: Settings, chain: exact.Chain, turn: int, quotas: list[exact.Quota]
) -> ResultTable:
    cards, enough = settings["cards"], exact.row_for(chain.stages.most_flips[1], turn)
    win_at = goal_for(settings, turn)

    def advice(held: int) -> tuple[str, ...]:
        tries = (int(quota[held]) for quota in quotas)
        return tuple("never stop" if n >= enough[held] else f"try {n}" for n in tries)

    rows: list[list[Cell]] = []
    for said, group in groupby(range(cards - win_at + 1, win_at), advice):
        first, *rest = group
        rows.append([f"{first} to {rest[-1]}" if rest else str(first), *said])
    return ResultTable("Flips in a turn", ["cards held", "p1", "p2"], rows)


def in_words(rule: StoppingRule, settings: Settings, seat: int) -> str:
    parts = []
    if settings["table.model"] == "real":
        parts.append(_listening(rule.nerve))
    if counting := _counting(rule, settings, seat):
        parts.append(counting)
    if not parts:
        return "never stop"
    stopping = ", and ".join(parts)
    if rule.dares is None:
        return stopping
    return f"never stop while the penalty is {rule.dares} or less, and otherwise {stopping}"


def _listening(nerve: float) -> str:
    if nerve == DEAF:
        return "ignore the rattle"
    if nerve == 0:
        return "stop as soon as the coin rattles"
    return f"start a flip only if it should end within {nerve:.0%} of the rattle"


def _counting(rule: StoppingRule, settings: Settings, seat: int) -> str:
    penalty, stakes = settings["penalty"], [opening_stake(settings)]
    if isinstance(penalty, Formula) and penalty.names - {"warned", "dud", "cards"}:
        stakes = list(STAKES_SHOWN)
    first, *later = rule.plan.deadlines(settings, seat).take(stakes, mode="clip")
    if first == math.inf:
        return ""
    if not later:
        return f"stop after {first:.1f} seconds"
    sooner = [f"{each:.1f} at {stake}" for each, stake in zip(later, stakes[1:], strict=True)]
    return f"stop after {first:.1f} seconds with {stakes[0]} cards at stake, {listed(sooner)}"


def _by_search(
    session: Session, settings: Settings, effort: Effort, against: GivenStrategy | None
) -> CountermandSolution:
    games = max(effort.most_games // GAMES_FOR_EACH_SEARCHED, 50)
    seed = session.fresh("search").seed
    search = StoppingSearch(session.runner, [without_opening(settings)], seed, games)
    if against is None:
        rules, settled = search.equilibrium()
        strategies: list[GivenStrategy] = [rule.name for rule in rules]
        theirs = [rule.plan for rule in dict.fromkeys(reversed(rules))]  # one, if both are alike
    else:
        theirs = [session.cast.plans(settings.changed({"p2.strategy": against}))[1]]
        rule = usual_rule(settings)
        for _ in range(len(StoppingRule._fields)):  # each response changes one parameter
            rule = search.best_response(0, rule, theirs[0])
        rules, settled = (rule, rule), True
        strategies = [rule.name, against]
    gains = {}
    for seat, plan in enumerate(theirs):
        counter, _ = search.best_rival(seat, rules[seat], plan)
        gains[seat, counter] = search.gain(
            seat, counter, rules[seat], plan, GAMES_FOR_EACH_SEARCHED
        )
    (_, counter), gain = max(gains.items(), key=lambda item: item[1].value)
    seated = settings.changed({"p1.strategy": strategies[0], "p2.strategy": strategies[1]})
    result = session.play(seated, effort)
    assert result.first_player and result.catches

    ways = [f"{in_words(rule, settings, seat)} ({rule.name})" for seat, rule in enumerate(rules)]
    advice = ways[0]
    if against is None and ways[0] != ways[1]:
        advice = f"for p1, {ways[0]}; for p2, {ways[1]}"
    outcome = f"the first player wins {share_of_games(result.first_player)}"
    if against is not None:
        outcome = f"p1 wins {share_of_games(result.wins[0])} against {theirs[0].name}"
    answer = f"Best found: {advice}. Then {outcome}."
    if result.unfinished.value > LEADS_FROM:
        answer = f"{unfinished(result)} {answer}"
    if not settled:
        answer = f"No verdict: best responses were still changing at the cap. Last found: {advice}."
    games = search.games * GAMES_FOR_EACH_SEARCHED
    gain_figure = Figure(gain.value, gain.low, gain.high, games, "share", in_points=True)
    rows: list[list[Cell]] = [
        ["first player wins", result.figure(result.first_player)],
        ["p1 wins", result.figure(result.wins[0])],
        ["catches a game", result.figure(result.catches)],
        ["median minutes", result.figure(result.minutes, "median")],
        [f"gain from the best counter found ({counter.name})", gain_figure],
    ]
    left = f"gains {points(gain.value)}" if gain.low > 0 else "makes no detectable gain"
    reason = exact.why_not_staged(settings)
    note = (
        "The search covers simple stopping rules, and on fresh games the best counter among them "
        f"{left}."
    )
    if settings["table.model"] == "even":
        note = f"{reason} So this is simulated. {note}"
    else:
        note = f"The real table has no exact answer. {note}"
        if not reason:
            note += " table.model=even can be solved exactly."
    return CountermandSolution(
        settings=settings,
        seed=session.seed,
        exact=False,
        exploitability=max(gain.value, 0),
        exploitability_interval=(max(gain.low, 0), max(gain.high, 0)),
        finding=Finding(
            answer, tables=[ResultTable("With that play", ["", "result"], rows)], notes=[note]
        ),
        first_player=result.first_player.value,
        first_player_interval=(result.first_player.low, result.first_player.high),
        wins=[rate.value for rate in result.wins],
        unfinished=result.unfinished.value,
        turns=result.turns.mean,
        catches=result.catches.mean,
        quota=None,
        strategies=list(map(typed, strategies)),
        games=result.games,
    )
