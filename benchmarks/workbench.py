"""How long the workbench takes from a changed control to a page that shows a first estimate."""

import itertools
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from http.client import HTTPConnection
from urllib.parse import urlencode

from benchmarks.measuring import Result, seconds

MOST_SECONDS = 0.5
CHANGES = 9
# Each value is new to the server, and comes while the last one's estimate is still sharpening.
CASES = {
    "a slider": ("countermand", {}, "spin.median", (7 + n / 10 for n in itertools.count())),
    "a new formula": (
        "countermand",
        {},
        "penalty",
        (f"1 + caught_before / {n}" for n in itertools.count(1)),
    ),
    "life among eight experts": (
        "durdle",
        {"players": 8, "strategy": "optimal"},
        "life",
        itertools.count(6),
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


def _waits(page: Page, key: str, values: Iterable[object]) -> list[float]:
    first, *rest = itertools.islice(values, CHANGES + 1)
    page.change(key, first)
    page.wait(lambda: 'data-busy="false"' in page.text)  # so that all has been compiled
    return [seconds(partial(page.change, key, value)) for value in rest]


def measure() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        options = ["--port", "0", "--no-browser", "--folder", folder]
        command = [sys.executable, "-m", "balancelab", "workbench", *options]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                port = int(re.findall(r":(\d+)/", server.stdout.readline())[0])
                for what, (game, before, key, values) in CASES.items():
                    page = Page(port, game)
                    for other, value in before.items():
                        page.change(other, value)
                    waits = _waits(page, key, values)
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
