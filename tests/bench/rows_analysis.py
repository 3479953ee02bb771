"""Clustering beside its peers, and how tables, methods and projections grow with their input."""

import csv
import importlib.util
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import tables
from harness import TBPOINT, Bench, Command, Cost, Line, Unavailable, growth, megabytes, row, seconds, versus


def clustering(table: Path, *options: object) -> Command:
    return [TBPOINT, "clusters", table, "--csv", *options]


def against_library(bench: Bench, library: str, name: str, limit: float) -> Iterator[Line]:
    if not all(map(importlib.util.find_spec, ("scipy", library))):
        raise Unavailable(f"{name} is not installed")
    count = bench.scaled(20_000)
    table, printed = tables.launch_table(bench, tables.cloud, count), bench.folder / "printed"
    peer = bench.run([sys.executable, Path(__file__).with_name("peer_linkage.py"), library, table], printed)
    expected = printed.read_text().split()
    ours = min((bench.run(clustering(table), printed) for _ in range(bench.repeats)), key=lambda cost: cost.seconds)
    found = [launch["cluster"] for launch in csv.DictReader(printed.read_text().splitlines())]
    yield versus(f"complete linkage of {count:,} launches, from CSV to clusters", ours, name, peer, limit)
    yield Line("its memory", megabytes(ours.megabytes), f"{name}: {megabytes(peer.megabytes)}", ours.megabytes / peer.megabytes, 0.05)
    differing = sum(a != b for a, b in zip(found, expected, strict=True))
    yield Line("launches in another cluster", f"{len(set(found)):,} clusters", f"{name}: {len(set(expected)):,}", differing, 0, "launches")


@row("scipy")
def scipy(bench: Bench) -> Iterator[Line]:
    return against_library(bench, "scipy", "SciPy", 0.02)


@row("fastcluster")
def fastcluster(bench: Bench) -> Iterator[Line]:
    return against_library(bench, "fastcluster", "fastcluster", 1)


@row("million")
def million(bench: Bench) -> Iterator[Line]:
    count = bench.scaled(100_000)
    small, large = (tables.launch_table(bench, tables.cloud, size) for size in (count, 10 * count))
    tenth, whole = bench.race(clustering(small), clustering(large), repeats=min(bench.repeats, 2))
    yield versus(f"complete linkage of {10 * count:,} launches", whole, "a tenth of it", tenth, 15)
    yield Line("its memory", megabytes(whole.megabytes), f"a tenth of it: {megabytes(tenth.megabytes)}", whole.megabytes, 1000, "MB")
    outputs = set()
    for threads in (1, 2, 7):
        bench.run(clustering(small, "--threads", threads), bench.folder / "printed")
        outputs.add((bench.folder / "printed").read_bytes())
    yield Line(f"{count:,} launches on 1, 2 and 7 threads", "", "", len(outputs), 1, "output")


@row("shapes")
def shapes(bench: Bench) -> Iterator[Line]:
    count = bench.scaled(27_000)
    for shape, words in (
        (tables.equal, "all equal"),
        (tables.repeats, "each repeated 100 times"),
        (tables.line, "on a line"),
        (tables.blob, "in one dense blob"),
        (tables.lattice, "on a lattice"),
    ):
        small, large = (clustering(tables.launch_table(bench, shape, size)) for size in (count, 10 * count))
        yield growth(bench, f"clustering {10 * count:,} launches, {words}", small, large, 15)


def in_time_and_memory(work: str, tenth: Cost, whole: Cost) -> Line:
    """The larger of the two ratios."""
    ours, peer = (f"{seconds(cost.seconds)}, {megabytes(cost.megabytes)}" for cost in (whole, tenth))
    return Line(work, ours, f"a tenth of it: {peer}", max(whole.seconds / tenth.seconds, whole.megabytes / tenth.megabytes), 12)


@row("tables")
def importing_tables(bench: Bench) -> Iterator[Line]:
    launches, thousands = bench.scaled(100_000), bench.scaled(300)
    for work, sources in (
        (f"{10 * launches:,} launches", [tables.launch_table(bench, tables.cloud, launches * times) for times in (1, 10)]),
        (f"{10_000 * thousands:,} blocks", [tables.block_table(bench, thousands * times) for times in (1, 10)]),
    ):
        costs = bench.race(*([TBPOINT, "import", source, "-o", bench.output("table.tbp")] for source in sources))
        yield in_time_and_memory(f"importing a table of {work}", *costs)


def method_names() -> list[str]:
    refusal = subprocess.run([TBPOINT, "plan", "demo", "--method", "?", "-o", "/dev/null"], capture_output=True, text=True, check=False)
    return refusal.stderr.partition("choose from:")[2].splitlines()[0].replace(",", " ").split()


def sized_profiles(bench: Bench) -> list[Path]:
    return [tables.large_profile(bench, bench.scaled(20_000) * times) for times in (1, 10)]


@row("methods")
def methods(bench: Bench) -> Iterator[Line]:
    for method in method_names():
        plans = ([TBPOINT, "plan", profile, "--method", method, "-o", bench.output("plan.json")] for profile in sized_profiles(bench))
        costs = bench.race(*plans, repeats=min(bench.repeats, 2))
        yield in_time_and_memory(f"`plan --method {method}`, {10 * bench.scaled(20_000):,} launches", *costs)


def write_results(plan: Path, results: Path) -> int:
    """As if every epoch took 1,000 cycles. Gives the number of slices."""
    slices = json.loads(plan.read_text())["slices"]
    with open(results, "w") as table:
        table.write("slice,block,start_cycle,end_cycle\n")
        for index, part in enumerate(slices):
            blocks = [block for first, last in part.get("blocks", []) for block in range(first, last + 1)]
            starts = [1000 * (place // part["epoch_blocks"]) for place in range(len(blocks))]
            table.write(f"{index},,0,{max(starts, default=0) + 1000}\n")
            table.writelines(f"{index},{block},{start},{start + 1000}\n" for block, start in zip(blocks, starts))
    return len(slices)


@row("project")
def project(bench: Bench) -> Iterator[Line]:
    """With no launch standing for another, ten times the launches are ten times the results."""
    commands, slices = [], 0
    for launches in (bench.scaled(10_000), 10 * bench.scaled(10_000)):
        plan, results = (bench.folder / f"{launches}.{suffix}" for suffix in ("json", "csv"))
        bench.run([TBPOINT, "plan", tables.large_profile(bench, launches), "--method", "tbpoint", "--inter", "off", "-o", plan])
        slices = write_results(plan, results)
        commands.append([TBPOINT, "project", plan, results])
    yield in_time_and_memory(f"`project`, {slices:,} slices", *bench.race(*commands, repeats=min(bench.repeats, 2)))
