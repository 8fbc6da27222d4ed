"""A Countermand playtest: what to tally, what it is judged by, and what is fitted to it."""

from collections.abc import Sequence
from typing import cast

from experiments.core.measurement import Entry, LoggedGame, seat_name
from experiments.countermand.flip_fit import FlipSample, fit_flips
from experiments.countermand.pace_fit import Catches, Pace, SuddenStops, fit_counts, guessed_spin
from experiments.countermand.spin_fit import SpinSample, fit_spins
from experiments.fitting.plan import Count, Scoresheet
from experiments.fitting.records import Playtest
from sim.config.settings import Settings
from sim.config.values import Number

MEASUREMENTS = {"spins": SpinSample, "flips": FlipSample}
MEASUREMENTS |= {"pace": Pace, "sudden": SuddenStops, "catches": Catches}
FROM_COUNTS = ("pace", "sudden", "catches")
BEFORE_JUDGING, AFTER_JUDGING = (fit_spins, fit_flips), (fit_counts,)
COUNTS = (
    Count("flips_a_turn", "flips a turn", 0.18, is_needed=True),
    Count("caught_share", "turns caught", 0.15, is_needed=True),
    Count("unwarned_share", "turns caught by a sudden stop", 0.15),
    Count("turns.median", "turns in a typical game", 0.5, is_a_game=True),
    Count("minutes.median", "minutes for a typical game", 0.5, is_a_game=True),
    Count("first_player", "the first player's wins", 0.1, is_a_game=True),
)
PACE_GAP = 1.3  # between two people, which few pairs exceed
ALLOWED_FOR = "The limits allow for a longer or shorter pause, and for one player being quicker."
BEYOND_AN_EVENING = "No evening can show that the game is fair: that takes hundreds of games."


def cases(settings: Settings) -> list[Settings]:
    """The settings, then the quickest and the slowest evening that they leave open."""
    short, long = {}, {}
    if not settings.is_given("pause"):
        ends = settings.game.declared["pause"].plausible or ()
        short, long = ({"pause": end} for end in ends)
    if settings.of(0, "flip_time") == settings.of(1, "flip_time"):
        usual = settings.of(0, "flip_time")
        kind = cast(Number, settings.game.declared["flip_time"].kind)
        short["p1.flip_time"] = max(usual / PACE_GAP**0.5, kind.low)
        short["p2.flip_time"] = min(usual * PACE_GAP**0.5, kind.high)
    return [settings, settings.changed(short), settings.changed(long)]


def as_played(
    settings: Settings, games: Sequence[LoggedGame] = (), seats: Sequence[str] = ()
) -> Settings:
    """With the first move as the log has it. In the plan, with no games yet, it alternates."""
    starters = {game.first for game in games if game.first}
    if len(starters) > 1 or not games:
        return settings.changed({"first": "random"})
    if starters & set(seats[:2]):
        return settings.changed({"first": seat_name(seats.index(starters.pop()))})
    return settings


def scoresheet(settings: Settings, names: tuple[str, str]) -> Scoresheet:
    a, b = (
        f"{letter} ({name})" if name else letter for letter, name in zip("AB", names, strict=True)
    )
    steps = [
        f"Two people, {a} and {b}, play by the rule sheet, and a third keeps this page. After a "
        "practice game, they start as listed below. They swap seats after every fourth game.",
        "Make a stroke under Turns for each turn, and under Caught for each that ends in a catch. "
        "If the coin stopped without a rattle and caught the player, make one under Sudden too.",
        "Under Flips, jot down the cards flipped in each turn, before any penalty, as 12+9+14. At "
        "the end, write who won (A or B) and the minutes, as 4.5.",
    ]
    if spin := guessed_spin(settings):
        steps.append(
            f"The limits are for a coin that spins {spin:g} seconds, which is a guess. Time 30 "
            "spins of yours and give that file with the log; the limits then move."
        )
    return Scoresheet(steps, ["First", "Turns", "Flips", "Caught", "Sudden"], ["A", "B"])


def logged_games(playtest: Playtest, base: Settings) -> list[LoggedGame]:
    return playtest.games


def is_outdated(old: Entry, new: Entry) -> bool:
    """Flips are timed one player at a time. Every other kind is fitted for the whole table."""
    if old.kind == "flips":
        return new.kind == "flips" and new.seat in (None, old.seat)
    return old.kind == new.kind or (old.kind, new.kind) == ("pace", "flips")
