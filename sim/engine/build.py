"""What two machines must have in common to share a run."""

import sys
from typing import NamedTuple

from sim.errors import InputError
from sim.jit.cache import source_key


class Build(NamedTuple):
    sources: str
    python: str  # cloudpickle sends bytecode, which changes from 3.11 to 3.12, and so on

    def refuse_other(self, other: "Build", machine: str) -> None:
        """`self` is that of the machine where the user types, and `other` that of `machine`."""
        if other.python != self.python:
            raise InputError(
                f"{machine} runs Python {other.python}, and this machine {self.python}. "
                f"Use Python {self.python} there too."
            )
        if other.sources != self.sources:
            raise InputError(
                f"{machine} has another version of balancelab. Install this one there too."
            )


def this_build() -> Build:
    return Build(source_key(), "{}.{}".format(*sys.version_info))
