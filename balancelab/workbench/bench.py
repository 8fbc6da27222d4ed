"""What every page works with: one game's files and runs, as a single request sees them."""

import hashlib
import json
from collections.abc import Callable, Hashable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from flask import Blueprint, make_response, render_template, request
from flask.typing import ResponseReturnValue

from balancelab.api import Running, open_session
from balancelab.output.kit import MOST_SEATS
from balancelab.output.serialise import Json, plain
from balancelab.workbench.folder import GameFolder
from balancelab.workbench.runs import Run, Runs, Work
from experiments.core.session import Session
from sim import VERSION
from sim.config.annotations import BUYERS
from sim.config.settings import Settings, plain_value
from sim.config.settings_file import refuse_code
from sim.errors import InputError

# A page asks again with the count of news that it has seen, and is answered when there is more.
NEWS, BUSY, REVISION = "X-News", "X-Busy", "X-Revision"
POLL_SECONDS = 0.5
PATIENCE_SECONDS = 0.25  # for a quick run, which spares the page a second request
SETTLING_SECONDS = 0.5  # for which settings must stand before slow work on them begins
SETTINGS = "your settings"  # a part of a result's basis, as the page names it


class UnusableSettingsError(InputError):
    """The settings file was damaged outside the workbench."""


class Outcome(NamedTuple):
    """Of the long runs in one lane: the one under way, and the result of the last to finish."""

    run: Run | None
    result: Any  # as JSON; None if there is none yet
    changed: list[str]  # since that result, which is current only if this is empty
    cut_short: bool  # the last run had not finished when the workbench stopped


class Bench:
    """One request's view of a game: its settings as they were on arrival, and its runs.

    A request that only asks for news first waits here for some.
    """

    def __init__(self, folder: GameFolder, runs: Runs, seed: int, threads: int | None) -> None:
        self.folder, self.runs, self.seed, self.threads = folder, runs, seed, threads
        self.game = folder.game
        self.seen = request.headers.get(REVISION, "")  # the settings that the page was showing
        self.inches = request.cookies.get("units") == "in"
        self._watched: list[Run] = []
        self._polling = NEWS in request.headers
        if request.headers.get(BUSY):
            seen = request.headers.get(NEWS, type=int)
            self.runs.wait(lambda: self.runs.news != seen, POLL_SECONDS)
        self._news = self.runs.news
        self.saved = self.folder.read()

    @property
    def settings(self) -> Settings:
        if self.saved.settings is None:
            raise UnusableSettingsError(self.saved.problem)
        return self.saved.settings

    @cached_property
    def thresholds(self) -> dict[str, float]:
        """Those that the user has moved."""
        return self.folder.thresholds()

    @property
    def depth(self) -> str:
        """Of the long run that a form asks for."""
        return "quick" if "quick" in request.form else "normal"

    @property
    def seats(self) -> list[str]:
        """Those that can be given a name."""
        return [f"p{seat + 1}" for seat in range(min(self.settings.players, MOST_SEATS))]

    @property
    def names(self) -> dict[str, str]:
        """Of the players who are at the table now, by seat."""
        names = self.folder.recall("players").get("names", {})
        return {seat: names[seat] for seat in self.seats if names.get(seat)}

    def running(self, run: Run) -> Running:
        """The options with which a run calls a verb."""
        return {"seed": self.seed, "threads": self.threads, "progress": run.progress}

    def want(self, lane: str, key: Hashable, work: Work, after: Run | None = None) -> Run:
        """A page that only asks for news cancels nothing, so two windows cannot fight."""
        run = self.runs.want(self._lane(lane), key, work, after, cancels=not self._polling)
        self._watched.append(run)
        return run

    def work_out(
        self, lane: str, answer: Callable[[Session, Settings], object], after: Run | None = None
    ) -> Run:
        """The run that gives `answer` for the settings, once they have stood for a moment."""
        settings = self.settings

        def work(run: Run) -> object:
            run.pause(SETTLING_SECONDS)
            with open_session(self.running(run)) as session:
                return answer(session, settings)

        return self.want(lane, (lane, fingerprint(settings)), work, after)

    def start(self, lane: str, basis: Json, work: Work) -> None:
        """Begin a long run, whose result is recorded in the folder with what it is based on."""

        def recorded(run: Run) -> None:
            result = plain(work(run))
            self.folder.remember(lane, result=result, basis=basis, version=VERSION, begun=False)

        self.folder.remember(lane, begun=True)
        self.runs.start(self._lane(lane), recorded)

    def latest(self, lane: str) -> Run | None:
        run = self.runs.latest(self._lane(lane))
        if run:
            self._watched.append(run)
        return run

    def outcome(self, lane: str, basis: Json) -> Outcome:
        """`basis` is what a run that began now would be based on."""
        run, record = self.latest(lane), self.folder.recall(lane)
        then = record.get("basis", basis)
        changed = [part for part in basis if then.get(part) != basis[part]]
        if record.get("version", VERSION) != VERSION:
            changed.append("version")
        return Outcome(run, record.get("result"), changed, not run and record.get("begun", False))

    def basis(self, *annotations: str) -> Json:
        """Of a verdict, by part. Of the annotations, only those with these prefixes count."""
        marked = fingerprint(self.settings, BUYERS, *annotations)
        return {SETTINGS: marked, "the thresholds": self.thresholds}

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

    def _lane(self, lane: str) -> str:
        return f"{self.game.name} {lane}"


View = Callable[..., str | None]


class Page(Blueprint):
    """One page's routes. Each view is given the request's `bench`."""

    def action(self, rule: str) -> Callable[[View], object]:
        """Route a form to a view, which returns any notice. The page then fetches itself again."""

        def register(view: View) -> object:
            def locked(bench: Bench, **parts: str) -> Json:
                with bench.folder.lock:  # so that two tabs cannot undo each other's records
                    notice = view(bench, **parts)
                    return {"notice": notice or "", "revision": bench.folder.read().revision}

            return self.post(rule, endpoint=view.__name__)(locked)

        return register


def stored(values: Mapping[str, object]) -> Json:
    """Settings' values as a record holds them, from which `Settings` reads them back."""
    return {key: plain_value(value) for key, value in values.items()}


def restored(values: Json) -> Json:
    """The way back from `stored`. A record is a file like any other, so it may name no code."""
    return {key: refuse_code(key, value) for key, value in values.items()}


def fingerprint(settings: Settings, *annotations: str) -> str:
    """The same for settings that play the same, and agree on annotations with these prefixes."""
    notes = {key: note for key, note in settings.annotations.items() if key.startswith(annotations)}
    whole = [settings.game.name, stored(settings.given | notes), plain(settings.evidence)]
    return hashlib.sha256(json.dumps(whole, sort_keys=True).encode()).hexdigest()[:16]
