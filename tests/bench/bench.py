"""Measures tbpoint beside its peers and prints a table, which doc/performance.md draws on.

Every rows_*.py in this folder adds its rows. The exit status is 1 if one misses its limit.
"""

import argparse
import importlib
import os
import platform
import re
import sys
import tempfile
from pathlib import Path

from harness import OPTIONAL, ROWS, Bench, Line, Unavailable


def hardware() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    cores = len(os.sched_getaffinity(0))
    return f"{cores} cores of {model[1] if model else platform.machine()}, {memory:.0f} GiB of memory"


def print_line(name: str, line: Line) -> bool:
    met = line.result <= line.limit
    unit = line.unit if line.unit == "x" else f" {line.unit}"
    result = f"{line.result:.3g}{unit}" if line.result < 999.5 else f"{line.result:.0f}{unit}"
    verdict = result if met else f"**{result}, missed**"
    print(f"| `{name}` | {line.work} | {line.ours} | {line.peer} | {verdict} | {line.limit:g}{unit} |", flush=True)
    return met


def print_table(bench: Bench, names: list[str]) -> bool:
    print(f"{hardware()}; {'CPU' if bench.by_cpu else 'wall'} time; inputs at {bench.size:g} of full size.\n")
    print("| row | work | tbpoint | beside it | result | limit |\n|---|---|---|---|---|---|", flush=True)
    all_met = True
    for name in names:
        try:
            for line in ROWS[name](bench):
                all_met &= print_line(name, line)
        except Unavailable as reason:
            print(f"| `{name}` | not run: {reason} | | | | |", flush=True)
    return all_met


def main() -> int:
    for path in sorted(Path(__file__).parent.glob("rows_*.py")):
        importlib.import_module(path.stem)
    usual = [name for name in ROWS if name not in OPTIONAL]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"of {', '.join(usual)}; only when named: {', '.join(sorted(OPTIONAL))}")
    parser.add_argument("--size", type=float, default=1, help="scale the inputs, for a quick look")
    parser.add_argument("--repeats", type=int, default=3, help="the fastest of this many runs counts")
    parser.add_argument("--cpu", action="store_true", help="compare CPU time, for a busy machine")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the inputs there, for the next run")
    options = parser.parse_args()
    for name in options.rows:
        if name not in ROWS:
            parser.error(f"there is no row {name}; choose from {', '.join(ROWS)}")
    with tempfile.TemporaryDirectory(prefix="bench-", dir=".") as scratch:
        bench = Bench(Path(options.keep or scratch).resolve(), options.size, options.repeats, options.cpu)
        return 0 if print_table(bench, options.rows or usual) else 1


if __name__ == "__main__":
    sys.exit(main())
