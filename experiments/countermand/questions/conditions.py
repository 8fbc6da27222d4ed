"""Questions about the conditions of play in Countermand: the coin, the table, the layout and the
players. The playtesters' remarks, which come last, are on the same subjects.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from experiments.advice.check import check_as_written
from experiments.core.findings import Cell, Chart, Figure, Finding, ResultTable, remarks_finding
from experiments.core.measures import spread
from experiments.core.play_result import (
    PlayResult,
    figures,
    first_player,
    first_wins,
    median_minutes,
    p1_share,
    p1_wins_in_words,
    share_in_words,
    typical,
)
from experiments.core.session import Study
from experiments.core.variants import (
    between_equals,
    by_lot,
    difference,
    effect_in_words,
    on_real_table,
)
from experiments.core.wording import in_100, listed, minutes, plural, points
from experiments.countermand.handicaps import TABLES, Handicap, handicaps, too_few_games
from experiments.countermand.layouts import layouts
from experiments.countermand.questions.rules import FIRST_PLAYER, fairness_chart
from experiments.countermand.trials import MANY_GAMES, SPINS, by_spin, table_map, try_each
from sim.config.formula import Formula
from sim.config.settings import Settings
from sim.countermand.settings import CARD_SIZES, MAX_CARDS

FLIP_RATES = (50, 60, 75, 95, 120)  # cards a minute with one hand
AREAS = ((90, 45), (105, 52), (120, 60), (140, 70), (180, 90))  # cm
SEATINGS = {"opposite": "facing each other", "beside": "side by side", "corner": "at a corner"}
FURNITURE = ("furniture.width", "furniture.depth")
ROOM_A_CARD = 1.0  # cm, where the play area has to grow
WINS = "wins (% of decided games)"
LAYOUTS_IN_WORDS = {
    "shuffled": "a random mix",
    "checker": "a chessboard",
    "rows": "alternate rows",
    "columns": "alternate columns",
    "near": "own cards near",
    "far": "own cards far",
}


def pace(study: Study) -> Finding:
    rates = {rate: {"flip_time": 60 / rate} for rate in FLIP_RATES}
    by_rate = try_each(study, between_equals(study.settings), rates)
    coins = _compared(study, "typical spin (s)", by_spin(study), "With {} s spins")
    return coins + _compared(study, "flips a minute", by_rate, "At {} flips a minute")


def table(study: Study) -> Finding:
    areas = _compared(study, "play area", _by_area(study, AREAS), "On {}")
    rows = _compared(study, "rows", _by_rows(study), "With {}", every=True)
    note = "For the fifth row, the cards lie in alternate rows, and the play area grows if it must."
    return areas + _seatings(study) + replace(rows, notes=[note])


def _compared(
    study: Study, what: str, played: Mapping[Any, PlayResult], opening: str, every: bool = False
) -> Finding:
    """Who wins and how long it takes, with a sentence on the first and the last case."""
    names = list(played)
    sentences = [
        f"{opening.format(name)} the first player wins {first_wins(played[name])} and "
        f"{typical(played[name])}."
        for name in names
        if every or name in (names[0], names[-1])
    ]
    rows: list[list[Cell]] = [[name, median_minutes(result)] for name, result in played.items()]
    return Finding(
        " ".join(sentences),
        [fairness_chart(study, f"Going first, by {what}", what, {"first player": played})],
        [ResultTable(f"Median minutes, by {what}", [what, "minutes"], rows)],
    )


def _by_area(study: Study, areas: Sequence[tuple[int, int]]) -> dict[str, PlayResult]:
    """Each play area fills a table of its own size."""
    bare = between_equals(on_real_table(study.settings)).changed({}, ["table.gap", *FURNITURE])
    sizes = {f"{w} x {d} cm": {"table.width": w, "table.depth": d} for w, d in areas}
    return try_each(study, bare, sizes)


def _by_rows(study: Study) -> dict[str, PlayResult]:
    """A fifth row can mean two things: the same cards in five rows, or a row of more cards."""
    base = between_equals(on_real_table(study.settings))
    cards, more = base["cards"], max(round(base["cards"] / 4), 1)
    head_start, goal = base["start"] - cards // 2, base.written("win_at")
    longer = f"a fifth row of {plural(more, 'more card')}"
    options: dict[str, dict[str, object]] = {
        name: {"cards": count, "table.rows": rows, "start": count // 2 + head_start}
        for name, count, rows in (
            ("four rows", cards, 4),
            ("the same cards in five rows", cards, 5),
            (longer, cards + more, 5),
        )
    }
    if base.is_given("win_at") and not (isinstance(goal, Formula) and "cards" in goal.names):
        options[longer]["win_at"] = f"({goal}) + {more}"  # the goal grows with the cards
    return try_each(study, _room_for_five_rows(base, cards + more), options)


def _room_for_five_rows(base: Settings, cards: int) -> Settings:
    """The same rules, on a play area that holds four rows or five."""
    width, length = CARD_SIZES[base["table.card"]]
    changes: dict[str, object] = {"cards": base["cards"], "table.layout": "rows", "table.rows": 4}
    if base["table.gap"] is None:
        longest = max(math.ceil(base["cards"] / 4), math.ceil(cards / 5))
        changes["table.width"] = max(base["table.width"], longest * (width + ROOM_A_CARD))
        changes["table.depth"] = max(base["table.depth"], 5 * (length + ROOM_A_CARD))
    room = base.changed(changes, forget=["start", *FURNITURE])
    if not base.given.keys() & FURNITURE:
        return room
    # The user's table grows only by what five rows need.
    most = room.changed({"cards": min(cards, MAX_CARDS), "table.rows": 5}, forget=["win_at"])
    return room.changed({key: max(base[key], room[key], most[key]) for key in FURNITURE})


def _seatings(study: Study) -> Finding:
    options = {words: {"table.seating": way, "first": "random"} for way, words in SEATINGS.items()}
    played = try_each(study, between_equals(on_real_table(study.settings)), options)
    shares = [f"{p1_wins_in_words(result)} {way}" for way, result in played.items()]
    title = "The first seat's share, with a toss for the first move"
    line = {"first seat": figures(p1_share, played)}
    chart = Chart.of(title, "seating", f"first seat {WINS}", line, band=study.thresholds.fair_band)
    return Finding(f"The first seat wins {listed(shares)}.", [chart])


def set_layouts(study: Study) -> Finding:
    named = {LAYOUTS_IN_WORDS.get(each.name, "your own grid"): each for each in layouts(study)}
    lines = {
        "at your table": {name: each.first_player for name, each in named.items()},
        "there, with the fairest start": {n: e.fairest_first_player for n, e in named.items()},
        "at buyers' tables": {name: each.buyers_first_player for name, each in named.items()},
    }
    title, band = "Going first, by layout", study.thresholds.fair_band
    columns = ["Layout", "How to lay it", "Fairest start", "Median minutes", "In the kit"]
    rows: list[list[Cell]] = [
        [name, each.sentence, each.fairest["start"], each.minutes, "yes" if each.printed else "no"]
        for name, each in named.items()
    ]
    fair = listed([name for name, each in named.items() if each.fair], "or") or "no layout"
    printed = listed([name for name, each in named.items() if each.printed]) or "no other"
    by_key = {e.name if e.name in LAYOUTS_IN_WORDS else "your own": e for e in named.values()}
    return Finding(
        f"Between equals at your table, {fair} makes going first fair. The kit offers {printed} "
        "as being about as fair and quick for buyers as the layout in the rules.",
        [Chart.of(title, "layout", FIRST_PLAYER, lines, band=band)],
        [ResultTable("Layouts", columns, rows)],
        ["A fairest start suits your own coin and table, so the kit does not print one."],
        data={
            "fair": [key for key, each in by_key.items() if each.fair],
            "printed": [key for key, each in by_key.items() if each.printed],
        },
    )


REACH_CHANGES = (-15, -10, -5, 0, 5, 15)  # cm
HANDS = (("right", "right"), ("left", "right"), ("right", "left"), ("both", "right"))
SUDDEN_STOPS = (0, 0.3, 0.5)  # shares of all spins
FORGETS = (0.02, 0.05, 0.1)  # shares of a player's turns
EDGES = (0, 2, 5, 10, 20)  # per cent


def bodies(study: Study) -> Finding:
    base = between_equals(on_real_table(study.settings))
    if base["first"] != "shortest":  # which, between equals, is p1 already
        base = base.changed({"first": "p1"})
    usual = base.of(0, "reach")
    own, both = (
        try_each(study, base, {round(usual + cm): {key: usual + cm} for cm in REACH_CHANGES})
        for key in ("p1.reach", "reach")
    )
    pairs = {f"{a} against {b}": {"p1.handedness": a, "p2.handedness": b} for a, b in HANDS}
    by_hand = try_each(study, base, pairs, MANY_GAMES)

    def effect_of(hand: str) -> str:
        after, before = by_hand[f"{hand} against right"], by_hand["right against right"]
        change = difference(first_player(after), first_player(before))
        return effect_in_words(change, study.thresholds.matters)

    by_reach = {"first player's reach": own, "both reaches": both}
    return Finding(
        f"Against a reach of {usual:.0f} cm, a first player with {min(own)} cm wins "
        f"{first_wins(own[min(own)])}, and one with {max(own)} cm wins "
        f"{first_wins(own[max(own)])}. Being left-handed {effect_of('left')}, and being "
        f"ambidextrous {effect_of('both')}.",
        [
            fairness_chart(study, "Going first, by reach", "reach (cm)", by_reach),
            table_map(on_real_table(study.settings), "Seconds for one flip"),
            fairness_chart(
                study, "Going first, by strong hand", "hands", {"first player": by_hand}
            ),
        ],
    )


def access(study: Study) -> Finding:
    """What each disadvantage costs, and the handicaps that the kit prints."""
    found, within = handicaps(study), study.thresholds.handicap
    helped = {each.name: each.offered[0].across.wins for each in found if each.offered}
    lines = {
        "no help, at your table": {each.name: each.wins for each in found},
        "no help, at buyers' tables": {each.name: each.across.wins for each in found},
        "with the handicap, at buyers' tables": helped,
    }
    title, band = "Games won at a disadvantage", (0.5 - within, 0.5 + within)
    worst = min((each for each in found if each.seated), key=lambda each: each.reach)
    seated = between_equals(on_real_table(study.settings)).changed(
        {"p1.reach": worst.reach, "p1.mobility": "seated"}
    )
    columns = ["Player", "Handicap", "Evens it", "Then wins, at buyers' tables", "At your table"]
    rows: list[list[Cell]] = [
        [each.name, way.sentence, "yes" if way.works else "no", way.across.wins, way.wins]
        for each in found
        for way in each.remedies
    ]
    return Finding(
        _what_handicaps_do(study, found),
        [
            Chart.of(title, "player", WINS, lines, band=band, band_label="near even"),
            table_map(seated, f"The table for a player with {worst.name}"),
        ],
        [ResultTable("Handicaps", columns, rows)] if rows else [],
        [
            f"A handicap evens a game if, over {TABLES} buyers' tables, it comes within "
            f"{points(within)} of even, and within twice that at "
            f"{in_100(study.thresholds.tables, 'table')}, without making first-turn wins common "
            "or games drag."
        ],
    )


def _what_handicaps_do(study: Study, found: list[Handicap]) -> str:
    if too_few_games(study):
        return "These are too few games to say which handicaps hold."
    if beyond := [each.name for each in found if each.needed and not each.offered]:
        return f"No handicap tried evens the game for: {'; '.join(beyond)}."
    if any(each.needed for each in found):
        return (
            "The kit has a handicap for each player who needs one, which holds at buyers' tables."
        )
    return "Nobody needs a handicap at buyers' tables."


def luck(study: Study) -> Finding:
    """At the designer's own table, with a toss for the first move."""
    base = by_lot(on_real_table(study.settings))
    shares = sorted({*SUDDEN_STOPS, base["spin.abrupt"]})
    stops = try_each(study, base, {share: {"spin.abrupt": share} for share in shares})
    catches = {share: result.figure(result.catches) for share, result in stops.items()}
    forgets = {chance: {"p1.forget": min(base["forget"] + chance, 1)} for chance in FORGETS}
    forgetful = try_each(study, base, forgets)
    quicker = {edge: {"p1.flip_time": base["flip_time"] / (1 + edge / 100)} for edge in EDGES}
    longer = {
        edge: {
            "p1.spin.median": (1 + edge / 100) * base["spin.median"],
            "p1.spin.times": [(1 + edge / 100) * time for time in base["spin.times"]],
        }
        for edge in EDGES
    }
    lines = {
        "flips faster": figures(p1_share, try_each(study, base, quicker)),
        "spins longer": figures(p1_share, try_each(study, base, longer)),
    }

    sudden = "Your coin never stops without warning."
    if base["spin.abrupt"]:
        sudden = (
            f"A game has {plural(catches[base['spin.abrupt']].value or 0, 'catch', 1)}. If the "
            f"coin always rattled before it stopped, it would have {catches[0].value or 0:.1f}."
        )
    title, band = "What a small edge in skill is worth", study.thresholds.fair_band
    by_stops: list[list[Cell]] = [[f"{share:.0%}", each] for share, each in catches.items()]
    by_lapses: list[list[Cell]] = [[in_100(n, "turn"), p1_share(r)] for n, r in forgetful.items()]
    return Finding(
        f"{sudden} A player who forgets their side in {in_100(FORGETS[-1], 'turn')} wins "
        f"{p1_wins_in_words(forgetful[FORGETS[-1]])}.",
        [Chart.of(title, "edge over the opponent (%)", WINS, lines, band=band)],
        [
            ResultTable("Catches a game", ["Stops without warning", "Catches"], by_stops),
            ResultTable("A forgetful player's wins", ["Forgets in", "Wins"], by_lapses),
        ],
    )


LESS_REACH = 10  # cm
FORGETS_ONE_IN = 50  # turns
HANDICAPS = "The kit has handicaps for both."
MARKERS = "The kit has a marker for each side."
RULED_OUT = "Your settings rule this out."

Answer = tuple[str, dict[str, Figure]]  # a sentence, and the figures in it by name


def remarks(study: Study) -> Finding:
    """An answer to each thing that the playtesters said."""
    checked, base = check_as_written(study), by_lot(on_real_table(study.settings))
    spins = by_spin(study, (SPINS[0], SPINS[-1]))
    areas = _by_area(study, (AREAS[0], AREAS[-1]))
    stopping = checked.criteria["stopping"]
    worth = spread(stopping.low, stopping.high, stopping.unit)
    reach = {
        f"with {LESS_REACH} cm less reach": {"p1.reach": max(base.of(0, "reach") - LESS_REACH, 1)},
        "who stays seated": {"p1.mobility": "seated"},
    }
    forget = min(base["forget"] + 1 / FORGETS_ONE_IN, 1)
    forgetful = {f"who forgets their side in 1 turn in {FORGETS_ONE_IN}": {"p1.forget": forget}}
    sudden = [checked.character[name].sentence for name in ("unwarned_cost", "unwarned_cards")]
    answers = {
        "The spin sets the turn.": _lengths(
            {f"with {s} s spins": r for s, r in spins.items()}, "At your table, a"
        ),
        "The play area matters.": _lengths({f"on {area}": r for area, r in areas.items()}),
        "Try a fifth row.": _lengths({f"with {rows}": r for rows, r in _by_rows(study).items()}),
        "It is a game of risk.": (f"At buyers' tables, stopping in time is worth {worth}.", {}),
        "Sudden stops annoy.": (" ".join(sudden), {}),
        "Far cards are hard to reach.": _wins(try_each(study, base, reach), HANDICAPS),
        "One player forgot their side.": _wins(try_each(study, base, forgetful), MARKERS),
        "Two hands were a surprise.": _wins(
            try_each(study, base, {"who uses only one hand": {"p1.hands": 1}}),
            "The kit's rule sheet says how many to use.",
        ),
        "Give us set layouts.": _layouts(study),
        "It is luck, with some skill.": (checked.character["skill_edge"].sentence, {}),
    }
    note = "These games are at your own table, between players who differ only as named."
    return remarks_finding(answers, note)


def _lengths(played: Mapping[str, PlayResult], opening: str = "With your coin, a") -> Answer:
    takes = [f"{minutes(result.minutes.median)} {case}" for case, result in played.items()]
    quoted = {f"Minutes {case}": median_minutes(result) for case, result in played.items()}
    return f"{opening} typical game takes {listed(takes)}." if takes else RULED_OUT, quoted


def _wins(played: Mapping[str, PlayResult], remedy: str) -> Answer:
    shares = figures(p1_share, played)
    wins = [f"{case} wins {share_in_words(share)}" for case, share in shares.items()]
    quoted = {f"Wins of a player {case}": share for case, share in shares.items()}
    return f"A player {', and one '.join(wins)}. {remedy}" if wins else RULED_OUT, quoted


def _layouts(study: Study) -> Answer:
    base = between_equals(on_real_table(study.settings))
    sized = {key: base[key] for key in ("cards", "start", "table.rows")}  # a drawn grid sets these
    options = {words: sized | {"table.layout": name} for name, words in LAYOUTS_IN_WORDS.items()}
    shares = figures(first_player, try_each(study, base, options))
    quoted = {f"Going first, with {name}": share for name, share in shares.items()}
    if not (decided := [share.value for share in shares.values() if share.value is not None]):
        return "No game is decided, whatever the layout.", quoted
    wins = spread(min(decided), max(decided), "share")
    return f"Over {len(shares)} layouts, going first wins {wins}. The kit draws the best.", quoted
