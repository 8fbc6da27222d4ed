"""Prints a Markdown table, and on stderr each measure that falls short of its aim.

Name some of the parts to run only those. Needs a C compiler.
"""

import sys
from importlib import import_module

PARTS = (
    "processes",
    "kernels",
    "countermand",
    "threads",
    "searches",
    "durdle",
    "workbench",
    "advice",
    "playtests",
    "release",
    "first_report",
)


def main(parts: list[str]) -> None:
    if not set(parts) <= set(PARTS):
        sys.exit(f"The parts are: {', '.join(PARTS)}.")
    print("| Measure | Ratio | From |\n|---|---|---|")
    results = []
    for part in parts or PARTS:
        for result in import_module(f"benchmarks.{part}").measure():
            print(f"| {result.what} | {result.ratio:.2f} | {result.detail} |", flush=True)
            results.append(result)
    for result in results:
        if not result.met:
            target = f"{result.least:g} or more" if result.least else f"{result.most:g} or less"
            print(f"{result.what}: {result.ratio:.2f}, and the aim is {target}.", file=sys.stderr)


main(sys.argv[1:])
