"""Quick & Durdle's life trackers, and its crib of rules of thumb."""

import math
from collections.abc import Mapping
from functools import partial

from balancelab.output.kit.names import MOST_SEATS, Names
from balancelab.output.kit.paper import WIDTH, Story, one_page, text
from balancelab.output.kit.pen import (
    CUT,
    GREEN,
    INK,
    MUTED,
    NAVY,
    ORANGE,
    PALE,
    RULE,
    WHITE,
    Pen,
    Sketch,
)
from balancelab.output.kit.tracks import track_story
from experiments.core.wording import in_100, spelt
from sim.config.settings import Settings
from sim.durdle.solvers.duel_analysis import Die
from sim.durdle.text import results

FEWEST_STRIPS = 8
IN_A_ROW = 13
MOST_COUNTED = 3 * IN_A_ROW - 1  # more life than this gets a track for each digit
ROW = 14  # mm

Row = list[tuple[str, bool]]  # each box's text, and whether the marker starts there


def life_trackers(settings: Settings, names: Names) -> Story:
    seats = range(min(max(settings.players, FEWEST_STRIPS), MOST_SEATS))
    starts = [starting_lives(settings, seat) for seat in seats]
    start = "the dark box" if max(map(len, starts)) == 1 else "your starting life"
    how = f"Cut out a strip each. Put a coin on {start}, and move it as your life changes."
    if max(map(max, starts)) > MOST_COUNTED:
        how += " On a strip of units, tens and so on, use a coin for each row and add them up."
    story = [text(how)]
    for seat, lives in enumerate(starts):
        rows = life_rows(max(lives), marked=len(lives) == 1)
        owner = names.get(seat, f"Player {seat + 1}")
        story.append(Sketch(WIDTH, 12 + ROW * len(rows), partial(_strip, owner=owner, rows=rows)))
    return story + track_story(settings)


def starting_lives(settings: Settings, seat: int) -> set[int]:
    """At this table, and at any other that a sheet of trackers could serve."""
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
    pen.text(5, 5, owner, 10, bold=True, align=0, room=150)
    pen.text(WIDTH - 5, 5, "LIFE", 8, bold=True, colour=MUTED, align=1)
    step = min((WIDTH - 8) / len(rows[0]), 20)
    for row, boxes in enumerate(rows):
        for place, (number, start) in enumerate(boxes):
            x, y = 4 + place * step, 9 + row * ROW
            pen.box(x + 0.6, y, step - 1.2, ROW - 1.2, 1.5, fill=NAVY if start else PALE)
            ink = WHITE if start else NAVY
            pen.text(x + step / 2, y + 6.4, number, 14, bold=True, colour=ink, room=step - 4)


HEIGHT = 52  # mm
LOOKS = {"Q": (ORANGE, ORANGE, WHITE), "D": (GREEN, WHITE, GREEN)}  # edge, fill and ink
# The pips of each face, on a grid of three by three.
PIPS = ((4,), (2, 6), (2, 4, 6), (0, 2, 6, 8), (0, 2, 4, 6, 8), (0, 2, 3, 5, 6, 8))


def crib(advice: Mapping[int, list[str]], duel: Settings, die: Die | None) -> Story:
    """`advice` has the sentences for each number of players."""
    story = [
        text(
            "How to play well, in a few rules of thumb.",
            "lead",
        ),
        text("Go by the nearest number of players. Above all, do not fall into a pattern."),
    ]
    for players, sentences in advice.items():
        story.append(text(f"{players:,} players", "heading"))
        story += [text(sentence, "point") for sentence in sentences]
    if die:
        story += [text("Or let a die play a duel", "heading"), *_die(duel, die)]
    return one_page(story)


def _die(duel: Settings, die: Die) -> Story:
    lives = [duel.of(seat, "life") for seat in (0, 1)]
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
        Sketch(WIDTH, HEIGHT, partial(_die_strip, title=title, how=how, faces=die.faces)),
    ]


def _die_strip(pen: Pen, title: str, how: str, faces: tuple[str, ...]) -> None:
    pen.box(0, 0, WIDTH, HEIGHT, edge=RULE, dashes=CUT)
    pen.text(WIDTH / 2, 7, title, 11, bold=True)
    step = (WIDTH - 8) / len(faces)
    for place, (move, pips) in enumerate(zip(faces, PIPS, strict=True)):
        x = 4 + (place + 0.5) * step
        pen.box(x - 8, 14, 16, 16, 2.5, edge=INK, weight=1.2)
        for pip in pips:
            pen.disc(x + 4.3 * (pip % 3 - 1), 22 + 4.3 * (pip // 3 - 1), 1.5, fill=INK)
        colour, fill, ink = LOOKS[move[0]]
        pen.box(x - 12.5, 33, 25, 8, 4, fill=fill, edge=colour, weight=1.2)
        pen.text(x, 37, spelt(move), 11, bold=True, colour=ink, room=21)
    pen.text(WIDTH / 2, 46.5, how, 8, colour=MUTED)
