"""Profiling and slicing Accel-Sim traces."""

import json
from collections.abc import Iterator
from pathlib import Path

import traces
from harness import TBPOINT, Bench, Command, Line, growth, megabytes, need, row, seconds, size_of, versus

PROGRAM_MEGABYTES = 480
MODELLED_GPU = """-gpgpu_n_clusters 4
-gpgpu_n_cores_per_cluster 1
-gpgpu_shader_core_pipeline 1024:32
-gpgpu_shader_cta 16
-gpgpu_n_mem 2
-gpgpu_n_sub_partition_per_mchannel 2
-gpgpu_cache:dl2 S:64:128:16,L:B:m:L:P
"""


def plain_program(bench: Bench, size: int = PROGRAM_MEGABYTES) -> Path:
    return bench.input(f"plain-{size}", lambda path: traces.write_program(path, bench.scaled(size)))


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


def small_gpu(path: Path) -> None:
    """With two SMs, launches of this size have enough epochs to be cut."""
    preset = Path(__file__).parents[2] / "core/gpu/presets/rtx2060.ini"
    path.write_text(preset.read_text().replace("sms = 30", "sms = 2"))


def plan_for(bench: Bench, folder: Path, intra: str) -> Path:
    options = ["--method", "tbpoint", "--inter", "off", "--intra", intra, "--gpu", bench.input("small.ini", small_gpu)]
    profile = profile_of(bench, folder)
    return bench.input(f"{folder.name}-{intra}.json", lambda path: bench.run([TBPOINT, "plan", profile, *options, "-o", path]))


def profile_of(bench: Bench, folder: Path) -> Path:
    return bench.input(f"{folder.name}.tbp", lambda path: bench.run([TBPOINT, "import", folder, "-o", path]))


def exporting(bench: Bench, folder: Path, intra: str = "0.2") -> Command:
    return [TBPOINT, "export", plan_for(bench, folder, intra), "--profile", profile_of(bench, folder), "--to", "accel-sim", "-o", bench.output("jobs")]


@row("slicing")
def slicing(bench: Bench) -> Iterator[Line]:
    folder = packed_program(bench)
    names = (folder / "kernelslist.g").read_text().split()
    for intra in ("0.2", "off"):
        slices = json.loads(plan_for(bench, folder, intra).read_text())["slices"]
        chosen = sorted({folder / names[one["launch"]] for one in slices})
        ours, unpacking = bench.race(exporting(bench, folder, intra), [need("xz"), "-dc", *chosen])
        work = f"exporting {len(slices)} launches, {sum('blocks' in one for one in slices)} of them cut"
        yield versus(work, ours, "`xz -dc` of them", unpacking, 1.5)


def exporting_loops(bench: Bench, blocks: int, loops: str) -> Command:
    size = bench.scaled(PROGRAM_MEGABYTES) * blocks / 80
    folder = bench.input(f"loops-{blocks}", lambda path: traces.write_loops(path, size, blocks))
    planning = [TBPOINT, "plan", profile_of(bench, folder), "--gpu", "v100", "--budget", "20", "--loops", loops, "-o"]
    plan = bench.input(f"{folder.name}-{loops}.json", lambda path: bench.run([*planning, path]))
    return [TBPOINT, "export", plan, "--profile", profile_of(bench, folder), "--to", "accel-sim", "-o", bench.output("jobs")]


@row("loop-cuts")
def loop_cuts(bench: Bench) -> Iterator[Line]:
    ours, whole, less = bench.race(exporting_loops(bench, 80, "auto"), exporting_loops(bench, 80, "off"), exporting_loops(bench, 8, "auto"))
    yield versus("exporting a launch with its loops cut to a fifth", ours, "checking and linking it whole", whole, 1.5)
    yield Line("memory for that", megabytes(ours.megabytes), f"a tenth of the blocks: {megabytes(less.megabytes)}",
               ours.megabytes / less.megabytes, 1.5)


def modelling(bench: Bench, folder: Path) -> Command:
    """`simulate` on whole launches, which it only links, with a simulator that runs nothing and so fails."""
    config = bench.input("model.config", lambda path: path.write_text(MODELLED_GPU))
    profile = profile_of(bench, folder)
    planning = [TBPOINT, "plan", profile, "--gpu", config, "--method", "auto", "--intra", "off", "-o"]
    plan = bench.input(f"{folder.name}-whole.json", lambda path: bench.run([*planning, path]))
    run = bench.output("run")
    simulate = [TBPOINT, "simulate", plan, "--profile", profile, "-o", run, "--", "true", "-config", config]
    return ["sh", "-c", '"$@"; test -e "$0"', run / "cache-model.json", *simulate]


@row("cache-model")
def cache_model(bench: Bench) -> Iterator[Line]:
    whole, tenth = plain_program(bench), plain_program(bench, PROGRAM_MEGABYTES // 10)
    ours, words, less = bench.race(modelling(bench, whole), [need("wc"), "-w", *files_of(whole)], modelling(bench, tenth))
    yield versus(f"modelling the caches and priming, {size_of(*files_of(whole))}", ours, "`wc -w`", words, 2)
    yield Line("memory for that", megabytes(ours.megabytes), f"a tenth of it: {megabytes(less.megabytes)}",
               ours.megabytes / less.megabytes, 1.5)


@row("trace-growth")
def trace_growth(bench: Bench) -> Iterator[Line]:
    whole, tenth = plain_program(bench), plain_program(bench, PROGRAM_MEGABYTES // 10)
    raw = raw_trace(bench, 200)
    yield growth(bench, f"grouped traces, {size_of(*files_of(whole))}", [TBPOINT, "info", tenth], [TBPOINT, "info", whole])
    yield growth(bench, f"raw trace, {size_of(raw)}", [TBPOINT, "info", raw_trace(bench, 20)], [TBPOINT, "info", raw])
    yield growth(bench, "exporting the grouped traces", exporting(bench, tenth), exporting(bench, whole))


@row("raw-10gb", optional=True)
def huge(bench: Bench) -> Iterator[Line]:
    path = raw_trace(bench, 10_000)
    ours = bench.run([TBPOINT, "info", path])
    yield Line(f"memory for a raw trace of {size_of(path)}", f"{seconds(ours.seconds)}, {megabytes(ours.megabytes)}", "", ours.megabytes, 200, "MB")
