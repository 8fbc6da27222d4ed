"""How many more spins would settle whether a rate lies in a band."""

import bisect
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from scipy import special

from experiments.core.measurement import Measurement
from experiments.countermand.flip_fit import FlipSample
from experiments.countermand.spin_fit import MAX_SPINS, SpinSample
from experiments.durdle.habit_fit import HabitSample, SkillSample
from experiments.fitting.records import LoggedGame
from sim.config.settings import Settings, seat_key
from sim.config.values import Flag, Kind, Number, Whole, word
from sim.durdle.settings import MAX_PLAYERS
from sim.engine.estimates import Rate
from sim.errors import InputError, quoted

KINDS: dict[str, dict[str, type[Measurement]]] = {
    "countermand": {"spins": SpinSample, "flips": FlipSample},
    "durdle": {"habits": HabitSample, "skills": SkillSample},
}
MAX_ENTRIES = 50  # of one kind
MAX_GAMES = 5_000


class _Name:
    wanted = "a name in quotes"

    def read(self, given: object) -> str:
        if not isinstance(given, str):
            raise ValueError
        return given


_GAME_FIELDS: dict[str, Kind] = {
    "players": Whole(1, MAX_PLAYERS),
    "turns": Whole(1, 1_000_000),
    "minutes": Number(1e-4, 1440),
    "first": _Name(),
    "first_won": Flag(),
}


class Entry(NamedTuple):
    """One measurement, and whose it is."""

    kind: str
    seat: int | None  # None: everyone without an entry of their own
    measurement: Measurement

    def best(self) -> dict[str, object]:
        return {seat_key(self.seat, key): v for key, v in self.measurement.best().items()}


@dataclass
class MeasuredTable:
    """All that a [measured] table holds."""

    seats: list[str] = field(default_factory=list)  # who p1, p2, ... are
    entries: list[Entry] = field(default_factory=list)
    games: list[LoggedGame] = field(default_factory=list)

    def table(self, values: Mapping[str, object]) -> dict[str, Any]:
        """As plain values, with the fitted `values` that `Settings` looks for."""
        table: dict[str, Any] = {"seats": self.seats} if self.seats else {}
        if self.games:
            table["games"] = [
                {name: value for name, value in game._asdict().items() if value is not None}
                for game in self.games
            ]
        table["values"] = dict(values)
        for kind, seat, measurement in self.entries:
            stored = {name: getattr(measurement, name) for name in measurement.STORED}
            table.setdefault(kind, []).append({"seat": seat_name(seat), **stored})
        return table


def seat_name(seat: int | None) -> str:
    return "all" if seat is None else f"p{seat + 1}"


def evidence_of(settings: Settings) -> MeasuredTable:
    """Checked in full, because the table is text that anyone may have edited."""
    table, kinds = _by_word(settings.evidence), KINDS[settings.game.name]
    try:
        _check_keys(table, "[measured]", {"seats", "games", "values", *kinds})
        entries = [
            _entry(kind, stored, kinds[kind])
            for kind in kinds
            for stored in _tables(table, kind, MAX_ENTRIES)
        ]
        if len({entry[:2] for entry in entries}) < len(entries):
            raise InputError("one seat has two entries of the same kind.")
        seats = table.get("seats", [])
        if not isinstance(seats, list) or not all(isinstance(name, str) for name in seats):
            raise InputError("seats must be a list of names.")
        return MeasuredTable(seats, entries, [_game(g) for g in _tables(table, "games", MAX_GAMES)])
    except InputError as error:
        raise damaged(str(error)) from None


def damaged(problem: str) -> InputError:
    return InputError(
        f"The [measured] part of the settings file cannot be used: {problem} Undo the change, or "
        "delete that part and run `balancelab fit` again."
    )


def _by_word(table: Mapping[str, object]) -> dict[str, object]:
    return {word(key): value for key, value in table.items()}


def _check_keys(table: Mapping[str, object], where: str, known: set[str]) -> None:
    for key in table:
        if key not in known:
            raise InputError(
                f"{quoted(key)} does not belong in {where}. A setting of your own must stand "
                "above the line [measured]."
            )


def _tables(table: Mapping[str, object], name: str, most: int) -> list[dict[str, object]]:
    tables = table.get(name, [])
    if not isinstance(tables, list) or not all(isinstance(each, dict) for each in tables):
        raise InputError(f"{name} must be a list of tables.")
    if len(tables) > most:
        raise InputError(f"{name} is past the limit of {most:,} entries.")
    return [_by_word(each) for each in tables]


def _read(kind: Kind, stored: Mapping[str, object], name: str) -> Any:
    try:
        return kind.read(stored[name])
    except (KeyError, ValueError, OverflowError):
        raise InputError(f"{name} must be {kind.wanted}.") from None


def _entry(kind: str, stored: Mapping[str, object], make: type[Measurement]) -> Entry:
    _check_keys(stored, f"[[measured.{kind}]]", {"seat", *make.STORED})
    seats = {seat_name(seat): seat for seat in (None, *range(MAX_ENTRIES))}
    if word(stored.get("seat")) not in seats:
        raise InputError(f'each of the {kind} needs a seat, such as "all" or "p1".')
    fields = {name: _read(reader, stored, name) for name, reader in make.STORED.items()}
    return Entry(kind, seats[word(stored["seat"])], make(**fields))


def _game(stored: Mapping[str, object]) -> LoggedGame:
    _check_keys(stored, "a game", set(_GAME_FIELDS))
    fields: dict[str, Any] = {
        name: _read(kind, stored, name) if name in stored or name == "players" else None
        for name, kind in _GAME_FIELDS.items()
    }
    return LoggedGame(**fields)


def spins_to_settle(settings: Settings, rate: Rate, band: tuple[float, float]) -> int | None:
    """0 if it is settled already, and None if no number of spins that `fit` takes would do.

    This supposes that the estimate stays where it is, and that the spins are behind all of the
    plausible range. Where flips were measured too, it is therefore the least that could do.
    """
    low, high = rate.plausible or (rate.low, rate.high)
    edges = [edge for edge in band if low < edge < high]
    if not edges:
        return 0
    counts = [
        len(entry.measurement.times)
        for entry in evidence_of(settings).entries
        if isinstance(entry.measurement, SpinSample)
        and any(settings.origin(key) == "measured" for key in entry.best())
    ]
    if not counts or any(rate.low <= edge <= rate.high for edge in edges):
        return None
    # The share of its present length to which the range must shrink, on its worse side.
    ends = [high if edge > rate.value else low for edge in edges]
    share = min(
        (edge - rate.value) / (end - rate.value) for edge, end in zip(edges, ends, strict=True)
    )
    have = min(counts)
    totals = range(have, MAX_SPINS + 1)
    more = bisect.bisect_left(totals, True, key=lambda n: _width(n) <= share * _width(have))
    return more * len(counts) if more < len(totals) else None


def _width(spins: int) -> float:
    return float(special.stdtrit(spins - 1, 0.975)) / math.sqrt(spins)
