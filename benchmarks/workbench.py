"""How long the workbench takes from a changed control to a page that shows a first estimate."""

import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from http.client import HTTPConnection
from typing import NamedTuple
from urllib.parse import urlencode

from benchmarks.measuring import Result, seconds

MOST_SECONDS = 0.5
CHANGES = 9


class Case(NamedTuple):
    game: str
    before: dict[str, object]
    key: str
    values: Sequence[object]  # each new to the server; the first only warms it up
    gap: float  # seconds between changes, so that each comes amid the last one's heavy work


STEPS = range(CHANGES + 1)
CASES = {
    "a slider": Case("countermand", {}, "spin.median", [7 + n / 10 for n in STEPS], 0.25),
    "a new formula": Case(
        "countermand", {}, "penalty", [f"1 + caught_before / {n + 1}" for n in STEPS], 0.25
    ),
    "life among eight experts": Case(
        "durdle",
        # A patience of this run's own, so that no solution is found on disk.
        {"patience": random.uniform(99, 101), "players": 8, "strategy": "optimal"},
        "life",
        [6 + n for n in STEPS],
        1.0,
    ),
}


class Page:
    """Makes the requests that the page's script makes."""

    def __init__(self, port: int, game: str) -> None:
        self.connection, self.address = HTTPConnection("127.0.0.1", port), f"/{game}/"
        self.text, self.news = "", ""
        self.fetch({})

    def fetch(self, headers: dict[str, str]) -> None:
        self.connection.request("GET", self.address, headers=headers)
        response = self.connection.getresponse()
        self.text, self.news = response.read().decode(), response.headers["X-News"]

    def change(self, key: str, value: object) -> None:
        """Returns once the page shows figures for the new value."""
        headers = {
            "X-Revision": re.findall(r'data-revision="(\w+)"', self.text)[0],
            "Content-Type": "application/x-www-form-urlencoded",
        }
        form = urlencode({"key": key, "value": value})
        self.connection.request("POST", f"{self.address}set", form, headers)
        response = self.connection.getresponse()
        if response.status != 200:
            raise RuntimeError(response.read().decode())
        response.read()
        self.fetch({})
        self.wait(lambda: 'class="answer"' in self.text)

    def wait(self, until: Callable[[], bool]) -> None:
        while not until():
            self.fetch({"X-News": self.news, "X-Busy": "1"})


def _waits(page: Page, case: Case) -> Iterator[float]:
    first, *rest = case.values
    for key, value in {**case.before, case.key: first}.items():
        page.change(key, value)
    page.wait(lambda: 'data-busy="false"' in page.text)  # so that all has been compiled
    for value in rest:
        yield seconds(partial(page.change, case.key, value))
        time.sleep(case.gap)


def measure() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        options = ["--port", "0", "--no-browser", "--folder", folder]
        command = [sys.executable, "-m", "balancelab", "workbench", *options]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                port = int(re.findall(r":(\d+)/", server.stdout.readline())[0])
                for what, case in CASES.items():
                    waits = list(_waits(Page(port, case.game), case))
                    usual = statistics.median(waits)
                    yield Result(
                        f"Workbench: first estimate after {what}, against {MOST_SECONDS} s",
                        usual / MOST_SECONDS,
                        None,
                        1,
                        f"median {usual:.2f} s and worst {max(waits):.2f} s of {CHANGES} changes",
                    )
            finally:
                server.terminate()
