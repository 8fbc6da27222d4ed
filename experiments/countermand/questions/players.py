"""Questions about Countermand's players: their bodies, their lapses and their skill."""

from experiments.core.charting import (
    fairness_chart,
    first_player,
    first_wins,
    p1_share,
    series,
    wins_in_words,
)
from experiments.core.findings import Cell, Chart, Finding, ResultTable
from experiments.core.session import Study
from experiments.core.variants import (
    between_equals,
    by_lot,
    difference,
    effect_in_words,
    on_real_table,
)
from experiments.core.wording import in_100, plural, points
from experiments.countermand.handicaps import TABLES, Handicap, handicaps, too_few_games
from experiments.countermand.trials import MANY_GAMES, table_map, try_each

REACH_CHANGES = (-15, -10, -5, 0, 5, 15)  # cm
HANDS = (("right", "right"), ("left", "right"), ("right", "left"), ("both", "right"))
SUDDEN_STOPS = (0, 0.3, 0.5)  # shares of all spins
FORGETS = (0.02, 0.05, 0.1)  # shares of a player's turns
EDGES = (0, 2, 5, 10, 20)  # per cent
WINS = "wins (% of decided games)"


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

    by_reach = {"first player's reach": own.values(), "both reaches": both.values()}
    hands = {"first player": by_hand.values()}
    return Finding(
        f"Against a reach of {usual:.0f} cm, a first player with {min(own)} cm wins "
        f"{first_wins(own[min(own)])}, and one with {max(own)} cm wins "
        f"{first_wins(own[max(own)])}. Being left-handed {effect_of('left')}, and being "
        f"ambidextrous {effect_of('both')}.",
        [
            fairness_chart(study, "Going first, by reach", "reach (cm)", list(own), by_reach),
            table_map(on_real_table(study.settings), "Seconds for one flip"),
            fairness_chart(study, "Going first, by strong hand", "hands", list(by_hand), hands),
        ],
    )


def access(study: Study) -> Finding:
    """What each disadvantage costs, and the handicaps that the kit prints."""
    found, within = handicaps(study), study.thresholds.handicap
    lines = [
        series("no help, at your table", (each.wins for each in found)),
        series("no help, at buyers' tables", (each.across.wins for each in found)),
        series(
            "with the handicap, at buyers' tables",
            (each.offered[0].across.wins if each.offered else None for each in found),
        ),
    ]
    names, band = [each.name for each in found], (0.5 - within, 0.5 + within)
    title = "Games won at a disadvantage"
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
            Chart("bars", title, "player", WINS, names, lines, band, "near even"),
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
    lines = []
    for name, options in (("flips faster", quicker), ("spins longer", longer)):
        wins = {edge: p1_share(result) for edge, result in try_each(study, base, options).items()}
        lines.append(series(name, map(wins.get, EDGES)))

    sudden = "Your coin never stops without warning."
    if base["spin.abrupt"]:
        sudden = (
            f"A game has {plural(catches[base['spin.abrupt']].value or 0, 'catch', 1)}. If the "
            f"coin always rattled before it stopped, it would have {catches[0].value or 0:.1f}."
        )
    worst = forgetful[FORGETS[-1]]
    title, band = "What a small edge in skill is worth", study.thresholds.fair_band
    by_stops: list[list[Cell]] = [[f"{share:.0%}", each] for share, each in catches.items()]
    by_lapses: list[list[Cell]] = [[in_100(n, "turn"), p1_share(r)] for n, r in forgetful.items()]
    return Finding(
        f"{sudden} A player who forgets their side in {in_100(FORGETS[-1], 'turn')} wins "
        f"{wins_in_words(worst, worst.wins[0])}.",
        [Chart("lines", title, "edge over the opponent (%)", WINS, list(EDGES), lines, band)],
        [
            ResultTable("Catches a game", ["Stops without warning", "Catches"], by_stops),
            ResultTable("A forgetful player's wins", ["Forgets in", "Wins"], by_lapses),
        ],
    )
