"""`tbpoint evaluate`, and the peer methods from the command line."""

import csv
import json
import statistics
from pathlib import Path

from harness import run_tests, shared, tbpoint

DURATIONS = [1000 + 37 * (i % 11) + 900 * (i % 3) for i in range(90)]


def write_workload():
    rows = "".join(f"k{i % 3},{time // 10},{time}\n" for i, time in enumerate(DURATIONS))
    Path("app.csv").write_text("kernel,warp_insts,duration_ns\n" + rows)
    for name, cycles in (("same", DURATIONS), ("skewed", [time * (1 + i % 2) for i, time in enumerate(DURATIONS)])):
        Path(f"{name}.launches.csv").write_text("launch,cycles\n" + "".join(f"{i},{c}\n" for i, c in enumerate(cycles)))


def evaluate(*arguments):
    return json.loads(tbpoint("evaluate", *arguments, "--json").stdout)["methods"]


def projected(method, seed):
    tbpoint("plan", "app.csv", "--method", method, "--seed", seed, "-o", "plan.json")
    slices = json.loads(Path("plan.json").read_text())["slices"]
    rows = "".join(f"{i},,0,{DURATIONS[piece['launch']]}\n" for i, piece in enumerate(slices))
    Path("results.csv").write_text("slice,block,start_cycle,end_cycle\n" + rows)
    return json.loads(tbpoint("project", "plan.json", "results.csv", "--json").stdout)


def test_a_score_is_what_plan_and_project_give_over_the_seeds():
    write_workload()
    rows = evaluate("app.csv", "--truth", "same.launches.csv", "--seed", 4, "--seeds", 2)
    assert rows[0]["setting"] == "yours" and rows[-1]["setting"] == "cannot run"
    methods = tbpoint("plan", "app.csv", "--method", "?", status=2).stderr.split("from:")[1].splitlines()[0].split()
    assert [row["method"] for row in rows[1:]] == [*methods, "ideal-simpoint"]
    for row in rows[1:-1]:
        answers = [projected(row["method"], seed) for seed in (4, 5)]
        errors = [100 * abs(answer["cycles"] / sum(DURATIONS) - 1) for answer in answers]
        assert abs(row["mean_error_pct"] - statistics.mean(errors)) < 0.001, row
        assert abs(row["worst_error_pct"] - max(errors)) < 0.001, row
        assert abs(row["sample_pct"] - statistics.mean(answer["sample_pct"] for answer in answers)) < 0.001, row


def test_the_methods_that_draw_have_intervals_that_mostly_hold():
    write_workload()
    rows = {row["method"]: row for row in evaluate("app.csv", "--truth", "same.launches.csv", "--budget", 10, "--seeds", 40)}
    for method in ("random", "stem"):
        row = rows[method]
        assert row["covered_pct"] >= 85 and 2 < row["half_width_pct"] / row["mean_error_pct"] < 3.2, row  # 2.46 in theory
    assert projected("systematic", 1)["cycles_low"] and projected("sieve", 1)["cycles_low"] is None


def test_a_kernel_that_shares_a_cluster_has_no_cycles_of_its_own():
    write_workload()
    assert [kernel["cycles"] for kernel in projected("random", 1)["kernels"]] == [None] * 3
    assert all(kernel["cycles"] for kernel in projected("stem", 1)["kernels"])


def test_each_target_and_budget_gets_its_rows():
    write_workload()
    rows = evaluate("app.csv", "--truth", "same.launches.csv", "--truth", "skewed.launches.csv",
                    "--budget", 10, "--budget", 100, "--seeds", 2)
    found = {(row["target"], row["method"], row["budget_pct"]): row for row in rows if row["setting"] != "yours"}
    assert found["skewed", "random", 100]["mean_error_pct"] == 0 and found["same", "random", 10]["slices"] == 9
    assert found["same", "sieve", None]["mean_error_pct"] < 1 < found["skewed", "sieve", None]["mean_error_pct"]


def test_mistakes_are_explained():
    write_workload()
    truth = ("--truth", "same.launches.csv")
    assert "--truth is needed" in tbpoint("evaluate", "app.csv", status=2).stderr
    assert "one --gpu for each" in tbpoint("evaluate", "app.csv", *truth, "--gpu", "v100", "--gpu", "a100", status=2).stderr
    Path("short.csv").write_text("launch,cycles\n0,5\n")
    assert "a full run is needed" in tbpoint("evaluate", "app.csv", "--truth", "short.csv", status=1).stderr
    assert "another GPU" in tbpoint("evaluate", "demo", "--gpu", "a100", status=1).stderr
    assert "budget is not used" in tbpoint("plan", "app.csv", "--method", "sieve", "--budget", 5, "-o", "p.json").stderr


def test_stem_takes_the_sample_that_its_authors_code_does():
    folder = shared("data/launches")
    with (folder / "baselines.csv").open() as file:
        baseline = next(row for row in csv.DictReader(file) if row["workload"] == "lud-8192-trace")
    plan = ("plan", folder / "lud-8192-trace", "--method", "stem", "-o", "plan.json")
    tbpoint(*plan)
    first = Path("plan.json").read_text()
    assert abs(json.loads(first)["work"]["sample_pct"] / float(baseline["sample_pct"]) - 1) < 0.1
    tbpoint(*plan)
    assert Path("plan.json").read_text() == first


run_tests(globals())
