"""Scores the analytical model against full simulations, and fails if a held-out figure misses its target.

WORK is the folder of `unseen.py --textbook 501`. Where it has sampled runs, they calibrate the model too.
"""

import argparse
import csv
import heapq
import json
import lzma
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import permutations
from pathlib import Path
from statistics import geometric_mean, median
from typing import NamedTuple

import textbook
from unseen import Trial

GPUS = ("turing3", "volta2")
SEED = 501
ML_KINDS = ("attention", "gather", "gemm", "gemv", "layernorm")
TARGETS = {"traces": 10, "counts and results": 15, "counts": 25}
COUNTS = ["thread_insts", "warp_insts", "mem_requests", "mem_insts", "barriers"]


class Case(NamedTuple):
    """The three predictions are over the true cycles."""

    basis: str
    name: str
    likely: float
    low: float
    high: float


class Scorer:
    def __init__(self, asked: argparse.Namespace) -> None:
        self.asked = asked
        self.data: Path = asked.samples / "data"
        self.trials = {gpu: Trial(argparse.Namespace(**vars(asked), gpu=gpu, designs=["base"])) for gpu in GPUS}

    def tbpoint(self, *words: object) -> str:
        return output_of(self.asked.tbpoint, *words)

    def case(self, basis: str, name: str, true: float, *words: object) -> Case:
        found = json.loads(self.tbpoint("model", *words, "--show", "program", "--json"))
        return Case(basis, name, *(found[key] / true for key in ("cycles", "cycles_low", "cycles_high")))

    def generated(self, kinds: Iterable[str]) -> Iterator[Case]:
        for program in (f"{kind}-{SEED}" for kind in kinds):
            for gpu, other in permutations(GPUS):
                trial, sampled = self.trials[gpu], self.trials[other].work / program / "sampled"
                name, true, traces = (
                    f"{program} on {gpu}",
                    trial.full_run(program, "base")["cycles"],
                    trial.traces(program),
                )
                target = "--gpu", trial.config("base")
                yield self.case("traces", name, true, traces, *target)
                yield self.case(
                    "counts", name, true, write_counts(self.asked.tbpoint, traces, traces.with_name("counts")), *target
                )
                if (sampled / "base").exists():
                    yield self.case(
                        "counts and results",
                        name,
                        true,
                        self.trials[other].traces(program),
                        *target,
                        "--set",
                        "use_traces=no",
                        "--plan",
                        sampled / "plan.json",
                        "--results",
                        sampled / "base",
                    )

    def of_models(self) -> Iterator[Case]:
        """The samples' own generator of ML kernels, whose full runs are on a whole RTX 2060."""
        for kind in ML_KINDS:
            folder, traces = self.data / "ml-traces" / kind, self.asked.work / kind / "traces"
            if not traces.exists():
                _, *words, _ = (folder / "command.txt").read_text().splitlines()[0].split()
                traces.parent.mkdir(exist_ok=True)
                output_of(sys.executable, self.asked.samples / "tools/mltraces", *words, traces)
            log = folder / "full.log.xz"
            true = float(re.findall(r"gpu_tot_sim_cycle = (\d+)", lzma.decompress(log.read_bytes()).decode())[-1])
            yield self.case("traces", kind, true, traces, "--gpu", log)
            yield self.case(
                "counts", kind, true, write_counts(self.asked.tbpoint, traces, traces.with_name("counts")), "--gpu", log
            )

    def recorded(self) -> Iterator[Case]:
        """Real programs, whose plans are replayed from full runs that timed every block."""
        corpus, plan, results = self.data / "blocks", self.asked.work / "plan.json", self.asked.work / "results.csv"
        for folder in sorted(path for path in corpus.iterdir() if path.is_dir()):
            truths = {
                path.name.split(".")[0]: list(read_table(path)) for path in sorted(folder.glob("*[0-9].launches.csv"))
            }
            for gpu, launches in truths.items():
                name, true = f"{folder.name} on {gpu}", sum(float(launch["cycles"]) for launch in launches)
                target = "--gpu", corpus / f"{gpu}.config"
                yield self.case("counts", name, true, folder, *target)
                for other in set(truths) - {gpu}:
                    ran_on = corpus / f"{other}.config"
                    self.tbpoint("plan", folder, "--gpu", ran_on, "-o", plan)
                    write_table(
                        results,
                        ["slice", "block", "start_cycle", "end_cycle"],
                        replay(plan, truths[other], folder / f"{other}.blocks.csv.xz"),
                    )
                    yield self.case(
                        "counts and results",
                        name,
                        true,
                        folder,
                        *target,
                        "--plan",
                        plan,
                        "--results",
                        results,
                        "--ran-on",
                        ran_on,
                    )


def output_of(*command: object) -> str:
    return subprocess.run([*map(str, command)], capture_output=True, text=True, check=True).stdout


def write_counts(tbpoint: object, traces: Path, folder: Path) -> Path:
    """A table profile of what `record` would count, which is no footprint."""
    folder.mkdir(exist_ok=True)
    launches = json.loads(output_of(tbpoint, "launches", traces, "--json"))["launches"]
    write_table(folder / "launches.csv", ["kernel", "grid", "block", "regs", "smem"], launches)
    write_table(
        folder / "blocks.csv",
        ["launch", "block", *COUNTS],
        (
            {**block, "launch": launch["launch"]}
            for launch in launches
            for block in csv.DictReader(output_of(tbpoint, "blocks", traces, launch["launch"], "--csv").splitlines())
        ),
    )
    return folder


def read_table(path: Path) -> Iterator[dict[str, str]]:
    with lzma.open(path, "rt") if path.suffix == ".xz" else path.open() as file:
        yield from csv.DictReader(file)


def write_table(path: Path, columns: list[str], rows: Iterable[dict[str, object]]) -> None:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)


def replay(plan: Path, launches: list[dict[str, str]], blocks: Path) -> Iterator[dict[str, object]]:
    """Each block keeps its duration, and takes the first slot that is free."""
    durations: dict[int, dict[int, int]] = defaultdict(dict)
    for row in read_table(blocks):
        durations[int(row["launch"])][int(row["block"])] = int(row["end_cycle"]) - int(row["start_cycle"])

    for number, part in enumerate(json.loads(plan.read_text())["slices"]):
        slots = [0] * part["epoch_blocks"]
        for block in (block for first, last in part.get("blocks", []) for block in range(first, last + 1)):
            start, end = slots[0], slots[0] + durations[part["launch"]][block]
            heapq.heapreplace(slots, end)
            yield {"slice": number, "block": block, "start_cycle": start, "end_cycle": end}
        yield {"slice": number, "start_cycle": 0, "end_cycle": max(slots) or launches[part["launch"]]["cycles"]}


def report(title: str, cases: list[Case], lists_cases: bool) -> bool:
    """Whether every target is met."""
    is_met = True
    for basis, target in TARGETS.items():
        own = [case for case in cases if case.basis == basis]
        if not own:
            continue
        errors = [max(100 * abs(case.likely - 1), 0.1) for case in own]
        held, width = sum(case.low <= 1 <= case.high for case in own), median(case.high / case.low for case in own)
        print(
            f"| {title} | {basis} | {geometric_mean(errors):.1f}% | {max(errors):.0f}% | "
            f"{held} of {len(own)} | {width:.1f} |"
        )
        if lists_cases:
            print(
                *(f"    {case.name}: {case.likely:.2f} ({case.low:.2f} to {case.high:.2f})" for case in own), sep="\n"
            )
        is_met &= geometric_mean(errors) <= target and (basis != "counts" or (8 * held >= 7 * len(own) and width <= 4))
    return is_met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tbpoint")
    parser.add_argument("samples", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--tuning", action="store_true", help="score only the programs that the model was shaped on")
    parser.add_argument("--cases", action="store_true", help="list each one")
    asked = parser.parse_args()

    scorer = Scorer(asked)
    print("| programs | from | error | worst | range holds | high over low |\n|---|---|--:|--:|--:|--:|")
    report("real, tuned on", list(scorer.recorded()), asked.cases)
    report("textbook kernels, tuned on", list(scorer.generated(textbook.TUNING)), asked.cases)
    if asked.tuning:
        return

    held_out = {"textbook kernels": list(scorer.generated(textbook.HELD_OUT)), "ML kernels": list(scorer.of_models())}
    for title, cases in held_out.items():
        report(f"{title}, held out", cases, asked.cases)
    if not report("all held out", [case for cases in held_out.values() for case in cases], False):
        sys.exit("a held-out figure misses its target")


if __name__ == "__main__":
    main()
