"""Form controls made from the settings' declarations, and the way back from what was typed."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

from balancelab.api.verbs import list_strategies
from balancelab.workbench.phrasing import shown_unit
from experiments.core.baseline import put_back
from experiments.core.wording import capitalised, players_of
from sim.config.annotations import BUYERS, WORDING, Span, is_the_same_for_all_buyers
from sim.config.declaration import Setting
from sim.config.formula import OrFormula
from sim.config.settings import Settings, find_key, seat_key, split_key
from sim.config.settings_file import refuse_code
from sim.config.values import Choice, Flag, Number, StrategyName, Whole, quantity, typed
from sim.config.wording import rule_keys
from sim.errors import InputError, quoted
from strategies.catalogue import Cast

MOST_SEATS = 8  # that get controls of their own
SLIDER_STOPS = 60
# The few that stand unfolded at the top: for the designer's own game, then for a change to try.
FIRST = {
    "countermand": (
        ("spin.median", "flip_time", "table.width", "table.depth"),
        ("start", "penalty", "stance"),
    ),
    "durdle": (("players", "life", "quick", "durdle", "strategy"), ("damage.match",)),
}
# The ends of a slider, where the declaration has no plausible range or too narrow a one.
SLIDERS = {
    "penalty": (0, 12),
    "players": (2, 12),
    "life": (1, 30),
    "cards": (10, 104),
    "table.rows": (2, 8),
    "spin.median": (2, 20),
    "table.width": (85, 200),
    "table.depth": (36, 120),
}
SECTIONS = {"House rules to try": "More house rules"}  # the page has a list of its own to try
# One choice for `stance` and `mobility` together.
MOVEMENT = {
    "seated": "In their seats, all game",
    "seat": "Seated at the spin, then free to walk",
    "free": "Standing anywhere round the table",
}

_ENDS_IN_A_DIGIT = re.compile(r"[\d\s.,;+-]*\d")


class Slider(NamedTuple):
    low: float
    high: float
    step: float


@dataclass(frozen=True)
class Control:
    """All that a template needs to draw one setting's field."""

    key: str
    label: str
    text: str  # the value, in `unit`
    unit: str
    origin: str
    stated: bool  # whether the file holds it
    help: str = ""
    placeholder: str = ""
    idle: bool = False  # plays no part, given the other settings
    slider: Slider | None = None
    options: dict[str, str] | None = None  # labels, by value
    also_typed: bool = False  # takes more than its options
    names: dict[str, str] | None = None  # that a formula may use, and what they stand for
    example: str | None = None  # of a formula
    sentence: str | None = None  # of the rule sheet
    wording: "Control | None" = None
    to_confirm: bool = False  # printed on the game, which the lab has had to guess
    in_force: str | None = None  # the value that other settings give it instead
    overruled_for: tuple[int, ...] = ()  # players, from 1, who have a value of their own

    @property
    def spoken(self) -> str:
        """The value as a list or a table shows it."""
        text = self.text or self.placeholder
        if self.options:
            return self.options.get(text, text)
        return f"{text} {self.unit}" if self.unit and text[-1:].isdecimal() else text

    @property
    def is_number(self) -> bool:
        return bool(re.fullmatch(r"-?[\d.]+", self.text))


class ControlGroup(NamedTuple):
    title: str
    about: str
    controls: list[Control]


def first_controls(settings: Settings, inches: bool) -> list[list[Control]]:
    """Those for the designer's own game, and those for a change to try."""

    def first(key: str) -> Control:
        shown = control(settings, key, inches)
        return _movement_control(settings, shown) if key == "stance" else shown

    return [list(map(first, keys)) for keys in FIRST[settings.game.name]]


def folded_groups(settings: Settings, inches: bool) -> list[ControlGroup]:
    game = settings.game
    shown = {"mobility"}.union(*FIRST[game.name])
    keys = {
        SECTIONS.get(title, title): [each.key for each in section if each.key not in shown]
        for title, section in game.sections.items()
    }
    abouts = {}
    personal = [key for key, setting in game.declared.items() if setting.personal]
    for seat in range(min(settings.players, MOST_SEATS)):
        title = f"Player {seat + 1} alone"
        keys[title] = [seat_key(seat, key) for key in personal]
        abouts[title] = "What you leave empty is the same as for everyone."
    keys["Buyers' tables"] = [
        BUYERS + key
        for key, setting in game.declared.items()
        if not is_the_same_for_all_buyers(setting)
        and not isinstance(setting.bare_kind, StrategyName)
    ]
    abouts["Buyers' tables"] = (
        "How things vary among those who buy the game, for Decide. Give a range such as 6..10, "
        "a list, or the word mine for what comes in the box."
    )
    return [
        ControlGroup(title, abouts.get(title, ""), [control(settings, key, inches) for key in own])
        for title, own in keys.items()
        if own
    ]


def control(settings: Settings, key: str, inches: bool) -> Control:
    setting = find_key(settings.game, key)[1]
    if setting.key not in settings.game.declared:
        return _annotation(settings, setting, inches)
    seat, _ = split_key(key)
    unit, scale = shown_unit(setting, inches)
    value, stated = settings.written(key), key in settings.given
    text, placeholder = _shown(value, scale), getattr(setting.kind, "name", "")
    in_force = None
    if key in ("table.width", "table.depth") and settings["table.gap"] is not None:
        in_force, text = text, _shown(settings.given.get(key, setting.default), scale)
    options = _options(settings.game.name, setting, text)
    slider = _slider(settings, setting, scale) if seat is None else None
    follows_others = seat is not None or (setting.default is None and not (slider or options))
    if follows_others and not stated:
        rounded = f"{value * scale:.4g}" if isinstance(value, float) else text
        text, placeholder = "", rounded or placeholder
    if seat is not None and options:
        options = {"": "As for everyone", **options}
    formula = setting.kind if isinstance(setting.kind, OrFormula) else None
    reworded = (
        seat is None
        and (stated or WORDING + key in settings.annotations)
        and key in rule_keys(settings.game)
    )
    return Control(
        key=key,
        label=setting.label,
        help=capitalised(setting.help.replace("`", "")),
        text=text,
        placeholder=placeholder,
        unit=unit,
        origin=settings.origin(key),
        stated=stated,
        idle=not setting.matters(settings),
        slider=slider,
        options=options,
        also_typed=bool(options) and not isinstance(setting.bare_kind, Choice | Flag),
        names={name: settings.game.names[name] for name in formula.names} if formula else None,
        example=setting.idea if seat is None else None,
        sentence=settings.sentence(key) if setting.reading and seat is None else None,
        wording=_wording(settings, key) if reworded else None,
        to_confirm=seat is None and bool(setting.plausible) and is_the_same_for_all_buyers(setting),
        in_force=in_force,
        overruled_for=_overruled_for(settings, key) if setting.personal else (),
    )


def threshold_control(key: str, setting: Setting, moved: Mapping[str, float]) -> Control:
    unit, scale = shown_unit(setting, inches=False)
    return Control(
        key=key,
        label=capitalised(setting.help),
        text=_shown(moved.get(key, setting.default), scale),
        unit="min" if key.endswith("minutes") else unit,
        origin="set" if key in moved else "",
        stated=key in moved,
    )


def read_typed(setting: Setting, text: str, unit: str) -> Any:
    """The value of `text` in a field that shows `unit`. A refusal is in that unit too."""
    if unit == "%" and _may_be_a_fraction(text, setting):
        raise InputError(
            f"This field is in per cent. Type {100 * quantity(text):g} if you mean "
            f"{100 * quantity(text):g}%, or {text}% if you mean so little."
        )
    given = text
    if unit in ("%", "in") and _ENDS_IN_A_DIGIT.fullmatch(text):
        ends = r"\d(?=\.\.|\s*[,;]|$)" if setting.key.startswith(BUYERS) else r"\d$"
        given = re.sub(ends, rf"\g<0>{unit}", text)
    try:
        return setting.read(given, "This")
    except InputError as error:
        cause = error.cause.replace(quoted(given), quoted(text), 1)
        if isinstance(kind := setting.bare_kind, Number):
            unit, scale = shown_unit(setting, inches=unit == "in")
            low, high = (f"{round(end * scale, 3):,.10g}" for end in (kind.low, kind.high))
            wanted = f"a number from {low} to {high} {unit}".replace(" %", "%").strip()
            cause = cause.replace(kind.wanted, wanted)
        raise InputError(cause, remedy=error.remedy) from None


def _may_be_a_fraction(text: str, setting: Setting) -> bool:
    """True of 0.8 where 80% is usual: as a fraction it is nearer the default than as per cent."""
    if not re.fullmatch(r"0?[.,]\d{1,9}|1", text) or not isinstance(setting.default, float):
        return False
    return 0 < quantity(text) < 10 * setting.default


def with_typed(settings: Settings, key: str, text: str, unit: str) -> Settings:
    """The settings after `text` is entered for `key`. An empty text puts the key back."""
    key, setting = find_key(settings.game, key)
    text = text.strip()
    if key == "players":
        if not text:
            return put_back(settings.seating(setting.default), key)
        return settings.seating(read_typed(setting, text, unit))
    if key == "stance":
        return _with_movement(settings, text)
    if not text:
        return put_back(settings, key)
    try:
        refuse_code(key, text)
    except InputError:
        raise InputError(
            "The workbench runs no code of yours. Play a strategy in a Python file from the "
            "command line."
        ) from None
    changed = settings.changed({key: read_typed(setting, text, unit)})
    if key in changed.given and isinstance(setting.bare_kind, StrategyName):
        Cast().strategy(settings.game.name, changed[key])  # or a bad name would wait for play
    return changed


def _with_movement(settings: Settings, choice: str) -> Settings:
    settings = put_back(put_back(settings, "stance"), "mobility")
    if not choice:
        return settings
    if choice == "seated":
        return settings.changed({"stance": "seat", "mobility": "seated"})
    walking = {"mobility": "walks"} if settings["mobility"] == "seated" else {}
    return settings.changed({"stance": choice, **walking})


def _movement_control(settings: Settings, stance: Control) -> Control:
    seated = settings["mobility"] == "seated"
    return replace(
        stance,
        label="Where players may be",
        text="seated" if seated else stance.text,
        options=MOVEMENT,
        origin="set" if seated else stance.origin,
        stated=stance.stated or seated,
        sentence=None,
        help="",
        overruled_for=_overruled_for(settings, "mobility"),
    )


def _annotation(settings: Settings, setting: Setting, inches: bool) -> Control:
    """For a key that play ignores, such as `buyers.players` or `kit.studio`."""
    about = settings.game.declared.get(setting.key.removeprefix(BUYERS), setting)
    unit, scale = shown_unit(about, inches)
    value = settings.annotations.get(setting.key)
    text = _shown(setting.default if value is None and setting.options else value, scale)
    return Control(
        key=setting.key,
        label=about.label,
        text=text,
        placeholder="" if about is setting else "as usual",
        unit=unit,
        origin="set" if value is not None else "",
        stated=value is not None,
        options=_options(settings.game.name, setting, text) if about is setting else None,
    )


def _wording(settings: Settings, key: str) -> Control:
    own = _annotation(settings, find_key(settings.game, WORDING + key)[1], inches=False)
    usual = settings.text(key).sentence
    return replace(own, label="Your sentence for the rule sheet", placeholder=usual)


def _overruled_for(settings: Settings, key: str) -> tuple[int, ...]:
    owners = (split_key(other) for other in settings.given)
    return tuple(sorted(seat + 1 for seat, plain in owners if seat is not None and plain == key))


def _shown(value: object, scale: float) -> str:
    if value is None:
        return ""
    if scale == 1:
        return typed(value)
    if isinstance(value, int | float):
        return f"{value * scale:.4g}"
    if isinstance(value, tuple):
        return ", ".join(_shown(item, scale) for item in value)
    if isinstance(value, Span):
        return f"{_shown(value.low, scale)}..{_shown(value.high, scale)}"
    return typed(value)


def _options(game: str, setting: Setting, text: str) -> dict[str, str] | None:
    if isinstance(setting.bare_kind, StrategyName):
        options = dict(_strategies(game))
    elif setting.options:
        options = {typed(option): setting.option_label(option) for option in setting.options}
    else:
        return None
    return options if text in options else {**options, text: text}


@cache
def _strategies(game: str) -> tuple[tuple[str, str], ...]:
    listed = list_strategies(game).strategies
    names = (each.example if each.name in ("fixed", "mix") else each.name for each in listed)
    return tuple((name, capitalised(players_of(name))) for name in names)


def _slider(settings: Settings, setting: Setting, scale: float) -> Slider | None:
    kind = setting.bare_kind
    if not isinstance(kind, Number | Whole) or isinstance(settings[setting.key], tuple):
        return None
    low: float
    high: float
    if setting.key == "start":
        low, high = 1, settings["cards"] - 1
    elif setting.key in SLIDERS:
        low, high = SLIDERS[setting.key]
    elif setting.plausible:
        low, high = setting.plausible
        low, high = max(low - (high - low) / 2, kind.low), min(high + (high - low) / 2, kind.high)
    elif isinstance(kind, Number) and kind.unit == "share":
        low, high = kind.low, kind.high
    else:
        return None
    if isinstance(kind, Whole):
        return Slider(math.ceil(low), math.floor(high), 1)
    step = 10.0 ** math.floor(math.log10((high - low) * scale / SLIDER_STOPS * 2))
    ends = (math.ceil(low * scale / step - 1e-6), math.floor(high * scale / step + 1e-6))
    return Slider(round(ends[0] * step, 6), round(ends[1] * step, 6), step)
