"""The lab's messages in the words of the pages: labels for keys and flags, and the chosen units."""

import re
from functools import cache

from experiments.core.thresholds import Thresholds
from experiments.fitting.options import CHOICES, Note
from sim.config.annotations import BUYERS, KIT_KEYS, WORDING, WRITTEN_FOR
from sim.config.declaration import Setting
from sim.config.settings import Game, find_key, label_of
from sim.config.values import UNITS, Number
from sim.errors import InputError, Remedy

INCH = UNITS["cm"]["in"]
# The options of `fit` that say how to read a file.
READINGS = {
    "column": "Column of times",
    "unit": "Unit",
    "times": "Spins or running totals",
    "laps": "Which laps are spins",
    "colon": "Meaning of 9:41",
    "comma": "Meaning of 9,41",
    "coin": "Coin",
    "far": "Cm to a far card",
    "players": "Players in order",
    "same": "Nicknames",
    "role": "Which column is what",
}
_OPTIONS = READINGS | {
    "strike": "Strike out a line",
    "keep": "What must stay",
    "only": "Numbers only",
    "want": "Your aims",
    "threshold": "Thresholds",
}
_COMMANDS = {
    "fit --templates": "Blank sheets and made-up examples",
    "fit": "Measure",
    "check": "Check my rules",
    "advise": "Advise me",
    "compare": "Compare",
    "print": "Make the kit",
    "report": "Make the summary and report",
    "init": "Try a rule",
    "strategies": "How they play",
}
_COMMAND = re.compile(rf"(run )?`(?:balancelab )?({'|'.join(_COMMANDS)})\b[^`]*`")
_OPTION = re.compile(rf"(add )?--({'|'.join(_OPTIONS)})\b(?: [A-Z,:=]+\b)?")
_NUMBER = r"\d+(?:\.\d+)?"
_CONFIRMING = re.compile(rf'say so in your settings file with {WRITTEN_FOR}\S+ = "[^"]*"')
_MOVED = re.compile(rf"\b({'|'.join(Thresholds.declared())}) from ({_NUMBER}) to ({_NUMBER})")
_LENGTHS = re.compile(rf"(?<![\w.'])(?:{_NUMBER} (?:x|by|to) )?{_NUMBER} cm\b")


def shown_unit(setting: Setting, inches: bool) -> tuple[str, float]:
    """The unit that the page shows, and what to multiply a stored value by."""
    unit = setting.bare_kind.unit if isinstance(setting.bare_kind, Number) else ""
    if unit == "share":
        return "%", 100
    if unit == "cm" and inches:
        return "in", 1 / INCH
    return unit, 1


def in_page_words(message: InputError | str, game: Game, inches: bool) -> str:
    text = str(message)
    if isinstance(message, InputError | Note) and isinstance(message.remedy, Remedy):
        text = f"{message.cause} {_remedy(message.remedy)}".strip()
    text = _COMMAND.sub(lambda found: f"{'use ' if found[1] else ''}“{_COMMANDS[found[2]]}”", text)
    text = _OPTION.sub(_option, text)
    text = text.replace("add --set ", "try ").replace("--set ", "").replace(" (cm)", "")
    text = _CONFIRMING.sub("press “Mine is still right”", text)
    text = _MOVED.sub(_moved_threshold, text)
    text = _keys(game).sub(lambda found: _labelled(game, found[1], found[2]), text)
    if inches:
        text = _LENGTHS.sub(lambda found: _in_inches(found[0]), text)
    text = re.sub(r"(?<![\w./'\\-])p(\d+)\b(?![.=]\w)", r"player \1", text)
    return re.sub(r"(^|\. )player ", r"\1Player ", text)


def _remedy(remedy: Remedy) -> str:
    """The names in it are still the lab's, and are labelled with the rest of the message."""
    if remedy.kind == "overwrite":
        return "Rename it or move it elsewhere, then try again."
    if remedy.kind == "elsewhere":
        return "Make room there or allow writing, then try again."
    if remedy.kind == "option" and remedy.name not in _OPTIONS:
        return ""  # the pages have no such control
    if remedy.kind == "option" and remedy.name in CHOICES:
        return f"{remedy.purpose}, set “{_OPTIONS[remedy.name]}” to {remedy.value}."
    if remedy.kind == "option":
        return f"{remedy.purpose}, use “{_OPTIONS[remedy.name]}”."
    return str(remedy)


def _option(found: re.Match[str]) -> str:
    verb, name = found.groups()
    return f"{'use ' if verb else ''}“{_OPTIONS[name]}”"


def _moved_threshold(found: re.Match[str]) -> str:
    setting = Thresholds.declared()[found[1]]
    if float(found[2]) != setting.default or "You moved" not in found.string:
        return found[0]
    unit, scale = shown_unit(setting, inches=False)
    then, now = (f"{float(value) * scale:g}{unit}" for value in found.groups()[1:])
    return f"“{setting.help}” from {then} to {now}"


@cache
def _keys(game: Game) -> re.Pattern[str]:
    """A key outside a quotation or a file's name, and any number that it is given.

    One that is an ordinary word, such as `life`, counts only where it is clearly a key.
    """
    keys = sorted(map(re.escape, game.declared), key=len, reverse=True)
    plain = "|".join(rf"{key}(?==| cannot be)" if key.isalpha() else key for key in keys)
    prefixed = rf"(?:{WORDING}|{BUYERS}|p\d+\.)(?:{'|'.join(keys)})"
    named = f"{prefixed}|{plain}|{'|'.join(KIT_KEYS)}"
    return re.compile(rf"(?<![\w./'\\-])({named})\b(?!\.\w)(?:=({_NUMBER}\b(?![,-]\d)|))?")


def _labelled(game: Game, key: str, value: str | None) -> str:
    try:
        label, unit = label_of(game, key), find_key(game, key)[1].unit
    except InputError:  # the message is about this very mistake
        return key if value is None else f"{key}={value}"
    if value is None:
        return f"“{label}”"
    return f"“{label}” at {value}{' ' + unit if value and unit else ''}"


def _in_inches(lengths: str) -> str:
    numbers = re.sub(_NUMBER, lambda found: f"{round(float(found[0]) / INCH, 1):g}", lengths)
    return numbers.removesuffix("cm") + "in"
