"""Pictures, drawn by matplotlib, which is slow to import."""

import os

from sim.jit.cache import cache_folder

# Without a writable home, matplotlib would complain and list every font afresh at each run.
_home = os.path.expanduser("~")  # noqa: PTH111 (never raises)
if not os.access(_home, os.W_OK) and (_folder := cache_folder("matplotlib")):
    os.environ.setdefault("MPLCONFIGDIR", str(_folder))
