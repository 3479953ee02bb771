"""Kernels of few, long blocks as Accel-Sim traces. No GPU ran them."""

from collections.abc import Callable, Iterator
from pathlib import Path

from synthetic import LANES, Launch, Program, Warp, write_launches

SHARED_BASE = 0x7FE000000000


def pipeline(program: Program, rows: int, columns: int, depth: int) -> Iterator[Launch]:
    """A half-precision GEMM for Ampere. Tiles of 64 x 64 x 32 come by LDGSTS, two ahead of their use."""
    pitch, steps = 2 * depth, depth // 32
    left, right = program.array(rows * pitch), program.array(columns * pitch)
    product = program.array(2 * rows * columns, copied=False)

    def fetch(warp: Warp, step: int) -> None:
        across, down = divmod(warp.block, rows // 64)
        for matrix, tile in ((left, down), (right, across)):
            for first in (64 * tile + 16 * warp.number, 64 * tile + 16 * warp.number + 8):
                lanes = [matrix + (first + lane // 4) * pitch + 64 * step + 16 * (lane % 4) for lane in range(LANES)]
                if step < steps:
                    warp.access("0 LDGSTS.E.BYPASS.128 2 R4 R6", lanes, 16)
                else:
                    warp.emit("0 LDGSTS.E.BYPASS.128 2 R4 R6 16 1 0x0 0", lanes=0)
                warp.emit("1 R6 IADD3 1 R6 0")
        warp.emit("0 LDGDEPBAR 0 0")

    def body(warp: Warp) -> None:
        fetch(warp, 0)
        fetch(warp, 1)
        for step in warp.loop(steps):
            warp.emit("0 DEPBAR.LE 0 0 1")
            warp.barrier()
            fetch(warp, step + 2)
            for part in range(8):
                warp.access(f"1 R{32 + 4 * part} LDSM.16.M88.4 1 R5", SHARED_BASE + 512 * part, 16)
            for part in range(16):
                total = f"R{64 + 4 * (part % 8)}"
                warp.emit(f"1 {total} HMMA.16816.F32 3 R{32 + 4 * (part // 4)} R{48 + 4 * (part % 4)} {total} 0")

        warp.emit("0 DEPBAR.LE 0 0 0")
        for part in range(4):
            warp.store(product + 512 * (4 * warp.index + part), "STG.E.128", 16)

    yield Launch("gemm_pipeline", rows // 64 * (columns // 64), 4, body, shared=24576, arch=80)


def decode(program: Program, tokens: int, heads: int, context: int) -> Iterator[Launch]:
    """Two kernels for each token: weights that stream by, and attention over a cache that grows by 64 rows."""
    weights, vector = program.array(4 * heads * 512 * 150), program.array(512 * 150)
    head_bytes = 128 * (context + 64 * tokens + 5)
    cache = program.array(heads * head_bytes)

    def project(warp: Warp) -> None:
        for step in warp.loop(150):
            warp.load(weights + 512 * (150 * warp.index + step), "LDG.E.128", 16)
            warp.load(vector + 512 * step, "LDG.E.128", 16)
            warp.compute(12)
        warp.store(vector + 128 * warp.index)

    def attend(rows: int) -> Callable[[Warp], None]:
        def body(warp: Warp) -> None:
            for _ in warp.loop(2):
                warp.compute(2)
                for step in warp.loop(rows // 16):
                    warp.load(cache + warp.block * head_bytes + 512 * (4 * step + warp.number), "LDG.E.128", 16)
                    warp.compute(10)
                warp.barrier()
            warp.store(vector + 128 * warp.index)
        return body

    for token in range(tokens):
        yield Launch("project", heads, 4, project)
        yield Launch("attend", heads, 4, attend(context + 64 * token))


KINDS: dict[str, Callable[..., Iterator[Launch]]] = {"pipeline": pipeline, "decode": decode}


def write(kind: str, sizes: list[int], folder: Path) -> None:
    program = Program(kind, 0, 0)
    write_launches(KINDS[kind](program, *sizes), program, folder)
