"""The very first `report`, compiling and solving included, beside that of version 0.1."""

import tempfile
from collections.abc import Iterator
from functools import partial

from benchmarks.measuring import Result, seconds
from benchmarks.release import Version, both_versions


def _seconds_for_a_report(version: Version) -> float:
    with tempfile.TemporaryDirectory() as folder:
        command = "-m", "balancelab", "report", "--seed", "1", "--out", f"{folder}/report"
        return seconds(partial(version.run, *command))


def measure() -> Iterator[Result]:
    with both_versions() as versions:
        if versions:
            now, then = map(_seconds_for_a_report, versions)
            detail = f"{now:.0f} against {then:.0f} s"
            yield Result("The very first report, against 0.1", then / now, 3, None, detail)
