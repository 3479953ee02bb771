"""An experiment's own cost, on the mock simulator."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

from harness import TBPOINT, Bench, Command, Line, growth, row

SIMULATORS = Path(__file__).resolve().parent.parent / "simulators"


def write_experiment(folder: Path, benchmarks: int, configs: int) -> None:
    folder.mkdir()
    script = '. "$0" && write_config gpu.config && for name; do write_workload "$name" "$name"; done'
    names = [f"program{number}" for number in range(benchmarks)]
    subprocess.run(["bash", "-c", script, SIMULATORS / "workload.sh", *names], cwd=folder, check=True)
    lines = [
        "[simulator]",
        f"command = env MOCK=. '{SIMULATORS}/mock_simulator.sh' -config gpu.config",
        "[benchmarks]",
        *(f"{name} = {name}" for name in names),
        "[configs]",
        *(f"design{number} = -mock_cycles_per_line {10 + number}" for number in range(configs)),
    ]
    (folder / "paper.ini").write_text("\n".join(lines))


def running(bench: Bench, benchmarks: int, configs: int) -> Command:
    folder = bench.input(f"experiment-{benchmarks}-{configs}", lambda path: write_experiment(path, benchmarks, configs))
    return [TBPOINT, "experiment", folder / "paper.ini", "-o", bench.output("paper"), "-j", 2]


@row("experiment")
def experiment(bench: Bench) -> Iterator[Line]:
    configs = bench.scaled(5)
    yield growth(
        bench,
        f"20 benchmarks on {10 * configs} configurations of a mock simulator, and their report",
        running(bench, 10, 2 * configs),
        running(bench, 20, 10 * configs),
    )
