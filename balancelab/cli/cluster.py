"""A Dask cluster as a plain Executor."""

import contextlib
from collections.abc import Iterator
from concurrent.futures import Executor

from sim.errors import InputError

CONNECT_SECONDS = 10


@contextlib.contextmanager
def connect(address: str) -> Iterator[tuple[Executor, int]]:
    """The executor, and how many threads its workers have."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            '--scheduler needs Dask. In the balancelab folder, run: pip install ".[cluster]"'
        ) from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {address} ({error}). Start one with "
            "`dask scheduler`, and give the address that it prints."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, CONNECT_SECONDS)
        except TimeoutError:
            raise InputError(f"{address} has no workers. Run `dask worker {address}`.") from None
        yield client.get_executor(pure=False), sum(client.nthreads().values())
