"""The `balancelab` command: flags in, words out. The work is done by `balancelab.api`."""

from balancelab.cli.dispatch import main, run

__all__ = ["main", "run"]
