"""Which words state each rule: the user's own sentence, the declared one, or a formula's table."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from balancelab.output.kit.lookup import Lookup, TableAxis, look_up, spelt_out
from sim.config.annotations import WORDING
from sim.config.formulas import Formula
from sim.config.settings import Settings
from sim.errors import InputError


def _as_it_comes(formula: Formula, values: dict[str, int]) -> str:
    return f"{formula(**values):,}"


class Tabled(NamedTuple):
    """How a game's sheet shows one key's formula when the user gives it no sentence."""

    lead_in: str  # a sentence that points to the table
    result: str  # what the cells hold
    quantities: Mapping[str, TableAxis]  # by name; of those used, the last heads the columns
    fixed: Mapping[str, int] = {}  # names that have one value in this game
    cell: Callable[[Formula, dict[str, int]], str] = _as_it_comes


class FormulaTable(NamedTuple):
    result: str
    lookup: Lookup | None
    in_full: str  # the formula in words, for what the table leaves out


Item = str | FormulaTable


def own_sentence(settings: Settings, key: str) -> str | None:
    return settings.annotations.get(WORDING + key)


def is_changed(settings: Settings, key: str) -> bool:
    """Whether the rule differs from the designers' text, or the user words it differently."""
    given = settings.given.get(key, settings.game.declared[key].default)
    return given != settings.game.declared[key].default or WORDING + key in settings.annotations


def names_in(rule: int | Formula) -> frozenset[str]:
    return rule.names if isinstance(rule, Formula) else frozenset()


def formula_table(formula: Formula, tabled: Tabled) -> FormulaTable:
    used = {name: each for name, each in tabled.quantities.items() if name in formula.names}
    words = {name: each.words[-1] if each.words else each.label for name, each in used.items()}
    words |= {name: f"{value:,}" for name, value in tabled.fixed.items()}

    def result(**values: int) -> str:
        try:
            return tabled.cell(formula, {**tabled.fixed, **values})
        except InputError:  # a division by zero, in a case that play has been found not to reach
            return "\N{EN DASH}"

    if not used:
        return FormulaTable(tabled.result, None, result())
    return FormulaTable(tabled.result, look_up(result, used), spelt_out(formula, words))


class Wording:
    """Hands out each rule's words once, and knows which rules have not been asked for."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._unsaid = [key for key in settings.game.declared if settings.sentence(key)]
        self._said: set[str] = set()

    def __call__(self, *keys: str) -> str:
        """The keys' sentences. One that several keys share is given for the first of them."""
        self._unsaid = [key for key in self._unsaid if key not in keys]
        sentences = dict.fromkeys(filter(None, map(self.settings.sentence, keys)))
        new = [sentence for sentence in sentences if sentence not in self._said]
        self._said.update(new)
        return " ".join(new)

    def own_or(self, key: str, sentence: str) -> str:
        """The user's sentence, or else this one in place of the declared one."""
        if own_sentence(self.settings, key):
            return self(key)
        self.leave_out(key)
        return sentence

    def rule(self, key: str, tabled: Tabled) -> list[Item]:
        """For a key that takes a formula."""
        formula = self.settings.written(key)
        if not isinstance(formula, Formula) or own_sentence(self.settings, key):
            return [self(key)]
        self.leave_out(key)
        return [tabled.lead_in, formula_table(formula, tabled)]

    def leave_out(self, *keys: str) -> None:
        """For rules that do not arise. A sentence of the user's is still printed, at the end."""
        self._unsaid = [k for k in self._unsaid if k not in keys or own_sentence(self.settings, k)]

    def rest(self) -> list[str]:
        return [self(key) for key in self._unsaid]
