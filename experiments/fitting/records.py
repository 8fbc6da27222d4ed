"""What a playtest recorded, whichever file it came in, and what `fit` makes of it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple, TypeVar

from experiments.core.findings import Cell, Figure, Finding, ResultTable, Style
from experiments.core.measurement import Entry, Estimate, LoggedGame, Measurement, seat_name
from experiments.fitting.cells import as_seen
from experiments.fitting.options import DoubtError, Note, Options
from sim.config.settings import Settings
from sim.engine.estimates import Rate
from sim.errors import InputError, Remedy, quoted

if TYPE_CHECKING:
    from experiments.core.session import Session  # loads numba, which reading does not need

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

    options: Options = field(default_factory=Options)  # by which they are read and fitted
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

    def __post_init__(self) -> None:
        for nickname, name in self.options.nicknames.items():
            old, new = self.name(as_seen(nickname)), self.name(as_seen(name))
            self._spellings |= {key: new for key, was in self._spellings.items() if was == old}

    def name(self, written: str) -> str:
        """A player's or a coin's name as it was first spelt."""
        tidy = " ".join(written.split())[:60]
        return self._spellings.setdefault(spelling_key(tidy), tidy)

    def with_skipped_lines(self, error: InputError, prefix: str = "") -> InputError:
        """The same refusal or doubt, with a sentence on any skipped lines after its cause."""
        cause = prefix + error.cause
        if self.skipped:
            count = len({(each.file, each.line) for each in self.skipped})
            shown = min(
                self.skipped,
                key=lambda s: (s.reason == ABOVE_HEADER, not any(map(str.isdigit, s.text))),
            )
            many = "One line was skipped:" if count == 1 else f"{count} lines were skipped, such as"
            is_plain = all(source.file == shown.file for source in self.sources)
            where = f"line {shown.line}" if is_plain else f"line {shown.line} of {shown.file}"
            cause += f" {many} {where}, {quoted(shown.text)} ({shown.reason})."
        if isinstance(error, DoubtError):
            return DoubtError(cause, error.choices, error.remedy)
        return InputError(cause, remedy=error.remedy)

    def note(self, text: str) -> None:
        if text not in self.notes[-20:]:
            self.notes.append(text)


def spelling_key(name: str) -> str:
    return name.casefold().replace(" ", "")


@dataclass(frozen=True)
class SpinFit:
    """The median and the spread are those of the spins that were not duds."""

    who: str
    seat: str | None  # "all", "p1", ...; None if no setting was made from it
    times: list[float]  # in the order they happened, duds included
    dud_times: list[float]
    distribution: str
    median: Estimate
    spread: Estimate
    duds: Estimate


@dataclass(frozen=True)
class FlipFit:
    """What the rows cannot tell is None."""

    who: str
    seat: str | None
    rows: int
    flip_time: Estimate
    two_hands: Estimate | None = None
    distance_cost: Estimate | None = None


@dataclass(frozen=True)
class HabitFit:
    who: str
    seat: str | None
    plays: int
    strategy: str
    mix: dict[str, Rate]
    durdle_share: Rate
    duel_plays: int  # those that the skill rests on
    skill: Estimate | None

    @property
    def favourites(self) -> str:
        ranked = sorted(self.mix.items(), key=lambda item: -item[1].value)[:3]
        return ", ".join(f"{move} {rate.value:.0%}" for move, rate in ranked if rate.value)


@dataclass(frozen=True)
class TurnCounts:
    who: str
    turns: int
    flips_a_turn: float | None
    caught: Rate | None


CountCall = Literal["agrees", "disagrees", "too few games to tell"]


@dataclass(frozen=True)
class JudgedCount:
    name: str  # of the measure
    what: str
    logged: Figure
    predicted: Figure
    low: float  # the limits for so many games
    high: float
    games: float  # what the log is worth, in whole games
    error: float  # the standard error of the count, by the model
    call: CountCall


@dataclass(frozen=True)
class Judgement:
    call: Literal["go ahead", "model is off", "play more"]
    headline: str
    counts: list[JudgedCount]
    more_games: int = 0


@dataclass(frozen=True)
class Correction:
    """An input that was fitted to the logged counts."""

    key: str
    what: str
    before: float
    after: Estimate


@dataclass
class FitResult:
    """What was read, what it measures, and the files written. Parts without data stay empty."""

    command: ClassVar[str] = "fit"

    settings: Settings = field(repr=False)  # with the fit in them, once it is made
    read: list[Source]
    skipped: list[Skipped]
    notes: list[str]
    spins: SpinFit | None = None  # everyone's together
    spinners: list[SpinFit] = field(default_factory=list)  # each one's, if they differ
    flips: list[FlipFit] = field(default_factory=list)
    turns: list[TurnCounts] = field(default_factory=list)
    habits: list[HabitFit] = field(default_factory=list)
    fitted: dict[str, object] = field(default_factory=dict)  # the settings that were measured
    judgement: Judgement | None = None  # made before the corrections
    logged_games: Finding | None = None  # that judgement, to show
    corrections: list[Correction] = field(default_factory=list)
    widened: list[str] = field(default_factory=list)  # a sentence on each buyers' range
    advice: str | None = None  # whether it still holds
    seed: int | None = None  # of the games simulated for that comparison
    settings_file: str | None = None
    picture: str | None = None

    @property
    def tables(self) -> list[ResultTable]:
        """What was measured, for the terminal and the page alike."""
        pooled = [self.spins] if self.spins and self.spins.seat else []
        turns = [each for each in self.turns if each.caught or each.flips_a_turn is not None]
        spins = [*self.spinners, *pooled]
        parts: list[Sequence[object]] = [spins, self.flips, turns, self.habits, self.corrections]
        return [
            ResultTable(title, list(columns.values()), [_row(fit, columns) for fit in fits])
            for (title, columns), fits in zip(_LAYOUT.items(), parts, strict=True)
            if fits
        ]


# Each table's title, and the heading of each field that it shows.
# fmt: off
_LAYOUT = {
    "The coin, with 95% ranges. Duds are counted apart": {
        "who": "", "seat": "seat", "times": "spins", "distribution": "shape",
        "median": "typical spin (s)", "spread": "spread", "dud_times": "duds", "duds": "as a share",
    },
    "Flipping, with 95% ranges": {
        "who": "", "seat": "seat", "rows": "rows", "flip_time": "one flip (s)",
        "two_hands": "two hands against one", "distance_cost": "twice as far adds (s)",
    },
    "Logged turns, with 95% ranges": {
        "who": "", "turns": "turns", "flips_a_turn": "flips a turn", "caught": "caught",
    },
    "Habits, with 95% ranges. Skill runs from 0 (random) to 1 (perfect)": {
        "who": "", "seat": "seat", "plays": "plays", "durdle_share": "Durdles",
        "favourites": "favourites", "skill": "skill",
    },
    "Corrected from the games' counts, with 95% ranges": {
        "what": "", "key": "setting", "before": "before", "after": "after",
    },
}
# fmt: on


def _row(fit: object, fields: Iterable[str]) -> list[Cell]:
    row: list[Cell] = []
    for name in fields:
        match value := getattr(fit, name):
            case Estimate() if name == "after":  # finely enough to set beside `before`
                row.append(f"{value.value:.2f} ({value.low:.2f} to {value.high:.2f})")
            case Estimate() | Rate():
                is_share = isinstance(value, Rate) or name == "duds"
                style: Style = "share" if is_share else "number"
                row.append(Figure(value.value, value.low, value.high, style=style))
            case list():
                row.append(len(value))
            case float():
                row.append(f"{value:.3g}")
            case _:
                row.append("-" if value is None else value)
    return row


@dataclass
class Fitting:
    """A fit under way. Each step of a game's fit adds to `result` and to `new`."""

    playtest: Playtest
    session: "Session | None"  # without one, no games are simulated
    result: FitResult
    games: list[LoggedGame]  # those played by the rules that are being judged
    seats: list[str] = field(default_factory=list)  # who p1, p2, ... are
    new: list[Entry] = field(default_factory=list)  # measurements not yet in the settings

    def note(self, text: str, remedy: Remedy | str = "") -> None:
        self.result.notes.append(Note(text, remedy))

    def use(self, kind: str, measurement: Measurement, who: str | None = None) -> str | None:
        """Make settings of a player's measurement, or everyone's. Return its seat, if any."""
        if who is not None and who not in self.seats:
            return None
        self.new.append(Entry(kind, None if who is None else self.seats.index(who), measurement))
        return seat_name(self.new[-1].seat)
