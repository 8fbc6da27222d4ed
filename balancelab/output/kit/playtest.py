"""The playtest plan: one page for one evening, headed with the columns that `fit` reads."""

from collections.abc import Callable

from balancelab.output.kit.names import Names
from balancelab.output.kit.paper import Story, one_page, table, text
from experiments.core.session import Study
from experiments.fitting.plan import Plan, plan_playtest

# Shares of the page's width. Tallies need room for their strokes, and flips for a number a turn.
WIDTHS = {"Game": 0.95, "First": 0.8, "Turns": 1.6, "Flips": 4.6}
GAMES_HEIGHT, REMARKS_HEIGHT = 88, 22  # mm
REMARKS = ["Player", "Would you play again?", "Best moment, worst moment, other remarks"]


def playtest_sheets(study: Study, names: Names) -> Callable[[], Story]:
    """Simulate the plan once. What is returned lays it out anew for each size of paper."""
    plan = plan_playtest(study.session, study.settings, (names.get(0, ""), names.get(1, "")))
    return lambda: one_page(_story(plan))


def _story(plan: Plan) -> Story:
    finding, (expected,) = plan.finding, plan.finding.tables
    rows = [expected.columns, *([str(cell) for cell in row] for row in expected.rows)]
    widths = [WIDTHS.get(name, 1.25) for name in plan.columns]
    return [
        *(text(step, "point") for step in plan.steps),
        table([plan.columns, *plan.rows], widths, GAMES_HEIGHT),
        table([REMARKS, *[["", "yes / maybe / no", ""]] * 2], [1, 1.6, 4], REMARKS_HEIGHT),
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
