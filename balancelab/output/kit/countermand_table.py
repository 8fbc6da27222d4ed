"""Countermand's markers, table plans, set layouts and handicaps."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray
from reportlab.platypus import KeepTogether, Spacer

from balancelab.output.kit.aids import track_story
from balancelab.output.kit.names import Names, player_name, who
from balancelab.output.kit.paper import (
    BOLD,
    CUT,
    INK,
    MUTED,
    NAVY,
    PALE,
    RULE,
    WHITE,
    WIDTH,
    Pen,
    Sketch,
    Story,
    table,
    text,
)
from experiments.core.wording import capitalised, listed
from experiments.countermand.handicaps import Handicap
from experiments.countermand.layouts import SetLayout
from sim.config.settings import Settings
from sim.countermand.geometry import Geometry, cannot_win, is_standing, out_of_reach

MARKER_HEIGHT = 70  # mm
HEART = "#b3261e"


def markers(settings: Settings, names: Names) -> Story:
    how = (
        "Cut along the dashes, fold along the solid line with the print outside, and glue. "
        "Keep your marker near you, away from the cards, with your side showing."
    )
    story = [text(how)]
    for seat in (0, 1):
        marker = partial(_marker, owner=player_name(names, seat))
        story += [Spacer(0, 10), Sketch(MARKER_HEIGHT, marker)]
    return story + track_story(settings)


def _playing_card(pen: Pen, x: float, y: float, size: tuple[float, float], face_up: bool) -> None:
    """Centred on x and y."""
    wide, tall = size
    fill = WHITE if face_up else NAVY
    pen.box(x - wide / 2, y - tall / 2, wide, tall, wide / 10, fill=fill, edge=NAVY)
    if face_up:
        pen.text(x, y, "♥", 1.7 * wide, colour=HEART)
    else:
        pen.box(x - 0.38 * wide, y - tall / 2 + 0.12 * wide, 0.76 * wide, tall - 0.24 * wide,
                edge=WHITE, weight=wide / 25)  # fmt: skip


def _marker(pen: Pen, owner: str) -> None:
    half = WIDTH / 2
    for left, face_up in ((0, True), (half, False)):
        side, other = ("UP", "down") if face_up else ("DOWN", "up")
        pen.box(left + 4, 4, half - 8, MARKER_HEIGHT - 8, 3, edge=NAVY, weight=1 if face_up else 5)
        pen.text(left + half / 2, 12, owner, 11, font=BOLD, room=half - 16)
        _playing_card(pen, left + 23, 36, (24, 33), face_up)
        pen.text(left + 40, 25, "My cards are", 10, colour=MUTED, align=0)
        pen.text(left + 40, 35, "FACE", 25, font=BOLD, colour=NAVY, align=0)
        pen.text(left + 40, 45, side, 25, font=BOLD, colour=NAVY, align=0)
        pen.text(left + half / 2, 59, f"I flip the cards that lie face {other}.", 9, colour=INK)
    pen.box(0, 0, WIDTH, MARKER_HEIGHT, edge=RULE, dashes=CUT)
    pen.line(half, 0, half, MARKER_HEIGHT, edge=RULE)


SIDE_ROOM, SEAT_ROOM = 36, 8  # mm round the furniture
DEEPER_IF_ROUND = 1.5  # since the cards cover so little of it


def table_plan(
    settings: Settings, face_up: NDArray[np.bool_], names: Names, depth: float, own: bool = False
) -> Sketch:
    """The furniture is drawn about `depth` mm deep. `own` shows each player's own mobility."""
    geometry = Geometry.of(settings)
    furniture, middle = geometry.furniture, np.array([geometry.width, geometry.depth]) / 2
    if furniture.shape == "round":
        depth *= DEEPER_IF_ROUND
    zoom = min((WIDTH - 2 * SIDE_ROOM) / furniture.width, depth / furniture.depth)
    width, depth = furniture.width * zoom, furniture.depth * zoom
    wide, tall = (side * zoom for side in geometry.card_size)
    people = settings if own else settings.for_all({"mobility": settings["mobility"]})
    standing = [is_standing(people, seat) for seat in (0, 1)]

    def on_paper(points: NDArray[np.float64]) -> list[list[float]]:
        places: list[list[float]] = ((points - middle) * (zoom, -zoom)).tolist()
        return places

    def outside(x: float, y: float, by: float) -> tuple[float, float]:
        outward_x, outward_y = furniture.outward(x / zoom, -y / zoom)
        return x + by * outward_x, y - by * outward_y

    def draw(pen: Pen) -> None:
        pen = pen.moved(WIDTH / 2, SEAT_ROOM + depth / 2)
        if furniture.shape == "round":
            pen.disc(0, 0, width / 2, fill=PALE, edge=RULE)
        else:
            pen.box(-width / 2, -depth / 2, width, depth, fill=PALE, edge=RULE)
        for (x, y), is_up in zip(on_paper(geometry.cards), face_up, strict=True):
            _playing_card(pen, x, y, (wide, tall), is_up)
        if any(standing):
            for x, y in on_paper(geometry.stands):
                pen.disc(*outside(x, y, 1.6), 0.6, fill=MUTED)
        for seat, (x, y) in enumerate(on_paper(geometry.seats)):
            if not standing[seat]:
                to_left = geometry.seating == "beside" and seat == 0
                _seat(pen.moved(*outside(x, y, 4.5)), seat, who(names, seat), to_left)

    return Sketch(depth + 2 * SEAT_ROOM, draw)


def first_players_cards(settings: Settings) -> NDArray[np.bool_]:
    """With the first player in seat 1. A shuffle is always shown by the same example."""
    if settings["table.layout"] == "shuffled":
        return np.random.default_rng(0).permutation(settings["cards"]) < settings["start"]
    return Geometry.of(settings).owners(first=0) == 0


def _seat(pen: Pen, seat: int, name: str, name_to_left: bool) -> None:
    pen.disc(0, 0, 2.9, fill=NAVY)
    pen.text(0, 0, str(seat + 1), 9, font=BOLD, colour=WHITE)
    x, align = (-4.5, 1) if name_to_left else (4.5, 0)
    pen.text(x, 0, name, 8, align=align, room=SIDE_ROOM - 10)


def own_table(settings: Settings, names: Names) -> Story:
    geometry = Geometry.of(settings)
    furniture = geometry.furniture
    size = f"{_length(furniture.width)} by {_length(furniture.depth)}"
    if furniture.shape == "round":
        size = f"round, {_length(furniture.width)} across"
    rows = [
        ["Part", "In the settings"],
        ["The table", size],
        ["The cards cover", f"{_length(geometry.width)} by {_length(geometry.depth)}"],
    ]
    if geometry.gap is not None:
        rows.append(["Between cards", _length(geometry.gap)])
    beyond = {player.seat: len(player.cards) for player in out_of_reach(settings)}
    for seat in (0, 1):
        place = "stands at any dot" if is_standing(settings, seat) else "spins from the seat"
        if settings.of(seat, "mobility") == "seated":
            place = "stays seated"
        facts = [f"{_length(settings.of(seat, 'height'))} tall", place]
        if reach := settings.of(seat, "reach"):  # people who are drawn at random have none
            facts.insert(1, f"reaches {_length(reach)}")
        if settings.of(seat, "hands") == 1:
            facts.append("uses one hand")
        if seat in beyond:
            facts.append(f"cannot reach {beyond[seat]} of the cards")
        rows.append([who(names, seat), ", ".join(facts)])
    warning = cannot_win(settings)
    return [
        *([text(warning, "lead")] if warning else []),
        text("This is the table in your settings. It is for your playtests, not for buyers."),
        table_plan(settings, first_players_cards(settings), names, depth=70, own=True),
        table(rows, [1, 3]),
    ]


def _length(cm: float) -> str:
    return f"{round(cm, 1):g} cm ({round(cm / 2.54, 1):g} in)"


FURNITURE = ("furniture.shape", "furniture.width", "furniture.depth")
TITLES = {
    "checker": "Chessboard",
    "rows": "Stripes across",
    "columns": "Stripes along",
    "near": "Home halves",
    "far": "Far halves",
}


def set_layouts(layouts: Sequence[SetLayout], names: Names) -> Story:
    story = [
        text(
            "To save deciding which card goes where, pick one of these. Each plays about as "
            "fairly and as quickly as the layout in the rules.",
            "lead",
        ),
        text("The first player's cards are drawn face up. All the other rules stay as they are."),
    ]
    for layout in layouts:
        # Without the furniture round it, the pattern is large enough to copy.
        settings = layout.settings.changed({}, forget=FURNITURE)
        plan = table_plan(settings, first_players_cards(settings), names, depth=36)
        story.append(
            KeepTogether([text(TITLES[layout.name], "heading"), text(layout.sentence), plan])
        )
    return story


SHORTER = {10: "a hand's width", 20: "two hands' widths or more"}
NOT_NEEDED = "Just toss for who goes first: the game is already even."
NEAREST = "This comes closest, though the game may not be quite even:"
NOT_FOUND = "Nothing that was tried evens the game. Lay the cards where you can reach them all."
ALIKE = "You two are evenly matched as far as we know. If not, use the table above."


def handicap_table(
    handicaps: Sequence[Handicap], pair: Handicap | None, pair_names: Sequence[str]
) -> Story:
    """With `pair_names`, it ends with the designer's own two. `pair` is None if they are alike."""
    story = [
        text("To give both of you an even game, find the row that fits you best.", "lead"),
        text(
            "To compare your reach, sit side by side and each stretch an arm across the table. "
            "Toss the coin for who goes first, unless your row says who does. Where your row and "
            "the rules differ, follow your row. Every third turn means that player's own third, "
            "sixth and ninth turns, and so on."
        ),
    ]
    rows = [["If you", "Play like this"]]
    for case in handicaps:
        first, *others = _ways(case)
        rows += [[_in_players_words(case), first], *(["", other] for other in others)]
    story.append(table(rows, [2, 5]))
    if pair_names:
        ways = _ways(pair) if pair else [ALIKE]
        story += [text(" against ".join(pair_names), "heading"), *map(text, ways)]
    return story


def _ways(case: Handicap) -> list[str]:
    if not case.needed:
        return [NOT_NEEDED]
    if not case.offered:
        return [f"{NEAREST} {case.nearest.sentence}" if case.nearest else NOT_FOUND]
    first, *others = (remedy.sentence for remedy in case.offered)
    return [first, *(f"Or: {other}" for other in others)]


def _in_players_words(case: Handicap) -> str:
    traits = []
    if case.seated:
        traits.append("play seated")
    if case.hands == 1:
        traits.append("flip with one hand")
    if case.shorter_by:
        traits.append(f"reach less far, by {SHORTER[round(case.shorter_by)]}")
    return capitalised(listed(traits))
