"""Importing profilers' exports, for the first time and from the cache."""

import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import profilers
from harness import TBPOINT, Bench, Line, growth, megabytes, need, row, size_of, versus


def kineto_trace(bench: Bench, size: int) -> Path:
    return bench.input(f"kineto-{size}.json", lambda path: profilers.write_kineto(path, bench.scaled(size)))


def export(bench: Bench, write: Callable[[Path, int], None], count: int) -> Path:
    return bench.input(f"{write.__name__}-{count}", lambda path: write(path, bench.scaled(count)))


@row("kineto")
def kineto(bench: Bench) -> Iterator[Line]:
    path = kineto_trace(bench, 1000)
    (ours,) = bench.race([TBPOINT, "info", path])
    python = bench.run([sys.executable, "-c", "import json, os, sys; kept = json.load(open(sys.argv[1])); os._exit(0)", path])
    yield versus(f"a Kineto trace of {size_of(path)}", ours, "`json.load`", python, 0.25)
    yield Line("its memory", megabytes(ours.megabytes), f"`json.load`: {megabytes(python.megabytes)}", ours.megabytes / python.megabytes, 0.1)
    with tempfile.TemporaryDirectory(dir=bench.folder) as cache:
        first, second = (bench.run([TBPOINT, "info", path], XDG_CACHE_HOME=cache) for _ in range(2))
    yield versus("opening it again, from the cache", second, "the first time", first, 0.2)


@row("nsys")
def nsys(bench: Bench) -> Iterator[Line]:
    path = export(bench, profilers.write_nsys, 1_000_000)
    ours, printing = bench.race([TBPOINT, "info", path], [need("sqlite3"), "-readonly", path, profilers.NSYS_ROWS])
    yield versus(f"an Nsight Systems database of {bench.scaled(1_000_000):,} launches", ours, "`sqlite3` printing them", printing, 1)


@row("import-growth")
def import_growth(bench: Bench) -> Iterator[Line]:
    for work, make, size in (
        ("Kineto trace", partial(kineto_trace, bench), 1000),
        ("Nsight Systems database", partial(export, bench, profilers.write_nsys), 1_000_000),
        ("rocprof CSV", partial(export, bench, profilers.write_rocprof), 400_000),
        ("Nsight Compute CSV", partial(export, bench, profilers.write_ncu_csv), 100_000),
        ("Nsight Compute text", partial(export, bench, profilers.write_ncu_text), 100_000),
    ):
        yield growth(bench, f"{work}, {size_of(make(size))}", [TBPOINT, "info", make(size // 10)], [TBPOINT, "info", make(size)])
