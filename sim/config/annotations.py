"""Keys that play ignores: `wording.penalty`, `buyers.spin.median` and `kit.studio`."""

from dataclasses import dataclass

from sim.config.declaration import Setting
from sim.config.formula import OrFormula
from sim.config.values import Kind, Number, PrintedNumbers, StrategyName, Whole, typed, word
from sim.errors import InputError

WORDING, BUYERS, KIT = "wording.", "buyers.", "kit."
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


_DRIFT = Number(-8, 8, "mm")
KIT_KEYS = {
    setting.key: setting
    for setting in (
        Setting("kit.studio", None, Words("text", 50), "set", "the studio's name"),
        Setting("kit.address", None, Words("text", 90), "set", "its web or postal address"),
        Setting("kit.drift_right", 0.0, _DRIFT, "set", "how far to move the cards' backs right"),
        Setting("kit.drift_down", 0.0, _DRIFT, "set", "how far to move the cards' backs down"),
    )
}


def is_the_same_for_all_buyers(setting: Setting) -> bool:
    """True of the rules, and false of the coin, the table and the players."""
    printed = setting.reading or isinstance(setting.kind, OrFormula | PrintedNumbers)
    return setting.key != "players" and (printed or setting.origin in ("rule", "limit"))


def annotation(prefix: str, about: Setting) -> Setting:
    """The declaration of `wording.KEY` or `buyers.KEY`."""
    key = prefix + about.key
    if prefix == WORDING:
        sentence = Words("a sentence for the rule sheet", MAX_SENTENCE)
        return Setting(key, None, sentence, "set", f"your own sentence for {about.key}")
    if is_the_same_for_all_buyers(about):
        raise InputError(
            f"{about.key} is the same at every buyer's table, so there is no {key}. "
            f"Set {about.key} itself."
        )
    return Setting(key, None, Varying(about.kind), "set", f"how {about.key} varies among buyers")
