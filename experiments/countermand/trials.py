"""The games that Countermand's questions share, and its table as a picture."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from experiments.core.charting import p1_share
from experiments.core.findings import Figure, TableMap
from experiments.core.play_result import PlayResult
from experiments.core.session import Study
from experiments.core.variants import between_equals, by_lot, difference
from sim.config.settings import Settings
from sim.countermand.geometry import Geometry, lay_table
from sim.countermand.kernels.body import NEVER, seat_both
from sim.countermand.kernels.state import HAND, PLAYER
from sim.countermand.match import describe_body
from sim.countermand.reach import access, is_standing
from sim.countermand.solvers.exact import Chain, best_quotas, is_solvable, play_exactly, solve
from sim.countermand.solvers.search import StoppingSearch, without_opening
from strategies.countermand import Greedy

GAMES, MANY_GAMES = 5_000, 24_000
SEARCH_GAMES = 300  # for each rule in the first round of the search for when to stop
SPINS = (4, 6, 8, 11, 15)  # seconds

Name = TypeVar("Name")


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
        geometry.furniture,
        [(x, y) for x, y in geometry.stands.round(2).tolist()],
        [is_standing(settings, seat) for seat in (0, 1)],
    )


def baseline(study: Study) -> PlayResult:
    """The study's own rules, coin and table, between equals. Every question quotes these games."""
    if "baseline" not in study.known:
        [study.known["baseline"]] = study.play([between_equals(study.settings)], MANY_GAMES)
    result: PlayResult = study.known["baseline"]
    return result


def try_each(
    study: Study, base: Settings, options: Mapping[Name, Mapping[str, object]], games: int = GAMES
) -> dict[Name, PlayResult]:
    """Play `base` with each option's changes, but for those that the settings rule out."""
    cells = {
        name: cell for name, change in options.items() for _, cell in study.possible([change], base)
    }
    usual = between_equals(study.settings).flat()
    others = {name: cell for name, cell in cells.items() if cell.flat() != usual}
    results = study.play(list(others.values()), games, ranges=False)
    played = dict(zip(others, results, strict=True))
    return {name: played.get(name) or baseline(study) for name in cells}


def by_spin(study: Study, spins: Sequence[int] = SPINS) -> dict[int, PlayResult]:
    """Between equals, with coins that typically spin for so many seconds."""
    equals = between_equals(study.settings)
    if equals["spin.times"]:  # recorded times have no median to vary, so a curve stands in
        equals = equals.changed({}, forget=["spin.distribution", "spin.times"])
    return try_each(study, equals, {spin: {"spin.median": spin} for spin in spins})


class Solved(NamedTuple):
    """Best play on the even table."""

    gain: Figure
    quota: int  # flips to try in the first turn
    catches: Figure
    first_player: Figure


class Adapted(NamedTuple):
    """Equal players who both keep to the best stopping rule found."""

    played: PlayResult
    strategy: str
    gain: Figure  # over half the decided games, by stopping well against a player who never stops
    even: Solved | None  # None for rules that have no exact answer


def adapt(study: Study, settings: Settings) -> Adapted:
    even = _solved(settings.changed({"table.model": "even"}))
    if even and settings["table.model"] == "even":
        [played] = study.play([settings.for_all({"strategy": "optimal"})], GAMES, ranges=False)
        return Adapted(played, "optimal", even.gain, even)
    games, seed = study.effort(GAMES).most_games, study.session.fresh("stopping").seed
    games = max(games * SEARCH_GAMES // GAMES, 1)
    search = StoppingSearch(study.session.runner, [without_opening(settings)], seed, games)
    strategy = search.equilibrium().rules[0].name
    adapted = settings.for_all({"strategy": strategy})
    cells = [adapted, by_lot(adapted).changed({"p2.strategy": "greedy"})]
    played, duel = study.play(cells, 2 * GAMES, ranges=False)
    return Adapted(played, strategy, difference(p1_share(duel), Figure(0.5, style="share")), even)


def _solved(settings: Settings) -> Solved | None:
    if not is_solvable(settings):
        return None
    chain, tossed = Chain.of(settings), Chain.of(by_lot(settings))
    quotas, greedy = solve(chain).quotas, Greedy().plan(settings, 1).tries(settings, 1)
    countered = play_exactly(tossed, best_quotas(tossed, (None, greedy)))
    best, opening = play_exactly(chain, quotas), int(quotas[0][0][settings["start"]])
    gain = Figure((countered.p1 - countered.p2) / 2, style="share", in_points=True)
    return Solved(gain, opening, Figure(best.catches), Figure(best.first_player, style="share"))
