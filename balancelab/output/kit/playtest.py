"""Sheets to fill in at a playtest, headed with the columns that `fit` reads."""

from reportlab.platypus import PageBreak

from balancelab.output.kit.countermand_table import own_table
from balancelab.output.kit.names import Names
from balancelab.output.kit.paper import Story, table, text
from experiments.fitting import options
from sim.config.settings import Settings

MOST_NAMED = 4  # in a sheet's heading
ROWS = 23

_LOGS = {
    "countermand": (
        ("Spins", options.SPIN_COLUMNS, options.SPIN_INSTRUCTIONS),
        ("Flips", options.FLIP_COLUMNS, options.FLIP_INSTRUCTIONS),
        ("Games", options.COUNTERMAND_COLUMNS, options.COUNTERMAND_INSTRUCTIONS),
    ),
    "durdle": (("Games", options.DURDLE_COLUMNS, options.DURDLE_INSTRUCTIONS),),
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
