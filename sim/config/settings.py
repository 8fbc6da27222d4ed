"""One validated set of rules: every key's value, and where it came from."""

import pkgutil
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from importlib import import_module
from typing import Any

from sim.config.annotations import (
    ABOUT_A_SETTING,
    KIT,
    KIT_KEYS,
    advice_setting,
    annotation,
    is_annotation,
    is_for_advice,
)
from sim.config.declaration import Origin, Setting
from sim.config.formula import Formula
from sim.config.phrases import RuleText
from sim.config.values import typed, word
from sim.config.wording import mark_of, own_sentence, with_sentences_dated, without_orphans
from sim.errors import InputError, did_you_mean, quoted

_SEAT = re.compile(r"(all|p\d{1,9})\.(.+)")


@dataclass(frozen=True, eq=False)
class Game:
    """A game's name and every one of its settings."""

    name: str
    title: str
    turn: str  # the game's own word for one
    sections: Mapping[str, tuple[Setting, ...]] = field(repr=False)
    # Checks the settings against each other and returns the values that follow from them.
    complete: Callable[["Settings"], dict[str, Any]] = field(repr=False)
    names: Mapping[str, str] = field(repr=False)  # what each name in a formula stands for

    def __reduce__(self) -> tuple[Any, ...]:
        """Sent to other machines by name."""
        return pkgutil.resolve_name, (f"sim.{self.name}.settings:{self.name.upper()}",)

    @cached_property
    def declared(self) -> dict[str, Setting]:
        return {setting.key: setting for group in self.sections.values() for setting in group}

    @cached_property
    def text(self) -> Any:
        """The game's `text.py`, which has the words for its rules. Play never loads it."""
        return import_module(f"sim.{self.name}.text")


@lru_cache(maxsize=4096)
def split_key(key: str) -> tuple[int | None, str]:
    """The seat, from 0, and the plain key of 'p2.life'. The seat is None for everyone."""
    parts = _SEAT.fullmatch(key)
    if not parts:
        return None, key
    return (None if parts[1] == "all" else int(parts[1][1:]) - 1), parts[2]


def seat_key(seat: int | None, key: str) -> str:
    return key if seat is None else f"p{seat + 1}.{key}"


@lru_cache(maxsize=4096)
def find_key(game: Game, name: str) -> tuple[str, Setting]:
    """The standard spelling of a key as a user typed it, and its declaration."""
    spelt = word(name)
    if is_for_advice(spelt):
        return spelt, advice_setting(spelt, game.declared)
    if spelt.startswith(KIT):
        if spelt not in KIT_KEYS:
            raise InputError(f"The kit has no key {quoted(name)}. It has {', '.join(KIT_KEYS)}.")
        return spelt, KIT_KEYS[spelt]
    prefix = next((each for each in ABOUT_A_SETTING if spelt.startswith(each)), None)
    if prefix:
        about = spelt.removeprefix(prefix)
        if about not in game.declared:
            hint = did_you_mean(spelt, (prefix + key for key in game.declared))
            raise InputError(f"{quoted(name)} names no setting of {game.title}.{hint}")
        return spelt, annotation(prefix, game.declared[about])
    seat, plain = split_key(spelt)
    setting = game.declared.get(plain)
    if setting is None:
        raise InputError(
            f"{game.title} has no setting {quoted(name)}.{_nearest_key(game, spelt)} "
            f"`balancelab init {game.name}` writes a file with every key."
        )
    if plain != spelt and not setting.personal:
        raise InputError(f"{plain} is the same for everyone: write {plain}, not {spelt}.")
    return seat_key(seat, plain), setting


def label_of(game: Game, key: str) -> str:
    """Of any key that a file can hold: `p2.life` is 'Starting life, player 2'."""
    seat, label = split_key(key)[0], find_key(game, key)[1].label
    return label if seat is None else f"{label}, player {seat + 1}"


def _nearest_key(game: Game, spelt: str) -> str:
    plain = split_key(spelt)[1]
    prefix = spelt.removesuffix(plain)
    known = [prefix + key for key, s in game.declared.items() if s.personal or not prefix]
    endings = [key for key in known if key.endswith("." + plain)]
    if endings:
        return f" Did you mean {endings[0]}?"
    if "." in plain and not prefix:
        known += [f"p1.{key}" for key, setting in game.declared.items() if setting.personal]
    return did_you_mean(spelt, known)


class Settings:
    """Immutable. `settings["penalty"]`, `settings["p2.life"]`, `settings.of(1, "life")`.

    `evidence` is the [measured] table of a fitted file. Its `values` names the keys that were
    measured; a key counts as measured for as long as it keeps that value.

    `given` has the keys that play reads, and `annotations` those that it ignores.
    """

    def __init__(
        self,
        game: Game,
        given: Mapping[str, Any] | None = None,
        evidence: Mapping[str, Any] | None = None,
    ) -> None:
        self.game = game
        self.evidence = dict(evidence or {})
        self.measured = _read(game, self.evidence.get("values", {}))
        self._resolve(_read(game, given or {}))

    def _resolve(self, given: dict[str, Any]) -> None:
        annotations = {key: value for key, value in given.items() if is_annotation(key)}
        self.annotations = without_orphans(annotations)
        given = {key: value for key, value in given.items() if key not in annotations}
        gone = {key for key in self.measured if (split_key(key)[0] or 0) >= given.get("players", 2)}
        self.given = given = {key: value for key, value in given.items() if key not in gone}
        self._values = {key: s.default for key, s in self.game.declared.items()} | given
        self.players: int = self._values.get("players", 2)
        for key in given:
            seat, _ = split_key(key)
            if seat is not None and not 0 <= seat < self.players:
                raise InputError(
                    f"{key} is for a player who is not at the table: the seats are p1 to "
                    f"p{self.players}."
                )
        self._values |= self.game.complete(self)

    @property
    def stated(self) -> dict[str, Any]:
        """All that a settings file must hold to give these settings again."""
        return self.given | self.annotations

    def text(self, key: str) -> RuleText:
        """The lab's words for a rule. They are empty for a setting that is no rule."""
        seat, plain = split_key(key)
        if plain not in self.game.text.KEYS:
            return RuleText("", "")
        if seat is None:
            text: RuleText = self.game.text.text(self, key)
            return text
        sentence = self.for_all({plain: self.written(key)}).text(plain).sentence
        sentence = f"Player {seat + 1} only: {sentence[0].lower()}{sentence[1:]}"
        return RuleText(sentence, sentence)

    def sentence(self, *keys: str) -> str:
        """What a rule book says of these rules: the user's own words where they still hold."""
        sentences = []
        for key in keys:
            own = own_sentence(self, key)
            if own and own.standing == "current":
                sentences.append(own.words)
            else:
                sentences.append(self.text(key).sentence)
        return " ".join(filter(None, dict.fromkeys(sentences)))

    def example(self, *keys: str) -> str:
        """A worked example of these rules, if they need one."""
        examples = (self.game.text.example(self, key) for key in keys)
        return " ".join(filter(None, dict.fromkeys(examples)))

    @cached_property
    def mark(self) -> str:
        """A short name for the rules, such as K7M2Q. Guesses about people and coins are no part."""
        return mark_of(self, Settings(self.game))

    def written(self, key: str) -> Any:
        """Like `settings[key]`, but a formula stays one even if its number is already known."""
        given = self.given.get(key, self.given.get(split_key(key)[1]))
        return given if isinstance(given, Formula) else self[key]

    def __getitem__(self, key: str) -> Any:
        return self._values[key if key in self._values else split_key(key)[1]]

    def of(self, seat: int, key: str) -> Any:
        return self._values.get(seat_key(seat, key), self._values[key])

    def numbered(self, key: str) -> int:
        """A choice as its place among the options, which is how the kernels take it."""
        return self.game.declared[key].options.index(self[key])

    def changed(self, changes: Mapping[str, Any], forget: Collection[str] = ()) -> "Settings":
        """These settings with `changes` on top, and the keys in `forget` back at their defaults.

        A plain key in `forget` also forgets each player's own value. A plain key in `changes`
        replaces what was measured for each player, but not what the user set for one. A
        `wording.KEY` in `changes` counts as written for the new values.
        """
        new = _read(self.game, changes)
        kept = {
            key: value
            for key, value in self.given.items()
            if key not in forget and split_key(key)[1] not in forget
            if not (split_key(key)[1] in new and self.origin(key) == "measured")
        }
        kept |= {key: value for key, value in self.annotations.items() if key not in forget}
        other = object.__new__(Settings)
        other.game, other.evidence, other.measured = self.game, self.evidence, self.measured
        other._resolve(kept | new)
        other.annotations = with_sentences_dated(self, other, new)
        return other

    def for_all(self, changes: Mapping[str, Any]) -> "Settings":
        """Like `changed`, but a plain key also replaces each player's own value."""
        return self.changed(changes, forget=changes.keys())

    def seating(self, players: int) -> "Settings":
        """The same rules for another number of players, without the seats that are gone."""
        gone = [key for key in self.given if (split_key(key)[0] or 0) >= players]
        return self.changed({"players": players}, forget=gone)

    def origin(self, key: str) -> Origin:
        if key in self.annotations:
            return "set"
        plain = split_key(key)[1]
        for source in (key, plain):
            if source in self.given:
                measured = source in self.measured and self.measured[source] == self.given[source]
                return "measured" if measured else "set"
        return self.game.declared[plain].origin

    def is_given(self, key: str) -> bool:
        return self.origin(key) in ("set", "measured")

    def keys(self) -> Iterator[str]:
        yield from self.game.declared
        personal = [key for key, setting in self.game.declared.items() if setting.personal]
        for seat in range(self.players):
            yield from (seat_key(seat, key) for key in personal)

    def flat(self) -> dict[str, Any]:
        """Every resolved key with a value that JSON can hold."""
        values = {key: self.written(key) for key in self.keys()} | self.annotations
        return {key: plain_value(value) for key, value in values.items()}


def plain_value(value: object) -> Any:
    if isinstance(value, tuple):
        return [plain_value(item) for item in value]
    return value if isinstance(value, int | float | str | None) else typed(value)


def _read(game: Game, given: Mapping[str, Any]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, raw in given.items():
        key, setting = find_key(game, name)
        value = setting.read(raw, word(name))
        if values.setdefault(key, value) != value:
            raise InputError(f"{key} is given twice, with different values. Keep one of them.")
    return values
