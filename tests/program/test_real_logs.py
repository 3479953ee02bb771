"""The cache model and the estimator, against what the real Accel-Sim printed.

The fixture holds `simulate` folders that unseen.py made on turing4, without their traces. The truth
is in full-runs.csv. If the model comes to write other primers, record the folders again.
"""

import csv
import json
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from harness import SOURCE, run_tests, tbpoint

VARIANTS = {"at-1": "big-l2", "stencil-1": "slow-dram", "scatter-1": "fifo"}
COUNTERS = ("l2_accesses", "l2_misses", "dram_reads", "dram_writes")


def unpack(program):
    with tarfile.open(SOURCE / "tests/fixtures/accel-sim-runs.tar.xz") as archive:
        archive.extractall()
    return Path(program, "recorded")


def truth(program, design):
    rows = csv.DictReader((SOURCE / "tests/simulators/full-runs.csv").read_text().splitlines())
    row = next(row for row in rows if (row["gpu"], row["program"], row["design"]) == ("turing4", program, design))
    return {name: int(row[name]) for name in ("cycles", *COUNTERS)}


def project(folder, *words):
    done = tbpoint("project", folder / "plan.json", *words, "--json")
    answer = json.loads(done.stdout)
    rows = {row["counter"]: (row["low"], row["projected"], row["high"]) for row in answer["counters"]}
    rows["cycles"] = answer["cycles_low"], answer["cycles"], answer["cycles_high"]
    return answer, rows, done.stderr


def assert_close(runs):
    """For (program, design, results): every estimate is within 3%, and nine intervals in ten hold."""
    held = []
    for program, design, run in runs:
        rows, true = project(Path(program, "recorded"), run)[1], truth(program, design)
        for name, count in true.items():
            low, value, high = rows[name]
            held.append(low <= count <= high)
            assert abs(value - count) <= 0.03 * max(count, true["l2_accesses"] / 100), (program, design, name, value)
    assert len(held) == 20 and sum(held) >= 18, held


def edit_model(run, **changes):
    path = run / "cache-model.json"
    model = json.loads(path.read_text()) | changes
    for piece in model["slices"]:
        piece["unknown_l2"] = 0.0
    path.write_text(json.dumps(model))


def test_stored_folders_give_cycles_traffic_and_speed_ups():
    runs = []
    for program in ("at-1", "stencil-1"):
        folder, variant = unpack(program), VARIANTS[program]
        runs += [(program, design, folder / design) for design in ("base", variant)]
        pair, _, said = project(folder, folder / "base", folder / variant)
        speedup = truth(program, "base")["cycles"] / truth(program, variant)["cycles"]
        assert pair["speedup_low"] <= speedup <= pair["speedup_high"] and abs(pair["speedup"] / speedup - 1) < 0.02
        assert "warning" not in said
    assert_close(runs)


def test_todays_model_writes_the_same_primers_and_is_as_close():
    replay = Path("replay").resolve()
    replay.write_text('#!/bin/sh\ncat "$1/${PWD##*/}/sim.log"\n')
    replay.chmod(0o755)
    runs = []
    for program in ("at-1", "stencil-1"):
        folder = unpack(program)
        subprocess.run([sys.executable, "-B", SOURCE / "tests/simulators/synthetic.py", *program.split("-"), "256",
                        Path(program, "traces")], check=True)
        for design in ("base", VARIANTS[program]):
            run = Path(program, design)
            tbpoint("simulate", folder / "plan.json", "-o", run, "--", replay, folder / design,
                    "-config", folder / design / "simulator-options.txt")
            assert list(run.glob("job-*/kernel-primer.traceg"))
            runs.append((program, design, run))
    assert_close(runs)


def test_a_policy_that_the_model_lacks_widens_the_intervals():
    folder = unpack("scatter-1")
    true = truth("scatter-1", "fifo")
    _, named, said = project(folder, folder / "fifo")
    assert "does not replace by LRU" in said

    # As if the simulator's source had been changed, and no option told of it.
    edit_model(folder / "fifo", lru=True)
    _, hidden, said = project(folder, folder / "fifo")
    assert "the slices differ from the cache model" in said

    usual = project(folder, folder / "base")[1]
    for name in ("l2_misses", "dram_writes"):
        widths = [(rows[name][2] - rows[name][0]) / rows[name][1] for rows in (usual, hidden, named)]
        assert 3 * widths[0] < widths[1] < widths[2]
    assert all(rows[name][0] <= count <= rows[name][2] for rows in (named, hidden) for name, count in true.items())


def test_misses_that_one_more_way_would_spare_widen_the_intervals():
    folder = unpack("at-1")
    path = folder / "base/cache-model.json"
    model, narrow = json.loads(path.read_text()), project(folder, folder / "base")[1]
    assert all(piece["narrow_misses"] > piece["narrow_reads"] == 0 for piece in model["slices"])
    for piece in model["slices"]:
        piece["narrow_misses"] = 0
    path.write_text(json.dumps(model))

    plain = project(folder, folder / "base")[1]
    assert narrow["dram_writes"][2] > plain["dram_writes"][2] and narrow["dram_writes"][1] == plain["dram_writes"][1]
    assert narrow["dram_reads"] == plain["dram_reads"]


def test_a_statistic_is_projected_like_the_counter_that_it_equals():
    folder = unpack("at-1")
    answer, rows, _ = project(folder, folder / "base", "--stat", r"missed=L2_total_cache_misses = (\d+)",
                              "--launch-stat", "issued=^gpu_sim_insn =")
    assert rows["missed"] == rows["l2_misses"]
    assert abs(rows["issued"][1] / answer["thread_insts"] - 1) < 0.001

    plan, run = folder / "plan.json", folder / "base"
    assert "--stat" in tbpoint("project", plan, run, "--stat", "open=(", status=2).stderr
    assert "absent" in tbpoint("project", plan, run, "--stat", "absent=no such line", status=1).stderr


def test_a_statistic_may_be_absent_while_it_is_zero_but_is_never_surely_zero():
    folder = unpack("at-1")
    for log in sorted(folder.glob("base/job-*/sim.log"))[:1]:
        log.write_text(log.read_text().replace("\ngpu_sim_cycle =", "\nrare = 7\nnever = 0\ngpu_sim_cycle ="))
    rows = project(folder, folder / "base", "--launch-stat", "rare=^rare", "--launch-stat", "never=^never")[1]
    assert rows["rare"][1] >= 7 and rows["never"] == (0, 0, None)
    refused = tbpoint("project", folder / "plan.json", folder / "base", "--stat", "cycles=x", status=2)
    assert "another name" in refused.stderr


def test_primed_logs_without_their_model_say_so_and_still_hold():
    folder = unpack("scatter-1")
    (folder / "base/cache-model.json").unlink()
    _, rows, said = project(folder, folder / "base")
    assert "cache-model.json" in said
    assert all(rows[name][0] <= count <= rows[name][2] for name, count in truth("scatter-1", "base").items())


def test_three_configurations_are_each_compared_with_the_first():
    folder = unpack("at-1")
    shutil.copytree(folder / "big-l2", "third")
    for log in Path("third").glob("job-*/sim.log"):
        log.write_text(log.read_text().replace("\n-keep  ", "\n-third 1 # an option\n-keep  "))
    answer = project(folder, folder / "base", folder / "big-l2", "third")[0]
    assert [row["speedup"] for row in answer["variants"]] == [answer["speedup"]] * 2

    ratio = next(row for row in answer["comparisons"] if row["metric"] == "l2_misses")
    true = truth("at-1", "big-l2")["l2_misses"] / truth("at-1", "base")["l2_misses"]
    assert ratio["ratio_low"] <= true <= ratio["ratio_high"]


def test_a_damaged_model_is_refused_with_its_remedy():
    folder = unpack("at-1")
    edit_model(folder / "base", version=2)
    said = tbpoint("project", folder / "plan.json", folder / "base", status=1).stderr
    assert "cache-model.json" in said and "remove it" in said

    for damage in ({"unknown_l2": -5}, {"narrow_reads": -1}, {"launch_epochs": "x"}):
        path = unpack("at-1") / "base/cache-model.json"
        model = json.loads(path.read_text())
        model["slices"][0] |= damage
        path.write_text(json.dumps(model))
        assert "remove it" in tbpoint("project", folder / "plan.json", folder / "base", status=1).stderr


run_tests(globals())
