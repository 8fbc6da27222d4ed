"""Settings files: a new one with every key, or the user's own brought up to date."""

import re
import textwrap
import tomllib
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.container import Container
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AbstractTable, Item

from balancelab.output.files import Place, check_file, write_file
from sim import FORMAT
from sim.config.annotations import WANT, wanted_ranges
from sim.config.declaration import Setting
from sim.config.settings import Settings, find_key, plain_value, split_key
from sim.config.settings_file import MAX_BYTES, read_toml, refuse_code
from sim.config.values import word
from sim.errors import InputError
from sim.files import read_text
from sim.games import find_game

PREAMBLE = """\
# Settings for {title}. Use them with: balancelab report THIS_FILE
# To change a setting, take away the # before its key and type your value.
# Settings left behind a # keep their origin, so answers still say which were guessed.

format = {format}
game = "{game}"
"""
ANNOTATIONS = """\
# ===== Your own sentences, buyers' tables, advice and the kit =====

# wording.KEY = "..." is your sentence for that rule, and written_for.KEY the values it speaks of.
# buyers.KEY says how a key varies among those who buy the game: "LOW..HIGH", a list, or "mine".
# keep = ["penalty"] is never changed by advice. only = "numbers" lets advice add no rule.
# want = ["minutes=..5"] gives advice a goal.
# kit.studio = "..." and kit.address = "..." put your name and address on what `print` makes.
# kit.card_size = "eu" makes the card 85 x 55 mm.
"""


def save_settings(place: Place, settings: Settings, force: bool = False) -> Path:
    """Over a settings file of the same game, the user's comments and order of keys are kept.

    A strategy that is code is left out, since a settings file may not name one.
    """
    strategies = [key for key in settings.stated if key.endswith("strategy")]
    portable = settings.changed({}, [key for key in strategies if _is_code(settings.stated[key])])
    path = check_file(place, force)
    try:
        is_same_game = path.exists() and find_game(read_toml(path).get("game")) is settings.game
    except InputError:  # some other file, which the user has asked to replace
        is_same_game = False
    if is_same_game:
        return write_file(path, updated_text(read_text(path, MAX_BYTES), portable, ()), force)
    return write_file(path, settings_text(portable), force)


def _is_code(strategy: object) -> bool:
    """A class, an object or a Python file."""
    return not isinstance(strategy, str | tuple | None) or ".py" in str(strategy).lower()


def settings_text(settings: Settings) -> str:
    """A new file. Every key is explained, and those at their defaults stand behind a #."""
    _refuse_code(settings)
    game = settings.game
    lines = [PREAMBLE.format(title=game.title, format=FORMAT, game=game.name)]
    for title, group in game.sections.items():
        lines.append(f"# ===== {title} =====\n")
        for setting in group:
            lines += textwrap.wrap(_about(setting), 96, initial_indent="# ", subsequent_indent="# ")
            if setting.key not in settings.given:
                lines.append(f"# {_line(setting.key, setting.default, setting)}")
            keys = [key for key in settings.given if split_key(key)[1] == setting.key]
            keys.sort(key=lambda key: key != setting.key)  # everyone's value, then each player's
            lines += [*(_line(key, settings.given[key], setting) for key in keys), ""]
    lines.append(ANNOTATIONS)
    lines += [_line(key, value) for key, value in settings.annotations.items()]
    if settings.evidence:
        lines += ["", _evidence_text(settings.evidence)]
    return "\n".join(lines)


def _about(setting: Setting) -> str:
    ends = " to ".join(map(setting.shown, setting.plausible or ()))
    origin = f"{setting.origin}; {ends} is plausible" if ends else setting.origin
    personal = f" For one player: p2.{setting.key}." if setting.personal else ""
    meaning = setting.help[0].upper() + setting.help[1:]
    return f"{meaning} ({origin}). Give {setting.kind.wanted}.{personal}"


def _refuse_code(settings: Settings) -> None:
    for key, value in settings.stated.items():
        refuse_code(key, plain_value(value))


MARK = "# measured"
FITTED_PREAMBLE = (
    "# Written by `balancelab fit`: the data from which every answer gets its plausible range.",
    "# A key counts as measured while it has the value below. Your own keys go above this part.",
)

_EMPTIED_AIMS = re.compile(rf"""(?mi)^[ \t]*(\[\W*{WANT}\W*?\]|["']?{WANT}["' ]*= *{{[ ,]*}}) *""")
_GONE = "this key goes, and the remark beside it stays"
_TABLE = re.compile(r"""^[ \t]*\[\[?[ \t]*["']?([A-Za-z]\w*)""", re.MULTILINE)


def with_aims(settings: Settings, ranges: Mapping[str, str]) -> Settings:
    """With these as its `want` list, in place of the list or the table that it had."""
    old = [key for key in settings.annotations if key.partition(".")[0] == WANT]
    aims = [f"{measure}={ends}" for measure, ends in ranges.items()]
    return settings.changed({WANT: aims} if aims else {}, forget=old)


def updated_text(old: str, settings: Settings, fitted: Collection[str]) -> str:
    """`old`, which may be empty, brought up to `settings`. The `fitted` keys are always written."""
    old = old.replace("\N{NO-BREAK SPACE}", " ")  # as when the file was loaded
    if WANT in settings.annotations:  # TOML allows no [want] table beside the list
        settings = with_aims(settings, wanted_ranges(settings.annotations))
    text = old or f'game = "{settings.game.name}"\n'
    try:
        document = tomlkit.parse(_without_evidence(text))
    except TOMLKitError as error:
        raise InputError(f"The settings file cannot be updated: {error}. Use a new one.") from None
    _refuse_code(settings)
    missing = dict(settings.stated)
    for table, name, item, spelt in list(_leaves(document, "")):
        if word(spelt) in ("format", "game"):
            continue
        key, setting = find_key(settings.game, spelt)
        remark = item.trivia.comment
        if key in settings.stated:
            if remark == MARK and settings.origin(key) != "measured":
                item.trivia.comment = item.trivia.comment_ws = ""
            if key in fitted or setting.read(item.unwrap(), key) != settings.stated[key]:
                table[name] = tomlkit.value(_toml(settings.stated[key]))
        elif remark in ("", MARK):
            del table[name]
        else:
            table[name] = _GONE
        missing.pop(key, None)
    kept = re.sub(rf'(?m)^.*"{_GONE}"[ \t]*', "", tomlkit.dumps(document))
    if WANT in missing:
        kept = _EMPTIED_AIMS.sub("", kept)
    text = _with_new_keys(kept, missing, settings).rstrip() + "\n"
    if settings.evidence:
        text += "\n" + _evidence_text(settings.evidence)
    if len(text.encode()) > MAX_BYTES:
        raise InputError(f"The settings would pass {MAX_BYTES / 1e6:g} MB. Fit less at a time.")
    return text


def _without_evidence(text: str) -> str:
    """Without the [measured] tables, but with any comments that the user left among them."""
    kept, inside = [], False
    for line in text.split("\n"):
        if header := _TABLE.match(line):
            inside = word(header[1]) == "measured"
        if not inside or line.lstrip().startswith("#"):
            kept.append(line)
        elif remark := re.search(r"""#[^"']*$""", line):
            kept.append(remark[0])
    return "\n".join(line for line in kept if line not in FITTED_PREAMBLE)


def _leaves(table: Container, above: str) -> Iterator[tuple[Container, str, Item, str]]:
    """Each key's table, name, value and dotted name.

    Through `body`, as written: tomlkit's merged view of dotted keys cannot delete them all.
    """
    for key, item in table.body:
        if key and isinstance(item, AbstractTable):
            yield from _leaves(item.value, f"{above}{key.key}.")
        elif key:
            yield table, key.key, item, above + key.key


def _with_new_keys(text: str, values: Mapping[str, object], settings: Settings) -> str:
    """New keys go under the game's name, the one place that is surely outside every table."""
    parsed = tomllib.loads(text)
    game = re.search(r"""^[ \t]*["']?game["']?[ \t]*=.*\n?""", text, re.MULTILINE | re.IGNORECASE)
    assert game, "the file was loaded as settings, so it names its game"
    tables = {word(name) for name, value in parsed.items() if isinstance(value, dict)}
    tables -= set(re.findall(r"^(\w+)\.", text, re.MULTILINE)) - set(_TABLE.findall(text))
    lines = []
    for key, value in values.items():
        # TOML forbids a bare spin.median in a file that also has a [spin] table.
        line = _line(f'"{key}"' if key.partition(".")[0] in tables else key, value)
        lines.append(f"{line}  {MARK}\n" if settings.origin(key) == "measured" else f"{line}\n")
    version = "" if "format" in map(word, parsed) else f"format = {FORMAT}\n"
    block = "".join(["\n", *lines]) if lines else ""
    rest = re.sub(r"\A\n+", "\n", text[game.end() :])  # where keys have come and gone
    return f"{text[: game.start()]}{version}{game[0].rstrip()}\n{block}{rest}"


def _evidence_text(table: Mapping[str, Any]) -> str:
    lines = [*FITTED_PREAMBLE, "[measured]"]
    for name, content in table.items():
        if name == "seats":
            lines.append(_line(name, content))
        elif name == "games":
            games = [", ".join(_line(*field) for field in game.items()) for game in content]
            lines += ["games = [", *(f"    {{ {game} }}," for game in games), "]"]
        elif name == "values":
            lines += ["", "[measured.values]", *(_line(f'"{k}"', v) for k, v in content.items())]
        else:
            for entry in content:
                lines += ["", f"[[measured.{name}]]", *(_line(*field) for field in entry.items())]
    return "\n".join([*lines, ""])


def _line(key: str, value: object, setting: Setting | None = None) -> str:
    """With its `setting`, no value is written in the setting's own word, such as "auto"."""
    if value is None and setting:
        value = getattr(setting.kind, "name", None)
    return f"{key} = {_toml(value)}"


def _toml(value: object) -> str:
    if not isinstance(value, list | tuple):
        return tomlkit.item("none" if value is None else plain_value(value)).as_string()
    items = ", ".join(_toml(item).removesuffix(".0") for item in value)
    if len(items) < 70 or '"' in items:  # a line must not break inside a text
        return f"[{items}]"
    return "[\n" + textwrap.indent(textwrap.fill(items, 90), "    ") + ",\n]"
