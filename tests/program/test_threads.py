"""The whole way from traces to jobs gives the same bytes on any number of threads."""

import os
import random
import shutil
import subprocess
import sys
from pathlib import Path
from unittest import SkipTest

from harness import SOURCE, run_tests, tbpoint

sys.path.append(str(SOURCE / "tests/bench"))
import traces


def test_import_plan_and_export():
    traces.write_program(Path("in"), 1, launches=1)
    tiny = traces.Kernel("tiny", 6, 0.2, 0.2, 0.5)
    for number in range(2, 6):
        traces.write_trace(Path(f"in/kernel-{number}.traceg"), traces.Kernel(f"k{number}", 4 + number, 0.2, 0.2, 0.5), number, 0.1)
    traces.write_trace(Path("in/kernel-6.trace"), tiny, 6, 0.5, raw=True)
    Path("in/kernelslist.g").write_text("".join(f"{path.name}\n" for path in sorted(Path("in").glob("kernel-*"))))
    preset = (SOURCE / "core/gpu/presets/rtx2060.ini").read_text()
    Path("gpu.ini").write_text(preset.replace("sms = 30", "sms = 1"))
    results = []
    for threads in (1, 5):
        Path("out").mkdir()
        tbpoint("import", "in", "-o", "out/app.tbp", "--threads", threads)
        tbpoint("plan", "out/app.tbp", "--gpu", "gpu.ini", "-o", "out/plan.json", "--threads", threads)
        tbpoint("export", "out/plan.json", "--to", "accel-sim", "-o", "out/jobs", "--threads", threads)
        results.append({path: path.read_bytes() for path in Path("out").rglob("*") if path.is_file()})
        shutil.rmtree("out")
    assert results[0] == results[1]
    assert b'"blocks": [' in results[0][Path("out/plan.json")] and len(results[0]) > 8


def test_clustering_one_large_kernel_and_many_small_ones():
    draw = random.Random(1)
    rows = (f"k{max(0, draw.randrange(-60, 40))},{draw.randrange(99)},{draw.randrange(99)}\n" for _ in range(2500))
    Path("t.csv").write_text("kernel,warp_insts,mem_requests\n" + "".join(rows))
    one, several = (tbpoint("clusters", "t.csv", "--json", "--threads", threads).stdout for threads in (1, 3))
    assert one == several and one.count('"representative"') > 2500


def test_an_xz_file_of_many_blocks():
    if not shutil.which("xz"):
        raise SkipTest("xz is not installed")
    noise = random.Random(1).randbytes(1 << 20).hex()
    traces.write_trace(Path("t"), traces.STREAMING, 1, 0.5)
    with open("t", "a") as file:
        file.writelines(f"#{noise[at : at + 4096]}\n" for at in range(0, len(noise), 4096))
    subprocess.run(["xz", "-0", "-T2", "--block-size=300k", "--keep", "t"], check=True)
    assert tbpoint("info", "t.xz", "--json", "--threads", 4).stdout == tbpoint("info", "t", "--json", "--threads", 1).stdout
    os.truncate("t.xz", os.path.getsize("t.xz") - 2000)
    assert "cut off" in tbpoint("info", "t.xz", "--threads", 4, status=1).stderr


def test_the_cache_lies_in_the_home_folder():
    Path("big.csv").write_text("kernel,duration_ns\n" + f"{'k' * 5000},5\n" * 1000)
    first = tbpoint("info", "big.csv")
    assert len(list(Path(".cache/tbpoint/imports").iterdir())) == 1
    second = tbpoint("info", "big.csv")
    assert (second.stdout, second.stderr) == (first.stdout, first.stderr)


run_tests(globals())
