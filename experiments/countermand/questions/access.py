"""What a short reach, a seat or one hand costs, and the handicaps that the kit prints."""

from experiments.core.charting import series
from experiments.core.findings import Cell, Chart, Figure, Finding, ResultTable
from experiments.core.session import Study
from experiments.core.variants import between_equals, on_real_table
from experiments.core.wording import in_100, listed, points
from experiments.countermand.handicaps import TABLES, Handicap, handicaps, too_few_games
from experiments.countermand.trials import table_map

QUESTION = "How badly do a short reach, a seat or one hand lose, and what evens it out?"
TOO_FEW = "These are too few games to say which handicaps hold."


def answer(study: Study) -> Finding:
    found, within = handicaps(study), study.thresholds.handicap
    alone = [each for each in found if "," not in each.name]
    lines = [
        series("no help, at your table", (each.wins for each in found)),
        series("no help, at buyers' tables", (each.across.wins for each in found)),
        series(
            "with the handicap, at buyers' tables",
            (each.offered[0].across.wins if each.offered else None for each in found),
        ),
    ]
    chart = Chart(
        "bars",
        "Games won at a disadvantage",
        "player",
        "wins (% of decided games)",
        [each.name for each in found],
        lines,
        (0.5 - within, 0.5 + within),
        "near even",
    )
    worst = min((each for each in found if each.seated), key=lambda each: each.reach)
    seated = between_equals(on_real_table(study.settings)).changed(
        {"p1.reach": worst.reach, "p1.mobility": "seated"}
    )
    one_hand = next(each for each in alone if each.hands == 1)
    unaware = f"A player who does not know that two hands are allowed wins {_wins(one_hand.wins)}."
    method = (
        f"A handicap is printed if, over {TABLES} buyers' tables, it brings the game within "
        f"{points(within)} of even, and within twice that at "
        f"{in_100(study.thresholds.tables, 'table')}, without making first-turn wins common or "
        "games drag."
    )
    return Finding(
        f"{_costs(alone)} {_cured(study, found)}",
        pictures=[chart, table_map(seated, f"The table for a player with {worst.name}")],
        tables=_remedies(found),
        notes=[method, f"{unaware} The model plays them as it does a player with one hand."],
        briefs={"reach": _reach(study, alone), "two_hands": f"{unaware} The rule sheet says so."},
    )


def _player(case: Handicap) -> str:
    return "a seated player" if case.seated else f"a player with {case.name}"


def _wins(share: Figure) -> str:
    if share.value is None:
        return "no game, since none is decided"
    return in_100(share.value, "decided game" if share.unfinished >= 0.005 else "game")


def _costs(alone: list[Handicap]) -> str:
    decided = [each for each in alone if each.wins.value is not None]
    if not decided:
        return "At your table no game is decided, whoever plays."
    shares = [f"{_player(each)} wins {_wins(each.wins)}" for each in decided]
    return f"At your table, against an otherwise equal player, {listed(shares)}."


def _cured(study: Study, found: list[Handicap]) -> str:
    if too_few_games(study):
        return TOO_FEW
    if beyond := [each.name for each in found if each.needed and not each.offered]:
        return f"No handicap tried holds at buyers' tables for: {'; '.join(beyond)}."
    if any(each.needed for each in found):
        return "The kit has a handicap for each that needs one, which holds at buyers' tables."
    return "None needs a handicap at buyers' tables."


def _reach(study: Study, alone: list[Handicap]) -> str:
    short = next(each for each in alone if each.shorter_by)
    cost = f"At your table {_player(short)} wins {_wins(short.wins)}."
    if too_few_games(study):
        return f"{cost} {TOO_FEW}"
    if not short.needed:
        return f"{cost} At buyers' tables they need no help."
    if short.offered:
        return f"{cost} The kit has a handicap that evens it out."
    return f"{cost} No handicap tried holds at buyers' tables."


def _remedies(found: list[Handicap]) -> list[ResultTable]:
    columns = ["player", "handicap", "printed", "then wins, at buyers' tables", "at your table"]
    rows: list[list[Cell]] = [
        [each.name, way.sentence, "yes" if way.works else "no", way.across.wins, way.wins]
        for each in found
        for way in each.remedies
    ]
    return [ResultTable("Handicaps", columns, rows)] if rows else []
