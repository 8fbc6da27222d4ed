"""How a turn of Countermand ends. Both kernels and the exact solver call these."""

from typing import NamedTuple

from sim.config.settings import Settings
from sim.jit.compiling import step

PLAY_ON, MOVER_WINS, MOVER_LOSES, TIE = range(4)
OFFENDER, OPPONENT, AT_RANDOM = range(3)  # who picks the penalty cards
SHORTEST, BY_LOT, P1, P2 = range(4)  # who goes first

# 2.4 s holds three flips of 0.8 s, though in floating point it falls short by a hair.
SAME_MOMENT = 1e-9


class Rules(NamedTuple):
    cards: int
    start: int
    first: int
    second_chooses: bool
    penalty: int
    penalty_per_hand: bool
    penalty_picker: int
    caught_card_counts: bool
    clean_win: bool
    win_at: int
    turn_limit: int  # 0 for none
    first_turn: float
    max_turns: int
    pause: float

    @classmethod
    def of(cls, settings: Settings) -> "Rules":
        return cls(
            cards=settings["cards"],
            start=settings["start"],
            first=settings.numbered("first"),
            second_chooses=settings["orientation"] == "second_chooses",
            penalty=settings["penalty"],
            penalty_per_hand=settings["penalty_per"] == "hand",
            penalty_picker=settings.numbered("penalty_picker"),
            caught_card_counts=settings["caught_card"] == "counts",
            clean_win=settings["win"] == "clean",
            win_at=settings["win_at"],
            turn_limit=settings["turn_limit"] or 0,
            first_turn=settings["first_turn"],
            max_turns=settings["max_turns"],
            pause=settings["pause"],
        )


@step
def first_mover(rules: Rules, p1_height: float, p2_height: float, lot: int) -> int:
    if rules.first == SHORTEST:
        return int(p2_height < p1_height)
    return lot if rules.first == BY_LOT else rules.first - P1


def first_movers(settings: Settings) -> tuple[int, ...]:
    """The seats, equally likely, that may move first when heights are not drawn."""
    rules, heights = Rules.of(settings), (settings["p1.height"], settings["p2.height"])
    return tuple(sorted({first_mover(rules, *heights, lot) for lot in (0, 1)}))


@step
def most_flips(rules: Rules, held: int, stops_when_winning: bool) -> int:
    """Flips that there is any cause to try. Only a clean win lets a player overshoot."""
    goal = rules.cards if rules.clean_win and not stops_when_winning else rules.win_at
    return max(goal - held, 0)


@step
def even_flips(tries: int, spin_in_flips: float) -> tuple[int, int]:
    """On the even table: the flips that land, and the hands (0 or 1) that are caught."""
    complete = int(spin_in_flips + SAME_MOMENT)
    begun_another = spin_in_flips - complete > SAME_MOMENT
    return min(tries, complete), int(begun_another and tries > complete)


@step
def settle(rules: Rules, held: int, flips: int, caught: int, way: int) -> tuple[int, int, int]:
    """End a turn in which `flips` landed and `caught` hands were caught.

    `way` is 1, or -1 for a mover who forgot their orientation. Returns the cards then held, the
    penalty cards paid, and whether the game is over.

    A caught card that counts has landed before the penalty, so it can be an instant win. The
    rival reading, that being caught always forfeits the win, is `win = clean`.
    """
    after = held + way * (flips + caught * rules.caught_card_counts)
    if after >= rules.win_at and not (rules.clean_win and caught):
        return after, 0, MOVER_WINS
    paid = min(after, rules.penalty * (caught if rules.penalty_per_hand else min(caught, 1)))
    # Cards handed over win the game for the opponent, who has no turn to be caught in.
    if rules.cards - (after - paid) >= rules.win_at and (paid > 0 or after < held):
        return after - paid, paid, MOVER_LOSES
    return after - paid, paid, PLAY_ON


@step
def by_majority(rules: Rules, held: int) -> int:
    """The result at the turn limit."""
    lead = 2 * held - rules.cards
    return MOVER_WINS if lead > 0 else MOVER_LOSES if lead < 0 else TIE


@step
def last_turn(rules: Rules) -> int:
    return rules.turn_limit if 0 < rules.turn_limit < rules.max_turns else rules.max_turns
