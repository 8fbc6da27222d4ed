"""Sheets to fill in at a playtest, headed with the columns that `fit` reads."""

from reportlab.platypus import PageBreak

from balancelab.output.kit.countermand.own_table import own_table
from balancelab.output.kit.names import Names
from balancelab.output.kit.paper import Story, table, text
from experiments.fitting import columns
from sim.config.settings import Settings

MOST_NAMED = 4  # in a sheet's heading
ROWS = 23

_LOGS = {
    "countermand": (
        ("Spins", columns.SPIN_COLUMNS, columns.SPIN_INSTRUCTIONS),
        ("Flips", columns.FLIP_COLUMNS, columns.FLIP_INSTRUCTIONS),
        ("Games", columns.COUNTERMAND_COLUMNS, columns.COUNTERMAND_INSTRUCTIONS),
    ),
    "durdle": (("Games", columns.DURDLE_COLUMNS, columns.DURDLE_INSTRUCTIONS),),
}


def playtest_sheets(settings: Settings, names: Names) -> Story:
    named = [f"p{seat + 1} is {name}" for seat, name in sorted(names.items())]
    players = f" Players: {'; '.join(named)}." if 0 < len(named) <= MOST_NAMED else ""
    story: Story = []
    for title, heads, instructions in _LOGS[settings.game.name]:
        story += [
            text(title, "heading"),
            text(instructions + players),
            table([heads], [1] * len(heads), blank_rows=ROWS),
            text(
                "Afterwards, type this into a spreadsheet under the same headings, and run: "
                "balancelab fit FILE",
                "fine",
            ),
            PageBreak(),
        ]
    if settings.game.name == "countermand" and settings["table.model"] == "real":
        return story + own_table(settings, names)
    return story[:-1]
