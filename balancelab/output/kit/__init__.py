"""The sheets to print: their titles, their files, and the names that go on them.

`sheets` makes the files, with ReportLab, which is slow to import.
"""

import re
import unicodedata
from collections.abc import Mapping

from sim.config.settings import Settings
from sim.errors import InputError, Remedy, quoted

SHEETS = {
    "countermand": {
        "rules": "Rules",
        "layouts": "Set layouts",
        "markers": "Side markers and tracks",
        "handicaps": "Handicaps",
        "table": "Your table",
        "playtest": "Playtest plan",
    },
    "durdle": {
        "rules": "Rules",
        "card": "The card, for a print shop",
        "cards": "Cards, for a desk printer",
        "life": "Life trackers",
        "crib": "Crib",
        "playtest": "Playtest plan",
    },
}
PRINT_SHOP = "print-shop"  # the folder of the single card, which is of neither paper size
MOST_SEATS = 48  # that get a card and a life tracker of their own
MOST_LETTERS = 40

Names = Mapping[int, str]  # by seat, from 0


def file_names(game: str, sheet: str) -> list[str]:
    """On A4 and on Letter; or for the single card, its PDF and then each side's SVG."""
    if sheet == "card":
        return [f"{PRINT_SHOP}/{game}-card{end}" for end in (".pdf", "-quick.svg", "-durdle.svg")]
    return [f"{paper}/{game}-{sheet}.pdf" for paper in ("a4", "letter")]


def read_names(given: Mapping[str, object], players: int) -> dict[int, str]:
    names = {}
    for key, text in given.items():
        seat = re.fullmatch(r"p([0-9]{1,9})", str(key).strip().lower())
        if not seat or not 1 <= int(seat[1]) <= min(players, MOST_SEATS):
            raise InputError(
                f"A name cannot be for {quoted(key)}: the seats to name are p1 to "
                f"p{min(players, MOST_SEATS)}.",
                remedy=Remedy("option", "To name the first player", "name", "p1=Sam"),
            )
        name = unicodedata.normalize("NFC", " ".join(str(text).split()))
        if not 0 < len(name) <= MOST_LETTERS:
            raise InputError(
                f"The name of {key} cannot be {quoted(name)}: give 1 to {MOST_LETTERS} letters."
            )
        names[int(seat[1]) - 1] = name
    return names


def player_name(names: Names, seat: int) -> str:
    return names.get(seat, f"Player {seat + 1}")


def who(names: Names, seat: int) -> str:
    return f"{names[seat]} (seat {seat + 1})" if seat in names else f"Seat {seat + 1}"


def studio_line(settings: Settings) -> str:
    """The studio's name and address, or as much of them as the user gave."""
    parts = (settings.annotations.get(key) for key in ("kit.studio", "kit.address"))
    return " \N{MIDDLE DOT} ".join(filter(None, parts))
