"""What a playtest recorded, whichever file it came in."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Skipped(NamedTuple):
    file: str
    line: int
    text: str
    reason: str


class Source(NamedTuple):
    """One file, or one sheet of a workbook, and what it turned out to hold."""

    file: str
    kind: str
    records: int


class Spin(NamedTuple):
    seconds: float
    player: str = ""
    coin: str = ""
    file: str = ""
    line: int = 0


class TimedRow(NamedTuple):
    player: str
    move: float  # cm that the hand travels to each card
    hands: int
    cards: int
    seconds: float


class LoggedTurn(NamedTuple):
    player: str
    flips: int | None
    caught: bool | None


class LoggedGame(NamedTuple):
    """A game played to its end. What the log does not say is None."""

    players: int
    turns: int | None
    minutes: float | None
    first: str | None = None  # who went first
    first_won: bool | None = None


class Play(NamedTuple):
    """One player's choice in a round of Quick & Durdle."""

    player: str
    move: int  # Quick 4 is 4 and Durdle 4 is -4
    line: int


class DurdleGame(NamedTuple):
    file: str
    rounds: list[list[Play]]
    whole: bool  # whether every round from the first was read, so that lives can be worked out
    finished: bool


@dataclass
class Playtest:
    spins: list[Spin] = field(default_factory=list)
    timed_rows: list[TimedRow] = field(default_factory=list)
    turns: list[LoggedTurn] = field(default_factory=list)
    durdle_games: list[DurdleGame] = field(default_factory=list)
    games: list[LoggedGame] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    _spellings: dict[str, str] = field(default_factory=dict)

    def name(self, written: str) -> str:
        """A player's or a coin's name as it was first spelt."""
        tidy = " ".join(written.split())[:60]
        return self._spellings.setdefault(tidy.casefold().replace(" ", ""), tidy)

    def note(self, text: str) -> None:
        if text not in self.notes[-20:]:
            self.notes.append(text)
