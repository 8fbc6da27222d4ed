"""The rule sheet's examples: for each rule that changed, a turn that the simulator has settled."""

import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

from balancelab.output.kit.wording import is_changed, names_in
from experiments.text.wording import capitalised, listed, plural
from sim.config.formulas import value_of
from sim.config.settings import Settings
from sim.countermand.formulas import NAMES, goal_for
from sim.countermand.rules import MOVER_WINS, PLAY_ON, Moment, Settled, example_turn
from sim.errors import InputError

TURNS = (7, 1, 2, 3, 4, 5, 6, 11, 12, 21, 22, 41)  # to look in, in this order
USUAL_PENALTY = 2


class ExampleTurn(NamedTuple):
    now: Moment
    landed: int  # flips
    caught: int  # hands
    after: Settled


def examples(settings: Settings) -> list[str]:
    makers = [_opening, _hands, _giving_back, _catch, _win, _turn_limit]
    return list(dict.fromkeys(make(settings) for make in makers))


def _opening(settings: Settings) -> str:
    if settings["start"] == settings["cards"] // 2:
        return ""
    other = settings["cards"] - settings["start"]
    return (
        f"You go first, so {plural(settings['start'], 'card')} start your way up, and {other} "
        "your opponent's."
    )


def _hands(settings: Settings) -> str:
    if settings["hands"] == 1 or not names_in(settings["turn_hands"]):
        return ""
    first_with: dict[int, Moment] = {}
    for now in sorted(_moments(settings), key=lambda now: now.turn):
        first_with.setdefault(min(_worked_out(settings, "turn_hands", now), 2), now)
    allowed = {1: "the player flips with one hand", 2: "the player may use both"}
    parts = []
    for hands, now in sorted(first_with.items()):
        facts = [_when(now.turn, "round" in names_in(settings["turn_hands"]))]
        if "held" in names_in(settings["turn_hands"]):
            facts.append(f"holding {plural(now.held, 'card')}")
        if "caught_before" in names_in(settings["turn_hands"]):
            facts.append(f"after {plural(now.caught_before, 'catch')}")
        parts.append(capitalised(f"{', '.join(facts)}, {allowed[hands]}."))
    return " ".join(parts)


def _giving_back(settings: Settings) -> str:
    if settings["give_back"] == 0:
        return ""
    return _first_told(settings, 0, lambda turn: turn.after.given_back > 0)


def _catch(settings: Settings) -> str:
    two = settings["penalty_per"] == "hand" and 1 not in (settings["hands"], settings["turn_hands"])
    hands = 2 if two else 1
    unusual = ""
    if is_changed(settings, "penalty"):
        unusual = _first_told(
            settings, hands, lambda t: t.after.paid not in (0, hands * USUAL_PENALTY)
        )
    return unusual or _first_told(settings, hands, lambda _: True)


def _win(settings: Settings) -> str:
    """Where the goal is not every card, or a catch can forfeit a win."""
    cards = settings["cards"]
    for number in _turns(settings):
        goal = goal_for(settings, number)
        if goal == cards or number < 3 or goal < 2:
            continue
        now = Moment(number, goal - min(max(cards // 10, 1), goal - 1), 0)
        for landed in range(1, cards - now.held + 1):
            if (turn := _played(settings, now, landed, 0)) and turn.after.ending == MOVER_WINS:
                return _told(settings, turn)
    return ""


def _turn_limit(settings: Settings) -> str:
    limit, cards = settings["turn_limit"], settings["cards"]
    most = cards // 2 + 1
    if limit is None or most >= goal_for(settings, limit):
        return ""
    return (
        f"After turn {limit:,} you have {most} cards and your opponent has {cards - most}: you win."
    )


def _first_told(settings: Settings, caught: int, shows: Callable[[ExampleTurn], bool]) -> str:
    """The first ordinary turn that shows a rule."""
    cards = settings["cards"]
    flips = dict.fromkeys(max(round(cards * share), 1) for share in (0.17, 0.1, 0.27, 0.02))
    for now, landed in itertools.product(_moments(settings), flips):
        if now.held + landed + caught > cards or now.held >= goal_for(settings, now.turn):
            continue
        if caught > 1 and _worked_out(settings, "turn_hands", now) < caught:
            continue
        turn = _played(settings, now, landed, caught)
        if turn and turn.after.ending == PLAY_ON and shows(turn):
            return _told(settings, turn)
    return ""


def _turns(settings: Settings) -> list[int]:
    return [turn for turn in TURNS if turn <= (settings["turn_limit"] or turn)]


def _moments(settings: Settings) -> Iterator[Moment]:
    cards = settings["cards"]
    for turn in _turns(settings):
        if turn == 1:
            yield Moment(turn, settings["start"], 0)
            continue
        holdings = dict.fromkeys(max(round(cards * share), 1) for share in (0.42, 0.2, 0.75))
        catches = dict.fromkeys(min(count, (turn - 1) // 2) for count in (2, 0, 5))
        yield from (Moment(turn, *rest) for rest in itertools.product(holdings, catches))


def _played(settings: Settings, now: Moment, landed: int, caught: int) -> ExampleTurn | None:
    try:
        return ExampleTurn(now, landed, caught, example_turn(settings, now, landed, caught))
    except InputError:  # a formula need not work at a moment that play never reaches
        return None


def _worked_out(settings: Settings, key: str, now: Moment) -> int:
    values = {"round": (now.turn + 1) // 2, "cards": settings["cards"], **now._asdict()}
    return value_of(settings[key], **values)


def _when(turn: int, by_round: bool) -> str:
    if turn == 1:
        return "on the very first turn"
    return f"in round {(turn + 1) // 2}" if by_round else f"on turn {turn}"


def _told(settings: Settings, turn: ExampleTurn) -> str:
    """With only those facts that some rule depends on."""
    now, after = turn.now, turn.after
    won = after.ending == MOVER_WINS
    keys = [key for key in NAMES if key != "turn_hands"]
    if not turn.caught:
        keys.remove("penalty")
    if not won:
        keys.remove("win_at")
    if not after.given_back:
        keys.remove("give_back")
    names = frozenset().union(*(names_in(settings[key]) for key in keys))
    facts = [f"you hold {plural(now.held, 'card')}", f"flip {turn.landed}"]
    if turn.caught:
        facts.append("are caught" + (" with both hands" if turn.caught == 2 else " with one more"))
    opening = listed(facts)
    if "caught_before" in names:
        opening = f"after {plural(now.caught_before, 'earlier catch')}, {opening}"
    if names & {"turn", "round"}:
        opening = f"{_when(now.turn, 'turn' not in names)}, {opening}"
    results = []
    if turn.caught and settings["caught_card"] == "counts":
        results.append("finish flipping" if turn.caught == 2 else "finish that flip")
    elif turn.caught:
        results.append("put both cards back" if turn.caught == 2 else "put that card back")
    if after.given_back:
        results.append(f"turn {after.given_back} back")
    if after.paid:
        results.append(f"pay {after.paid:,} as the penalty")
    results.append(f"end with {after.held}")
    story = f"{capitalised(opening)}. You {listed(results)}."
    if won:
        story += f" The goal is {goal_for(settings, now.turn)}, so you win."
    return story
