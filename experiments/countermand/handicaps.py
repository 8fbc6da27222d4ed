"""What a shorter reach, a seat or one hand costs in Countermand, and what evens it out.

p1 is the player at a disadvantage, against an otherwise equal p2.
"""

import math
from dataclasses import dataclass
from typing import Any

from experiments.core.findings import Figure
from experiments.core.play_result import PlayResult
from experiments.core.study import Study
from experiments.core.variants import by_lot, on_real_table
from experiments.countermand.layouts import fairest_start
from sim.config.settings import Settings
from sim.countermand.consistency import CARD_SIZES, row_lengths

GAMES, SEARCH_GAMES = 16_000, 3_000
SHORTER_BY = (10, 20)  # cm
CARD_GAP = 1.0  # cm, on the smallest table tried


@dataclass(frozen=True)
class Remedy:
    sentence: str  # for the rule sheet
    changes: dict[str, Any]
    wins: Figure  # p1's, on fresh games
    works: bool  # within the `handicap` threshold of even


@dataclass(frozen=True)
class Handicap:
    name: str
    reach: float  # cm
    hands: int
    seated: bool
    wins: Figure  # p1's, with no help and the first move by lot
    needed: bool
    remedies: list[Remedy]  # those that work, least intrusive first; else the nearest one


def handicaps(study: Study) -> list[Handicap]:
    base = by_lot(on_real_table(study.settings)).for_all({"hands": 2, "mobility": "walks"})
    usual = base.of(0, "reach")
    reaches = [reach for reach in (usual - cm for cm in (0, *SHORTER_BY)) if reach >= 1]
    cases = [(reach, 2, False) for reach in reaches[1:]]
    cases += [(reach, 2, True) for reach in reaches] + [(reach, 1, False) for reach in reaches]
    cells = [
        base.changed(
            {"p1.reach": reach, "p1.hands": hands, "p1.mobility": "seated" if seated else "walks"}
        )
        for reach, hands, seated in cases
    ]
    found = []
    for (reach, hands, seated), result in zip(cases, study.play(cells, GAMES), strict=True):
        traits = [f"{usual - reach:.0f} cm less reach"] * (reach < usual)
        traits += ["seated"] * seated + ["one hand"] * (hands == 1)
        needed = not _is_even(study, result)
        remedies = _remedies(study, result.settings) if needed else []
        wins = result.figure(result.wins[0])
        found.append(Handicap(", ".join(traits), reach, hands, seated, wins, needed, remedies))
    return found


def _off_even(result: PlayResult) -> float:
    return max(abs(seat.value - 0.5) for seat in result.wins)


def _is_even(study: Study, result: PlayResult) -> bool:
    return _off_even(result) <= study.thresholds.handicap


def _remedies(study: Study, settings: Settings) -> list[Remedy]:
    rows, (width, length) = row_lengths(settings), CARD_SIZES[settings["table.card"]]
    small = {
        "table.width": math.ceil(max(rows) * (width + CARD_GAP)),
        "table.depth": math.ceil(len(rows) * (length + CARD_GAP)),
    }
    area = "Play on {} by {} cm".format(*small.values())
    far = {"table.layout": "far", "orientation": "as_laid", "first": "p1"}
    options: dict[str, dict[str, Any]] = {
        "They go first.": {"first": "p1"},
        f"{area}.": small,
        f"{area}, and they go first.": small | {"first": "p1"},
        "Each player's cards start on the far side, and they go first.": far,
        "Both players stay seated.": {"p2.mobility": "seated"},
    }
    if settings["p1.hands"] == 1:
        options["Both play with one hand."] = {"p2.hands": 1}
        options[f"{area}, both with one hand."] = small | {"p2.hands": 1}
    start = fairest_start(study, settings.changed({"first": "p1"}))["start"]
    options[f"They go first, with {start} cards showing their side."] = {
        "first": "p1",
        "start": start,
    }
    cells = study.possible(options.values(), settings, keep_personal=True)
    tried = study.play([cell for _, cell in cells], SEARCH_GAMES, ranges=False)
    near = [r for r in tried if _off_even(r) <= study.thresholds.handicap + 0.01]
    chosen = near[:3] or [min(tried, key=_off_even)]
    again = study.fresh("handicaps").play([r.settings for r in chosen], GAMES, ranges=False)
    changes_of = {id(cell): dict(change) for change, cell in cells}
    remedies = []
    for result in again:
        changes = changes_of[id(result.settings)]
        sentence = next(text for text, option in options.items() if option == changes)
        remedies.append(
            Remedy(sentence, changes, result.figure(result.wins[0]), _is_even(study, result))
        )
    return [remedy for remedy in remedies if remedy.works] or remedies[:1]
