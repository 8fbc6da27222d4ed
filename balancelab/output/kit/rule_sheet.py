"""The one-page rule sheet. A sentence that depends on a setting comes from its declaration."""

from collections.abc import Iterable, Mapping

from reportlab.lib.units import mm
from reportlab.platypus import KeepInFrame

from balancelab.output.kit.names import Names, who
from balancelab.output.kit.paper import HEIGHT, WIDTH, Story, text
from sim.config.settings import Settings

MOST_EXCEPTIONS = 8  # players with a rule of their own, for one setting


class Wording:
    """Hands out the settings' sentences, and knows which have not been asked for."""

    def __init__(self, settings: Settings, names: Names) -> None:
        self._settings, self._names = settings, names
        self._unsaid = [key for key, setting in settings.game.declared.items() if setting.wording]

    def __call__(self, *keys: str) -> str:
        self.leave_out(*keys)
        return " ".join(filter(None, (part for key in keys for part in self._sentences(key))))

    def leave_out(self, *keys: str) -> None:
        self._unsaid = [key for key in self._unsaid if key not in keys]

    def rest(self) -> list[str]:
        return [self(key) for key in self._unsaid]

    def _sentences(self, key: str) -> list[str | None]:
        settings, setting = self._settings, self._settings.game.declared[key]
        own = [settings.of(seat, key) for seat in range(settings.players)]
        usual = settings[key] if settings[key] in own else own[0]
        others = [
            f"Exception for {who(self._names, seat)}: "
            + str(setting.sentence(value)).replace("Everyone starts", "Start")
            for seat, value in enumerate(own)
            if value != usual
        ]
        if len(others) > MOST_EXCEPTIONS:
            more = len(others) - MOST_EXCEPTIONS
            others[MOST_EXCEPTIONS:] = [f"See the settings for {more:,} more."]
        return [setting.sentence(usual), *others]


def rule_sheet(lead: str, parts: Mapping[str, Iterable[object]], say: Wording) -> Story:
    """Each part holds sentences and drawings. The type shrinks if they would not fit one page."""
    story = [text(lead, "lead")]
    for title, items in {**parts, "Also": say.rest()}.items():
        if shown := [text(x, "point") if isinstance(x, str) else x for x in items if x]:
            story += [text(title, "heading"), *shown]
    return [KeepInFrame(WIDTH * mm, HEIGHT * mm, story, mode="shrink")]
