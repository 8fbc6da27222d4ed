"""Variants of the user's settings, and whether a difference between two figures is real."""

from dataclasses import replace
from typing import Literal

from experiments.core.findings import Figure
from experiments.core.wording import gains_or_loses, points
from sim.config.settings import Settings, split_key
from sim.config.values import word
from sim.engine import estimates

# Reports make hundreds of comparisons, so one counts as real only well beyond its 95% interval.
CLEARLY = 1.5  # half-widths of that interval, or about 2.9 standard errors


def between_equals(settings: Settings) -> Settings:
    """Two copies of p1, except where the user set a value for everyone."""
    given = {key: value for key, value in settings.given.items() if split_key(key)[0] is None}
    measured = {key: value for key, value in settings.measured.items() if key in given}
    for key, value in settings.given.items():
        seat, plain = split_key(key)
        if seat == 0 and settings.origin(key) == "measured":
            given[plain] = measured[plain] = value
        elif seat == 0:
            given.setdefault(plain, value)
    given.pop("population", None)
    evidence = {kind: _p1s_for_all(entries) for kind, entries in settings.evidence.items()}
    return Settings(
        settings.game, given | settings.annotations, evidence and evidence | {"values": measured}
    )


def _p1s_for_all(entries: object) -> object:
    """Relabel p1's measurements as everyone's, so that the copies keep their uncertainty."""
    if not isinstance(entries, list):
        return entries
    if not all(isinstance(entry, dict) and "seat" in entry for entry in entries):
        return entries
    by_seat = {word(entry["seat"]): entry for entry in entries}
    kept = by_seat.get("p1") or by_seat.get("all")
    return [kept | {"seat": "all"}] if kept else []


def are_equals(settings: Settings) -> bool:
    return between_equals(settings).given == settings.given


def on_real_table(settings: Settings) -> Settings:
    return settings.changed({"table.model": "real"})


def by_lot(settings: Settings) -> Settings:
    """Equals who toss for the first move, so that one change to p1 shows alone."""
    return between_equals(settings).changed({"first": "random"})


def difference(after: Figure, before: Figure) -> Figure:
    """With an interval that treats the two as independent, which errs on the wide side."""
    unfinished, games = max(after.unfinished, before.unfinished), after.games or before.games
    new, old = _with_interval(after), _with_interval(before)
    if new is None or old is None:
        return Figure(None, games=games, style=after.style, unfinished=unfinished)
    change = estimates.difference(new, old)
    exact = Figure(change.value, style=after.style, in_points=after.style == "share")
    if not games:
        return exact
    return replace(exact, low=change.low, high=change.high, games=games, unfinished=unfinished)


def _with_interval(figure: Figure) -> estimates.Rate | None:
    """An exact figure is its own interval. None if unfinished games hide the figure or an end."""
    if figure.value is None:
        return None
    if not figure.games:
        return estimates.Rate(figure.value, figure.value, figure.value)
    if figure.low is None or figure.high is None:
        return None
    return estimates.Rate(figure.value, figure.low, figure.high)


def is_clear(change: Figure) -> bool:
    """Whether a difference stands out from the noise. Its interval may be lopsided."""
    if change.value is None:
        return False
    end_towards_zero = change.low if change.value > 0 else change.high
    noise = 0 if end_towards_zero is None else abs(change.value - end_towards_zero)
    return abs(change.value) > CLEARLY * noise + 1e-12


Effect = Literal["clear", "small", "unknown"]

FEWEST_GAMES = 30  # fewer may all come out alike, which gives a mean an interval of no width


def effect(change: Figure, matters: float) -> Effect:
    """`clear` stands out from the noise. `small` has its whole interval within `matters` of none.

    Anything else is `unknown`: there were too few games, or too few that finished.
    """
    if change.value is None or 0 < (change.games or 0) < FEWEST_GAMES:
        return "unknown"
    if is_clear(change):
        return "clear"
    ends = (end for end in (change.value, change.low, change.high) if end is not None)
    return "small" if max(map(abs, ends)) <= matters else "unknown"


def effect_in_words(change: Figure, matters: float) -> str:
    """A change in a share, to follow its cause: 'Being left-handed ' + 'loses 3 points'."""
    found = effect(change, matters)
    if found == "small":
        return f"changes the result by {points(matters)} at most"
    if found == "unknown" or change.value is None:
        return "cannot be judged from so few finished games"
    return gains_or_loses(change.value)
