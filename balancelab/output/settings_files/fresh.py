"""A new settings file: every key with a remark, and those that were not given behind a #."""

import json
import textwrap

from sim import FORMAT
from sim.config.declaration import Setting
from sim.config.settings import Settings, plain_value
from sim.config.settings_file import refuse_code

PREAMBLE = """\
# Settings for {title}. Use them with: balancelab report THIS_FILE
# To change a setting, take away the # before its key and type your value.
# Settings left behind a # keep their origin, so answers still say which were guessed.

format = {format}
game = "{game}"
"""
ANNOTATIONS = """\
# ===== Your own sentences, and buyers' tables =====

# wording.KEY = "..." is your sentence for that rule on the rule sheet.
# buyers.KEY says how a key varies among those who buy the game: "LOW..HIGH", a list, or "mine".
# kit.studio = "..." and kit.address = "..." put your name and address on what `print` makes.
"""


def portable_text(settings: Settings) -> str:
    """Without any strategy that is code, which a settings file may not name."""
    strategies = [key for key in settings.stated if key.endswith("strategy")]
    code = [key for key in strategies if _is_code(settings.stated[key])]
    return settings_text(settings.changed({}, forget=code))


def _is_code(strategy: object) -> bool:
    """A class, an object or a Python file."""
    return not isinstance(strategy, str | tuple | None) or ".py" in str(strategy).lower()


def settings_text(settings: Settings) -> str:
    game = settings.game
    lines = [PREAMBLE.format(title=game.title, format=FORMAT, game=game.name)]
    for title, group in game.sections.items():
        lines.append(f"# ===== {title} =====\n")
        for setting in group:
            lines += textwrap.wrap(_about(setting), 96, initial_indent="# ", subsequent_indent="# ")
            keys = [key for key in settings.given if key.partition(".")[2] == setting.key]
            keys = [key for key in keys if key not in game.declared]
            if setting.key not in settings.given:
                lines.append(f"# {setting.key} = {_toml(setting, setting.default)}")
            else:
                keys.insert(0, setting.key)
            for key in keys:
                refuse_code(key, plain_value(settings.given[key]))
                lines.append(f"{key} = {_toml(setting, settings.given[key])}")
            lines.append("")
    lines.append(ANNOTATIONS)
    for key, value in settings.annotations.items():
        lines.append(
            f"{key} = {json.dumps(refuse_code(key, plain_value(value)), ensure_ascii=False)}"
        )
    if settings.evidence:
        import tomlkit  # slow to import, and seldom needed

        lines.append(tomlkit.dumps({"measured": settings.evidence}))
    return "\n".join(lines)


def _about(setting: Setting) -> str:
    ends = " to ".join(map(setting.shown, setting.plausible or ()))
    origin = f"{setting.origin}; {ends} is plausible" if ends else setting.origin
    personal = f" For one player: p2.{setting.key}." if setting.personal else ""
    meaning = setting.help[0].upper() + setting.help[1:]
    return f"{meaning} ({origin}). Give {setting.kind.wanted}.{personal}"


def _toml(setting: Setting, value: object) -> str:
    nothing = getattr(setting.kind, "name", "none")
    return json.dumps(nothing if value is None else plain_value(value), ensure_ascii=False)
