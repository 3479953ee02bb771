"""Records the demo of two designs on a real Accel-Sim, into tui/demo. Its program is generated."""

import argparse
import lzma
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from model_accuracy import write_counts
from unseen import GPUS, options_of, run_timed

from synthetic import Launch, Program, Warp, sweep, write_launches

GPU = GPUS["turing3"]
DESIGNS = ("base", "big-l2")
STEPS, LAYERS, BLOCKS = 10, 3, 60
KEPT = (
    "plan.json",
    "network/*",
    "*.config",
    "*.launches.csv",
    "*/*.json",
    "*/*.txt",
    "*/job-*/sim.log",
    "*/job-*/slices.txt",
    "*/job-*/kernelslist.g",
)


def network(program: Program) -> Iterator[Launch]:
    """Steps of a small model, whose weights fit only in the larger L2."""
    size = 1024 * BLOCKS
    table, hidden, scratch = program.array(32768), program.array(size, False), program.array(size, False)
    weights = [program.array(4 * size) for _ in range(LAYERS)]

    def embed(warp: Warp) -> None:
        warp.compute(6, "IMAD")
        warp.load(program.anywhere(table, 32768, 8))
        warp.compute(4)
        warp.store(hidden + 128 * warp.index)

    def linear(matrix: int, warp: Warp) -> None:
        warp.load(scratch + 128 * warp.index)
        for row in range(4):
            warp.load(matrix + 128 * (4 * warp.index + row))
            warp.compute(3)
        warp.store(hidden + 128 * warp.index)

    for _ in range(STEPS):
        yield Launch("embed", BLOCKS, 8, embed)
        for matrix in weights:
            yield Launch("norm", BLOCKS, 8, partial(sweep, hidden, scratch, 1, 12))
            yield Launch("linear", BLOCKS, 8, partial(linear, matrix))
            yield Launch("activation", BLOCKS, 8, partial(sweep, hidden, hidden, 1, 30))
        yield Launch("loss", BLOCKS // 4, 8, partial(sweep, hidden, scratch, 4, 6))


def simulate(asked: argparse.Namespace, work: Path, design: str) -> None:
    options = options_of(GPU, asked.samples / "data", design) | {"-gpgpu_kernel_launch_latency": "500"}
    (work / f"{design}.config").write_text("".join(f"{name} {value}\n" for name, value in options.items()))
    command = [asked.simulator, "-config", f"{design}.config"]
    log, _ = run_timed([*command, "-trace", "traces/kernelslist.g"], work)
    cycles = re.findall(r"^gpu_sim_cycle = (\d+)", log, re.M)
    (work / f"{design}.launches.csv").write_text(
        "launch,cycles\n" + "".join(f"{launch},{own}\n" for launch, own in enumerate(cycles))
    )
    if design == DESIGNS[0]:
        run_timed([asked.tbpoint, "plan", "network", "--gpu", "base.config", "-o", "plan.json"], work)
    run_timed([asked.tbpoint, "simulate", "plan.json", "--traces", "traces", "-o", design, "--", *command], work)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("tbpoint", "simulator", "samples", "work", "output"):
        parser.add_argument(name, type=lambda text: Path(text).resolve())
    asked = parser.parse_args()

    work: Path = asked.work
    program = Program("network", 2, 1024 * GPU.l2_kib)
    write_launches(network(program), program, work / "traces")
    write_counts(asked.tbpoint, work / "traces", work / "network")
    for design in DESIGNS:
        simulate(asked, work, design)

    paths = sorted({path for pattern in KEPT for path in work.glob(pattern)})
    text = "".join(f"==> {path.relative_to(work)}\n{path.read_text()}" for path in paths)
    text = text.replace(f"{work}/", "").replace(str(asked.simulator), asked.simulator.name)
    (asked.output / "designs.txt.xz").write_bytes(lzma.compress(text.encode(), preset=9))


if __name__ == "__main__":
    main()
