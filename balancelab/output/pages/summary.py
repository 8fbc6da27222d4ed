"""A game's summary, laid out once for the page, the Markdown and the terminal; and as a PDF."""

import io
import textwrap
from collections.abc import Iterable, Mapping
from typing import NamedTuple
from xml.sax.saxutils import escape

from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import mm
from reportlab.platypus import Frame, Paragraph

from balancelab.output.kit.paper import (
    BOLD,
    DISPLAY,
    INK,
    MUTED,
    NAVY,
    PLAIN,
    can_print,
    new_canvas,
)
from experiments.advice.results import Call, CriterionStanding
from experiments.core.findings import Cell, Figure, ResultTable
from experiments.core.wording import plural, quoted_for_shell
from experiments.report.shapes import GameReport, Proposal, ShortAnswer, Verdict
from sim.config.values import typed

CALLS = {
    "print": "Ready to print",
    "draft": "A draft: check it in full before you print",
    "fix first": "Change the rules before you print",
    "measure first": "Confirm our guesses before you print",
}
RULES_TITLES = {  # by the call on the advised rules
    "print": "Print these sentences",
    "draft": "These sentences are a draft, which needs a full check",
}
NOT_ENOUGH = "This is the best change found, and it still falls short"
ADVISED, GIVEN = "Advised rules", "Your rules"


class Item(NamedTuple):
    """One point of a list."""

    text: str
    label: str = ""  # goes first, in bold
    aside: str = ""  # goes last, in paler type
    evidence: str = ""  # the key of the section to link to


class Part(NamedTuple):
    title: str
    items: list[Item]
    opens: bool = False  # the first screen shows its title and its items' labels


class GameSummary(NamedTuple):
    title: str
    call: Call
    plain_call: str
    parts: list[Part]
    basis: str  # the small print


def named(rules: str, mark: str) -> str:
    return f"{rules} ({mark})" if mark else rules


def set_flags(changes: Mapping[str, object]) -> str:
    """The changes as a user would type them."""
    pairs = (f"{key}={typed(value)}" for key, value in changes.items())
    return " ".join(f"--set {quoted_for_shell(pair)}" for pair in pairs)


def game_summary(game: GameReport) -> GameSummary | None:
    """None if only some questions were asked."""
    verdict, summary = game.verdict, game.summary
    if verdict is None or summary is None:
        return None
    advice, given = verdict.advice, named(GIVEN.lower(), game.mark)
    confirm = [Item("", sentence) for sentence in verdict.confirm]
    parts = [
        Part("", [Item("", game.warning)] if game.warning else [], opens=True),
        Part("We guessed this about your present game. Is it right?", confirm, opens=True),
    ]
    if advice:
        parts += _advice(advice, given, bool(confirm))
    else:
        parts.append(Part("", [Item("", verdict.headline)], opens=True))
    if not (advice and advice.gains):  # which give the same faults, each with its cure
        parts.append(_points(f"How {given} stand", verdict.reasons))
    rules = named(f"the {ADVISED.lower()}", advice.mark) if advice else given
    settle = [" ".join(verdict.settle)] if verdict.settle else []
    parts += [
        _points("Also note", verdict.notes),
        _answers(f"Your questions, for {rules}", summary.answers),
        _answers(f"What was said of the game, for {rules}", summary.remarks),
        _points("Print these too, since the rules can be read another way", settle),
    ]
    parts = [part for part in parts if part.items]
    return GameSummary(game.title, verdict.call, CALLS[verdict.call], parts, _basis(game, verdict))


def other_choices(verdict: Verdict) -> list[Part]:
    """The best at each size of change, and then each alternative to the advice."""
    steps = [
        Item(" ".join(rule.replacement for rule in each.rules), f"{each.size}:", each.outcome)
        for each in verdict.by_size
        if not (verdict.advice and each.mark == verdict.advice.mark)
    ]
    parts = [Part("If you want a lighter touch: the best at each size of change", steps)]
    for name, other in _alternatives(verdict).items():
        if any(other.mark == each.mark for each in verdict.by_size):
            continue
        items = [Item("", " ".join(rule.replacement for rule in other.rules))]
        effects = {"Gains:": other.gains, "Costs:": other.costs}
        if other.draft:  # its figures are rough, even those for the user's own rules
            effects = {"Costs, by a light check:": other.costs}
        items += [Item(" ".join(told), label) for label, told in effects.items() if told]
        items.append(Item(other.outcome, aside=f"As settings: {set_flags(other.set)}"))
        parts.append(Part(name, items))
    return [part for part in parts if part.items]


def _advice(advice: Proposal, given: str, guessed: bool) -> list[Part]:
    rules = [
        Item(
            rule.example and f"Example: {rule.example}",
            rule.replacement,
            rule.written and f"In place of: {rule.written}",
        )
        for rule in advice.rules
    ]
    title = RULES_TITLES.get(advice.call, NOT_ENOUGH) if advice.enough else NOT_ENOUGH
    if guessed:
        title = f"If so, {title.lower()}"
    outcome = advice.outcome.removesuffix(" ".join(advice.costs)).strip()  # they stand just above
    return [
        Part(title, rules, opens=True),
        _points(f"What they gain over {given}", advice.gains),
        _points("What they cost", advice.costs),
        Part("", [Item(outcome, f"{named(ADVISED, advice.mark)}:")]),
    ]


def _points(title: str, sentences: Iterable[str]) -> Part:
    return Part(title, list(map(Item, sentences)))


def _answers(title: str, answers: Iterable[ShortAnswer]) -> Part:
    items = []
    for each in answers:
        aside = each.as_given and f"{GIVEN}: {each.as_given}"
        items.append(Item(each.answer, each.question, aside, each.evidence))
    return Part(title, items)


def _basis(game: GameReport, verdict: Verdict) -> str:
    basis = "A point is one more win in 100 games. These are simulated games, not playtests"
    if verdict.tables:
        basis += f", at {verdict.tables:,} tables such as buyers might have"
    if guessed := sum(each.origin == "assumed" for each in game.inputs):
        return f"{basis}. They rest on {plural(guessed, 'guess')}, which the report lists."
    return f"{basis}."


def _alternatives(verdict: Verdict) -> dict[str, Proposal]:
    others = [each for each in verdict.proposals[1:] if each.rules]
    return {named(f"Alternative {n}", each.mark): each for n, each in enumerate(others, 1)}


def checks(game: GameReport, verdict: Verdict) -> list[Part]:
    """Checks in words. With two rule sets, only those that fail or nearly do."""
    parts = []
    for rules, criteria in _rule_sets(game, verdict).items():
        told = [c for c in criteria.values() if c.close or not c.passed or not verdict.advice]
        items = [Item(each.sentence, "Passes." if each.passed else "Fails.") for each in told]
        parts.append(Part(rules, items))
    return [part for part in parts if part.items]


def _rule_sets(game: GameReport, verdict: Verdict) -> dict[str, dict[str, CriterionStanding]]:
    given = {named(GIVEN, game.mark): verdict.criteria}
    if advice := verdict.advice:
        return {named(ADVISED, advice.mark): advice.criteria} | given
    return given


def checks_table(game: GameReport, verdict: Verdict, in_full: bool = False) -> ResultTable:
    """The share of tables that pass each check, under each rule set.

    `in_full` adds the alternatives, each size of table and kind of player, and the sentences.
    """
    columns = _rule_sets(game, verdict)
    if in_full:
        columns |= {name: other.criteria for name, other in _alternatives(verdict).items()}
    rows: dict[str, dict[str, Cell]] = {}
    for rules, criteria in columns.items():
        for each in criteria.values():
            shares = {each.title: each.passes}
            if in_full:
                shares |= {f"{each.title}: {who}": g.passes for who, g in each.groups.items()}
            for row, share in shares.items():
                cell: Cell = Figure(share.value, share.low, share.high, style="share")
                if share.low == share.high:  # the figure is the same at every table
                    cell = "yes" if share.value else "no"
                rows.setdefault(row, {})[rules] = cell
            if in_full:
                rows.setdefault(f"{each.title}, in words", {})[rules] = each.sentence
    games = max((each.games for each in verdict.criteria.values()), default=0)
    title = (
        f"The share of buyers' tables that pass, with 95% intervals, from up "
        f"to {plural(games, 'game')} a check"
    )
    cells = [[row, *map(shares.get, columns)] for row, shares in rows.items()]
    return ResultTable(title, ["Check", *columns], cells)


# The summary as one sheet of A4. It is also within US Letter, which is 18 mm shorter.
MARGIN, HEIGHT = 13 * mm, 262 * mm
WIDTH = A4[0] - 2 * MARGIN
# The type shrinks to fit one page. These limits keep it readable; the report has everything.
MOST_LETTERS, MOST_ITEMS = 900, 12
CALL_COLOURS = {"print": "#23633f", "fix first": "#b84d00"}
OTHER_CALLS = "#7d5a00"


def _style(size: float, face: str = PLAIN, colour: str = INK, **more: object) -> ParagraphStyle:
    return ParagraphStyle(
        "", fontName=face, fontSize=size, leading=1.28 * size, textColor=colour, **more
    )


TITLE, FINE = _style(19, DISPLAY, NAVY, spaceAfter=3), _style(7.5, colour=MUTED, spaceBefore=7)
HEADING = _style(11, DISPLAY, NAVY, spaceBefore=7, spaceAfter=2)
LONE = _style(9, spaceBefore=4)
POINT = _style(9, leftIndent=9, bulletText="•", bulletFontName=PLAIN, spaceAfter=2)


def summary_pdf(page: GameSummary, footer: str) -> bytes:
    """In the largest type that fits. The same summary gives the same bytes."""
    scale = 1.0
    while True:
        canvas = new_canvas(file := io.BytesIO(), f"{_printable(page.title)}: summary", A4)
        canvas.setAuthor("")
        canvas.setSubject("")
        canvas.translate(MARGIN, A4[1] - MARGIN - HEIGHT)
        canvas.scale(scale, scale)
        unplaced = [*_paragraphs(page), Paragraph(_text(f"{page.basis} {footer}"), FINE)]
        Frame(0, 0, WIDTH / scale, HEIGHT / scale, 0, 0, 0, 0).addFromList(unplaced, canvas)
        if not unplaced:
            canvas.save()
            return file.getvalue()
        scale *= 0.95 if scale > 0.75 else 0.7


def _paragraphs(page: GameSummary) -> list[Paragraph]:
    call = _style(13, BOLD, CALL_COLOURS.get(page.call, OTHER_CALLS), spaceAfter=3)
    paragraphs = [Paragraph(_text(page.title), TITLE), Paragraph(page.plain_call, call)]
    for part in page.parts:
        items = part.items[:MOST_ITEMS]
        if more := len(part.items) - len(items):
            items.append(Item("", f"The report has {more:,} more."))
        if part.title:
            paragraphs.append(Paragraph(_text(part.title), HEADING))
        paragraphs += [Paragraph(_marked_up(item), POINT if part.title else LONE) for item in items]
    return paragraphs


def _marked_up(item: Item) -> str:
    label, text, aside = map(_text, (item.label, item.text, item.aside))
    return f'<font face="{BOLD}">{label}</font> {text} <font color="{MUTED}">{aside}</font>'


def _text(words: str) -> str:
    cut = textwrap.shorten(
        words[: 2 * MOST_LETTERS], MOST_LETTERS, placeholder=" … (see the report)"
    )
    return escape(_printable(cut))


def _printable(text: str) -> str:
    """With the letters that the type lacks spelt out, as in the charts."""
    if can_print(text):
        return text
    return "".join(letter if can_print(letter) else f"\\u{ord(letter):04x}" for letter in text)
