"""Finished cells of a long run, kept so that the same command can go on after a break.

The file is only ever appended to, one checked line at a time. A line torn by `kill -9` or a full
disk is skipped, and two runs at once can share the file.
"""

import base64
import contextlib
import hashlib
import json
import logging
import time
import zlib
from typing import TYPE_CHECKING, Any

from sim import FORMAT
from sim.jit.cache import cache_folder, source_key

if TYPE_CHECKING:
    from sim.engine.jobs import Played

log = logging.getLogger("balancelab")

KEEP_DAYS = 30


class SavedCells:
    """`command` describes the run. Each cell is filed under its job's own key besides."""

    def __init__(self, command: object) -> None:
        name = hashlib.sha256(repr((source_key(), command)).encode()).hexdigest()[:32]
        folder = cache_folder("runs")
        self._path = folder / name if folder else None
        self._records: dict[str, Any] = {}
        self._warned = self._announced = False
        for old in folder.iterdir() if folder else ():
            with contextlib.suppress(OSError):
                if old.stat().st_mtime < time.time() - KEEP_DAYS * 86_400:
                    old.unlink()
        with contextlib.suppress(OSError):
            for line in self._path.read_bytes().splitlines() if self._path else ():
                check, _, body = line.partition(b" ")
                if check == b"%d:%08x" % (FORMAT, zlib.crc32(body)):
                    self._records.setdefault(*json.loads(body))

    def seed(self, drawn: int) -> int:
        """The seed that the broken run drew; if there was no such run, `drawn`."""
        if "seed" not in self._records:
            self._append("seed", drawn)
        return self._records.get("seed", drawn)

    def get(self, key: str) -> "Played | None":
        if key not in self._records:
            return None
        import numpy as np

        from sim.engine.jobs import Played
        from sim.engine.tally import BIN, Tally

        if not self._announced:
            log.info("Going on from the saved cells of an unfinished run.")
            self._announced = True
        seconds, *packed = self._records[key]
        outcomes, places, bins = (zlib.decompress(base64.b64decode(part)) for part in packed)
        arrays = (
            np.frombuffer(outcomes, "i8"),
            np.frombuffer(places, "i8"),
            np.frombuffer(bins, BIN),
        )
        return Played(Tally(*arrays), seconds)

    def put(self, key: str, played: "Played") -> None:
        arrays = played.tally.outcomes, played.tally.places, played.tally.bins
        packed = [base64.b64encode(zlib.compress(array.tobytes(), 1)).decode() for array in arrays]
        self._append(key, [played.seconds, *packed])

    def discard(self) -> None:
        """The run is complete and its results are written."""
        if self._path:
            with contextlib.suppress(OSError):
                self._path.unlink()

    def _append(self, key: str, value: Any) -> None:
        body = json.dumps([key, value]).encode()
        try:
            if self._path is None:
                raise OSError(0, "no writable folder")
            with self._path.open("ab", buffering=0) as file:
                file.write(b"\n%d:%08x %s" % (FORMAT, zlib.crc32(body), body))
        except OSError as error:
            if not self._warned:
                log.warning(f"Progress is not being saved ({error.strerror}). The run goes on.")
            self._warned = True
