"""Form controls made from the settings' declarations, and the way back from what was typed."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from balancelab.api.play import list_strategies
from balancelab.workbench import labels
from balancelab.workbench.folder import DECLARED
from experiments.core.wording import capitalised, players_of
from sim.config.annotations import BUYERS, WORDING, Span, is_the_same_for_all_buyers
from sim.config.declaration import Setting
from sim.config.formula import OrFormula
from sim.config.settings import Settings, find_key, seat_key, split_key
from sim.config.settings_file import refuse_code
from sim.config.values import UNITS, Choice, Flag, Kind, Number, StrategyName, Whole, typed
from sim.errors import InputError
from strategies.catalogue import Cast

MOST_SEATS = 8  # that get controls of their own
SLIDER_STOPS = 60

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
    help: str
    text: str  # the value, in `unit`
    placeholder: str
    unit: str
    origin: str
    stated: bool  # whether the file holds it
    idle: bool = False  # plays no part, given the other settings
    slider: Slider | None = None
    options: dict[str, str] | None = None  # labels, by value
    also_typed: bool = False  # takes more than its options
    names: dict[str, str] | None = None  # that a formula may use, and what they stand for
    example: str | None = None  # of a formula
    sentence: str | None = None  # of the rule sheet
    wording: "Control | None" = None
    to_confirm: bool = False  # printed on the game, which the lab has had to guess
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


def first_controls(settings: Settings, inches: bool) -> list[Control]:
    return [control(settings, key, inches) for key in labels.FIRST[settings.game.name]]


def folded_groups(settings: Settings, inches: bool) -> list[ControlGroup]:
    game = settings.game
    first = labels.FIRST[game.name]
    keys = {
        labels.SECTIONS.get(title, title): [each.key for each in section if each.key not in first]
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
        if not is_the_same_for_all_buyers(setting) and not isinstance(_inner(setting), StrategyName)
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
    unit, scale = _unit(setting, inches)
    value, stated = settings.written(key), key in settings.given
    text, placeholder = _shown(value, scale), getattr(setting.kind, "name", "")
    options = _options(settings.game.name, setting, text)
    slider = _slider(settings, setting, scale) if seat is None else None
    follows_others = seat is not None or (setting.default is None and not (slider or options))
    if follows_others and not stated:
        rounded = f"{value * scale:.4g}" if isinstance(value, float) else text
        text, placeholder = "", rounded or placeholder
    if seat is not None and options:
        options = {"": "As for everyone", **options}
    formula = setting.kind if isinstance(setting.kind, OrFormula) else None
    reworded = seat is None and stated and bool(formula or setting.wording)
    return Control(
        key=key,
        label=labels.plain_label(setting),
        help=capitalised(labels.explanation(setting)),
        text=text,
        placeholder=placeholder,
        unit=unit,
        origin=settings.origin(key),
        stated=stated,
        idle=not setting.matters(settings),
        slider=slider,
        options=options,
        also_typed=bool(options) and not isinstance(_inner(setting), Choice | Flag),
        names={name: labels.NAMES.get(name, "") for name in formula.names} if formula else None,
        example=labels.EXAMPLES.get(key),
        sentence=settings.sentence(key) if setting.reading and seat is None else None,
        wording=_wording(settings, key) if reworded else None,
        to_confirm=seat is None and bool(setting.plausible) and is_the_same_for_all_buyers(setting),
        overruled_for=_overruled_for(settings, key) if setting.personal else (),
    )


def line_control(key: str, moved: Mapping[str, float]) -> Control:
    """For a threshold."""
    setting = DECLARED[key]
    unit, scale = _unit(setting, inches=False)
    return Control(
        key=key,
        label=capitalised(setting.help),
        help="",
        text=_shown(moved.get(key, setting.default), scale),
        placeholder="",
        unit="min" if key.endswith("minutes") else unit,
        origin="set" if key in moved else "",
        stated=key in moved,
    )


def with_typed(settings: Settings, key: str, text: str, unit: str) -> Settings:
    """The settings after `text` is entered for `key`. An empty text puts the key back."""
    key, setting = find_key(settings.game, key)
    text = text.strip()
    if not text:
        return put_back(settings, key)
    if unit and _ENDS_IN_A_DIGIT.fullmatch(text):
        text = _with_unit(text, unit) if key.startswith(BUYERS) else text + unit
    try:
        refuse_code(key, text)
    except InputError:
        raise InputError(
            "The workbench runs no code of yours. Play a strategy in a Python file from the "
            "command line."
        ) from None
    try:
        if key == "players":
            return settings.seating(setting.read(text, key))
        changed = settings.changed({key: text})
        if key in changed.given and isinstance(_inner(setting), StrategyName):
            Cast().strategy(settings.game.name, changed[key])  # or a bad name would wait for play
    except InputError as error:
        raise InputError(re.sub(rf"^{re.escape(key)} cannot", "This cannot", str(error))) from None
    return changed


def put_back(settings: Settings, key: str) -> Settings:
    """To what was measured, or else to the default. Other players' own values stay."""
    if key == "players":
        settings = settings.seating(settings.game.declared[key].default)
    if key in settings.measured and settings.origin(key) != "measured":
        return settings.changed({key: settings.measured[key]})
    gone = (key, WORDING + key)
    kept = {other: value for other, value in settings.stated.items() if other not in gone}
    return Settings(settings.game, kept, settings.evidence)


def _with_unit(text: str, unit: str) -> str:
    return re.sub(r"\d(?=\.\.|\s*[,;]|$)", rf"\g<0>{unit}", text)


def _annotation(settings: Settings, setting: Setting, inches: bool) -> Control:
    """A `buyers.` or `kit.` key."""
    about = settings.game.declared.get(setting.key.removeprefix(BUYERS), setting)
    unit, scale = _unit(about, inches)
    value = settings.annotations.get(setting.key)
    return Control(
        key=setting.key,
        label=labels.plain_label(about),
        help="",
        text=_shown(value, scale),
        placeholder="" if about is setting else "as usual",
        unit=unit,
        origin="set" if value is not None else "",
        stated=value is not None,
    )


def _wording(settings: Settings, key: str) -> Control:
    setting = settings.game.declared[key]
    own = _annotation(settings, find_key(settings.game, WORDING + key)[1], inches=False)
    usual = setting.sentence(settings.written(key)) or "Say it as a player would"
    return replace(own, label="Your sentence for the rule sheet", placeholder=usual)


def _overruled_for(settings: Settings, key: str) -> tuple[int, ...]:
    owners = (split_key(other) for other in settings.given)
    return tuple(sorted(seat + 1 for seat, plain in owners if seat is not None and plain == key))


def _inner(setting: Setting) -> Kind:
    """The kind without its 'or none' and 'or a formula'."""
    kind = setting.kind
    while hasattr(kind, "kind"):
        kind = kind.kind
    return kind


def _unit(setting: Setting, inches: bool) -> tuple[str, float]:
    """The unit that the page shows, and what to multiply a stored value by."""
    unit = getattr(_inner(setting), "unit", "")
    if unit == "share":
        return "%", 100
    if unit == "cm" and inches:
        return "in", 1 / UNITS["cm"]["in"]
    return unit, 1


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
    if isinstance(_inner(setting), StrategyName):
        options = dict(_strategies(game))
    elif setting.options:
        options = {name: labels.option_label(name) for name in map(typed, setting.options)}
    else:
        return None
    return options if text in options else {**options, text: text}


@cache
def _strategies(game: str) -> tuple[tuple[str, str], ...]:
    listed = list_strategies(game).strategies
    names = (each.example if each.name in ("fixed", "mix") else each.name for each in listed)
    return tuple((name, capitalised(players_of(name))) for name in names)


def _slider(settings: Settings, setting: Setting, scale: float) -> Slider | None:
    kind = _inner(setting)
    if not isinstance(kind, Number | Whole) or isinstance(settings[setting.key], tuple):
        return None
    low: float
    high: float
    if setting.key == "start":
        low, high = 1, settings["cards"] - 1
    elif setting.key in labels.SLIDERS:
        low, high = labels.SLIDERS[setting.key]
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
