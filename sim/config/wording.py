"""Keeping the words true to the rules: the user's own sentences, and a rule set's mark.

The lab's sentences are worked out whenever they are shown, and are never stored. A sentence of the
user's, `wording.KEY`, is stored with `written_for.KEY`: the values that it was written for.
"""

import hashlib
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from sim.config.annotations import WORDING, WRITTEN_FOR
from sim.config.formula import Formula
from sim.config.values import typed
from sim.errors import InputError

if TYPE_CHECKING:
    from sim.config.settings import Game, Settings

# Version 0.1's `advise --out` stored these sentences of its own as if they were the user's.
_STORED_BY_THE_LAB = re.compile(
    r"After the very first turn, turn back (a quarter|a third|half|two thirds) of the cards "
    r"flipped, rounded down\."
    r"|The first time that you are caught, turn over 1 of your cards; the second time 2, and so "
    r"on\."
    r"|If you are caught, turn over 2 of your cards on your first turn, 4 on your second, and so "
    r"on\."
    r"|You need all \d+ cards to win in round 1, and (one|two) fewer each round, down to \d+\."
    r"|After \d+ turns each, whoever has more cards wins\."
    r"|On the very first turn, flip with one hand only\."
    r"|Before each spin, stand wherever you like\."
    r"|Lay the cards a finger apart\."
    r"|A miss deals the (difference between|lower of) the two numbers\."
    r"|A miss always deals [12]\."
    r"|A match deals (double|triple) that number to the attacker\."
    r"|The higher Quick deals the difference, but a Quick exactly one lower wins instead and "
    r"deals (its own number|\d+)\."
    r"|After \d rounds in a row without damage, everyone loses 1 life\."
    r"|Start with \d+ life, or with \d+ if [46] or more play\."
)
PARTED_BY = " | "  # which no value holds


def without_orphans(annotations: Mapping[str, Any]) -> dict[str, Any]:
    """Without the sentences that the lab once stored, or a `written_for` with no sentence."""
    kept = dict(annotations)
    for key in annotations:
        if key.startswith((WORDING, WRITTEN_FOR)):
            sentence = annotations.get(WORDING + key.partition(".")[2])
            if sentence is None or _STORED_BY_THE_LAB.fullmatch(sentence):
                del kept[key]
    return kept


def rule_keys(game: "Game") -> tuple[str, ...]:
    """The settings that the lab has words for."""
    return tuple(key for key in game.declared if key in game.text.KEYS)


def written_for(settings: "Settings", key: str) -> str:
    """The values on which the user's sentence for `key` may rest, as they are now.

    Those are its own, those of rules about the same thing, and any whose number it quotes.
    """
    keys = {key}.union(*(topic for topic in settings.game.text.TOPICS if key in topic))
    if isinstance(rule := settings.written(key), Formula):
        keys.update(*(settings.game.text.SET_BY.get(name, ()) for name in rule.names))
    quoted = re.findall(r"\d+", settings.annotations[WORDING + key])
    keys |= {other for other in rule_keys(settings.game) if typed(settings[other]) in quoted}
    in_order = [key, *(other for other in settings.game.declared if other in keys - {key})]
    return PARTED_BY.join(f"{other}={typed(settings.written(other))}" for other in in_order)


class OwnSentence(NamedTuple):
    words: str
    standing: Literal["current", "stale", "unknown"]  # unknown: typed into a file by hand
    changes: list[tuple[str, str, str]]  # each key, its value then, and its value now
    confirmation: str  # the `written_for` that would make it current

    def how_to_confirm(self, key: str) -> str:
        return f'say so in your settings file with {WRITTEN_FOR}{key} = "{self.confirmation}"'


def own_sentence(settings: "Settings", key: str) -> OwnSentence | None:
    if WORDING + key not in settings.annotations:
        return None
    words, confirmation = settings.annotations[WORDING + key], written_for(settings, key)
    changes = _changes_since(settings, key, settings.annotations.get(WRITTEN_FOR + key, ""))
    if changes is None:
        return OwnSentence(words, "unknown", [], confirmation)
    return OwnSentence(words, "stale" if changes else "current", changes, confirmation)


def own_sentences(settings: "Settings") -> dict[str, OwnSentence]:
    return {key: own for key in settings.game.declared if (own := own_sentence(settings, key))}


def refuse_stale_sentences(settings: "Settings") -> None:
    """Before anything is printed, ask about a sentence that was written for other rules."""
    for key, own in own_sentences(settings).items():
        if own.standing == "stale":
            changes = " ".join(map("{0[0]} was {0[1]}, and is now {0[2]}.".format, own.changes))
            rule = settings.text(key).sentence
            raise InputError(
                f'Your sentence "{own.words}" was written for other rules: {changes} '
                + (f'The rule is now: "{rule}" ' if rule else "")
                + f"Rewrite or delete {WORDING}{key}.",
                remedy=f"Once it is right, {own.how_to_confirm(key)}",
            )


def with_sentences_dated(
    old: "Settings", new: "Settings", changes: Mapping[str, Any]
) -> dict[str, Any]:
    """The annotations of `new`, with what this change tells of each of the user's sentences.

    One that it gives is for the new values. One of unknown standing is at best for the old.
    """
    dated = dict(new.annotations)
    for key in (key.removeprefix(WORDING) for key in new.annotations if key.startswith(WORDING)):
        if WORDING + key in changes and WRITTEN_FOR + key not in changes:
            dated[WRITTEN_FOR + key] = written_for(new, key)
        elif WRITTEN_FOR + key not in dated and _changes_since(new, key, written_for(old, key)):
            dated[WRITTEN_FOR + key] = written_for(old, key)
    return dated


def _changes_since(
    settings: "Settings", key: str, values: str
) -> list[tuple[str, str, str]] | None:
    """None if `values` is no `written_for` of this key."""
    parts = (part.partition("=") for part in values.split(PARTED_BY.strip()))
    then = {name.strip(): value.strip() for name, _, value in parts}
    if key not in then or not then.keys() <= settings.game.declared.keys():
        return None
    pairs = [(name, value, typed(settings.written(name))) for name, value in then.items()]
    return [(name, old, now) for name, old, now in pairs if _squeezed(old) != _squeezed(now)]


def _squeezed(value: str) -> str:
    return "".join(value.lower().split())


# No letter looks like a digit, and no vowel makes a word. With a letter first and a digit second,
# a spreadsheet takes a mark for neither a number nor a date.
_LETTERS, _DIGITS = "BCDFGHJKMNPQRSTVWXZ", "23456789"
_PLACES = (_LETTERS, _DIGITS, *[_LETTERS + _DIGITS] * 3)
MARK = re.compile(r"\b" + "".join(f"[{place}]" for place in _PLACES) + r"\b", re.IGNORECASE)


def mark_of(settings: "Settings", usual: "Settings") -> str:
    """Only what differs from the `usual` rules counts, so that a new rule changes no old mark."""
    in_force, as_usual = (settings.game.text.in_force(each) for each in (settings, usual))
    own = sorted((key, repr(rule)) for key, rule in in_force.items() if rule != as_usual.get(key))
    number = int(hashlib.sha256(repr((settings.game.name, own)).encode()).hexdigest(), 16)
    mark = ""
    for characters in _PLACES:
        number, place = divmod(number, len(characters))
        mark += characters[place]
    return mark
