"""Strategies as the kinds of player that a designer would recognise."""

import re

from experiments.text.wording import listed, spelt
from sim.config.values import typed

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
