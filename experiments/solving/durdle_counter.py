"""The best answer to one known strategy: "my friend always plays Quick 5"."""

from dataclasses import replace

import numpy as np

from experiments.core.findings import Finding, ResultTable
from experiments.core.session import GivenStrategy, Session
from experiments.solving.durdle_deviations import Field
from experiments.solving.durdle_simulated import gain_in_words, measured, single_moves
from experiments.solving.durdle_solution import DurdleSolution, named, only_share
from experiments.text.wording import in_100, points, spelt
from sim.config.effort import Effort
from sim.config.settings import Settings
from sim.config.values import typed
from sim.durdle.plan import Plan
from sim.durdle.solvers.duel.best_play import solve_duel
from sim.durdle.solvers.duel.best_response import best_response
from sim.durdle.solvers.duel.book import duel_book
from sim.durdle.solvers.duel.game import (
    DuelGame,
    DuelRules,
    duel_game,
    starting_lives,
    without_barred_moves,
)
from sim.durdle.solvers.duel.stalemate import can_get_stuck
from sim.durdle.solvers.matrix import Floats
from sim.durdle.solvers.playbook import playbook
from sim.errors import BeyondSolverError
from strategies.durdle.by_the_book import ByTheBook

MOST_LIVES_SHOWN = 12
NEEDS_ODDS = "An exact best response needs fixed odds to counter"


def exact_counter(session: Session, settings: Settings, against: GivenStrategy) -> DurdleSolution:
    """`settings` has everyone playing `against`."""
    if settings.players > 2:
        raise BeyondSolverError("An exact best response needs players=2.")
    rules = DuelRules.of(settings)
    game = duel_game(rules)
    their_mixes = _duel_mixes(session, settings, game, against)
    response = best_response(game, their_mixes)
    mine, theirs = starting_lives(settings)
    value = float(response.values[mine, theirs, 0])
    gain = max(value - float(solve_duel(settings).values[mine, theirs, 0]), 0.0)
    played = response.moves[..., None] == np.arange(their_mixes.shape[-1])
    mix = named(settings, played[mine, theirs, 0])
    replies = np.array(list(mix))[response.moves[1 : mine + 1, 1 : theirs + 1, 0]].tolist()

    answer = (
        f"Against {typed(against)}, open with {spelt(replies[-1][-1])}. The best response wins "
        f"{in_100(value)}, which is {points(gain)} more than it could against best play."
    )
    notes = ["A draw or endless play counts half. Where several moves tie, one is shown."]
    tables = []
    if len(game.barred) > 1:
        notes.append("The best move also depends on the last rounds; this is for a first round.")
    if len(np.unique(replies)) == 1:
        notes.insert(0, "The same move is best at all lives.")
    else:
        rows, columns = (range(min(life, MOST_LIVES_SHOWN), 0, -1) for life in (mine, theirs))
        tables.append(
            ResultTable(
                "The best move, by your life (rows) and theirs (columns)",
                ["Life", *map(str, columns)],
                [[row, *(replies[row - 1][column - 1] for column in columns)] for row in rows],
            )
        )
    return DurdleSolution(
        settings=settings,
        seed=session.seed,
        exact=True,
        exploitability=gain,
        finding=Finding(answer, tables=tables, notes=notes),
        wins=[value, 1 - value],
        mix=mix,
        durdle_share=only_share(mix),
        stalemate=can_get_stuck(game, played, their_mixes > 0, (mine, theirs, 0)),
        against=typed(against),
        replies=replies,
    )


def simulated_counter(
    session: Session, settings: Settings, effort: Effort, against: GivenStrategy, refusal: str
) -> DurdleSolution:
    field = Field(session, settings, effort)
    perfect = session.cast.strategy("durdle", "optimal").plan(settings, 0)
    opening = playbook(settings).opening(settings)
    candidates = {name: Plan(name, tuple(odds)) for name, odds in single_moves(settings).items()}
    best = field.best_with_any_aim(candidates | {"the `optimal` strategy": perfect})
    wins = best.result.wins[0]
    mix = named(settings, best.plan.odds or opening)
    answer = (
        f"The best counter found to {typed(against)} is {best.name}, which wins "
        f"{in_100(wins.value)}. Over playing {typed(against)} too, it {gain_in_words(best.gain)}."
    )
    notes = [
        f"{refusal} So this answer is simulated: each single move was tried, and `optimal`.",
        f"Unfinished games count as lost: {in_100(best.result.unfinished.value)}.",
    ]
    table = ResultTable(
        "p1, on fresh games",
        ["Strategy", "Wins"],
        [
            [name, result.figure(result.wins[0])]
            for name, result in ((best.name, best.result), (typed(against), field.baseline))
        ],
    )
    return replace(
        measured(best.result, mix, best, Finding(answer, [], [table], notes)),
        against=typed(against),
    )


def _duel_mixes(
    session: Session, settings: Settings, game: DuelGame, against: GivenStrategy
) -> Floats:
    """The strategy in p2's seat, as the solvers write one."""
    session.match(settings)  # refuses a strategy that the rules forbid
    strategy = session.cast.strategy("durdle", against)
    lives = np.arange(DuelRules.of(settings).life + 1)
    plan = strategy.plan(settings, 1)
    if plan.adapt:
        raise BeyondSolverError(f"{NEEDS_ODDS}, and {typed(against)} adapts.")
    if isinstance(strategy, ByTheBook):
        pages = duel_book(settings, strategy.skill_of(settings, 1)).mixes
        known = np.minimum(lives, len(pages) - 1)
        mixes = pages[np.ix_(known, known)]
        return mixes if mixes.shape[2] > 1 else without_barred_moves(game, mixes[:, :, 0])
    if plan.script and "choose" in plan.script.methods:
        raise BeyondSolverError(f"{NEEDS_ODDS}, and {typed(against)} decides in code.")
    mix = without_barred_moves(game, np.array(plan.odds))
    return np.broadcast_to(mix, (len(lives), len(lives), *mix.shape))
