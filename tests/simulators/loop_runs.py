"""Scores loop cuts on a real Accel-Sim, on synthetic kernels of few, long blocks.

A workload is a folder of the public ml-traces, or KIND-SIZE-SIZE..., of their generator or of looping.py. A design
may follow it, as in gemv:slow-dram. A full run is made only if neither the public data nor full-runs.csv has it.
"""

import argparse
import csv
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import looping
from unseen import GPUS, Estimate, Trial, describe

RECORDED_AS = {"slow-dram": "half-dram-clock"}


class LoopTrial(Trial):
    def traces(self, program: str) -> Path:
        folder, public = self.work / program / "traces", self.data / "ml-traces" / program
        kind, *sizes = program.split("-")
        if public.exists():
            kind, _, *sizes = (public / "command.txt").read_text().split(" -o ")[0].split()[1:]

        with self.lock:
            if (folder / "kernelslist.g").exists():
                return folder
            if kind in looping.KINDS:
                looping.write(kind, [int(size) for size in sizes], folder)
            else:
                subprocess.run([sys.executable, self.data / "../tools/mltraces", kind, "--size", *sizes, "-o", folder],
                               check=True, stdout=subprocess.DEVNULL)
        return folder

    def true_cycles(self, program: str, design: str) -> float:
        public = self.data / "ml-traces" / program / "truth.csv"
        for row in csv.DictReader(public.read_text().splitlines() if public.exists() else []):
            if self.asked.gpu == "rtx2060" and row["design"] == RECORDED_AS.get(design, design):
                return float(row["cycles"])
        return self.full_run(program, design)["cycles"]

    def timed(self, *words: object) -> float:
        """The CPU seconds of a command, and of all that it starts."""
        with subprocess.Popen([self.asked.tbpoint, *map(str, words)], stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"tbpoint {words} failed")
        return usage.ru_utime + usage.ru_stime

    def row(self, workload: str) -> str:
        program, *variants = workload.split(":")
        truths = [self.true_cycles(program, design) for design in ("base", *variants)]
        folder = self.work / program / self.asked.label
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)

        plan, rounds = folder / "plan.json", ["--until-error", self.asked.until_error] * bool(self.asked.until_error)
        seconds = self.timed("plan", self.traces(program), "--gpu", self.config("base"), "-o", plan, *self.asked.plan)
        simulator = "--", self.asked.simulator, "-config"
        seconds += self.timed("simulate", plan, "-o", folder / "base", *rounds, *simulator, self.config("base"))
        found = json.loads(self.tbpoint("project", plan, folder / "base", "--json"))
        cycles = Estimate("cycles", found["cycles"], found["cycles_low"], found["cycles_high"], truths[0], truths[0])
        settled = "no" if any(cut["settled"] == "no" for cut in found["loop_cuts"]) else "yes"
        cells = [program, f"{found['sample_pct']:.1f}%", describe(cycles), settled, f"{seconds:.0f}"]

        for design, true in zip(variants, truths[1:], strict=True):
            self.timed("simulate", plan, "-o", folder / design, *simulator, self.config(design))
            pair = json.loads(self.tbpoint("project", plan, folder / "base", "--versus", folder / design, "--json"))
            speedup = Estimate(design, pair["speedup"], pair["speedup_low"], pair["speedup_high"],
                               truths[0] / true, truths[0] / true)
            cells.append(f"{design} {describe(speedup)}")
        return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tbpoint")
    parser.add_argument("simulator")
    parser.add_argument("samples", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("workloads", nargs="+")
    parser.add_argument("--gpu", choices=GPUS, default="rtx2060")
    parser.add_argument("--plan", type=str.split, default="--budget 20", help="the options of tbpoint plan")
    parser.add_argument("--until-error")
    parser.add_argument("--label", default="sampled", help="names the folder of each workload's sampled runs")
    parser.add_argument("--jobs", type=int, default=2)
    asked = parser.parse_args()
    asked.designs = {"base", *(design for workload in asked.workloads for design in workload.split(":")[1:])}

    print("| workload | sample | error of cycles, % | settled | CPU seconds | error of speed-ups, % |")
    with ThreadPoolExecutor(asked.jobs) as pool:
        for row in pool.map(LoopTrial(asked).row, asked.workloads):
            print(row, flush=True)


if __name__ == "__main__":
    main()
