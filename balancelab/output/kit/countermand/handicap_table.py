"""Countermand's handicaps, by reach and hands."""

from collections.abc import Sequence

from balancelab.output.figures import cell
from balancelab.output.kit.countermand.table_plan import length
from balancelab.output.kit.paper import Story, provenance, table, text
from experiments.core.study import Study
from experiments.countermand.handicaps import Handicap


def handicap_table(study: Study, handicaps: Sequence[Handicap]) -> Story:
    rows = [["Player", "Reach", "Hands", "Wins unhelped", "What evens it out", "Wins with that"]]
    for case in handicaps:
        player = [
            case.name.capitalize(),
            length(round(case.reach)),
            str(case.hands),
            cell(case.wins),
        ]
        remedies = [
            ["Nothing tried is enough. Nearest: " * (not r.works) + r.sentence, cell(r.wins)]
            for r in case.remedies
        ]
        for index, remedy in enumerate(remedies or [["No help is needed.", ""]]):
            rows.append(player + remedy if index == 0 else ["", "", "", "", *remedy])
    figures = [case.wins for case in handicaps]
    figures += [remedy.wins for case in handicaps for remedy in case.remedies]
    return [
        text("Find the row nearest the player who is at a disadvantage.", "lead"),
        text(
            "Reach is how far past the table's edge they can take a card without leaning. Their "
            "opponent has two hands, may walk, and is otherwise their equal; the first move goes "
            "by lot unless the row says so. Any one of a row's changes will do. Even means "
            f"within {100 * study.thresholds.handicap:g} points of 50%."
        ),
        table(rows, [15, 9.5, 7.5, 13, 31, 13]),
        provenance(figures, study),
    ]
