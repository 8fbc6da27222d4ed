"""A person's game of Quick & Durdle against strategies, with what best play would have done.

The person sits at p1. Their decisions so far become a strategy, and the kernel plays the seeded
game again from its start. So the person meets exactly the rules that every figure comes from.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from experiments.core.session import Session
from experiments.durdle.solution import said
from sim.config.effort import Effort
from sim.config.settings import Settings
from sim.durdle.kernels.round import barred_choice
from sim.durdle.kernels.state import NOBODY, USUAL_TARGET
from sim.durdle.match import Replay, Round
from sim.durdle.rules import Rules, move_name
from sim.durdle.settings import starting_lives
from sim.durdle.solvers.solved_play import own_target_rule, solved_play
from sim.durdle.view import Table
from sim.engine import counting
from sim.engine.estimates import Ending
from sim.errors import InputError, StrategyError
from strategies.durdle import DurdleStrategy

PERSON = "p1"
MAX_DECISIONS = 300


class Decision(NamedTuple):
    move: str  # "Q4", "D2"
    target: str | None = None  # "p3"; a Quick needs one only among several opponents


@dataclass(frozen=True)
class RoundReview:
    """One of the person's rounds."""

    lives: dict[str, int]  # before it
    played: Round
    best: dict[str, float]  # best play's chance of each move there, the likeliest first
    aim: dict[str, float]  # and of attacking each opponent
    solved: bool  # or else only the best found


@dataclass(frozen=True)
class GameByHand:
    """Where the person's game stands, and what they may do next."""

    lives: dict[str, int]  # now, or at the end of the game if the person is out
    start_lives: dict[str, int]
    rounds: list[Round]  # the person's
    moves: dict[str, bool]  # the card, and whether the person may play each move now
    aiming: str | None  # the Quick that waits for its target
    revealed: dict[str, str]  # what the person may know of others' moves when aiming: "Q", "D4"
    ending: Ending | None  # once the person is out, or the game is over


class _Replayed(DurdleStrategy):
    """Its book holds a move and a target for each round."""

    def choose(self, table: Table) -> int:
        return int(table.book(2 * table.round - 2))

    def target(self, table: Table) -> int:
        return int(table.book(2 * table.round - 1))


def play_by_hand(
    session: Session, settings: Settings, decisions: Sequence[Decision], game: int
) -> GameByHand:
    """Game number `game`, from 0, as far as the person's decisions take it."""
    most = min(settings["max_rounds"], MAX_DECISIONS)
    decisions = decisions[:most]
    start = {f"p{seat + 1}": life for seat, life in enumerate(starting_lives(settings))}
    told = _replay(session, settings, decisions, game, len(decisions))
    rounds = [played for played in told.rounds if played.moves[0].player == PERSON]

    aiming, revealed = None, {}
    if rounds and _lacks_target(decisions[len(rounds) - 1], rounds[-1]):
        unresolved = rounds.pop()
        aiming, revealed = unresolved.moves[0].move, _revealed(settings, unresolved)
    lives = _lives_after(start, rounds)

    ending = None
    if not aiming and not lives[PERSON]:  # the others play on
        told = _replay(session, settings, decisions, game, settings["max_rounds"])
        ending, lives = told.ending, _lives_after(start, told.rounds)
    elif not aiming and (told.ending.result != "unfinished" or len(rounds) == most):
        ending = told.ending

    card = list(map(move_name, Rules.of(settings).moves))
    last = card.index(rounds[-1].moves[0].move) if rounds else NOBODY
    barred = barred_choice(settings["no_repeat"], last)
    moves = {name: choice != barred for choice, name in enumerate(card)}
    return GameByHand(lives, start, rounds, moves, aiming, revealed, ending)


def _replay(
    session: Session, settings: Settings, decisions: Sequence[Decision], game: int, rounds: int
) -> Replay:
    moves = {move_name(move): move for move in Rules.of(settings).moves}
    if any(decision.move not in moves for decision in decisions):
        raise InputError("One of those moves is not on the card. Start a new game.")
    # The bots get their plans first, so that they do not play for a game that is cut short.
    job = session.job(settings, Effort(1))
    if not decisions:
        return Replay([], [], [], Ending("unfinished", None, 0, 0.0))
    book = [(moves[move], int(at[1:]) - 1 if at else USUAL_TARGET) for move, at in decisions]
    person = replace(_Replayed().plan(settings, 0), book=np.array(book, float).ravel())
    cut_short = replace(
        job, settings=settings.changed({"max_rounds": rounds}), plans=(person, *job.plans[1:])
    )
    try:
        return counting.replay(cut_short.match(), session.seed, game)
    except StrategyError:
        raise InputError("The rules do not allow one of those moves. Start a new game.") from None


def _lacks_target(decision: Decision, played: Round) -> bool:
    return decision.move.startswith("Q") and not decision.target and len(played.moves) > 2


def _revealed(settings: Settings, played: Round) -> dict[str, str]:
    letters = {"blind": 0, "sides": 1, "open": None}[settings["targeting"]]
    return {move.player: move.move[:letters] for move in played.moves[1:]}


def _lives_after(start: dict[str, int], rounds: Sequence[Round]) -> dict[str, int]:
    return start | {move.player: move.life for played in rounds for move in played.moves}


def review(settings: Settings, game: GameByHand) -> list[RoundReview]:
    """What `optimal` would have done in the person's place. This may need a solver's search."""
    play, card = solved_play(settings), list(game.moves)
    reviews = []
    mine = theirs = NOBODY  # the last round's choices
    quiet = 0  # rounds in a row without damage
    for count, played in enumerate(game.rounds):
        lives = _lives_after(game.start_lives, game.rounds[:count])
        past = (mine + 1, theirs + 1, quiet)
        actions = play.policy.actions(list(lives.values()), 0, len(settings["quick"]), past)
        barred = barred_choice(settings["no_repeat"], mine)
        moves: dict[str, float] = defaultdict(float)
        targets: dict[str, float] = defaultdict(float)
        for choice, target, chance in actions:
            if choice != barred:
                moves[card[choice]] += chance
            if choice != barred and target is not None and len(played.moves) > 2:
                targets[f"p{target + 1}"] += chance
        if own_target_rule(settings, skill=1):  # its target then follows the revealed numbers
            targets.clear()
        solved = not play.refusals and len(played.moves) <= play.endings.players
        reviews.append(RoundReview(lives, played, _shares(moves), _shares(targets), solved))
        hurt = any(move.dealt or move.suffered or move.healed < 0 for move in played.moves)
        quiet = 0 if hurt or played.stalled else quiet + 1
        if len(still_in := [card.index(move.move) for move in played.moves if move.life]) > 1:
            mine, theirs = still_in[:2]
    return reviews


def _shares(chances: dict[str, float]) -> dict[str, float]:
    """The likeliest first, without those too rare to show."""
    total, ranked = sum(chances.values()), sorted(chances, key=chances.__getitem__, reverse=True)
    return said({name: chances[name] / total for name in ranked}) if chances else {}
