"""A Dask cluster as a plain Executor, with a word for each way of losing it."""

import contextlib
import logging
import sys
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from balancelab.api import Running
from experiments.core.wording import quoted_for_shell
from sim.engine.jobs import this_build
from sim.errors import InputError

if TYPE_CHECKING:
    from distributed import Client

CONNECT_SECONDS = 10
LOOK_SECONDS = 2  # between looks at the workers
PATIENCE_SECONDS = 60  # without any worker, as while one restarts

log = logging.getLogger("balancelab")


class WorkerWatch:
    """Passes a run's progress on, and notices lost workers, for whom Dask would wait for ever."""

    def __init__(self, client: "Client", address: str, progress: Callable[..., None]) -> None:
        self._client, self._address, self._progress = client, address, progress
        self._looked = time.monotonic()
        self._empty_since: float | None = None  # the first look that found no worker

    def __call__(self, share: float, doing: str = "") -> None:
        self._progress(share, doing)
        now = time.monotonic()
        if now < self._looked + LOOK_SECONDS:
            return
        self._looked = now
        if self._client.status != "running":  # a question would now wait for half a minute
            raise ConnectionError
        if self._client.nthreads():
            self._empty_since = None
            return
        gone = f"{self._address} has lost its last worker. Run `dask worker {self._address}`"
        if self._empty_since is None:
            self._empty_since = now
            log.warning(f"{gone} within {PATIENCE_SECONDS} seconds, and the run goes on.")
        elif now >= self._empty_since + PATIENCE_SECONDS:
            raise InputError(f"{gone}, and then this command again.")


@contextlib.contextmanager
def connect(address: str, progress: Callable[..., None]) -> Iterator[Running]:
    """The keywords that put a verb on the cluster, with all of its workers' threads."""
    try:
        from distributed import Client, KilledWorker
        from distributed.comm import CommClosedError
    except ImportError:
        raise InputError(
            f"--scheduler needs Dask. Run: {quoted_for_shell(sys.executable)} -m pip install "
            '"dask[distributed]"'
        ) from None
    # Dask logs a traceback for each failure that is put into words here.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL + 1)
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {address} ({error}). Start one with "
            "`dask scheduler`, and give the address that it prints."
        ) from None
    with client:
        try:
            _refuse_unfit(client, address)
            executor, threads = client.get_executor(pure=False), sum(client.nthreads().values())
            watch = WorkerWatch(client, address, progress)
            yield Running(executor=executor, threads=threads, progress=watch)
        except KilledWorker:
            raise InputError(
                f"Workers of {address} keep dying on this run. Their own output says why."
            ) from None
        except Exception as error:  # what Dask raises depends on what it was doing
            if client.status == "running" and not isinstance(error, CommClosedError):
                raise
            raise InputError(
                f"Lost the Dask scheduler at {address}. Start it and its workers again, and then "
                "this command; or leave out --scheduler to play here."
            ) from None


def _refuse_unfit(client: "Client", address: str) -> None:
    try:
        client.wait_for_workers(1, CONNECT_SECONDS)
    except TimeoutError:
        raise InputError(f"{address} has no workers. Run `dask worker {address}`.") from None
    try:
        builds = {f"The worker at {at}": build for at, build in client.run(this_build).items()}
        builds["The scheduler"] = client.run_on_scheduler(this_build)
    except ImportError:
        raise InputError(
            f"A machine of {address} has no balancelab, or another version. Install this one on "
            "the scheduler and on every worker."
        ) from None
    for machine, build in builds.items():
        this_build().refuse_other(build, machine)
