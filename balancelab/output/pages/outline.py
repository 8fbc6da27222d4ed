"""A report with its pictures drawn and its rule sets side by side, ready for either template."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from balancelab.output.charts import png
from balancelab.output.figures import numbers
from balancelab.output.pages import summary
from balancelab.output.pages.summary import ADVISED, GIVEN, GameSummary, Item, Part, named
from experiments.core.findings import Chart, Picture, ResultTable, Series
from experiments.report.shapes import GameReport, Report, Section

Exhibit = TypeVar("Exhibit", bound=Picture | ResultTable)


class DrawnPicture(NamedTuple):
    file: str
    png: bytes
    numbers: ResultTable


class Evidence(NamedTuple):
    """One question's section. Every answer, picture and table names its rule set."""

    name: str  # of its anchor and its files
    section: Section
    answers: list[Item]
    pictures: list[DrawnPicture]
    tables: list[ResultTable]
    notes: list[Item]

    @property
    def data_file(self) -> str | None:
        return f"data/{self.name}.csv" if self.pictures or self.tables else None


class Chapter(NamedTuple):
    """One game's part of the report."""

    name: str
    game: GameReport
    evidence: dict[str, Evidence]  # by the question's key
    summary: GameSummary | None
    pdf: bytes | None  # of the summary
    checks: list[Part]
    checks_table: ResultTable | None
    choices: list[Part]

    @property
    def pdf_file(self) -> str:
        return f"{self.name}-summary.pdf"

    @property
    def replayed(self) -> str:
        """The rules of the recorded game. A report without marks recorded the user's own."""
        advice = self.game.verdict and self.game.verdict.advice
        if advice and advice.mark:
            return named(f"the {ADVISED.lower()}", advice.mark)
        return named(GIVEN.lower(), self.game.mark)

    def data_file(self, subject: str) -> str:
        return f"data/{self.name}-{subject}.csv"


def outline(report: Report, version: str) -> list[Chapter]:
    from balancelab.output.pages.summary_pdf import summary_pdf  # reportlab is slow to import

    seen: Counter[str] = Counter()

    def unique(name: str) -> str:
        """An edited report may have one game or question twice."""
        seen[name] += 1
        return name if seen[name] == 1 else f"{name}-{seen[name]}"

    footer = f"The evidence is in report.html (balancelab {version}, seed {report.seed})."
    chapters = []
    for game in report.reports:
        name, page, verdict = unique(game.game), summary.game_summary(game), game.verdict
        evidence = {s.key: _evidence(f"{name}-{s.key}", game, s) for s in game.sections}
        pdf = summary_pdf(page, footer) if page else None
        checks, table, choices = [], None, []
        if verdict and verdict.criteria:
            checks, choices = summary.checks(game, verdict), summary.other_choices(verdict)
            table = summary.checks_table(game, verdict)
        chapters.append(Chapter(name, game, evidence, page, pdf, checks, table, choices))
    return chapters


def _evidence(name: str, game: GameReport, section: Section) -> Evidence:
    findings = {named(GIVEN, game.mark): section.finding}
    if section.advised and game.verdict and game.verdict.advice:
        findings = {named(ADVISED, game.verdict.advice.mark): section.advised} | findings
    pictures = _side_by_side({rules: each.pictures for rules, each in findings.items()})
    drawn = [
        DrawnPicture(f"charts/{name}-{number}.png", png([picture]), numbers(picture))
        for number, picture in enumerate(pictures, 1)
    ]
    return Evidence(
        name,
        section,
        _labelled({rules: [each.answer] for rules, each in findings.items()}, "Both rule sets:"),
        drawn,
        _side_by_side({rules: each.tables for rules, each in findings.items()}),
        _labelled({rules: each.notes for rules, each in findings.items()}, ""),
    )


def _labelled(by_rules: Mapping[str, list[str]], both: str) -> list[Item]:
    """What is said of both rule sets is said once, under the label `both`."""
    items = []
    for rules, texts in by_rules.items():
        for text in texts:
            of_both = sum(text in others for others in by_rules.values()) > 1
            items.append(Item(text, both if of_both else f"{rules}:"))
    return list(dict.fromkeys(items))


def _side_by_side(by_rules: Mapping[str, Sequence[Exhibit]]) -> list[Exhibit]:
    """Exhibits of one title become one, if each holds a single line or column of figures."""
    by_title: dict[str, list[tuple[str, Exhibit]]] = {}
    for rules, exhibits in by_rules.items():
        for exhibit in exhibits:
            by_title.setdefault(exhibit.title, []).append((rules, exhibit))
    shown = []
    for title, versions in by_title.items():
        columns = {rules: _only_column(exhibit) for rules, exhibit in versions}
        if len(columns) == len(versions) > 1 and all(columns.values()):
            shown.append(_with_columns(versions[0][1], columns))
        else:
            shown += [replace(exhibit, title=f"{rules}: {title}") for rules, exhibit in versions]
    return shown


def _only_column(exhibit: Picture | ResultTable) -> dict[Any, Any]:
    """Each figure by the name of its row. Empty if there is more than one column of them."""
    if isinstance(exhibit, Chart) and len(exhibit.series) == 1 and exhibit.kind != "grid":
        return dict(zip(exhibit.x, exhibit.series[0].figures, strict=True))
    if isinstance(exhibit, ResultTable) and len(exhibit.columns) == 2:
        return {row[0]: row[1] for row in exhibit.rows}
    return {}


def _with_columns(exhibit: Any, columns: Mapping[str, Mapping[Any, Any]]) -> Any:
    names = list(dict.fromkeys(name for column in columns.values() for name in column))
    if isinstance(exhibit, ResultTable):
        rows = [[name, *(column.get(name) for column in columns.values())] for name in names]
        return ResultTable(exhibit.title, [exhibit.columns[0], *columns], rows)
    if all(isinstance(name, int | float) for name in names):
        names.sort()
    series = [Series(rules, list(map(column.get, names))) for rules, column in columns.items()]
    return replace(exhibit, x=names, series=series)
