"""The launch numbers that the tracer and ncu exports ask for, against call orders worked out here."""

import csv
import gzip
import json
import random
import re
import sqlite3
import subprocess
from dataclasses import replace
from pathlib import Path

from harness import run_tests, shared, tbpoint
from programs import Launch, numbers_in, write_list, write_profile, write_traces

DISTINCT = [Launch(f"k{i}", blocks=1 + i) for i in range(12)]
OTHERS = [Launch(f"setup{i % 5}") for i in range(37)]


def plan(profile, *options):
    tbpoint("plan", profile, "-o", "plan.json", *options)
    return [piece["launch"] for piece in json.loads(Path("plan.json").read_text())["slices"]]


def export(*options, to="tracer", status=0):
    return tbpoint("export", "plan.json", "--to", to, "-o", "out", *options, status=status).stderr


def table(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def numbers_by_kernel():
    return {re.search(r"(\w+)<", row["kernel"])[1]: int(row["number"]) for row in table("out/tracer-launches.csv")}


def numbers_by_launch():
    return {int(row["launch"]): int(row["number"]) for row in table("out/tracer-launches.csv")}


def traced_by(path):
    """What a shell hands to the tracer."""
    return numbers_in(subprocess.check_output(["sh", "-c", f". ./{path} && printenv DYNAMIC_KERNEL_RANGE"], text=True))


def test_numbers_follow_the_calls_and_launches_the_starts():
    launches = [replace(DISTINCT[0], stream=9, delay_us=2500), *DISTINCT[1:4]]
    plan(write_profile("p.json", launches))
    assert "window of a longer run" in export()
    assert numbers_by_kernel() == {"k0": 1, "k1": 2, "k2": 3, "k3": 4}
    assert numbers_by_launch() == {0: 2, 1: 3, 2: 1, 3: 4}
    tbpoint("import", "p.json", "-o", "p.tbp")
    export("--profile", "p.tbp", "--tracer-start", 11)
    assert numbers_by_launch() == {0: 12, 1: 13, 2: 11, 3: 14}


def test_launches_in_and_out_of_call_order_are_aligned_alike():
    launches = [*DISTINCT[:2], replace(DISTINCT[2], stream=9, delay_us=1500), *DISTINCT[3:6]]
    plan(write_profile("p.json", launches))
    export("--tracer-list", write_list("stats.csv", OTHERS + launches))
    assert numbers_by_launch() == {0: 38, 1: 39, 2: 41, 3: 40, 4: 42, 5: 43}


def test_a_window_is_found_though_either_side_has_launches_of_its_own():
    plan(write_profile("p.json", DISTINCT))
    run = OTHERS + DISTINCT[:3] + [Launch("unprofiled"), DISTINCT[9]] + DISTINCT[3:7] + DISTINCT[8:] + OTHERS
    said = export("--tracer-list", write_list("stats.csv", run))
    assert "launches 38 to 50 of its 87" in said and "window of a longer run" not in said
    assert "1 planned launches" in said and "launch 7: it is not in the tracer's list" in said
    assert traced_by("out/tracer.env") == [38, 39, 40, 43, 44, 45, 46, 47, 48, 49, 50]


def test_instantiations_of_one_template_are_told_apart():
    plan(write_profile("p.json", DISTINCT[:3]))
    run = [DISTINCT[0], replace(DISTINCT[1], argument="int"), *DISTINCT[1:3]]
    export("--tracer-list", write_list("stats.csv", run))
    assert traced_by("out/tracer.env") == [1, 3, 4]


def test_a_list_that_differs_past_the_limit_is_refused():
    draw = random.Random(1)
    run = [Launch(f"k{draw.randrange(50)}") for _ in range(120000)]
    Path("t.csv").write_text("kernel\n" + "".join(f"{launch.kernel}\n" for launch in run if draw.random() > 0.2))
    plan("t.csv")
    assert "limit of 20000" in export("--tracer-list", write_list("stats.csv", run), "--tracer-start", 1, status=1)


def test_a_window_joined_to_some_traces_counts_as_they_do():
    write_traces("traces", OTHERS + DISTINCT[:4], [39])
    tbpoint("import", "traces", "--join", write_profile("p.json", DISTINCT[:4]), "-o", "joined.tbp")
    plan("joined.tbp")
    export()
    assert traced_by("out/tracer.env") == [38, 39, 40, 41]


def test_a_poor_fit_is_a_warning():
    plan(write_profile("p.json", DISTINCT))
    run = [replace(launch, blocks=99) if place % 3 == 1 else launch for place, launch in enumerate(DISTINCT)]
    assert "may be mixed up" in export("--tracer-list", write_list("stats.csv", run))


def test_a_periodic_program_names_its_other_starts():
    plan(write_profile("p.json", DISTINCT[:3]))
    stats = write_list("stats.csv", OTHERS + DISTINCT[:3] * 4)
    said = export("--tracer-list", stats)
    assert "4 places" in said and "start at launch 38" in said and "41, 44, 47" in said
    assert "places" not in export("--tracer-list", stats, "--tracer-start", 44)
    assert traced_by("out/tracer.env") == [44, 45, 46]
    assert "does not start at launch 5" in export("--tracer-list", stats, "--tracer-start", 5, status=1)


def test_the_list_of_another_program_or_input_is_refused():
    plan(write_profile("p.json", DISTINCT))
    for run in (OTHERS, [replace(launch, blocks=99) for launch in DISTINCT]):
        assert "same program" in export("--tracer-list", write_list("stats.csv", run), status=1)
    Path("stats.csv").write_text("kernel,duration_ns\nk,1\n")
    assert "stats.csv:1: expected the tracer's row" in export("--tracer-list", "stats.csv", status=1)
    assert not Path("out/tracer.env").exists()


def test_a_selection_keeps_the_numbers_of_the_whole_run():
    plan(write_profile("p.json", DISTINCT), "--launches", "4-9", "--exclude", "*k6*")
    export()
    assert traced_by("out/tracer.env") == [5, 6, 8, 9, 10]


def test_graph_launches_get_a_number_only_from_a_run_without_graphs():
    replayed = [replace(launch, call="cudaGraphLaunch") for launch in DISTINCT[:2]]
    plan(write_profile("p.json", replayed))
    assert "CUDA graph" in export(status=1)
    plan(write_profile("p.json", [DISTINCT[5], *replayed, DISTINCT[6]]))
    assert "shifts the numbers" in export()
    assert list(numbers_by_kernel()) == ["k5", "k6"]
    export("--tracer-list", write_list("stats.csv", [DISTINCT[5], *DISTINCT[:2], DISTINCT[6]]))
    assert numbers_by_kernel() == {"k5": 1, "k0": 2, "k1": 3, "k6": 4}


def test_calls_that_old_tracers_miss_are_named():
    plan(write_profile("p.json", [DISTINCT[0], replace(DISTINCT[1], call="cuLaunchKernelEx"), DISTINCT[2]]))
    assert "before May 2025" in export()
    assert "cuLaunchKernelEx" in export("--tracer-list", write_list("stats.csv", [DISTINCT[0], DISTINCT[2]]))
    assert numbers_by_kernel() == {"k0": 1, "k2": 2}


def test_the_list_opens_as_a_profile_however_it_was_saved():
    text = Path(write_list("stats.csv", DISTINCT)).read_text()
    clean = tbpoint("launches", "stats.csv", "--csv").stdout
    assert clean.splitlines()[3].startswith("2,void k2<float>(float*),2,representative,3,32,")
    for saved in (text.replace("\n", "\r\n").encode("utf-8-sig"), text.encode("utf-16"),
                  text.replace(",", ";").encode(), text.split("\n", 1)[1].encode()):
        Path("stats.csv").write_bytes(saved)
        assert tbpoint("launches", "stats.csv", "--csv").stdout == clean
    Path("stats.csv").write_text(text.replace(" 0,0", '"1,024","1,024"'))
    assert "stats.csv:2: expected two counts" in tbpoint("info", "stats.csv", status=1).stderr


def test_too_many_launches_for_one_variable_are_split_into_runs():
    Path("t.csv").write_text("kernel,warp_insts\n" + "k,1000\n" * 100000)
    planned = plan("t.csv", "--method", "systematic", "--budget", 25)
    said = export()
    assert "split into 2 runs" in said and "about 1125 MB of disk" in said
    assert traced_by("out/tracer.env") + traced_by("out/tracer-2.env") == [launch + 1 for launch in planned]
    plan("t.csv")
    export()
    assert not Path("out/tracer-2.env").exists()


def ncu_picks(script, run):
    """The places, from 0, that the script's commands profile, by ncu's documented rules."""
    picked = []
    for command in re.findall(r"^ncu .*", Path(script).read_text(), re.MULTILINE):
        pattern = re.search(r"regex:([^' ]*)", command)
        skip, count = map(int, re.search(r"skip\S* (\d+) --launch-count (\d+)", command).groups())
        assert not pattern or "--launch-skip-before-match" in command
        picked.append([place for place in range(skip, len(run))
                       if not pattern or re.search(pattern[1], run[place].kernel)][:count])
    return picked


def test_ncu_profiles_the_planned_launches_in_one_run():
    window = [replace(DISTINCT[0], stream=9, delay_us=1500), *DISTINCT[1:3] * 3, DISTINCT[4], DISTINCT[5]]
    plan(write_profile("p.json", window), "--exclude", "*k4*")
    run = OTHERS + window
    export("--tracer-list", write_list("stats.csv", run), to="ncu")
    wanted = [int(row["launch_skip"]) for row in table("out/ncu-launches.csv")]
    assert sorted(run[place].kernel for place in wanted) == ["k0", "k1", "k2", "k5"]
    assert [place for picks in ncu_picks("out/ncu-exact.sh", run) for place in picks] == wanted
    assert ncu_picks("out/ncu.sh", run) == [[37, 38, 39, 40, 41, 42, 43, 45]]
    assert "window of a longer run" in export(to="ncu")
    assert ncu_picks("out/ncu.sh", window) == [[0, 1, 2, 3, 4, 5, 6, 8]]


def check_public(path, called, *options):
    """`called` has the kernel, grid, block and start in ns of each launch, in the order of the calls."""
    rows = list(csv.DictReader(tbpoint("launches", path, "--csv", *options).stdout.splitlines()))
    origin = min(start for *_, start in called) - min(int(row["start_ns"]) for row in rows)
    by_launch = {int(row["launch"]): row for row in rows}

    def check(before):
        numbers = numbers_by_launch()
        assert traced_by("out/tracer.env") == sorted(numbers.values())
        for launch, number in numbers.items():
            kernel, _, _, start = called[number - before - 1]
            assert kernel.startswith("_Z") or kernel == by_launch[launch]["kernel"], (path, launch)
            assert abs(start - origin - int(by_launch[launch]["start_ns"])) < 500, (path, launch)
        return numbers

    planned = plan(path, *options)
    export()
    assert sorted(check(0)) == sorted(planned)

    listed = [("before", (1, 1, 1), (1, 1, 1), 0)] * 20 + called[-17:] + called
    Path("stats.csv").write_text("".join(
        f"kernel-{number}.trace, {kernel}, {', '.join(map(str, (*grid, 1, *block, 1)))}, 0,0\n"
        for number, (kernel, grid, block, _) in enumerate(listed, 1)))
    export("--tracer-list", "stats.csv")
    assert sorted(check(37)) == sorted(planned)


def test_public_pytorch_profiles_get_their_call_order():
    paths = sorted(shared("data/ml-profiles").glob("**/*.json.gz"))
    assert len(paths) >= 7
    for path in paths:
        events = json.loads(gzip.decompress(path.read_bytes()))["traceEvents"]
        kernels = [event for event in events if event.get("cat", "").lower() == "kernel"]
        kernels.sort(key=lambda event: (event["args"]["correlation"], event["ts"]))
        in_work_items = {
            event["args"]["correlation"] for event in events if event.get("name") == "hipExtModuleLaunchKernel"
        }
        called = []
        for event in kernels:
            grid, block = (event["args"].get(key, (1, 1, 1)) for key in ("grid", "block"))
            if event["args"]["correlation"] in in_work_items:
                grid = [-(-items // side) for items, side in zip(grid, block, strict=True)]
            called.append((event["name"], grid, block, round(1000 * event["ts"])))
        check_public(path, called)


def test_one_rank_of_a_public_database_counts_its_own():
    path = shared("data/profiles/nsys-sqlite/v2026-two-h100.sqlite")
    rows = sqlite3.connect(f"file:{path}?immutable=1", uri=True).execute(
        "SELECT globalPid, value, gridX, gridY, gridZ, blockX, blockY, blockZ, start FROM CUPTI_ACTIVITY_KIND_KERNEL "
        "JOIN StringIds ON id = demangledName ORDER BY correlationId, start").fetchall()
    second = sorted({row[0] for row in rows})[1]
    check_public(path, [(row[1], row[2:5], row[5:8], row[8]) for row in rows if row[0] == second], "--rank", 1)


def test_a_recorded_window_knows_where_it_starts():
    planned = plan(shared("cases/window.spool"))
    assert "window of a longer run" not in export()
    assert traced_by("out/tracer.env") == [101 + launch for launch in planned]


run_tests(globals())
