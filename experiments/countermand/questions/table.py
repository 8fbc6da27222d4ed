"""The same rules on other play areas, from other seats, and with a fifth row."""

import math

from experiments.core.charting import (
    fairness_chart,
    first_player,
    first_wins,
    median_minutes,
    of_decided,
    series,
    typical,
    wins_in_words,
)
from experiments.core.findings import Cell, Chart, Finding, Problem, ResultTable
from experiments.core.play_result import PlayResult
from experiments.core.session import Study
from experiments.core.variants import between_equals, difference, effect, lies_within, on_real_table
from experiments.core.wording import capitalised, listed, plural, points
from experiments.countermand.trials import try_each
from sim.config.settings import Settings
from sim.countermand.settings import CARD_SIZES, MAX_CARDS

QUESTION = "How do table size, rows and seating change it? Does a fifth row help?"
GAMES, FIFTH_ROW_GAMES = 10_000, 24_000
SIZES = ((90, 45), (105, 52), (120, 60), (140, 70), (180, 90))  # cm
SEATINGS = {"opposite": "facing each other", "beside": "side by side", "corner": "at a corner"}
FURNITURE = ("furniture.width", "furniture.depth")
ROOM_A_CARD = 1.0  # cm, where the play area has to grow


def answer(study: Study) -> Finding:
    base = between_equals(on_real_table(study.settings))
    return _sizes(study, base) + _seatings(study, base) + _fifth_row(study, base)


def _lengths(title: str, played: dict[str, PlayResult]) -> ResultTable:
    rows: list[list[Cell]] = [[name, median_minutes(result)] for name, result in played.items()]
    return ResultTable(f"Length, by {title}", [title, "median minutes"], rows)


def _sizes(study: Study, base: Settings) -> Finding:
    """Other play areas fill a table of their own size."""
    own = base["table.width"], base["table.depth"]
    bare = base.changed({}, forget=["table.gap", *FURNITURE])
    others = {size: {"table.width": size[0], "table.depth": size[1]} for size in SIZES}
    others.pop(own, None)
    by_size = try_each(study, bare, others, GAMES) | try_each(study, base, {own: {}}, GAMES)
    played = {f"{w:.0f} x {d:.0f} cm": result for (w, d), result in sorted(by_size.items())}
    names = list(played)
    ends = {name: played[name] for name in (names[0], names[-1])}
    text = " ".join(
        f"On {name} the first player wins {first_wins(result)} and {typical(result)}."
        for name, result in ends.items()
    )
    title = "The first player's share, by play area"
    chart = fairness_chart(study, title, "play area", names, {"first player": played.values()})
    return Finding(text, [chart], [_lengths("play area", played)], briefs={"area": text})


def _seatings(study: Study, base: Settings) -> Finding:
    options = {way: {"table.seating": way, "first": "random"} for way in SEATINGS}
    played, band = try_each(study, base, options, GAMES), study.thresholds.fair_band
    shares = {way: of_decided(result, result.wins[0]) for way, result in played.items()}
    fair = {way: lies_within(share, band) for way, share in shares.items()}
    uneven = {
        way: f"{capitalised(SEATINGS[way])}, the first seat wins {wins_in_words(r, r.wins[0])}."
        for way, r in played.items()
        if fair[way] is False
    }
    sentences = list(uneven.values())
    if unknown := [SEATINGS[way] for way in played if fair[way] is None]:
        sentences.append(
            f"It would take more finished games to judge sitting {listed(unknown, 'or')}."
        )
    chart = Chart(
        "bars",
        "The first seat's share, with the first move by lot",
        "seating",
        "first seat wins (% of decided games)",
        [SEATINGS[way] for way in played],
        [series("first seat", shares.values())],
        band,
    )
    own = uneven.get(base["table.seating"])
    return Finding(
        " ".join(sentences) or "No way of sitting favours either player.",
        [chart],
        [_lengths("seating", {SEATINGS[way]: result for way, result in played.items()})],
        problems=[Problem(own, about="seats")] if own else [],
    )


def _fifth_row(study: Study, base: Settings) -> Finding:
    """The playtest's remark has two readings: the same cards in five rows, or a row more."""
    cards = base["cards"]
    more = max(round(cards / 4), 1)
    options = {
        "four rows": {"cards": cards, "table.rows": 4},
        f"five rows of the same {plural(cards, 'card')}": {"cards": cards, "table.rows": 5},
        f"a fifth row of {plural(more, 'more card')}": {"cards": cards + more, "table.rows": 5},
    }
    room = _room_for_five_rows(base, cards + more)
    played = try_each(study, room, options, FIFTH_ROW_GAMES)
    four, *fifths = options
    sentences = [_against_four(study, name, played.get(name), played[four]) for name in fifths]
    title = "The first player's share, with a fifth row"
    chart = fairness_chart(study, title, "rows", list(played), {"first player": played.values()})
    note = (
        "For the fifth row, each player starts with half the cards in alternate rows, all cards "
        "win, and the play area grows if it must."
    )
    text = " ".join(sentences)
    return Finding(text, [chart], [_lengths("rows", played)], [note], briefs={"fifth_row": text})


def _room_for_five_rows(base: Settings, cards: int) -> Settings:
    """The plain game, on a play area that holds four rows or five."""
    width, length = CARD_SIZES[base["table.card"]]
    changes: dict[str, object] = {"cards": base["cards"], "table.layout": "rows", "table.rows": 4}
    if base["table.gap"] is None:
        longest = max(math.ceil(base["cards"] / 4), math.ceil(cards / 5))
        changes["table.width"] = max(base["table.width"], longest * (width + ROOM_A_CARD))
        changes["table.depth"] = max(base["table.depth"], 5 * (length + ROOM_A_CARD))
    room = base.changed(changes, forget=["start", "win_at", *FURNITURE])
    if not base.given.keys() & FURNITURE:
        return room
    # The user's table stays, but for what five rows need of it.
    most = room.changed({"cards": min(cards, MAX_CARDS), "table.rows": 5})
    return room.changed({key: max(base[key], room[key], most[key]) for key in FURNITURE})


def _against_four(study: Study, name: str, five: PlayResult | None, four: PlayResult) -> str:
    if five is None:
        return f"There cannot be {name}."
    matters = study.thresholds.matters
    found = effect(difference(first_player(five), first_player(four)), matters)
    if found == "unknown":
        return f"It would take more finished games to judge {name}."
    if found == "small":
        return f"With {name}, who wins changes by {points(matters)} at most."
    return (
        f"With {name}, the first player wins {first_wins(five)}, against {first_wins(four)} with "
        f"four rows, and {typical(five)}."
    )
