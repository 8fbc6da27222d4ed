"""House rules: changes that people can carry out at a table, and which `advise` may combine."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from experiments.core.games import game_module
from experiments.core.grid import as_typed
from experiments.core.variants import rule_sentences
from sim.config.annotations import WORDING
from sim.config.settings import Settings, find_key, plain_value, split_key
from sim.errors import InputError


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


NEVER_UNDONE = ("players", "cards")


def house_rules(settings: Settings) -> list[HouseRule]:
    """The game's catalogue, less what these settings already have or rule out."""
    game = game_module(settings.game.name, "house_rules")
    return [rule for rule in game.catalogue(settings) if _alters(settings, rule)]


def undoings(settings: Settings) -> list[HouseRule]:
    """For each rule or reading that the designer has changed, the way back to the usual one."""
    rules = []
    for key, setting in settings.game.declared.items():
        is_rule = setting.reading or setting.origin == "rule"
        if not is_rule or key in NEVER_UNDONE or key not in settings.given:
            continue
        theirs = settings.sentence(key) or f"the change to {setting.help}."
        sentence = setting.sentence(setting.default) or f"Drop this rule: {theirs}"
        rule = HouseRule(f"Undo {key}", {key: setting.default}, sentence, "", worded=False)
        if _alters(settings, rule):
            rules.append(rule)
    return rules


def own_idea(settings: Settings, idea: Mapping[str, Any]) -> HouseRule:
    """From keys as the user typed them, which may include their `wording`."""
    changed = settings.changed(idea)
    keys = [key for name in idea if (key := find_key(settings.game, name)[0]) in changed.given]
    if not keys or any(split_key(key)[0] is not None for key in keys):
        raise InputError(
            f"{as_typed(idea)} is no rule for every player. Give one like penalty=1+caught_before."
        )
    changes = {key: changed.given[key] for key in keys}
    worded = [changed.sentence(key) for key in keys if WORDING + key in changed.annotations]
    sentences = dict.fromkeys(filter(None, worded or rule_sentences(changed, changes)))
    return HouseRule(as_typed(changes), changes, " ".join(sentences), "", worded=bool(worded))


def _alters(settings: Settings, rule: HouseRule) -> bool:
    """False if the settings have the rule already, or cannot take it."""
    try:
        changed = settings.changed(rule.set)
    except InputError:
        return False
    return any(changed.written(key) != settings.written(key) for key in rule.changes)
