"""A replay in sentences, one step for each turn or round. It reads the JSON of `replay`."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from experiments.text.wording import listed, minutes, plural, spelt

Json = dict[str, Any]


class Step(NamedTuple):
    heading: str
    lines: list[str]


def narrate(replay: Json) -> list[Step]:
    """The set-up, each turn or round, and the ending."""
    steps = _countermand(replay) if replay["game"] == "countermand" else _durdle(replay)
    return [*steps, Step(_ending(replay), [])]


def _ending(replay: Json) -> str:
    ending, word = replay["ending"], "turn" if "turns" in replay else "round"
    length = f"{plural(ending['turns'], word)} ({minutes(ending['minutes'])})"
    if ending["result"] != "unfinished":
        return (
            f"{ending['winner']} wins after {length}."
            if ending["winner"]
            else f"A draw, after {length}."
        )
    if len(replay[f"{word}s"]) < ending["turns"]:
        return f"From here nobody can ever win, so the game is unfinished at the cap of {length}."
    return f"Unfinished at the cap of {length}."


def _durdle(replay: Json) -> Iterator[Step]:
    seats = enumerate(zip(replay["strategies"], replay["lives"], strict=True), 1)
    yield Step("The table", [f"p{n} plays {name}, with {life} life" for n, (name, life) in seats])
    for played in replay["rounds"]:
        moves = {move["player"]: move for move in played["moves"]}
        lines = [_move(move, moves) for move in moves.values()]
        lines += ["the table has stalled: everyone loses 1 life"] * played["stalled"]
        lives = (f"{name} {move['life'] or 'is out'}" for name, move in moves.items())
        yield Step(f"Round {played['number']}", [*lines, f"life: {', '.join(lives)}"])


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
    layout = replay["layout"]
    lines = []
    for seat, (strategy, held) in enumerate(zip(replay["strategies"], replay["held"], strict=True)):
        lines.append(f"p{seat + 1} plays {strategy}, with {plural(held, 'card')}")
        if layout:
            lines[-1] += (
                "; {height:.0f} cm tall, reach {reach:.0f} cm, {strong_hand} hand leads, "
                "{flip_time:.2f} s a flip"
            ).format(**layout["people"][seat])
    if layout:
        rows: dict[int, str] = {}
        for (row, _), owner in zip(layout["places"], layout["owners"], strict=True):
            rows[row] = f"{rows.get(row, '')} {owner[1]}"
        lines.append("who owns each card (row 1 is nearest p1, and r2c5 is row 2, card 5):")
        lines += [f"row {row + 1}:{owners}" for row, owners in reversed(rows.items())]
    yield Step("The table", lines)
    for turn in replay["turns"]:
        yield _turn(turn, layout, replay["settings"]["caught_card"])


def _turn(turn: Json, layout: Json | None, caught_card: str) -> Step:
    def card(index: int | None) -> str:
        if layout is None or index is None:
            return "a card"
        row, column = layout["places"][index]
        return f"r{row + 1}c{column + 1}"

    coin = f"the coin stops at {turn['spin']:.2f} s"
    if turn["rattle_from"] is not None:
        coin += f", rattling from {max(turn['rattle_from'], 0):.2f} s"
    elif layout:
        coin += ", a dud" if turn["dud"] else ", abruptly"
    lines = ["forgets their orientation, and flips their own cards"] * turn["forgot"]
    for action in turn["actions"]:
        which, hand = card(action["card"]), f"{action['hand']} hand " * bool(action["hand"])
        what = {
            "flips": f"flips {which}",
            "caught": f"is caught with {which}, which {caught_card}",
            "lets go": f"has not lifted {which}, and lets go",
            "walks": f"walks round to {which}",
        }[action["what"]]
        lines.append(
            f"{action['start']:.2f} to {min(action['end'], turn['spin']):.2f} s: {hand}{what}"
        )
    if turn["paid"]:
        cards = listed([card(index) for index in turn["paid"]]) if layout else ""
        lines.append(f"pays {plural(len(turn['paid']), 'card')}{': ' * bool(cards)}{cards}")
    lines.append("cards: p1 {}, p2 {}".format(*turn["held"]))
    return Step(f"Turn {turn['number']}, {turn['player']}: {coin}", lines)
