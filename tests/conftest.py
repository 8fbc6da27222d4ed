import json
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from balancelab.cli import main
from sim.durdle.solvers import crowd

# No deadline, since the first example may wait for a kernel to compile.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=pytest.fail)


@pytest.fixture
def brief_practice(monkeypatch):
    """For a test with rules of its own, in which it does not matter how well a crowd plays."""
    for name in ("PERFECT", "COUNTER"):
        monkeypatch.setattr(crowd, name, getattr(crowd, name)._replace(batches=20))


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Runs `balancelab ...` in an empty folder. Words are split at spaces unless given apart."""
    monkeypatch.chdir(tmp_path)

    def run(line, *more):
        status = main([*line.split(), *more])
        return Ran(status, *capsys.readouterr())

    return run
