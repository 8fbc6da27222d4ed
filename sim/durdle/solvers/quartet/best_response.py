"""The exact best response to a policy at a table of four, over all four lives.

It reads the policy as a player would, and shares nothing with the search that it judges but the
rules of a round.
"""

from typing import NamedTuple

import numpy as np

from sim.config.settings import Settings
from sim.durdle.policy import Floats, Policy
from sim.durdle.solvers.outcomes import Ints
from sim.durdle.solvers.quartet.game import (
    OTHERS,
    PLAYERS,
    QuartetGame,
    blank_pages,
    final_values,
    game_for,
    look_ahead,
    note_value,
    positions,
    write_pages,
)
from sim.durdle.solvers.trio.game import Outlook
from sim.jit.compiling import kernel, rare_step

MAX_POSITIONS = 9_000  # 20 lives


class QuartetResponse(NamedTuple):
    """The chances are by [my life, the others' in any order]."""

    values: Floats  # my chance to win if all keep to the policy
    best: Floats  # my chance with the best counter-strategy
    pages: Floats  # that strategy, as `Policy.quartet`

    def gain(self, lives: list[int]) -> float:
        """The most that any one of the four gains from these lives."""
        seen = [tuple(lives[seat:] + lives[:seat]) for seat in range(PLAYERS)]
        return max(0.0, *(float(self.best[each] - self.values[each]) for each in seen))


def best_response(
    settings: Settings, policy: Policy, trio: Outlook, patience: float
) -> QuartetResponse:
    """`trio` is the outlook of the last three, at the same `patience`, which may be infinite."""
    game = game_for(settings, "The exact best response among four", MAX_POSITIONS)
    life = len(trio.values) - 1
    response = QuartetResponse(
        final_values(trio.values), final_values(trio.best), blank_pages(game, life)
    )
    after, expected = np.empty((2, len(game.losses))), np.empty((3, len(game.move)))
    replies = np.zeros(PLAYERS, np.int64)
    for lives in positions(life):
        odds = _odds(game, policy, lives.tolist())
        _respond(game, lives, odds, 1 / patience, after, expected, response, replies)
        write_pages(game, response.pages, lives, np.eye(len(game.move))[replies])
    return response


def _odds(game: QuartetGame, policy: Policy, lives: list[int]) -> Floats:
    """[seat, action]."""
    quicks = game.quicks // 3
    odds = np.zeros((PLAYERS, len(game.move)))
    for seat, others in enumerate(OTHERS.tolist()):
        for choice, target, chance in policy.actions(lives, seat, quicks):
            aim = 2 if target is None else others.index(target)  # Durdles follow the last Quicks
            odds[seat, aim * quicks + choice] = chance
    return odds


@kernel
def _respond(
    game: QuartetGame,
    lives: Ints,
    odds: Floats,
    boredom: float,
    after: Floats,
    expected: Floats,
    response: QuartetResponse,
    replies: Ints,
) -> None:
    """Fills in the chances at this position and each seat's best action among `replies`.

    `after` and `expected` are room to work in.
    """
    for seat in range(PLAYERS):
        look_ahead(game.losses, response.values, lives, seat, after[0])
        look_ahead(game.losses, response.best, lives, seat, after[1])
        _expect(game, seat, odds, after, expected)
        won, left, best, replies[seat] = 0.0, 0.0, 0.0, 0
        for own in range(len(game.move)):
            kept, countered, hurts = expected[0, own], expected[1, own], expected[2, own]
            leaves = hurts + (1 - hurts) * boredom
            won, left = won + odds[seat, own] * kept, left + odds[seat, own] * leaves
            if leaves > 0 and countered / leaves > best:
                best, replies[seat] = countered / leaves, own
        # A position that is never left is won by nobody.
        note_value(response.values, lives, seat, won / left if left > 0 else 0.0)
        note_value(response.best, lives, seat, best)


@rare_step
def _expect(game: QuartetGame, seat: int, odds: Floats, after: Floats, expected: Floats) -> None:
    """Overwrites `expected` [each of `after`, and the chance of any damage; own action]."""
    actions, others = len(game.move), OTHERS[seat]
    expected[:] = 0.0
    for pair in range(actions**2):
        both = odds[others[0], pair // actions] * odds[others[1], pair % actions]
        for third in range(actions):
            chance = both * odds[others[2], third]
            if chance == 0:
                continue
            for own in range(actions):
                cell = third * actions + own
                outcome = game.outcome[seat, pair, cell]
                expected[0, own] += chance * after[0, outcome]
                expected[1, own] += chance * after[1, outcome]
                expected[2, own] += chance * (1 - game.quiet[seat, pair, cell])
