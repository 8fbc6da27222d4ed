"""The playtest plan: one page for one evening, headed with the columns that `fit` reads."""

from collections.abc import Callable

from reportlab.lib.units import mm
from reportlab.platypus import Table

from balancelab.output.kit.names import Names
from balancelab.output.kit.paper import WIDTH, Story, one_page, table, text
from balancelab.output.kit.pen import PALE, PLAIN, RULE
from experiments.core.session import Study
from experiments.fitting.plan import Plan, plan_playtest

# Shares of the page's width. Tallies need room for their strokes, and flips for a number a turn.
WIDTHS = {"Game": 0.95, "First": 0.8, "Turns": 1.6, "Flips": 4.6}
GAMES_HEIGHT, REMARKS_HEIGHT = 88, 22  # mm


def playtest_sheets(study: Study, names: Names) -> Callable[[], Story]:
    """Simulate the plan once. What is returned lays it out anew for each size of paper."""
    plan = plan_playtest(study.session, study.settings, (names.get(0, ""), names.get(1, "")))
    return lambda: one_page(_story(plan))


def _story(plan: Plan) -> Story:
    finding, (expected,) = plan.finding, plan.finding.tables
    rows = [expected.columns, *([str(cell) for cell in row] for row in expected.rows)]
    return [
        *(text(step, "point") for step in plan.steps),
        _to_fill_in(
            [plan.columns, *plan.rows],
            [WIDTHS.get(name, 1.25) for name in plan.columns],
            GAMES_HEIGHT,
        ),
        _to_fill_in(
            [["Player", "Would you play again?", "Best moment, worst moment, other remarks"]]
            + [["", "yes / maybe / no", ""]] * 2,
            [1, 1.6, 4],
            REMARKS_HEIGHT,
        ),
        text(finding.answer, "column"),
        table(rows, [2.4, *[1.3] * (len(rows[0]) - 1)]),
        text(finding.notes[0], "cell"),
        text(
            "Afterwards, type the games into a spreadsheet under the same headings, and run "
            '"balancelab fit RULES.toml LOG" with the settings file that you printed this '
            "from. Or drop it into the workbench, with these rules open.",
            "cell",
        ),
        *(text(note, "fine") for note in finding.notes[1:]),
    ]


def _to_fill_in(rows: list[list[str]], shares: list[float], height: float) -> Table:
    style = [
        ("FONTNAME", (0, 0), (-1, -1), PLAIN),
        ("VALIGN", (0, 0), (-1, -1), "MIDDLE"),
        ("BACKGROUND", (0, 0), (-1, 0), PALE),
        ("GRID", (0, 0), (-1, -1), 0.5, RULE),
        *((f"{side}PADDING", (0, 0), (-1, -1), 2) for side in ("LEFT", "RIGHT", "TOP", "BOTTOM")),
    ]
    cells = [
        [text(cell, "cell" if at else "column") for cell in row] for at, row in enumerate(rows)
    ]
    return Table(
        cells,
        colWidths=[WIDTH * mm * share / sum(shares) for share in shares],
        minRowHeights=[0] + [height * mm / (len(rows) - 1)] * (len(rows) - 1),
        style=style,
        spaceBefore=4,
        spaceAfter=6,
    )
