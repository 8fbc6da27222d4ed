"""House rules: changes that people can carry out at a table, and which `advise` may combine."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from experiments.advice.results import RuleChange
from experiments.core.games import game_module
from experiments.core.grid import as_typed
from experiments.core.wording import listed
from sim.config.annotations import KEEP, ONLY, WORDING
from sim.config.formula import Formula
from sim.config.settings import Settings, find_key, plain_value, split_key
from sim.errors import InputError

NEVER_UNDONE = ("players", "cards")


@dataclass(frozen=True, eq=False)
class HouseRule:
    name: str  # its kind, which rules that differ only in a number share
    changes: Mapping[str, Any]
    helps: tuple[str, ...] = ()  # checks; none for a rule that may help any
    own_sentence: str = ""  # for a user's idea that came with one

    @property
    def set(self) -> dict[str, Any]:
        """As --set takes it."""
        wording = {WORDING + key: self.own_sentence for key in self.changes if self.own_sentence}
        return {key: plain_value(value) for key, value in self.changes.items()} | wording

    def may_help(self, checks: Collection[str]) -> bool:
        return any(name in self.helps or not self.helps for name in checks)

    def change(self, settings: Settings, together: "RuleSet" = ()) -> RuleChange:
        """Its words for the rule sheet, alone or in the set that it is `together` with."""
        after = applied(settings, together or (self,))
        return RuleChange(
            settings.sentence(*self.changes) or "The rules say nothing of this.",
            self.sentence(after),
            after.example(*self.changes),
        )

    def sentence(self, after: Settings) -> str:
        """`after` has this rule. A user's idea may change a key that no rule sheet states."""
        return after.sentence(*self.changes) or f"Arrange for {as_typed(self.changes)}."


RuleSet = tuple[HouseRule, ...]  # in the catalogue's order


def of_a_kind(
    name: str, key: str, values: Iterable[object], helps: tuple[str, ...]
) -> list[HouseRule]:
    return [HouseRule(name, {key: value}, helps) for value in values]


def kinds_of(rules: RuleSet) -> frozenset[str]:
    return frozenset(rule.name for rule in rules)


def differ_in_kind(one: RuleSet, other: RuleSet) -> bool:
    """False if either is the other with different numbers, or with more rules."""
    return bool(kinds_of(one) - kinds_of(other) and kinds_of(other) - kinds_of(one))


def joined(rules: Iterable[HouseRule]) -> dict[str, Any]:
    """All their settings, as --set takes them."""
    return {key: value for rule in rules for key, value in rule.set.items()}


def applied(settings: Settings, rules: RuleSet) -> Settings:
    """With these rules, and without the user's sentences for the rules that they replace."""
    outdated = [WORDING + key for rule in rules for key in rule.changes]
    return settings.changed(joined(rules), forget=outdated)


def house_rules(settings: Settings) -> list[HouseRule]:
    """The game's catalogue, less what these settings already have or rule out."""
    game = game_module(settings.game.name, "house_rules")
    return [rule for rule in game.catalogue(settings) if _altered_keys(settings, rule)]


def undoings(settings: Settings) -> list[HouseRule]:
    """For each rule or reading that the designer has changed, the way back to the usual one."""
    rules = [
        HouseRule(f"Undo {key}", {key: setting.default})
        for key, setting in settings.game.declared.items()
        if setting.reading or setting.origin == "rule"
        if key in settings.given and key not in NEVER_UNDONE
    ]
    return [rule for rule in rules if _altered_keys(settings, rule)]


def own_idea(settings: Settings, idea: Mapping[str, Any]) -> HouseRule:
    """From keys as the user typed them, which may include their `wording`."""
    changed = settings.changed(idea)
    named = [find_key(settings.game, name)[0] for name in idea]
    keys = [key for key in named if key in changed.given]
    if not keys or any(split_key(key)[0] is not None for key in keys):
        raise InputError(
            f"{as_typed(idea)} is no rule for every player. Give one like penalty=1+caught_before."
        )
    changes = {key: changed.given[key] for key in keys}
    sentences = dict.fromkeys(changed.annotations[key] for key in named if key.startswith(WORDING))
    rule = HouseRule(as_typed(changes), changes, own_sentence=" ".join(sentences))
    if reason := why_barred(settings, rule):
        raise InputError(f"Your idea {rule.name} {reason}. Leave out one or the other.")
    return rule


def why_barred(settings: Settings, rule: HouseRule) -> str:
    """Empty if the designer's `keep` and `only` allow the rule."""
    keep = settings.annotations.get(KEEP, ())
    if kept := [key for key in _altered_keys(settings, rule) if key in keep]:
        return f"changes {listed(kept)}, which you asked to keep"
    if settings.annotations.get(ONLY) == "numbers" and not is_a_number(settings, rule):
        return "adds a rule, and you asked for only numbers"
    return ""


def is_a_number(settings: Settings, rule: HouseRule) -> bool:
    """Whether it only changes numbers that are fixed before play begins."""
    numbers = game_module(settings.game.name, "house_rules").NUMBERS
    after = applied(settings, (rule,))
    formulas = [after[key] for key in rule.changes if isinstance(after[key], Formula)]
    return rule.changes.keys() <= set(numbers) and not formulas


def _altered_keys(settings: Settings, rule: HouseRule) -> list[str]:
    """Empty if the settings have the rule already, or cannot take it."""
    try:
        after = applied(settings, (rule,))
    except InputError:
        return []
    return [key for key in settings.game.declared if after.written(key) != settings.written(key)]
