"""Measurements of the model's inputs, and the [measured] table that stores them with the games."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self, get_type_hints

import numpy as np

from experiments.core.games import game_module
from sim.arrays import Floats
from sim.config.settings import Settings, seat_key
from sim.config.values import Flag, Kind, Number, Several, Whole, word
from sim.errors import InputError, quoted

Draws = dict[str, Any]  # for each key, one value a draw

DRAWS_FOR_A_RANGE = 4096
MAX_ENTRIES = 50  # of one kind
MAX_GAMES = 5_000
MAX_SPINS = 10_000


@dataclass(frozen=True)
class Estimate:
    """A fitted number with its 95% range."""

    value: float
    low: float
    high: float

    @classmethod
    def around(cls, value: float, draws: Floats) -> "Estimate":
        low, high = np.quantile(draws, [0.025, 0.975], method="hazen")
        return cls(value, min(rounded(low), value), max(rounded(high), value))


class Measurement(ABC):
    """Data, and their posterior for some settings.

    Each is a frozen dataclass, stored field by field in the [measured] table of a settings file.
    A field is `Annotated` with the `Kind` that checks it when it is read back.
    """

    @property
    def dimensions(self) -> int:
        return 1

    @abstractmethod
    def best(self) -> dict[str, Any]:
        """The fitted settings, under keys without a seat."""

    @abstractmethod
    def draw(self, points: Floats) -> Draws:
        """Plausible values of those settings, one for each of `points` in the unit cube."""

    def as_edited(self, settings: Settings, seat: int | None) -> Self:
        """What to draw from, given the keys that the user has set since the fit."""
        return self

    def estimates(self) -> dict[str, Estimate]:
        """Each fitted number with its range."""
        draws = self.draw(even_points(DRAWS_FOR_A_RANGE, self.dimensions))
        numbers = {key: value for key, value in self.best().items() if isinstance(value, float)}
        return {key: Estimate.around(value, draws[key]) for key, value in numbers.items()}

    @classmethod
    def stored_fields(cls) -> dict[str, Kind]:
        hints = get_type_hints(cls, include_extras=True).items()
        return {name: hint.__metadata__[0] for name, hint in hints if hasattr(hint, "__metadata__")}


def even_points(count: int, dimensions: int, seed: int = 0) -> Floats:
    """[count, dimensions] points that cover the unit cube more evenly than random ones do."""
    from scipy.stats import qmc  # slow to import

    sobol = qmc.Sobol(dimensions, rng=np.random.default_rng(seed))
    return np.clip(sobol.random_base2((count - 1).bit_length())[:count], 1e-9, 1 - 1e-9)


def grid_quantiles(grid: Floats, log_density: Floats, shares: Floats) -> Floats:
    """Quantiles of a density that is known, up to a factor, on an even grid."""
    density = np.exp(log_density - log_density.max())
    below = np.concatenate([[0], np.cumsum(density[1:] + density[:-1])])
    return np.asarray(np.interp(shares, below / below[-1], grid))


def rounded(value: float) -> float:
    """Round to four figures, which is more than any playtest supports."""
    return float(f"{value:.4g}")


class _Name:
    wanted = "a name in quotes"

    def read(self, given: object) -> str:
        if not isinstance(given, str):
            raise ValueError
        return given


_GAME_FIELDS: dict[str, Kind] = {
    "players": Whole(1, 1_000_000),
    "turns": Whole(1, 1_000_000),
    "minutes": Number(1e-4, 1440),
    "first": _Name(),
    "first_won": Flag(),
    "mark": _Name(),
    "finished": Flag(),
}
_TALLY = Several(Number(0, 1e12), 2)


class LoggedGame(NamedTuple):
    """One game, or the part of one that was logged. What the log does not say is None."""

    players: int
    turns: int | None
    minutes: float | None
    first: str | None = None  # who went first
    first_won: bool | None = None
    mark: str | None = None  # of the rule set that it was played by
    finished: bool = True
    # By the measure's name, what was counted and out of how many: 143 flips in 12 turns.
    tallies: Mapping[str, tuple[float, float]] = {}

    def stored(self) -> dict[str, Any]:
        usual = self._field_defaults
        fields = {k: v for k, v in self._asdict().items() if v != usual.get(k) and k != "tallies"}
        return fields | dict(self.tallies)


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
        """Return the table as plain values. `Settings` reads the fitted `values` from it."""
        table: dict[str, Any] = {"seats": self.seats} if self.seats else {}
        if self.games:
            table["games"] = [game.stored() for game in self.games]
        table["values"] = dict(values)
        for kind, seat, measurement in self.entries:
            stored = {name: getattr(measurement, name) for name in measurement.stored_fields()}
            table.setdefault(kind, []).append({"seat": seat_name(seat), **stored})
        return table


def is_mark_of(mark: str | None, settings: Settings) -> bool:
    """Whether a game was played by these rules. No mark, or "new", is taken to mean so."""
    return (mark or "new").upper() in ("NEW", settings.mark)


def seat_name(seat: int | None) -> str:
    return "all" if seat is None else f"p{seat + 1}"


def evidence_of(settings: Settings) -> MeasuredTable:
    """Read the [measured] table. It is checked in full, since anyone may have edited it."""
    if not settings.evidence:
        return MeasuredTable()
    game = game_module(settings.game.name, "playtest")
    table, kinds = _by_word(settings.evidence), game.MEASUREMENTS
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
        tallied = [count.name for count in game.COUNTS]
        games = [_game(stored, tallied) for stored in _tables(table, "games", MAX_GAMES)]
        return MeasuredTable(seats, entries, games)
    except InputError as error:
        raise damaged(error.cause) from None


def with_evidence(
    settings: Settings, table: MeasuredTable, fitted: Collection[str] = ()
) -> Settings:
    """Store `table` in the settings. A measured or newly `fitted` key takes its value from there.

    Where two entries give one key, the later kind wins.
    """
    kinds = list(game_module(settings.game.name, "playtest").MEASUREMENTS)
    table.entries.sort(key=lambda entry: kinds.index(entry.kind))
    best = {key: value for entry in table.entries for key, value in entry.best().items()}
    given = {k: v for k, v in settings.stated.items() if settings.origin(k) != "measured"}
    given |= {
        key: value
        for key, value in best.items()
        if key in fitted or (key in settings.given and settings.origin(key) == "measured")
    }
    return Settings(settings.game, given, table.table(best))


def uncorrected(settings: Settings) -> Settings:
    """Undo whatever was fitted to the counts of the logged games, so that they can judge it."""
    table, kinds = evidence_of(settings), game_module(settings.game.name, "playtest").FROM_COUNTS
    table.entries = [entry for entry in table.entries if entry.kind not in kinds]
    return with_evidence(settings, table)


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
    readers = make.stored_fields()
    _check_keys(stored, f"[[measured.{kind}]]", {"seat", *readers})
    seats = {seat_name(seat): seat for seat in (None, *range(MAX_ENTRIES))}
    if word(stored.get("seat")) not in seats:
        raise InputError(f'each of the {kind} needs a seat, such as "all" or "p1".')
    fields = {name: _read(reader, stored, name) for name, reader in readers.items()}
    return Entry(kind, seats[word(stored["seat"])], make(**fields))


def _game(stored: Mapping[str, object], tallied: Collection[str]) -> LoggedGame:
    _check_keys(stored, "a game", {*_GAME_FIELDS, *tallied})
    given = [name for name in _GAME_FIELDS if name in stored or name == "players"]
    fields: dict[str, Any] = {"turns": None, "minutes": None}
    fields |= {n: _read(_GAME_FIELDS[n], stored, n) for n in given}
    tallies = {name: _read(_TALLY, stored, name) for name in tallied if name in stored}
    if not all(len(tally) == 2 and tally[1] for tally in tallies.values()):
        raise InputError("a game's tally must be a count and what it is out of, as [143, 12].")
    return LoggedGame(**fields, tallies=tallies)
