"""The inputs behind an answer, and where each came from."""

from experiments.core.findings import Input
from sim.config.declaration import Setting
from sim.config.settings import Settings, seat_key, split_key


def guesses(settings: Settings) -> list[Setting]:
    """The guessed numbers that play a part, and that some player has no value of their own for."""

    def guessed(setting: Setting) -> bool:
        seats = range(settings.players) if setting.personal else ()
        keys = [seat_key(seat, setting.key) for seat in seats] or [setting.key]
        return any(settings.origin(key) == "assumed" for key in keys)

    declared = settings.game.declared.values()
    return [s for s in declared if s.plausible and s.matters(settings) and guessed(s)]


def inputs(settings: Settings) -> list[Input]:
    """Every setting that plays a part, and each value that one player was given."""
    declared = settings.game.declared
    keys = [key for key, s in declared.items() if s.matters(settings) or key in settings.given]
    keys += sorted(key for key in settings.given if key not in declared)
    found = []
    for key in keys:
        setting, origin = declared[split_key(key)[1]], settings.origin(key)
        value = settings.written(key)
        if setting.personal and key not in settings.given:  # it may follow from other keys
            free = (s for s in range(settings.players) if seat_key(s, key) not in settings.given)
            value = settings.of(next(free, 0), key)
        ends = setting.plausible if origin == "assumed" else None
        plausible = " to ".join(map(setting.shown, ends)) if ends else None
        shown = setting.shown(value)
        if isinstance(value, tuple) and len(shown) > 60:
            shown = f"{len(value):,} values"
        found.append(Input(key, shown, origin, setting.help, plausible))
    return found
