"""Steps, layers and ranges: finding them, planning one, and projecting each."""

import csv
import gzip
import json
import os
import random
from pathlib import Path

from harness import run_tests, shared, tbpoint
from programs import Launch, write_profile

LAYER = ["norm", "qkv", "rope", "attention", "out", "add", "norm", "up", "gate", "silu", "down", "add"]


def model_step(layers=8):
    return ["embed", "mask", "cast", *LAYER * layers, "norm", "head", "softmax", "sample", "copy"]


def table(kernels, path="p.csv", duration=lambda place, kernel: 1000):
    rows = (f"{kernel},{duration(place, kernel)}\n" for place, kernel in enumerate(kernels))
    Path(path).write_text("kernel,duration_ns\n" + "".join(rows))
    return path


def phases(profile, *options):
    return json.loads(tbpoint("phases", profile, "--json", *options).stdout)


def longest(kernels):
    found = phases(table(kernels))
    return found["repeats"], found["period_launches"]


def by_id(found):
    return {row["phase"]: row for row in found["phases"]}


def planned(profile, *options):
    tbpoint("plan", profile, "-o", "plan.json", *options)
    return json.loads(Path("plan.json").read_text())


def covered(profile, *options):
    return sum(kernel["launches"] for kernel in planned(profile, *options)["kernels"])


def results(cycles_of, path="results.csv"):
    slices = json.loads(Path("plan.json").read_text())["slices"]
    rows = (f"{place},,0,{cycles_of(piece['launch'])}\n" for place, piece in enumerate(slices))
    Path(path).write_text("slice,block,start_cycle,end_cycle\n" + "".join(rows))
    return path


def projected(*arguments):
    return json.loads(tbpoint("project", "plan.json", *arguments, "--json").stdout)


def test_steps_and_the_layers_inside_them_are_found_after_a_prelude():
    found = phases(table([f"init{number}" for number in range(17)] + model_step() * 5 + ["save"]))
    assert (found["repeats"], found["period_launches"]) == (5, 104)
    rows = by_id(found)
    assert rows["A"]["name"] == "5 x 104" and rows["A"]["launches"] == 520
    assert [rows[f"A{step}.A"]["name"] for step in range(1, 6)] == ["8 x 12"] * 5
    assert rows["A2.A8"]["duration_ns"] == 12000 and rows["A2"]["depth"] == 2


def test_nothing_repeats_in_a_random_sequence():
    draw = random.Random(1)
    assert longest([f"k{draw.randrange(40)}" for _ in range(5000)]) == (None, None)
    assert longest(["only"]) == (None, None)


def test_short_and_plain_sequences():
    assert longest(["a"] * 50) == (50, 1)
    assert longest(["expand", "update"] * 9) == (9, 2)
    assert longest((["a"] * 30 + ["b"] * 20) * 4) == (4, 50)
    draw = random.Random(2)
    assert longest([draw.choice("abc") for _ in range(700)] * 3) == (3, 700)


def disturbed(step, draw, most):
    step = list(step)
    for _ in range(draw.randint(0, most)):
        place = draw.randrange(len(step))
        step[place:place + draw.randint(0, 1)] = [draw.choice([*step, "log"])] * draw.randint(0, 1)
    return step


def test_steps_that_differ_by_a_few_launches_are_still_steps():
    for seed in range(40):
        draw = random.Random(seed)
        step, count = model_step(draw.choice([2, 4, 12, 32])), draw.choice([4, 6, 25])
        repeats, period = longest([kernel for _ in range(count) for kernel in disturbed(step, draw, 3)])
        assert repeats == count and abs(period - len(step)) <= 3, (seed, repeats, period, count, len(step))


def test_a_launch_more_in_every_other_step_does_not_double_the_period():
    assert longest([kernel for step in range(8) for kernel in model_step() + ["log"] * (step % 2)]) == (8, 104)


def test_steps_are_found_with_next_to_nothing_between_their_layers():
    assert longest(([*LAYER] * 12 + ["head", "sample"]) * 7) == (7, 146)


def test_decoding_is_found_between_prefills():
    prefill = [f"long_{kernel}" for kernel in model_step()]
    rows = by_id(phases(table(prefill + model_step() * 9 + prefill + model_step() * 4)))
    assert [row["name"] for row in rows.values() if row["depth"] == 1 and row["period_launches"] == 104] == [
        "9 x 104", "4 x 104"]


def training(path="p.json", steps=3):
    """The backward pass is called from another thread, and its first launch from the main one."""
    step = ["embed", "gemm", "loss", "fill", "gemm_bwd", "embed_bwd", "adam"]
    write_profile(path, [Launch(kernel, duration_us=10 + len(kernel)) for kernel in step * steps])
    profile = json.loads(Path(path).read_text())
    for event in profile["traceEvents"]:
        if event["cat"] == "cuda_runtime" and event["ts"] // 1000 % 7 in (4, 5):
            event["tid"] = 2

    def annotate(name, first, count, thread=1):
        profile["traceEvents"].append({"ph": "X", "cat": "user_annotation", "name": name, "tid": thread,
                                       "ts": 1000 * first, "dur": 1000 * count - 1})

    for number in range(steps):
        annotate(f"step {number}", 7 * number, 7)
        annotate("forward", 7 * number, 3)
        annotate("backward", 7 * number + 3, 3)
        annotate("load", 7 * number + 6, 1, thread=3)
    Path(path).write_text(json.dumps(profile))
    return path


def test_a_range_holds_the_backward_pass_but_a_loaders_range_holds_nothing():
    rows = by_id(phases(training()))
    assert rows["step 1 / backward"]["launches"] == 3 and rows["step 1"]["launches"] == 7
    assert not any("load" in name for name in rows)
    assert rows["A2"]["name"] == "turn 2, step 1"
    assert covered("p.json", "--range", "backward") == 9


def test_a_phase_is_planned_alone_and_saved_as_calls_or_a_range():
    training()
    assert planned("p.json", "--phase", "A2")["settings"]["overrides"] == ["call = 7-13"]
    assert planned("p.json", "--phase", "step 2")["settings"]["overrides"] == ["range = step 2"]
    assert covered("p.json", "--phase", "step 2 / backward") == 3
    assert "no phase" in tbpoint("plan", "p.json", "--phase", "A4", "-o", "plan.json", status=1).stderr


def test_each_rank_has_its_own_steps():
    for rank, steps in enumerate((3, 4)):
        write_profile(f"ranks/rank{rank}.json", [Launch(kernel) for kernel in LAYER * steps])
    rows = by_id(phases("ranks"))
    assert (rows["rank0.A"]["repeats"], rows["rank1.A"]["repeats"]) == (3, 4)
    assert planned("ranks", "--phase", "rank1.A2")["settings"]["overrides"] == ["rank = 1", "call = 12-23"]


def test_phases_get_the_cycles_of_their_own_launches():
    """Attention grows from step to step, and is slower on the simulator than the other kernels."""
    kernels = model_step() * 6

    def duration(place, kernel):
        return 1000 * (1 + 3 * (place // 104)) if kernel == "attention" else 1000

    def cycles(launch):
        return duration(launch, kernels[launch]) * (5 if kernels[launch] == "attention" else 2)

    planned(table(kernels, duration=duration))
    faster = results(lambda launch: cycles(launch) // (2 if kernels[launch] == "head" else 1), "faster.csv")
    found = projected(results(cycles), "--versus", faster)
    rows = by_id(found)
    assert rows["all"]["cycles"] == found["cycles"]
    for step in range(6):
        assert abs(rows[f"A{step + 1}"]["cycles"] / sum(map(cycles, range(104 * step, 104 * step + 104))) - 1) < 1e-3
    assert rows["A1"]["speedup"] > rows["A6"]["speedup"] > rows["A6.A"]["speedup"] == 1

    Path("p.csv").rename("moved.csv")
    assert projected("results.csv")["phases"] is None
    assert "--profile" in tbpoint("project", "plan.json", "results.csv").stdout
    assert projected("results.csv", "--profile", "moved.csv")["phases"]


def overlapping():
    """From 10 to 3,210 us: a, then a gap; b with communication over its second half and beyond; c, c."""
    return write_profile("p.json", [Launch("a", duration_us=400), Launch("b", duration_us=1200),
                                    Launch("ncclAllReduce", duration_us=1000, stream=8, delay_us=-400),
                                    Launch("c", duration_us=150), Launch("c", duration_us=150, delay_us=-950)])


def test_overlap_is_stated_within_a_stream_too():
    found = phases(overlapping())
    assert (found["busy_ns"], found["idle_ns"], found["span_ns"]) == (2_200_000, 1_000_000, 3_200_000)
    assert (found["communication_ns"], found["exposed_communication_ns"]) == (1_000_000, 400_000)
    assert abs(found["overlap_pct"] - 100 * 700 / 2200) < 1e-9
    assert abs(found["stream_overlap_pct"] - 100 * 100 / 2200) < 1e-9
    assert "31.8% more than the time during which any ran (4.5% within a stream)" in tbpoint(
        "plan", "p.json", "-o", "plan.json").stderr


def test_the_timeline_keeps_gaps_and_communication_when_kernels_get_faster():
    planned(overlapping())
    measured = [400_000, 1_200_000, None, 150_000, 150_000]
    found = projected(results(measured.__getitem__), "--versus", results(lambda at: measured[at] // 2, "half.csv"))
    assert (found["cycles"], found["timeline_cycles"], found["timeline_clock_ghz"]) == (1_900_000, 3_200_000, 1)
    assert found["speedup"] == 2 and abs(found["timeline_speedup"] - 3200 / 2600) < 1e-9
    assert "take as long as they did" in tbpoint("project", "plan.json", "results.csv").stdout


def test_a_step_keeps_the_communication_that_ends_it():
    step = [Launch(kernel, duration_us=1000) for kernel in LAYER] + [Launch("ncclAllReduce", duration_us=1000)]
    planned(write_profile("p.json", step * 3), "--phase", "A2")
    assert projected(results(lambda _: 1_000_000))["timeline_cycles"] == 13_000_000
    assert "one --phase" in tbpoint("plan", "p.json", "--phase", "A1", "--phase", "A2", "-o", "x", status=2).stderr
    assert "by call too" in tbpoint("plan", "p.json", "--phase", "A1", "--call", "20", "-o", "x", status=1).stderr


def test_the_public_profiles():
    folder = shared("data/ml-profiles")
    for row in csv.DictReader((folder / "expected.csv").read_text().splitlines()):
        found = phases(folder / row["file"])
        assert abs(found["busy_ns"] / 1000 - int(row["busy_us"])) <= 1, row["file"]
        assert abs(found["communication_ns"] / 1000 - int(row["nccl_us"])) <= 1, row["file"]

    qwen = phases(folder / "qwen-h100.json.gz")
    assert (qwen["repeats"], qwen["period_launches"]) == (24, 42)

    recommender = folder / "recommender-a100.json.gz"
    assert covered(recommender, "--range", "## backward ##", "--keep-communication") == 5562
    assert covered(recommender, "--phase", "A3", "--keep-communication") == 1428
    profile = json.loads(gzip.decompress(recommender.read_bytes()))
    profile["traceEvents"] = [event for event in profile["traceEvents"] if "annotation" not in event.get("cat", "")]
    Path("bare.json").write_text(json.dumps(profile))
    by_start = [row["kernel"] for row in json.loads(tbpoint("launches", recommender, "--json").stdout)["launches"]]
    for source in (recommender, "bare.json", table(f"k{by_start.index(kernel)}" for kernel in by_start)):
        found = phases(source)
        assert (found["repeats"], found["period_launches"]) == (6, 1428), source
    assert not any(row["kind"] == "range" for row in phases("bare.json")["phases"])


def test_tables_fit_the_terminal_and_keep_both_ends_of_a_name():
    table([f"Cijk_Alik_{'MT128x64_' * 50}WGM{number}" for number in (1, 8)])
    for command in ("kernels", "launches", "clusters", "phases", "hotspots"):
        lines = tbpoint(command, "p.csv", env={**os.environ, "COLUMNS": "80"}).stdout.split("\n\n")[0].splitlines()
        assert max(map(len, lines)) <= 80, command
    text = tbpoint("kernels", "p.csv").stdout
    assert max(map(len, text.splitlines())) < 160 and "WGM1 " in text and "WGM8 " in text


def test_a_warning_is_given_once_and_a_needless_exclusion_is_only_that():
    overlapping()
    done = tbpoint("plan", "p.json", "--exclude", "absent", "-o", "plan.json")
    assert 'no kernel matches "absent"' in done.stderr and "NCCL" in done.stderr
    for command in (("export", "plan.json", "--to", "csv", "-o", "out"), ("kernels", "p.json"),
                    ("project", "plan.json", results(lambda launch: 1000))):
        assert "warning:" not in tbpoint(*command).stderr, command
    assert any("NCCL" in warning for warning in projected("results.csv")["plan_warnings"])
    tbpoint("plan", "p.json", "--kernel", "absent", "-o", "plan.json", status=1)


run_tests(globals())
