"""Seeded tables of one kernel's launches, and the large profiles that write_profile makes."""

import itertools
import random
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import TBPOINT, Bench

Counts = tuple[int, int, int]
Shape = Callable[[random.Random, int], Iterator[Counts]]
PROGRAMS = Path(TBPOINT).parent / "tests" / "bench"


def cloud(draw: random.Random, count: int) -> Iterator[Counts]:
    for _ in range(count):
        threads, warps, requests = (draw.lognormvariate(0, 0.5) for _ in range(3))
        yield round(32e8 * threads), round(1e8 * warps), round(1e7 * requests)


def equal(_: random.Random, count: int) -> Iterator[Counts]:
    return ((32000, 1000, 100) for _ in range(count))


def blob(draw: random.Random, count: int) -> Iterator[Counts]:
    """All within a millionth of each other."""
    for _ in range(count):
        threads, warps, requests = (round(draw.gauss(1e10, 1e3)) for _ in range(3))
        yield threads, warps, requests


def line(draw: random.Random, count: int) -> Iterator[Counts]:
    for _ in range(count):
        size = draw.randrange(1, 10**8)
        yield 320 * size, 10 * size, size


def lattice(_: random.Random, count: int) -> Iterator[Counts]:
    side = round(count ** (1 / 3))
    return ((1 + i % side, 1 + i // side % side, 1 + i // side**2) for i in range(count))


def repeats(draw: random.Random, count: int) -> Iterator[Counts]:
    """A hundred times each."""
    return iter(draw.choices(list(cloud(draw, 1 + count // 100)), k=count))


def launch_table(bench: Bench, shape: Shape, count: int) -> Path:
    def write(path: Path) -> None:
        with open(path, "w") as table:
            table.write("kernel,thread_insts,warp_insts,mem_requests\n")
            table.writelines("k,%d,%d,%d\n" % counts for counts in shape(random.Random(1), count))

    return bench.input(f"{shape.__name__}-{count}.csv", write)


def block_table(bench: Bench, launches: int) -> Path:
    """Of 1,000 blocks a launch."""

    def write(folder: Path) -> None:
        draw = random.Random(1)
        folder.mkdir()
        (folder / "launches.csv").write_text("kernel,block_x\n" + "k,256\n" * launches)
        with open(folder / "blocks.csv", "w") as table:
            table.write("launch,block,thread_insts,warp_insts,mem_requests\n")
            for launch in range(launches):
                sizes = enumerate(draw.choices(range(900, 1100), k=1000))
                table.writelines(f"{launch},{block},{31 * size},{size},{size // 3}\n" for block, size in sizes)

    return bench.input(f"blocks-{launches}", write)


def training_table(bench: Bench, count: int) -> Path:
    """Steps of 32 layers of 40 launches, forward and then backward; one launch in 2,000 is a stray."""

    def write(path: Path) -> None:
        draw = random.Random(1)
        head, forward, backward = ([draw.randrange(150) for _ in range(size)] for size in (60, 40, 40))
        with open(path, "w") as table:
            table.write("kernel,grid_x,block_x,duration_ns\n")
            for kernel in itertools.islice(itertools.cycle(head + forward * 32 + backward * 32), count):
                for launched in [kernel, 150] if draw.random() < 1 / 2000 else [kernel]:
                    table.write(f"k{launched},{1 + launched},128,{draw.randrange(2000, 2100) * (1 + launched)}\n")

    return bench.input(f"training-{count}.csv", write)


def serving_table(bench: Bench, count: int) -> Path:
    """Decoding steps of 32 layers of 12 kernels. The batch drifts, and attention grows with the context."""

    def write(path: Path) -> None:
        draw, now, batch = random.Random(1), 0, 64
        with open(path, "w") as table:
            table.write("kernel,grid_x,block_x,regs,stream,start_ns,duration_ns,thread_insts,warp_insts,mem_requests\n")
            for step in range(0, count, 384):
                batch, context = min(max(batch + draw.randint(-2, 2), 1), 256), draw.randrange(500, 4000)
                for launch in range(min(384, count - step)):
                    kernel = launch % 12
                    insts = batch * (context * 40 if kernel == 5 else 900 * (1 + kernel))
                    duration = 2000 + insts // 100 + draw.randrange(200 + insts // 2000)
                    table.write(f"k{kernel},{batch * (1 + kernel)},128,64,7,{now},{duration},{31 * insts},{insts},{insts // 5}\n")
                    now += duration + 1500

    return bench.input(f"serving-{count}.csv", write)


def large_profile(bench: Bench, launches: int) -> Path:
    def write(path: Path) -> None:
        subprocess.run([PROGRAMS / "write_profile", str(launches), path], check=True)

    return bench.input(f"launches-{launches}.tbp", write)
