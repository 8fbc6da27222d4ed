"""How a turn of Countermand ends. Both kernels and the exact solver call these."""

from typing import NamedTuple

from sim.config.formula import Formula
from sim.config.settings import Settings
from sim.countermand.settings import ALL_NAMES
from sim.jit.compiling import kernel, step
from sim.jit.formulas import address_of, evaluate, raise_any_fault

PLAY_ON, MOVER_WINS, MOVER_LOSES, TIE = range(4)
OFFENDER, OPPONENT, AT_RANDOM = range(3)  # who picks the penalty cards
SHORTEST, BY_LOT, P1, P2 = range(4)  # who goes first

# 2.4 s holds three flips of 0.8 s, though in floating point it falls short by a hair.
SAME_MOMENT = 1e-9


class Quantity(NamedTuple):
    """A rule that is a number or a formula. `worked_out` gives its value."""

    number: int
    formula_at: int  # the address of its code; 0 for a number

    @classmethod
    def of(cls, rule: int | Formula) -> "Quantity":
        return cls(0, address_of(rule, ALL_NAMES)) if isinstance(rule, Formula) else cls(rule, 0)


class Moment(NamedTuple):
    """The game as the mover spins: all that a rule may depend on, the turn's own flips aside."""

    turn: int
    held: int
    caught_before: int


class Settled(NamedTuple):
    held: int
    given_back: int
    paid: int
    ending: int


class Rules(NamedTuple):
    cards: int
    start: int
    first: int
    second_chooses: bool
    penalty: Quantity
    give_back: Quantity
    penalty_per_hand: bool
    penalty_picker: int
    caught_card_counts: bool
    clean_win: bool
    win_at: Quantity
    turn_hands: Quantity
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
            penalty=Quantity.of(settings["penalty"]),
            give_back=Quantity.of(settings["give_back"]),
            penalty_per_hand=settings["penalty_per"] == "hand",
            penalty_picker=settings.numbered("penalty_picker"),
            caught_card_counts=settings["caught_card"] == "counts",
            clean_win=settings["win"] == "clean",
            win_at=Quantity.of(settings["win_at"]),
            turn_hands=Quantity.of(settings["turn_hands"]),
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
def worked_out(rule: Quantity, cards: int, now: Moment, flips: int) -> int:
    if not rule.formula_at:
        return rule.number
    round_ = (now.turn + 1) >> 1
    return evaluate(rule.formula_at, (now.turn, round_, cards, now.held, flips, now.caught_before))


@step
def goal_in(rules: Rules, turn: int) -> int:
    """The cards that win in this turn."""
    return min(worked_out(rules.win_at, rules.cards, Moment(turn, 0, 0), 0), rules.cards)


@step
def penalty_for(rules: Rules, now: Moment, flips: int) -> int:
    return worked_out(rules.penalty, rules.cards, now, flips)


@step
def give_back_for(rules: Rules, now: Moment, flips: int) -> int:
    return worked_out(rules.give_back, rules.cards, now, flips)


@step
def hands_allowed(rules: Rules, now: Moment) -> int:
    return min(worked_out(rules.turn_hands, rules.cards, now, 0), 2)


@step
def wins_at_spin(rules: Rules, now: Moment, goal: int) -> bool:
    """Whether the goal has come down to the mover.

    Under a clean win, a mover can also hold enough by having been caught with it. They must then
    still end a turn uncaught, unless the goal has fallen since.
    """
    if now.held < goal:
        return False
    return not rules.clean_win or now.turn <= 2 or goal < goal_in(rules, now.turn - 2)


@step
def flips_to_win(rules: Rules, now: Moment, goal: int) -> int:
    """The fewest that reach the goal after giving back; one more than there are, if none do."""
    flips = max(goal - now.held, 0)
    while now.held + flips <= rules.cards:
        if now.held + flips - give_back_for(rules, now, flips) >= goal:
            break
        flips += 1
    return flips


@step
def most_flips(rules: Rules, now: Moment, goal: int, stops_when_winning: bool) -> int:
    """Flips that there is any cause to try. Only a clean win lets a player overshoot."""
    theirs = rules.cards - now.held
    if goal == rules.cards or (rules.clean_win and not stops_when_winning):
        return theirs
    return min(flips_to_win(rules, now, goal), theirs)


@step
def even_flips(tries: int, spin_in_flips: float) -> tuple[int, int]:
    """On the even table: the flips that land, and the hands (0 or 1) that are caught."""
    complete = int(spin_in_flips + SAME_MOMENT)
    begun_another = spin_in_flips - complete > SAME_MOMENT
    return min(tries, complete), int(begun_another and tries > complete)


@step
def settle(rules: Rules, now: Moment, goal: int, landed: int, caught: int, way: int) -> Settled:
    """End a turn in which `caught` hands were caught: flips, giving back, a win, the penalty.

    `way` is 1, or -1 for a mover who forgot their orientation.

    A caught card that counts has landed before the penalty, so it can be an instant win. The
    rival reading, that being caught always forfeits the win, is `win = clean`.
    """
    flips = landed + caught * rules.caught_card_counts
    turned = now.held + way * flips
    given_back = min(give_back_for(rules, now, flips), turned)
    after = turned - given_back
    if after >= goal and not (rules.clean_win and caught):
        return Settled(after, given_back, 0, MOVER_WINS)
    paid = 0
    if caught:
        times = caught if rules.penalty_per_hand else 1
        paid = min(times * penalty_for(rules, now, flips), after)
    # Cards handed over win the game for the opponent, who has no turn to be caught in.
    if rules.cards - (after - paid) >= goal and (given_back + paid > 0 or turned < now.held):
        return Settled(after - paid, given_back, paid, MOVER_LOSES)
    return Settled(after - paid, given_back, paid, PLAY_ON)


def example_turn(settings: Settings, now: Moment, landed: int, caught: int) -> Settled:
    """How one turn would end, for a worked example."""
    settled: Settled = _example_turn(Rules.of(settings), now, landed, int(caught))
    raise_any_fault()
    return settled


@kernel
def _example_turn(rules: Rules, now: Moment, landed: int, caught: int) -> Settled:
    return settle(rules, now, goal_in(rules, now.turn), landed, caught, 1)


@step
def by_majority(rules: Rules, held: int) -> int:
    """The result at the turn limit."""
    lead = 2 * held - rules.cards
    if lead == 0:
        return TIE
    return MOVER_WINS if lead > 0 else MOVER_LOSES


@step
def last_turn(rules: Rules) -> int:
    return rules.turn_limit if 0 < rules.turn_limit < rules.max_turns else rules.max_turns
