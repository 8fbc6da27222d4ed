"""What a playtest recorded, whichever file it came in."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from experiments.core.measurement import LoggedGame
from sim.errors import quoted

T = TypeVar("T")
ABOVE_HEADER = "above the header"


def grouped(records: Iterable[T], name: str) -> dict[str, list[T]]:
    """The records by the value of one field, in the order in which those first come."""
    groups = defaultdict(list)
    for record in records:
        groups[getattr(record, name)].append(record)
    return dict(groups)


class Skipped(NamedTuple):
    file: str
    line: int
    text: str
    reason: str


class Column(NamedTuple):
    number: int  # from 1
    heading: str
    role: str | None  # None: not used

    @property
    def name(self) -> str:
        return quoted(self.heading) if self.heading else f"column {self.number}"


class Source(NamedTuple):
    """One file, or one sheet of a workbook, and what it turned out to hold."""

    file: str
    kind: str
    records: int
    columns: list[Column]

    @property
    def columns_in_words(self) -> str:
        used = [f"{each.role} = {each.name}" for each in self.columns if each.role]
        unused = [each.name for each in self.columns if not each.role]
        others = f" Not used: {', '.join(unused)}." if unused else ""
        return f"Columns: {', '.join(used)}.{others}"


class TimedSpin(NamedTuple):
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
    caught: bool | None = None
    sudden: bool | None = None  # caught by a stop that gave no warning


class Play(NamedTuple):
    """One player's choice in a round of Quick & Durdle."""

    player: str
    move: int  # Quick 4 is 4 and Durdle 4 is -4
    line: int
    target: str = ""


@dataclass
class DurdleGame:
    file: str
    rounds: dict[int, dict[str, Play]] = field(default_factory=dict)  # by number, then by player
    mark: str | None = None
    intact: bool = True  # every move could be read
    finished: bool = False
    minutes: float | None = None

    @property
    def plays(self) -> list[Play]:
        return [play for round_ in self.rounds.values() for play in round_.values()]

    @property
    def is_whole(self) -> bool:
        """Whether every round from the first was read, so that lives can be worked out."""
        return self.intact and list(self.rounds) == list(range(1, len(self.rounds) + 1))


@dataclass
class Playtest:
    """The records of all the files, with what was skipped and noted on the way."""

    spins: list[TimedSpin] = field(default_factory=list)
    timed_rows: list[TimedRow] = field(default_factory=list)
    turns: list[LoggedTurn] = field(default_factory=list)
    durdle_games: list[DurdleGame] = field(default_factory=list)
    games: list[LoggedGame] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    played: set[str] = field(default_factory=set)  # "countermand", "durdle", or both
    headings: list[str] = field(default_factory=list)  # of every column, for a refusal
    answers_used: set[str] = field(default_factory=set)  # of --column, --role and --strike
    _spellings: dict[str, str] = field(default_factory=dict)

    def name(self, written: str) -> str:
        """A player's or a coin's name as it was first spelt."""
        tidy = " ".join(written.split())[:60]
        return self._spellings.setdefault(spelling_key(tidy), tidy)

    def add_nickname(self, nickname: str, name: str) -> None:
        old, new = self.name(nickname), self.name(name)
        for key, spelling in self._spellings.items():
            if spelling == old:
                self._spellings[key] = new

    def skipped_in_words(self) -> str:
        """A sentence to append to a refusal; empty if no line was skipped."""
        if not self.skipped:
            return ""
        count = len({(each.file, each.line) for each in self.skipped})
        shown = min(
            self.skipped,
            key=lambda each: (each.reason == ABOVE_HEADER, not any(map(str.isdigit, each.text))),
        )
        how_many = "One line was skipped:" if count == 1 else f"{count} lines were skipped, such as"
        is_plain = all(source.file == shown.file for source in self.sources)
        where = f"line {shown.line}" if is_plain else f"line {shown.line} of {shown.file}"
        return f" {how_many} {where}, {quoted(shown.text)} ({shown.reason})."

    def note(self, text: str) -> None:
        if text not in self.notes[-20:]:
            self.notes.append(text)


def spelling_key(name: str) -> str:
    return name.casefold().replace(" ", "")
