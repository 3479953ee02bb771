"""Every way in which the real ncu and nsys print a report gives the same launches, or a refusal that helps.

NSIGHT names a conda prefix with conda-forge's nsight-compute. No GPU is needed.
"""

import csv
import os
import shutil
import subprocess
from itertools import product
from pathlib import Path
from unittest import SkipTest

from harness import run_tests, shared, tbpoint

EXACT = ("blocks", "regs", "warp_insts", "thread_insts", "mem_requests")


def installed(pattern):
    found = sorted(Path(os.environ.get("NSIGHT", "/nonexistent")).glob(pattern))
    if not found:
        raise SkipTest("set NSIGHT to a conda prefix with nsight-compute")
    return found


def launches(path, **options):
    done = tbpoint("launches", path, "--csv", **options)
    assert "cut off" not in done.stderr, done.stderr
    return list(csv.DictReader(done.stdout.splitlines()))


def ncu(report, *options):
    with open("report.out", "w") as output:
        subprocess.run([installed("bin/ncu")[0], "--import", report, *options], stdout=output, check=True)
    return "report.out"


def reports():
    return installed("nsight-compute*/extras/samples/*/*.ncu-rep")[::2]


def assert_alike(found, wanted, variant, duration_share=0.0, smem_bytes=0):
    """Printing may round a duration or a size, and a page may lack a count; none may differ."""
    assert len(found) == len(wanted), variant
    for ours, theirs in zip(found, wanted, strict=True):
        assert ours["blocks"] == theirs["blocks"], variant
        assert all(ours.get(key) in (theirs[key], "", None) for key in EXACT), variant
        assert abs(int(ours["smem"] or theirs["smem"]) - int(theirs["smem"])) <= smem_bytes, variant
        assert abs(int(ours["duration_ns"]) / int(theirs["duration_ns"]) - 1) <= duration_share, variant


def test_ncu_pages_in_every_style():
    styles = [
        [],
        ["--print-fp"],
        ["--print-kernel-base", "mangled"],
        ["--print-kernel-base", "function"],
        ["--print-metric-instances", "values"],
        ["--print-metric-instances", "details"],
        ["--print-metric-attribution"],
        ["--print-nvtx-rename", "kernel"],
    ]
    details = [
        ["--print-rule-details"],
        *(
            ["--print-details", part, "--print-metric-name", name]
            for part, name in product(("header", "all"), ("label", "name", "label-name"))
        ),
    ]
    for report in reports():
        wanted = launches(ncu(report, "--page", "raw", "--csv"))
        for page, form, units in product(("raw", "details"), ([], ["--csv"]), ("auto", "base")):
            for style in styles + details * (page == "details"):
                variant = ["--page", page, *form, "--print-units", units, *style]
                found = launches(ncu(report, *variant))
                assert_alike(found, wanted, variant, duration_share=0.005)
                assert found[0]["warp_insts"] or (page == "details" and "all" not in style), variant


def test_ncu_pages_without_launches_are_refused_with_the_right_command():
    for variant, form in product(
        (["--page", "source"], ["--page", "session"], ["--print-summary", "per-kernel"]), ([], ["--csv"])
    ):
        assert "--page raw" in tbpoint("info", ncu(reports()[0], *variant, *form), status=1).stderr, variant


def test_binary_reports_find_their_tool_in_a_conda_prefix():
    report = reports()[0]
    wanted = launches(ncu(report, "--page", "raw", "--csv", "--print-units", "base"))
    ncu(report, "--export", "packed.ncu-repz")
    environment = {**os.environ, "PATH": "/usr/bin:/bin", "CONDA_PREFIX": os.environ["NSIGHT"]}
    for path in (report, "packed.ncu-repz"):
        assert launches(path, env=environment) == wanted


def nsys_stats(*options):
    command = [installed("nsight-compute*/host/target-linux-*/nsys")[0], "stats", *options, "run.sqlite"]
    with open("report.out", "w") as output:
        subprocess.run(command, stdout=output, check=True)
    return "report.out"


def copy_database():
    """nsys writes beside it."""
    shutil.copyfile(shared("data/profiles/nsys-sqlite/v2025-power-iteration.sqlite"), "run.sqlite")


def test_nsys_reports_in_every_format():
    copy_database()
    wanted = launches("run.sqlite")
    forms = ["column", "table", "csv", "tsv", "json", "column:colmax=0:nofmt", "csv:mem=B", "table:mem=KiB"]
    variants = [
        ["--report", report + naming, "--format", form]
        for report, naming, form in product(
            ("cuda_gpu_trace", "cuda_kern_exec_trace"), ("", ":base", ":mangled", ":nvtx-name"), forms
        )
    ]
    variants += [["--report", "cuda_gpu_trace", "--format", form, "--timeunit", "usec"] for form in forms]
    variants += [["--report", "cuda_api_sum,cuda_gpu_trace,cuda_gpu_kern_sum", "--format", form] for form in forms]
    for variant in variants:
        assert_alike(
            launches(nsys_stats(*variant)), wanted, variant, smem_bytes=1000
        )  # two sizes, in MB to three places


def test_nsys_reports_without_launches_are_refused_with_the_right_command():
    copy_database()
    variants = [
        ("cuda_gpu_trace", "hdoc"),
        ("cuda_gpu_trace", "htable"),
        ("cuda_gpu_trace", "csv:nohdr"),
        *product(("cuda_gpu_kern_sum", "cuda_gpu_sum", "cuda_kern_exec_sum"), ("column", "csv", "json")),
    ]
    for report, form in variants:
        said = tbpoint("info", nsys_stats("--report", report, "--format", form), status=1).stderr
        assert "nsys " in said, (report, form, said)


run_tests(globals())
