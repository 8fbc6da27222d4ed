"""A replay's JSON in sentences, one step for each turn or round, and as a scene for each step.

The page's player draws the scenes, and knows none of the rules.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from balancelab.output.serialise import Json
from experiments.core.wording import listed, minutes, plural, spelt
from sim.config.values import UNITS
from sim.countermand.settings import CARD_SIZES, Furniture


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
    steps = (
        _countermand_steps(replay, telling)
        if replay["game"] == "countermand"
        else _durdle_steps(replay)
    )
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


def _durdle_steps(replay: Json) -> Iterator[Step]:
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


def _countermand_steps(replay: Json, telling: Telling) -> Iterator[Step]:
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
    if isinstance(settings["penalty"], str) and not _wins_at_the_spin(turn):
        yield f"the penalty is {plural(turn['penalty'], 'card')}"
    if settings["turn_hands"] != 2 and turn["hands"] == 1:
        yield "one hand only"


def _wins_at_the_spin(turn: Json) -> bool:
    return bool(turn["spin"] == 0 and turn["hands"] == 0)


def _coin(turn: Json, replay: Json) -> str:
    if _wins_at_the_spin(turn):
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


EVEN_ROW = 13  # cards in a row of the even table's picture
LASTING = ("owners", "held", "standing", "lives")  # what the ending keeps of the last scene


def film(replay: Json, most_lines: int | None = None, telling: Telling = USUAL) -> Json:
    """The fixed `stage`, and a scene for each step of the narration.

    Every scene stands alone, so the middle of a game that is too long can be left out.
    """
    states: list[Json]
    if replay["game"] == "countermand":
        stage, states = _table(replay), list(_countermand_scenes(replay))
        stage["names"] = [telling.who("p1"), telling.who("p2")]
        stage["badges"] = list(map(_badge, stage["names"]))
    else:
        stage, states = {"lives": list(map(int, replay["lives"]))}, list(_durdle_scenes(replay))
    states.append({key: value for key, value in states[-1].items() if key in LASTING})
    scenes = []
    for step, state in zip(narrate(replay, telling), states, strict=True):
        outcome = [*step.terms, *step.outcome]
        scenes.append({"heading": step.heading, "lines": step.events, "outcome": outcome, **state})
    kept = _shortened(scenes, most_lines) if most_lines else scenes
    return {"game": replay["game"], "stage": stage, "scenes": kept}


def _badge(name: str) -> str:
    """As much of a name as fits on a player in the picture: 'Sam', or 'P1' for 'Player 1'."""
    words = name.split()
    return name[:3] if len(words) == 1 else words[0][0] + words[-1][0]


def _shortened(scenes: list[Json], most_lines: int) -> list[Json]:
    """The opening, the last turn and the ending."""
    lengths = accumulate(len(scene["lines"]) + len(scene["outcome"]) + 1 for scene in scenes)
    opening = max(sum(length <= most_lines for length in lengths), 2)
    left_out = len(scenes) - opening - 2
    if left_out <= 1:
        return scenes
    gap = {
        "heading": f"{left_out:,} steps are left out here, to keep this page small",
        "lines": ["`balancelab replay` tells them all in a terminal."],
        "outcome": [],
    }
    return [*scenes[:opening], scenes[-3] | gap, *scenes[-2:]]


def _table(replay: Json) -> Json:
    """In cm from the corner of the play area. A spot is a place on the edge and its way out."""
    layout = replay["layout"] or _plain_rows(sum(replay["held"]))
    furniture = Furniture(**layout["furniture"])
    return {
        "size": _rounded([layout["width"], layout["depth"]]),
        "furniture": _rounded([furniture.width, furniture.depth]),
        "round": furniture.shape == "round",
        "card": _rounded(layout["card_size"]),
        "cards": list(map(_rounded, layout["cards"])),
        "places": [[int(row), int(column)] for row, column in layout["places"]],
        "seats": [_spot(layout, seat) for seat in layout["seats"]],
    }


def _plain_rows(count: int) -> Json:
    """A layout for the even table, which has no places."""
    if not 0 < count < 1000:
        raise ValueError("not a number of cards")
    across = EVEN_ROW if count <= 8 * EVEN_ROW else 2 * EVEN_ROW
    width, depth = 8 * across, 11 * math.ceil(count / across)
    return {
        "width": width,
        "depth": depth,
        "furniture": {"shape": "rectangle", "width": width, "depth": depth},
        "card_size": CARD_SIZES["poker"],
        "cards": [[8 * (n % across) + 4, 11 * (n // across) + 5.5] for n in range(count)],
        "places": [],
        "seats": [[width / 2, 0], [width / 2, depth]],
    }


def _spot(layout: Json, place: Sequence[float]) -> list[float]:
    x, y = place
    way_out = Furniture(**layout["furniture"]).outward(
        x - layout["width"] / 2, y - layout["depth"] / 2
    )
    return _rounded([x, y, *way_out])


def _countermand_scenes(replay: Json) -> Iterator[Json]:
    """Who owns each card at the start and after each turn, with what happened in it."""
    layout, counts = replay["layout"], replay["settings"]["caught_card"] == "counts"
    owners = [owner[1] for owner in layout["owners"]] if layout else []
    standing: dict[str, list[float]] = {}  # where those who are free to stand last spun from

    def position(held: list[int]) -> Json:
        shown = "".join(owners) if layout else "1" * held[0] + "2" * held[1]
        return {"owners": shown, "held": list(map(int, held)), "standing": dict(standing)}

    yield position(replay["held"])
    for turn in replay["turns"]:
        actions, given_back = turn["actions"], turn["given_back"]
        landed = ("flips", "caught") if counts else ("flips",)
        turned = [action["card"] for action in actions if action["what"] in landed]
        if layout:
            for card in turned + given_back + turn["paid"]:
                owners[card] = "2" if owners[card] == "1" else "1"
        if turn["stand"]:
            standing[turn["player"]] = _spot(layout, turn["stand"])
        scene = position(turn["held"]) | {"mover": int(turn["player"][1:])}
        if _wins_at_the_spin(turn):
            yield scene
            continue
        rattle = turn["rattle_from"]
        yield scene | {
            "spin": round(turn["spin"], 2),
            "rattle": None if rattle is None else round(max(rattle, 0), 2),
            "actions": [
                [a["what"], a["card"], a["hand"], *_rounded([a["start"], a["end"]])]
                for a in actions
            ],
            "walks": [_spot(layout, action["to"]) for action in actions if action.get("to")],
            "givenBack": given_back,
            "paid": turn["paid"],
        }


def _durdle_scenes(replay: Json) -> Iterator[Json]:
    lives = list(map(int, replay["lives"]))
    yield {"lives": lives}
    for played in replay["rounds"]:
        lives = list(lives)  # each scene keeps its own
        moves, taken = [], _damage_taken(played)
        for move in played["moves"]:
            seat = int(move["player"][1:]) - 1
            target = int(move["target"][1:]) - 1 if move["target"] else None
            lives[seat] = int(move["life"])
            moves.append([seat, move["move"], target, taken[move["player"]], move["healed"]])
        yield {"lives": lives, "moves": moves}


def _damage_taken(played: Json) -> Counter[str]:
    """By each player in a round. It may be more than the life that they had left."""
    taken: Counter[str] = Counter()
    for move in played["moves"]:
        taken[move["player"]] += int(move["suffered"])
        if move["target"]:
            taken[move["target"]] += int(move["dealt"])
        if played["stalled"]:
            taken[move["player"]] += 1
    return taken


def _rounded(numbers: Sequence[float]) -> list[float]:
    return [round(number, 2) for number in numbers]
