"""Seeded programs as Accel-Sim traces, of the kinds that are hard to sample. No GPU ran them.

Usage: synthetic.py KIND SEED L2_KIB FOLDER
"""

import random
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

LANES = 32
LOCAL_BASE = 0x7FF000000000
STACK_TOP = 0xFFFBD0  # the tracer gives every thread the same local address


class Warp:
    """Writes one warp's lines. Each result feeds the next instruction, so loads are waited for."""

    def __init__(self, block: int, number: int, warps: int) -> None:
        self.block, self.number = block, number
        self.index = block * warps + number
        self.lines: list[str] = []
        self.loaded: list[str] = []
        self.pc = 0
        self.lanes = LANES

    def emit(self, text: str, lanes: int = LANES) -> None:
        self.lines.append(f"{self.pc:04x} {(1 << min(lanes, self.lanes)) - 1:08x} {text}")
        self.pc = (self.pc + 16) % 4096

    def loop(self, trips: int) -> Iterator[int]:
        """Each iteration must emit as many lines."""
        head = self.pc
        for iteration in range(trips):
            self.pc = head
            yield iteration
            self.emit("0 BRA 0 0", LANES if iteration + 1 < trips else 0)

    def access(self, head: str, where: int | Sequence[int], width: int) -> None:
        if isinstance(where, int):
            self.emit(f"{head} {width} 1 {where:#x} {width}")
        else:
            self.emit(f"{head} {width} 0 {' '.join(map(hex, where))}", len(where))

    def load(self, where: int | Sequence[int], opcode: str = "LDG.E", width: int = 4) -> None:
        register = f"R{8 + len(self.loaded) % 8}"
        self.loaded.append(register)
        self.access(f"1 {register} {opcode} 1 R2", where, width)

    def store(self, where: int | Sequence[int], opcode: str = "STG.E", width: int = 4) -> None:
        self.access(f"0 {opcode} 2 R3 R2", where, width)

    def compute(self, count: int, opcode: str = "FFMA") -> None:
        for _ in range(max(count, len(self.loaded))):
            self.emit(f"1 R2 {opcode} 2 R2 {self.loaded.pop() if self.loaded else 'R4'} 0")

    def barrier(self) -> None:
        self.emit("0 BAR.SYNC 0 0")


@dataclass
class Launch:
    kernel: str
    blocks: int
    warps: int
    body: Callable[[Warp], None]
    shared: int = 0
    arch: int = 70


class Program:
    """The random choices and the arrays of one program."""

    def __init__(self, kind: str, seed: int, l2_bytes: int) -> None:
        self.random = random.Random(f"{kind} {seed}")
        self.l2 = l2_bytes
        # The simulator preloads L2 from copies only where addresses fit in 32 bits.
        self.free = 0xC0000000 if seed % 2 else 0x7F2A00000000
        self.copies: list[str] = []

    def array(self, size: float, copied: bool = True) -> int:
        start = self.free
        self.free += (int(size) + 1023) // 512 * 512
        if copied:
            self.copies.append(f"MemcpyHtoD,{start:#018x},{int(size)}")
        return start

    def anywhere(self, start: int, size: float, lanes: int = LANES) -> list[int]:
        return [start + 4 * self.random.randrange(int(size) // 4) for _ in range(lanes)]


def sweep(source: int, target: int, rows: int, work: int, warp: Warp) -> None:
    warp.compute(3, "IMAD")
    for row in range(warp.index * rows, (warp.index + 1) * rows):
        warp.load(source + 128 * row)
        warp.compute(work)
        warp.store(target + 128 * row)


def reuse(low: float, high: float, program: Program) -> Iterator[Launch]:
    """Kernels pass the same few arrays round, which together are so many times L2."""
    choose = program.random
    share = choose.uniform(low, high)
    count, warps, rows = choose.choice([2, 3]), choose.choice([4, 8]), choose.choice([1, 2])
    blocks = int(share * program.l2 / count / (128 * warps * rows))
    arrays = [program.array(128 * warps * rows * blocks, copied=not i) for i in range(count)]
    works = [choose.randint(4, 14) for _ in arrays]
    for step in range(round(choose.uniform(30, 42) / max(share, 1))):
        turn = step % count
        body = partial(sweep, arrays[turn], arrays[(turn + 1) % count], rows, works[turn])
        yield Launch(f"pass{turn}", blocks, warps, body)


def scatter(program: Program) -> Iterator[Launch]:
    """Words are written all over an array, and counted in a small one by atomics."""
    choose = program.random
    size, lanes = choose.uniform(0.7, 2.5) * program.l2, choose.randint(4, 10)
    launches = choose.randint(1, 4)
    blocks = 4000 // launches
    keys, table = program.array(512 * blocks), program.array(size, copied=False)
    bins = program.array(8192)

    def body(warp: Warp) -> None:
        warp.load(keys + 128 * warp.index)
        warp.compute(12, "IMAD")
        warp.store(program.anywhere(table, size, lanes))
        warp.compute(4, "IMAD")
        warp.store(program.anywhere(bins, 8192, 2), "RED.E.ADD")

    for _ in range(launches):
        yield Launch("scatter", blocks, 4, body)


def stretches(program: Program) -> Iterator[Launch]:
    """One launch, in a few long stretches that differ in their loads and their arithmetic."""
    choose = program.random
    plan: list[tuple[int, int]] = []
    for _ in range(choose.randint(3, 5)):
        plan += [(choose.randint(1, 4), choose.choice([4, 12, 30, 70]))] * choose.randint(250, 550)
    source, target = program.array(4096 * len(plan)), program.array(1024 * len(plan), False)

    def body(warp: Warp) -> None:
        loads, work = plan[warp.block]
        warp.compute(3, "IMAD")
        for row in range(loads):
            warp.load(source + 128 * (4 * warp.index + row))
        warp.compute(work)
        warp.store(target + 128 * warp.index)

    yield Launch("stretches", len(plan), 8, body)


def tails(program: Program) -> Iterator[Launch]:
    """Rows of a sparse matrix, a few of which are very long."""
    choose = program.random
    blocks, shape = choose.randint(1400, 2000), choose.uniform(1.4, 2)
    size = choose.uniform(0.2, 1.2) * program.l2
    lengths = [min(int(choose.paretovariate(shape)), 60) for _ in range(blocks)]
    starts = [sum(lengths[:block]) for block in range(blocks)]
    matrix, vector = program.array(512 * sum(lengths)), program.array(size)
    result = program.array(512 * blocks, copied=False)

    def body(warp: Warp) -> None:
        for row in range(lengths[warp.block]):
            warp.load(matrix + 512 * (starts[warp.block] + row) + 128 * warp.number)
            warp.compute(3, "IMAD")
            warp.load(program.anywhere(vector, size, 3))
            warp.compute(5)
        warp.store(result + 128 * warp.index)

    for _ in range(choose.randint(1, 2)):
        yield Launch("rows", blocks, 4, body)


def tiny(program: Program) -> Iterator[Launch]:
    """Many launches of a few blocks, each reading what a recent one wrote."""
    choose = program.random
    buffers = [program.array(32768, copied=not i) for i in range(choose.randint(6, 24))]
    kernels = [(choose.randint(2, 8), choose.randint(3, 20)) for _ in range(4)]
    for step in range(choose.randint(90, 130)):
        rows, work = kernels[step % 4]
        source, target = buffers[step % len(buffers)], buffers[(step + 1) % len(buffers)]
        blocks = choose.choice([2, 4, 8])
        yield Launch(f"layer{step % 4}", blocks, 4, partial(sweep, source, target, rows, work))


def stencil(program: Program) -> Iterator[Launch]:
    """Equal tiles with halos, shared memory and barriers, so that blocks run in step."""
    choose = program.random
    across, down, work = choose.randint(20, 28), choose.randint(30, 40), choose.randint(8, 20)
    pitch = 128 * across
    grids = [program.array(pitch * (8 * down + 2)) for _ in range(2)]

    def body(source: int, target: int, warp: Warp) -> None:
        row = warp.block // across * 8 + warp.number + 1
        offset = row * pitch + warp.block % across * 128
        warp.compute(5, "IMAD")
        warp.load(source + offset)
        if warp.number in (0, 7):
            warp.load(source + offset + (pitch if warp.number else -pitch))
        warp.compute(2)
        for _ in range(2):
            warp.store(128 * warp.number, "STS")
            warp.barrier()
            warp.load(128 * warp.number, "LDS")
            warp.compute(work)
        warp.store(target + offset)

    for step in range(2):
        yield Launch("stencil", across * down, 8, partial(body, grids[step % 2], grids[1 - step % 2]), 2048)


def frontier(program: Program) -> Iterator[Launch]:
    """A search whose frontier grows and dies, looks into a hot table, and spills registers."""
    choose = program.random
    steps, widest = choose.randint(14, 20), choose.randint(200, 300)
    size = choose.uniform(0.3, 0.6) * program.l2
    table, edges = program.array(size), program.array(512 * widest * steps)
    marks = program.array(512 * widest, copied=False)

    def expand(step: int, warp: Warp) -> None:
        warp.load(edges + 128 * (4 * widest * step + warp.index))
        warp.compute(6, "IMAD")
        warp.store([STACK_TOP] * LANES, "STL")
        warp.load(program.anywhere(table, size, choose.randint(2, 12)))
        warp.compute(8, "IMAD")
        warp.load([STACK_TOP] * LANES, "LDL")
        warp.compute(2, "IMAD")
        warp.store(marks + 128 * warp.index)

    for step in range(steps):
        blocks = max(int(widest * (1 - abs(2 * step / steps - 1)) ** 2), 2)
        yield Launch("expand", blocks, 4, partial(expand, step))
        yield Launch("update", blocks, 4, partial(sweep, marks, marks, 1, 6))


Kinds = dict[str, Callable[[Program], Iterator[Launch]]]
KINDS: Kinds = {
    "under": partial(reuse, 0.7, 0.9),
    "at": partial(reuse, 0.96, 1.04),
    "over": partial(reuse, 1.1, 1.4),
    "far": partial(reuse, 2.5, 3.5),
    "scatter": scatter,
    "stretches": stretches,
    "tails": tails,
    "tiny": tiny,
    "stencil": stencil,
    "frontier": frontier,
}


def trace_of(launch: Launch, number: int) -> Iterator[str]:
    yield f"-kernel name = {launch.kernel}\n-kernel id = {number}\n-grid dim = ({launch.blocks},1,1)"
    yield f"-block dim = ({LANES * launch.warps},1,1)\n-shmem = {launch.shared}\n-nregs = 24"
    yield f"-binary version = {launch.arch}\n-cuda stream id = 0\n-shmem base_addr = 0x00007fe000000000"
    yield f"-local mem base_addr = {LOCAL_BASE:#018x}\n-accelsim tracer version = 3\n"
    yield "#traces format = PC mask dest_num reg_dests opcode src_num reg_srcs mem_width addresses\n"
    for block in range(launch.blocks):
        yield f"#BEGIN_TB\n\nthread block = {block},0,0\n"
        for index in range(launch.warps):
            warp = Warp(block, index, launch.warps)
            launch.body(warp)
            warp.emit("0 EXIT 0 0")
            yield f"warp = {index}\ninsts = {len(warp.lines)}"
            yield from warp.lines
            yield ""
        yield "#END_TB\n"


def write_launches(launches: Iterable[Launch], program: Program, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    names = []
    for number, launch in enumerate(launches, 1):
        names.append(f"kernel-{number}.traceg")
        (folder / names[-1]).write_text("\n".join(trace_of(launch, number)))
    (folder / "kernelslist.g").write_text("\n".join([*program.copies, *names, ""]))


def write_program(kind: str, seed: int, l2_kib: int, folder: Path, kinds: Kinds = KINDS) -> None:
    program = Program(kind, seed, 1024 * l2_kib)
    write_launches(kinds[kind](program), program, folder)


if __name__ == "__main__":
    write_program(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), Path(sys.argv[4]))
