"""Usage: measure.py TBPOINT SPACES_FOLDER

Prints the tables of doc/spaces.md, and fails if a figure misses its target.
"""

import json
import resource
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

PROGRAM, FOLDER = sys.argv[1], Path(sys.argv[2])
METHODS = (["starchart"], ["stargazer"], ["stargazer", "--log", "--binary"], ["auto"])
# The best error of independent implementations of the two papers, and the share of it allowed.
TARGETS = {
    "stargazer-matrix": (1.3, 1.1),
    "starchart-kmeans": (6.2, 1.1),
    "ktt-pnpoly-2080ti": (5.8, 1.1),
    "kt-dedispersion-mi250x": (10.2, 1.1),
    "kt-convolution-a100": (18.3, 0.75),
    "ktt-convolution-2080ti": (24.9, 0.75),
    "kt-gemm-3090": (26.1, 0.75),
    "sgemm-gtx680": (54.9, 0.75),
}


def run(command: str, space: str, *options: object) -> dict[str, Any]:
    response = ["--response", "Run*"] if space.startswith("sgemm") else []
    words = [PROGRAM, command, FOLDER / f"{space}.csv.xz", "--json", *response, *options]
    return json.loads(subprocess.run([str(word) for word in words], stdout=subprocess.PIPE, check=True).stdout)


def held_out_error(space: str, method: list[str]) -> float:
    draws = (run("explore", space, "--method", *method, "--train", 300, "--next", 0, "--seed", seed)
             for seed in range(1, 11))
    return statistics.median(draw["held_out_error_mean_pct"] for draw in draws)


def measure_prediction() -> list[str]:
    misses = []
    print("| space | Starchart | Stargazer | with `--log --binary` | auto |\n|---|--:|--:|--:|--:|")
    for space, (baseline, share) in TARGETS.items():
        errors = [held_out_error(space, method) for method in METHODS]
        print(f"| `{space}` |", " | ".join(f"{error:.1f}%" for error in errors), "|", flush=True)
        if errors[-1] > baseline * share:
            misses.append(f"auto on {space} is above {baseline * share:.1f}%")
    return misses


def measure_carving() -> list[str]:
    misses = []
    print("\n| space | options | kept | off the best | at random |\n|---|---|--:|--:|--:|")
    for space in ("ktt-pnpoly-2080ti", "ktt-convolution-2080ti"):
        for options in ("--faithful", "--slack 0", "--faithful --keep 4", "--keep 4"):
            found = run("carve", space, "--gpu", "rtx2060", *options.split())
            print(f"| `{space}` | `{options}` | {found['kept']} of {found['rated']:,} |",
                  f"{found['gap_pct']:.1f}% | {found['random_gap_pct']:.1f}% |")
            if options == "--keep 4" and found["gap_pct"] > 1:
                misses.append(f"carving loses the best of {space}")
    return misses


def measure_speed() -> None:
    print("\n| method | CPU seconds | held-out error |\n|---|--:|--:|")
    for method in ("starchart", "stargazer", "auto"):
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        error = run("explore", "sgemm-gtx680", "--method", method)["held_out_error_mean_pct"]
        print(f"| {method} | {sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before:.1f} | {error:.1f}% |")


missed = measure_prediction() + measure_carving()
measure_speed()
sys.exit("\n".join(missed) or 0)
