"""The one-page rule sheet: headed lists of sentences, with tables and drawings among them."""

import math
from collections.abc import Iterable, Mapping

from reportlab.platypus import Flowable

from balancelab.output.kit.paper import Story, number_table, one_page, text
from balancelab.output.kit.wording import FormulaTable, Item, Wording

IN_A_STRIP = 14  # columns of a formula's table; more go on in a second strip

Part = Iterable[Item | Flowable]


def rule_sheet(lead: str, rules: Mapping[str, Part], say: Wording, examples: Part) -> Story:
    """Rules that no part has stated follow under Also. The type shrinks to fit one page."""
    story = [text(lead, "lead")]
    for title, items in {**rules, "Also": say.rest(), "Examples": examples}.items():
        if shown := [each for item in items if item for each in _flowables(item)]:
            story += [text(title, "heading"), *shown]
    return one_page(story)


def _flowables(item: Item | Flowable) -> Story:
    if isinstance(item, str):
        return [text(item.strip(), "point")]
    if isinstance(item, FormulaTable):
        return _formula_table(item)
    return [item]


def _formula_table(formula: FormulaTable) -> Story:
    lookup = formula.lookup
    if lookup is None:
        return [text(f"{formula.result}: {formula.in_full}.", "under point")]
    story, count = [], len(lookup.columns)
    in_a_strip = math.ceil(count / math.ceil(count / IN_A_STRIP))
    for first in range(0, count, in_a_strip):
        part = slice(first, first + in_a_strip)
        rows = [[title or formula.result, *cells[part]] for title, cells in lookup.rows.items()]
        story.append(number_table([[lookup.across, *lookup.columns[part]], *rows]))
    if not lookup.complete:
        story.append(text(f"And so on. {formula.result}: {formula.in_full}.", "under point"))
    return story
