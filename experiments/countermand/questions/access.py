from typing import Any

from experiments.core.findings import ADVICE, Chart, Finding, Problem, Table
from experiments.core.study import Study
from experiments.core.variants import between_equals, on_real_table
from experiments.countermand.handicaps import handicaps
from experiments.countermand.table_map import table_map
from experiments.text.charting import series, value
from experiments.text.wording import in_100, listed, points

QUESTION = "How badly do a short reach, a seat or one hand lose, and what evens it out?"


def answer(study: Study) -> Finding:
    found = handicaps(study)
    alone = [each for each in found if "," not in each.name]
    one_hand = next(each for each in alone if each.hands == 1)
    needy = [each for each in found if each.needed]
    beyond = [each.name for each in needy if not each.remedies[0].works]
    within = points(study.thresholds.handicap)
    text = (
        "Against an otherwise equal player, the games won in 100 are: "
        f"{listed([f'{each.name} {100 * value(each.wins):.0f}' for each in alone])}. "
    ) + (
        f"Nothing tried brings these within {within} of even: {'; '.join(beyond)}."
        if beyond
        else f"Each case has a handicap that brings it within {within} of even."
        if needy
        else "None needs a handicap."
    )
    rows: list[list[Any]] = [
        [each.name, remedy.sentence + " (not enough)" * (not remedy.works), remedy.wins]
        for each in needy
        for remedy in each.remedies
    ]
    lines = [
        series("no help", (each.wins for each in found)),
        series(
            "with the handicap",
            (each.remedies[0].wins if each.remedies else None for each in found),
        ),
    ]
    band = (0.5 - study.thresholds.handicap, 0.5 + study.thresholds.handicap)
    worst = min((each for each in found if each.seated), key=lambda each: each.reach)
    seated = between_equals(on_real_table(study.settings)).changed(
        {"p1.reach": worst.reach, "p1.mobility": "seated"}
    )
    wins = in_100(value(one_hand.wins))
    unaware = f"A player who does not know that two hands are allowed wins {wins}."
    say_so = study.settings.game.declared["hands"].sentence(2)
    return Finding(
        text,
        pictures=[
            Chart(
                "bars",
                "Games won at a disadvantage",
                "player",
                "wins (%)",
                [e.name for e in found],
                lines,
                band,
                "near even",
            ),
            table_map(seated, f"The table for p1 with {worst.name}"),
        ],
        tables=[Table("Handicaps", ["player", "handicap", "then wins"], rows)] * bool(rows),
        notes=[f"{unaware} The model plays them as it does a player with one hand."],
        problems=[Problem(unaware, say_so, about=ADVICE)] * one_hand.needed,
    )
