"""Rows of cards flipped against the clock."""

import re

from experiments.fitting.columns import FLIP_COLUMNS, NEAR_MOVE
from experiments.fitting.readers.cells import UnreadableError, whole
from experiments.fitting.readers.logs.log import LogSheet
from experiments.fitting.readers.plausible import OTHER_UNITS
from experiments.fitting.records import TimedRow
from sim.config.values import Number
from sim.errors import quoted

MOVE = Number(1, 300, "cm")
QUICKEST_CARD, SLOWEST_CARD = 0.05, 15  # seconds

_HANDS = dict.fromkeys(("1", "one", "single", "strong", "right", "left"), 1) | dict.fromkeys(
    ("2", "two", "both"), 2
)


def read_timed_rows(log: LogSheet) -> int:
    sheet = log.sheet
    if "flips" in log.columns:
        log.columns.setdefault("cards", log.columns["flips"])
    log.find_times("seconds")
    log.require("timed rows of cards", FLIP_COLUMNS, "cards", "seconds")
    if "hands" not in log.columns:
        sheet.note("there is no Hands column, so every row is read as flipped with one hand.")
    rows = []
    for record in log.records(carried=("player", "row", "hands", "cards")):
        try:
            row = TimedRow(
                sheet.playtest.name(record["player"]),
                _move(record["row"], sheet.options.far) if "row" in log.columns else NEAR_MOVE,
                _hands(record["hands"]) if "hands" in log.columns else 1,
                whole(record["cards"], "number of cards", least=1),
                log.seconds(record, "seconds"),
            )
        except UnreadableError as reason:
            log.unreadable(record, record["seconds"], reason)
            continue
        if not QUICKEST_CARD <= row.seconds / row.cards <= SLOWEST_CARD:
            raise sheet.doubt(
                f"{row.cards} cards in {row.seconds:g} s is not a pace at which anyone flips.",
                OTHER_UNITS,
                record.row.line,
                remedy="Write the seconds that the whole row took.",
            )
        rows.append(row)
    sheet.playtest.timed_rows += rows
    return len(rows)


def _move(cell: str, far: float) -> float:
    word = cell.lower().removesuffix(" row")
    if word in ("near", "n", "close", "front"):
        return NEAR_MOVE
    if word in ("far", "f", "back"):
        return far
    try:
        # A small bare number is more likely the row's number than its distance.
        return MOVE.read(None if re.fullmatch(r"[0-5]|[0-5][.,]0*", cell) else cell)
    except ValueError:
        raise UnreadableError(f"{quoted(cell)} is not near, far or a distance in cm") from None


def _hands(cell: str) -> int:
    word = re.sub(r"[ -]?hand(s|ed)?$|[.,]0+$", "", cell.lower())
    if word not in _HANDS:
        raise UnreadableError(f"{quoted(cell)} is not one hand or two")
    return _HANDS[word]
