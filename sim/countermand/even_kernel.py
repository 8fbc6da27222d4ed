"""Games of Countermand on the even table, where a turn is one spin and a little arithmetic."""

import math
from typing import Any, NamedTuple

from numpy.typing import NDArray

from sim.compiling import kernel, step
from sim.countermand.rules import (
    MOVER_WINS,
    PLAY_ON,
    SAME_MOMENT,
    Rules,
    even_flips,
    first_mover,
    last_turn,
    settle,
)
from sim.countermand.state import CAUGHT, FLIPPED, PAID
from sim.countermand.turns import (
    ENDLESS,
    count_result,
    keeps_going,
    may_check_endless,
    never_tries,
    note_flip,
    note_turn,
    planned_tries,
    show_turn,
    spin,
)
from sim.counting import Batch, Counts, Log, watched
from sim.scripting.calling import Memories, forget_everything
from sim.streams import COIN, SCRIPTS, SETUP, draw, open_stream, stream_key

NO_CARD = -1


class Setup(NamedTuple):
    rules: Rules
    spins: NDArray[Any]
    tries: NDArray[Any]
    scripted: bool


class Seats(NamedTuple):
    players: NDArray[Any]
    sights: NDArray[Any]
    memories: Memories


@kernel
def play_games(setup: Setup, seats: Seats, batch: Batch, counts: Counts, log: Log) -> None:
    rules, players, sight = setup.rules, seats.players, seats.sights[0]
    for game in range(batch.first, batch.first + batch.games):
        coin = open_stream(stream_key(batch.seed, game, COIN))
        lot = stream_key(batch.seed, game, SETUP) & 1
        first = seat = first_mover(rules, players[0].height, players[1].height, int(lot))
        if setup.scripted:
            sight.luck[0], sight.last_spin = stream_key(batch.seed, game, SCRIPTS), 0.0
            forget_everything(seats.memories)
        held, share, spinning = rules.start, rules.first_turn, 0.0
        turn = flips = catches = recent_catches = 0
        while True:
            turn += 1
            player = players[seat]
            whole_spin = spin(setup.spins, player, draw(coin)[0])
            stop = whole_spin * share
            tries = planned_tries(setup.tries, player, turn, held)
            if setup.scripted:
                show_turn(sight, rules, seat, player, turn, held, recent_catches & 2 > 0)
                tries = _ask(player, sight, tries, stop)
            landed, caught = even_flips(tries, stop / player.flip_time)
            held, paid, ending = settle(rules, held, landed, caught, 1)
            flips += landed + caught * rules.caught_card_counts
            catches += caught
            recent_catches = recent_catches << 1 | caught
            if watched(log):
                _write_down(log, player, landed, caught, paid)
                note_turn(log, seat, held, math.inf, stop)
            if ending == MOVER_WINS and not rules.clean_win:
                whole_spin -= max(stop - (landed + caught) * player.flip_time, 0.0)
            spinning += whole_spin
            if may_check_endless(rules, turn) and _nobody_tries(setup, players, turn, seat, held):
                ending = ending or ENDLESS
            if ending != PLAY_ON or turn == last_turn(rules):
                break
            seat, held, share = 1 - seat, rules.cards - held, 1.0
        count_result(counts, rules, ending, first, held, (turn, spinning, flips, catches))


@step
def _ask(player: Any, sight: Any, most: int, stop: float) -> int:
    """How many flips a script tries. It is not asked again once the coin has stopped."""
    tries = 0 if player.keep_going_at else most
    while tries < most and tries + SAME_MOMENT < stop / player.flip_time:
        if not keeps_going(player, sight, tries, tries * player.flip_time, math.inf):
            break
        tries += 1
    sight.last_spin = stop
    return tries


@step
def _nobody_tries(setup: Setup, players: NDArray[Any], turn: int, seat: int, held: int) -> bool:
    theirs = setup.rules.cards - held
    return (
        never_tries(setup.tries, players[seat], turn, held)
        and never_tries(setup.tries, players[1 - seat], turn, theirs)
        and max(held, theirs) < setup.rules.win_at
    )


@step
def _write_down(log: Log, player: Any, landed: int, caught: int, paid: int) -> None:
    for flip in range(landed + caught):
        start, kind = flip * player.flip_time, FLIPPED if flip < landed else CAUGHT
        note_flip(log, kind, NO_CARD, 0, start, start + player.flip_time)
    for _ in range(paid):
        note_flip(log, PAID, NO_CARD, 0, 0.0, 0.0)
