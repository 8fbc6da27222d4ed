"""A replay as scenes for the page's player, which draws them and knows none of the rules."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate

from balancelab.output.narration import USUAL, Telling, narrate, wins_at_the_spin
from balancelab.output.serialise import Json
from sim.countermand.furniture import Furniture
from sim.countermand.settings import CARD_SIZES

EVEN_ROW = 13  # cards in a row of the even table's picture
LASTING = ("owners", "held", "standing", "lives")  # what the ending keeps of the last scene


def film(replay: Json, most_lines: int | None = None, telling: Telling = USUAL) -> Json:
    """The fixed `stage`, and a scene for each step of the narration.

    Every scene stands alone, so the middle of a game that is too long can be left out.
    """
    states: list[Json]
    if replay["game"] == "countermand":
        stage, states = _table(replay), list(_countermand(replay))
        stage["names"] = [telling.who("p1"), telling.who("p2")]
        stage["badges"] = list(map(_badge, stage["names"]))
    else:
        stage, states = {"lives": list(map(int, replay["lives"]))}, list(_durdle(replay))
    states.append({key: value for key, value in states[-1].items() if key in LASTING})
    scenes = [
        {
            "heading": step.heading,
            "lines": step.events,
            "outcome": [*step.terms, *step.outcome],
            **state,
        }
        for step, state in zip(narrate(replay, telling), states, strict=True)
    ]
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


def _countermand(replay: Json) -> Iterator[Json]:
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
        if wins_at_the_spin(turn):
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


def _durdle(replay: Json) -> Iterator[Json]:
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
