"""Settings from a game's name or a TOML file."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sim import FORMAT
from sim.config.annotations import WORDING, WRITTEN_FOR
from sim.config.settings import Game, Settings, find_key, split_key
from sim.config.values import ExplainedError, refuse_decimal_commas, typed, word
from sim.errors import InputError, did_you_mean, quoted
from sim.files import read_text, user_path
from sim.games import GAMES, find_game

MAX_BYTES = 2_000_000
MAX_NESTING = 8
_LONG_KEY = re.compile(rf"^[ \t\[]*(?:[\w\"'-]+[ \t]*\.[ \t]*){{{MAX_NESTING}}}", re.MULTILINE)
_SPIN_TIMES = re.compile(r"^[^#\n=]*times[\"' \t]*=[ \t]*\[([^\]=]*)", re.MULTILINE | re.IGNORECASE)


def load_settings(
    game: str | os.PathLike[str] | Settings, changes: Mapping[str, Any] = {}
) -> Settings:
    """The settings of a named game or of a file, or ready ones, with `changes` on top."""
    if isinstance(game, Settings):
        return game.changed(flatten(changes))
    if isinstance(game, str) and (named := find_game(game)):
        return _with_changes(named, {}, flatten(changes))
    path = user_path(game)
    if not path.suffix and not os.path.exists(path):  # noqa: PTH110 (never raises)
        raise InputError(
            f"{quoted(str(game))} is neither a game nor a file. Give countermand, durdle or a "
            f"settings file.{did_you_mean(word(game), GAMES)}"
        )
    table = read_toml(path)
    title = table.pop("game", "")
    found = find_game(title)
    if found is None:
        unlike = f", not {quoted(title)}" if title else ""
        raise InputError(f'{path} must start with game = "countermand" or game = "durdle"{unlike}.')
    evidence = table.pop("measured", {})
    if not isinstance(evidence, dict) or not isinstance(evidence.get("values", {}), dict):
        raise InputError(f"{path}: [measured] is damaged. Run `balancelab fit` again to remake it.")
    over = flatten(changes)
    replaced = {find_key(found, name)[0] for name in over}
    replaced |= {key for key in evidence.get("values", {}) if split_key(key)[1] in replaced}
    try:
        own = {
            name: refuse_code(name, value)
            for name, value in flatten(table).items()
            if find_key(found, name)[0] not in replaced
        }
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return _with_changes(found, _written_for(found, flatten(table), replaced) | own, over, evidence)


def _with_changes(
    game: Game,
    own: Mapping[str, Any],
    over: Mapping[str, Any],
    evidence: Mapping[str, Any] | None = None,
) -> Settings:
    """A sentence among the changes is written now, and so for the values in force."""
    settings = Settings(game, {**own, **over}, evidence)
    words = {name: over[name] for name in over if word(name).startswith((WORDING, WRITTEN_FOR))}
    return settings.changed(words) if words else settings


def _written_for(game: Game, in_file: Mapping[str, Any], replaced: set[str]) -> dict[str, str]:
    """An undated sentence for a rule that is being replaced is at best for the file's value."""
    written = {find_key(game, name)[0]: value for name, value in in_file.items()}
    dated = {}
    for key in replaced:
        if WORDING + key in written and WRITTEN_FOR + key not in {*written, *replaced}:
            setting = game.declared[key]
            before = setting.read(written[key], key) if key in written else setting.default
            dated[WRITTEN_FOR + key] = f"{key}={typed(before)}"
    return dated


def read_toml(path: Path) -> dict[str, Any]:
    """The file's top-level table, with its keys in lower case and its format checked."""
    import tomllib  # a named game need not wait for it

    text = read_text(path, MAX_BYTES).replace("\N{NO-BREAK SPACE}", " ")
    too_deep = InputError(f"{path} is nested more than {MAX_NESTING} deep. Write plain keys.")
    if _LONG_KEY.search(text):
        raise too_deep
    try:
        parsed = tomllib.loads(text)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise InputError(_broken(path, text, str(error))) from None
    for times in _SPIN_TIMES.findall(text):  # once parsed, the spaces that tell are gone
        try:
            refuse_decimal_commas(re.sub("#.*", "", times))
        except ExplainedError as doubt:
            raise InputError(f"{path}, in the list of times: {doubt}") from None
    table = {word(key): value for key, value in parsed.items()}
    if len(table) < len(parsed):
        raise InputError(f"{path} gives one key twice, in different spellings. Keep one of them.")
    stored = table.pop("format", FORMAT)
    if str(stored) != str(FORMAT):
        raise InputError(
            f"{path} has format {quoted(stored)}, and this balancelab reads format {FORMAT}. "
            "Upgrade balancelab to open it."
        )
    return table


def _broken(path: Path, text: str, problem: str) -> str:
    lines = text.rstrip().split("\n")
    place = re.search(r"line (\d+)", problem)
    line = lines[min(int(place[1]), len(lines)) - 1] if place else lines[-1]
    value = line.partition("=")[2].partition("#")[0].strip()
    if value.lower() in ("true", "false") and not value.islower():
        return f"{path} has the line {quoted(line)}. Write {value.lower()} in lower case."
    if re.fullmatch(r"[-+]?\d+,\d+", value):
        return (
            f"{path} has the line {quoted(line)}. Write a decimal with a point, not a comma: "
            f'{value.replace(",", ".")}. Several numbers go in quotes: "{value}".'
        )
    return (
        f"{path} is not valid TOML: {problem[:200]}. The line reads {quoted(line)}. Write each "
        'key once, as key = value, with words and units in straight quotes: first = "random". '
        "Start a remark with #."
    )


def flatten(table: Mapping[str, Any], depth: int = 0) -> dict[str, Any]:
    """Nested tables as dotted keys."""
    if depth >= MAX_NESTING:
        raise InputError(f"The settings are nested more than {MAX_NESTING} deep. Write plain keys.")
    flat: dict[str, Any] = {}
    for name, value in table.items():
        leaves = {str(name): value}
        if isinstance(value, Mapping):
            leaves = {f"{name}.{key}": leaf for key, leaf in flatten(value, depth + 1).items()}
        for key in leaves.keys() & flat.keys():
            raise InputError(f"{quoted(key)} is given twice. Keep one of them.")
        flat |= leaves
    return flat


def refuse_code(name: str, value: object) -> object:
    """A settings file may come from anyone, so it may not name Python code to run."""
    if word(name).endswith("strategy") and re.search(
        r"\.py\s*(:|;|'|$)", str(value), re.IGNORECASE
    ):
        raise InputError(
            f"{word(name)} names a Python file, and a settings file never runs code. If you "
            f"trust it, name it on the command line: --set {word(name)}={quoted(value, 200)}"
        )
    return value
