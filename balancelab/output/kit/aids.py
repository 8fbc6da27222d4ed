"""Play aids: tracks for whatever a rule makes players count, and then each game's own.

Quick & Durdle has life trackers and a crib. Countermand has markers, plans of the table, set
layouts and handicaps.
"""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from reportlab.platypus import KeepTogether, Spacer

from balancelab.output.kit import MOST_SEATS, Names, player_name, who
from balancelab.output.kit.paper import (
    BOLD,
    CUT,
    GREEN,
    INK,
    MUTED,
    NAVY,
    ORANGE,
    PALE,
    RULE,
    WHITE,
    WIDTH,
    Pen,
    Sketch,
    Story,
    one_page,
    table,
    text,
)
from experiments.core.wording import capitalised, in_100, listed, spelt
from experiments.countermand.handicaps import Handicap
from experiments.countermand.layouts import SetLayout
from sim.config.phrases import Results, names_in
from sim.config.settings import Settings
from sim.countermand.geometry import Geometry, cannot_win, is_standing, out_of_reach
from sim.durdle.settings import starting_lives
from sim.durdle.solvers.duel_analysis import Die
from sim.durdle.text import results

IN_A_ROW = 13  # boxes, of a track or a life tracker
MOST_BOXES, BOX_DEPTH = 104, 15
# What a box says under the rule's result, where one count alone decides that.
CAPTIONS = {"win_at": "to win", "penalty": "if caught", "give_back": "to turn back"}
CAPTIONS |= {"turn_hands": "hands", "heal": "life"}


class Box(NamedTuple):
    name: str
    number: str
    caption: str = ""


class Track(NamedTuple):
    how: str
    boxes: list[Box]


def tracks(settings: Settings) -> list[Track]:
    found = []
    if rounds := round_boxes(settings):
        found.append(
            Track("Put a counter on the first box, and move it on after each round.", rounds)
        )
    if catches := _boxes(settings, "caught_before", "{} so far"):
        how = "Put a counter each on the first box. Move yours on each time that you get caught."
        found.append(Track(how, catches))
    if "stall_rounds" in settings.game.declared and (settings["stall_rounds"] or 0) > 1:
        last = settings["stall_rounds"]
        counts = range(min(last, MOST_BOXES) + 1)
        boxes = [Box("Quiet", str(n), "all lose 1" if n == last else "") for n in counts]
        how = (
            "Put a counter on 0, and move it on after each round in which nobody is hurt. It goes "
            "back to 0 whenever anyone loses life."
        )
        found.append(Track(how, boxes))
    return found


def round_boxes(settings: Settings) -> list[Box]:
    limit = settings["turn_limit"] if "turn_limit" in settings.game.declared else None
    return _boxes(settings, "round", "Round {}", limit and math.ceil(limit / 2))


def _boxes(settings: Settings, count: str, label: str, limit: int | None = None) -> list[Box]:
    """Up to the `limit`, or else as far as any rule changes with the count."""
    rules: dict[str, Results] = {}
    for key in CAPTIONS:
        if key in settings.game.declared and names_in(settings[key]):
            found = settings.game.text.results(settings, key)
            if count in (found.changes if found.cases else found.axes):
                rules[key] = found
    ends = [
        found.changes[count][-1] if found.cases and found.settles else math.inf
        for found in rules.values()
    ]
    first, end = int(count == "round"), max(ends, default=0)
    if not limit and (not rules or (first and end == 2)):  # nobody loses track of the first round
        return []
    last = limit or (first + 2 * IN_A_ROW - 1 if end == math.inf else int(end))
    boxes = []
    for number in range(first, min(last, MOST_BOXES) + 1):
        counted = f"{number}+" if number == end and not limit else str(number)
        box = _box(rules, count, number, label.format(counted)) or Box(label.format(""), counted)
        boxes.append(box._replace(name="Last round") if number == limit else box)
    return boxes


def _box(rules: dict[str, Results], count: str, number: int, name: str) -> Box | None:
    """Where a round's two turns differ, the first player's result stands first."""
    for key, found in rules.items():
        results = dict.fromkeys(str(n) for case, n in found.cases if case[count] == number)
        if results and set(found.changes) <= {count, "second"}:
            return Box(name, "/".join(results), CAPTIONS[key])
    return None


def track_story(settings: Settings) -> Story:
    story: Story = []
    for how, boxes in tracks(settings):
        depth = BOX_DEPTH * math.ceil(len(boxes) / IN_A_ROW)
        drawing = Sketch(depth, partial(_draw_track, boxes=boxes))
        story.append(KeepTogether([Spacer(0, 10), text(how), drawing]))
    return story


def _draw_track(pen: Pen, boxes: list[Box]) -> None:
    step = WIDTH / IN_A_ROW
    for place, (name, number, caption) in enumerate(boxes):
        row, column = divmod(place, IN_A_ROW)
        box = pen.moved((column + 0.5) * step, row * BOX_DEPTH)
        box.box(0.4 - step / 2, 0.4, step - 0.8, BOX_DEPTH - 0.8, 1.5, fill=PALE)
        box.text(0, 3, name, 6.5, colour=MUTED, room=step - 2)
        box.text(0, 7.8, number, 13, font=BOLD, colour=NAVY, room=step - 2)
        box.text(0, 12, caption, 6, colour=MUTED, room=step - 2)


FEWEST_STRIPS = 8
MOST_COUNTED = 3 * IN_A_ROW - 1  # more life than this gets a track for each digit
ROW = 14  # mm

Row = list[tuple[str, bool]]  # each box's text, and whether the marker starts there


def life_trackers(settings: Settings, names: Names) -> Story:
    seats = range(min(max(settings.players, FEWEST_STRIPS), MOST_SEATS))
    starts = [possible_lives(settings, seat) for seat in seats]
    start = "the dark box" if max(map(len, starts)) == 1 else "your starting life"
    how = f"Cut out a strip each. Put a coin on {start}, and move it as your life changes."
    if max(map(max, starts)) > MOST_COUNTED:
        how += " On a strip of units, tens and so on, use a coin for each row and add them up."
    story = [text(how)]
    for seat, lives in enumerate(starts):
        rows = life_rows(max(lives), marked=len(lives) == 1)
        owner = player_name(names, seat)
        story.append(Sketch(12 + ROW * len(rows), partial(_strip, owner=owner, rows=rows)))
    return story + track_story(settings)


def possible_lives(settings: Settings, seat: int) -> set[int]:
    """A seat's starting life at this table, and at any other that the trackers could serve."""
    cases = results(settings, f"p{seat + 1}.life").cases
    lives = {life for case, life in cases if case.get("players", 2) <= MOST_SEATS}
    return lives | {settings.of(seat, "life")}


def life_rows(life: int, marked: bool = True) -> list[Row]:
    """The rows of a strip that counts down from `life`."""
    if life > MOST_COUNTED:
        return [
            [(f"{n * 10**power:,}", marked and n == life // 10**power % 10) for n in range(10)]
            for power in reversed(range(len(str(life))))
        ]
    boxes = [(str(left or "out"), marked and left == life) for left in range(life, -1, -1)]
    in_a_row = math.ceil(len(boxes) / math.ceil(len(boxes) / IN_A_ROW))
    return [boxes[start : start + in_a_row] for start in range(0, len(boxes), in_a_row)]


def _strip(pen: Pen, owner: str, rows: list[Row]) -> None:
    pen.box(0, 0, WIDTH, 12 + ROW * len(rows), edge=RULE, dashes=CUT)
    pen.text(5, 5, owner, 10, font=BOLD, align=0, room=150)
    pen.text(WIDTH - 5, 5, "LIFE", 8, font=BOLD, colour=MUTED, align=1)
    step = min((WIDTH - 8) / len(rows[0]), 20)
    for row, boxes in enumerate(rows):
        for place, (number, start) in enumerate(boxes):
            x, y = 4 + place * step, 9 + row * ROW
            pen.box(x + 0.6, y, step - 1.2, ROW - 1.2, 1.5, fill=NAVY if start else PALE)
            ink = WHITE if start else NAVY
            pen.text(x + step / 2, y + 6.4, number, 14, font=BOLD, colour=ink, room=step - 4)


DIE_HEIGHT = 52  # mm
LOOKS = {"Q": (ORANGE, ORANGE, WHITE), "D": (GREEN, WHITE, GREEN)}  # edge, fill and ink
# The pips of each face, on a grid of three by three.
PIPS = ((4,), (2, 6), (2, 4, 6), (0, 2, 6, 8), (0, 2, 4, 6, 8), (0, 2, 3, 5, 6, 8))


def crib(advice: Mapping[int, list[str]], duel: Settings, die: Die | None) -> Story:
    """`advice` has the sentences for each number of players."""
    story = [
        text("How to play well, in a few rules of thumb.", "lead"),
        text("Go by the nearest number of players. Above all, do not fall into a pattern."),
    ]
    for players, sentences in advice.items():
        story.append(text(f"{players:,} players", "heading"))
        story += [text(sentence, "point") for sentence in sentences]
    if die:
        story += [text("Or let a die play a duel", "heading"), *_die(duel, die)]
    return one_page(story)


def _die(duel: Settings, die: Die) -> Story:
    lives = starting_lives(duel)
    title = f"One die, for a duel at {lives[0]} life"
    if lives[0] != lives[1]:
        title += f", against {lives[1]}"
    how = "Roll in secret each round, and play what the die says."
    if duel["no_repeat"]:
        how += " If that repeats your last move, roll again."
    worth = (
        f"{'No die does better' if die.proven else 'This is the best die found'}. Against a "
        f"perfect opponent who knows your die, you win {in_100(die.wins, 'duel')}. A draw counts "
        "as half a win."
    )
    return [
        text(worth),
        Sketch(DIE_HEIGHT, partial(_die_strip, title=title, how=how, faces=die.faces)),
    ]


def _die_strip(pen: Pen, title: str, how: str, faces: tuple[str, ...]) -> None:
    pen.box(0, 0, WIDTH, DIE_HEIGHT, edge=RULE, dashes=CUT)
    pen.text(WIDTH / 2, 7, title, 11, font=BOLD)
    step = (WIDTH - 8) / len(faces)
    for place, (move, pips) in enumerate(zip(faces, PIPS, strict=True)):
        x = 4 + (place + 0.5) * step
        pen.box(x - 8, 14, 16, 16, 2.5, edge=INK, weight=1.2)
        for pip in pips:
            pen.disc(x + 4.3 * (pip % 3 - 1), 22 + 4.3 * (pip // 3 - 1), 1.5, fill=INK)
        colour, fill, ink = LOOKS[move[0]]
        pen.box(x - 12.5, 33, 25, 8, 4, fill=fill, edge=colour, weight=1.2)
        pen.text(x, 37, spelt(move), 11, font=BOLD, colour=ink, room=21)
    pen.text(WIDTH / 2, 46.5, how, 8, colour=MUTED)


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
        left, top = x - 0.38 * wide, y - tall / 2 + 0.12 * wide
        pen.box(left, top, 0.76 * wide, tall - 0.24 * wide, edge=WHITE, weight=wide / 25)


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
