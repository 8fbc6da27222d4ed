"""`python -m balancelab` is the `balancelab` command."""

from balancelab.cli import run

run()
