"""The pages for a browser. Each is one file that fetches nothing and runs only its own script."""

import base64
import hashlib
from functools import partial
from importlib.resources import files

from markupsafe import Markup

from balancelab.output.figures import value_and_range
from balancelab.output.pages.outline import Chapter
from balancelab.output.pages.scenes import film
from balancelab.output.pages.templating import environment
from balancelab.output.serialise import Json
from experiments.core.findings import Figure
from experiments.report.shapes import Report
from sim.games import GAMES

MOST_LINES_IN_A_REPORT = 4_000  # of a replay's narration
MOST_LINES_ON_A_PAGE = 200_000


def report_page(report: Report, chapters: list[Chapter], version: str) -> str:
    return _render("report.html", report=report, chapters=chapters, version=version)


def replay_page(data: Json) -> str:
    """A page that steps through one game, from the JSON of `balancelab replay --json`."""
    told = film(data, MOST_LINES_ON_A_PAGE)
    title = GAMES[data["game"]].title
    return _render("replay.html", told=told, replay=data, title=title, version=data["version"])


def _render(template: str, **values: object) -> str:
    templates = environment(autoescape=True)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.filters |= {
        "base64": _base64,
        "film": partial(film, most_lines=MOST_LINES_IN_A_REPORT),
        "parts": value_and_range,
    }
    templates.tests["figure"] = lambda item: isinstance(item, Figure)
    script = _asset("player.js")
    return templates.get_template(template).render(
        style=_asset("page.css") + _asset("player.css"),
        script=script,
        script_hash=_base64(hashlib.sha256(script.encode()).digest()),
        **values,
    )


def _asset(name: str) -> Markup:
    return Markup(files("balancelab.output.pages").joinpath("templates", name).read_text("utf-8"))


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
