"""What every page works with: one game's files and runs, as a single request sees them."""

import hashlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from flask import g, make_response, render_template, request
from flask.typing import ResponseReturnValue

from balancelab.api.running import Running
from balancelab.workbench.folder import GameFolder, Saved, moved_lines
from balancelab.workbench.runs import Run, Runs, Work
from sim.config.settings import Settings
from sim.errors import InputError

# A page asks again with the count of news that it has seen, and is answered when there is more.
NEWS, BUSY, REVISION = "X-News", "X-Busy", "X-Revision"
POLL_SECONDS = 0.5
PATIENCE_SECONDS = 0.25  # for a quick run, which spares the page a second request


class UnusableSettingsError(InputError):
    """The settings file was damaged outside the workbench."""


@dataclass
class Bench:
    """One request's view of a game: its settings as they were on arrival, and its runs.

    A request that only asks for news first waits here for some.
    """

    folder: GameFolder
    runs: Runs
    seed: int
    threads: int | None
    _watched: list[Run] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._polling = NEWS in request.headers
        if request.headers.get(BUSY):
            seen = request.headers.get(NEWS, type=int)
            self.runs.wait(lambda: self.runs.news != seen, POLL_SECONDS)
        self._news = self.runs.news
        self.game = self.folder.game
        self.saved: Saved = self.folder.read()

    @property
    def settings(self) -> Settings:
        if self.saved.settings is None:
            raise UnusableSettingsError(self.saved.problem)
        return self.saved.settings

    @cached_property
    def lines(self) -> dict[str, float]:
        """The thresholds that the user has moved."""
        return moved_lines(self.folder)

    @property
    def seen(self) -> str:
        """The revision of the settings that the page was showing."""
        return request.headers.get(REVISION, "")

    @property
    def depth(self) -> str:
        """Of the long run that a form asks for."""
        return "quick" if "quick" in request.form else "normal"

    @property
    def inches(self) -> bool:
        return request.cookies.get("units") == "in"

    def running(self, run: Run) -> Running:
        """The options with which a run calls a verb."""
        return {"seed": self.seed, "threads": self.threads, "progress": run.progress}

    def want(self, lane: str, key: Hashable, work: Work, after: Run | None = None) -> Run:
        """A page that only asks for news cancels nothing, so two windows cannot fight."""
        run = self.runs.want(self._lane(lane), key, work, after, cancels=not self._polling)
        self._watched.append(run)
        return run

    def start(self, lane: str, work: Work) -> None:
        self.runs.start(self._lane(lane), self._about(self.settings), work)

    def latest(self, lane: str) -> Run | None:
        run = self.runs.latest(self._lane(lane))
        if run:
            self._watched.append(run)
        return run

    def is_about(self, lane: str, run: Run, settings: Settings) -> bool:
        """Whether a button started this run on those settings, and on the present thresholds."""
        return run.key == (self._lane(lane), self._about(settings))

    def earlier(self, lane: str) -> Any:
        return self.runs.earlier(self._lane(lane))

    def await_briefly(self, *runs: Run) -> None:
        if not self._polling:
            self.runs.wait(lambda: not any(run.running for run in runs), PATIENCE_SECONDS)
            self._news = self.runs.news

    def page(self, template: str, **values: object) -> ResponseReturnValue:
        """Draw a page, marked as busy if it should ask again at once."""
        # Asked before drawing, so that a run which ends meanwhile is still fetched once more.
        busy = any(run.running for run in self._watched) or self._news != self.runs.news
        state = {"revision": self.saved.revision, "busy": busy}
        response = make_response(render_template(template, bench=self, **state, **values))
        response.headers[NEWS] = str(self._news)
        return response

    def change(self, edit: Callable[[Settings], Settings], joins: bool = False) -> None:
        self.folder.change(self.seen, edit, joins)

    def done(self, notice: str = "", go: str | None = None) -> ResponseReturnValue:
        """The answer to a POST. The page then fetches itself again, or else the address `go`."""
        return {"notice": notice, "go": go, "revision": self.folder.read().revision}

    def _about(self, settings: Settings) -> Hashable:
        return fingerprint(settings), tuple(self.lines.items())

    def _lane(self, lane: str) -> str:
        return f"{self.game.name} {lane}"


def current() -> Bench:
    bench: Bench = g.bench
    return bench


def fingerprint(settings: Settings) -> str:
    """The same for settings that state the same, however their files are laid out."""
    stated = sorted((key, repr(value)) for key, value in settings.stated.items())
    whole = repr((settings.game.name, stated, settings.evidence))
    return hashlib.sha256(whole.encode()).hexdigest()[:16]
