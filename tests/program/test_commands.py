"""The batch commands, as scripts see them."""

import csv
import io
import json
import os
import resource
import shutil
import struct
import subprocess
import sys
import zlib
from pathlib import Path
from unittest import SkipTest

from harness import SOURCE, TBPOINT, run_tests, shared, tbpoint

FIXTURES = SOURCE / "tests/fixtures"


def test_clusters_equal_scipys():
    expected = sorted(shared("data/blocks").glob("*/expected-clusters.csv"))
    assert expected
    for path in expected:
        assert tbpoint("clusters", path.parent, "--csv").stdout == path.read_text(), path


def scored(corpus, *options):
    command = [sys.executable, shared("tools/score"), "--tbpoint", TBPOINT, *options, shared("data") / corpus]
    return json.loads(subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()[-1])


def test_error_and_sample_beat_the_published_method():
    score = scored("blocks", "--method", "tbpoint")
    assert score["error_mean_pct"] <= score["baseline"]["error_mean_pct"], score
    assert score["sample_geomean_pct"] <= 1.8 * score["baseline"]["sample_geomean_pct"], score


def test_the_default_method_is_accurate_on_blocks_and_its_interval_holds():
    score = scored("blocks", "--equal-cost")
    assert score["error_geomean_pct"] <= 0.6 and score["error_worst_pct"] <= 2.5, score
    assert score["sample_geomean_pct"] <= 1.6 * score["baseline"]["sample_geomean_pct"], score
    assert score["covered_pct"] >= 90 and score["half_width_median_pct"] <= 4, score


def test_the_default_method_beats_stem_on_real_gpus_and_its_interval_holds():
    score = scored("launches", "--equal-cost", "--seeds", "3")
    assert score["error_geomean_pct"] <= 0.6 * score["baseline"]["error_geomean_pct"], score
    assert score["sample_geomean_pct"] <= 1.1 * score["baseline"]["sample_geomean_pct"], score
    assert score["covered_pct"] >= 90 and score["half_width_median_pct"] <= 4, score


def test_a_threshold_or_a_file_of_them_means_the_papers_method():
    Path("old.ini").write_text("inter = 0.2\n")
    for options, method in (([], "auto"), (["--error", 3], "auto"), (["--intra", 0.1], "tbpoint"),
                            (["--settings", "old.ini"], "tbpoint"), (["--inter", 1, "--method", "auto"], "auto")):
        tbpoint("plan", "demo", "-o", "plan.json", *options)
        assert json.loads(Path("plan.json").read_text())["settings"]["method"] == method, options
    assert "--method auto" in tbpoint("plan", "demo", "-o", "plan.json", "--inter", 1, "--error", 1, status=1).stderr


def test_the_true_error_shown_is_the_one_that_an_outside_replay_finds():
    blocks = shared("data/blocks")
    score = scored("blocks", "--method", "tbpoint", "--only", "spmv/turing4")
    said = tbpoint(blocks / "spmv", "--gpu", blocks / "turing4.config", "--method", "tbpoint",
                   "--truth", blocks / "spmv/turing4.launches.csv").stdout
    assert abs(abs(float(said.split("error ")[1].split("%")[0])) - score["error_mean_pct"]) < 0.02, (said, score)


def test_info_gives_totals_and_null_for_the_unknown():
    Path("t.csv").write_text("kernel,grid_x,grid_y,duration_ns\na,2,3,10\nb,4,,20\na,1,1,5\n")
    with open("t.csv") as piped:
        info = json.loads(tbpoint("info", "-", "--json", stdin=piped).stdout)
    expected = {"launches": 3, "kernels": 2, "blocks": 11, "duration_ns": 35, "thread_insts": None,
                "warp_insts": None, "mem_requests": None}
    assert {key: info[key] for key in expected} == expected


def test_a_source_and_its_import_give_the_same_plan():
    tbpoint("import", SOURCE / "tui/demo", "-o", "a.tbp")
    plans = []
    for source in (SOURCE / "tui/demo", "a.tbp", "a.tbp"):
        tbpoint("plan", source, "--gpu", "fermi", "-o", "plan.json")
        plans.append(Path("plan.json").read_text())
    assert plans[1] == plans[2]
    first, second = map(json.loads, plans[:2])
    assert second["profile"].pop("path") == "a.tbp"
    assert Path(first["profile"].pop("path")).samefile(SOURCE / "tui/demo")
    assert first == second


def test_a_generic_decoder_reads_a_profile():
    try:
        import cbor2
    except ImportError:
        raise SkipTest("Python's cbor2 is not installed")
    tbpoint("import", "demo", "-o", "demo.tbp")
    data = Path("demo.tbp").read_bytes()
    stream = io.BytesIO(data)
    assert list(cbor2.load(stream)) == ["tbpoint-profile", 2]
    chunks = []
    while stream.tell() < len(data):
        kind, size, crc = cbor2.load(stream)
        start = stream.tell()
        chunks.append((kind, cbor2.load(stream)))
        assert stream.tell() == start + size and zlib.crc32(kind.encode() + data[start : start + size]) == crc
    assert [kind for kind, _ in chunks] == ["about", "launches", *["blocks"] * 69, "index", "end"]
    forms = set()
    for _, (launch, count, _, warp_insts, *_) in chunks[2:71:17]:
        rows = csv.DictReader(io.StringIO(tbpoint("blocks", "demo", launch, "--csv").stdout))
        assert unpack(warp_insts, count) == [int(row["warp_insts"]) for row in rows]
        forms.add(1 if isinstance(warp_insts, int) else len(warp_insts))
    assert len(forms) > 1


def unpack(column, count):
    """As doc/formats.md describes it."""
    if isinstance(column, int):
        return [column] * count
    if len(column) == 2:
        least, typed = column
        return [least + each for each in struct.unpack(f"<{count}" + {64: "B", 69: "H", 70: "I", 71: "Q"}[typed.tag], typed.value)]
    if len(column) == 3:
        runs, values, lengths = column
        return [value for value, length in zip(unpack(values, runs), unpack(lengths, runs)) for _ in range(length)]
    least, step, bits, fields = column
    return [least + step * (int.from_bytes(fields, "little") >> bits * i & (1 << bits) - 1) for i in range(count)]


def test_a_profile_of_version_2_still_opens():
    profile = FIXTURES / "v2-profile.tbp.xz"
    assert json.loads(tbpoint("info", profile, "--json").stdout)["launches"] == 4100
    rows = list(csv.DictReader(io.StringIO(tbpoint("blocks", profile, 0, "--csv").stdout)))
    assert [int(row["thread_insts"]) for row in rows] == [3200] * 199 + [96]
    assert [int(row["warp_insts"]) for row in rows] == [100 + 4 * (block % 7) for block in range(200)]
    assert [int(row["mem_requests"]) for row in rows] == [9] * 200


def test_files_of_version_1_still_open():
    for name in ("profile", "plan", "settings", "results"):
        shutil.copy(next(FIXTURES.glob(f"v1-{name}.*")), name)
    assert json.loads(tbpoint("info", "profile", "--json").stdout)["warp_insts"] == 8 * 100 + 2 * 40 * 100 + 2 * 40
    # Launch 2 is pinned and has 10 epochs of 101 cycles; it stands for launch 1 too.
    answer = json.loads(tbpoint("project", "plan", "results", "--profile", "profile", "--json").stdout)
    assert answer["cycles"] == round(200 + 1010 * (4000 + 4080) / 4080)
    assert answer["cycles_low"] is None and answer["cycles_high"] is None
    tbpoint("plan", "profile", "--settings", "settings", "-o", "again")
    kept = [[(s["launch"], s.get("blocks")) for s in json.loads(Path(p).read_text())["slices"]] for p in ("plan", "again")]
    assert kept[0] == kept[1] == [(0, None), (2, [[0, 15], [36, 39]])]


def test_files_of_release_1_0_still_open():
    profile, plan, settings, results = (next(FIXTURES.glob(f"1.0.0-{name}.*")) for name in ("profile", "plan", "settings", "results"))
    # Two launches of 60 epochs, in which every block takes 100 cycles.
    answer = json.loads(tbpoint("project", plan, results, "--profile", profile, "--json").stdout)
    assert answer["cycles_low"] < answer["cycles"] == 12000 < answer["cycles_high"]
    assert len(tbpoint("blocks", profile, 1, "--csv").stdout.splitlines()) == 1 + 240
    tbpoint("plan", profile, "--settings", settings, "-o", "again")
    again, frozen = (json.loads(Path(path).read_text()) for path in ("again", plan))
    assert (again["settings"], again["gpu"]) == (frozen["settings"], frozen["gpu"])
    assert again["settings"]["budget"] == 15 and again["settings"]["overrides"] == ["pin = 1"]


def test_files_of_release_1_1_still_open():
    """Its plans of version 2 are in loop-runs.tar.xz, and its experiment in 1.1.0-experiment.tar.xz."""
    found = json.loads(tbpoint("info", FIXTURES / "1.1.0-spool", "--json").stdout)
    assert (found["launches"], found["blocks"]) == (7, 7)


def test_the_demo_of_two_designs_is_as_its_full_runs():
    assert "L2 was primed" in tbpoint("demo", "designs", env={**os.environ, "TMPDIR": "."}).stdout and not os.listdir()
    tbpoint("demo", "designs", "-o", "demo")
    assert "exists already" in tbpoint("demo", "designs", "-o", "demo", status=1).stderr
    base, variant = (sum(int(line.split(",")[1]) for line in Path(f"demo/{name}.launches.csv").read_text().split()[1:])
                     for name in ("base", "big-l2"))
    answer = json.loads(tbpoint("project", "demo/plan.json", "demo/base", "demo/big-l2", "--json").stdout)
    assert answer["cycles_low"] < base < answer["cycles_high"] and 1 < answer["speedup_low"] < base / variant < answer["speedup_high"]


def test_project_refuses_missing_results_and_another_profile():
    plan, results = FIXTURES / "v1-plan.json", FIXTURES / "v1-results.csv"
    Path("short.csv").write_text(results.read_text().replace("0,,0,200\n", ""))
    done = tbpoint("project", plan, "short.csv", status=1)
    assert "missing for 1 of 2 slices" in done.stderr and not done.stdout
    assert "not the profile" in tbpoint("project", plan, results, "--profile", "demo", status=1).stderr


def test_a_profilers_own_ids_are_not_taken_for_the_tracers():
    Path("t.csv").write_text("launch,kernel,grid_x,duration_ns\n0,a,3,10\n1,b,3,10\n")
    tbpoint("plan", "t.csv", "--kernel", "a", "-o", "plan.json")
    log = SOURCE / "tests/fuzz/seeds/log-mock"
    assert json.loads(tbpoint("project", "plan.json", log, "--any-gpu", "--json").stdout)["cycles"] == 1030


def test_wrong_usage_exits_2_and_bad_input_1():
    for arguments in ([], ["plan", "demo"], ["info"], ["info", "a", "b"], ["info", "demo", "--gpu", "x"],
                      ["plan", "demo", "-o"], ["clusters", "demo", "--inter", "-1"], ["pln", "demo"],
                      ["info", "demo", "--json", "--csv"], ["clusters", "demo", "--method", "magic"]):
        assert "--help" in tbpoint(*arguments, status=2).stderr
    for arguments in (["info", "absent"], ["clusters", "demo", "--gpu", "x"], ["clusters", "demo", "--kernel", "zz"],
                      ["clusters", "demo", "--launches", "69-"], ["regions", "demo", "69"], ["plan", "demo", "-o", "no/plan"]):
        assert tbpoint(*arguments, status=1).stderr.startswith("tbpoint: ")


def test_kernel_options_limit_the_plan_and_say_so():
    done = tbpoint("plan", "demo", "--kernel", "dfind*", "--exclude", "compmin", "--launches", "10-", "-o", "plan.json")
    plan = json.loads(Path("plan.json").read_text())
    assert len(plan["kernels"]) == 2 and min(s["launch"] for s in plan["slices"]) >= 10
    assert "are left out" in done.stderr
    assert "10 launches" in tbpoint("plan", "demo", "--exclude", "dfindelemin", "-o", "plan.json").stderr


def test_names_stay_text_in_every_output():
    Path("t.csv").write_bytes(b'kernel,duration_ns\n"=cmd|\x1b[2J\xe9",5\n')
    assert "\x1b" not in tbpoint("t.csv").stdout
    assert "\n'=cmd|?[2Jé," in tbpoint("kernels", "t.csv", "--csv").stdout
    assert json.loads(tbpoint("kernels", "t.csv", "--json").stdout)["kernels"][0]["kernel"] == "=cmd|\x1b[2Jé"


def test_a_failed_write_keeps_the_old_file():
    Path("plan.json").write_text("old")
    tbpoint("plan", "demo", "-o", "plan.json", status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)))
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("plan.json", "old")]


def test_the_manual_covers_every_command_option_and_key():
    manual = (SOURCE / "doc/tbpoint.1").read_text().replace("\\-", "-")
    commands = [line.split()[0] for line in tbpoint("--help").stdout.splitlines() if line.startswith("  ")]
    assert "plan" in commands
    for command in commands:
        assert f"\n.B {command}" in manual or f"\n.BI \"{command} " in manual, command
        for word in tbpoint(command, "--help").stdout.split("example:")[0].split():
            assert not word.startswith("--") or word.rstrip(",") in manual, word
    page = (SOURCE / "doc/browser.md").read_text()
    for row in json.loads(tbpoint("keys", "--json").stdout)["keys"]:
        assert f"| `{row['keys']}` | `{row['action']}` | {row['help']} |" in page, row


run_tests(globals())
