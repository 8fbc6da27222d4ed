"""The games that Countermand's questions share, so that one figure has one value in a report."""

from collections.abc import Mapping
from typing import TypeVar

from experiments.core.play_result import PlayResult
from experiments.core.study import Study
from experiments.core.variants import between_equals
from sim.config.settings import Settings

GAMES_AS_WRITTEN = 60_000

Name = TypeVar("Name")


def as_written(study: Study) -> PlayResult:
    """The user's own rules, coin and table, between equals."""
    if "as written" not in study.known:
        [study.known["as written"]] = study.play([between_equals(study.settings)], GAMES_AS_WRITTEN)
    result: PlayResult = study.known["as written"]
    return result


def try_each(
    study: Study, base: Settings, options: Mapping[Name, Mapping[str, object]], games: int
) -> dict[Name, PlayResult]:
    """Play `base` with each option's changes, but for those that the settings rule out."""
    cells = {
        name: cell for name, change in options.items() for _, cell in study.possible([change], base)
    }
    usual = between_equals(study.settings).flat()
    others = {name: cell for name, cell in cells.items() if cell.flat() != usual}
    results = study.play(list(others.values()), games, ranges=False)
    played = dict(zip(others, results, strict=True))
    return {name: played.get(name) or as_written(study) for name in cells}


def with_curved_spins(settings: Settings) -> Settings:
    """Recorded spin times have no median to vary, so a curve stands in for them."""
    if settings["spin.times"]:
        return settings.changed({}, forget=["spin.distribution", "spin.times"])
    return settings
