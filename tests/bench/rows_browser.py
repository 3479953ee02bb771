"""Opening, tuning and finding the phases of a profile of a million launches and a hundred million blocks."""

import fcntl
import json
import os
import pty
import select
import struct
import subprocess
import termios
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import tables
from harness import TBPOINT, Bench, Cost, Line, megabytes, need, row, seconds, size_of, versus

LAUNCHES = 1_000_000
REST_MS = 250


class Frame(NamedTuple):
    first: float
    finished: float


def private_home(bench: Bench) -> dict[str, str]:
    return {"PATH": os.environ["PATH"], "HOME": str(bench.output("home")), "TERM": "xterm", "LANG": "C.UTF-8"}


def first_screen(bench: Bench, profile: Path) -> float:
    """From the start of the process until a terminal has been sent the kernels' table."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("4H", 50, 160, 0, 0))
    start, shown = time.perf_counter(), b""
    with subprocess.Popen([TBPOINT, profile], stdin=theirs, stdout=theirs, stderr=theirs, env=private_home(bench)) as child:
        while b"kernel_01" not in shown and child.poll() is None:
            if select.select([ours], [], [], 1)[0]:
                shown += os.read(ours, 1 << 16)
        taken = time.perf_counter() - start
        child.kill()
    os.close(ours)
    os.close(theirs)
    if b"kernel_01" not in shown:
        raise RuntimeError(f"the browser ended early: {shown!r}")
    return taken


@row("open")
def opening(bench: Bench) -> Iterator[Line]:
    launches = bench.scaled(LAUNCHES)
    small, large = (tables.large_profile(bench, size) for size in (max(launches // 100, 100), launches))
    blocks = json.loads(subprocess.check_output([TBPOINT, "info", large, "--json"]))["blocks"]
    hundredth, whole = (min(first_screen(bench, profile) for _ in range(bench.repeats)) for profile in (small, large))
    work = f"first screen of {launches:,} launches and {blocks:,} blocks"
    yield Line(work, seconds(whole), f"a hundredth of it: {seconds(hundredth)}", whole / hundredth, 2)
    yield Line("its size on disk", size_of(large), "", large.stat().st_size / blocks, 4, "bytes a block")


def slider_keys(rest_ms: int) -> list[tuple[str, int, str]]:
    """In each view, each threshold goes up, below its start, and back: (key, rest, what it is)."""
    keys = []
    for view in "12345":
        keys += [(view, REST_MS, ""), ("t", REST_MS, "")]
        for _ in range(3):
            keys += [(step, rest_ms, f"step {rest_ms}") for step in ["Right"] * 2 + ["Left"] * 4 + ["Right"] * 2]
            keys.append(("Down", REST_MS, ""))
        keys.append(("Enter", REST_MS, "keep"))
    return keys


def dial_keys(rest_ms: int) -> list[tuple[str, int, str]]:
    """Along the curve and back, for all kernels and then for one."""
    keys = [("1", REST_MS, "")]
    for start in "dD":
        keys.append((start, REST_MS, "curve"))
        keys += [(step, rest_ms, f"step {rest_ms}") for step in ["Home"] + ["Right"] * 8 + ["Left"] * 4 + ["n", "N"]]
        keys.append(("Enter", REST_MS, "keep"))
    return keys


def table_keys() -> list[tuple[str, int, str]]:
    """Sorts the launches by kernel and by a number, and types a filter."""
    return [(key, 0, "table") for key in "2 s Down Enter s End Enter / l _ 0 7 Enter End Esc".split()]


def percentile_99(times: list[float]) -> float:
    return sorted(times)[-(-99 * len(times) // 100) - 1]


def browse(bench: Bench, profile: Path, script: list[tuple[str, int, str]]) -> tuple[list[Frame], Cost]:
    """The opening's frames come before those of the keys."""
    done = subprocess.run(
        [need("time"), "-f", "%e %U %M", tables.PROGRAMS / "press_keys", profile],
        input="".join(f"{key} {rest}\n" for key, rest, _ in script),
        capture_output=True, text=True, check=True, env=private_home(bench),
    )  # fmt: skip
    elapsed, cpu, kibibytes = map(float, done.stderr.split()[-3:])
    return [Frame(*map(float, line.split())) for line in done.stdout.splitlines()], Cost(elapsed, cpu, kibibytes * 1024 / 1e6)


@row("keys")
def keys(bench: Bench) -> Iterator[Line]:
    profile = tables.large_profile(bench, bench.scaled(LAUNCHES))
    script = [*dial_keys(REST_MS), *dial_keys(0), *slider_keys(REST_MS), *slider_keys(0), *table_keys()]
    (opened, *frames), cost = browse(bench, profile, script)
    paced, hurried, curves, kept, arranged = (
        [frame.finished for frame, (_, _, kind) in zip(frames, script, strict=True) if kind == wanted]
        for wanted in (f"step {REST_MS}", "step 0", "curve", "keep", "table")
    )
    slowest = percentile_99(paced + hurried)
    work = f"a tuning key to its finished frame; 99th percentile of {len(paced + hurried)}"
    beside = f"the longest wait for the dial's curve: {seconds(max(curves))}; for the plan after Enter: {seconds(max(kept))}"
    yield Line(work, seconds(slowest), beside, 1e3 * slowest, 100, "ms")
    slowest = percentile_99([frame.first for frame in frames])
    beside = f"the longest sort or filter: {seconds(max(arranged))}"
    yield Line(f"any key to its first frame; 99th percentile of {len(frames)}", seconds(slowest), beside, 1e3 * slowest, 50, "ms")
    peak = cost.megabytes
    yield Line("memory while browsing", megabytes(peak), f"the first plan came after {seconds(opened.finished)}", peak, 500, "MB")


@row("phases")
def phases(bench: Bench) -> Iterator[Line]:
    launches = bench.scaled(LAUNCHES)
    table = tables.training_table(bench, launches)
    profile = bench.input("training.tbp", lambda path: bench.run([TBPOINT, "import", table, "-o", path]))
    importing, finding = bench.race([TBPOINT, "import", table, "-o", bench.output("p.tbp")], [TBPOINT, "phases", profile])
    yield versus(f"`phases` of {launches:,} launches, in steps that differ", finding, "importing them", importing, 2)
