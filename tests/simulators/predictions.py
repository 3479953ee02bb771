"""Scores two estimates in replay: the predicted error of the paper's plans, and the cycles of phases.

Usage: predictions.py TBPOINT SAMPLES
"""

import csv
import json
import runpy
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

THRESHOLDS = ("0.05", "0.1", "0.3")
LEAST_SHARE = 0.01  # of the cycles, for a phase to count


def recordings(samples: Path, corpus: str) -> Iterator[Any]:
    recording = runpy.run_path(str(samples / "tools/score"))["Recording"]
    with open(samples / "data" / corpus / "baselines.csv", newline="") as file:
        for workload, target in sorted({(row["workload"], row["target"]) for row in csv.DictReader(file)}):
            yield recording(samples / "data" / corpus / workload, target)


def answer(*command: str | Path) -> Any:
    return json.loads(subprocess.run([*command, "--json"], capture_output=True, check=True).stdout)


def replayed(tbpoint: str, recording: Any, *options: str) -> tuple[Any, Any]:
    """The plan, and its projection with every phase."""
    gpu = recording.folder.parent / f"{recording.target}.config"
    with tempfile.TemporaryDirectory() as scratch:
        path, results = Path(scratch, "plan.json"), Path(scratch, "results.csv")
        answer(tbpoint, "plan", recording.folder, "-o", path, *options, *(["--gpu", gpu] if gpu.exists() else []))
        plan = json.loads(path.read_text())
        with open(results, "w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(("slice", "block", "start_cycle", "end_cycle"))
            for index, piece in enumerate(plan["slices"]):
                writer.writerows(recording.replay(index, piece))
        return plan, answer(tbpoint, "project", path, results, "--profile", recording.folder)


def print_predictions(tbpoint: str, samples: Path, corpus: str) -> None:
    errors, widths = [], []
    for recording in recordings(samples, corpus):
        for inter in THRESHOLDS:
            plan, projection = replayed(tbpoint, recording, "--inter", inter)
            errors.append(100 * abs(projection["cycles"] / sum(recording.cycles) - 1))
            widths.append(plan["predicted_half_width_pct"])
    held = sum(error <= width for error, width in zip(errors, widths, strict=True))
    print(f"| {corpus} | {held} of {len(errors)} | {statistics.median(errors):.1f}% | "
          f"{statistics.median(widths):.1f}% |")


def print_phases(tbpoint: str, samples: Path, corpus: str) -> None:
    errors = []
    for recording in recordings(samples, corpus):
        projected = {row["phase"]: row["cycles"] for row in replayed(tbpoint, recording)[1]["phases"] or []}
        for phase in answer(tbpoint, "phases", recording.folder)["phases"]:
            truth = sum(recording.cycles[phase["first_launch"]:][:phase["launches"]])
            if phase["kind"] == "turn" and truth >= LEAST_SHARE * sum(recording.cycles):
                errors.append(100 * abs(projected[phase["phase"]] / truth - 1))
    print(f"| {corpus} | {len(errors)} | {statistics.median(errors):.1f}% | "
          f"{statistics.quantiles(errors, n=20)[-1]:.1f}% | {max(errors):.1f}% |")


def main(tbpoint: str, samples: Path) -> None:
    print("| data | within the prediction | median error | median prediction |\n|---|--:|--:|--:|")
    for corpus in ("blocks", "launches"):
        print_predictions(tbpoint, samples, corpus)
    print("\n| data | turns | median error | 95th percentile | worst |\n|---|--:|--:|--:|--:|")
    for corpus in ("blocks", "launches"):
        print_phases(tbpoint, samples, corpus)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]))
