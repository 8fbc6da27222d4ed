"""What a question, a solver or a command returns: a sentence, and the data behind it.

A report is drawn from these alone, so they hold plain JSON values and read back whole.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal

from sim.config.declaration import Setting
from sim.config.settings import Settings, seat_key, split_key
from sim.countermand.settings import Furniture

Style = Literal["share", "number"]  # a share is stored from 0 to 1 and shown out of 100
# Of a measure. Points are a difference of shares, and are stored as a share is.
Unit = Literal[
    "share", "move_share", "turn_share", "table_share", "points", "minutes", "turns", "cards",
    "flips", "catches", "moves", "matches", "life", "times", "faults",
]  # fmt: skip


@dataclass(frozen=True)
class Figure:
    """A number with its 95% interval. An exact one has no interval and no games."""

    value: float | None  # None: past the cap on turns
    low: float | None = None
    high: float | None = None
    games: int | None = None
    style: Style = "number"
    plausible: tuple[float, float] | None = None  # with the uncertainty of measured inputs
    unfinished: float = 0.0  # share of those games
    in_points: bool | None = None  # a share that is the difference between two


def in_points(figure: Figure | None) -> Figure | None:
    """Marks a share as a difference, which a table then shows in points."""
    return figure and replace(figure, in_points=figure.style == "share")


@dataclass(frozen=True)
class Series:
    label: str
    figures: list[Figure | None]  # one for each of the chart's `x`


@dataclass(frozen=True)
class Chart:
    """`lines`: numeric x. `bars`: x names the rows, each drawn as a mark with its interval.
    `grid`: x names columns, each series a row.
    """

    kind: Literal["lines", "bars", "grid"]
    title: str
    x_label: str  # with its unit
    y_label: str
    x: list[Any]
    series: list[Series]
    band: tuple[float, float] | None = None  # a range of y to shade
    band_label: str = "fair"

    @classmethod
    def of(
        cls,
        title: str,
        x_label: str,
        y_label: str,
        lines: Mapping[str, Mapping[Any, Figure | None]],
        **fields: Any,
    ) -> "Chart":
        """From each series' figures by x. Unless `kind` is given, numbers get lines, names bars."""
        x = list(dict.fromkeys(at for line in lines.values() for at in line))
        if numeric := all(isinstance(at, int | float) for at in x):
            x.sort()
        series = [Series(label, list(map(line.get, x))) for label, line in lines.items()]
        kind = fields.pop("kind", "lines" if numeric else "bars")
        return cls(kind, title, x_label, y_label, x, series, **fields)


@dataclass(frozen=True)
class TableMap:
    """A Countermand table to scale, in cm from the corner of the play area at p1's left."""

    title: str
    width: float
    depth: float
    card_size: tuple[float, float]
    cards: list[tuple[float, float]]  # centres
    seats: list[tuple[float, float]]
    # [player][card]: seconds for one flip from the seat or the best stand; None if out of reach
    seconds: list[list[float | None]]
    access: list[list[Literal["easy", "lean", "walk", "out"]]]
    furniture: Furniture  # with the play area in its middle
    stands: list[tuple[float, float]]  # where a player may stand
    standing: list[bool]  # who chooses a stand
    kind: Literal["table_map"] = "table_map"


@dataclass(frozen=True)
class CardFace:
    """The Quick & Durdle card: for each move ("Q4"), the most that any best play uses it."""

    title: str
    use: dict[str, float]
    dead: list[str]
    kind: Literal["card"] = "card"


Picture = Chart | TableMap | CardFace
Cell = Figure | str | int | float | None


@dataclass(frozen=True)
class ResultTable:
    title: str
    columns: list[str]
    rows: list[list[Cell]]


@dataclass(frozen=True)
class FailedCheck:
    """One of `check`'s criteria that a question is about, and that the rules fail."""

    reason: str
    about: str  # its name
    wording: str | None  # the advised change as sentences, and as settings
    changes: dict[str, Any]


@dataclass(frozen=True)
class Finding:
    """One question's answer, with its evidence. Every output draws it in its own way."""

    answer: str  # one or two sentences, derived from the data
    pictures: list[Picture] = field(default_factory=list)  # the first leads
    tables: list[ResultTable] = field(default_factory=list)  # beyond the charts' own numbers
    notes: list[str] = field(default_factory=list)  # further conclusions, method and caveats
    problems: list[FailedCheck] = field(default_factory=list)  # a report fills these in
    data: dict[str, Any] = field(default_factory=dict)  # named results for scripts
    briefs: dict[str, str] = field(default_factory=dict)  # the answer to each remark, by its words

    def __add__(self, other: "Finding") -> "Finding":
        """The two parts of one question's answer."""
        return Finding(
            f"{self.answer} {other.answer}".strip(),
            self.pictures + other.pictures,
            self.tables + other.tables,
            self.notes + other.notes,
            self.problems + other.problems,
            self.data | other.data,
            self.briefs | other.briefs,
        )


def remarks_finding(answers: dict[str, tuple[str, dict[str, Figure]]], note: str) -> Finding:
    """From each remark's answer, and the figures in that answer by name."""
    rows: list[list[Cell]] = [[*row] for _, figures in answers.values() for row in figures.items()]
    return Finding(
        "Each remark is answered from these figures, or else from the checks at buyers' tables.",
        tables=[ResultTable("The figures behind the answers", ["Figure", "Value"], rows)],
        notes=[note],
        briefs={remark: answer for remark, (answer, _) in answers.items()},
    )


@dataclass(frozen=True)
class Input:
    """One setting that an answer rests on, and where its value came from."""

    key: str
    value: str  # with its unit
    origin: str
    help: str
    plausible: str | None


def guesses(settings: Settings) -> list[Setting]:
    """The guessed numbers that play a part, and that some player has no value of their own for."""

    def guessed(setting: Setting) -> bool:
        seats = range(settings.players) if setting.personal else ()
        keys = [seat_key(seat, setting.key) for seat in seats] or [setting.key]
        return any(settings.origin(key) == "assumed" for key in keys)

    declared = settings.game.declared.values()
    return [s for s in declared if s.plausible and s.matters(settings) and guessed(s)]


def inputs(settings: Settings) -> list[Input]:
    """Every setting that plays a part, and each value that one player was given."""
    declared = settings.game.declared
    keys = [key for key, s in declared.items() if s.matters(settings) or key in settings.given]
    keys += sorted(key for key in settings.given if key not in declared)
    found = []
    for key in keys:
        setting, origin = declared[split_key(key)[1]], settings.origin(key)
        value = settings.written(key)
        if setting.personal and key not in settings.given:  # it may follow from other keys
            free = (s for s in range(settings.players) if seat_key(s, key) not in settings.given)
            value = settings.of(next(free, 0), key)
        ends = setting.plausible if origin == "assumed" else None
        plausible = " to ".join(map(setting.shown, ends)) if ends else None
        shown = setting.shown(value)
        if isinstance(value, tuple) and len(shown) > 60:
            shown = f"{len(value):,} values"
        found.append(Input(key, shown, origin, setting.help, plausible))
    return found


@dataclass(frozen=True, kw_only=True)
class Solution:
    """Per-seat fields, such as `wins`, are lists: p1, p2, ... A field that is None and has None
    as its default is left out of the JSON.
    """

    command: ClassVar[str] = "solve"

    settings: Settings = field(repr=False)
    seed: int
    exact: bool  # if not, the figures are simulated and intervals stand beside them
    exploitability: float | None  # the win chance that the best counter gains
    finding: Finding
