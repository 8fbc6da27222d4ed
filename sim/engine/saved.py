"""Finished cells of a long run, kept so that the same command can go on after a break.

All runs share one SQLite file. Saving is a courtesy: whatever goes wrong with it, the run goes on.
"""

import contextlib
import hashlib
import logging
import sqlite3
import time
import zlib
from collections.abc import Iterator, Mapping

import numpy as np

from sim.engine.jobs import Played
from sim.engine.tally import BIN, Tally
from sim.jit.cache import KEEP_DAYS, cache_folder, source_key

log = logging.getLogger("balancelab")

FILE = "cells-2.sqlite"  # numbered for its tables, since other versions share the folder
COMMIT_SECONDS = 0.25  # the most work that a crash loses

_SET_UP = """
PRAGMA synchronous = OFF;  -- a power cut may then damage the file, which is noticed and mended
PRAGMA auto_vacuum = FULL;
PRAGMA foreign_keys = ON;
CREATE TABLE IF NOT EXISTS runs (run TEXT PRIMARY KEY, seed INTEGER, last_used REAL);
CREATE TABLE IF NOT EXISTS cells (
    run TEXT REFERENCES runs ON DELETE CASCADE, job TEXT,
    seconds REAL, tally BLOB,
    PRIMARY KEY (run, job)
);
"""


class SavedCells:
    """`command` describes the run. Each cell is filed under its job's own key besides."""

    def __init__(self, command: object) -> None:
        self._open(hashlib.sha256(repr((source_key(), command)).encode()).hexdigest()[:32], None)

    def __getstate__(self) -> tuple[str, int | None]:
        """Another process on this machine can join the run."""
        return self._run, self._seed

    def __setstate__(self, state: tuple[str, int | None]) -> None:
        self._open(*state)

    def _open(self, run: str, seed: int | None) -> None:
        self._run, self._seed = run, seed
        self._folder = cache_folder("runs")
        self._database: sqlite3.Connection | None = None
        self._earlier: set[str] = set()  # the jobs that a broken run finished
        self._unwritten: dict[str, Played] = {}
        self._written_at = time.monotonic()
        self._announced = False
        if self._folder is None:
            self._give_up("no writable folder")
            return
        with self._guarded():
            self._database = sqlite3.connect(self._folder / FILE, check_same_thread=False)
            self._database.executescript(_SET_UP)
            self._read_earlier_run(self._database)

    def _read_earlier_run(self, database: sqlite3.Connection) -> None:
        with database:
            expired = time.time() - KEEP_DAYS * 86_400
            database.execute("DELETE FROM runs WHERE last_used < ?", [expired])
        for (seed,) in database.execute("SELECT seed FROM runs WHERE run = ?", [self._run]):
            self._seed = seed
        jobs = database.execute("SELECT job FROM cells WHERE run = ?", [self._run])
        self._earlier = {job for (job,) in jobs}

    def seed(self, drawn: int) -> int:
        """The seed that the broken run drew; if there was no such run, `drawn`."""
        if self._seed is None:
            self._seed = drawn
        return self._seed

    def get(self, key: str) -> Played | None:
        if key not in self._earlier or self._database is None:
            return None
        with self._guarded():
            query = "SELECT seconds, tally FROM cells WHERE run = ? AND job = ?"
            for seconds, packed in self._database.execute(query, [self._run, key]):
                if not self._announced:
                    log.info("Going on from the saved cells of an unfinished run.")
                    self._announced = True
                return Played(_unpacked(packed), seconds)
        return None

    def put(self, cells: Mapping[str, Played]) -> None:
        """Call this often, with new cells or none. They are written a few times a second."""
        self._unwritten.update(cells)
        if time.monotonic() > self._written_at + COMMIT_SECONDS:
            self._write()

    def discard(self) -> None:
        """The run is complete and its results are written."""
        self._unwritten = {}
        if self._database:
            with self._guarded(), self._database:
                self._database.execute("DELETE FROM runs WHERE run = ?", [self._run])

    def close(self) -> None:
        self._write()
        if self._database:
            self._database.close()
            self._database = None

    def _write(self) -> None:
        cells, self._unwritten, self._written_at = self._unwritten, {}, time.monotonic()
        if not cells or self._database is None:
            return
        rows = [
            (self._run, key, played.seconds, _packed(played.tally)) for key, played in cells.items()
        ]
        with self._guarded(), self._database:
            self._database.execute(
                "INSERT INTO runs VALUES (?, ?, ?) "
                "ON CONFLICT (run) DO UPDATE SET last_used = excluded.last_used",
                [self._run, self._seed, time.time()],
            )
            self._database.executemany("INSERT OR IGNORE INTO cells VALUES (?, ?, ?, ?)", rows)

    @contextlib.contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:  # a full disk, say
            self._give_up(str(error))
        except (sqlite3.DatabaseError, zlib.error, TypeError):  # the last, if a cell is no BLOB
            self._give_up("its file was damaged, and the next run starts a new one")
            if self._folder:
                with contextlib.suppress(OSError):
                    (self._folder / FILE).unlink()

    def _give_up(self, why: str) -> None:
        log.warning(f"Progress is not being saved ({why}). The run goes on.")
        if self._database:
            self._database.close()
        self._database = None


def _packed(tally: Tally) -> bytes:
    """zlib is here for its checksum. Compressing would cost a tenth of a small cell's games."""
    parts = (np.array([len(tally.outcomes)], np.int64), tally.outcomes, tally.places, tally.bins)
    return zlib.compress(b"".join(part.tobytes() for part in parts), level=0)


def _unpacked(packed: bytes) -> Tally:
    stored = np.frombuffer(zlib.decompress(packed), np.int64)
    outcomes, words = stored[0], stored[1:]
    first_bin = outcomes + (len(words) - outcomes) // 3  # a place is one word, and a bin two
    return Tally(words[:outcomes], words[outcomes:first_bin], words[first_bin:].view(BIN))
