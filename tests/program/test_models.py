"""hotspots, model and cache, as scripts see them. `make check-models` runs all the long traces."""

import csv
import io
import subprocess
from statistics import geometric_mean

from harness import SOURCE, run_tests, shared, tbpoint
from model_accuracy import COUNTS_LIMIT_PCT, TRACES_LIMIT_PCT, counted_runs, error_from_counts, logged_totals, report


def test_error_from_block_counts():
    errors = [abs(error_from_counts(truth)) for truth in counted_runs()]
    assert len(errors) == 21 and geometric_mean(errors) <= COUNTS_LIMIT_PCT, errors


def test_a_traced_launch_against_the_simulator():
    log = shared("data/long-traces/bfs/full.log.xz")
    trace, launch = log.with_name("kernel-5.traceg.xz"), 4
    predicted = report("model", trace, "--gpu", log)["cycles"]
    assert abs(predicted / logged_totals(log, "gpu_sim_cycle")[launch] - 1) < TRACES_LIMIT_PCT / 100, predicted
    accesses, misses = (logged_totals(log, f"L1D_total_cache_{name}") for name in ("accesses", "misses"))
    plain = report("cache", trace, "--gpu", log)["mrpb"][0]
    assert plain["reads"] + plain["writes"] == accesses[launch] - accesses[launch - 1]
    assert abs(plain["miss_pct"] - 100 * (misses[launch] - misses[launch - 1]) / (plain["reads"] + plain["writes"])) < 3, plain


def test_output_of_model():
    rows = list(csv.reader(io.StringIO(tbpoint("model", "demo", "--csv", "--kernel", "dinitcs").stdout)))
    assert rows[0][:2] == ["launch", "cycles"] and len(rows) == 2
    one = report("model", "demo", rows[1][0])
    assert one["cycles"] == int(rows[1][1]) and one["threads"] and one["curve"] and one["regions"]
    assert one["assumptions"]["dram_gbps"] == 56.008
    text = tbpoint("model", "demo", "--set", "-gpgpu_n_mem=4").stdout
    assert "set: l2_bytes=1048576 dram_gbps=112.016 channels=4" in text and "are assumed" in text


def test_a_profilers_counters_are_used():
    launch = report("model", shared("data/profiles/ncu-csv/rules-full-set.csv"))["launches"][0]
    assert launch["basis"] == "counters" and launch["cycles"] > 0 and launch["measured_cycles"] > 0


def test_the_default_target_is_named_only_where_it_counts():
    traces = shared("data/traces/vecadd1-v4-sm61")
    tbpoint("plan", traces, "--gpu", "fermi", "-o", "plan.json")
    assert "--gpu" in tbpoint("cache", traces).stderr
    assert "--gpu" not in tbpoint("cache", traces, "--plan", "plan.json").stderr + tbpoint("hotspots", traces).stderr


def test_cache_says_when_nothing_is_loaded():
    subprocess.run(["bash", "-c", '. "$0" && write_trace k.traceg k 1 4 5', SOURCE / "tests/simulators/workload.sh"], check=True)
    assert tbpoint("cache", "k.traceg").stdout.startswith("There are no global loads")


def test_a_plans_slices_alone():
    traces = shared("data/traces/bfs-v3-sm80")
    tbpoint("plan", traces, "--launches", "0-5", "-o", "plan.json")
    rows = report("cache", traces, "--plan", "plan.json", "--show", "mrpb")["mrpb"]
    assert 0 < sum(row["launches"] for row in rows if row["mrpb"] == "on") <= 6
    assert "plan" in tbpoint("cache", "demo", "--plan", "plan.json", status=1).stderr


def test_missing_inputs_and_wrong_usage():
    with open("p.csv", "w") as table:
        table.write("kernel,grid_x,block_x,warp_insts,mem_requests\na,8,64,900,40\nb,8,64,,\n")
    done = tbpoint("model", "p.csv", "--csv")
    assert "\n1,," in done.stdout and "launch 1 has no instruction counts" in done.stderr
    assert report("model", "p.csv")["cycles"] is None
    assert "tbpoint record" in tbpoint("model", "p.csv", "1", status=1).stderr
    assert "tracer" in tbpoint("cache", "p.csv", status=1).stderr
    assert "no durations" in report("hotspots", "p.csv")["missing"]
    assert "no parameter" in tbpoint("model", "p.csv", "--set", "speed=2", status=2).stderr
    assert "loads, mrpb" in tbpoint("cache", "p.csv", "--show", "curve", status=2).stderr


def test_hotspots_from_a_pipe():
    text = "Flat profile:\n time seconds seconds calls name\n 75 3 3 10 0 0 find\n 25 4 1 2 0 0 sort\n"
    done = tbpoint("hotspots", "-", "--select", "s*t", "--show", "gain", "--csv", stdin=None, input=text)
    assert float(next(csv.DictReader(io.StringIO(done.stdout)))["selected_pct"]) == 25
    assert "no function matches" in tbpoint("hotspots", "-", "--select", "x", stdin=None, input=text, status=1).stderr


run_tests(globals())
