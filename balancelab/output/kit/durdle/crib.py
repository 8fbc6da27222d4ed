"""The one-die crib for a Quick & Durdle duel."""

from functools import partial

from reportlab.platypus import Spacer

from balancelab.output.kit.paper import WIDTH, Story, text
from balancelab.output.kit.pen import CUT, GREEN, INK, MUTED, ORANGE, RULE, WHITE, Pen, Sketch
from experiments.text.wording import points, spelt
from sim.config.settings import Settings
from sim.durdle.solvers.duel.die import Die

COPIES = 3
HEIGHT = 52  # mm
# The pips of each face, on a grid of three by three.
PIPS = ((4,), (2, 6), (2, 4, 6), (0, 2, 6, 8), (0, 2, 4, 6, 8), (0, 2, 3, 5, 6, 8))


def crib(settings: Settings, die: Die) -> Story:
    lives = [settings.of(seat, "life") for seat in (0, 1)]
    duel = f"at {lives[0]} life"
    if lives[0] != lives[1]:
        duel += f", against {lives[1]}"
    search = (
        "Every way of filling the six faces was tried, and none does better."
        if die.proven
        else "This is the best die found; there were too many to try them all."
    )
    how = "Roll in secret each round, and play what the die says."
    if settings["no_repeat"]:
        how += " If that repeats your last move, roll again."
    story = [
        text(
            f"In a duel {duel}, this die scores {die.wins:.1%} against an opponent who knows it "
            f"and counters it perfectly. That is {points(die.gives_up)} below best play.",
            "lead",
        ),
        text(
            f"{search} The figures are computed, not simulated; a draw or an endless game scores "
            "half. The die is for two players only."
        ),
    ]
    for _ in range(COPIES):
        strip = partial(_strip, title=f"One die, for a duel {duel}", how=how, faces=die.faces)
        story += [Spacer(0, 14), Sketch(WIDTH, HEIGHT, strip)]
    return story


def _strip(pen: Pen, title: str, how: str, faces: tuple[str, ...]) -> None:
    pen.box(0, 0, WIDTH, HEIGHT, edge=RULE, dashes=CUT)
    pen.text(WIDTH / 2, 7, title, 11, bold=True)
    step = (WIDTH - 8) / len(faces)
    for place, (move, pips) in enumerate(zip(faces, PIPS, strict=True)):
        x = 4 + (place + 0.5) * step
        pen.box(x - 8, 14, 16, 16, 2.5, edge=INK, weight=1.2)
        for pip in pips:
            pen.disc(x + 4.3 * (pip % 3 - 1), 22 + 4.3 * (pip // 3 - 1), 1.5, fill=INK)
        colour, fill, ink = (ORANGE, ORANGE, WHITE) if move[0] == "Q" else (GREEN, WHITE, GREEN)
        pen.box(x - 12.5, 33, 25, 8, 4, fill=fill, edge=colour, weight=1.2)
        pen.text(x, 37, spelt(move), 11, bold=True, colour=ink, room=21)
    pen.text(WIDTH / 2, 46.5, how, 8, colour=MUTED)
