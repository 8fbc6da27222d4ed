"""Tracks to move a counter along, for each thing that a rule makes players count."""

import math
from functools import partial
from typing import NamedTuple

from reportlab.platypus import KeepTogether, Spacer

from balancelab.output.kit.paper import WIDTH, Story, text
from balancelab.output.kit.pen import MUTED, NAVY, PALE, Pen, Sketch
from sim.config.cases import Results, names_in
from sim.config.settings import Settings

IN_A_ROW, MOST_BOXES, BOX_DEPTH = 13, 104, 15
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
        drawing = Sketch(WIDTH, depth, partial(_draw, boxes=boxes))
        story.append(KeepTogether([Spacer(0, 10), text(how), drawing]))
    return story


def _draw(pen: Pen, boxes: list[Box]) -> None:
    step = WIDTH / IN_A_ROW
    for place, (name, number, caption) in enumerate(boxes):
        row, column = divmod(place, IN_A_ROW)
        box = pen.moved((column + 0.5) * step, row * BOX_DEPTH)
        box.box(0.4 - step / 2, 0.4, step - 0.8, BOX_DEPTH - 0.8, 1.5, fill=PALE)
        box.text(0, 3, name, 6.5, colour=MUTED, room=step - 2)
        box.text(0, 7.8, number, 13, bold=True, colour=NAVY, room=step - 2)
        box.text(0, 12, caption, 6, colour=MUTED, room=step - 2)
