"""Seeded Accel-Sim traces, with the instruction mix and address forms of real kernels."""

import random
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

ARITHMETIC = ["IMAD", "IMAD.WIDE", "IMAD.MOV.U32", "IADD3", "FFMA", "FFMA", "FMUL", "FADD", "MOV", "S2R",
              "ISETP.GE.AND", "LOP3.LUT", "SHF.R.U32.HI", "LEA.HI.X", "HMMA.16816.F32", "ULDC.64", "BRA"]
HEAP = 0x7F4C20000000
WARPS = 8
WAVE = 64


@dataclass(frozen=True)
class Kernel:
    name: str
    length: int  # instructions a warp
    strided: float  # the share of instructions that are such accesses
    scattered: float
    divergent: float  # the share that run with some lanes off


STREAMING = Kernel("saxpy", 18, 0.17, 0, 0)
DENSE = Kernel("stencil", 600, 0.06, 0, 0.1)
SPARSE = Kernel("spmv", 250, 0.08, 0.04, 0.3)


def header(kernel: Kernel, number: int, blocks: int) -> str:
    return (f"-kernel name = {kernel.name}\n-kernel id = {number}\n-grid dim = ({blocks},1,1)\n"
            f"-block dim = ({32 * WARPS},1,1)\n-shmem = 0\n-nregs = 32\n-binary version = 75\n-cuda stream id = 0\n"
            "-shmem base_addr = 0x00007f4d00000000\n-local mem base_addr = 0x00007f4d02000000\n"
            "-nvbit version = 1.7\n-accelsim tracer version = 5\n-enable lineinfo = 0\n\n"
            "#traces format = PC mask dest_num [reg_dests] opcode src_num [reg_srcs] mem_width [mem_addresses]\n\n")


def registers(draw: random.Random, count: int) -> str:
    return " ".join([str(count), *(f"R{draw.randrange(120)}" for _ in range(count))])


def warp_lines(kernel: Kernel, draw: random.Random) -> list[str]:
    """One way through the kernel's code. Each access has a %x for its first address."""
    code = random.Random(kernel.name)
    accesses = round(kernel.length * kernel.strided) * ["strided"] + round(kernel.length * kernel.scattered) * ["scattered"]
    kinds = accesses + (kernel.length - 1 - len(accesses)) * [""]
    code.shuffle(kinds)
    lines = []
    for place, kind in enumerate(kinds):
        mask = draw.getrandbits(32) | 1 if code.random() < kernel.divergent and kind != "strided" else 0xFFFFFFFF
        if kind == "strided":
            opcode, width, stride = code.choice([("LDG.E", 4, 4), ("STG.E", 4, 4), ("LDG.E.128.SYS", 16, 16), ("LDG.E.64", 8, 256)])
            rest = f"{registers(code, 1)} {opcode} {registers(code, 1)} {width} 1 0x%x {stride}"
        elif kind == "scattered":
            offsets = [4 * draw.randrange(1 << 15) for _ in range(mask.bit_count())]
            deltas = "".join(f" {after - before}" for before, after in pairwise(offsets))
            rest = f"{registers(code, 1)} LDG.E {registers(code, 1)} 4 2 0x%x{deltas}"
        else:
            rest = f"{registers(code, 1)} {code.choice(ARITHMETIC)} {registers(code, code.randrange(4))} 0"
        lines.append(f"{16 * place:04x} {mask:08x} {rest} 0 \n")
    return [*lines, f"{16 * len(kinds):04x} ffffffff 0 EXIT 0 0 0 \n"]


def grouped_blocks(kernel: Kernel, blocks: int, draw: random.Random) -> Iterator[str]:
    ways = ["".join(warp_lines(kernel, draw)) for _ in range(97)]
    accesses = ways[0].count("%x")
    for block in range(blocks):
        yield f"\n#BEGIN_TB\n\nthread block = {block},0,0\n"
        for warp in range(WARPS):
            first = HEAP + 128 * (block * WARPS + warp)
            yield f"\nwarp = {warp}\ninsts = {kernel.length}\n"
            yield draw.choice(ways) % tuple(range(first, first + (accesses << 22), 1 << 22))
        yield "\n#END_TB\n"


def raw_waves(kernel: Kernel, blocks: int, draw: random.Random) -> Iterator[str]:
    """The warps of a wave take turns at random. Waves differ in their blocks and addresses."""
    ways = [warp_lines(kernel, draw) for _ in range(97)]
    warps = [iter(draw.choice(ways)) for _ in range(WAVE * WARPS)]
    turns = list(range(len(warps))) * kernel.length
    draw.shuffle(turns)
    # A wave is a row of the grid, so that two replacements make the next.
    wave = "".join(f"{turn // WARPS} @ 0 {turn % WARPS} " + next(warps[turn]).replace("%x", f"7f#{draw.getrandbits(13) << 7:06x}")
                   for turn in turns)
    for number in range(blocks // WAVE):
        yield wave.replace("@", str(number)).replace("#", f"{number % 0x4000:04x}")


def write_trace(path: Path, kernel: Kernel, number: int, megabytes: float, raw: bool = False) -> None:
    draw = random.Random(number)
    block_bytes = WARPS * (len("".join(warp_lines(kernel, draw))) + raw * 11 * kernel.length)
    step = WAVE if raw else 1
    blocks = max(1, round(megabytes * 1e6 / block_bytes / step)) * step
    text = header(kernel, number, blocks)
    with path.open("w") as file:
        file.write(text.replace(f"({blocks},1,1)", f"({WAVE},{blocks // WAVE},1)", 1) if raw else text)
        file.writelines((raw_waves if raw else grouped_blocks)(kernel, blocks, draw))


def write_program(folder: Path, megabytes: int, launches: int = 12) -> None:
    """Launches of three kernels in turn, of that size in all."""
    folder.mkdir()
    names = [f"kernel-{number}.traceg" for number in range(1, launches + 1)]
    for index, name in enumerate(names):
        write_trace(folder / name, (STREAMING, DENSE, SPARSE)[index % 3], index + 1, megabytes / launches)
    (folder / "kernelslist.g").write_text("".join(f"{name}\n" for name in names))


def write_loops(folder: Path, megabytes: float, blocks: int = 16) -> None:
    """One launch of few blocks, whose warps each go round one long loop."""
    *body, _ = warp_lines(Kernel("gemm", 64, 0.08, 0, 0), random.Random(1))
    text = "".join(line for line in body if " BRA " not in line)
    lines, accesses = text.count("\n") + 1, text.count("%x")
    trips = round(megabytes * 1e6 / len(text) / blocks / WARPS)
    folder.mkdir()
    with (folder / "kernel-1.traceg").open("w") as file:
        file.write(header(DENSE, 1, blocks))
        for block in range(blocks):
            file.write(f"\n#BEGIN_TB\n\nthread block = {block},0,0\n")
            for warp in range(WARPS):
                file.write(f"\nwarp = {warp}\ninsts = {trips * lines + 1}\n")
                for trip in range(trips):
                    first = HEAP + 512 * ((block * WARPS + warp) * trips + trip)
                    file.write(text % tuple(range(first, first + (accesses << 28), 1 << 28)))
                    file.write(f"0400 {0xFFFFFFFF * (trip + 1 < trips):08x} 0 BRA 0 0 0 \n")
                file.write("0410 ffffffff 0 EXIT 0 0 0 \n")
            file.write("\n#END_TB\n")
    (folder / "kernelslist.g").write_text("kernel-1.traceg\n")


def compress_program(plain: Path, folder: Path) -> None:
    """At the level that the tracer uses."""
    folder.mkdir()
    names = (plain / "kernelslist.g").read_text().split()
    for name in names:
        with (folder / f"{name}.xz").open("wb") as file:
            subprocess.run(["xz", "-1", "-T0", "-c", plain / name], stdout=file, check=True)
    (folder / "kernelslist.g").write_text("".join(f"{name}.xz\n" for name in names))
