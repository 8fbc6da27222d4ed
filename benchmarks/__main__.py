"""Prints a Markdown table. Name some of the parts to run only those. Needs a C compiler."""

import sys
from importlib import import_module

PARTS = ("processes", "kernels", "threads", "searches", "durdle_formulas")


def main(parts: list[str]) -> None:
    if not set(parts) <= set(PARTS):
        sys.exit(f"The parts are: {', '.join(PARTS)}.")
    print("| Measure | Ratio | Target | Met | From |\n|---|---|---|---|---|")
    for part in parts or PARTS:
        for result in import_module(f"benchmarks.{part}").measure():
            target = f"{result.least:g} or more" if result.least else f"{result.most:g} or less"
            met = "yes" if result.met else "no"
            print(
                f"| {result.what} | {result.ratio:.2f} | {target} | {met} | {result.detail} |",
                flush=True,
            )


main(sys.argv[1:])
