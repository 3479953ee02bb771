"""Scores default plans on a real Accel-Sim: cycles, speed-ups and traffic, with their intervals.

A full run is made only if full-runs.csv, beside this file, lacks it, and is then added there.
"""

import argparse
import csv
import json
import lzma
import os
import re
import shutil
import statistics
import subprocess
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import NamedTuple

import textbook

import synthetic

LOG_NAMES = {
    "cycles": "gpu_tot_sim_cycle",
    "l2_accesses": "L2_total_cache_accesses",
    "l2_misses": "L2_total_cache_misses",
    "dram_reads": "total dram reads",
    "dram_writes": "total dram writes",
}
COUNTERS = list(LOG_NAMES)[1:]
LONG_TRACES = ["bfs", "blackscholes", "hotspot", "lud", "spmv"]
PROFILED = ["kernel", "blocks", "warp_insts", "thread_insts", "mem_requests"]
FULL_RUNS = Path(__file__).with_name("full-runs.csv")
KINDS = synthetic.KINDS | textbook.TUNING | textbook.HELD_OUT
DESIGNS = ["base", "big-l2", "slow-dram", "scheduler"]


@dataclass
class Gpu:
    """The options that a public log lists, mostly scaled down so that full runs take seconds."""

    log: str
    l2_kib: int
    changes: dict[str, str]


GPUS = {
    "rtx2060": Gpu("ml-traces/gemm/full.log.xz", 3072, {"-visualizer_enabled": "0"}),
    "turing2": Gpu("long-traces/lud/full.log.xz", 256, {}),
    "turing3": Gpu("long-traces/lud/full.log.xz", 320, {
        "-gpgpu_n_clusters": "3", "-gpgpu_n_mem": "2", "-gpgpu_cache:dl2": "S:64:128:10,L:B:m:L:P,A:192:4,32:0,32"}),
    "turing4": Gpu("long-traces/lud/full.log.xz", 256, {
        "-gpgpu_n_clusters": "4", "-gpgpu_n_mem": "2", "-gpgpu_cache:dl2": "S:64:128:8,L:B:m:L:P,A:192:4,32:0,32"}),
    "volta2": Gpu("traces/opacus387-v3-sm70/sim.log.xz", 384, {
        "-gpgpu_n_clusters": "2", "-gpgpu_n_mem": "2", "-gpgpu_memory_partition_indexing": "0",
        "-gpgpu_cache:dl2": "S:32:128:24,L:B:m:L:P,A:192:4,32:0,32"}),
    "ampere2": Gpu("traces/bfs-v3-sm80/sim.log.xz", 288, {
        "-gpgpu_n_clusters": "2", "-gpgpu_n_mem": "1", "-gpgpu_memory_partition_indexing": "0",
        "-gpgpu_cache:dl2": "S:64:128:18,L:B:m:L:P,A:192:4,32:0,32"}),
    "ampere3": Gpu("traces/bfs-v3-sm80/sim.log.xz", 320, {
        "-gpgpu_n_clusters": "3", "-gpgpu_n_mem": "2", "-gpgpu_memory_partition_indexing": "0",
        "-gpgpu_cache:dl2": "S:32:128:20,L:B:m:L:P,A:192:4,32:0,32"}),
}


def options_of(gpu: Gpu, data: Path, design: str) -> dict[str, str]:
    head = lzma.decompress((data / gpu.log).read_bytes()).decode().split("DRAM Timing")[0]
    listed = {name: value.replace(" ", "") for name, value in re.findall(r"^(-\S+) +([^#\n]*)#", head, re.M)}
    options = {name: value for name, value in listed.items()
               if value not in ("", "NULL") and not re.fullmatch("-trace(_enabled|_components|_sampling_core)?", name)}
    options |= gpu.changes

    shape, policy = options["-gpgpu_cache:dl2"].split(",", 1)
    sets, ways = shape.rsplit(":", 1)
    _, count, line = sets.split(":")
    clocks, dram = options["-gpgpu_clock_domains"].rsplit(":", 1)
    return options | {
        "base": {},
        "big-l2": {"-gpgpu_cache:dl2": f"{sets}:{4 * int(ways)},{policy}"},
        "double-l2": {"-gpgpu_cache:dl2": f"{sets}:{2 * int(ways)},{policy}"},
        "half-l2": {"-gpgpu_cache:dl2": f"S:{int(count) // 2}:{line}:{ways},{policy}"},
        # Queued stores can drain for so long that the simulator takes it for a deadlock.
        "slow-dram": {"-gpgpu_clock_domains": f"{clocks}:{float(dram) / 2}", "-gpgpu_deadlock_detect": "0"},
        "scheduler": {"-gpgpu_scheduler": "gto" if options["-gpgpu_scheduler"] == "lrr" else "lrr"},
        "fifo": {"-gpgpu_cache:dl2": f"{shape},F{policy[1:]}"},
    }[design]


def run_timed(command: Iterable[object], folder: Path) -> tuple[str, float]:
    """Its output, and the CPU time that it and its children took."""
    with subprocess.Popen(
        [*map(str, command)], cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as child:
        output = child.stdout.read() if child.stdout else ""
        _, child.returncode, usage = os.wait4(child.pid, 0)
    if child.returncode:
        raise SystemExit(output[-1000:])
    return output, usage.ru_utime + usage.ru_stime


@dataclass
class Estimate:
    metric: str
    value: float
    low: float
    high: float
    true: float
    scale: float

    @property
    def error(self) -> float:
        return 100 * (self.value - self.true) / self.scale

    @property
    def holds(self) -> bool:
        return self.low <= self.true <= self.high

    @property
    def half_width(self) -> float:
        return 50 * (self.high - self.low) / self.scale


class Score(NamedTuple):
    sample_pct: float
    cpu_pct: float  # of the full runs' time, with exporting and priming
    estimates: list[Estimate]


class Trial:
    def __init__(self, asked: argparse.Namespace) -> None:
        self.asked = asked
        self.work: Path = asked.work.resolve() / asked.gpu
        self.data: Path = asked.samples.resolve() / "data"
        self.lock = Lock()
        self.work.mkdir(parents=True, exist_ok=True)
        for design in asked.designs:
            options = options_of(GPUS[asked.gpu], self.data, design)
            self.config(design).write_text("".join(f"{name} {value}\n" for name, value in options.items()))

    def config(self, design: str) -> Path:
        return self.work / f"{design}.config"

    def traces(self, program: str) -> Path:
        if program in LONG_TRACES:
            return self.data / "long-traces" / program
        folder = self.work / program / "traces"
        if not (folder / "kernelslist.g").exists():
            kind, seed = program.split("-")
            synthetic.write_program(kind, int(seed), GPUS[self.asked.gpu].l2_kib, folder, KINDS)
        return folder

    def full_run(self, program: str, design: str) -> dict[str, float]:
        key = {"gpu": self.asked.gpu, "program": program, "design": design}
        with self.lock, FULL_RUNS.open(newline="") as file:
            for row in csv.DictReader(file):
                if key.items() <= row.items():
                    return {name: float(row[name]) for name in (*LOG_NAMES, "seconds")}

        kernels = self.traces(program) / "kernelslist.g"
        command = [self.asked.simulator, "-config", self.config(design), "-trace", kernels]
        log, seconds = run_timed(command, self.work)
        if "exit detected" not in log:
            raise SystemExit(f"{program}, {design}: the full run failed: {log[-500:]}")
        totals = {name: re.findall(rf"^{logged} = (\d+)", log, re.M)[-1] for name, logged in LOG_NAMES.items()}
        with self.lock, FULL_RUNS.open("a") as file:
            print(*key.values(), *totals.values(), f"{seconds:.1f}", sep=",", file=file)
        return {name: float(total) for name, total in totals.items()} | {"seconds": seconds}

    def tbpoint(self, *words: object) -> str:
        done = subprocess.run([self.asked.tbpoint, *map(str, words)], capture_output=True, text=True, check=False)
        if done.returncode:
            raise SystemExit(done.stderr)
        return done.stdout

    def plan_in_two_stages(self, program: str, plan: Path) -> None:
        """From each launch's counts, and then from only the traces that the tracer is asked for."""
        whole, folder = self.traces(program), plan.parent
        first, table, traced = folder / "first.json", folder / "launches.csv", folder / "traces"
        with table.open("w", newline="") as file:
            writer = csv.DictWriter(file, PROFILED, extrasaction="ignore")
            writer.writeheader()
            writer.writerows(json.loads(self.tbpoint("launches", whole, "--json"))["launches"])
        self.tbpoint("plan", table, "--gpu", self.config("base"), "-o", first)
        self.tbpoint("export", first, "--to", "tracer", "-o", folder, *["--lead-ins"] * self.asked.lead_ins)

        with (folder / "tracer-launches.csv").open(newline="") as file:
            wanted = [f"kernel-{row['number']}.traceg" for row in csv.DictReader(file)]
        shutil.rmtree(traced, ignore_errors=True)
        traced.mkdir()
        for trace in whole.glob("kernel-*"):
            if trace.name.removesuffix(".xz") in wanted:
                (traced / trace.name).symlink_to(trace)
        lines = (whole / "kernelslist.g").read_text().splitlines()
        kept = [line for line in lines if not line.startswith("kernel") or line.removesuffix(".xz") in wanted]
        (traced / "kernelslist.g").write_text("\n".join([*kept, ""]))
        self.tbpoint("trim", first, "--traces", traced, "--tracer-start", 1, "-o", plan)

    def simulate(self, plan: Path, run: Path) -> float:
        """Gives the CPU time of all that has ever been run into the folder."""
        command = [
            self.asked.tbpoint,
            "simulate",
            plan,
            "-o",
            run,
            "--",
            self.asked.simulator,
            "-config",
            self.config(run.name),
        ]
        with run.with_suffix(".seconds").open("a+") as file:
            print(run_timed(command, self.work)[1], file=file)
            file.seek(0)
            return sum(map(float, file))

    def score(self, program: str) -> Score:
        truths = [self.full_run(program, design) for design in self.asked.designs]
        if self.asked.full_only:
            return Score(100, 100, [])

        folder = self.work / program / self.asked.label
        plan, runs = folder / "plan.json", [folder / design for design in self.asked.designs]
        folder.mkdir(parents=True, exist_ok=True)
        if self.asked.two_stages:
            self.plan_in_two_stages(program, plan)
        else:
            self.tbpoint("plan", self.traces(program), "--gpu", self.config("base"), "-o", plan)
        seconds = sum(self.simulate(plan, run) for run in runs)

        estimates, samples = [], []
        for index, (run, true) in enumerate(zip(runs, truths, strict=True)):
            alone = json.loads(self.tbpoint("project", plan, run, "--json"))
            samples.append(alone["sample_pct"])
            cycles = alone["cycles"], alone["cycles_low"], alone["cycles_high"]
            estimates.append(Estimate("cycles", *cycles, true["cycles"], true["cycles"]))
            for row in alone["counters"]:
                if row["counter"] in COUNTERS:
                    # A count near zero has no relative error, so a hundredth of the accesses is the least base.
                    count = true[row["counter"]]
                    scale = max(count, true["l2_accesses"] / 100)
                    estimates.append(Estimate(row["counter"], row["projected"], row["low"], row["high"], count, scale))
            if index:
                pair = json.loads(self.tbpoint("project", plan, runs[0], "--versus", run, "--json"))
                speedup = truths[0]["cycles"] / true["cycles"]
                estimates.append(Estimate("speedup", pair["speedup"], pair["speedup_low"], pair["speedup_high"],
                                          speedup, speedup))
        return Score(statistics.mean(samples), 100 * seconds / sum(true["seconds"] for true in truths), estimates)


def print_summary(name: str, estimates: Iterable[Estimate]) -> None:
    chosen = list(estimates)
    errors = [abs(one.error) for one in chosen]
    print(f"| {name} | {statistics.mean(errors):.2f}% | {max(errors):.1f}% | "
          f"{sum(one.holds for one in chosen)} of {len(chosen)} | "
          f"{statistics.median(one.half_width for one in chosen):.1f}% |")


def describe(estimate: Estimate) -> str:
    return f"{estimate.error:+.1f}±{estimate.half_width:.1f}{'' if estimate.holds else '!'}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tbpoint")
    parser.add_argument("simulator")
    parser.add_argument("samples", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--gpu", choices=GPUS, required=True)
    parser.add_argument("--seeds", nargs="*", default=[], help="for a program of every kind that is hard to sample")
    parser.add_argument("--textbook", nargs="*", default=[], help="seeds for a program of every textbook kind")
    parser.add_argument("--programs", nargs="*", default=[], help=f"KIND-SEED, or of {', '.join(LONG_TRACES)}")
    parser.add_argument("--designs", nargs="+", default=DESIGNS, choices=[*DESIGNS, "fifo"], help="base first")
    parser.add_argument("--label", default="sampled", help="names the folder of each program's sampled runs")
    parser.add_argument("--two-stages", action="store_true", help="trace only the planned launches")
    parser.add_argument("--lead-ins", action="store_true", help="and their lead-ins")
    parser.add_argument("--full-only", action="store_true")
    parser.add_argument("--jobs", type=int, default=2)
    asked = parser.parse_args()

    programs = [f"{kind}-{seed}" for seed in asked.seeds for kind in synthetic.KINDS] + asked.programs
    programs += [f"{kind}-{seed}" for seed in asked.textbook for kind in textbook.TUNING | textbook.HELD_OUT]
    with ThreadPoolExecutor(asked.jobs) as pool:
        scores = list(pool.map(Trial(asked).score, programs))
    if asked.full_only:
        return

    for program, (sample, cpu, estimates) in zip(programs, scores, strict=True):
        print(f"{program}: {sample:.1f}% sampled, in {cpu:.1f}% of the CPU time")
        for metric in ("cycles", "speedup", *COUNTERS):
            print(f"  {metric:12}", *(f"{describe(one):12}" for one in estimates if one.metric == metric))

    everything = [one for score in scores for one in score.estimates]
    print("\n| estimate | mean error | worst | interval holds | median half-width |\n|---|--:|--:|--:|--:|")
    for metric in dict.fromkeys(one.metric for one in everything):
        print_summary(metric, (one for one in everything if one.metric == metric))
    print(f"\nGeometric means: sample {statistics.geometric_mean(score.sample_pct for score in scores):.1f}%, "
          f"CPU time {statistics.geometric_mean(score.cpu_pct for score in scores):.1f}%")


if __name__ == "__main__":
    main()
