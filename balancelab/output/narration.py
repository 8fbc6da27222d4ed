"""A replay in sentences, one step for each turn or round. It reads the JSON of `replay`."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from balancelab.output.serialise import Json
from experiments.core.wording import listed, minutes, plural, spelt


class Step(NamedTuple):
    heading: str
    events: list[str]
    outcome: list[str]  # how the turn or round came out
    terms: tuple[str, ...] = ()  # what the formulas make of this turn's rules

    @property
    def lines(self) -> list[str]:
        return [*self.terms, *self.events, *self.outcome]


def narrate(replay: Json) -> list[Step]:
    """The set-up, each turn or round, and the ending."""
    steps = _countermand(replay) if replay["game"] == "countermand" else _durdle(replay)
    return [*steps, Step(_ending(replay), [], [])]


def _ending(replay: Json) -> str:
    ending, word = replay["ending"], "turn" if "turns" in replay else "round"
    length = f"{plural(ending['turns'], word)} ({minutes(ending['minutes'])})"
    if ending["winner"]:
        return f"{ending['winner']} wins after {length}."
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


def _countermand(replay: Json) -> Iterator[Step]:
    yield Step("The table", list(_set_up(replay)), [])
    for turn in replay["turns"]:
        heading = f"Turn {turn['number']}, {turn['player']}: {_coin(turn, replay)}"
        events, outcome = list(_events(turn, replay)), list(_outcome(turn, replay))
        yield Step(heading, events, outcome, tuple(_terms(turn, replay["settings"])))


def _set_up(replay: Json) -> Iterator[str]:
    layout = replay["layout"]
    for seat, (strategy, held) in enumerate(zip(replay["strategies"], replay["held"], strict=True)):
        player = f"p{seat + 1} plays {strategy}, with {plural(held, 'card')}"
        if layout:
            player += (
                "; {height:.0f} cm tall, reach {reach:.0f} cm, {strong_hand} hand leads, "
                "{flip_time:.2f} s a flip"
            ).format(**layout["people"][seat])
        yield player
    if layout:
        yield from _furniture(layout)
        rows: dict[int, str] = {}
        for (row, _), owner in zip(layout["places"], layout["owners"], strict=True):
            rows[row] = f"{rows.get(row, '')} {owner[1]}"
        yield "who owns each card (row 1 is nearest p1, and r2c5 is row 2, card 5):"
        yield from (f"row {row + 1}:{owners}" for row, owners in reversed(rows.items()))


def _furniture(layout: Json) -> Iterator[str]:
    """Unless the cards are simply spread over the whole of it."""
    area, furniture = (layout["width"], layout["depth"]), layout["furniture"]
    if (furniture["width"], furniture["depth"]) != area:
        table = "a table of {width:.0f} by {depth:.0f} cm".format(**furniture)
        if furniture["shape"] == "round":
            table = f"a round table {furniture['width']:.0f} cm across"
        yield f"the cards cover {area[0]:.0f} by {area[1]:.0f} cm, in the middle of {table}"
    if layout["gap"] is not None:
        yield f"the cards lie {layout['gap']:g} cm apart"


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


def _outcome(turn: Json, replay: Json) -> Iterator[str]:
    if given_back := turn["given_back"]:
        yield f"gives back {_cards(given_back, replay)}"
    if turn["paid"]:
        yield f"pays {_cards(turn['paid'], replay)}"
    yield "cards: p1 {}, p2 {}".format(*turn["held"])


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
