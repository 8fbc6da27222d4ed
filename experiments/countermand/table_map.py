"""The real table as each player finds it."""

import numpy as np

from experiments.core.findings import TableMap
from sim.config.settings import Settings
from sim.countermand.kernels.state import HAND, PLAYER
from sim.countermand.match import describe_body
from sim.countermand.table.body import NEVER, seat_both
from sim.countermand.table.geometry import Geometry
from sim.countermand.table.laying import lay_table
from sim.countermand.table.reach import access, is_standing


def table_map(settings: Settings, title: str) -> TableMap:
    """From the kernel's own tables. Drawn people are shown as their fixed selves."""
    settings = settings.changed({}, forget=["population"])
    geometry, cards = Geometry.of(settings), settings["cards"]
    players, hands = np.zeros(2, PLAYER), np.zeros((2, 2), HAND)
    for seat in (0, 1):
        describe_body(players[seat], settings, seat)
    seat_both(lay_table(geometry), players, hands)
    effort = players["effort"][:, :cards]
    return TableMap(
        title,
        geometry.width,
        geometry.depth,
        geometry.card_size,
        [(x, y) for x, y in geometry.cards.round(2).tolist()],
        [(x, y) for x, y in geometry.seats.tolist()],
        [[round(time, 3) if time < NEVER else None for time in row] for row in effort.tolist()],
        [access(settings, seat) for seat in (0, 1)],
        furniture=geometry.furniture,
        stands=[(x, y) for x, y in geometry.stands.round(2).tolist()],
        standing=[is_standing(settings, seat) for seat in (0, 1)],
    )
