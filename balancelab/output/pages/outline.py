"""A report with its pictures drawn and its parts named, ready for either template."""

from collections import Counter
from typing import NamedTuple

from balancelab.output.charts import numbers, png
from experiments.core.findings import Table
from experiments.report.shapes import GameReport, Report, Section


class Drawn(NamedTuple):
    file: str
    png: bytes
    numbers: Table


class Answer(NamedTuple):
    name: str  # of its anchor and its files
    section: Section
    pictures: list[Drawn]

    @property
    def data_file(self) -> str | None:
        return f"data/{self.name}.csv" if self.pictures or self.tables else None

    @property
    def tables(self) -> list[Table]:
        """Those that do not merely repeat a picture's numbers."""
        shown = [drawn.numbers.rows for drawn in self.pictures]
        return [table for table in self.section.finding.tables if table.rows not in shown]


class Chapter(NamedTuple):
    name: str
    game: GameReport
    answers: list[Answer]


def outline(report: Report) -> list[Chapter]:
    seen: Counter[str] = Counter()

    def unique(name: str) -> str:
        """Two settings files may be for one game."""
        seen[name] += 1
        return name if seen[name] == 1 else f"{name}-{seen[name]}"

    chapters = []
    for game in report.reports:
        name = unique(game.game)
        answers = [_answer(unique(f"{name}-{section.key}"), section) for section in game.sections]
        chapters.append(Chapter(name, game, answers))
    return chapters


def _answer(name: str, section: Section) -> Answer:
    pictures = [
        Drawn(f"charts/{name}-{number}.png", png([picture]), numbers(picture))
        for number, picture in enumerate(section.finding.pictures, 1)
    ]
    return Answer(name, section, pictures)
