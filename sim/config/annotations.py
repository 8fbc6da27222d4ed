"""Keys that play ignores: `wording.KEY`, `buyers.KEY`, `kit.KEY`, and what advice must respect."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from sim.config.declaration import Setting
from sim.config.formula import OrFormula
from sim.config.values import (
    Choice,
    ExplainedError,
    Kind,
    Number,
    OrNone,
    PrintedNumbers,
    StrategyName,
    Whole,
    typed,
    word,
)
from sim.errors import InputError, did_you_mean, quoted

WORDING, BUYERS, KIT = "wording.", "buyers.", "kit."
KEEP, ONLY, WANT = "keep", "only", "want"
BASELINE = "baseline."  # the value that the workbench compares a change with
WRITTEN_FOR = "written_for."  # the values that a `wording.KEY` was written for
ABOUT_A_SETTING = (WORDING, WRITTEN_FOR, BASELINE, BUYERS)
MINE = "mine"
MAX_SENTENCE = 400
MAX_CHOICES = 100


@dataclass(frozen=True)
class Span:
    """Both ends included."""

    low: float
    high: float

    def __str__(self) -> str:
        return f"{typed(self.low)}..{typed(self.high)}"


@dataclass(frozen=True)
class Words:
    what: str
    most: int  # characters

    @property
    def wanted(self) -> str:
        return f"{self.what}, of at most {self.most} characters"

    def read(self, given: object) -> str:
        if not isinstance(given, str) or not 0 < len(given.strip()) <= self.most:
            raise ValueError
        return " ".join(given.split())


@dataclass(frozen=True)
class Varying:
    """How a value of `kind` varies between tables: a Span, a tuple of values, or MINE."""

    kind: Kind

    @property
    def wanted(self) -> str:
        return f"LOW..HIGH, a list parted by commas, or mine; each value {self.kind.wanted}"

    def read(self, given: object) -> Span | tuple[object, ...] | str:
        text = ";".join(map(typed, given)) if isinstance(given, list | tuple) else typed(given)
        if word(text) == MINE:
            return MINE
        numbers = getattr(self.kind, "kind", self.kind)
        if isinstance(numbers, Number | Whole) and ".." in text:
            low, _, high = text.partition("..")
            if not low.strip().lstrip("0123456789.,"):  # in 40..60in the unit is for both
                low += high.strip().lstrip("0123456789.,")
            span = Span(numbers.read(low), numbers.read(high))
            if span.low > span.high:
                raise ValueError
            return span
        parted_by = ";" if ";" in text or isinstance(numbers, StrategyName) else ","
        parts = [part for part in text.split(parted_by) if part.strip()]
        if not 0 < len(parts) <= MAX_CHOICES:
            raise ValueError
        return tuple(map(self.kind.read, parts))


@dataclass(frozen=True)
class KeyNames:
    """Some of a game's keys. `damage` stands for every key that begins with `damage.`."""

    known: tuple[str, ...]
    wanted = "a list of settings' names"

    def read(self, given: object) -> tuple[str, ...]:
        keys = []
        for name in map(word, _entries(given, parted_by=r"[,;\s]+")):
            named = [key for key in self.known if name in (key, key.partition(".")[0])]
            if not named:
                hint = did_you_mean(name, self.known)
                raise ExplainedError(f"the game has no setting {quoted(name)}.{hint}")
            keys += named
        return tuple(dict.fromkeys(keys))


@dataclass(frozen=True)
class GoalTexts:
    """Goals as they are typed. What they mean is checked where the measures are known."""

    wanted = 'a list of goals, such as ["minutes=..5", "draws=..1%"]'

    def read(self, given: object) -> tuple[str, ...]:
        texts = _entries(given, parted_by=r"[,;\s]+(?=[A-Za-z][\w.]*\s*=)")
        goals = tuple("".join(text.split()) for text in texts)
        if not all(re.fullmatch(r"[^=]{1,50}=[^=]{1,50}", goal) for goal in goals):
            raise ValueError
        return goals


def _entries(given: object, parted_by: str) -> list[str]:
    """Those of a list, or of a text that holds several."""
    items: Any = given if isinstance(given, list | tuple | set) else [given]
    if not all(isinstance(item, str) and len(item) <= MAX_SENTENCE for item in items):
        raise ValueError
    entries = [part for item in items for part in re.split(parted_by, item) if part.strip()]
    if len(entries) > MAX_CHOICES:
        raise ValueError
    return entries


_DRIFT = Number(-8, 8, "mm")
# fmt: off
KIT_KEYS = {
    setting.key: setting
    for setting in (
        Setting("kit.studio", None, Words("text", 50), "set", "the studio's name"),
        Setting("kit.address", None, Words("text", 90), "set", "its web or postal address"),
        Setting("kit.card_size", "us", Choice(("us", "eu")), "set", "the size of the card",
                option_labels={"us": "3.5 x 2 in", "eu": "85 x 55 mm"}),
        Setting("kit.drift_right", 0.0, _DRIFT, "set", "how far to move the cards' backs right"),
        Setting("kit.drift_down", 0.0, _DRIFT, "set", "how far to move the cards' backs down"),
    )
}
# fmt: on


def is_the_same_for_all_buyers(setting: Setting) -> bool:
    """True of the rules, and false of the coin, the table and the players."""
    printed = setting.reading or isinstance(setting.kind, OrFormula | PrintedNumbers)
    return setting.key != "players" and (printed or setting.origin in ("rule", "limit"))


def annotation(prefix: str, about: Setting) -> Setting:
    """The declaration of a key that begins with one of ABOUT_A_SETTING."""

    def declared(kind: Kind, help: str, label: str) -> Setting:
        return Setting(key, None, kind, "set", help, label=f"{about.label}, {label}")

    key = prefix + about.key
    if prefix == BASELINE:
        return declared(OrNone(about.kind), f"{about.key} before the change", "before the change")
    if prefix == WORDING:
        sentence = Words("a sentence for the rule sheet", MAX_SENTENCE)
        return declared(sentence, f"your own sentence for {about.key}", "in your words")
    if prefix == WRITTEN_FOR:
        values = Words(f'values such as "{about.key}={typed(about.default)}"', 20 * MAX_SENTENCE)
        return declared(values, f"what {WORDING}{about.key} was written for", "when you worded it")
    if is_the_same_for_all_buyers(about):
        raise InputError(
            f"{about.key} is the same at every buyer's table, so there is no {key}. "
            f"Set {about.key} itself."
        )
    return declared(Varying(about.kind), f"how {about.key} varies among buyers", "among buyers")


def is_for_advice(key: str) -> bool:
    """True of `keep`, `only` and `want`, and of a line of a [want] table, as `want.minutes`."""
    return key in (KEEP, ONLY) or key.partition(".")[0] == WANT


def is_annotation(key: str) -> bool:
    return key.startswith((*ABOUT_A_SETTING, KIT)) or is_for_advice(key)


def advice_setting(key: str, declared: Collection[str]) -> Setting:
    """The declaration of a key for advice, in a game with these `declared` keys."""
    if key == KEEP:
        return Setting(key, (), KeyNames(tuple(declared)), "set", "what advice may not change")
    if key == ONLY:
        kind = Choice(("numbers", "anything"))
        return Setting(key, "anything", kind, "set", "with numbers, advice adds no rule")
    if key == WANT:
        return Setting(key, (), GoalTexts(), "set", "goals that advice must meet")
    return Setting(key, None, Words("a range such as ..5", 50), "set", "a goal for advice")


def wanted_ranges(annotations: Mapping[str, object]) -> dict[str, str]:
    """By measure, as typed, whether `want` is a list or a table."""
    listed = GoalTexts().read(annotations.get(WANT, ()))
    ranges = {goal.partition("=")[0]: goal.partition("=")[2] for goal in listed}
    for key, value in annotations.items():
        if key.startswith(f"{WANT}."):
            ranges[key.partition(".")[2]] = str(value)
    return ranges
