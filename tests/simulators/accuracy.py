"""Prints the tables of doc/accuracy.md: every method on replayed blocks, real GPUs and Accel-Sim.

Usage: accuracy.py TBPOINT SAMPLES WORK_FOLDER [SIMULATOR]
"""

import csv
import json
import os
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

METHODS = ("auto", "tbpoint", "random", "systematic", "simpoint", "pks", "sieve", "stem")
WITHOUT_SEED = ("tbpoint", "sieve")
SEEDS = {"blocks": 10, "launches": 20}
PEER_SEEDS = 5
TRACES = (*(f"long-traces/{name}" for name in ("bfs", "blackscholes", "hotspot", "lud", "spmv")),
          "traces/vec4096-v5-sm75")
ERROR_FLOOR = 0.1  # the scorer's


@dataclass
class Case:
    workload: str
    error: float
    sample: float


@dataclass
class Score:
    cases: list[Case]
    covered: float | None
    half_width: float | None


def replayed(tbpoint: str, samples: Path, corpus: str, method: str) -> Score | None:
    """None if the method lacks its inputs for some workload."""
    seeds = SEEDS[corpus] if method == "auto" else 1 if method in WITHOUT_SEED else PEER_SEEDS
    done = subprocess.run([sys.executable, samples / "tools/score", "--tbpoint", tbpoint, "--method", method,
                           "--equal-cost", "--seeds", str(seeds), samples / "data" / corpus],
                          capture_output=True, text=True, check=False)
    if done.returncode:
        print(f"{method}: {done.stdout.splitlines()[-1]}", file=sys.stderr)
        return None
    _, *rows, last = done.stdout.splitlines()
    summary = json.loads(last)
    cases = [Case(name.split("/")[0], float(error), float(sample)) for name, error, sample, *_ in map(str.split, rows)]
    return Score(cases, summary.get("covered_pct"), summary.get("half_width_median_pct"))


def simulated(tbpoint: str, samples: Path, work: Path, simulator: str, method: str) -> Score | None:
    done = subprocess.run([Path(__file__).with_name("real_accel_sim.sh"), tbpoint, simulator, samples, work, *TRACES],
                          env={**os.environ, "METHOD": method}, stdout=sys.stderr, check=False)
    if done.returncode:
        return None
    cases, held, widths = [], [], []
    for name in (Path(trace).name for trace in TRACES):
        with open(work / name / f"{method}.csv", newline="") as file:
            row = {key: float(value) for key, value in next(csv.DictReader(file)).items() if value}
        cases.append(Case(name, abs(row["error_pct"]), row["sample_pct"]))
        if "cycles_low" in row:
            held.append(100 * (row["cycles_low"] <= row["true_cycles"] <= row["cycles_high"]))
            widths.append(50 * (row["cycles_high"] - row["cycles_low"]) / row["true_cycles"])
    return Score(cases, statistics.mean(held) if held else None, statistics.median(widths) if widths else None)


def figures(cases: list[Case]) -> str:
    errors = [case.error for case in cases]
    return " | ".join(f"{value:.2f}%" for value in (
        statistics.geometric_mean(max(error, ERROR_FLOOR) for error in errors), statistics.mean(errors), max(errors),
        statistics.geometric_mean(max(case.sample, 0.01) for case in cases)))


def print_row(data: str, method: str, score: Score | None) -> None:
    if not score:
        print(f"| {data} | `{method}` | lacks its inputs | | | | | |", flush=True)
        return
    interval = " | " if score.covered is None else f"{score.covered:.0f}% | {score.half_width:.1f}%"
    print(f"| {data} | `{method}` | {figures(score.cases)} | {interval} |", flush=True)


def print_halves(data: str, cases: list[Case]) -> None:
    """Workloads alternate, in the order of their names."""
    names = sorted({case.workload for case in cases})
    for half in (names[::2], names[1::2]):
        print(f"| {data} | {', '.join(half)} | {figures([case for case in cases if case.workload in half])} |")


def main(tbpoint: str, samples: Path, work: Path, simulator: str | None) -> None:
    own: dict[str, Score | None] = {}
    print("| data | method | error, geomean | mean | worst | sample | interval holds | half-width |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    for data in (*SEEDS, *(["Accel-Sim"] if simulator else [])):
        for method in METHODS:
            score = (simulated(tbpoint, samples, work, simulator, method) if simulator and data not in SEEDS
                     else replayed(tbpoint, samples, data, method))
            own.setdefault(data, score)
            print_row(data, method, score)
    print("\n| data | workloads | error, geomean | mean | worst | sample |\n|---|---|--:|--:|--:|--:|")
    for data, score in own.items():
        print_halves(data, score.cases if score else [])


if __name__ == "__main__":
    if len(sys.argv) not in (4, 5):
        sys.exit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]), sys.argv[4] if len(sys.argv) == 5 else None)
