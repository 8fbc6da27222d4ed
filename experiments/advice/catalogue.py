"""The house rules that `advise` may combine: the game's own, the user's, and undoing a change."""

from collections.abc import Mapping
from typing import Any

from experiments.advice.countermand import catalogue as countermand
from experiments.advice.durdle import catalogue as durdle
from experiments.advice.searching.house_rule import HouseRule
from experiments.core.grid import as_typed
from experiments.core.variants import rule_sentences
from sim.config.annotations import WORDING
from sim.config.settings import Settings, find_key, split_key
from sim.errors import InputError

NEVER_UNDONE = ("players", "cards")


def house_rules(settings: Settings) -> list[HouseRule]:
    """The game's catalogue, less what these settings already have or rule out."""
    game = countermand if settings.game.name == "countermand" else durdle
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
