"""Quick & Durdle's crib: rules of thumb for each size of table, and a die for a duel."""

from collections.abc import Mapping
from functools import partial

from balancelab.output.kit.paper import WIDTH, Story, one_page, text
from balancelab.output.kit.pen import CUT, GREEN, INK, MUTED, ORANGE, RULE, WHITE, Pen, Sketch
from experiments.text.wording import in_100, spelt
from sim.config.settings import Settings
from sim.durdle.solvers.duel.die import Die

HEIGHT = 52  # mm
LOOKS = {"Q": (ORANGE, ORANGE, WHITE), "D": (GREEN, WHITE, GREEN)}  # edge, fill and ink
# The pips of each face, on a grid of three by three.
PIPS = ((4,), (2, 6), (2, 4, 6), (0, 2, 6, 8), (0, 2, 4, 6, 8), (0, 2, 3, 5, 6, 8))


def crib(advice: Mapping[int, list[str]], duel: Settings, die: Die | None) -> Story:
    """`advice` has the sentences for each number of players."""
    story = [
        text(
            "How to play well: the strongest play found, boiled down to what you can keep in mind.",
            "lead",
        ),
        text("Use the size nearest your table's. Above all, do not fall into a pattern."),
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
        f"{'No die does better' if die.proven else 'This is the best die found'}. Against an "
        f"opponent who knows it and answers it perfectly, it wins {in_100(die.wins, 'duel')}, "
        "counting half of any that nobody wins."
    )
    return [
        text(worth),
        Sketch(WIDTH, HEIGHT, partial(_strip, title=title, how=how, faces=die.faces)),
    ]


def _strip(pen: Pen, title: str, how: str, faces: tuple[str, ...]) -> None:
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
