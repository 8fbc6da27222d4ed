"""Each game's kit: what has to be measured or solved for it, and its PDF files."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from balancelab.output.kit.countermand.handicap_table import handicap_table
from balancelab.output.kit.countermand.markers import markers
from balancelab.output.kit.countermand.rules import countermand_rules
from balancelab.output.kit.countermand.set_layouts import set_layouts
from balancelab.output.kit.durdle.cards import cards
from balancelab.output.kit.durdle.crib import crib
from balancelab.output.kit.durdle.life import life_trackers
from balancelab.output.kit.durdle.rules import durdle_rules
from balancelab.output.kit.fonts import can_print
from balancelab.output.kit.names import MOST_SEATS, Names
from balancelab.output.kit.paper import PAPERS, Heading, Size, Story, document
from balancelab.output.kit.playtest import playtest_sheets
from experiments.core.study import Study
from experiments.countermand.handicaps import Handicap, handicaps
from experiments.countermand.layouts import SetLayout, layouts
from sim.durdle.solvers.duel.die import Die, best_die
from sim.errors import BeyondSolverError, InputError, quoted

SHEETS = {
    "countermand": {
        "rules": "Rules",
        "layouts": "Set layouts",
        "markers": "Side markers",
        "handicaps": "Handicaps",
        "playtest": "Playtest log",
    },
    "durdle": {
        "rules": "Rules",
        "cards": "Prototype cards",
        "life": "Life trackers",
        "crib": "One-die crib",
        "playtest": "Playtest log",
    },
}
BLANK = "_" * 14  # to write a name on

log = logging.getLogger("balancelab")


@dataclass
class Kit:
    sheets: dict[str, str] = field(default_factory=dict)  # the title of each that was made
    notes: list[str] = field(default_factory=list)  # what was left out, and why
    layouts: list[SetLayout] | None = None
    fairest_starts: dict[str, int] | None = None  # by layout
    handicaps: list[Handicap] | None = None
    die: Die | None = None


def file_name(game: str, sheet: str, paper: str) -> str:
    return f"{paper}/{game}-{sheet}.pdf"


def make_kit(study: Study, names: Names) -> tuple[Kit, dict[str, bytes]]:
    """What is in the kit, and each file by its path."""
    kit, game = Kit(), study.settings.game
    names = _printable(names, kit)
    stories = (_countermand if game.name == "countermand" else _durdle)(study, names, kit)
    stories["playtest"] = partial(playtest_sheets, game.name, names)

    def pdf(sheet: str, size: Size) -> bytes:
        heading = Heading(game.title, kit.sheets[sheet])
        if sheet == "cards":
            return cards(study.settings, names, heading, size)
        return document(heading, size, stories[sheet]())  # a story is used up by its document

    kit.sheets = {s: title for s, title in SHEETS[game.name].items() if s in (*stories, "cards")}
    for note in kit.notes:
        log.warning(note)
    return kit, {
        file_name(game.name, sheet, paper): pdf(sheet, size)
        for paper, size in PAPERS.items()
        for sheet in kit.sheets
    }


def _printable(names: Names, kit: Kit) -> Names:
    blanks = [seat for seat, name in names.items() if not can_print(name)]
    kit.notes += [
        f"The kit's type cannot print the name {quoted(names[seat])}, so p{seat + 1} has a line "
        "to write it on. Latin, Greek and Cyrillic letters can be printed."
        for seat in blanks
    ]
    return {**names, **dict.fromkeys(blanks, BLANK)}


def _countermand(study: Study, names: Names, kit: Kit) -> dict[str, Callable[[], Story]]:
    stories: dict[str, Callable[[], Story]] = {
        "rules": partial(countermand_rules, study.settings, names),
        "markers": partial(markers, names),
    }
    try:
        kit.layouts, kit.handicaps = layouts(study), handicaps(study)
    except InputError as error:
        if study.settings["table.model"] == "real":
            raise
        kit.notes.append(f"There are no layouts or handicaps, which need a real table. {error}")
        return stories
    kit.fairest_starts = {layout.name: layout.fairest["start"] for layout in kit.layouts}
    stories["layouts"] = partial(set_layouts, study, kit.layouts, names)
    stories["handicaps"] = partial(handicap_table, study, kit.handicaps)
    return stories


def _durdle(study: Study, names: Names, kit: Kit) -> dict[str, Callable[[], Story]]:
    settings = study.settings
    stories: dict[str, Callable[[], Story]] = {
        "rules": partial(durdle_rules, settings, names),
        "life": partial(life_trackers, settings, names),
    }
    if settings.players > MOST_SEATS:
        kit.notes.append(
            f"There are cards and life trackers for {MOST_SEATS} of the {settings.players:,} "
            "players. Print more copies for the rest."
        )
    try:
        kit.die = best_die(settings.seating(2))
        stories["crib"] = partial(crib, settings, kit.die)
    except BeyondSolverError as limit:
        kit.notes.append(f"There is no one-die crib. {limit}")
    return stories
