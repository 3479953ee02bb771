"""hotspots, model and cache, as scripts see them. `make check-models` scores the held-out programs."""

import csv
import io
import json
import lzma
import re
import subprocess
from pathlib import Path
from statistics import geometric_mean, median

from harness import SOURCE, run_tests, shared, tbpoint

COUNTS_LIMIT_PCT = 25
TRACES_LIMIT_PCT = 13.3


def report(*arguments):
    return json.loads(tbpoint(*arguments, "--json").stdout)


def logged_totals(log, name):
    with lzma.open(log, "rt") as text:
        return [int(value) for value in re.findall(rf"{name} = (\d+)", text.read())]


def holds(found):
    return found["cycles_low"] <= found["measured_cycles"] <= found["cycles_high"]


def test_error_and_range_from_block_counts():
    runs = [report("model", truth.parent, "--gpu", truth.parents[1] / truth.name.replace("launches.csv", "config"),
                   "--truth", truth, "--show", "program") for truth in shared("data/blocks").glob("*/*[0-9].launches.csv")]
    assert len(runs) == 21 and geometric_mean(abs(run["error_pct"]) for run in runs) <= COUNTS_LIMIT_PCT
    assert 8 * sum(map(holds, runs)) >= 7 * len(runs) and median(run["cycles_high"] / run["cycles_low"] for run in runs) <= 4


def test_results_calibrate_the_model():
    tbpoint("demo", "designs", "-o", "demo")
    command = ("model", "demo/network", "--gpu", "demo/base.config", "--truth", "demo/base.launches.csv")
    results = ("--plan", "demo/plan.json", "--results", "demo/base")
    bare, calibrated = report(*command), report(*command, *results)
    assert abs(calibrated["error_pct"]) < 2 < abs(bare["error_pct"]) and holds(calibrated)
    assert calibrated["cycles_high"] / calibrated["cycles_low"] < bare["cycles_high"] / bare["cycles_low"]
    assert calibrated["launches"][0]["basis"] == "counters and results"

    other = report("model", "demo/network", "--gpu", "demo/big-l2.config", "--truth", "demo/big-l2.launches.csv", *results)
    assert holds(other) and other["cycles_low"] < 0.9 * calibrated["cycles_low"]

    Path("options.txt").write_text("-gpgpu_n_clusters 3 6\n")
    same, larger = report("sweep", "demo/plan.json", "options.txt", "--model", "--results", "demo/base")["configurations"]
    assert abs(same["cycles"] / report("project", "demo/plan.json", "demo/base")["cycles"] - 1) < 0.001
    assert larger["cycles_low"] < larger["cycles"] < larger["cycles_high"] and larger["cycles"] < same["cycles"]


def test_what_the_model_cannot_see_of_another_design_is_named():
    tbpoint("demo", "designs", "-o", "demo")
    results = ("model", "demo/network", "--plan", "demo/plan.json", "--results", "demo/base", "--gpu")
    Path("fifo.config").write_text(Path("demo/base.config").read_text() + "\n-gpgpu_dram_scheduler 0\n")
    log = next(Path("demo/base").glob("**/*.log*"))
    assert "-gpgpu_dram_scheduler is 1 in the logs, not 0" in tbpoint(*results, "fifo.config").stderr
    said = tbpoint(*results, "demo/big-l2.config").stderr
    assert "another size of cache" in said and "does not follow" not in said
    for same in ("demo/base.config", log):
        assert not re.search("another size|does not follow", tbpoint(*results, same).stderr)


def test_a_full_run_of_another_design_is_named():
    folder = shared("data/long-traces")
    command = ("model", folder / "blackscholes", "--set", "use_traces=no", "--truth", folder / "blackscholes/full.log.xz")
    Path("other.config").write_text((folder / "turing2.config").read_text() + "\n-gpgpu_l1_latency 99\n")
    assert "not the model's alone" in tbpoint(*command, "--gpu", "other.config").stderr
    assert "not the model's alone" not in tbpoint(*command, "--gpu", folder / "turing2.config").stderr


def test_results_must_say_where_they_are_from():
    Path("p.csv").write_text("kernel,grid_x,block_x,warp_insts,mem_requests\na,800,64,900000,40000\n")
    Path("results.csv").write_text("slice,block,start_cycle,end_cycle\n0,,0,70000\n")
    tbpoint("plan", "p.csv", "--gpu", "rtx2060", "-o", "plan.json")
    command = ("model", "p.csv", "--gpu", "rtx2060", "--plan", "plan.json", "--results", "results.csv")
    assert "--ran-on" in tbpoint(*command, status=1).stderr
    assert "not the GPU that the plan is for" in tbpoint(*command, "--ran-on", "v100", status=1).stderr
    assert report(*command, "--ran-on", "rtx2060")["cycles"] == 70000
    assert "both" in tbpoint("model", "p.csv", "--results", "results.csv", status=2).stderr


def test_counters_narrow_the_range():
    def width(counters, values):
        Path("p.csv").write_text(f"kernel,grid_x,block_x,warp_insts,mem_insts,mem_requests{counters}\na,4000,256,960000,320000,8000000{values}\n")
        found = report("model", "p.csv", "--gpu", "v100", "--set", "launch_latency=0")
        return found["cycles"], found["cycles_high"] / found["cycles_low"]

    guessed, counted = width("", ""), width(",lts__t_sectors.sum,dram__bytes.sum", ",400000,3200000")
    assert counted[0] < guessed[0] / 3 and counted[1] < guessed[1] / 2


def test_advice_says_when_the_range_leaves_it_open():
    assert "leaves this open" in " ".join(tbpoint("model", "demo", 5).stdout.split())
    found = report("model", "demo", 5)
    assert found["advised_warps_low"] <= found["advised_warps"] <= found["advised_warps_high"]
    assert 1 <= found["cache_gain_low"] < found["cache_gain_high"]
    assert report("model", "demo", 5, "--faithful")["cycles_low"] is None


def test_a_kernel_that_cannot_launch_gets_no_cycles():
    Path("p.csv").write_text("kernel,grid_x,block_x,smem,warp_insts,mem_requests\n" + "a,8,64,900,900,40\n" * 30 + "a,8,64,12000,900,40\n")
    done = tbpoint("model", "p.csv", "--gpu", "v100", "--set", "shared_bytes_per_sm=1024", "--json")
    assert json.loads(done.stdout)["cycles"] is None and "more shared memory" in done.stderr

    tbpoint("plan", "p.csv", "--gpu", "v100", "-o", "plan.json")
    Path("options.txt").write_text("-gpgpu_shmem_size 16384 1024\n")
    done = tbpoint("sweep", "plan.json", "options.txt", "--model", "--json")
    assert [(row["status"], row["cycles"] is None) for row in json.loads(done.stdout)["configurations"]] == [("done", False), ("failed", True)]
    assert "more shared memory" in done.stderr


def test_a_traced_launch_finds_what_the_one_before_left_in_l2():
    def hits(second_address):
        Path("traces").mkdir(exist_ok=True)
        for number, address in enumerate((0x7F0000000000, second_address), 1):
            loads = "".join(f"0010 ffffffff 1 R1 LDG.E 1 R2 4 1 {address + 128 * line:#x} 4\n" for line in range(50))
            Path(f"traces/kernel-{number}.traceg").write_text(
                f"-kernel name = k\n-kernel id = {number}\n-grid dim = (1,1,1)\n-block dim = (32,1,1)\n-binary version = 70\n"
                "-accelsim tracer version = 3\n\n#traces format\n#BEGIN_TB\nthread block = 0,0,0\nwarp = 0\ninsts = 51\n"
                f"{loads}0020 ffffffff 0 EXIT 0 0\n#END_TB\n")
        Path("traces/kernelslist.g").write_text("kernel-1.traceg\nkernel-2.traceg\n")
        return [launch["l2_hit_pct"] for launch in report("model", "traces", "--gpu", "v100")["launches"]]

    assert hits(0x7F0000000000) == [0, 100] and hits(0x7F1000000000) == [0, 0]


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
    assert rows[0][:3] == ["launch", "cycles", "measured_cycles"] and rows[0][-2:] == ["cycles_low", "cycles_high"] and len(rows) == 2
    one = report("model", "demo", rows[1][0])
    assert one["cycles"] == int(rows[1][1]) and one["threads"] and one["curve"] and one["regions"]
    assert one["assumptions"]["dram_gbps"] == 56.008
    text = tbpoint("model", "demo", "--set", "-gpgpu_n_mem=4").stdout
    assert "set: l2_bytes=1048576 dram_gbps=112.016 channels=4" in text and "are unknown" in text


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
