"""Numbers and players in a designer's words, each number with its unit and its sign."""

import math
import os
import re
import unicodedata

from sim.config.phrases import capitalised as capitalised
from sim.config.phrases import listed as listed
from sim.config.phrases import plural as plural
from sim.config.values import typed

BEYOND_SOLVER = "This is not known, since these rules are beyond what the lab can solve."

_SECONDS_IN = {"year": 31_557_600, "day": 86_400, "hour": 3_600, "minute": 60}


def duration(seconds: float) -> str:
    """How long a run takes, roughly."""
    for unit, size in _SECONDS_IN.items():
        if seconds >= 1e6 * size:
            return f"{seconds / size:.1e} {unit}s"
        if seconds >= 1.5 * size:
            return plural(seconds / size, unit)
    return plural(seconds, "second")


def minutes(length: float | None) -> str:
    """How long a game takes: '36 seconds', '3.8 minutes'. None is past the cap on turns."""
    if length is None or math.isinf(length):
        return "longer than the cap"
    if round(60 * length) < 60:
        return plural(60 * length, "second")
    return plural(length, "minute", decimals=1 if length < 10 else 0)


def in_100(share: float, noun: str = "game") -> str:
    """'59 games in 100'. The rare is never rounded to nothing, nor the near-certain to all."""
    if 0 < share < 0.00095:
        return f"fewer than 1 {noun} in 1,000"
    if 0 < share < 0.0095:
        return f"{plural(1000 * share, noun)} in 1,000"
    if 0.995 <= share < 1:
        return f"more than {plural(99, noun)} in 100"
    return f"{plural(100 * share, noun)} in 100"


def points(difference: float) -> str:
    """A difference between two shares: '9.5 points', '-2 points'. See also `gains_or_loses`."""
    return plural(100 * difference, "point", decimals=1)


def gains_or_loses(difference: float, up: str = "gains", down: str = "loses") -> str:
    """'gains 9.5 points' or 'loses 2 points': the verb carries the sign."""
    return f"{down if difference < 0 else up} {points(abs(difference))}"


def spelt(move: str) -> str:
    """'Q4' as 'Quick 4'."""
    return {"Q": "Quick", "D": "Durdle"}.get(move[:1], move[:1]) + f" {move[1:]}"


def inert(text: object) -> str:
    """With control characters spelt out, so that a name cannot move the cursor or set colours."""
    return "".join(
        c.encode("unicode_escape").decode() if unicodedata.category(c) in ("Cc", "Cf", "Cs") else c
        for c in str(text)
    )


def quoted_for_shell(word: str) -> str:
    """One word of a command to copy. Double quotes work in every shell, and cmd knows no others."""
    windows = os.name == "nt"
    if re.fullmatch(r"[\w=:,./+-]+", word.replace("\\", "/") if windows else word):
        return word
    if windows:
        return '"' + word.replace('"', '\\"') + '"'
    if set(word) & set('"$`!\\'):  # which keep their meaning inside double quotes
        return "'" + word.replace("'", "'\\''") + "'"
    return f'"{word}"'


_KINDS = {
    "random": "random players",
    "habit": "creatures of habit",
    "wary": "players who defend when attacked",
    "avenger": "players who strike back",
    "learner": "players who learn your habits",
    "schemer": "players who hide until late",
    "human": "ordinary players",
    "optimal": "expert players",
    "greedy": "players who never stop",
    "quota": "players who count their flips",
    "timer": "players who count seconds",
    "listener": "players who stop on the rattle",
}
CASUAL_BELOW, SHARP_FROM = 0.4, 0.7  # skill


def players_of(strategy: object) -> str:
    """A plural for a sentence: 'fixed:Q5' gives 'players who always play Quick 5'."""
    name, _, details = typed(strategy).partition(":")
    if name == "fixed":
        return f"players who always play {moves_of(strategy)}"
    if name == "mix":
        return f"players who mix {moves_of(strategy)}"
    if name == "human" and re.fullmatch(r"\d*\.?\d+", details):
        if float(details) < CASUAL_BELOW:
            return "casual players"
        if float(details) >= SHARP_FROM:
            return "sharp players"
    return _KINDS.get(name, f"your own players ({typed(strategy)})")


def moves_of(strategy: object) -> str:
    """'mix:Q4=0.5,Q5=0.5' gives 'Quick 4 and Quick 5'."""
    return listed([spelt(move) for move in re.findall(r"[QD]\d+", str(strategy).upper())])
