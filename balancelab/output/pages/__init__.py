"""Pages, each one file that fetches nothing. They are drawn from JSON, and simulate nothing.

The replay's page is here, apart from the report, so that it need not wait for matplotlib.
"""

import base64
import hashlib
from importlib import resources
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from balancelab.output.narration import USUAL, Telling, film
from balancelab.output.serialise import Json
from experiments.core.findings import Figure
from sim.games import GAMES

MOST_LINES_ON_A_PAGE = 200_000  # of a replay's narration


def replay_page(data: Json, telling: Telling = USUAL) -> str:
    """A page that steps through one game, from the JSON of `balancelab replay --json`."""
    told = film(data, MOST_LINES_ON_A_PAGE, telling)
    title = GAMES[data["game"]].title
    return html("replay.html", {}, told=told, replay=data, title=title, version=data["version"])


def environment(filters: dict[str, Any], **options: Any) -> Environment:
    templates = Environment(
        loader=PackageLoader(__name__),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **options,
    )
    templates.filters |= filters
    templates.tests["figure"] = lambda item: isinstance(item, Figure)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates


def html(template: str, filters: dict[str, Any], **values: object) -> str:
    """With its style and its script inside it."""
    script = _asset("player.js")
    page = environment(filters | {"base64": _base64}, autoescape=True).get_template(template)
    return page.render(
        style=_asset("page.css") + _asset("player.css"),
        script=script,
        script_hash=_base64(hashlib.sha256(script.encode()).digest()),
        **values,
    )


def _asset(name: str) -> Markup:
    return Markup((resources.files(__name__) / "templates" / name).read_text("utf-8"))


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
