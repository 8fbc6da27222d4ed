"""The `advise` verb."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Unpack

from balancelab.api.decide.check import open_study
from balancelab.api.running import Changes, Count, GameOrFile, Running
from balancelab.output.files import Place, check_file, write_file
from balancelab.output.settings_files.fresh import portable_text
from sim.config.effort import Effort
from sim.config.settings_file import flatten, load_settings
from sim.errors import InputError

if TYPE_CHECKING:
    from experiments.advice.advise import AdviseResult

MAX_IDEAS = 50


def advise(
    game: GameOrFile,
    *,
    ideas: Sequence[Mapping[str, Any]] = (),
    out: Place | None = None,
    force: bool = False,
    thresholds: Mapping[str, Any] | None = None,
    tables: Count = None,
    depth: str = "normal",
    set: Changes = None,
    games: Count = None,
    precision: Count = None,
    **running: Unpack[Running],
) -> "AdviseResult":
    """Search sets of house rules for the one to print. With `out`, save it as a settings file.

    Each of `ideas` is a rule of the user's own that joins the catalogue, such as
    {"penalty": "1+caught_before", "wording.penalty": "Each catch costs one card more."}.
    The other arguments are those of `check`.
    """
    settings, effort = load_settings(game, set or {}), Effort.if_given(games, precision)
    if len(ideas) > MAX_IDEAS:
        raise InputError(f"That is {len(ideas):,} ideas. Try {MAX_IDEAS} at most in one search.")
    own = [flatten(idea) for idea in ideas]
    for idea in own:
        settings.changed(idea)  # refuses a mistake before the long work
    if out:
        check_file(out, force)
    with open_study(settings, thresholds, tables, depth, effort, running, ("advise", own)) as study:
        from experiments.advice.advise import advise

        result = advise(study, own)
        if out:
            write_file(out, portable_text(result.advised), force)
    return result
