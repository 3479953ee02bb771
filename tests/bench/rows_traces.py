"""Profiling and slicing Accel-Sim traces."""

from collections.abc import Iterator
from pathlib import Path

import traces
from harness import TBPOINT, Bench, Line, megabytes, need, row, seconds, size_of, versus

PROGRAM_MEGABYTES = 480


def plain_program(bench: Bench) -> Path:
    return bench.input("plain", lambda path: traces.write_program(path, bench.scaled(PROGRAM_MEGABYTES)))


def packed_program(bench: Bench) -> Path:
    return bench.input("packed", lambda path: traces.compress_program(plain_program(bench), path))


def files_of(folder: Path) -> list[Path]:
    return sorted(folder.glob("kernel-*"))


def raw_trace(bench: Bench, size: int) -> Path:
    return bench.input(f"raw-{size}.trace", lambda path: traces.write_trace(path, traces.SPARSE, 1, bench.scaled(size), raw=True))


@row("plain")
def plain(bench: Bench) -> Iterator[Line]:
    folder, raw = plain_program(bench), raw_trace(bench, 200)
    for work, source, files in (("12 grouped traces", folder, files_of(folder)), ("one raw trace", raw, [raw])):
        ours, words = bench.race([TBPOINT, "info", source], [need("wc"), "-w", *files])
        yield versus(f"profiling {work}, {size_of(*files)}", ours, "`wc -w`", words, 0.3)


@row("xz")
def packed(bench: Bench) -> Iterator[Line]:
    folder, files = packed_program(bench), files_of(plain_program(bench))
    ours, unpacking, words = bench.race([TBPOINT, "info", folder], [need("xz"), "-dc", *files_of(folder)], [need("wc"), "-w", *files])
    allowed = unpacking.seconds + 0.3 * words.seconds
    yield Line(f"profiling 12 xz traces, {size_of(*files)} unpacked", seconds(ours.seconds),
               f"`xz -dc` plus 0.3 of `wc -w`: {seconds(allowed)}", ours.seconds / allowed, 1)


@row("raw-10gb", optional=True)
def huge(bench: Bench) -> Iterator[Line]:
    path = raw_trace(bench, 10_000)
    ours = bench.run([TBPOINT, "info", path])
    yield Line(f"memory for a raw trace of {size_of(path)}", f"{seconds(ours.seconds)}, {megabytes(ours.megabytes)}", "", ours.megabytes, 200, "MB")
