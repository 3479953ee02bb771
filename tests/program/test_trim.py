"""The second stage: from a profile's plan and a few traces to cycles, on the mock simulator."""

import csv
import json
import os
import re
import shutil
from dataclasses import replace
from pathlib import Path

from harness import MOCK_SIMULATOR, run_tests, set_up_mock, tbpoint
from programs import LONG, RUN, SETUP, SHORT, WINDOW, trace_text, write_list, write_profile, write_traces

# Four blocks run at a time, at ten cycles a line, after a latency of 1,000.
TRUE_CYCLES = sum(1000 + launch.blocks // 4 * launch.lines * 10 for launch in WINDOW)


def asked_for(plan, *options):
    tbpoint("export", plan, "--to", "tracer", "-o", "tracer", *options)
    return [int(row["number"]) for row in csv.DictReader(Path("tracer/tracer-launches.csv").read_text().splitlines())]


def start():
    """Plans the window, and gives the numbers to trace."""
    set_up_mock()
    tbpoint("plan", write_profile("p.json", WINDOW), "-o", "plan.json")
    return asked_for("plan.json", "--tracer-start", len(SETUP) + 1)


def trim(*options, plan="plan.json", status=0):
    return tbpoint("trim", plan, "--gpu", "gpu.config", "-o", "trimmed.json", *options, status=status).stderr


def slices(path):
    return json.loads(Path(path).read_text())["slices"]


def projected(*options):
    tbpoint("simulate", "trimmed.json", "-o", "run", *options, "--", *MOCK_SIMULATOR)
    return json.loads(tbpoint("project", "trimmed.json", "run", "--json").stdout)


def test_blocks_are_cut_and_the_first_weights_kept():
    numbers = start()
    assert len(numbers) == 3
    assert "1 of 3 launches are cut" in trim("--traces", write_traces("traces", RUN, numbers))
    for before, after in zip(slices("plan.json"), slices("trimmed.json"), strict=True):
        assert all(before.get(key) == after.get(key) for key in ("launch", "weight", "cluster_launches", "doubt"))
        assert ("blocks" in after) == (WINDOW[after["launch"]] == LONG)

    os.remove("p.json")
    result = projected()
    assert round(result["cycles"]) == TRUE_CYCLES
    assert result["sample_pct"] < json.loads(Path("plan.json").read_text())["work"]["sample_pct"] * 0.75
    assert result["cycles_low"] < TRUE_CYCLES < result["cycles_high"]


def test_a_short_launch_gets_a_lead_in_that_is_traced_but_not_simulated():
    set_up_mock()
    short = replace(SHORT, duration_us=5)
    run = [LONG, replace(LONG, kernel="norm", duration_us=300, blocks=128), short] * 10
    tbpoint("plan", write_profile("p.json", run), "-o", "plan.json")
    planned = asked_for("plan.json", "--tracer-start", 1)
    assert "--lead-ins" in tbpoint("export", "plan.json", "--to", "tracer", "-o", "tracer").stderr
    numbers = asked_for("plan.json", "--tracer-start", 1, "--lead-ins")
    assert set(numbers) == {*planned, *(number - 1 for number in planned if run[number - 1] == short)} > set(planned)

    trim("--traces", write_traces("traces", run, numbers), "--tracer-start", 1)
    assert [piece["launch"] + 1 for piece in slices("trimmed.json")] == planned
    assert round(projected()["cycles"]) == sum(1000 + launch.blocks // 4 * launch.lines * 10 for launch in run)
    assert "no lead-ins" in tbpoint("export", "trimmed.json", "--to", "tracer", "--lead-ins", "-o", "again").stderr
    assert "only for" in tbpoint("export", "plan.json", "--to", "ncu", "--lead-ins", "-o", "ncu", status=2).stderr


def test_the_interval_covers_both_stages():
    trim("--traces", write_traces("traces", RUN, start()))
    both = projected()
    shutil.rmtree("run")
    trim("--traces", "traces", "--budget", 100)
    assert not any("blocks" in piece for piece in slices("trimmed.json"))
    assert both["cycles_high"] > projected()["cycles_high"] > TRUE_CYCLES * 1.01


def test_trimming_again_for_another_gpu_starts_from_whole_launches():
    trim("--traces", write_traces("traces", RUN, start()))
    first = Path("trimmed.json").read_text()
    tbpoint("trim", "trimmed.json", "--gpu", "a100", "-o", "wide.json")
    assert not any("blocks" in piece for piece in slices("wide.json"))
    trim(plan="wide.json")
    assert [piece.get("blocks") for piece in slices("trimmed.json")] == [
        piece.get("blocks") for piece in json.loads(first)["slices"]]


def test_a_missing_trace_gives_way_to_a_traced_member():
    numbers = start()
    lost = next(number for number in numbers if RUN[number - 1] == LONG)
    spare = lost + 2 if lost + 2 < len(RUN) else lost - 2
    said = trim("--traces", write_traces("traces", RUN, sorted({*numbers, spare} - {lost})))
    assert f"launch {spare - len(SETUP) - 1} of the same cluster takes its place" in said
    assert round(projected()["cycles"]) == TRUE_CYCLES


def test_an_unusable_trace_names_the_launches_to_trace_next():
    numbers = start()
    bad = next(number for number in numbers if RUN[number - 1] == LONG)
    write_traces("runs/first", RUN, numbers)
    Path(f"runs/first/kernel-{bad}.traceg").write_text(trace_text(LONG, bad)[:5000])
    said = trim("--traces", "runs", status=1)
    following = [int(word) for word in re.search(r'numbers "([\d ]+)"', said)[1].split()]
    assert len(following) == 1 and following != [bad] and RUN[following[0] - 1] == LONG
    assert asked_for("trimmed.json") == following

    write_traces("runs/second", RUN, following)
    Path("options.txt").write_text("-gpgpu_n_clusters 2 4\n")
    tbpoint("sweep", "trimmed.json", "options.txt", "--traces", "runs", "-o", "swept", "--", *MOCK_SIMULATOR)
    assert "that is an input" in trim("--traces", "runs/second", plan="trimmed.json", status=1)
    trim("--traces", "runs/second", plan=Path("trimmed.json").rename("waiting.json"))
    assert round(projected()["cycles"]) == TRUE_CYCLES


def test_a_launch_like_no_other_is_asked_for_again_or_left_out():
    numbers = start()
    write_traces("traces", RUN, numbers)
    os.remove(f"traces/kernel-{len(RUN)}.traceg")
    assert f'numbers "{len(RUN)}"' in trim("--traces", "traces", status=1)
    assert "left out" in trim("--traces", "traces", "--skip-unsimulable")
    result = projected()
    assert round(result["cycles"]) == TRUE_CYCLES - 1100 and round(result["left_out_pct"], 2) == 0.54


def test_traces_of_another_input_are_refused():
    numbers = start()
    write_traces("traces", [replace(launch, blocks=12) for launch in RUN], numbers)
    trim("--traces", "traces", "--tracer-start", len(SETUP) + 1, status=1)
    assert not Path("trimmed.json").exists()


def test_traces_without_their_list_are_placed_by_their_shapes_with_a_warning():
    write_traces("traces", RUN, start())
    os.remove("traces/stats.csv")
    assert "first launch is number 38" in trim("--traces", "traces")
    assert round(projected()["cycles"]) == TRUE_CYCLES


def test_a_run_that_died_midway_is_asked_for_the_rest():
    numbers = start()
    said = trim("--traces", write_traces("traces", RUN, numbers[:-1]), status=1)
    assert f'numbers "{len(RUN)}"' in said and asked_for("trimmed.json") == [len(RUN)]


def test_a_trace_of_another_instantiation_is_not_taken():
    numbers = start()
    write_traces("traces", RUN, numbers)
    Path(f"traces/kernel-{len(RUN)}.traceg").write_text(trace_text(replace(RUN[-1], argument="int"), len(RUN)))
    assert "its kernel is _Z4lossIiEvPT_" in trim("--traces", "traces", status=1)


def test_traces_that_fit_at_several_places_or_twice_are_a_warning():
    set_up_mock()
    tbpoint("plan", write_profile("p.json", WINDOW[:4]), "-o", "plan.json")
    write_traces("runs/rank0", WINDOW[:8], list(range(1, 9)))
    assert "start at launch 1, and --tracer-start chooses another, such as 3" in trim("--traces", "runs")
    assert "several places" not in trim("--traces", "runs", "--tracer-start", 5)
    assert all(piece["source_id"] == piece["launch"] + 5 for piece in slices("trimmed.json"))
    os.remove("runs/rank0/stats.csv")
    assert "several places" in trim("--traces", "runs")
    shutil.copytree("runs/rank0", "runs/rank1")
    assert "both have a trace" in trim("--traces", "runs", "--tracer-start", 5)


def test_a_late_iteration_of_many_is_found_again():
    set_up_mock()
    tbpoint("plan", write_profile("p.json", WINDOW[:2]), "-o", "plan.json")
    run = WINDOW[:2] * 100
    said = trim("--traces", write_traces("traces", run, [101, 102]), "--tracer-list", write_list("stats.csv", run))
    assert "several places" not in said and [piece["source_id"] for piece in slices("trimmed.json")] == [101, 102]


def test_a_sweep_trims_for_each_gpu_with_the_same_aim():
    trim("--traces", write_traces("traces", RUN, start()), "--budget", 9)
    Path("options.txt").write_text("-gpgpu_n_clusters 2 3\n")
    tbpoint("sweep", "trimmed.json", "options.txt", "-o", "sweep", "--", *MOCK_SIMULATOR)
    samples = [float(row["sample_pct"]) for row in csv.DictReader(Path("sweep/sweep.csv").read_text().splitlines())]
    assert len(samples) == 2 and all(8.5 < sample <= 9 for sample in samples), samples


def test_moved_and_changed_traces_are_noticed():
    numbers = start()
    trim("--traces", write_traces("traces", RUN, numbers))
    os.rename("traces", "moved")
    export = ("export", "trimmed.json", "--to", "accel-sim", "-o", "run")
    assert "--traces" in tbpoint(*export, status=1).stderr
    assert round(projected("--traces", "moved")["cycles"]) == TRUE_CYCLES
    shutil.rmtree("run")
    write_traces("traces", [replace(launch, lines=7) for launch in RUN], numbers)
    assert "trim again" in tbpoint(*export, status=1).stderr


run_tests(globals())
