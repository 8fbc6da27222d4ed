"""A replay in sentences, one step for each turn or round. It reads the JSON of `replay`."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from balancelab.output.serialise import Json
from experiments.core.wording import listed, minutes, plural, spelt
from sim.config.values import UNITS


class Step(NamedTuple):
    heading: str
    events: list[str]
    outcome: list[str]  # how the turn or round came out
    terms: tuple[str, ...] = ()  # what the formulas make of this turn's rules

    @property
    def lines(self) -> list[str]:
        return [*self.terms, *self.events, *self.outcome]


class Telling(NamedTuple):
    """How a game of Countermand is worded: its players' names, by seat, and the unit of length."""

    names: Mapping[str, str] = {}
    unit: str = "cm"

    def who(self, player: str) -> str:
        return self.names.get(player, player)

    def length(self, *sides: float, decimals: int = 0) -> str:
        """From cm: '170 cm', or '48 by 24 in'."""
        size = UNITS["cm"][self.unit]
        return f"{' by '.join(f'{round(side / size, decimals):g}' for side in sides)} {self.unit}"


USUAL = Telling()


def narrate(replay: Json, telling: Telling = USUAL) -> list[Step]:
    """The set-up, each turn or round, and the ending."""
    steps = _countermand(replay, telling) if replay["game"] == "countermand" else _durdle(replay)
    return [*steps, Step(_ending(replay, telling), [], [])]


def _ending(replay: Json, telling: Telling) -> str:
    ending, word = replay["ending"], "turn" if "turns" in replay else "round"
    length = f"{plural(ending['turns'], word)} ({minutes(ending['minutes'])})"
    if ending["winner"]:
        return f"{telling.who(ending['winner'])} wins after {length}."
    if ending["result"] != "unfinished":
        return f"A draw, after {length}."
    if len(replay[f"{word}s"]) < ending["turns"]:
        return f"From here nobody can ever win, so the game is unfinished at the cap of {length}."
    return f"Unfinished at the cap of {length}."


def _durdle(replay: Json) -> Iterator[Step]:
    seats = enumerate(zip(replay["strategies"], replay["lives"], strict=True), 1)
    players = [f"p{n} plays {name}, with {life} life" for n, (name, life) in seats]
    yield Step("The table", players, [])
    for played in replay["rounds"]:
        moves = {move["player"]: move for move in played["moves"]}
        events = [_move(move, moves) for move in moves.values()]
        for name, move in moves.items():
            if healed := move["healed"]:
                change = "gains" if healed > 0 else "loses"
                events.append(f"after the attacks, {name} {change} {abs(healed)} life")
        if played["stalled"]:
            events.append("the table has stalled: everyone loses 1 life")
        lives = (f"{name} {move['life'] or 'is out'}" for name, move in moves.items())
        yield Step(f"Round {played['number']}", events, [f"life: {', '.join(lives)}"])


def _move(move: Json, moves: dict[str, Json]) -> str:
    if not move["target"]:
        return f"{move['player']} plays {spelt(move['move'])}"
    harm = [(move["target"], move["dealt"]), (move["player"], move["suffered"])]
    effects = [f"{who} takes {damage}" for who, damage in harm if damage]
    return (
        f"{move['player']} plays {spelt(move['move'])} at {move['target']} "
        f"({spelt(moves[move['target']]['move'])}): {listed(effects) or 'nothing'}"
    )


def _countermand(replay: Json, telling: Telling) -> Iterator[Step]:
    yield Step("The table", list(_set_up(replay, telling)), [])
    for turn in replay["turns"]:
        heading = f"Turn {turn['number']}, {telling.who(turn['player'])}: {_coin(turn, replay)}"
        events, outcome = list(_events(turn, replay)), list(_outcome(turn, replay, telling))
        yield Step(heading, events, outcome, tuple(_terms(turn, replay["settings"])))


def _set_up(replay: Json, telling: Telling) -> Iterator[str]:
    layout = replay["layout"]
    for seat, (strategy, held) in enumerate(zip(replay["strategies"], replay["held"], strict=True)):
        player = f"{telling.who(f'p{seat + 1}')} plays {strategy}, with {plural(held, 'card')}"
        if layout:
            body = layout["people"][seat]
            player += (
                f"; {telling.length(body['height'])} tall, reach {telling.length(body['reach'])}, "
                f"{body['strong_hand']} hand leads, {body['flip_time']:.2f} s a flip"
            )
        yield player
    if layout:
        yield from _furniture(layout, telling)
        rows: dict[int, str] = {}
        for (row, _), owner in zip(layout["places"], layout["owners"], strict=True):
            rows[row] = f"{rows.get(row, '')} {owner[1]}"
        near = telling.who("p1")
        yield f"who owns each card (row 1 is nearest {near}, and r2c5 is row 2, card 5):"
        yield from (f"row {row + 1}:{owners}" for row, owners in reversed(rows.items()))


def _furniture(layout: Json, telling: Telling) -> Iterator[str]:
    """Unless the cards are simply spread over the whole of it."""
    area, furniture = (layout["width"], layout["depth"]), layout["furniture"]
    if (furniture["width"], furniture["depth"]) != area:
        table = f"a table of {telling.length(furniture['width'], furniture['depth'])}"
        if furniture["shape"] == "round":
            table = f"a round table {telling.length(furniture['width'])} across"
        yield f"the cards cover {telling.length(*area)}, in the middle of {table}"
    if layout["gap"] is not None:
        yield f"the cards lie {telling.length(layout['gap'], decimals=3)} apart"


def _terms(turn: Json, settings: Json) -> Iterator[str]:
    """JSON holds a formula as text."""
    if isinstance(settings["win_at"], str):
        yield f"the goal is {plural(turn['win_at'], 'card')}"
    if isinstance(settings["penalty"], str) and not wins_at_the_spin(turn):
        yield f"the penalty is {plural(turn['penalty'], 'card')}"
    if settings["turn_hands"] != 2 and turn["hands"] == 1:
        yield "one hand only"


def wins_at_the_spin(turn: Json) -> bool:
    return bool(turn["spin"] == 0 and turn["hands"] == 0)


def _coin(turn: Json, replay: Json) -> str:
    if wins_at_the_spin(turn):
        return "already holds enough cards, and need not spin"
    stops = f"the coin stops at {turn['spin']:.2f} s"
    if turn["rattle_from"] is not None:
        return f"{stops}, rattling from {max(turn['rattle_from'], 0):.2f} s"
    if replay["layout"]:
        return f"{stops}, {'a dud' if turn['dud'] else 'abruptly'}"
    return stops


def _events(turn: Json, replay: Json) -> Iterator[str]:
    if stand := turn["stand"]:
        cards = replay["layout"]["cards"]
        nearest = min(range(len(cards)), key=lambda index: math.dist(cards[index], stand))
        yield f"stands by {_card(nearest, replay)} to spin"
    if turn["forgot"]:
        yield "forgets their orientation, and flips their own cards"
    for action in turn["actions"]:
        which = _card(action["card"], replay)
        what = {
            "flips": f"flips {which}",
            "caught": f"is caught with {which}, which {replay['settings']['caught_card']}",
            "lets go": f"has not lifted {which}, and lets go",
            "walks": f"walks round to {which}",
        }[action["what"]]
        if action["hand"]:
            what = f"{action['hand']} hand {what}"
        yield f"{action['start']:.2f} to {min(action['end'], turn['spin']):.2f} s: {what}"


def _outcome(turn: Json, replay: Json, telling: Telling) -> Iterator[str]:
    if given_back := turn["given_back"]:
        yield f"gives back {_cards(given_back, replay)}"
    if turn["paid"]:
        yield f"pays {_cards(turn['paid'], replay)}"
    first, second = turn["held"]
    yield f"cards: {telling.who('p1')} {first}, {telling.who('p2')} {second}"


def _card(index: int | None, replay: Json) -> str:
    if index is None:  # the even table has no places
        return "a card"
    row, column = replay["layout"]["places"][index]
    return f"r{row + 1}c{column + 1}"


def _cards(indices: list[int | None], replay: Json) -> str:
    count = plural(len(indices), "card")
    if not replay["layout"]:
        return count
    return f"{count}: {listed([_card(index, replay) for index in indices])}"
