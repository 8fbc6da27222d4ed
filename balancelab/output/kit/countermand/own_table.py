"""The designer's own table with its measurements, to set a playtest up as it was simulated."""

from balancelab.output.kit.countermand.table_plan import first_players_cards, table_plan
from balancelab.output.kit.names import Names, who
from balancelab.output.kit.paper import Story, table, text
from sim.config.settings import Settings
from sim.countermand.table.geometry import Geometry
from sim.countermand.table.reach import cannot_win, is_standing, out_of_reach


def own_table(settings: Settings, names: Names) -> Story:
    geometry = Geometry.of(settings)
    furniture = geometry.furniture
    size = f"{_length(furniture.width)} by {_length(furniture.depth)}"
    if furniture.shape == "round":
        size = f"round, {_length(furniture.width)} across"
    rows = [
        ["Part", "In the settings"],
        ["The table", size],
        ["The cards cover", f"{_length(geometry.width)} by {_length(geometry.depth)}"],
    ]
    if geometry.gap is not None:
        rows.append(["Between cards", _length(geometry.gap)])
    beyond = {player.seat: len(player.cards) for player in out_of_reach(settings)}
    for seat in (0, 1):
        place = "stands at any dot" if is_standing(settings, seat) else "spins from the seat"
        if settings.of(seat, "mobility") == "seated":
            place = "stays seated"
        facts = [f"{_length(settings.of(seat, 'height'))} tall", place]
        if reach := settings.of(seat, "reach"):  # people who are drawn at random have none
            facts.insert(1, f"reaches {_length(reach)}")
        if settings.of(seat, "hands") == 1:
            facts.append("uses one hand")
        if seat in beyond:
            facts.append(f"cannot reach {beyond[seat]} of the cards")
        rows.append([who(names, seat), ", ".join(facts)])
    story = [text("Your table", "heading")]
    if warning := cannot_win(settings):
        story.append(text(warning, "lead"))
    return [
        *story,
        text("This is the table in your settings. It is for your playtests, not for buyers."),
        table_plan(settings, first_players_cards(settings), names, depth=70, own=True),
        table(rows, [1, 3]),
    ]


def _length(cm: float) -> str:
    return f"{round(cm, 1):g} cm ({round(cm / 2.54, 1):g} in)"
