"""What a question returns: a sentence, and the data behind it in shapes that any page can draw.

A report is drawn from these alone, so they hold plain JSON values and read back whole.
"""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from sim.countermand.table.furniture import Furniture

Style = Literal["share", "number"]  # a share is stored from 0 to 1 and shown out of 100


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
    `stack`: shares that add up to 1 for each x. `grid`: x names columns, each series a row.
    """

    kind: Literal["lines", "bars", "stack", "grid"]
    title: str
    x_label: str  # with its unit
    y_label: str
    x: list[Any]
    series: list[Series]
    band: tuple[float, float] | None = None  # a range of y to shade
    band_label: str = "fair"
    specialist: bool = False  # a report puts it in the appendix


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
    kind: Literal["table_map"] = "table_map"
    furniture: Furniture | None = None  # with the play area in its middle; None in older reports
    stands: list[tuple[float, float]] = field(default_factory=list)  # where a player may stand
    standing: list[bool] = field(default_factory=lambda: [False, False])  # who chooses a stand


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
    specialist: bool = False  # a report puts it in the appendix


@dataclass(frozen=True)
class Problem:
    """Something that a question found wrong with the rules, for the verdict to weigh."""

    reason: str
    # A fix of the question's own, as a sentence and as settings. Only `advise` recommends one.
    wording: str | None = ""
    changes: dict[str, object] = field(default_factory=dict)
    about: str = ""  # the name of the criterion that judges the same thing, if one does


@dataclass(frozen=True)
class Finding:
    """One question's answer, with its evidence. Every output draws it in its own way."""

    answer: str  # one or two sentences, derived from the data
    pictures: list[Picture] = field(default_factory=list)  # the first leads
    tables: list[ResultTable] = field(default_factory=list)  # beyond the charts' own numbers
    notes: list[str] = field(default_factory=list)  # further conclusions, method and caveats
    problems: list[Problem] = field(default_factory=list)
    data: dict[str, Any] = field(default_factory=dict)  # named results for scripts
    briefs: dict[str, str] = field(default_factory=dict)  # a sentence on each topic of the summary

    def __add__(self, other: "Finding") -> "Finding":
        """The two halves of one question's answer."""
        return Finding(
            f"{self.answer} {other.answer}",
            self.pictures + other.pictures,
            self.tables + other.tables,
            self.notes + other.notes,
            self.problems + other.problems,
            self.data | other.data,
            self.briefs | other.briefs,
        )


@dataclass(frozen=True)
class Input:
    """One setting that an answer rests on, and where its value came from."""

    key: str
    value: str  # with its unit
    origin: str
    help: str
    plausible: str | None
