"""What the collector itself costs a launch, on the stand-in driver, whose kernels then take no time."""

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from harness import TBPOINT, Bench, Line, Unavailable, row

BUILD = Path(TBPOINT).parent
STANDIN = BUILD / "tests/standin"
GPU_TESTS = Path(__file__).parent.parent / "gpu"

# A tenth of the least that release 1.0.0 took here, which waited for each launch and printed every block.
COUNTING_LIMIT_US = 47


def microseconds(bench: Bench, scenario: str, fault: str, **variables: str) -> float:
    """A launch's share of the time until all are done, and spooled if they are counted."""
    libraries = bench.input("standin", Path.mkdir)
    for name in ("libcuda.so.1", "libcupti.so.12", "libcupti.so.13"):
        (libraries / name).unlink(missing_ok=True)
        (libraries / name).symlink_to(STANDIN / ".libs/libcuda.so.1")
    command = [STANDIN / "workload", STANDIN / "kernels/kernels-75.ptx", GPU_TESTS / "by_hand.ptx", scenario]
    printed, times = bench.output("printed"), []
    for _ in range(bench.repeats):
        bench.run(command, printed, LD_LIBRARY_PATH=str(libraries), STANDIN_FAULT=fault, **variables)
        times.append(float(printed.read_text()))
    return min(times)


def cost(bench: Bench, scenario: str, fault: str, mode: str, **variables: str) -> float:
    alone = microseconds(bench, scenario, fault)
    collector = os.environ.get("TBPOINT_COLLECTOR", str(BUILD / ".libs/libtbpoint-cupti.so"))
    return microseconds(bench, scenario, fault, CUDA_INJECTION64_PATH=collector, TBPOINT_RECORD_MODE=mode,
                        TBPOINT_RECORD_FOLDER=str(bench.output("")), **variables) - alone


@row("collector")
def collector(bench: Bench) -> Iterator[Line]:
    targets = ["tests/standin/workload", "tests/standin/kernels/done"]
    if subprocess.run(["make", "-s", "-C", BUILD, *targets], capture_output=True, check=False).returncode:
        raise Unavailable("the CUDA Toolkit was not found")

    timing = cost(bench, "many-small", "instant", "time")
    yield Line("timing a launch, on the stand-in driver", f"{timing:.2f} us", "", timing, 5, "us")
    alike = cost(bench, "many-large", "instant-alike", "count")
    every = cost(bench, "many-large", "instant-alike", "count", TBPOINT_RECORD_COUNT_ALL="")
    yield Line("counting 10,000 blocks, in 5,000 launches that are alike", f"{alike:.1f} us",
               f"with `--count-all`: {every:.1f} us", alike, COUNTING_LIMIT_US, "us")
    paced, unpaced = (cost(bench, scenario, "instant", "count") for scenario in ("many-large-paced", "many-large"))
    yield Line("the same if no two are alike, with 100 us between them", f"{paced:.1f} us",
               f"back to back, spooling limits it to {unpaced:.0f} us", paced, COUNTING_LIMIT_US, "us")
