"""How many games to play."""

from dataclasses import dataclass

from sim.config.declaration import Setting
from sim.config.values import Choice, Number, Whole
from sim.errors import InputError

MAX_GAMES = 10**15
USUAL_PRECISION = 0.002
FEWEST_GAMES = 2_000  # before a precision is believed

GAMES = Setting("games", None, Whole(1, MAX_GAMES), "limit", "games to play")
PRECISION = Setting("precision", None, Number(1e-7, 0.5, "share"), "limit", "half-width to reach")
SEED = Setting("seed", None, Whole(0, 2**63 - 1), "limit", "makes a run repeatable")
DEPTH = Setting("depth", "normal", Choice(("quick", "normal", "thorough")), "limit", "of a study")
TABLES = Setting("tables", None, Whole(2, 4096), "limit", "buyers' tables to draw")
THREADS = Setting("threads", None, Whole(1, 1024), "limit", "threads to play on")


@dataclass(frozen=True)
class Effort:
    """So many `games`, or else until every rate's 95% interval is within `precision`."""

    games: int | None = None
    precision: float = USUAL_PRECISION

    @classmethod
    def read(cls, games: object, precision: object, usual: float = USUAL_PRECISION) -> "Effort":
        if games is not None and precision is not None:
            raise InputError("Give games or precision, not both: each decides when to stop.")
        if games is not None:
            return cls(GAMES.read(games, "games"))
        return cls(None, usual if precision is None else PRECISION.read(precision, "precision"))

    @classmethod
    def if_given(cls, games: object, precision: object) -> "Effort | None":
        return None if games is None and precision is None else cls.read(games, precision)

    @property
    def most_games(self) -> int:
        """What an even chance needs, which is the worst case."""
        return self.games or max(round((0.98 / self.precision) ** 2), FEWEST_GAMES)
