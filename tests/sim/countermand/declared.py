"""Values away from the default for every setting, made from its declaration."""

from sim.config.formula import OrFormula
from sim.config.settings_file import load_settings
from sim.config.values import Number, OrNone, Whole
from sim.countermand.settings import COUNTERMAND
from sim.errors import InputError

DEFAULTS = load_settings("countermand", {})

# Where a declaration gives nothing to go by. A new setting of that sort fails until it is here.
EXAMPLES = {
    "strategy": ["greedy", "quota:9", "timer:6", "listener:0.5,dares=2", "listener:caution=4"],
    "spin.times": [(2.4, 7.1, 8.0, 13.3)],
    "turn_limit": [7],
    "max_turns": [9],
    "table.gap": [1.0],
    "furniture.width": [163.0],
    "furniture.depth": [97.0],
    "reach": [33.3],
    "win_at": [37, "max(53-3*round, 27)", "if(turn=4, 20, 60)"],
    "give_back": ["if(turn=1, flips/2, 0)", "if(turn=280, 60, 0)", "if(warned, 1, 3)"],
    "penalty": [0, "1+caught_before"],
    "turn_hands": ["if(turn=1, 1, 2)"],
}


def _values(setting):
    kind, key = setting.kind, setting.key
    usual = DEFAULTS[key]
    yield from EXAMPLES.get(key, [])
    if isinstance(kind, OrFormula):
        step = -1 if usual else 1
        for name in kind.names:
            middle = (
                26 if name == "held" else 0 if name in ("caught_before", "warned", "dud") else 2
            )
            yield f"{usual} + if({name} > {middle}, {step}, 0)"
        kind = kind.kind
    if isinstance(kind, OrNone):
        kind = kind.kind
    if setting.options:
        yield from (option for option in setting.options if option != usual)
    elif setting.plausible:
        yield from (end for end in setting.plausible if end != usual)
    elif isinstance(kind, Whole) and (key not in EXAMPLES or usual == 0):
        yield usual - 1 if usual > kind.low else usual + 1
    elif isinstance(kind, Number) and key not in EXAMPLES:
        yield usual * 0.7


def _variants():
    for setting in COUNTERMAND.declared.values():
        values = list(_values(setting))
        assert values, f"EXAMPLES needs a value for {setting.key}"
        for value in values:
            if value == "empirical":
                yield {setting.key: value, "spin.times": EXAMPLES["spin.times"][0]}
            else:
                yield {setting.key: value}


VARIANTS = list(_variants())


def combined(*changes):
    """The settings with all of these, later ones on top; None if they cannot go together."""
    try:
        return load_settings("countermand", {k: v for each in changes for k, v in each.items()})
    except InputError:
        return None
