"""A report with its pictures drawn and its parts named, ready for either template."""

from collections import Counter
from typing import NamedTuple

from balancelab.output.charts import numbers, png
from balancelab.output.pages.one_page import OnePage, checks_table, groups_table, one_page
from experiments.core.findings import Chart, ResultTable
from experiments.report.shapes import GameReport, Report, Section


class DrawnPicture(NamedTuple):
    file: str
    png: bytes
    numbers: ResultTable
    specialist: bool


class Exhibits(NamedTuple):
    pictures: list[DrawnPicture]
    tables: list[ResultTable]


class Answer(NamedTuple):
    """One question's section, with its pictures drawn."""

    name: str  # of its anchor and its files
    section: Section
    pictures: list[DrawnPicture]

    @property
    def data_file(self) -> str | None:
        return f"data/{self.name}.csv" if self.pictures or self.tables else None

    @property
    def tables(self) -> list[ResultTable]:
        """Those that do not merely repeat a picture's numbers."""
        shown = [drawn.numbers.rows for drawn in self.pictures]
        return [table for table in self.section.finding.tables if table.rows not in shown]

    @property
    def evidence(self) -> Exhibits:
        pictures = [drawn for drawn in self.pictures if not drawn.specialist]
        return Exhibits(pictures, [table for table in self.tables if not table.specialist])

    @property
    def appendix(self) -> Exhibits | None:
        pictures = [drawn for drawn in self.pictures if drawn.specialist]
        tables = [table for table in self.tables if table.specialist]
        return Exhibits(pictures, tables) if pictures or tables else None


class Chapter(NamedTuple):
    """One game's part of the report."""

    name: str
    game: GameReport
    answers: list[Answer]
    page: OnePage | None
    pdf: bytes | None  # of the page
    checks: ResultTable | None
    groups: ResultTable | None

    @property
    def pdf_file(self) -> str:
        return f"{self.name}-summary.pdf"

    @property
    def anchors(self) -> dict[str, str]:
        """Of each question, by its key."""
        return {answer.section.key: answer.name for answer in self.answers}


def outline(report: Report, version: str) -> list[Chapter]:
    from balancelab.output.pages.summary_pdf import summary_pdf  # reportlab is slow to import

    seen: Counter[str] = Counter()

    def unique(name: str) -> str:
        """Two settings files may be for one game."""
        seen[name] += 1
        return name if seen[name] == 1 else f"{name}-{seen[name]}"

    footer = f"The evidence is in report.html (balancelab {version}, seed {report.seed})."
    chapters = []
    for game in report.reports:
        name, page = unique(game.game), one_page(game)
        answers = [_answer(unique(f"{name}-{section.key}"), section) for section in game.sections]
        pdf = summary_pdf(page, footer) if page else None
        checks = checks_table(game.verdict) if game.verdict else None
        groups = groups_table(game.verdict) if game.verdict else None
        chapters.append(Chapter(name, game, answers, page, pdf, checks, groups))
    return chapters


def _answer(name: str, section: Section) -> Answer:
    pictures = []
    for number, picture in enumerate(section.finding.pictures, 1):
        specialist = isinstance(picture, Chart) and picture.specialist
        file = f"charts/{name}-{number}.png"
        pictures.append(DrawnPicture(file, png([picture]), numbers(picture), specialist))
    return Answer(name, section, pictures)
