"""One change that people can carry out at a table, with no clock and no tape measure."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from sim.config.annotations import WORDING
from sim.config.settings import Settings, plain_value


@dataclass(frozen=True, eq=False)
class HouseRule:
    name: str  # for a list to pick from
    changes: Mapping[str, Any]
    sentence: str  # for the rule sheet, where it stands alone
    example: str
    helps: tuple[str, ...] = ()  # criteria; none for a rule that may help any
    replaces: str = ""  # what the written rules say, if no setting has a sentence for that
    worded: bool = True  # False if the rule sheet's usual sentences already say it

    @property
    def set(self) -> dict[str, Any]:
        """As --set takes it, with the sentence."""
        wording = {WORDING + key: self.sentence for key in self.changes if self.worded}
        return {key: plain_value(value) for key, value in self.changes.items()} | wording

    def may_help(self, criteria: Collection[str]) -> bool:
        """With any of these."""
        return any(name in self.helps or not self.helps for name in criteria)

    def written(self, settings: Settings) -> str:
        """The rule that it replaces."""
        keys = [key for key in self.changes if key in settings.given or not self.replaces]
        sentences = dict.fromkeys(filter(None, map(settings.sentence, keys)))
        return " ".join(sentences) or self.replaces or "The rules say nothing of this."


RuleSet = tuple[HouseRule, ...]  # in the catalogue's order


def kind_of(rules: RuleSet) -> frozenset[str]:
    """Rule sets of one kind differ only in a number, such as the share of cards turned back."""
    return frozenset(rule.name for rule in rules)


def joined(rules: Iterable[HouseRule]) -> dict[str, Any]:
    """All their settings and sentences, as --set takes them."""
    return {key: value for rule in rules for key, value in rule.set.items()}
