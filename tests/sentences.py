"""What every sentence for designers must keep to."""

import re

from sim.games import GAMES

_KEYS = sorted({key for game in GAMES.values() for key in game.declared if re.search("[._]", key)})
FAULTS = {
    "a setting's key": "|".join(rf"\b{re.escape(key)}\b" for key in _KEYS) + r"|\b[a-z]+=\S",
    "a strategy's name": r"\b(fixed|mix|habit|quota|timer|listener|human|schemer):\S"
    r"|\b(wary|avenger|learner|schemer|listener|greedy)\b|`",
    "a number that only a program would write": r"\de[-+]\d|\b(nan|inf|None(?! \w))\b|-0(?![.\d])",
    "a plural of one": r"(?<![\d.,])(?<!to )(?<!in )(?<!Quick )(?<!Durdle )\b1 "
    r"(row|card|game|point|minute|second|turn|round|player|time|catche|number|rule)s\b",
    "a sign that fights its verb": r"\b(gains?|loses?|costs?|adds?|by) -\d",
    "a gap where something is missing": r"  | [,.;:](?!\d)|\(\)|\.\.",
}


def assert_reads_well(text):
    for fault, pattern in FAULTS.items():
        found = re.search(pattern, text)
        assert not found, f"{fault}, {found[0]!r}, in: {text}"
