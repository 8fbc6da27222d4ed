"""The rules of a turn of Countermand. Both kernels and the exact solver call these."""

import math
from typing import NamedTuple

from sim.config.formula import Formula
from sim.config.settings import Settings
from sim.countermand.settings import ALL_NAMES
from sim.jit.compiling import kernel, step
from sim.jit.formulas import address_of, evaluate, raise_any_fault

PLAY_ON, MOVER_WINS, MOVER_LOSES, TIE = range(4)
OFFENDER, OPPONENT, AT_RANDOM = range(3)  # who picks the penalty cards
SHORTEST, BY_LOT, P1, P2 = range(4)  # who goes first
WARNED, ABRUPT, DUD = range(3)  # how the coin stops: after a rattle, with none, or almost at once

# 2.4 s holds three flips of 0.8 s, though in floating point it falls short by a hair.
SAME_MOMENT = 1e-9


class NumberOrFormula(NamedTuple):
    """A rule as a kernel takes it. `value_of_rule` works it out."""

    number: int
    formula_at: int  # the address of its code; 0 for a number

    @classmethod
    def of(cls, rule: int | Formula) -> "NumberOrFormula":
        return cls(0, address_of(rule, ALL_NAMES)) if isinstance(rule, Formula) else cls(rule, 0)


class Memory(NamedTuple):
    """What is remembered of one player's earlier turns. Only `remember` changes it."""

    caught_before: int = 0  # turns that ended caught


NO_MEMORY = Memory()


class Moment(NamedTuple):
    """The game as the mover spins: all that a rule may depend on, besides the turn itself."""

    turn: int
    held: int
    mover: Memory = NO_MEMORY
    opponent: Memory = NO_MEMORY


class Played(NamedTuple):
    """What happened in a turn, before any rule is applied."""

    landed: int  # flips
    caught: int  # hands
    stop: int  # WARNED, ABRUPT or DUD
    forgot: bool  # the mover flipped their own cards


class Settled(NamedTuple):
    """The mover's cards after a turn, what they handed over, and whether the game goes on."""

    held: int
    given_back: int
    paid: int
    ending: int


class Outcome(NamedTuple):
    """All that is needed of a turn to count it and to begin the next."""

    passed: int  # the cards that the next mover holds
    flips: int
    caught: bool
    paid_penalty: bool
    ending: int
    unwarned_cards: int  # lost to a stop that gave no warning


class Rules(NamedTuple):
    cards: int
    start: int
    first: int
    second_chooses: bool
    penalty: NumberOrFormula
    give_back: NumberOrFormula
    penalty_per_hand: bool
    penalty_picker: int
    caught_card_counts: bool
    clean_win: bool
    win_at: NumberOrFormula
    turn_hands: NumberOrFormula
    turn_limit: int  # 0 for none
    first_turn: float
    max_turns: int
    pause: float
    usual_stop: int  # what players plan for

    @classmethod
    def of(cls, settings: Settings) -> "Rules":
        return cls(
            cards=settings["cards"],
            start=settings["start"],
            first=settings.numbered("first"),
            second_chooses=settings["orientation"] == "second_chooses",
            penalty=NumberOrFormula.of(settings["penalty"]),
            give_back=NumberOrFormula.of(settings["give_back"]),
            penalty_per_hand=settings["penalty_per"] == "hand",
            penalty_picker=settings.numbered("penalty_picker"),
            caught_card_counts=settings["caught_card"] == "counts",
            clean_win=settings["win"] == "clean",
            win_at=NumberOrFormula.of(settings["win_at"]),
            turn_hands=NumberOrFormula.of(settings["turn_hands"]),
            turn_limit=settings["turn_limit"] or 0,
            first_turn=settings["first_turn"],
            max_turns=settings["max_turns"],
            pause=settings["pause"],
            usual_stop=WARNED if settings["table.model"] == "real" else ABRUPT,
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
def fresh_moment(turn: int, held: int) -> Moment:
    """A moment at which nothing is remembered."""
    return Moment(turn, held, NO_MEMORY, NO_MEMORY)


@step
def remember(memory: Memory, outcome: Outcome) -> Memory:
    return Memory(caught_before=memory.caught_before + outcome.caught)


@step
def next_moment(now: Moment, outcome: Outcome) -> Moment:
    return Moment(now.turn + 1, outcome.passed, now.opponent, remember(now.mover, outcome))


@step
def _formula_arguments(cards: int, now: Moment, flips: int, stop: int) -> tuple[int, ...]:
    """In the order of ALL_NAMES."""
    round_, warned, dud = (now.turn + 1) >> 1, int(stop == WARNED), int(stop == DUD)
    return now.turn, round_, cards, now.held, flips, now.mover.caught_before, warned, dud


def formula_values(cards: int, now: Moment, flips: int = 0, stop: int = WARNED) -> dict[str, int]:
    """The value of every name that a formula may use."""
    return dict(zip(ALL_NAMES, _formula_arguments(cards, now, flips, stop), strict=True))


@step
def value_of_rule(rule: NumberOrFormula, cards: int, now: Moment, flips: int, stop: int) -> int:
    if not rule.formula_at:
        return rule.number
    return evaluate(rule.formula_at, _formula_arguments(cards, now, flips, stop))


@step
def goal_in(rules: Rules, turn: int) -> int:
    """The cards that win in this turn."""
    goal = value_of_rule(rules.win_at, rules.cards, fresh_moment(turn, 0), 0, ABRUPT)
    return min(goal, rules.cards)


@step
def penalty_for(rules: Rules, now: Moment, flips: int, stop: int) -> int:
    return value_of_rule(rules.penalty, rules.cards, now, flips, stop)


@step
def penalty_at_spin(rules: Rules, now: Moment) -> int:
    """For the usual stop, before any flip. It is 0 if there is no card to be caught with."""
    return penalty_for(rules, now, 0, rules.usual_stop) if now.held < rules.cards else 0


@step
def stake_at(rules: Rules, now: Moment) -> int:
    """What it would cost to be caught by an abrupt stop, after flipping a sixth of the cards."""
    theirs = rules.cards - now.held
    if not theirs:
        return 0
    return min(penalty_for(rules, now, min(rules.cards // 6, theirs - 1), ABRUPT), rules.cards)


def opening_stake(settings: Settings) -> int:
    """The stake in the first turn."""
    stake: int = _stake_at(Rules.of(settings), Moment(1, settings["start"]))
    raise_any_fault()
    return stake


@kernel
def _stake_at(rules: Rules, now: Moment) -> int:
    return stake_at(rules, now)


@step
def give_back_for(rules: Rules, now: Moment, flips: int, stop: int) -> int:
    return value_of_rule(rules.give_back, rules.cards, now, flips, stop)


@step
def hands_allowed(rules: Rules, now: Moment) -> int:
    return min(value_of_rule(rules.turn_hands, rules.cards, now, 0, ABRUPT), 2)


@step
def wins_at_spin(rules: Rules, now: Moment, goal: int) -> bool:
    """Whether the mover wins without spinning, because the goal has fallen to the cards they hold.

    Under a clean win, a mover can also hold enough by having been caught with it. They must then
    still end a turn uncaught, unless the goal has fallen since.
    """
    if now.held < goal:
        return False
    return not rules.clean_win or now.turn <= 2 or goal < goal_in(rules, now.turn - 2)


@step
def flips_to_win(rules: Rules, now: Moment, goal: int) -> int:
    """The fewest flips that win after giving back, or one more than are possible if none would."""
    flips = max(goal - now.held, 0)
    while now.held + flips <= rules.cards:
        if now.held + flips - give_back_for(rules, now, flips, rules.usual_stop) >= goal:
            break
        flips += 1
    return flips


@step
def most_flips(rules: Rules, now: Moment, goal: int, stops_when_winning: bool) -> int:
    """The most flips worth trying. Only under a clean win may a player flip past the goal."""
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
def flips_begun_by(deadline: float, flip_time: float, most: int) -> int:
    """On the even table: the flips that begin before the deadline, up to `most`."""
    return math.ceil(min(deadline / flip_time - SAME_MOMENT, most))


@step
def flips_counted(rules: Rules, played: Played) -> int:
    return played.landed + played.caught * rules.caught_card_counts


@step
def settle(rules: Rules, now: Moment, goal: int, played: Played) -> Settled:
    """End a turn, in this order: the flips, giving back, the test for a win, the penalty.

    A caught card that counts has landed before the penalty, so it can be an instant win. The
    rival reading, that being caught always forfeits the win, is `win = clean`.
    """
    flips = flips_counted(rules, played)
    turned = now.held - flips if played.forgot else now.held + flips
    given_back = min(give_back_for(rules, now, flips, played.stop), turned)
    after = turned - given_back
    if after >= goal and not (rules.clean_win and played.caught):
        return Settled(after, given_back, 0, MOVER_WINS)
    paid = 0
    if played.caught:
        times = played.caught if rules.penalty_per_hand else 1
        paid = min(times * penalty_for(rules, now, flips, played.stop), after)
    # Cards handed over win the game for the opponent, who has no turn to be caught in.
    if rules.cards - (after - paid) >= goal and (given_back + paid > 0 or turned < now.held):
        return Settled(after - paid, given_back, paid, MOVER_LOSES)
    return Settled(after - paid, given_back, paid, PLAY_ON)


@step
def outcome_of(rules: Rules, now: Moment, played: Played, settled: Settled) -> Outcome:
    """An unwarned stop costs its penalty, and any giving back that the usual stop would not."""
    flips = flips_counted(rules, played)
    unwarned_cards = 0 if played.stop == WARNED else settled.paid
    if settled.given_back and played.stop != WARNED:
        usual = give_back_for(rules, now, flips, rules.usual_stop)
        unwarned_cards += max(settled.given_back - usual, 0)
    return Outcome(
        passed=rules.cards - settled.held,
        flips=flips,
        caught=played.caught > 0,
        paid_penalty=settled.paid > 0,
        ending=settled.ending,
        unwarned_cards=unwarned_cards,
    )


@step
def win_at_spin(rules: Rules, now: Moment) -> Outcome:
    """The outcome of a turn that is won before the coin is spun."""
    return Outcome(rules.cards - now.held, 0, False, False, MOVER_WINS, 0)


def blow_size(cards: int) -> int:
    """The fewest cards whose loss to one stop counts as a blow: 10 of 52, or in proportion."""
    return math.ceil(10 * cards / 52)


def example_turn(
    settings: Settings, now: Moment, landed: int, caught: int, stop: int = WARNED
) -> Settled:
    """How one turn would end, for a worked example."""
    played = Played(landed, int(caught), stop, forgot=False)
    settled: Settled = _example_turn(Rules.of(settings), now, played)
    raise_any_fault()
    return settled


@kernel
def _example_turn(rules: Rules, now: Moment, played: Played) -> Settled:
    return settle(rules, now, goal_in(rules, now.turn), played)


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
