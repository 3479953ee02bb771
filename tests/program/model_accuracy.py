"""Prints the measured tables of doc/models.md, and fails if an error is above its limit."""

import json
import lzma
import re
import sys
from pathlib import Path
from statistics import geometric_mean, mean
from typing import Any

from harness import shared, tbpoint

COUNTS_LIMIT_PCT = 25
TRACES_LIMIT_PCT = 13.3


def report(*arguments: object) -> Any:
    return json.loads(tbpoint(*arguments, "--json").stdout)


def error_from_counts(truth: Path, *options: str) -> float:
    gpu = truth.parent.parent / truth.name.replace("launches.csv", "config")
    return float(report("model", truth.parent, "--gpu", gpu, "--truth", truth, "--show", "program", *options)["error_pct"])


def counted_runs() -> list[Path]:
    return sorted(shared("data/blocks").glob("*/*[0-9].launches.csv"))


def logged_totals(log: Path, name: str) -> list[int]:
    """A counter's running total after each launch."""
    with lzma.open(log, "rt") as text:
        return [int(value) for value in re.findall(rf"{name} = (\d+)", text.read())]


def summarize(title: str, errors: list[float]) -> float:
    sizes = [abs(error) for error in errors]
    print(f"{title}: geometric mean {geometric_mean(sizes):.1f}%, mean {mean(sizes):.1f}%, worst {max(sizes):.1f}%")
    return geometric_mean(sizes)


def check_counts() -> bool:
    errors = [error_from_counts(truth) for truth in counted_runs()]
    for truth, error in zip(counted_runs(), errors):
        print(f"| {truth.parent.name} | {truth.name.split('.')[0]} | {error:+.1f}% |")
    summarize("faithful", [error_from_counts(truth, "--faithful") for truth in counted_runs()])
    return summarize("from counts", errors) <= COUNTS_LIMIT_PCT


def check_traces() -> bool:
    errors, without = [], []
    for log in sorted(shared("data/long-traces").glob("*/full.log.xz")):
        command = ("model", log.parent, "--gpu", log, "--truth", log)
        errors.append(report(*command)["error_pct"])
        without.append(report(*command, "--set", "use_traces=no")["error_pct"])
        rows = [row for row in report("cache", log.parent, "--gpu", log)["mrpb"] if row["mrpb"] == "off"]
        ours = sum(row["read_misses"] + row["write_misses"] for row in rows) / sum(row["reads"] + row["writes"] for row in rows)
        theirs = logged_totals(log, "L1D_total_cache_misses")[-1] / logged_totals(log, "L1D_total_cache_accesses")[-1]
        print(f"| {log.parent.name} | {errors[-1]:+.1f}% | {without[-1]:+.1f}% | {ours:.1%} | {theirs:.1%} |")
    summarize("from their counts alone", without)
    return summarize("from traces", errors) <= TRACES_LIMIT_PCT


if __name__ == "__main__":
    sys.exit(0 if all([check_counts(), check_traces()]) else 1)
