from balancelab.cli import run

run()
